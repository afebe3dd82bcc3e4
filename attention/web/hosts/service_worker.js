// Keeps one release of the site for offline. site/offline.py puts that release's name and files before this script.
//
// A page names its files by their content, so no page can meet another release's. Pages come from the line whenever
// there is one, and so nobody stays on an old release. An old release's files are kept while a tab may still want them.

const PATIENCE = 3000; // ms for the line to answer, before the saved page is used
const AT_ONCE = 4;
const NAMED_BY_CONTENT = /^(python\/|precomputed\/|plotly-)/;

const serviceWorker = /** @type {any} */ (self);
const { release, sizes } = SAVED;
const folder = /** @type {string} */ (serviceWorker.registration.scope);
const own = `${folder} ${release}`; // this release's cache; several sites may share one origin

/** @returns {Promise<any[]>} */
async function tabs() {
  /** @type {{url: string}[]} */
  const all = await serviceWorker.clients.matchAll({ includeUncontrolled: true });
  return all.filter(({ url }) => url.startsWith(folder));
}

/** @param {string} name */
async function download(name) {
  const isLasting = NAMED_BY_CONTENT.test(name);
  const kept = isLasting && (await caches.match(folder + name));
  const response = kept || (await fetch(folder + name, { cache: isLasting ? "default" : "no-cache" }));
  const body = await response.blob();
  // A host may still hold a page of another release, or answer with a page for a file that it lacks.
  const isRight = name.endsWith(".html") ? (await body.text()).includes(release) : !body.type.startsWith("text/html");
  if (!response.ok || !isRight) throw new Error(name);
  return new Response(body); // a new one, since a page may not be answered with one that was redirected
}

/** Save every file, or fail and leave the earlier release in use. A later try goes on where this one stopped. */
async function save() {
  const [cache, left] = [await caches.open(own), Object.keys(sizes)];
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let done = 0;
  async function work() {
    for (let name = left.pop(); name; name = left.pop()) {
      if (!(await cache.match(folder + name))) await cache.put(folder + name, await download(name));
      done += sizes[name];
      for (const tab of await tabs()) tab.postMessage(done / total);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  await serviceWorker.skipWaiting();
}

/** @param {string} opening The ID of the tab that is being opened. */
async function dropOtherReleases(opening) {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${folder} `) && name !== own);
  const isAlone = (await tabs()).every(({ id }) => id === opening);
  const { installing, waiting } = serviceWorker.registration;
  if (isAlone && !installing && !waiting) await Promise.all(others.map((name) => caches.delete(name)));
}

/**
 * @param {Request} request
 * @param {string} name
 */
async function newestOrSaved(request, name) {
  const saved = await caches.match(folder + name, { cacheName: own });
  const newest = fetch(request, { cache: "no-cache" });
  if (!saved) return newest;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const response = await Promise.race([newest, late]).catch(() => undefined);
  return response?.ok || response?.type === "opaqueredirect" ? response : saved;
}

/** @param {any} event */
function answer(event) {
  const { origin, pathname } = new URL(event.request.url);
  const path = (origin + pathname).slice(folder.length);
  if (event.request.method !== "GET" || !event.request.url.startsWith(folder)) return;
  if (event.request.mode === "navigate") event.waitUntil(dropOtherReleases(event.resultingClientId));
  // Hosts serve a folder's index.html, and some leave out a page's ending.
  const name = [path, `${path}index.html`, `${path}.html`].find((x) => Object.hasOwn(sizes, x));
  if (NAMED_BY_CONTENT.test(path))
    event.respondWith(caches.match(folder + path).then((x) => x ?? fetch(event.request)));
  else if (name) event.respondWith(newestOrSaved(event.request, name));
  else if (Object.hasOwn(sizes, `${path}/index.html`)) {
    event.respondWith(Response.redirect(event.request.url.replace(pathname, `${pathname}/`)));
  }
}

serviceWorker.oninstall = (/** @type {any} */ event) => event.waitUntil(save());
serviceWorker.onactivate = (/** @type {any} */ event) => event.waitUntil(serviceWorker.clients.claim());
serviceWorker.onfetch = answer;
