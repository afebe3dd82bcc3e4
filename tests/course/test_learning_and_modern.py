"""The lessons `learning` and `modern`."""

import re
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention.course.lessons import learning, modern
from attention.linear import linear_attention
from tests.support import need_network
from tests.visitor import Visitor


def numbers(text):
    return [float(x.replace("−", "-").replace(" ", "")) for x in re.findall(r"(?:− ?)?\d+(?:\.\d+)?", text)]


@pytest.mark.parametrize(
    "settings", list(product(range(3), learning.TARGETS, [True, False], [True, False])), ids=str
)
def test_a_step_brings_the_output_nearer_and_its_printed_terms_add_up(settings):
    step, (row, target, causal, scale) = learning.Step(*settings), settings
    before, after = (abs(x.output[row, 0] - target) for x in (step.before, step.after))
    assert after == before if causal and row == 0 else after < before

    link = {
        "lesson": "learning",
        "part": 2,
        "word": row,
        "target": target,
        "mask": int(causal),
        "scale": int(scale),
    }
    terms, total = re.search(r"its key: (.*) ≈ (.*?\])", Visitor("learn", link).words()).groups()
    table = np.reshape(numbers(terms.removesuffix("÷ √2")), (-1, 3))
    assert_allclose(table[:, 0] @ table[:, 1:] / (2**0.5 if scale else 1), numbers(total), atol=0.0058)


def test_the_rescaled_sums_of_online_softmax_add_up_as_printed():
    text = Visitor("learn", "lesson=cost&part=2&step=2").words()
    sums = re.findall(r"([\d.]+) × ([\d.]+) \+ ([\d.]+) ≈ (\d+\.\d+)", text)
    assert len(sums) == 2 and all(f"{float(a) * float(b) + float(c):.2f}" == d for a, b, c, d in sums)


def test_the_running_state_gives_the_weighted_average_that_it_stands_for():
    q, k, v = np.random.default_rng(0).normal(size=(3, 6, 4))
    elu_q, elu_k = (np.maximum(x, 0) + np.exp(np.minimum(x, 0)) for x in (q, k))
    table = np.tril(elu_q @ elu_k.T)
    assert_allclose([x for _, x in linear_attention(q, k, v)], table @ v / table.sum(1, keepdims=True))


def test_the_caches_are_those_of_the_models():
    assert "Llama 3 8B 2 048 1 GiB" in (text := Visitor("learn", "lesson=modern&part=3").words())
    assert f"latent 576 {576 * 61 * 2 * 8192 // 2**20} MiB" in text


@pytest.mark.slow
def test_the_recorded_sink_is_what_transformers_computes():
    need_network()
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = transformers.AutoModel.from_pretrained(modern.MODEL, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(modern.MODEL)
    for head in modern.recorded().values():
        with torch.no_grad():
            run = model(**tokenizer("".join(head["tokens"]), return_tensors="pt"), output_attentions=True)
        weights = torch.cat(run.attentions).numpy()
        ours = modern.attend(head["q"], head["k"], head["v"], np.tri(8, dtype=bool)).weights
        assert_allclose(ours, weights[modern.LAYER, modern.HEAD], atol=1e-3)
        assert head["sinks"] == (weights[:, :, 2:, 0].mean(axis=-1) > 0.5).sum()
