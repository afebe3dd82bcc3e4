"""From a student's function, or its source, to a verdict."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES
from attention.checking.judging.example import Example, MarkedTable, table
from attention.checking.judging.report import Report
from attention.checking.judging.running import Failure, Message, say
from attention.course.lab.marking import cache, causal, heads, padding, softmax
from attention.course.lab.marking.attempt import Attempt, Input, Picture, StudentCode, TaskFault, tables
from attention.course.lab.marking.stages import Probe
from attention.course.lab.running import FILE, Prints, defined, listening
from attention.course.lab.tasks import TASKS
from attention.sentence.settings import choose

MARKING = {"softmax": softmax, "causal": causal, "padding": padding, "heads": heads, "cache": cache}
MOST_CHARACTERS = 20_000  # the limit on the student's code
NEAR = 0.006  # the most that rounding to two decimals can change a number
Heard = Callable[[str], object]


@dataclass(frozen=True, eq=False)
class Grade:
    task: str
    report: Report
    given: Input | None = None  # the input that is shown with the verdict
    picture: Picture | None = None
    printed: str = ""  # what the code printed when it was defined, and then on that input


def grade(task: str, function: Callable[..., Any], *, torch: bool = False, lang: str = "en") -> Report:
    """Test your function for one of the lab's tasks. With `torch` it is given tensors, not arrays.

    Print the report, or leave it as a notebook cell's value.
    """
    if lang not in LANGUAGES:
        raise InputError("check_language", lang=excerpt(lang), languages=", ".join(LANGUAGES))
    if not callable(function):
        raise InputError("check_not_code", kind=type(function).__name__)
    code = StudentCode(function, _tensor) if torch else StudentCode(function)
    file = getattr(getattr(function, "__code__", None), "co_filename", "")
    verdict = _graded(choose("task", task, list(TASKS)), code, file, lambda text: None)
    print(verdict.printed, end="")
    return replace(verdict.report, lang=lang)


def grade_source(task: str, source: str, heard: Heard = lambda text: None) -> Grade:
    """Run a student's source and grade it. `heard` receives what the code prints, while it runs."""
    name, prints = TASKS[task].function, Prints(heard)
    with np.printoptions():  # print options that the student's code sets must not outlast this run
        try:
            if len(source) > MOST_CHARACTERS:
                raise Failure(Message("lab.too_long", {"limit": MOST_CHARACTERS}))
            function = defined(source, prints).get(name)
            if not callable(function):
                raise Failure(_signature(task))
        except Failure as failure:
            findings = (failure.message, *failure.given)
            return Grade(task, Report(name, "en", findings=findings, line=failure.line), printed=prints.text)
        verdict = _graded(task, StudentCode(function), FILE, lambda text: heard(prints.text + text))
    return replace(verdict, printed=prints.text + verdict.printed)


def _graded(task: str, code: StudentCode, file: str, heard: Heard) -> Grade:
    report = Report(TASKS[task].function, "en")
    attempts = [_attempt(code, given, file, heard) for given in MARKING[task].inputs()]
    first = next((x for x in attempts if not x.passed), None)
    if not first:
        report = replace(report, results={x.given.name: True for x in attempts})
        return Grade(task, report, attempts[0].given, _weights(task, code, attempts[0]), attempts[0].printed)
    if failure := first.failure:
        findings = (failure.message, *failure.given)
        if failure.message.key == "check.raised":  # none of the student's lines ran
            findings += (_signature(task),)
        report = replace(report, stage=failure.stage, findings=findings, line=failure.line)
        report = replace(report, example=_example(first.given))
        return Grade(task, report, first.given, printed=first.printed)

    fault = _fault(task, code, attempts, first)
    shown = fault.attempt
    picture = fault.picture if fault.picture and fault.picture.wrong.any() else shown.picture()
    report = replace(report, stage=fault.stage, findings=fault.findings, right=fault.right)
    report = replace(report, example=_example(shown.given, picture))
    return Grade(task, report, shown.given, picture, shown.printed)


def _attempt(code: StudentCode, given: Input, file: str, heard: Heard) -> Attempt:
    prints = Prints(heard)
    try:
        with listening(prints, file):
            result = code.call(given.arguments)
        return Attempt(given, tables(result, given), printed=prints.text)
    except Failure as failure:
        return Attempt(given, failure=failure, printed=prints.text)


def _fault(task: str, code: StudentCode, attempts: list[Attempt], first: Attempt) -> TaskFault:
    """Explain the first failed attempt. A stage is named only if it was measured."""
    got, wanted = first.got[0], next(iter(first.given.wanted.values()))
    with suppress(Failure), np.errstate(all="ignore"):  # the code may raise on the inputs that measure it
        if first.misses(code.probe(first.given)).any():
            return TaskFault(first, None, (Message("lab.unsteady"),))
        if first is attempts[0] and not got.any():
            return TaskFault(first, None, (Message("lab.zeros"),))
        if first.misses(wanted).any() and np.abs(got - wanted).max() < NEAR:
            return TaskFault(first, None, (Message("lab.near"),))
        if fault := MARKING[task].fault(code, attempts):
            return fault
    return TaskFault(first, None, (Message("lab.differs"),))


def _weights(task: str, code: StudentCode, attempt: Attempt) -> Picture:
    if case := attempt.given.case:
        with suppress(Failure), np.errstate(all="ignore"):
            if picture := Probe(code, MARKING[task].as_input).picture(case):
                return picture
    return attempt.picture()


def _signature(task: str) -> Message:
    return Message("lab.signature", {"call": f"{TASKS[task].function}({TASKS[task].parameters})"})


def _example(given: Input, picture: Picture | None = None) -> Example:
    """The failing input and its result, for a terminal or a notebook."""
    groups: list[tuple[list[Message], list[MarkedTable]]] = []
    for name, value in given.arguments.items():
        array = np.asarray(value)
        parts = {f"{name}[{i}]": x for i, x in enumerate(array)} if array.ndim > 2 else {name: array}
        titled = [
            (Message("lab.named", {"name": key}), np.atleast_2d(x)) for key, x in parts.items() if x.size
        ]
        groups.append(([], [replace(table("x", x, columns=x.shape[1]), title=title) for title, x in titled]))
    if picture:
        columns = picture.got.shape[1]
        both = [
            table("expected", picture.wanted, None, columns),
            table("got", picture.got, picture.wrong, columns),
        ]
        groups.append(([Message("lab.named", {"name": picture.name}), *picture.where], both))
    return Example(Message("lab.example", {"case": say(f"case.{given.name}")}), groups)


def _tensor(array: Any) -> Any:
    import torch

    return torch.tensor(array, dtype=torch.bool if array.dtype == bool else torch.float32)
