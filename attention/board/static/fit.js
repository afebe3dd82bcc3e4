// Give a figure its pixel sizes, which only the browser can know. Plotly's automatic margins would
// draw everything several times over.
window.AttentionExplorer ??= {};

AttentionExplorer.fit = (() => {
  const ruler = document.createElement("canvas").getContext("2d");
  const SMALLEST = 8; // px; smaller numbers are left out
  const clamp = (x, low, high) => Math.max(low, Math.min(x, high));

  // The widest text, in multiples of the font size. An entity such as &lt; shows as one character.
  function widest(texts, family) {
    ruler.font = `100px ${family}`;
    const widths = [...new Set(texts)].map((text) => ruler.measureText(text.replace(/&#?\w+;/g, "<")).width);
    return Math.max(1, ...widths) / 100;
  }

  function heatmap(panel, layout, room) {
    const { xaxis, yaxis } = layout;
    const [rows, columns] = [panel.grid.rows.length, panel.grid.columns.length];
    const title = (axis) => (axis.title.text ? room.titleSize * 1.7 : 0);
    const tall = Math.max(room.height, 13 * yaxis.tickvals.length + 90);

    const rowLabels = widest(yaxis.ticktext, room.family);
    const rowSize = clamp(Math.min(tall / yaxis.tickvals.length / 1.35, (0.36 * room.width) / rowLabels), SMALLEST, room.size);
    const left = title(yaxis) + rowLabels * rowSize + 12;
    const across = Math.min((room.width - left - 4) / columns, room.size * 7);

    const columnLabels = widest(xaxis.ticktext, room.family);
    const pitch = (across * columns) / xaxis.tickvals.length;
    const levelSize = Math.min(room.size, (pitch - 3) / columnLabels);
    const level = levelSize >= room.least;
    const columnSize = level ? levelSize : clamp(pitch / 1.1, SMALLEST, room.size);
    const top = title(xaxis) + (level ? 1.3 : columnLabels) * columnSize + 10;
    const down = Math.min(Math.max(tall - top - 4, Math.min(160, 28 * rows)) / rows, Math.max(across * 0.9, (13 * yaxis.tickvals.length) / rows));

    const box = { left, top, across, down, rows, columns };
    const titleFont = { size: room.titleSize };
    Object.assign(layout, {
      width: Math.ceil(left + across * columns + 4),
      height: Math.ceil(top + down * rows + 4),
      margin: { l: left, t: top, r: 4, b: 4, autoexpand: false },
      xaxis: { ...xaxis, title: {}, tickangle: level ? 0 : -90, tickfont: { size: columnSize } },
      yaxis: { ...yaxis, title: {}, tickfont: { size: Math.min(rowSize, Math.max(SMALLEST, (down * rows) / yaxis.tickvals.length)) } },
    });
    const note = { xref: "paper", yref: "paper", showarrow: false, font: titleFont, opacity: 0.8, borderpad: 0 };
    layout.annotations = [
      { ...note, text: xaxis.title.text, x: 0.5, y: 1, yanchor: "top", yshift: top },
      { ...note, text: yaxis.title.text, x: 0, y: 0.5, xanchor: "left", xshift: -left, textangle: -90 },
    ].filter(({ text }) => text);

    const data = panel.figure.data.map((trace) => {
      if (trace.name !== "numbers") return { ...trace };
      const size = Math.min(room.size, (across - 6) / widest(trace.text, room.family), down * 0.7);
      // Numbers in cells that have no colour take the page's own ink.
      const color = trace.textfont.color.map((c) => (c === "#fff" || c === "#000" ? c : room.ink));
      return { ...trace, visible: size >= SMALLEST, textfont: { color, size: Math.max(size, SMALLEST) } };
    });
    return { data, layout, box };
  }

  return (panel, room) => {
    const clear = "rgba(0,0,0,0)";
    const layout = {
      ...structuredClone(panel.figure.layout),
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      font: { family: room.family, color: room.ink, size: room.titleSize },
    };
    if (panel.grid) return heatmap(panel, layout, room);
    const margin = { l: 44, r: 12, t: layout.showlegend ? 30 : 10, b: 42 };
    return { data: structuredClone(panel.figure.data), layout: { ...layout, width: room.width, height: room.height, margin } };
  };
})();
