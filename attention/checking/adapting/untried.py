"""A pass covers what ran. Try the code's other paths, and name the lines and arguments that are left."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from attention.checking.adapting import arguments, masking, names
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import JOINED, SPLIT, Call
from attention.checking.adapting.names import named
from attention.checking.judging.cases import ordinary
from attention.checking.judging.coverage import unrun
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Observations, say

SETTLED = f"{names.HARMLESS}|{names.CAUSAL_FLAG}|{names.MASK_FLAG}"  # `check` was told which it is to be


def covered(report: Report, adapted: Adapted, tried: Collection[str], defaults: Sequence[str]) -> Report:
    """`tried` are the arguments that other tests passed. We built the class without those in `defaults`."""
    call, case = adapted.call, ordinary(adapted.sizes)
    passed = {*tried, *(name for name, fill in call.fillers.items() if fill(case) is not None)}
    passed |= {name for name, variant in _variants(adapted, passed) if _agrees(adapted, variant)}
    for mask in arguments.masks_among(call.target.options):
        if unrun(call.ran, SETTLED, defaults):
            masking.try_every_reading(adapted, mask.name)
    left = [
        x.name
        for x in call.target.options
        if x.name in call.target.words - passed and not named(f"{SETTLED}|{names.WINDOW}", x.name)
    ]
    if left:
        report = report.short_of(say("unpassed", names=", ".join(f"`{name}`" for name in left)))
    if _has_idle_rope(report, call):
        if not left and not unrun(call.ran, unsettled=list(call.target.words)):  # or RoPE may be turned off
            return report.tested("turned", Fault("scores", (say("no_rotation"),)))
        report = report.short_of(say("rope_off"))
    return report.short_of(*unrun(call.ran, SETTLED, defaults))


def _variants(adapted: Adapted, passed: Collection[str]) -> Iterator[tuple[str, Call]]:
    """Other calls that should give the same output, each with the argument that it passes."""
    call = adapted.apart().call
    for option in (x for x in call.target.options if x.name not in passed and not named(names.CACHE, x.name)):
        values = arguments.SCALES if named(names.SCALE, option.name) else []
        for value in [arguments.constant(not option.default)] if isinstance(option.default, bool) else values:
            yield (
                option.name,
                replace(call, fillers={**call.fillers, option.name: value}, places=[], ran=set()),
            )
    for axes in JOINED if "w" in call.axes else SPLIT:
        yield "", replace(call, axes=axes, places=[], ran=set())


def _agrees(adapted: Adapted, variant: Call) -> bool:
    """Does the variant give the output that was tested? Then its lines count as run."""
    groups = adapted.sizes.groups if "w" in variant.axes else (0,)
    sizes = replace(adapted.sizes, batch=1, groups=groups)
    with suppress(Failure):
        calls = (replace(x, sizes=sizes) for x in (adapted.call, variant))
        one, other = (call.run(ordinary(sizes), Observations()) for call in calls)
        if one.shape == other.shape and np.allclose(one, other, atol=1e-4 * np.abs(one).max()):
            adapted.call.ran.update(variant.ran)
            return True
    return False


def _has_idle_rope(report: Report, call: Call) -> bool:
    """Does the code that ran speak of RoPE, while no position changes a score?"""
    words = {word for code, _ in call.ran for word in (code.co_qualname, *code.co_names, *code.co_varnames)}
    speaks = call.tables or {"cos", "sin"} <= words or any(named(names.ROPE, word) for word in words)
    is_measured = "basic" in report.results and not any(
        x.key.startswith("check.positions") for x in report.untested
    )
    return bool(speaks) and is_measured
