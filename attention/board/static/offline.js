// The exported page: look up the state that the controls name, and draw it.
(() => {
  const states = JSON.parse(document.getElementById("states").textContent);
  const controls = document.getElementById("controls");
  const parent = document.getElementById("board");
  let row = Number(parent.dataset.row);

  const state = () => states[`${+controls.mask.checked}${+controls.scale.checked}`];
  const board = new AttentionExplorer.Board(parent, (chosen) => {
    row = chosen.row;
    board.data.side = state().rows[row];
    board.fill(board.side, board.data.side);
  });

  function draw() {
    board.draw({ ...state().stages[controls.stage.value], row, side: state().rows[row] });
  }

  controls.onchange = draw;
  matchMedia("(prefers-color-scheme: dark)").onchange = draw;
  draw();
})();
