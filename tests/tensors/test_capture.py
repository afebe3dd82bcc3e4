"""`capture` on PyTorch's own layers and on attention that is written out, against their own weights."""

import json
import math
import re
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention import attend, capture, show
from tests.support import EN, need, refusal

need(find_spec("torch"), "PyTorch")
import torch  # noqa: E402
from torch import nn  # noqa: E402
from torch.nn import functional  # noqa: E402

PAST = torch.ones(5, 5).tril().bool()
MODES = [torch.enable_grad, torch.no_grad, torch.inference_mode]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def captured(function, *arguments, **options):
    with capture() as run:
        function(*arguments, **options)
    return run


def page_data(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.html)[1])


def expect_stages(layer, weights, atol=1e-6):
    weights = weights.detach().float()
    assert_allclose(layer.weights, weights, atol=atol)
    assert_allclose(attend(layer.q, layer.k, layer.v, layer.allowed).weights, weights, atol=atol)


def causal(scores):
    return scores.masked_fill(~PAST, -math.inf)


def by_exp(scores):
    powers = (scores - scores.amax(-1, keepdim=True)).exp()
    return powers / powers.sum(-1, keepdim=True)


WAYS = {
    "@": lambda q, k, v: causal(q @ k.mT / 2).softmax(-1) @ v,
    "scaled Q": lambda q, k, v: causal(q * 0.5 @ k.mT).softmax(-1) @ v,
    "exp": lambda q, k, v: by_exp(causal(q @ k.mT / 2)) @ v,
    "K first": lambda q, k, v: causal((k @ q.mT).mT / 2).mT.softmax(-2).mT @ v,
    "einsum": lambda q, k, v: torch.einsum(
        "bhjd,bhij->bihd", v, causal(torch.einsum("bhid,bhjd->bhij", q, k) / 2).softmax(-1)
    ),
    "fused": lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, is_causal=True),
    "fused, scaled Q": lambda q, k, v: functional.scaled_dot_product_attention(q / 2, k, v, PAST, scale=1),
    "fused, mask": lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, PAST),
    "dropout": lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, PAST, dropout_p=0.5),
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_writing_it_gives_its_own_q_k_v_mask_and_scale(way, mode):
    q, k, v = torch.randn(3, 2, 3, 5, 4)
    with mode():
        [layer] = captured(WAYS[way], q, k, v).layers
    expect_stages(layer, causal(q @ k.mT / 2).softmax(-1))
    assert_allclose([layer.q, layer.k, layer.v], torch.stack([q, k, v]), atol=1e-6)
    assert layer.scale == 0.5 and (layer.allowed == PAST.numpy()).all()


def test_a_softmax_along_the_wrong_axis_is_shown_as_it_ran_and_named():
    q, k, v = torch.randn(3, 5, 4)
    run = captured(lambda: causal(q @ k.T).softmax(0) @ v)
    assert_allclose(run.layers[0].weights[0, 0], causal(q @ k.T).softmax(0))
    assert run.layers[0].q is None and (run.layers[0].allowed == PAST.numpy()).all()
    assert EN("show.cause.axis") in page_data(show(run))["shared"]["warning"]["en"]


def test_a_weight_that_underflows_is_not_called_blocked():
    q, k, v = 20 * torch.randn(3, 5, 4)
    [layer] = captured(lambda: (q @ k.T / 2).softmax(-1) @ v).layers
    assert (layer.weights == 0).any() and layer.allowed.all() and layer.scale == 0.5


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("way", ["@", "fused"])
def test_half_precision(way, dtype):
    q, k, v = torch.randn(3, 2, 3, 5, 4).to(dtype)
    [layer] = captured(WAYS[way], q, k, v).layers
    expect_stages(layer, causal(q.float() @ k.float().mT / 2).softmax(-1), atol=0.01)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("need_weights", [True, False])
@pytest.mark.parametrize("keys", [None, 7])
def test_multihead_attention_with_padding(mode, need_weights, keys):
    module, x = nn.MultiheadAttention(12, 3, batch_first=True).eval(), torch.randn(2, 5, 12)
    memory = torch.randn(2, keys, 12) if keys else x
    is_pad = torch.arange(keys or 5) >= torch.tensor([[3], [9]])
    _, weights = module(x, memory, memory, is_pad, average_attn_weights=False)
    with mode():
        [layer] = captured(module, x, memory, memory, is_pad, need_weights=need_weights).layers
    expect_stages(layer, weights)
    assert layer.scale == 0.5


