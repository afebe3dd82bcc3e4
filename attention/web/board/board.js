// The board: the switches, the heatmap and the row's breakdown, all drawn from one view. It computes no weights.
/** @import { Heatmap, Host, Linked, Matrix, Payload, Scene, Translator, View } from "./types.js" */
import { controls } from "./controls.js";
import { button, fill, h, write } from "./dom.js";
import { onKey, releaseFields } from "./keys.js";
import { isTooTall, isTooWide, showLess, without } from "./less.js";
import { tokenLine } from "./line.js";
import { clamp } from "./numbers.js";
import { keepPanels, Panel, penOf, watch } from "./panel.js";
import { blanksOf, captionOf, footOf, heatmapsOf, mapOf, sidesIn, vectorsOf } from "./picture.js";
import { Plots } from "./plots.js";
import { showQr } from "./qr.js";
import { glide, rowView } from "./row.js";
import { Sentence } from "./sentence.js";
import { fitsLink, shareMenu, tooLong } from "./share.js";
import { MOST } from "./terms.js";
import { change, differing, forNewSentence, isShown, linkOf, opened, positionsOf, reveal, sidesOf } from "./view.js";

const WIDE = 760; // px; on a wider board the breakdown stands beside the heatmap
const BELOW = 96; // px for the notes under a wide board
const LEGEND = 1.1; // times the font size, for the legend under a projected heatmap

/**
 * Where a figure begins, with the vectors that stand above it in its margin.
 * @param {HTMLElement} frame
 */
const topOf = (frame) => frame.getBoundingClientRect().top - (Number.parseFloat(frame.style.marginTop) || 0);

export class Board {
  /**
   * @param {Element} parent
   * @param {Host} host
   */
  constructor(parent, host) {
    this.host = host;
    /** @type {View} */
    this.view = opened({});
    /** @type {Sentence | undefined} */
    this.sentence = undefined;
    /** @type {Translator | undefined} */
    this.t = undefined;
    /** @type {Panel[]} */
    this.panels = [];
    /**
     * The inputs that each costly part was last drawn from.
     * @type {Map<string, unknown[]>}
     */
    this.drawn = new Map();

    this.scrolled = 0; // where the page stood when Present began

    this.controls = controls(this);
    this.share = shareMenu(this);
    this.controls.tools.append(this.share.element);
    this.line = tokenLine((row) => this.set({ row }));
    this.finding = h("div", { className: "ae-finding", "aria-live": "polite" });
    this.opening = h("div", { className: "ae-opening" }, this.line.element, this.finding);
    this.map = h("ol", { className: "ae-map" });
    this.banner = h("div", { className: "ae-notices" });
    this.head = h("div", { className: "ae-head" });
    this.figures = h("div", { className: "ae-panels" });
    this.row = h("div", { className: "ae-row-view" });
    this.foot = h("div", { className: "ae-foot" });
    this.summary = h("summary");
    this.details = h("details", { className: "ae-vectors" }, this.summary);
    this.side = h("div", { className: "ae-side" }, this.map, this.head, this.row);
    this.main = h("div", { className: "ae-main" }, this.figures, this.side);
    this.root = h(
      "div",
      { className: "ae-board" },
      this.opening,
      this.controls.element,
      this.banner,
      this.main,
      this.foot,
      this.details,
    );
    parent.append(this.root);
    this.vectors = new Plots(this.details);

    this.summary.onclick = (event) => {
      event.preventDefault();
      this.set({ vectors: !this.view.vectors });
    };
    this.row.onclick = ({ target }) => {
      if (!(target instanceof Element && target.closest(".ae-rest"))) return;
      this.set({ expanded: !this.view.expanded });
      this.row.querySelector("button")?.focus({ preventScroll: true });
    };
    this.listening = new AbortController();
    const { signal } = this.listening;
    window.addEventListener("keydown", (event) => onKey(event, this), { capture: true, signal });
    releaseFields(this);
    window.addEventListener("pointerdown", (event) => this.share.leave(event), { signal });
    watch(this.root, () => this.draw(), signal);
  }

  /**
   * Show a new sentence, or add results to the one on screen.
   * @param {Payload} payload
   * @param {Record<string, Matrix>} tables
   * @param {Translator} t
   * @param {Linked} [linked] Without it, the view stays.
   */
  show(payload, tables, t, linked) {
    const known = this.sentence?.payload.id === payload.id;
    if (known) this.sentence?.add(payload, tables);
    else this.sentence = new Sentence(payload, tables);
    this.t = t;
    const view = change(this.view, differing(linked ?? this.view, this.view));
    if (!payload.stages.includes(view.stage)) view.stage = RULES.view.stage;
    this.go(known ? view : forNewSentence(view));
  }

  /** @param {Partial<View>} changes */
  set(changes) {
    this.go(change(this.view, changes));
  }

  /** @param {number} by */
  step(by) {
    this.set({ row: clamp(this.view.row + by, 0, (this.sentence?.queries.length ?? 1) - 1) });
    this.panels[0]?.mark.scrollIntoView({ block: "nearest" });
  }

