"""multi_head_attention(X, W_Q, W_K, W_V, W_O, heads)"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from attention import masks
from attention.checking.judging.cases import Case, Sizes, further_cases
from attention.checking.judging.running import Message
from attention.course.lab.marking.attempt import Attempt, Input, StudentCode, TaskFault
from attention.course.lab.marking.stages import Probe, case_of, plain_fault, rounded
from attention.course.lab.tasks import TASKS
from attention.layer import join_heads, multi_head

# Each layer's tokens, heads and d. In the first, these, the width and their square roots all differ.
LAYERS = {"two_heads": (5, 2, 3), "three_heads": (4, 3, 4), "many_heads": (7, 4, 2), "one_head": (3, 1, 5)}
PROJECTIONS = ("W_Q", "W_K", "W_V")


def as_input(case: Case) -> Input:
    """With X = I, the first rows of W_Q are Q itself. With W_O = I, the output is the heads' own."""
    q, k, v = (join_heads(x[0]) for x in (case.q, case.k, case.v))
    n, width = q.shape
    projections = {name: np.eye(width, n) @ x for name, x in zip(PROJECTIONS, (q, k, v), strict=True)}
    arguments = {"X": np.eye(n, width), **projections, "W_O": np.eye(width), "heads": case.q.shape[1]}
    return Input(case.name, arguments, {"output": join_heads(case.expected[0])}, case)


def inputs() -> list[Input]:
    special = further_cases(Sizes(causal=True, groups=(0, 1), widths=(3, 3), longest=0))
    return [*(_layer(name, *sizes) for name, sizes in LAYERS.items()), *map(as_input, map(rounded, special))]


def _layer(name: str, n: int, heads: int, d: int) -> Input:
    rng, width = np.random.default_rng([n, heads]), heads * d
    x = rng.normal(size=(n, width)).round(1)
    w_q, w_k, w_v, w_o = rng.normal(scale=width**-0.5, size=(4, width, width)).round(1)
    layer = multi_head(x, w_q, w_k, w_v, w_o, heads=heads, allowed=masks.causal(n))
    arguments = {"X": x, "W_Q": w_q, "W_K": w_k, "W_V": w_v, "W_O": w_o, "heads": heads}
    case = Case(name, layer.q[None], layer.k[None], layer.v[None], masks.causal(n))
    return Input(name, arguments, {"output": layer.output}, case)


def fault(code: StudentCode, attempts: Sequence[Attempt]) -> TaskFault | None:
    first = next(x for x in attempts if not x.passed)
    same_products = as_input(case_of(first))
    unmixed = _with(first.given, W_O=same_products.arguments["W_O"])
    if case_of(first).misses(code.probe(unmixed), code.probe(same_products)).any():
        return TaskFault(first, "projections", (Message("lab.projections"),))

    found = plain_fault(Probe(code, as_input), attempts)
    if not found:
        is_unused = not first.misses(same_products.wanted["output"]).any()
        message = Message("lab.no_wo" if is_unused else "lab.wrong_wo")
        return TaskFault(first, "output", (message,), TASKS["heads"].stages[:-1])
    unused = [
        Message("lab.unused", {"name": name})
        for name in PROJECTIONS
        if found.stage == "scores"
        and not first.misses(code.probe(_with(first.given, **{name: -first.given.arguments[name]}))).any()
    ]
    right = ("projections", "heads", *found.right) if found.right else ()
    return replace(found, findings=(*unused, *found.findings), right=right)


def _with(given: Input, **changes: object) -> Input:
    return replace(given, arguments={**given.arguments, **changes})
