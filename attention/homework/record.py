"""The marks that a folder holds so far, so that a file of late answers can be added to them."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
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


@dataclass(frozen=True)
class StudentMarks:
    """What is known of one student."""

    marks: Sequence[Marked] = ()  # none, or one for each answer
    file: str = ""  # that the marked answers were in
    note: str = ""  # why their latest rows were set aside

    @property
    def total(self) -> int:
        return sum(x.status == "right" for x in self.marks)


Results = dict[Student, StudentMarks]


def written(results: Results) -> str:
    students = {student.id: asdict(result) for student, result in results.items()}
    return json.dumps({"format": FORMAT, "students": students}, ensure_ascii=False, indent=1) + "\n"


def read_results(assignment: Assignment, folder: Path) -> Results:
    """A folder with a table of marks but no record still has everything but what each student typed."""
    for name, read in ((FILE, _from_record), (TABLE, _from_table)):
        if (folder / name).is_file():
            try:
                results = read((folder / name).read_text("utf-8-sig"), assignment)
            except (ValueError, LookupError, TypeError, csv.Error):
                raise InputError("bad_marks", file=folder / name) from None
            count = len(assignment.headings(Translator(assignment.lang)))
            if not all(_is_whole(result, count) for result in results.values()):
                raise InputError("bad_marks", file=folder / name)
            return results
    return {}


def _is_whole(result: StudentMarks, count: int) -> bool:
    texts = [result.file, *(text for x in result.marks for text in vars(x).values())]
    if not all(isinstance(text, str) for text in texts):
        return False
    known = all(x.status in STATUSES and (not x.slip or x.lesson in TAUGHT) for x in result.marks)
    return known and len(result.marks) in (0, count) and result.note in NOTES


def _from_record(text: str, assignment: Assignment) -> Results:
    kept = json.loads(text)
    if kept["format"] != FORMAT:
        raise ValueError(kept["format"])
    results = {}
    for student in assignment.students:
        if student.id in kept["students"]:
            own = kept["students"][student.id]
            results[student] = StudentMarks([Marked(**x) for x in own["marks"]], own["file"], own["note"])
    return results


def _from_table(text: str, assignment: Assignment) -> Results:
    """It may have been written in any language."""
    keys = {Translator(lang)(f"homework.status.{x}"): x for lang in LANGUAGES for x in STATUSES + NOTES if x}
    students = {student.id: student for student in assignment.students}
    _, *rows = csv.reader(io.StringIO(text), delimiter=";" if assignment.decimal_comma else ",")
    results = {}
    for id, _, total, _, note, *verdicts in rows:
        student = students[id.removeprefix("'")]
        marks = []
        if total:
            asked = zip(assignment.questions(student), verdicts[::2], verdicts[1::2], strict=True)
            for (x, _), status, slip in asked:
                marks.append(Marked(keys[status], slip=slip, lesson=LESSONS.get(slip, x.lesson)))
        results[student] = StudentMarks(marks, TABLE, keys.get(note, ""))
    return results
