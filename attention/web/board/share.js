// Every way to take the view along: a link, a slide, pictures, files and code.
/** @import { Scene, Side } from "./types.js" */
/** @import { Board } from "./board.js" */
/** @import { Child } from "./dom.js" */

import { arcsSvg, heatmapSvg } from "./bare.js";
import { csvOf } from "./csv.js";
import { button, copy, fill, h, save, write } from "./dom.js";
import { savePoster } from "./image.js";
import { segments, toggle } from "./inputs.js";
import { arithmeticInLatex, tableInLatex } from "./latex.js";
import { heatmapsOf, sidesIn } from "./picture.js";
import { differences, isLocal, isShown, linkedOf, linkOf, spelled } from "./view.js";

const LONGEST_SHOWN = 20_000; // characters of code; more is only offered as a file

/** @param {Board} board */
export function shareMenu(board) {
  const tabs = segments("share_tab", (menu) => board.set({ menu }));
  const content = h("div", { className: "ae-tab" });
  const element = h("div", { className: "ae-share", hidden: true }, tabs.element, content);
  /** @type {{library: string, comma?: boolean}} */
  const wishes = { library: "numpy" };
  /** @type {Record<string, (board: Board, scene: Scene, chosen: typeof wishes) => Child[]>} */
  const contents = { link: linkTab, picture: pictureTab, files: filesTab, code: codeTab };

  /** @param {Scene} scene */
  function show(scene) {
    const { view, sentence, t } = scene;
    const { address, ask } = board.host;
    element.hidden = !view.menu;
    if (!view.menu) return fill(content);
    const offered = [
      address && sentence.computed && "link",
      "picture",
      "files",
      ask && sentence.computed && "code",
    ].filter((tab) => typeof tab === "string");
    const open = offered.includes(view.menu) ? view.menu : offered[0];
    tabs.show(
      t("share.menu"),
      offered.map((tab) => [tab, t(`share.${tab}`)]),
      open,
    );
    fill(content, ...contents[open](board, scene, wishes));
  }

  /**
   * A press anywhere else closes the menu.
   * @param {Event} event
   */
  function leave({ target }) {
    const inside = target instanceof Element && target.closest(".ae-share, [data-control=share]");
    if (board.view.menu && !inside) board.set({ menu: "" });
  }
  return { element, show, leave };
}

/** @param {Pick<Scene, "sentence">} scene */
export const fitsLink = ({ sentence }) => sentence.payload.link.example !== "own";

/** @param {string} text */
const note = (text) => h("p", { className: "ae-note" }, text);

/**
 * A warning if the input is too long for a link, and otherwise false.
 * @param {Board} board
 * @param {Scene} scene
 */
export function tooLong(board, scene) {
  const { sentence, t } = scene;
  if (fitsLink(scene) || !board.host.ask) return false;
  const content = sentence.computed
    ? [`${t("share.too_long")} `, sentenceFile(board, scene)]
    : [t("share.weights_unlinked")];
  return h("div", { className: "ae-notice ae-warning", role: "status" }, ...content);
}

/**
 * The button that saves a web page. The page is made on the click, so that it holds the view as it is then.
 * @param {Board} board
 * @param {Scene} scene
 */
function pageFile(board, { t }) {
  const element = button(t("share.page"), async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    const text = await board.host.ask?.("page");
    element.ariaBusy = "false";
    if (text) save("attention.html", new Blob([text]));
  });
  return element;
}

/**
 * A file name made from the tokens and numbers, so that two different sentences never share one.
 * @param {Scene} scene
 */
const fileName = ({ sentence }) => `sentence-${sentence.payload.id}.json`;

/**
 * The button that saves the sentence file. Only the settings are added here, so it works while the server is down.
 * @param {Board} board
 * @param {Scene} scene
 */
const sentenceFile = (board, scene) =>
  button(scene.t("share.sentence"), () => {
    const settings = JSON.stringify(differences({ ...board.view, present: false }, RULES.view));
    save(fileName(scene), new Blob([(board.host.file?.() ?? "").replace(/\{\}(?=\s*\}\s*$)/, settings)]));
  });

/**
 * @param {Pick<Scene, "t">} scene
 * @param {string} label
 * @param {string | (() => string)} text
 */
export function copier({ t }, label, text) {
  const element = button(label, () =>
    copy(typeof text === "string" ? text : text()).then(
      () => write(element, t("share.copied")),
      () => write(element, t("share.not_copied")),
    ),
  );
  return element;
}

/**
 * @param {Board} board
 * @param {Scene} scene
 * @returns {Child[]}
 */
