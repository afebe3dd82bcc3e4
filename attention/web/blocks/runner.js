// Runs a student's code in a worker that does nothing else, so that ending it costs the page nothing.
/** @import { Runtime } from "../python/python.js" */
/** @import { Block } from "./types.js" */
import { Python } from "../python/python.js";

/**
 * @typedef {object} Outcome
 * @property {Record<string, Block[]>} [blocks] The verdict, in every language.
 * @property {number | null} [line] Where the code raised.
 * @property {string} [ended] Why there is no verdict: one of the lab's words, or else the key of a text.
 * @property {string} [printed] Until then.
 */

/**
 * The one worker that all the tasks share.
 * @type {Python | undefined}
 */
let python;

/**
 * @param {string} top
 * @param {Runtime} runtime
 * @param {(share: number) => void} loading
 */
export function runner(top, runtime, loading) {
  if (python?.runtime?.files.packages.name !== runtime.files.packages.name) {
    python?.stop("stopped");
    python = new Python(top, runtime, loading);
  }
  const own = /** @type {Python} */ (python);
  own.loading = loading;
  let isWarm = false;

  /** Start Python before it is needed. This runs none of the student's code. */
  function warmUp() {
    if (!isWarm) own.call("lab_ready", null).catch(() => {});
    isWarm = true;
  }

  /** @param {string} why */
  function stop(why) {
    own.stop(why);
    isWarm = false;
  }

  /**
   * @param {string} task
   * @param {string} code
   * @param {number} seconds
   * @param {() => void} began
   * @returns {Promise<Outcome>}
   */
  async function run(task, code, seconds, began) {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let limit;
    let printed = "";
    /**
     * Receives what the code prints. The first call comes as the code begins, so Python's own start is not timed.
     * @param {string} text
     */
    function heard(text) {
      if (limit === undefined) began();
      limit ??= setTimeout(() => stop("timed_out"), 1000 * seconds);
      printed = text;
    }
    try {
      const verdict = await own.call("lab_run", { task, code }, heard);
      if (verdict.blocks) return verdict;
      stop("crashed");
      return { ended: "crashed", printed };
    } catch (error) {
      return { ended: /** @type {Error} */ (error).message, printed };
    } finally {
      clearTimeout(limit);
    }
  }
  return { warmUp, run, stop };
}
