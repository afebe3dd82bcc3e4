"""An answer beside its question: which methods could have given these numbers?"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.answers.candidates import Mistakes
from attention.checking.answers.question import MACHINE, MOST_DECIMALS, Question, decimals_of
from attention.checking.method import Method
from attention.checking.slips import SHORTCUTS, Slip, first_changed_row, in_order, pairs

ENOUGH_CELLS = 3  # to fit a slip loosely; fewer would fit by chance too often
ENOUGH_DIGITS = 8  # likewise, to fit a free divisor or two slips
NEXT_DIGIT = 0.011  # a short number such as 1.0 may stand for 0.99 or 1.01 in a slip's answer
IN_TENTHS = 3  # how many times further from a slip's table an answer may be, if it was worked to one decimal
MOST_SEARCHED = 64 * 64  # cells

Fits = Callable[[Method], bool]


@dataclass(frozen=True)
class Cause:
    """One slip, or several made together, that gives the answer."""

    slips: tuple[str, ...]
    rows: Mapping[str, int] = field(default_factory=dict)  # the first that each one spoils
    divisor: float = math.nan  # what the scores were divided by


@dataclass(frozen=True, eq=False)
class Answer:
    """Its `fits` methods ask whether a method gives it, from the strictest test to the loosest."""

    question: Question
    values: Floats
    written: Floats  # the decimals of each cell; infinite for an exact 1/3
    by_program: bool = False  # whether a program may have given it, so that all its digits count

    @cached_property
    def decimals(self) -> int:
        """Of the longest number, since NumPy drops trailing zeros."""
        written = self.written[np.isfinite(self.written)]
        return max(int(written.max()), 0) if written.size else decimals_of(self.values)

    @property
    def is_strict(self) -> bool:
        return self.by_program and self.decimals > 2

    @cached_property
    def rarer_causes(self) -> list[Cause]:
        """The slowest search, which both the exact and the likely causes end with."""
        return _rarer_slips(self)

    @property
    def precision(self) -> int:
        """The decimals to which an exact fit is held. 0.5 is taken for 0.50."""
        return min(max(self.decimals, 2), MOST_DECIMALS)

    @cached_property
    def printing_error(self) -> Floats:
        return self.question.input_error + 0.5 / 10**self.precision + 1e-9

    def misses(self, table: Floats, room: Floats | float = 0.0) -> Mask:
        room = np.maximum(room, self.printing_error + MACHINE * np.abs(table))
        close = (np.abs(self.values - table) <= room) & np.isfinite(table)
        return ~(close | (np.isnan(self.values) & np.isnan(table)))

    def misses_by_hand(self, method: Method) -> Mask:
        """The cells that honest rounding along the way does not explain."""
        question = self.question
        table = question.table(method)
        if not self.is_strict:
            return question.honest_range(method).excludes(self.values) & self.misses(table)
        wrong = self.misses(table, question.allowance(method, self.precision)) & self._strange_rows(method)
        if wrong.any() and self._is_one_way_of_rounding(method):
            return np.zeros_like(wrong)
        return wrong

    def fits_exactly(self, method: Method) -> bool:
        return not self.misses(self.question.table(method)).any()

    def fits_a_replay(self, method: Method) -> bool:
        return self._is_near(method) and (self.fits_exactly(method) or not self._strange_rows(method).any())

    def fits_by_hand(self, method: Method) -> bool:
        if not self._is_near(method):
            return False
        room = NEXT_DIGIT if self.decimals < 2 else 0.0
        return (
            not self.misses(self.question.table(method), room).any() or not self.misses_by_hand(method).any()
        )

    def fits_coarsely(self, method: Method) -> bool:
        """Would it fit, had fewer decimals been enough?"""
        question = self.question
        decimals = min(self.decimals, 1 if decimals_of(self.values) < 2 else 2)  # 0.20 0.80 are tenths too
        if question.kind == "weights" and decimals == 0:
            return False  # 0 and 1 are a choice of one key, not rounding
        half_digit = 0.5 / 10**decimals + 1e-9
        room = question.allowance(method) + (half_digit if decimals < 2 else 0)
        if not self.misses(question.table(method), room).any():
            return True
        # Every step kept to one decimal, or only the divisor: ÷ 1.4 or × 0.7 for √2.
        divisors = {round(method.divisor, 1), 1 / (round(1 / method.divisor, 1) or math.inf)}
        ways = [question.by_hand(replace(method, divisor=x), 2) for x in divisors - {0, method.divisor}]
        tables = np.concatenate([question.by_hand(method, 1), *ways])
        return not self.misses(tables, half_digit).any(axis=(1, 2)).all()

    def _strange_rows(self, method: Method) -> Mask:
        """Those that no way of rounding gives. People also round early, and then copy every digit."""
        ways = np.concatenate([self.question.by_hand(method, n) for n in range(2, max(self.precision, 3))])
        return np.all(self.misses(ways).any(axis=-1, keepdims=True), axis=0)

    def _is_one_way_of_rounding(self, method: Method) -> bool:
        """The ways are so many that a faulty program's row could meet one by chance, so all rows must."""
        # A bare 0 or 0.5 among longer numbers has dropped its trailing zeros.
        decimals = np.where(self.written >= 2, self.written, self.precision)
        half_digit = 0.5 / 10 ** np.minimum(decimals, MOST_DECIMALS) + 1e-9
        tables = self.question.honest_tables(method, range(2, MOST_DECIMALS + 1))
        return bool((np.abs(self.values - tables) <= half_digit).all(axis=(1, 2)).any())

    def _is_near(self, method: Method) -> bool:
        """Spares most slips the slow replay."""
        return not self.misses(self.question.table(method), self.nearness).any()

    @cached_property
    def nearness(self) -> Floats | float:
        reach = np.abs(self.question.v).sum(axis=0) if self.question.kind == "output" else 1
        return 0.05 * reach + 0.02

    @cached_property
    def near_slips(self) -> list[Mistakes]:
        return self.sifted(self.far_slips, self.nearness)

    @cached_property
    def far_slips(self) -> list[Mistakes]:
        """Those that work in tenths could carry to the answer. Replaying all would be most of marking."""
        return self.sifted([(slip,) for slip in _possible(self)], IN_TENTHS * self.nearness)

    def sifted(self, tries: Iterable[Mistakes], room: Floats | float = 0.0) -> list[Mistakes]:
        """Those that come within `room` of the answer. This tries them all at once."""
        question = self.question
        ways = [(mistakes, method) for mistakes in tries for method in question.candidates.methods(mistakes)]
        fit = question.all_cells([method for _, method in ways], lambda tables: ~self.misses(tables, room))
        return list(dict.fromkeys(mistakes for mistakes, _ in compress(ways, fit)))


