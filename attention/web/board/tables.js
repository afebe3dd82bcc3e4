// Tables of numbers, as render/tables.py packs them.
/** @import { Table } from "./types.js" */

const ARRAYS = { f4: Float32Array, f8: Float64Array, u1: Uint8Array };

export class Matrix {
  /**
   * @param {number[]} shape
   * @param {() => ArrayLike<number>} read Called once, when a number is first needed.
   */
  constructor(shape, read) {
    this.rows = shape[0];
    this.columns = shape[1];
    this.read = read;
    /** @type {ArrayLike<number> | undefined} */
    this.held = undefined;
  }

  get data() {
    this.held ??= this.read();
    return this.held;
  }

  /**
   * @param {number} i
   * @param {number} j
   */
  at(i, j) {
    return this.data[i * this.columns + j];
  }

  /** @param {number} i */
  row(i) {
    return Array.from({ length: this.columns }, (_, j) => this.at(i, j));
  }

  /** @param {(x: number) => number} change */
  map(change) {
    return new Matrix([this.rows, this.columns], () => Float64Array.from(this.data, change));
  }

  /** The limit that puts this table on a diverging scale. */
  get magnitude() {
    const { data } = this;
    let largest = 0;
    for (let i = 0; i < data.length; i++) if (Number.isFinite(data[i])) largest = Math.max(largest, Math.abs(data[i]));
    return largest;
  }
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Table} table */
export const decode = ({ dtype, shape, bdata }) => new Matrix(shape, () => new ARRAYS[dtype](bytesOf(bdata).buffer));

/**
 * @template A, B
 * @param {Record<string, A>} record
 * @param {(value: A) => B} change
 * @returns {Record<string, B>}
 */
export const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
