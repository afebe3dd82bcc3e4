// The table on screen and the row's arithmetic as LaTeX. Tokens are escaped, so they stay text.
/** @import { Heatmap, Side } from "./types.js" */
import { cellText, kindsOf } from "./heatmap.js";
import { range } from "./numbers.js";
import { rowView } from "./row.js";

/** The signs that the board writes, and those that LaTeX would take for commands or draw as others. */
const SIGNS = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "[": "{[}", // after \\, a bracket or a star would be an argument
  "*": "{*}",
  "−": "$-$",
  "∞": "$\\infty$",
  "×": "$\\times$",
  "÷": "$\\div$",
  "·": "$\\cdot$",
  "√": "$\\surd$",
  "→": "$\\to$",
  "↵": "$\\hookleftarrow$",
  "⇥": "$\\to$",
  "∅": "$\\emptyset$",
  "␣": "\\textvisiblespace{}",
};

/** @param {string} text */
const escaped = (text) =>
  [...text.replace(/\s+/g, " ").trim()]
    .map((sign) => Reflect.get(SIGNS, sign) ?? ("#$%&_{}".includes(sign) ? `\\${sign}` : sign))
    .join("")
    .replace(/([-`'!?,])(?=[-`',])/g, "$1{}"); // or -- and '' would become one sign

/**
 * @param {string[]} header
 * @param {string[][]} lines
 * @param {string[][]} [totals]
 */
function tabular(header, lines, totals = []) {
  /** @param {string[]} cells */
  const line = (cells) => `  ${cells.map(escaped).join(" & ")} \\\\`;
  return [
    `\\begin{tabular}{l|${"r".repeat(header.length - 1)}}`,
    line(header),
    "  \\hline",
    ...lines.map(line),
    ...(totals.length ? ["  \\hline", ...totals.map(line)] : []),
    "\\end{tabular}\n",
  ].join("\n");
}

/**
 * One heatmap's numbers. A blocked cell has its value written, and a hidden one a question mark.
 * @param {Heatmap} plot
 */
export function tableInLatex(plot) {
  const [kinds, whole] = [kindsOf(plot), { ...plot, writeBlocked: true }];
  const lines = plot.rows.map((name, i) => [
    name,
    ...range(plot.columns.length).map((j) => cellText(whole, kinds, i, j)),
  ]);
  return tabular([plot.title ?? "", ...plot.columns], lines);
}

/**
 * The breakdown as the board writes it, with its finding above and its notes below.
 * @param {Side[]} sides
 */
export function arithmeticInLatex(sides) {
  const { finding, arithmetic } = rowView(sides);
  const [table, ...notes] = arithmetic;
  /** @param {string} part */
  const rows = (part) =>
    [...(table ? table.querySelectorAll(`${part} tr`) : [])].map((row) => [...row.children].map(textOf));
  const paragraphs = [finding[0], ...notes].map((x) => (x ? escaped(x.textContent ?? "") : ""));
  const body = table ? tabular(rows("thead")[0], rows("tbody"), rows("tfoot")).trim() : "";
  return `${[paragraphs[0], body, ...paragraphs.slice(1)].filter(Boolean).join("\n\n")}\n`;
}

/**
 * A cell's text, with what the style sheet adds: a vector's brackets, and the place of a key's position.
 * @param {Node} node
 * @returns {string}
 */
function textOf(node) {
  if (!(node instanceof Element)) return node.textContent ?? "";
  if (node.matches(".ae-vector")) return `[${[...node.children].map(textOf).join(", ")}]`;
  const inside = [...node.childNodes].map(textOf).join("");
  return node.matches("sub") ? ` (${inside})` : inside;
}
