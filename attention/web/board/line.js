// The sentence as a line of tokens. Arcs lead from the chosen one to those that it looks at, as thick as its weights.
/** @import { Scene } from "./types.js" */
import { fill, h, svg } from "./dom.js";
import { range } from "./numbers.js";
import { largest } from "./terms.js";

const MOST_ARCS = 8;
const EDGE = 60; // px at each end of the line, where a token is partly under a pager
const THICKEST = 13; // px, for a weight of 1
const FAINT = 0.005; // a weight that is written 0.00 gets no arc

/**
 * The arcs of one row: each one's key, thickness and opacity.
 * @param {number[]} weights
 */
export function arcsOf(weights) {
  const visible = range(weights.length).filter((j) => weights[j] >= FAINT);
  const [strongest] = largest(visible, (j) => weights[j], MOST_ARCS);
  return strongest.map((j) => {
    const weight = Math.min(weights[j], 1);
    return { j, width: THICKEST * weight, opacity: Math.min(0.35 + 1.2 * weight, 0.9) };
  });
}

/**
 * An arc from a query at the bottom to a key, which is on the same line or else at the top.
 * @param {number} from
 * @param {number} to
 * @param {number} bottom
 * @param {boolean} isOneLine
 */
export function arcPath(from, to, bottom, isOneLine) {
  if (!isOneLine) return `M${from} ${bottom}C${from} ${bottom / 2} ${to} ${bottom / 2} ${to} 0`;
  if (from === to) return `M${from - 4} ${bottom}c-16 -26 24 -26 8 0`;
  const top = bottom - Math.min(18 + Math.abs(to - from) / 4, 1.2 * bottom);
  return `M${from} ${bottom}C${from} ${top} ${to} ${top} ${to} ${bottom}`;
}

/** @param {(row: number) => void} pick */
export function tokenLine(pick) {
  const [arcs, keys] = [svg("svg"), h("div", { className: "ae-keys-line", "aria-hidden": true })];
  const queries = h("div", { role: "group", "data-control": "row" });
  const element = h("div", { className: "ae-line" }, h("div", {}, keys, arcs, queries));
  arcs.ariaHidden = "true";
  /** @param {string} sign @param {number} way */
  function pager(sign, way) {
    const onclick = () => element.scrollBy({ left: (way * element.clientWidth) / 2, behavior: "smooth" });
    return h("div", { className: "ae-pager", "aria-hidden": true, hidden: true, onclick }, sign);
  }
  const [earlier, later] = [pager("‹", -1), pager("›", 1)];
  function showPagers() {
    earlier.hidden = element.scrollLeft < 2;
    later.hidden = element.scrollLeft + element.clientWidth > element.scrollWidth - 2;
  }
  element.onscroll = showPagers;
  /**
   * The arcs, by their key's position, so that one which stays can be animated.
   * @type {Map<number, SVGElement>}
   */
  const paths = new Map();
  /** @type {{sentence?: object, row?: number, room?: string, from: number[], to: number[], height: number}} */
  const drawn = { from: [], to: [], height: 0 };

  /**
   * Write the tokens. If the queries are not the keys, each get a line of their own.
   * @param {Scene} scene
   */
  function write({ sentence }) {
    const isOneLine = String(sentence.queries) === String(sentence.keys);
    /**
     * @param {string} token
     * @param {number} i
     */
    const chip = (token, i) =>
      h("button", { type: "button", tabIndex: -1, "aria-pressed": false, onclick: () => pick(i) }, token);
    fill(queries, ...sentence.queries.map(chip));
    fill(keys, ...(isOneLine ? [] : sentence.keys.map((token) => h("span", {}, token))));
    element.classList.toggle("ae-many", sentence.keys.length > MOST_ARCS);
    Object.assign(drawn, { sentence, row: undefined, room: undefined });
  }

  function measure() {
    /** @param {Element} line */
    const centres = (line) =>
      /** @type {HTMLElement[]} */ ([...line.children]).map((x) => x.offsetLeft + x.offsetWidth / 2);
    drawn.from = centres(queries);
    drawn.to = keys.children.length ? centres(keys) : drawn.from;
    drawn.height = arcs.clientHeight || arcs.getBoundingClientRect().height;
  }

  /**
   * @param {number} row
   * @param {number[]} weights
   */
  function choose(row, weights) {
    const [old, chosen] = [queries.children[drawn.row ?? row], /** @type {HTMLElement} */ (queries.children[row])];
    Object.assign(old, { tabIndex: -1, ariaPressed: "false" });
    Object.assign(chosen, { tabIndex: 0, ariaPressed: "true" });
    if (queries.contains(document.activeElement)) chosen.focus({ preventScroll: true });
    // Keep the token in view, and its strongest key too if the two fit.
    const [from, room] = [drawn.from[row], element.clientWidth - 2 * EDGE];
    const strongest = drawn.to[weights.indexOf(Math.max(...weights))] ?? from;
    const to = Math.abs(strongest - from) <= room ? strongest : from;
    const isSeen = [from, to].every((x) => x >= element.scrollLeft + EDGE && x <= element.scrollLeft + EDGE + room);
    if (!isSeen) element.scrollLeft = (from + to - element.clientWidth) / 2;
    showPagers();
    drawn.row = row;
  }

  /**
   * @param {Scene} scene
   * @param {number[]} weights Empty while they are hidden, or on their way.
   * @param {string} room
   */
  function show(scene, weights, room) {
    const { sentence, view, t } = scene;
    if (drawn.sentence !== sentence) write(scene);
    if (drawn.room !== room) measure();
    if (drawn.row !== view.row || drawn.room !== room) choose(view.row, [...weights]);
    drawn.room = room;
    queries.ariaLabel = t("row.pick");
    const wanted = arcsOf(weights);
    for (const [j, path] of paths) if (!wanted.some((arc) => arc.j === j) && paths.delete(j)) path.remove();
    for (const { j, width, opacity } of wanted) {
      const path = paths.get(j) ?? arcs.appendChild(svg("path"));
      paths.set(j, path);
      path.setAttribute("d", arcPath(drawn.from[view.row], drawn.to[j], drawn.height, !keys.children.length));
      path.style.cssText = `stroke-width: ${width}px; opacity: ${opacity}`;
      path.dataset.key = String(j);
    }
  }
  return { element: h("div", { className: "ae-paged" }, earlier, element, later), show };
}
