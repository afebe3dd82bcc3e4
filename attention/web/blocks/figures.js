// The blocks that draw numbers: a row of plots, the board, and every head of a model.
/** @import { Block, Kind } from "./types.js" */
import { Board } from "../board/board.js";
import { h } from "../board/dom.js";
import { Heads } from "../board/heads.js";
import { Plots, received } from "../board/plots.js";
import { decode, Matrix, mapValues } from "../board/tables.js";
import { differing, NAMES, spelled, viewIn } from "../board/view.js";
import { quietValue } from "./controls.js";

const LEAST_HEIGHT = 480; // px; with less than this left on the first screen, the board gets a screen of its own

/** @type {Kind} */
export function plots(_, context) {
  const element = h("div", { className: "ae-output" });
  const row = new Plots(element);
  /** @type {Block | undefined} */
  let shown;
  /**
   * Panels by content. An unchanged one keeps its item, and so is not drawn again.
   * @type {Map<string, ReturnType<typeof received>>}
   */
  let known = new Map();
  /** @param {Block} block */
  function show(block) {
    if (block === shown) return;
    shown = block;
    const keys = /** @type {object[]} */ (block.panels).map((panel) => JSON.stringify([panel, context.t.lang]));
    known = new Map(keys.map((key, index) => [key, known.get(key) ?? received(block.panels[index])]));
    const items = keys.flatMap((key) => known.get(key) ?? []);
    row.show({
      items,
      t: context.t,
      height: block.height,
      side: block.side,
    });
  }
  return { element, show, close: () => row.close() };
}

/**
 * The board. Its view is the payload's base, changed by the page's state.
 * @type {Kind}
 */
export function board(first, context) {
  const element = h("div", { className: "ae-output" });
  let block = first;
  const entered = () =>
    viewIn(Object.fromEntries(NAMES.map((name) => [name, quietValue(name, context)])), block.payload);
  const drawn = new Board(element, {
    ask: (want) => context.session.file(want),
    refresh: () => context.session.refresh(),
    file: () => block.file || context.session.state.numbers,
    address: () => context.href(context.session.page, {}).split("?")[0],
    height() {
      const left = innerHeight - element.getBoundingClientRect().top - scrollY;
      return left >= Math.min(LEAST_HEIGHT, 0.6 * innerHeight) ? left : innerHeight - 60;
    },
    changed(view, link) {
      // Do this twice: turning a mask off changes which variant is implied, so a second difference can appear.
      for (const _ of [1, 2]) {
        for (const [name, value] of spelled(differing(view, entered()))) context.session.act(name, value, "quiet");
      }
      document.body.classList.toggle("ae-presenting", view.present);
      if (block.in_address) context.addressed?.(link);
    },
  });
  // Blocks above the board come and go, which changes the height that is left for it.
  const observer = new ResizeObserver(() => requestAnimationFrame(() => element.isConnected && drawn.draw()));
  observer.observe(document.body);

  /** @param {Block} sent */
  function show(sent) {
    if (sent === block && drawn.t?.lang === context.t.lang) return;
    block = sent;
    drawn.show(block.payload, mapValues(block.tables, decode), context.t, entered());
  }

  function close() {
    observer.disconnect();
    drawn.close();
    document.body.classList.remove("ae-presenting");
  }
  return { element, show, close };
}

/** @type {Kind} */
export function heads({ name = "", leads_to: onward }, context) {
  const element = h("div", { "data-control": name });
  const grid = new Heads(element, (layer, head, byKey) => {
    context.session.act(name, `${layer}.${head}`, "sliding");
    if (!byKey) document.querySelector(`[data-group="${onward}"]`)?.scrollIntoView({ behavior: "smooth" });
  });
  /** @param {Block} block */
  function show({ overview }) {
    const [all, allowed] = [decode(overview.tiles), decode(overview.allowed)];
    /**
     * @param {number} layer
     * @param {number} head
     */
    const tile = (layer, head) => {
      const read = () => all.row(layer * overview.heads + head).map((level) => level / 255);
      return { weights: new Matrix([allowed.rows, all.columns / allowed.rows], read), allowed };
    };
    const chosen = context.session.latest(name)?.split(".").map(Number) ?? overview.chosen;
    grid.show({ ...overview, chosen, tile, t: context.t, pictures: overview.tiles.bdata + overview.allowed.bdata });
  }
  return { element, show, close: () => grid.close() };
}
