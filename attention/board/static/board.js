// Draws what views/board.py describes, in place, and reports what the reader picks. It computes no attention.
window.AttentionExplorer ??= {};

AttentionExplorer.Board = class {
  constructor(parent, report) {
    this.report = report;
    this.root = this.add(parent, "div", "ae-board");
    this.head = this.add(this.root, "div", "ae-head");
    this.panels = this.add(this.root, "div", "ae-panels");
    this.aside = this.add(this.root, "div", "ae-side");
    const picker = this.add(this.aside, "label", "ae-picker");
    this.pickerName = this.add(picker, "span");
    this.picker = this.add(picker, "select");
    this.side = this.add(this.aside, "div", "ae-row-view");
    this.side.ariaLive = "polite";
    this.foot = this.add(this.root, "div", "ae-foot");
    this.views = [];

    this.picker.onchange = () => this.pick(this.picker.selectedIndex);
    this.side.onclick = (event) => event.target.closest("[data-reveal]") && this.reveal();
    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    // In Present the keys work wherever the focus is. Otherwise the arrows must still scroll the page.
    const wanted = (event) => this.data?.present || (this.picks && this.panels.contains(event.target));
    window.addEventListener("keydown", (event) => wanted(event) && AttentionExplorer.onKey(event, this), options);
    window.addEventListener("click", ({ target }) => requestAnimationFrame(() => this.afterClick(target)), options);
    const refit = () => this.data && this.space !== this.measureSpace() && this.drawPanels();
    window.addEventListener("resize", refit, { signal: this.listening.signal });
    this.observer = new ResizeObserver(() => requestAnimationFrame(refit));
    this.observer.observe(this.root);
    document.fonts.ready.then(() => this.data && this.drawPanels());
  }

  add(parent, tag, className = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { className }));
  }

  // The HTML comes from auto-escaping templates on the Python side.
  fill(element, html = "") {
    if (element.shown !== html) element.innerHTML = element.shown = html;
  }

  get picks() {
    return this.data?.row !== undefined;
  }

  draw(data) {
    this.data = data;
    this.root.classList.toggle("ae-present", Boolean(data.present));
    this.root.classList.toggle("ae-with-side", Boolean(data.side));
    this.root.dataset.panels = data.panels.length;
    this.fill(this.head, data.head);
    this.fill(this.side, data.side);
    this.fill(this.foot, data.foot);
    if (data.rows && this.listed !== (this.listed = JSON.stringify(data.rows))) {
      this.picker.replaceChildren(...data.rows.map((name) => new Option(name)));
    }
    this.picker.parentElement.style.display = data.rows ? "" : "none";
    this.pickerName.textContent = data.words?.row ?? "";
    while (this.views.length > data.panels.length) this.drop(this.views.pop());
    while (this.views.length < data.panels.length) this.views.push(this.newView());
    this.views.forEach((view, index) => {
      const panel = (view.panel = data.panels[index]);
      view.title.textContent = panel.title ?? "";
      view.tip.textContent = "";
      this.fill(view.legend, panel.legend);
      this.fill(view.table, panel.table);
      if (this.picks) Object.assign(view.frame, { tabIndex: 0, role: "group", ariaLabel: data.words.plot });
    });
    this.drawPanels();
  }

  afterClick(target) {
    const { from, to } = this.data?.jump ?? {}; // a click here changes what is further down the page
    if (from && target.closest?.(from)) document.querySelector(to)?.scrollIntoView({ behavior: "smooth" });
    this.drawAhead();
  }

  // A small board comes with the boards that each switch leads to, so a switch need not wait for the server.
  drawAhead() {
    const flipped = ({ name, on }) => document.querySelector(`.st-key-${name} input`)?.checked === on;
    const next = this.data?.ahead?.find(flipped);
    if (next) this.draw({ ...next.board, row: this.data.row });
  }

  newView() {
    const element = this.add(this.panels, "figure", "ae-panel");
    const title = this.add(element, "figcaption");
    const frame = this.add(element, "div", "ae-frame");
    const view = { element, title, frame, plot: this.add(frame, "div") };
    view.plot.ariaHidden = "true"; // the table below says the same
    view.mark = this.add(frame, "div", "ae-selected");
    view.tip = this.add(frame, "div", "ae-tip");
    view.legend = this.add(element, "div", "ae-legend");
    view.table = this.add(element, "div", "ae-spoken");
    frame.onpointermove = (event) => this.hover(view, event);
    frame.onpointerleave = () => (view.tip.textContent = "");
    frame.onclick = (event) => {
      const { i, j } = this.cellAt(view, event);
      if (this.picks && i !== undefined) this.pick(i, j);
      this.hover(view, event); // a finger has no hover
    };
    return view;
  }

  measureSpace() {
    return `${this.root.clientWidth} ${this.root.clientWidth > 700 ? innerHeight : ""}`;
  }

  drawPanels() {
    if (!this.root.clientWidth) return;
    this.space = this.measureSpace();
    const { present, height, side } = this.data;
    const style = getComputedStyle(this.root);
    const wide = this.root.clientWidth > 700;
    const big = (present || this.data.large) && wide;
    const size = big ? Math.max(22, Math.min(innerHeight / 27, innerWidth / 48)) : wide ? 16 : 13;
    const pageTop = this.root.closest("[data-testid=stMainBlockContainer], body").getBoundingClientRect().top;
    const rooms = this.views.map((view) => {
      // Fill the first screen, leaving room for the legend and the notes, but keep the rows readable.
      const left = innerHeight - (view.frame.getBoundingClientRect().top - pageTop) - (big ? size * 2 : 140);
      const least = big ? 0 : Math.min(30 * (view.panel.grid?.rows.length ?? 0) + 80, 560);
      return {
        width: view.element.clientWidth,
        height: height ?? (wide ? Math.max(250, least, left) : side ? 440 : 320),
        size,
        least: big ? 22 : 11,
        titleSize: big ? size * 0.85 : 13,
        family: style.fontFamily,
        ink: style.color,
      };
    });
    this.views.forEach((view, index) => {
      const wanted = JSON.stringify([view.panel.figure, rooms[index], document.fonts.status]);
      if (view.drawn === wanted) return;
      view.drawn = wanted;
      const { data, layout, box } = AttentionExplorer.fit(view.panel, rooms[index]);
      view.box = box;
      view.frame.style.width = `${layout.width}px`;
      Plotly.react(view.plot, data, layout, { staticPlot: Boolean(box), displayModeBar: false });
    });
    this.fitSide(big ? pageTop + innerHeight : Infinity);
    this.highlight();
  }

  // Shrink a breakdown that is too wide for its column or, on a projector, reaches below the screen.
  fitSide(bottom) {
    const { side } = this;
    const spills = () => side.scrollWidth > side.clientWidth + 1 || side.getBoundingClientRect().bottom > bottom - 8;
    side.style.fontSize = "";
    side.classList.remove("ae-tight");
    side.classList.toggle("ae-tight", spills());
    for (let percent = 95; percent >= 55 && spills(); percent -= 5) side.style.fontSize = `${percent}%`;
  }

  cellAt({ frame, box }, event) {
    if (!box) return {};
    const { left, top } = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    const within = (index, count) => (index >= 0 && index < count ? index : undefined);
    const i = within(Math.floor((y - box.top) / box.down), box.rows);
    return { x, y, i, j: within(Math.floor((x - box.left) / box.across), box.columns) };
  }

  hover(view, event) {
    const { x, y, i, j } = this.cellAt(view, event);
    view.tip.textContent = i === undefined || j === undefined ? "" : AttentionExplorer.hoverText(view.panel, i, j);
    if (!view.tip.textContent) return;
    const room = innerWidth - view.frame.getBoundingClientRect().left - view.tip.offsetWidth - 8;
    view.tip.style.translate = `${Math.min(x + 14, room)}px ${y + 18}px`;
  }

  // The highlight is an element of its own, so it moves without waiting for Plotly or the server.
  highlight() {
    const { row, column } = this.data;
    for (const { mark, box } of this.views) {
      mark.hidden = !box || row === undefined;
      if (mark.hidden) continue;
      const [left, width] =
        column === undefined ? [box.left, box.across * box.columns] : [box.left + column * box.across, box.across];
      const top = box.top + row * box.down;
      mark.style.cssText = `left:${left}px; top:${top}px; width:${width}px; height:${box.down}px`;
      mark.dataset.row = row;
      mark.classList.toggle("ae-thin", box.down < 20);
    }
    if (this.data.rows) this.picker.selectedIndex = row;
  }

  pick(row, column, extra = {}) {
    const chosen = this.data.column === undefined ? { row } : { row, column: column ?? this.data.column };
    Object.assign(this.data, chosen, extra);
    this.highlight();
    this.report({ ...chosen, ...extra });
  }

  move(down, across) {
    const { rows, columns } = this.views[0].box;
    const { row, column } = this.data;
    const inside = (index, count) => Math.max(0, Math.min(index, count - 1));
    if (column === undefined) this.pick(inside(row + down + across, rows));
    else this.pick(inside(row + down, rows), inside(column + across, columns));
  }

  // Reveal the chosen row or, if that is already shown, the next one that is not.
  reveal() {
    const { revealed, row, rows } = this.data;
    if (!revealed) return;
    const next = rows.map((_, step) => (row + step) % rows.length).find((i) => !revealed.includes(i));
    if (next !== undefined) this.pick(next, undefined, { revealed: [...revealed, next] });
  }

  drop(view) {
    Plotly.purge(view.plot);
    view.element.remove();
  }

  close() {
    this.listening.abort();
    this.observer.disconnect();
    this.views.forEach((view) => this.drop(view));
    this.root.remove();
    this.data = undefined;
  }
};
