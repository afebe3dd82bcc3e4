"""From a student's function, or its source, to a verdict."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES
from attention.checking.judging.coverage import unrun
from attention.checking.judging.example import Example, MarkedTable, table, which_head
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, say
from attention.course.lab.marking import backward, cache, causal, heads, padding, rope, softmax
from attention.course.lab.marking.declared import Input, Picture, StudentCode
from attention.course.lab.running import Prints, defined
from attention.course.lab.tasks import TASKS
from attention.sentence.settings import choose

MARKING = {
    "softmax": softmax,
    "causal": causal,
    "padding": padding,
    "heads": heads,
    "cache": cache,
    "backward": backward,
    "rope": rope,
}
MOST_CHARACTERS = 20_000  # the limit on the student's code
OTHER_LIBRARIES = ("torch", "tensorflow", "keras", "jax")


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
    verdict = graded(choose("task", task, list(TASKS)), StudentCode(function, tensor if torch else np.array))
    print(verdict.printed, end="")
    return replace(verdict.report, lang=lang)


def grade_source(task: str, source: str, heard: Callable[[str], object] = len) -> Grade:
    """Run a student's source and grade it. `heard` receives what the code prints, while it runs."""
    prints = Prints(heard)
    with np.printoptions():  # print options that the student's code sets must not outlast this run
        try:
            if len(source) > MOST_CHARACTERS:
                raise Failure(Message("lab.too_long", {"limit": MOST_CHARACTERS}))
            if not callable(function := defined(source, prints).get(TASKS[task].function)):
                raise Failure(_signature(task))
            verdict = graded(task, StudentCode(function, heard=lambda text: heard(prints.text + text)))
        except Failure as failure:
            verdict = Grade(
                task, _advised(task, Report(TASKS[task].function, "en").failing(Fault.of(failure)))
            )
    return replace(verdict, printed=prints.text + verdict.printed)


def graded(task: str, code: StudentCode) -> Grade:
    report, picture = Report(TASKS[task].function, "en"), None
    with np.errstate(all="ignore"):
        try:
            report = MARKING[task].judged(report, code).short_of(*unrun(code.ran))
            given = code.cases[report.case] if report.case else code.inputs[0 if report.passed else -1]
        except Failure as failure:
            report, given = report.failing(Fault.of(failure)), code.latest  # type: ignore[assignment]
        with suppress(Failure):  # this call also leaves what the code prints on that input
            picture = code.picture(given)
    if picture and not picture.got.any() and not report.passed:
        report = report.failing(Fault(None, (Message("lab.zeros"),)))
    picture = _weights(report) or picture
    if not report.passed:
        report = replace(_advised(task, report), example=report.example or _example(given, picture))
    return Grade(task, report, given, picture, code.printed)


def _weights(report: Report) -> Picture | None:
    """The weights that were measured, if they explain the output and show any fault."""
    if not (report.case and (found := report.comparison)):
        return None
    wrong = ~np.isclose(
        found.weights, found.right_weights, rtol=0, atol=2e-3 if report.case.name == "large" else 1e-4
    )
    if report.case.misses(found.output, found.weights @ found.v).any() or not (report.passed or wrong.any()):
        return None
    where = tuple(which_head(report.case, found.item, found.head))
    return Picture("weights", found.weights, found.right_weights, wrong, found.allowed, where)


def _advised(task: str, report: Report) -> Report:
    """Say what the lab expects, where an exception shows that the student did not know."""
    first = report.findings[0]
    advice = [_signature(task)] if first.key == "check.raised" else []  # none of the student's lines ran
    if first.details.get("error", "").startswith("ModuleNotFoundError"):
        advice = [
            Message(
                "lab.no_torch"
                if any(x in first.details["error"] for x in OTHER_LIBRARIES)
                else "lab.only_numpy"
            )
        ]
    return replace(report, findings=(*report.findings, *advice))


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


def tensor(array: Any) -> Any:
    import torch

    return torch.tensor(array, dtype=torch.bool if array.dtype == bool else torch.float32)
