// plotly.js may come after the page. Until then each figure shows a progress bar, and the rest of the page works.
import { fill, h } from "./dom.js";

const RETRY = 2000; // ms

/**
 * The latest figure of each element that is waiting.
 * @type {Map<HTMLElement, [object[], object, object]>}
 */
const waiting = new Map();
/** @type {Promise<unknown> | undefined} */
let loading;

/**
 * @param {string} src
 * @returns {Promise<unknown>}
 */
const script = (src) =>
  new Promise((onload) => {
    const onerror = () => setTimeout(() => onload(script(src)), RETRY);
    document.head.append(h("script", { src, onload, onerror }));
  });

/** @param {string} src */
export function loadPlotly(src) {
  loading ??= script(src).then(async () => {
    await new Promise((resolve) => setTimeout(resolve)); // first answer the taps that were made while it was read
    for (const [element, figure] of waiting) {
      fill(element);
      Plotly.react(element, ...figure);
    }
    waiting.clear();
  });
  return loading;
}

/**
 * @param {HTMLElement} element
 * @param {[object[], object, object]} figure The data, the layout and the configuration.
 */
export function drawFigure(element, ...figure) {
  if ("Plotly" in window && !waiting.has(element)) return Plotly.react(element, ...figure);
  if (!waiting.has(element)) fill(element, h("progress"));
  waiting.set(element, figure);
}

/** @param {HTMLElement} element */
export function clearFigure(element) {
  waiting.delete(element);
  if ("Plotly" in window) Plotly.purge(element);
}

/** @type {typeof Plotly.toImage} */
export async function imageOf(figure, options) {
  await loading;
  return Plotly.toImage(figure, options);
}
