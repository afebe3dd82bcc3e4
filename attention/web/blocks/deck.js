// Slides, as templates/slides.html writes them: a lecture's, or those of a lesson in Present.
/** @import { Block, Kind } from "./types.js" */
import { h, write } from "../board/dom.js";
import { isTooTall, isTooWide, showLess, without } from "../board/less.js";
import { clamp, range } from "../board/numbers.js";
import { isQrOpen, showQr } from "../board/qr.js";

const SMALLEST_TEXT = 45; // percent; the style sheet stops at its floor, and text that still does not fit scrolls
const LEAST_NEEDED = ["notes", "size", "question", "rules"]; // what an experiment gives up, in this order

/** Is the window large enough for a slide to fill it without scrolling? */
export const roomy = matchMedia("(min-width: 761px) and (min-height: 540px)");
const root = document.documentElement;

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const find = (selector, within) => /** @type {HTMLElement} */ (within.querySelector(selector));

/**
 * Fit a slide to the screen or the sheet. Its text and pictures may shrink as far as the floor, and then its
 * experiment shows less. A board sees to itself.
 * @param {HTMLElement} slide
 */
export function fitSlide(slide) {
  const { layout } = root.dataset;
  const isFixed = slide.classList.toggle("ae-fixed", layout === "paper" || (layout === "projector" && roomy.matches));
  const text = find(".ae-prose", slide);
  text.style.removeProperty("--shrink");
  if (!isFixed) return;
  const shrinks = range((100 - SMALLEST_TEXT) / 5).map(
    (i) => () => text.style.setProperty("--shrink", `${0.95 - i / 20}`),
  );
  showLess(() => isTooTall(text) || isTooWide(text), shrinks);

  // What was given up stays so while only a control changes, since each try draws the plots again.
  const opened = [...slide.querySelectorAll("details")].map(({ open }) => open);
  const isCovered = Boolean(slide.querySelector("[data-outcome=waiting]"));
  const room = [slide.clientWidth, slide.clientHeight, isCovered, ...opened].join();
  if (slide.dataset.room !== room) Object.assign(slide.dataset, { room, less: "" });
  const spills = () => {
    slide.dispatchEvent(new Event("ae-fitted", { bubbles: true }));
    return [...slide.querySelectorAll(".ae-place, .ae-place .ae-plots, .ae-place .ae-stack")].some(isTooTall);
  };
  const left = LEAST_NEEDED.filter((part) => !slide.dataset.less?.includes(part));
  showLess(spills, [...left.map((part) => without(slide, part)), spills]);
}

const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen?.());

export class Deck {
  /**
   * @param {HTMLElement} element
   * @param {(index: number) => void} moved
   * @param {Record<string, () => void>} [keys] Further keys, in lower case.
   */
  constructor(element, moved, keys = {}) {
    this.element = element;
    this.slides = /** @type {HTMLElement[]} */ ([...element.querySelectorAll(".ae-slide")]);
    this.current = 0;
    this.moved = moved;
    this.keys = keys;
    this.listening = new AbortController();
    // Listen in the capture phase, or a slider that has the focus would take PageDown for itself.
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal: this.listening.signal });
    find("#previous", element).onclick = () => this.go(this.current - 1);
    find("#next", element).onclick = () => this.go(this.current + 1);
    Object.assign(find("#full-screen", element), { onclick: fullScreen, hidden: !document.fullscreenEnabled });
  }

  /** @param {number} index */
  mark(index) {
    const { slides, element } = this;
    this.current = clamp(index, 0, slides.length - 1);
    for (const [i, slide] of slides.entries()) slide.classList.toggle("ae-current", i === this.current);
    write(find(".ae-count", element), `${this.current + 1} / ${slides.length}`);
    find("#previous", element).ariaDisabled = String(this.current === 0);
    find("#next", element).ariaDisabled = String(this.current === slides.length - 1);
  }

  /** @param {number} index */
  go(index) {
    this.mark(index);
    // Tab goes on from the focus, so that must not stay behind on another slide.
    const [slide, focused] = [this.slides[this.current], document.activeElement];
    if (!slide.contains(focused) && !focused?.closest(".ae-deck")) slide.focus({ preventScroll: true });
    this.moved(this.current);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || root.dataset.layout !== "projector" || isQrOpen()) return;
    const { current, slides } = this;
    const onControl = target instanceof Element && target.closest("button, input, select, summary");
    const free = onControl ? {} : { " ": current + (shiftKey ? -1 : 1) };
    const ends = target instanceof Element && target.matches("[type=range]") ? {} : { Home: 0, End: slides.length - 1 };
    const to = /** @type {Record<string, number>} */ ({ PageDown: current + 1, PageUp: current - 1, ...ends, ...free })[
      key
    ];
    // R reveals the picture, and then the answer. A board has its own use for it.
    const answer = find(
      "[data-outcome=waiting] [data-control=reveal], [data-control=answer] > summary",
      slides[current],
    );
    const letters = { f: fullScreen, r: answer && (() => answer.click()), ...this.keys };
    const action = to === undefined ? letters[/** @type {"f"} */ (key.toLowerCase())] : () => this.go(to);
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/**
 * A deck whose current slide holds blocks.
 * @type {Kind}
 */
export function presentation({ name = "" }, context) {
  const element = h("div", { className: "ae-presentation", "data-control": name });
  const content = h("div", { className: "ae-group ae-stack" });
  const inside = context.renderer(content);
  const leave = () => context.session.act("present", "0");
  /** @type {Deck | undefined} */
  let deck;
  let written = "";
  const fit = () => deck && fitSlide(deck.slides[deck.current]);
  function handOut() {
    const link = new URL(location.href);
    link.searchParams.delete("present");
    showQr(element, context.t, link.href, (want) => context.session.file(want));
  }
  root.dataset.layout = "projector";
  addEventListener("resize", fit);

  /** @param {Block} block */
  function show({ html, current, blocks }) {
    if (!deck || html !== written) {
      deck?.listening.abort();
      element.innerHTML = written = html;
      deck = new Deck(element, (index) => context.session.act(name, String(index), "sliding"), {
        escape: leave,
      });
      find("#leave", element).onclick = leave;
      find("#qr", element).onclick = handOut;
    }
    deck.mark(Number(context.session.latest(name) ?? current));
    const place = find(".ae-place", deck.slides[current]);
    if (content.parentElement !== place) place.append(content);
    fit();
    inside.show(blocks);
    fit();
  }

  function close() {
    deck?.listening.abort();
    removeEventListener("resize", fit);
    inside.close();
    delete root.dataset.layout;
  }
  return { element, show, close };
}
