"""One case for each way in which a verdict could be false. The slow sweep in test_check.py has many more."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES, catalogue
from attention.checking.check import check
from tests import students
from tests.support import ROOT

torch = pytest.importorskip("torch")

from tests import idioms, styles  # noqa: E402
from tests.slipped import Case  # noqa: E402


def words(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("case", "phrase"),
    [
        (Case("Folded()", "repeat_interleave(self.n_heads, 0)", "repeat(4, 1, 1)", "mask"), "batch item"),
        (Case("Encoder()", "s = s + (", "s + (", "mask", "no-mask", causal=False), "has no effect"),
        (Case("padded", "s[:, is_pad]", "s[is_pad]", "mask", causal=False), "lands on the rows"),
        (Case("OwnAndGiven()", ".triu(1)", ".triu(2)", "mask"), "lets row 0 see token 1"),
        (Case("padded_batch", "@ v, attention", "@ v, s", "weights"), "not the weights that made it"),
        (Case("Narrowing()", "weights @", "weights.detach() @", "weights"), "no gradient reaches Q, K"),
        (Case("Told", "(3, num_heads, -1)", "(3, 1, -1)", "heads"), "should have 4 heads"),
        (Case("with_logits", "softmax(-1)", "softmax(1)", "weights", "softmax-axis"), "batch=False"),
        (Case("rotary", " / np.sqrt(d)", "", "scale", "no-scaling"), "divide the scores by 1,"),
        (Case("from_globals", "K.shape[1]", "X.shape[1]", "scale", "wrong-scale"), "by 2.83"),
        (Case("Normed()", "self, x, mask)", "self, x, mask[:1])", "mask"), "Changing token"),
        (Case("Latent()", "True", "False", "mask", "no-mask"), "The mask was never applied"),
    ],
    ids=str,
)
def test_a_fault_is_found_and_counted(case, phrase):
    report = check(case.build(), causal=case.causal)
    assert (report.passed, report.stage, report.mistakes) == (False, case.stage, case.names.split())
    assert phrase in words(report) and not all(report.results.values())
    assert "<strong>" in report._repr_html_()


@pytest.mark.parametrize(
    ("code", "headline"),
    [
        ("no_library", "right."),
        ("by_token", "right."),
        ("Scratch()", "right."),
        ("packed", "right."),
        ("TokensFirst()", "right, but only with inputs as (tokens, batch, width)."),
        ("Halves()", "only partly tested."),
        ("Normed()", "only partly tested."),
        ("Raschka(3, 2, 6, 0.0, 2)", "only partly tested."),  # d = 1 hides the scale
    ],
)
def test_a_pass_says_its_limits_in_its_first_line(code, headline):
    report = check(Case(code).build())
    assert report.passed and str(report).splitlines()[0].endswith(headline)


def test_one_sentence_alone_can_be_asked_for():
    assert check(Case("with_logits", "softmax(-1)", "softmax(1)").build(), batch=False).passed


def test_a_comment_changes_nothing():
    plain = Case("two_axes").build()
    commented = Case("two_axes", "(Q, K, V):", "(Q, K, V):  # Q: (batch, n, d), with rope and dim=1").build()
    assert str(check(plain)) == str(check(commented))


@pytest.mark.parametrize(
    ("case", "line", "error"),
    [
        (Case("annotated", "if mask is not None:", "if mask:"), 4, "ambiguous"),
        (
            Case("Narrowing()", "nn.Linear(input_dim, d)", "nn.Linear(d, input_dim)"),
            8,
            "cannot be multiplied",
        ),
    ],
    ids=str,
)
def test_the_exception_is_the_students_own(case, line, error):
    report = check(case.build())
    assert not report.passed and report.line == line and error in words(report)


def test_a_numpy_layer_keeps_its_weights():
    layer, before = styles.Scratch(), styles.W_Q
    weights = layer.Wq.copy()
    assert check(layer).passed and check(styles.from_globals).passed
    assert (layer.Wq == weights).all() and not hasattr(layer, "Q") and styles.W_Q is before


def test_a_layer_behind_a_lambda_is_tested_in_evaluation_and_left_training():
    layer = idioms.Head(8)
    assert check(lambda x: layer(x)).passed and layer.dropout.training


def test_the_report_keeps_both_sets_of_weights():
    found = check(lambda q, k, v: students.zero_fill(q, k) @ v).comparison
    assert_allclose(found.weights, students.zero_fill(found.q, found.k), atol=1e-9)
    assert_allclose(found.right_weights, students.with_a_loop(found.q, found.k), atol=1e-9)
    assert_allclose([found.output, found.right_output], [found.weights, found.right_weights] @ found.v)
    assert (found.allowed == np.tri(5)).all()


def test_numpy_code_needs_no_other_library_and_no_thread():
    program = (
        "import sys, threading; from attention import check; from tests import students\n"
        "threading.Thread = sys.modules['subprocess'] = sys.modules['signal'] = None\n"
        "assert 'no-mask' in str(check(lambda q, k, v: students.no_mask(q, k) @ v))\n"
        "assert not {'torch', 'tqdm', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_every_sentence_of_a_report_exists_and_is_used():
    source = "".join(x.read_text("utf-8") for x in (ROOT / "attention/checking").rglob("*.py"))
    keys = {x.removeprefix("check.") for x in catalogue(LANGUAGES[0]) if re.fullmatch(r"check\.\w+", x)}
    assert set(re.findall(r'say\(\s*"(\w+)"', source)) <= keys
    built = ("softmax_over_", "right_only", "partly_only", "mixed_at_", "wrong_decoding", "wrong_chunks")
    assert [x for x in keys if not re.search(rf"[\"'.]{x}[\"']", source) and not x.startswith(built)] == []


@pytest.mark.slow
def test_keras_layers_are_tested_with_their_own_weights():
    keras = pytest.importorskip("keras")

    class Head(keras.layers.Layer):
        def __init__(self, divisor):
            super().__init__()
            self.divisor, (self.query, self.key, self.value) = divisor, (keras.layers.Dense(6) for _ in "qkv")

        def call(self, x):
            scores = self.query(x) @ keras.ops.swapaxes(self.key(x), 1, 2) / self.divisor
            return keras.ops.softmax(scores) @ self.value(x)

    unbuilt = Head(math.sqrt(6))
    assert words(check(unbuilt, causal=False)).startswith("Head: right.") and not unbuilt.built
    assert check(Head(6), causal=False).mistakes == ["divided-by-d"]

    layer, x = keras.layers.MultiHeadAttention(2, 5), np.linspace(0, 1, 48).reshape(1, 3, 16)
    before = np.array(layer(x, x))
    assert words(check(layer)).startswith("MultiHeadAttention: right.")
    assert (np.array(layer(x, x)) == before).all()
