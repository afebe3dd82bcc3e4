"""Several heads: their jobs and columns, the join and W_O, the bad reshape, and shared K and V."""

from collections.abc import Sequence

import numpy as np

from attention import masks
from attention.base.arrays import Floats, Mask
from attention.base.text import number, percent
from attention.course.lessons.lesson import SOFT, Lesson, controls, links, one_head
from attention.layer import Layer, attend_heads, join_heads, multi_head, split_heads
from attention.render.blocks import Code, Group, Shown
from attention.render.heatmap import Heatmap

N, HEADS, D = 5, 2, 2
ANIMAL = 1  # the position of the sentence's animal
STEP = 2 * np.pi / N  # the positions stand evenly round a circle
GAIN = 6  # long queries make sharp rows
CAUSAL = masks.causal(N)
QUERY_HEADS = 4  # the number of heads in the experiment on sharing
KV_HEADS = (4, 2, 1)

RIGHT_SPLIT = "q = q.reshape(n, heads, d).swapaxes(0, 1)"
RIGHT_JOIN = "joined = out.swapaxes(0, 1).reshape(n, heads * d)"
RESHAPES = {  # The split and the join. The key says which of them, if either, lacks its swap of axes.
    "right": (RIGHT_SPLIT, RIGHT_JOIN),
    "split": ("q = q.reshape(heads, n, d)", RIGHT_JOIN),
    "join": (RIGHT_SPLIT, "joined = out.reshape(n, heads * d)"),
}


def turn(steps: int) -> Floats:
    """The matrix that carries a position so many steps round the circle."""
    cos, sin = np.cos(steps * STEP), np.sin(steps * STEP)
    return np.array([[cos, sin], [-sin, cos]])


# Two columns of X say where a token stands, and two whether it is the animal or not.
X = np.array([[np.cos(i * STEP), np.sin(i * STEP), i == ANIMAL, i != ANIMAL] for i in range(N)])  # (5, 4)
POSITION, KIND = np.hsplit(np.eye(4), 2)  # (4, 2) each: X @ POSITION picks the first two columns
ASK_FOR_ANIMAL = np.array([[1, 0], [1, 0]])  # whatever a token is, its query points at the animal's key

# Head 0 asks for the position before its own; head 1 for the animal.
W_Q = GAIN * np.hstack([POSITION @ turn(-1), KIND @ ASK_FOR_ANIMAL])  # (4, heads × d)
W_K = W_V = np.hstack([POSITION, KIND])
W_O = np.array([[1.0, 0, 1, 0], [0, 1, 0, -1], [1, 0, 0, 1], [0, -1, 1, 0]])


def two_heads() -> Layer:
    return multi_head(X, W_Q, W_K, W_V, W_O, heads=HEADS, allowed=CAUSAL)


def columns_of(head: int) -> Mask:
    return np.arange(HEADS * D) // D == head


def switched_off(head: int | None) -> tuple[Floats, Floats]:
    """The joined heads and the layer's output, with one head's output replaced by zeros."""
    joined = two_heads().joined
    if head is not None:
        joined = np.where(columns_of(head), 0, joined)
    return joined, joined @ W_O


def reshaped(x: Floats, reshape: str) -> Layer:
    """The same layer under the same correct mask, with one of the two well-known slips."""
    projected = (x @ W_Q, x @ W_K, x @ W_V)  # (n, heads × d) each
    q, k, v = (a.reshape(HEADS, N, D) if reshape == "split" else split_heads(a, HEADS) for a in projected)
    trace = attend_heads(q, k, v, CAUSAL)
    joined = trace.output.reshape(N, HEADS * D) if reshape == "join" else join_heads(trace.output)
    return Layer(q, k, v, trace, joined, joined @ W_O)


def influence(reshape: str) -> Floats:
    """How far output i moves when 1 is added to every entry of token j.

    Only outputs are compared, so a leak shows even under a right mask.
    """
    before = reshaped(X, reshape).output
    moves = [reshaped(X + nudge[:, None], reshape).output - before for nudge in np.eye(N)]
    return np.linalg.norm(moves, axis=-1).T  # (i, j)


