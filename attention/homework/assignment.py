"""One homework: who got which exercises. Its file stays with the teacher, since it yields every answer."""

import hmac
import json
import string
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.course.exercises.catalogue import EXERCISES, VARIANTS, exercise
from attention.course.exercises.exercise import Exercise, Part

FILE, FORMAT = "homework.json", 1


@dataclass(frozen=True)
class Student:
    id: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


@dataclass(frozen=True)
class Assignment:
    lang: str
    secret: str
    exercises: Sequence[str]
    students: Sequence[Student]

    @property
    def decimal_comma(self) -> bool:
        """Of the spreadsheets that are written: Indonesian Excel expects 0,5;1,5."""
        return self.lang == "id"

    def sheet(self, student: Student) -> list[Exercise]:
        """Variants that no link can name, and that nobody can work out without the secret."""
        digest = hmac.digest(self.secret.encode(), student.id.encode(), "sha256")
        return [exercise(name, len(VARIANTS) + int.from_bytes(digest)) for name in self.exercises]

    def questions(self, student: Student) -> Iterator[tuple[Exercise, Part]]:
        return ((x, part) for x in self.sheet(student) for part in x.parts)

    def headings(self, t: Translator) -> list[str]:
        """Of the answers, which are numbered through the whole sheet."""
        count = sum(len(exercise(name).parts) for name in self.exercises)
        return [t("homework.answer", number=number) for number in range(1, count + 1)]

    def written(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1) + "\n"


def choices(part: Part) -> dict[str, str]:
    """On paper, a slip is chosen by its letter."""
    return dict(zip(string.ascii_lowercase, part.slips, strict=False)) if part.choice else {}


def read_assignment(folder: Path) -> Assignment:
    try:
        kept = json.loads((folder / FILE).read_bytes())
        students = [Student(x["id"], x["name"]) for x in kept["students"]]
        texts = [kept["secret"], *(text for x in students for text in (x.id, x.name))]
        known = (
            kept["format"] == FORMAT and kept["lang"] in LANGUAGES and {*kept["exercises"]} <= {*EXERCISES}
        )
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("no_homework", folder=folder, file=FILE) from None
    except (ValueError, LookupError, TypeError):
        known = False
    if not (known and all(isinstance(text, str) for text in texts)):
        raise InputError("bad_homework", file=folder / FILE)
    return Assignment(kept["lang"], kept["secret"], kept["exercises"], students)
