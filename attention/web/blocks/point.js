// A point to drag across a plane, or to move with the arrow keys. It snaps to a grid.
/** @import { Block, Kind } from "./types.js" */
import { h } from "../board/dom.js";
import { clamp, short } from "../board/numbers.js";

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/**
 * The point lies on the first figure among its blocks.
 * @type {Kind}
 */
export function point({ name = "", options, span: [low, high] }, context) {
  const element = h("div", { className: "ae-point", "data-control": name });
  const inside = context.renderer(element);
  const handle = h("div", { className: "ae-handle", role: "slider", tabIndex: 0 });
  const pad = h("div", { className: "ae-area ae-pad" }, handle);
  const stops = [...new Set(/** @type {string[][]} */ (options).map(([value]) => value.split(",")[0]))];
  const values = stops.map(Number);
  let at = [0, 0]; // indices into `stops`, across and up

  /** @param {number[]} to */
  function move(to) {
    const next = to.map((index) => clamp(index, 0, stops.length - 1));
    if (next.join() === at.join()) return;
    at = next;
    context.session.act(name, next.map((index) => stops[index]).join(), "sliding");
  }

  /** @param {PointerEvent} event */
  function drag({ clientX, clientY }) {
    const { left, bottom, width, height } = pad.getBoundingClientRect();
    const shares = [(clientX - left) / width, (bottom - clientY) / height];
    move(shares.map((share) => Math.round((low + share * (high - low) - values[0]) / (values[1] - values[0]))));
  }

  pad.onpointerdown = (event) => {
    event.preventDefault(); // or the press would take the focus from the handle again
    pad.setPointerCapture(event.pointerId);
    handle.focus({ preventScroll: true });
    drag(event);
  };
  pad.onpointermove = (event) => pad.hasPointerCapture(event.pointerId) && drag(event);
  handle.onkeydown = (event) => {
    const way = ARROWS[event.key];
    if (!way || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(at.map((index, axis) => index + way[axis]));
  };

  /** @param {Block} block */
  function show({ label, value, blocks }) {
    inside.show(blocks);
    if (!element.contains(pad)) element.querySelector(".ae-frame")?.append(pad);
    const chosen = /** @type {string} */ (context.session.latest(name) ?? value).split(",");
    at = chosen.map((stop) => stops.indexOf(stop));
    const [x, y] = chosen.map(Number);
    const percent = (/** @type {number} */ entry) => `${(100 * (entry - low)) / (high - low)}%`;
    Object.assign(handle.style, { left: percent(x), bottom: percent(y) });
    Object.assign(handle, { ariaLabel: label, ariaValueNow: x, ariaValueText: `[${short(x)}, ${short(y)}]` });
    Object.assign(handle, { ariaValueMin: values[0], ariaValueMax: values.at(-1) });
  }
  return { element, show, close: inside.close };
}
