"""Does the code obey the mask that it is passed, for each item of a batch?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import numpy as np

from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.arguments import MaskReading, is_causal_flag, readings
from attention.checking.adapting.calls import SPLIT, described
from attention.checking.adapting.properties import leak
from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.comparing import disobeyed
from attention.checking.judging.report import Fault
from attention.checking.judging.running import Failure, say


def obeyed(adapted: Adapted, name: str) -> MaskReading | Fault:
    """The reading of the argument `name` under which the code obeys it, or else the smallest fault.

    Of the kinds of mask that the code accepts, it is tested on the most demanding.
    """

    def kind(way: tuple[Adapted, MaskReading]) -> tuple[bool, bool]:
        return "b" not in way[1].axes, "pad" in name and "n" in way[1].axes

    failures: list[Failure] = []
    faults: list[Fault] = []
    for _, ways in groupby(sorted(_ways(adapted, name), key=kind), kind):
        for variant, reading in () if faults else ways:
            try:
                if not (fault := _disobeyed(variant, reading)):
                    return reading
                closest = [] if fault.mistakes else [say("closest", mask=described(reading))]
                faults.append(replace(fault, findings=(*fault.findings, *closest)))
            except Failure as failure:
                failures.append(failure)
    with suppress(Failure):
        if not adapted.sizes.causal and not _disobeyed(adapted, switch := MaskReading(name, "switch", "nm")):
            return switch
    if not faults:
        return Fault.of(max(failures, key=lambda failure: failure.progress))
    return min(faults, key=lambda fault: fault.size)


def try_every_reading(adapted: Adapted, name: str) -> None:
    """Run the branches that the code has for other kinds of mask."""
    for variant, reading in _ways(adapted, name):
        with suppress(Failure):
            _disobeyed(variant, reading)


def _ways(adapted: Adapted, name: str) -> Iterator[tuple[Adapted, MaskReading]]:
    """Each layout and reading to try.

    Unmasked code can be right on more axes than its mask was written for.
    """
    call = adapted.call
    hinted = any(map(is_causal_flag, call.target.options)) and call.has_table and name in call.fillers
    for axes in SPLIT[SPLIT.index(call.axes) :] if call.axes in SPLIT else [call.axes]:
        fewer = replace(adapted.sizes, groups=(0,), batch=adapted.sizes.batch if "b" in axes else 1)
        variant = adapted if axes == call.axes else Adapted(replace(call, axes=axes, sizes=fewer), fewer)
        for reading in readings(name, "b" in axes):
            if not (hinted and reading.is_padding):  # beside is_causal, this argument must be the causal mask
                yield variant, replace(reading, probed=True)


def _disobeyed(adapted: Adapted, reading: MaskReading) -> Fault | None:
    case, ran, adapted = _probe(adapted.sizes, reading), adapted.call.ran, adapted.apart()
    # The flags are turned off because PyTorch ignores a mask when is_causal is set. The mask includes the
    # causal one.
    flags = [x.name for x in adapted.call.target.options if is_causal_flag(x) and not reading.is_padding]
    masked = adapted.filled({**dict.fromkeys(flags, lambda case: False), reading.name: reading})
    # The rows of padding tokens may hold anything, so they are not compared.
    rows = np.broadcast_to(case.own, case.weights.shape)[:, 0, -1] | (not reading.is_padding)
    if adapted.is_opaque:
        fault = leak(masked.call, case, rows)
    else:
        fault = disobeyed(masked.subject, case, adapted.subject.weights(case), rows, reading.name)
    ran.update(() if fault else masked.call.ran)
    return fault


def _probe(sizes: Sizes, reading: MaskReading) -> Case:
    # With as many items as heads, one axis could pass for the other.
    batch = sizes.batch + (sizes.batch == len(sizes.groups) > 1)
    keys, n = np.arange(sizes.tokens), sizes.tokens
    items = np.arange(batch) if "b" in reading.axes else np.zeros(batch, int)
    item = items[:, None, None, None]
    own = keys < np.array([min(3, n - 1), 2, n])[item]
    if reading.spelling == "switch":
        own = keys <= keys[:, None]
    elif not reading.is_padding:
        own = own & (keys <= keys[:, None] + 1)
    elif sizes.causal and reading.spelling != "lengths":
        own = keys != item + 1  # the causal mask would already hide padding at the end
    return replace(draw("masked", sizes, n, batch=batch), own=np.broadcast_to(own, (batch, 1, n, n)))