def exact_causes(answer: Answer) -> list[Cause]:
    """The simplest explanations of every digit."""
    return _single_slips(answer, answer.fits_exactly) or answer.rarer_causes


def likely_causes(answer: Answer, wrong: Mask, coarse: bool) -> list[Cause]:
    """The slips that explain work by hand clearly better than its arithmetic or its rounding does."""
    question = answer.question
    if coarse:  # rounding flattens or sharpens a row, just as the shortcuts do
        found = _single_slips(answer, answer.fits_a_replay)
        return _without(found, *question.unlikely, *(slip.id for slip in SHORTCUTS))
    if answer.decimals == 1:  # 4.3 for 4.33 may pass by luck, and still tells of work in tenths
        wrong = wrong | answer.misses(question.expected, NEXT_DIGIT)
    if wrong.sum() == 1:  # one miscalculated number easily lands near some slip's, but seldom on it
        found = _without(_single_slips(answer, answer.fits_a_replay), *question.unlikely)
        return found or _single_slips(answer, answer.fits_exactly)
    found = _single_slips(answer, answer.fits_by_hand) or answer.rarer_causes
    cells = max(_informative_cells(answer), wrong.sum() if question.kind == "output" else 0)
    if not found and answer.decimals in (1, 2) and cells >= ENOUGH_CELLS:
        found = _without(_single_slips(answer, answer.fits_coarsely), *question.unlikely)
    return found


def _without(causes: list[Cause], *names: str) -> list[Cause]:
    return [cause for cause in causes if cause.slips[0] not in names]


