"""Word order: attention alone is blind to it; sinusoids and RoPE tell it in two different ways."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from attention import masks, positions
from attention.base.arrays import Floats
from attention.base.text import number, short, table
from attention.course.lessons.lesson import SOFT, Lesson, controls, links, one_head
from attention.layer import Layer, attend_heads, join_heads, split_heads
from attention.render.blocks import Shown
from attention.render.drawings import Plane
from attention.render.heatmap import Heatmap, magnitude

X = np.array([[1.0, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0]])  # a subject, a verb and an object
W_Q = np.array([[0.0, 1, 0, 1], [1, 0, 2, 0], [0, 1, 0, 0], [1, 0, 0, 0]])
W_K = W_V = np.eye(4)
N, WIDTH = X.shape
IN_ORDER = (0, 1, 2)
SHUFFLES = ((2, 1, 0), (1, 2, 0), (0, 2, 1), (2, 0, 1), (1, 0, 2))
OFFSETS = range(21)
SOME_WAY = 5  # before the student has slid the sentence, the answer is for this offset
NOISE = 1e-9  # a smaller difference is only floating-point rounding

Signal = Literal["none", "sinusoids", "rope", "causal"]  # what tells the head about order
SIGNALS: tuple[Signal, ...] = ("none", "sinusoids", "rope", "causal")


def waves(offset: int) -> Floats:
    """The sinusoids for a sentence that starts at this position."""
    return positions.sinusoids(offset + N, WIDTH)[offset:]


def head(signal: Signal, order: Sequence[int] = IN_ORDER, offset: int = 0) -> Layer:
    x = X[list(order)]
    if signal == "sinusoids":
        x = x + waves(offset)
    q, k, v = (split_heads(x @ w, 1) for w in (W_Q, W_K, W_V))
    if signal == "rope":
        q, k = positions.rotate(q, offset=offset), positions.rotate(k, offset=offset)
    trace = attend_heads(q, k, v, masks.causal(N) if signal == "causal" else None)
    output = join_heads(trace.output)
    return Layer(q, k, v, trace, output, output)


def moves_when_shuffled(signal: Signal, order: Sequence[int]) -> Floats:
    """How far each word's output moves, following the word to its new place."""
    put_back = head(signal, order).output[np.argsort(order)]
    moves = np.linalg.norm(put_back - head(signal).output, axis=1)
    return np.where(moves < NOISE, 0, moves)


def change_when_slid(signal: Signal, offset: int) -> float:
    """The largest change in any printed score, when the sentence starts at `offset` instead of 0."""
    first, slid = (head(signal, offset=start).heads.scores.round(2) for start in (0, offset))
    return float(np.abs(slid - first).max())


def degrees_between(a: Floats, b: Floats) -> float:
    cosine = a @ b / (np.linalg.norm(a) * np.linalg.norm(b))
    return float(np.degrees(np.arccos(cosine)))


def before_and_after(lesson: Lesson, signal: Signal, offset: int) -> list[Heatmap]:
    tokens = lesson.text("sentence").split()
    first, slid = (head(signal, offset=start).heads.scores[0] for start in (0, offset))
    limit = SOFT * magnitude(first, slid)
    return [
        lesson.scores(first, tokens, lesson.text("scores-first"), limit=limit),
        lesson.scores(slid, tokens, lesson.text("scores-slid", offset=offset), limit=limit),
    ]


def shuffle(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    signal, choice = lesson.choice("signal", dict(zip(SIGNALS, lesson.lines("signals"), strict=True)))
    turn, again = lesson.another("shuffle", len(SHUFFLES))
    shuffled, mask = SHUFFLES[turn], "causal" if signal == "causal" else "none"

    plots, ways_out = [], []
    for order in (IN_ORDER, shuffled):
        layer, words = head(signal, order), [tokens[i] for i in order]
        plots.append(lesson.weights(layer.heads.weights[0], words, " ".join(words), layer.heads.allowed[0]))
        ways_out.append(lesson.explore_one(" ".join(words), one_head(layer, 0, words), mask=mask))
    moves = {name: moves_when_shuffled(name, shuffled) for name in SIGNALS}
    rows = [[token, short(move)] for token, move in zip(tokens, moves[signal], strict=True)]
    return [
        lesson.predict(1, first=plots[0].title, second=plots[1].title),
        controls(choice, again),
        lesson.plots(*plots, side=table([], rows, lesson.text("moved")), height=230),
        lesson.note("constructed"),
        lesson.answer("answer", n=N, **{name: np.count_nonzero(x) for name, x in moves.items()}),
        links(*ways_out),
    ]


def add_sinusoids(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    offset, slider = lesson.slider("offset", OFFSETS, 0)
    rows = [f"{i} · {token}" for i, token in enumerate(tokens, offset)]
    added = lesson.matrix(waves(offset), rows, lesson.text("waves"))
    slid = offset or SOME_WAY
    return [
        lesson.introduce("intro-sinusoids"),
        lesson.predict(2, "predict-sinusoids"),
        controls(slider),
        lesson.plots(added, *before_and_after(lesson, "sinusoids", offset), height=210),
        lesson.note("constructed"),
        lesson.answer("answer-sinusoids", offset=slid, change=number(change_when_slid("sinusoids", slid))),
        links(lesson.explore(one_head(head("sinusoids", offset=offset), 0, tokens), stage="scores")),
    ]


def turn_with_rope(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    offset, slider = lesson.slider("offset", OFFSETS, 0)
    layer = head("rope", offset=offset)
    q, k = layer.q[0, 1, :2], layer.k[0, 0, :2]  # the first pair of the verb's query and the subject's key
    arrows = dict(zip(lesson.lines("arrows", query=tokens[1], key=tokens[0]), (q, k), strict=True))
    across, up = lesson.lines("pair-axes")
    plane = Plane(
        lesson.text("pair"), (across, up), (-2.4, 2.4), {}, arrows, ("plain", "q", "k"), arrows=True
    )
    slid = offset or SOME_WAY
    changes = {name: short(change_when_slid(name, slid)) for name in SIGNALS}
    return [
        lesson.introduce("intro-rope"),
        lesson.predict(0, "predict-rope"),
        controls(slider),
        lesson.plots(plane.panel(), *before_and_after(lesson, "rope", offset), height=260),
        lesson.note("constructed"),
        lesson.answer("answer-rope", offset=slid, angle=number(degrees_between(q, k), 0), **changes),
        links(lesson.explore(one_head(layer, 0, tokens), stage="scores", row=1)),
    ]


PARTS = (shuffle, add_sinusoids, turn_with_rope)
