"""Honest rounding passes, and what no rounding gives does not. honest.py supplies the answers."""

from random import Random

import numpy as np
import pytest

from attention import diagnose
from attention.base.i18n import LANGUAGES, Translator
from attention.course.exercises.catalogue import exercise
from attention.course.exercises.marking import mark
from attention.course.practice.cells import entered
from attention.homework.paper import paper
from tests import by_hand, honest
from tests.support import EN
from tests.visitor import Visitor

ROUNDED = ("average", "one-row", "homework", "padding", "window", "prefix", "two-heads")
SIZES = [3, pytest.param(200, marks=pytest.mark.slow)]


def marked(name, variant, typed, part=-1):
    x = exercise(name, variant)
    return mark(x, x.parts[part], typed, EN)


def given(x):
    return {matrix.name: matrix.values for matrix in x.given}


def worked(name, variant, ways):
    x = exercise(name, variant)
    return [honest.answer(name, given(x), x.blanks, way) for way in ways]


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("name", ROUNDED)
def test_no_honest_answer_fails(name, count):
    rng = Random(0)
    for variant in range(count):
        ways = [*honest.WAYS.values(), *(honest.any_way(rng) for _ in range(4))]
        for typed in set(map(honest.typed, worked(name, variant, ways))):
            assert marked(name, variant, typed).status == "right", (variant, typed)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["causal-mask", "projection", "shapes", "block", "cost"])
def test_no_honest_answer_fails_where_only_the_result_is_rounded(name):
    for variant in range(200):
        x = exercise(name, variant)
        for part, answer in zip(x.parts, by_hand.answers(name, given(x), x.blanks), strict=True):
            for decimals in (2, 3, 4) if part.form == "numbers" else (0,):
                assert mark(x, part, by_hand.typed(answer, decimals), EN).status == "right", variant


def passes_beyond(name, variant):
    """Whether each cell passes 0.05 below every honest result, and 0.05 above. Each is judged by itself."""
    results = np.array(worked(name, variant, honest.WAYS.values()))
    question = exercise(name, variant).parts[-1].question
    return ~question.wrong_cells(np.stack([results.min(axis=0) - 0.05, results.max(axis=0) + 0.05])).ravel()


def test_a_cell_beyond_every_honest_result_seldom_passes():
    passed = [passes_beyond(name, variant) for name in honest.OUTPUTS for variant in range(12)]
    assert np.concatenate(passed).mean() < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("name", ROUNDED)
def test_such_a_cell_seldom_passes_in_any_one_exercise(name):
    passed = np.concatenate([passes_beyond(name, variant) for variant in range(200)])
    print(f"\n{name}: {passed.sum()} of {passed.size} cells pass 0.05 beyond every honest result")
    assert passed.mean() < 0.02


@pytest.mark.parametrize("name", ROUNDED)
def test_the_verdict_points_at_the_one_cell_that_is_off(name):
    results = np.array(worked(name, 1, honest.WAYS.values()))
    answer = results[1].copy()
    answer[-1, 0] = results[:, -1, 0].max() + 0.05
    assert marked(name, 1, honest.typed(answer)).cells == ((len(answer) - 1, 0),)


@pytest.mark.parametrize(
    ("last", "status"),
    [
        ("5.93", "wrong"),
        ("5.94", "right"),
        ("5.9444", "right"),
        ("6.03", "right"),
        ("6.04", "wrong"),
        ("6.07", "wrong"),
    ],
)
def test_the_range_is_what_rounding_gives_on_each_side(last, status):
    """0.33 × (3 + 6 + 9) = 5.94, and 0.33 × (3 + 6) + 0.34 × 9 = 6.03."""
    assert marked("average", 0, f"3 4.5 {last}").status == status


def test_the_error_of_rounding_down_is_not_allowed_upwards():
    first, second, third = given(exercise("average", 8))["V"].ravel()
    assert first + second + third == 29
    above = f"{first} {(first + second) / 2}"
    assert marked("average", 8, f"{above} 9.57").status == "right"
    assert marked("average", 8, f"{above} 9.76").cells == ((2, 0),)


