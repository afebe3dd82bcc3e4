"""Mark one typed answer. A verdict never gives the right numbers away."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.checking.answers.causes import Answer, Cause
from attention.checking.answers.diagnosis import Diagnosis, examine, spelled
from attention.checking.answers.question import decimals_of
from attention.checking.answers.rounding import range_of
from attention.checking.slips import SHORTCUTS, SLIPS
from attention.course.exercises.exercise import ROOM, SLIP_ROOM, Exercise, Part
from attention.course.exercises.feedback import explained
from attention.course.exercises.reading import ANSWER, whole_table
from attention.parsing.cells import Reading
from attention.parsing.matrices import read_matrix

LONGEST_SIZES = 100  # characters
WHOLE = re.compile(r"\d{1,15}|\d{1,3}([., _']\d{3}){1,4}", re.ASCII)  # 786432, 786,432 or 786.432
OF_FILLS = ("zero-fill", "mask-after-softmax", "mask-added", "mask-times-infinity")
STAGE_LESSONS = {"heads": "heads", "scale": "why-scale", "mask": "why-mask"}
LESSONS = {
    **{slip: STAGE_LESSONS.get(stage, "start") for slip, stage in SLIPS.items()},
    **dict.fromkeys(["other-row", *(slip.id for slip in SHORTCUTS)], "start"),
    **dict.fromkeys(OF_FILLS, "why-minus-infinity"),
    **dict.fromkeys(["empty-row-leaks", "empty-row-nan"], "padding"),
}  # any other slip belongs to one exercise's lesson


@dataclass(frozen=True)
class Verdict:
    status: Literal["right", "wrong", "unreadable"]
    messages: tuple[str, ...]  # plain text, a line each
    cells: tuple[tuple[int, int], ...] = ()  # the row and column of each wrong one, in reading order
    suspects: tuple[str, ...] = ()  # every slip that the messages mention
    slip: str = ""  # the one that was made, where nothing else gives this answer
    lesson: str = ""  # that teaches the slip, or else the exercise
    hint: str = ""


def mark(x: Exercise, part: Part, typed: str, t: Translator) -> Verdict:
    try:
        if not typed.strip():
            raise InputError("no_answer")
        verdict = _mark_choice(part, typed, t) if part.choice else _mark_numbers(part, typed, t)
    except InputError as error:
        return Verdict("unreadable", (error.message(t),))
    if verdict.status == "right":
        return verdict
    return replace(verdict, lesson=LESSONS.get(verdict.slip, x.lesson), hint=x.words(f"hint{part.hint}", t))


def _mark_choice(part: Part, typed: str, t: Translator) -> Verdict:
    """By the slip's id or its name."""
    names = {slip: t(f"slip.{slip}.name") for slip in part.slips}
    chosen = [slip for slip, name in names.items() if typed.strip().lower() in (slip, name.lower())]
    if not chosen:
        raise InputError("not_a_choice", text=excerpt(typed.strip()))
    if chosen != [part.choice]:
        return Verdict("wrong", (t("practice.not_spotted"),))
    return Verdict("right", (t("practice.spotted", slip=names[part.choice]),))


def read_numbers(part: Part, typed: str) -> Reading:
    return _table(typed, part) if part.form in ("numbers", "mask") else Reading(_sizes(typed, part))


def _mark_numbers(part: Part, typed: str, t: Translator) -> Verdict:
    question, given = part.question, read_numbers(part, typed)
    found = (
        examine(Answer(question, given.values, given.decimals)) if question else _compared(part, given.values)
    )
    if found.correct:
        return Verdict("right", (t("verdict.correct"),))
    messages = explained(found, t, question.asked.start if question else 0, on_paper=True)
    cells = tuple((i, j) for i, j in np.argwhere(found.wrong).tolist())
    suspects = tuple(dict.fromkeys(slip for cause in found.causes for slip in cause.slips))
    slip = suspects[0] if len(found.causes) == 1 and not found.rival else ""
    return Verdict("wrong", messages, cells, suspects, slip)


def _compared(part: Part, given: Floats) -> Diagnosis:
    """Where only the result is rounded, a slip gives the answer or it does not."""
    right, room = part.right.values, SLIP_ROOM if decimals_of(given) < 2 else ROOM
    wrong = range_of(right).excludes(given) if given.shape == right.shape else np.ones(right.shape, bool)
    causes = tuple(
        Cause((slip,))
        for slip, table in part.slips.items()
        if table.shape == given.shape and (np.abs(given - table) <= room).all()
    )
    # One small whole number comes as easily from a wrong sum as from a slip.
    by_chance = causes and part.form == "numbers" and wrong.sum() == 1 and (given == given.round()).all()
    return Diagnosis(part.form, given, right, wrong, causes, "arithmetic" if by_chance else "")


def _table(typed: str, part: Part) -> Reading:
    shape = part.right.values.shape
    table = whole_table(typed, shape)
    if table is None:
        found = read_matrix(typed, ANSWER).values.shape  # raises where the commas leave the shape open
        raise InputError("part_shape", found=spelled(found), wanted=spelled(shape))
    return replace(table, values=_mask(table.values)) if part.form == "mask" else table


def _mask(given: Floats) -> Floats:
    """1 for allowed, whether it was written as True/False, 1/0 or 0/−inf."""
    if ((given == 0) | (given <= -1e4)).all():
        return (given == 0).astype(float)
    if not np.isin(given, (0, 1)).all():
        raise InputError("answer_not_mask")
    return given


def _sizes(typed: str, part: Part) -> Floats:
    """Whole numbers as people write them: 786,432 for a count; 8 × 10 × 10 or (8, 10, 10) for a shape."""
    limits.check("characters", len(typed), LONGEST_SIZES)
    plain = unicodedata.normalize("NFKC", typed).strip().strip("()[] ").lower()
    plain = re.sub(r"[.,]00?$", "", plain) if part.form == "count" else plain  # a spreadsheet may write 64.0
    between = r"[×x*]" if re.search("[×x*]", plain) else r"[,;\s]+"
    cells = [cell.strip() for cell in re.split(between, plain)] if part.form == "shape" else [plain]
    if not all(WHOLE.fullmatch(cell) for cell in cells):
        raise InputError(f"not_a_{part.form}", text=excerpt(typed.strip()))
    return np.array([[float(re.sub(r"\D", "", cell)) for cell in cells]])
