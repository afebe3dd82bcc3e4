"""The Models page, and its links."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention import pretrained
from attention.course.models.running import linked_head
from attention.course.models.selection import Selection, read_selection, spell_selection
from attention.pretrained import induction, offered
from attention.pretrained.model import Model
from attention.render.overview import next_tokens
from attention.sentence.settings import Settings
from tests.hub import HEADS, write_tiny_bert, write_tiny_llama
from tests.support import EN, need_network, refusal
from tests.visitor import Visitor


@pytest.fixture
def model(tiny_gpt2, tmp_path, monkeypatch):
    monkeypatch.setenv("ATTENTION_MODELS", f"{tiny_gpt2},{write_tiny_bert(tmp_path / 'bert')}")
    return offered.shared_model(str(tiny_gpt2))


def page(**link):
    return Visitor("models", link)


def source(visitor):
    return visitor.board["payload"]["source"]["en"]


def press(visitor, words):
    [button] = [block for block in visitor.blocks("Button") if words in block["label"]]
    return visitor.do(button["name"], button["value"])


def test_a_choice_survives_its_link(model):
    choice = Selection("tiny", "a b", 1, 2, generated=(5, 6), off=((0, 1), (3, 10)), experiment=True)
    assert spell_selection(choice)["off"] == "0.1_3.10"
    assert read_selection(spell_selection(choice), "en", [], [choice.model]) == choice


def test_a_link_gives_the_head_of_the_run_that_it_names(model, tiny_gpt2):
    link = {"text": "ab", "layer": "1", "head": "2", "off": "0.1, 0.3", "generated": "66", "whole": "1"}
    sentence, view = linked_head(link | {"mask": "none", "row": "1"}, "en")
    expected = pretrained.load(tiny_gpt2).run_ids(model.encode("abc"), Settings("none"), [(0, 1), (0, 3)])
    assert view.row == 1
    assert_allclose(view.run(sentence).weights, expected.weights[1, 2], atol=1e-5)


@pytest.mark.parametrize(
    "bad",
    [{"off": "3"}, {"off": "0.1_9.0"}, {"layer": "2"}, {"generated": "256"}, {"row": "9"}],
    ids=str,
)
def test_a_bad_parameter_is_named(model, bad):
    assert f"for {next(iter(bad))}" in refusal(linked_head, {"text": "ab", **bad}, "en")
    visitor = page(text="ab", **bad)
    assert [f"for {next(iter(bad))}" in notice for notice in visitor.reply["notices"]] == [True]
    assert visitor.tokens == ["a", "b"] and not visitor.send().reply["notices"]


def test_a_visitor_cannot_name_a_model_or_a_path(model, tiny_gpt2):
    visitor = page(model=tiny_gpt2, text="ab")
    assert "does not offer" in visitor.errors and not visitor.blocks("Board")
    assert not page(text="ab").do("model", tiny_gpt2).do("generate").blocks("Board")
    assert "for model" in refusal(linked_head, {"text": "ab", "model": str(tiny_gpt2)}, "en")


def test_changing_head_or_row_never_reruns_the_model(model, monkeypatch):
    calls, real = [], Model.run_ids
    monkeypatch.setattr(Model, "run_ids", lambda *given: calls.append(given) or real(*given))
    visitor = page(text="abc")
    for head in range(HEADS):
        visitor.send(["open", f"1.{head}"], ["row", str(head % 3)], ["scale", "0"])
        assert f"tiny, layer 1, head {head}" in source(visitor)
    assert len(calls) == 1


def test_the_whole_model_takes_the_switches_and_generates(model):
    visitor = page(text="a我", layer=1).send(["whole", "1"], ["mask", "none"])
    assert visitor.tokens == ["a", "我(1/3)", "我(2/3)", "我(3/3)"] and "Switched" in visitor.words()
    likeliest = model.next_chances(model.run_ids(model.encode("a我"), Settings("none"))).argmax()
    assert press(visitor, "Add the likeliest").reply["place"]["generated"] == str(likeliest)
    assert page(**visitor.reply["place"], mask="none").board["tables"] == visitor.board["tables"]
    assert len(press(visitor, "Undo").tokens) == 4


def test_a_head_that_is_switched_off_stays_off_in_the_link(model):
    visitor = page(text="abc", head=1).send(["off.0.1", "1"], ["off.1.0", "1"], ["off.1.0", "0"])
    assert "As trained 1 off" in visitor.words() and visitor.reply["place"]["off"] == "0.1"
    reopened = page(**visitor.reply["place"])
    assert "This head is off" in source(reopened) and reopened["open"]["overview"]["off"] == [[0, 1]]
    assert "off" not in press(reopened, "all back on").reply["place"]


def test_past_128_tokens_the_last_good_text_stays(model):
    visitor = page(text="a" * 128).do("text", "a" * 129)
    assert visitor.errors == "The model splits that into 129 tokens; the limit is 128."
    assert (visitor["text"]["value"], visitor.reply["place"]["text"]) == ("a" * 129, "a" * 128)


def test_a_text_too_long_for_a_link_stays_out_of_the_address(model):
    visitor = page(model="bert", text="x" * 3000)  # one unknown word
    assert visitor.reply["place"] == {"example": "own"} and visitor["text"]["value"] == "x" * 3000
    assert "too long for a link" in page(example="own").reply["notices"][0]


def test_another_model_brings_its_own_mask_and_has_every_head_on(model):
    visitor = page(text="a b", off="0.1", stage="mask").do("model", "bert")
    assert (visitor.state["mask"], visitor.state["stage"]) == ("none", "mask")
    assert visitor.reply["place"] == {"model": "bert", "text": "a b", "layer": "0", "head": "0"}


def test_a_llama_shows_what_its_heads_share(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTENTION_MODELS", str(write_tiny_llama(tmp_path / "llama")))
    visitor = page(text="abc", head=3)
    assert visitor["open"]["overview"]["group"] == 2
    assert "after RoPE" in source(visitor) and "Heads 2 to 3 of this layer share" in source(visitor)


def test_a_link_to_a_recording_shows_it_and_offers_the_model(model):
    visitor = page(example="real-zh", row=1)
    assert (visitor.reply["place"], visitor.state["row"]) == ({"example": "real-zh"}, "1")
    assert "tiny" in source(press(visitor, "Run the model"))


def test_generated_bytes_are_shown_as_their_character(model):
    assert "Generated: ’t" in page(text="a", generated=".".join(map(str, model.encode("’t")))).words()


def test_a_next_token_that_prints_nothing_is_shown_as_its_bytes():
    assert "␣⟨C2A0⟩" in next_tokens({"": np.full(8, 0.125)}, lambda i: " \xa0", EN)


def test_the_experiment_states_the_chances_of_the_runs_that_it_names(model, monkeypatch):
    monkeypatch.setattr(induction, "STANDS_OUT", 0)  # a random model has no induction heads
    text, off = "xabcyabc", [(0, 0)]
    said = page(text=text, experiment="induction", off="0.0").words("ae-experiment")
    [answer] = model.encode("y")
    before, after = (np.float64(model.next_chances(model.run(text, heads))[answer]) for heads in ([], off))
    assert f"a chance of {before:.1%}" in said and f"off instead, it is {after:.1%}" in said


def test_the_experiment_says_when_a_text_cannot_show_induction_heads(model):
    visitor = page(text="xabcyabc", experiment="induction")
    assert "cannot show induction heads" in visitor.words() and not visitor.named("random")


def test_with_no_model_offered_the_page_says_so(monkeypatch):
    monkeypatch.setenv("ATTENTION_MODELS", "")
    assert "ATTENTION_MODELS" in page().words() and "install" not in page().words()


@pytest.fixture
def distilgpt2():
    need_network()
    return pretrained.load("distilbert/distilgpt2")


@pytest.mark.slow
def test_a_real_model_ranks_the_head_that_links_the_pronoun(distilgpt2):
    visitor = page(model="distilgpt2").send(["habit", "pair"], ["query", "8"], ["key", "1"])
    press(visitor, "Layer 2, head 3 · 0.91")
    assert (visitor.tokens[8], visitor.tokens[1]) == ("it", "animal")
    assert visitor.table("weights")[8, 1] == pytest.approx(0.91, abs=0.005)


@pytest.mark.slow
def test_the_induction_experiment_runs_and_reopens_from_its_link(distilgpt2):
    visitor = press(page(), "Try an experiment")
    assert "“tiger” a chance of 62.7%" in visitor.words()  # transformers gives 0.6265
    press(visitor, "Switch off the 4 induction heads")
    assert "falls from 62.7% to 4.1%" in visitor.words()  # and 0.0406
    assert "tiger 62.7% 4.1%" in visitor.words() and visitor.reply["place"]["off"] == "3.2_3.10_3.11_4.6"

    link = press(visitor, "Switch off 4 random heads").reply["place"]
    drawn = [tuple(map(int, head.split("."))) for head in link["off"].split("_")]
    [tiger] = distilgpt2.encode(" tiger")
    chance = float(distilgpt2.next_chances(distilgpt2.run(link["text"], off=drawn))[tiger])
    assert len(drawn) == 4 and (3, 10) not in drawn and f"it is {chance:.1%}" in visitor.words()
    assert page(**link).words("ae-experiment") == visitor.words("ae-experiment")
