// A table of numbers as a Plotly figure. Its pixel sizes are left to fit.js.
/** @import { Cell, Cells, Figure, Heatmap } from "./types.js" */
import { ALERT, colourAt, isDark, logarithmicScale, NEUTRAL, SHARES, SIGNED } from "./colours.js";
import { range } from "./numbers.js";

export const MOST_NUMBERS = 16; // rows or columns; beyond this, numbers do not fit in the cells
export const MOST_TICKS = 32;
const MOST_SAMPLED = 20; // labels on an axis that cannot name every token

/**
 * Plotly reads tags, entities and $…$ in every label.
 * @param {string} text
 */
export const forPlotly = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("$", "&#36;");

/**
 * @param {string} text
 * @param {number} length
 */
function cut(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

/**
 * A heatmap's colours. `scale` spans the values from `zero` to `high`, and `ramp` is the legend's, from `low`.
 * @param {Heatmap} plot
 */
export function scaleOf({ limit, logarithmic, values }) {
  if (typeof limit === "number") {
    const high = limit || 1;
    return { scale: SIGNED, ramp: SIGNED, zero: -high, low: -high, high, isLogarithmic: false };
  }
  if (!logarithmic) return { scale: SHARES, ramp: SHARES, zero: 0, low: 0, high: 1, isLogarithmic: false };
  const low = values.columns > 256 ? 0.0001 : 0.001; // well under an even share
  return { ...logarithmicScale(low), zero: 0, low, high: 1, isLogarithmic: true };
}

/**
 * Tests for each kind of cell. A cell of a hidden row is only "concealed", so it gives nothing away.
 * @param {Heatmap} plot
 * @returns {Record<string, Cells>}
 */
export function kindsOf({ values, blocked, leaking, marked, concealed }) {
  const hidden = range(values.rows).map((i) => concealed?.(i) ?? false);
  return {
    concealed: (i) => hidden[i],
    empty: (i, j) => !hidden[i] && Boolean(blocked?.(i, j)) && !leaking?.(i, j),
    leaking: (i, j) => !hidden[i] && Boolean(leaking?.(i, j)),
    marked: (i, j) => !hidden[i] && Boolean(marked?.(i, j)),
    nan: (i, j) => !hidden[i] && Number.isNaN(values.at(i, j)),
  };
}

/**
 * @param {Heatmap} plot
 * @param {Record<string, Cells>} kinds
 * @param {number} i
 * @param {number} j
 */
export function cellText(plot, kinds, i, j) {
  if (kinds.concealed(i, j)) return "?";
  return kinds.empty(i, j) && !plot.writeBlocked ? "" : plot.write(i, j);
}

/**
 * @param {Heatmap} plot
 * @returns {Figure & {holds: string[], cells: Cell[]}} With the kinds of cell that it holds, and, if they fit, its
 *   numbers. Those are left to the caller: Plotly takes as long over 36 texts as over the heatmap itself.
 */
export function figureOf(plot) {
  const { rows, columns } = plot.values;
  const kinds = kindsOf(plot);
  const { scale, zero: low, high } = scaleOf(plot);
  const z = range(rows).map((i) => {
    const line = new Float64Array(columns);
    for (let j = 0; j < columns; j++) {
      const value = plot.values.at(i, j);
      line[j] = kinds.concealed(i, j) || kinds.empty(i, j) || !Number.isFinite(value) ? Number.NaN : value;
    }
    return line;
  });
  const fits = Math.max(rows, columns) <= MOST_NUMBERS;
  /** @type {any[]} */
  const data = [{ type: "heatmap", z, zmin: low, zmax: high, colorscale: scale, showscale: false }];

  const styles = {
    empty: { fillpattern: hatch(NEUTRAL, 0.55) },
    leaking: { fillpattern: hatch(ALERT, 0.5) },
    concealed: { fillcolor: "rgba(138,143,152,0.2)" },
    nan: { fillcolor: "rgba(224,69,47,0.35)" },
    marked: { fill: "none", line: { color: ALERT, width: 3 } },
  };
  const holds = [];
  for (const [kind, style] of Object.entries(styles)) {
    const outline = outlines(kinds[kind], rows, columns);
    if (!outline.x.length) continue;
    holds.push(kind);
    data.push({ type: "scatter", mode: "lines", fill: "toself", line: { width: 0 }, ...outline, ...style });
  }

  /**
   * @param {number} i
   * @param {number} j
   * @returns {Cell}
   */
  const cell = (i, j) => {
    const dark = isDark(colourAt(scale, (z[i][j] - low) / (high - low) || 0));
    const ink = Number.isNaN(z[i][j]) ? "" : dark ? "#fff" : "#000";
    return { i, j, text: cellText(plot, kinds, i, j), ink, marked: kinds.marked(i, j) };
  };
  const cells = fits ? range(rows).flatMap((i) => range(columns).map((j) => cell(i, j))) : [];
  const layout = {
    xaxis: { ...AXIS, side: "top", range: [-0.5, columns - 0.5] },
    yaxis: { ...AXIS, range: [rows - 0.5, -0.5] },
    showlegend: false,
  };
  return { data, layout, holds, cells };
}

const AXIS = {
  type: "linear",
  ticks: "",
  ticklabelstandoff: 5,
  ticklabeloverflow: "allow", // fit.js leaves room, and measuring each label takes half of a redraw
  fixedrange: true,
  showgrid: false,
  zeroline: false,
};

/**
 * An axis's ticks, by position: as categories, Plotly would merge repeated tokens and misread numbers.
 * @param {string[]} tokens
 */
export function ticksOf(tokens, most = MOST_TICKS, length = Infinity) {
  const step = tokens.length <= most ? 1 : Math.ceil(tokens.length / Math.min(most, MOST_SAMPLED));
  const tickvals = range(tokens.length).filter((i) => i % step === 0);
  const placed = tokens.length > MOST_NUMBERS || step > 1;
  /** @param {number} i */
  const name = (i) => {
    if (!placed || tokens[i] === String(i)) return cut(tokens[i], length);
    return cut(`${i} ${cut(tokens[i], 13)}`, length);
  };
  const labels = tickvals.map(name);
  return { tickvals, labels, ticktext: labels.map(forPlotly) };
}

/**
 * @param {string} fgcolor
 * @param {number} fgopacity
 */
const hatch = (fgcolor, fgopacity) => ({
  shape: "/",
  size: 9,
  solidity: 0.16,
  fgcolor,
  fgopacity,
  bgcolor: "rgba(0,0,0,0)",
});

/**
 * Outlines that cover the chosen cells. Runs that touch in neighbouring rows share one, since Plotly
 * takes as long over each separate shape as over a hundred corners.
 * @param {Cells} chosen
 * @param {number} rows
 * @param {number} columns
 */
function outlines(chosen, rows, columns) {
  /** @type {{top: number, runs: number[][]}[]} */
  const shapes = [];
  /** @type {typeof shapes} */
  let open = [];
  for (let i = 0; i < rows; i++) {
    const above = open;
    open = [];
    for (let left = 0; left < columns; left++) {
      if (!chosen(i, left)) continue;
      let right = left + 1;
      while (right < columns && chosen(i, right)) right++;
      const touching = above.findIndex(
        ({ runs }) => runs[runs.length - 1][0] < right && left < runs[runs.length - 1][1],
      );
      const [shape] = touching < 0 ? [{ top: i, runs: [] }] : above.splice(touching, 1);
      if (touching < 0) shapes.push(shape);
      /** @type {number[][]} */ (shape.runs).push([left, right]);
      open.push(shape);
      left = right;
    }
  }
  const corners = shapes.flatMap(({ top, runs }) => {
    /** @param {number} side */
    const edge = (side) => runs.flatMap((run, i) => [0, 1].map((down) => [run[side] - 0.5, top + i + down - 0.5]));
    const down = edge(0);
    return [...down, ...edge(1).reverse(), down[0], [null, null]];
  });
  return { x: corners.map(([x]) => x), y: corners.map(([, y]) => y) };
}
