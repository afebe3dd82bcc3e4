"""attention_backward(Q, K, V, G), under the causal mask."""

import numpy as np

from attention.backward import Gradients, gradients
from attention.base.arrays import Floats
from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.checking.slips import backward_slips
from attention.course.lab.marking.declared import Input, StudentCode, rounded
from attention.course.lab.tasks import TASKS

SIZES = {"basic": (5, 3, 2), "square": (3, 3, 3), "wide_v": (4, 2, 6), "one_token": (1, 3, 3)}  # n, d and dv
STAGES = TASKS["backward"].stages


def judged(report: Report, code: StudentCode) -> Report:
    for name, sizes in SIZES.items():
        case = rounded(draw(name, Sizes(causal=True), *sizes))
        q, k, v = case.q[0, 0], case.k[0, 0], case.v[0, 0]
        g = np.random.default_rng(sizes).normal(size=v.shape).round(1)
        right = gradients(q, k, v, g, case.allowed)
        given = Input(name, {"Q": q, "K": k, "V": v, "G": g}, {"dQ": right.q, "dK": right.k, "dV": right.v})
        if (picture := code.picture(given)).wrong.any():
            return report.tested(name, _fault(picture.name, code.returned(given)[0], case, right))
        report = report.tested(name, True)
    return report


def _fault(stage: str, got_q: Floats, case: Case, right: Gradients) -> Fault:
    """dQ and dK both come from dS, so that is to blame only when both are wrong."""
    if stage != "dK" or np.allclose(got_q, right.q, atol=1e-4):
        return Fault(stage, (Message(f"lab.backward.{stage}"),), right=STAGES[: STAGES.index(stage)])
    w, k, root = case.weights[0, 0], case.k[0, 0], case.right.divisor
    slips = {slip: x @ k / root for slip, x in backward_slips(w, right.weights, right.scaled).items()}
    slips["gradient-unscaled"] = right.q * root
    named = tuple(slip for slip, d_q in slips.items() if np.allclose(got_q, d_q, atol=1e-4))
    findings = tuple(Message(f"slip.{slip}.about") for slip in named) or (Message("lab.backward.dS"),)
    return Fault("dS", findings, mistakes=named, right=STAGES[:1])
