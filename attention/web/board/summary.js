// The chosen row in one sentence, and what a change of settings did to it.
/** @import { Side } from "./types.js" */
import { number, percent, range, sum } from "./numbers.js";
import { quoted } from "./words.js";

const TINY = 1e-12;

/**
 * The positions that tie for the largest value.
 * @param {number[]} values
 */
function tops(values) {
  const top = Math.max(...values);
  return range(values.length).filter((j) => values[j] === top || top - values[j] <= 1e-9 * Math.abs(top));
}

/**
 * A constructed head knows nothing of meaning, and a headline that is read alone must say so.
 * @param {Side} side
 * @param {string} finding
 */
function withBasis({ sentence, t }, finding) {
  const { basis } = sentence.payload;
  return basis ? t(`basis.${basis}`, { finding }) : finding;
}

/**
 * @param {Side} side
 * @param {number[]} scores
 */
export function scoresHeadline(side, scores) {
  const { sentence, view, t } = side;
  const query = quoted(t, sentence.queries, view.row);
  if (scores.some(Number.isNaN)) return t("row.nan", { query });
  const best = tops(scores);
  const details = { query, key: quoted(t, sentence.keys, best[0]), count: best.length, score: number(scores[best[0]]) };
  return withBasis(side, t(best.length > 1 ? "row.best_tie" : "row.best", details));
}

/** @param {Side} side */
export function weightsHeadline(side) {
  const { sentence, view, result, t } = side;
  const weights = result.weights.row(view.row);
  const query = quoted(t, sentence.queries, view.row);
  if (weights.some(Number.isNaN)) return t("row.nan", { query });
  if (weights.every((weight) => weight === 0)) return t(sentence.computed ? "row.empty" : "row.zeros", { query });
  if (weights.some((weight) => weight < 0)) return t("row.negative", { query });
  if (Math.abs(sum(weights) - 1) > RULES.rounding) return t("row.not_shares", { query, total: number(sum(weights)) });
  const best = tops(weights);
  const details = {
    query,
    key: quoted(t, sentence.keys, best[0]),
    count: best.length,
    share: percent(weights[best[0]]),
  };
  return withBasis(side, t(best.length > 1 ? "row.tie" : "row.top", details));
}

/**
 * @param {Side} a
 * @param {Side} b
 * @param {number} row
 */
export function rowMoved(a, b, row) {
  return a.sentence.keys.some((_, j) => Math.abs(a.result.weights.at(row, j) - b.result.weights.at(row, j)) > TINY);
}

/**
 * What going from `a` to `b` does to the weight on one key, or why it does nothing.
 * @param {Side} a
 * @param {Side} b
 * @param {number} [preferred] The key to name if its share visibly moves; otherwise it is the one that moves most.
 */
export function shift(a, b, preferred) {
  const { sentence, view, t } = b;
  const [old, now] = [a, b].map(({ result }) => result.weights.row(view.row));
  if (Number.isNaN(sum(old) + sum(now))) return t("same.nan");
  if (!rowMoved(a, b, view.row)) return t(`same.${whySame(a, b)}`);
  const moved = range(now.length).filter(
    (j) => Math.abs(now[j] - old[j]) > TINY && percent(old[j]) !== percent(now[j]),
  );
  if (!moved.length) return t("same.tiny");
  const key = moved.find((j) => j === preferred) ?? moved[tops(moved.map((j) => Math.abs(now[j] - old[j])))[0]];
  return t("row.shift", { key: quoted(t, sentence.keys, key), old: percent(old[key]), new: percent(now[key]) });
}

/**
 * What the last change did, if possible to the key that this row now looks at most.
 * @param {Side} before
 * @param {Side} now
 */
export function lastChange(before, now) {
  const [old, weights] = [before, now].map(({ result }) => result.weights.row(now.view.row));
  const key = tops(weights.some(Boolean) ? weights : old)[0];
  return now.t("row.last_change", { change: shift(before, now, key) });
}

/**
 * @param {Side} a
 * @param {Side} b
 */
function whySame(a, b) {
  const { sentence, view, result } = b;
  const allowed = result.allowed.row(view.row);
  const keys = range(allowed.length).filter((j) => allowed[j]);
  if (a.settings.scale !== b.settings.scale) {
    if (!keys.length) return "no_key";
    if (sentence.vectors.q.columns === 1) return "d_is_one";
    if (keys.length === 1 && result.weights.at(view.row, keys[0]) === 1) return "one_key";
    const scores = keys.map((j) => result.scores?.at(view.row, j) ?? Number.NaN);
    return scores.every((score) => score === scores[0]) ? "equal_scores" : "tiny";
  }
  if (a.settings.fill !== b.settings.fill) return keys.length === allowed.length ? "nothing_blocked" : "tiny";
  return a.result.allowed.row(view.row).every((x, j) => x === allowed[j]) ? "same_keys" : "tiny";
}
