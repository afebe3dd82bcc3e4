"""The judge: compare a function's numbers with the right ones, and say where they part."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.judging.cases import Case, Trial
from attention.checking.judging.example import compare, of_weights, smallest, square
from attention.checking.judging.measuring import Finding, measure, wrong_mask, wrong_sum
from attention.checking.judging.naming import explain, explain_measured
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, say
from attention.checking.judging.subject import Subject
from attention.checking.slips import SLIPS, STAGES

REPEATS = 12  # runs: enough for dropout at a rate of 0.05 to strike one of 15 weights


def compared(
    report: Report, subject: Subject, cases: Iterable[Case], optional: Collection[str] = ()
) -> Report:
    """The report, with the result of every case. The code may refuse those that are named in `optional`."""
    trials, faults, results = [], [], dict(report.results)
    for case in cases:
        try:
            trials.append(Trial(case, subject.run(case)))
            results[case.name] = trials[-1].passed
        except Failure as failure:
            if case.name not in optional:
                faults.append(Fault.of(failure, case))
                results[case.name] = False
    report = replace(report, results=results)
    if failed := next((trial for trial in trials if not trial.passed), None):
        return report.failing(_random(subject, failed) or _diagnosed(subject, trials, failed))
    if faults:
        return report.failing(faults[0])
    if report.case or not trials:
        return report
    return replace(report, case=trials[0].case, comparison=compare(subject, trials[0].case))


def _random(subject: Subject, failed: Trial) -> Fault | None:
    case = failed.case
    if not any(case.misses(subject.run(case), failed.got).any() for _ in range(REPEATS)):
        return None
    # Under dropout each weight is either 0 or always the same.
    tables = np.stack([subject.weights(case) for _ in range(REPEATS)])
    if not (np.isclose(tables, tables.max(axis=0), atol=1e-5) | (tables == 0)).all():
        return Fault(None, (say("random"),), case=case)
    message = say("named", id="dropout-on", sentence=Message("slip.dropout-on.about"))
    return Fault("weights", (message,), case=case, mistakes=("dropout-on",))


def _diagnosed(subject: Subject, trials: list[Trial], failed: Trial) -> Fault:
    if named := explain(subject, trials):
        stage = min((SLIPS[name] for name in named), key=STAGES.index)
        measured = np.isfinite(failed.got).any() and stage != "heads"
        finding = Finding(stage, named[min(named)], STAGES[1 : STAGES.index(stage)] if measured else ())
    else:
        finding = _measured(subject, failed.case)
        named = explain_measured(finding, failed.case)
    findings = tuple(say("named", id=name, sentence=about) for name, about in named.items())
    findings = findings or (finding.message, say("hint", hint=say(f"hints.{finding.stage}")))
    example = smallest(subject, failed, finding.stage)
    return Fault(finding.stage, findings, example, subject, failed.case, (*named,), finding.right)


def _measured(subject: Subject, case: Case) -> Finding:
    """The first wrong stage. Code that fails only a special case has its usual arithmetic right."""
    if case.name == "large":
        return Finding("weights", say("only_large"), STAGES[1:4])
    if case.name == "one_token":
        return Finding("output", say("only_one_token"))
    finding = measure(subject, case)
    return finding if finding.stage else Finding("scores", say("not_products"))


def disobeyed(subject: Subject, case: Case, unmasked: Floats, rows: Mask, name: str) -> Fault | None:
    """Does the code disobey each item's own mask, which it is given as the argument `name`?

    `unmasked` are its weights without that mask. Only `rows`, (batch, n), are compared.
    """
    got, expected = subject.weights(case), unmasked * case.right.allowed
    expected /= expected.sum(axis=-1, keepdims=True)
    real = rows[:, None, :, None]
    wrong = ~np.isclose(got, expected, rtol=1e-3, atol=1e-4) & real
    if not wrong.any():
        return None
    where = item, head = tuple(map(int, np.argwhere(wrong)[0][:2]))
    allowed, weights = np.nan_to_num(expected[where]) > 0, np.where(real, got, np.nan_to_num(expected))[where]
    message = (
        wrong_mask(weights, allowed)
        or wrong_sum(np.where(real[item, 0], weights, np.nan))
        or say("not_softmax")
    )
    size, mistakes = wrong.mean(), ("no-mask",) if np.allclose(got, unmasked, atol=1e-6) else ()
    if mistakes:
        message = say("named", id="no-mask", sentence=say("mask_ignored", name=name))
    elif (np.isclose(got, unmasked, atol=1e-6) | ~real).all():
        message, size = say("padding_on_rows"), 0
    elif item and (((got > 1e-9) == (expected[:1] > 0)) | ~real[:1]).all():
        message = say("mask_shared")
    shown = [square("expected_weights", expected[where]), square("got_weights", got[where], wrong[where])]
    return Fault("mask", (message,), of_weights(case, item, head, shown), subject, case, mistakes, size=size)
