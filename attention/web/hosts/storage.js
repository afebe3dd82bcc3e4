// Keeps what a visitor has entered across a reload. sessionStorage writes at once but is small, so a long text goes to
// IndexedDB, and sessionStorage holds its name.

const LONG = 20_000; // characters
const NAMED_KEPT = 32;
const KEPT_FOR = 7 * 24 * 3600e3; // ms; a long text outlasts its tab, since the browser may reopen that
const PREFIX = "attention-explorer ";
const LOAD = Math.random().toString(36).slice(2); // part of every name, so that no tab deletes another's text

/**
 * The names of the long texts that were used last.
 * @type {Map<string, string>}
 */
const names = new Map();
/** @type {Map<string, {value: any, texts: Record<string, string>}>} */
const remembered = new Map();
/** @type {Set<string>} */
const stored = new Set();
/** @type {Promise<IDBDatabase> | undefined} */
let database;
let [named, writing, isBlocked] = [0, 0, false];

/**
 * JSON in which each long text stands as {long: [name]}, and those texts by name.
 * @param {unknown} value
 */
export function shortened(value) {
  /** @type {Record<string, string>} */
  const texts = {};
  const json = JSON.stringify(value, (_, text) => {
    if (typeof text !== "string" || text.length < LONG) return text;
    const name = names.get(text) ?? `${LOAD}-${named++}`;
    names.delete(text);
    names.set(text, name);
    if (names.size > NAMED_KEPT) names.delete(names.keys().next().value ?? "");
    texts[name] = text;
    return { long: [name] };
  });
  return { json, texts };
}

/** @param {IDBRequest} request */
const done = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

async function opened() {
  const opening = indexedDB.open(PREFIX.trim());
  opening.onupgradeneeded = () => opening.result.createObjectStore("texts").createIndex("time", "time");
  const store = (await done(opening)).transaction("texts", "readwrite").objectStore("texts");
  const old = await done(store.index("time").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEPT_FOR)));
  for (const name of old) store.delete(name);
  // A reload in the moment that a long text takes to be written would lose it, so the browser asks first.
  addEventListener("beforeunload", (event) => writing && event.preventDefault());
  return opening.result;
}

async function longTexts() {
  database ??= opened();
  return (await database).transaction("texts", "readwrite").objectStore("texts");
}

/** Make IndexedDB hold the long texts that are remembered, and drop this page's others. */
async function storeTexts() {
  const wanted = Object.assign({}, ...[...remembered.values()].map(({ texts }) => texts));
  const [added, dropped] = [Object.keys(wanted).filter((x) => !stored.has(x)), [...stored].filter((x) => !wanted[x])];
  if (database && !added.length && !dropped.length) return;
  for (const name of added) stored.add(name);
  for (const name of dropped) stored.delete(name);
  writing += added.length;
  try {
    const store = await longTexts();
    for (const name of added) store.put({ text: wanted[name], time: Date.now() }, name);
    for (const name of dropped) store.delete(name);
    store.transaction.commit();
    await new Promise((oncomplete, onabort) => Object.assign(store.transaction, { oncomplete, onabort }));
  } catch {
    isBlocked = true;
  }
  writing -= added.length;
}

/**
 * Store a value. False means that storage is blocked or full, so it lasts only as long as this page.
 * @param {string} key
 * @param {unknown} value
 */
export function keep(key, value) {
  const { json, texts } = shortened(value);
  remembered.set(key, { value, texts });
  storeTexts();
  try {
    sessionStorage.removeItem(PREFIX + key); // if there is no room, an older copy must not pass for this one
    sessionStorage.setItem(PREFIX + key, json);
    return !(isBlocked && Object.keys(texts).length);
  } catch {
    return false;
  }
}

/**
 * Of the keys that are `prefix` followed by a time, delete all but the newest `count`.
 * @param {string} prefix
 * @param {number} count
 */
export function keepNewest(prefix, count) {
  /**
   * @param {string[]} keys
   * @param {string} start
   */
  const old = (keys, start) =>
    keys
      .filter((key) => key.startsWith(start))
      .sort()
      .slice(0, -count);
  for (const key of old([...remembered.keys()], prefix)) remembered.delete(key);
  try {
    for (const key of old(Object.keys(sessionStorage), PREFIX + prefix)) sessionStorage.removeItem(key);
  } catch {}
}

/**
 * The value that was kept under `key`, or undefined if any part of it is missing.
 * @param {string} key
 */
export async function recall(key) {
  if (remembered.has(key)) return remembered.get(key)?.value;
  try {
    const json = sessionStorage.getItem(PREFIX + key) ?? "";
    const texts = new Map();
    JSON.parse(json, (_, x) => (Array.isArray(x?.long) ? texts.set(x.long[0], "") : x));
    for (const name of texts.keys()) texts.set(name, (await done((await longTexts()).get(name))).text);
    return JSON.parse(json, (_, x) => (Array.isArray(x?.long) ? texts.get(x.long[0]) : x));
  } catch {
    return undefined;
  }
}
