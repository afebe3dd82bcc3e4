"""Points and lines, as SVG that fills any box and takes the page's colours."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from attention.base.arrays import Floats
from attention.base.text import number, render, short, table
from attention.render.heatmap import Panel

Colour = Literal["q", "k", "v", "first", "second", "plain"]
MOST_TICKS = 6


@dataclass(frozen=True, eq=False)
class Plane:
    """Vectors drawn as points in a plane. Landmarks are labelled in place, and movers in the key below."""

    title: str
    axes: tuple[str, str]
    span: tuple[float, float]  # the range of both axes, fixed so that the landmarks stay still
    landmarks: Mapping[str, Floats]
    movers: Mapping[str, Floats]
    tones: Sequence[Colour]  # the landmarks' colour, and then each mover's
    arrows: bool = False  # draw each mover as an arrow from 0
    weights: Floats | None = None  # the landmarks' weights, drawn as lines to the first mover

    def place(self, point: Floats) -> tuple[float, float]:
        """A point's position in percent, from the top left corner."""
        low, high = self.span
        x, y = 100 * (point - low) / (high - low)
        return round(x, 2), round(100 - y, 2)

    def panel(self) -> Panel:
        low, high = self.span
        pitch = math.ceil((high - low) / MOST_TICKS)
        ticks = [x for x in range(math.ceil(low), math.floor(high) + 1) if x % pitch == 0]
        corners = [self.place(point) for point in self.landmarks.values()]
        movers = [
            {
                "name": name,
                "at": self.place(point),
                "tone": tone,
                "angle": _angle(point) if self.arrows else None,
            }
            for (name, point), tone in zip(self.movers.items(), self.tones[1:], strict=True)
        ]
        weights = np.empty(0) if self.weights is None else self.weights
        drawing = render(
            "drawing.html",
            axes=self.axes,
            ticks={short(x): self.place(np.array([x, x])) for x in ticks},
            shape=corners if len(weights) else [],
            ties=[(movers[0]["at"], *tie) for tie in zip(corners, weights, strict=False)],
            marks=[(name, at, self.tones[0]) for name, at in zip(self.landmarks, corners, strict=True)],
            movers=movers,
        )
        signs = "→→" if self.arrows else "◆■"
        rows = [[name, *map(number, point)] for name, point in {**self.landmarks, **self.movers}.items()]
        return {
            "title": self.title,
            "drawing": drawing,
            "widest": 1 if self.arrows else 1.4,  # where angles matter, a unit is as long across as up
            "key": [(f"{sign} {x['name']}", x["tone"]) for x, sign in zip(movers, signs, strict=False)],
            "table": table(["", *self.axes], rows),
        }


def alignment(title: str, keys: Sequence[str], queries: Sequence[str], weights: Floats) -> Panel:
    """Keys above and queries below, joined by lines as thick as their weights."""
    above = [(100 * (j + 0.5) / len(keys), 15) for j in range(len(keys))]
    below = [(100 * (i + 0.5) / len(queries), 85) for i in range(len(queries))]
    ties = [(below[i], above[j], weights[i, j]) for i, j in np.argwhere(weights > 0)]
    marks = [(word, at, "k") for word, at in zip(keys, above, strict=True)]
    marks += [(word, at, "q") for word, at in zip(queries, below, strict=True)]
    drawing = render("drawing.html", axes=(), ticks={}, shape=[], ties=ties, marks=marks, movers=[])
    rows = [[query, *map(number, row)] for query, row in zip(queries, weights, strict=True)]
    return {"title": title, "drawing": drawing, "widest": 2.2, "key": [], "table": table(["", *keys], rows)}


def _angle(point: Floats) -> float | None:
    """A vector's angle in degrees, clockwise as in SVG. None for a vector of zeros."""
    return round(-math.degrees(math.atan2(point[1], point[0])), 1) if point.any() else None
