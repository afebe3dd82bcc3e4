"""Whether answers were worked from this homework's sheets. Answers to others are right only by chance."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from attention.course.exercises.catalogue import VARIANTS, exercise
from attention.homework.record import Marked

SAMPLE = VARIANTS[:40]
LEAST_CHANCE = 0.002  # two sheets may share an answer although no two of the sample do
WEAK_CLASS = 0.2  # how often even a weak class is right, or makes a slip that can be named
SLIPS_TO_A_PART = 4  # roughly: a slip is met by chance so many times as often as the right answer
NUMBERS = re.compile(r"[^a-z]*", re.IGNORECASE)


def evidence(exercises: Sequence[str], marks: Sequence[Marked]) -> list[float]:
    """For each answer that says anything, the log of how much likelier its verdict is on the right sheet.

    A sum above 0 speaks for this homework, and a sum below 0 for another.
    """
    weights = []
    for chance, x in zip((p for name in exercises for p in _chances(name)), marks, strict=True):
        # Numbers of the wrong shape may answer another exercise, but words answer none.
        is_silent = x.status == "blank" or (x.status == "unreadable" and not NUMBERS.fullmatch(x.typed))
        if is_silent or chance >= WEAK_CLASS:
            continue
        if x.status == "right":
            weights.append(math.log(WEAK_CLASS / chance))
        elif x.slip:
            weights.append(max(math.log(WEAK_CLASS / (SLIPS_TO_A_PART * chance)), 0))
        else:
            weights.append(math.log((1 - WEAK_CLASS) / (1 - chance)))
    return weights


@cache
def _chances(name: str) -> list[float]:
    """For each part of an exercise, how often two sheets have the same right answer."""
    pairs = math.comb(len(SAMPLE), 2)
    chances = []
    for parts in zip(*(exercise(name, variant).parts for variant in SAMPLE), strict=True):
        if parts[0].choice:
            chances.append(1 / len(parts[0].slips))
        else:
            answers = Counter(part.right.values.round(2).tobytes() for part in parts)
            chances.append(LEAST_CHANCE + sum(math.comb(count, 2) for count in answers.values()) / pairs)
    return chances
