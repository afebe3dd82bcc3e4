// One figure on the page, with its title, legend, hover and a copy for screen readers.
/** @import { Box, Figure, Heatmap, Room, Say } from "./types.js" */
import { gradient } from "./colours.js";
import { fill, h, write } from "./dom.js";
import { fitChart } from "./fit.js";
import { drawFlanks, flanked, lightFlanks } from "./flanks.js";
import { cellText, figureOf, kindsOf, MOST_NUMBERS, scaleOf } from "./heatmap.js";
import { precise, range, short } from "./numbers.js";
import { clearFigure, drawFigure } from "./plotly.js";

const [PAGE_FLOOR, ROOM_FLOOR] = [10, 16]; // px: the least text in a figure, at arm's length and on a projector

export class Panel {
  /** @param {(row: number, cell: {column: number, tapped: boolean} | null) => void} [onPick] */
  constructor(onPick) {
    this.title = h("figcaption");
    this.plot = h("div", { className: "ae-plot", "aria-hidden": true }); // screen readers get `spoken` instead
    this.numbers = h("div", { className: "ae-numbers", "aria-hidden": true });
    this.mark = h("div", { className: "ae-selected", hidden: true });
    this.tip = h("div", { className: "ae-tip" });
    this.flanks = h("div", { "aria-hidden": true }); // screen readers get the breakdown instead
    this.frame = h("div", { className: "ae-frame" }, this.plot, this.flanks, this.numbers, this.mark, this.tip);
    this.legend = h("div", { className: "ae-legend" });
    this.pinned = h("p", { className: "ae-cell" });
    this.spoken = h("div", { className: "ae-spoken" });
    this.element = h(
      "figure",
      { className: "ae-panel" },
      this.title,
      this.frame,
      this.legend,
      this.pinned,
      this.spoken,
    );
    /** @type {{plot: Heatmap, box: Box} | undefined} */
    this.shown = undefined;

    this.frame.onpointermove = (event) => event.pointerType === "mouse" && this.hover(event);
    this.frame.onpointerleave = () => {
      write(this.tip, "");
      lightFlanks(this.flanks, ...this.lit);
    };
    /** @type {[number | undefined, number | undefined]} */
    this.lit = [undefined, undefined];
    let tapped = false;
    this.frame.onpointerdown = (event) => {
      tapped = event.pointerType !== "mouse";
    };
    this.frame.onclick = (event) => {
      const { i, j } = this.cellAt(event);
      if (i === undefined) return;
      if (onPick) onPick(i, j === undefined ? null : { column: j, tapped });
      else if (tapped) this.pin(i, j); // a touch screen has no hover
    };
  }

  /**
   * @param {Heatmap} plot
   * @param {Room} room
   * @param {Say} t
   */
  drawHeatmap(plot, room, t) {
    const figure = figureOf(plot);
    const { flanks, data, layout, box, numberSize } = flanked(plot, figure, room);
    const { left = 0, top = 0 } = flanks ?? {};
    this.frame.style.margin = flanks ? `${top}px 0 0 ${left}px` : "";
    drawFlanks(this.flanks, flanks, box);
    this.shown = { plot, box };
    this.frame.style.width = `${layout.width}px`;
    this.plot.style.height = `${layout.height}px`;
    drawFigure(this.plot, data, layout, { staticPlot: true, displayModeBar: false });
    const grid = `grid-template: repeat(${box.rows}, ${box.down}px) / repeat(${box.columns}, ${box.across}px)`;
    this.numbers.style.cssText = `left: ${box.left}px; top: ${box.top}px; font-size: ${numberSize}px; ${grid}`;
    /** @param {import("./types.js").Cell} cell */
    const written = ({ text, ink, marked }) =>
      h("span", { className: marked ? "ae-marked" : "", style: `color: ${ink || "inherit"}` }, text);
    fill(this.numbers, ...figure.cells.map(written));
    write(this.tip, "");
    write(this.pinned, "");
    fill(this.legend, ...((plot.legend ?? true) ? legendOf(plot, figure.holds, t) : []));
  }

  /**
   * @param {Figure} figure
   * @param {Room} room
   */
  drawChart(figure, room) {
    const { data, layout } = fitChart(figure, room);
    this.shown = undefined;
    this.frame.style.width = `${layout.width}px`;
    this.plot.style.height = `${layout.height}px`;
    fill(this.legend);
    fill(this.numbers);
    drawFigure(this.plot, data, layout, { staticPlot: false, displayModeBar: false });
  }

  /**
   * Outline a row. The outline is an element of its own, so it moves without waiting for Plotly.
   * @param {number} row
   */
  highlight(row) {
    if (!this.shown) return;
    const { left, top, across, down, columns } = this.shown.box;
    this.mark.hidden = false;
    this.mark.style.cssText = `left:${left}px; top:${top + row * down}px; width:${across * columns}px; height:${down}px`;
    this.mark.dataset.row = String(row);
    this.mark.classList.toggle("ae-thin", down < 20);
  }

