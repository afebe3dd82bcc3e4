"""Padding: a batch needs one length, so some keys must be ignored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attention import masks
from attention.base.arrays import Mask
from attention.base.text import percent
from attention.core import Trace, attend
from attention.course.lessons.lesson import Lesson, controls, links
from attention.render.blocks import Shown
from attention.render.heatmap import mask_heatmap
from attention.sentence.sentence import Sentence
from attention.sentence.settings import Settings
from attention.sentence.typed import Typed


@dataclass(frozen=True, eq=False)
class Batch:
    sentences: list[Sentence]  # padded to one length
    causal: Mask  # (n, n)
    padding: Mask  # (batch, 1, n)
    trace: Trace  # (batch, n, n), under both masks

    @property
    def empty_rows(self) -> Mask:
        return np.logical_not(self.trace.allowed.any(axis=-1))


def padded_batch(texts: Sequence[str], left: bool) -> Batch:
    lengths = [len(Typed(text).sentence().tokens) for text in texts]
    pads = [" <pad> " * (max(lengths) - length) for length in lengths]
    sentences = [Typed(pad + x if left else x + pad).sentence() for x, pad in zip(texts, pads, strict=True)]
    q, k, v = (np.stack([getattr(s, name) for s in sentences]) for name in "qkv")  # (batch, n, d)
    causal, padding = masks.causal(max(lengths)), masks.padding([s.is_pad for s in sentences])
    return Batch(sentences, causal, padding, attend(q, k, v, causal & padding))


def pad_a_batch(lesson: Lesson) -> list[Shown]:
    t, texts = lesson.t, lesson.lines("sentences")
    side, sides = lesson.choice("side", {side: lesson.text(side) for side in ("right", "left")})
    batch = padded_batch(texts, left=side == "left")
    chosen, sentences = lesson.choice("batch", {i: " ".join(s.tokens) for i, s in enumerate(batch.sentences)})
    tokens, allowed = batch.sentences[chosen].tokens, batch.trace.allowed[chosen]

    padding = np.broadcast_to(batch.padding[chosen], allowed.shape)
    three = {"causal": batch.causal, "padding": padding, "combined": allowed}
    plots = [mask_heatmap(mask, tokens, tokens, t, lesson.text(name)) for name, mask in three.items()]
    weights = lesson.weights(batch.trace.weights[chosen], tokens, t("stage.weights.name"), allowed)

    shortest = padded_batch(texts, left=True).sentences[0]
    on_the_future = Settings("causal", fill="-1e9").run(shortest).weights[0, 1:].sum()
    return [
        lesson.predict(1),
        controls(sides, sentences),
        lesson.plots(*plots, weights, height=260),
        lesson.note("empty-rows", count=batch.empty_rows[chosen].sum()),
        lesson.answer("answer", pads=sum(shortest.is_pad), leak=percent(on_the_future)),
        links(lesson.explore({"text": " ".join(tokens)}, mask="causal")),
    ]


PARTS = (pad_a_batch,)
