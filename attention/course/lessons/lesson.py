"""What an experiment is given: its lesson's words, its controls, and the blocks that most experiments use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.i18n import Translator, in_every_language
from attention.base.text import short, table, writer
from attention.course.screen import Visit
from attention.layer import Layer
from attention.render.blocks import (
    Button,
    Choice,
    Code,
    Fold,
    Group,
    Link,
    Plots,
    Prediction,
    Shown,
    Switch,
    Text,
    row,
)
from attention.render.heatmap import Heatmap, Panel, magnitude, weights_heatmap
from attention.render.typeset import line, paragraphs
from attention.sentence.links import data_origin
from attention.sentence.sentence import Sentence
from attention.sentence.settings import SWITCH, spell

T = TypeVar("T")
# One position of a slider; given as a text, a number keeps one spelling in links.
Value = TypeVar("Value", int, str)
SOFT = 1.8  # a colour scale this much too wide stays pale, so that red outlines show on it


@dataclass(frozen=True)
class Lesson:
    id: str
    visit: Visit
    present: bool = False
    done: Shown = None  # the block that ticks this experiment off when its answer is opened
    stop: str = ""  # the experiment's name on the path; empty on a slide, where no progress counts
    changed: dict[str, str] = field(default_factory=dict)  # the controls that are not at their defaults

    @property
    def t(self) -> Translator:
        return self.visit.t

    def text(self, section: str, /, **numbers: object) -> str:
        return self.t(f"lesson.{self.id}.{section}", **numbers)

    def lines(self, section: str, /, **numbers: object) -> list[str]:
        return self.text(section, **numbers).split("\n")

    def introduce(self, section: str = "intro", /, **numbers: object) -> Shown:
        """An opening paragraph.

        It is left out on a projector, where the teacher says it and the plots need the room.
        """
        return None if self.present else paragraphs(self.text(section, **numbers))

    def predict(self, right: int, section: str = "predict", /, **numbers: object) -> Prediction:
        """The question, which covers every block after it. `right` counts its choices from 0.

        They are in the section with "choices" for "predict", one a line: the choice, " | " and the reply.
        """
        t, lines = self.t, self.lines(section.replace("predict", "choices"), **numbers)
        question = line(f"**{t('learn.predict')}** {self.text(section, **numbers)}")
        choices = [[line(part) for part in text.split(" | ")] for text in lines]
        words = {key: t(f"predict.{key}") for key in ("label", "right", "wrong", "reveal", "skip", "off")}
        return Prediction(question, choices, right, words, self.stop)

    def note(self, section: str, /, **numbers: object) -> Text:
        return paragraphs(self.text(section, **numbers), "note")

    def answer(self, *sections: str, **numbers: object) -> Fold:
        """The answer, with a paragraph for each section.

        It starts closed, or there would be nothing to predict.
        """
        text = "\n\n".join(self.text(section, **numbers) for section in sections)
        return Fold("answer", self.t("learn.answer"), [paragraphs(text), None if self.present else self.done])

    def code(self, source: str) -> Shown:
        """A fold with source code. It is left out on a projector, which has no room for it."""
        return None if self.present else Fold("code", self.t("learn.code"), [Code(source)])

    def read(self, name: str, values: Sequence[T], default: T) -> T:
        value = self.visit.read(name, values, default)
        if value != default:
            self.changed[name] = spell(value)
        return value

    def choice(
        self, name: str, options: Mapping[T, str], default: T | None = None, label: str = "", **style: Any
    ) -> tuple[T, Choice[T]]:
        """The chosen value, and its control. The label defaults to the lesson's section called `name`."""
        value = self.read(name, list(options), next(iter(options)) if default is None else default)
        return value, Choice(name, label or self.text(name), options, value, **style)

    def slider(
        self, name: str, stops: Sequence[Value], default: Value, label: str = ""
    ) -> tuple[Value, Shown]:
        return self.choice(name, {x: short(float(x)) for x in stops}, default, label, style="slider")

    def switch(self, name: str) -> tuple[bool, Switch]:
        """A switch that starts on, and its value. Its label is the lesson's section called `name`."""
        value = self.read(name, SWITCH, True)
        return value, Switch(name, self.text(name), value)

    def another(self, name: str, count: int, resets: Sequence[str] = ()) -> tuple[int, Button]:
        """A number below `count`, and a button that steps through those numbers.

        Its label may show `{number}`.
        """
        value = self.read(name, range(count), 0)
        return value, Button(name, self.text(name, number=value), value, count - 1, wraps=True, resets=resets)

    def plots(self, *plots: Heatmap | Panel, height: int, side: str = "") -> Plots:
        """Plots side by side. Their titles are Markdown."""
        panels = []
        for plot in plots:
            panel = plot.panel(self.t) if isinstance(plot, Heatmap) else plot
            heading, toned = line(panel["title"]), panel.get("xTitle") == self.t("plot.key")
            panels.append(panel | {"title": heading.striptags(), "heading": heading, "toned": toned})
        return Plots(panels, height, side)

    def matrix(self, values: Floats, rows: Sequence[str], title: str, **style: Any) -> Heatmap:
        """Any table of numbers, with its columns counted from 0."""
        columns = [str(column) for column in range(values.shape[1])]
        limit, write = SOFT * magnitude(values), writer(values.ravel())
        plot = Heatmap(values, rows, columns, "", title, limit=limit, write=write, colour_key=False)
        return replace(plot, **style)

    def scores(self, values: Floats, tokens: Sequence[str], title: str, **style: Any) -> Heatmap:
        axes = {"y_title": self.t("plot.query"), "x_title": self.t("plot.key")}
        return self.matrix(values, tokens, title, columns=tokens, **axes, **style)

    def weights(
        self, values: Floats, tokens: Sequence[str], title: str, allowed: Mask | None = None, **style: Any
    ) -> Heatmap:
        return replace(weights_heatmap(values, tokens, tokens, self.t, allowed, title), **style)

    def explore(self, what: Sentence | Mapping[str, str], label: str = "", **view: object) -> Link:
        """A link to a sentence, or to the one that these parameters name, with some of Explore's settings."""
        origin = data_origin(what) if isinstance(what, Sentence) else what
        settings = {name: spell(value) for name, value in view.items()}
        present = {"present": "1"} if self.present else {}
        return Link(f"{label or self.t('learn.explore')} →", "explore", {**origin, **settings, **present})

    def explore_one(self, name: str, sentence: Sentence, **view: object) -> Link:
        return self.explore(sentence, self.t("learn.explore_one", name=name), **view)


