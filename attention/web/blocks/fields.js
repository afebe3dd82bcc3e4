// The blocks that take text and files. Typed text is stored at every key, and sent on Enter or when the field is left.
/** @import { Block, Context, Kind } from "./types.js" */
import { h, isComposing, write } from "../board/dom.js";
import { released } from "./press.js";

const MOST_BYTES = RULES.megabytes * 2 ** 20;

/** @param {Context} context */
const tooLarge = ({ t }) => t("error.too_large", { limit: RULES.megabytes });

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {Context} context
 * @param {HTMLElement} refusal
 */
function typed(input, context, refusal) {
  let [name, confirmed] = ["", ""];
  const isRefused = () => input.value.length > MOST_BYTES;
  const send = () => {
    const { session } = context;
    if (!(name in session.typing)) return;
    const isNews = input.value !== confirmed || session.busy;
    if (isNews) session.act(name, input.value, "typed");
    else session.type(name, undefined);
  };
  input.oninput = () => {
    write(refusal, isRefused() ? tooLarge(context) : "");
    context.session.type(name, isRefused() ? undefined : input.value);
  };
  /**
   * On an iPhone, a tap on a button does not leave the field.
   * @param {Event} event
   */
  const sendBeforeButton = ({ target }) => target instanceof Element && target.closest("button") && send();
  input.addEventListener("focus", () => addEventListener("click", sendBeforeButton, true));
  input.onblur = () => {
    removeEventListener("click", sendBeforeButton, true);
    send();
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    if (input instanceof HTMLInputElement || event.ctrlKey || event.metaKey) send();
  };
  /**
   * Show Python's value, unless the visitor has a newer one.
   * @param {string} newName
   * @param {string} value
   */
  function show(newName, value) {
    if (newName !== name) send(); // the grid has changed under the cell that is being typed in
    [name, confirmed] = [newName, value];
    const latest = context.session.latest(name) ?? value;
    // Of a pasted block that is on its way, show the first cell.
    const shown = input.dataset.cell ? latest.split(/[\t\r\n]/, 1)[0] : latest;
    if (input.value === shown || isRefused()) return;
    // Keep the text selected: whoever has just entered a cell means to type over it, even if a reply changes it first.
    const isSelected =
      input.matches(":focus") && input.selectionStart === 0 && input.selectionEnd === input.value.length;
    input.value = shown;
    if (isSelected) input.select();
  }
  /** @param {string} text */
  const paste = (text) => context.session.act(name, text);
  /**
   * Move the input, keeping its focus and any half-typed text. Python's value is cleared.
   * @param {Element} parent
   */
  function moveTo(parent) {
    if (!(name in context.session.typing)) input.value = confirmed = "";
    const { onblur, selectionStart, selectionEnd } = input;
    input.onblur = null;
    parent.append(input);
    input.focus({ preventScroll: true });
    input.setSelectionRange(selectionStart, selectionEnd);
    input.onblur = onblur;
  }
  return { show, send, paste, moveTo };
}

const refusalLine = () => h("span", { className: "ae-notice ae-error", role: "alert" });
const PLAIN = { autocomplete: "off", autocapitalize: "off", spellcheck: false };

/** @type {Kind} */
export function field({ name = "", lines }, context) {
  const input = lines > 1 ? h("textarea", { rows: lines, ...PLAIN }) : h("input", { enterKeyHint: "go", ...PLAIN });
  const [caption, refusal] = [h("span", { className: "ae-caption" }), refusalLine()];
  const element = h("label", { className: "ae-field ae-typed", "data-control": name }, caption, input, refusal);
  const keeper = typed(input, context, refusal);
  /** @param {Block} block */
  function show({ label, value, placeholder, labelled }) {
    write(caption, label);
    element.classList.toggle("ae-unlabelled", !labelled);
    if (input.placeholder !== placeholder) input.placeholder = placeholder;
    keeper.show(name, value);
  }
  return { element, show, close: keeper.send };
}

/**
 * A file's name, a line break, and its bytes in base64.
 * @param {File} file
 * @returns {Promise<string>}
 */
const encoded = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    const name = file.name.replaceAll("\n", " ");
    reader.onloadend = () => resolve(`${name}\n${String(reader.result).split("base64,")[1] ?? ""}`);
    reader.readAsDataURL(file);
  });

/** @type {Kind} */
export function upload({ name = "", many }, context) {
  const [input, caption, refusal] = [h("input", { type: "file", multiple: many }), h("span"), refusalLine()];
  const picker = h("label", { className: "ae-button ae-upload" }, input, caption);
  const element = h("div", { "data-control": name }, picker, refusal);
  input.onchange = async () => {
    const [files, { session }] = [[...(input.files ?? [])], context];
    input.value = ""; // or the same file could not be chosen again
    if (!files.length) return;
    const isTooLarge = files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES;
    write(refusal, isTooLarge ? tooLarge(context) : "");
    if (isTooLarge) return;
    picker.ariaBusy = "true";
    const texts = await Promise.all(files.map(encoded));
    picker.ariaBusy = "false";
    session.act(name, texts.join("\n"));
  };
  return { element, show: ({ label }) => write(caption, label) };
}

