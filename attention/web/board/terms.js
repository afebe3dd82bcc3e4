// The table that every breakdown is laid out in: one line for each key, the largest few unless opened.
/** @import { Scene } from "./types.js" */
/** @import { Child } from "./dom.js" */
import { coloured, h } from "./dom.js";
import { asRead, clamp, number, sum } from "./numbers.js";
import { repeats } from "./words.js";

/**
 * @typedef {object} Breakdown
 * @property {string} headline
 * @property {string} [corner] The heading of the first column, if that does not list keys.
 * @property {string[]} header After the keys' own column.
 * @property {Child[][]} lines Each begins with its name.
 * @property {Child[][]} [totals]
 * @property {(string | false)[]} [notes]
 */

/** How many lines of keys, and dimensions of a vector, a breakdown shows where it has the room. */
export const MOST = { terms: 8, dimensions: 3 };

/**
 * Split positions into the `most` largest and the rest, each in reading order. NaN counts as large.
 * @param {number[]} among
 * @param {(j: number) => number} size
 * @param {number} most
 */
export function largest(among, size, most) {
  const sizes = new Map(among.map((j) => [j, Number.isNaN(size(j)) ? Infinity : size(j)]));
  const ranked = [...among].sort((a, b) => Number(sizes.get(b)) - Number(sizes.get(a)) || a - b);
  const kept = new Set(ranked.slice(0, most));
  return [among.filter((j) => kept.has(j)), among.filter((j) => !kept.has(j))];
}

/**
 * The table's lines for the keys `among`. The key that the reader clicked is never folded away.
 * @param {Scene} scene
 * @param {number[]} among
 * @param {(j: number) => number} size
 * @param {(keys: number[], alone: boolean) => Child[]} cells For one key, or for the rest together.
 * @param {(j: number) => Child} [name]
 * @returns {{lines: Child[][], groups: number[][]}}
 */
export function keyLines(scene, among, size, cells, name = (j) => keyName(scene, j)) {
  const { view, t } = scene;
  const long = among.length > scene.most.terms || (view.expanded && among.length > 2);
  const most = long && !view.expanded ? scene.most.terms - 1 : among.length;
  const [keys, rest] = largest(among, (j) => (j === clicked(scene) ? Infinity : size(j)), most);
  const lines = keys.map((j) => [name(j), ...cells([j], true)]);
  if (long) {
    const label = view.expanded ? t("row.fewer") : t("row.rest", { count: rest.length });
    const opener = h("button", { type: "button", className: "ae-rest", "aria-expanded": view.expanded }, label);
    if (view.expanded) lines.unshift([opener]);
    else lines.push([opener, ...cells(rest, false)]);
  }
  return { lines, groups: [...keys.map((j) => [j]), rest] };
}

/**
 * The key that the reader clicked, if any. At Output a column is a dimension, not a key.
 * @param {Scene} scene
 */
const clicked = ({ view }) => (view.stage === "output" ? undefined : view.cell?.column);

/**
 * @param {Scene} scene
 * @param {number} j
 */
export function keyName(scene, j) {
  const { keys } = scene.sentence;
  const placed = (keys.length > MOST.terms || repeats(keys, j)) && keys[j] !== String(j);
  const className = j === clicked(scene) ? "ae-key ae-clicked" : "ae-key";
  return h("span", { className, "data-key": j }, keys[j], placed && h("sub", {}, String(j)));
}

/** @param {number} weight */
export function bar(weight) {
  const share = h("i", { style: `transform: scaleX(${clamp(weight || 0, 0, 1).toFixed(3)})` });
  return h("span", {}, h("span", { className: "ae-bar", "aria-hidden": true }, share), number(weight));
}

/** @param {number} x */
export const printed = (x) => asRead(number(x));

/**
 * Would a reader who works from the printed terms get another last digit?
 * @param {number} theirs
 * @param {number} ours
 */
export const looksOff = (theirs, ours) => number(theirs) !== number(ours);

/**
 * @param {number[]} terms
 * @param {number} total
 */
export const sumLooksOff = (terms, total) => looksOff(sum(terms.map(printed)), total);

/**
 * @param {Scene} scene
 * @param {Breakdown} breakdown
 */
export function termsTable({ view, t }, { corner = t("row.key"), header, lines, totals = [] }) {
  /** @param {Child[]} line */
  const row = ([name, ...cells]) =>
    h("tr", {}, h("th", { scope: "row" }, name), ...header.map((_, column) => h("td", {}, cells[column])));
  const names = [corner, ...header].map((name) =>
    h(name ? "th" : "td", name ? { scope: "col" } : {}, ...coloured(name)),
  );
  const table = h(
    "table",
    { className: "ae-table ae-terms" },
    h("thead", {}, h("tr", {}, ...names)),
    h("tbody", {}, ...lines.map(row)),
    totals.length > 0 && h("tfoot", {}, ...totals.map(row)),
  );
  return view.expanded ? h("div", { className: "ae-long", tabIndex: 0 }, table) : table;
}
