// The one way in which the board, a lesson and a slide are made to fit. Sizes follow the screen in the style sheets,
// and never go under a floor. What still does not fit is left out, the least important first.

/** @param {Element} box */
export const isTooWide = (box) => box.scrollWidth > box.clientWidth + 1;

/** @param {Element} box */
export const isTooTall = (box) => box.scrollHeight > box.clientHeight + 1;

/**
 * Take each step in turn, for as long as something spills.
 * @param {() => boolean} spills
 * @param {(() => void)[]} steps
 */
export function showLess(spills, steps) {
  for (const step of steps) {
    if (!spills()) return;
    step();
  }
}

/**
 * A step that names a part in `data-less`, by which the style sheets hide it or make it smaller.
 * @param {HTMLElement} element
 * @param {string} part
 */
export const without = (element, part) => () => {
  element.dataset.less = `${element.dataset.less ?? ""} ${part}`.trim();
};
