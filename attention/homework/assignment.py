"""One homework: who got which exercises. Its file stays with the teacher, since it yields every answer."""

import base64
import json
import secrets
import string
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import urlencode

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.course.exercises.catalogue import EXERCISES, exercise
from attention.course.exercises.exercise import Exercise, Part
from attention.homework.handout import Handout, one_line, seed_of, variant_of

FILE, FORMAT = "homework.json", 2
USUAL = ("one-row", "homework", "projection", "two-heads")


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
    students: Sequence[Student] = ()
    roster: bytes = b""  # the file that listed them, as it came
    linked: bool = False  # whether students can open it from a link, or only have it on paper
    title: str = ""
    where: str = ""
    site: str = ""  # unknown where it was set in the page

    @property
    def handout(self) -> Handout:
        return Handout(self.exercises, seed_of(self.secret), self.title, self.where)

    @property
    def feedback(self) -> dict[str, str]:
        """The parameters of the link that opens marks and solutions."""
        return self.handout.link | {"key": self.secret}

    def address(self, link: dict[str, str]) -> str:
        return f"{self.site}/practice/?{urlencode(link | {'lang': self.lang})}"

    @property
    def decimal_comma(self) -> bool:
        """Of the spreadsheets that are written: Indonesian Excel expects 0,5;1,5."""
        return self.lang == "id"

    def sheet(self, student: Student) -> list[Exercise]:
        """On paper alone, nobody can work these out without the secret."""
        variant = self.handout.variant(student.id) if self.linked else variant_of(self.secret, student.id)
        return [exercise(name, variant) for name in self.exercises]

    def questions(self, student: Student) -> Iterator[tuple[Exercise, Part]]:
        return ((x, part) for x in self.sheet(student) for part in x.parts)

    @property
    def count(self) -> int:
        """Of the answers, which are numbered through the whole sheet."""
        return sum(len(exercise(name).parts) for name in self.exercises)

    def headings(self, t: Translator) -> list[str]:
        return [t("homework.answer", number=number) for number in range(1, self.count + 1)]

    def written(self) -> str:
        kept = {"format": FORMAT, **asdict(self), "roster": base64.b64encode(self.roster).decode()}
        return json.dumps(kept, ensure_ascii=False, indent=1) + "\n"


def new_assignment(lang: str, exercises: Sequence[str], title: str, where: str) -> Assignment:
    if unknown := [name for name in exercises if name not in EXERCISES]:
        raise InputError("no_exercise", name=excerpt(unknown[0]), names=", ".join(EXERCISES))
    chosen = list(dict.fromkeys(exercises))
    return Assignment(lang, secrets.token_hex(16), chosen, title=one_line(title), where=one_line(where))


def choices(part: Part) -> dict[str, str]:
    """On paper, a slip is chosen by its letter."""
    return dict(zip(string.ascii_lowercase, part.slips, strict=False)) if part.choice else {}


def read_assignment(folder: Path) -> Assignment:
    try:
        return assignment_in((folder / FILE).read_bytes(), str(folder / FILE))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("no_homework", folder=folder, file=FILE) from None


def assignment_in(data: bytes, file: str) -> Assignment:
    """Format 1 has none of the fields that have a default, but for the students."""
    try:
        kept = json.loads(data)
        students = [Student(x["id"], x["name"]) for x in kept["students"]]
        words = {name: kept.get(name, "") for name in ("title", "where", "site")}
        roster = base64.b64decode(kept.get("roster", ""))
        texts = [kept["secret"], *words.values(), *(text for x in students for text in (x.id, x.name))]
        "".join(texts).encode()  # raises unless all are whole texts
        exercises = [*kept["exercises"]]
        are_known = 0 < len({*exercises} & {*EXERCISES}) == len(exercises)
        is_whole = are_known and kept["format"] in (1, FORMAT) and kept["lang"] in LANGUAGES
    except (ValueError, LookupError, TypeError, RecursionError):
        is_whole = False
    if not is_whole:
        raise InputError("bad_homework", file=file)
    linked = bool(kept.get("linked"))
    return Assignment(kept["lang"], kept["secret"], exercises, students, roster, linked, **words)
