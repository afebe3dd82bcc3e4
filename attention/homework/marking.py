"""Add files to a homework's marks. The command and the teachers' page both come here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.homework.answers import read_answers
from attention.homework.assignment import Assignment, Student
from attention.homework.codes import Found, read_code
from attention.homework.fit import evidence
from attention.homework.inbox import File, Inbox, best_roster, blaming, sort_files
from attention.homework.latest import latest_codes
from attention.homework.record import Marked, Record, Results, StudentMarks
from attention.homework.report import still_open
from attention.homework.roster import read_roster
from attention.homework.verdicts import marked_sheet

# The fewest answers on which a file is refused as another homework's, and the fewest if it would lower marks.
ENOUGH_TO_REFUSE, ENOUGH_TO_PROTECT = 8, 3
MOST_NAMED = 5  # students in one message


@dataclass(frozen=True)
class Job:
    """One student's answers. It is small, since it may be sent to another process."""

    assignment: Assignment
    student: Student
    answers: Sequence[str]
    in_cells: bool
    t: Translator

    def run(self) -> list[Marked]:
        return marked_sheet(self.assignment.sheet(self.student), self.answers, self.in_cells, self.t)


Run = Callable[[Sequence[Job]], list[list[Marked]]]  # runs them all, and shows how far it is


def mark_files(
    assignment: Assignment, earlier: Record, files: Sequence[File], run: Run, t: Translator
) -> tuple[Record, list[str]]:
    """The marks with these files added, and what the teacher should look at."""
    inbox = sort_files(assignment, files, t)
    brought = set(inbox.codes)
    # The earlier codes compete again, since a roster may have come that says whose each is.
    inbox.codes |= {
        code: (file, Found(code, before, read_code(code))) for file, code, before in earlier.codes
    }
    roster, about_rosters = best_roster(inbox, earlier.roster, t)
    if roster:
        assignment = replace(assignment, students=read_roster(roster))
    from_codes, problems = _from_codes(assignment, earlier.results, inbox, run, t)
    typed = {x: own for x, own in earlier.results.items() if not own.code and (own.marks or own.note)}
    new = {student: own for student, own in from_codes.items() if own.code in brought}
    results = dict.fromkeys(assignment.students, StudentMarks()) | from_codes | typed | new

    set_aside: dict[Student, str] = {}
    for name, data in inbox.tables:
        with blaming(name, len(files), t):
            marked, unmarked, more = _from_table(assignment, results, (name, data), run, t)
        set_aside = {x: note for x, note in set_aside.items() if x not in marked} | unmarked
        results, new, problems = results | marked, new | marked, problems + more
    for student, note in set_aside.items():
        results[student] = replace(results[student], note=note)

    before = {student: own for student, own in earlier.results.items() if student in results}
    problems += _changes(before, new, t) + still_open(assignment, results, set_aside, t)
    unlisted = sorted(results.keys() - set(assignment.students), key=lambda student: student.id)
    in_order = {student: results[student] for student in (*assignment.students, *unlisted)}
    codes = [(file, found.code, found.before) for file, found in inbox.codes.values()]
    lines = [" ".join(problem.split()) for problem in about_rosters + inbox.problems + problems]
    return Record(in_order, roster, codes), lines


def _from_codes(
    assignment: Assignment, earlier: Results, inbox: Inbox, run: Run, t: Translator
) -> tuple[Results, list[str]]:
    """A code that counted before is not marked again."""
    known = {own.code: own for own in earlier.values() if own.code}
    latest, problems = latest_codes(assignment, inbox.codes.values(), t)
    fresh = [entry for entry in latest.values() if entry.code not in known]
    jobs = [Job(_bare(assignment), x.signer, x.submission.answers, True, t) for x in fresh]
    for entry, marks in zip(fresh, run(jobs) if jobs else [], strict=True):
        known[entry.code] = StudentMarks(marks, entry.file, code=entry.code)
    return {student: known[entry.code] for student, entry in latest.items()}, problems


def _from_table(
    assignment: Assignment, earlier: Results, file: File, run: Run, t: Translator
) -> tuple[Results, dict[Student, str], list[str]]:
    """The marks, why some students' rows were set aside, and the problems."""
    name, data = file
    handed_in = read_answers(data, assignment.students, assignment.count)
    jobs = [Job(_bare(assignment), x, answers, False, t) for x, answers in handed_in.answers.items()]
    new = {job.student: StudentMarks(marks, name) for job, marks in zip(jobs, run(jobs), strict=True)}
    problems = _check_fit(assignment, new, earlier, t)
    problems += [problem.message(t) for problem in handed_in.problems]

    set_aside = dict(handed_in.unmarked)
    for student, signed in handed_in.strange_names.items():
        if sum(evidence(assignment.exercises, new[student].marks)) > 0:
            problems.append(t("homework.strange_name_fits", who=student, name=signed))
        else:
            problems.append(t("homework.strange_name", who=student, name=signed))
            set_aside[student] = "unclear"
            del new[student]
    return new, set_aside, problems


def _bare(assignment: Assignment) -> Assignment:
    return replace(assignment, students=(), roster=b"")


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
