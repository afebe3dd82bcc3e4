"""Decoding from a cache, a token at a time and in chunks, must equal the whole pass."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from attention.base.arrays import Floats
from attention.checking.adapting import arguments, names
from attention.checking.adapting.arguments import constant
from attention.checking.adapting.calls import Call
from attention.checking.adapting.members import forgetting
from attention.checking.judging.cases import Case, draw
from attention.checking.judging.example import Example, table
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Observations, say

STEPS = {"decoding": (0, 2, 3, 4, 5), "chunks": (0, 2, 5)}  # where each call's tokens start and end
Pick = Callable[[list[Any]], Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Decoder:
    """One way in which the cache may be meant to be handed on."""

    call: Call
    slots: Sequence[str]  # the arguments that take it
    empty: Callable[[], Any]  # makes what they are given first
    pick: Pick | None  # takes it from what is returned with the output; None if it is changed in place

    def run(self, case: Case, x: Floats, ends: Sequence[int]) -> Floats:
        cache, outputs = [self.empty() for _ in self.slots], []
        with forgetting(self.call.target.stores):
            for start, end in pairwise(ends):
                new, so_far = np.s_[..., start:end, :], np.s_[..., :end, :]
                table = case.allowed[start:end, :end], case.far[start:end, :end]  # type: ignore[index]
                step = Case(case.name, case.q[new], case.k[so_far], case.v[so_far], table[0], far=table[1])
                given = dict(zip(self.slots, map(constant, cache), strict=False))
                call = replace(self.call, fillers={**self.call.fillers, **given})
                outputs.append(call.run(step, observed := Observations(), x[new]))
                cache = list(self.pick(observed.beside)) if self.pick else cache
        return np.concatenate(outputs, axis=-2)


def decoded(report: Report, call: Call) -> tuple[Report, list[str]]:
    """The report, and the arguments that it has tested. A cache that we cannot work is left untested."""
    case = draw("decoding", call.sizes, STEPS["decoding"][-1], batch=call.sizes.batch)
    if not call.sizes.causal or call.sizes.only_length or call.sizes.tokens < len(case.allowed):
        return report, []
    x, reports = call.x(case), []
    for decoder in _decoders(call):
        with suppress(Failure):
            whole = replace(call, ran=set()).run(case, Observations(), x)
            if not _remembers(decoder, case, x):
                continue
            found = report
            for name in STEPS:
                found = _compared(found, name, decoder, case, x, whole) if found.passed else found
            if found.passed:
                call.ran.update(decoder.call.ran)
                return found, [*decoder.call.fillers.keys() - call.fillers.keys(), *decoder.slots]
            reports.append(found)
    # Tables of the student's own, or an argument that we do not know, may have to change with each step.
    unknown = [
        x for x in arguments.parameters_of(arguments.body_of(call.target.code)) if x.name not in call.fillers
    ]
    if reports and not any(
        names.named(f"{names.ROTATION}|.*(_pos|pos_).*", x.name) and not names.named(names.POSITIONS, x.name)
        for x in unknown
    ):
        return max(reports, key=lambda x: len(x.results)), []
    return report.short_of(say("decoding_unknown")) if reports else report, []


def _decoders(call: Call) -> Iterator[Decoder]:
    about_cache = [x for x in call.target.options if names.named(names.CACHE, x.name)]
    flags = {
        x.name: constant(True)
        for x in about_cache
        if names.named("(use|return)_.*", x.name) or isinstance(x.default, bool)
    }
    slots = [x.name for x in about_cache if x.name not in flags]
    places = [x.name for x in call.target.options if names.named(names.POSITIONS, x.name)]
    picks: list[Pick] = [lambda rest: rest[-len(slots) :], lambda rest: rest, lambda rest: [tuple(rest)]]
    ways: list[tuple[Any, Pick | None]] = [(type(None), None)]
    if slots:
        ways = [*((type(None), pick) for pick in picks), (dict, None), (list, None)]
    for (empty, pick), positions in product(ways, arguments.POSITIONS[: 2 if places else 1]):
        fillers = {**call.fillers, **flags, **dict.fromkeys(places, positions)}
        yield Decoder(replace(call, fillers=fillers, decoding=True, places=[], ran=set()), slots, empty, pick)


def _remembers(decoder: Decoder, case: Case, x: Floats) -> bool:
    """Does the last step depend on the calls before it? If not, this is no way to hand the cache on."""
    sign = np.where(np.arange(x.shape[-2]) < x.shape[-2] - 1, -1, 1)[:, None]
    one = decoder.run(case, x, STEPS["decoding"])
    other = decoder.run(replace(case, v=case.v * sign), x * sign, STEPS["decoding"])
    return not np.allclose(one[..., -1, :], other[..., -1, :], equal_nan=True)


def _compared(report: Report, name: str, decoder: Decoder, case: Case, x: Floats, whole: Floats) -> Report:
    try:
        got = decoder.run(case, x, STEPS[name])
    except Failure as failure:
        place = failure.message.details.get("place")
        if place and str(place.details.get("code")).startswith(("assert", "raise")):
            return report.short_of(say("chunks_refused"))
        return report.tested(name, Fault.of(replace(failure, given=(say("in_chunks"),))))
    wrong = ~(np.abs(got - whole) <= 1e-3 * np.abs(whole).max())
    if not wrong.any():
        return report.tested(name, True)
    item, head, row, _ = np.argwhere(wrong)[0]
    tables = [table("whole", whole[item, head]), table("decoded", got[item, head], wrong[item, head])]
    findings = (say(f"wrong_{name}", row=int(row)), say("hint", hint=say("hints.cache")))
    return report.tested(name, Fault("cache", findings, Example(say("example_decoded"), [([], tables)])))
