// The heatmaps on screen as one self-explaining figure, saved as PNG or SVG.
/** @import { Cell, Figure, Side } from "./types.js" */
import { save } from "./dom.js";
import { figureOf, forPlotly, ticksOf } from "./heatmap.js";
import { clamp } from "./numbers.js";
import { heatmapsOf } from "./picture.js";
import { STAGES } from "./stages.js";
import { isShown } from "./view.js";
import { describe } from "./words.js";

const INK = "#1b1f24";

/** @param {Side[]} sides @param {string} format */
export async function savePoster(sides, format) {
  const figure = posterOf(sides);
  const { width, height } = figure.layout;
  const picture = await Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 2 : 1 });
  save(`attention-${sides[0].view.stage}.${format}`, picture);
}

/** @param {Side[]} sides @returns {Figure} */
function posterOf(sides) {
  const { sheet, view, t } = sides[0];
  const plots = heatmapsOf(sides);
  const { rows, columns } = plots[0].values;
  const ticks = { x: ticksOf(plots[0].columns), y: ticksOf(plots[0].rows) };
  const labels =
    72 + 11 * Math.max(...[...sheet.queries, ...sheet.keys].map((token) => token.length + (rows > 16 ? 4 : 0)));
  const [wide, high] = [clamp(72 * columns, 480, 1100), clamp(60 * rows, 240, 960)];
  const width = plots.length * (labels + wide) + 150;
  const inner = width - labels - 150;
  const large = Math.max(17, Math.round(width / 75)); // the words round the picture must survive shrinking to a slide
  const source = wrapped(t.pick(sheet.payload.source) || t("source.own"), inner / (0.42 * large));
  const [above, below] = [labels + 5 * large, Math.round((4.5 + 1.1 * source.length) * large)];

  /** @type {Figure} */
  const { data, layout } = {
    data: [],
    layout: {
      width,
      height: high + above + below,
      margin: { l: labels, r: 150, t: above, b: below },
      paper_bgcolor: "#fff",
      plot_bgcolor: "#fff",
      font: { size: 17, color: INK },
      showlegend: false,
      shapes: [],
      annotations: [note(source, 0, 0.8 * large, { y: 0, yshift: -4 * large })],
    },
  };
  for (const [index, side] of sides.entries()) {
    const plot = plots[index];
    const figure = figureOf(plot);
    const suffix = index ? String(index + 1) : "";
    const [x, y, left] = [`x${suffix}`, `y${suffix}`, (index * (labels + wide)) / inner];
    data.push(...withNumbers(figure).map((trace) => ({ ...trace, xaxis: x, yaxis: y })));
    const domain = [left, Math.min(1, left + wide / inner)];
    layout[`xaxis${suffix}`] = { ...figure.layout.xaxis, ...ticks.x, title: { text: plot.xTitle }, domain, anchor: y };
    layout[`yaxis${suffix}`] = {
      ...figure.layout.yaxis,
      ...ticks.y,
      title: { text: plot.yTitle, standoff: 14 },
      anchor: x,
      automargin: true,
    };
    const outline = { x0: -0.5, x1: columns - 0.5, y0: view.row - 0.5, y1: view.row + 0.5 };
    layout.shapes.push({ type: "rect", xref: x, yref: y, line: { color: INK, width: 3 }, ...outline });

    const stage = STAGES[view.stage];
    const name = [plot.name, stage.formula(side)].filter(Boolean).join(": ");
    const title = [`<b>${forPlotly(name)}</b>`, sheet.computed ? forPlotly(describe(side, side.settings)) : ""];
    const hatched = figure.holds.includes("empty") || figure.holds.includes("leaking");
    const caption = [isShown(view, view.row) ? stage.row(side).headline : "", hatched ? t("plot.hatched") : ""];
    layout.annotations.push(
      note(title, left, large, { y: 1, yshift: above - 14 }),
      note(caption.filter(Boolean).map(forPlotly), left, large, { y: 0, yshift: -14 }),
    );
  }
  Object.assign(data[0], { showscale: plots[0].colourKey !== false, colorbar: { thickness: 16, outlinewidth: 0 } });
  return { data, layout };
}

/** A picture must hold its numbers itself. @param {Figure & {cells: Cell[]}} figure */
function withNumbers({ data: [colours, ...marks], cells }) {
  if (!cells.length) return [colours, ...marks];
  const numbers = {
    type: "scatter",
    mode: "text",
    x: cells.map(({ j }) => j),
    y: cells.map(({ i }) => i),
    text: cells.map(({ text }) => forPlotly(text)),
    textfont: { color: cells.map(({ ink }) => ink || INK) },
  };
  return [{ ...colours, xgap: 2, ygap: 2 }, ...marks, numbers];
}

/** Plotly breaks no lines itself. A Chinese character takes the room of two or three letters. @param {string} text @param {number} letters */
function wrapped(text, letters) {
  const width = Math.max(8, Math.floor((letters * text.length) / new TextEncoder().encode(text).length));
  const lines = text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{1,${width}}`, "gu")) ?? [];
  return (lines.length > 6 ? [...lines.slice(0, 5), `${lines[5]}…`] : lines).map(forPlotly);
}

/** @param {string[]} lines @param {number} x @param {number} size @param {object} position */
function note(lines, x, size, position) {
  const placement = { x, xref: "paper", yref: "paper", xanchor: "left", yanchor: "top" };
  return {
    showarrow: false,
    text: lines.join("<br>") || " ",
    align: "left",
    font: { size },
    ...placement,
    ...position,
  };
}
