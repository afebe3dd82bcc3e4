"""Run a student's source, keep what it prints, and leave nothing behind for the next run."""

import builtins
import io
import linecache
from collections.abc import Callable
from types import ModuleType
from typing import Any

from attention.checking.judging.running import Observations, guarded

FILE = "<lab>"
MOST_LINES, MOST_CHARACTERS = 60, 4_000  # limits on what one call prints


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


def defined(source: str, prints: Prints) -> dict[str, Any]:
    """Run `source` as a program, and return the names that it defines."""
    linecache.cache[FILE] = (len(source), None, [f"{line}\n" for line in source.split("\n")], FILE)
    copies: dict[ModuleType, ModuleType] = {}

    def imported(*arguments: Any, **options: Any) -> ModuleType:
        return _copy(__import__(*arguments, **options), copies)

    own = _copy(builtins, copies)
    vars(own).update(vars(builtins), __import__=imported)
    names = {"__name__": "__main__", "__builtins__": vars(own)}
    with guarded(Observations(prints)):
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
