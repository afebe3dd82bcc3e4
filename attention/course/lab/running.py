"""Run a student's code, capture what it prints, and leave nothing behind for the next run."""

import builtins
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from attention.base.errors import excerpt
from attention.checking.judging.running import Failure, Message, place, say

FILE = "<lab>"
MOST_LINES, MOST_CHARACTERS = 60, 4_000  # limits on what one call prints
OTHER_LIBRARIES = ("torch", "tensorflow", "keras", "jax")


class Prints(io.TextIOBase):
    """Keeps the start of what is printed.

    `heard` gets it after each line, because a stopped run cannot report afterwards.
    """

    def __init__(self, heard: Callable[[str], object]) -> None:
        self.text, self.is_cut, self.heard = "", False, heard

    def write(self, text: str) -> int:
        if not self.is_cut:
            whole = self.text + text[: MOST_CHARACTERS + 1]
            self.text = "".join(whole[:MOST_CHARACTERS].splitlines(keepends=True)[:MOST_LINES])
            self.is_cut = self.text != whole
            if self.is_cut:
                self.text = self.text.removesuffix("\n") + "\n…\n"
            if "\n" in text or self.is_cut:
                self.heard(self.text)
        return len(text)


@contextmanager
def listening(prints: Prints, file: str) -> Iterator[None]:
    """Send prints and warnings to `prints`, and turn an exception into a Failure at its line of `file`."""

    def warned(message: object, kind: type, where: str, line: int, *_: object) -> None:
        at_line = f" [{line}]" if where == file else ""
        prints.write(f"{kind.__name__}: {message}{at_line}\n")

    keyboard, sys.stdin = sys.stdin, io.StringIO()  # so that input() fails at once
    depth = sys.getrecursionlimit()
    try:
        with (
            warnings.catch_warnings(action="default"),
            np.errstate(all="warn", under="ignore"),
            redirect_stdout(prints),
            redirect_stderr(prints),
        ):
            warnings.showwarning = warned  # type: ignore[assignment]
            yield
    except (Exception, SystemExit) as error:
        raise _failure(error, file) from None
    finally:
        sys.stdin = keyboard
        sys.setrecursionlimit(depth)


def _last_line(error: BaseException, file: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    steps = traceback.walk_tb(error.__traceback__)
    return next((n for frame, n in reversed(list(steps)) if frame.f_code.co_filename == file), None)


def _failure(error: BaseException, file: str) -> Failure:
    if isinstance(error, SyntaxError):
        what = f"{type(error).__name__}: {error.msg}"
    else:  # this form includes Python's own "Did you mean"
        what = "".join(traceback.TracebackException.from_exception(error).format_exception_only())
    what, line = excerpt(" ".join(what.split()), 300), _last_line(error, file)
    if line is None:
        return Failure(say("raised", error=what))
    advice: tuple[Message, ...] = ()
    if isinstance(error, ModuleNotFoundError):
        is_other = (error.name or "").partition(".")[0] in OTHER_LIBRARIES
        advice = (Message("lab.no_torch" if is_other else "lab.only_numpy"),)
    return Failure(say("raised_at", place=place(file, line), error=what), given=advice, line=line)


def defined(source: str, prints: Prints) -> dict[str, Any]:
    """Run `source` as a program, and return the names that it defines."""
    linecache.cache[FILE] = (len(source), None, [f"{line}\n" for line in source.split("\n")], FILE)
    copies: dict[ModuleType, ModuleType] = {}

    def imported(*arguments: Any, **options: Any) -> ModuleType:
        return _copy(__import__(*arguments, **options), copies)

    own = _copy(builtins, copies)
    vars(own).update(vars(builtins), __import__=imported, breakpoint=lambda: None)
    names = {"__name__": "__main__", "__builtins__": vars(own)}
    with listening(prints, FILE):
        exec(compile(source, FILE, "exec", dont_inherit=True), names)
    return names


def _copy(module: ModuleType, copies: dict[ModuleType, ModuleType]) -> ModuleType:
    """A stand-in for a module, so that a slip such as `np.sum = total` breaks NumPy for this run only."""

    def forward(name: str) -> object:
        if name == "__all__" and not hasattr(module, name):
            return [x for x in vars(module) if not x.startswith("_")]
        value = getattr(module, name)
        return _copy(value, copies) if isinstance(value, ModuleType) else value

    if module not in copies:
        copies[module] = ModuleType(module.__name__)
        vars(copies[module]).update(__getattr__=forward, __dir__=lambda: dir(module))
    return copies[module]
