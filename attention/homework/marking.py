"""`attention-explorer mark`: Practice's verdict on every answer, a total for each student, and a report."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.base.saving import read_limited, write_own, write_whole
from attention.base.workers import on_every_core
from attention.course.exercises.exercise import Exercise, Part
from attention.course.exercises.marking import mark
from attention.homework import record
from attention.homework.answers import read_answers
from attention.homework.assignment import Assignment, Student, choices
from attention.homework.fit import evidence
from attention.homework.record import Marked, Results, StudentMarks
from attention.homework.report import marks_table, report_page, still_open
from attention.homework.tables import words_of

LONGEST = 2_000  # characters in one answer
# The fewest answers on which a file is refused as another homework's, and the fewest if it would lower marks.
ENOUGH_TO_REFUSE, ENOUGH_TO_PROTECT = 8, 3
MOST_NAMED = 5  # students in one message
IN_BRACKETS = re.compile(r"\([\d., ]+\)")  # a spreadsheet's accounting format saves -2 as (2)


def mark_homework(assignment: Assignment, folder: Path, file: Path, t: Translator) -> tuple[int, list[str]]:
    """Add a file to the folder's marks. Returns how many students have marks, and what to look at."""
    handed_in = read_answers(read_limited(file), assignment.students, len(assignment.headings(t)))
    earlier = record.read_results(assignment, folder)
    source = excerpt(file.name, 80)
    new = {
        x: StudentMarks(marks, source)
        for x, marks in _marked_sheets(assignment, handed_in.answers, t).items()
    }
    problems = _check_fit(assignment, new, earlier, t)
    problems += [problem.message(t) for problem in handed_in.problems]

    set_aside = dict(handed_in.unmarked)
    for student, name in handed_in.strange_names.items():
        if sum(evidence(assignment.exercises, new[student].marks)) > 0:
            problems.append(t("homework.strange_name_fits", who=student, name=name))
        else:
            problems.append(t("homework.strange_name", who=student, name=name))
            set_aside[student] = "unclear"
            del new[student]

    results = {student: earlier.get(student, StudentMarks()) for student in assignment.students} | new
    for student, note in set_aside.items():
        results[student] = replace(results[student], note=note)
    problems += _changes(earlier, new, t) + still_open(assignment, results, set_aside, t)

    table, page = marks_table(assignment, results, t), report_page(assignment, results, problems, t)
    write_own(folder, {record.TABLE: table, "report.html": page})
    write_whole(folder / record.FILE, record.written(results))
    return sum(bool(result.marks) for result in results.values()), problems


def _marked_sheets(
    assignment: Assignment, answers: Mapping[Student, Sequence[str]], t: Translator
) -> dict[Student, list[Marked]]:
    """This takes every core, since a wrong answer is tried against hundreds of slips."""
    bare = replace(assignment, students=())  # less to send to a process
    with on_every_core(partial(_marked_sheet, bare, t), answers, answers.values()) as sheets:
        return dict(zip(answers, tqdm(sheets, t("homework.marking"), len(answers), unit=""), strict=True))


def _marked_sheet(
    assignment: Assignment, t: Translator, student: Student, answers: Sequence[str]
) -> list[Marked]:
    asked = zip(assignment.questions(student), answers, strict=True)
    return [_marked(x, part, typed, t) for (x, part), typed in asked]


def _marked(x: Exercise, part: Part, typed: str, t: Translator) -> Marked:
    if not typed:
        return Marked("blank")
    if len(typed) > LONGEST:
        error = InputError("too_many_characters", count=len(typed), limit=LONGEST)
        return Marked("unreadable", excerpt(typed, LONGEST), error.message(t))
    if part.right.values.size == 1 and IN_BRACKETS.fullmatch(typed):
        return Marked("unreadable", typed, t("homework.in_brackets"))
    verdict = mark(x, part, choices(part).get(words_of(typed), typed), t)
    return Marked(verdict.status, typed, " ".join(verdict.messages), verdict.slip, verdict.lesson)


def _check_fit(assignment: Assignment, new: Results, earlier: Results, t: Translator) -> list[str]:
    """Refuse another homework's answers. One student, or a few answers, may simply be wrong."""
    weights = [weight for result in new.values() for weight in evidence(assignment.exercises, result.marks)]
    if sum(weights) >= 0 or len(weights) < ENOUGH_TO_PROTECT:
        return []
    right = sum(result.total for result in new.values())
    count = sum(x.status != "blank" for result in new.values() for x in result.marks)
    lowers_marks = any(result.total < earlier.get(x, StudentMarks()).total for x, result in new.items())
    if lowers_marks or (len(new) > 1 and len(weights) >= ENOUGH_TO_REFUSE):
        raise InputError("another_homework", right=right, count=count)
    return [t("homework.poor_fit", right=right, count=count)]


def _changes(earlier: Results, new: Results, t: Translator) -> list[str]:
    """Whose totals this file changes, and whose marks still come from another."""
    changes, kept = [], defaultdict(list)
    for student, before in earlier.items():
        if before.marks and student not in new:
            kept[before.file].append(str(student))
        elif before.marks and before.total != new[student].total:
            totals = {"before": before.total, "after": new[student].total}
            changes.append(t("homework.replaced", who=student, file=before.file, **totals))
    for file, students in kept.items():
        named = students if len(students) <= MOST_NAMED else [*students[:MOST_NAMED], "…"]
        changes.append(t("homework.kept", file=file, count=len(students), who="; ".join(named)))
    return changes
