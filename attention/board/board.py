"""The explorer's picture: heatmaps, the stage's explanation and the row, ready for static/board.js."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from attention.board import breakdown, stages
from attention.board.breakdown import Result
from attention.board.heatmap import Heatmap, Panel, magnitude
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import Settings, View
from attention.text import numbered, render, short

Board = dict[str, Any]


def results(sentence: Sentence, view: View) -> list[Result]:
    """What is on screen: one result, or two in a comparison."""
    return [Result.of(sentence, settings) for settings in (view.settings, view.other) if settings]


def board(
    sentence: Sentence,
    view: View,
    t: Translator,
    before: Settings | None = None,
    revealed: Collection[int] = (),
) -> Board:
    shown = results(sentence, view)
    if view.hide and view.row not in revealed:
        side = breakdown.concealed(sentence, view.row, t)
    else:
        side = row_view(sentence, shown, view.row, t, before)
    return {
        "head": stage_head(sentence, shown[0], view, t),
        "panels": [plot.panel(t, view.row) for plot in heatmaps(sentence, shown, view, t, revealed)],
        "side": side,
        "foot": "" if view.present else render("source.html", t=t, sentence=sentence),
        "row": view.row,
        "rows": numbered(sentence.queries),
        "revealed": sorted(revealed) if view.hide else None,
        "present": view.present,
        "words": {"row": t("row.pick"), "plot": t("plot.keys")},
    }


def row_view(
    sentence: Sentence, shown: list[Result], row: int, t: Translator, before: Settings | None
) -> str:
    if len(shown) == 2:
        return breakdown.comparison(sentence, shown[0], shown[1], row, t)
    return breakdown.breakdown(sentence, shown[0], row, t, Result.of(sentence, before) if before else None)


def stage_head(sentence: Sentence, result: Result, view: View, t: Translator) -> str:
    blocks = not result.trace.allowed.all()
    return render(
        "stage.html",
        side="A" if view.other else "",
        formula=stages.formula(view.stage, result.settings, blocks),
        about=stages.explanation(
            view.stage, view.form, result.settings, result.trace, sentence.q.shape[1], t
        ),
        code=stages.numpy_line(view.stage, result.settings, blocks, view.form),
    )


def heatmaps(
    sentence: Sentence, shown: list[Result], view: View, t: Translator, revealed: Collection[int] = ()
) -> list[Heatmap]:
    plots = [stages.stage_heatmap(sentence, x.trace, x.settings, t, view.stage, view.form) for x in shown]
    if len(plots) == 2:
        limit = None if plots[0].limit is None else max(plot.limit or 0 for plot in plots)
        names = [stages.describe(a.settings, sentence, t, b.settings) for a, b in (shown, shown[::-1])]
        plots = [
            replace(p, title=f"{s} · {n}", limit=limit) for p, s, n in zip(plots, "AB", names, strict=True)
        ]
        if view.present:  # room for large numbers in both
            plots = [replace(plot, y_title="") for plot in plots]
    if view.hide:
        concealed = ~np.isin(np.arange(len(sentence.q)), list(revealed))
        # The ends of a scale that follows the data would give the largest answer away.
        plots = [
            replace(p, concealed=concealed, colour_key=p.colour_key and not concealed.any()) for p in plots
        ]
    return plots


def vector_panels(sentence: Sentence, t: Translator, row: int = 0) -> list[Panel]:
    return [
        Heatmap(
            matrix,
            tokens,
            [str(j) for j in range(matrix.shape[1])],
            name=name.upper(),
            title=t(f"vectors.{name}"),
            limit=magnitude(matrix),
            write=short,
        ).panel(t, min(row, len(tokens) - 1))
        for name, matrix, tokens in (
            ("q", sentence.q, sentence.queries),
            ("k", sentence.k, sentence.tokens),
            ("v", sentence.v, sentence.tokens),
        )
    ]
