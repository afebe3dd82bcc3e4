// One sentence that says what the board shows, and a tour that takes its place for those who ask.
/** @import { Block, Kind } from "./types.js" */
import { button, fill, h } from "../board/dom.js";
import { quietValue } from "./controls.js";

/**
 * The tour. Each step ends when the visitor has used the control of that name.
 * @type {Kind}
 */
export function tour(first, context) {
  const element = h("div", { className: "ae-tour", "aria-live": "polite", "data-control": "tour" });
  let block = first;
  let at = -1;
  /**
   * The control's value when its step began.
   * @type {string | undefined}
   */
  let before;
  let drawn = "";

  /** @param {number} step */
  function go(step) {
    const [name] = block.steps[step] ?? [];
    const hadFocus = element.contains(document.activeElement);
    [at, before] = [step, name && quietValue(name, context)];
    document.body.dataset.tour = name ?? "";
    draw();
    if (hadFocus) /** @type {HTMLElement} */ (element.querySelector("a, button")).focus();
    if (name) document.querySelector(`[data-control=${name}]`)?.scrollIntoView({ block: "nearest" });
  }

  function draw() {
    const { about, steps, words } = block;
    if (drawn === [at, about].join()) return;
    drawn = [at, about].join();
    element.classList.toggle("ae-touring", at >= 0);
    if (at < 0)
      return fill(
        element,
        `${about} `,
        button(words.start, () => go(0), "ae-button ae-plain"),
      );
    const leave = button(words.leave, () => go(-1), "ae-button ae-plain");
    if (at < steps.length) {
      const count = h("b", {}, `${at + 1}/${steps.length} `);
      return fill(
        element,
        h("span", {}, count, steps[at][2]),
        button(words.skip, () => go(at + 1)),
        leave,
      );
    }
    /** @param {MouseEvent} event */
    const onclick = (event) => context.follow(event, "learn", block.onward);
    const onward = h(
      "a",
      { className: "ae-button ae-primary", href: context.href("learn", block.onward), onclick },
      words.onward,
    );
    fill(element, h("span", {}, words.end), onward, leave);
  }

  /** @param {Block} sent */
  function show(sent) {
    block = sent;
    const [name, wanted] = block.steps[at] ?? [];
    const now = name && quietValue(name, context);
    if (name && now !== before && (!wanted || now === wanted)) go(at + 1);
    draw();
  }
  return { element, show, close: () => delete document.body.dataset.tour };
}
