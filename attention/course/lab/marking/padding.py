"""padded_attention(Q, K, V, is_pad), with the padding on the left."""

from dataclasses import replace
from functools import partial

import numpy as np

from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.comparing import disobeyed
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.checking.slips import STAGES
from attention.course.lab.marking.declared import Input, StudentCode, plain_cases, rounded

PADDED = {"padded": (5, (2, 0, 1)), "one_real": (4, (0, 3, 1, 2))}  # the tokens, and each sentence's padding
BEFORE = ("scores", "scale")


def as_input(case: Case, inverted: bool = False) -> Input:
    batch, _, n, _ = case.q.shape
    is_real = np.broadcast_to(case.own, (batch, 1, n, n))[:, 0, 0]
    arguments = {"Q": case.q[:, 0], "K": case.k[:, 0], "V": case.v[:, 0], "is_pad": is_real == inverted}
    return Input(case.name, arguments, {"output": case.expected[:, 0]}, case.weights)


def judged(report: Report, code: StudentCode) -> Report:
    padded = [_padded(name, n, counts) for name, (n, counts) in PADDED.items()]
    subject, padding = code.subject(as_input, padded[0]), padded[0].allowed & ~padded[0].own
    if ((subject.weights(padded[0]) > 1e-9) == padding)[padding.any(axis=-1)].all():
        # Its rows see only the padding, so the earlier stages are measured with `is_pad` inverted.
        rest = code.judged(report, partial(as_input, inverted=True), plain_cases(batch=2))
        stage = rest.stage if rest.stage in BEFORE else "mask"
        message = Message("lab.pad_inverted" if stage == "mask" else "lab.pad_inverted_too")
        right = BEFORE if rest.passed else rest.right[:2]
        return report.tested("padded", Fault(stage, (message,), None, subject, padded[0], right=right))

    report = code.judged(report, as_input, plain_cases(batch=2))
    for case in padded if report.passed else ():
        is_real = np.asarray(case.own)[:, 0, 0]
        if fault := disobeyed(subject, case, replace(case, own=np.True_).weights, is_real, "is_pad"):
            return report.tested(case.name, replace(fault, right=BEFORE))
        if (picture := code.picture(as_input(case))).wrong.any():  # only the empty rows are left
            row = int(picture.wrong.any(axis=-1).argmax())
            key = "slip.empty-row-nan.about" if np.isnan(picture.got[row]).any() else "lab.empty_row"
            findings = (Message("lab.differs" if picture.wanted[row].any() else key, {"row": row}),)
            return report.tested(
                case.name, Fault("weights", findings, None, subject, case, right=STAGES[1:4])
            )
        report = report.tested(case.name, True)
    return report


def _padded(name: str, n: int, counts: tuple[int, ...]) -> Case:
    case = rounded(draw(name, Sizes(causal=True), n, 3, 2, batch=len(counts)))
    return replace(case, own=np.arange(n) >= np.reshape(counts, (-1, 1, 1, 1)))
