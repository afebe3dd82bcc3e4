// The heatmap and the arcs as bare SVG, for a teacher's own slides: all vector, with real text and no caption.
/** @import { Heatmap, Side } from "./types.js" */
import { ALERT, colourAt, isDark, NEUTRAL } from "./colours.js";
import { svg } from "./dom.js";
import { widest } from "./fit.js";
import { cellText, kindsOf, MOST_NUMBERS, scaleOf, ticksOf } from "./heatmap.js";
import { arcPath, arcsOf } from "./line.js";
import { clamp, percent, range, short, sum } from "./numbers.js";

const FAMILY = "Arial, Helvetica, sans-serif";
const [INK, QUERY, KEY] = ["#1b1f24", "#a84b00", "#0f766e"];
const SIZE = 18; // px
const GAP = 8; // px
const STEPS = 64; // colours in the key

/** @param {string[]} texts */
const widthOf = (texts) => widest(texts, FAMILY) * SIZE;

/** @param {number[]} colour */
const rgb = (colour) => `rgb(${colour.map(Math.round)})`;

/**
 * Text that is centred on `y`. Slide programs ignore SVG's own baselines.
 * @param {string} words
 * @param {number} x
 * @param {number} y
 */
const text = (words, x, y, more = {}) =>
  svg("text", { x, y: y + 0.35 * SIZE, "text-anchor": "middle", ...more }, words);

/**
 * @param {number} width
 * @param {number} height
 * @param {SVGElement[]} parts
 */
function file(width, height, parts) {
  const type = { "font-family": FAMILY, "font-size": SIZE, fill: INK };
  const whole = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...type });
  for (const part of parts) whole.append(part);
  return new XMLSerializer().serializeToString(whole);
}

/** @param {Heatmap} plot */
export function heatmapSvg(plot) {
  const { rows, columns } = plot.values;
  const [kinds, { scale, zero, high }] = [kindsOf(plot), scaleOf(plot)];
  const cells = range(rows).flatMap((i) => range(columns).map((j) => ({ i, j })));
  const texts = Math.max(rows, columns) <= MOST_NUMBERS ? cells.map(({ i, j }) => cellText(plot, kinds, i, j)) : [];
  const [x, y] = [ticksOf(plot.columns), ticksOf(plot.rows)];
  /** @param {number} count */
  const pitch = (count) => clamp(Math.round(720 / count), 2, 30);
  const across = texts.length ? Math.ceil(Math.max(64, widthOf(texts) + 2 * GAP)) : pitch(columns);
  const down = texts.length ? 44 : pitch(rows);
  const isLevel = widthOf(x.labels) + GAP <= (across * columns) / x.labels.length;
  const [left, top] = [widthOf(y.labels), isLevel ? SIZE : widthOf(x.labels)].map((size) => Math.ceil(size + 2 * GAP));

  /** @type {Map<string, string>} */
  const paths = new Map();
  /**
   * @param {string} paint
   * @param {string} path
   */
  const add = (paint, path) => paths.set(paint, (paths.get(paint) ?? "") + path);
  const hatches = { [NEUTRAL]: "", [ALERT]: "" };
  const numbers = [];
  for (const [index, { i, j }] of cells.entries()) {
    const [value, from, to] = [plot.values.at(i, j), left + j * across, top + i * down];
    const isColoured = !kinds.concealed(i, j) && !kinds.empty(i, j) && Number.isFinite(value);
    const colour = colourAt(scale, (value - zero) / (high - zero) || 0);
    // In a large table, cells of nearly one colour share a path.
    const near = texts.length ? colour : colour.map((channel) => Math.min(255, Math.round(channel / 4) * 4));
    if (isColoured) add(rgb(near), `M${from} ${to}h${across}v${down}h${-across}z`);
    if (kinds.empty(i, j)) hatches[NEUTRAL] += `M${from} ${to + down}l${across} ${-down}`;
    if (kinds.leaking(i, j)) hatches[ALERT] += `M${from} ${to + down}l${across} ${-down}`;
    const fill = isColoured && isDark(colour) ? "#fff" : INK;
    if (texts[index]) numbers.push(text(texts[index], from + across / 2, to + down / 2, { fill }));
  }

  const seams = { stroke: "#fff", "stroke-width": texts.length ? 2 : 0, "shape-rendering": "crispEdges" };
  const bottom = top + rows * down + GAP;
  const key = texts.length || plot.colourKey === false ? [] : colourKey(plot, left, bottom);
  return file(left + Math.max(columns * across, key.length ? 360 : 0) + GAP, bottom + (key.length ? 56 : 0), [
    ...[...paths].map(([fill, d]) => svg("path", { d, fill, ...seams })),
    ...Object.entries(hatches).flatMap(([stroke, d]) => (d ? [svg("path", { d, stroke, opacity: 0.5 })] : [])),
    ...numbers,
    ...y.labels.map((label, n) =>
      text(label, left - GAP, top + (y.tickvals[n] + 0.5) * down, { "text-anchor": "end" }),
    ),
    ...x.labels.map((label, n) => {
      const middle = left + (x.tickvals[n] + 0.5) * across;
      if (isLevel) return text(label, middle, top / 2);
      return text(label, middle, top - GAP, {
        "text-anchor": "start",
        transform: `rotate(-90 ${middle} ${top - GAP})`,
      });
    }),
    ...key,
  ]);
}