def controls(*blocks: Shown) -> Group:
    """A row of controls. On a phone it stays in view while the plots scroll."""
    return row(*blocks, name="controls")


def links(*blocks: Link) -> Group:
    """A row of links. On a slide it shares a line with the answer's heading."""
    return row(*blocks, name="links")


def typeset_table(header: Sequence[str], rows: Sequence[Sequence[str]], caption: str = "") -> str:
    """An HTML table whose cells are Markdown."""
    return table([line(x) for x in header], [[line(x) for x in cells] for cells in rows], line(caption))


def tagged(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words and the tags of "cats/noun sleep/verb". Tags let each language keep its own word order."""
    words, tags = zip(*(item.split("/") for item in text.split()), strict=True)
    return words, tags


def constructed(
    tokens: Sequence[str], q: Floats, k: Floats, v: Floats, queries: Sequence[str] | None = None
) -> Sentence:
    q, k, v = (x.round(12) + 0.0 for x in (q, k, v))  # 1e-17 and −0 become 0
    query_tokens = None if queries is None else tuple(queries)
    return Sentence(tuple(tokens), q, k, v, query_tokens, source=in_every_language("learn.source"))


def one_head(
    layer: Layer, head: int, tokens: Sequence[str], queries: Sequence[str] | None = None
) -> Sentence:
    shared = head // (len(layer.q) // len(layer.k))
    return constructed(tokens, layer.q[head], layer.k[shared], layer.v[shared], queries)


def only_row(index: int, rows: int) -> Mask:
    return np.arange(rows)[:, None] == index


def vector(values: Floats) -> str:
    return "[" + ",\N{NO-BREAK SPACE}".join(short(x) for x in values) + "]"
