"""multi_head_attention(X, W_Q, W_K, W_V, W_O, heads)"""

from dataclasses import replace

import numpy as np

from attention import masks
from attention.checking.judging.cases import Case, Sizes, further_cases
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.course.lab.marking.declared import Input, StudentCode, rounded
from attention.course.lab.tasks import TASKS
from attention.layer import join_heads, multi_head

LAYERS = {"two_heads": (5, 2, 3), "three_heads": (4, 3, 4), "many_heads": (7, 4, 2), "one_head": (3, 1, 5)}
PROJECTIONS = ("W_Q", "W_K", "W_V")


def as_input(case: Case) -> Input:
    """With X = I, the first rows of W_Q are Q itself. With W_O = I, the output is the heads' own."""
    q, k, v = (join_heads(x[0]) for x in (case.q, case.k, case.v))
    n, width = q.shape
    projections = {name: np.eye(width, n) @ x for name, x in zip(PROJECTIONS, (q, k, v), strict=True)}
    arguments = {"X": np.eye(n, width), **projections, "W_O": np.eye(width), "heads": case.q.shape[1]}
    return Input(case.name, arguments, {"output": join_heads(case.expected[0])}, case.weights)


def judged(report: Report, code: StudentCode) -> Report:
    for given, case in (_layer(name, *sizes) for name, sizes in LAYERS.items()):
        picture, same_products = code.picture(given), as_input(case)
        unmixed = replace(given, arguments={**given.arguments, "W_O": same_products.arguments["W_O"]})
        one, other = (code.returned(x)[0] for x in (unmixed, same_products))
        if case.misses(one, other).any() and not case.misses(one, code.returned(unmixed)[0]).any():
            return report.tested(case.name, Fault("projections", (Message("lab.projections"),)))
        report = code.judged(report, as_input, [case])
        if not report.passed:
            break
        if picture.wrong.any():
            message = Message("lab.wrong_wo" if case.misses(picture.got, one).any() else "lab.no_wo")
            return report.tested(case.name, Fault("output", (message,), right=TASKS["heads"].stages[:-1]))
    special = further_cases(Sizes(causal=True, groups=(0, 1), widths=(3, 3), longest=0))
    report = code.judged(report, as_input, map(rounded, special))
    return replace(report, right=("projections", "heads", *report.right)) if report.right else report


def _layer(name: str, n: int, heads: int, d: int) -> tuple[Input, Case]:
    rng, width = np.random.default_rng([n, heads]), heads * d
    x = rng.normal(size=(n, width)).round(1)
    w_q, w_k, w_v, w_o = rng.normal(scale=width**-0.5, size=(4, width, width)).round(1)
    layer = multi_head(x, w_q, w_k, w_v, w_o, heads=heads, allowed=masks.causal(n))
    arguments = {"X": x, "W_Q": w_q, "W_K": w_k, "W_V": w_v, "W_O": w_o, "heads": heads}
    case = Case(name, layer.q[None], layer.k[None], layer.v[None], masks.causal(n))
    return Input(name, arguments, {"output": layer.output}, case.weights), case