/**
 * Add or remove children at the end, so that the cell being typed in stays.
 * @param {Element} parent
 * @param {number} count
 * @param {(index: number) => Element} make
 */
function keepChildren(parent, count, make) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
}

/** @param {HTMLElement | null} row */
const idOf = (row) => Number(row?.dataset.row);

/**
 * Give `body` a row for each of `ids`. A row keeps its element, so the focus stays with its token.
 * @param {HTMLTableSectionElement} body
 * @param {number[]} ids In ascending order.
 */
function keepRows(body, ids) {
  for (const row of [...body.rows]) if (!ids.includes(idOf(row))) row.remove();
  for (const [i, id] of ids.entries()) {
    const row = body.rows.item(i);
    if (idOf(row) !== id) body.insertBefore(h("tr", { "data-row": id }), row);
  }
}

/** @type {Kind} */
export function cells({ name = "", style }, context) {
  const isAnswer = style === "signed" || style === "unsigned";
  const [head, body, refusal] = [h("tr"), h("tbody"), refusalLine()];
  const table = h("table", {}, h("thead", {}, head), body);
  const element = h("div", { className: "ae-cells", "data-control": name }, h("div", {}, table), refusal);
  element.classList.toggle("ae-answer", isAnswer);
  /** @type {WeakMap<Element, ReturnType<typeof typed>>} */
  const keepers = new WeakMap();

  /**
   * Keep the focused cell when a reply removes it from the table, so that no keystroke is lost. It waits below the
   * table until it is left, and Python then shows its text as refused.
   * @param {number[]} ids Of the rows that stay.
   * @param {number} width
   */
  function spareFocused(ids, width) {
    const input = document.activeElement;
    if (!(input instanceof HTMLInputElement && body.contains(input))) return;
    if (ids.includes(idOf(input.closest("tr"))) && Number(input.closest("td")?.cellIndex) < width) return;
    keepers.get(input)?.moveTo(element);
    delete input.dataset.cell;
    Object.assign(input, { className: "ae-gone", ariaInvalid: "true", placeholder: " " });
    input.addEventListener("blur", () => released().then(() => input.remove()));
  }

  /** @param {number} j */
  function cell(j) {
    if (style !== "editor" && !j) return h("th", { scope: "row" });
    const input = h("input", { ...PLAIN, size: j ? 4 : 6, onfocus: () => input.select() });
    if (style === "unsigned") input.inputMode = "decimal";
    const keeper = typed(input, context, refusal);
    keepers.set(input, keeper);
    input.addEventListener("keydown", (event) => {
      const by = isComposing(event) ? 0 : { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      const row = input.closest("tr");
      if (row) body.rows[row.sectionRowIndex + by]?.cells[j].querySelector("input")?.focus();
      else input.blur(); // it has been taken out of the table
    });
    input.onpaste = (event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      // A leading blank counts: the number after it belongs to the next cell.
      const isBlock = /[\t\r\n]/.test(text.trimEnd()) || (isAnswer && /[\s[]/.test(text.trim()));
      if (!isBlock) return;
      event.preventDefault();
      write(refusal, text.length > MOST_BYTES ? tooLarge(context) : "");
      if (text.length <= MOST_BYTES) keeper.paste(text);
    };
    return h("td", {}, input);
  }

  /** @param {Block} block */
  function show({ label, rows, columns, corner: [top, left], marked, ids }) {
    const refused = new Set(marked.map(String));
    table.ariaLabel = label;
    keepChildren(head, columns.length, (j) => (columns[j] ? h("th", { scope: "col" }) : h("td")));
    for (const [j, heading] of columns.entries()) write(head.children[j], heading);
    const rowIds = ids ?? [...rows.keys()];
    spareFocused(rowIds, columns.length);
    keepRows(body, rowIds);
    for (const [i, texts] of /** @type {string[][]} */ (rows).entries()) {
      keepChildren(body.rows[i], texts.length, cell);
      for (const [j, holder] of [...body.rows[i].cells].entries()) {
        const input = holder.querySelector("input");
        if (!input) {
          write(holder, texts[j]);
          continue;
        }
        const place = [top + i, j && left + j];
        input.dataset.cell = [name, ...place].join(".");
        input.ariaLabel = [columns[0] || label, ...(j ? [texts[0], columns[j]] : [place[0]])].join(", ");
        if (j && !isAnswer) input.style.minWidth = `${Math.min(Math.max(texts[j].length, 4), 24) + 3}ch`;
        input.ariaInvalid = String(refused.has(String(place)));
        keepers.get(input)?.show([name, rowIds[i], place[1]].join("."), texts[j]);
      }
    }
  }

  function close() {
    for (const input of element.querySelectorAll("input")) keepers.get(input)?.send();
  }
  return { element, show, close };
}
