"""What an exercise is, and what helps to draw its numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import Literal

import numpy as np

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.checking.answers.question import Question

TOKENS = tuple("ABCDEF")
ROOM = 0.006  # around an answer that needs no rounding on the way
SLIP_ROOM = 0.06  # around a slip's, which may be given to one decimal

Form = Literal["numbers", "mask", "count", "shape", "choice"]
Working = tuple[list[str], list[list[str]], str]  # a header, the rows and a caption


@dataclass(frozen=True, eq=False)
class Matrix:
    name: str
    values: Floats  # (rows, columns)
    rows: Sequence[str] = ()  # tokens; without them, rows or columns are known by their numbers
    columns: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Part:
    """One thing to answer. Its `question` knows the slips of attention; any other lists what each gives."""

    right: Matrix
    form: Form = "numbers"
    slips: Mapping[str, Floats] = field(default_factory=dict)
    question: Question | None = None
    choice: str = ""  # for a choice, the key in `slips` that is the right pick
    hint: int = 2  # which hint a wrong answer gets


@dataclass(frozen=True, eq=False)
class Exercise:
    """One variant. Its words are under `exercise.<id>` in practice.toml."""

    id: str
    lesson: str
    given: Sequence[Matrix]
    parts: Sequence[Part]
    solution: Callable[[Translator], list[Working]]  # the hand arithmetic
    blanks: Mapping[str, int]  # the numbers in its words

    def words(self, key: str, t: Translator) -> str:
        return t(f"exercise.{self.id}.{key}", **self.blanks)

    def label(self, part: Part, t: Translator) -> str:
        return self.words(f"part.{part.right.name}", t) if len(self.parts) > 1 else t("practice.answer")


def whole_numbers(rng: Random, rows: int, columns: int, low: int, high: int) -> Floats:
    # Python promises that random() gives the same numbers for a seed in every version; NumPy does not.
    draws = np.reshape([rng.random() for _ in range(rows * columns)], (rows, columns))
    return low + np.floor(draws * (high - low + 1))


def one_of(rng: Random, options: Sequence[int]) -> int:
    return options[int(rng.random() * len(options))]


def distinct(tables: Sequence[Floats], rooms: Sequence[Floats | float]) -> bool:
    """Do they all differ by more than rounding could hide?"""
    return all(
        a.shape != b.shape or (np.abs(a - b) > a_room + b_room).any()
        for (a, a_room), (b, b_room) in combinations(zip(tables, rooms, strict=True), 2)
    )


def shows_its_slips(part: Part) -> bool:
    return distinct([part.right.values, *part.slips.values()], [ROOM] + [SLIP_ROOM] * len(part.slips))
