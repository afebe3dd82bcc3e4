"""Running, labelling and ranking, on tiny checkpoints that need no network."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from attention import pretrained
from attention.pretrained import featured, induction, layers, passes
from attention.pretrained.labels import byte_labels
from attention.pretrained.ranking import best_heads, head_scores
from attention.sentence.examples import examples
from attention.sentence.settings import Settings, own_view
from tests.hub import BY_BYTE, HEADS, LAYERS, SENTENCEPIECE, TINY, UNIGRAM, WORDPIECE, set_tokenizer
from tests.model_cases import assert_matches
from tests.support import cases, refusal


def tiny(kind, tmp_path):
    return pretrained.load(TINY[kind](tmp_path / "tiny"))


@pytest.mark.parametrize("case", cases("tiny_model_cases"), ids=lambda case: f"{case['model']} {case['off']}")
def test_each_architecture_matches_transformers(case, tmp_path):
    assert_matches(tiny(case["model"], tmp_path), case)


@pytest.mark.parametrize("kind", TINY)
def test_each_layer_is_one_call_of_multi_head(kind, tmp_path, monkeypatch):
    calls, real = [], layers.multi_head
    monkeypatch.setattr(layers, "multi_head", lambda *x, **named: calls.append(x) or real(*x, **named))
    tiny(kind, tmp_path).run("a b")
    assert len(calls) == LAYERS


@pytest.mark.parametrize("kind", TINY)
def test_every_head_s_vectors_give_the_weights_that_the_model_had(kind, tmp_path):
    model = tiny(kind, tmp_path)
    run = model.run("a b c")
    for head in np.ndindex(LAYERS, HEADS):
        assert_allclose(model.trained_with.run(run.head(*head)).weights, run.weights[head], atol=1e-5)


@pytest.mark.parametrize("kind", TINY)
@pytest.mark.parametrize("layer", range(LAYERS))
def test_one_head_runs_only_the_layers_up_to_it(kind, layer, tmp_path, monkeypatch):
    model = tiny(kind, tmp_path)
    whole = model.run("a b c").head(layer, 3)
    calls, real = [], layers.multi_head
    monkeypatch.setattr(layers, "multi_head", lambda *x, **named: calls.append(x) or real(*x, **named))
    alone = passes.head(model, "a b c", layer, 3)
    assert (len(calls), alone.tokens, alone.source) == (layer + 1, whole.tokens, whole.source)
    assert_array_equal([alone.q, alone.k, alone.v], [whole.q, whole.k, whole.v])


def test_one_head_explains_just_the_odd_tokens_that_it_has(tmp_path, tiny_gpt2):
    folder = TINY["bert"](tmp_path / "bert")
    set_tokenizer(folder, UNIGRAM)
    model = pretrained.load(folder)
    plain, odd = (model.head(text, 0, 0).notice["en"] for text in ("a b", "我 ☃"))
    assert model.special_tokens == {"<s>", "</s>", "<pad>", "<unk>"}
    assert "(<s> </s>)" in plain and "<unk>" not in plain and "␣" not in plain
    assert "(<s> </s>)" in odd and "<unk> stands for" in odd and "␣ is a space" in odd
    assert pretrained.load(tiny_gpt2).head("ab", 0, 0).notice == {}


def test_only_the_measured_model_has_telling_heads():
    assert featured.opening_head("paraphrase-multilingual-MiniLM-L12-v2") == featured.HEADS[0].head
    assert (featured.featured_heads("distilgpt2"), featured.opening_head("distilgpt2")) == ((), (0, 0))


def test_a_llama_head_says_that_it_is_rotated_and_shared(tmp_path):
    source = tiny("llama", tmp_path).run("ab").head(1, 3).source["en"]
    assert "after RoPE" in source and "Heads 2 to 3 of this layer share" in source


def test_only_without_the_mask_does_the_last_token_reach_earlier_rows(tiny_gpt2):
    model = pretrained.load(tiny_gpt2)
    for mask in ("causal", "none"):
        a, b = (model.run_ids(model.encode(text), Settings(mask)).v[-1] for text in ("abc", "abd"))
        assert np.allclose(a[:, :2], b[:, :2], atol=1e-6) == (mask == "causal")


def test_a_head_that_is_off_still_looks(tiny_gpt2):
    model = pretrained.load(tiny_gpt2)
    assert_array_equal(model.run("abc", off=[(0, 1)]).weights[0], model.run("abc").weights[0])


@pytest.mark.parametrize(
    ("off", "cause"),
    [
        ([(2, 0)], "no layer 2, head 0"),
        ([(0, -1)], "no layer 0, head -1"),
        ((0, 1), "pairs"),
        ([(0, 1.5)], "pairs"),
        ("0.1", "pairs"),
    ],
)
def test_a_head_that_does_not_exist_is_refused(tiny_gpt2, off, cause):
    assert cause in refusal(pretrained.load(tiny_gpt2).run, "a", off=off)


@pytest.mark.parametrize(
    ("tokenizer", "text", "labels"),
    [
        (BY_BYTE, "a 我", ["a", " ", "我(1/3)", "我(2/3)", "我(3/3)"]),
        (WORDPIECE, "as é 我", ["[CLS]", "a", "##s", "é", "我", "[SEP]"]),
        (SENTENCEPIECE, "aé 我", [" a", "é", " ", "我(1/3)", "我(2/3)", "我(3/3)"]),
    ],
)
def test_labels_follow_the_tokenizer_and_not_the_architecture(tiny_gpt2, tokenizer, text, labels):
    set_tokenizer(tiny_gpt2, tokenizer)
    assert pretrained.load(tiny_gpt2).run(text).tokens == labels


@pytest.mark.parametrize(
    ("tokenizer", "text"), [(BY_BYTE, "’t ⟩⟨"), (WORDPIECE, "as é"), (SENTENCEPIECE, "a我")]
)
def test_tokens_join_up_into_running_text(tiny_gpt2, tokenizer, text):
    set_tokenizer(tiny_gpt2, tokenizer)
    vocabulary = pretrained.load(tiny_gpt2).vocabulary
    ids = [i for i in vocabulary.encode(text) if i not in vocabulary.special]
    assert vocabulary.text(ids).strip() == text


def test_half_a_character_shows_its_bytes_and_no_space():
    assert byte_labels([b"\xe2\x80"]) == ["⟨E2⟩⟨80⟩"]


def test_gelu_is_the_exact_form():
    x = np.linspace(-6, 6, 241)
    assert_allclose(layers.gelu(x), [v * (1 + math.erf(v / math.sqrt(2))) / 2 for v in x], atol=1e-6)


def planted(text, **heads):
    """A run of one layer, in which each head puts all of row i's weight on the key that it lists."""
    tokens = text.split()
    weights = np.array([[np.eye(len(tokens))[list(keys)] for keys in heads.values()]])
    special = np.array([token.startswith("[") for token in tokens])
    return SimpleNamespace(weights=weights, tokens=tokens, special=special, allowed=weights[0, 0] >= 0)


