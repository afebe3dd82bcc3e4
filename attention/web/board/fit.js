// Give a figure its pixel sizes, which only the browser can know. Plotly's automatic margins would
// draw everything several times over.
/** @import { Box, Cell, Figure, Heatmap, Room } from "./types.js" */
import { forPlotly, MOST_TICKS, ticksOf } from "./heatmap.js";
import { clamp } from "./numbers.js";

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const SMALLEST = 8; // px; smaller numbers are left out
const CLEAR = "rgba(0,0,0,0)";

/**
 * The width of the widest text, in multiples of the font size. An entity counts as one character.
 * @param {string[]} texts
 * @param {string} family
 */
export function widest(texts, family) {
  ruler.font = `100px ${family}`;
  const widths = [...new Set(texts)].map((text) => ruler.measureText(text.replace(/&#?\w+;/g, "<")).width);
  return Math.max(1, ...widths) / 100;
}

/** @param {Room} room */
const titleSize = (room) => (room.size >= 20 ? room.size * 0.85 : 13);

/** @param {Room} room */
const plain = (room) => ({
  paper_bgcolor: CLEAR,
  plot_bgcolor: CLEAR,
  font: { family: room.family, color: room.ink, size: titleSize(room) },
});

/**
 * @param {Figure} figure
 * @param {Room} room
 * @returns {Figure}
 */
export function fitChart({ data, layout }, room) {
  const unit = titleSize(room) / 13;
  const margin = { l: 44 * unit, r: 12, t: 10, b: 42 * unit };
  return structuredClone({
    data,
    layout: { margin, ...layout, ...plain(room), width: room.width, height: room.height },
  });
}

/**
 * @param {Heatmap} plot
 * @param {Figure & {cells: Cell[]}} figure
 * @param {Room} room
 * @returns {Figure & {box: Box, numberSize: number}}
 */
export function fitHeatmap(plot, { data, layout, cells }, room) {
  const { rows, columns } = plot.values;
  /** @param {string | undefined} text */
  const title = (text) => (text ? titleSize(room) * 1.7 : 0);
  const line = Math.max(14, room.size * 0.8); // the least room for one label

  const y = ticksOf(plot.rows, clamp(Math.floor((room.height - 70) / line), 8, MOST_TICKS));
  const rowLabels = widest(y.ticktext, room.family);
  const rowSize = clamp(
    Math.min(room.height / y.tickvals.length / 1.35, (0.36 * room.width) / rowLabels),
    SMALLEST,
    room.size,
  );
  const left = Math.ceil(title(plot.yTitle) + rowLabels * rowSize + 12); // Plotly rounds its margins
  const across = Math.min((room.width - left - 4) / columns, room.size * 7);

  const x = ticksOf(plot.columns, clamp(Math.floor((across * columns) / line), 8, MOST_TICKS));
  const columnLabels = widest(x.ticktext, room.family);
  const pitch = (across * columns) / x.tickvals.length;
  const levelSize = Math.min(room.size, (pitch - (x.tickvals.length < columns ? 8 : 3)) / columnLabels);
  const level = levelSize >= room.least;
  const columnSize = level
    ? levelSize
    : clamp(Math.min(pitch / 1.1, (0.3 * room.height) / columnLabels), SMALLEST, room.size);
  const top = Math.ceil(title(plot.xTitle) + (level ? 1.3 : columnLabels) * columnSize + 10);
  const tall = Math.max(room.height - top - 4, Math.min(120, 24 * rows));
  const down = Math.min(tall / rows, Math.max(across * 0.9, (line * y.tickvals.length) / rows));

  const note = {
    xref: "paper",
    yref: "paper",
    showarrow: false,
    font: { size: titleSize(room) },
    opacity: 0.8,
    borderpad: 0,
  };
  const annotations = [
    { ...note, text: forPlotly(plot.xTitle ?? ""), x: 0.5, y: 1, yanchor: "top", yshift: top },
    { ...note, text: forPlotly(plot.yTitle ?? ""), x: 0, y: 0.5, xanchor: "left", xshift: -left, textangle: -90 },
  ];
  const numbers = widest(
    cells.map(({ text }) => text),
    room.family,
  );
  const numberSize = Math.min(room.size, (across - 6) / numbers, down * 0.75);
  return {
    box: { left, top, across, down, rows, columns },
    numberSize: numberSize >= SMALLEST ? numberSize : 0,
    data,
    layout: {
      ...layout,
      ...plain(room),
      width: Math.ceil(left + across * columns + 4),
      height: Math.ceil(top + down * rows + 4),
      margin: { l: left, t: top, r: 4, b: 4, autoexpand: false },
      xaxis: { ...layout.xaxis, ...x, tickangle: level ? 0 : -90, tickfont: { size: columnSize } },
      yaxis: { ...layout.yaxis, ...y, tickfont: { size: clamp((down * rows) / y.tickvals.length, SMALLEST, rowSize) } },
      annotations: annotations.filter(({ text }) => text),
    },
  };
}
