"""One of the lab's coding tasks. The student's code is no part of the state: web/blocks/lab.js keeps it."""

from attention.base.i18n import Translator, catalogue
from attention.course.lab.notebook import notebook
from attention.course.lab.supply import Status
from attention.course.lab.tasks import HINTS, SECONDS, TASKS, source
from attention.course.screen import Screen, Visit, download
from attention.render.blocks import (
    Button,
    Code,
    Download,
    Fold,
    Group,
    Lab,
    Progress,
    Shown,
    plain,
    problem,
    prose,
)
from attention.render.typeset import paragraphs

FETCH = "lab.fetch"
NOTEBOOK = "lab.ipynb"
USUAL = "causal"  # for a link that names no task
WORDS = "lab.editor."


def chosen(visit: Visit) -> str:
    return visit.read("task", list(TASKS), USUAL)


def fetch(visit: Visit) -> None:
    if visit.runtime:
        visit.runtime.start()


def screen(visit: Visit) -> Screen:
    t, name = visit.t, chosen(visit)
    starter, file = source(name, t), f"{TASKS[name].function}.py"
    status = visit.runtime.status() if visit.runtime else None
    elsewhere = _elsewhere(name, file, t)
    if status and not status.listing:
        work = [_offer(status, t), Code(starter), *elsewhere, Group(_help(name, t), name="help")]
        body = Group(work, name="reading")
    else:
        lab = Lab(name, starter, file, SECONDS, _words(t), status.listing if status else None)
        help = [*_help(name, t), Fold("lab.elsewhere", t("lab.elsewhere"), elsewhere)]
        body = Group([lab, Group(help, name="help")], name="lab")
    about = [plain(t(f"exercise.code.{name}.title"), "heading"), paragraphs(t(f"exercise.code.{name}.task"))]
    files = {
        "starter": lambda: download(file, starter.encode()),
        "notebook": lambda: download(NOTEBOOK, notebook(t).encode()),
    }
    return Screen([Group(about, name="task"), body], {}, files=files)


def _words(t: Translator) -> dict[str, str]:
    keys = [key for key in catalogue(t.lang) if key.startswith(WORDS)]
    return {key.removeprefix(WORDS): t(key, seconds=SECONDS) for key in keys}


def _offer(status: Status, t: Translator) -> Group:
    if status.share is not None:
        return Group([Progress(t("lab.fetching"), status.share)], "box")
    button = Button(FETCH, t("lab.fetch"), style="primary")
    return Group([plain(t("lab.fetch_about")), problem(status.error, t), button], "box")


def _help(name: str, t: Translator) -> list[Shown]:
    """The hints and the solution. Each hint holds the next, so they open in order."""
    hints: list[Shown] = []
    for number in range(HINTS, 0, -1):
        hint = paragraphs(t(f"exercise.code.{name}.hint{number}"))
        hints = [Fold(f"lab.{name}.hint{number}", t("lab.hint", number=number, total=HINTS), [hint, *hints])]
    return [*hints, Fold(f"lab.{name}.solution", t("lab.solution"), [Code(source(name, t, solved=True))])]


def _elsewhere(name: str, file: str, t: Translator) -> list[Shown]:
    language = "" if t.lang == "en" else f" --lang {t.lang}"
    return [
        plain(t("lab.command")),
        Download("starter", t("lab.save_starter"), file),
        Code(f"attention-explorer lab {name} {file}{language}"),
        plain(t("lab.notebook_about")),
        Download("notebook", t("lab.save_notebook"), NOTEBOOK),
        prose(t("lab.own_code")),
        Code(f"attention-explorer check my_model.py{language}"),
    ]
