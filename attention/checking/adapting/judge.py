"""From a student's code to its report."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.adapting import arguments, masking, names, properties
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import UNUSUAL, axis_names, calls, described
from attention.checking.adapting.choosing import choose, least_leaky
from attention.checking.adapting.comparing import compared
from attention.checking.adapting.construct import construct
from attention.checking.adapting.layers import with_weights
from attention.checking.adapting.members import is_from, replaced
from attention.checking.adapting.names import named, role_of
from attention.checking.adapting.target import Target, name_of, target_of
from attention.checking.judging.cases import Intent, ordinary
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, Observations, say
from attention.checking.slips import STAGES, in_order


def judge(code: Any, intent: Intent, lang: str) -> Report:
    report = Report(name_of(code), lang)
    if inspect.isclass(code):
        code, call, heads = construct(code, intent.heads)
        report, intent = replace(report, name=call), replace(intent, asked_heads=heads)
    failures = []
    for target in with_weights(target_of(code), intent.heads):
        training = [x for x in target.members if x.put and x.value is True and named(names.TRAINING, x.name)]
        with np.errstate(all="ignore"), replaced(dict.fromkeys(training, False)):
            try:
                if target.unbuilt:
                    next(calls(target, intent))
                return _examined(report, Target(target.code), intent)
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
    kinds = {type(x.value).__name__ for x in target.members}
    shapes = [set(x.shape) for x in target.weights if role_of(x.path) or "kv" in x.path]
    if "Embedding" in kinds and "indices" in error:
        raise InputError("check_whole_model")
    wraps = isinstance(target.code, partial) or name_of(target.code) == "<lambda>"
    doubts = [
        not failure.progress,  # none of the student's lines ran
        "values to unpack" in error,  # the code takes other axes, or a tuple
        wraps and any(x.shape for x in target.members),  # the wrapped arrays may be made for other sizes
        # Our RoPE tables may have the wrong shape.
        any(named(names.ROTATION, x.name) for x in target.options),
        [x.name for x in target.inputs[:2]] == ["query", "keys"],  # the code takes one query at a time
        bool(kinds & {"Conv1d", "Conv2d"}),  # the code takes pictures or sound
        bool(shapes) and not set.intersection(*shapes),  # the code's two inputs differ in width
        is_from("flax", target.code),  # a Flax module may not be bound to its weights yet
    ]
    return any(doubts)


def _examined(report: Report, target: Target, intent: Intent) -> Report:
    search = choose(target, intent)
    if search.best and (found := compared(report, search.best)) is not None:
        report, adapted = found, search.best.adapted
        tests = {"returned": properties.returned_weights, "gradients": properties.gradients}
    else:
        call = least_leaky(search, intent)
        adapted, tests = Adapted(call, call.sizes), {}
        extras = ", ".join(dict.fromkeys(search.best.adapted.extras if search.best else ()))
        report = replace(report, untested=(say("opaque_extras", names=extras) if extras else say("opaque"),))
        report = report.tested("steady", properties.steady(adapted))
    unusual = axis_names(adapted.call.axes) if adapted.call.axes in UNUSUAL else ()
    report = _dropout(replace(report, convention=_convention(adapted), only_with=unusual), adapted)
    if report.passed:
        report = report.tested("no_leak", properties.no_leak(adapted))
    if report.passed:
        report = _masks(report, adapted)
    for name, test in tests.items():
        report = report.tested(name, report.passed and test(adapted))
    return report


def _masks(report: Report, adapted: Adapted) -> Report:
    # The layer is too narrow to take our Q, K and V for a batch.
    if adapted.sizes.batch < adapted.call.sizes.batch:
        adapted = Adapted(adapted.call, adapted.call.sizes)
    switches = [x.name for x in adapted.call.masks if x.spelling == "switch"]
    for name in (x.name for x in arguments.masks_among(adapted.call.target.options)):
        if name in switches or "bias" in name:
            continue
        outcome = masking.obeyed(adapted, name)
        if isinstance(outcome, Fault):
            return report.tested("mask", outcome)
        others = [x for x in report.convention if x.details.get("name") != name]
        report = replace(report.tested("mask", True), convention=(*others, described(outcome)))
        if name in adapted.call.fillers:  # the earlier tests may have passed under any spelling of the mask
            adapted = adapted.filled({name: replace(outcome, probed=False)})
    return report


def _dropout(report: Report, adapted: Adapted) -> Report:
    """Report PyTorch's dropout, if it was active.

    The tests run with it off, so that it hides no other fault.
    """
    observed = Observations()
    adapted.subject.run(ordinary(adapted.sizes), observed)
    if not observed.dropout:
        return report
    about = say("at", sentence=Message("slip.dropout-on.about"), place=observed.dropout)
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


def _convention(adapted: Adapted) -> tuple[Message, ...]:
    call, sizes, options = adapted.call, adapted.sizes, adapted.call.target.options
    kind, axes = say(f"library.{call.library.removesuffix('64')}"), axis_names(call.axes)
    parts = [say("layer" if call.width else "function", kind=kind, axes=axes), *adapted.about]
    if not call.width:
        if adapted.subject.splits:
            parts.append(say("heads", heads=len(sizes.groups)))
        parts += [say("only_d", d=d) for d in (sizes.widths or ())[:1]]
    if sizes.only_length:
        parts.append(say("only_length", n=sizes.tokens))
    flags = [say("flag", name=x.name, value=sizes.causal) for x in options if arguments.is_flag(x)]
    parts += flags
    if sizes.causal and not flags and not arguments.masks_among(options):
        parts.append(say("no_mask_argument"))
    return (*parts, *map(described, call.masks))
