// The heatmaps on screen as one self-explaining figure, saved as PNG or SVG.
/** @import { Cell, Figure, Heatmap, Side } from "./types.js" */
import { save } from "./dom.js";
import { widest } from "./fit.js";
import { figureOf, forPlotly, ticksOf } from "./heatmap.js";
import { clamp } from "./numbers.js";
import { heatmapsOf } from "./picture.js";
import { imageOf } from "./plotly.js";
import { STAGES } from "./stages.js";
import { isShown } from "./view.js";
import { describe } from "./words.js";

const INK = "#1b1f24";
const FAMILY = '"Open Sans", verdana, arial, sans-serif';
const LINE = 1.3; // Plotly's line height
const BOLD = 1.15; // times as wide as plain text
const WORD = /\p{Script=Han}\p{P}*\s*|[^\s\p{Script=Han}]{1,16}\s*/gu; // Chinese may break after any character

/**
 * @param {Side[]} sides
 * @param {string} format
 */
export async function savePoster(sides, format) {
  const figure = posterOf(sides);
  const { width, height } = figure.layout;
  const picture = await imageOf(figure, { format, width, height, scale: format === "png" ? 2 : 1 });
  save(`attention-${sides[0].view.stage}.${format}`, picture);
}

/**
 * @param {Side[]} sides
 * @returns {Figure}
 */
function posterOf(sides) {
  const { sentence, view, t } = sides[0];
  const plots = heatmapsOf(sides);
  const { rows, columns } = plots[0].values;
  const ticks = { x: ticksOf(plots[0].columns), y: ticksOf(plots[0].rows) };
  const labels =
    72 + 11 * Math.max(...[...sentence.queries, ...sentence.keys].map((token) => token.length + (rows > 16 ? 4 : 0)));
  const [wide, high] = [clamp(72 * columns, 480, 1100), clamp(60 * rows, 240, 960)];
  const width = plots.length * (labels + wide) + 150;
  const inner = width - labels - 150;
  const large = Math.max(17, Math.round(width / 75)); // the text must stay readable when shrunk to fit a slide
  const source = wrapped(t.pick(sentence.payload.source) || t("source.own"), inner / (0.8 * large));
  const figures = plots.map(figureOf);
  const words = sides.map((side, i) => wordsOf(side, plots[i], figures[i].holds, (wide + 60) / large));
  const above = labels + (2.4 + LINE * Math.max(...words.map(({ title }) => title.length))) * large;
  const captions = (1.5 + LINE * Math.max(...words.map(({ caption }) => caption.length))) * large;
  const below = captions + (1 + 0.8 * LINE * source.length) * large;

  /** @type {Figure} */
  const { data, layout } = {
    data: [],
    layout: {
      width,
      height: Math.round(high + above + below),
      margin: { l: labels, r: 150, t: above, b: below },
      paper_bgcolor: "#fff",
      plot_bgcolor: "#fff",
      font: { family: FAMILY, size: 17, color: INK },
      showlegend: false,
      shapes: [],
      annotations: [note(source, 0, 0.8 * large, { y: 0, yshift: -captions })],
    },
  };
  for (const [index, plot] of plots.entries()) {
    const figure = figures[index];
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
    layout.annotations.push(
      note(words[index].title, left, large, { y: 1, yshift: above - 14 }),
      note(words[index].caption, left, large, { y: 0, yshift: -14 }),
    );
  }
  Object.assign(data[0], { showscale: plots[0].colourKey !== false, colorbar: { thickness: 16, outlinewidth: 0 } });
  return { data, layout };
}

/**
 * The title and caption of one heatmap, wrapped so that they do not reach its neighbour's.
 * @param {Side} side
 * @param {Heatmap} plot
 * @param {string[]} holds
 * @param {number} room As for `wrapped`.
 */
function wordsOf(side, plot, holds, room) {
  const { sentence, view, settings, t } = side;
  const stage = STAGES[view.stage];
  const name = [plot.name, stage.formula(side)].filter(Boolean).join(": ");
  const caption = [
    isShown(view, view.row) ? stage.row(side).headline : "",
    holds.includes("empty") ? t("plot.hatched") : "",
    holds.includes("leaking") ? t("plot.hatched_leaking") : "",
  ];
  return {
    title: [
      ...wrapped(name, room / BOLD).map((line) => `<b>${line}</b>`),
      ...wrapped(sentence.computed ? describe(side, settings) : "", room),
    ],
    caption: caption.flatMap((text) => wrapped(text, room)),
  };
}

/**
 * The figure's traces with its numbers added, since a saved picture has no HTML laid over it.
 * @param {Figure & {cells: Cell[]}} figure
 */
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

/**
 * Break a text into lines, which Plotly does not do.
 * @param {string} text
 * @param {number} room In multiples of the font size.
 */
function wrapped(text, room) {
  const lines = [""];
  for (const word of text.match(WORD) ?? []) {
    const longer = lines[lines.length - 1] + word;
    if (widest([longer.trim()], FAMILY) > room) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  const kept = lines.length > 6 ? [...lines.slice(0, 5), `${lines[5]}…`] : lines;
  return kept.map((line) => forPlotly(line.trim())).filter(Boolean);
}

/**
 * @param {string[]} lines
 * @param {number} x
 * @param {number} size
 * @param {object} position
 */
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
