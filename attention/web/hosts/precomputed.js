// The host that needs no Python: it looks a request up among the replies that course/precomputed.py worked out.
/** @import { Block, Changes, Reply, Request, State } from "../blocks/types.js" */
import { changed, isLink } from "../blocks/session.js";

/**
 * @typedef {Reply & {lang: string, when: State, state?: State, quiet: string[]}} Precomputed
 *
 * @typedef {object} Spelling How one page reads a link.
 * @property {string[]} place The names that go back to their defaults where a link is silent.
 * @property {State} usual A name with this value is as good as absent.
 * @property {Record<string, string>} [first] The example for a link that names none, by language.
 * @property {Record<string, Record<string, Changes>>} [steps] By name and value, those that do more than set it.
 */

/**
 * @param {State} state
 * @param {string[]} names
 */
const without = (state, names) => changed(state, Object.fromEntries(names.map((name) => [name, null])));

/**
 * The state after a request's steps. This is exact for the states that have a precomputed reply, and any other goes to
 * Python.
 * @param {Request} request
 * @param {Spelling} spelling
 */
export function stateAfter({ state, steps, lang }, { place, first, steps: special }) {
  let after = state;
  for (const [name, value] of steps) {
    const link = isLink({ name }) && Object.fromEntries(new URLSearchParams(value));
    if (link) after = { ...without(after, place), ...(first && { example: first[lang] }), ...link };
    else after = changed(after, special?.[name]?.[value] ?? { [name]: value });
    if (after.lang === lang) after = without(after, ["lang"]);
    after = without(after, ["embed"]);
  }
  return after;
}

/**
 * Is this a value in its standard spelling? Only Python can read another spelling, or say what is wrong with it.
 * @param {string} name
 * @param {string} text
 * @param {Block[]} blocks
 */
function isPlain(name, text, blocks) {
  const choices = RULES.choices[name];
  if (!choices || Array.isArray(choices)) return choices?.includes(text) ?? true;
  const rows = blocks.find((block) => block.kind === "Board")?.payload.queries.labels.length;
  return (
    /^(0|[1-9]\d*)$/.test(text) &&
    Number(text) >= choices.least &&
    Number(text) <= (name === "row" ? rows - 1 : choices.most)
  );
}

/**
 * @param {Request} request
 * @param {Spelling} spelling
 * @param {Precomputed[]} answers
 * @returns {Reply | undefined}
 */
export function lookUp(request, spelling, answers) {
  const state = stateAfter(request, spelling);
  /**
   * @param {State} texts
   * @param {string} name
   */
  const meant = (texts, name) => (texts[name] === spelling.usual[name] ? "" : (texts[name] ?? ""));
  /** @param {Precomputed} precomputed */
  const fits = ({ lang, when, quiet, blocks = [] }) =>
    lang === request.lang &&
    Object.keys({ ...when, ...state }).every((name) =>
      quiet.includes(name) ? isPlain(name, state[name], blocks) : meant(when, name) === meant(state, name),
    );
  const found = request.want || request.more ? undefined : answers.find(fits);
  if (!found) return undefined;
  const gone = Object.fromEntries(Object.keys(request.state).map((name) => [name, null]));
  return { ...found, steps: [{ changes: { ...gone, ...found.state, ...state }, undoable: false }] };
}
