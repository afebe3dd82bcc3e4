// The stage before the scores, for a sentence that starts from X: its table is Q, K and V side by side.
/** @import { Side } from "./types.js" */
import { products } from "./breakdown.js";
import { h } from "./dom.js";
import { number, precise, range } from "./numbers.js";
import { Matrix } from "./tables.js";
import { keyLines, looksOff } from "./terms.js";
import { quoted } from "./words.js";

/**
 * Each column of the table: its name, such as q0, its numbers, and the column of W that made them.
 * @param {Side} side
 */
const columnsOf = ({ sentence: { vectors, inputs } }) =>
  ["q", "k", "v"].flatMap((role) =>
    range(vectors[role].columns).map((j) => ({
      role,
      name: `${role}${j}`,
      /** @param {number} i */
      at: (i) => vectors[role].at(i, j),
      w: () => range(inputs.x.columns).map((i) => inputs[`w_${role}`].at(i, j)),
    })),
  );

/** @param {Side} side */
function table(side) {
  const [columns, rows] = [columnsOf(side), side.sentence.queries.length];
  return new Matrix([rows, columns.length], () => range(rows).flatMap((i) => columns.map(({ at }) => at(i))));
}

/** @type {import("./stages.js").Stage} */
export const projections = {
  table,
  look(side) {
    const [columns, { x }] = [columnsOf(side), side.sentence.inputs];
    const names = columns.map(({ name }) => name);
    const w = new Matrix([columns.length, x.columns], () => columns.flatMap((column) => column.w()));
    const flanks = { q: x, k: w, keys: names, titles: { q: "X", k: "W" } };
    return { columns: names, xTitle: "", yTitle: "", limit: table(side).magnitude, flanks };
  },
  formula: () => "Q = X W_Q, K = X W_K, V = X W_V",
  code: () => "Q, K, V = X @ W_Q, X @ W_K, X @ W_V",
  about: ({ t }) => t("stage.projections.about"),
  explain: (side, i, j) => [precise(columnsOf(side)[j].at(i))],
  row(side) {
    const { sentence, view, t } = side;
    const columns = columnsOf(side);
    let rounded = false;
    /** @param {number} j */
    function worked(j) {
      const { role, at, w } = columns[j];
      const { text, read } = products(t, sentence.inputs.x.row(view.row), w(), ["", `ae-${role}`]);
      rounded ||= looksOff(read, at(view.row));
      return [h("span", { className: "ae-sum" }, text), `= ${number(at(view.row))}`];
    }
    /** @param {number} j */
    const name = (j) => h("span", { className: `ae-${columns[j].role}` }, columns[j].name);
    const { lines } = keyLines(
      side,
      range(columns.length),
      (j) => -j,
      ([j], alone) => (alone ? worked(j) : []),
      name,
    );
    return {
      headline: t("stage.projections.headline", { query: quoted(t, sentence.queries, view.row) }),
      corner: t("stage.projections.entry"),
      header: [t("stage.projections.product"), ""],
      lines,
      notes: [rounded && t("row.rounding")],
    };
  },
  given: () => "",
  givenName: () => "",
  hasNoKeys: true,
};
