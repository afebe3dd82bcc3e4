"""Run a student's code, and say what came of it. `check` and the lab both run it this way."""

import builtins
import io
import linecache
import os
import re
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NoReturn

import numpy as np

from attention.base.arrays import Floats, as_array
from attention.base.errors import excerpt
from attention.base.i18n import Translator

LIBRARIES = (f"{Path(__file__).parents[2]}{os.sep}", sysconfig.get_path("stdlib"), "<frozen")

Line = tuple[CodeType, int]


@dataclass(frozen=True)
class Message:
    """A sentence that is not yet in any language. A detail may be a Message too, or a tuple of them."""

    key: str
    details: Mapping[str, Any] = field(default_factory=dict)

    def text(self, t: Translator) -> str:
        def spelled(detail: object) -> object:
            if isinstance(detail, Message):
                return detail.text(t)
            return t("check.comma").join(x.text(t) for x in detail) if isinstance(detail, tuple) else detail

        return t(self.key, **{name: spelled(detail) for name, detail in self.details.items()})


def say(key: str, /, **details: object) -> Message:
    return Message(f"check.{key}", details)


@dataclass(eq=False)
class Failure(Exception):
    """The code gave no numbers to compare."""

    message: Message
    stage: str | None = None
    given: tuple[Message, ...] = ()  # the arguments of the call, which often explain the failure
    line: int | None = None
    # How far each of the student's functions had got. Of many failed calls, the one that got furthest is the
    # likeliest to show the real fault.
    progress: tuple[int, ...] = (sys.maxsize,)


@dataclass
class Observations:
    """What is observed during one call, besides its output."""

    prints: Any = field(default_factory=lambda: Unheard())  # a stream for its prints and warnings
    seek_nan: bool = False
    learning: bool = False  # whether PyTorch is to build a graph
    lines: set[Line] = field(default_factory=set)  # the student's lines that ran
    latest: Line | None = None  # the line that is running; once there is a NaN, the line that made it
    nan: Floats | None = None  # the first table that held a NaN
    infinity: bool = False  # whether a table held an infinity before that
    dropout: Message | None = None  # the line at which dropout acted
    # These are still in the code's own library.
    inputs: dict[str, list[Any]] = field(default_factory=dict)  # Q, K and V
    output: Any = None
    beside: list[Any] = field(default_factory=list)  # what was returned with the output

    def trace(self, frame: FrameType, event: str, result: object) -> Any:
        """Python calls this before each line and after each function, as it would a debugger."""
        if not is_theirs(frame.f_code.co_filename) or self.nan is not None:
            return None
        # NumPy in a browser gives no warning of a NaN, so the variables themselves are searched for it.
        for value in [*frame.f_locals.values(), result] if self.seek_nan and self.latest else ():
            if (table := numbers(value)) is not None and table.ndim and np.isnan(table).any():
                self.nan = table
                return None
            self.infinity |= table is not None and table.ndim > 0 and bool(np.isinf(table).any())
        self.latest = (frame.f_code, frame.f_lineno)
        self.lines.add(self.latest)
        if event == "return" and frame.f_back and is_theirs(frame.f_back.f_code.co_filename):
            self.latest = (frame.f_back.f_code, frame.f_back.f_lineno)
        return self.trace

    @property
    def nan_place(self) -> Message | None:
        return (
            None if self.nan is None or not self.latest else place(self.latest[0].co_filename, self.latest[1])
        )


class InputAwaited(BaseException):
    """The code asked for keyboard input. As a BaseException, it passes through `except Exception`."""


class Unheard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def guarded(observed: Observations | None = None) -> Iterator[None]:
    """Run a student's code. Whatever it raises becomes a Failure that points to their own line."""
    prints = observed.prints if observed else Unheard()

    def wait(*_: object, **__: object) -> NoReturn:
        raise InputAwaited

    def warned(message: object, kind: type, file: str, line: int, *_: object) -> None:
        at_line = f" [{line}]" if is_theirs(file) else ""
        prints.write(f"{kind.__name__}: {message}{at_line}\n")

    keyboard = builtins.input, sys.breakpointhook, sys.stdin
    debugger, depth = sys.gettrace(), sys.getrecursionlimit()
    builtins.input, sys.breakpointhook, sys.stdin = wait, wait, io.StringIO()
    try:
        with (
            warnings.catch_warnings(action="default"),
            np.errstate(all="warn", under="ignore"),
            redirect_stdout(prints),
            redirect_stderr(prints),
        ):
            warnings.showwarning = warned  # type: ignore[assignment]
            sys.settrace(observed.trace if observed else debugger)
            yield
    except SyntaxError as error:
        where = place(error.filename or "", error.lineno or 0, error.text)
        key = "raised_at" if error.lineno else "raised"
        raise Failure(
            say(key, place=where, error=f"{type(error).__name__}: {error.msg}"), line=error.lineno
        ) from None
    except (Exception, SystemExit, InputAwaited) as error:
        raise _failure(error) from None
    finally:
        sys.settrace(debugger)
        sys.setrecursionlimit(depth)
        builtins.input, sys.breakpointhook, sys.stdin = keyboard


def _failure(error: BaseException) -> Failure:
    # This form includes Python's own "Did you mean".
    said = traceback.TracebackException.from_exception(error, lookup_lines=False).format_exception_only()
    what = excerpt(" ".join("".join(said).split()), 300)
    steps, step = [], error.__traceback__
    while step:
        if is_theirs(step.tb_frame.f_code.co_filename):
            steps.append(step)
        step = step.tb_next
    if not steps:
        return Failure(say("raised", error=what), progress=())
    line = steps[-1].tb_lineno
    where = place(steps[-1].tb_frame.f_code.co_filename, line)
    message = say("waits" if isinstance(error, InputAwaited) else "raised_at", place=where, error=what)
    return Failure(message, line=line, progress=tuple(step.tb_lasti for step in steps))


def place(file: str, line: int, code: str | None = None) -> Message:
    code = excerpt((code or linecache.getline(file, line)).strip(), 120)
    _, notebook, cell = file.rpartition(".ipynb#")
    where = say("cell_line", cell=cell, line=line) if notebook else say("line", line=line)
    return say("quoted", place=where, code=code) if code else where


def current_place(frame: FrameType) -> Message:
    """The line of the student's code that has led to this frame."""
    lines = ((x.f_code.co_filename, line) for x, line in traceback.walk_stack(frame))
    return place(*next(((file, line) for file, line in lines if is_theirs(file)), ("", 0)))


@cache
def is_theirs(file: str) -> bool:
    """Is this one of the student's files? In a browser, Python's own library is in a zip file."""
    return not (file.startswith(LIBRARIES) or re.search(r"(site|dist)-packages|python\d+\.zip", file))


def parts_of(result: Any) -> list[Any]:
    """The places where the output may be: the result itself, or a part of its tuple, list, dict or object."""
    if isinstance(result, tuple | list):
        return [result, *result]
    fields = {} if hasattr(result, "shape") else getattr(result, "__dict__", {})
    return [result, *(result if isinstance(result, Mapping) else fields).values()]


def numbers(part: Any) -> Floats | None:
    try:
        array = as_array(part)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "fiub" else None
