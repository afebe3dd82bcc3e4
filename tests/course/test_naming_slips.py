"""An exercise names only a slip that was made."""

from functools import cache

import numpy as np
import pytest

from attention.course.exercises.catalogue import EXERCISES, exercise
from attention.course.exercises.marking import mark
from tests import by_hand
from tests.support import EN

WEIGHTS = ("one-row", "padding", "prefix")
SLIPPED = [*by_hand.HONEST[:3], {"answer": 1}, {"root": 1, "answer": 2}]
# How many of the 1,000 `real_slips` in variants 0 to 199 must be named, as docs/performance.md states.
LEAST_NAMED = {
    "average": 975,
    "one-row": 804,
    "homework": 909,
    "padding": 1000,
    "window": 1000,
    "prefix": 1000,
    "two-heads": 1000,
}


@cache  # many ways of rounding give the same text
def marked(name, variant, typed, part=-1):
    x = exercise(name, variant)
    return mark(x, x.parts[part], typed, EN)


def answers(name, variant, slip="", kept=None):
    x = exercise(name, variant)
    return by_hand.answers(name, {matrix.name: matrix.values for matrix in x.given}, x.blanks, slip, kept)


def worked(name, variant, slip, kept):
    return marked(name, variant, by_hand.typed(answers(name, variant, slip, kept)[-1], kept["answer"]))


def one_cell_errors(name, variant):
    rng, right = np.random.default_rng(variant), answers(name, variant, kept={"answer": 2})
    for _ in range(4):
        part, answer = by_hand.with_one_wrong_cell(name, right, rng)
        yield marked(name, variant, by_hand.typed(answer, 0 if name == "shapes" else 2), part)


def coarse_roundings(name, variant):
    """Weights of 0 and 1 are left out: they are the shortcut of taking the best key."""
    return [
        worked(name, variant, "", kept) for kept in by_hand.COARSE if kept["answer"] or name not in WEIGHTS
    ]


def real_slips(name, variant):
    """Whether a slip is named, for each way of rounding."""
    slips = np.roll(by_hand.SLIPS[name], -variant)
    tries = zip(np.resize(slips, len(SLIPPED)), SLIPPED, strict=True)
    return [slip in worked(name, variant, slip, kept).suspects for slip, kept in tries]


SIZES = [3, pytest.param(200, marks=pytest.mark.slow)]


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("name", [name for name in EXERCISES if name != "spot-the-slip"])
def test_one_wrong_cell_is_seldom_given_a_slips_name(name, count):
    named = [bool(verdict.suspects) for v in range(count) for verdict in one_cell_errors(name, v)]
    print(f"\n{name}: {sum(named)} of {len(named)} one-cell errors")
    assert np.mean(named) < 0.01


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("name", by_hand.SLIPS)
def test_honest_rounding_passes_and_coarse_rounding_is_seldom_given_a_name(name, count):
    assert {worked(name, v, "", kept).status for v in range(count) for kept in by_hand.HONEST} == {"right"}
    named = [bool(verdict.suspects) for v in range(count) for verdict in coarse_roundings(name, v)]
    print(f"\n{name}: {sum(named)} of {len(named)} coarse roundings")
    assert np.mean(named) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", by_hand.SLIPS)
def test_real_slips_are_named_as_often_as_documented(name):
    named = np.array([real_slips(name, variant) for variant in range(200)])
    print(f"\n{name}: {named.sum()} of {named.size} real slips")
    assert named[:, :3].all() and named.sum() >= LEAST_NAMED[name]


def test_one_wrong_cell_near_a_slips_number_is_pointed_at():
    verdict = marked("two-heads", 0, "3 6\n1.11 5.80\n4.94 7.58")
    ((row, column),) = verdict.cells
    assert verdict.messages == (EN("verdict.cell_wrong", row=row, column=column),)


def test_a_divisor_is_reported_as_it_was():
    assert "divided the scores by 1.73" in worked("two-heads", 2, "wrong-scale", {"answer": 2}).messages[0]
    for decimals in (2, 4):
        assert worked("two-heads", 2, "width-scale", {"answer": decimals}).slip == "width-scale"


@pytest.mark.parametrize(
    ("name", "variant", "typed"),
    [("homework", 23, "6 4 2.78"), ("homework", 95, "6 5 4")],
)
def test_coarse_rounding_is_called_that_even_where_a_slip_gives_it_too(name, variant, typed):
    verdict = marked(name, variant, typed)
    assert verdict.suspects == () and verdict.messages[-1] == EN("verdict.coarse")


def test_two_decimals_pass_where_whole_numbers_do_not():
    assert marked("homework", 95, "6 5.01 4.05").status == "right"
    assert marked("homework", 95, "6 5.01 4.01").status == "right"  # from rounded weights


def test_another_rows_weights_are_called_that():
    given = {matrix.name: matrix.values for matrix in exercise("one-row", 38).given}
    verdict = marked("one-row", 38, by_hand.typed(by_hand.answers("one-row", given, {"row": 1})[0]))
    assert verdict.slip == "other-row" and "not of row 2" in verdict.messages[0]


@pytest.mark.parametrize("last", ["0.30", "0.3"])
def test_a_wrong_cell_that_ends_in_0_is_not_called_coarse(last):
    above = by_hand.typed(answers("prefix", 2)[0][:3])
    verdict = marked("prefix", 2, f"{above}\n0.25 0.25 0.25 {last}")
    assert verdict.messages == (EN("verdict.cell_wrong", row=3, column=3),)


def test_two_slips_that_coincide_are_not_stated_as_fact():
    verdict = marked("homework", 4, "4, 3.5, 4")
    assert (verdict.slip, verdict.suspects) == ("", ("qk-swapped", "equal-weights"))
    assert EN("verdict.several") in verdict.messages


def test_one_whole_number_may_be_a_slip_or_a_wrong_sum():
    x = exercise("projection")
    verdict = marked("projection", 0, by_hand.typed(x.parts[-1].slips["score-swapped"]))
    assert (verdict.slip, verdict.suspects) == ("", ("score-swapped",))
    assert EN("verdict.arithmetic") in verdict.messages[-1]


def test_an_exercise_without_a_mask_blames_no_mask():
    assert marked("one-row", 0, "33% 33% 33%").suspects == ("equal-weights",)


def test_nan_from_a_blocked_diagonal():
    assert marked("average", 0, "[NaN, 3, 4.5]").slip == "diagonal-blocked"


@pytest.mark.parametrize(("filler", "slip"), [(0.25, "empty-row-leaks"), (np.nan, "empty-row-nan")])
def test_only_the_empty_row_is_blamed_when_only_it_is_wrong(filler, slip):
    for variant in range(6):
        (answer,) = answers("padding", variant)
        answer[0] = filler
        verdict = marked("padding", variant, by_hand.typed(answer))
        assert verdict.slip == slip and "Row 0 has no allowed key" in verdict.messages[0]
