"""The page that the class's link opens: a student's own numbers, and a code to hand in."""

from dataclasses import dataclass

from attention.base.errors import InputError
from attention.course import unplaced
from attention.course.exercises.exercise import Part
from attention.course.exercises.marking import read_numbers
from attention.course.practice import solving
from attention.course.practice.cells import Cell, as_table, unread_cells, why_unreadable
from attention.course.practice.work import Work, has_cells
from attention.course.screen import Screen, Visit
from attention.course.state import forget, refusal, refuse
from attention.homework import feedback
from attention.homework.booklet import ANSWERS, ID, KEPT, NAME, Booklet
from attention.homework.handout import PAGE, read_handout, seed_of
from attention.homework.ids import canonical
from attention.render.blocks import Button, Field, Group, Line, Link, Shown, notice, plain, problem, row

CHOSEN = "homework.id"  # the ID, in the state
HAND_IN = "hand_in"


@dataclass(frozen=True)
class Gaps:
    """What an answer lacks before it can be marked."""

    blank: list[Cell]
    unreadable: list[Cell]
    error: InputError | None


def step(visit: Visit, name: str, value: str) -> None:
    try:
        booklet = _booklet(visit)
    except InputError:
        return  # the screen says that the link is broken
    forget(visit.state, f"refused.homework.{HAND_IN}")
    if name == ID:
        visit.state[CHOSEN] = value
        forget(visit.state, feedback.PASTED)
        if not any(booklet.answers) and not _booklet(visit).name:  # the same student, mending the ID
            _booklet(visit).sign(booklet.name)
    elif name == NAME:
        booklet.sign(value)
    elif name == "student.code":
        visit.state[feedback.PASTED] = value
    elif name == KEPT:
        booklet.restore(value)
    elif name == HAND_IN:
        _hand_in(booklet)
    elif not name.startswith(ANSWERS):
        visit.state[name] = value
    elif work := next((x for x in booklet.works if name.startswith(f"{x.prefix}answer.")), None):
        work.step(name.removeprefix(work.prefix), value)
    else:
        unplaced.keep(visit, value)


def screen(visit: Visit) -> Screen:
    t, key = visit.t, visit.state.get("key")
    onward = Link(t("assigned.practice"), "practice", {}, name="practice")
    try:
        booklet = _booklet(visit)
        if key is not None and seed_of(key) != booklet.handout.seed:
            raise InputError("bad_handout")
    except InputError as error:
        return Screen([problem(error, t), onward], {"exercise": PAGE})
    is_known = bool(canonical(booklet.id))
    id = Field(ID, t("assigned.id"), booklet.id)
    if key:
        shown = feedback.blocks(booklet, id)
    else:
        who = row(id, Field(NAME, t("assigned.name"), booklet.name), name="student")
        shown = [who, *(_sheet(booklet) if is_known else _welcome(visit))]
    title = plain(booklet.handout.title or t("homework.title"), "heading")
    page = Group([title, *shown, booklet.kept if is_known else None, onward], name="assigned")
    return Screen([page], booklet.handout.link | ({"key": key} if key else {}))


def _booklet(visit: Visit) -> Booklet:
    return Booklet(visit, read_handout(visit.state), visit.state.get(CHOSEN, ""))


def _hand_in(booklet: Booklet) -> None:
    try:
        if not canonical(booklet.id) or not booklet.name.strip():
            raise InputError("unsigned")
        if not any(booklet.answers):
            raise InputError("no_answer")
        if not booklet.is_handed_in:
            booklet.hand_in()
    except InputError as error:
        refuse(booklet.visit.state, f"homework.{HAND_IN}", error)


def _welcome(visit: Visit) -> list[Shown]:
    """The button only gives a phone something to press: leaving the field sends the ID."""
    t = visit.t
    return [
        plain(t("assigned.welcome"), "note"),
        row(Button("student.start", t("assigned.start"), "", style="primary")),
    ]


def _sheet(booklet: Booklet) -> list[Shown]:
    t = booklet.visit.t
    shown: list[Shown] = [plain(t("assigned.how", id=booklet.id.strip()), "note")]
    unfinished = 0
    for work in booklet.works:
        x, parts = work.exercise, []
        for part in x.parts:
            gaps = _gaps(part, work.answer(part))
            unfinished += bool(not work.answer(part) or gaps.blank or gaps.error)
            parts.append(_asked(work, part, gaps, bool(booklet.code)))
        answers = Group([Group(parts, "columns", "parts")], "box", "answers")
        shown.append(Group([Group([solving.task(x, t), answers], "columns", "exercise")], name=work.name))
    return [*shown, _handing_in(booklet, unfinished)]


def _asked(work: Work, part: Part, gaps: Gaps, marks_blanks: bool) -> Group:
    t = work.visit.t
    marked = gaps.unreadable + gaps.blank if marks_blanks else gaps.unreadable
    shown = [
        *solving.asked(work, part, marked, keypad=False),
        notice(gaps.error.message(t), "warning") if gaps.error else None,
        plain(t("homework.blank_cells", count=len(gaps.blank)), "note") if gaps.blank else None,
    ]
    return Group(shown, name=part.right.name)


def _gaps(part: Part, answer: str) -> Gaps:
    """This reads the answer, and never compares it with the right one."""
    shape = part.right.values.shape
    blank, unreadable = unread_cells(answer, shape) if has_cells(part) else ([], [])
    if unreadable:
        return Gaps(blank, unreadable, why_unreadable(answer, shape, *unreadable[0]))
    try:
        if answer and not part.choice:
            read_numbers(part, as_table(answer, shape) if has_cells(part) else answer)
    except InputError as error:
        return Gaps(blank, [], error)
    return Gaps(blank, [], None)


def _handing_in(booklet: Booklet, unfinished: int) -> Group:
    t, where = booklet.visit.t, booklet.handout.where
    left = t("assigned.unfinished", count=unfinished, total=len(booklet.parts))
    shown: list[Shown] = [
        (notice(left, "warning") if booklet.code else plain(left, "note")) if unfinished else None,
        row(Button(HAND_IN, t("assigned.hand_in"), style="primary")),
        problem(refusal(booklet.visit.state, f"homework.{HAND_IN}", t), t),
    ]
    if booklet.is_handed_in:
        paste = t("assigned.paste_there", where=where) if where else t("assigned.paste")
        shown += [notice(f"{t('assigned.not_sent')}\n{paste}"), Line("code", booklet.code)]
    elif booklet.code:
        shown.append(notice(t("assigned.changed"), "warning"))
    return Group(shown, "box", HAND_IN)