function linkTab(board, scene) {
  const { sentence, view, t } = scene;
  const url = board.host.address?.() ?? location.href;
  const query = linkOf(view, sentence.payload, t.lang);
  const link = `${url}?${query}`;
  // A slide may be exported where a teacher's own example is unknown, so it then holds the numbers themselves.
  const { portable } = sentence.payload;
  const inLink = fitsLink(scene) && portable?.example !== "own";
  // Its link spells out every setting, or the sentence's own would fill the gaps.
  const everything = new URLSearchParams(spelled(linkedOf(view)));
  const anywhere = portable ? `${url}?${linkOf(view, { link: portable, base: RULES.view }, t.lang)}` : link;
  const slide = `---\n\n# ${t("share.slide_title")}\n\n[view](${inLink ? anywhere : `${fileName(scene)}?${everything}`})\n`;
  const framed = `${url}?${linkOf({ ...view, present: false }, sentence.payload, t.lang)}&embed=true`;
  const title = t("share.frame_title");
  const frame = h("iframe", { src: framed, width: 700, height: 500, title, style: "max-width: 100%" });
  return [
    h("pre", { className: "ae-text ae-link", tabIndex: 0 }, link),
    h(
      "div",
      {},
      copier(scene, t("share.copy"), link),
      copier(scene, t("share.slide"), slide),
      fitsLink(scene) && copier(scene, t("share.frame"), frame.outerHTML),
    ),
    note(t(inLink ? "share.slide_about" : "share.slide_file", { file: fileName(scene) })),
    tooLong(board, scene),
    isLocal(url) && note(t("share.local")),
  ];
}

/**
 * @param {Board} _
 * @param {Scene} scene
 * @returns {Child[]}
 */
function pictureTab(_, scene) {
  const { t } = scene;
  const sides = sidesIn(scene);
  if (!sides) return [note(t("share.no_numbers"))];
  /** @param {string} format */
  const saver = (format) => button(t("share.save", { kind: format.toUpperCase() }), () => savePoster(sides, format));
  const { stage, row } = scene.view;
  /**
   * @param {string} kind
   * @param {(side: Side) => string} draw
   */
  const bare = (kind, draw) =>
    sides.map((side, i) => {
      const letter = sides.length > 1 ? "AB"[i] : "";
      const name = `attention-${kind === "arcs" ? kind : stage}${letter}-bare.svg`;
      return button(`${t(`share.${kind}`)} ${letter}`.trim(), () => save(name, new Blob([draw(side)])));
    });
  const arcs = isShown(scene.view, row, "weights") ? bare("arcs", arcsSvg) : [];
  const heatmaps = bare("heatmap", (side) => heatmapSvg(heatmapsOf(sides)[sides.indexOf(side)]));
  return [
    note(t("share.picture_about")),
    h("div", {}, saver("png"), saver("svg")),
    note(t("share.bare_about")),
    h("div", {}, ...heatmaps, ...arcs),
    note(t("share.latex_about")),
    h(
      "div",
      {},
      copier(scene, t("share.latex_table"), () => heatmapsOf(sides).map(tableInLatex).join("\n")),
      copier(scene, t("share.latex_row"), () => arithmeticInLatex(sides)),
    ),
  ];
}

/**
 * @param {Board} board
 * @param {Scene} scene
 * @param {{comma?: boolean}} wishes
 * @returns {Child[]}
 */
function filesTab(board, scene, wishes) {
  const { sentence, t } = scene;
  wishes.comma ??= t.lang === "id"; // Indonesian Excel expects 0,5;1,5
  const comma = toggle("comma", (on) => Object.assign(wishes, { comma: on }), "checkbox");
  comma.show(t("share.comma"), wishes.comma);
  const sides = sidesIn(scene) ?? [];
  const tables = sides.map((side, index) => {
    const letter = sides.length > 1 ? "AB"[index] : "";
    /** @param {string} stage */
    const saver = (stage) =>
      button(t(`stage.${stage}.name`), () =>
        save(`attention-${stage}${letter}.csv`, csvOf(side, stage, Boolean(wishes.comma))),
      );
    return h("div", { className: "ae-csv" }, `CSV ${letter} `, ...sentence.payload.stages.map(saver));
  });
  const saved = sentence.computed ? [sentenceFile(board, scene), note(t("share.sentence_about"))] : [];
  const files = [...saved, pageFile(board, scene), note(t("share.page_about"))];
  return [...(board.host.ask ? files : []), ...tables, sides.length ? comma.element : note(t("share.no_numbers"))];
}

/**
 * @param {Board} board
 * @param {Scene} scene
 * @param {{library: string}} wishes
 * @returns {Child[]}
 */
function codeTab(board, scene, wishes) {
  const { t } = scene;
  const answer = h("div");
  /** @param {string} library */
  const choose = async (library) => {
    wishes.library = library;
    libraries.show(t("share.code"), RULES.libraries, library);
    fill(answer, note(t("board.waiting")));
    const code = await board.host.ask?.(library);
    if (!code || wishes.library !== library) return;
    const saver = button(t("share.save", { kind: ".py" }), () => save(`attention_${library}.py`, new Blob([code])));
    const shown = code.length <= LONGEST_SHOWN && h("pre", { className: "ae-text", tabIndex: 0 }, code);
    fill(answer, h("div", {}, saver, copier(scene, t("share.copy"), code)), shown);
  };
  const libraries = segments("library", choose);
  choose(wishes.library);
  return [libraries.element, answer];
}
