// How numbers are written. tests/data/number_cases.json checks that these and base/text.py give the same digits.

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, i) => i);

/** @param {number[]} terms */
export const sum = (terms) => terms.reduce((total, x) => total + x, 0);

/**
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
export const clamp = (x, low, high) => Math.max(low, Math.min(x, high));

/**
 * Like toFixed, except that an exact half goes to the even digit, as in NumPy.
 * @param {number} x
 */
function fixed(x, decimals = 2) {
  const isHalf = Math.abs(x * 2 ** (decimals + 1)) % 2 === 1;
  const even = isHalf ? (2 * Math.round((x * 10 ** decimals) / 2)) / 10 ** decimals : x;
  return even.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
}

/**
 * A number as 1.2e5, where an exact half goes to the even digit.
 * @param {number} x
 */
function power(x) {
  const half = /^(-?\d\.[02468])50*(e.*)/.exec(x.toExponential(100));
  return (half ? half[1] + half[2] : x.toExponential(1)).replace(".0e", "e").replace("e+", "e");
}

/** @param {string} text */
const signed = (text) => text.replace("Infinity", "∞").replaceAll("-", "−");

/** @param {number} x */
export function number(x, decimals = 2) {
  return signed(Math.abs(x) >= 1e5 ? power(x) : fixed(x, decimals));
}

/**
 * Like `number`, but 3 is written 3, even where a sum has missed it by its last bits.
 * @param {number} x
 */
export const short = (x) => number(x, Math.abs(x - Math.round(x)) <= 1e-12 * Math.abs(x) ? 0 : 2);

/**
 * A number to three decimals, or with an exponent where that would show it as zero.
 * @param {number} x
 */
export function precise(x) {
  if (x === 0) return "0";
  return Math.abs(x) < 0.0005 ? signed(power(x)) : number(x, 3);
}

/**
 * A number as a term of a sum: 1.5 for 1.50, and with more digits where it is small.
 * @param {number} x
 */
export function operand(x) {
  const text = Math.abs(x) < 0.1 ? precise(x) : number(x);
  return /\.\d+$/.test(text) ? text.replace(/\.?0+$/, "") : text;
}

/**
 * The digits of `number`, but 0% and 100% are kept for shares that are exactly that.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 - 1e-12 ? ">99%" : `${number(100 * Number(fixed(share)), 0)}%`;
}

/**
 * The value that a reader takes from a written number.
 * @param {string} text
 */
export const asRead = (text) => Number(text.replaceAll("−", "-").replace("∞", "Infinity"));
