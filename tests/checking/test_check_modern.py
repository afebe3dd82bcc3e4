"""`check` on caches, windows, shared heads and RoPE, and what a pass leaves untested."""

import runpy

import numpy as np
import pytest

from attention.base.errors import InputError
from attention.checking.check import check
from tests.support import DATA, refusal

torch = pytest.importorskip("torch")

from tests.slipped import Case  # noqa: E402

REFERENCE = runpy.run_path(str(DATA / "modern_student_code.py"))["CASES"]
MEANINGS = {
    "right": {"right"},
    "pass": {"right", "partly"},
    "fail": {"fail"},
    "not right": {"fail", "partly"},
    "no fail": {"right", "partly", "question"},
}
OFFSET, FROM_ZERO = "so_far(q.size(2), k.size(2))", "so_far(k.size(2), k.size(2))[: q.size(2)]"
# The code, its verdict, and words that the report must hold.
CASES = [
    (Case("Flash()"), "right", "4 heads with d = 8"),
    (Case("Flash()", "if self.flash:", "if x.size(1) < 1000:"), "partly", "line 14 (`s = (q @ k.mT"),
    (Case("Flash()", "self.join(y)", "self.join(y / self.n_heads)"), "fail", "stage is “output”"),
    (Case("Flash()", "q, k, v = self", "k, q, v = self"), "fail", "[qk-swapped]"),
    (Case("Presents()"), "right", "decoding a token at a time; decoding in chunks"),
    (Case("Presents()", OFFSET, FROM_ZERO), "fail", "a token at a time gives another output for token 2"),
    (Case("Presents()", "[layer_past[1], v]", "[v, layer_past[1]]"), "fail", "stage is “cache”"),
    (Case("Presents()", OFFSET, "so_far(q.size(2), q.size(2))"), "fail", "three new tokens, with two"),
    (Case("Presents()", "if layer_past is not None", "if False"), "partly", "`layer_past`"),
    (Case("Presents().half()"), "right", "its own number format"),
    (Case("Presents().half()", "-math.inf", "-1e9"), "fail", "its own format, torch.float16"),
    (Case("Keeps()"), "right", "decoding in chunks"),
    (Case("Keeps()", OFFSET, "is_causal=q.size(2) == k.size(2)"), "fail", "three new tokens at once"),
    (Case("Slots()"), "partly", "decoding in chunks"),
    (Case("Slots()", "arange(start_pos, end)", "arange(x.size(1))"), "fail", "stage is “cache”"),
    (Case("Notebook()"), "right", "decoding in chunks"),
    (Case("Notebook()", OFFSET, FROM_ZERO), "fail", "stage is “cache”"),
    (Case("stepwise"), "right", "decoding in chunks"),
    (Case("stepwise", "[past_v, v]", "[v, past_v]"), "fail", "stage is “cache”"),
    (Case("Sliding()"), "right", "the last of 131 tokens sees 128 keys"),
    (
        Case("Sliding(8)", "back < self", "back <= self"),
        "right",
        "declared as 8, in which the last of 12 tokens sees 9",
    ),
    (Case("Sliding()", "(back < self", "(-back < self"), "fail", "sees 131 keys"),
    (Case("Sliding(8)", "back < self.window_size", "back < self.window_size // 2"), "fail", "sees 4 keys"),
    (Case("Sliding(4096)"), "partly", "the width of its window of 4096"),
    (Case("Sliding(3)", "(back >= 0) & (back <", "(back.abs() <", causal=False), "right", "sees 3 keys"),
    (Case("banded"), "right", "declared as 3"),
    (Case("banded", "-window - 1", "-window - 2"), "fail", "stage is “mask”"),
    (Case("sharing"), "right", "fewer K and V heads than Q heads"),
    (
        Case("sharing", "v.repeat_interleave(times, 1)", "v.repeat(1, times, 1, 1)"),
        "fail",
        "fail: fewer K and V",
    ),
    (Case("Today"), "partly", "4 heads with d = 8; K and V heads: 2"),
    (Case("Today", "self.d**-0.5", "1 / self.d"), "fail", "[divided-by-d]"),
    (Case("Today", "q, k, v, is", "q, k, spin(v, places), is"), "fail", "stage is “output”"),
    (Case("Today", "spin(self.k_norm(k), places)", "self.k_norm(k)"), "fail", "only one of Q and K"),
    (Case("Today", "y.transpose(1, 2).flatten(2)", "y.reshape(x.shape)"), "fail", "[heads-joined]"),
    (
        Case("Today", ".unflatten(-1, (-1, self.d)).transpose(1, 2)", ".view(len(x), -1, x.size(1), self.d)"),
        "fail",
        "“heads”",
    ),
    (Case("Today", "torch.arange(x.size(1))", "torch.arange(1)"), "fail", "no position changes a score"),
    (Case("Placed()"), "partly", "what it does with `token_positions`"),
    (Case("HeadsFirst()"), "right", "as (batch, tokens, keys)"),
    (
        Case("HeadsFirst()", "repeat(self.n_heads, 1, 1)", "repeat_interleave(4, 0)"),
        "fail",
        "stage is “mask”",
    ),
    (Case("Course().attention"), "right", "function of Q, K and V, each (batch, heads, tokens, d)"),
    (Case("Course().attention", " / math.sqrt(self.attention_head_size)", ""), "fail", "[no-scaling]"),
    (Case("Late()"), "right", "NumPy layer"),
    (Case("Late()", "np.sqrt(6)", "6"), "fail", "[divided-by-d]"),
    (Case("either_mask"), "right", "other masks passed in"),
    (Case("either_mask", "s + mask", "s + mask[:1, :1]"), "partly", "s = s + mask[:1, :1]"),
]


