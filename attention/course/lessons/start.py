"""Start here: attention as a soft lookup, what it does for a word, and where Q, K and V come from.

Every vector here is constructed, from small whole numbers where it can be, so that a reader can check it.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from attention.base.arrays import Floats
from attention.base.text import number, percent, short
from attention.core import attend
from attention.course.lessons.lesson import (
    Lesson,
    constructed,
    controls,
    links,
    one_head,
    only_row,
    tagged,
    typeset_table,
    vector,
)
from attention.layer import Layer, multi_head
from attention.render.blocks import Point, Shown, Text
from attention.render.drawings import Plane
from attention.render.typeset import toned

# Four drinks: water, juice, cocoa, tea. In this order their values go round the shape that they span.
DRINK_KEYS = np.array([[-2.0, -2], [-2, 2], [2, 2], [2, -2]])  # how hot, how sweet
DRINK_VALUES = np.array([[1.0, 1], [7, 2], [8, 7], [3, 6]])  # the price, the minutes to wait
# The values that either entry of the query can take.
WISHES = tuple(f"{quarters / 4:g}" for quarters in range(-8, 9))
QUERIES = [f"{x},{y}" for x in WISHES for y in WISHES]

# The vector of a word with two meanings lies between them. Each clue leans toward one meaning, except the
# last.
AMBIGUOUS, FILLER = (1.0, 1.0), (0.0, 0.0)
CLUES = ((3.0, 0.0), (0.0, 2.5), (2.0, 0.5), (0.5, 0.5))

# The three vectors have one length, so with Q = K = X each matches itself best.
EMBEDDINGS = {"adjective": (2.0, 0, 1), "noun": (1.0, 2, 0), "verb": (0.0, 1, 2)}
PROJECTIONS = {
    "Q": np.array([[0.0, 1], [1, -1], [0, 2]]),
    "K": np.array([[1.0, 0], [0, 1], [0, 0]]),
    "V": np.array([[1.0, 0], [2, 1], [0, 3]]),
}


def with_clue(roles: Sequence[str], clue: int) -> Floats:
    """X for a sentence whose tokens are each the "word", its "clue" or a "filler"."""
    vectors = {"word": AMBIGUOUS, "clue": CLUES[clue], "filler": FILLER}
    return np.array([vectors[role] for role in roles])


def embedded(kinds: Sequence[str]) -> Floats:
    return np.array([EMBEDDINGS[kind] for kind in kinds])  # (n, 3)


def projected(x: Floats, separate: bool = True) -> Layer:
    """One head, with its own W_Q and W_K or else with Q = K = X."""
    unchanged = np.eye(x.shape[-1])
    w_q, w_k = (PROJECTIONS["Q"], PROJECTIONS["K"]) if separate else (unchanged, unchanged)
    return multi_head(x, w_q, w_k, PROJECTIONS["V"])


def products(a: Floats, b: Floats, tones: tuple[str, str]) -> str:
    """A dot product written out, as in 2×1 + 0×(−1) = 2. A side with no tone stays plain."""
    sides = [
        [toned(f"({short(x)})" if x < 0 else short(x), tone) for x in side]
        for side, tone in zip((a, b), tones, strict=True)
    ]
    return " + ".join(map("×".join, zip(*sides, strict=True))) + f" = {short(np.dot(a, b))}"


def blend(weights: Floats, values: Floats) -> str:
    """The weighted sum, with as many decimals as its terms need to add up to the printed output."""
    output = (weights @ values).round(2)
    decimals = next(x for x in count(2) if np.abs(weights.round(x) @ values - output).max() < 0.005 - 1e-9)
    terms = zip(weights, values, strict=True)
    return " + ".join(f"{number(weight, decimals)} × {toned(vector(value), 'v')}" for weight, value in terms)


def soft_lookup(lesson: Lesson) -> list[Shown]:
    drinks = lesson.lines("drinks")
    heat, sweetness, price, wait = lesson.lines("drink-axes")
    wish = lesson.read("query", QUERIES, "1,0.25")
    query = np.array(wish.split(","), dtype=float)
    menu = constructed(drinks, query[None], DRINK_KEYS, DRINK_VALUES, [lesson.text("you")])
    trace = attend(menu.q, menu.k, menu.v)
    scores, weights, output = trace.scores[0], trace.weights[0], trace.output[0]

    keys = Plane(
        lesson.text("keys"),
        (heat, sweetness),
        (-3, 3),
        landmarks=dict(zip(drinks, menu.k, strict=True)),
        movers={lesson.text("query", q=vector(query)): query},
        tones=("k", "q"),
        arrows=True,
    )
    values = Plane(
        lesson.text("values"),
        (price, wait),
        (-0.9, 9.5),
        landmarks={f"{drink} {percent(w)}": v for drink, w, v in zip(drinks, weights, menu.v, strict=True)},
        movers={lesson.text("output", output=vector(output)): output},
        tones=("v", "first"),
        weights=weights,
    )
    rows = [
        [drink, toned(vector(k), "k"), short(score), percent(weight), toned(vector(v), "v")]
        for drink, k, score, weight, v in zip(drinks, menu.k, scores, weights, menu.v, strict=True)
    ]
    top = int(weights.argmax())
    side = typeset_table(["", *lesson.lines("columns")], rows)
    best = {"drink": drinks[top], "score": products(query, menu.k[top], ("q", "k"))}
    plots = lesson.plots(keys.panel(), values.panel(), side=side, height=270)
    return [
        lesson.introduce(),
        lesson.predict(1),
        Point("query", lesson.text("wish"), QUERIES, wish, keys.span, [plots]),
        lesson.note("constructed"),
        lesson.answer("answer", blend=blend(weights, menu.v), output=vector(output), **best),
        links(lesson.explore(menu)),
    ]


def two_sentences(lesson: Lesson) -> list[Shown]:
    clues = lesson.lines("clues")
    chosen, choice = lesson.choice("clue", dict(enumerate(clues[1:], 1)))
    tokens, roles = tagged(lesson.text("ambiguous", clue=clues[0]))
    at = roles.index("word")
    word, going_in = tokens[at], np.array(AMBIGUOUS)
    marks = {"marked": only_row(at, len(tokens)), "mark_means": lesson.text("row", word=word)}

    landmarks = {lesson.text("goes-in", word=word): going_in}
    outputs, plots, ways_out, numbers = {}, [], [], {"word": word, "x": vector(going_in)}
    for name, clue in (("first", 0), ("second", chosen)):
        tokens, x = tagged(lesson.text("ambiguous", clue=clues[clue]))[0], with_clue(roles, clue)
        trace, text = attend(x, x, x), " ".join(tokens)
        landmarks[clues[clue]], outputs[text] = np.array(CLUES[clue]), trace.output[at]
        plots.append(lesson.weights(trace.weights, tokens, text, None, **marks))
        ways_out.append(lesson.explore_one(text, constructed(tokens, x, x, x), row=at))
        share = percent(trace.weights[at, roles.index("clue")])
        numbers |= {name: clues[clue], f"{name}_share": share, f"{name}_out": vector(trace.output[at])}

    first, second = lesson.lines("meanings")
    title = lesson.text("comes-out", word=word)
    plane = Plane(title, (first, second), (-0.8, 3.6), landmarks, outputs, ("plain", "first", "second"))
    return [
        lesson.introduce("intro-context", word=word),
        lesson.predict(2, "predict-context", word=word),
        controls(choice),
        lesson.plots(plane.panel(), *plots, height=250),
        lesson.note("constructed-context"),
        lesson.answer("answer-context", **numbers),
        links(*ways_out),
    ]


def three_matrices(lesson: Lesson) -> list[Shown]:
    tokens, kinds = tagged(lesson.text("sentence"))
    name, make = lesson.choice("make", {name: name for name in PROJECTIONS})
    kind, word = lesson.choice("word", dict(zip(kinds, tokens, strict=True)), "verb")
    i, verb, noun = (kinds.index(x) for x in (kind, "verb", "noun"))
    x, w = embedded(kinds), PROJECTIONS[name]

    marks = {"marked": only_row(i, len(x)), "mark_means": lesson.text("row", word=tokens[i])}
    plots = (
        lesson.matrix(x, tokens, lesson.text("x"), **marks),
        lesson.matrix(w, [str(r) for r in range(len(w))], f"W_{name}"),
        lesson.matrix(x @ w, tokens, f"{name} = X × W_{name}", **marks),
    )
    sums = [
        [lesson.text("column", column=c), products(x[i], column, ("", name))] for c, column in enumerate(w.T)
    ]

    layer, words = projected(x), {"verb": tokens[verb], "noun": tokens[noun]}
    numbers = {part: toned(vector(getattr(layer, part)[0, i]), part) for part in "qkv"} | {"x": vector(x[i])}
    numbers["score"] = products(layer.q[0, verb], layer.k[0, noun], ("q", "k"))
    numbers["share"] = percent(layer.heads.weights[0, verb, noun])
    return [
        lesson.introduce("intro-matrices"),
        lesson.predict(0, "predict-matrices", **words),
        controls(make, word),
        lesson.plots(*plots, height=140),
        Text(typeset_table([], sums, lesson.text("arithmetic", word=tokens[i], name=name)), "scroll"),
        lesson.note("constructed-matrices"),
        lesson.answer("answer-matrices", word=tokens[i], **words, **numbers),
        links(lesson.explore(one_head(layer, 0, tokens), row=i, stage="scores")),
    ]


def without_matrices(lesson: Lesson) -> list[Shown]:
    tokens, kinds = tagged(lesson.text("sentence"))
    how, choice = lesson.choice("how", {"own": lesson.text("separate"), "same": "Q = K = X"})
    x, verb, noun = embedded(kinds), kinds.index("verb"), kinds.index("noun")
    layers = {"own": projected(x), "same": projected(x, separate=False)}

    scores = lesson.scores(layers[how].heads.scores[0], tokens, lesson.text("scores"))
    weights = lesson.weights(layers[how].heads.weights[0], tokens, lesson.text("weights"))
    words = {"verb": tokens[verb], "noun": tokens[noun]}
    for name, layer in layers.items():
        words[f"{name}_self"] = percent(layer.heads.weights[0, verb, verb])
        words[f"{name}_noun"] = percent(layer.heads.weights[0, verb, noun])
        words[f"{name}_there"] = short(layer.heads.scores[0, verb, noun])
        words[f"{name}_back"] = short(layer.heads.scores[0, noun, verb])
    return [
        lesson.predict(1, "predict-same", **words),
        controls(choice),
        lesson.plots(scores, weights, height=240),
        lesson.note("constructed-matrices"),
        lesson.answer("answer-same", **words),
        links(lesson.explore(one_head(layers[how], 0, tokens), row=verb)),
    ]


PARTS = (soft_lookup, two_sentences, three_matrices, without_matrices)
