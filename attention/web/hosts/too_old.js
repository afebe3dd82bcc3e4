// Runs before the page's own script, in a syntax that any browser reads. Of all that a page needs, nested CSS and :has
// are the newest.
/** @type {HTMLElement} */ (document.getElementById("too-old")).hidden =
  "CSS" in window && CSS.supports("selector(&)") && CSS.supports("selector(:has(a))") && "findLast" in [];
