"""What the feedback link shows a student: marks, slips, worked solutions and lessons to return to."""

from collections.abc import Sequence

from attention.base.i18n import Translator
from attention.course.exercises.catalogue import exercise
from attention.course.exercises.exercise import Exercise, Part
from attention.course.practice import solving
from attention.course.practice.cells import grid_of
from attention.course.practice.matrices import column_labels, row_labels
from attention.course.practice.work import has_cells
from attention.homework.assignment import Student
from attention.homework.booklet import Booklet
from attention.homework.codes import Submission, read_code
from attention.homework.handout import Handout
from attention.homework.ids import canonical
from attention.homework.record import Marked, StudentMarks
from attention.homework.verdicts import marked_sheet
from attention.render import typeset
from attention.render.blocks import Button, Field, Fold, Group, Shown, Text, notice, plain, row, table

PASTED = "homework.pasted"  # in the state


def blocks(booklet: Booklet, id: Field) -> list[Shown]:
    t, pasted = booklet.visit.t, booklet.visit.state.get(PASTED, "")
    code = Field("student.code", t("assigned.code"), pasted)
    asking: list[Shown] = [
        plain(t("assigned.feedback_about"), "note"),
        row(id, code, Button("student.start", t("assigned.show"), "", style="primary"), name="student"),
    ]
    x = read_code(pasted if pasted.strip() else booklet.code)
    if pasted.strip() and not x:
        return [*asking, notice(t("assigned.code_cut"), "error")]
    if x and (x.homework != booklet.handout.fingerprint or len(x.answers) != len(booklet.parts)):
        return [*asking, notice(t("assigned.code_other"), "error")]
    if x:
        source = t("assigned.from_code", who=Student(x.id, x.name), when=x.when)
    elif any(booklet.answers):
        x = Submission(booklet.handout.fingerprint, booklet.id, booklet.name, 0, booklet.answers)
        source = t("assigned.from_kept")
    else:
        return [*asking, notice(t("assigned.nothing_kept"), "warning") if canonical(booklet.id) else None]
    return [*asking, *_marks(booklet.handout, x, source, t)]


def _marks(handout: Handout, submission: Submission, source: str, t: Translator) -> list[Shown]:
    sheet = [exercise(name, handout.variant(submission.id)) for name in handout.exercises]
    result = StudentMarks(marked_sheet(sheet, submission.answers, True, t))
    total = t("assigned.total", total=result.total, count=len(result.marks), share=result.share)
    shown: list[Shown] = [Group([plain(total, "label"), plain(source, "note")], "box", "total")]
    given = iter(zip(submission.answers, result.marks, strict=True))
    for x in sheet:
        shown.append(_exercise(x, [next(given) for _ in x.parts], t))
    return shown


def _exercise(x: Exercise, given: Sequence[tuple[str, Marked]], t: Translator) -> Group:
    parts = [_part(x, part, *own, t) for part, own in zip(x.parts, given, strict=True)]
    lessons = dict.fromkeys(marked.lesson or x.lesson for _, marked in given if marked.status != "right")
    links = [solving.lesson_link(lesson, t) for lesson in lessons]
    answers = Group([Group(parts, "columns", "parts"), *links], "box", "answers")
    solution = solving.solution(x, t)
    return Group(
        [
            Group([solving.task(x, t), answers], "columns", "exercise"),
            solution if lessons else Fold(f"homework.solution.{x.id}", t("practice.solution"), [solution]),
        ],
        name=x.id,
    )


def _part(x: Exercise, part: Part, answer: str, marked: Marked, t: Translator) -> Group:
    label = x.label(part, t) if len(x.parts) > 1 else t("practice.your_answer")
    if marked.status in ("blank", "unreadable"):  # this may quote the student, so it is not typeset
        told = notice(marked.told or t("assigned.blank"), "warning")
    else:
        told = notice(typeset.line(marked.told), "success" if marked.status == "right" else "error")
    return Group([Text(typeset.line(label), "label"), _answer(part, answer, t), told], name=part.right.name)


def _answer(part: Part, answer: str, t: Translator) -> Text | None:
    if not answer.strip():
        return None
    if not has_cells(part):
        return plain(t(f"slip.{answer}.name") if part.choice and answer in part.slips else answer)
    rows = zip(row_labels(part.right), grid_of(answer, part.right.values.shape), strict=True)
    return table(["", *column_labels(part.right)], [[label, *cells] for label, cells in rows])
