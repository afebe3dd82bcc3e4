// The progress file: ticks, predictions and the lab's code. Bringing one back only adds, so nothing is lost by it.
/** @import { Block, Kind, State } from "./types.js" */
import { button, h, save, write } from "../board/dom.js";
import { draft, earlierDrafts, keepDraft, keepEarlierDrafts, tasksWithDrafts } from "./drafts.js";
import { storedUnder } from "./local.js";
import { finish, guess, guesses, keepGuess } from "./path.js";

const [KIND, FORMAT] = ["attention-explorer progress", 1];

/** @typedef {{kind: string, format: number, done: string[], guesses?: State, code: Record<string, Drafts>}} Progress */
/** @typedef {{latest: string | null, earlier: string[]}} Drafts */

/** @returns {Progress} */
function progress() {
  const drafts = tasksWithDrafts().map((task) => [task, { latest: draft(task), earlier: earlierDrafts(task) }]);
  return {
    kind: KIND,
    format: FORMAT,
    done: storedUnder("done "),
    guesses: guesses(),
    code: Object.fromEntries(drafts),
  };
}

/** @param {unknown} list */
const areTexts = (list) => Array.isArray(list) && list.every((x) => typeof x === "string");

/**
 * The file's progress, or else the name of the words that say why it has none.
 * @param {File} file
 * @returns {Promise<Progress | string>}
 */
async function read(file) {
  try {
    const found = file.size <= RULES.megabytes * 1e6 && JSON.parse(await file.text());
    if (found.kind === KIND && found.format > FORMAT) return "newer";
    const tasks = Object.entries(found.code);
    const isWhole = tasks.every(([task, x]) => /^\w+$/.test(task) && areTexts(x.earlier) && areTexts([x.latest ?? ""]));
    if (found.kind === KIND && areTexts(found.done) && areTexts(Object.values(found.guesses ?? {})) && isWhole)
      return found;
  } catch {}
  return "not_progress";
}

/**
 * Add the file's progress to this browser's. True if a task here had other code, which stays in its editor.
 * @param {Progress} saved
 */
function bringBack({ done, guesses: predicted = {}, code }) {
  for (const [stop, text] of Object.entries(predicted)) keepGuess(stop, guess(stop) ?? text);
  finish(done);
  let differs = false;
  for (const [task, { latest = null, earlier }] of Object.entries(code)) {
    const shown = draft(task) ?? latest;
    differs ||= latest !== null && latest !== shown;
    const others = new Set([latest, ...earlierDrafts(task), ...earlier]);
    keepDraft(task, shown);
    keepEarlierDrafts(
      task,
      [...others].filter((text) => text !== null).filter((text) => text !== shown),
    );
  }
  return differs;
}

/** @type {Kind} */
export function backup(first) {
  let { words } = first;
  const saver = button("", () => save("attention-progress.json", new Blob([JSON.stringify(progress(), null, 1)])));
  const [input, caption] = [h("input", { type: "file" }), h("span")];
  const outcome = h("span", { className: "ae-note", role: "status" });
  const opener = h("label", { className: "ae-button ae-upload" }, input, caption);

  input.onchange = async () => {
    const [file] = input.files ?? [];
    input.value = ""; // or the same file could not be chosen again
    if (!file) return;
    const saved = await read(file);
    if (typeof saved === "string") return write(outcome, words[saved]);
    const opened = words.opened
      .replace("{ticks}", saved.done.length)
      .replace("{tasks}", Object.keys(saved.code).length);
    write(outcome, bringBack(saved) ? `${opened} ${words.kept}` : opened);
  };

  /** @param {Block} block */
  function show(block) {
    if (block.words.save !== words.save) write(outcome, "");
    ({ words } = block);
    write(saver, words.save);
    write(caption, words.open);
  }
  return { element: h("div", { className: "ae-row", "data-control": "backup" }, saver, opener, outcome), show };
}
