"""The files that a teacher brings, sorted into codes, tables of typed answers and a roster."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.homework.answers import read_answers
from attention.homework.assignment import Assignment
from attention.homework.codes import Found, codes_in, searchable
from attention.homework.columns import answer_number
from attention.homework.register import Register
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
    rosters: list[File] = field(default_factory=list)  # they have no codes, and list people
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
            if _also_has_typed_answers(assignment, data):
                inbox.tables.append((file, data))
        elif not assignment.linked or _has_answers(data):
            inbox.tables.append((file, data))
        elif not assignment.students and _lists_people(data):
            inbox.rosters.append((file, data))
        else:
            inbox.problems.append(t("homework.no_codes", file=file))
    if not (inbox.codes or inbox.tables or inbox.rosters):
        raise InputError("nothing_to_mark")
    return inbox


def best_roster(inbox: Inbox, earlier: bytes, t: Translator) -> tuple[bytes, list[str]]:
    """The one that lists the most of those who handed in, since a form with no codes lists people too."""
    ids = {found.submission.id for _, found in inbox.codes.values() if found.submission}

    def fit(roster: bytes) -> tuple[int, int]:
        students = read_roster(roster) if roster else []
        return len(set(map(Register(students).by_id, ids)) - {None}), len(students)

    fits = {data: fit(data) for data in (*(data for _, data in inbox.rosters), earlier)}
    best = max(fits, key=fits.__getitem__)
    told = [
        t("homework.taken_as_roster" if data == best else "homework.no_codes", file=file, count=fits[data][1])
        for file, data in inbox.rosters
    ]
    return best, told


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
    for text in map(searchable, parts_of(data)):
        # A cell or a paragraph may hold a code in pieces. In a chat, though, < and > are no tags.
        yield from codes_in(TAG.sub(" ", text) if text.startswith("<") else text)


def _also_has_typed_answers(assignment: Assignment, data: bytes) -> bool:
    try:
        return bool(read_answers(data, assignment.students, assignment.count).answers)
    except InputError:
        return False  # a table of codes may have any headings


def _has_answers(data: bytes) -> bool:
    try:
        return bool(read_table(data, answer_number)[0])
    except InputError as error:
        return error.key != "not_text"  # reading it as a table will then say what is wrong with it


def _lists_people(data: bytes) -> bool:
    try:
        return bool(read_roster(data))
    except InputError as error:
        if error.key in ("roster_header", "roster_size", "not_text"):
            return False
        raise
