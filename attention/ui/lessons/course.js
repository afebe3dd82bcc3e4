// What the course needs of the browser: a new experiment starts at the top, and Present has keys.

/** @type {Record<string, string>} The key of the Streamlit button that each keyboard key presses. */
const BUTTONS = { Escape: "leave", PageDown: "next", PageUp: "previous" };

/** @param {KeyboardEvent} event */
function press(event) {
  const button = document.querySelector(`.st-key-course_${BUTTONS[event.key]} button`);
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
