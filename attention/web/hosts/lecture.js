// A lecture: one slide at a time on a projector, a handout on a phone, one slide a page on paper.
/** @import { Linked, Payload, Table } from "../board/types.js" */
/** @import { Block, Context } from "../blocks/types.js" */
import { Deck, find, fitText } from "../blocks/deck.js";
import { renderer } from "../blocks/renderer.js";
import { Session } from "../blocks/session.js";
import { Board } from "../board/board.js";
import { button, h } from "../board/dom.js";
import { bytesOf, decode, mapValues } from "../board/tables.js";
import { translator } from "../board/words.js";
import { lookUp } from "./precomputed.js";
import { start } from "./standalone.js";

/**
 * @typedef {object} Data
 * @property {string} lang
 * @property {Record<string, string>} words
 * @property {Record<string, Table>} tables
 * @property {({payload: Payload, view: Linked} | string | null)[]} views For each slide, a board or an experiment's
 *   name.
 * @property {Record<string, Experiment>} experiments
 *
 * @typedef {{state: Record<string, string>, answers: import("./precomputed.js").Precomputed[]}} Experiment
 */

const BOARD_MARGIN = 12; // px that a projected board leaves free below it, which a slide does not need
const MOST_SPARE = 60; // px
const HANDOUT_HEIGHT = 620; // px
const roomy = matchMedia("(min-width: 761px) and (min-height: 540px)");
const root = document.documentElement;

/**
 * A board that fills what the slide's text leaves. The text is fixed, so it says when the board has left its settings.
 * @param {HTMLElement} slide
 * @param {Linked} written The view that the text was written for.
 * @param {Context["t"]} t
 */
function slideBoard(slide, written, t) {
  const [text, place] = [find(".ae-prose", slide), find(".ae-place", slide)];
  const back = button(t("present.return"), () => board.set({ ...written, hide: board.view.hide }));
  const departed = h("div", { className: "ae-departed", role: "status", hidden: true }, t("present.departed"), back);
  if (text.querySelector(":scope > :not(h1, h2, h3, h4, h5, h6)")) text.prepend(departed);
  let spare = 0; // px, for a legend that wraps
  const projected = () => root.dataset.layout === "projector";
  const board = new Board(place, {
    slide: projected,
    height: () => (root.dataset.layout === "handout" ? HANDOUT_HEIGHT : place.clientHeight + BOARD_MARGIN - spare),
    changed(view) {
      const isDescribed = board.sentence?.shows(view, written) ?? true;
      if (departed.hidden !== isDescribed) {
        departed.hidden = isDescribed;
        fitText(slide);
        board.draw();
      }
      const spill = projected() ? place.scrollHeight - place.clientHeight : 0;
      if (spill <= 0) return;
      spare = Math.min(spare + spill + BOARD_MARGIN, MOST_SPARE);
      board.draw();
    },
  });
  return board;
}

/**
 * Draw a lesson's experiment, whose every reply is precomputed.
 * @param {HTMLElement} place
 * @param {Experiment} experiment
 * @param {Context["t"]} t
 */
function slideExperiment(place, { state, answers }, t) {
  const content = place.appendChild(h("div", { className: "ae-group ae-stack" }));
  /** @type {Block[]} */
  let blocks = [];
  const draw = () => screen.show(blocks);
  /** @type {import("../blocks/types.js").Ask} */
  const ask = async (request) => lookUp(request, { place: [], usual: {} }, answers) ?? {};
  const session = new Session({ page: "learn", state, pending: [], typing: {} }, t.lang, ask, {
    entered: () => queueMicrotask(draw),
    answered: (reply) => {
      blocks = reply.blocks ?? [];
    },
    refused() {},
  });
  /** @type {Context} */
  const context = { session, t, renderer: (parent) => renderer(parent, context), href: () => "", follow() {} };
  const screen = renderer(content, context);
  blocks = answers[0].blocks ?? [];
  session.outdated = false;
  return draw;
}

