"""For teachers: set a homework, mark it, and give it back. The state holds what a folder would."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.course.exercises.catalogue import EXERCISES
from attention.course.screen import Screen, Visit, download
from attention.course.state import files_in, forget, refusal, refuse
from attention.homework import key
from attention.homework.assignment import FILE, USUAL, Assignment, assignment_in, new_assignment
from attention.homework.inbox import File
from attention.homework.marking import Job, mark_files
from attention.homework.record import Marked, Record, record_in
from attention.homework.report import teachers_files
from attention.render.blocks import (
    Address,
    Button,
    Download,
    Field,
    Fold,
    Group,
    Link,
    Shown,
    Switch,
    Upload,
    notice,
    plain,
    problem,
    prose,
    row,
    table,
)

# In the state: the open homework's file, its marks so far, and what the last marking said to look at.
SET, MARKS, PROBLEMS = "homework.file", "homework.marks", "homework.problems"
CLOSED = "homework.closed"  # the one before, in case its file had not been saved
MOST_PROBLEMS = 30  # on the page; the report has them all


def step(visit: Visit, name: str, value: str) -> None:
    state = visit.state
    forget(state, "refused.homework")
    try:
        if name == "make" and SET not in state:  # a second press must not replace a link that is on screen
            _make(visit)
        elif name == "another":
            _open(visit, "")
        elif name == "reopen" and SET not in state:
            _open(visit, state.get(CLOSED, ""))
        elif name == "unmark":
            forget(state, MARKS, PROBLEMS)
        elif name == "files":
            _take(visit, files_in(value))
        elif name not in ("make", "reopen"):
            state[f"homework.{name}" if name.startswith("form.") else name] = value
    except InputError as error:
        refuse(state, f"homework.{name}", error)


def _open(visit: Visit, file: str) -> None:
    """With no file, this only closes the homework that is open."""
    state = visit.state
    if SET in state and state[SET] != file:
        state[CLOSED] = state[SET]
        forget(state, SET, MARKS, PROBLEMS, "homework.feedback")
    if file:
        state[SET] = file


def _ticked(visit: Visit) -> list[str]:
    return [x for x in EXERCISES if visit.state.get(f"homework.form.set.{x}", str(int(x in USUAL))) == "1"]


def _make(visit: Visit) -> None:
    if not (ticked := _ticked(visit)):
        raise InputError("none_ticked")
    title, where = (visit.state.get(f"homework.form.{name}", "") for name in ("title", "where"))
    assignment = new_assignment(visit.t.lang, ticked, title, where)
    visit.state[SET] = replace(assignment, linked=True).written()


def _take(visit: Visit, files: Sequence[File]) -> None:
    """A homework's own file opens it, and any others are marked."""
    state = visit.state
    own = [
        (name, data) for name, data in files if name.lower().endswith(".json") and b'"secret":' in data[:200]
    ]
    for name, data in own[-1:]:
        _open(visit, assignment_in(data, excerpt(name, 80)).written())
    if not (handed_in := [file for file in files if file not in own]):
        return
    if SET not in state:
        raise InputError("homework_first", file=FILE)
    assignment, earlier = _opened(visit)
    t = Translator(assignment.lang)  # as the command does
    marks, problems = mark_files(assignment, earlier, handed_in, partial(_run, visit), t)
    state[MARKS], state[PROBLEMS] = marks.written(), "\n".join(problems)


def _run(visit: Visit, jobs: Sequence[Job]) -> list[list[Marked]]:
    sheets = []
    for done, job in enumerate(jobs):
        if done % 5 == 0:
            visit.report(visit.t("teachers.marking", done=done, count=len(jobs)), done / len(jobs))
        sheets.append(job.run())
    return sheets


def _opened(visit: Visit) -> tuple[Assignment, Record]:
    state = visit.state
    assignment = assignment_in(state[SET].encode(), FILE)
    return assignment, record_in(state[MARKS].encode(), assignment) if MARKS in state else Record()


