"""Loading, running and ranking, on a tiny checkpoint that needs no network."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from attention import pretrained
from attention.inputs.examples import examples
from attention.pretrained import checkpoint, layers, offered
from attention.pretrained.desk import ModelDesk
from attention.pretrained.model import Model
from attention.pretrained.ranking import best_heads, head_scores
from attention.settings import Settings, own_view
from tests.hub import HEADS, LAYERS
from tests.support import refusal


def test_a_local_folder_runs(tiny_gpt2):
    run = pretrained.load(tiny_gpt2).run("a 我")
    assert run.tokens == ["a", " ", "我(1/3)", "我(2/3)", "我(3/3)"]
    assert run.weights.shape == (LAYERS, HEADS, 5, 5) and not np.triu(run.weights, 1).any()
    assert_allclose(Settings("causal").run(run.head(1, 2, "tiny")).weights, run.weights[1, 2], atol=1e-6)


def test_the_weights_are_mapped_and_not_copied(tiny_gpt2):
    assert not any(x.flags.owndata or x.flags.writeable for x in pretrained.load(tiny_gpt2).tensors.values())


def test_an_unaligned_file_gives_the_same_weights(tiny_gpt2, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda name: tmp_path)
    path, expected = tiny_gpt2 / checkpoint.WEIGHTS, pretrained.load(tiny_gpt2).run("abc").weights
    data = path.read_bytes()
    header = int.from_bytes(data[:8], "little")
    path.write_bytes((header + 1).to_bytes(8, "little") + data[8 : 8 + header] + b" " + data[8 + header :])
    for _ in range(2):
        model = pretrained.load(tiny_gpt2)
        assert all(x.flags.aligned for x in model.tensors.values())
        assert_array_equal(model.run("abc").weights, expected)
    assert len(list(tmp_path.iterdir())) == 2  # the model's folder, and one copy


def test_only_without_the_mask_does_the_last_token_reach_earlier_rows(tiny_gpt2):
    model = pretrained.load(tiny_gpt2)
    for mask in ("causal", "none"):
        a, b = (model.run_ids(model.encode(text), Settings(mask)).vectors[-1] for text in ("abc", "abd"))
        assert np.allclose(a[..., :2, :], b[..., :2, :], atol=1e-6) == (mask == "causal")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "llama"}, "“llama” model"),
        ({"activation_function": "relu"}, "activation_function to relu"),
        ({"n_layer": 3}, "h.2"),
    ],
)
def test_other_checkpoints_are_refused_by_name(tiny_gpt2, config, cause):
    path = tiny_gpt2 / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    assert cause in refusal(lambda: pretrained.load(tiny_gpt2).run("a"))


@pytest.mark.parametrize("file", checkpoint.FILES)
def test_a_damaged_or_missing_file_is_named(tiny_gpt2, file):
    (tiny_gpt2 / file).write_bytes((tiny_gpt2 / file).read_bytes()[:-9])
    assert f"{file} of" in refusal(pretrained.load, tiny_gpt2)
    (tiny_gpt2 / file).unlink()
    assert f"has no {file}" in refusal(pretrained.load, tiny_gpt2)


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(checkpoint, "has_extra", lambda: False)
    assert ".[models]" in refusal(pretrained.load, offered.GPT2)


def test_gelu_is_the_exact_form():
    x = np.linspace(-6, 6, 241)
    assert_allclose(layers.gelu(x), [v * (1 + math.erf(v / math.sqrt(2))) / 2 for v in x], atol=1e-6)


def test_ranking_finds_a_planted_head():
    def looking_at(*keys):
        return np.eye(4)[list(keys)]

    heads = [np.full((4, 4), 0.25), looking_at(0, 0, 1, 2), looking_at(0, 0, 0, 0), looking_at(0, 1, 2, 1)]
    run = SimpleNamespace(weights=np.reshape(heads, (2, 2, 4, 4)), tokens=["a", "The", "b", " the"])
    best = [best_heads(head_scores(run, habit), 1)[0] for habit in ("previous", "first", "same")]
    assert best == [(0, 1), (1, 0), (1, 1)]
    assert_array_equal(head_scores(run, "sharpest"), [[0.25, 1], [1, 1]])
    assert_array_equal(head_scores(run, "pair", (3, 2)), [[0.25, 1], [0, 0]])


def test_changing_head_or_row_never_reruns_the_model(tiny_gpt2, monkeypatch):
    model, state, passes, real = pretrained.load(tiny_gpt2), ModelDesk("tiny", "abc"), [], Model.run_ids
    monkeypatch.setattr(Model, "run_ids", lambda *given: passes.append(given) or real(*given))
    for state.head in range(HEADS):
        state.results(model, state.ids(model, []), [])
        state.desk.open(row=state.head % 3, scale=False)
        offered.shared_result.cache_clear()  # as a crowd of other visitors would
    assert len(passes) == 1


def test_past_128_tokens_the_last_good_text_stays(tiny_gpt2):
    model, state, problems = pretrained.load(tiny_gpt2), ModelDesk("tiny", "a" * 128), []
    good = state.ids(model, problems)
    state.text += "a"
    assert state.ids(model, problems) == good
    assert [str(x) for x in problems] == ["The model splits that into 129 tokens; the limit is 128."]


@pytest.mark.parametrize(
    ("lang", "noun", "weight"), [("en", "animal", 0.91), ("zh", "猫", 0.63), ("id", "Bud", 0.32)]
)
def test_the_recorded_heads_link_the_pronoun_to_its_noun(lang, noun, weight):
    sentence = examples()[f"real-{lang}"]
    row = own_view(sentence).run(sentence).weights[own_view(sentence).row]
    assert sentence.tokens[row.argmax()].strip() == noun and row.max() == pytest.approx(weight, abs=0.006)
