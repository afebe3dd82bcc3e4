// The app around a screen, under any host: the pages, the language, the address, and what a reload finds.
/** @import { Ask, Block, Context, Entered, Reply, State, Step } from "../blocks/types.js" */
import { skipIfLinked } from "../blocks/prediction.js";
import { released, watchPresses } from "../blocks/press.js";
import { renderer } from "../blocks/renderer.js";
import { isLink, Session } from "../blocks/session.js";
import { fill, h, write } from "../board/dom.js";
import { menu } from "../board/inputs.js";
import { translator } from "../board/words.js";
import { addressBar } from "./address.js";
import { keep, keepNewest, recall } from "./storage.js";

/**
 * @typedef {object} Host
 * @property {Ask} ask
 * @property {string[]} pages The first is the front page.
 * @property {Record<string, Record<string, string>>} words By language.
 * @property {(page: string) => string} url Of a page, with no query.
 * @property {Context["python"]} python
 * @property {string} [lang] For a link that names none; otherwise the browser's.
 * @property {(url: string) => void} [addressed]
 * @property {(t: Context["t"]) => void} [spoken] Told the language, to draw its own parts in.
 */

const ENTRIES_KEPT = 60; // a little more than the 50 that browsers keep

export class App {
  /**
   * @param {HTMLElement} parent
   * @param {Host} host
   */
  constructor(parent, host) {
    this.host = host;
    this.address = addressBar(host.addressed);
    this.entry = 0;
    this.triedLink = false;
    this.turn = 0; // counts arrivals, so that a slow one is dropped
    /** @type {Block[]} */
    this.blocks = [];
    /** @type {Reply} */
    this.reply = {};
    /**
     * The latest session of each page, so that its steps can still be undone on a return.
     * @type {Record<string, Session>}
     */
    this.sessions = {};
    /** @type {Promise<void> | undefined} */
    this.drawing = undefined;

    this.name = h("h1");
    this.links = host.pages.map((page) =>
      h("a", { onclick: (/** @type {MouseEvent} */ event) => this.follow(event, page) }),
    );
    this.language = menu("language", (lang) => this.translate(lang));
    this.language.element.classList.add("ae-unlabelled");
    this.notices = h("div", { className: "ae-notices" });
    this.status = h("div", { className: "ae-status", role: "status" });
    this.screen = h("div", { className: "ae-group ae-stack ae-screen" });
    const bar = h("header", { className: "ae-top" }, this.name, h("nav", {}, ...this.links), this.language.element);
    this.root = h("div", { className: "ae-app" }, bar, h("main", {}, this.notices, this.screen), this.status);
    /**
     * Set inside an iframe, where only the board shows.
     * @type {State}
     */
    this.embedded =
      new URLSearchParams(location.search).has("embed") && window.parent !== window ? { embed: "true" } : {};
    this.root.classList.toggle("ae-embedded", "embed" in this.embedded);
    parent.append(this.root);

    const lang = this.linkedLanguage(host.lang ?? navigator.language.slice(0, 2));
    /** @type {Context} */
    this.context = {
      session: /** @type {any} */ (undefined), // until the first arrival
      t: translator(lang, host.words[lang]),
      python: host.python,
      renderer: (element) => renderer(element, this.context),
      href: (page, parameters) => this.href(page, parameters),
      follow: (event, page, parameters) => this.follow(event, page, parameters),
      addressed: (link) => this.address.replace(this.href(this.context.session.page, Object.fromEntries(link))),
    };
    this.renderer = renderer(this.screen, this.context);
    watchPresses();
    // Handle Back and Forward first and alone, to spare Streamlit a rerun. In Chromium its earlier listener still hears
    // them.
    window.addEventListener("popstate", (event) => event.stopImmediatePropagation() ?? this.arrive(), true);
    this.arrive();
  }

