// The chosen row's arithmetic at each stage. Every result comes from `attend`. The terms printed on the way to it
// (products, exponentials and their sum) are worked out here, from `attend`'s earlier stages.
/** @import { Matrix, Side } from "./types.js" */
/** @import { Breakdown } from "./terms.js" */
import { h } from "./dom.js";
import { asRead, number, operand, percent, range, short, sum } from "./numbers.js";
import { scoresHeadline, weightsHeadline } from "./summary.js";
import { bar, keyLines, largest, looksOff, printed, sumLooksOff } from "./terms.js";
import { fillOf, quoted } from "./words.js";

const MOST_PRODUCTS = 4;
const READABLE = [-2, 9]; // a top score in this range has a readable exp, so nothing is subtracted

/**
 * q · k, term by term.
 * @param {Side} side
 * @param {number} j
 */
export const dotProduct = ({ sentence: { vectors }, view, t }, j) =>
  products(t, vectors.q.row(view.row), vectors.k.row(j), ["ae-q", "ae-k"]);

/**
 * A dot product, written out. `read` is what the printed terms add up to.
 * @param {Side["t"]} t
 * @param {number[]} q
 * @param {number[]} k
 * @param {string[]} classes The colours of the two sides.
 */
export function products(t, q, k, classes) {
  const most = q.length > MOST_PRODUCTS ? 2 : q.length;
  const [shown, rest] = largest(range(q.length), (x) => Math.abs(q[x] * k[x]), most);
  /** @param {number} x */
  const factor = (x) => (x < 0 ? `(${operand(x)})` : operand(x));
  const remainder = sum(rest.map((x) => q[x] * k[x]));
  const terms = shown.map((x) => [
    h("span", { className: classes[0] }, factor(q[x])),
    "×",
    h("span", { className: classes[1] }, factor(k[x])),
  ]);
  if (rest.length) terms.push([t("row.other_terms", { count: rest.length, total: factor(remainder) })]);
  const read = sum(shown.map((x) => asRead(operand(q[x])) * asRead(operand(k[x])))) + asRead(operand(remainder));
  return { text: h("span", {}, ...terms.flatMap((term, index) => [index > 0 && " + ", ...term])), read };
}

/**
 * @param {Side} side
 * @returns {Breakdown}
 */
export function scoresRow(side) {
  const { sentence, view, result, t } = side;
  const scores = result.scores.row(view.row);
  let rounded = false;
  /** @param {number} j */
  const worked = (j) => {
    const { text, read } = dotProduct(side, j);
    rounded ||= looksOff(read, scores[j]);
    return [h("span", { className: "ae-sum" }, text), `= ${number(scores[j])}`];
  };
  const { lines } = keyLines(
    side,
    range(scores.length),
    (j) => scores[j],
    (keys, alone) => (alone ? worked(keys[0]) : []),
  );
  const d = sentence.vectors.q.columns;
  return {
    headline: scoresHeadline(side, scores),
    header: ["q · k", t("row.score")],
    lines,
    notes: [d > MOST_PRODUCTS && t("row.wide_scores", { d }), rounded && t("row.rounding")],
  };
}

/**
 * @param {Side} side
 * @returns {Breakdown}
 */
export function scaleRow(side) {
  const { sentence, view, settings, result, t } = side;
  const [scores, scaled] = [result.scores.row(view.row), result.scaled.row(view.row)];
  const d = sentence.vectors.q.columns;
  /** @param {number} j */
  const worked = (j) => [number(scores[j]), settings.scale ? `÷ √${d}` : t("row.undivided"), `= ${number(scaled[j])}`];
  const { lines, groups } = keyLines(
    side,
    range(scores.length),
    (j) => scores[j],
    (keys, alone) => (alone ? worked(keys[0]) : []),
  );
  const rounded =
    settings.scale && groups.slice(0, -1).some(([j]) => looksOff(printed(scores[j]) / Math.sqrt(d), scaled[j]));
  return {
    headline: scoresHeadline(side, scaled),
    header: [t("row.score"), "", scaledName(side)],
    lines,
    notes: [t("row.width", { d }), rounded && t("row.rounding")],
  };
}

/**
 * @param {Side} side
 * @param {Matrix} table The mask, in the form on screen.
 * @returns {Breakdown}
 */
