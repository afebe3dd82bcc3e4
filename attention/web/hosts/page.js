// The standalone page: a saved board, or a notebook's output with its heads to pick from.
/** @import { Linked, Payload, Table } from "../board/types.js" */
import { Board } from "../board/board.js";
import { hasLightInk } from "../board/colours.js";
import { h, write } from "../board/dom.js";
import { Heads } from "../board/heads.js";
import { menu } from "../board/inputs.js";
import { range } from "../board/numbers.js";
import { Sentence } from "../board/sentence.js";
import { decode, mapValues } from "../board/tables.js";
import { settingsOf } from "../board/view.js";
import { translator } from "../board/words.js";
import { start } from "./standalone.js";

/**
 * @typedef {object} Data
 * @property {string} lang
 * @property {Record<string, string>} words
 * @property {Record<string, Table>} tables
 * @property {Payload} shared What all the heads have in common.
 * @property {Partial<Payload>[][][]} heads By item of the batch, layer and head.
 * @property {number} group
 * @property {number[][]} off
 * @property {string[]} names Of the layers' modules, if they are known.
 * @property {Linked} view
 */

const FRAMED_HEIGHT = 620; // px; a notebook's cell has no screen to fill
const frame = /** @type {HTMLElement | null} */ (window.frameElement);

/** @param {Data} data */
function open({ lang, words, shared, heads, group, off, names, view, ...data }) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const [t, tables] = [translator(lang, words), mapValues(data.tables, decode)];
  const payloads = heads.map((item) => item.map((layer) => layer.map((head) => ({ ...shared, ...head }))));
  const [items, layers, count] = [heads.length, heads[0].length, heads[0][0].length];
  // Python titles the tables only where it cannot tell heads from items of a batch.
  const titles = t.pick(shared.title) ? payloads[0].map((row) => row.map((x) => t.pick(x.title))) : undefined;
  let [item, layer, head] = [0, 0, 0];

  const batch = menu("item", (chosen) => pick(Number(chosen), layer, head));
  main.append(batch.element);
  const grid = layers * count > 1 ? new Heads(main, (l, x) => pick(item, l, x)) : undefined;
  const which = main.appendChild(h("h2", { hidden: !grid && !names[0] }));
  /** @returns {number} */
  const height = () => {
    const left = innerHeight - board.root.getBoundingClientRect().top - scrollY;
    return window.parent !== window ? FRAMED_HEIGHT : left > 480 ? left : innerHeight;
  };
  // The tiles follow the switches, once the heatmap itself has been painted.
  const changed = () => requestAnimationFrame(() => setTimeout(drawHeads));
  const board = new Board(main, { height, changed, framed: window.parent !== window });

  function drawHeads() {
    const { hide, present } = board.view;
    const settings = settingsOf(board.view);
    document.body.classList.toggle("ae-presenting", present);
    /**
     * @param {number} l
     * @param {number} x
     */
    const tile = (l, x) => {
      const [result] = hide ? [] : (new Sentence(payloads[item][l][x], tables).results([settings]) ?? []);
      return result && { weights: result.weights, allowed: result.allowed };
    };
    grid?.show({
      layers,
      heads: count,
      chosen: [layer, head],
      group,
      off,
      titles,
      tile,
      t,
      pictures: JSON.stringify([item, settings, hide]),
    });
  }

  /** @param {number[]} chosen */
  function pick(...chosen) {
    [item, layer, head] = chosen;
    batch.show(
      t("heads.item"),
      range(items).map((i) => [String(i), String(i)]),
      String(item),
      items > 1,
    );
    const title = titles?.[layer][head] ?? t(layers > 1 ? "heads.which" : "heads.head", { layer, head });
    write(which, names[layer] ? `${title} · ${names[layer]}` : title);
    board.show(payloads[item][layer][head], tables, t, board.sentence ? undefined : view);
    drawHeads();
  }
  pick(0, 0, 0);
}

/**
 * In a notebook the page is as tall as its content, and follows the notebook's theme.
 * @param {HTMLElement} frame
 */
function inhabit(frame) {
  const { documentElement: root, body } = document;
  new ResizeObserver(() => frame.style.setProperty("height", `${Math.ceil(body.offsetHeight) + 2}px`)).observe(body);
  const follow = () => {
    root.dataset.theme = hasLightInk(frame) ? "dark" : "light";
  };
  follow();
  const outer = frame.ownerDocument;
  new MutationObserver(follow).observe(outer.body, { attributes: true });
  outer.addEventListener("load", follow, true); // a theme's style sheet may arrive after its name
}

if (frame) inhabit(frame);
start().then(open);
