"""`diagnose` names the slip, and lets honest rounding pass."""

import math

import numpy as np
import pytest

from attention import diagnose, masks
from attention.checking.slips import SLIPS, pairs
from attention.course.exercises.catalogue import exercise
from attention.course.exercises.feedback import explained
from tests import students
from tests.support import EN, refusal, worked

HOMEWORK = worked("homework")
INPUTS = (*(np.array(HOMEWORK[name], float) for name in "qkv"), masks.causal(3))
PYTORCH_NAMES = {
    "no scaling": "no-scaling",
    "divided by d": "divided-by-d",
    "no mask": "no-mask",
    "blocked scores set to 0": "zero-fill",
    "mask after softmax": "mask-after-softmax",
    "softmax down the columns": "softmax-axis",
    "Q and K swapped": "qk-swapped",
    "mask transposed": "mask-transposed",
    "0/1 mask added": "mask-added",
}


def verdict(diagnosis, t):
    return "\n".join(explained(diagnosis, t))


def fresh(seed):
    rng = np.random.default_rng(seed)
    n, d, dv = rng.integers(3, 7, size=3)
    return rng.normal(size=(n, d)), rng.normal(size=(n, d)), rng.normal(size=(n, dv))


def test_the_students_make_every_listed_slip():
    assert {students.slip_id(function) for function in students.WRONG} == set(SLIPS) - {
        *("heads-split", "heads-joined"),  # one head's numbers cannot show these
        *("empty-row-leaks", "no-offset", "dropout-on"),  # these need other inputs, and are tested below
    }


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", students.WRONG, ids=lambda function: function.__name__)
def test_each_slip_is_named_on_fresh_inputs(function):
    for seed in range(8):
        q, k, v = fresh(seed)
        if function is students.overflow:
            q, k = np.abs(q) * 60, np.abs(k) * 60
        if function is students.zeros_blocked:
            k[1] = 0
        weights = function(q, k)
        for answer in (weights, weights @ v):
            diagnosis = diagnose(answer, q, k, v, masks.causal(len(q)))
            # Nothing but NaN is also what a mask times −∞ gives, so then both are named.
            names = {students.slip_id(function), *["mask-times-infinity"] * int(np.isnan(answer).all())}
            assert not diagnosis.correct and set(diagnosis.mistakes) == names, seed


@pytest.mark.parametrize("function", students.RIGHT, ids=lambda function: function.__name__)
def test_right_answers_pass_rounded_or_not(function):
    for seed in range(8):
        q, k, v = fresh(seed)
        weights = function(q, k)
        for answer in (weights, weights @ v, weights.round(2), (weights.round(2) @ v).round(2)):
            diagnosis = diagnose(answer, q, k, v, masks.causal(len(q)))
            assert diagnosis.correct and diagnosis.mistakes == [], seed


@pytest.mark.parametrize("name", HOMEWORK["mistakes"])
def test_the_homework_slips_as_pytorch_computed_them(name):
    answer = np.array(HOMEWORK["mistakes"][name])
    assert diagnose(answer, *INPUTS).mistakes == [PYTORCH_NAMES[name]]
    assert diagnose(answer.round(2), *INPUTS).mistakes == [PYTORCH_NAMES[name]]


def test_rounding_carried_through_hand_arithmetic_passes():
    q, k, v, _ = INPUTS
    answer = []
    for i in range(3):
        powers = [round(math.exp(round(q[i] @ k[j] / 1.41, 2)), 2) for j in range(i + 1)]
        answer.append(sum(round(round(x / sum(powers), 2) * v[j, 0], 2) for j, x in enumerate(powers)))
    assert np.abs(np.subtract(answer, np.ravel(HOMEWORK["output"]))).max() > 0.01
    assert diagnose(answer, *INPUTS).correct


def test_where_no_slip_fits_none_is_named_and_the_row_is():
    diagnosis = diagnose([3, 5.41, 8.5], *INPUTS)
    assert not diagnosis.correct and diagnosis.mistakes == []
    assert diagnosis.wrong.ravel().tolist() == [False, False, True]
    assert "first wrong number is in row 2, column 0" in verdict(diagnosis, EN)


def test_where_several_slips_fit_all_are_named():
    zeros = np.zeros((3, 1))
    assert diagnose([6, 6, 6], zeros, zeros, [[3], [6], [9]], masks.causal(3)).mistakes == [
        "no-mask",
        "zero-fill",
    ]


def test_scaling_that_was_meant_to_be_off():
    answer = HOMEWORK["mistakes"]["no scaling"]
    assert diagnose(answer, *INPUTS, scale=False).correct


