// Keys for a keyboard or a clicker. Each changes the view, as a click on its control would.
/** @import { Board } from "./board.js" */
import { isComposing } from "./dom.js";
import { isQrOpen } from "./qr.js";
import { STAGES } from "./stages.js";

const TYPING = "textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [type=number])";
const FIELD = "select, input[type=number]";
const TAKES_ARROWS = `${FIELD}, .ae-long, .ae-heads`;
const PAUSE = 1500; // ms without another key, after which a field's value counts as entered

/**
 * On a projector the keys steer the board, so a field gives up the focus once it has its value.
 * @param {Board} board
 */
export function releaseFields(board) {
  let [timer, byKey] = [0, false];
  /** @param {Event} event */
  const release = ({ target }) =>
    board.projected && target instanceof HTMLElement && target.matches(FIELD) && target.blur();
  /** @param {Event} event */
  const releaseSoon = (event) => {
    clearTimeout(timer);
    timer = setTimeout(release, PAUSE, event);
  };
  board.root.addEventListener("pointerdown", () => {
    byKey = false;
    clearTimeout(timer);
  });
  board.root.addEventListener("keydown", (event) => {
    byKey = true;
    if (!(event.target instanceof HTMLInputElement)) return; // an open menu must stay open
    if (event.key === "Enter" && !isComposing(event)) release(event);
    else releaseSoon(event);
  });
  board.root.addEventListener("input", releaseSoon);
  board.root.addEventListener("change", (event) => byKey || release(event)); // an arrow key may be pressed again
}

/**
 * @param {KeyboardEvent} event
 * @param {Board} board
 */
export function onKey(event, board) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event) || !(target instanceof Element)) return;
  if (!board.sentence || !board.root.clientWidth || isQrOpen()) return;
  const action = actionFor(event.key.toLowerCase(), target, board);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

/**
 * @param {string} key
 * @param {Element} target
 * @param {Board} board
 * @returns {(() => void) | false | undefined}
 */
function actionFor(key, target, board) {
  const { view, host, sentence, projected } = board;
  const stages = sentence?.payload.stages ?? [];
  if (key === "escape") {
    if (view.menu) return () => board.set({ menu: "" });
    return view.present && !host.slide && (() => board.set({ present: false }));
  }
  // On a projector the keys work wherever the focus is. Otherwise they belong to the page until the board has it.
  const ours = projected || board.root.contains(target) || (view.hide && target === document.body);
  if (!ours || target.closest(TYPING)) return;

  /** @param {string | undefined} stage */
  const toStage = (stage) => () => stage && stages.includes(stage) && board.set({ stage });
  const page = { pageup: -1, pagedown: 1 }[key];
  if (page) return view.present && !host.slide && toStage(stages[stages.indexOf(view.stage) + page]);
  if (target.closest(TAKES_ARROWS) && (key.startsWith("arrow") || target.closest("select") || /^\d$/.test(key))) return;

  const step = { arrowup: -1, arrowleft: -1, arrowdown: 1, arrowright: 1 }[key];
  if (step) return (projected || Boolean(target.closest(".ae-frame, .ae-line"))) && (() => board.step(step));
  if (/^\d$/.test(key)) return toStage(Object.keys(STAGES)[Number(key)]);
  return {
    m: sentence?.computed && (() => board.set({ mask: view.mask === "none" ? view.variant : "none" })),
    s: sentence?.computed && (() => board.set({ scale: !view.scale })),
    h: () => board.set({ hide: !view.hide }),
    r: () => board.reveal(),
  }[key];
}
