// The page's side of saving the site for offline, and of taking up a new publication. See service_worker.js.
/** @import { Say } from "../board/types.js" */
import { button, fill, h } from "../board/dom.js";

const mark = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=release]"));
const workers = location.protocol === "file:" ? undefined : navigator.serviceWorker; // plain http has none either

/** @param {string} top */
async function registered(top) {
  const found = await workers?.getRegistration(top);
  return found?.scope === top ? found : undefined; // another may belong to a site further up the path
}

/**
 * "Save for offline". It stays hidden where there can be no service worker.
 * @param {string} top
 */
export function offlineRow(top) {
  const element = h("div", { className: "ae-row ae-offline", hidden: true });
  const [action, note] = [button("", act), h("span", { className: "ae-note", role: "status" })];
  const bar = h("progress");
  action.dataset.control = "offline";
  element.append(action, bar, note);
  /** @type {"size" | "saving" | "saved" | "failed"} */
  let phase = "size"; // each is the key of its note
  /** @type {Say | undefined} */
  let t;

  function draw(next = phase) {
    phase = next;
    if (!t) return;
    fill(action, t(phase === "saved" ? "site.offline.remove" : "site.offline.save"));
    fill(note, t(`site.offline.${phase}`, { size: Number(mark.dataset.megabytes) }));
    Object.assign(bar, { hidden: phase !== "saving", ariaLabel: note.textContent });
  }

  /** @param {ServiceWorkerRegistration | undefined} registration */
  function follow(registration) {
    const worker = registration?.active ?? registration?.waiting ?? registration?.installing;
    if (!worker) return draw("size");
    const phases = /** @type {const} */ ({ activated: "saved", redundant: "failed" });
    const update = () => draw(phases[/** @type {"activated"} */ (worker.state)] ?? "saving");
    // Once saved, a worker becomes redundant only by being replaced or removed.
    worker.onstatechange = () => phase === "saving" && update();
    update();
  }

  async function act() {
    if (phase === "saving") return;
    if (phase === "saved") {
      await (await registered(top))?.unregister();
      for (const name of await caches.keys()) if (name.startsWith(`${top} `)) await caches.delete(name);
      return draw("size");
    }
    bar.removeAttribute("value");
    draw("saving");
    navigator.storage?.persist?.();
    // A new address each time, or a worker that was just removed would come back with its files gone.
    workers?.register(`${top}offline.js?${Date.now()}`, { updateViaCache: "none" }).then(follow, () => draw("failed"));
  }

  if (workers) {
    workers.onmessage = ({ data }) => Object.assign(bar, { value: data });
    registered(top).then(
      (registration) => {
        element.hidden = false;
        follow(registration);
      },
      () => {}, // blocked site data allows no service worker
    );
  }
  return {
    element,
    /** @param {Say} say */
    show(say) {
      t = say;
      draw();
    },
  };
}

/**
 * A notice for a tab that has stayed open across a new publication. On a home screen there is no other way to reload.
 * @param {string} top
 */
export function releaseNotice(top) {
  const element = h("div", { className: "ae-notice ae-warning ae-release", role: "status", hidden: true });

  async function check() {
    if (location.protocol === "file:" || document.hidden) return;
    try {
      const response = await fetch(`${top}release.txt`, { cache: "no-store" });
      const latest = (await response.text()).trim();
      // A Wi-Fi's sign-in page answers too, so only a release's name counts.
      element.hidden = !/^[0-9a-f]+$/.test(latest) || latest === mark.content;
      if (!element.hidden) await (await registered(top))?.update();
    } catch {} // with no line, this release goes on working
  }

  document.addEventListener("visibilitychange", check);
  addEventListener("online", check);
  workers?.addEventListener("controllerchange", check);
  return {
    element,
    check,
    isOld: () => !element.hidden,
    /** @param {Say} t */
    show: (t) =>
      fill(
        element,
        `${t("site.outdated")} `,
        button(t("site.reload"), () => location.reload()),
      ),
  };
}
