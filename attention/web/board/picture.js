// The heatmaps of a scene, and the words above them.
/** @import { Heatmap, Scene, Side } from "./types.js" */
import { coloured, h } from "./dom.js";
import { range, short } from "./numbers.js";
import { heatmapOf, STAGES } from "./stages.js";
import { Matrix } from "./tables.js";
import { sidesOf } from "./view.js";
import { describe } from "./words.js";

/**
 * @param {Scene} scene
 * @returns {Side[] | null} None while a result is missing.
 */
export function sidesIn(scene) {
  const settings = sidesOf(scene.view);
  return scene.sentence.results(settings)?.map((result, i) => ({ ...scene, settings: settings[i], result })) ?? null;
}

/** @param {Scene} scene */
export function titlesOf(scene) {
  const [a, b] = sidesOf(scene.view);
  return b ? [`A · ${describe(scene, a, b)}`, `B · ${describe(scene, b, a)}`] : [""];
}

/**
 * One heatmap for each side. Two share one colour scale.
 * @param {Side[]} sides
 * @returns {Heatmap[]}
 */
export function heatmapsOf(sides) {
  const plots = sides.map(heatmapOf);
  const titles = titlesOf(sides[0]);
  const limit = typeof plots[0].limit === "number" ? Math.max(...plots.map((plot) => plot.limit ?? 0)) : null;
  return plots.map((plot, i) => ({ ...plot, limit, title: titles[i] }));
}

/**
 * Heatmaps with their tokens and no numbers, shown while the results are on their way.
 * @param {Scene} scene
 * @returns {Heatmap[]}
 */
export function blanksOf(scene) {
  const { sentence, t } = scene;
  const shape = [sentence.queries.length, sentence.keys.length];
  const values = new Matrix(shape, () => new Float32Array(shape[0] * shape[1]).fill(Infinity)); // drawn without colour
  const axes = { rows: sentence.queries, columns: sentence.keys, xTitle: t("plot.key"), yTitle: t("plot.query") };
  return titlesOf(scene).map((title) => ({
    ...axes,
    values,
    title,
    name: "",
    write: () => "",
    explain: () => [],
    legend: false,
  }));
}

/**
 * @param {Scene} scene
 * @returns {Heatmap[]}
 */
export function vectorsOf({ sentence, t }) {
  return Object.entries({ ...sentence.inputs, ...sentence.vectors }).map(([name, values]) => ({
    values,
    rows: name.startsWith("w_") ? range(values.rows).map(String) : name === "q" ? sentence.queries : sentence.keys,
    columns: range(values.columns).map(String),
    name: name.toUpperCase(),
    title: t(`vectors.${name}`),
    limit: values.magnitude,
    write: (i, j) => short(values.at(i, j)),
  }));
}

/**
 * The stage's formula, its line of NumPy and its explanation: once if both sides agree, and otherwise for each.
 * @param {Side[]} sides
 */
export function captionOf(sides) {
  const stage = STAGES[sides[0].view.stage];
  /** @param {(side: Side) => string} part */
  const each = (part) => {
    const [a, b = a] = sides.map(part);
    return a === b ? [a].filter(Boolean) : [`A · ${a}`, `B · ${b}`];
  };
  return [
    ...each(stage.formula).map((text) => h("p", { className: "ae-formula" }, ...coloured(text))),
    ...each(stage.code).map((text) => h("code", { className: "ae-code" }, text)),
    h("p", { className: "ae-about" }, each(stage.about).join(" ")),
  ];
}

/**
 * The steps of one transformer block, with attention marked as the step that the five stages belong to.
 * @param {Scene["t"]} t
 */
export const mapOf = (t) =>
  ["title", "norm", "attention", "add", "norm", "mlp", "add"].map((step) =>
    h("li", step === "attention" ? { "aria-current": "step" } : {}, h("span", {}, t(`map.${step}`))),
  );

/**
 * The notes under the board: what to notice, and where the vectors come from.
 * @param {Scene} scene
 */
export function footOf({ sentence, view, t }) {
  const { notice, source, base } = sentence.payload;
  // A note is written for the two switches, and may give an answer away.
  const written = ["none", base.variant].includes(view.mask) && view.fill === base.fill && view.offset === base.offset;
  const applies = written && !view.hide && (view.mask === "none" || view.mask === "causal" || view.size === base.size);
  /**
   * @param {string} key
   * @param {string} text
   */
  const line = (key, text) => text !== "" && h("p", {}, h("b", {}, t(key)), ` ${text}`);
  return [
    applies && line("source.notice", t.pick(notice)),
    line(sentence.computed ? "source.vectors" : "source.weights", t.pick(source) || t("source.own")),
  ];
}
