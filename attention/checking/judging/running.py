"""Run a student's code, and say what came of it."""

import builtins
import io
import linecache
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from attention.base.arrays import Floats, as_array
from attention.base.errors import excerpt
from attention.base.i18n import Translator

LIBRARIES = (str(Path(__file__).parents[2]), sysconfig.get_path("stdlib"), "<frozen")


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

    seek_nan: bool = False
    gains: Any = None  # three ones that multiply Q, K and V, to see which of them a gradient reaches
    dropout: Message | None = None  # the line at which dropout acted
    nan: Message | None = None  # the line that made the first NaN
    nan_operation: str = ""
    returned: list[Floats] = field(default_factory=list)  # the arrays that were returned beside the output
    output: Any = None  # the output, still in the code's own library


class InputAwaited(BaseException):
    """The code asked for keyboard input. As a BaseException, it passes through `except Exception`."""


class Unheard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def guarded(observed: Observations | None = None) -> Iterator[None]:
    """Run a student's code quietly. Whatever it raises becomes a Failure that points to their own line."""

    def wait(*_: object, **__: object) -> NoReturn:
        raise InputAwaited

    def warned(message: object, _: object, file: str, line: int, *__: object) -> None:
        if observed and not observed.nan and str(message).startswith("invalid value"):
            observed.nan, observed.nan_operation = place(file, line), str(message)

    keyboard = builtins.input, sys.breakpointhook, sys.stdin
    builtins.input, sys.breakpointhook, sys.stdin = wait, wait, io.StringIO()
    try:
        with warnings.catch_warnings(action="always"), redirect_stdout(Unheard()), redirect_stderr(Unheard()):
            warnings.showwarning = warned  # type: ignore[assignment]
            with np.errstate(all="ignore", invalid="warn"):
                yield
    except SyntaxError as error:
        where = place(error.filename or "", error.lineno or 0, error.text)
        key = "raised_at" if error.lineno else "raised"
        raise Failure(say(key, place=where, error=f"SyntaxError: {error.msg}")) from None
    except (Exception, SystemExit, InputAwaited) as error:
        raise _failure(error) from None
    finally:
        builtins.input, sys.breakpointhook, sys.stdin = keyboard


def _failure(error: BaseException) -> Failure:
    what = excerpt(" ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":"), 300)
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


def is_theirs(file: str) -> bool:
    return not file.startswith(LIBRARIES) and "site-packages" not in file and "dist-packages" not in file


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