def screen(visit: Visit) -> Screen:
    t, state, answer_key = visit.t, visit.state, key.screen(visit)
    assignment, marks = _opened(visit) if SET in state else (None, Record())
    problems = state[PROBLEMS].splitlines() if PROBLEMS in state else []
    files: dict[str, Callable[[], bytes]] = {}
    if assignment:
        files[FILE] = state[SET].encode
        if MARKS in state:
            files |= teachers_files(assignment, marks, problems, Translator(assignment.lang))
    saves = {name: Download(name, t("teachers.save", file=name), name) for name in files}

    setting = _link(assignment, saves.pop(FILE), t) if assignment else _form(visit)
    marking = [*_dropping(visit), *(_marked(marks, problems, list(saves.values()), t) if saves else [])]
    blocks: list[Shown] = [
        plain(t("practice.teachers"), "heading"),
        prose(t("teachers.about")),
        _part("set", setting, t),
        _part("mark", marking, t),
        _part("give", _giving(assignment, t), t),
        plain(t("teachers.limits"), "note"),
        plain(t("teachers.key"), "heading"),
        *answer_key.blocks,
        Link(t("assigned.practice"), "practice", {}, name="practice"),
    ]
    downloads = {name: lambda name=name: download(name, files[name]()) for name in files}
    place = {"exercise": "teachers"}
    return Screen([Group(blocks, name="reading")], place, files={**answer_key.files, **downloads})


def _part(name: str, blocks: Sequence[Shown], t: Translator) -> Group:
    return Group([plain(t(f"teachers.{name}"), "label"), *blocks], "box", name)


def _form(visit: Visit) -> list[Shown]:
    t, state, ticked = visit.t, visit.state, _ticked(visit)
    boxes = [
        Switch(f"form.set.{x}", t(f"exercise.{x}.title"), x in ticked, style="checkbox") for x in EXERCISES
    ]
    fields = [
        Field(
            f"form.{x}", t(f"teachers.{x}"), state.get(f"homework.form.{x}", ""), t(f"teachers.{x}_example")
        )
        for x in ("title", "where")
    ]
    make = Button("make", t("teachers.make"), style="primary")
    reopen = Button("reopen", t("teachers.reopen"), style="plain") if CLOSED in state else None
    return [
        Group(boxes, "columns", "ticks"),
        *fields,
        row(make, reopen),
        problem(refusal(state, "homework.make", t), t),
    ]


def _link(assignment: Assignment, save: Download, t: Translator) -> list[Shown]:
    titles = " · ".join(t(f"exercise.{name}.title") for name in assignment.exercises)
    return [
        plain(f"{assignment.title or t('homework.title')}: {titles}"),
        Address("class_link", "practice", assignment.handout.link) if assignment.linked else None,
        notice(t("teachers.keep", file=FILE)),
        row(save, Button("another", t("teachers.another"), style="plain")),
    ]


def _dropping(visit: Visit) -> list[Shown]:
    t = visit.t
    return [
        prose(t("teachers.drop_about", file=FILE)),
        Upload("files", t("teachers.drop"), many=True),
        plain(t("teachers.on_server" if visit.models.on_server else "teachers.in_browser"), "note"),
        problem(refusal(visit.state, "homework.files", t), t),
    ]


def _marked(marks: Record, problems: Sequence[str], saves: Sequence[Download], t: Translator) -> list[Shown]:
    listed = list(problems[:MOST_PROBLEMS])
    if len(problems) > MOST_PROBLEMS:
        listed.append(t("teachers.more", count=len(problems) - MOST_PROBLEMS))
    header = [t(f"homework.{name}") for name in ("id", "name", "total", "share")]
    rows = [
        [x.id, x.name, f"{own.total} / {len(own.marks)}", own.share]
        for x, own in marks.results.items()
        if own.marks
    ]
    return [
        notice(t("homework.marked", count=marks.count), "success" if marks.count else "info"),
        row(*saves, Button("unmark", t("teachers.unmark"), style="plain")),
        notice("\n".join([t("homework.problems"), *(f"• {x}" for x in listed)]), "warning")
        if listed
        else None,
        Fold("homework.totals", t("homework.students"), [table(header, rows)]) if rows else None,
    ]


def _giving(assignment: Assignment | None, t: Translator) -> list[Shown]:
    """The link is folded away, since this page may be on a projector for its QR code."""
    if not assignment:
        return [prose(t("teachers.give_about"))]
    if not assignment.linked:
        return [prose(t("teachers.on_paper"))]
    link = Address("feedback_link", "practice", assignment.feedback)
    return [prose(t("teachers.give_about")), Fold("homework.feedback", t("teachers.feedback"), [link])]