  /** @param {string} otherwise */
  linkedLanguage(otherwise) {
    const linked = new URLSearchParams(location.search).getAll("lang").at(-1)?.trim();
    const known = Object.keys(this.host.words);
    return (
      [linked, otherwise].map((code) => code?.toLowerCase() ?? "").find((code) => known.includes(code)) ?? known[0]
    );
  }

  /**
   * @param {string} page
   * @param {State} parameters
   */
  href(page, parameters) {
    return `${this.host.url(page)}?${new URLSearchParams({ ...parameters, lang: this.context.t.lang, ...this.embedded })}`;
  }

  /** Open the page in the address. A reload, Back and Forward find their entry's state; anything else is a link. */
  async arrive() {
    const isHere = (/** @type {string} */ name) =>
      location.href.startsWith(this.host.url(name).replace(/\/?(index\.html)?$/, ""));
    const page = this.host.pages.findLast(isHere) ?? this.host.pages[0];
    const [turn, entry] = [++this.turn, history.state?.entry];
    // An entry has no number after a reload that began just as its address was being written.
    const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const overtaken = turn === 1 && entry === undefined && load?.type === "reload";
    this.leave();
    this.address.claim();
    const own = (await recall(`entry ${entry}`)) ?? history.state?.entered;
    const last = overtaken ? await recall(`page ${page}`) : undefined;
    const entered = own ?? last ?? (await this.linked(page, { name: "link", value: location.search.slice(1) }));
    if (turn !== this.turn) return;
    this.entry = own ? entry : this.nextEntry();
    if (!own) this.address.claim(this.entry);
    this.open(entered, this.linkedLanguage(this.context.t.lang));
  }

  /**
   * The state in which a link opens a page. The link is a step like any other, so what was on the page is set aside,
   * not lost.
   * @param {string} page
   * @param {Step} [link] With none, the page is as the visitor left it.
   * @returns {Promise<Entered>}
   */
  async linked(page, link) {
    /** @type {Entered | undefined} */
    const last = await recall(`page ${page}`);
    if (last && !link) return last;
    const typed = Object.entries(last?.typing ?? {}).map(([name, value]) => ({ name, value }));
    const pending = [...(last?.pending ?? []), ...typed, link ?? { name: "link", value: "" }];
    return { page, state: last?.state ?? {}, pending, typing: {} };
  }

  /** A new number for an entry of the history. The time and a random part keep it unique across reloads and frames. */
  nextEntry() {
    this.entry = Math.max(this.entry + 1, Date.now() + Math.random());
    keepNewest("entry ", ENTRIES_KEPT);
    return this.entry;
  }