def sharing(kv_heads: int) -> Layer:
    """A layer in which head h looks h words back.

    Each K encodes the positions differently, and its queries match it.
    """
    group = QUERY_HEADS // kv_heads
    w_q = GAIN * np.hstack([POSITION @ turn(head // group - head) for head in range(QUERY_HEADS)])
    w_k = np.hstack([POSITION @ turn(shared) for shared in range(kv_heads)])
    w_v = np.hstack([KIND @ turn(shared) for shared in range(kv_heads)])
    return multi_head(X, w_q, w_k, w_v, heads=QUERY_HEADS, kv_heads=kv_heads, allowed=CAUSAL)


def cache_size(layer: Layer) -> int:
    return layer.k.size + layer.v.size


def each_head(lesson: Lesson, layer: Layer, tokens: Sequence[str]) -> list[Heatmap]:
    tables = enumerate(layer.heads.weights)
    return [lesson.weights(weights, tokens, lesson.text("head", head=h), CAUSAL) for h, weights in tables]


def explore_heads(lesson: Lesson, layer: Layer, tokens: Sequence[str]) -> Group:
    heads = {lesson.text("head", head=h): one_head(layer, h, tokens) for h in range(len(layer.q))}
    return links(*(lesson.explore_one(name, head, mask="causal", row=N - 1) for name, head in heads.items()))


def two_jobs(lesson: Lesson) -> list[Shown]:
    tokens, layer = lesson.text("sentence").split(), two_heads()
    name, matrix = lesson.choice("matrix", {name: name for name in "QKV"})
    head, owner = lesson.choice("owner", {head: lesson.text("head", head=head) for head in range(HEADS)})

    owned = {"marked": columns_of(head), "mark_means": lesson.text("owned", head=head)}
    whole = lesson.matrix(join_heads(getattr(layer, name.lower())), tokens, f"{name} = X × W_{name}", **owned)
    before, animal = layer.heads.weights[0, -1, -2], layer.heads.weights[1, -1, ANIMAL]
    words = {"last": tokens[-1], "before": tokens[-2], "animal": tokens[ANIMAL]}
    return [
        lesson.introduce(),
        lesson.predict(2),
        controls(matrix, owner),
        lesson.plots(whole, *each_head(lesson, layer, tokens), height=250),
        lesson.note("constructed"),
        lesson.answer("answer", on_before=percent(before), on_animal=percent(animal), **words),
        explore_heads(lesson, layer, tokens),
    ]


def join_and_mix(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    names = {-1: lesson.text("both")} | {head: lesson.text("off", head=head) for head in range(HEADS)}
    off, choice = lesson.choice("off", names, label=lesson.text("switch"), labelled=False)
    joined, output = switched_off(off if off in range(HEADS) else None)

    columns = [f"{c} ({lesson.text('head', head=c // D)})" for c in range(len(W_O))]
    plots = (
        lesson.matrix(joined, tokens, lesson.text("joined"), write=number),
        lesson.matrix(W_O, columns, "W_O"),
        lesson.matrix(output, tokens, lesson.text("output")),
    )
    head = max(off, 0)  # before the student has switched one off, answer for the first
    changes = np.abs(np.subtract(switched_off(head), switched_off(None)))  # (2, n, width)
    in_joined, in_output = (changes > 1e-9).any(axis=1).sum(axis=1)
    return [
        lesson.introduce("intro-join"),
        lesson.predict(1, "predict-join"),
        controls(choice),
        lesson.plots(*plots, height=210),
        lesson.note("constructed"),
        lesson.answer("answer-join", head=head, joined=in_joined, output=in_output, width=len(W_O)),
        explore_heads(lesson, two_heads(), tokens),
    ]


def bad_reshape(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    names = dict(zip(RESHAPES, lesson.lines("reshapes"), strict=True))
    reshape, choice = lesson.choice("code", names, labelled=False)
    split, join = RESHAPES[reshape]

    layer, moves = reshaped(X, reshape), {name: influence(name) for name in RESHAPES}
    leaks = ~CAUSAL & (moves[reshape] > 0)
    measured = Heatmap(
        moves[reshape],
        tokens,
        tokens,
        lesson.text("distance"),
        lesson.text("influence"),
        lesson.text("moved"),
        lesson.text("changed"),
        limit=SOFT * float(moves[reshape].max()),
        blocked=~CAUSAL & ~leaks,
        marked=leaks,
        mark_means=lesson.text("leak"),
        colour_key=False,
    )
    # After a bad split, a row is no longer one word.
    rows = [str(i) for i in range(N)] if reshape == "split" else tokens
    counts = {name: np.count_nonzero(table[~CAUSAL]) for name, table in moves.items()}
    middle = tokens[N // HEADS]  # where a straight reshape starts head 1
    return [
        lesson.predict(2, "predict-reshape"),
        controls(choice),
        Code(f"{split}  # {lesson.text('same-for')}\n{join}"),
        lesson.plots(measured, *each_head(lesson, layer, rows), height=240),
        lesson.note("method"),
        lesson.answer("answer-reshape", future=np.sum(~CAUSAL), middle=middle, **counts),
        explore_heads(lesson, layer, rows),
    ]


def share_keys(lesson: Lesson) -> list[Shown]:
    tokens = lesson.text("sentence").split()
    kv_heads, choice = lesson.choice("kv-heads", {count: str(count) for count in KV_HEADS})
    layer = sharing(kv_heads)
    sizes = {"size": cache_size(layer), "full": cache_size(sharing(QUERY_HEADS))}

    cache = join_heads(np.concatenate([layer.k, layer.v], axis=-1))  # (n, kv_heads × 2d)
    columns = [f"{name}{shared}" for shared in range(kv_heads) for name in "KV" for _ in range(D)]
    plots = []
    for head, weights in enumerate(layer.heads.weights):
        title = lesson.text("uses", head=head, shared=head // (QUERY_HEADS // kv_heads))
        plots.append(lesson.weights(weights, tokens, title, CAUSAL, x_title="", y_title="", legend=False))
    return [
        lesson.introduce("intro-share"),
        lesson.predict(0, "predict-share"),
        controls(choice),
        lesson.plots(
            lesson.matrix(cache, tokens, lesson.text("cache", **sizes), columns=columns), height=130
        ),
        lesson.plots(*plots, height=160),
        lesson.note("constructed-share"),
        lesson.answer("answer-share", least=cache_size(sharing(1)), kv_heads=kv_heads, n=N, d=D, **sizes),
        explore_heads(lesson, layer, tokens),
    ]


PARTS = (two_jobs, join_and_mix, bad_reshape, share_keys)
