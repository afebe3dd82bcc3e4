"""Of all the ways to call the code, find the one that its author meant."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from attention.base.errors import InputError
from attention.checking.adapting import layers, wiring
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import Call, calls
from attention.checking.adapting.properties import leak, reach
from attention.checking.adapting.target import Target
from attention.checking.judging.cases import Intent, Trial, first_cases, ordinary
from attention.checking.judging.measuring import WEIGHTED_SUM, Finding, measure
from attention.checking.judging.naming import explain
from attention.checking.judging.running import Failure, Observations, say

MOST_STUDIED = 12  # the most wrong results that are examined, each from another way of calling
MOST_PAIRED = 4  # the most of those that are searched for two slips at once


@dataclass(frozen=True, eq=False)
class Candidate:
    adapted: Adapted
    trials: list[Trial]
    right_alone: bool = False  # whether the code is right when it is called with no batch axis

    @property
    def call(self) -> Call:
        return self.adapted.call

    @cached_property
    def finding(self) -> Finding:
        with suppress(Failure):
            return measure(
                self.adapted.subject, next(trial.case for trial in self.trials if not trial.passed)
            )
        return Finding("output", say("not_a_sum"), sense=-1)

    @cached_property
    def has_own_mask(self) -> bool:
        return not (np.abs(self.adapted.subject.weights(self.trials[0].case)[..., 0, -1]) > 0).any()

    def is_named(self, slips: int) -> bool:
        with suppress(Failure):
            return bool(explain(self.adapted.subject, self.trials, slips))
        return False


@dataclass
class Search:
    best: Candidate | None = None  # None if no call gets our Q, K and V to the attention
    ran: list[Call] = field(default_factory=list)
    failure: Failure | None = None  # from the failed call that got furthest


def choose(target: Target, intent: Intent) -> Search:
    """Choose the first call that gives right numbers, or else the one whose numbers are best explained."""
    search = Search()
    wrong: dict[tuple[object, ...], Candidate] = {}
    faults: list[Failure] = []
    try:
        for call in calls(target, intent):
            search.ran.append(call)
            for found in _candidates(call, intent, faults):
                if all(trial.passed for trial in found.trials):
                    return replace(search, best=_overruling(call, list(wrong.values()), intent) or found)
                numbers = np.nan_to_num(found.trials[-1].got, nan=0.123).round(4) + 0.0
                kind = (call.withheld, call.has_table, found.adapted.likely)
                wrong.setdefault((numbers.shape, numbers.tobytes(), *kind), found)
    except Failure as furthest:
        search.failure = furthest
    search.best = _best_explained(list(wrong.values()))
    if faults and not search.best:
        raise faults[0]
    return search


def _candidates(call: Call, intent: Intent, faults: list[Failure]) -> Iterator[Candidate]:
    try:
        for adapted in _adaptations(call, intent):
            try:
                yield Candidate(
                    adapted, [Trial(x, adapted.subject.run(x)) for x in first_cases(adapted.sizes)]
                )
            except Failure as fault:
                if adapted.likely and not adapted.extras:
                    faults.append(fault)
    except Failure as fault:
        if call.likely:
            faults.append(fault)


def _adaptations(call: Call, intent: Intent) -> Iterator[Adapted]:
    if not call.width:
        yield Adapted(call, call.sizes, extras=call.target.extras)
        return
    if call.library.startswith("torch"):
        from attention.checking.adapting import watched

        if (seen := watched.adaptations(call)) is not None:
            yield from seen
            return
    for found in layers.projections(call):
        yield from filter(layers.is_transparent, wiring.adaptations(call, found, intent.heads))


def _overruling(right: Call, wrong: list[Candidate], intent: Intent) -> Candidate | None:
    """A wrong call that outweighs this right one, if there is one.

    Code that accepts a batch must also be right on a batch. Code that builds its own mask must also be right
    when we pass none.
    """
    alone = intent.batch and "b" not in right.axes
    batched = [x for x in wrong if alone and "b" in x.call.axes and x.call.likely]
    unmasked = [x for x in wrong if right.has_table and x.call.withheld and x.call.axes == right.axes]
    for rivals in (batched, unmasked):
        best = _best_explained(rivals)
        # Code that loops over the batch as if it held tokens gives nonsense there. That shows only that it
        # takes no batch.
        if best and (best.is_named(1) or best.finding.evidence >= WEIGHTED_SUM or (right.width and alone)):
            return replace(best, right_alone=rivals is batched)
    return None


def _best_explained(wrong: list[Candidate]) -> Candidate | None:
    # Code that asks for a mask is not blamed for a call in which we passed none.
    takes_table = any(x.call.has_table and x.call.likely for x in wrong)
    fair = [x for x in wrong if not (x.call.withheld or takes_table > x.call.has_table) or x.has_own_mask]
    sensible = [x for x in fair if _reads_mask_rightly(x)]
    studied = sensible if any(x.call.likely for x in sensible) else fair
    studied.sort(key=lambda x: (not x.adapted.likely, not x.call.likely, len(x.call.axes)))
    believed: list[Candidate] = []
    for x in studied[:MOST_STUDIED]:
        if not x.adapted.likely and any(other.finding.evidence > WEIGHTED_SUM + 1 for other in believed):
            break
        if x.trials[0].passed or x.is_named(1) or x.finding.stage is None:
            return x
        if x.adapted.likely or x.finding.evidence >= WEIGHTED_SUM or _is_tokens_first(x):
            believed.append(x)
    best = [x for x in believed if x.finding.evidence == max(other.finding.evidence for other in believed)]
    paired = (x for x in best[:MOST_PAIRED] if len(best) > 1 and x.is_named(2))
    return next(paired, best[0] if best else None)


def _is_tokens_first(candidate: Candidate) -> bool:
    """Does this layer take (tokens, batch, width)? If it did not, this call would mix the batch's items."""
    call = candidate.call
    testable = candidate.adapted.usual and call.axes == "nbw" and call.sizes.batch > 1
    return testable and bool(call.width) and not leak(call, ordinary(call.sizes))


def _reads_mask_rightly(candidate: Candidate) -> bool:
    """Is the mask spelled as the code expects? Then, with everything allowed, the output depends on Q."""
    adapted, case = candidate.adapted, candidate.trials[-1].case
    if not adapted.call.masks:
        return True
    case = replace(case, allowed=np.ones_like(case.allowed))
    try:
        one, other = adapted.subject.run(case), adapted.subject.run(replace(case, q=-case.q))
    except Failure:
        return False
    return bool(np.isfinite(one).all() and not np.allclose(one, other, atol=1e-5))


def least_leaky(search: Search, intent: Intent) -> Call:
    """The call that leaks least, for a layer that can only be tested from X to its output."""
    leaks: dict[Call, float] = {}
    batched = intent.batch and any("b" in x.axes and x.likely for x in search.ran)
    for call in (x for x in search.ran if x.width and ("b" in x.axes or not batched)):
        with suppress(Failure):
            fault, seen = leak(call, ordinary(call.sizes)), reach(call)
            has_own_mask = call.withheld and call.likely and not seen[0, -1]
            if seen.any() and (not fault or has_own_mask):
                return call
            is_nan = not np.isfinite(call.run(ordinary(call.sizes), Observations())).all()
            if call.likely and not call.withheld and (fault or is_nan):
                leaks[call] = fault.size if fault else np.inf
    if not leaks:
        raise search.failure or InputError("check_not_attention")
    return min(leaks, key=leaks.__getitem__)
