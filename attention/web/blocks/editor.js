// The code editor: prism-code-editor, which colours a plain textarea, so that a phone's keyboard works as usual.
// site/editor.py lists its modules.
import { h, isComposing } from "../board/dom.js";
import { released } from "./press.js";

const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const style = h("style");

/**
 * @param {string} address Of its modules.
 * @param {HTMLElement} parent
 * @param {{value: string, edited: (code: string) => void, run: () => void, leave: () => void}} owner
 */
export async function openEditor(address, parent, { value, edited, run, leave }) {
  const library = await import(address);
  await released();
  style.textContent = library.styles;
  document.head.append(style);
  // Brackets are not closed automatically, because a closing one that appears unasked confuses a beginner.
  const commands = library.editorCommands({ ...library.defaultKeymap, "Mod+Enter": () => run() ?? true }, []);
  const options = { language: "python", tabSize: 4, wordWrap: true, value };
  const editor = library.createEditor(parent, options, commands, library.editHistory());
  /** @type {HTMLTextAreaElement} */
  const textarea = editor.textarea;
  textarea.setAttribute("autocorrect", "off");
  editor.on("update", edited);

  // Tab passes through until the visitor begins to edit. From then on it indents, and Escape leads out.
  textarea.addEventListener("blur", () => library.setIgnoreTab(true));
  textarea.addEventListener("click", () => library.setIgnoreTab(false));
  textarea.addEventListener("input", () => library.setIgnoreTab(false));
  textarea.addEventListener("keydown", ({ key }) => [...MODIFIERS, "Tab"].includes(key) || library.setIgnoreTab(false));
  editor.keyCommandMap.Escape = () => leave();
  // The library would take the Enter that ends a composition for a new line.
  parent.addEventListener("keydown", (event) => isComposing(event) && event.stopPropagation(), true);
  library.setIgnoreTab(true);

  return {
    textarea,
    /**
     * Replace the text without adding a step to undo.
     * @param {string} code
     */
    load: (code) => code !== editor.value && editor.setOptions({ value: code }),
    /** @param {boolean} less */
    indent(less) {
      const [start, end] = editor.getSelection();
      if (less || start < end || editor.value.slice(0, start).split("\n").at(-1).trim()) {
        library.indentSelectedLines(editor, less);
      } else library.insertTab(editor, start);
    },
    /** @param {number | null} number Counted from 1. */
    mark(number) {
      for (const [index, line] of [...editor.lines].entries()) line.classList.toggle("ae-raised", index === number);
    },
  };
}
