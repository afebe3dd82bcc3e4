// Every head as one small heatmap, to pick from by click or key.
/** @import { Matrix, Say } from "./types.js" */
import { colourAt, SHARES } from "./colours.js";
import { fill, h } from "./dom.js";
import { clamp, range } from "./numbers.js";
import { watch } from "./panel.js";

/**
 * @typedef {object} Overview
 * @property {number} layers
 * @property {number} heads
 * @property {number[]} chosen A layer and a head.
 * @property {(layer: number, head: number) => {weights: Matrix, allowed?: Matrix} | undefined} tile
 * @property {unknown} pictures The tiles are painted again when this changes.
 * @property {Say} t
 * @property {number} [group] How many neighbouring heads share one K and V.
 * @property {number[][]} [off] Layers and heads that are switched off.
 * @property {string[][]} [titles] The tiles' names, where they may be items of a batch rather than heads.
 * @property {string[][]} [notes] A further line for each head's name.
 * @property {number} [pooled] How many tokens each of a tile's rows already stands for.
 */

const MOST_DOTS = 24; // the most along a tile's side
const TILE = [26, 52]; // px: a tile's least size for splitting the layers into blocks, and its greatest
const COLOURS = range(256).map((i) => [...colourAt(SHARES, i / 255), 255]);
const NAN_COLOUR = [224, 69, 47, 255]; // colours.js's ALERT

export class Heads {
  /**
   * @param {Element} parent
   * @param {(layer: number, head: number, byKey: boolean) => void} onPick
   */
  constructor(parent, onPick) {
    this.blocks = h("div", { className: "ae-blocks", role: "group" });
    this.note = h("p", { className: "ae-note" });
    this.root = parent.appendChild(h("div", { className: "ae-heads" }, this.blocks, this.note));
    this.onPick = onPick;
    /** @type {HTMLButtonElement[][]} */
    this.tiles = [];
    /** @type {Overview | undefined} */
    this.overview = undefined;
    this.laidOut = "";
    /** @type {unknown} */
    this.painted = undefined;
    this.blocks.onkeydown = (event) => this.onKey(event);
    this.listening = new AbortController();
    watch(this.root, () => this.overview && this.show(this.overview), this.listening.signal);
  }

  /** @param {Overview} overview */
  show(overview) {
    this.overview = overview;
    if (!this.root.clientWidth) return;
    const { chosen, off = [], titles, notes, group = 1, pooled = 1, t } = overview;
    this.layOut(overview);
    const repaint = this.painted !== overview.pictures;
    this.painted = overview.pictures;
    for (const [layer, tiles] of this.tiles.entries()) {
      for (const [head, tile] of tiles.entries()) {
        const isChosen = layer === chosen[0] && head === chosen[1];
        const isOff = off.some(([l, x]) => l === layer && x === head);
        const name = titles?.[layer][head] ?? t("heads.which", { layer, head });
        tile.title = [name, isOff && t("heads.off"), notes?.[layer]?.[head]].filter(Boolean).join(" · ");
        tile.tabIndex = isChosen ? 0 : -1;
        tile.setAttribute("aria-pressed", String(isChosen));
        tile.classList.toggle("ae-off", isOff);
        if (repaint) paint(/** @type {HTMLCanvasElement} */ (tile.firstChild), overview.tile(layer, head));
      }
    }
    const first = overview.tile(0, 0)?.weights;
    const merged = pooled > 1 || (first && Math.max(first.rows, first.columns) > MOST_DOTS);
    this.blocks.setAttribute("aria-label", t("heads.label"));
    const about = titles
      ? [t("heads.about_lone")]
      : [t("heads.about"), group > 1 && t("heads.shared", { count: group })];
    const said = [...about, merged && t("heads.pooled")];
    this.note.textContent = said.filter(Boolean).join(" ");
  }

  /**
   * Lay out the tiles. Many layers are split into blocks side by side, so that all fit on one screen.
   * @param {Overview} overview
   */
  layOut({ layers, heads, group = 1 }) {
    const sizeAt = (/** @type {number} */ blocks) =>
      (this.root.clientWidth / blocks - 44) / heads - 2 - (group > 1 ? 5 / group : 0);
    const count = [4, 3, 2].find((blocks) => layers >= 4 * blocks && sizeAt(blocks) >= TILE[0]) ?? 1;
    this.blocks.style.setProperty(
      "--tile",
      `${Math.floor(clamp(sizeAt(count), 16, layers > 6 * count ? 36 : TILE[1]))}px`,
    );
    if (this.laidOut === [layers, heads, group, count].join()) return;
    this.laidOut = [layers, heads, group, count].join();
    this.painted = undefined;

    /** @param {number} head */
    const gap = (head) => (group > 1 && head > 0 && head % group === 0 ? "ae-gap" : "");
    this.tiles = range(layers).map((layer) =>
      range(heads).map((head) => {
        const onclick = () => this.onPick(layer, head, false);
        return h(
          "button",
          { type: "button", className: `ae-tile ${gap(head)}`, "data-head": `${layer}.${head}`, onclick },
          h("canvas"),
        );
      }),
    );
    const each = Math.ceil(layers / count);
    /** @param {number} block */
    const block = (block) => {
      const header = range(heads).map((head) => h("span", { className: gap(head) }, String(head)));
      const shown = range(layers).slice(block * each, (block + 1) * each);
      const rows = shown.flatMap((layer) => [h("span", {}, layers > 1 && String(layer)), ...this.tiles[layer]]);
      return h("div", { className: "ae-block", style: `--heads: ${heads}` }, h("span"), ...header, ...rows);
    };
    fill(this.blocks, ...range(count).map(block));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move || !this.overview) return;
    event.preventDefault();
    const { layers, heads, chosen } = this.overview;
    const [layer, head] = [clamp(chosen[0] + move[0], 0, layers - 1), clamp(chosen[1] + move[1], 0, heads - 1)];
    this.onPick(layer, head, true);
    this.tiles[layer][head].focus();
  }

  close() {
    this.listening.abort();
    this.root.remove();
  }
}

/**
 * Paint one tile. Each dot takes the largest weight that it covers.
 * @param {HTMLCanvasElement} canvas
 * @param {{weights: Matrix, allowed?: Matrix}} [tile]
 */
function paint(canvas, tile) {
  const { rows, columns } = tile?.weights ?? { rows: 1, columns: 1 };
  const [down, across] = [rows, columns].map((count) => Math.ceil(count / MOST_DOTS));
  Object.assign(canvas, { width: Math.ceil(columns / across), height: Math.ceil(rows / down) });
  if (!tile) return;
  const [weights, allowed] = [tile.weights.data, tile.allowed?.data];
  const dots = new Float32Array(canvas.width * canvas.height).fill(-Infinity);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) {
      const cell = i * columns + j;
      const dot = Math.floor(i / down) * canvas.width + Math.floor(j / across);
      if (!allowed || allowed[cell] || weights[cell] !== 0) dots[dot] = Math.max(dots[dot], weights[cell]);
    }
  }
  const image = new ImageData(canvas.width, canvas.height);
  for (const [dot, weight] of dots.entries()) {
    if (weight !== -Infinity)
      image.data.set(Number.isNaN(weight) ? NAN_COLOUR : COLOURS[Math.round(255 * clamp(weight, 0, 1))], 4 * dot);
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
