// What every page with no server does first: read its data, and load plotly.js.
import { bytesOf } from "../board/tables.js";

/**
 * The data that render/page.py put into the page.
 * @returns {Promise<any>}
 */
export async function start() {
  const packed = document.getElementById("plotly")?.textContent;
  if (packed) {
    const unpacking = new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
    const textContent = await new Response(unpacking).text();
    document.head.append(Object.assign(document.createElement("script"), { textContent }));
  }
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
  if ("Plotly" in window) document.getElementById("loading")?.remove();
  return data;
}
