"""Exercises on one head of attention. Each lists the slips that its numbers must tell apart."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from attention import masks
from attention.base.arrays import Mask
from attention.base.i18n import Translator
from attention.checking.answers.question import Question
from attention.checking.slips import UNLIKELY_BY_HAND, Slip, wrong_masks
from attention.course.exercises.exercise import (
    TOKENS,
    Exercise,
    Matrix,
    Part,
    Working,
    distinct,
    whole_numbers,
)
from attention.course.exercises.working import row_by_row

OF_SCORES = ("no-scaling", "divided-by-d", "qk-swapped")
OF_MASKS = ("no-mask", "zero-fill", "mask-after-softmax")
SPOTTED = (*OF_MASKS, "mask-transposed", "diagonal-blocked", "softmax-axis")
PLAIN_CAUSAL = Slip("plain-causal", {"allowed": masks.causal(4)})
PADDING_IGNORED = Slip("padding-ignored", {"allowed": masks.causal(4)})
TOO_WIDE = Slip("window-too-wide", {"allowed": masks.window(4, 3)})
OTHER_ROWS = [Slip("other-row", {"rows_up": n}) for n in (1, 2)]
LEAST_ROOM = 0.015  # around every table, even one that takes no rounding


def average(rng: Random, variant: int) -> Exercise | None:
    v = whole_numbers(rng, 3, 1, 1, 12) if variant else np.array([[3.0], [6], [9]])
    question = Question(np.zeros((3, 1)), np.zeros((3, 1)), v, masks.causal(3), "output")
    return _posed("average", "why-mask", question, ("no-mask", "mask-after-softmax", "mask-transposed"))


def causal_mask(rng: Random, variant: int) -> Exercise:
    n = 3 + (variant + 1) % 4
    allowed, tokens = masks.causal(n), TOKENS[:n]
    wrong = {slip: mask.astype(float) for slip, mask in wrong_masks(allowed).items()}
    part = Part(Matrix("mask", allowed.astype(float), tokens, tokens), "mask", wrong, hint=1)

    def solution(t: Translator) -> list[Working]:
        rows = [[t("practice.row", row=i), ", ".join(map(str, range(i + 1)))] for i in range(n)]
        return [(["", t("practice.allowed_keys")], rows, "")]

    return Exercise("causal-mask", "why-mask", [], [part], solution, {"n": n})


def one_row(rng: Random, variant: int) -> Exercise | None:
    row = variant % 3
    question = replace(_ask(rng, "weights", np.ones((3, 3), bool), 4, *OTHER_ROWS), rows=range(row, row + 1))
    return _posed("one-row", "why-scale", question, (*OF_SCORES, "softmax-axis"), row=row)


def homework(rng: Random, variant: int) -> Exercise | None:
    question = _ask(rng, "output", masks.causal(3), d=2)
    if variant == 0:
        q, k, v = [[1.0, 0], [0, 1], [1, 1]], [[1.0, 0], [0, 2], [2, 1]], [[3.0], [6], [9]]
        question = replace(question, q=np.array(q), k=np.array(k), v=np.array(v))
    return _posed("homework", "why-mask", question, (*OF_SCORES, "mask-added", *SPOTTED))


def padding(rng: Random, variant: int) -> Exercise | None:
    allowed = masks.causal(4) & masks.padding([True, False, False, False])
    question = _ask(rng, "weights", allowed, 1, PADDING_IGNORED)
    return _posed("padding", "padding", question, ("padding-ignored", *OF_MASKS), tokens=("<pad>", *TOKENS))


def window(rng: Random, variant: int) -> Exercise | None:
    question = _ask(rng, "output", masks.window(4, 2), 1, TOO_WIDE, PLAIN_CAUSAL)
    return _posed("window", "variants", question, ("window-too-wide", "plain-causal", *OF_MASKS), size=2)


def prefix(rng: Random, variant: int) -> Exercise | None:
    size = 2 + variant % 2
    question = _ask(rng, "weights", masks.prefix(4, size), 1, PLAIN_CAUSAL)
    return _posed("prefix", "variants", question, ("plain-causal", *OF_MASKS, "mask-transposed"), size=size)


def spot_the_slip(rng: Random, variant: int) -> Exercise | None:
    question = _ask(rng, "weights", masks.causal(4), d=2)
    x = _posed("spot-the-slip", "why-minus-infinity", question, SPOTTED)
    if x is None:
        return None
    tables = {slip: question.table(question.slipped(slip)) for slip in SPOTTED}
    slip, right = SPOTTED[(variant + 2) % len(SPOTTED)], x.parts[0].right
    shown = replace(right, name="W", values=tables[slip])
    return replace(x, given=[*x.given, shown], parts=[Part(right, "choice", tables, choice=slip, hint=1)])


def _ask(rng: Random, kind: str, allowed: Mask, d: int, *own: Slip) -> Question:
    n = len(allowed)
    q, k, v = whole_numbers(rng, n, d, 0, 2), whole_numbers(rng, n, d, 0, 2), whole_numbers(rng, n, 1, 1, 9)
    return Question(q, k, v, allowed, kind, own_slips=own, unlikely=UNLIKELY_BY_HAND)


def _posed(
    name: str,
    lesson: str,
    question: Question,
    apart: Sequence[str],
    tokens: Sequence[str] = TOKENS,
    **blanks: int,
) -> Exercise | None:
    methods = [question.right, *map(question.slipped, apart)]
    tables = [question.table(method) for method in methods]
    if not distinct(tables, [LEAST_ROOM] * len(tables)):  # most draws fail this cheap test
        return None
    if not distinct(tables, [question.allowance(method) for method in methods]):
        return None
    n, kind = len(question.q), question.kind
    tokens = tokens[:n]
    given = [
        Matrix("Q", question.q, tokens),
        Matrix("K", question.k, tokens),
        Matrix("V", question.v, tokens),
    ]
    rows, columns = tuple(tokens[i] for i in question.asked), tokens if kind == "weights" else ()
    parts = [Part(Matrix(kind, question.expected, rows, columns), question=question, hint=1)]
    blanks |= {"n": n, "d": question.d}
    return Exercise(name, lesson, given, parts, lambda t: [row_by_row(question, t)], blanks)
