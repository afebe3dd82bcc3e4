// The switches, the stages and the tools, drawn from the view.
/** @import { Scene, View } from "./types.js" */
/** @import { Board } from "./board.js" */
import { h, write } from "./dom.js";
import { action, counter, menu, segments, toggle } from "./inputs.js";
import { short } from "./numbers.js";
import { STAGES } from "./stages.js";
import { change, FILLS, settingsOf, sidesOf } from "./view.js";
import { describe, fillOf, maskName } from "./words.js";

/** @param {Board} board */
export function controls(board) {
  /** @param {keyof View} name */
  const sets = (name) => (/** @type {unknown} */ value) => board.set({ [name]: value });

  const mask = toggle("mask", (on) => board.set({ mask: on ? board.view.variant : "none" }));
  const scale = toggle("scale", sets("scale"));
  const more = action("more", () => board.set({ more: !board.view.more, menu: "" }));
  const unusual = h("span", { className: "ae-unusual" });
  const stage = segments("stage", sets("stage"));
  const hide = toggle("hide", sets("hide"));
  const reveal = action("reveal", () => board.reveal());
  const compare = action("comparing", () => board.set({ compare: board.view.compare === "off" ? "mask" : "off" }));
  const present = action("present", () => board.set({ present: !board.view.present, menu: "" }));
  const share = action("share", () => board.set({ menu: board.view.menu ? "" : "link" }));
  const qr = action("qr", () => board.handOut());
  const [settings, options] = [moreRow(board, sets), optionsRow(board, sets)];

  const tools = h("div", { className: "ae-tools" }, ...[compare, qr, present, share].map((x) => x.element));
  const asking = h("div", { className: "ae-asking" }, hide.element, reveal.element);
  const switches = h("div", { className: "ae-switches" }, mask.element, scale.element, more.element);
  const panel = h("div", { className: "ae-options ae-more" }, settings.element, tools);
  const element = h(
    "div",
    { className: "ae-controls" },
    switches,
    stage.element,
    unusual,
    asking,
    panel,
    options.element,
  );

  /** @param {Scene} scene */
  function show(scene) {
    const { sentence, view, t } = scene;
    const { host } = board;
    const { computed } = sentence;
    const slide = Boolean(host.slide);
    const adjustable = computed && Boolean(host.ask);
    const named = t("switch.named", { mask: maskName(t, view.variant, view.size) });
    mask.show(
      { causal: t("switch.mask"), given: t("mask.given") }[view.variant] ?? named,
      view.mask !== "none",
      computed,
    );
    scale.show(t("switch.scale"), view.scale, computed);
    // On the first screen the tools are behind More. In Present and on a slide they are always in view.
    const tucked = computed && !view.present && !slide;
    more.show(t("switch.more"), adjustable || tucked, view.more);
    switches.hidden = !computed;
    panel.hidden = !view.more || !(adjustable || tucked);
    if (tools.parentElement !== (tucked ? panel : element)) (tucked ? settings.element : asking).after(tools);
    // On a laptop Present is one click away. A phone has no room for it outside More.
    const isOut = tucked && board.wide;
    if (isOut !== (present.element.parentElement === element)) (isOut ? stage : qr).element.after(present.element);
    // Name whatever is set behind More, so that no setting acts unseen.
    const plain = { ...settingsOf(RULES.view), mask: view.mask, size: view.size, scale: view.scale };
    write(unusual, (view.more && adjustable) || !computed ? "" : describe(scene, settingsOf(view), plain));

    const names = Object.keys(STAGES).map((id, i) => [id, `${i} ${t(`stage.${id}.name`)}`]);
    stage.show(
      t("stage.label"),
      names.filter(([id]) => sentence.payload.stages.includes(id)),
      view.stage,
      computed,
    );
    hide.show(
      t("present.hide"),
      view.hide,
      view.present || view.hide || slide || hide.element.matches(":focus-within"),
    );
    reveal.show(t("present.reveal"), view.hide);
    compare.show(t(view.compare === "off" ? "compare.start" : "compare.stop"), computed);
    present.show(t(view.present ? "present.stop" : "present.start"), !slide && !host.framed);
    share.show(t("share.menu"), !view.present && !slide, Boolean(view.menu));
    qr.show(t("present.qr"), view.present && Boolean(host.ask));
    settings.show(scene, view.more && adjustable);
    options.show(scene, adjustable);
  }
  return { element, switches, stages: stage.element, tools, show };
}

/** @typedef {(name: keyof View) => (value: unknown) => void} Sets */

/**
 * The settings behind More. They form a row and not a pop-up, so that they never cover the heatmap.
 * @param {Board} board
 * @param {Sets} sets
 */
