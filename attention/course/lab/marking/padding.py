"""padded_attention(Q, K, V, is_pad), with the padding on the left."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.measuring import wrong_mask
from attention.checking.judging.running import Message, say
from attention.course.lab.marking.attempt import Attempt, Input, StudentCode, TaskFault
from attention.course.lab.marking.stages import Probe, case_of, earlier, plain_cases, plain_fault, rounded

PADDED = {"padded": (5, (2, 0, 1)), "one_real": (4, (0, 3, 1, 2))}  # the tokens, and each sentence's padding
BEFORE = ("scores", "scale")


def as_input(case: Case, inverted: bool = False) -> Input:
    batch, _, n, _ = case.q.shape
    is_real = np.broadcast_to(case.own, (batch, 1, n, n))[:, 0, 0]
    arguments = {"Q": case.q[:, 0], "K": case.k[:, 0], "V": case.v[:, 0], "is_pad": is_real == inverted}
    return Input(case.name, arguments, {"output": case.expected[:, 0]}, case)


def inputs() -> list[Input]:
    padded = []
    for name, (n, counts) in PADDED.items():
        case = rounded(draw(name, Sizes(causal=True), n, 3, 2, batch=len(counts)))
        padded.append(replace(case, own=np.arange(n) >= np.reshape(counts, (-1, 1, 1, 1))))
    return [as_input(case) for case in (*padded, *plain_cases(batch=2))]


def fault(code: StudentCode, attempts: Sequence[Attempt]) -> TaskFault | None:
    probe = Probe(code, as_input)
    plain = [x for x in attempts if x.given.name not in PADDED]
    first = next((x for x in attempts if x.given.name in PADDED and not (x.passed or x.failure)), None)
    if not first:
        return plain_fault(probe, plain)
    if _is_inverted(probe, case_of(first)):
        before = plain_fault(Probe(code, partial(as_input, inverted=True)), plain)
        picture = probe.picture(case_of(first))
        if before and before.stage in BEFORE:
            return TaskFault(first, before.stage, (Message("lab.pad_inverted_too"),), before.right, picture)
        return TaskFault(
            first, "mask", (Message("lab.pad_inverted"),), before.right[:2] if before else BEFORE, picture
        )
    return earlier(probe, plain_fault(probe, plain), partial(_padding_fault, probe, first))


def _is_inverted(probe: Probe, case: Case) -> bool:
    """Where a row has padding before it, does it see that and nothing else?"""
    padding = case.allowed & ~case.own
    return bool(((probe.weights(case) > 1e-9) == padding)[padding.any(axis=-1)].all())


def _padding_fault(probe: Probe, attempt: Attempt) -> TaskFault | None:
    """The real tokens' rows come first. Only when they are right does an empty row count."""
    case = case_of(attempt)
    weights, allowed = probe.weights(case), case.right.allowed
    is_real = allowed.any(axis=-1, keepdims=True)
    rows = np.where(is_real, weights, 0)
    if not np.isfinite(rows).all():
        return None
    for item in range(len(rows)):
        if message := wrong_mask(rows[item, 0], allowed[item, 0]):
            findings = (message, *_causes(weights, case))
            return TaskFault(attempt, "mask", findings, BEFORE, probe.picture(case, item))
    picture = probe.picture(case)
    if case.misses(rows, case.weights).any():
        unpadded = replace(case, own=np.True_).weights
        is_after = not case.misses(rows, unpadded * allowed).any()
        return TaskFault(attempt, "mask", (Message("lab.pad_after"),), BEFORE, picture) if is_after else None
    if not (picture and picture.wrong.any()):
        return None
    row = int(picture.wrong.any(axis=-1).argmax())
    key = "slip.empty-row-nan.about" if np.isnan(picture.got[row]).any() else "lab.empty_row"
    return TaskFault(attempt, "weights", (Message(key, {"row": row}),), (*BEFORE, "mask"), picture)


def _causes(weights: Floats, case: Case) -> list[Message]:
    """The message for the slip that gives exactly these zeros, if there is one."""
    seen, is_real = weights > 1e-9, case.right.allowed.any(axis=-1)
    if (seen == case.allowed).all():
        return [Message("lab.pad_ignored")]
    if (seen == case.allowed)[is_real].all():
        return [say("padding_on_rows")]
    first = case.right.allowed[:1]
    if (seen == first)[:, first[0].any(axis=-1)].all():
        return [Message("lab.pad_shared")]
    return []
