"""Find the first wrong stage in code that computes attention. With V = I, its output is its weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging import cases
from attention.checking.judging.cases import Case, Sizes, Trial
from attention.checking.judging.example import which_head
from attention.checking.judging.measuring import Finding, measure, wrong_mask
from attention.checking.judging.naming import explain
from attention.checking.judging.running import Observations, say
from attention.checking.judging.subject import Subject
from attention.checking.slips import SLIPS, STAGES
from attention.course.lab.marking.attempt import Attempt, Input, Picture, StudentCode, TaskFault
from attention.layer import split_heads

LONG = 19  # tokens; more than a mask of a fixed size is likely to hold


@dataclass(frozen=True, eq=False)
class Probe:
    """The student's function, seen as a function of each head's Q, K and V."""

    code: StudentCode
    as_input: Callable[[Case], Input]

    def subject(self, case: Case) -> Subject:
        def run(case: Case, observed: Observations) -> Floats:
            batch, heads, n, _d = case.q.shape
            return split_heads(self.code.probe(self.as_input(case), observed).reshape(batch, n, -1), heads)

        sizes = Sizes(causal=True, batch=len(case.q), groups=tuple(range(case.q.shape[1])))
        return Subject(run, sizes, joined=True)

    def weights(self, case: Case) -> Floats:
        return self.subject(case).weights(case)

    def picture(self, case: Case, item: int | None = None) -> Picture | None:
        """The weights of the first wrong head, or else of the first head.

        None if they do not explain the output.
        """
        weights, got = self.weights(case), self.subject(case).run(case)
        if case.misses(got, weights @ case.v).any():
            return None
        wrong = ~np.isclose(weights, case.weights, rtol=0, atol=2e-3 if case.name == "large" else 1e-4)
        item = int(wrong.any(axis=(1, 2, 3)).argmax()) if item is None else item
        head = int(wrong[item].any(axis=(1, 2)).argmax())
        allowed = np.broadcast_to(case.right.allowed, weights.shape)
        where = tuple(which_head(case, item, head))
        got, wanted, wrong, allowed = (x[item, head] for x in (weights, case.weights, wrong, allowed))
        return Picture("weights", got, wanted, wrong, allowed, where)


def rounded(case: Case) -> Case:
    """Round a case to one decimal, so that the input on screen is exactly the one that was used."""
    return replace(case, q=case.q.round(1), k=case.k.round(1), v=case.v.round(1))


def plain_cases(batch: int = 1) -> Iterator[Case]:
    """The cases that `check` tries on causal attention."""
    sizes = Sizes(causal=True, longest=LONG)
    yield rounded(cases.draw("basic" if batch == 1 else "unpadded", sizes, cases.TOKENS, 3, 2, batch=batch))
    yield from map(rounded, cases.further_cases(sizes))


def case_of(attempt: Attempt) -> Case:
    assert attempt.given.case
    return attempt.given.case


def plain_fault(probe: Probe, attempts: Sequence[Attempt]) -> TaskFault | None:
    """The first fault among attempts whose inputs have only the causal mask."""
    tried = {Trial(x, probe.subject(x).run(x)): a for a in attempts if not a.failure and (x := case_of(a))}
    failed = next((trial for trial in tried if not trial.passed), None)
    if not failed:
        return None
    subject, heads = probe.subject(failed.case), failed.case.q.shape[1]
    if named := explain(subject, [trial for trial in tried if trial.case.q.shape[1] == heads]):
        stage = min((SLIPS[name] for name in named), key=STAGES.index)
        is_measured = np.isfinite(failed.got).any() and stage != "heads"
        right = STAGES[1 : STAGES.index(stage)] if is_measured else ()
        return TaskFault(tried[failed], stage, tuple(named.values()), right, probe.picture(failed.case))
    finding = _measured(subject, failed.case)
    findings = (finding.message, say("hint", hint=say(f"hints.{finding.stage}")))
    return TaskFault(tried[failed], finding.stage, findings, finding.right, probe.picture(failed.case))


def _measured(subject: Subject, case: Case) -> Finding:
    if case.name == "large":
        return Finding("weights", say("only_large"), STAGES[1:4])
    if case.name == "one_token":
        return Finding("output", say("only_one_token"))
    finding = measure(subject, case)
    return finding if finding.stage else Finding("scores", say("not_products"))


def earlier(probe: Probe, plain: TaskFault | None, added: Callable[[], TaskFault | None]) -> TaskFault | None:
    """The fault to report first.

    `added` examines the task's own mask, which matters only once the earlier stages are right.
    """
    if not plain:
        return added()
    case = case_of(plain.attempt)
    is_causal = case.name == "large" or not wrong_mask(probe.weights(case)[0, 0], case.allowed)
    found = added() if "mask" in plain.right and is_causal else None
    return found if found and found.stage == "mask" else plain
