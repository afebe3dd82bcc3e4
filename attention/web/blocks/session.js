// What a visitor has done on one page: the state that Python last confirmed, and the steps made since.
// It touches no element and no storage. attention/course/answer.py is the other side.
/** @import { Ask, Changes, Entered, Reply, State, Step } from "./types.js" */

const MOST_UNDONE = 50;
const MOST_UNDONE_CHARACTERS = 40e6; // the last step can be undone whatever its size

/**
 * @param {State} state
 * @param {Changes} changes
 * @returns {State}
 */
export function changed(state, changes) {
  const entries = Object.entries({ ...state, ...changes }).filter(([, text]) => text !== null);
  return /** @type {State} */ (Object.fromEntries(entries));
}

/**
 * Is this step an address that was opened, or a link that was followed within the app?
 * @param {{name: string}} step
 */
export const isLink = ({ name }) => name === "link" || name === "follow";

/**
 * The changes that would undo `changes`.
 * @param {State} state
 * @param {Changes} changes
 * @returns {Changes}
 */
const inverse = (state, changes) => Object.fromEntries(Object.keys(changes).map((name) => [name, state[name] ?? null]));

/**
 * @typedef {object} Listener
 * @property {() => void} entered Something changed that a reload must find.
 * @property {(reply: Reply, before: State, sent: Step[]) => void} answered
 * @property {(message: string) => void} refused With no message, the host itself has failed.
 */

export class Session {
  /**
   * @param {Entered} entered
   * @param {string} lang
   * @param {Ask} ask
   * @param {Listener} listener
   */
  constructor({ page, state, pending, typing }, lang, ask, listener) {
    this.page = page;
    this.lang = lang;
    this.ask = ask;
    this.listener = listener;
    this.state = state;
    this.pending = [...pending];
    this.typing = { ...typing };
    /** @type {{undo: Changes[], redo: Changes[]}} */
    this.history = { undo: [], redo: [] };
    this.sent = 0; // how many of the pending steps are in the request that is on its way
    this.outdated = true; // whether the screen may differ from that of `state` in this language
    this.lacking = false; // whether the board needs more results
    this.closed = false;
    /** @type {Promise<void> | undefined} */
    this.working = undefined;
  }

  /** @returns {Entered} */
  get entered() {
    return { page: this.page, state: this.state, pending: this.pending, typing: this.typing };
  }

  /** Could the next reply change what is on screen? */
  get busy() {
    return this.outdated || this.pending.some((step) => step.kind !== "quiet");
  }

  /**
   * What the visitor gave this control since the last reply. No reply may overwrite it.
   * @param {string} name
   */
  latest(name) {
    return this.typing[name] ?? this.pending.findLast((step) => step.name === name)?.value;
  }

  /**
   * @param {string} name
   * @param {string} value
   * @param {Step["kind"]} [kind]
   */
  act(name, value, kind) {
    const last = this.pending.length > this.sent ? this.pending.at(-1) : undefined;
    if ((kind === "sliding" || kind === "quiet") && last?.kind === kind && last.name === name) this.pending.pop();
    delete this.typing[name];
    this.pending.push({ name, value, kind });
    this.work();
    this.listener.entered();
  }

  /**
   * @param {string} name
   * @param {string | undefined} text Undefined if it is as it was before.
   */
  type(name, text) {
    if (text === undefined) delete this.typing[name];
    else this.typing[name] = text;
    this.listener.entered();
  }

  /** Send any half-typed text, such as a reload leaves, and ask for the screen. */
  resume() {
    const typed = Object.entries(this.typing).map(([name, value]) => ({ name, value, kind: "typed" }));
    this.pending.push(.../** @type {Step[]} */ (typed));
    this.typing = {};
    this.translate(this.lang);
  }

  /** @param {string} lang */
  translate(lang) {
    [this.lang, this.outdated] = [lang, true];
    this.work();
    this.listener.entered();
  }

  refresh() {
    this.lacking = true;
    this.work();
  }

  /**
   * Ask for one of the screen's files, after every pending step has been answered.
   * @param {string} want
   */
  async file(want) {
    while (this.working && !this.closed) await this.working;
    const reply = await this.ask({ page: this.page, lang: this.lang, state: this.state, steps: [], want });
    if (!("file" in reply)) this.listener.refused(reply.refusal ?? "");
    return reply.file;
  }

  /** Send the next request, if none is on its way. Steps that are made meanwhile go with the one after. */
  work() {
    if (this.working || this.closed) return;
    while (["quiet", "undo", "redo"].includes(this.pending[0]?.kind ?? "")) this.applyHere();
    if (this.pending.length || this.outdated || this.lacking) this.working = this.exchange();
  }

  applyHere() {
    const { name, value, kind } = /** @type {Step} */ (this.pending.shift());
    const way = kind === "undo" || kind === "redo" ? kind : undefined;
    const changes = way ? this.history[way].pop() : { [name]: value };
    if (!changes) return;
    if (way) this.history[way === "undo" ? "redo" : "undo"].push(inverse(this.state, changes));
    this.state = changed(this.state, changes);
    this.outdated ||= Boolean(way);
  }

  async exchange() {
    const { page, lang, state, pending } = this;
    const undoing = pending.findIndex(({ kind }) => kind === "undo" || kind === "redo");
    const sent = pending.slice(0, Math.min(undoing < 0 ? pending.length : undoing, RULES.steps));
    const more = this.lacking;
    [this.sent, this.lacking] = [sent.length, false];
    const reply = await this.ask({ page, lang, state, steps: sent.map(({ name, value }) => [name, value]), more });
    if (this.closed) return;

    pending.splice(0, sent.length);
    [this.sent, this.working, this.outdated] = [0, undefined, lang !== this.lang];
    for (const { changes, undoable } of reply.steps ?? []) {
      if (undoable) this.remember(inverse(this.state, changes));
      this.state = changed(this.state, changes);
    }
    for (const { name, value, kind } of reply.steps ? [] : sent) {
      // Refused text stays in its field.
      if (kind === "typed" && this.latest(name) === undefined) this.typing[name] = value;
      if (kind === "quiet") this.state = changed(this.state, { [name]: value });
    }
    this.work();
    if (reply.steps) this.listener.answered(reply, state, sent);
    else this.listener.refused(reply.refusal ?? "");
    this.listener.entered();
  }

  /** @param {Changes} changes */
  remember(changes) {
    const undo = [...this.history.undo, changes].slice(-MOST_UNDONE);
    const size = () => undo.flatMap(Object.values).reduce((sum, text) => sum + (text?.length ?? 0), 0);
    while (undo.length > 1 && size() > MOST_UNDONE_CHARACTERS) undo.shift();
    this.history = { undo, redo: [] };
  }
}
