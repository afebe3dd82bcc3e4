// A row of figures with no view of their own: the lessons' and exercises' pictures, and Q, K and V.
/** @import { Figure, Heatmap, Room, Say, Table } from "./types.js" */
import { fill, h, write } from "./dom.js";
import { number } from "./numbers.js";
import { keepPanels, Panel, penOf, watch } from "./panel.js";
import { clearFigure } from "./plotly.js";
import { decode } from "./tables.js";

/**
 * @typedef {{title: string, drawing: string, widest: number, key: string[][], table: string}} Drawing
 *   As render/drawings.py sends it. `widest` is in multiples of its height.
 * @typedef {{title: string, figure: Figure, key: string[][], table: string} | Drawing} Chart As render/charts.py does.
 * @typedef {Omit<Heatmap, "values" | "write" | "blocked" | "leaking" | "marked">
 *   & {values: Table, texts: string[][] | null, blocked: Table, leaking: Table, marked: Table}} Sent As
 * render/heatmap.py does.
 * @typedef {(Heatmap | Chart) & {heading?: string, toned?: boolean}} Item
 *   A lesson's has its title typeset, and may have Q's and K's colours on its axes.
 * @typedef {{items: Item[], t: Say, height: number, side?: string}} Content
 */

/**
 * @param {Sent | Chart} panel
 * @returns {Heatmap | Chart}
 */
export function received(panel) {
  if ("table" in panel) return panel;
  const values = decode(panel.values);
  const [blocked, leaking, marked] = [panel.blocked, panel.leaking, panel.marked]
    .map(decode)
    .map((cells) => (/** @type {number} */ i, /** @type {number} */ j) => cells.at(i, j) === 1);
  return {
    ...panel,
    values,
    blocked,
    leaking,
    marked,
    write: (i, j) => panel.texts?.[i][j] ?? number(values.at(i, j)),
  };
}

/**
 * @param {Panel} panel
 * @param {Drawing} item
 * @param {Room} room
 */
function sketch(panel, { drawing, widest }, { width, height }) {
  panel.frame.style.width = `${Math.min(width, widest * height)}px`;
  panel.plot.style.height = `${Math.min(width, height)}px`;
  clearFigure(panel.plot);
  panel.plot.innerHTML = drawing;
}

export class Plots {
  /** @param {Element} parent */
  constructor(parent) {
    this.row = h("div", { className: "ae-panels" });
    this.side = h("div", { className: "ae-side" });
    this.root = parent.appendChild(h("div", { className: "ae-plots" }, this.row, this.side));
    /** @type {Panel[]} */
    this.panels = [];
    /** @type {Content | undefined} */
    this.content = undefined;
    /**
     * What each panel was last drawn from.
     * @type {WeakMap<Panel, {item: object, room: string}>}
     */
    this.drawn = new WeakMap();
    this.listening = new AbortController();
    watch(this.root, () => this.refit(), this.listening.signal);
  }

  /** @param {Content} content */
  show(content) {
    this.content = content;
    this.root.classList.toggle("ae-with-side", Boolean(content.side));
    this.root.dataset.panels = String(content.items.length);
    this.side.innerHTML = content.side ?? ""; // made by Python's escaping templates
    keepPanels(this.panels, content.items.length, this.row, () => new Panel());
    this.root.parentElement?.style.setProperty("--height", String(content.height));
    for (const [index, { title, heading, toned }] of content.items.entries()) {
      const panel = this.panels[index];
      if (heading) panel.title.innerHTML = heading;
      else write(panel.title, title ?? "");
      panel.element.classList.toggle("ae-toned", Boolean(toned));
    }
    this.refit();
  }

  /** Draw the figures at the right height. On a slide the style sheet sets that, and says so with --fill. */
  refit() {
    if (!this.content || !this.root.clientWidth) return;
    const { content, root, panels } = this;
    const style = getComputedStyle(root);
    if (!style.getPropertyValue("--fill")) {
      return this.draw(content, penOf(root, Boolean(root.closest(".ae-fixed"))), content.height);
    }
    const { least, ...type } = penOf(root, true);
    const pen = { ...type, size: Number.parseFloat(style.fontSize), level: least, least };
    const around = () => Math.max(...panels.map(({ element, frame }) => element.offsetHeight - frame.offsetHeight));
    // Draw twice, because a legend's height is known only once it is drawn.
    for (const _ of [1, 2]) this.draw(content, pen, root.clientHeight - around());
  }

  /**
   * @param {Content} content
   * @param {Omit<Room, "width" | "height">} pen
   * @param {number} height
   */
  draw({ items, t }, pen, height) {
    const rooms = this.panels.map(({ element }) => ({ ...pen, width: element.clientWidth, height }));
    for (const [index, item] of items.entries()) {
      const [panel, room] = [this.panels[index], JSON.stringify([rooms[index], document.fonts.status])];
      if (this.drawn.get(panel)?.item === item && this.drawn.get(panel)?.room === room) continue;
      this.drawn.set(panel, { item, room });
      if ("table" in item) {
        if ("figure" in item) panel.drawChart(item.figure, rooms[index]);
        else sketch(panel, item, rooms[index]);
        fill(panel.legend, ...item.key.map(([name, tone]) => h("b", { className: `ae-${tone}` }, name)));
        panel.spoken.innerHTML = item.table;
      } else {
        panel.drawHeatmap(item, rooms[index], t);
        panel.speak(item.row ?? 0, t);
      }
    }
  }

  close() {
    this.listening.abort();
    for (const panel of this.panels) panel.close();
    this.root.remove();
  }
}
