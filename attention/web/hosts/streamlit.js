// Streamlit as a host. It only carries: requests go to ui/transport.py as a component's state, and replies come back
// as another's data. A request is sent again until it is answered, so a restart loses nothing.
/** @import { Ask, Reply, Request } from "../blocks/types.js" */
import { hasLightInk } from "../board/colours.js";
import { h } from "../board/dom.js";
import { loadPlotly } from "../board/plotly.js";
import { App } from "./app.js";
import { shortened } from "./storage.js";

/**
 * @typedef {{parentElement: HTMLElement, setStateValue: (name: string, value: object) => void}} Inbox
 * @typedef {{to: number, replies?: Record<string, Reply>, missing?: string[], progress?: [string, number]}} Message
 */

const FULL = 8e6; // characters of long texts in one message; the server asks for any that did not fit
// Streamlit's own bundle tells where the app is mounted, on any page and behind any sub-path.
const [BASE] = /** @type {HTMLScriptElement} */ (document.querySelector('script[src*="static/js/"]')).src.split(
  "static/js/",
);

/**
 * Community Cloud shows the app in a frame, and follows these messages with its own address.
 * @param {string} url
 */
function tellFrame(url) {
  if (!window.frameElement) return;
  const { search: queryParams, pathname } = new URL(url);
  const currentPageName = pathname.slice(new URL(BASE).pathname.length);
  parent.postMessage({ stCommVersion: 1, type: "SET_CURRENT_PAGE_NAME", currentPageName }, location.origin);
  parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams }, location.origin);
}

/** @param {Inbox} inbox */
function start(inbox) {
  const { plotly, lab, pages, styles, words } = APP;
  document.head.append(h("style", {}, styles));
  history.pushState = history.replaceState = () => {}; // Streamlit would write its own stale copy of the address
  const ready = loadPlotly(BASE + plotly);
  /** @type {Map<string, {request: Request, resolve: (reply: Reply) => void}>} */
  const open = new Map();
  /**
   * The long texts that the server was last sent.
   * @type {string[]}
   */
  let held = [];
  let [count, latest] = [Date.now(), 0];
  const isConnected = () => Boolean(document.querySelector("[data-test-connection-state=CONNECTED]"));

  function send() {
    if (!open.size || !isConnected()) return;
    const { json, texts } = shortened(Object.fromEntries([...open].map(([id, { request }]) => [id, request])));
    const lacking = Object.entries(texts).filter(([name]) => !held.includes(name));
    let size = 0;
    const news = lacking.filter(([, text]) => {
      size += text.length;
      return size - text.length < FULL;
    });
    held = [...held.filter((name) => name in texts), ...news.map(([name]) => name)];
    latest = count++;
    inbox.setStateValue("message", { requests: json, texts: Object.fromEntries(news), count: latest });
  }

  /** @type {Ask} */
  const ask = (request) =>
    new Promise((resolve) => {
      // A page that the visitor has left must not hold up the next.
      if (!request.want) for (const [id, old] of open) if (!old.request.want) open.delete(id);
      open.set(String(count++), { request, resolve: (reply) => ready.then(() => resolve(reply)) });
      send();
    });

  /** @param {Message} message */
  function hear({ to, replies = {}, missing = [], progress }) {
    app.report(progress?.[0] ?? "", progress?.[1]);
    for (const [id, reply] of Object.entries(replies)) {
      open.get(id)?.resolve(reply);
      open.delete(id);
    }
    if (progress || to !== latest) return;
    held = held.filter((name) => !missing.includes(name));
    send(); // resend the requests that are still open
  }

  /** @param {string} page */
  const url = (page) => BASE + (page === pages[0] ? "" : page);
  const app = new App(inbox.parentElement, {
    ask,
    pages,
    words,
    url,
    addressed: tellFrame,
    python: { top: BASE + lab, runtime: null },
  });

  // The style sheet gives the ink a transition, so that a change of Streamlit's theme is heard.
  const followTheme = () => app.root.classList.toggle("ae-dark", hasLightInk(app.root));
  app.root.addEventListener("transitionend", ({ target }) => target === app.root && followTheme());
  followTheme();

  const connection = new MutationObserver(() => {
    app.report(isConnected() ? "" : app.context.t("app.offline"));
    send();
  });
  connection.observe(document.body, { subtree: true, attributeFilter: ["data-test-connection-state"] });
  // Streamlit's dialog about the connection would block a page that goes on working.
  new MutationObserver(() => {
    if (!isConnected())
      /** @type {HTMLElement | null} */ (document.querySelector("[data-testid=stDialog] section > button"))?.click();
  }).observe(document.body, { childList: true });

  /**
   * Move the app into the component, which Streamlit may mount anew.
   * @param {Inbox} mounted
   */
  function attach(mounted) {
    inbox = mounted;
    if (app.root.parentElement === inbox.parentElement) return;
    inbox.parentElement.append(app.root);
    send();
  }
  return { hear, attach };
}

window.attentionStart = start;
window.dispatchEvent(new Event("attention-start"));
