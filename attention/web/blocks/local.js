// What outlasts the tab: the course's progress and the lab's code. Each has a key of its own in localStorage, so that
// no tab overwrites another's. Where storage is blocked or full, a value lasts as long as the page.

const PREFIX = "attention-explorer ";

/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** @param {string} key */
export function stored(key) {
  if (unsaved.has(key)) return unsaved.get(key) ?? null;
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string | null} text Null removes the key.
 */
export function store(key, text) {
  try {
    if (text === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
}

/**
 * The rest of each key that begins with `start`.
 * @param {string} start
 */
export function storedUnder(start) {
  const keys = [...unsaved.keys()];
  try {
    keys.push(...Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [])));
  } catch {}
  return [...new Set(keys)]
    .filter((key) => key.startsWith(start) && stored(key) !== null)
    .map((key) => key.slice(start.length))
    .sort();
}

/**
 * Would closing the page lose a text whose key begins with `start`?
 * @param {string} start
 */
export const hasUnsaved = (start) => [...unsaved].some(([key, text]) => text && key.startsWith(start));
