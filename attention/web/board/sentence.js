// One sentence, and the results that have come for it.
/** @import { Linked, Matrix, Payload, Result, Settings } from "./types.js" */
import { mapValues } from "./tables.js";
import { sidesOf } from "./view.js";

const REPLIES_KEPT = 6;

export class Sentence {
  /**
   * @param {Payload} payload
   * @param {Record<string, Matrix>} tables
   */
  constructor(payload, tables) {
    this.payload = payload;
    this.keys = payload.keys.labels;
    this.queries = payload.queries.labels;
    this.vectors = mapValues(payload.vectors, (name) => tables[name]);
    this.inputs = mapValues(payload.inputs, (name) => tables[name]);
    /** @type {Map<string, Result>[]} */
    this.replies = [];
    this.add(payload, tables);
  }

  /**
   * Keep a reply's results. Each names its sentence and settings, so a late or repeated reply is harmless.
   * @param {Payload} payload
   * @param {Record<string, Matrix>} tables
   */
  add(payload, tables) {
    this.payload = payload;
    const reply = new Map();
    for (const { sentence, settings, tables: names } of payload.results) {
      const result = mapValues(names, (name) => tables[name]);
      if (sentence === payload.id) reply.set(this.name(settings), result);
    }
    const news = this.replies.filter((old) => [...old.keys()].some((name) => !reply.has(name)));
    this.replies = [reply, ...news].slice(0, REPLIES_KEPT);
  }

  /** Are Q, K and V known? If not, there are only weights. */
  get computed() {
    return "q" in this.vectors;
  }

  /**
   * Is a mask of any kind in force?
   * @param {Settings} settings
   */
  blocks({ mask, pad }) {
    return mask !== "none" || (pad && this.payload.padded.length > 0);
  }

  /**
   * The key of a result. Settings that must give the same numbers share one.
   * @param {Settings} settings
   */
  name(settings) {
    if (!this.computed) return "given"; // no setting acts on weights alone
    const { mask, size, fill, pad, scale, offset } = settings;
    const padding = pad && this.payload.padded.length > 0;
    return [
      mask,
      RULES.sized.includes(mask) && size,
      mask !== "none" && offset,
      padding,
      this.blocks(settings) && fill,
      scale,
    ].join();
  }

  /**
   * Is every result of `other` among those that `view` has on screen?
   * @param {Linked} view
   * @param {Linked} other
   */
  shows(view, other) {
    const shown = sidesOf(view).map((side) => this.name(side));
    return sidesOf(other).every((side) => shown.includes(this.name(side)));
  }

  /**
   * @param {Settings[]} sides
   * @returns {Result[] | null} One for each side, or none at all.
   */
  results(sides) {
    const { only } = this.payload;
    if (only && this.name(only) !== this.name(sides[0])) return null;
    const found = sides
      .map((side) => this.name(side))
      .map((name) => this.replies.find((reply) => reply.has(name))?.get(name));
    return found.every((result) => result !== undefined) ? found : null;
  }
}
