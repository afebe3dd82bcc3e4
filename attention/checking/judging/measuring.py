"""Find the first wrong stage with no list of slips.

With V = I the output is the weights. Their zeros are the mask that was applied, and their logarithms are
the scores times the scale, plus a constant for each row.
"""

import dis
import math
import re
from dataclasses import dataclass, replace

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.text import number, short
from attention.checking.judging.cases import Case
from attention.checking.judging.positions import factor_under_positions
from attention.checking.judging.running import Message, Observations, say
from attention.checking.judging.subject import Subject
from attention.layer import join_heads

WEIGHTED_SUM = 2  # a Finding's `sense` when each head's output is a weighted sum of its own V
MOST_FITTED = 40  # the most rows and columns that a fit uses


@dataclass(frozen=True)
class Finding:
    stage: str | None  # None if the only difference from plain attention comes from positions
    message: Message
    right: tuple[str, ...] = ()  # the stages that were measured, and are right
    sense: int = 0  # how much of the code made sense, used to choose between ways of calling it
    divisor: float = math.nan  # with `seen`, the measured scale and mask, for code with RoPE or ALiBi
    seen: Mask | None = None

    @property
    def evidence(self) -> int:
        return self.sense + len(self.right)


def measure(subject: Subject, case: Case) -> Finding:
    got, weights = subject.run(case), subject.weights(case)
    if not np.isfinite(weights).any():
        return _all_nan(subject, case)
    if _is_one_head(subject, case, got):
        return Finding("heads", say("one_head", heads=case.q.shape[1]), sense=2 * WEIGHTED_SUM)
    if mixed := mixing(subject, case, "v"):
        return mixed
    blend = subject.run(replace(case, v=0 * case.v)) + weights @ case.v
    rounding = 1e-5 * np.nan_to_num(np.abs(weights) @ np.abs(case.v))
    if (case.misses(got, blend) & ~(np.abs(got - blend) < rounding) & np.isfinite(blend)).any():
        if _only_products_matter(subject, case):
            return Finding("output", say("not_a_sum"), sense=1)
        return mixing(subject, case, "qk") or Finding("scores", say("scores_use_v"))
    if np.nanmax(np.abs(weights)) < 1e-6:
        return Finding("output", say("ignores_v"))
    if not (weights * (1 - np.eye(*weights.shape[-2:]))).any():
        return Finding("output", say("own_value_only"), sense=1)

    wrong = ~np.isclose(weights, case.weights, rtol=1e-3, atol=2e-5)
    if not wrong.any():
        return Finding("output", say("not_a_sum"), ("scores", "scale", "mask", "weights"), WEIGHTED_SUM + 1)
    if _mixed_afterwards(subject, case, weights):
        return Finding("output", say("not_a_sum"), ("scores", "scale", "mask"), WEIGHTED_SUM + 1)
    item, head = np.argwhere(wrong)[0][:2]
    finding = _within_table(subject, case, weights, (item, head))
    if finding.stage == "scores" and (mixed := mixing(subject, case, "qk")):
        return mixed
    return replace(finding, sense=finding.sense + WEIGHTED_SUM)


def slope(weights: Floats, scores: Floats, allowed: Mask, by_column: bool) -> float | None:
    """Fit log weight = c × score + a constant for the row (and one for the column). Returns c, if it fits."""
    corner = np.s_[:MOST_FITTED, :MOST_FITTED]
    weights, scores, allowed = np.abs(weights[corner]), scores[corner], allowed[corner]
    seen = np.isfinite(weights).all(axis=1, keepdims=True) & (weights > 1e-9)
    # A row with no allowed key comes out even, and says nothing about its scores.
    seen &= ~(seen.all(axis=1) & np.isclose(weights.min(axis=1), weights.max(axis=1), rtol=1e-6))[:, None]
    for cells in (seen & allowed, seen & ~allowed):
        i, j = np.nonzero(cells)
        terms = [scores[cells][:, None], np.eye(len(cells))[i]]
        if by_column:
            terms.append(np.eye(cells.shape[1])[j])
        if len(i) < 3:
            continue
        design, logs = np.hstack(terms), np.log(weights[cells])
        solution, _, rank, _ = np.linalg.lstsq(design, logs, rcond=None)
        if len(i) > rank:
            spread = np.ptp(solution[0] * scores[cells])
            fits = np.abs(design @ solution - logs).max() < 1e-4 + 1e-3 * min(spread, 1)
            return float(solution[0]) if fits and spread > 1e-3 else None
    return None


