"""The two residual sums of a block, with its norms left out."""

from random import Random

import numpy as np

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.base.text import short
from attention.course.exercises.exercise import (
    TOKENS,
    Exercise,
    Matrix,
    Part,
    Working,
    shows_its_slips,
    whole_numbers,
)


def draw(rng: Random, variant: int) -> Exercise | None:
    x, read, tokens = whole_numbers(rng, 2, 2, -1, 3), whole_numbers(rng, 2, 2, -1, 2), TOKENS[:2]
    up, down = (whole_numbers(rng, 2, 2, -1, 2) for _ in range(2))

    def mlp(rows: Floats) -> Floats:
        return np.maximum(rows @ up, 0) @ down

    h = x + read
    of_y = {
        "no-residual": mlp(h),
        "no-relu": h + h @ up @ down,
        "mlp-of-x": h + mlp(x),
        "residual-of-x": x + mlp(h),
        "projection-transposed": h + np.maximum(h @ up.T, 0) @ down.T,
    }
    parts = [
        Part(Matrix("H", h, tokens), slips={"no-residual": read}, hint=1),
        Part(Matrix("Y", h + mlp(h), tokens), slips=of_y),
    ]

    def solution(t: Translator) -> list[Working]:
        stages = {
            "H = X + Z": h,
            "H W₁": h @ up,
            "ReLU": np.maximum(h @ up, 0),
            "× W₂": mlp(h),
            "+ H = Y": h + mlp(h),
        }
        rows = [
            [t("practice.row", row=i), *(", ".join(map(short, x[i])) for x in stages.values())]
            for i in range(2)
        ]
        return [(["", *stages], rows, "")]

    given = [Matrix("X", x, tokens), Matrix("Z", read, tokens), Matrix("W₁", up), Matrix("W₂", down)]
    return (
        Exercise("block", "block", given, parts, solution, {}) if all(map(shows_its_slips, parts)) else None
    )
