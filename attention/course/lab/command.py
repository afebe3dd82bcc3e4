"""`attention-explorer lab TASK FILE`"""

import threading
from dataclasses import replace
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import Any

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.base.saving import read_limited
from attention.checking.files.command import STATUS, print_outcome
from attention.checking.files.process import GIGABYTES, Job, Outcome, run_apart
from attention.checking.files.source import is_notebook, load, notebook_imports
from attention.checking.judging.report import Report, printable
from attention.checking.judging.running import Failure
from attention.course.lab import grading
from attention.course.lab.grading import Grade, grade_source
from attention.course.lab.marking.declared import StudentCode
from attention.course.lab.tasks import SECONDS, TASKS

SCRIPT_GIGABYTES = 1  # a script needs only NumPy, while a notebook may load PyTorch


def run(task: str, file: Path, t: Translator) -> int:
    """0 for a pass, 1 for a fail, and 2 for no verdict."""
    gigabytes = GIGABYTES if is_notebook(file) else SCRIPT_GIGABYTES
    job = Job(f"{__name__}:{graded.__name__}", str(file), task, {"lang": t.lang}, SECONDS, gigabytes)
    outcome = run_apart(job, threading.Event())
    print_outcome(outcome)
    return STATUS[outcome.verdict]


def graded(file: Path, task: str, options: dict[str, Any]) -> Outcome:
    """This runs the student's code, so it is called in the process that `run` starts."""
    verdict = _of_notebook(file, task) if is_notebook(file) else _of_script(file, task)
    report = replace(verdict.report, lang=options["lang"])
    return Outcome("right" if report.passed else "wrong", f"{printable(verdict.printed)}{report}")


def _of_script(file: Path, task: str) -> Grade:
    try:
        source = decode_source(read_limited(file))  # as Python itself reads it
    except (SyntaxError, UnicodeError):
        raise InputError("lab_not_text", file=file) from None
    return grade_source(task, source)


def _of_notebook(file: Path, task: str) -> Grade:
    """Only what the task's function needs is run, as other cells may hold unfinished tasks."""
    name = TASKS[task].function
    try:
        code = StudentCode(load(file, name)[0])
    except Failure as failure:
        return Grade(task, Report(name, "en", findings=(failure.message,), line=failure.line))
    on_arrays = grading.graded(task, code)
    if on_arrays.report.passed or "torch" not in notebook_imports(file, name):
        return on_arrays
    if not find_spec("torch"):
        raise InputError("lab_needs_torch", file=file.name)
    # A function does not say which of the two it takes. The real fault is where it got furthest.
    return max(grading.graded(task, StudentCode(code.function, grading.tensor)), on_arrays, key=_progress)


def _progress(verdict: Grade) -> tuple[bool, bool, int]:
    line = verdict.report.line  # of an exception
    return verdict.report.passed, line is None, line or 0
