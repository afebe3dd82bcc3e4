// Draws Python's blocks. Each keeps its element from reply to reply, so that focus, a drag and typing are not
// interrupted.
/** @import { Block, Context, Drawn, Kind } from "./types.js" */
import { fill, h, write } from "../board/dom.js";
import { copier } from "../board/share.js";
import { backup } from "./backup.js";
import { choice, download, link, numeral, push, quietValue, switcher, undo } from "./controls.js";
import { presentation } from "./deck.js";
import { cells, field, upload } from "./fields.js";
import { board, heads, plots } from "./figures.js";
import { kept, passedOn } from "./homework.js";
import { lab } from "./lab.js";
import { done, tally } from "./path.js";
import { point } from "./point.js";
import { asking, missed, prediction, uncovered } from "./prediction.js";
import { tour } from "./tour.js";

const POLL = 500; // ms

/**
 * Text whose HTML comes from Python's auto-escaping templates or from the locale files.
 * @type {Kind}
 */
function text({ style }) {
  const element = h("div", { className: `ae-output ae-words ${style ? `ae-${style}` : ""}` });
  if (style === "scroll") element.tabIndex = 0;
  let shown = "";
  /** @param {Block} block */
  function show({ html }) {
    if (html !== shown) element.innerHTML = html;
    shown = html;
  }
  return { element, show };
}

/** @type {Kind} */
function code(_, context) {
  const listing = h("pre", { className: "ae-text ae-listing", tabIndex: 0 });
  const element = h("div", { className: "ae-output ae-copyable" });
  let lang = "";
  /** @param {Block} block */
  function show({ text }) {
    if (text === listing.textContent && lang === context.t.lang) return;
    lang = context.t.lang;
    write(listing, text);
    fill(element, listing, copier(context, context.t("share.copy"), text));
  }
  return { element, show };
}

/** @type {Kind} */
function progress(_, context) {
  const [bar, caption] = [h("progress"), h("span")];
  const timer = setInterval(() => context.session.refresh(), POLL);
  /** @param {Block} block */
  function show({ label, share }) {
    bar.value = share;
    write(caption, label);
  }
  return { element: h("label", { className: "ae-progress" }, caption, bar), show, close: () => clearInterval(timer) };
}

/** @type {Kind} */
function group({ name = "", style }, context) {
  const element = h("div", { className: `ae-group ae-${style}`, "data-group": name });
  const inside = context.renderer(element);
  /** @param {Block} block */
  function show({ blocks, when }) {
    element.hidden = Boolean(when) && quietValue(when[0], context) !== when[1];
    if (!element.hidden) inside.show(uncovered(blocks, context));
  }
  return { element, show, close: inside.close };
}

/** @type {Kind} */
function fold({ name = "" }, context) {
  const [summary, body] = [h("summary"), h("div", { className: "ae-group ae-stack" })];
  const element = h("details", { className: "ae-fold", "data-control": name }, summary, body);
  const inside = context.renderer(body);
  summary.onclick = (event) => {
    event.preventDefault();
    context.session.act(name, element.open ? "0" : "1", "quiet");
  };
  /** @param {Block} block */
  function show({ label, blocks }) {
    write(summary, label);
    element.open = quietValue(name, context) === "1";
    if (element.open) inside.show(blocks);
  }
  return { element, show, close: inside.close };
}

/**
 * How to draw each block, by the name of its class in render/blocks.py.
 * @type {Record<string, Kind>}
 */
const KINDS = {
  Text: text,
  Code: code,
  Line: passedOn,
  Address: passedOn,
  Kept: kept,
  Plots: plots,
  Board: board,
  Heads: heads,
  Choice: choice,
  Point: point,
  Switch: switcher,
  Counter: numeral,
  Field: field,
  Upload: upload,
  Cells: cells,
  Button: push,
  Undo: undo,
  Link: link,
  Done: done,
  Tally: tally,
  Backup: backup,
  Prediction: prediction,
  Missed: missed,
  Asking: asking,
  Download: download,
  Progress: progress,
  Group: group,
  Fold: fold,
  Deck: presentation,
  Tour: tour,
  Lab: lab,
};

/**
 * Draws lists of blocks into `parent`.
 * @param {HTMLElement} parent
 * @param {Context} context
 */
export function renderer(parent, context) {
  /** @type {Map<string, Drawn>} */
  const drawn = new Map();

  /** @param {Block[]} blocks */
  function show(blocks) {
    /** @type {Map<string, Block>} */
    const wanted = new Map();
    for (const block of blocks) {
      let key = [block.kind, block.name, block.style, block.least, block.most, block.stop].join();
      while (wanted.has(key)) key += "+";
      wanted.set(key, block);
    }
    for (const [key, { element, close }] of drawn) {
      if (wanted.has(key)) continue;
      drawn.delete(key);
      close?.();
      element.remove();
    }
    for (const [index, [key, block]] of [...wanted].entries()) {
      const one = drawn.get(key) ?? KINDS[block.kind](block, context);
      drawn.set(key, one);
      if (parent.children[index] !== one.element) parent.insertBefore(one.element, parent.children[index] ?? null);
      one.show(block);
    }
  }
  return { show, close: () => show([]) };
}