  /**
   * Follow a link within the app. With no parameters, it returns to where the visitor was on that page.
   * @param {MouseEvent} event
   * @param {string} page
   * @param {State} [parameters]
   */
  async follow(event, page, parameters) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || location.protocol === "file:") return;
    event.preventDefault();
    if (!parameters && page === this.context.session.page) return;
    const [turn, url] = [++this.turn, this.href(page, parameters ?? {})];
    this.leave();
    const link = parameters && { name: "follow", value: String(new URLSearchParams(parameters)) };
    const entered = await this.linked(page, link);
    if (turn !== this.turn) return;
    this.address.push(this.nextEntry(), url);
    this.open(entered, this.context.t.lang);
    scrollTo(0, 0);
  }

  leave() {
    if (this.context.session) this.context.session.closed = true;
  }

  /**
   * @param {Entered} entered
   * @param {string} lang
   */
  open(entered, lang) {
    if (entered.page !== this.context.session?.page) {
      this.blocks = [];
      this.renderer.close();
    }
    /** @type {Ask} */
    const ask = async (request) => {
      const reply = await this.host.ask(request);
      await released();
      return reply;
    };
    [this.reply, this.triedLink] = [{}, entered.pending.some(isLink)];
    const session = new Session(entered, lang, ask, {
      entered: () => session.closed || this.entered(),
      answered: (reply, before, sent) => this.answered(reply, before, sent),
      refused: (message) => this.refused(message),
    });
    const last = this.sessions[entered.page];
    if (last?.state === entered.state) session.history = last.history;
    this.context.session = this.sessions[entered.page] = session;
    this.notify([]);
    this.speak(lang);
    session.resume();
  }

  /** @param {string} lang */
  translate(lang) {
    const url = new URL(location.href);
    url.searchParams.set("lang", lang);
    this.address.replace(url.href);
    this.address.flush();
    this.speak(lang);
    this.notify([]);
    this.context.session.translate(lang);
  }

  /** @param {string} lang */
  speak(lang) {
    const { words } = this.host;
    const t = translator(lang, words[lang]);
    this.context.t = t;
    document.documentElement.lang = lang;
    document.title = t("app.name");
    write(this.name, t("app.name"));
    this.host.spoken?.(t);
    for (const [index, page] of this.host.pages.entries()) {
      const here = page === this.context.session.page;
      Object.assign(this.links[index], {
        textContent: t(`page.${page}`),
        href: this.href(page, {}),
        ariaCurrent: here ? "page" : null,
      });
      if (here) this.links[index].removeAttribute("href");
    }
    const languages = Object.entries(words).map(([code, texts]) => [code, texts["app.language"]]);
    this.language.show(t("app.choose_language"), languages, lang);
  }

  /** @param {Entered} entered */
  keepEntry(entered) {
    if (!keep(`entry ${this.entry}`, entered)) this.address.carry(this.entry, entered);
  }

  /** @param {string} message Empty if the host itself has failed. */
  refused(message) {
    const { session, t } = this.context;
    if (!this.reply.blocks) {
      // A stored state may no longer open, say because its example was removed. Fall back to the link.
      if (!this.triedLink) {
        this.triedLink = true;
        return session.act("link", location.search.slice(1));
      }
      this.address.claim(0); // so that a reload tries the link again
    }
    this.notify([message || t("hosting.failure")], "error");
  }

  entered() {
    const { session } = this.context;
    this.keepEntry(session.entered);
    keep(`page ${session.page}`, session.entered);
    this.screen.ariaBusy = String(session.busy);
    this.screen.dataset.page = session.page;
    // Draw in a microtask, so that one click's several steps draw once, and never in the middle of another drawing.
    this.drawing ??= Promise.resolve().then(() => {
      this.drawing = undefined;
      this.renderer.show(this.blocks);
    });
  }

  /**
   * @param {Reply} reply
   * @param {State} before
   * @param {Step[]} sent
   */
  answered(reply, before, sent) {
    const { page } = this.context.session;
    const url = this.href(page, { ...reply.place, ...reply.details });
    const moved = this.reply.place && JSON.stringify(reply.place) !== JSON.stringify(this.reply.place);
    if (moved && !this.address.isLeaving()) {
      this.keepEntry({ page, state: before, pending: [], typing: {} });
      this.address.push(this.nextEntry(), url);
    }
    if (reply.notices?.length || sent.some(({ kind }) => kind !== "quiet")) this.notify(reply.notices ?? []);
    this.address.replace(url); // a board adds its view as it is drawn
    [this.reply, this.blocks] = [reply, reply.blocks ?? []];
    skipIfLinked(sent, this.blocks, this.context);
  }

  /** @param {string[]} messages */
  notify(messages, tone = "warning") {
    const dismiss = h(
      "button",
      { type: "button", className: "ae-dismiss", "aria-label": this.context.t("board.dismiss") },
      "×",
    );
    dismiss.onclick = () => this.notify([]);
    const notices = messages.map((text, i) =>
      h("div", { className: `ae-notice ae-${tone}`, role: "status" }, text, !i && dismiss),
    );
    fill(this.notices, ...notices);
  }

  /**
   * Show what the host is doing. An empty label clears it.
   * @param {string} label
   * @param {number} [share] With 0, the bar only shows that something goes on.
   */
  report(label, share) {
    const bar = label && share !== undefined && h("progress", { ariaLabel: label, ...(share && { value: share }) });
    fill(this.status, label, bar);
  }
}
