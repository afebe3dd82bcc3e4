// Keys for a keyboard or a clicker. Those that flip a switch or change the stage press the real control,
// so that it and the picture cannot disagree.
window.AttentionExplorer ??= {};

AttentionExplorer.onKey = (() => {
  const TYPING = "textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [type=button])";
  const press = (name) => document.querySelector(`.st-key-${name} input`)?.click();

  function stepStage(by) {
    const stages = [...document.querySelectorAll(".st-key-stage :is(button[role=radio], input)")];
    const at = stages.findIndex((stage) => stage.checked || stage.ariaChecked === "true");
    stages[at + by]?.click();
  }

  return (event, board) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.closest?.(TYPING)) return;
    const rows = {
      arrowup: () => board.move(-1, 0),
      arrowdown: () => board.move(1, 0),
      arrowleft: () => board.move(0, -1),
      arrowright: () => board.move(0, 1),
    };
    const presenter = {
      pageup: () => stepStage(-1),
      pagedown: () => stepStage(1),
      m: () => press("mask"),
      s: () => press("scale"),
      h: () => press("hide"),
      r: () => board.reveal(),
    };
    const action = (board.data.present ? { ...rows, ...presenter } : rows)[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
})();
