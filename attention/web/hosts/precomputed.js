// Finds the reply for a state among those that course/precomputed.py worked out.
/** @import { Block, Reply, Request, State } from "../blocks/types.js" */
import { mapValues } from "../board/tables.js";

/**
 * @typedef {object} Condition
 * @property {string} lang
 * @property {State} when The state that the reply is for.
 * @property {State} [usual] The values that a name has where the state leaves it out.
 * @property {string[]} quiet The names whose values change nothing in the reply.
 * @property {State} [state] What Python adds to that state.
 *
 * @typedef {Reply & Condition} Precomputed
 * @typedef {{answers: Precomputed[], pool: unknown[]}} Pooled In the blocks, {"": 7} stands for `pool[7]`.
 */

/**
 * @param {any} value
 * @param {unknown[]} pool
 * @returns {any}
 */
export function unpooled(value, pool) {
  if (Array.isArray(value)) return value.map((part) => unpooled(part, pool));
  if (!value || typeof value !== "object") return value;
  return typeof value[""] === "number"
    ? unpooled(pool[value[""]], pool)
    : mapValues(value, (part) => unpooled(part, pool));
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
 * @param {import("./steps.js").Reached} reached Where the request's steps lead.
 * @param {Pooled} pooled
 * @returns {Reply | undefined}
 */
export function lookUp(request, { state, shown = state, usual: everywhere }, { answers, pool }) {
  /** @param {Precomputed} precomputed */
  function fits({ lang, when, usual, quiet }) {
    const defaults = { ...everywhere, ...usual };
    /** @param {string} name */
    const agrees = (name) => (when[name] || defaults[name] || "") === (shown[name] || defaults[name] || "");
    return lang === request.lang && Object.keys({ ...when, ...shown }).every((x) => quiet.includes(x) || agrees(x));
  }
  const found = request.want || request.more ? undefined : answers.find(fits);
  if (!found) return undefined;
  const blocks = unpooled(found.blocks, pool);
  if (found.quiet.some((name) => name in shown && !isPlain(name, shown[name], blocks))) return undefined;
  const gone = Object.fromEntries(Object.keys(request.state).map((name) => [name, null]));
  return { ...found, blocks, steps: [{ changes: { ...gone, ...found.state, ...state }, undoable: false }] };
}
