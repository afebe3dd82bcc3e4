// What stands beside the heatmap: the row's breakdown, its comparison, or the question that hides it.
/** @import { Side } from "./types.js" */
/** @import { Breakdown } from "./terms.js" */
import { dimensionsOf } from "./breakdown.js";
import { h } from "./dom.js";
import { number, range, short, sum } from "./numbers.js";
import { STAGES } from "./stages.js";
import { lastChange, rowMoved, shift } from "./summary.js";
import { keyLines, keyName, looksOff, printed, termsTable } from "./terms.js";
import { isShown } from "./view.js";
import { quoted } from "./words.js";

const CALM = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {Side[]} sides */
export function rowView(sides) {
  const [side] = sides;
  const { view } = side;
  const stage = STAGES[view.stage];
  /** @type {Breakdown & {change?: string}} */
  let breakdown;
  if (!isShown(view, view.row)) breakdown = question(side, sides.length > 1);
  else if (sides.length > 1 && !stage.hasNoKeys) breakdown = comparison(side, sides[1]);
  else breakdown = { ...stage.row(side), change: sinceLast(side) };
  const notes = (breakdown.notes ?? []).map((note) => note && h("p", { className: "ae-note" }, note));
  return {
    finding: [
      h("p", { className: "ae-headline" }, breakdown.headline),
      h("p", { className: "ae-change" }, breakdown.change),
    ],
    arithmetic: [breakdown.lines.length > 0 && termsTable(side, breakdown), ...notes],
  };
}

/**
 * Redraw, and animate each key's bar from its old length. Its number changes at once.
 * @param {HTMLElement} parent
 * @param {() => void} redraw
 */
export function glide(parent, redraw) {
  const bars = () =>
    [...parent.querySelectorAll(".ae-bar i")].map((bar) => {
      const key = bar.closest("tr")?.querySelector("[data-key]")?.getAttribute("data-key");
      return /** @type {const} */ ([key, /** @type {HTMLElement} */ (bar)]);
    });
  const old = new Map(CALM.matches ? [] : bars());
  redraw();
  for (const [key, bar] of old.size ? bars() : []) {
    const [from, to] = [old.get(key)?.style.transform ?? "scaleX(0)", bar.style.transform];
    if (from !== to) bar.animate({ transform: [from, to] }, { duration: 200, easing: "ease-out" });
  }
}

/**
 * What the last change of settings did to the row. It is empty while answers are hidden, as it would reveal them.
 * @param {Side} side
 */
function sinceLast(side) {
  const { sentence, view } = side;
  if (!view.before || view.hide) return "";
  const [result] = sentence.results([view.before]) ?? [];
  return result ? lastChange({ ...side, settings: view.before, result }, side) : "";
}

/**
 * @param {Side} side
 * @param {boolean} comparing
 * @returns {Breakdown}
 */
function question(side, comparing) {
  const { sentence, view, t } = side;
  const stage = STAGES[view.stage];
  // Listing only the largest terms would hint at the answer, so the inputs are listed only if all of them fit.
  const isListed = sentence.keys.length <= side.most.terms && sentence.computed && !stage.hasNoKeys;
  const keys = isListed ? range(sentence.keys.length) : [];
  // Numbers revealed on one side would be wrong for the other.
  const given = comparing ? { ...side, view: { ...view, revealed: {} } } : side;
  const headline = t("present.predict", { query: quoted(t, sentence.queries, view.row) });
  const givens = keys.map((j) => stage.given(given, j));
  const lines = keys.map((j) => [keyName(side, j), h("span", { className: "ae-sum" }, givens[j]), "?"]);
  const header = [givens.some(Boolean) ? stage.givenName(side) : ""];
  if (view.stage !== "output") return { headline, header: [...header, t(`stage.${view.stage}.name`)], lines };
  return { headline, header, lines, totals: [[t("row.output"), "?"]] };
}

/**
 * @param {Side} left
 * @param {Side} right
 * @returns {Breakdown & {change: string}}
 */
function comparison(left, right) {
  const { sentence, view, t } = left;
  const { weighs, table } = STAGES[view.stage];
  const [a, b] = [left, right].map((side) => (weighs ? side.result.weights : table(side)).row(view.row));
  const write = view.stage === "mask" && view.form !== "masked" ? short : number;
  let rounded = false;
  /**
   * @param {number} x
   * @param {number} y
   */
  const pair = (x, y) => {
    const difference = x === y ? 0 : y - x;
    rounded ||= x !== y && looksOff(printed(y) - printed(x), difference);
    return [write(x), write(y), (difference >= 0.005 ? "+" : "") + write(difference)];
  };
  /**
   * @param {number[]} keys
   * @param {boolean} alone
   */
  const cells = (keys, alone) => (alone || weighs ? pair(sum(keys.map((j) => a[j])), sum(keys.map((j) => b[j]))) : []);
  const { lines } = keyLines(left, range(a.length), (j) => Math.max(a[j], b[j]), cells);

  const outputs = weighs && left.result.output && isShown(view, view.row, "output") ? dimensionsOf(left) : null;
  const totals = outputs?.dimensions.map((x) => [
    `${t("row.output")}[${x}]`,
    ...pair(left.result.output.at(view.row, x), right.result.output.at(view.row, x)),
  ]);
  const rows = range(sentence.queries.length);
  const moved =
    weighs && rows.every((i) => isShown(view, i)) ? rows.filter((i) => rowMoved(left, right, i)).length : null;
  const differing = a.filter((x, j) => !Object.is(x, b[j])).length;
  return {
    headline: t("compare.headline", { query: quoted(t, sentence.queries, view.row) }),
    change: weighs ? shift(left, right) : t("compare.cells", { count: differing, keys: a.length }),
    header: ["A", "B", "B − A"],
    lines,
    totals,
    notes: [
      moved !== null && t("compare.rows", { moved, rows: rows.length }),
      outputs?.note ?? false,
      rounded && t("row.rounding"),
    ],
  };
}
