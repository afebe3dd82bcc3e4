"""causal_attention(Q, K, V)"""

from attention.checking.judging.cases import Case
from attention.checking.judging.report import Report
from attention.course.lab.marking.declared import Input, StudentCode, plain_cases


def as_input(case: Case) -> Input:
    arguments = {"Q": case.q[0, 0], "K": case.k[0, 0], "V": case.v[0, 0]}
    return Input(case.name, arguments, {"output": case.expected[0, 0]}, case.weights)


def judged(report: Report, code: StudentCode) -> Report:
    return code.judged(report, as_input, plain_cases())