/** @param {Data} data */
function open({ lang, words, views, experiments, ...data }) {
  const [t, tables] = [translator(lang, words), mapValues(data.tables, decode)];
  const deck = new Deck(document.body, moved);
  const { slides } = deck;
  /**
   * Each slide's drawing function. It is made when the slide is first seen, and holds that slide's state.
   * @type {(() => void)[]}
   */
  const redraws = [];

  /** @param {number} index */
  function draw(index) {
    const [slide, own] = [slides[index], views[index]];
    fitText(slide);
    if (!own) return;
    const place = find(".ae-place", slide);
    place.style.removeProperty("--fit");
    if (!redraws[index] && typeof own === "string") redraws[index] = slideExperiment(place, experiments[own], t);
    if (redraws[index]) redraws[index]();
    else if (typeof own !== "string") {
      const board = slideBoard(slide, own.view, t);
      board.show(own.payload, tables, t, own.view);
      redraws[index] = () => board.go(board.view);
    }
    // A board scrolls rather than be squashed. Paper cannot scroll, so there it is scaled.
    if (root.dataset.layout === "paper") place.style.setProperty("--fit", `${place.clientHeight / place.scrollHeight}`);
  }

  const linked = () => (Number.parseInt(location.hash.slice(1), 10) || 1) - 1;
  const nameSlide = () =>
    location.hash !== `#${deck.current + 1}` && history.replaceState(null, "", `#${deck.current + 1}`);

  /** @param {number} index */
  function moved(index) {
    draw(index);
    if (root.dataset.layout === "handout" && (index || scrollY)) slides[index].scrollIntoView();
    nameSlide();
  }

  /** @param {string} layout */
  function layOut(layout) {
    root.dataset.layout = layout;
    for (const index of slides.keys()) if (layout === "paper" || redraws[index] || !views[index]) draw(index);
    if (layout !== "paper") moved(deck.current);
  }
  const onScreen = () => layOut(roomy.matches ? "projector" : "handout");

  /**
   * In the handout, call `then` for each slide that comes within `rootMargin`.
   * @param {string} rootMargin
   * @param {(index: number) => void} then
   */
  function onApproach(rootMargin, then) {
    const observer = new IntersectionObserver(
      (entries) => {
        if (root.dataset.layout !== "handout") return;
        for (const { target, isIntersecting } of entries) {
          if (isIntersecting) then(slides.indexOf(/** @type {HTMLElement} */ (target)));
        }
      },
      { rootMargin },
    );
    for (const slide of slides) observer.observe(slide);
  }

  /**
   * In the handout, stop a key that is aimed at no board, or every board with hidden answers would take it.
   * @param {Event} event
   */
  const unaimed = (event) =>
    root.dataset.layout === "handout" && event.target === document.body && event.stopImmediatePropagation();

  window.addEventListener("keydown", unaimed, { capture: true });
  window.addEventListener("hashchange", () => deck.go(linked()));
  window.addEventListener("resize", () => root.dataset.layout === "projector" && draw(deck.current));
  window.addEventListener("beforeprint", () => layOut("paper"));
  window.addEventListener("afterprint", onScreen);
  roomy.addEventListener("change", () => root.dataset.layout === "paper" || onScreen());

  history.scrollRestoration = "manual"; // the address says where the reader was
  deck.mark(linked());
  onScreen();
  onApproach("100% 0px", draw);
  onApproach("-5% 0px -94% 0px", (index) => {
    deck.mark(index);
    nameSlide();
  });
}

/**
 * @param {{packed: string}} data
 * @returns {Promise<Data>}
 */
const unpack = ({ packed }) =>
  new Response(new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

// Text is fitted to its slide, so its pictures must have their sizes first.
const pictures = Promise.allSettled([...document.images].map((picture) => picture.decode()));
Promise.all([start().then(unpack), pictures]).then(([data]) => open(data));
