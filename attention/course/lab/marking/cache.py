"""cached_attention(Q, K, V, past_K, past_V), which also returns the cache with the new tokens in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.measuring import wrong_mask
from attention.checking.judging.running import Message
from attention.course.lab.marking.attempt import Attempt, Input, StudentCode, TaskFault
from attention.course.lab.marking.stages import Probe, case_of, earlier, plain_cases, plain_fault, rounded

CACHED = {"cached": (3, 2), "one_new": (1, 4), "long_cache": (2, 7)}  # the new tokens, and the past ones


def as_input(case: Case) -> Input:
    q, k, v = case.q[0, 0], case.k[0, 0], case.v[0, 0]
    past = len(k) - len(q)
    arguments = {"Q": q, "K": k[past:], "V": v[past:], "past_K": k[:past], "past_V": v[:past]}
    return Input(case.name, arguments, {"output": case.expected[0, 0], "all_K": k, "all_V": v}, case)


def inputs() -> list[Input]:
    cached = [draw(name, Sizes(causal=True), n, 6, 4, m=past + n) for name, (n, past) in CACHED.items()]
    return [as_input(case) for case in (*map(rounded, cached), *plain_cases())]


def fault(code: StudentCode, attempts: Sequence[Attempt]) -> TaskFault | None:
    answered = [x for x in attempts if not x.failure]
    for attempt in answered:
        for index in (1, 2):
            if (picture := attempt.picture(index)).wrong.any():
                return TaskFault(
                    attempt, "cache", (Message("lab.cache_wrong", {"name": picture.name}),), (), picture
                )
    probe = Probe(code, as_input)
    plain = plain_fault(probe, [x for x in answered if x.given.name not in CACHED])
    failed = [x for x in answered if x.given.name in CACHED and not x.passed]
    found = earlier(probe, plain, partial(_offset_fault, probe, failed[0])) if failed else plain
    return found and replace(found, right=("cache", *found.right))


def _offset_fault(probe: Probe, attempt: Attempt) -> TaskFault | None:
    case = case_of(attempt)
    weights, (n, m) = probe.weights(case)[0, 0], case.allowed.shape
    message = wrong_mask(weights, case.allowed)
    if not message or not (picture := probe.picture(case)):
        return None
    causes = {
        "slip.no-offset.about": np.tri(n, m, dtype=bool),
        "lab.cache_unseen": case.allowed & (np.arange(m) >= m - n),
    }
    named = [Message(key, {"row": 0}) for key, seen in causes.items() if ((weights > 1e-9) == seen).all()]
    return TaskFault(
        attempt, "mask", (*named,) or (message, Message("lab.cache_position")), ("scores", "scale"), picture
    )
