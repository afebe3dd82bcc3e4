"""An exercise that gives no matrices, and asks for a few sizes."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from attention.base.i18n import Translator
from attention.base.text import number
from attention.checking.answers.diagnosis import spelled
from attention.course.exercises.exercise import Exercise, Form, Matrix, Part, shows_its_slips


def sized(name: str, form: Form, right: ArrayLike, slips: Mapping[str, ArrayLike], hint: int = 2) -> Part:
    tables = {slip: np.array(sizes, float, ndmin=2) for slip, sizes in slips.items()}
    return Part(Matrix(name, np.array(right, float, ndmin=2)), form, tables, hint=hint)


def sizes_exercise(id: str, lesson: str, parts: Sequence[Part], blanks: Mapping[str, int]) -> Exercise | None:
    """The exercise, or None if its numbers would hide a slip."""

    def worked(part: Part, t: Translator) -> list[str]:
        right = part.right.values[0]
        written = number(right[0]) if part.form == "numbers" else spelled(tuple(right.astype(int)))
        return [x.label(part, t), written, x.words(f"worked.{part.right.name}", t)]

    x = Exercise(id, lesson, [], parts, lambda t: [([], [worked(p, t) for p in parts], "")], blanks)
    return x if all(map(shows_its_slips, parts)) else None
