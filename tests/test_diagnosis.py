"""`diagnose` names the slip, and lets honest rounding pass."""

import math

import numpy as np
import pytest

from attention import diagnose, masks
from attention.practice.feedback import verdict
from attention.practice.slips import SLIPS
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


def fresh(seed):
    chance = np.random.default_rng(seed)
    n, d, dv = chance.integers(3, 7, size=3)
    return chance.normal(size=(n, d)), chance.normal(size=(n, d)), chance.normal(size=(n, dv))


def test_the_students_make_every_listed_slip():
    assert {students.slip_id(function) for function in students.WRONG} == set(SLIPS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", students.WRONG, ids=lambda function: function.__name__)
def test_each_slip_is_named_on_fresh_inputs(function):
    for seed in range(25):
        q, k, v = fresh(seed)
        if function is students.overflow:
            q, k = np.abs(q) * 60, np.abs(k) * 60
        weights = function(q, k)
        for answer in (weights, weights @ v):
            diagnosis = diagnose(answer, q, k, v, masks.causal(len(q)))
            assert not diagnosis.correct and diagnosis.mistakes == [students.slip_id(function)], seed


@pytest.mark.parametrize("function", students.RIGHT, ids=lambda function: function.__name__)
def test_right_answers_pass_rounded_or_not(function):
    for seed in range(25):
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
    assert "first wrong row is row 2" in verdict(diagnosis, EN)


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
