"""What transformers' generate() returns, a tuple of layers for each step, joined into one table a layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from attention.base.arrays import Floats, real_array
from attention.base.errors import InputError


@dataclass(frozen=True, eq=False)
class Steps:
    """One layer, joined only when it is read, since all the layers of a long text would fill the memory.

    The first step has a row for each token of the prompt, and each later step adds its last row.
    """

    steps: Sequence[Any]  # (batch, heads, rows, keys) each

    @property
    def prompt(self) -> int:
        return int(self.steps[0].shape[2])

    @property
    def dtype(self) -> Any:
        return self.steps[0].dtype

    @property
    def shape(self) -> tuple[int, ...]:
        n = self.prompt + len(self.steps) - 1
        m = n if self.causal else max(step.shape[3] for step in self.steps)
        return (*self.steps[0].shape[:2], n, m)

    @cached_property
    def causal(self) -> bool:
        """Is this self-attention, where each key first gets weight from its own query?

        Shapes cannot tell: a static cache and a full sliding window keep one width, as cross-attention does.
        """
        seen = [(real_array("weights", step) != 0).any(axis=1) for step in self.steps[:2]]  # by any head
        width = max(step.shape[2] for step in seen)
        rows = [seen[0], *(step[:, -1:] for step in seen[1:])]
        table = np.hstack([np.pad(x, [(0, 0), (0, 0), (0, width - x.shape[2])]) for x in rows])
        own = table[:, 1:, 1:].diagonal(axis1=1, axis2=2)
        before = table[:, :-1, 1:].diagonal(axis1=1, axis2=2)
        return bool((own & ~before).any())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        first = real_array("weights", self.steps[0])[..., : self.shape[3]]  # a static cache has spare keys
        table = np.zeros(self.shape, first.dtype)
        table[:, :, : self.prompt, : first.shape[3]] = first
        for i, step in enumerate(self.steps[1:], self.prompt):
            row = real_array("weights", step[:, :, -1, : table.shape[3]])  # (batch, heads, keys)
            keys = row.shape[2]
            start = max(i + 1 - keys, 0) if self.causal else 0  # a sliding window has dropped the oldest
            table[:, :, i, start : start + keys] = row
        return table


def are_steps(value: Sequence[Any]) -> bool:
    return all(
        isinstance(step, list | tuple) and all(x is None or len(getattr(x, "shape", ())) == 4 for x in step)
        for step in value
    )


def layers_of(steps: Sequence[Sequence[Any]]) -> list[Steps]:
    """Group the steps by layer.

    With a cache each later step has one row, and without one it repeats the earlier rows.
    """
    batch, heads, prompt, _ = steps[0][0].shape
    cached = steps[-1][0].shape[2] == 1
    for index, step in enumerate(steps):
        wanted = (batch, heads, 1 if cached and index else prompt + index)
        if len(step) != len(steps[0]) or any(tuple(layer.shape[:3]) != wanted for layer in step):
            raise _unjoinable(steps, index)
    layers = [Steps(layer) for layer in zip(*steps, strict=True)]
    for layer in layers:
        growth = set(np.diff([step.shape[3] for step in layer.steps]).tolist())
        # Otherwise we cannot know which keys were dropped.
        if not (layer.causal or growth <= {0} or growth == {1}):
            raise _unjoinable(steps, len(steps) - 1)
    return layers


def _unjoinable(steps: Sequence[Sequence[Any]], index: int) -> InputError:
    first, found = (f"{len(step)} × {tuple(step[0].shape)}" for step in (steps[0], steps[index]))
    return InputError("show_steps", step=index, found=found, first=first)
