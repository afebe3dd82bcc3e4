"""Compare the code's numbers with the right ones, and say where they part."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from attention.base.errors import InputError
from attention.checking.adapting import names
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.choosing import Candidate
from attention.checking.judging import cases
from attention.checking.judging.cases import Trial
from attention.checking.judging.example import compare, smallest
from attention.checking.judging.measuring import Finding, measure, mixing
from attention.checking.judging.naming import explain, explain_measured
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, say
from attention.checking.slips import SLIPS, STAGES

REPEATS = 12  # runs: enough for dropout at a rate of 0.05 to strike one of 15 weights
ANY_SCORES = ("one_token", "large", "long")


def compared(report: Report, chosen: Candidate) -> Report | None:
    """The report, with the results of every case added.

    Returns None if the numbers differ but a part of the layer, such as a norm, may be meant to change them.
    """
    adapted, trials = chosen.adapted, list(chosen.trials)
    further = list(cases.further_cases(adapted.sizes))
    plain = all(trial.passed for trial in trials) or chosen.finding.stage is not None
    if not plain:
        # Positions change the scores. But if every value is 1, every output is 1 whatever the scores are.
        trials, further = [], [replace(x, v=np.ones_like(x.v)) for x in further if x.name in ANY_SCORES]
        report = replace(report, results={"positions": True}, untested=(say("positions"),))

    notes = []
    for case in further:
        try:
            trials.append(Trial(case, adapted.subject.run(case)))
        except Failure as failure:
            # Refusing an input is a limit, not a wrong answer, unless the starter file promised otherwise.
            if case.name == "wide_v" and not adapted.call.target.is_starter:
                notes.append(say("needs_equal_widths"))
            elif case.name not in ("long", "cache"):
                report = report.tested(case.name, Fault.of(failure))
    report = replace(report, results=report.results | {x.case.name: x.passed for x in trials})

    if failed := next((trial for trial in trials if not trial.passed), None):
        fault = _random(adapted, failed) or _diagnosed(chosen, trials, failed)
        return report.failing(fault) if fault else None
    if not (plain and report.passed):
        return report
    untested = (say("scale_of_one"),) if trials[0].case.q.shape[-1] == 1 else ()
    comparison = compare(adapted.subject, trials[0].case)
    return replace(report, comparison=comparison, untested=untested, notes=(*notes, *_cautions(adapted)))


def _random(adapted: Adapted, failed: Trial) -> Fault | None:
    if not any(
        failed.case.misses(adapted.subject.run(failed.case), failed.got).any() for _ in range(REPEATS)
    ):
        return None
    # Under dropout each weight is either 0 or always the same.
    tables = np.stack([adapted.subject.weights(failed.case) for _ in range(REPEATS)])
    if not (np.isclose(tables, tables.max(axis=0), atol=1e-5) | (tables == 0)).all():
        return Fault(None, (say("random"),))
    message = say("named", id="dropout-on", sentence=Message("slip.dropout-on.about"))
    return Fault("weights", (message,), mistakes=("dropout-on",))


def _diagnosed(chosen: Candidate, trials: list[Trial], failed: Trial) -> Fault | None:
    adapted = chosen.adapted
    if named := explain(adapted.subject, trials):
        stage = min((SLIPS[name] for name in named), key=STAGES.index)
        measured = np.isfinite(failed.got).any() and stage != "heads"
        finding = Finding(stage, named[min(named)], STAGES[1 : STAGES.index(stage)] if measured else ())
    else:
        if "w" not in adapted.call.axes and mixing(adapted.subject, chosen.trials[-1].case, "v"):
            raise InputError("check_axes")
        finding = _measured(adapted, failed)
        named = explain_measured(finding, failed.case)
    if _may_be_meant(adapted.extras, finding, bool(named)):
        if not adapted.call.width:
            raise InputError("check_extras", names=", ".join(adapted.extras))
        return None

    findings = [say("named", id=name, sentence=about) for name, about in named.items()] or [finding.message]
    if "no-mask" in named:
        findings.append(say("meant_unmasked"))
    if finding.stage == "mask" and not adapted.sizes.causal:
        findings.append(say("meant_causal"))
    if chosen.right_alone:
        findings.append(say("right_alone"))
    if not named:
        findings.append(say("hint", hint=say(f"hints.{finding.stage}")))
    example = smallest(adapted.subject, failed, finding.stage)
    return Fault(
        finding.stage, (*findings,), example, (adapted.subject, failed.case), (*named,), finding.right
    )


def _measured(adapted: Adapted, failed: Trial) -> Finding:
    """The first wrong stage.

    Code that fails only a special case has shown that its usual arithmetic is right.
    """
    if failed.case.name == "large":
        return Finding("weights", say("only_large"), STAGES[1:4])
    if failed.case.name == "one_token":
        return Finding("output", say("only_one_token"))
    finding = measure(adapted.subject, failed.case)
    return finding if finding.stage else Finding("scores", say("not_products"))


def _may_be_meant(extras: tuple[str, ...], finding: Finding, is_named: bool) -> bool:
    """Could the layer's extra parts explain the difference?

    A norm on Q and K explains other scores and another scale. A gate, a sink or a cap may explain more.
    """
    if not extras or finding.stage in ("scores", "scale"):
        return bool(extras)
    norms = all("norm" in x and (names.role_of(x) or x.endswith("()")) for x in extras)
    return not (is_named or norms or (finding.stage == "mask" and finding.right))


def _cautions(adapted: Adapted) -> Iterator[Message]:
    """Notes on slips that matter only for uses that the code never claimed: left padding and a KV cache."""
    sizes, n = adapted.sizes, adapted.sizes.tokens
    if any(names.named(names.ROTATION, name) for name in adapted.call.fillers):
        yield say("no_rotation")
    if not sizes.causal or sizes.only_length or (sizes.widths and not adapted.call.has_table):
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
