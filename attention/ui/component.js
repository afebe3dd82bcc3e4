// The bridge between Streamlit and views/static/board.js. It is sent with every rerun, so it stays small.
const PATIENCE = 5000; // ms to keep showing a pick that the server has not confirmed

function load(scripts) {
  // Streamlit's own bundle tells where the app is mounted, on any page and behind any sub-path.
  const base = document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0];
  const one = (path) =>
    new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: base + path, onload, onerror }));
    });
  return (window.attentionScripts ??= Promise.all(scripts.map(one)).catch((error) => {
    window.attentionScripts = undefined; // try again on the next rerun
    throw error;
  }));
}

function downloads(parent, { poster, name, formats }) {
  const buttons = Object.entries(formats).map(([format, textContent]) => {
    const { width, height } = poster.layout;
    // Plotly.downloadImage would click a link elsewhere in the page, which closes the Share menu.
    const onclick = async () => {
      const href = await Plotly.toImage(structuredClone(poster), { format, width, height, scale: format === "png" ? 2 : 1 });
      Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
    };
    return Object.assign(document.createElement("button"), { className: "ae-button", textContent, onclick });
  });
  parent.replaceChildren(...buttons);
}

export default function ({ data: bytes, parentElement, setStateValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const slot = (parentElement.attention ??= { sent: 0, pending: {} });
  Object.assign(slot, { data, setStateValue });
  document.documentElement.lang = data.lang;

  load(data.scripts).then(() => {
    if (parentElement.attention?.data !== data) return; // overtaken by a newer rerun
    if (data.poster) return downloads((slot.row ??= parentElement.appendChild(document.createElement("div"))), data);
    slot.board ??= new AttentionExplorer.Board(parentElement, (chosen) => {
      slot.sent = Math.max(Date.now(), slot.sent + 1);
      slot.setStateValue("pick", { ...Object.assign(slot.pending, chosen), sent: slot.sent });
    });
    // A reply to an older pick must not pull the highlight back.
    if (data.seen >= slot.sent || Date.now() - slot.sent > PATIENCE) slot.pending = {};
    slot.board.draw({ ...data, ...slot.pending });
  });

  return () => {
    slot.board?.close();
    slot.row?.remove();
    delete parentElement.attention;
  };
}
