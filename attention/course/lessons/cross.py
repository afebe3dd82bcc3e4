"""Cross-attention: queries from one sentence, keys and values from another, and where that sits.

The vectors are constructed: words that mean the same share one.
"""

from dataclasses import dataclass, replace

import numpy as np

from attention import masks
from attention.base.arrays import Mask
from attention.base.text import percent, render
from attention.course.lessons.lesson import (
    Lesson,
    constructed,
    controls,
    links,
    one_head,
    tagged,
)
from attention.course.lessons.tiny.grammar import START
from attention.layer import Layer, multi_head
from attention.render.blocks import Shown
from attention.render.drawings import alignment
from attention.render.heatmap import sentence_heatmap
from attention.sentence.settings import Settings
from attention.sentence.typed import Typed

PLACES = ("encoder", "decoder", "cross")
PADS = 2
PAD = "<pad>"
GAIN = 6  # long queries make sharp rows


@dataclass(frozen=True)
class Translation:
    source: tuple[str, ...]
    target: tuple[str, ...]
    needs: tuple[int, ...]  # for each word of the target, the position of the source word that it translates

    def padded(self, count: int) -> "Translation":
        return Translation((*self.source, *[PAD] * count), self.target, self.needs)

    def allowed(self, causal: bool) -> Mask:
        """Cross-attention blocks only the source's padding. The causal mask is here to be seen failing."""
        real = masks.padding([word == PAD for word in self.source])
        return real & masks.causal(len(self.target), n_keys=len(self.source)) if causal else real

    def cross_attention(self, causal: bool = False) -> Layer:
        width = len(self.source) - self.source.count(PAD)
        context = np.eye(len(self.source), width)  # (m, width)  one column for each meaning; padding has none
        x = context[list(self.needs)]  # (n, width)
        w = np.eye(width)
        return multi_head(x, GAIN * w, w, w, context=context, allowed=self.allowed(causal))


def translation(lesson: Lesson) -> Translation:
    source = tuple(lesson.text("source").split())
    target, originals = tagged(lesson.text("target"))
    return Translation(source, target, tuple(source.index(word) for word in originals))


def crossing_words(lesson: Lesson) -> list[Shown]:
    pair = translation(lesson)
    names = {"none": lesson.text("no-mask"), "causal": lesson.text("causal-mask")}
    mask, choice = lesson.choice("mask", names, labelled=False)
    sentence = one_head(pair.cross_attention(), 0, pair.source, pair.target)
    trace, shape = Settings(mask).run(sentence), {"n": len(pair.target), "m": len(pair.source)}

    plot = sentence_heatmap(sentence, trace, lesson.t, lesson.text("shape", **shape))
    lines = alignment(lesson.text("lines"), pair.source, pair.target, trace.weights)
    # The first word whose source word comes later.
    i = next(i for i, needed in enumerate(pair.needs) if needed > i)
    j = pair.needs[i]
    free, masked = (percent(pair.cross_attention(on).heads.weights[0, i, j]) for on in (False, True))
    words = {"word": pair.target[i], "needed": pair.source[j]}
    return [
        lesson.introduce(source=" ".join(pair.source), target=" ".join(pair.target)),
        lesson.predict(2),
        controls(choice),
        lesson.plots(replace(plot, y_title=lesson.text("writing")), lines, height=260),
        lesson.note("constructed"),
        lesson.answer("answer", free=free, masked=masked, row=i, column=j, **shape, **words),
        links(lesson.explore(sentence, mask=mask, row=i)),
    ]


def three_places(lesson: Lesson) -> list[Shown]:
    pair = translation(lesson).padded(PADS)
    names = dict(zip(PLACES, lesson.lines("places"), strict=True))
    place, choice = lesson.choice("place", names, labelled=False)

    so_far = (START, *pair.target[:-1])  # row i writes word i of the target
    nearby = Typed("", "nearby")
    sentences = {
        "encoder": constructed(pair.source, *nearby.matrices(pair.source)),
        "decoder": constructed(so_far, *nearby.matrices(so_far)),
        "cross": one_head(pair.cross_attention(), 0, pair.source, pair.target),
    }
    sentence, mask = sentences[place], "causal" if place == "decoder" else "none"
    plot = sentence_heatmap(sentence, Settings(mask).run(sentence), lesson.t, lesson.text(place))
    if place == "cross":
        plot = replace(plot, y_title=lesson.text("writing"))
    diagram = render("transformer.html", text=lesson.text, names=names, chosen=place)
    return [
        lesson.introduce("intro-places"),
        lesson.predict(0, "predict-places"),
        controls(choice),
        lesson.plots(plot, side=diagram, height=270),
        lesson.note("constructed-places"),
        lesson.answer("answer-places", n=len(pair.target), m=len(pair.source), pads=PADS),
        links(lesson.explore(sentence, mask=mask)),
    ]


PARTS = (crossing_words, three_places)