def verdict(code, **options):
    try:
        report = check(code, **options)
    except InputError:
        return "question", ""
    return "fail" if not report else "partly" if report.untested else "right", " ".join(str(report).split())


@pytest.mark.parametrize(("kind", "code", "options", "wanted", "_"), REFERENCE, ids=[x[0] for x in REFERENCE])
def test_each_reference_case_gets_its_verdict(kind, code, options, wanted, _):
    found, text = verdict(code, **options)
    phrases = {
        "RoPE on V": ["“output”", "4 heads"],
        "mask's spelling": ["1 for allowed"],
        "norm on Q and K": ["[wrong-scale]"],
    }
    assert found in MEANINGS[wanted] and all(phrase in text for phrase in phrases.get(kind, []))


@pytest.mark.slow
@pytest.mark.parametrize(("case", "wanted", "phrase"), CASES, ids=[str(x[0]) for x in CASES])
def test_todays_layers_and_their_slips(case, wanted, phrase):
    found, text = verdict(case.build(), causal=case.causal)
    assert found == wanted and phrase in text, text


@pytest.mark.slow
@pytest.mark.parametrize("library", ["tensorflow", "jax"])
def test_a_function_in_another_library(library):
    module = pytest.importorskip(library)
    arrays = module.experimental.numpy if library == "tensorflow" else module.numpy

    def divided_by(power):
        def attention(q, k, v):
            return module.nn.softmax(q @ arrays.swapaxes(k, -1, -2) / q.shape[-1] ** power) @ v

        return attention

    found, text = verdict(divided_by(0.5), causal=False)
    assert found == "right" and f"a {library} function" in text.lower()
    assert check(divided_by(1), causal=False).mistakes == ["divided-by-d"]


@pytest.mark.slow
def test_a_flax_module_is_asked_for_its_weights_and_then_judged():
    jax, linen = pytest.importorskip("jax"), pytest.importorskip("flax.linen")

    class Head(linen.Module):
        divisor: float

        @linen.compact
        def __call__(self, x):
            q, k, v = (linen.Dense(6, name=name)(x) for name in ("query", "key", "value"))
            return linen.softmax(q @ k.mT / self.divisor) @ v

    def bound(module):
        return module.bind(module.init(jax.random.key(0), np.ones((1, 3, 16))))

    assert ".bind(" in refusal(check, Head(6))
    assert verdict(bound(Head(6**0.5)), causal=False)[0] == "right"
    assert check(bound(Head(6)), causal=False).mistakes == ["divided-by-d"]