export function maskRow(side, table) {
  const { sentence, view, settings, result, t } = side;
  const [allowed, scaled, after] = [result.allowed, result.scaled, table].map((x) => x.row(view.row));
  const blocked = range(allowed.length).filter((j) => !allowed[j]);
  /** @param {number} j */
  const isPad = (j) => settings.pad && sentence.payload.padded.includes(j);
  /** @param {number} j */
  const rule = (j) => {
    if (allowed[j]) return t("row.allowed");
    return hatched(t("row.blocked_by", { rule: t(isPad(j) ? "mask.padding" : `mask.${settings.mask}`) }));
  };
  const write = view.form === "masked" ? number : short;
  /**
   * @param {number[]} keys
   * @param {boolean} alone
   */
  const cells = (keys, alone) =>
    alone
      ? [number(scaled[keys[0]]), rule(keys[0]), write(after[keys[0]])]
      : ["", t("row.blocked", { count: keys.filter((j) => !allowed[j]).length })];
  const nearness = (/** @type {number} */ j) => -Math.abs(j - view.row - settings.offset - 0.25);
  const counts = {
    query: quoted(t, sentence.queries, view.row),
    count: allowed.length - blocked.length,
    keys: allowed.length,
  };
  return {
    headline: t("row.may_look", counts),
    header: [scaledName(side), t("row.rule"), { ones: "allowed", additive: "M" }[view.form] ?? t("row.becomes")],
    lines: keyLines(side, range(allowed.length), nearness, cells).lines,
    notes: [
      settings.mask !== "none" && t(`mask.rule.${settings.mask}`, { size: settings.size }),
      settings.mask !== "none" && settings.offset > 0 && t("row.position", { position: view.row + settings.offset }),
      blocked.some(isPad) && t("mask.rule.padding"),
    ],
  };
}

/**
 * @param {Side} side
 * @returns {Breakdown}
 */
export function weightsRow(side) {
  const { view, result, t } = side;
  if (!result.masked) return givenWeightsRow(side);
  const { weights, counted, blocked, leak } = weighed(side);
  const masked = result.masked.row(view.row);
  const top = Math.max(...masked);
  const shift = Number.isFinite(top) && (top < READABLE[0] || top > READABLE[1]) ? top : 0;
  const powers = masked.map((score) => Math.exp(score - shift));
  const total = sum(powers);
  const { lines, groups } = keyLines(
    side,
    counted,
    (j) => weights[j],
    (keys, alone) => [
      alone ? leakMarked(side, keys[0], number(masked[keys[0]])) : "",
      number(over(keys, powers)),
      bar(over(keys, weights)),
    ],
  );
  if (blocked) lines.push([hatched(t("row.blocked", { count: blocked })), fillOf(side.settings), "0", "0"]);
  const rounded =
    sumLooksOff(
      groups.map((keys) => over(keys, powers)),
      total,
    ) ||
    sumLooksOff(
      groups.map((keys) => over(keys, weights)),
      sum(weights),
    ) ||
    groups.some((keys) => total > 0 && looksOff(printed(over(keys, powers)) / printed(total), over(keys, weights)));
  return {
    headline: weightsHeadline(side),
    header: [
      scaledName(side),
      shift ? `exp(${scaledName(side)} − ${t("row.top_score")})` : `exp(${scaledName(side)})`,
      total === 0 ? t("row.weight") : t("row.share", { total: number(total) }),
    ],
    lines,
    totals: [[t("row.sum"), "", number(total), number(sum(weights))]],
    notes: [leak, shift !== 0 && t("row.shifted", { top: number(shift) }), rounded && t("row.rounding")],
  };
}

/**
 * The breakdown for weights that came without their scores.
 * @param {Side} side
 * @returns {Breakdown}
 */
function givenWeightsRow(side) {
  const { t } = side;
  const { weights, counted, blocked, leak } = weighed(side);
  const { lines, groups } = keyLines(
    side,
    counted,
    (j) => weights[j],
    (keys) => [bar(over(keys, weights))],
  );
  if (blocked) lines.push([hatched(t("row.blocked", { count: blocked })), "0"]);
  return {
    headline: weightsHeadline(side),
    header: [t("row.weight")],
    lines,
    totals: [[t("row.sum"), number(sum(weights))]],
    notes: [
      leak,
      sumLooksOff(
        groups.map((keys) => over(keys, weights)),
        sum(weights),
      ) && t("row.rounding"),
    ],
  };
}

