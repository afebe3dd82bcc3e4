"""A typed sentence through a real model's head, on Explore."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention.pretrained import downloads, featured, offered, supply
from attention.sentence.sentence import Sentence
from attention.sentence.typed import Typed
from tests.hub import write_tiny_bert
from tests.support import EN, decoded
from tests.visitor import Visitor

TEXT = "the cat sat"


@pytest.fixture
def model(tmp_path, monkeypatch):
    folder = str(write_tiny_bert(tmp_path / "tiny"))
    monkeypatch.setenv("ATTENTION_MODELS", folder)
    monkeypatch.setattr(offered, "PARAPHRASE", folder)
    assert not featured.featured_heads(folder)
    return offered.shared_model(folder)


def weights(visitor):
    return decoded(visitor.board["tables"][visitor.board["payload"]["results"][0]["tables"]["weights"]])


def test_one_click_runs_it_new_sentences_follow_and_one_click_goes_back(model):
    visitor = Visitor().do("text", TEXT)
    constructed = weights(visitor)
    assert EN("real.no_meaning") in visitor.words() and visitor["model"]["label"] == EN("real.use")
    visitor.do("model", visitor["model"]["value"]).do("layer", 1).do("head", 1).do("text", "a cat")
    assert_allclose(weights(visitor), model.run("a cat").weights[1, 1], atol=1e-5)
    assert visitor.reply["place"] == {"text": "a cat", "model": "tiny", "layer": "1", "head": "1"}
    assert visitor["to_models"]["parameters"].items() >= visitor.reply["place"].items()
    assert EN("real.caution") in visitor.words()
    assert_allclose(weights(visitor.do("model", "").do("text", TEXT)), constructed)


def test_a_link_names_the_head_and_one_without_a_model_keeps_its_numbers(model):
    visitor = Visitor(link=f"text={TEXT}&model=tiny&layer=1&head=0&row=4")
    assert_allclose(weights(visitor), model.run(TEXT).weights[1, 0], atol=1e-5)
    assert (visitor.state["row"], visitor.reply["notices"]) == ("4", [])
    assert weights(visitor.do("link", f"text={TEXT}")).shape == (len(Typed(TEXT).sentence().q),) * 2


def test_a_link_to_a_layer_that_is_not_there_says_so(model):
    [notice] = Visitor(link=f"text={TEXT}&model=tiny&layer=9").reply["notices"]
    assert "layer 9" in notice


def test_editing_starts_from_the_real_heads_numbers(model):
    visitor = Visitor(link=f"text={TEXT}&model=tiny").do("cell.v.0.1", "9")
    assert_allclose(weights(visitor), model.run(TEXT).weights[0, 0], atol=1e-5)
    assert "model" not in visitor.reply["place"]


def test_too_long_a_text_is_refused_and_stays_on_screen(model):
    visitor = Visitor(link={"text": "a " * 200, "model": "tiny"})
    assert (
        "limit" in visitor.errors and visitor["text"]["value"] == "a " * 200 and not visitor.blocks("Board")
    )


def test_the_operators_list_governs_the_button(monkeypatch, tiny_gpt2):
    monkeypatch.setenv("ATTENTION_MODELS", str(tiny_gpt2))
    assert not Visitor(link=f"text={TEXT}").named("model")


def test_the_button_states_the_download_and_nothing_starts_before_the_click(monkeypatch):
    started = []
    monkeypatch.setenv("ATTENTION_MODELS", offered.PARAPHRASE)
    monkeypatch.setattr(supply.store, "is_ready", lambda name: False)
    monkeypatch.setattr(downloads, "start", started.append)
    visitor = Visitor(link=f"text={TEXT}&model=paraphrase-multilingual-MiniLM-L12-v2")
    assert "480 MB" in visitor["model"]["label"] and not started
    visitor.do("model", visitor["model"]["value"])
    assert started == [offered.PARAPHRASE]


def test_only_the_pieces_of_one_word_get_hyphens():
    tokens = ("<s>", " trop", "hy", ",", " it", "小", "猫", "</s>")
    sentence = supply.readable(Sentence(tokens, *np.ones((3, len(tokens), 1))))
    assert sentence.tokens == ("<s>", " trop-", "-hy", ",", " it", "小", "猫", "</s>")
