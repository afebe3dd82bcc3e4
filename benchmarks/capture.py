"""A captured pass beside a plain one at GPT-2's size, and `show` beside BertViz's `model_view` for that pass.

Run it with a Python that has transformers, bertviz and this project's requirements.
"""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import torch
from bertviz import model_view
from transformers import AutoConfig, AutoModel

from attention import capture, show
from attention.tensors.capture import CapturedRun
from benchmarks.everyday import seconds
from benchmarks.notebook import measured

ROUNDS = 9


def captured(action: Callable[[], object]) -> CapturedRun:
    with capture() as run:
        action()
    return run


def compare_pages(forward: Callable[..., Any], tokens: list[str]) -> None:
    """Ours includes working out `run.layers`, and theirs is given the weights."""
    weights, turns = forward(output_attentions=True).attentions, []
    for _ in range(3):
        run = captured(forward)
        ours = measured(lambda run=run: show(run, tokens=tokens)._repr_html_())  # type: ignore[misc]
        turns.append((ours, measured(lambda: model_view(weights, tokens, html_action="return").data)))
    for index, unit in enumerate(("s", "MB")):
        mine, other = (median(turn[side][index] for turn in turns) for side in (0, 1))
        print(f"  show: {mine:.2f} {unit} against {other:.2f} {unit} = {mine / other:.2f}×")


@torch.no_grad()
def main() -> None:
    load: Any = AutoModel.from_config
    for implementation in ("sdpa", "eager"):
        model = load(AutoConfig.for_model("gpt2"), attn_implementation=implementation).eval()
        for count in (32, 128):
            forward = partial(model, torch.randint(50_000, (1, count)))
            turns = [(seconds(partial(captured, forward), 1), seconds(forward, 1)) for _ in range(ROUNDS)]
            ours, plain = map(median, zip(*turns, strict=True))
            name = f"{implementation}, {count} tokens"
            print(f"{name}: {ours:.3f} s against {plain:.3f} s = {ours / plain:.2f}× (target 1.5×)")
            if implementation == "eager":
                compare_pages(forward, [f"t{i}" for i in range(count)])


if __name__ == "__main__":
    main()