def test_a_wrong_shape_says_which_shapes_fit():
    assert "Your answer is 2, but 3 × 1 / 3 × 3 is needed" in refusal(diagnose, [1, 2], *INPUTS)


def test_four_decimals_are_held_to_four():
    q, k = [[0.8, 0.3], [0.8, 0.1], [0.7, 0.4]], [[0.5, 0.8], [0.1, 0.7], [0.8, 0.9]]
    inputs = q, k, [[8], [9], [2]], masks.causal(3)
    assert diagnose("8.0000, 8.4419, 5.8726", *inputs).correct
    by_root_n = diagnose("8.0000, 8.4525, 5.9574", *inputs)
    assert not by_root_n.correct and by_root_n.mistakes == ["wrong-scale"]
    assert "divided the scores by 1.73" in verdict(by_root_n, EN)


def test_dividing_by_root_n_never_passes_at_four_decimals():
    rng = np.random.default_rng(0)
    for _ in range(40):
        q, k, v = rng.random((3, 2)).round(1), rng.random((3, 2)).round(1), rng.integers(1, 10, (3, 1))
        slipped = students.additive(q * math.sqrt(2 / 3), k) @ v
        if np.abs(slipped - students.additive(q, k) @ v).max() > 0.002:
            assert not diagnose(slipped.round(4), q, k, v, masks.causal(3)).correct


def test_rounding_early_and_then_copying_every_digit_passes():
    q, k, v, allowed = INPUTS
    with_1_41 = students.additive(q * math.sqrt(2) / 1.41, k) @ v
    assert diagnose(with_1_41.round(4), q, k, v, allowed).correct


@pytest.mark.parametrize("decimals", [3, 4])
def test_a_right_result_passes_beside_inputs_that_were_printed_short(decimals):
    for seed in range(40):
        q, k, v = (3 * x for x in fresh(seed))
        printed = (x.round(decimals) for x in (students.single_precision(q, k) @ v, q, k, v))
        assert diagnose(*printed, masks.causal(len(q))).correct, seed


def test_an_answer_that_is_only_coarse_is_told_so():
    diagnosis = diagnose("3, 5, 7", *INPUTS)
    assert not diagnosis.correct and diagnosis.mistakes == [] and "too coarsely" in verdict(diagnosis, EN)


def test_one_number_near_a_slips_is_not_given_its_name():
    q, k, v, allowed = [[1, 0], [0, 0], [1, 1]], *INPUTS[1:]  # so that the scale shows in the last row alone
    unscaled = (students.no_scaling(np.array(q), k) @ v).round(2)
    assert "no-scaling" in diagnose(unscaled, q, k, v, allowed).mistakes
    assert diagnose(unscaled - [[0], [0], [0.04]], q, k, v, allowed).mistakes == []


def test_two_slips_at_once():
    q, k, v = fresh(1)
    diagnosis = diagnose(students.softmax(q @ k.T) @ v, q, k, v, masks.causal(len(q)))
    assert diagnosis.mistakes == ["no-scaling", "no-mask"] and "cannot tell" not in verdict(diagnosis, EN)


def test_a_cached_query_masked_from_position_0():
    q, k, v = fresh(1)
    allowed = masks.causal(2, n_keys=len(k), offset=len(k) - 2)
    top_left = students.softmax(np.where(np.tri(2, len(k)), students.scores(q[-2:], k), -np.inf))
    assert diagnose(top_left @ v, q[-2:], k, v, allowed).mistakes == ["no-offset"]


def test_weights_after_dropout():
    q, k, v = fresh(1)
    weights = students.additive(q, k) / 0.9
    weights[-1, weights[-1].argmax()] = 0
    assert diagnose(weights.round(4), q, k, v, masks.causal(len(q))).mistakes == ["dropout-on"]


def test_random_answers_are_given_no_name():
    rng = np.random.default_rng(0)
    for seed in range(8):
        q, k, v = fresh(seed)
        assert diagnose(rng.normal(size=v.shape).round(2), q, k, v, masks.causal(len(q))).mistakes == []


@pytest.mark.parametrize("name", ["one-row", "padding", "window", "two-heads"])
def test_many_methods_at_once_give_each_ones_own_table(name):
    question = exercise(name, 3).parts[-1].question
    tries = [*((slip,) for slip in question.slips), *pairs(question.slips)]
    methods = [method for mistakes in tries for method in question.candidates.methods(mistakes)]
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(
            question.tables(methods), [question.table(method) for method in methods]
        )
