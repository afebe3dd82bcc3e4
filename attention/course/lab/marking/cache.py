"""cached_attention(Q, K, V, past_K, past_V), which also returns the cache with the new tokens in it."""

from dataclasses import replace

from attention.checking.judging.cases import Case, Sizes, draw
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Message
from attention.course.lab.marking.declared import Input, StudentCode, plain_cases, rounded

CACHED = {"cached": (3, 2), "one_new": (1, 4), "long_cache": (2, 7)}  # the new tokens, and the past ones


def as_input(case: Case) -> Input:
    q, k, v = case.q[0, 0], case.k[0, 0], case.v[0, 0]
    past = len(k) - len(q)
    arguments = {"Q": q, "K": k[past:], "V": v[past:], "past_K": k[:past], "past_V": v[:past]}
    return Input(case.name, arguments, {"output": case.expected[0, 0], "all_K": k, "all_V": v}, case.weights)


def judged(report: Report, code: StudentCode) -> Report:
    cached = [rounded(draw(name, Sizes(True), n, 6, 4, m=past + n)) for name, (n, past) in CACHED.items()]
    for case in (*cached, plain_cases()[0]):
        if (name := code.picture(as_input(case)).name) != "output":
            return report.tested(case.name, Fault("cache", (Message("lab.cache_wrong", {"name": name}),)))
    report = code.judged(report, as_input, [*plain_cases(), *cached])
    if report.stage == "mask" and report.case in cached:  # the usual hint on masks knows of no cache
        report = replace(report, findings=(report.findings[0], Message("lab.cache_position")))
    return replace(report, right=("cache", *report.right)) if report.stage else report
