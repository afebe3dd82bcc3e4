// What a person would find wrong with the screen: text that is too small, that overlaps or that is cut off, and
// sideways scrolling. It reads only boxes and sizes, so it knows nothing of how the page fits itself.
window.look = ({ floor, aside, fixed }) => {
  const PRESENTERS = ".ae-credit, .ae-foot, .ae-deck, .ae-number, .ae-tools, .ae-asking, [data-control=more], a";
  const scope = document.querySelector("dialog[open], .ae-present") ?? document.body;
  const faults = new Set();
  const texts = [];
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const [element, words] = [node.parentElement, node.data.trim().slice(0, 30)];
    if (!words || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (element.closest(".ae-spoken, .ae-unlabelled > .ae-caption, .ae-top h1, .ae-pager, #js-plotly-tester")) continue;
    if (element.closest("textarea, select, [data-testid=stHeader]")) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
    const size = sizeOf(element);
    if (!boxes.length || !size) continue;
    const least = element.closest(PRESENTERS) ? aside : floor;
    const isRaised = element.closest("sub, sup, math, tspan[dy]");
    if (size < least - 0.05 && !isRaised) faults.add(`small ${size.toFixed(1)} px: ${words}`);
    for (const box of boxes) {
      const seen = visiblePart(element, inked(box, size, element), words);
      if (seen) texts.push({ node, words, box: seen, maths: element.closest("math") });
    }
  }

  function sizeOf(element) {
    let size = Number.parseFloat(getComputedStyle(element).fontSize);
    for (let x = element; x; x = x.parentElement) size *= Number.parseFloat(getComputedStyle(x).scale) || 1;
    return size;
  }

  // A line's box is taller than its letters.
  function inked({ left, right, top, bottom, width, height }, size, element) {
    const isUpright = element.closest("[transform*='rotate(-90'], .ae-drawing > span + span");
    const spare = Math.max(((isUpright ? width : height) - 0.8 * size) / 2, 0);
    if (isUpright) return { left: left + spare, right: right - spare, top, bottom };
    return { left, right, top: top + spare, bottom: bottom - spare };
  }

  // On a page, a box that scrolls hides nothing for good. On a projector or on paper, it does.
  function visiblePart(element, whole, words) {
    let box = whole;
    for (let x = element; x && x !== document.body; x = x.parentElement) {
      const style = getComputedStyle(x);
      if (style.overflowX !== "visible" || style.overflowY !== "visible" || style.contain === "strict") {
        const edge = x.getBoundingClientRect();
        const across = box.left < edge.left - 1.5 || box.right > edge.right + 1.5;
        const down = box.top < edge.top - 1.5 || box.bottom > edge.bottom + 1.5;
        const scrolls = (overflow) => !fixed && ["auto", "scroll"].includes(overflow);
        const saysSo =
          style.textOverflow === "ellipsis" || x.parentElement.querySelector(":scope > .ae-pager:not([hidden])");
        const isCut =
          (across && !saysSo && (x.matches(".ae-line") || !scrolls(style.overflowX))) ||
          (down && !scrolls(style.overflowY));
        if (isCut) faults.add(`cut off: ${words}`);
        box = within(box, edge);
        if (!box) return null;
      }
      if (style.position === "fixed") break;
    }
    if (fixed === "screen" && (box.bottom > innerHeight + 1 || box.right > innerWidth + 1))
      faults.add(`off screen: ${words}`);
    return box;
  }

  function within(a, b) {
    const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
    const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
    return right - left > 1 && bottom - top > 1 ? { left, right, top, bottom } : null;
  }

  texts.sort((a, b) => a.box.top - b.box.top);
  for (const [i, a] of texts.entries()) {
    for (let j = i + 1; j < texts.length && texts[j].box.top < a.box.bottom; j++) {
      const b = texts[j];
      if (a.node !== b.node && !(a.maths && a.maths === b.maths) && within(a.box, b.box)) {
        faults.add(`overlap: ${a.words} / ${b.words}`);
      }
    }
  }
  for (const input of scope.querySelectorAll(".ae-cells td + td input")) {
    if (input.scrollWidth > input.clientWidth) faults.add(`cut off: ${input.value}`);
  }
  const { scrollWidth, clientWidth } = document.documentElement;
  if (fixed !== "paper" && scrollWidth > clientWidth) faults.add("the page scrolls sideways");
  return [...faults];
};
