"""softmax(x), along the last axis."""

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging.measuring import wrong_sum
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.checking.method import Method
from attention.checking.slips import made, slips
from attention.core import softmax
from attention.course.lab.marking.declared import Input, Picture, StudentCode
from attention.course.lab.tasks import TASKS

STAGES = TASKS["softmax"].stages
SQUARE = np.array(
    [[2.0, 1.0, 0.0, -1.5], [0.5, 1.5, -1.0, 0.0], [-0.5, 0.3, 0.8, 2.5], [1.0, -2.0, 0.4, 1.2]]
)
WIDE = SQUARE[:3].repeat([2, 1, 1, 1], axis=1)
# Each input, and the stage to blame if it is the first to fail. For the first input, the stage is measured.
INPUTS = {
    "table": (SQUARE, None),
    "wide": (WIDE, "axes"),
    "one_row": (SQUARE[1], "axes"),
    "stack": (np.stack([WIDE, -WIDE[::-1]]), "axes"),
    "large": (SQUARE[:3] + 1000, "range"),
    "far_apart": (SQUARE[:3] + np.array([[1000], [0], [-1000]]), "range"),
    "spread": (np.array([[1000.0, 999.0, 0.0, -1000.0], [-900.0, 0.0, 900.0, 901.0]]), "range"),
    "blocked": (np.where(np.tri(4, dtype=bool), SQUARE, -np.inf), "range"),
}
NAMED = ("softmax-axis", "softmax-whole-table", "no-keepdims")


def judged(report: Report, code: StudentCode) -> Report:
    for name, (x, stage) in INPUTS.items():
        picture = code.picture(Input(name, {"x": x}, {"weights": softmax(x)}))
        if picture.wrong.any():
            message = Message("lab.softmax.axes" if stage == "axes" else f"lab.softmax.{name}")
            fault = (
                Fault(stage, (message,), right=STAGES[: STAGES.index(stage)]) if stage else _measured(picture)
            )
            return report.tested(name, fault)
        report = report.tested(name, True)
    return report


def _measured(picture: Picture) -> Fault:
    right, row = Method(np.ones(SQUARE.shape, dtype=bool), 1), int(picture.wrong.any(axis=1).argmax())
    for slip in (x for x in slips(right, 1, ()) if x.id in NAMED):
        if np.allclose(picture.got, made(right, slip).weights(SQUARE), atol=1e-4):
            return Fault(
                "sum", (Message(f"slip.{slip.id}.about", {"row": row}),), mistakes=(slip.id,), right=("exp",)
            )
    if not _is_exponential(picture.got):
        return Fault("exp", (Message("lab.softmax.exp"),))
    total = wrong_sum(picture.got)
    return (
        Fault("sum", (total, Message("lab.softmax.sum")), right=("exp",))
        if total
        else Fault(None, (Message("lab.differs"),))
    )


def _is_exponential(weights: Floats) -> bool:
    """Is each weight exp(score), times one factor for its row and one for its column?"""
    rest = np.log(weights) - SQUARE
    return np.allclose(rest, rest[:, :1] + rest[:1] - rest[0, 0], atol=1e-3) and np.isfinite(rest).all()
