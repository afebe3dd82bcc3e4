"""The guided experiment: do the heads that look like induction heads matter more than others?"""

from dataclasses import dataclass

import numpy as np

from attention.base.arrays import Floats
from attention.pretrained.ranking import best_heads, counted_cells, head_scores, word_keys
from attention.pretrained.run import Head, Run

WORDS = "Words: lamp river seven cloud fork tiger paper lamp river seven cloud fork"
HEADS = 4  # how many heads are switched off
STANDS_OUT = 2  # an induction head scores over this many times what a head can score by accident
FAINT = 0.05  # below this chance, the model hardly expects the repeat at all
CLEAR = 0.2  # a change below this share of the trained model's chance is called small


@dataclass(frozen=True)
class Setup:
    """What the model as trained does on a text that repeats itself."""

    answer: int  # the position of the token that followed the last token's earlier copy
    best: tuple[Head, ...]  # the best induction heads, in the order of layers; none if the text hides them


def set_up(trained: Run) -> Setup | None:
    """Find the expected token and the best induction heads. None if the text does not end on a repeat."""
    words, scores = word_keys(trained), head_scores(trained, "induction")
    [copies] = np.nonzero(words[:-1] == words[-1])
    if scores is None or not len(copies):
        return None
    best = best_heads(scores, min(HEADS, scores.size // 2))
    is_clear = all(scores[head] > STANDS_OUT * _by_accident(trained, scores) for head in best)
    return Setup(int(copies[-1]) + 1, tuple(sorted(best)) if is_clear else ())


def _by_accident(run: Run, scores: Floats) -> float:
    """The score of a head that looks everywhere alike, or the best in layer 0, if that is higher.

    An induction head reads what an earlier layer wrote about each token's neighbour, so layer 0 has none.
    """
    shares = counted_cells(run, "induction").sum(axis=1) / run.allowed.sum(axis=1)  # (T,)
    return max(shares[shares > 0].mean(), scores[0].max())


def random_heads(
    shape: tuple[int, int], best: tuple[Head, ...], rng: np.random.Generator
) -> tuple[Head, ...]:
    """As many heads as `best`, from among the others."""
    others = [(layer, head) for layer, head in np.ndindex(shape) if (layer, head) not in best]
    return tuple(sorted(others[i] for i in rng.choice(len(others), len(best), replace=False)))


def effect(before: float, after: float) -> str:
    """What switching heads off did to the answer's chance, as a message key."""
    if abs(after - before) <= CLEAR * before:
        return "little"
    return "falls" if after < before else "rises"


def verdict(before: float, without_best: float, without_others: float) -> str:
    """Which set of heads mattered more to the answer, as a message key."""
    if "falls" not in (effect(before, without_best), effect(before, without_others)):
        return "neither"
    if abs(without_best - without_others) <= CLEAR * before:
        return "alike"
    return "best" if without_best < without_others else "others"
