// The colour scales. Both are Cynthia Brewer's colour-blind-safe ColorBrewer schemes, in either theme.

export const ALERT = "#e0452f";
export const NEUTRAL = "#8a8f98";

/** @typedef {[number, string][]} Scale */

/**
 * The scale for weights. Most lie below 0.4, so most of the ramp is spent there.
 * @type {Scale}
 */
export const SHARES = [
  [0, "#ffffd9"],
  [0.06, "#edf8b1"],
  [0.13, "#c7e9b4"],
  [0.21, "#7fcdbb"],
  [0.3, "#41b6c4"],
  [0.39, "#1d91c0"],
  [0.52, "#225ea8"],
  [1, "#253494"],
];

/**
 * The same colours, spaced by ratio from `low` to 1, with the legend's ramp for them.
 * @param {number} low
 * @returns {{scale: Scale, ramp: Scale}}
 */
export function logarithmicScale(low) {
  /** @type {Scale} */
  const ramp = SHARES.map(([, colour], i) => [i / (SHARES.length - 1), colour]);
  /** @type {Scale} */
  const stops = ramp.map(([share, colour]) => [low ** (1 - share), colour]);
  return { scale: [[0, SHARES[0][1]], ...stops], ramp };
}

/** @type {Scale} */
export const SIGNED = [
  [0, "#5e3c99"],
  [0.25, "#b2abd2"],
  [0.5, "#f7f7f7"],
  [0.75, "#fdb863"],
  [1, "#e66101"],
];

/**
 * @param {Scale} scale
 * @param {number} position From 0 to 1.
 * @returns {number[]} Red, green and blue, to 255.
 */
export function colourAt(scale, position) {
  const at = Math.max(0, Math.min(position, 1));
  const next = Math.max(
    1,
    scale.findIndex(([stop]) => stop >= at),
  );
  const [[from, low], [to, high]] = [scale[next - 1], scale[next]];
  const share = (at - from) / (to - from);
  /**
   * @param {string} hex
   * @param {number} i
   */
  const channel = (hex, i) => Number.parseInt(hex.slice(i, i + 2), 16);
  return [1, 3, 5].map((i) => channel(low, i) * (1 - share) + channel(high, i) * share);
}

/**
 * Has white text more contrast here than black, by WCAG's relative luminance?
 * @param {number[]} colour
 */
export function isDark(colour) {
  const [r, g, b] = colour.map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b < 0.179;
}

/** @param {Scale} scale */
export const gradient = (scale) =>
  `linear-gradient(to right, ${scale.map(([stop, colour]) => `${colour} ${100 * stop}%`)})`;

/**
 * Is the element's text light, as it is in a dark theme?
 * @param {Element} element
 */
export function hasLightInk(element) {
  const ink = element.ownerDocument.defaultView?.getComputedStyle(element).color.match(/[\d.]+/g);
  return Boolean(ink && !isDark(ink.map(Number)));
}
