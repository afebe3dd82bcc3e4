// Elements are built, never parsed from text, so no token can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [properties] Names with a hyphen, and `role`, are set as attributes.
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else Object.assign(element, { [name]: value });
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 */
export function svg(tag, attributes = {}, text = "") {
  const element = /** @type {SVGElement} */ (document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  if (text) element.textContent = text;
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * Set an element's text. Unchanged text is left alone, which spares the browser a layout.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick, className = "ae-button") {
  return h("button", { type: "button", className, onclick }, label);
}

/**
 * Is this key the input method's? Safari ends a composition before it sends the Enter that ended it, and only the
 * key code tells.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * @param {string} name
 * @param {Blob | string} content A blob, or a data: address.
 */
export function save(name, content) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Split one of our formulas or headings into nodes, with Q, K and V in their colours.
 * @param {string} text
 */
export const coloured = (text) =>
  text
    .split(/(\b[qkv]\b|[QKV](?![a-z]))/)
    .map((part, index) => (index % 2 ? h("span", { className: `ae-${part.toLowerCase()}` }, part) : part));

/**
 * Copy text, also on plain http such as a classroom link, where there is no navigator.clipboard.
 * @param {string} text
 */
export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const focused = document.activeElement;
  const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  box.style.cssText = "position: fixed; top: 0; opacity: 0";
  (focused?.parentElement ?? document.body).append(box);
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  if (focused instanceof HTMLElement) focused.focus();
  if (!copied) throw new Error("copy refused");
}