def _single_slips(answer: Answer, fits: Fits) -> list[Cause]:
    question = answer.question
    # If only an empty row is off, any slip that changes nothing here would seem to fit as well.
    if not question.allowed.any(axis=1).all() and (found := _fitting(answer, [()], answer.fits_by_hand)):
        return found
    tries = answer.far_slips if fits == answer.fits_coarsely else answer.near_slips
    found = _fitting(answer, tries, fits)
    invited = any(cause.slips == (own.id,) for cause in found for own in question.own_slips)
    return _without(found, *question.unlikely) if invited else found


def _rarer_slips(answer: Answer) -> list[Cause]:
    """Dropout, any divisor at all, or two slips at once."""
    question = answer.question
    if _dropped_out(answer):
        return [Cause(("dropout-on",))]
    digits = _informative_cells(answer) * min(answer.decimals, MOST_DECIMALS)
    if question.allowed.size > MOST_SEARCHED or digits < ENOUGH_DIGITS:
        return []
    best = _best_divisor(answer)
    is_root = math.isclose(best, question.right.divisor, rel_tol=0.015)  # 1.41 is √2, rounded
    is_named = np.isclose(best, (1, question.d), rtol=1e-3).any()
    fitted = [] if is_root or is_named else [(Slip("wrong-scale", {"divisor": best}),)]
    twofold = answer.sifted(pairs([slip for slip in _possible(answer) if slip not in SHORTCUTS]))
    return _fitting(answer, fitted, answer.fits_exactly) or _fitting(answer, twofold, answer.fits_exactly)


def _possible(answer: Answer) -> list[Slip]:
    possible = answer.question.visible_slips
    if np.isnan(answer.values).any() and any(x.id == "overflow" for x in possible):
        # Other slips that shift the scores wrongly give NaN only because they overflow too.
        return [x for x in possible if x.id == "overflow" or "shift" not in x.changes]
    return possible


def _fitting(answer: Answer, tries: Iterable[Mistakes], fits: Fits) -> list[Cause]:
    question = answer.question
    right, (q, k, _), empty = question.right, question.vectors, ~question.allowed.any(axis=1)
    found: dict[tuple[str, ...], Cause] = {}
    fallback: dict[tuple[str, ...], Cause] = {}
    for mistakes in tries:
        method = next(filter(fits, question.candidates.methods(mistakes)), None)
        if method is None:
            continue
        rows = {x.id: max(first_changed_row(right, x, q, k), question.asked.start) for x in mistakes}
        if method.fill != "zeros" and (empty & ~method.allowed.any(axis=1)).any():
            rows["empty-row-nan" if method.fill == "nan" else "empty-row-leaks"] = int(empty.argmax())
        if names := tuple(in_order(list(rows))):
            # Blocking every zero, and then leaking through the rows that this empties, is two slips.
            twofold = method.masking == "zeros" and method.fill in ("even", "unmasked")
            (fallback if twofold else found).setdefault(names, Cause(names, rows, method.divisor))
    return list((found or fallback).values())


def _informative_cells(answer: Answer) -> int:
    """Cells that a method could get wrong. A row with one key has none, and its sum fixes one weight."""
    question = answer.question
    free = np.maximum(question.allowed[question.asked].sum(axis=1) - 1, 0) * question.heads
    cells = free if question.kind == "weights" else np.minimum(free, answer.values.shape[1])
    return int(cells.sum()) if np.isfinite(answer.values).any() else 0


def _best_divisor(answer: Answer) -> float:
    best = answer.question.right.divisor
    for spread in (64, 1.6, 1.05, 1.005, 1.0005, 1.00005):
        tries = np.geomspace(best / spread, best * spread, 21)
        distances = np.nansum((answer.question.divided_by(tries) - answer.values) ** 2, axis=(1, 2))
        best = tries[distances.argmin()]
    return float(best)


def _dropped_out(answer: Answer) -> bool:
    """Dropout zeroes some weights, and enlarges all the others by one factor."""
    kept, expected = answer.values > 0, answer.question.expected
    if answer.question.kind != "weights" or not np.isfinite(answer.values).all() or kept.sum() < 3:
        return False
    factor = answer.values[kept].sum() / max(expected[kept].sum(), 1e-9)
    dropped = (answer.values == 0) & (expected > 0.02)
    fits = not answer.misses(kept * expected * factor, 2 * answer.printing_error).any()
    return bool(factor > 1.04 and dropped.any() and fits)
