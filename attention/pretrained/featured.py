"""Heads that tend to do one thing, and how often each did it on sentences that had no part in choosing it.

`python -m benchmarks.featured` states the rule, and reproduces every number here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from attention.pretrained.model import short_name
from attention.pretrained.offered import PARAPHRASE
from attention.pretrained.run import Head


@dataclass(frozen=True)
class FeaturedHead:
    habit: str
    head: Head
    scores: Mapping[str, tuple[int, int]]  # hits and tries, by language

    @property
    def hits(self) -> int:
        return sum(hits for hits, _ in self.scores.values())

    @property
    def tries(self) -> int:
        return sum(tries for _, tries in self.scores.values())


HEADS = (
    FeaturedHead("pronoun", (8, 8), {"en": (14, 16), "id": (8, 16), "zh": (11, 16)}),
    FeaturedHead("object", (6, 2), {"en": (7, 16), "id": (13, 16), "zh": (11, 16)}),
    FeaturedHead("related", (0, 1), {"en": (2, 16), "id": (1, 16), "zh": (3, 16)}),
    FeaturedHead("previous", (0, 2), {"en": (313, 467), "id": (266, 413), "zh": (345, 437)}),
)


def featured_heads(name: str) -> tuple[FeaturedHead, ...]:
    """The featured heads of a model, by its long or short name. Only one model has been measured."""
    return HEADS if short_name(name) == short_name(PARAPHRASE) else ()


def opening_head(name: str) -> Head:
    """The head to show first: the pronoun head, where the model has featured heads."""
    return next((featured.head for featured in featured_heads(name)), (0, 0))
