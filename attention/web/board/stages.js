// The stages, in the order of their numbers from 0. Each record says all that the board shows of its stage, from one side's result.
/** @import { Heatmap, Matrix, Side } from "./types.js" */
/** @import { Breakdown } from "./terms.js" */
import { dotProduct, maskRow, outputRow, scaledName, scaleRow, scoresRow, vectorOf, weightsRow } from "./breakdown.js";
import { number, precise, range, short, sum } from "./numbers.js";
import { projections } from "./projections.js";
import { MOST } from "./terms.js";
import { FILLS, isShown } from "./view.js";
import { fillOf } from "./words.js";

/**
 * @typedef {object} Stage
 * @property {(side: Side) => Matrix} table
 * @property {(side: Side) => Partial<Heatmap>} look How its heatmap differs from a plain one.
 * @property {(side: Side) => string} formula
 * @property {(side: Side) => string} code One line of NumPy.
 * @property {(side: Side) => string} about
 * @property {(side: Side, i: number, j: number) => string[]} explain
 * @property {(side: Side) => Breakdown} row
 * @property {(side: Side, j: number) => Node | string} given What a reader may know while the answer is hidden.
 * @property {(side: Side) => string} givenName The heading above that.
 * @property {boolean} [hasNoKeys] Its columns are not keys, and no switch changes it.
 * @property {boolean} [weighs] Its breakdown shows the weights.
 */

const SOFT = 3; // a mask's 1 takes a third of this scale, which gives a soft colour
const LONG = 32; // keys
const FAINT = 0.15; // a smaller weight is pale on a scale from 0 to 1
/** @type {Record<string, string>} */
const FILL_CODE = { "-inf": "-np.inf", "-1e9": "-1e9", 0: "0.0" };

/** @type {Record<string, Stage>} */
export const STAGES = {
  projections,
  scores: {
    table: ({ result }) => result.scores,
    look: ({ sentence: { vectors, keys }, result }) => ({
      limit: result.scores.magnitude,
      flanks: { q: vectors.q, k: vectors.k, keys },
    }),
    formula: () => "QKᵀ",
    code: () => "scores = Q @ K.T",
    about: ({ t }) => t("stage.scores.about"),
    explain: ({ result }, i, j) => [`q · k = ${precise(result.scores.at(i, j))}`],
    row: scoresRow,
    given: (side, j) => dotProduct(side, j).text,
    givenName: () => "q · k",
  },

  scale: {
    table: ({ result }) => result.scaled,
    look: ({ result }) => ({ limit: result.scores.magnitude }), // one range before and after, so that the division shows as fading
    formula: ({ settings }) => (settings.scale ? "QKᵀ/√d" : "QKᵀ"),
    code: ({ settings }) => (settings.scale ? "scaled = scores / np.sqrt(d)" : "scaled = scores"),
    about({ sentence, settings, t }) {
      const d = sentence.vectors.q.columns;
      const root = `√${d} ${Number.isInteger(Math.sqrt(d)) ? "=" : "≈"} ${short(Math.sqrt(d))}`;
      if (!settings.scale) return t("stage.scale.off", { root });
      return t(d === 1 ? "stage.scale.one" : "stage.scale.about", { root });
    },
    explain(side, i, j) {
      const { sentence, settings, result } = side;
      const division = `${precise(result.scores.at(i, j))} ÷ √${sentence.vectors.q.columns} = ${precise(result.scaled.at(i, j))}`;
      return [...STAGES.scores.explain(side, i, j), ...(settings.scale ? [division] : [])];
    },
    row: scaleRow,
    given: (side, j) => earlier(side, "scores", j),
    givenName: ({ t }) => t("row.score"),
  },

  mask: {
    table({ view, settings, result }) {
      if (view.form === "additive") return result.allowed.map((allowed) => (allowed ? 0 : FILLS[settings.fill]));
      return view.form === "ones" ? result.allowed : result.masked;
    },
    look(side) {
      const hatched = { blocked: blockedIn(side), writeBlocked: true };
      if (side.view.form === "masked") return { ...hatched, ...STAGES.scale.look(side) };
      const values = STAGES.mask.table(side);
      return { ...hatched, limit: SOFT, colourKey: false, write: (i, j) => short(values.at(i, j)) };
    },
    formula: (side) => ({ ones: "allowed", additive: "M" })[side.view.form] ?? maskedFormula(side),
    code({ sentence, view, settings }) {
      const fill = FILL_CODE[settings.fill];
      if (view.form === "ones") return "allowed.astype(int)";
      if (view.form === "additive") return `M = np.where(allowed, 0, ${fill})`;
      return sentence.blocks(settings) ? `masked = np.where(allowed, scaled, ${fill})` : "masked = scaled";
    },
    about({ sentence, view, settings, result, t }) {
      const fill = fillOf(settings);
      if (view.form === "ones") return t("stage.mask.ones");
      if (view.form === "additive") return t(`stage.mask.additive.${settings.fill}`);
      if (view.hide && sentence.blocks(settings)) return t("stage.mask.uncounted", { fill });
      const count = Array.from(result.allowed.data).filter((allowed) => !allowed).length;
      return count ? t("stage.mask.about", { count, fill }) : t("stage.mask.off");
    },
    explain(side, i, j) {
      const blocked = blockedIn(side)(i, j) ? [side.t("hover.blocked", { fill: fillOf(side.settings) })] : [];
      return [...STAGES.scale.explain(side, i, j), ...blocked];
    },
    row: (side) => maskRow(side, STAGES.mask.table(side)),
    given: (side, j) => earlier(side, "scale", j),
    givenName: scaledName,
  },

  weights: {
    table: ({ result }) => result.weights,
    look(side) {
      const { sentence, result } = side;
      const masked = blockedIn(side);
      const beyond = !sentence.computed && Array.from(result.weights.data).some((x) => x < 0 || x > 1.005);
      return {
        limit: beyond ? result.weights.magnitude : null,
        logarithmic: side.view.compare === "off" && isFaint(side),
        blocked: (i, j) => masked(i, j) && !Number.isNaN(result.weights.at(i, j)),
        leaking: (i, j) => masked(i, j) && Math.abs(result.weights.at(i, j)) > 0,
      };
    },
    formula: (side) => (side.sentence.computed ? `softmax(${maskedFormula(side)})` : ""),
    code: ({ sentence }) => (sentence.computed ? "weights = softmax(masked)" : ""),
    about({ sentence, view, result, t }) {
      if (!sentence.computed) return t("stage.weights.given");
      const isEmpty = (/** @type {number} */ i) =>
        isShown(view, i) && sentence.keys.every((_, j) => result.weights.at(i, j) === 0);
      if (range(result.weights.rows).some(isEmpty)) return t("stage.weights.empty");
      return t(view.hide ? "stage.weights.hidden" : "stage.weights.about");
    },
    explain(side, i, j) {
      const { result, t } = side;
      const weight = precise(result.weights.at(i, j));
      if (!result.masked) return [t("hover.given", { weight })];
      const nothing = result.masked.at(i, j) === -Infinity; // in an empty row the quotient would be 0 ÷ 0
      const share = t(nothing ? "hover.given" : "hover.weight", { score: precise(result.masked.at(i, j)), weight });
      return [...STAGES.mask.explain(side, i, j), share];
    },
    row: weightsRow,
    given: (side, j) => (side.view.form === "masked" ? earlier(side, "mask", j) : ""),
    givenName: ({ t }) => t("form.masked"),
    weighs: true,
  },

  output: {
    table: ({ result }) => result.output,
    look: ({ sentence, result, t }) => ({
      flanks: { v: sentence.vectors.v, keys: sentence.keys },
      limit: result.output.magnitude,
      columns: range(result.output.columns).map(String),
      xTitle: t("plot.dimension"),
    }),
    formula: (side) => `${STAGES.weights.formula(side)} V`,
    code: () => "output = weights @ V",
    about: ({ t }) => t("stage.output.about"),
    explain: ({ result, t }, i, j) => [t("hover.output", { value: precise(result.output.at(i, j)) })],
    row: outputRow,
    given(side, j) {
      const { v } = side.sentence.vectors;
      return v.columns > 3 ? "" : vectorOf(v.row(j).map(short), `${earlier(side, "weights", j) || "?"} × `);
    },
    givenName: ({ t }) => `${t("row.weight")} × V`,
    weighs: true,
  },
};

