// The view: one value that says what is on screen. These functions make the next one, and change nothing.
/** @import { Linked, Passing, Payload, Settings, View } from "./types.js" */

export const FILLS = Object.fromEntries(RULES.fills.map(([name, fill]) => [name, Number(fill)]));
export const NAMES = /** @type {(keyof Linked)[]} */ (Object.keys(RULES.view));

/** @type {Pick<Passing, "before" | "revealed" | "cell" | "expanded">} */
const UNSEEN = { before: null, revealed: {}, cell: null, expanded: false };

/**
 * @param {Partial<Linked>} linked
 * @returns {View}
 */
export function opened(linked) {
  const view = { ...RULES.view, ...UNSEEN, more: false, moreOnPage: false, vectors: false, menu: "", ...linked };
  return coherent({ ...view, anchor: view.row });
}

/**
 * @param {View} view
 * @returns {Linked}
 */
export const linkedOf = (view) => /** @type {Linked} */ (Object.fromEntries(NAMES.map((name) => [name, view[name]])));

/**
 * @param {Settings} view
 * @returns {Settings}
 */
export const settingsOf = ({ mask, size, fill, pad, scale, offset }) => ({ mask, size, fill, pad, scale, offset });

/**
 * The settings of each heatmap: one, or two in a comparison.
 * @param {Linked} view
 * @returns {Settings[]}
 */
export function sidesOf(view) {
  const other = {
    mask: { mask: view.mask === "none" ? view.variant : "none" },
    scale: { scale: !view.scale },
    fill: { fill: view.fill === "0" ? "-inf" : "0" },
    masks: { mask: view.mask2, size: view.size2 },
  }[view.compare];
  return other ? [settingsOf(view), { ...settingsOf(view), ...other }] : [settingsOf(view)];
}

/**
 * The view at each position of the two switches.
 * @param {View} view
 */
export const positionsOf = (view) =>
  ["none", view.variant].flatMap((mask) => [true, false].map((scale) => coherent({ ...view, mask, scale })));

/**
 * A mask that is on is the switch's variant, and no mask is compared with itself.
 * @param {View} view
 * @returns {View}
 */
function coherent(view) {
  const variant = view.mask === "none" ? view.variant : view.mask;
  const same = view.mask === view.mask2 && (view.size === view.size2 || !RULES.sized.includes(view.mask));
  const instead = view.mask === "causal" ? "window" : "causal";
  return { ...view, variant, mask2: view.compare === "masks" && same ? instead : view.mask2 };
}

/**
 * @param {View} old
 * @param {Partial<View>} changes
 * @returns {View}
 */
export function change(old, changes) {
  const view = coherent({ ...old, ...changes });
  /** @param {(view: View) => unknown} part */
  const differs = (part) => JSON.stringify(part(old)) !== JSON.stringify(part(view));
  if (differs(settingsOf)) view.before = settingsOf(old);
  if (changes.row !== undefined) Object.assign(view, { anchor: view.row, cell: changes.cell ?? null });
  if (view.present && !old.present) Object.assign(view, { more: false, moreOnPage: old.more });
  if (old.present && !view.present) view.more = old.moreOnPage;
  const newAnswers = differs(sidesOf) || view.hide !== old.hide;
  if (newAnswers) view.revealed = {};
  // A new question starts at the chosen row.
  if (view.hide && (newAnswers || view.stage !== old.stage)) view.row = view.anchor;
  if (!view.hide) view.anchor = view.row;
  return view;
}

/**
 * The view to keep when the sentence changes, without what belonged to the old one.
 * @param {View} view
 * @returns {View}
 */
export const forNewSentence = (view) => ({ ...view, ...UNSEEN, anchor: view.row });

/**
 * A sentence's base view, with the values that a page's state spells.
 * @param {Record<string, string | undefined>} written
 * @param {Payload} payload
 */
export function viewIn(written, { base, queries, stages }) {
  const values = NAMES.map((name) => {
    const [text, usual] = [written[name], base[name]];
    if (text === undefined) return [name, usual];
    return [name, typeof usual === "boolean" ? text === "1" : typeof usual === "number" ? Number(text) : text];
  });
  const view = opened(Object.fromEntries(values));
  const given = stages.length === 1 ? { stage: stages[0], compare: "off" } : {}; // only the weights are known
  const stage = stages.includes(view.stage) ? view.stage : RULES.view.stage;
  return linkedOf({ ...view, stage, ...given, row: Math.min(view.row, queries.labels.length - 1) });
}

/**
 * @param {View} view
 * @param {number} row
 */
export const isShown = (view, row, stage = view.stage) => !view.hide || Boolean(view.revealed[stage]?.includes(row));

/**
 * Reveal the chosen row or, if that is shown, the next that is not.
 * @param {View} view
 * @param {number} rows
 * @returns {View}
 */
export function reveal(view, rows) {
  for (let step = 0; step < rows; step++) {
    const row = (view.row + step) % rows;
    if (isShown(view, row)) continue;
    const revealed = { ...view.revealed, [view.stage]: [...(view.revealed[view.stage] ?? []), row] };
    return { ...view, row, revealed, cell: null };
  }
  return view;
}

/**
 * @param {Linked} view
 * @param {Linked} other
 * @returns {Partial<Linked>}
 */
export const differing = (view, other) =>
  Object.fromEntries(NAMES.filter((name) => view[name] !== other[name]).map((name) => [name, view[name]]));

/**
 * What must be written to get from `base` to `view`; a mask implies its variant.
 * @param {Linked} view
 * @param {Linked} base
 */
export const differences = (view, base) =>
  differing(view, view.mask === "none" ? base : { ...base, variant: view.mask });

/** @param {Partial<Linked>} values */
export const spelled = (values) =>
  Object.entries(values).map(([name, value]) => [name, String(typeof value === "boolean" ? Number(value) : value)]);

/**
 * @param {Linked} view
 * @param {{link: Record<string, string>, base: Linked}} sentence
 * @param {string} lang
 */
export function linkOf(view, { link, base }, lang) {
  const { mask, scale, stage, row } = view; // always written, so that a reader of the link can see them
  const written = spelled({ mask, scale, stage, row, ...differences(view, base) });
  return new URLSearchParams([...Object.entries(link), ...written, ["lang", lang]]);
}

/**
 * Would this link, opened on a student's phone, lead to that phone itself?
 * @param {string} link
 */
export const isLocal = (link) =>
  /^$|(^|\.)localhost\.?$|^(127(\.\d+){3}|0\.0\.0\.0)$|^\[::(1|ffff:7f\w\w:\w+)?\]$/.test(new URL(link).hostname);
