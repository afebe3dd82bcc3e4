"""From a student's code to its report."""

import inspect
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.checking.adapting import arguments, names, properties, testing
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import UNUSUAL, axis_names, calls, converted, described
from attention.checking.adapting.choosing import choose, least_leaky
from attention.checking.adapting.construct import construct
from attention.checking.adapting.decoding import decoded
from attention.checking.adapting.layers import with_weights
from attention.checking.adapting.members import replaced
from attention.checking.adapting.names import named, role_of
from attention.checking.adapting.target import Target, name_of, target_of
from attention.checking.adapting.untried import covered
from attention.checking.judging.cases import Intent, further_cases
from attention.checking.judging.measuring import wrong_mask
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, say


def judge(code: Any, intent: Intent, lang: str) -> Report:
    report = Report(name_of(code), lang)
    if inspect.isclass(code):
        code, call, intent = construct(code, intent)
        report = replace(report, name=call)
    failures = []
    for target in with_weights(target_of(code), intent.heads):
        with np.errstate(all="ignore"), replaced(_for_testing(target)):
            try:
                if target.unbuilt:
                    with suppress(Failure):
                        next(calls(target, intent))
                return _with_window(report, replace(target, was_called=True), intent)
            except Failure as failure:
                failures.append(failure)
    furthest = max(failures, key=lambda failure: failure.progress)
    fault = Fault.of(furthest)
    if _may_be_our_doing(furthest, target):
        error = " ".join(finding.text(Translator(lang)) for finding in fault.findings)
        raise InputError("check_cannot_call", error=error)
    return report.failing(fault)


def _for_testing(target: Target) -> dict[Any, Any]:
    """Evaluation mode, and random numbers for a PyTorch matrix that starts as zeros or as an identity."""
    values: dict[Any, Any] = {
        x: False for x in target.members if x.put and x.value is True and named(names.TRAINING, x.name)
    }
    rng = np.random.default_rng(0)
    for x in target.weights:
        if getattr(x.value, "requires_grad", False) and len(x.value.flatten()[:999].unique()) <= 2:
            values[x] = type(x.value)(converted(rng.normal(scale=0.1, size=x.shape), "torch", target))
    return values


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
    ]
    return any(doubts)


def _with_window(report: Report, target: Target, intent: Intent) -> Report:
    """Hold the code to the window that it declares. Some count the token itself, and some do not."""
    for option in (x for x in target.options if named(names.WINDOW, x.name) and not x.default):
        # An optional window must be right both when it is left out and when it is small.
        without, small = (
            replace(target, code=partial(target.code, **{option.name: x})) for x in (option.default, 3)
        )
        plain = _examined(report, without, intent)
        return _with_window(report, small, intent) if plain.passed else plain
    if not (size := target.window):
        return _examined(report, target, intent)
    reports = []
    for window in (size, size + 1) if intent.causal else (size // 2 + 1, size + 1, size):
        reports.append(_examined(report, target, replace(intent, window=window)))
        if reports[-1].passed:
            break
    return max(reports, key=lambda x: (x.passed, sum(x.results.values())))


def _examined(report: Report, target: Target, intent: Intent) -> Report:
    search = choose(target, intent)
    best, found = search.best, None
    if best and best.adapted.about == (say("watched"),):
        from attention.checking.adapting.surroundings import Surroundings

        around = Surroundings(best.adapted)
        report = around.before(report, intent.heads)
        best = replace(best, adapted=replace(best.adapted, extras=tuple(around.extras)))
        found = testing.numbers(report, best) if report.passed else report
        found = around.after(found) if found else found
    elif best:
        found = testing.numbers(report, best)
    if best and found is not None:
        report, adapted = found, best.adapted
        tests = {"returned": properties.returned_weights, "gradients": properties.gradients}
    else:
        call = least_leaky(search, intent)
        adapted, tests = Adapted(call, call.sizes), {}
        extras = ", ".join(dict.fromkeys(best.adapted.extras if best else ()))
        report = report.short_of(say("opaque_extras", names=extras) if extras else say("opaque"))
        report = report.tested("steady", properties.steady(adapted))
    unusual = axis_names(adapted.call.axes) if adapted.call.axes in UNUSUAL else ()
    report = testing.dropout(replace(report, convention=_convention(adapted), only_with=unusual), adapted)
    report = _window_measured(report, adapted) if intent.window else report
    report = report.tested("no_leak", report.passed and properties.no_leak(adapted))
    for step in (testing.masks, testing.shared_heads):
        report = step(report, adapted) if report.passed else report
    for name, test in (tests | {"format": properties.own_format}).items():
        report = report.tested(name, report.passed and test(adapted))
    report, tried = decoded(report, adapted.call) if report.passed else (report, [])
    if report.passed:
        tried += [x.details.get("name", "") for x in report.convention]
        report = covered(report, adapted, tried, intent.left_out)
    return replace(report, notes=(*report.notes, *testing.cautions(adapted))) if report.passed else report


def _window_measured(report: Report, adapted: Adapted) -> Report:
    declared = adapted.call.target.window
    with suppress(Failure):
        for case in (x for x in further_cases(adapted.sizes) if x.name == "window" and not adapted.is_opaque):
            seen = adapted.subject.weights(case)[0, 0] > 0
            width = say("window", declared=declared, keys=int(seen[-1].sum()), tokens=len(seen))
            if report.passed and (seen != case.allowed).any():  # under RoPE, no numbers have been compared
                report = report.tested(
                    "window", Fault("mask", (wrong_mask(seen * 1.0, case.allowed) or width,))
                )
            return replace(report, convention=(*report.convention, width))
    return report.short_of(say("window_untried", declared=declared))


def _convention(adapted: Adapted) -> tuple[Message, ...]:
    call, sizes, options = adapted.call, adapted.sizes, adapted.call.target.options
    kind, axes = say(f"library.{call.library.removesuffix('64')}"), axis_names(call.axes)
    parts = [say("layer" if call.width else "function", kind=kind, axes=axes)]
    if adapted.about and sizes.widths:
        heads, shared = len(sizes.groups), len(set(sizes.groups))
        parts.append(say("heads_of" if heads > 1 else "one_head_of", heads=heads, d=sizes.widths[0]))
        parts += [say("shared", kv_heads=shared), *adapted.about] if shared < heads else adapted.about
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
