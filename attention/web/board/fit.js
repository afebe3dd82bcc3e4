// Give a figure its pixel sizes, which only the browser can know. Plotly's automatic margins would
// draw everything several times over.
/** @import { Box, Cell, Figure, Heatmap, Room } from "./types.js" */
import { forPlotly, MOST_NUMBERS, MOST_TICKS, ticksOf } from "./heatmap.js";
import { clamp } from "./numbers.js";

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const LINE = 1.2; // times the font size, for one label
const FEWEST_TICKS = 8;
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
const titleSize = (room) => Math.max(room.least, 13, 0.72 * room.size);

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
  const margin = { l: 44 * unit, r: 14 * unit, t: 10 * unit, b: 42 * unit };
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
  const { size, least, family } = room;
  /**
   * An axis's labels: as many as its length holds, and none longer than `depth` allows.
   * @param {string[]} tokens
   * @param {number} length
   * @param {number} depth
   */
  function labelsOf(tokens, length, depth) {
    const count = clamp(Math.floor(length / Math.max(13, LINE * least)), FEWEST_TICKS, MOST_TICKS);
    const whole = ticksOf(tokens, count);
    const excess = (widest(whole.ticktext, family) * least) / depth;
    if (excess <= 1) return whole;
    const longest = Math.max(...whole.ticktext.map((text) => [...text].length));
    return ticksOf(tokens, count, Math.max(5, Math.floor(longest / excess)));
  }

  // The columns come first, since their labels take their height from the rows.
  const rowLabels = widest(labelsOf(plot.rows, room.height, 0.4 * room.width).ticktext, family);
  const rowSize = clamp(
    Math.min(room.height / Math.min(rows, MOST_TICKS) / 1.35, (0.36 * room.width) / rowLabels),
    least,
    size,
  );
  const numbered = rows > FEWEST_TICKS && rows <= MOST_NUMBERS ? 1.5 : 0; // for a position, should labels be skipped
  const left = Math.ceil(title(plot.yTitle) + (rowLabels + numbered) * rowSize + 12); // Plotly rounds its margins
  const across = Math.min((room.width - left - 4) / columns, size * 7);

  const x = labelsOf(plot.columns, across * columns, Math.max(0.3 * room.height, 5 * least));
  const columnLabels = widest(x.ticktext, family);
  const pitch = (across * columns) / x.tickvals.length;
  const levelSize = Math.min(size, (pitch - (x.tickvals.length < columns ? 8 : 3)) / columnLabels);
  const level = levelSize >= room.level;
  const columnSize = level ? levelSize : clamp(Math.min(pitch / LINE, (0.3 * room.height) / columnLabels), least, size);
  const top = Math.ceil(title(plot.xTitle) + (level ? 1.3 : columnLabels) * columnSize + 10);

  // A figure outgrows its room rather than squash its first few rows under the floor.
  const tall = Math.max(room.height - top - 4, Math.min(rows, FEWEST_TICKS) * Math.max(1.35 * least, 20));
  const y = labelsOf(plot.rows, tall, 0.4 * room.width);
  const down = Math.min(tall / rows, Math.max(across * 0.9, (LINE * rowSize * y.tickvals.length) / rows));

  // The axes' titles are the first to go where the room is short.
  const isCut = widest([plot.yTitle ?? ""], family) * titleSize(room) > Math.max(tall, room.height - top) + 8;
  if (isCut) return fitHeatmap({ ...plot, yTitle: "" }, { data, layout, cells }, room);
  if (plot.xTitle && top + tall + 4 > room.height)
    return fitHeatmap({ ...plot, xTitle: "" }, { data, layout, cells }, room);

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
    numberSize: numberSize >= least ? numberSize : 0,
    data,
    layout: {
      ...layout,
      ...plain(room),
      width: Math.ceil(left + across * columns + 4),
      height: Math.ceil(top + down * rows + 4),
      margin: { l: left, t: top, r: 4, b: 4, autoexpand: false },
      xaxis: { ...layout.xaxis, ...x, tickangle: level ? 0 : -90, tickfont: { size: columnSize } },
      yaxis: {
        ...layout.yaxis,
        ...y,
        tickfont: { size: clamp((down * rows) / y.tickvals.length / LINE, least, rowSize) },
      },
      annotations: annotations.filter(({ text }) => text),
    },
  };
}
