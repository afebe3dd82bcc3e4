// Which stops of the course are done, and what the visitor predicted.
/** @import { Block, Kind, State } from "./types.js" */
import { button, h, write } from "../board/dom.js";
import { store, stored, storedUnder } from "./local.js";

const CHANGES = ["ae-done", "storage"]; // the events for a change in this tab, and in another
/** @param {string} stop */
const isDone = (stop) => stored(`done ${stop}`) !== null;

/** @param {string[]} stops */
export function finish(stops, done = true) {
  for (const stop of stops) store(`done ${stop}`, done ? "1" : null);
  dispatchEvent(new Event(CHANGES[0]));
}

/**
 * The first prediction at a stop: "right 1", "wrong 0" or "skip"; or "again", while it is being asked anew.
 * @param {string} stop
 */
export const guess = (stop) => stored(`guess ${stop}`);

/**
 * @param {string} stop
 * @param {string | null} text
 */
export const keepGuess = (stop, text) => store(`guess ${stop}`, text);

/** @returns {State} */
export const guesses = () => Object.fromEntries(storedUnder("guess ").map((stop) => [stop, guess(stop) ?? ""]));

/**
 * Call `draw` whenever a stop changes, in any tab. Returns a function that stops listening.
 * @param {() => void} draw
 */
function follow(draw) {
  const listening = new AbortController();
  for (const change of CHANGES) addEventListener(change, draw, { signal: listening.signal });
  return () => listening.abort();
}

/**
 * Keep a tick on `element` while its stop is done.
 * @param {HTMLElement} element
 * @param {string} stop
 */
export function ticked(element, stop) {
  const draw = () => element.classList.toggle("ae-done", isDone(stop));
  draw();
  return follow(draw);
}

/** @type {Kind} */
export function done({ name = "" }) {
  finish([name]);
  return { element: h("span", { hidden: true }), show() {} };
}

/** @type {Kind} */
export function tally(first, context) {
  let block = first;
  /**
   * The stops that Clear removed, so that an accidental press can be undone.
   * @type {string[]}
   */
  let cleared = [];
  /** @type {State} */
  let clearedGuesses = {};
  /** @returns {[string, string, State][]} */
  const stops = () => block.stops;
  const finished = () => stops().flatMap(([stop]) => (isDone(stop) ? [stop] : []));

  const onward = h("a", { className: "ae-button ae-primary", "data-control": "resume" });
  const [bar, count] = [h("progress", { max: stops().length }), h("span")];
  const clear = button("", clearOrRestore, "ae-button ae-plain");
  const element = h("div", { className: "ae-row ae-tally" }, onward, h("label", {}, bar, count), clear);

  function clearOrRestore() {
    const restored = cleared;
    cleared = finished();
    if (cleared.length) clearedGuesses = guesses();
    for (const [stop, text] of Object.entries(clearedGuesses)) keepGuess(stop, cleared.length ? null : text);
    finish(cleared.length ? cleared : restored, !cleared.length);
  }

  function draw() {
    const { words } = block;
    const total = finished().length;
    const next = stops().find(([stop]) => !isDone(stop));
    const [, page, parameters] = next ?? stops()[0];
    write(onward, words[next ? (total ? "resume" : "start") : "review"]);
    onward.href = context.href(page, parameters);
    onward.onclick = (event) => context.follow(event, page, parameters);
    bar.value = total;
    write(count, words.count.replace("{done}", total));
    write(clear, total ? words.clear : words.restore);
    clear.hidden = !total && !cleared.length;
  }

  /** @param {Block} sent */
  function show(sent) {
    block = sent;
    draw();
  }
  return { element, show, close: follow(draw) };
}
