// The student's code for each of the lab's tasks. It is no part of a page's state, which goes into requests and links.
import { hasUnsaved, store, stored, storedUnder } from "./local.js";

const ASIDE = " aside";

/**
 * The code in the task's editor, or null while that is the starter, which follows the language.
 * @param {string} task
 */
export const draft = (task) => stored(`code ${task}`);

/**
 * The task's earlier drafts, latest first.
 * @param {string} task
 * @returns {string[]}
 */
export const earlierDrafts = (task) => JSON.parse(draft(task + ASIDE) ?? "[]");

export const tasksWithDrafts = () => [...new Set(storedUnder("code ").map((key) => key.replace(ASIDE, "")))];

/**
 * @param {string} task
 * @param {string | null} code
 */
export function keepDraft(task, code) {
  store(`code ${task}`, code);
  if (hasUnsaved("code ")) addEventListener("beforeunload", askFirst);
}

/**
 * @param {string} task
 * @param {string[]} drafts
 */
export const keepEarlierDrafts = (task, drafts) =>
  keepDraft(task + ASIDE, drafts.length ? JSON.stringify(drafts) : null);

/** @param {Event} event */
function askFirst(event) {
  if (hasUnsaved("code ")) event.preventDefault();
}
