"""What the teacher gets: the table of marks, the report, and the list of what is still open."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from attention.base.errors import excerpt
from attention.base.i18n import Translator, catalogue
from attention.base.spreadsheet import spreadsheet
from attention.course.exercises.feedback import by_hand
from attention.course.lessons import Place
from attention.homework.assignment import Assignment, Student
from attention.homework.gradebook import gradebook
from attention.homework.paper import paper
from attention.homework.record import TABLE, Record, Results


def teachers_files(
    assignment: Assignment, record: Record, problems: Sequence[str], t: Translator
) -> dict[str, Callable[[], bytes]]:
    """What makes each file, by its name."""
    files = {
        TABLE: lambda: marks_table(assignment, record.results, t),
        "report.html": lambda: report_page(assignment, record.results, problems, t).encode(),
    }
    if record.roster or assignment.students:
        files["gradebook.csv"] = lambda: _gradebook(assignment, record, t)
    return files


def _gradebook(assignment: Assignment, record: Record, t: Translator) -> bytes:
    """A folder of format 1 kept only the IDs and the names of its roster."""
    listed = [[t("homework.id"), t("homework.name")], *([x.id, x.name] for x in assignment.students)]
    roster = record.roster or assignment.roster or spreadsheet(listed)
    totals = {student: result.total for student, result in record.results.items() if result.marks}
    return gradebook(roster, assignment.title or t("homework.title"), totals, assignment.count)


def marks_table(assignment: Assignment, results: Results, t: Translator) -> bytes:
    """A student who was not marked has no total, which is not a total of 0."""
    headings = assignment.headings(t)
    header: list[str | int] = [t(f"homework.{x}") for x in ("id", "name", "total", "out_of", "share", "note")]
    header += [x for heading in headings for x in (heading, t("homework.slip_of", answer=heading))]
    rows = [header]
    for student, result in results.items():
        notes = []
        if result.note or not result.marks:
            notes.append(t(f"homework.status.{result.note or 'missing'}"))
        if unread := sum(x.status == "unreadable" for x in result.marks):
            notes.append(t("homework.status.unread", count=unread))
        verdicts = [cell for x in result.marks for cell in (t(f"homework.status.{x.status}"), x.slip)]
        total = result.total if result.marks else ""
        share = "" if result.share is None else result.share
        summary: list[str | int] = [student.id, student.name, total, len(headings), share, "; ".join(notes)]
        rows.append([*summary, *(verdicts or [""] * 2 * len(headings))])
    return spreadsheet(rows, assignment.decimal_comma)


def still_open(
    assignment: Assignment, results: Results, listed: Collection[Student], t: Translator
) -> list[str]:
    """From this file or an earlier one. The rows of those who are `listed` have a message already."""
    problems, headings = [], assignment.headings(t)
    for student, result in results.items():
        if result.note and student not in listed:
            problems.append(t("homework.still_set_aside", who=student))
        elif not result.note and not result.marks:
            problems.append(
                t("homework.no_code_counts" if assignment.linked else "homework.missing", who=student)
            )
        for heading, x in zip(headings, result.marks, strict=False):
            if x.status == "unreadable":
                key = "homework.unread" if x.typed else "homework.still_unread"
                problems.append(t(key, who=student, answer=heading, typed=excerpt(x.typed, 80), why=x.told))
    return problems


def report_page(assignment: Assignment, results: Results, problems: Sequence[str], t: Translator) -> str:
    marked = {student: result for student, result in results.items() if result.marks}
    headings, slips = assignment.headings(t), _slips(marked, t)
    title = assignment.title
    return paper(
        "marks.html", t, title=title, results=marked, headings=headings, problems=problems, slips=slips
    )


def _slips(results: Results, t: Translator) -> list[dict[str, object]]:
    """The commonest first. Each has how many students made it, and what one of them would be told."""
    made = [{(x.slip, x.lesson): x.told for x in result.marks if x.slip} for result in results.values()]
    examples = {key: told for own in reversed(made) for key, told in own.items() if told}
    return [
        {
            "name": catalogue(t.lang).get(f"slip.{slip}.name", ""),
            "count": count,
            "told": examples.get((slip, lesson)) or t(by_hand(slip), row="…", divisor="…"),
            "lesson": Place(lesson).title(t),
        }
        for (slip, lesson), count in Counter(key for own in made for key in own).most_common()
    ]
