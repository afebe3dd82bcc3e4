// The board's tables as CSV that Excel reads correctly.
/** @import { Side } from "./types.js" */
import { range } from "./numbers.js";
import { STAGES } from "./stages.js";
import { isShown } from "./view.js";

const BYTE_ORDER_MARK = "\ufeff"; // makes Excel read the file as UTF-8

/**
 * The twin of base/spreadsheet.py, for pages with no Python. The texts have already been made safe there.
 * @param {(string | number)[][]} rows
 * @param {boolean} decimalComma
 */
export function spreadsheet(rows, decimalComma, digits = 17) {
  const separator = decimalComma ? ";" : ",";
  /** @param {number} x */
  const number = (x) => {
    if (!Number.isFinite(x)) return String(x).replace("Infinity", "∞").replace("-", "−"); // -inf would be taken for a formula
    const text = Number.isInteger(x) && Math.abs(x) < 1e16 ? x.toFixed(1) : String(Number(x.toPrecision(digits)));
    return decimalComma ? text.replace(".", ",") : text;
  };
  /** @param {string | number} cell */
  const written = (cell) => {
    if (typeof cell === "number") return number(cell);
    return /["\r\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  };
  const lines = rows.map((cells) => `${cells.map(written).join(separator)}\r\n`);
  return new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" });
}

/**
 * One stage's table as a CSV file.
 * @param {Side} side
 * @param {string} stage
 * @param {boolean} decimalComma
 */
export function csvOf(side, stage, decimalComma) {
  const { keys, queries } = side.sentence.payload;
  const values = STAGES[stage].table(side);
  const own = STAGES[stage].look(side).columns; // dimensions, if the columns are not the keys
  const columns = stage === "output" ? range(values.columns).map((j) => `v${j}`) : (own ?? keys.cells);
  const rows = queries.cells.map((token, i) => [
    token,
    ...values.row(i).map((x) => (isShown(side.view, i, stage) ? x : "?")),
  ]);
  return spreadsheet([["", ...columns], ...rows], decimalComma, values.data instanceof Float32Array ? 9 : 17);
}
