"""The marks that a folder holds so far, so that a file of late answers can be added to them."""

import base64
import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator, catalogue
from attention.course.exercises.marking import LESSONS
from attention.course.lessons import LESSONS as TAUGHT
from attention.homework.assignment import Assignment, Student

FILE, FORMAT = "marks.json", 1
TABLE = "marks.csv"
STATUSES = ("right", "wrong", "blank", "unreadable")
NOTES = ("", "repeated", "unclear")


@dataclass(frozen=True)
class Marked:
    """One answer."""

    status: str
    typed: str = ""
    told: str = ""  # what Practice would say of it
    slip: str = ""
    lesson: str = ""  # that teaches the slip
    # How many are right, and how many there are. Unknown where only a table was kept.
    cells: Sequence[int] = ()


@dataclass(frozen=True)
class StudentMarks:
    """What is known of one student."""

    marks: Sequence[Marked] = ()  # none, or one for each answer
    file: str = ""  # that the marked answers were in
    note: str = ""  # why their latest rows were set aside
    code: str = ""  # that held the answers, if one did

    @property
    def total(self) -> int:
        return sum(x.status == "right" for x in self.marks)

    @property
    def share(self) -> int | None:
        """Of the cells that are right, in per cent. Rounded down, so that 100 means all."""
        if not self.marks or not all(x.cells for x in self.marks):
            return None
        return 100 * sum(x.cells[0] for x in self.marks) // sum(x.cells[1] for x in self.marks)


Results = dict[Student, StudentMarks]


@dataclass(frozen=True)
class Record:
    results: Results = field(default_factory=dict)
    roster: bytes = b""  # that came with the answers, for a homework that was set without one
    # Every code that came: its file, itself, and the words before it.
    codes: Sequence[tuple[str, str, str]] = ()

    @property
    def count(self) -> int:
        return sum(bool(result.marks) for result in self.results.values())

    def written(self) -> str:
        students = {x.id: {"name": x.name, **asdict(result)} for x, result in self.results.items()}
        roster = base64.b64encode(self.roster).decode()
        kept = {"format": FORMAT, "students": students, "roster": roster, "codes": self.codes}
        return json.dumps(kept, ensure_ascii=False, indent=1) + "\n"


def read_record(assignment: Assignment, folder: Path) -> Record:
    """A folder with a table of marks but no record still has everything but what each student typed."""
    for file in (folder / FILE, folder / TABLE):
        if file.is_file():
            return record_in(file.read_bytes(), assignment, file)
    return Record()


def record_in(data: bytes, assignment: Assignment, file: Path = Path(FILE)) -> Record:
    read = _from_table if file.name == TABLE else _from_record
    count = assignment.count
    try:
        record = read(data.decode("utf-8-sig"), assignment)
        if all(_is_whole(result, count) for result in record.results.values()):
            return record
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error):
        pass
    raise InputError("bad_marks", file=file)


def _is_whole(result: StudentMarks, count: int) -> bool:
    words = [text for x in result.marks for text in (x.status, x.typed, x.told, x.slip, x.lesson)]
    if not all(isinstance(text, str) for text in (result.file, result.code, *words)):
        return False
    if not all(0 <= x.cells[0] <= x.cells[1] > 0 for x in result.marks if x.cells):
        return False
    known = all(x.status in STATUSES and (not x.slip or _is_taught(x)) for x in result.marks)
    return known and len(result.marks) in (0, count) and result.note in NOTES


def _is_taught(x: Marked) -> bool:
    return x.lesson in TAUGHT and f"slip.{x.slip}.about" in catalogue("en")


def _from_record(text: str, assignment: Assignment) -> Record:
    kept, listed = json.loads(text), {student.id: student for student in assignment.students}
    if kept["format"] != FORMAT:
        raise ValueError(kept["format"])
    results = {}
    for id, own in kept["students"].items():
        marks = [Marked(**x) for x in own["marks"]]
        student = listed.get(id) or Student(id, str(own.get("name", "")))
        results[student] = StudentMarks(marks, own["file"], own["note"], own.get("code", ""))
    codes = [(str(file), str(code), str(before)) for file, code, before in kept.get("codes", ())]
    return Record(results, base64.b64decode(kept.get("roster", "")), codes)


def _from_table(text: str, assignment: Assignment) -> Record:
    """It may have been written in any language, and with or without the share of right cells."""
    keys = {Translator(lang)(f"homework.status.{x}"): x for lang in LANGUAGES for x in STATUSES + NOTES if x}
    students = {student.id: student for student in assignment.students}
    _, *rows = csv.reader(io.StringIO(text), delimiter=";" if assignment.decimal_comma else ",")
    results = {}
    width = 1 + 2 * assignment.count
    for row in rows:
        (id, name), total = (cell.removeprefix("'") for cell in row[:2]), row[2]
        note, *verdicts = row[-width:]
        student = students.get(id, Student(id, name)) if assignment.linked else students[id]
        marks = []
        if total:
            asked = zip(assignment.questions(student), verdicts[::2], verdicts[1::2], strict=True)
            for (x, _), status, slip in asked:
                marks.append(Marked(keys[status], slip=slip, lesson=LESSONS.get(slip, x.lesson)))
        results[student] = StudentMarks(marks, TABLE, keys.get(note, ""))
    return Record(results)
