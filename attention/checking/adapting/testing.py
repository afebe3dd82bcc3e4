"""Every test of one way of calling the code, in order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from attention.base.errors import InputError
from attention.checking.adapting import arguments, masking, names
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import described
from attention.checking.adapting.choosing import Candidate
from attention.checking.judging import cases
from attention.checking.judging.comparing import compared
from attention.checking.judging.measuring import mixing
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, Observations, say
from attention.checking.slips import STAGES, in_order

ANY_SCORES = ("one_token", "large", "long")
SHARINGS = ((0, 0, 2, 2), (0, 1, 0, 1))  # four heads on two K and V heads, as neighbours or in turn


def numbers(report: Report, chosen: Candidate) -> Report | None:
    """None if the numbers differ but a part of the layer, such as a norm, may be meant to change them."""
    adapted, subject = chosen.adapted, chosen.adapted.subject
    tried = [*(trial.case for trial in chosen.trials), *cases.further_cases(adapted.sizes)]
    if not all(trial.passed for trial in chosen.trials) and chosen.finding.stage is None:
        # Positions change the scores. But if every value is 1, every output is 1 whatever the scores are.
        tried = [replace(x, v=np.ones_like(x.v)) for x in tried if x.name in ANY_SCORES]
        report = replace(report, case=chosen.trials[0].case, untested=(say("positions"),)).tested(
            "positions", True
        )
    # Refusing an input is a limit, not a wrong answer, unless the starter file promised otherwise.
    limits = ["long", "window", "cache", *([] if adapted.call.target.is_starter else ["wide_v"])]
    report = compared(report, subject, tried, limits)
    if report.passed:
        if any(x.name == "wide_v" for x in tried) and "wide_v" not in report.results:
            report = replace(report, notes=(say("needs_equal_widths"),))
        return report.short_of(say("scale_of_one")) if chosen.trials[0].case.q.shape[-1] == 1 else report

    if report.example and not report.mistakes:
        if "w" not in adapted.call.axes and mixing(subject, chosen.trials[-1].case, "v"):
            raise InputError("check_axes")
        if adapted.call.tables and report.stage == "scores" and "split" not in report.results:
            raise InputError(
                "check_tables", names=", ".join(adapted.call.tables), first=adapted.call.tables[0]
            )
    if report.example and _may_be_meant(adapted.extras, report):
        if not adapted.call.width:
            raise InputError("check_extras", names=", ".join(adapted.extras))
        return None
    advice = {
        "meant_unmasked": "no-mask" in report.mistakes,
        "meant_causal": report.stage == "mask" and not adapted.sizes.causal and not adapted.sizes.window,
        "right_alone": chosen.right_alone,
    }
    return replace(
        report, findings=(*report.findings, *(say(key) for key, applies in advice.items() if applies))
    )


def _may_be_meant(extras: tuple[str, ...], report: Report) -> bool:
    """Could the layer's extra parts explain the difference?

    A norm on Q and K explains other scores and another scale. A gate, a sink or a cap may explain more.
    """
    if not extras or report.stage in ("scores", "scale"):
        return bool(extras)
    return not (
        report.mistakes or all("norm" in x for x in extras) or (report.stage == "mask" and report.right)
    )


def shared_heads(report: Report, adapted: Adapted) -> Report:
    """Give a function fewer K and V heads than Q heads, if it counts or repeats them."""
    call, words = adapted.call, adapted.call.target.words
    counts = {name: arguments.constant(4) for name in call.fillers if names.named(names.HEAD_COUNT, name)}
    kv_counts = {name: arguments.constant(2) for name in call.fillers if names.named(names.KV_HEADS, name)}
    repeats = "//" in words and any(names.named(".*(repeat|tile|group|n_rep|kv_head).*", x) for x in words)
    if not (kv_counts or (repeats and "h" in call.axes)):
        return report
    reports = []
    for groups in SHARINGS if "basic" in report.results and not call.width else ():
        sizes = replace(adapted.sizes, groups=groups)
        variant = Adapted(replace(call, sizes=sizes), sizes).filled(counts | kv_counts)
        reports.append(
            compared(report, variant.subject, [cases.draw("shared", sizes, sizes.tokens)], ["shared"])
        )
    judged = [x for x in reports if "shared" in x.results]
    return next(filter(None, judged), judged[0]) if judged else report.short_of(say("shared_untried"))


def masks(report: Report, adapted: Adapted) -> Report:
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


def dropout(report: Report, adapted: Adapted) -> Report:
    """Report PyTorch's dropout, if it was active. The tests run with it off, so it hides no other fault."""
    adapted.subject.run(cases.ordinary(adapted.sizes), observed := Observations())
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


def cautions(adapted: Adapted) -> Iterator[Message]:
    """Notes on slips that matter only for uses that the code never claimed: left padding and a KV cache."""
    sizes, n = adapted.sizes, adapted.sizes.tokens
    if (
        adapted.is_opaque
        or not sizes.causal
        or sizes.only_length
        or (sizes.widths and not adapted.call.has_table)
    ):
        return
    if adapted.call.has_table:
        name, case = "empty-row-leaks", cases.draw("padded", sizes, n)
        case = replace(case, allowed=case.allowed & (np.arange(n) > 0))
        methods = [replace(case.right, fill="even"), replace(case.right, fill="unmasked")]
    else:
        name, case = "no-offset", cases.draw("cache", sizes, 2, m=n)
        methods = [replace(case.right, allowed=np.tri(2, n, dtype=bool))]
    with suppress(Failure):
        got = adapted.subject.run(case)
        if any(not case.misses(got, x.output(case.q, case.k, case.v)).any() for x in methods):
            yield say("named", id=name, sentence=say(f"caution.{name}"))