HABITUAL = {  # on "The a b c the a B a"
    "first": (0, 0, 0, 0, 0, 0, 0, 0),
    "previous": (0, 0, 1, 2, 3, 4, 5, 6),
    "same": (0, 1, 2, 3, 0, 1, 2, 5),
    "induction": (0, 1, 2, 3, 1, 2, 3, 2),
}


@pytest.mark.parametrize("habit", HABITUAL)
def test_a_habit_gives_its_own_head_everything_and_the_others_nothing(habit):
    scores = head_scores(planted("The a b c the a B a", **HABITUAL), habit)
    assert scores.tolist() == [[float(head == habit) for head in HABITUAL]]


@pytest.mark.parametrize("text", ["The cat the", "[CLS] a [SEP] b [SEP]", "x very very", "x . a ."])
def test_a_repeat_that_another_habit_explains_ranks_nothing(text):
    assert head_scores(planted(text, any=[0] * len(text.split())), "same") is None


def test_resting_on_the_first_token_is_not_called_sharp():
    run = planted("a b c", first=(0, 0, 0), itself=(0, 1, 2))
    assert best_heads(head_scores(run, "sharpest"), 1) == [(0, 1)]


def test_a_chosen_pair_ranks_by_that_one_weight():
    assert head_scores(planted("a b c", x=(0, 0, 0), y=(0, 1, 1)), "pair", (2, 1)).tolist() == [[0, 1]]


REPEATING, RESTING, INDUCTION = "x a b c a d e a", [0] * 8, (0, 1, 2, 3, 2, 5, 6, 5)


def in_layers(*heads):
    """A run on REPEATING with one head in each layer."""
    run = planted(REPEATING, **{str(i): keys for i, keys in enumerate(heads)})
    run.weights = run.weights.swapaxes(0, 1)
    return run


def test_the_experiment_expects_what_followed_the_latest_copy():
    assert induction.set_up(in_layers(RESTING, INDUCTION)) == induction.Setup(answer=5, best=((1, 0),))


@pytest.mark.parametrize("later", [RESTING, INDUCTION])
def test_what_layer_0_does_as_well_is_not_induction(later):
    assert induction.set_up(in_layers(INDUCTION, later)).best == ()


def test_a_head_that_looks_everywhere_alike_is_no_induction_head():
    run = in_layers(RESTING, RESTING)
    run.weights[1] = 1 / 8
    assert induction.set_up(run).best == ()


def test_the_experiment_needs_a_text_that_ends_on_a_repeat():
    assert induction.set_up(planted("x a b c a d", any=[0] * 6)) is None


def test_random_heads_are_as_many_and_never_the_best():
    best = ((0, 0), (1, 1))
    assert induction.random_heads((2, 2), best, np.random.default_rng(0)) == ((0, 1), (1, 0))


@pytest.mark.parametrize(
    ("chances", "verdict"),
    [
        ((0.63, 0.04, 0.59), "best"),
        ((0.63, 0.04, 0.12), "alike"),
        ((0.34, 0.30, 0.05), "others"),
        ((0.34, 0.33, 0.62), "neither"),
    ],
)
def test_the_verdict_follows_the_numbers(chances, verdict):
    assert induction.verdict(*chances) == verdict


@pytest.mark.parametrize(
    ("name", "noun", "weight"),
    [
        ("real-en", "animal", 0.91),
        ("real-zh", "猫", 0.63),
        ("real-id", "Bud", 0.32),
        ("too-tired", "animal", 0.52),
        ("too-wide", "street", 0.48),
        ("the-law", "Law", 0.59),
    ],
)
def test_the_recorded_heads_link_the_pronoun_to_its_noun(name, noun, weight):
    sentence = examples()[name]
    row = own_view(sentence).run(sentence).weights[own_view(sentence).row]
    assert sentence.tokens[row.argmax()].strip() == noun and row.max() == pytest.approx(weight, abs=0.006)
