// The hover text of one cell. Python sends the wording and the numbers; this puts them together.
window.AttentionExplorer ??= {};

AttentionExplorer.hoverText = (() => {
  const KINDS = { f4: Float32Array, f8: Float64Array, u1: Uint8Array };

  // Decode only the few bytes that hold one number: a table can have a quarter of a million.
  function cell({ dtype, bdata }, index) {
    const size = KINDS[dtype].BYTES_PER_ELEMENT;
    const start = index * size;
    const group = Math.floor(start / 3);
    const bytes = atob(bdata.slice(4 * group, 4 * group + 16)).slice(start % 3, (start % 3) + size);
    return new KINDS[dtype](Uint8Array.from(bytes, (c) => c.charCodeAt(0)).buffer)[0];
  }

  function write(x) {
    if (x === 0) return "0";
    const plain = Math.abs(x) >= 0.0005 && Math.abs(x) < 1e5;
    return (plain ? x.toFixed(3) : x.toExponential(1)).replace("Infinity", "∞").replaceAll("-", "−");
  }

  return (panel, i, j) => {
    const { hover, grid } = panel;
    if (hover.concealed?.includes(i)) return "";
    const index = i * grid.columns.length + j;
    const blocked = hover.blocked ? cell(hover.blocked, index) : 0;
    const body = hover.texts[blocked].replace(/\{(\w+)\}/g, (_, name) => {
      const x = cell(hover.numbers[name] ?? panel.figure.data[0].z, index);
      return write(blocked && Number.isNaN(x) ? 0 : x); // a blocked cell without colour has no weight
    });
    return hover.heading?.replace("{i}", i).replace("{j}", j).concat("\n", body) ??
      `${i} · ${grid.rows[i]}  →  ${j} · ${grid.columns[j]}\n${body}`;
  };
})();
