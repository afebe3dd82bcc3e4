"""Is an answer right and, if not, which known slips reproduce it?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from attention.base.arrays import Floats, Mask, finite_matrix, real_array
from attention.base.errors import InputError
from attention.checking.answers.causes import Answer, Cause, exact_causes, likely_causes
from attention.checking.answers.question import Question, decimals_by_cell
from attention.checking.slips import SHORTCUTS, in_order
from attention.core import attend
from attention.parsing.cells import Options, Reading
from attention.parsing.matrices import read_matrix

UNLISTED = {*(x.id for x in SHORTCUTS), "empty-row-nan"}  # explained in words, but no ids of the public list


@dataclass(frozen=True, eq=False)
class Diagnosis:
    kind: str  # what the answer was taken for, such as "weights" or "output"
    answer: Floats
    expected: Floats
    wrong: Mask  # the cells that differ
    causes: tuple[Cause, ...] = ()  # each gives this answer, so the numbers cannot tell them apart
    rival: str = ""  # what else gives it: "coarse" rounding, being "close", or "arithmetic"

    @property
    def correct(self) -> bool:
        return not self.wrong.any()

    @property
    def mistakes(self) -> list[str]:
        """Ids of the slips that reproduce the answer; empty if it is right or none fits."""
        return in_order([name for cause in self.causes for name in cause.slips if name not in UNLISTED])


def diagnose(
    answer: ArrayLike | Reading,
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    allowed: ArrayLike | None = None,
    *,
    scale: bool = True,
) -> Diagnosis:
    """Check weights (n, m) or an output (n, dv) against `attend`. Honest rounding to two decimals passes."""
    q, k, v = (finite_matrix(name, x).astype(float) for name, x in zip("QKV", (q, k, v), strict=True))
    trace = attend(q, k, v, allowed, scale=scale)
    if trace.output.ndim != 2:
        raise InputError("one_at_a_time", shape=trace.weights.shape)
    given, written = _numbers_of(answer)
    shapes = {"output": trace.output.shape, "weights": trace.weights.shape}
    diagnoses = []
    for kind, shape in shapes.items():
        if fills(given, shape):
            question = Question(q, k, v, trace.allowed, kind, scale)
            diagnoses.append(
                examine(Answer(question, given.reshape(shape), written.reshape(shape), by_program=True))
            )
    if not diagnoses:
        wanted = " / ".join(dict.fromkeys(map(spelled, shapes.values())))
        raise InputError("answer_shape", found=spelled(given.shape), wanted=wanted)
    return min(diagnoses, key=lambda x: (not x.correct, not (x.causes or x.rival), x.wrong.mean(), _gap(x)))


@np.errstate(all="ignore")  # an answer may hold any number, and a slip may give any
def examine(answer: Answer) -> Diagnosis:
    question, rival = answer.question, ""
    wrong = answer.misses(question.expected) if answer.by_program else question.wrong_cells(answer.values)
    # Many decimals that match a slip exactly are no accident of rounding.
    found = exact_causes(answer) if answer.decimals > 2 and wrong.any() else []
    if wrong.any() and not found and answer.by_program:
        wrong = answer.misses_by_hand(question.right)
    if wrong.any() and not found:
        if answer.fits_coarsely(question.right):
            rival = "close" if answer.is_strict else "coarse"
        found = likely_causes(answer, wrong, coarse=bool(rival))
        if wrong.sum() == 1 and any(cause.slips[0] in question.unlikely for cause in found):
            rival = "arithmetic"
    return Diagnosis(question.kind, answer.values, question.expected, wrong, tuple(found), rival)


def _numbers_of(answer: ArrayLike | Reading) -> tuple[Floats, Floats]:
    """The answer's numbers, and how many decimals each was given to."""
    if isinstance(answer, str):
        answer = read_matrix(answer, Options(answer=True))
    if isinstance(answer, Reading):
        return answer.values, answer.decimals
    given = real_array("answer", answer).astype(float)
    return given, decimals_by_cell(given)


def fills(given: Floats, shape: tuple[int, ...]) -> bool:
    """A flat list fills one row or one column."""
    return given.squeeze().shape == tuple(size for size in shape if size != 1)


def spelled(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape or (1,)))


def _gap(diagnosis: Diagnosis) -> float:
    return float(np.nanmean(np.nan_to_num(np.abs(diagnosis.answer - diagnosis.expected), posinf=0)))
