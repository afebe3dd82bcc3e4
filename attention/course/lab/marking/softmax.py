"""softmax(x), along the last axis."""

from collections.abc import Sequence

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging.measuring import wrong_sum
from attention.checking.judging.running import Message
from attention.checking.method import Method
from attention.checking.slips import made, slips
from attention.core import softmax
from attention.course.lab.marking.attempt import Attempt, Input, StudentCode, TaskFault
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


def inputs() -> list[Input]:
    return [Input(name, {"x": x}, {"weights": softmax(x)}) for name, (x, _) in INPUTS.items()]


def fault(code: StudentCode, attempts: Sequence[Attempt]) -> TaskFault | None:
    first = next(x for x in attempts if not x.passed)
    name, got = first.given.name, first.got[0]
    if stage := INPUTS[name][1]:
        message = Message("lab.softmax.axes" if stage == "axes" else f"lab.softmax.{name}")
        return TaskFault(first, stage, (message,), STAGES[: STAGES.index(stage)])

    right, row = Method(np.ones(SQUARE.shape, dtype=bool), 1), int(first.picture().wrong.any(axis=1).argmax())
    for slip in (x for x in slips(right, 1, ()) if x.id in NAMED):
        if not first.misses(made(right, slip).weights(SQUARE)).any():
            return TaskFault(first, "sum", (Message(f"slip.{slip.id}.about", {"row": row}),), ("exp",))
    if _is_exponential(got) and (total := wrong_sum(got)):
        return TaskFault(first, "sum", (total, Message("lab.softmax.sum")), ("exp",))
    return None if _is_exponential(got) else TaskFault(first, "exp", (Message("lab.softmax.exp"),))


def _is_exponential(weights: Floats) -> bool:
    """Is each weight exp(score), times one factor for its row and one for its column?"""
    rest = np.log(weights) - SQUARE
    return np.allclose(rest, rest[:, :1] + rest[:1] - rest[0, 0], atol=1e-3) and np.isfinite(rest).all()
