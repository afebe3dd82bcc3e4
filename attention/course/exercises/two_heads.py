"""Split into two heads, attend in each, and join. V has one column a head, which halves the arithmetic."""

from random import Random

from attention import masks
from attention.base.i18n import Translator
from attention.checking.answers.question import Question
from attention.checking.slips import UNLIKELY_BY_HAND, Slip
from attention.course.exercises.exercise import (
    TOKENS,
    Exercise,
    Matrix,
    Part,
    Working,
    distinct,
    shows_its_slips,
    whole_numbers,
)
from attention.course.exercises.working import row_by_row

SLIPS = (
    Slip("heads-split", {"split_by_reshape": True}),
    Slip("heads-joined", {"join_by_reshape": True}),
    Slip("not-split", {"scores": "all-heads", "divisor": 2}),
    Slip("width-scale", {"divisor": 2}),
)
APART = (*(slip.id for slip in SLIPS), "no-scaling", "no-mask", "equal-weights")
SLIP_ROOM = 0.09


def draw(rng: Random, variant: int) -> Exercise | None:
    q, k, v = whole_numbers(rng, 3, 4, 0, 2), whole_numbers(rng, 3, 4, 0, 2), whole_numbers(rng, 3, 2, 1, 9)
    unlikely = (*UNLIKELY_BY_HAND, "divided-by-d")  # the message for width-scale already covers dividing by d
    question = Question(q, k, v, masks.causal(3), "output", heads=2, own_slips=SLIPS, unlikely=unlikely)
    scores = question.vectors[0] @ question.vectors[1].mT
    # With equal scores, a row could pass for a plain average.
    if (scores[:, 1:, 0] == scores[:, 1:, 1]).any():
        return None
    tokens = TOKENS[:3]
    slips = {"heads-split": k.reshape(2, 3, 2)[1], "other-head": k[:, :2], "alternate-columns": k[:, 1::2]}
    keys = Part(Matrix("keys", k[:, 2:], tokens), slips=slips, hint=1)
    joined = Part(Matrix("joined", question.expected, tokens), question=question)
    tables = [question.expected, *(question.table(question.slipped(x)) for x in APART)]
    rooms = [question.allowance(question.right)] + [SLIP_ROOM] * len(APART)
    if not (shows_its_slips(keys) and distinct(tables, rooms)):
        return None

    def worked(head: int, t: Translator) -> Working:
        caption = t("exercise.two-heads.worked", head=head, first=2 * head, last=2 * head + 1)
        return row_by_row(question, t, head, caption)

    given = [Matrix("Q", q, tokens), Matrix("K", k, tokens), Matrix("V", v, tokens)]
    return Exercise("two-heads", "heads", given, [keys, joined], lambda t: [worked(0, t), worked(1, t)], {})
