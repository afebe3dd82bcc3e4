"""Four things that today's models do: sinks, packed documents, latent attention and linear attention."""

import inspect
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from attention import masks
from attention.base.arrays import Floats
from attention.base.text import number, percent
from attention.core import attend
from attention.course.lessons import cost, heads
from attention.course.lessons.cost import grouped, memory
from attention.course.lessons.lesson import Lesson, controls, only_row
from attention.linear import linear_attention
from attention.render.blocks import Code, Shown, table
from attention.render.charts import bars
from attention.render.typeset import line
from attention.sentence.typed import Typed

MODEL, LAYER, HEAD = "distilbert/distilgpt2", 3, 6
RECORDING = Path(__file__).with_name("sinks.json")  # written by benchmarks/sinks.py

# The sizes of DeepSeek-V3, from its technical report (DeepSeek-AI, 2024).
NAME, LAYERS, HEADS, KEY, VALUE, LATENT, TURNED = "DeepSeek-V3", 61, 128, 192, 128, 512, 64
LENGTHS = (1024, 8192, 131_072)
CACHED = np.array([[1.0, 0], [2, 1], [0, 2]])  # (n, latent)
KEY_MAKERS = np.array([[[1.0, 0, 1], [0, 1, 1]], [[0, 2, -1], [1, 0, 1]]])  # (heads, latent, d)


@cache
def recorded() -> dict[str, dict[str, Any]]:
    """By the sentence's first word: its tokens, the head's Q, K and V, and how many heads are sinks."""
    return json.loads(RECORDING.read_bytes())


def sinks(lesson: Lesson) -> list[Shown]:
    first, choice = lesson.choice("first", {word: word for word in recorded()})
    head = recorded()[first]
    tokens, n = [token.strip() for token in head["tokens"]], len(head["tokens"])
    trace = attend(head["q"], head["k"], head["v"], masks.causal(n))
    lengths = np.linalg.norm(head["v"], axis=1)

    plot = lesson.weights(trace.weights, tokens, lesson.text("head", layer=LAYER, head=HEAD), trace.allowed)
    rows = [(token, [(x / lengths.max(), number(x, 1))]) for token, x in zip(tokens, lengths, strict=True)]
    numbers = {
        "share": percent(trace.weights[2:, 0].mean()),
        "even": percent((1 / np.arange(3, n + 1)).mean()),
    }
    numbers |= {"short": number(lengths[0], 1), "others": number(lengths[1:].mean(), 1)}
    return [
        lesson.predict(2, sentence=" ".join(tokens)),
        controls(choice),
        lesson.plots(plot, side=bars(line(lesson.text("lengths")), [], rows), height=310),
        lesson.note("recorded", model=MODEL),
        lesson.answer("answer", sinks=head["sinks"], **numbers),
    ]


def packing(lesson: Lesson) -> list[Shown]:
    first, second = lesson.lines("documents")
    tokens, start = [*first.split(), *second.split()], len(first.split())
    ids = [int(i >= start) for i in range(len(tokens))]
    causal, same = masks.causal(len(tokens)), masks.documents(ids)
    ways = {"causal": causal, "documents": causal & same}
    code = {"causal": "masks.causal(n)", "documents": f"masks.causal(n) & masks.documents({ids})"}
    way, choice = lesson.choice("mask", dict(zip(ways, lesson.lines("masks"), strict=True)), labelled=False)

    q, k, v = Typed("", "nearby").matrices(tokens)
    weights = {name: attend(q, k, v, allowed).weights for name, allowed in ways.items()}
    marks = {"marked": ways[way] & ~same, "mark_means": lesson.text("crossed")}
    leak, sealed = (percent(x[start, :start].sum()) for x in weights.values())
    return [
        lesson.predict(0, "predict-packing", first=first, second=second),
        controls(choice),
        Code(f"allowed = {code[way]}"),
        lesson.plots(lesson.weights(weights[way], tokens, "", ways[way], **marks), height=290),
        lesson.note("nearby"),
        lesson.answer("answer-packing", word=tokens[start], leak=leak, sealed=sealed),
    ]


def latent(lesson: Lesson) -> list[Shown]:
    n, choice = lesson.choice("tokens", {x: grouped(x) for x in LENGTHS}, 8192)
    tokens = lesson.t("lesson.learning.sentence").split()
    keys = [lesson.matrix(x, tokens, lesson.text("made", head=h)) for h, x in enumerate(CACHED @ KEY_MAKERS)]

    whole, kept = HEADS * (KEY + VALUE), LATENT + TURNED
    earlier = (cost.MODELS[name] for name in ("llama2", "llama3"))
    designs = [(x.name, 2 * x.kv_heads * x.d, x.layers) for x in earlier]
    designs += zip(lesson.lines("designs", name=NAME), (whole, kept), (LAYERS, LAYERS), strict=True)
    rows = [[name, grouped(size), memory(size * layers * cost.BYTES * n)] for name, size, layers in designs]
    sizes = {"latent": LATENT, "turned": TURNED, "heads": HEADS, "whole": grouped(whole)}
    return [
        lesson.predict(1, "predict-latent"),
        controls(choice),
        table(["", *lesson.lines("cache-columns")], rows),
        lesson.plots(lesson.matrix(CACHED, tokens, lesson.text("cached")), *keys, height=130),
        lesson.note("method-latent"),
        lesson.answer("answer-latent", name=NAME, ratio=number(whole / kept, 0), **sizes),
    ]


def linear_weights(q: Floats, k: Floats) -> Floats:
    """With V = I, the outputs are the weights."""
    return np.array([output for _, output in linear_attention(q, k, np.eye(len(k)))])


def linear(lesson: Lesson) -> list[Shown]:
    tokens, layer = lesson.t("lesson.heads.sentence").split(), heads.two_heads()
    count, slider = lesson.slider("read", range(1, len(tokens) + 1), len(tokens))
    q, k, v = layer.q[0], layer.k[0], layer.v[1]  # the head that looks for the word before, with plain values
    sharp, flat = layer.heads.weights[0], linear_weights(q, k)
    state, _ = list(linear_attention(q, k, v))[count - 1]

    style = {"marked": only_row(count - 1, len(tokens)), "mark_means": lesson.text("latest")}
    kept = {"softmax": k[:count].size + v[:count].size, "linear": state.size}
    plots = [
        lesson.weights(weights, tokens, lesson.text(name, count=kept[name]), heads.CAUSAL, **style)
        for name, weights in (("softmax", sharp), ("linear", flat))
    ]
    numbers = {"sharp": percent(sharp[-1, -2]), "flat": percent(flat[-1, -2]), "count": state.size}
    return [
        lesson.introduce("intro-linear"),
        lesson.predict(2, "predict-linear"),
        controls(slider),
        lesson.plots(*plots, lesson.matrix(state, ["0", "1"], lesson.text("state")), height=240),
        lesson.note("method-linear"),
        lesson.answer("answer-linear", last=tokens[-1], before=tokens[-2], **numbers),
        lesson.code(inspect.getsource(linear_attention)),
    ]


PARTS = (sinks, packing, latent, linear)
