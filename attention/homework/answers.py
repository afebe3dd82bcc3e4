"""The answers that came back, sorted by student. A row that cannot be placed for certain is set aside."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from attention.base.errors import InputError, excerpt
from attention.homework.assignment import Student
from attention.homework.codes import CODE
from attention.homework.columns import (
    answer_number,
    counts_responses,
    id_columns,
    label_of,
    name_columns,
    names_in,
    phrases,
)
from attention.homework.register import Register, is_rounded
from attention.homework.tables import Row, read_table

NO_ANSWER = ("", "-", "(空)", "(跳过)")  # Moodle writes a dash, and Wenjuanxing these words


@dataclass(frozen=True)
class HandedIn:
    answers: dict[Student, list[str]]
    strange_names: dict[Student, str]  # beside these students' IDs stands a name that may be another's
    unmarked: dict[Student, str]  # why those whose rows were set aside have no answers: repeated or unclear
    problems: list[InputError]


def read_answers(data: bytes, students: Sequence[Student], count: int) -> HandedIn:
    header, rows = read_table(data, answer_number)
    columns = _answer_columns(header, count)
    rows = [row for row in rows if row.spills or any(_answers(row, columns))]
    if not rows:
        raise InputError("answers_blank")
    register, places = Register(students), name_columns(header)
    ids = _holding_ids(header, rows, register)
    if not ids and not any(register.by_name(name) for row in rows for name in names_in(row.cells, places)):
        raise _why_nobody(header, rows)

    found: dict[Student, list[Row]] = defaultdict(list)
    unmarked: dict[Student, str] = {}
    problems = []
    for row in rows:
        names = names_in(row.cells, places)
        student = _by_id(row, ids, register) if ids else _by_name(names, register)
        if row.spills:
            problems.append(InputError("row_spills", row=row.number))
            if owner := student or _shifted_owner(row, ids, register):
                found[owner].append(row)
        elif not student and label_of(row.cells) in phrases("total"):
            continue
        elif not student:
            who = " ".join(dict.fromkeys([*(row.cells[i] for i in ids), *names])).strip()
            problems.append(InputError("student_unknown", row=row.number, who=excerpt(who, 80)))
        elif name := next((x for x in names if register.contradicts(x, student)), ""):
            problems.append(InputError("student_mixed", row=row.number, id=student.id, name=excerpt(name)))
            unmarked[student] = "unclear"
            if named := register.by_name(name):
                unmarked[named] = "unclear"
        else:
            found[student].append(row)

    answers, strange_names = {}, {}
    for student, own in found.items():
        if len(own) > 1:
            numbers = ", ".join(str(row.number) for row in own)
            problems.append(InputError("student_repeated", who=student, rows=numbers))
            unmarked[student] = "repeated"
        elif own[0].spills:
            unmarked[student] = "unclear"
        else:
            answers[student] = _answers(own[0], columns)
            unmarked.pop(student, None)
            names = names_in(own[0].cells, places)
            if names and not any(register.confirms(name, student) for name in names):
                strange_names[student] = excerpt(names[0])
    return HandedIn(answers, strange_names, unmarked, problems)


def _answers(row: Row, columns: Sequence[int]) -> list[str]:
    """A code is marked by itself, under whatever heading it stands."""
    cells = [row.cells[i] for i in columns]
    return ["" if cell in NO_ANSWER or CODE.search(cell) else cell for cell in cells]


def _answer_columns(header: Sequence[str], count: int) -> list[int]:
    numbers = [answer_number(heading) for heading in header]
    for number in range(1, count + 1):
        if numbers.count(number) != 1:
            raise InputError("answer_twice" if number in numbers else "answer_absent", number=number)
    if max(numbers) > count:
        raise InputError("answer_extra", number=max(numbers), count=count)
    return [numbers.index(number) for number in range(1, count + 1)]


def _holding_ids(header: Sequence[str], rows: Sequence[Row], register: Register) -> list[int]:
    """The columns that hold the roster's ids, and not some other number of the student's."""
    columns = [i for i in sorted(id_columns(header)) if any(register.by_id(row.cells[i]) for row in rows)]
    for row in rows:
        meant = {student: header[i] for i in columns if (student := register.by_id(row.cells[i]))}
        if len(meant) > 1 and not row.spills:
            first, second, *_ = map(excerpt, meant.values())
            raise InputError("ids_disagree", row=row.number, first=first, second=second)
    return columns


def _why_nobody(header: Sequence[str], rows: Sequence[Row]) -> InputError:
    for i in id_columns(header):
        if row := next((row for row in rows if is_rounded(row.cells[i])), None):
            return InputError("id_rounded", row=row.number, id=excerpt(row.cells[i]))
    if counts_responses(header):
        return InputError("answers_only_counted", column=excerpt(header[0]))
    return InputError("answers_no_ids")


def _by_id(row: Row, ids: Sequence[int], register: Register) -> Student | None:
    return next(filter(None, (register.by_id(row.cells[i]) for i in ids)), None)


def _by_name(names: Sequence[str], register: Register) -> Student | None:
    named = set(filter(None, map(register.by_name, names)))
    return named.pop() if len(named) == 1 else None


def _shifted_owner(row: Row, ids: Sequence[int], register: Register) -> Student | None:
    """A separator in an earlier cell has pushed the ID to the right, or has cut the name in two."""
    if ids:
        return next(filter(None, map(register.by_id, row.cells[ids[0] :])), None)
    pairs = map(" ".join, zip(row.cells, row.cells[1:], strict=False))
    return next(filter(None, map(register.by_name, [*pairs, *row.cells])), None)
