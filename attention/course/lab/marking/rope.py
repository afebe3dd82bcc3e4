"""rope(x, offset), on neighbouring columns."""

import numpy as np

from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.course.lab.marking.declared import Input, StudentCode
from attention.course.lab.tasks import TASKS
from attention.positions import rotate

STAGES = TASKS["rope"].stages
# Each input adds one thing to those before it: its n, d and offset, and the stage that this tests.
INPUTS = {
    "one_pair": (4, 2, 0, "turn"),
    "slid": (3, 2, 5, "offset"),
    "many_pairs": (5, 6, 0, "speeds"),
    "one_new": (1, 8, 11, "speeds"),
}


def judged(report: Report, code: StudentCode) -> Report:
    for name, (n, d, offset, stage) in INPUTS.items():
        x = np.random.default_rng([n, d]).normal(size=(n, d)).round(1)
        picture = code.picture(Input(name, {"x": x, "offset": offset}, {"output": rotate(x, offset=offset)}))
        if picture.wrong.any():
            # Turning a pair keeps its length, whatever the angle.
            before, after = (np.linalg.norm(table.reshape(-1, 2), axis=1) for table in (x, picture.got))
            stage = "pairs" if stage == "speeds" and not np.allclose(before, after, atol=1e-4) else stage
            return report.tested(
                name, Fault(stage, (Message(f"lab.rope.{stage}"),), right=STAGES[: STAGES.index(stage)])
            )
        report = report.tested(name, True)
    return report
