"""A table of numbers as a Plotly heatmap, with its legend, its hover and a copy for screen readers.

Figures are plain dictionaries: plotly's classes would spend longer validating one than the rest of a
switch takes. The tests validate them instead. Pixel sizes are left to static/fit.js.
"""

import base64
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from attention.arrays import Floats, Mask
from attention.board.colours import ALERT, NEUTRAL, SHARES, SIGNED, Scale
from attention.core import Trace
from attention.i18n import Translator
from attention.sentence import Sentence
from attention.text import for_plotly, label, number, render, short, table

Panel = dict[str, Any]  # what static/board.js draws: a figure and its trimmings

MOST_NUMBERS = 16  # rows or columns; beyond this, numbers do not fit in the cells
MOST_TICKS = 32
SOFT = 3  # a scale this many times too wide gives soft colours


@dataclass(frozen=True, eq=False)
class Heatmap:
    values: Floats  # (rows, columns)
    rows: Sequence[str]
    columns: Sequence[str]
    name: str  # what the numbers are
    title: str = ""
    y_title: str = ""
    x_title: str = ""
    limit: float | None = None  # colours run from −limit to limit; None means shares, from 0 to 1
    write: Callable[[float], str] = number
    blocked: Mask | None = None  # hatched
    leaking: Mask | None = None  # blocked cells that hold weight all the same: coloured and hatched
    write_blocked: bool = False
    marked: Mask | None = None  # outlined
    mark_means: str = ""
    concealed: Mask | None = None  # (rows,)
    hover: tuple[str, str] = ("{value}", "{value}")  # for an allowed cell and a blocked one
    hover_numbers: Mapping[str, Floats] = field(default_factory=dict)
    colour_key: bool = True

    @property
    def scale(self) -> Scale:
        return SHARES if self.limit is None else SIGNED

    @property
    def span(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.limit is None else (-(self.limit or 1.0), self.limit or 1.0)

    def panel(self, t: Translator, row: int = 0) -> Panel:
        blocked, leaking, marked = (self._cells(x) for x in (self.blocked, self.leaking, self.marked))
        concealed = self._cells(None if self.concealed is None else self.concealed[:, None])
        blocked, leaking = blocked & ~concealed, leaking & ~concealed
        empty = blocked & ~leaking
        z = np.where(empty | concealed | ~np.isfinite(self.values), np.nan, self.values)
        fits = max(z.shape) <= MOST_NUMBERS

        def text(i: int, j: int) -> str:
            if concealed[i, j]:
                return "?"
            return "" if empty[i, j] and not self.write_blocked else self.write(self.values[i, j])

        spoken = range(len(z)) if fits else [row]  # of a large table, the chosen row
        texts = [[text(i, j) for j in range(z.shape[1])] for i in spoken]
        traces = [
            self._colours(z, gap=2 if fits else 0),
            _patches(empty, fillpattern=_hatch(NEUTRAL, 0.55)),
            _patches(leaking, fillpattern=_hatch(ALERT, 0.5)),
            _patches(concealed, fillcolor="rgba(138,143,152,0.2)"),
            _patches(marked, fill="none", line={"color": ALERT, "width": 3}),
            self._numbers(z, texts) if fits else None,
        ]
        word = t("plot.blocked")
        cells = [
            [
                f"{i} · {label(self.rows[i])}",
                *(f"{x} {word}".strip() if blocked[i, j] else x for j, x in enumerate(xs)),
            ]
            for i, xs in zip(spoken, texts, strict=True)
        ]
        numbers = {name: np.where(concealed, np.nan, x) for name, x in self.hover_numbers.items()}
        return {
            "title": self.title,
            "figure": {
                "data": [trace for trace in traces if trace],
                "layout": {
                    "xaxis": _axis(self.columns, self.x_title, side="top", range=[-0.5, z.shape[1] - 0.5]),
                    "yaxis": _axis(self.rows, self.y_title, range=[len(z) - 0.5, -0.5]),
                    "showlegend": False,
                },
            },
            "grid": {"rows": [label(x) for x in self.rows], "columns": [label(x) for x in self.columns]},
            "hover": {
                "texts": self.hover,
                "blocked": binary(blocked),
                "concealed": [] if self.concealed is None else np.flatnonzero(self.concealed).tolist(),
                "numbers": {name: binary(x) for name, x in numbers.items()},
            },
            "legend": render(
                "legend.html",
                t=t,
                plot=self,
                blocked=empty.any(),
                leaking=leaking.any(),
                marked=marked.any(),
            ),
            "table": table(["", *map(label, self.columns)], cells, f"{self.title} {self.name}".strip()),
        }

    def _cells(self, chosen: Mask | None) -> Mask:
        return np.broadcast_to(False if chosen is None else chosen, self.values.shape)

    def _colours(self, z: Floats, gap: int) -> dict[str, Any]:
        low, high = self.span
        return {
            "type": "heatmap",
            "z": binary(z),
            "zmin": low,
            "zmax": high,
            "colorscale": self.scale.plotly,
            "showscale": False,
            "xgap": gap,
            "ygap": gap,
        }

    def _numbers(self, z: Floats, texts: list[list[str]]) -> dict[str, Any]:
        """A layer of its own, so that the numbers lie on top of the hatching."""
        low, high = self.span
        ink = np.where(self.scale.is_dark(z / high if low == 0 else z / high / 2 + 0.5), "#fff", "#000")
        i, j = np.nonzero(np.array(texts) != "")  # Plotly never refills a point that it once drew empty
        return {
            "type": "scatter",
            "name": "numbers",
            "mode": "text",
            "x": j.tolist(),
            "y": i.tolist(),
            "text": [text for row in texts for text in row if text],
            "textfont": {"color": np.where(np.isnan(z), NEUTRAL, ink)[i, j].tolist()},
        }


def weights_heatmap(
    weights: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    t: Translator,
    allowed: Mask | None = None,
    title: str = "",
) -> Heatmap:
    blocked = np.zeros(weights.shape, dtype=bool) if allowed is None else ~allowed
    plot = Heatmap(weights, rows, columns, t("stage.weights.name"), title, t("plot.query"), t("plot.key"))
    return replace(plot, blocked=blocked & ~np.isnan(weights), leaking=blocked & (weights > 0))


def sentence_heatmap(sentence: Sentence, trace: Trace, t: Translator, title: str = "") -> Heatmap:
    return weights_heatmap(trace.weights, sentence.queries, sentence.tokens, t, trace.allowed, title)


def mask_heatmap(
    allowed: Mask, rows: Sequence[str], columns: Sequence[str], t: Translator, title: str = ""
) -> Heatmap:
    plot = Heatmap(
        allowed.astype(float), rows, columns, t("stage.mask.name"), title, t("plot.query"), t("plot.key")
    )
    return replace(plot, blocked=~allowed, limit=SOFT, write=short, write_blocked=True, colour_key=False)


def magnitude(*tables: Floats) -> float:
    """The limit that puts these tables on one diverging scale."""
    return max(float(np.abs(x).max(initial=0, where=np.isfinite(x))) for x in tables)


def binary(array: Floats | Mask) -> dict[str, str]:
    """Plotly's typed-array form. Half the bytes will do where float32 still shows three true decimals."""
    if array.dtype == np.bool_:
        kind = "u1"
    else:
        kind = (
            "f4"
            if array.size > MOST_NUMBERS**2 and magnitude(array.astype(float, copy=False)) < 1e3
            else "f8"
        )
    data = base64.b64encode(array.astype(f"<{kind}", order="C").tobytes()).decode()
    return {"dtype": kind, "bdata": data, "shape": ",".join(map(str, array.shape))}


def _axis(tokens: Sequence[str], title: str, **placement: object) -> dict[str, Any]:
    """Positions, not categories: Plotly would merge repeated tokens and misread number-like ones."""
    step = math.ceil(len(tokens) / MOST_TICKS)
    ticks = range(0, len(tokens), step)
    return {
        "tickvals": list(ticks),
        "ticktext": [
            for_plotly(label(tokens[i]) if step == 1 else f"{i} {label(tokens[i], 12)}") for i in ticks
        ],
        "title": {"text": for_plotly(title)},
        "ticks": "",
        "ticklabelstandoff": 5,
        "ticklabeloverflow": "allow",  # fit.js leaves room, and measuring each label takes half of a redraw
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
        **placement,
    }


def _hatch(colour: str, opacity: float) -> dict[str, Any]:
    clear = "rgba(0,0,0,0)"
    return {
        "shape": "/",
        "size": 9,
        "solidity": 0.16,
        "fgcolor": colour,
        "fgopacity": opacity,
        "bgcolor": clear,
    }


def _patches(cells: Mask, **style: object) -> dict[str, Any] | None:
    """One trace that covers the chosen cells with as few rectangles as is easy."""
    if not cells.any():
        return None
    edges = np.argwhere(np.diff(cells, axis=1, prepend=False, append=False))  # where runs start and stop
    tops: dict[tuple[int, int, int], int] = {}  # (left, right, bottom) -> top
    for i, left, _, right in edges.reshape(-1, 4).tolist():
        tops[left, right, i + 1] = tops.pop((left, right, i), i)  # grow the rectangle above, if it matches
    x: list[float | None] = []
    y: list[float | None] = []
    for (left, right, bottom), top in tops.items():
        x += [left - 0.5, right - 0.5, right - 0.5, left - 0.5, left - 0.5, None]
        y += [top - 0.5, top - 0.5, bottom - 0.5, bottom - 0.5, top - 0.5, None]
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "fill": "toself",
        "line": {"width": 0},
        **style,
    }