/**
 * @param {Side} side
 * @returns {Heatmap}
 */
export function heatmapOf(side) {
  const { sentence, view, t } = side;
  const stage = STAGES[view.stage];
  const values = stage.table(side);
  /** @type {Heatmap} */
  const plot = {
    values,
    rows: sentence.queries,
    columns: sentence.keys,
    name: t(`stage.${view.stage}.name`),
    xTitle: t("plot.key"),
    yTitle: t("plot.query"),
    write: (i, j) => number(values.at(i, j)),
    explain: (i, j) => stage.explain(side, i, j),
    concealed: (i) => !isShown(view, i),
    ...stage.look(side),
  };
  // A colour key that follows the data would reveal the largest hidden number.
  const revealing = typeof plot.limit === "number" && sentence.queries.some((_, i) => !isShown(view, i));
  return revealing ? { ...plot, colourKey: false } : plot;
}

/**
 * Would these weights look blank on a scale from 0 to 1? They do in a long sentence, and where one key takes nearly
 * all. While answers are hidden only the length counts, or the legend would give that away.
 * @param {Side} side
 */
function isFaint({ view, result: { weights } }) {
  if (weights.columns > LONG) return true;
  if (weights.columns <= MOST.terms || view.hide) return false;
  const rows = range(weights.rows).map((i) => weights.row(i));
  const totals = range(weights.columns).map((j) => sum(rows.map((row) => row[j])));
  const resting = totals.indexOf(Math.max(...totals));
  const faint = rows.filter((row) => row.every((weight, j) => j === resting || weight < FAINT));
  return 2 * faint.length > rows.length;
}

/** @param {Side} side */
function maskedFormula(side) {
  const scaled = STAGES.scale.formula(side);
  if (!side.sentence.blocks(side.settings)) return scaled;
  // Only −∞ can be written as a sum. Any other fill replaces the score.
  return side.settings.fill === "-inf" ? `${scaled} + M` : `where(allowed, ${scaled}, ${fillOf(side.settings)})`;
}

/**
 * @param {Side} side
 * @returns {import("./types.js").Cells}
 */
function blockedIn({ result: { allowed } }) {
  return allowed ? (i, j) => !allowed.at(i, j) : () => false;
}

/**
 * An earlier stage's number, once that has been revealed.
 * @param {Side} side
 * @param {string} stage
 * @param {number} j
 */
function earlier(side, stage, j) {
  const { sentence, view } = side;
  const known = sentence.payload.stages.includes(stage) && isShown(view, view.row, stage);
  return known ? number(STAGES[stage].table(side).at(view.row, j)) : "";
}
