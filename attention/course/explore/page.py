"""Explore's screen: the picker, the sentence field, the editor and the board."""

from dataclasses import replace
from functools import partial

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.base.text import label
from attention.course.explore import own_weights, real
from attention.course.explore.draft import Draft
from attention.course.explore.editor import editor
from attention.course.explore.steps import named
from attention.course.screen import Files, Screen, Visit, board, board_files
from attention.course.state import keep_view, refusal, under
from attention.pretrained.supply import Found, Missing
from attention.render.blocks import (
    Board,
    Button,
    Choice,
    Counter,
    Field,
    Shown,
    Switch,
    Tour,
    plain,
    problem,
    row,
)
from attention.render.heads import payloads
from attention.render.tables import Tables
from attention.sentence import typed
from attention.sentence.examples import examples
from attention.sentence.links import OWN, base_view
from attention.sentence.settings import read_view
from attention.tensors.arrays import Tensors

SHOWN = "/"  # the picker's entry for a sentence that is no example; no file can have this name
TOUR = {"row": "", "mask": "", "scale": "", "stage": "output"}


def screen(visit: Visit) -> Screen:
    t, state, outcome = visit.t, visit.state, real.real_head(visit)
    head = own_weights.head_in(under(state, "shown."))
    weights = head if isinstance(head, Tensors) else None
    if isinstance(outcome, Missing | InputError) and not weights:
        return _without_numbers(visit, outcome)
    found = outcome if isinstance(outcome, Found) else None
    if found:
        real.complete_view(visit, found)
    draft = Draft(state, found.sentence if found else None)
    shown, files = _board(visit, draft, weights)
    blocks = [
        row(
            _picker(visit, draft, bool(weights)),
            _text(draft, t),
            _head(visit, draft),
            Switch("editor", t("own.numbers"), state.get("editor") == "1", style="expander"),
            name="toolbar",
        ),
        problem(refusal(state, "text", t), t),
        _untrained(draft, t),
        editor(visit, draft, bool(weights)),
        _way_back(visit),  # below the grid, which must not move under the pointer
        real.panel(visit, found) if "made" in state and not weights else None,
        None if weights or draft.is_own else _tour(t),
        shown,
    ]
    return Screen(blocks, shown.payload["link"], files=files)


def _without_numbers(visit: Visit, why: Missing | InputError) -> Screen:
    """The screen while a model's head is missing.

    No other numbers stand in for it, and the address keeps the view.
    """
    t, draft = visit.t, Draft(visit.state)
    picker = _picker(visit, draft, has_weights=False)
    examples_only = {name: title for name, title in picker.options.items() if name != OWN}
    blocks = [
        row(replace(picker, options=examples_only), _text(draft, t), name="toolbar"),
        problem(refusal(visit.state, "text", t), t),
        _way_back(visit),
        real.absence(visit, why),  # last, as an iframe shows only the last block
    ]
    return Screen(blocks, named(visit), real.linked_view(visit.state))


def _text(draft: Draft, t: Translator) -> Field:
    return Field("text", t("own.text"), draft.typed.text, t("own.text_hint"), labelled=False)


def _way_back(visit: Visit) -> Shown:
    if not under(visit.state, "aside."):
        return None
    restore = Button("restore", visit.t("own.restore"), style="plain")
    return row(plain(visit.t("own.replaced"), "note"), restore, name="replaced")


def _board(visit: Visit, draft: Draft, weights: Tensors | None) -> tuple[Board, Files]:
    link = named(visit)
    if weights:
        tables = Tables()
        [[[given]]], _ = payloads(weights, tables)
        return Board(given | {"link": link}, tables.named), {"page": partial(_weights_page, weights, visit.t)}
    sentence = draft.sentence
    base = base_view(sentence, link)
    view = read_view(visit.state, base)[0]
    on_screen = replace(view, row=min(view.row, len(sentence.q) - 1))
    keep_view(visit.state, on_screen, base)
    shown = board(sentence, on_screen, base, link, with_file="numbers" not in visit.state)
    return shown, board_files(sentence, on_screen, visit.t)


def _weights_page(weights: Tensors, t: Translator) -> str:
    from attention.render.show import page_of  # late, so that Explore starts without it in a browser

    return page_of(weights, t).html


def _tour(t: Translator) -> Tour:
    steps = [(name, wanted, t(f"tour.{name}")) for name, wanted in TOUR.items()]
    words = {name: t(f"tour.{name}") for name in ("start", "skip", "leave", "end", "onward")}
    return Tour(t("tour.about"), steps, words, {"lesson": "start"})


def _picker(visit: Visit, draft: Draft, has_weights: bool) -> Choice[str]:
    t, example = visit.t, SHOWN if has_weights else visit.state.get("example", SHOWN)
    titles: dict[str, str] = {}
    for name, sentence in (({SHOWN: draft.sentence} if example == SHOWN else {}) | examples()).items():
        title = t.pick(sentence.title) or label(" ".join(sentence.tokens), 50)
        titles[name] = f"{title} ({name})" if title in titles.values() else title
    if has_weights:
        titles[SHOWN] = t("weights.entry")
    elif example == SHOWN and draft.typed.text:  # the field beside it has the words
        titles[SHOWN] = t("own.text")
    return Choice(
        "example", t("example.label"), titles | {OWN: t("own.entry")}, example, "menu", labelled=False
    )


def _head(visit: Visit, draft: Draft) -> Shown:
    t = visit.t
    if not draft.typed.text or draft.real:
        return None
    names = {head: t("own.head_named", name=t(f"head.{head}.name")) for head in typed.HEADS}
    if draft.is_edited:  # edited numbers are no longer any head's
        return Choice("vectors", t("own.head_edited"), names, None, "menu", labelled=False)
    return Choice("vectors", t("own.head"), names, draft.typed.vectors, "menu", labelled=False)


def _untrained(draft: Draft, t: Translator) -> Shown:
    typed_now = draft.typed
    if not typed_now.text or typed_now.vectors != "untrained" or draft.real:
        return None
    width = Counter("d", "d", typed_now.d, typed.WIDTHS[0], typed.WIDTHS[-1])
    return row(
        width,
        Counter("seed", t("own.seed"), typed_now.seed, typed.SEEDS[0], typed.SEEDS[-1]),
        name="untrained",
    )
