// A lecture: one slide at a time on a projector, a handout on a phone, one slide a page on paper.
/** @import { Linked, Payload, Table } from "../board/types.js" */
/** @import { Block, Context } from "../blocks/types.js" */
import { Deck, find, fitSlide, roomy } from "../blocks/deck.js";
import { renderer } from "../blocks/renderer.js";
import { changed, Session } from "../blocks/session.js";
import { Board } from "../board/board.js";
import { button, h } from "../board/dom.js";
import { showQr } from "../board/qr.js";
import { bytesOf, decode, mapValues } from "../board/tables.js";
import { translator } from "../board/words.js";
import { Python } from "../python/python.js";
import { lookUp, unpooled } from "./precomputed.js";
import { start } from "./standalone.js";

/**
 * @typedef {object} Data
 * @property {string} lang
 * @property {Record<string, string>} words
 * @property {Record<string, Table>} tables
 * @property {({payload: Payload, view: Linked} | string | null)[]} views For each slide, a board or an experiment's
 *   name.
 * @property {Record<string, Experiment>} experiments
 * @property {{top: string, runtime: import("../python/python.js").Runtime | null} | null} site If it is on one.
 *
 * @typedef {{state: Record<string, string>, replies: import("./precomputed.js").Pooled}} Experiment
 */

const HANDOUT_HEIGHT = 620; // px
const root = document.documentElement;

/**
 * A board that fills what the slide's text leaves. The text is fixed, so it says when the board has left its settings.
 * @param {HTMLElement} slide
 * @param {{payload: Payload, view: Linked}} own The view is the one that the text was written for.
 * @param {Record<string, import("../board/types.js").Matrix>} tables
 * @param {Context["t"]} t
 */
function slideBoard(slide, { payload, view: written }, tables, t) {
  const [text, place] = [find(".ae-prose", slide), find(".ae-place", slide)];
  const back = button(t("present.return"), () => board.set({ ...written, hide: board.view.hide }));
  const departed = h("div", { className: "ae-departed", role: "status", hidden: true }, t("present.departed"), back);
  if (text.querySelector(":scope > :not(h1, h2, h3, h4, h5, h6)")) text.prepend(departed);
  const board = new Board(place, {
    slide: () => root.dataset.layout !== "handout",
    height: () => HANDOUT_HEIGHT,
    changed(view) {
      const isDescribed = board.sentence?.shows(view, written) ?? true;
      if (departed.hidden === isDescribed) return;
      departed.hidden = isDescribed;
      fitSlide(slide);
    },
  });
  board.show(payload, tables, t, written);
  const conceal = () => written.hide && board.go({ ...board.view, hide: true, revealed: {}, row: board.view.anchor });
  return { draw: () => board.go(board.view), conceal };
}

/**
 * Draw a lesson's experiment, whose every reply is precomputed.
 * @param {HTMLElement} slide
 * @param {Experiment} experiment
 * @param {Context["t"]} t
 */
function slideExperiment(slide, { state, replies }, t) {
  const content = find(".ae-place", slide).appendChild(h("div", { className: "ae-group ae-stack" }));
  /** @type {Block[]} */
  let blocks = [];
  function draw() {
    screen.show(blocks);
    fitSlide(slide);
  }
  /** @type {import("../blocks/types.js").Ask} */
  const ask = async (request) =>
    lookUp(request, { state: changed(request.state, Object.fromEntries(request.steps)) }, replies) ?? {};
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
  blocks = unpooled(replies.answers[0].blocks, replies.pool);
  session.outdated = false;
  function conceal() {
    session.act("answer", "0", "quiet");
    session.act("predict", state.predict, "quiet");
  }
  return { draw, conceal };
}

/** @param {Data} data */
function open({ lang, words, views, experiments, site, ...data }) {
  const [t, tables] = [translator(lang, words), mapValues(data.tables, decode)];
  const deck = new Deck(document.body, moved);
  const { slides } = deck;
  /**
   * Each slide's board or experiment. It is made when the slide is first seen, and holds that slide's state.
   * @type {{draw: () => void, conceal: () => void}[]}
   */
  const live = [];
  let shown = 0;

  /** @param {number} index */
  function draw(index) {
    const [slide, own] = [slides[index], views[index]];
    fitSlide(slide);
    if (!own) return;
    live[index] ??=
      typeof own === "string" ? slideExperiment(slide, experiments[own], t) : slideBoard(slide, own, tables, t);
    live[index].draw();
  }

  const linked = () => (Number.parseInt(location.hash.slice(1), 10) || 1) - 1;
  const nameSlide = () =>
    location.hash !== `#${deck.current + 1}` && history.replaceState(null, "", `#${deck.current + 1}`);

  /** @param {number} index */
  function moved(index) {
    // An answer that was revealed in a rehearsal must be hidden again in class.
    if (index !== shown && root.dataset.layout === "projector") live[shown]?.conceal();
    shown = index;
    draw(index);
    if (root.dataset.layout === "handout" && (index || scrollY)) slides[index].scrollIntoView();
    nameSlide();
  }

  /** @param {string} layout */
  function layOut(layout) {
    root.dataset.layout = layout;
    for (const index of slides.keys()) if (layout === "paper" || live[index] || !views[index]) draw(index);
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

  if (site) {
    const python = new Python(new URL(site.top, location.href).href, site.runtime, () => {});
    /** @param {string} want */
    const ask = (want) =>
      python.call("answer", { page: "learn", lang, state: {}, steps: [], want }).then(
        ({ file }) => file,
        () => undefined,
      );
    find("#qr", document).onclick = () => showQr(document.body, t, location.href, ask);
  }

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
