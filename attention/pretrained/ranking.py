"""Score every head by what it does on one sentence."""

import numpy as np

from attention.arrays import Floats
from attention.pretrained.model import Run

HABITS = ("previous", "first", "same", "sharpest", "pair")


def head_scores(run: Run, habit: str, pair: tuple[int, int] = (0, 0)) -> Floats | None:
    """Each head's mean weight on the habit, (layers, heads); None if the sentence cannot show it."""
    weights = run.weights  # (layers, heads, T, T)
    if habit == "pair":
        return weights[:, :, pair[0], pair[1]]
    if habit == "sharpest":
        return weights.max(axis=-1).mean(axis=-1)
    i, j = np.indices(weights.shape[-2:])
    words = np.array([token.strip().casefold() for token in run.tokens])
    cells = {
        "previous": j == i - 1,
        "first": (j == 0) & (i > 0),
        "same": (words[i] == words[j]) & (j < i),  # an earlier copy, which a causal model can see too
    }[habit]
    rows = cells.any(axis=1).sum()
    return weights[:, :, cells].sum(axis=-1) / rows if rows else None


def best_heads(scores: Floats, count: int) -> list[tuple[int, int]]:
    order = np.argsort(-scores, axis=None, kind="stable")[:count]
    return [divmod(int(index), scores.shape[1]) for index in order]