/**
 * What the colours mean, for a table that is too large to have its numbers written.
 * @param {Heatmap} plot
 * @param {number} left
 * @param {number} top
 */
function colourKey(plot, left, top) {
  const { ramp, low, high, isLogarithmic } = scaleOf(plot);
  const marks = isLogarithmic
    ? range(1 - Math.round(Math.log10(low))).map((n) => String(Number((low * 10 ** n).toPrecision(1))))
    : [short(low), short(high)];
  return [
    ...range(STEPS).map((n) =>
      svg("rect", { x: left + 30 + 5 * n, y: top, width: 5.5, height: 16, fill: rgb(colourAt(ramp, n / (STEPS - 1))) }),
    ),
    ...marks.map((mark, n) => text(mark, left + 30 + (5 * STEPS * n) / (marks.length - 1), top + 32)),
  ];
}

/**
 * The sentence, with arcs from the chosen token. Each key that has an arc has its weight beside it.
 * @param {Side} side
 */
export function arcsSvg({ sentence, view, result }) {
  const weights = result.weights.row(view.row);
  const isOneLine = String(sentence.queries) === String(sentence.keys);
  /**
   * The middle of each token, and then the end of the line.
   * @param {string[]} tokens
   */
  function centres(tokens) {
    const widths = tokens.map((token) => Math.max(widthOf([token]), 2.4 * SIZE) + 3 * GAP);
    return [...widths.map((width, i) => sum(widths.slice(0, i)) + width / 2), sum(widths)];
  }
  const [from, to] = [centres(sentence.queries), centres(sentence.keys)];
  const [top, height] = [isOneLine ? GAP : 3 * SIZE, 70];
  const under = top + height + SIZE;
  const arcs = arcsOf(weights);
  const parts = arcs.map(({ j, width, opacity }) => {
    const d = arcPath(from[view.row], to[j], height, isOneLine);
    return svg("path", {
      d,
      transform: `translate(0 ${top})`,
      fill: "none",
      stroke: KEY,
      "stroke-width": width,
      opacity,
    });
  });
  const chosen = { fill: QUERY, "font-weight": "bold" };
  parts.push(...sentence.queries.map((token, i) => text(token, from[i], under, i === view.row ? chosen : {})));
  if (!isOneLine) parts.push(...sentence.keys.map((token, j) => text(token, to[j], 2 * SIZE)));
  parts.push(
    ...arcs.map(({ j }) =>
      text(percent(weights[j]), to[j], isOneLine ? under + 1.4 * SIZE : 0.7 * SIZE, { fill: KEY }),
    ),
  );
  return file(
    Math.ceil(Math.max(from[from.length - 1], to[to.length - 1])),
    under + (isOneLine ? 2.4 : 1) * SIZE,
    parts,
  );
}
