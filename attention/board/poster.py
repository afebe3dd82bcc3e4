"""The heatmaps on screen as one self-explaining figure, which the browser saves as PNG or SVG."""

import textwrap
from collections.abc import Collection
from typing import Any

from attention.board import board, breakdown, stages
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.settings import View
from attention.text import for_plotly, label

INK = "#1b1f24"


def poster(sentence: Sentence, view: View, t: Translator, revealed: Collection[int] = ()) -> dict[str, Any]:
    shown = board.results(sentence, view)
    plots = board.heatmaps(sentence, shown, view, t, revealed)
    rows, columns = plots[0].values.shape
    labels = 72 + 11 * max(len(label(token)) for token in (*sentence.queries, *sentence.tokens))
    wide, high = min(max(72 * columns, 480), 1100), min(max(60 * rows, 240), 960)
    width = len(plots) * (labels + wide) + 150
    inner = width - labels - 150
    large = max(17, round(width / 75))  # the words round the picture must survive shrinking to a slide
    source = _wrapped(t.pick(sentence.source) or t("source.own"), round(inner / (0.42 * large)))
    above, below = labels + 5 * large, round((4.5 + 1.1 * len(source)) * large)

    data: list[dict[str, Any]] = []
    layout: dict[str, Any] = {
        "width": width,
        "height": high + above + below,
        "margin": {"l": labels, "r": 150, "t": above, "b": below},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "font": {"size": 17, "color": INK},
        "showlegend": False,
        "shapes": [],
        "annotations": [_note(source, 0, 0.8 * large, y=0, yshift=-4 * large)],
    }
    for index, (plot, result) in enumerate(zip(plots, shown, strict=True)):
        figure, suffix = plot.panel(t)["figure"], str(index + 1) if index else ""
        x, y, left = f"x{suffix}", f"y{suffix}", index * (labels + wide) / inner
        data += [trace | {"xaxis": x, "yaxis": y} for trace in figure["data"]]
        domain = [left, min(1, left + wide / inner)]
        layout[f"xaxis{suffix}"] = figure["layout"]["xaxis"] | {"domain": domain, "anchor": y}
        layout[f"yaxis{suffix}"] = figure["layout"]["yaxis"] | {"anchor": x, "automargin": True}
        layout[f"yaxis{suffix}"]["title"]["standoff"] = 14
        outline = {"x0": -0.5, "x1": columns - 0.5, "y0": view.row - 0.5, "y1": view.row + 0.5}
        layout["shapes"].append(
            {"type": "rect", "xref": x, "yref": y, "line": {"color": INK, "width": 3}} | outline
        )

        formula = stages.formula(view.stage, result.settings, not result.trace.allowed.all())
        title = [
            f"<b>{for_plotly(plot.name)}: {formula}</b>",
            for_plotly(stages.describe(result.settings, sentence, t)),
        ]
        caption = (
            []
            if view.hide and view.row not in revealed
            else [breakdown.headline(sentence, result.trace, view.row, t)]
        )
        if plot.blocked is not None and plot.blocked.any():
            caption.append(t("plot.hatched"))
        layout["annotations"] += [
            _note(title, left, large, y=1, yshift=above - 14),
            _note([for_plotly(line) for line in caption], left, large, y=0, yshift=-14),
        ]
    data[0] |= {"showscale": plots[0].colour_key, "colorbar": {"thickness": 16, "outlinewidth": 0}}
    return {"data": data, "layout": layout}


def _wrapped(text: str, letters: int) -> list[str]:
    """Plotly breaks no lines itself. A Chinese character takes the room of two or three letters."""
    width = letters * len(text) // len(text.encode("utf-8"))
    return [for_plotly(line) for line in textwrap.wrap(text, width, max_lines=6, placeholder="…")]


def _note(lines: list[str], x: float, size: float, **position: object) -> dict[str, Any]:
    placement = {"x": x, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "top"}
    text = {"text": "<br>".join(lines) or " ", "align": "left", "font": {"size": size}}
    return {"showarrow": False, **text, **placement, **position}