@pytest.mark.parametrize("name", ["homework", "prefix"])
def test_more_digits_never_hurt(name):
    rng = np.random.default_rng(0)
    for rows in worked(name, 2, honest.WAYS.values()):
        longer = np.round(rows, 2) + rng.uniform(-0.0049, 0.0049, np.shape(rows))
        assert marked(name, 2, honest.typed(longer)).status == "right"


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("0.37", "right"),
        ("0.368", "right"),
        ("0.3679", "right"),
        ("0.36", "right"),
        ("0.38", "wrong"),
        ("0.4", "wrong"),
    ],
)
def test_a_result_with_no_steps_has_the_same_rule(typed, status):
    """exp(−1) is 0.36788."""
    variant = next(v for v in range(50) if (x := exercise("cost", v).blanks)["new"] == x["old"] + 1)
    assert marked("cost", variant, typed).status == status


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_rule_stands_beside_the_answer_and_on_the_sheet(lang):
    t = Translator(lang)
    assert t("practice.rule") in Visitor("practice", lang=lang).words()
    assert t("practice.rule") in paper("sheets.html", t, sheets=[("A student", [])], title="Week 1")


@pytest.mark.parametrize("count", [2, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["average", "homework", "window", "prefix"])
def test_diagnose_passes_honest_work_with_many_digits(name, count):
    for variant in range(count):
        x = exercise(name, variant)
        for typed in set(map(honest.typed, worked(name, variant, honest.WAYS.values()))):
            assert diagnose(typed, *given(x).values(), x.parts[0].question.allowed).correct, (variant, typed)


@pytest.mark.parametrize("answer", ["0.468 0.468 0.0634", [0.468, 0.468, 0.0634]])
def test_diagnose_holds_each_number_to_its_own_decimals(answer):
    """The softmax of 2, 2 and 0 is 0.46831, 0.46831 and 0.06338."""
    assert diagnose(answer, [[1]], [[2], [2], [0]], [[1], [2], [3]]).correct


def test_diagnose_refuses_a_programs_small_error_that_an_exercise_passes():
    x = exercise("homework")
    output = by_hand.answers("homework", given(x), x.blanks)[0] + [[0], [0], [0.003]]
    assert marked("homework", 0, by_hand.typed(output, 6)).status == "right"
    for printed in (output, output.round(4)):
        assert diagnose(printed, *given(x).values(), np.tri(3, dtype=bool)).wrong.ravel().tolist() == [
            0,
            0,
            1,
        ]


SPELLINGS = [
    "{},{};{},{};{},{}",
    "{},{}; {},{}; {},{};",
    "K = {},{};{},{};{},{}",
    "{}，{}；{}，{}；{}，{}",
    "{} {} {} {} {} {}",
    "{},{},{},{},{},{}",
    "[{}, {}, {}, {}, {}, {}]",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_is_read_where_one_reading_has_its_shape(spelling):
    for variant in range(4):
        keys = given(exercise("two-heads", variant))["K"][:, 2:].astype(int)
        assert marked("two-heads", variant, spelling.format(*keys.ravel()), part=0).status == "right"
    assert entered("", (3, 2), 1, 1, spelling.format(0, 5, 1, 2, 3, 4)) == "0\t5\n1\t2\n3\t4"


def test_the_same_text_is_decimals_where_a_column_is_asked_for():
    assert marked("average", 0, "3,0;4,5;6,0").status == "right"
    assert marked("average", 0, "A;3,0\nB;4,5\nC;6,0").status == "right"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1,1;0,0", "could be rows of whole numbers, or one row with decimal commas"),
        ("3,00;5,41;7,20", "is 1 × 3, but 3 × 2"),
        ("1 1 0 0 2", "is 1 × 5, but 3 × 2"),
        ("1\n1\n0\n0\n2\n0", "is 6 × 1, but 3 × 2"),
    ],
)
def test_a_table_that_no_reading_fits_is_unreadable(typed, cause):
    verdict = marked("two-heads", 0, typed)
    assert verdict.status == "unreadable" and cause in verdict.messages[0]