@pytest.mark.filterwarnings("ignore:.*nested.tensor")
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("norm_first", [False, True])
def test_an_encoder_keeps_its_fast_path_and_its_very_results(mode, norm_first):
    block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True, norm_first=norm_first)
    model, x = nn.TransformerEncoder(block, 2).eval(), torch.randn(2, 5, 8)
    is_pad = torch.arange(5) >= torch.tensor([[3], [4]])
    with mode():
        plain = model(x, src_key_padding_mask=is_pad)
        with capture() as run:
            assert torch.equal(model(x, src_key_padding_mask=is_pad), plain)
    for layer, block in zip(run.layers, model.layers, strict=True):
        given = block.norm1(x) if norm_first else x
        _, weights = block.self_attn(given, given, given, is_pad, average_attn_weights=False)
        assert_allclose(layer.weights[:, :, :3], weights.detach()[:, :, :3], atol=1e-6)
        x = block(x, src_key_padding_mask=is_pad)
    assert run.layers[1].name.startswith("layers.1")


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(8, 12)

    def forward(self, x):
        q, k, v = self.project(x).chunk(3, -1)
        is_past = torch.ones(x.shape[1], x.shape[1]).tril().bool()
        self.weights = (q @ k.mT * 8**-0.5).masked_fill(~is_past, -math.inf).softmax(-1)
        return functional.dropout(self.weights, 0.3, self.training) @ v


class Gpt(nn.Module):
    """Its heads run one at a time, and it has experts and a vocabulary, each with a softmax."""

    def __init__(self):
        super().__init__()
        self.embed, self.router, self.experts = nn.Embedding(11, 8), nn.Linear(8, 3), nn.Linear(8, 24)
        self.blocks = nn.ModuleList(nn.ModuleList([Head(), Head()]) for _ in range(2))

    def forward(self, ids):
        x = self.embed(ids)
        for heads in self.blocks:
            x = x + torch.cat([head(x) for head in heads], -1)
            x = (
                x
                + (self.router(x).softmax(-1)[..., None, :] @ self.experts(x).unflatten(-1, (3, 8)))[
                    ..., 0, :
                ]
            )
        return (x @ self.embed.weight.T).softmax(-1) @ self.embed.weight

    def weights(self):
        return [torch.stack([head.weights for head in heads], 1) for heads in self.blocks]


def test_heads_that_run_one_at_a_time_make_a_layer_and_other_softmaxes_none():
    model = Gpt()
    run = captured(model, torch.randint(11, (3, 5)))
    for layer, weights in zip(run.layers, model.weights(), strict=True):
        expect_stages(layer, weights)
    data = page_data(show(run))
    assert data["names"] == ["blocks.0", "blocks.1"]
    for said in ("by 0.3536, not by 1/√d = 0.5", EN("capture.note.dropout")):
        assert said in data["shared"]["source"]["en"]


@pytest.mark.parametrize("given", [torch.ones(1, 5).long(), torch.ones(1, 5), torch.ones(1, 1, 5)])
def test_a_model_in_one_module_keeps_its_rows_whatever_it_is_given(given):
    q, k, v = torch.randn(3, 1, 2, 5, 4)

    class Whole(nn.Module):
        def forward(self, x):
            return WAYS["fused"](q, k, v)

    [layer] = captured(Whole(), given).layers
    expect_stages(layer, causal(q @ k.mT / 2).softmax(-1))


def test_steps_with_no_cache_join_and_separate_texts_do_not():
    model, ids = Gpt().eval(), torch.tensor([[1, 2, 3, 4, 5, 6]])
    run = captured(lambda: [model(ids[:, :n]) for n in (3, 4, 5, 6)])
    for layer, weights in zip(run.layers, model.weights(), strict=True):
        expect_stages(layer, weights)
    assert len(captured(lambda: [model(ids[:, :3]), model(ids[:, 1:5]), model(ids[:, 1:5])]).layers) == 6


def test_results_gradients_and_the_random_state_are_as_they_would_have_been():
    def trained(model):
        torch.manual_seed(1)
        model.zero_grad()
        output = model(torch.randint(11, (3, 5)))
        output.square().sum().backward()
        return [output, torch.get_rng_state(), *(x.grad.clone() for x in model.parameters())]

    model = Gpt()
    plain = trained(model)
    with pytest.raises(ZeroDivisionError), capture() as run:
        assert all(map(torch.equal, trained(model), plain))
        raise ZeroDivisionError
    trained(model)
    assert len(run.layers) == 2 and model.training


def test_a_run_too_large_for_its_stages_shows_weights_and_a_larger_one_names_a_slice_that_fits():
    def run_of(layers, tokens):
        x = torch.randn(1, 8, tokens, 16)
        return captured(lambda: [functional.scaled_dot_product_attention(x * i, x, x) for i in range(layers)])

    shared = page_data(show(run_of(3, 200)))["shared"]
    assert shared["stages"] == ["weights"] and EN("capture.too_large") in shared["source"]["en"]
    for run in (run_of(5, 500), run_of(1, 600)):
        assert eval(f"show({refusal(show, run).rpartition(': ')[2]})", {"show": show, "run": run}).html


def test_what_to_try_is_named():
    assert "torch.compile" in refusal(show, captured(nn.Linear(2, 2), torch.ones(2)))
    assert "capture()" in refusal(show, Gpt(), torch.ones(1, 3))
    assert "capture()" in refusal(show, weights=[None])
    warning = page_data(show(weights=0.7 * np.tri(3) / [[1], [2], [3]]))["shared"]["warning"]
    assert EN("show.cause.sink") in warning["en"]
