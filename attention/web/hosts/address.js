// The address bar. Each entry of the browser's history has a number, under which its page's state is kept.

// Safari throws after 100 writes in 30 s, so writes wait for a pause, except for a few urgent ones.
const [PERIOD, PAUSE, URGENT] = [30_000, 350, 12];
const { pushState, replaceState } = History.prototype; // the originals, since the Streamlit host replaces the page's

/** @param {(url: string) => void} [written] */
export function addressBar(written) {
  /** @type {{url?: string, state?: object}} */
  let waiting = {};
  let [resting, leaving, urgent] = [false, false, 0];

  function flush() {
    if (leaving) return;
    const { url = location.href, state } = waiting;
    waiting = {};
    if (url === location.href && !state) return;
    replaceState.call(history, state ?? history.state, "", url);
    written?.(url);
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      flush();
    }, PAUSE);
  }

  /**
   * Write after the next paint, because writing the address is slow and not urgent.
   * @param {typeof waiting} changes
   */
  function writeSoon(changes) {
    Object.assign(waiting, changes);
    if (!resting) requestAnimationFrame(() => setTimeout(() => resting || flush()));
  }

  /**
   * Change this entry's address.
   * @param {string} url
   */
  const replace = (url) => writeSoon({ url });

  /**
   * Store the page's state in the history's entry itself, for when storage is blocked or full.
   * @param {number} entry
   * @param {object} entered
   */
  function carry(entry, entered) {
    writeSoon({ state: { entry, entered } });
    if (urgent >= URGENT) return;
    urgent++;
    setTimeout(() => urgent--, PERIOD);
    queueMicrotask(flush); // in a microtask, to include the address that the same click is about to set
  }

  /**
   * @param {number} entry
   * @param {string} url
   */
  function push(entry, url) {
    flush();
    pushState.call(history, { entry }, "", url);
    written?.(url);
  }

  /**
   * Drop the writes that were meant for the entry just left, and number this entry if `entry` is given.
   * @param {number} [entry]
   */
  function claim(entry) {
    waiting = {};
    if (entry !== undefined) replaceState.call(history, { entry }, "");
  }

  // A reload loses its entry's state if the address changes after it has begun, so stop writing. A later click or key
  // shows that the reload was cancelled.
  addEventListener("beforeunload", () => {
    if (waiting.state) replaceState.call(history, waiting.state, "");
    leaving = true;
  });
  for (const touch of ["pointerdown", "keydown"]) addEventListener(touch, () => (leaving = false), true);
  return { replace, carry, flush, push, claim, isLeaving: () => leaving };
}
