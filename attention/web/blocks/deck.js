// Slides, as templates/slides.html writes them: a lecture's, or those of a lesson in Present.
/** @import { Block, Kind } from "./types.js" */
import { h, write } from "../board/dom.js";
import { clamp } from "../board/numbers.js";

const SMALLEST_TEXT = 45; // percent of the usual size; text that still does not fit scrolls
const root = document.documentElement;

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const find = (selector, within) => /** @type {HTMLElement} */ (within.querySelector(selector));

/**
 * Shrink a slide's text, and with it its pictures, until it fits its share of the slide.
 * @param {HTMLElement} slide
 */
export function fitText(slide) {
  const text = find(".ae-prose", slide);
  const spills = () => text.scrollHeight > text.clientHeight + 1 || text.scrollWidth > text.clientWidth + 1;
  text.style.removeProperty("--shrink");
  if (root.dataset.layout === "handout") return;
  for (let percent = 95; percent >= SMALLEST_TEXT && spills(); percent -= 5) {
    text.style.setProperty("--shrink", String(percent / 100));
  }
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
    this.moved(this.current);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || root.dataset.layout !== "projector") return;
    const { current, slides } = this;
    const onControl = target instanceof Element && target.closest("button, input, select, summary");
    const free = onControl ? {} : { " ": current + (shiftKey ? -1 : 1) };
    const ends = target instanceof Element && target.matches("[type=range]") ? {} : { Home: 0, End: slides.length - 1 };
    const to = /** @type {Record<string, number>} */ ({ PageDown: current + 1, PageUp: current - 1, ...ends, ...free })[
      key
    ];
    const answer = find("[data-control=answer] > summary", slides[current]); // a board has its own use for R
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
  root.dataset.layout = "projector";

  /** @param {Block} block */
  function show({ html, current, blocks }) {
    if (!deck || html !== written) {
      deck?.listening.abort();
      element.innerHTML = written = html;
      deck = new Deck(element, (index) => context.session.act(name, String(index), "sliding"), {
        escape: leave,
      });
      find("#leave", element).onclick = leave;
    }
    deck.mark(Number(context.session.latest(name) ?? current));
    fitText(deck.slides[deck.current]);
    const place = find(".ae-place", deck.slides[current]);
    if (content.parentElement !== place) place.append(content);
    inside.show(blocks);
  }

  function close() {
    deck?.listening.abort();
    inside.close();
    delete root.dataset.layout;
  }
  return { element, show, close };
}