def _within_table(subject: Subject, case: Case, tables: Floats, where: tuple[int, int]) -> Finding:
    weights, scores = tables[where], (case.q @ case.k.mT)[where]
    sums, root = weights.sum(axis=1), case.right.divisor
    factor = slope(weights, scores, case.allowed, by_column=False)
    if factor is None and not np.allclose(sums[np.isfinite(sums)], 1, atol=1e-3):
        factor = slope(weights, scores, case.allowed, by_column=True)  # the softmax may run down the columns
    plain, factor = factor is not None, factor or factor_under_positions(subject, case)
    if factor is None:
        return _not_exponential(subject, case, weights, where)
    if not math.isclose(factor * root, 1, rel_tol=1e-3):
        message = say("divided", divisor=short(round(1 / factor, 4)), root=short(root))
        return Finding("scale", message, ("scores",), 1, math.nan if plain else 1 / factor)
    for table in [weights] if plain else tables.reshape(-1, *weights.shape):
        if fault := wrong_mask(table, case.allowed):
            return Finding("mask", fault, ("scores", "scale"), 1, seen=None if plain else table != 0)
    if not plain:
        return Finding(None, say("positions"), ("scores", "scale", "mask", "weights"), WEIGHTED_SUM)
    return Finding("weights", wrong_sum(weights) or say("not_softmax"), ("scores", "scale", "mask"), 1)


def wrong_sum(weights: Floats) -> Message | None:
    sums = np.nan_to_num(weights.sum(axis=1), nan=1, posinf=1, neginf=1)
    row = int(np.abs(sums - 1).argmax())
    return say("row_sum", row=row, total=number(sums[row], 4)) if abs(sums[row] - 1) > 1e-4 else None


def wrong_mask(weights: Floats, allowed: Mask) -> Message | None:
    faults = {
        "nan_row": ~np.isfinite(weights),
        "sees": ~allowed & (np.abs(weights) > 1e-6),
        "cannot_see": allowed & (np.abs(weights) < 1e-30),
    }
    found = [(*np.argwhere(cells)[0], key) for key, cells in faults.items() if cells.any()]
    if not found:
        return None
    row, token, key = min(found)
    return say(key, row=int(row), token=int(token))


def _not_exponential(subject: Subject, case: Case, weights: Floats, where: tuple[int, int]) -> Finding:
    """The weights are no softmax of q · k. Find out whether the scores or the softmax is at fault."""
    scores = (case.q @ case.k.mT)[where]
    opposite = subject.weights(replace(case, q=-case.q))[where]
    rows = [(w[keep], s[keep]) for w, s, keep in zip(weights, scores, case.allowed, strict=True)]
    rows = [(w, s) for w, s in rows if np.isfinite(w).all()]
    too_few = sum(max((w != 0).sum() - 1, 0) for w, _ in rows) < 2
    if np.array_equal(weights == 0, opposite == 0) and (too_few or not weights.diagonal()[1:].any()):
        return Finding("mask", wrong_mask(weights, case.allowed) or say("not_softmax"))
    if np.allclose(weights, opposite, atol=1e-5, equal_nan=True) and all(np.ptp(w) < 1e-5 for w, _ in rows):
        return Finding("scores", say("ignores_scores"))
    long_rows = [(w, s) for w, s in rows if len(w) > 2 and (w > 0).all()]
    if len(long_rows) > 1 and all(_is_line(s, np.log(w)) for w, s in long_rows):
        return Finding("scale", say("scale_varies"), ("scores",), 1)
    if total := wrong_sum(weights):
        return Finding("weights", total, sense=1)
    steps = [np.diff(w[np.argsort(s)]) for w, s in rows]
    if all((step > -1e-6).all() or (step < 1e-6).all() for step in steps) and _only_products_matter(
        subject, case
    ):
        return Finding("weights", say("not_softmax"), sense=1)
    return Finding("scores", say("not_products"))


