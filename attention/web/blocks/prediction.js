// Predict first. On a page the browser keeps each first choice; a slide reads and writes none of that.
/** @import { Block, Context, Kind, Step } from "./types.js" */
import { button, fill, h, write } from "../board/dom.js";
import { toggle } from "../board/inputs.js";
import { quietValue } from "./controls.js";
import { store, stored } from "./local.js";
import { guess, keepGuess } from "./path.js";
import { isLink } from "./session.js";

const [NAME, SKIP, AGAIN] = ["predict", "skip", "again"];
const OFF = "no predictions";
const LETTERS = "ABCD";
let groups = 0;

/**
 * The number of the choice that was made, "skip", or nothing while the question waits.
 * @param {Block} block
 * @param {Context} context
 */
function outcome({ stop }, context) {
  const now = quietValue(NAME, context) ?? "";
  if (!stop) return now || (document.documentElement.dataset.layout === "paper" ? SKIP : "");
  const [verdict, first] = guess(stop)?.split(" ") ?? [];
  if (verdict === AGAIN) return "";
  return now || (first ?? verdict) || (stored(OFF) ? SKIP : "");
}

/**
 * A group's blocks, less those that a waiting question covers.
 * @param {Block[]} blocks
 * @param {Context} context
 */
export function uncovered(blocks, context) {
  const at = blocks.findIndex(({ kind }) => kind === "Prediction");
  return at < 0 || outcome(blocks[at], context) ? blocks : blocks.slice(0, at + 1);
}

/**
 * A link that sets one of an experiment's controls was made to show its picture, so it skips the question.
 * @param {Step[]} sent The steps that these blocks answer.
 * @param {Block[]} blocks
 * @param {Context} context
 */
export function skipIfLinked(sent, blocks, { session }) {
  /** @type {(blocks: Block[]) => Block[]} */
  const within = (some) => some.flatMap((block) => [block, ...within(block.blocks ?? [])]);
  const last = sent.at(-1);
  const link = new URLSearchParams(last && isLink(last) ? last.value : "");
  const parts = within(within(blocks).find((x) => x.name?.startsWith("experiment "))?.blocks ?? []);
  if (!link.get(NAME) && parts.some((x) => "value" in x && link.has(x.name ?? ""))) session.act(NAME, SKIP, "quiet");
}

/** @type {Kind} */
export function prediction(first, context) {
  let block = first;
  let listed = "";
  const group = `ae-predict-${groups++}`;
  const question = h("p");
  const choices = h("div", { className: "ae-choices", role: "radiogroup", "data-control": NAME });
  const reply = h("p", { className: "ae-reply", role: "status", tabIndex: -1 });
  const skip = button("", () => choose(SKIP), "ae-button ae-plain");
  const off = button("", stopAsking, "ae-button ae-plain");
  skip.dataset.control = "reveal";
  const ways = h("div", { className: "ae-row" }, skip, off);
  const element = h("div", { className: "ae-output ae-words ae-predict" }, question, choices, ways, reply);

  /** @param {string} value */
  function choose(value) {
    const isFirst = block.stop && [null, AGAIN].includes(guess(block.stop));
    const verdict = Number(value) === block.right ? "right" : "wrong";
    if (isFirst) keepGuess(block.stop, value === SKIP ? SKIP : `${verdict} ${value}`);
    // On a slide, Reveal shows the right choice.
    context.session.act(NAME, value === SKIP && !block.stop ? String(block.right) : value, "quiet");
    if (ways.contains(document.activeElement)) reply.focus({ preventScroll: true }); // its button is about to go
  }

  function stopAsking() {
    store(OFF, "1");
    if (guess(block.stop) === AGAIN) keepGuess(block.stop, SKIP);
    context.session.act(NAME, SKIP, "quiet");
  }

  function list() {
    question.innerHTML = block.question;
    choices.ariaLabel = block.words.label;
    const labels = block.choices.map((/** @type {string[]} */ [html], /** @type {number} */ i) => {
      const input = h("input", { type: "radio", name: group, value: String(i), onchange: () => choose(String(i)) });
      return h(
        "label",
        {},
        input,
        !block.stop && h("b", {}, LETTERS[i]),
        Object.assign(h("span"), { innerHTML: html }),
      );
    });
    fill(choices, ...labels);
    write(skip, block.stop ? block.words.skip : block.words.reveal);
    write(off, block.words.off);
    off.hidden = !block.stop;
  }

  /**
   * On a slide the choices make room for the picture, so the line names the one that was made.
   * @param {number} chosen
   */
  function replyTo(chosen) {
    const [choice, line] = block.choices[chosen];
    const verdict = block.words[chosen === block.right ? "right" : "wrong"];
    return block.stop ? `<b>${verdict}</b> ${line}` : `<b>${LETTERS[chosen]}. ${choice}</b> → ${verdict} ${line}`;
  }

  /** @param {Block} sent */
  function show(sent) {
    block = sent;
    const value = outcome(block, context);
    const content = JSON.stringify([block.question, block.choices, block.stop, block.words]);
    if (listed !== content) list();
    listed = content;
    const chosen = /^\d$/.test(value) && value in block.choices ? Number(value) : undefined;
    for (const [i, input] of [...choices.querySelectorAll("input")].entries()) input.checked = i === chosen;
    element.dataset.outcome = !value
      ? "waiting"
      : chosen === undefined
        ? SKIP
        : chosen === block.right
          ? "right"
          : "wrong";
    choices.hidden = Boolean(value) && (chosen === undefined || !block.stop);
    ways.hidden = Boolean(value);
    const html = chosen === undefined ? "" : replyTo(chosen);
    if (reply.dataset.html !== html) Object.assign(reply, { innerHTML: html }).dataset.html = html;
  }
  return { element, show };
}

/** @type {Kind} */
export function asking() {
  const { element, show } = toggle("asking", (on) => store(OFF, on ? null : "1"), "checkbox");
  return { element, show: ({ label }) => show(label, !stored(OFF)) };
}

/** @type {Kind} */
export function missed(_, context) {
  const element = h("div", { className: "ae-group ae-box", "data-control": "missed" });
  let shown = "";

  /** @param {[string, string, Record<string, string>]} stop */
  function again([stop, question, parameters]) {
    /** @param {MouseEvent} event */
    function onclick(event) {
      keepGuess(stop, AGAIN);
      context.follow(event, "learn", parameters);
    }
    return h("a", { href: context.href("learn", parameters), onclick }, question);
  }

  /** @param {Block} block */
  function show({ stops, heading }) {
    const wrong = stops.filter((/** @type {string[]} */ [stop]) => /^(wrong|again)/.test(guess(stop) ?? ""));
    element.hidden = !wrong.length;
    if (shown !== JSON.stringify(wrong)) fill(element, h("b", {}, heading), ...wrong.map(again));
    shown = JSON.stringify(wrong);
  }
  return { element, show };
}
