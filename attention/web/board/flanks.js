// The vectors that a table is made from, standing beside it: Q's rows to its left and K's above, or V to its right.
/** @import { Box, Heatmap, Matrix, Room } from "./types.js" */
import { fill, h } from "./dom.js";
import { fitHeatmap, widest } from "./fit.js";
import { MOST_NUMBERS } from "./heatmap.js";
import { range, short } from "./numbers.js";

const SHARE = 0.28; // the most of the width that the numbers of Q or V may take
const MOST_DIMENSIONS = 4;
const LINE = 1.3; // times the font size
const GAP = 6; // px

/** @typedef {{q?: Matrix, k?: Matrix, v?: Matrix, keys: string[], titles?: Record<string, string>}} Flanks */

/**
 * The first few dimensions, and "…" for the rest.
 * @param {Matrix} matrix
 * @param {number} most
 */
function texts(matrix, most) {
  const count = matrix.columns > most ? most - 1 : matrix.columns;
  return range(matrix.rows).map((i) => [
    ...matrix
      .row(i)
      .slice(0, count)
      .map((x) => short(x).replace(/(\.\d)0$/, "$1")),
    ...(count < matrix.columns ? ["…"] : []),
  ]);
}

/**
 * The flanks' texts, and the room that they take. Null for a table that has none, or is too large.
 * @param {Heatmap} plot
 * @param {Room} room
 */
function flanksOf({ flanks }, { size, family, width }) {
  const side = flanks?.q ?? flanks?.v;
  if (!flanks || !side || Math.max(side.rows, flanks.keys.length) > MOST_NUMBERS) return null;
  const across = Math.max(widest(texts(side, MOST_DIMENSIONS).flat(), family), 1.2) * size + size / 2;
  const most = Math.max(2, Math.min(MOST_DIMENSIONS, Math.floor((SHARE * width) / across)));
  const [q, k, v] = [flanks.q, flanks.k, flanks.v].map((matrix) => matrix && texts(matrix, most));
  const names = widest(flanks.keys, family) * size + 16;
  const left = q ? q[0].length * across + GAP : 0;
  const right = v ? v[0].length * across + names + GAP : 0;
  return {
    q,
    k,
    v,
    keys: flanks.keys,
    titles: flanks.titles,
    size,
    across,
    names,
    left,
    right,
    top: k ? k[0].length * size * LINE + GAP : 0,
  };
}

/**
 * Fit a heatmap, with its flanks as large as lets each of their numbers stay within its row and column. If they fit at
 * no size, or would crowd out the table's own numbers, they are left out.
 * @param {Heatmap} plot
 * @param {Parameters<typeof fitHeatmap>[1]} figure
 * @param {Room} room
 */
export function flanked(plot, figure, room) {
  for (const size of [Math.max(0.875 * room.size, room.least), room.least]) {
    const flanks = flanksOf(plot, { ...room, size });
    if (!flanks) break;
    const inner = { ...room, width: room.width - flanks.left - flanks.right, height: room.height - flanks.top };
    const fitted = fitHeatmap(flanks.left ? { ...plot, xTitle: "", yTitle: "" } : plot, figure, inner);
    const { across, down, rows } = fitted.box;
    const fitsAcross = !flanks.k || (widest(flanks.k.flat(), room.family) + 0.3) * size <= across;
    const fitsDown =
      1.15 * size * (flanks.v?.length ?? rows) <= down * rows && fitted.layout.height <= inner.height + 2;
    if (fitsAcross && fitsDown && fitted.numberSize) return { flanks, ...fitted };
  }
  return { flanks: null, ...fitHeatmap(plot, figure, room) };
}

/**
 * @param {HTMLElement} parent
 * @param {ReturnType<typeof flanksOf>} flanks
 * @param {Box} box
 */
export function drawFlanks(parent, flanks, { left, top, across, down, rows, columns }) {
  if (!flanks) return fill(parent);
  /**
   * @param {string} name
   * @param {string[][]} vectors
   * @param {number[]} place Left, top, width and height.
   */
  function flank(name, vectors, [x, y, width, height]) {
    const lines = vectors.map((entries) => h("div", {}, ...entries.map((text) => h("span", {}, text))));
    const style = `left:${x}px; top:${y}px; width:${width}px; height:${height}px; font-size:${flanks?.size}px`;
    const title = flanks?.titles?.[name];
    const className = `ae-flank ae-${name} ${title ? "ae-neutral" : ""}`;
    return h("div", { className, style, "data-name": title ?? name.toUpperCase() }, ...lines);
  }
  const { q, k, v } = flanks;
  const [tall, end] = [rows * down, left + columns * across + GAP];
  fill(
    parent,
    q && flank("q", q, [-flanks.left, top, flanks.left - GAP, tall]),
    k && flank("k", k, [left, -flanks.top, columns * across, flanks.top - GAP]),
    v &&
      flank(
        "names",
        flanks.keys.map((key) => [key]),
        [end, top, flanks.names, tall],
      ),
    v && flank("v", v, [end + flanks.names, top, v[0].length * flanks.across, tall]),
  );
}

/**
 * Highlight the vectors that one cell is made from.
 * @param {HTMLElement} parent
 * @param {number | undefined} i
 * @param {number | undefined} j
 */
export function lightFlanks(parent, i, j) {
  for (const old of parent.querySelectorAll(".ae-lit")) old.classList.remove("ae-lit");
  if (i === undefined || j === undefined) return;
  const made = `.ae-q > :nth-child(${i + 1}), .ae-k > :nth-child(${j + 1}), .ae-v span:nth-child(${j + 1})`;
  for (const part of parent.querySelectorAll(made)) part.classList.toggle("ae-lit", part.textContent !== "…");
}
