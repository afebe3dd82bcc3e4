"""One student's answers, marked. The teacher's marks and the student's feedback both come from here."""

import re
from collections.abc import Sequence

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.course.exercises.exercise import Exercise, Part
from attention.course.exercises.marking import Verdict, mark
from attention.course.practice.cells import as_table, unread_cells, why_unreadable
from attention.course.practice.work import has_cells
from attention.homework.assignment import choices
from attention.homework.ids import words_of
from attention.homework.record import Marked

LONGEST = 2_000  # characters in one answer
IN_BRACKETS = re.compile(r"\([\d., ]+\)")  # a spreadsheet's accounting format saves -2 as (2)


def marked_sheet(
    sheet: Sequence[Exercise], answers: Sequence[str], in_cells: bool, t: Translator
) -> list[Marked]:
    """A code has its tables `in_cells`, as the page keeps them. Otherwise each was typed as one text."""
    questions = [(x, part) for x in sheet for part in x.parts]
    return [_marked(x, part, typed, in_cells, t) for (x, part), typed in zip(questions, answers, strict=True)]


def _marked(x: Exercise, part: Part, typed: str, in_cells: bool, t: Translator) -> Marked:
    none = (0, _size(part))
    if not typed.strip():
        return Marked("blank", cells=none)
    if len(typed) > LONGEST:
        error = InputError("too_many_characters", count=len(typed), limit=LONGEST)
        return Marked("unreadable", excerpt(typed, LONGEST), error.message(t), cells=none)
    if in_cells and has_cells(part):
        return _marked_cells(x, part, typed, t)
    if not in_cells and part.right.values.size == 1 and IN_BRACKETS.fullmatch(typed):
        return Marked("unreadable", typed, t("homework.in_brackets"), cells=none)
    return _kept(mark(x, part, choices(part).get(words_of(typed), typed), t), part, typed)


def _marked_cells(x: Exercise, part: Part, text: str, t: Translator) -> Marked:
    """An unfinished table is not right, but the cells that it has count toward the share."""
    shape, typed = part.right.values.shape, "; ".join(line.replace("\t", " | ") for line in text.split("\n"))
    verdict = mark(x, part, as_table(text, shape), t)
    blank, unreadable = unread_cells(text, shape)
    if not blank and not unreadable:
        return _kept(verdict, part, typed)
    right = 0 if verdict.status == "unreadable" else _size(part) - len({*verdict.cells, *blank, *unreadable})
    if unreadable:
        told = why_unreadable(text, shape, *unreadable[0]).message(t)
        return Marked("unreadable", typed, told, cells=(right, _size(part)))
    told = t("homework.blank_cells", count=len(blank))
    return Marked("wrong", typed, told, lesson=x.lesson, cells=(right, _size(part)))


def _kept(verdict: Verdict, part: Part, typed: str) -> Marked:
    right = _size(part) if verdict.status == "right" else 0
    if verdict.status == "wrong" and has_cells(part):
        right = _size(part) - len(verdict.cells)
    told = " ".join(verdict.messages)
    return Marked(verdict.status, typed, told, verdict.slip, verdict.lesson, (right, _size(part)))


def _size(part: Part) -> int:
    """A choice, a count or a shape is one cell."""
    return part.right.values.size if has_cells(part) else 1
