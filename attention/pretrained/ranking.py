"""Score every head by what it does on one sentence."""

import numpy as np
from numpy.typing import NDArray

from attention.base.arrays import Floats, Mask
from attention.pretrained.run import Head, Run

HABITS = ("previous", "first", "same", "induction", "sharpest", "pair")


def head_scores(run: Run, habit: str, pair: tuple[int, int] = (0, 0)) -> Floats | None:
    """Each head's mean weight on the habit, (layers, heads); None if the sentence cannot show it."""
    weights = run.weights  # (layers, heads, T, T)
    if habit == "pair":
        return weights[:, :, pair[0], pair[1]]
    cells = counted_cells(run, habit)  # (T, T)
    rows = cells.any(axis=1).sum()
    if not rows:
        return None
    if habit == "sharpest":
        return weights.max(axis=-1, where=cells, initial=0).sum(axis=-1) / rows
    return weights[:, :, cells].sum(axis=-1) / rows


def counted_cells(run: Run, habit: str) -> Mask:
    """The cells that count toward a habit: those that it explains and no other habit does.

    Most heads rest on the first token or on a separator when they have nothing to find. So a repeat of the
    first token says nothing about "same", and in "a b a" a look at b may be "previous" or "induction".
    """
    i, j = np.indices(run.allowed.shape)
    resting = (j == 0) | run.special[j]
    if habit == "sharpest":
        return ~resting & run.allowed

    words = word_keys(run)
    is_word = np.array([any(map(str.isalnum, word)) for word in words])  # BERT rests on punctuation too
    explains = {
        "itself": j == i,
        "first": resting,
        "previous": j == i - 1,
        "same": (j < i) & (words[j] == words[i]) & is_word[j],  # an earlier copy of the word
        "induction": (j > 0) & (j < i) & (words[j - 1] == words[i]) & is_word[j],  # what followed that copy
    }
    alone = np.sum(list(explains.values()), axis=0) == 1
    return (j == 0 if habit == "first" else explains[habit]) & alone


def word_keys(run: Run) -> NDArray[np.str_]:
    """A key for each token, equal for tokens that are the same word, as "The" and " the" are."""
    return np.array([token.strip().casefold() or token for token in run.tokens])


def best_heads(scores: Floats, count: int) -> list[Head]:
    order = np.argsort(-scores, axis=None, kind="stable")[:count]
    return [divmod(int(index), scores.shape[1]) for index in order]