  /** Show the view's link as a QR code. */
  handOut() {
    const { sentence, view, t, host } = this;
    if (!sentence || !t || !host.ask) return;
    const query = linkOf({ ...view, present: false }, sentence.payload, t.lang);
    showQr(this.root, t, fitsLink({ sentence }) ? `${host.address?.()}?${query}` : "", host.ask);
  }

  reveal() {
    this.go(reveal(this.view, this.sentence?.queries.length ?? 0));
  }

  /** @param {View} view */
  go(view) {
    const [enters, leaves] = [view.present && !this.view.present, this.view.present && !view.present];
    this.view = view;
    const { sentence, t, host } = this;
    if (!sentence || !t) return;
    if (enters) this.scrolled = scrollY;
    this.draw();
    if (leaves) scrollTo(0, this.scrolled);
    host.changed?.(view, linkOf(view, sentence.payload, t.lang));
    // Ask ahead for every position of the switches, so that the next flip need not wait.
    const wanted = sentence.payload.ahead ? positionsOf(view) : [view];
    if (wanted.some((position) => !sentence.results(sidesOf(position)))) host.refresh?.();
  }

  get projected() {
    return this.view.present || Boolean(this.host.slide?.());
  }

  /** Does the breakdown stand beside the heatmap? */
  get wide() {
    return this.root.clientWidth > WIDE;
  }

  /** Is the text sized for a projector? */
  get large() {
    return this.projected && this.wide;
  }

  /**
   * Has anything that this part depends on changed since it was drawn?
   * @param {string} part
   * @param {unknown[]} inputs
   */
  stale(part, ...inputs) {
    const old = this.drawn.get(part);
    this.drawn.set(part, inputs);
    return !old || inputs.some((input, i) => input !== old[i]);
  }

  draw() {
    const { sentence, view, t, root } = this;
    if (!sentence || !t) return;
    const scene = { sentence, view, t, most: MOST };
    const sides = sidesIn(scene);
    root.classList.toggle("ae-present", view.present && !this.host.slide);
    root.classList.toggle("ae-large", this.large);
    root.dataset.panels = String(sidesOf(view).length);
    this.arrange();
    root.setAttribute("aria-busy", String(!sides && Boolean(this.host.ask)));

    // The menu asks the host for its content, so redrawing it on every reply would never end.
    if (this.stale("share", sentence, view, t.lang, Boolean(sides))) this.share.show(scene);
    const changed = this.stale("words", sentence.payload, view, t.lang, Boolean(sides), this.large, this.wide);
    if (changed) {
      this.controls.show(scene);
      this.drawNotices(scene);
      if (this.stale("map", t.lang)) fill(this.map, ...mapOf(t));
      this.map.hidden = !sentence.computed || view.compare !== "off" || this.projected || Boolean(this.host.slide);
      // The old caption stays, unseen, so that nothing jumps while results are on their way.
      if (sides) fill(this.head, ...captionOf(sides));
      this.head.style.visibility = sides ? "" : "hidden";
      const keys = h("p", { className: "ae-shortcuts" }, t(this.host.slide ? "present.keys_slide" : "present.keys"));
      fill(this.foot, ...(view.present || this.large ? [keys] : footOf(scene)));
      this.drawVectors(scene, Boolean(sides));
    }
    const room = [root.clientWidth, this.large && root.clientHeight, document.fonts.status].join();
    if (this.stale("row", room) || changed) glide(this.row, () => this.drawRow(scene));
    if (this.line.element.clientWidth) {
      const weights = sides && isShown(view, view.row, "weights") ? sides[0].result.weights.row(view.row) : [];
      this.line.show(scene, weights, room);
    }
    this.drawPanels(scene, sides ? () => heatmapsOf(sides) : () => blanksOf(scene), Boolean(sides), changed);
  }

  /**
   * Draw the finding and the row's arithmetic, with fewer dimensions or keys if they would not fit.
   * @param {Scene} scene
   */
  drawRow(scene) {
    const { root, row, side } = this;
    const most = { ...MOST };
    /** @param {Partial<Scene["most"]>} fewer */
    const drawWith = (fewer) => () => {
      const sides = sidesIn({ ...scene, most: Object.assign(most, fewer) });
      const { finding, arithmetic } = sides ? rowView(sides) : { finding: this.excuse(scene), arithmetic: [] };
      fill(this.finding, ...finding);
      fill(row, ...arithmetic);
    };
    delete root.dataset.less;
    drawWith({})();
    showLess(() => isTooWide(row), [drawWith({ dimensions: 2 }), without(root, "bars"), drawWith({ dimensions: 1 })]);
    if (!this.large) return;
    showLess(() => isTooTall(root), [without(root, "line")]);
    /** @param {number[]} counts */
    const keys = (...counts) => counts.map((terms) => drawWith({ terms }));
    const steps = [...keys(7, 6), without(root, "about"), ...keys(5, 4, 3), without(root, "line"), ...keys(2)];
    showLess(() => isTooTall(side), steps);
  }

