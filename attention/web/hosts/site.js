// The static site: precomputed replies answer at once, and Python answers the rest from a worker.
/** @import { Ask, Request } from "../blocks/types.js" */
/** @import { Precomputed, Spelling } from "./precomputed.js" */
/** @import { Runtime } from "../python/python.js" */
import { button, fill, h } from "../board/dom.js";
import { Python } from "../python/python.js";
import { App } from "./app.js";
import { lookUp, stateAfter } from "./precomputed.js";
import { start } from "./standalone.js";

/**
 * @typedef {object} Site
 * @property {Record<string, Record<string, string>>} words
 * @property {string} top The way from this page to the site's folder.
 * @property {string} [lang]
 * @property {string[]} routes The names of all the pages.
 * @property {Record<string, Spelling & {by: string, files: Record<string, string>}>} pages `files` is by the
 *   value of `by`.
 * @property {Record<string, {title: string, href: string, source?: string}[]>} lectures By language.
 * @property {Runtime | null} runtime
 */

/**
 * Load precomputed replies with a script tag, because a page on disk may not fetch.
 * @param {string} src
 * @returns {Promise<Precomputed[] | undefined>}
 */
const load = (src) =>
  new Promise((resolve) => {
    const script = h("script", { src });
    script.onload = script.onerror = () => {
      script.remove();
      resolve(Reflect.get(script, "answers"));
    };
    document.head.append(script);
  });

/** @param {Site} site */
function open({ words, lang, routes, pages, lectures, runtime, ...site }) {
  const top = new URL(site.top, location.href).href;
  /** @type {Map<string, Precomputed[]>} */
  const loaded = new Map();
  let waiting = 0; // how many requests are waiting for Python
  const python = new Python(top, runtime, (share) => waiting && app.report(app.context.t("site.loading"), share));

  /** @param {Request} request */
  async function precomputed(request) {
    const page = pages[request.page];
    const name = stateAfter(request, page)[page.by] ?? "";
    if (!Object.hasOwn(page.files, name)) return undefined;
    const answers = loaded.get(page.files[name]) ?? (await load(top + page.files[name]));
    if (answers) loaded.set(page.files[name], answers);
    return lookUp(request, page, answers ?? []);
  }

  /** @type {Ask} */
  async function ask(request) {
    if (request.page === "models") return { refusal: app.context.t("site.no_models") };
    const known = python.isReady ? undefined : await precomputed(request);
    if (known) {
      app.report("");
      // Start Python after the first paint, so that the two do not compete for the connection.
      if (!Reflect.get(navigator, "connection")?.saveData) setTimeout(() => python.warmUp(), 300);
      return known;
    }
    waiting++;
    const reply = await python.call("answer", request, app.report.bind(app)).catch(excuse);
    waiting--;
    if (python.isReady) app.report("");
    return reply;
  }

  /** @param {Error} error Its message is the key of a text. */
  function excuse({ message }) {
    const { t } = app.context;
    fill(
      app.status,
      t("site.no_python"),
      button(t("site.retry"), () => app.arrive()),
    );
    return { refusal: t(message) };
  }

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
    fill(footer, h("b", {}, t("site.lectures")), ...links, h("a", { href: `${top}licences.txt` }, t("site.licences")));
  }

  const index = location.protocol === "file:" ? "index.html" : "";
  /** @param {string} page */
  const url = (page) => top + (page === routes[0] ? "" : `${page}/`) + index;
  const app = new App(document.body, { ask, pages: routes, words, url, lang, spoken, python: { top, runtime } });
  app.root.append(footer);
}

start().then(open);
