// Arms a stopwatch in the page: from the next click to the paint of the first frame in which `selector` differs.
({ selector, attribute }) => {
  const read = () => [...document.querySelectorAll(selector)].map((x) => x.getAttribute(attribute)).join("");
  const before = read();
  window.stopwatch = new Promise((resolve) => {
    const start = (click) => {
      let frames = 0;
      let blank = 0;
      const frame = () => {
        const now = read();
        frames += 1;
        blank += now ? 0 : 1;
        if (!now || now === before) return requestAnimationFrame(frame);
        const afterPaint = new MessageChannel(); // a message posted in a frame arrives once it is painted
        afterPaint.port1.onmessage = () => resolve({ ms: performance.now() - click.timeStamp, frames, blank });
        afterPaint.port2.postMessage(0);
      };
      requestAnimationFrame(frame);
    };
    document.addEventListener("click", start, { capture: true, once: true });
  });
};
