"""The exercises in order, their variants, and the teacher's key."""

from collections.abc import Iterable
from functools import lru_cache
from random import Random

from attention.base.arrays import Floats
from attention.base.i18n import Translator
from attention.course.exercises import block, cost, gradient, one_head, projection, shapes, two_heads
from attention.course.exercises.exercise import Exercise, Part

VARIANTS = range(10_000)  # the variants that a link may name
# Each function draws one variant, or returns None if its numbers would hide a slip.
EXERCISES = {
    "average": one_head.average,
    "causal-mask": one_head.causal_mask,
    "one-row": one_head.one_row,
    "homework": one_head.homework,
    "padding": one_head.padding,
    "window": one_head.window,
    "prefix": one_head.prefix,
    "spot-the-slip": one_head.spot_the_slip,
    "projection": projection.draw,
    "two-heads": two_heads.draw,
    "shapes": shapes.draw,
    "block": block.draw,
    "cost": cost.draw,
    "gradient": gradient.draw,
}


@lru_cache(maxsize=256)
def exercise(name: str, variant: int = 0) -> Exercise:
    """Any whole number is a variant, and gives the same exercise on every machine."""
    rng = Random(f"{name} {variant}")
    while True:
        if drawn := EXERCISES[name](rng, variant):
            return drawn


def right_answer(part: Part, t: Translator) -> str | Floats:
    return t(f"slip.{part.choice}.name") if part.choice else part.right.values


def answer_key(name: str, variants: Iterable[int], t: Translator) -> list[list[str | float | Floats]]:
    """A header, then a row for each variant: what it asks, each matrix that it gives, and each answer."""
    first = exercise(name)
    header = [t(f"practice.{column}") for column in ("variant", "exercise", "task")]
    rows: list[list[str | float | Floats]] = [
        [*header, *(matrix.name for matrix in first.given), *(first.label(part, t) for part in first.parts)]
    ]
    for variant in variants:
        x = exercise(name, variant)
        given, answers = [matrix.values for matrix in x.given], [right_answer(part, t) for part in x.parts]
        rows.append([variant, name, x.words("task", t).replace("**", ""), *given, *answers])
    return rows