function moreRow(board, sets) {
  const kind = segments("variant", sets("mask"), true);
  const size = counter("size", 1, RULES.tokens, sets("size"));
  const fill = segments("fill", sets("fill"), true);
  const pad = toggle("pad", (on) => board.set({ pad: on }), "checkbox");
  const offset = counter("offset", 0, RULES.tokens - 1, sets("offset"));
  const rule = h("p", { className: "ae-rule" });
  const element = h("div", { className: "ae-options" }, ...[kind, size, fill, pad, offset].map((x) => x.element), rule);

  /**
   * @param {Scene} scene
   * @param {boolean} open
   */
  function show({ sentence, view, t }, open) {
    element.hidden = !open;
    if (!open) return;
    const fills = RULES.fills.map(([name]) => [name, short(FILLS[name])]);
    const cached = view.offset > 0 || sentence.queries.length !== sentence.keys.length;
    kind.show(
      t("mask.label"),
      RULES.masks.map((name) => [name, t(`mask.${name}`)]),
      view.mask,
    );
    size.show(t("mask.size"), view.size, RULES.sized.includes(view.mask));
    fill.show(t("switch.fill"), fills, view.fill);
    pad.show(t("switch.pad"), view.pad, sentence.payload.padded.length > 0);
    offset.show(t("switch.offset"), view.offset, cached || offset.element.contains(document.activeElement));
    offset.element.title = t("switch.offset_help");
    write(rule, t(`mask.rule.${view.mask}`, { size: view.size }));
  }
  return { element, show };
}

/**
 * The choices that come with the Mask stage and with a comparison.
 * @param {Board} board
 * @param {Sets} sets
 */
function optionsRow(board, sets) {
  /**
   * The view's changes for a comparison. Comparing fills or masks turns the mask on, or nothing would differ.
   * @param {View} view
   * @param {string} compare
   */
  const comparing = (view, compare) => ({
    compare,
    mask: ["fill", "masks"].includes(compare) ? view.variant : view.mask,
  });
  /**
   * Set the second mask. Its size skips the one value at which both sides would be the same.
   * @param {string} mask2
   * @param {number} size2
   */
  const setB = (mask2, size2) => {
    const { view } = board;
    const onward = size2 === 1 || (size2 >= view.size2 && size2 < RULES.tokens) ? 1 : -1;
    board.set({ mask2, size2: mask2 === view.mask && size2 === view.size ? size2 + onward : size2 });
  };
  const form = segments("form", sets("form"));
  const kind = segments("compare", (compare) => board.set(comparing(board.view, compare)));
  const mask2 = menu("mask2", (mask) => setB(mask, board.view.size2));
  const size2 = counter("size2", 1, RULES.tokens, (size) => setB(board.view.mask2, size));
  const stop = action("stop_comparing", () => board.set({ compare: "off" }));
  const element = h("div", { className: "ae-options" }, ...[form, kind, mask2, size2, stop].map((x) => x.element));

  /**
   * @param {Scene} scene
   * @param {boolean} adjustable
   */
  function show({ sentence, view, t }, adjustable) {
    const roomy = !board.large || view.more || Boolean(board.host.slide); // on a projector, these are behind More
    const [forms, kinds] = [view.stage === "mask" && roomy, view.compare !== "off" && roomy];
    element.hidden = !forms && !kinds;
    if (element.hidden) return;
    form.show(
      t("form.label"),
      RULES.forms.map((name) => [name, t(`form.${name}`, { fill: fillOf(view) })]),
      view.form,
      forms,
    );
    /** @param {string} name */
    const isAvailable = (name) => adjustable || sentence.results(sidesOf(change(view, comparing(view, name))));
    /** @param {string} name */
    const label = (name) => t(`compare.${name}`, { fill: view.fill === "-1e9" ? fillOf(view) : "−∞" });
    kind.show(
      t("compare.label"),
      RULES.comparisons.filter(isAvailable).map((name) => [name, label(name)]),
      view.compare,
      kinds,
    );
    // Otherwise the tools have this button.
    stop.show(t("compare.stop"), kinds && !view.more && !view.present && !board.host.slide);
    const second = kinds && adjustable && view.compare === "masks";
    const others = RULES.masks.filter((name) => name !== view.mask || RULES.sized.includes(name));
    mask2.show(
      t("compare.second"),
      others.map((name) => [name, t(`mask.${name}`)]),
      view.mask2,
      second,
    );
    size2.show(t("mask.size"), view.size2, second && RULES.sized.includes(view.mask2));
  }
  return { element, show };
}
