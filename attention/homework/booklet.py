"""One student's work on one homework. The page's state holds it, and the browser keeps a copy."""

import hashlib
import json
import time
from dataclasses import dataclass
from functools import cached_property

from attention.course.exercises.exercise import Part
from attention.course.practice.work import Work
from attention.course.screen import Visit
from attention.homework.codes import Submission, read_code, write_code
from attention.homework.handout import Handout, one_line
from attention.homework.ids import canonical
from attention.render.blocks import Kept

KEPT = "kept"  # the step that brings the browser's copy back
ID, NAME = "student.id", "student.name"
ANSWERS = "sheet."  # begins the name of every control that takes an answer


@dataclass(frozen=True)
class Booklet:
    visit: Visit
    handout: Handout
    id: str

    @cached_property
    def key(self) -> str:
        """Under which both copies are kept. It does not show the ID."""
        student = hashlib.sha256(canonical(self.id).encode()).hexdigest()[:16]
        return f"homework.{self.handout.fingerprint.hex()}.{student}"

    @cached_property
    def works(self) -> list[Work]:
        variant = self.handout.variant(self.id)
        return [Work(self.visit, name, variant, f"{ANSWERS}{name}.") for name in self.handout.exercises]

    @property
    def parts(self) -> list[tuple[Work, Part]]:
        return [(work, part) for work in self.works for part in work.exercise.parts]

    @property
    def answers(self) -> list[str]:
        return [work.answer(part) for work, part in self.parts]

    @property
    def name(self) -> str:
        return self.visit.state.get(f"{self.key}.name", "")

    @property
    def code(self) -> str:
        """The one that was last made."""
        return self.visit.state.get(f"{self.key}.code", "")

    @property
    def is_handed_in(self) -> bool:
        """Whether that code holds the work as it is now."""
        x = read_code(self.code)
        return bool(x and x.answers == self.answers and x.name.split() == self.name.split())

    @property
    def kept(self) -> Kept:
        text = json.dumps({"format": 1, "name": self.name, "code": self.code, "answers": self.answers})
        return Kept(KEPT, self.key, text, (ANSWERS, NAME), ID)

    def sign(self, name: str) -> None:
        self.visit.state[f"{self.key}.name"] = name

    def hand_in(self) -> None:
        now = round(time.time() * 1000)
        if earlier := read_code(self.code):
            now = max(now, earlier.time + 1)  # the latest counts, even if the clock has been put back
        x = Submission(self.handout.fingerprint, one_line(self.id), one_line(self.name), now, self.answers)
        self.visit.state[f"{self.key}.code"] = write_code(x)

    def restore(self, text: str) -> None:
        """From the browser's copy. One that was made for another ID has another key, and is passed over."""
        key, _, copy = text.partition(" ")
        try:
            kept = json.loads(copy)
            name, code, answers = str(kept["name"]), str(kept["code"]), list(map(str, kept["answers"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            return
        if key != self.key:
            return
        self.sign(name or self.name)
        self.visit.state[f"{self.key}.code"] = code
        for (work, part), answer in zip(self.parts, answers, strict=False):
            work.put(part, answer)
