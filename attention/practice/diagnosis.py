"""Is an answer right and, if not, which known slips reproduce it?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from attention.arrays import Floats, Mask, finite_matrix, real_array
from attention.core import attend
from attention.errors import InputError
from attention.inputs.cells import Options
from attention.inputs.matrices import read_matrix
from attention.practice.rounding import allowance
from attention.practice.slips import SLIPS, Attempt, attempts, wrong_masks

MACHINE = 1e-4  # relative error that float32, or a print with four decimals, can explain


@dataclass(frozen=True, eq=False)
class Diagnosis:
    mistakes: list[str]  # ids of the slips that reproduce the answer; empty if it is right or none fits
    kind: str  # what the answer was taken for: "weights", "output" or "mask"
    answer: Floats
    expected: Floats
    wrong: Mask  # the cells that differ

    @property
    def correct(self) -> bool:
        return not self.wrong.any()

    @property
    def first_wrong_row(self) -> int:
        return int(self.wrong.any(axis=1).argmax())


def diagnose(
    answer: ArrayLike,
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    allowed: ArrayLike | None = None,
    *,
    scale: bool = True,
) -> Diagnosis:
    """Check weights (n, m) or an output (n, dv) against `attend`. Honest rounding to two decimals passes."""
    return examine(answer, q, k, v, allowed, scale=scale)


def examine(
    answer: ArrayLike,
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    allowed: ArrayLike | None,
    *,
    scale: bool = True,
    kinds: tuple[str, ...] = ("output", "weights"),
    rows: slice = slice(None),
    by_hand: bool = True,
    other_masks: Mapping[str, Mask] | None = None,
) -> Diagnosis:
    """`diagnose`, with the choices that exercises and `check` need."""
    q, k, v = (finite_matrix(name, x).astype(float) for name, x in zip("QKV", (q, k, v), strict=True))
    trace = attend(q, k, v, allowed, scale=scale)
    if trace.output.ndim != 2:
        raise InputError("one_at_a_time", shape=trace.weights.shape)
    right = Attempt(trace.masked)
    slips = list(attempts(q, k, v, trace.allowed, scale, other_masks or {}))

    def judge(kind: str, given: Floats) -> Diagnosis:
        def table(attempt: Attempt) -> Floats:
            return (attempt.weights if kind == "weights" else attempt.weights @ v)[rows]

        def misses(attempt: Attempt, rounded: bool) -> Mask:
            values = table(attempt)
            room = _printing_error(given) + MACHINE * np.abs(values)
            if rounded:
                room = np.maximum(room, allowance(attempt, q.shape[1], v, kind)[rows])
            return ~((np.abs(given - values) <= room) | (np.isnan(given) & np.isnan(values)))

        def fitting(rounded: bool) -> list[str]:
            # A slip that changes nothing on these inputs explains nothing.
            real = [x for x in slips if not np.allclose(table(x[1]), expected, rtol=1e-9, atol=1e-12)]
            return _in_order({name for name, attempt in real if not misses(attempt, rounded).any()})

        expected = getattr(trace, kind)[rows]
        wrong = misses(right, rounded=False)
        mistakes = fitting(rounded=False) if wrong.any() else []
        # Many decimals that match a slip exactly are no accident of rounding, however close they come.
        if wrong.any() and by_hand and not (mistakes and _printing_error(given) < 0.001):
            wrong = misses(right, rounded=True)
            mistakes = (mistakes or fitting(rounded=True)) if wrong.any() else []
        return Diagnosis(mistakes, kind, given, expected, wrong)

    shapes = {kind: getattr(trace, kind)[rows].shape for kind in kinds}
    verdicts = [judge(kind, given) for kind, given in _readings(answer, shapes).items()]
    return min(verdicts, key=lambda x: (not x.correct, not x.mistakes, x.wrong.mean(), _distance(x)))


def examine_mask(answer: ArrayLike, allowed: Mask, other_masks: Mapping[str, Mask]) -> Diagnosis:
    """Check a mask written as True/False, 1/0 or 0/−inf."""
    given = _readings(answer, {"mask": allowed.shape})["mask"]
    if ((given == 0) | (given <= -1e4)).all():
        written = given == 0
    elif np.isin(given, (0, 1)).all():
        written = given == 1
    else:
        raise InputError("answer_not_mask")
    wrong = written != allowed
    slips = {
        name for name, mask in {**wrong_masks(allowed), **other_masks}.items() if (mask == written).all()
    }
    mistakes = _in_order(slips) if wrong.any() else []
    return Diagnosis(mistakes, "mask", written.astype(float), allowed.astype(float), wrong)


def _readings(answer: ArrayLike, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Floats]:
    """The answer as each kind of table whose shape it fits. A flat list fits one row or one column."""
    if isinstance(answer, str):
        answer = read_matrix(answer, Options(answer=True)).values
    given = real_array("answer", answer).astype(float)
    fits = {
        kind: given.reshape(shape)
        for kind, shape in shapes.items()
        if given.squeeze().shape == np.empty(shape).squeeze().shape
    }
    if not fits:
        found, *wanted = (" × ".join(map(str, shape or (1,))) for shape in (given.shape, *shapes.values()))
        raise InputError("answer_shape", found=found, wanted=" / ".join(dict.fromkeys(wanted)))
    return fits


def _printing_error(given: Floats) -> float:
    """Half of the last digit shown, taking at least two decimals and at most four."""
    finite = given[np.isfinite(given)]
    decimals = next((n for n in (2, 3) if np.allclose(finite, finite.round(n), rtol=0, atol=1e-9)), 4)
    return 0.5 * 10**-decimals + 1e-9


def _distance(diagnosis: Diagnosis) -> float:
    return float(np.nanmean(np.nan_to_num(np.abs(diagnosis.answer - diagnosis.expected), posinf=0)))


def _in_order(names: set[str]) -> list[str]:
    return [name for name in SLIPS if name in names] + sorted(names - set(SLIPS))
