// The blocks that a visitor operates. Each shows what the visitor last entered, or else the value that Python sent.
/** @import { Block, Context, Kind } from "./types.js" */
import { button, h, save, write } from "../board/dom.js";
import { action, counter, menu, segments, slider, toggle } from "../board/inputs.js";
import { finish, ticked } from "./path.js";

/**
 * @param {Block} block
 * @param {Context} context
 * @returns {string}
 */
const shownValue = ({ name = "", value }, { session }) => session.latest(name) ?? value;

/**
 * The value of a quiet control, which is one that the browser handles without a request.
 * @param {string} name
 * @param {Context} context
 */
export const quietValue = (name, { session }) => session.latest(name) ?? session.state[name];

/** @type {Kind} */
export function choice({ name = "", style, quiet }, context) {
  const kind = quiet ? "quiet" : style === "slider" ? "sliding" : undefined;
  /** @param {string} value */
  const report = (value) => context.session.act(name, value, kind);
  const input = style === "menu" ? menu(name, report) : (style === "slider" ? slider : segments)(name, report, true);
  input.element.classList.toggle("ae-list", style === "list");
  /** @param {Block} block */
  function show(block) {
    const value = (quiet && quietValue(name, context)) || shownValue(block, context);
    const prompt = style === "menu" && block.value === "" ? [["", block.label]] : [];
    input.element.classList.toggle("ae-unlabelled", !block.labelled);
    input.show(block.label, [...prompt, ...block.options], value);
  }
  return { element: input.element, show };
}

/** @type {Kind} */
export function switcher({ name = "", style }, context) {
  if (style === "expander") {
    const isOpen = () => quietValue(name, context) === "1";
    const { element, show } = action(name, () => context.session.act(name, isOpen() ? "0" : "1", "quiet"));
    element.classList.add("ae-expander");
    return { element, show: ({ label }) => show(label, true, isOpen()) };
  }
  const { element, show } = toggle(name, (on) => context.session.act(name, on ? "1" : "0"), style);
  return {
    element,
    show(block) {
      show(block.label, shownValue(block, context) === "1");
      element.title = block.help;
    },
  };
}

/** @type {Kind} */
export function numeral({ name = "", least, most }, context) {
  const { element, show } = counter(name, least, most, (value) => context.session.act(name, String(value), "sliding"));
  return { element, show: (block) => show(block.label, Number(shownValue(block, context))) };
}

/** @type {Kind} */
export function push({ name = "", style }, context) {
  const element = button("", () => {}, `ae-button ae-${style || "usual"}`);
  element.dataset.control = name;
  /** @param {Block} block */
  function show(block) {
    const { label, value, up_to: last, wraps, resets, enabled } = block;
    write(element, label);
    element.ariaDisabled = String(!enabled); // unlike `disabled`, this keeps the keyboard's focus
    element.onclick = () => {
      if (!enabled && !context.session.busy) return; // a step that is on its way may enable it
      const next = Number(shownValue(block, context) || 0) + 1;
      for (const other of resets) context.session.act(other, "");
      context.session.act(name, last === null ? value : String(next <= last ? next : wraps ? 0 : last));
    };
  }
  return { element, show };
}

/** @type {Kind} */
export function undo(_, context) {
  const ways = /** @type {const} */ (["undo", "redo"]);
  const actions = ways.map((way) => action(way, () => context.session.act(way, "", way)));
  /** @param {Block} block */
  function show(block) {
    const { history, busy, typing } = context.session;
    const isChanging = busy || Object.keys(typing).length > 0;
    for (const [index, way] of ways.entries()) {
      actions[index].show(block[way]);
      actions[index].element.ariaDisabled = String(!history[way].length && !isChanging);
    }
  }
  return { element: h("div", { className: "ae-undo" }, ...actions.map((x) => x.element)), show };
}

/** @type {Kind} */
export function link({ name = "", style, stop }, context) {
  const element = h("a", { className: style ? `ae-button ae-${style}` : "", "data-control": name });
  if (style === "here") element.ariaCurrent = "step";
  /** @param {Block} block */
  function show({ label, page, parameters, finishes }) {
    write(element, label);
    element.href = context.href(page, parameters ?? {});
    element.onclick = (event) => {
      if (finishes) finish([finishes]);
      context.follow(event, page, parameters ?? undefined);
    };
  }
  return { element, show, close: stop ? ticked(element, stop) : undefined };
}

/** @type {Kind} */
export function download({ name = "" }, context) {
  const { element, show } = action(name, async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    const file = await context.session.file(name);
    element.ariaBusy = "false";
    if (file) save(file.name, new Blob([Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0))]));
  });
  return { element, show: ({ label }) => show(label) };
}
