// Native controls that hold no state: each shows what it is told, and reports what the reader did.
import { fill, h, write } from "./dom.js";

let groups = 0;

/**
 * @param {string} name
 * @param {(on: boolean) => void} report
 */
export function toggle(name, report, role = "switch") {
  const input = h("input", {
    type: "checkbox",
    role,
    name,
    autocomplete: "off",
    onchange: () => report(input.checked),
  });
  const text = h("span");
  const element = h("label", { className: `ae-${role}`, "data-control": name }, input, text);
  /**
   * @param {string} label
   * @param {boolean} on
   */
  const show = (label, on, offered = true) => {
    write(text, label);
    input.checked = on;
    element.hidden = !offered;
  };
  return { element, show };
}

/**
 * @param {string} name
 * @param {(value: string) => void} report
 */
export function segments(name, report, labelled = false) {
  const group = `ae-${name}-${groups++}`;
  const caption = h("span", { className: "ae-caption", hidden: !labelled });
  const choices = h("div", { className: "ae-segments", role: "radiogroup" });
  const element = h("div", { className: "ae-field", "data-control": name }, caption, choices);
  let listed = "";
  /**
   * @param {string} label
   * @param {string[][]} options Each a value and its name.
   * @param {string} chosen
   */
  const show = (label, options, chosen, offered = true) => {
    element.hidden = !offered;
    write(caption, label);
    choices.setAttribute("aria-label", label);
    const values = options.map(([value]) => value);
    if (listed !== values.join()) {
      listed = values.join();
      /** @param {string} value */
      const radio = (value) =>
        h("input", { type: "radio", name: group, value, autocomplete: "off", onchange: () => report(value) });
      fill(choices, ...values.map((value) => h("label", {}, radio(value), h("span"))));
    }
    for (const [index, input] of [...choices.querySelectorAll("input")].entries()) {
      input.checked = input.value === chosen;
      write(/** @type {Element} */ (input.nextElementSibling), options[index][1]);
    }
  };
  return { element, show };
}

/**
 * @param {string} name
 * @param {(value: string) => void} report
 */
export function menu(name, report) {
  const caption = h("span", { className: "ae-caption" });
  const select = h("select", { onchange: () => report(select.value) });
  const element = h("label", { className: "ae-field", "data-control": name }, caption, select);
  let listed = "";
  /**
   * @param {string} label
   * @param {string[][]} options Each a value and its name.
   * @param {string} chosen
   */
  const show = (label, options, chosen, offered = true) => {
    element.hidden = !offered;
    write(caption, label);
    if (listed !== JSON.stringify(options)) {
      listed = JSON.stringify(options);
      fill(select, ...options.map(([value, text]) => new Option(text, value)));
    }
    if (select.value !== chosen) select.value = chosen;
  };
  return { element, show };
}

/**
 * @param {string} name
 * @param {(value: string) => void} report
 */
export function slider(name, report) {
  const [caption, shown] = [h("span", { className: "ae-caption" }), h("b", { "aria-hidden": true })];
  const input = h("input", { type: "range", min: 0, step: 1, autocomplete: "off" });
  const element = h("label", { className: "ae-field ae-slider", "data-control": name }, caption, shown, input);
  /**
   * @param {string} label
   * @param {string[][]} options Each a value and its name.
   * @param {string} chosen
   */
  const show = (label, options, chosen) => {
    const index = Math.max(
      options.findIndex(([value]) => value === chosen),
      0,
    );
    write(caption, label);
    write(shown, options[index][1]);
    Object.assign(input, { max: options.length - 1, value: index, ariaValueText: options[index][1] });
    input.oninput = () => report(options[input.valueAsNumber][0]);
  };
  return { element, show };
}

/**
 * @param {string} name
 * @param {number} min
 * @param {number} max
 * @param {(value: number) => void} report
 */
export function counter(name, min, max, report) {
  const caption = h("span", { className: "ae-caption" });
  const input = h("input", { type: "number", min, max, step: 1, required: true, autocomplete: "off" });
  const element = h("label", { className: "ae-field", "data-control": name }, caption, input);
  let value = min;
  let typing = false; // a half-typed number must not be overwritten
  input.oninput = (event) => {
    typing = event instanceof InputEvent && Boolean(event.inputType);
    if (input.validity.valid) report(input.valueAsNumber);
  };
  input.onchange = () => {
    typing = false;
    if (!input.validity.valid && input.value) report(Math.max(min, Math.min(Math.round(input.valueAsNumber), max)));
    input.valueAsNumber = value;
  };
  /**
   * @param {string} label
   * @param {number} shown
   */
  const show = (label, shown, offered = true) => {
    element.hidden = !offered;
    write(caption, label);
    value = shown;
    if (!typing) input.valueAsNumber = shown;
  };
  return { element, show };
}

/**
 * @param {string} name
 * @param {() => void} report
 */
export function action(name, report) {
  const element = h("button", { type: "button", className: "ae-button", "data-control": name, onclick: report });
  /**
   * @param {string} label
   * @param {boolean} [expanded]
   */
  const show = (label, offered = true, expanded = undefined) => {
    write(element, label);
    element.hidden = !offered;
    if (expanded !== undefined) element.setAttribute("aria-expanded", String(expanded));
  };
  return { element, show };
}