/**
 * @param {Side} side
 * @returns {Breakdown}
 */
export function outputRow(side) {
  const { sentence, view, result, t } = side;
  const { weights, counted, blocked, leak } = weighed(side);
  const output = result.output.row(view.row);
  const { dimensions, note } = dimensionsOf(side);
  const { v } = sentence.vectors;
  /**
   * @param {number[]} keys
   * @param {number} x
   */
  const product = (keys, x) => sum(keys.map((j) => weights[j] * v.at(j, x)));
  const { lines, groups } = keyLines(
    side,
    counted,
    (j) => weights[j],
    (keys, alone) => [
      leakMarked(side, alone ? keys[0] : -1, bar(over(keys, weights))),
      alone && h("span", { className: "ae-v" }, vectorOf(dimensions.map((x) => short(v.at(keys[0], x))))),
      vectorOf(dimensions.map((x) => number(product(keys, x)))),
    ],
  );
  if (blocked) lines.push([hatched(t("row.blocked", { count: blocked })), "0"]);
  /** @param {number} x */
  const off = (x) =>
    sumLooksOff(
      groups.map((keys) => product(keys, x)),
      output[x],
    ) || groups.slice(0, -1).some(([j]) => looksOff(printed(weights[j]) * printed(v.at(j, x)), product([j], x)));
  const rounded =
    dimensions.some(off) ||
    sumLooksOff(
      groups.map((keys) => over(keys, weights)),
      sum(weights),
    );
  return {
    headline: weightsHeadline(side),
    header: [t("row.weight"), "V", `${t("row.weight")} × V`],
    lines,
    totals: [[t("row.output"), number(sum(weights)), "", vectorOf(dimensions.map((x) => number(output[x])))]],
    notes: [leak, note, rounded && t("row.rounding")],
  };
}

/**
 * The few dimensions of the output that fit, and a note if there are more.
 * @param {Side} side
 */
export function dimensionsOf({ view, result, t, most }) {
  const output = result.output.row(view.row);
  const clicked = view.stage === "output" ? view.cell?.column : undefined;
  const [dimensions] = largest(
    range(output.length),
    (x) => (x === clicked ? Infinity : Math.abs(output[x])),
    most.dimensions,
  );
  const details = { shown: dimensions.join(", "), width: output.length };
  return {
    dimensions,
    note: output.length > most.dimensions && t(clicked === undefined ? "row.wide" : "row.wide_clicked", details),
  };
}

/** @param {string[]} entries */
export function vectorOf(entries, before = "") {
  return h(
    "span",
    {},
    before,
    h("span", { className: "ae-vector" }, ...entries.flatMap((x) => [h("span", {}, x), " "])),
  );
}

/**
 * The row's weights, the keys that need a line, the number of blocked keys, and a note on any leak.
 * @param {Side} side
 */
function weighed({ sentence, view, result, t }) {
  const weights = result.weights.row(view.row);
  const allowed = result.allowed?.row(view.row) ?? weights.map(() => 1);
  const counted = range(weights.length).filter((j) => allowed[j] || weights[j] !== 0);
  const leaked = sum(weights.filter((_, j) => !allowed[j]));
  const note = sentence.computed
    ? t("row.leak", { share: percent(leaked) })
    : t("row.leak_given", { total: number(leaked) });
  return { weights, counted, blocked: weights.length - counted.length, leak: leaked > 0 && note };
}

/** @param {Side} side */
export const scaledName = ({ settings, t }) => t(settings.scale ? "row.scaled" : "row.score");

/**
 * @param {number[]} keys
 * @param {number[]} values
 */
const over = (keys, values) => sum(keys.map((j) => values[j]));

/** @param {string} text */
const hatched = (text) => h("span", {}, h("i", { className: "ae-hatch" }), text);

/**
 * @param {Side} side
 * @param {number} j
 * @param {Node | string} cell
 */
function leakMarked({ view, result, t }, j, cell) {
  if (j < 0 || result.allowed.at(view.row, j) || !(result.weights.at(view.row, j) > 0)) return cell;
  return h("span", {}, h("i", { className: "ae-hatch ae-leak", role: "img", "aria-label": t("plot.leaking") }), cell);
}
