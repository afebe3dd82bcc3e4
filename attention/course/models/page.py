"""The Models screen: a live model, or else its download and the recorded heads."""

import math
from dataclasses import replace

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator, catalogue
from attention.course.models import experiment, panels
from attention.course.models.running import head_of, opening_head, passing
from attention.course.models.selection import Selection, spell_selection
from attention.course.models.steps import FALLBACK, RANKING, RUN, selected, take_text, whole_model
from attention.course.screen import Screen, Visit, board, board_files
from attention.course.state import forget, keep_view
from attention.pretrained.model import Model
from attention.pretrained.supply import Missing, with_short_name
from attention.render import blocks
from attention.render.blocks import Button, Field, Progress, Shown, problem, prose, row
from attention.sentence.examples import RECORDED, default_example, examples
from attention.sentence.links import OWN, fits_link, view_from
from attention.sentence.settings import CHOICES, View, own_view

LAST_LAYER = 999  # of any model


def screen(visit: Visit) -> Screen:
    t, state, selection = visit.t, visit.state, selected(visit)
    above: list[Shown]
    if not visit.models.names():
        above = [prose(t("error.model_none_offered"))]
    elif not selection.model:
        key = "model_not_offered" if visit.models.on_server else "model_not_packed"
        not_offered = InputError(key, model=excerpt(state["model"], 100))
        above = [row(*_choices(visit, selection), name="choices"), problem(not_offered, t)]
    else:
        refused, missing = None, None
        try:
            if "example" not in state:
                model = whole_model(visit, selection.model)
                if isinstance(model, Model):
                    return _live(visit, model)
                missing = model
        except InputError as error:  # a damaged file has just been deleted, and is offered again below
            refused = problem(with_short_name(error), t)
        missing = missing or visit.models.to_download(selection.model, LAST_LAYER)
        download = _download(visit, selection.model, missing)
        above = [row(*_choices(visit, selection), name="choices"), refused, *download]
    if "example" not in state and any(name in state for name in RUN):
        return _without_numbers(visit, selection, above)
    return _recorded(visit, above)


def _choices(visit: Visit, selection: Selection) -> list[Shown]:
    t = visit.t
    names = {x: catalogue(t.lang).get(f"models.about.{x}", x) for x in visit.models.names()}
    return [
        blocks.Choice("model", t("models.model"), names, selection.model or None, "menu"),
        Field("text", t("models.text", limit=limits.MODEL_TOKENS), visit.state.get("typed", selection.text)),
    ]


def _live(visit: Visit, model: Model) -> Screen:
    t, state = visit.t, visit.state

    def waiting(ahead: int) -> None:
        visit.report(t("models.waiting", count=ahead) if ahead else t("models.running"), 0)

    take_text(visit, model)
    selection = selected(visit)
    if model.refusal(selection.text):  # put the refused text in the field to be corrected
        state.setdefault("typed", selection.text)
        selection = replace(selection, text=FALLBACK, generated=())
    problems: list[InputError] = []
    selection, view, asked = passing(selection, state, model, problems)
    # Only a new link's problems are shown, since a shorter text may simply lack the row.
    is_new = "heard" not in state
    visit.problems.extend(problems if is_new else [])
    run = visit.models.run(asked, waiting)
    selection = opening_head(selection, state, run)
    link = spell_selection(selection)
    forget(state, *RUN)
    keep_view(state, view, View())
    # Mask and row are always stored, as their defaults depend on the model.
    state |= link | {"mask": view.mask, "row": str(view.row), "heard": "1"}
    link = link if fits_link(link) else {"example": OWN}
    ranking = panels.read_ranking(visit, model, run)
    details = panels.spell_ranking(ranking, selection)

    sentence, chances = head_of(run, selection, model), panels.compared_chances(asked, t, waiting)
    shown = [
        row(*_choices(visit, selection), experiment.offer(selection, model, visit), name="choices"),
        problem(model.refusal(state["typed"]) if "typed" in state else None, t),
        experiment.guide(asked, t, waiting) if selection.experiment else None,
        panels.overview(ranking, selection, model, run, chances, t),
        panels.toolbar(selection, model, run, chances, t),
        board(sentence, view, View(), link | details, fixed_vectors=not selection.whole),
    ]
    return Screen(shown, link, details, board_files(sentence, view, t))


def _without_numbers(visit: Visit, selection: Selection, above: list[Shown]) -> Screen:
    """The screen while the model is missing.

    No recording stands in for its run, and the address keeps the whole link.
    """
    state = visit.state
    named = replace(
        selection, model=selection.model or state.get("model", ""), text=state.get("typed", selection.text)
    )
    link = spell_selection(named)
    if selection.experiment and "layer" not in state:  # the run will choose the head
        del link["layer"], link["head"]
    details = {name: state[name] for name in (*RANKING, *CHOICES) if name in state}
    return Screen(
        [*above, _recordings(None, visit.t)], link if fits_link(link) else {"example": OWN}, details
    )


def _recorded(visit: Visit, above: list[Shown]) -> Screen:
    t, state = visit.t, visit.state
    usual = f"real-{t.lang}" if f"real-{t.lang}" in examples() else default_example(t.lang)
    name = visit.read("example", list(examples()), usual)
    sentence, base, link = examples()[name], own_view(examples()[name]), {"example": name}
    view = view_from(state, base, len(sentence.q), visit.problems)
    keep_view(state, view, base)
    shown = [*above, _recordings(name, t), board(sentence, view, base, link)]
    return Screen(shown, link, {x: state[x] for x in CHOICES if x in state}, board_files(sentence, view, t))


def _recordings(name: str | None, t: Translator) -> Shown:
    titles = {x: t.pick(one.title) or x for x, one in examples().items() if x in (*RECORDED, name)}
    picker = blocks.Choice("example", t("models.recorded"), titles, name, "menu", labelled=bool(name))
    return row(picker, name="open_head")


def _download(visit: Visit, name: str, missing: Missing | None) -> list[Shown]:
    t = visit.t
    if not missing:
        return [Button("run", t("models.run"), style="primary")]
    size = missing.megabytes and math.ceil(missing.megabytes)
    if missing.done is not None:
        arrived = t("models.progress", done=missing.done, size=size or "?")
        share = min(missing.done / size, 1.0) if size else 0.0
        progress = Progress(t("models.queued") if missing.is_queued else arrived, share)
        return [progress, Button("cancel", t("models.cancel"))]
    forget(visit.state, "download")
    about = t("models.download_about" if visit.models.on_server else "models.download_here")
    label = t("models.download" if size else "models.download_unsized", model=name, size=size)
    refused = problem(with_short_name(missing.error), t) if missing.error else None
    return [refused, prose(about), Button("download", label, style="primary")]