def _is_line(x: Floats, y: Floats) -> bool:
    return bool(np.abs(np.polyval(np.polyfit(x, y, 1), x) - y).max() < 1e-5 + 1e-4 * np.ptp(y))


def _only_products_matter(subject: Subject, case: Case) -> bool:
    """Does the output depend only on q · k?

    Stretching Q's columns and shrinking K's leaves that unchanged.
    """
    stretch = np.linspace(2, 0.7, case.q.shape[-1]) * np.resize([1, -1], case.q.shape[-1])
    stretched = subject.run(replace(case, q=case.q * stretch, k=case.k / stretch))
    return not case.misses(stretched, subject.run(case)).any()


def _is_one_head(subject: Subject, case: Case, got: Floats) -> bool:
    if not subject.splits:
        return False
    q, k, v = (join_heads(x)[:, None] for x in (case.q, case.k, case.v))
    # Scaled by the whole width, or by one head's.
    ways = (Case("whole", q, k, v, case.allowed).right, case.right)
    return any(np.allclose(join_heads(got), x.output(q, k, v)[:, 0], atol=1e-4) for x in ways)


def mixing(subject: Subject, case: Case, inputs: str) -> Finding | None:
    """A finding if one head, or one item of the batch, changes when only the others' inputs do."""
    if subject.extras and inputs == "qk":
        return None  # a norm on Q and K may span the heads
    got = subject.run(case)
    first_head = np.array(subject.sizes.groups)[None, :, None, None] == 0
    first_item = np.arange(len(case.q))[:, None, None, None] == 0
    for key, first in (("heads_mixed", first_head), ("batch_mixed", first_item)):
        for changed in (first, ~first) if not first.all() else ():
            others = {
                name: np.where(changed, 0.5 - getattr(case, name), getattr(case, name)) for name in inputs
            }
            if (case.misses(subject.run(replace(case, **others)), got) & ~changed).any():
                stage = "heads" if subject.splits else "output" if inputs == "v" else "scores"
                return Finding(stage, say(key))
    return None


def _mixed_afterwards(subject: Subject, case: Case, weights: Floats) -> bool:
    """Are these the right weights followed by a fixed mixing of the tokens, the same for any Q and K?"""
    other = replace(case, q=-case.q)
    right, other_right, other_weights = case.weights, other.weights, subject.weights(other)
    if right.shape[-1] != right.shape[-2] or not (np.abs(weights) < 100).all():
        return False
    inverse = np.linalg.pinv(right)
    predictions = (
        other_right + weights - right,
        weights @ inverse @ other_right,
        other_right @ inverse @ weights,
    )
    return any(
        np.allclose(x, other_weights, atol=1e-4 * np.abs(weights - right).max() + 1e-6) for x in predictions
    )


def _all_nan(subject: Subject, case: Case) -> Finding:
    observed = subject.first_nan(case)
    stage = "mask" if observed.infinity or is_times_infinity(observed) else "weights"
    return Finding(
        stage, say("all_nan_at", place=observed.nan_place) if observed.nan_place else say("all_nan")
    )


def is_times_infinity(observed: Observations) -> bool:
    """Did a line that multiplies leave no ordinary number in a table, when no table held an infinity?"""
    if observed.nan is None or observed.infinity or not observed.latest:
        return False
    code, line = observed.latest
    steps = [x.argrepr for x in dis.get_instructions(code) if x.positions and x.positions.lineno == line]
    multiplies = any(re.fullmatch(r"\*=?|.*\bmul(tiply|_)?\b.*", x) for x in steps)
    return multiplies and not observed.nan[np.isfinite(observed.nan)].any()