  /** Put the parts in the order that suits the width. */
  arrange() {
    const { root, wide, controls } = this;
    if (!root.clientWidth) return;
    const comparing = root.dataset.panels === "2";
    if (!this.stale("arrangement", wide, comparing)) return;
    root.classList.toggle("ae-wide", wide);
    if (wide && comparing) this.main.before(this.head);
    else this.map.after(this.head);
    if (wide && controls.stages.parentElement !== controls.element) controls.switches.after(controls.stages);
    if (!wide && controls.stages.parentElement !== this.side) this.map.after(controls.stages);
  }

  /**
   * What is shown in place of the finding when there are no numbers: a wait, or a way back.
   * @param {Scene} scene
   */
  excuse({ sentence, view, t }) {
    if (this.host.ask) return [h("p", { className: "ae-headline ae-waiting" }, t("board.waiting"))];
    const [{ settings }] = sentence.payload.results;
    const back = button(t("board.back"), () => this.set({ ...settings, variant: view.variant, compare: "off" }));
    return [h("p", { className: "ae-notice ae-warning ae-absent" }, t("board.absent")), back];
  }

  /** @param {Scene} scene */
  drawNotices(scene) {
    const { sentence, view, t } = scene;
    if (!this.stale("notices", sentence.payload, t.lang, view.present)) return;
    const warning = t.pick(sentence.payload.warning);
    const notice = warning && h("div", { className: "ae-notice ae-warning", role: "status" }, warning);
    fill(this.banner, notice, !view.present && tooLong(this, scene));
  }

  /**
   * @param {Scene} scene
   * @param {boolean} ready
   */
  drawVectors(scene, ready) {
    const { sentence, view, t } = scene;
    write(this.summary, t("vectors.show"));
    this.details.hidden = !sentence.computed || view.present || Boolean(this.host.slide);
    this.details.open = view.vectors;
    const shown = view.vectors && !this.details.hidden && (ready || !sentence.payload.only);
    if (this.stale("vectors", sentence, t.lang, shown))
      this.vectors.show({ items: shown ? vectorsOf(scene) : [], t, height: 320 });
  }

  /**
   * @param {Scene} scene
   * @param {() => Heatmap[]} make
   * @param {boolean} ready
   * @param {boolean} changed
   */
  drawPanels({ sentence, view, t }, make, ready, changed) {
    const { panels, root, large } = this;
    const sides = sidesOf(view);
    keepPanels(panels, sides.length, this.figures, () => new Panel((row, cell) => this.set({ row, cell })));
    const picture = JSON.stringify([sides, view.stage, view.form, view.hide && view.revealed, t.lang, ready, large]);
    if (this.stale("plots", sentence, picture)) this.plots = make();
    const plots = this.plots ?? [];
    for (const [index, { title, frame }] of panels.entries()) {
      write(title, plots[index].title ?? "");
      Object.assign(frame, { tabIndex: 0, role: "group", ariaLabel: t("plot.keys") });
    }
    if (!root.clientWidth) return;

    const pen = penOf(root, large);
    const height = this.plotHeight(sentence.queries.length, pen.size);
    const rooms = panels.map(({ element }) => ({ ...pen, width: element.clientWidth, height }));
    const redrawn = this.stale("figures", plots, JSON.stringify([rooms, document.fonts.status]));
    if (!redrawn && !changed) return;
    for (const [index, panel] of panels.entries()) {
      // Two heatmaps need the room for their numbers, and they share one scale.
      const crowded = { flanks: undefined, ...(large && { yTitle: "" }), ...(large && index && { colourKey: false }) };
      const plot = panels.length > 1 ? { ...plots[index], ...crowded } : plots[index];
      if (redrawn) {
        panel.drawHeatmap(plot, rooms[index], t);
        const spill = large ? panel.element.offsetHeight - this.main.clientHeight : 0; // a legend of two lines
        if (spill > 1) panel.drawHeatmap(plot, { ...rooms[index], height: height - spill }, t);
      }
      panel.highlight(view.row);
      panel.speak(view.row, t);
      panel.light(view.row, view.cell?.column);
      panel.pin(view.row, view.cell?.tapped ? view.cell.column : undefined);
    }
  }

  /**
   * The height that the heatmaps may take. On a projector the style sheet has set it.
   * @param {number} rows
   * @param {number} size The font size in px.
   */
  plotHeight(rows, size) {
    const { root, view, host } = this;
    const top = Math.max(...this.panels.map(({ frame }) => topOf(frame)));
    if (this.large) return Math.floor(this.main.getBoundingClientRect().bottom - top - LEGEND * size);
    const screen = view.present && !host.slide ? innerHeight : host.height();
    const left = Math.floor(root.getBoundingClientRect().top - root.scrollTop + screen - top);
    if (!this.wide) return clamp(left - Math.ceil(2.2 * size), 240, 440); // on a phone, fill the screen
    const least = clamp(14 * rows + 110, 250, 440); // scrolling is better than squashed rows
    return Math.max(least, left - BELOW - Math.ceil(1.75 * size));
  }

  close() {
    this.listening.abort();
    this.vectors.close();
    for (const panel of this.panels) panel.close();
    this.root.remove();
  }
}
