// A QR code over the whole screen, which hands a link to the room's phones.
/** @import { Say } from "./types.js" */
import { button, fill, h } from "./dom.js";
import { isLocal } from "./view.js";

const LONGEST_SHOWN = 120; // characters of the link under its code

/** While the code is shown, the keys are its own. */
export const isQrOpen = () => Boolean(document.querySelector("dialog[open]"));

/**
 * @param {Element} parent
 * @param {Say} t
 * @param {string} link Empty if the view does not fit in a link.
 * @param {(want: string) => Promise<string | undefined>} ask For the picture, which Python draws.
 */
export async function showQr(parent, t, link, ask) {
  const content = h("div", {}, h("label", {}, t("board.waiting"), " ", h("progress")));
  const dialog = h("dialog", { className: "ae-dialog", "aria-label": t("present.qr") }, content);
  dialog.append(button(t("board.dismiss"), () => dialog.close()));
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => dialog.remove();
  parent.appendChild(dialog).showModal();
  if (!link) return fill(content, t("share.too_long"));
  if (isLocal(link)) {
    const command = h("pre", { className: "ae-text" }, "attention-explorer --server.address 0.0.0.0");
    return fill(content, h("p", {}, t("present.local")), command);
  }
  const src = await ask(`qr ${link}`);
  if (!src) return fill(content, t("present.no_qr"));
  const caption = h("figcaption", {}, link.length > LONGEST_SHOWN ? `${link.slice(0, LONGEST_SHOWN)}…` : link);
  fill(content, h("figure", { className: "ae-qr" }, h("img", { src, alt: t("present.qr") }), caption));
}
