"""causal_attention(Q, K, V)"""

from collections.abc import Sequence

from attention.checking.judging.cases import Case
from attention.course.lab.marking.attempt import Attempt, Input, StudentCode, TaskFault
from attention.course.lab.marking.stages import Probe, plain_cases, plain_fault


def as_input(case: Case) -> Input:
    arguments = {"Q": case.q[0, 0], "K": case.k[0, 0], "V": case.v[0, 0]}
    return Input(case.name, arguments, {"output": case.expected[0, 0]}, case)


def inputs() -> list[Input]:
    return [as_input(case) for case in plain_cases()]


def fault(code: StudentCode, attempts: Sequence[Attempt]) -> TaskFault | None:
    return plain_fault(Probe(code, as_input), attempts)
