"""The one way into the course: a request holds all that its answer depends on, so any host can carry it.

A page is a module with three functions. `arrive(visit, link)` and `step(visit, name, value)` change the
state, and give True if Undo should take that back. `screen(visit)` says what the state looks like.
web/blocks/session.js is the other side.
"""

from dataclasses import replace
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl

from attention.base import limits
from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.course import PAGES, unplaced
from attention.course.lab.supply import RuntimeSupply
from attention.course.screen import OnProgress, Visit
from attention.course.state import State
from attention.pretrained.supply import OnServer, Supply
from attention.render.blocks import described
from attention.sentence.settings import choose

Reply = dict[str, Any]


def answer(
    request: Any,
    report: OnProgress = lambda label, share: None,
    models: Supply | None = None,
    runtime: RuntimeSupply | None = None,
) -> Reply:
    """`request` is {page, lang, state, steps}, and `want` if it asks for a file rather than the screen."""
    t = Translator("en")
    try:
        _check(request)
        t = Translator(request["lang"])
        state = {_mended(name): _mended(text) for name, text in request["state"].items()}
        return _answer(request, Visit(t, state, report=report, models=models or OnServer(), runtime=runtime))
    except InputError as error:
        return {"refusal": error.message(t)}


def _answer(request: dict[str, Any], visit: Visit) -> Reply:
    # Imported late, so that Python in a browser starts with only the page that is open.
    page = import_module(f"attention.course.{request['page']}")
    state, steps = visit.state, []
    for step in request["steps"]:
        before, (name, text) = dict(state), map(_mended, step)
        undoable = _step(page, visit, name, text)
        steps.append({"changes": _changes(before, state), "undoable": bool(undoable)})

    kind, _, about = _mended(request.get("want", "")).partition(" ")
    if kind == "qr":
        return {"file": _qr_code(about)}
    before = dict(state)
    screen = page.screen(visit)
    if kind:
        return {"file": screen.files[choose("want", kind, list(screen.files))]()}
    return {
        "steps": [*steps, {"changes": _changes(before, state), "undoable": False}],
        "blocks": described([unplaced.shown(visit), *screen.blocks]),
        "place": screen.place,
        "details": screen.details,
        "notices": [visit.t("link.fallback", problem=problem.message(visit.t)) for problem in visit.problems],
    }


def _qr_code(link: str) -> str:
    import segno

    limits.check("characters", len(link.encode()), limits.QR_CHARACTERS)
    return segno.make(link.encode(), error="L", micro=False).png_data_uri(scale=8)


def _step(page: ModuleType, visit: Visit, name: str, text: str) -> bool | None:
    if name in ("link", "follow"):  # an address that was opened, or a link within the app
        return page.arrive(replace(visit, returning=name == "follow"), _link(text, visit))
    if name == unplaced.NAME:
        visit.state.pop(name, None)
        return False
    return page.step(visit, name, text)


def _link(query: str, visit: Visit) -> dict[str, str]:
    """A link's parameters. The browser handles its language, which is only checked here."""
    link = dict(parse_qsl(query, keep_blank_values=True)[: limits.STEPS])
    try:
        choose("lang", link.pop("lang", LANGUAGES[0]), LANGUAGES)
    except InputError as problem:
        visit.problems.append(problem)
    return link


def _changes(before: State, after: State) -> dict[str, str | None]:
    """What a step changed.

    Only this goes back, so a large input travels once. None stands for a removed name.
    """
    return {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}


def _check(request: Any) -> None:
    match request:
        case {"page": str(page), "lang": str(lang), "state": dict(state), "steps": list(steps)} if (
            page in PAGES
            and lang in LANGUAGES
            and len(state) <= limits.STATE_NAMES
            and len(steps) <= limits.STEPS
            and all(isinstance(step, list) and len(step) == 2 for step in steps)
        ):
            texts = [request.get("want", ""), *chain(*state.items(), *steps)]
            if all(isinstance(x, str) for x in texts) and sum(map(len, texts)) <= limits.REQUEST_CHARACTERS:
                return
    raise InputError("bad_request")


def _mended(text: str) -> str:
    """Replace half of a surrogate pair, which a text field can hold but UTF-8 cannot encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()
