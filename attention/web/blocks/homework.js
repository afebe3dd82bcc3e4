// Homework's own blocks: a code or a link to pass on, and the copy of a student's work that outlasts the tab.
/** @import { Block, Kind } from "./types.js" */
import { button, fill, h } from "../board/dom.js";
import { showQr } from "../board/qr.js";
import { copier } from "../board/share.js";
import { isLocal } from "../board/view.js";
import { store, stored } from "./local.js";
import { isLink } from "./session.js";

/**
 * Draws a Line, or an Address.
 * @type {Kind}
 */
export function passedOn({ name = "" }, context) {
  const element = h("div", { className: "ae-group ae-stack", "data-control": name });
  let shown = "";
  /** @param {Block} block */
  function show(block) {
    const { t } = context;
    const text = block.text ?? context.href(block.page, block.parameters);
    if (shown === t.lang + text) return;
    const qr = button(t("present.qr"), () => showQr(element, t, text, (want) => context.session.file(want)));
    fill(
      element,
      h("pre", { className: "ae-text ae-link", tabIndex: 0 }, text),
      h("div", { className: "ae-group ae-row" }, copier(context, t("share.copy"), text), block.page && qr),
      block.page && isLocal(text) && h("p", { className: "ae-note" }, t("share.only_here")),
    );
    // A new code appears under the button that made it, which on a phone is below the screen.
    if (!shown && !block.page && document.activeElement?.matches("[data-control=hand_in]")) {
      element.scrollIntoView({ block: "nearest" });
    }
    shown = t.lang + text;
  }
  return { element, show };
}

/**
 * The stored copy is the truth: it has every key that was pressed, in this tab or another.
 * @type {Kind}
 */
export function kept({ name = "" }, context) {
  /**
   * The copy that this block last read or wrote.
   * @type {{key?: string, copy?: string | null}}
   */
  let known = {};

  /** @param {Block} block */
  function show({ key, text, controls, chooser }) {
    const { session } = context;
    // The next reply may be for another key, which the later steps then belong to.
    if (session.outdated || session.pending.some((step) => step.name === chooser || isLink(step))) return;
    const steps = [...session.pending.map((step) => [step.name, step.value]), ...Object.entries(session.typing)];
    const unconfirmed = steps.filter(([control]) => controls.some((/** @type {string} */ x) => control.startsWith(x)));
    const latest = session.latest(name)?.slice(key.length + 1) ?? text;
    const [theirs, ours] = [stored(key), JSON.stringify({ text: latest, unconfirmed })];
    const isNews = theirs && theirs !== ours && (known.key !== key || known.copy !== theirs);
    known = { key, copy: isNews ? theirs : ours };
    if (!isNews) return store(key, ours);
    const copy = JSON.parse(theirs);
    const typing = { ...session.typing };
    session.act(name, `${key} ${copy.text}`);
    for (const [control, value] of [...copy.unconfirmed, ...unconfirmed]) session.act(control, value, "typed");
    Object.assign(session.typing, typing); // a step ends the typing in its field, which may still go on
  }
  return { element: h("span", { hidden: true }), show };
}
