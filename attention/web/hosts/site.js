// The static site: precomputed replies answer at once, and Python answers the rest from a worker.
/** @import { Ask, Request } from "../blocks/types.js" */
/** @import { Pooled } from "./precomputed.js" */
/** @import { Runtime } from "../python/python.js" */
import { button, fill, h } from "../board/dom.js";
import { loadPlotly } from "../board/plotly.js";
import { Python, savesData } from "../python/python.js";
import { App } from "./app.js";
import { offlineRow, releaseNotice } from "./offline.js";
import { lookUp } from "./precomputed.js";
import { start } from "./standalone.js";
import { reach } from "./steps.js";

/**
 * @typedef {object} Site
 * @property {Record<string, Record<string, string>>} words
 * @property {string} top The way from this page to the site's folder.
 * @property {string} [lang]
 * @property {string[]} routes The names of all the pages.
 * @property {Record<string, {files: Record<string, Record<string, string>>}>} pages As site/screens.py describes them.
 * @property {Record<string, {title: string, href: string, source?: string}[]>} lectures By language.
 * @property {string} plotly
 * @property {Runtime | null} runtime
 */

const NOTICED = 250; // ms; a shorter wait needs no progress bar
// What shows that the visitor is about to need Python. The lab starts a Python of its own.
const SIGNS = [
  ".ae-screen:not(:has(.ae-lab)) :is(input:not([type]), textarea):focus",
  ":is([data-control=more], [data-control=editor])[aria-expanded=true]",
  ".ae-screen[data-page=practice]:not(:empty, :has(.ae-lab))",
].join();

/**
 * Load precomputed replies with a script tag, because a page on disk may not fetch.
 * @param {string} src
 * @returns {Promise<Pooled>}
 */
const load = (src) =>
  new Promise((resolve, reject) => {
    const script = h("script", { src });
    script.onload = script.onerror = () => {
      script.remove();
      const answers = Reflect.get(script, "answers");
      if (answers) resolve(answers);
      else reject(new Error("site.screen_cut"));
    };
    document.head.append(script);
  });

/** @param {() => void} then */
const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));

/** @param {Site} site */
function open({ words, lang, routes, pages, lectures, runtime, ...site }) {
  const top = new URL(site.top, location.href).href;
  /** @type {Map<string, Pooled>} */
  const loaded = new Map();
  let waiting = 0; // how many requests are waiting for Python
  const python = new Python(top, runtime, (share) => waiting && app.report(app.context.t("site.loading"), share));

  /** @param {Request} request */
  async function precomputed(request) {
    // Only Python says which of Explore's steps Undo should take back.
    if (request.want || (python.isReady && request.page === "explore")) return undefined;
    const reached = reach(request, pages);
    if (reached?.file === undefined || !Object.hasOwn(pages[request.page].files, reached.file)) return undefined;
    const name = pages[request.page].files[reached.file][request.lang];
    const slow = setTimeout(() => app.report(app.context.t("site.fetching"), 0), NOTICED);
    try {
      const replies = loaded.get(name) ?? (await load(`${top}precomputed/${name}.js`));
      loaded.set(name, replies);
      return lookUp(request, reached, replies);
    } finally {
      clearTimeout(slow);
    }
  }

  /** @param {Request} request */
  async function computed(request) {
    waiting++;
    return python.call("answer", request, app.report.bind(app)).finally(() => waiting--);
  }

  /** @type {Ask} */
  async function ask(request) {
    try {
      // Reading plotly.js keeps a phone busy for a while, so the words and the switches go first.
      const known = await precomputed(request).finally(() => afterPaint(() => loadPlotly(top + site.plotly)));
      const reply = known ?? (await computed(request));
      if (!waiting) app.report("");
      afterPaint(anticipate);
      return reply;
    } catch (error) {
      return excuse(/** @type {Error} */ (error));
    }
  }

  function anticipate() {
    if (!app.root.querySelector(SIGNS) || savesData()) return;
    const { page, lang } = app.context.session;
    python.warmUp({ page, lang, state: {}, steps: [["link", ""]] });
  }

  /** @param {Error} error Its message is the key of a text. */
  function excuse({ message }) {
    const { t } = app.context;
    fill(
      app.status,
      t("site.not_loaded"),
      button(t("site.retry"), () => (release.isOld() ? location.reload() : app.arrive())),
    );
    release.check(); // a new publication removes this one's files
    return { refusal: t(message) };
  }

  const [offline, release] = [offlineRow(top), releaseNotice(top)];
  const footer = h("footer", { className: "ae-lectures" });
  /** @param {import("../board/types.js").Translator} t */
  function spoken(t) {
    const links = lectures[t.lang].map(({ title, href, source }) =>
      h(
        "span",
        {},
        h("a", { href: top + href }, title),
        source && " ",
        source && h("a", { href: top + source, download: "" }, "(.md)"),
      ),
    );
    offline.show(t);
    release.show(t);
    fill(footer, h("b", {}, t("site.lectures")), ...links, h("a", { href: `${top}licences.txt` }, t("site.licences")));
  }

  const index = location.protocol === "file:" ? "index.html" : "";
  /** @param {string} page */
  const url = (page) => top + (page === routes[0] ? "" : `${page}/`) + index;
  const app = new App(document.body, { ask, pages: routes, words, url, lang, spoken, python: { top, runtime } });
  app.notices.before(release.element);
  app.screen.after(offline.element);
  app.root.append(footer);
  document.getElementById("loading")?.remove();
  addEventListener("focusin", anticipate);
  addEventListener("click", () => afterPaint(anticipate));
  // A page on disk may not fetch a manifest.
  if (!index) document.head.append(h("link", { rel: "manifest", href: `${top}manifest.json` }));
}

start().then(open);
