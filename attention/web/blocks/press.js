// A click is lost if its target moves or is replaced between the press and the release. So whatever would change
// the page unasked, such as the reply to the field that this very press has left, waits for the release.

/** Controls that are exempt: they answer while they are held, or open a menu that hides the release from the page. */
const HELD = "select, [type=range], [type=number], .ae-pad";

/** @type {Promise<unknown> | undefined} */
let pressed;

export function watchPresses() {
  let release = () => {};
  /** @param {PointerEvent} event */
  function press({ target, button }) {
    release();
    if (button !== 0 || (target instanceof Element && target.closest(HELD))) return;
    pressed = new Promise((resolve) => {
      release = () => {
        pressed = undefined;
        setTimeout(resolve); // after the click, and after the change that it makes to a checkbox
      };
    });
  }
  addEventListener("pointerdown", press, true);
  for (const end of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(end, () => release(), true);
  // A release is not heard if another window has taken the pointer meanwhile.
  addEventListener("pointermove", ({ buttons }) => buttons || release(), true);
  addEventListener("blur", () => release());
}

export async function released() {
  while (pressed) await pressed;
}
