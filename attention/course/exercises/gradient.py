"""One row's gradient, from its output back to its query."""

from random import Random

import numpy as np

from attention.base.i18n import Translator
from attention.base.text import number, short
from attention.checking.slips import backward_slips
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

ROOT = 2  # of d = 4


def draw(rng: Random, variant: int) -> Exercise | None:
    first, second = one_of(rng, range(1, 6)), one_of(rng, range(1, 5))
    w, tokens = np.array([[first, second, 10 - first - second]]) / 10, TOKENS[:3]  # (1, 3)
    v, k, g = whole_numbers(rng, 3, 1, 1, 9), whole_numbers(rng, 3, 1, -1, 3), one_of(rng, (2, 4, 6))

    output = (w @ v).item()
    d_weights = g * v.T  # (1, 3)
    d_scores = w * (d_weights - g * output)  # (1, 3)
    d_q = d_scores @ k / ROOT  # (1, 1)
    of_scores = backward_slips(w, d_weights, d_scores)
    of_q = {"gradient-unscaled": ROOT * d_q, "gradient-sign": -d_q, "softmax-skipped": d_weights @ k / ROOT}
    parts = [
        Part(Matrix("dW", d_weights, columns=tokens), slips={"weights-for-values": g * w}, hint=1),
        Part(Matrix("dS", d_scores, columns=tokens), slips=of_scores),
        Part(Matrix("dq", d_q), slips=of_q),
    ]

    def signed(x: float) -> str:
        return f"({short(x)})" if x < 0 else short(x)

    def solution(t: Translator) -> list[Working]:
        keys = list(zip(tokens, *(x.ravel().tolist() for x in (w, v, d_weights, d_scores)), strict=True))
        blend = " + ".join(f"{short(weight)} × {short(value)}" for _, weight, value, _, _ in keys)
        rows = [
            [
                token,
                f"{g} × {short(value)} = {short(d_weight)}",
                f"{short(weight)} × {g} × ({short(value)} − {short(output)}) = {short(d_score)}",
            ]
            for token, weight, value, d_weight, d_score in keys
        ]
        terms = " + ".join(f"{signed(d_scores.item(j))} × {signed(k.item(j))}" for j in range(3))
        return [
            (["", "dW", "dS"], rows, f"{t('practice.output')}: {blend} = {short(output)}"),
            ([], [["dq", f"({terms}) ÷ √4 = {number(d_q.item())}"]], ""),
        ]

    given = [Matrix("W", w, columns=tokens), Matrix("V", v, tokens), Matrix("K", k, tokens)]
    drawn = Exercise("gradient", "learning", given, parts, solution, {"g": g})
    return drawn if all(map(shows_its_slips, parts)) else None
