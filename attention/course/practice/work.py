"""What a student has entered on one variant of one exercise. The page's state keeps it for each."""

from dataclasses import dataclass

import numpy as np

from attention.base.errors import InputError
from attention.course import unplaced
from attention.course.exercises.catalogue import exercise
from attention.course.exercises.exercise import Exercise, Part
from attention.course.exercises.marking import Verdict, mark
from attention.course.practice.cells import entered, mark_cells
from attention.course.screen import Visit
from attention.course.state import forget, refusal, refuse, under

STEPS = ("answer.", "check", "hint", "solution")  # the prefixes of the steps that belong to one exercise
HINTS = (1, 2)


def has_cells(part: Part) -> bool:
    return part.form in ("numbers", "mask")


@dataclass(frozen=True)
class Work:
    visit: Visit
    name: str
    variant: int
    prefix: str = ""  # of its controls' names, on a page that has several exercises

    @property
    def exercise(self) -> Exercise:
        return exercise(self.name, self.variant)

    @property
    def hints(self) -> list[int]:
        """The hints that were asked for, or that a wrong answer opened."""
        return [number for number in HINTS if self._read(f"hint{number}")]

    @property
    def shows_solution(self) -> bool:
        return self._read("solution") == "1"

    @property
    def checked_nothing(self) -> bool:
        return bool(self._read("blank"))

    @property
    def is_begun(self) -> bool:
        return bool(under(self.visit.state, self._key("")))

    def answer(self, part: Part) -> str:
        return self._read(f"answer.{part.right.name}")

    def put(self, part: Part, answer: str) -> None:
        self._write(f"answer.{part.right.name}", answer)

    def checked(self, part: Part) -> str:
        """The answer as it was at the last Check."""
        return self._read(f"checked.{part.right.name}")

    def verdict(self, part: Part) -> Verdict | None:
        """The verdict on what was last checked. A part that was left blank has none."""
        marker, text = mark_cells if has_cells(part) else mark, self.checked(part)
        return marker(self.exercise, part, text, self.visit.t) if text.strip() else None

    def refusal(self, part: Part) -> str:
        """Why the last paste was not taken."""
        return refusal(self.visit.state, self._key(part.right.name), self.visit.t)

    def step(self, name: str, value: str) -> None:
        parts = {part.right.name: part for part in self.exercise.parts}
        match name.split("."):
            case ["answer", part, *cell] if part in parts:
                self._enter(parts[part], ".".join(cell), value)
            case ["answer", *_]:
                unplaced.keep(self.visit, value)
            case ["check"]:
                self._check()
            case ["hint"] if value in map(str, HINTS):
                self._write(f"hint{value}", "1")
            case ["solution"]:
                self._write("solution", value)

    def _enter(self, part: Part, cell: str, typed: str) -> None:
        state, name, shape = self.visit.state, part.right.name, part.right.values.shape
        forget(state, f"refused.{self._key(name)}", self._key("blank"))
        if not cell and not has_cells(part):
            return self.put(part, typed)
        # Column 0 of the block holds the rows' labels.
        places = {f"{i}.{j + 1}": (i, j) for i, j in np.ndindex(shape)}
        if cell not in places or not has_cells(part):
            return unplaced.keep(self.visit, typed)
        try:
            self.put(part, entered(self.answer(part), shape, *places[cell], typed))
        except InputError as error:
            refuse(state, self._key(name), error)

    def _check(self) -> None:
        parts = self.exercise.parts
        self._write("blank", "" if any(self.answer(part).strip() for part in parts) else "1")
        for part in parts:
            self._write(f"checked.{part.right.name}", self.answer(part))
            verdict = self.verdict(part)
            if verdict and verdict.status == "wrong":
                for number in HINTS[: part.hint]:  # the second builds on the first
                    self._write(f"hint{number}", "1")

    def _key(self, name: str) -> str:
        return f"work.{self.name}.{self.variant}.{name}"

    def _read(self, name: str) -> str:
        return self.visit.state.get(self._key(name), "")

    def _write(self, name: str, text: str) -> None:
        if text.strip():
            self.visit.state[self._key(name)] = text
        else:
            self.visit.state.pop(self._key(name), None)
