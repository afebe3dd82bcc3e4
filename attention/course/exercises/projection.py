"""From X to Q, K and V, and one score."""

import math
from random import Random

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.base.text import short
from attention.course.exercises.exercise import (
    TOKENS,
    Exercise,
    Matrix,
    Part,
    Working,
    one_of,
    shows_its_slips,
    whole_numbers,
)


def draw(rng: Random, variant: int) -> Exercise | None:
    x, tokens = whole_numbers(rng, 3, 2, 0, 3), TOKENS[:3]
    w = {name: whole_numbers(rng, 2, 2, -1, 2) for name in "QKV"}
    i, j = [(1, 0), (2, 0), (2, 1)][one_of(rng, range(3))]
    parts = []
    for name in "QKV":
        others = {f"used-w{other.lower()}": x @ w[other] for other in "QKV" if other != name}
        slips = {"projection-transposed": x @ w[name].T, "not-projected": x, **others}
        parts.append(Part(Matrix(name, x @ w[name], tokens), slips=slips, hint=1))
    q, k, v = (x @ w[name] for name in "QKV")
    slips = {
        "score-of-x": x[i] @ x[j],
        "score-swapped": q[j] @ k[i],
        "score-with-v": q[i] @ v[j],
        "score-scaled": q[i] @ k[j] / math.sqrt(2),
        "projection-transposed": (x[i] @ w["Q"].T) @ (x[j] @ w["K"].T),
    }
    score = Matrix("score", (q[i] @ k[j]).reshape(1, 1), [tokens[i]], [tokens[j]])
    parts.append(Part(score, slips={name: value.reshape(1, 1) for name, value in slips.items()}))

    def solution(t: Translator) -> list[Working]:
        header, tables = ["", *(t("practice.column", column=c) for c in range(2))], []
        for name in "QKV":
            rows = [[t("practice.row", row=r), *(_products(x[r], c) for c in w[name].T)] for r in range(3)]
            tables.append((header, rows, f"{name} = X W_{name}"))
        return [*tables, ([], [[t("exercise.projection.worked", i=i, j=j), _products(q[i], k[j])]], "")]

    given = [Matrix("X", x, tokens), *(Matrix(f"W_{name}", w[name]) for name in "QKV")]
    drawn = Exercise("projection", "start", given, parts, solution, {"i": i, "j": j})
    return drawn if all(map(shows_its_slips, parts)) else None


def _products(left: Floats, right: Floats) -> str:
    """A dot product written out, as in 1 × 2 + 3 × (−1) = −1."""
    factors = [
        [f"({short(x)})" if x < 0 else short(x) for x in pair] for pair in zip(left, right, strict=True)
    ]
    return f"{' + '.join(' × '.join(pair) for pair in factors)} = {short(float(left @ right))}"
