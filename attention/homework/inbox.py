"""The files that a teacher brings, sorted into codes, tables of typed answers and a roster."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.homework.assignment import Assignment
from attention.homework.codes import Found, codes_in, searchable
from attention.homework.columns import answer_number
from attention.homework.roster import read_roster
from attention.homework.tables import read_table
from attention.homework.workbooks import is_workbook, parts_of

MOST_CODES = 20_000
TAG = re.compile(r"<[^<>]*>")

File = tuple[str, bytes]  # its name and its content


@dataclass
class Inbox:
    codes: dict[str, tuple[str, Found]] = field(default_factory=dict)  # each once, with its first file's name
    tables: list[File] = field(default_factory=list)
    roster: bytes = b""
    problems: list[str] = field(default_factory=list)


def sort_files(assignment: Assignment, files: Sequence[File], t: Translator) -> Inbox:
    inbox = Inbox()
    for name, data in files:
        file = excerpt(name, 80)
        with blaming(file, len(files), t):
            found = list(islice(_codes(data), MOST_CODES + 1)) if assignment.linked else []
            if max(len(found), len(inbox.codes)) > MOST_CODES:
                raise InputError("too_many_codes", limit=MOST_CODES)
        for x in found:
            inbox.codes.setdefault(x.code, (file, x))
        if found:
            continue
        if not assignment.linked or _has_answers(data):
            inbox.tables.append((file, data))
        elif not (assignment.students or inbox.roster) and (count := _students_in(data)):
            inbox.roster = data
            inbox.problems.append(t("homework.taken_as_roster", file=file, count=count))
        else:
            inbox.problems.append(t("homework.no_codes", file=file))
    if not (inbox.codes or inbox.tables or inbox.roster):
        raise InputError("nothing_to_mark")
    return inbox


@contextmanager
def blaming(file: str, count: int, t: Translator) -> Iterator[None]:
    """Of several files, a refusal says which one it is about."""
    try:
        yield
    except InputError as error:
        if count == 1:
            raise
        raise InputError("about_file", file=file, problem=error.message(t)) from None


def _codes(data: bytes) -> Iterator[Found]:
    limits.check_size(data)
    if not is_workbook(data):
        yield from codes_in(searchable(data))
        return
    for part in parts_of(data):
        yield from codes_in(TAG.sub(" ", searchable(part)))  # a cell or a paragraph may hold it in pieces


def _has_answers(data: bytes) -> bool:
    try:
        return bool(read_table(data, answer_number)[0])
    except InputError as error:
        return error.key != "not_text"  # reading it as a table will then say what is wrong with it


def _students_in(data: bytes) -> int:
    try:
        return len(read_roster(data))
    except InputError as error:
        if error.key in ("roster_header", "roster_size", "not_text"):
            return 0
        raise
