"""From a student's code to its report."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.code import arguments, masking, names, properties
from attention.checking.code.calls import UNUSUAL, axis_names, calls, described
from attention.checking.code.cases import Task, ordinary
from attention.checking.code.choosing import choose, least_leaky
from attention.checking.code.comparing import compared
from attention.checking.code.construct import construct
from attention.checking.code.holdings import is_from, replaced
from attention.checking.code.layers import with_weights
from attention.checking.code.names import named, role_of
from attention.checking.code.report import Fault, Report
from attention.checking.code.running import Failure, Message, Signs, say
from attention.checking.code.subject import Subject
from attention.checking.code.target import Target, name_of, target_of
from attention.checking.slips import STAGES, in_order


def judge(code: Any, task: Task, lang: str) -> Report:
    report = Report(name_of(code), lang)
    if inspect.isclass(code):
        code, call, heads = construct(code, task.heads)
        report, task = replace(report, name=call), replace(task, asked_heads=heads)
    failures = []
    for target in with_weights(target_of(code), task.heads):
        training = [x for x in target.held if x.put and x.value is True and named(names.TRAINING, x.name)]
        with np.errstate(all="ignore"), replaced(dict.fromkeys(training, False)):
            try:
                if target.unbuilt:
                    next(calls(target, task))
                return _examined(report, Target(target.code), task)
            except Failure as failure:
                failures.append(failure)
    furthest = max(failures, key=lambda failure: failure.progress)
    fault = Fault.of(furthest)
    if _may_be_our_doing(furthest, target):
        error = " ".join(finding.text(Translator(lang)) for finding in fault.findings)
        raise InputError("check_cannot_call", error=error)
    return report.failing(fault)


def _may_be_our_doing(failure: Failure, target: Target) -> bool:
    """Might we have called the code in a way that its author did not mean?

    Then an exception is no verdict.
    """
    error = failure.message.details.get("error")
    if error is None or failure.message.key == "check.waits" or error.startswith("NameError"):
        return False
    kinds = {type(x.value).__name__ for x in target.held}
    shapes = [set(x.shape) for x in target.weights if role_of(x.path) or "kv" in x.path]
    if "Embedding" in kinds and "indices" in error:
        raise InputError("check_whole_model")
    wraps = isinstance(target.code, partial) or name_of(target.code) == "<lambda>"
    doubts = [
        not failure.progress,  # none of the student's lines ran
        "values to unpack" in error,  # the code takes other axes, or a tuple
        wraps and any(x.shape for x in target.held),  # the wrapped arrays may be made for other sizes
        # Our RoPE tables may have the wrong shape.
        any(named(names.ROTATION, x.name) for x in target.options),
        [x.name for x in target.inputs[:2]] == ["query", "keys"],  # the code takes one query at a time
        bool(kinds & {"Conv1d", "Conv2d"}),  # the code takes pictures or sound
        bool(shapes) and not set.intersection(*shapes),  # the code's two inputs differ in width
        is_from("flax", target.code),  # a Flax module may not be bound to its weights yet
    ]
    return any(doubts)


def _examined(report: Report, target: Target, task: Task) -> Report:
    choice = choose(target, task)
    if choice.best and (found := compared(report, choice.best)) is not None:
        report, subject = found, choice.best.subject
        tests = {"returned": properties.returned_weights, "gradients": properties.gradients}
    else:
        call = least_leaky(choice, task)
        subject, tests = Subject(call, call.sizes), {}
        extras = ", ".join(dict.fromkeys(choice.best.subject.extras if choice.best else ()))
        report = replace(report, untested=(say("opaque_extras", names=extras) if extras else say("opaque"),))
        report = report.tested("steady", properties.steady(subject))
    unusual = axis_names(subject.call.axes) if subject.call.axes in UNUSUAL else ()
    report = _dropout(replace(report, convention=_convention(subject), only_with=unusual), subject)
    if report.passed:
        report = report.tested("no_leak", properties.no_leak(subject))
    if report.passed:
        report = _masks(report, subject)
    for name, test in tests.items():
        report = report.tested(name, report.passed and test(subject))
    return report


def _masks(report: Report, subject: Subject) -> Report:
    # The layer is too narrow to take our Q, K and V for a batch.
    if subject.sizes.batch < subject.call.sizes.batch:
        subject = Subject(subject.call, subject.call.sizes)
    switches = [x.name for x in subject.call.masks if x.spelling == "switch"]
    for name in (x.name for x in arguments.masks_among(subject.call.target.options)):
        if name in switches or "bias" in name:
            continue
        outcome = masking.obeyed(subject, name)
        if isinstance(outcome, Fault):
            return report.tested("mask", outcome)
        others = [x for x in report.convention if x.details.get("name") != name]
        report = replace(report.tested("mask", True), convention=(*others, described(outcome)))
        if name in subject.call.fillers:  # the earlier tests may have passed under any spelling of the mask
            subject = subject.filled({name: replace(outcome, probed=False)})
    return report


def _dropout(report: Report, subject: Subject) -> Report:
    """Report PyTorch's dropout, if it was active.

    The tests run with it off, so that it hides no other fault.
    """
    signs = Signs()
    subject.run(ordinary(subject.sizes), signs)
    if not signs.dropout:
        return report
    about = say("at", sentence=Message("slip.dropout-on.about"), place=signs.dropout)
    return replace(
        report,
        stage=min(report.stage or "weights", "weights", key=STAGES.index),
        mistakes=in_order([*report.mistakes, "dropout-on"]),
        right=tuple(x for x in report.right if x != "weights"),
        findings=(*report.findings, say("named", id="dropout-on", sentence=about)),
        results={**report.results, "evaluation": False},
        untested=(),
        notes=(),
    )


def _convention(subject: Subject) -> tuple[Message, ...]:
    call, sizes, options = subject.call, subject.sizes, subject.call.target.options
    kind, axes = say(f"library.{call.library.removesuffix('64')}"), axis_names(call.axes)
    parts = [say("layer" if call.width else "function", kind=kind, axes=axes), *subject.about]
    if not call.width:
        parts += [say("heads", heads=len(sizes.groups))] * subject.splits
        parts += [say("only_d", d=d) for d in (sizes.widths or ())[:1]]
    parts += [say("only_length", n=sizes.tokens)] * sizes.only_length
    flags = [say("flag", name=x.name, value=sizes.causal) for x in options if arguments.is_flag(x)]
    parts += flags or [say("no_mask_argument")] * (sizes.causal and not arguments.masks_among(options))
    return (*parts, *map(described, call.masks))
