"""`capture` on tiny transformers models with random weights, against the weights that `eager` returns."""

from importlib.util import find_spec

import pytest
from numpy.testing import assert_allclose

from attention import capture, show
from tests.support import need
from tests.tensors.test_capture import expect_stages, page_data, torch

pytestmark = pytest.mark.slow
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 32}
TEXT = SIZES | {"vocab_size": 50, "initializer_range": 0.3, "pad_token_id": 0, "eos_token_id": None}
MODERN = TEXT | {"num_key_value_heads": 2, "head_dim": 8}
EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
T5 = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
MODELS = {  # each one's settings, and why it has no stages
    "gpt2": (TEXT, ""),
    "bert": (TEXT, ""),
    "distilbert": (TEXT, ""),
    "llama": (MODERN, ""),
    "qwen3": (MODERN, ""),
    "mixtral": (MODERN | EXPERTS | {"sliding_window": 3}, ""),
    "gemma3_text": (MODERN | {"query_pre_attn_scalar": 20, "sliding_window": 3}, ""),
    "gemma2": (MODERN | {"attn_logit_softcapping": 1.0}, "cap"),
    "gpt_oss": (MODERN | EXPERTS, "sink"),
    "bloom": ({"hidden_size": 32, "n_layer": 2, "n_head": 4, "vocab_size": 50}, "bias"),
    "vit": (SIZES | {"image_size": 8, "patch_size": 4, "initializer_range": 0.3}, ""),
}
EAGER_ONLY = ("gemma2", "gpt_oss", "bloom")
IDS = torch.tensor([[5, 6, 7, 8, 9, 10], [11, 12, 13, 14, 0, 0]])


def built(name, settings, implementation, kind="AutoModel"):
    need(find_spec("transformers"), "transformers")
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(name, **settings)
    return getattr(transformers, kind).from_config(config, attn_implementation=implementation).eval()


@pytest.mark.parametrize("name", MODELS)
def test_every_layer_fused_and_eager(name):
    settings, reason = MODELS[name]
    given = {"input_ids": IDS, "attention_mask": IDS != 0}
    given = {"pixel_values": torch.randn(2, 3, 8, 8)} if name == "vit" else given
    wanted = built(name, settings, "eager")(**given, output_attentions=True).attentions
    for implementation in ["eager"] if name in EAGER_ONLY else ["eager", "sdpa"]:
        model = built(name, settings, implementation)
        with capture() as run:
            model(**given)
        for layer, weights in zip(run.layers, wanted, strict=True):
            if reason:
                assert_allclose(layer.weights, weights.detach(), atol=1e-5)
                assert layer.q is None and reason in layer.notes
            else:
                expect_stages(layer, weights, atol=1e-5)
                assert layer.scale == pytest.approx(
                    settings.get("query_pre_attn_scalar", 8) ** -0.5, rel=1e-4
                )
            assert "att" in layer.name and model.get_submodule(layer.name)
        assert page_data(show(run))["group"] == (2 if "head_dim" in settings and not reason else 1)


@pytest.mark.parametrize("implementation", ["eager", "sdpa"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gpt2", {}),
        ("gpt2", {"use_cache": False}),
        ("gemma3_text", {}),
        ("llama", {"cache_implementation": "static"}),
    ],
)
def test_the_steps_of_generate_join_into_the_whole_pass(name, options, implementation):
    model = built(name, MODELS[name][0], implementation, "AutoModelForCausalLM")
    with capture() as run:
        ids = model.generate(IDS[:1, :4], max_new_tokens=5, do_sample=False, **options)
    eager = built(name, MODELS[name][0], "eager", "AutoModelForCausalLM")
    for layer, weights in zip(run.layers, eager(ids[:, :-1], output_attentions=True).attentions, strict=True):
        expect_stages(layer, weights, atol=1e-5)
    assert page_data(show(run, tokens=list("abcdefghi")))["shared"]["keys"]["labels"] == list("abcdefgh")


def test_t5_names_its_encoder_decoder_and_cross_attention_even_where_their_lengths_agree():
    model = built("t5", T5 | {"vocab_size": 50, "eos_token_id": None}, "eager", "AutoModelForSeq2SeqLM")
    with capture() as run:
        ids = model.generate(IDS[:1, :3], max_new_tokens=3, do_sample=False)
    whole = model(IDS[:1, :3], decoder_input_ids=ids[:, :-1], output_attentions=True)
    decoder = [x for pair in zip(whole.decoder_attentions, whole.cross_attentions, strict=True) for x in pair]
    for layer, weights in zip(run.layers, [*whole.encoder_attentions, *decoder], strict=True):
        assert_allclose(layer.weights, weights.detach(), atol=1e-5)
    assert [layer.scale for layer in run.layers] == [None, None, None, 1, None, 1]  # the others have a bias
    data = page_data(show(run, tokens="a b c", query_tokens="w x y z"))
    heads = [data["shared"] | layer[0] for layer in data["heads"][0]]
    named = [("".join(x["queries"]["labels"]), "".join(x["keys"]["labels"])) for x in heads]
    assert named == [("abc", "abc")] * 2 + [("wxy", "wxy"), ("wxy", "abc")] * 2
