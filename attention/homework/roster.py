"""Who is in the class."""

import re
from collections.abc import Callable, Sequence

from attention.base.errors import InputError, excerpt
from attention.homework.assignment import Student
from attention.homework.columns import (
    id_columns,
    label_of,
    name_columns,
    names_in,
    names_people,
    phrases,
)
from attention.homework.ids import folded
from attention.homework.register import is_rounded
from attention.homework.tables import Row, read_table

MOST_STUDENTS = 5_000
NUMBER_OR_ADDRESS = re.compile(r"\S*(\d{3}|@)\S*|\d+")


def read_roster(data: bytes, on_footer: Callable[[Row], None] = lambda row: None) -> list[Student]:
    return list(students_by_row(data, on_footer).values())


def students_by_row(data: bytes, on_footer: Callable[[Row], None] = lambda row: None) -> dict[int, Student]:
    """Without a column of ids, each name is its own id."""
    header, rows = read_table(data, names_people)
    ids, places = id_columns(header), name_columns(header)
    if not ids and not places:
        raise InputError("roster_header")
    about_people = [*ids, *(i for place in places for i in place)]
    rows = [x for x in rows if any(x.cells[i] for i in about_people) and not _is_nobody(x, header)]
    id_column = next((i for i in ids if any(row.cells[i] for row in rows)), None)
    if id_column is not None:
        end = _footer_start(rows, id_column)
        for row in rows[end:]:
            on_footer(row)
        rows = rows[:end]
    if not 0 < len(rows) <= MOST_STUDENTS:
        raise InputError("roster_size", count=len(rows), limit=MOST_STUDENTS)

    students: dict[str, Student] = {}
    for row in rows:
        if row.spills:
            raise InputError("row_spills", row=row.number)
        name = next(iter(names_in(row.cells, places)), "")
        student = Student(name if id_column is None else row.cells[id_column], name)
        if not student.id:
            raise InputError("roster_no_id", row=row.number)
        if is_rounded(student.id):
            raise InputError("id_rounded", row=row.number, id=excerpt(student.id))
        if students.setdefault(folded(student.id), student) is not student:
            raise InputError("roster_repeats", row=row.number, id=excerpt(student.id))
    return {row.number: student for row, student in zip(rows, students.values(), strict=True)}


def _is_nobody(row: Row, header: Sequence[str]) -> bool:
    """A row of totals, or the test student that Canvas adds to every course."""
    label = label_of(row.cells)
    is_from_canvas = "SIS Login ID" in header
    return label in phrases("total") or (is_from_canvas and label in phrases("test_student"))


def _footer_start(rows: Sequence[Row], id_column: int) -> int:
    """Where every ID is a number or an address, other words in that column after a gap are a footer."""
    count = 0
    while count < len(rows) and NUMBER_OR_ADDRESS.fullmatch(rows[count].cells[id_column]):
        count += 1
    listed, rest = rows[:count], rows[count:]
    if not listed or not rest or rest[0].number == listed[-1].number + 1:
        return len(rows)
    labels = [row.cells[id_column] for row in rest]
    # A word with a digit may be an ID of another kind, and a name with nothing beside it a student with none.
    is_footer = any(labels) and not any(re.fullmatch(r"\S*[\d@]\S*", label) for label in labels)
    return count if is_footer else len(rows)
