"""A table of numbers for a lesson or an exercise, as web/board/plots.js draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.i18n import Translator
from attention.base.text import label, number, short
from attention.core import Trace
from attention.render.tables import table
from attention.sentence.sentence import Sentence

Panel = dict[str, Any]  # a heatmap, a chart from charts.py or a drawing from drawings.py

MOST_NUMBERS = 16  # rows or columns; beyond this, numbers do not fit in the cells
SOFT = 3  # a mask's 1 takes a third of this scale, which gives a soft colour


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
    colour_key: bool = True
    legend: bool = True

    def panel(self, t: Translator, row: int = 0) -> Panel:
        """The data that plots.js draws. Of a large table, screen readers get only `row`."""
        cells = {"blocked": self.blocked, "leaking": self.leaking, "marked": self.marked}
        fits = max(self.values.shape) <= MOST_NUMBERS
        return {
            "values": table(self.values),
            "texts": [[self.write(x) for x in line] for line in self.values] if fits else None,
            "rows": [label(token) for token in self.rows],
            "columns": [label(token) for token in self.columns],
            "name": self.name,
            "title": self.title,
            "xTitle": self.x_title,
            "yTitle": self.y_title,
            "limit": None if self.limit is None else float(self.limit),
            **{
                name: table(np.broadcast_to(False if x is None else x, self.values.shape))
                for name, x in cells.items()
            },
            "markMeans": self.mark_means,
            "writeBlocked": self.write_blocked,
            "colourKey": self.colour_key,
            "legend": self.legend,
            "row": row,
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