  /**
   * Write the table for screen readers. Of a large one, they get only the chosen row.
   * @param {number} row
   * @param {Say} t
   */
  speak(row, t) {
    if (!this.shown) return;
    const { plot, box } = this.shown;
    const kinds = kindsOf(plot);
    /**
     * @param {number} i
     * @param {number} j
     */
    const said = (i, j) =>
      [cellText(plot, kinds, i, j), kinds.empty(i, j) && t("plot.blocked"), kinds.leaking(i, j) && t("plot.leaking")]
        .filter(Boolean)
        .join(" ");
    /** @param {number} i */
    const line = (i) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, `${i} · ${plot.rows[i]}`),
        ...plot.columns.map((_, j) => h("td", {}, said(i, j))),
      );
    const header = h("tr", {}, h("td"), ...plot.columns.map((name) => h("th", { scope: "col" }, name)));
    const rows = Math.max(box.rows, box.columns) <= MOST_NUMBERS ? range(box.rows) : [Math.min(row, box.rows - 1)];
    const caption = h("caption", {}, `${plot.title ?? ""} ${plot.name}`.trim());
    fill(this.spoken, h("table", {}, caption, h("thead", {}, header), h("tbody", {}, ...rows.map(line))));
  }

  /**
   * Keep one cell's arithmetic under the plot.
   * @param {number} i
   * @param {number | undefined} j
   */
  pin(i, j) {
    write(this.pinned, this.explain(i, j));
  }

  /**
   * Highlight one cell's vectors for as long as the pointer is on no other cell.
   * @param {number} i
   * @param {number | undefined} j
   */
  light(i, j) {
    this.lit = [i, j];
    lightFlanks(this.flanks, i, j);
  }

  /**
   * @param {number | undefined} i
   * @param {number | undefined} j
   */
  explain(i, j) {
    const plot = this.shown?.plot;
    if (!plot || i === undefined || j === undefined || j >= plot.columns.length || plot.concealed?.(i)) return "";
    const lines = plot.explain?.(i, j) ?? [precise(plot.values.at(i, j))];
    return [`${i} · ${plot.rows[i]}  →  ${j} · ${plot.columns[j]}`, ...lines].join("\n");
  }

  /** @param {MouseEvent} event */
  cellAt(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    if (!this.shown) return { x, y };
    const { box } = this.shown;
    /**
     * @param {number} place
     * @param {number} count
     */
    const within = (place, count) => (place >= 0 && place < count ? Math.floor(place) : undefined);
    return { x, y, i: within((y - box.top) / box.down, box.rows), j: within((x - box.left) / box.across, box.columns) };
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const { x, y, i, j } = this.cellAt(event);
    write(this.tip, this.explain(i, j));
    lightFlanks(this.flanks, i, j);
    if (!this.tip.textContent) return;
    const room = innerWidth - this.frame.getBoundingClientRect().left - this.tip.offsetWidth - 8;
    const below = event.clientY + 18 + this.tip.offsetHeight < innerHeight;
    this.tip.style.transform = `translate(${Math.min(x + 14, room)}px, ${below ? y + 18 : y - this.tip.offsetHeight - 8}px)`;
  }

  close() {
    setTimeout(clearFigure, 0, this.plot); // not at once: plotly.js throws if it is still drawing
    this.element.remove();
  }
}

/**
 * Add or close panels until there are `count`.
 * @param {Panel[]} panels
 * @param {number} count
 * @param {Element} parent
 * @param {() => Panel} make
 */
export function keepPanels(panels, count, parent, make) {
  while (panels.length > count) panels.pop()?.close();
  while (panels.length < count) {
    const panel = make();
    panels.push(panel);
    parent.append(panel.element);
  }
}

/**
 * The font sizes and text colour for figures inside `root`.
 * @param {HTMLElement} root
 * @param {boolean} large For a projector.
 */
export function penOf(root, large) {
  const { fontFamily: family, color: ink, fontSize } = getComputedStyle(root);
  if (!large) return { size: root.clientWidth > 700 ? 16 : 13, level: 11, least: PAGE_FLOOR, family, ink };
  const text = Number.parseFloat(fontSize);
  return { size: 1.15 * text, level: 0.96 * text, least: Math.max(ROOM_FLOOR, 0.7 * text), family, ink };
}

/**
 * Call `redraw` when the room, the fonts or the theme change.
 * @param {HTMLElement} root
 * @param {() => void} redraw
 * @param {AbortSignal} signal
 */
export function watch(root, redraw, signal) {
  const again = () => signal.aborted || redraw();
  const observer = new ResizeObserver(() => requestAnimationFrame(again));
  observer.observe(root);
  signal.addEventListener("abort", () => observer.disconnect());
  window.addEventListener("resize", again, { signal });
  // A slide that has been fitted says so at once, because printing waits for no frame.
  window.addEventListener("ae-fitted", ({ target }) => /** @type {Node} */ (target).contains(root) && again(), {
    signal,
  });
  // The style sheet gives the text colour a transition, so a change of theme fires this event under any host.
  root.addEventListener("transitionend", (event) => event.target === root && again(), { signal });
  document.fonts.ready.then(again);
}

/**
 * @param {Heatmap} plot
 * @param {string[]} holds
 * @param {Say} t
 */
function legendOf(plot, holds, t) {
  const { ramp: colours, low, high, isLogarithmic } = scaleOf(plot);
  const ramp = h("i", { className: "ae-ramp", style: `background: ${gradient(colours)}` });
  const key = [
    ` ${isLogarithmic ? low : short(low)}`,
    ramp,
    short(high),
    isLogarithmic && ` (${t("plot.logarithmic")})`,
  ];
  const entries = [
    ["empty", "ae-hatch", t("plot.blocked")],
    ["leaking", "ae-hatch ae-leak", t("plot.leaking")],
    ["nan", "ae-nan", "NaN"],
    ["marked", "ae-mark", plot.markMeans],
  ];
  return [
    plot.colourKey !== false && h("span", {}, h("b", {}, plot.name), ...key),
    ...entries.map(
      ([kind, className, text]) => holds.includes(kind ?? "") && h("span", {}, h("i", { className }), text),
    ),
  ];
}
