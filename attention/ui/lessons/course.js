// What the course needs of the browser: a new experiment starts at the top, and Present has keys.

/** @type {Record<string, string | undefined>} What each key presses. */
const BUTTONS = {
  escape: ".st-key-course_leave button",
  pagedown: ".st-key-course_next button",
  pageup: ".st-key-course_previous button",
  r: '[class*="st-key-solution_"] summary',
};

/** @param {KeyboardEvent} event */
function press(event) {
  const selector = BUTTONS[event.key.toLowerCase()];
  const button = selector && document.querySelector(selector);
  if (!(button instanceof HTMLElement) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation(); // a slider that has the focus would take PageDown for itself
  button.click();
}

/** @param {{data: {place: string, present: boolean}, parentElement: HTMLElement}} component */
export default function ({ data, parentElement }) {
  if (parentElement.dataset.place !== data.place) parentElement.closest("[data-testid=stMain]")?.scrollTo(0, 0);
  parentElement.dataset.place = data.place;
  const stop = () => window.removeEventListener("keydown", press, true);
  if (data.present) window.addEventListener("keydown", press, true);
  else stop();
  return stop;
}
