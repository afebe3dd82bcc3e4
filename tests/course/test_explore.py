"""Explore's picker, sentence field and links."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES
from attention.sentence.examples import examples
from attention.sentence.file import read_sentence
from attention.sentence.settings import View, own_view, read_view, spell
from tests.support import DATA, VIEWS, assert_is_the_saved_sentence, worked
from tests.visitor import Visitor

LINKS = json.loads((DATA / "saved" / "format-1-links.json").read_text())


def view_of(visitor):
    view, problems = read_view(visitor.state, View(**visitor.board["payload"]["base"]))
    assert not problems
    return view


def test_a_link_gives_the_worked_example():
    visitor = Visitor(link="example=kucing&row=2")
    assert_allclose(visitor.table("weights"), worked("kucing")["weights"], atol=0.005)
    assert (visitor.reply["place"], visitor.reply["notices"]) == ({"example": "kucing"}, [])


def test_a_format_1_link_opens_whole():
    visitor = Visitor(link=LINKS["data"].lstrip("?"))
    assert not visitor.reply["notices"]
    assert_is_the_saved_sentence(read_sentence(visitor.state["numbers"].encode()), view_of(visitor))


@pytest.mark.parametrize("head", LINKS["vectors"])
def test_a_saved_text_link_still_gives_the_same_numbers(head):
    visitor = Visitor(link=LINKS["text"].lstrip("?").replace("untrained", head) + "&d=2&seed=7")
    assert not visitor.reply["notices"] and (view_of(visitor).mask, view_of(visitor).row) == ("prefix", 2)
    for stage, values in LINKS["vectors"][head].items():
        assert_allclose(visitor.table(stage)[2], values, atol=1e-8)


@settings(max_examples=40)
@given(VIEWS, st.sampled_from(["kucing", "journey", "real-en"]))
def test_a_link_restores_any_view(view, name):
    visitor = Visitor(link={"example": name} | {x: spell(value) for x, value in vars(view).items()})
    assert (view_of(visitor), visitor.reply["notices"]) == (view, [])


def test_the_link_beats_the_example_which_beats_the_defaults():
    assert view_of(Visitor(link="text=a")) == View(mask="none", pad=True, scale=True, stage="weights")
    assert view_of(Visitor(link="example=equal-scores")).mask == "causal"
    assert view_of(Visitor(link="example=equal-scores&mask=none")).mask == "none"
    assert [Visitor(lang=lang).state["example"] for lang in LANGUAGES] == ["the-cat", "kucing", "wo-ai-ni"]


@pytest.mark.parametrize(
    "bad",
    ["mask=x", "size=0", "row=6", "row=-1", "fill=5", "scale=2", "example=../app", "data=AA", "lang=fr"],
)
def test_a_bad_value_falls_back_with_a_notice_that_is_said_once(bad):
    visitor = Visitor(link=f"pad=0&{bad}")
    assert len(visitor.reply["notices"]) == 1 and not visitor.send().reply["notices"]
    assert view_of(visitor) == own_view(examples()["the-cat"]).change(pad=False)


def test_the_switch_remembers_its_variant():
    view = view_of(Visitor(link="example=kucing&mask=window&size=3").do("mask", "none"))
    assert (view.mask, view.variant, view.size) == ("none", "window", 3)


def test_a_link_that_compares_a_mask_with_itself_gets_another():
    assert view_of(Visitor(link="example=kucing&mask=window&size=2&compare=masks")).other.mask == "causal"


def test_another_example_keeps_what_the_visitor_set_and_drops_what_the_last_one_did():
    view = view_of(Visitor(link="example=equal-scores").do("scale", "0").do("example", "kucing"))
    assert (view.mask, view.scale, view.row) == ("none", False, 2)


def test_an_edit_keeps_the_view_that_the_example_set():
    assert view_of(Visitor(link="example=equal-scores").do("cell.v.0.1", "1")).mask == "causal"


def test_a_typed_sentence_and_its_head_are_in_the_link():
    visitor = Visitor().do("text", "one two").do("vectors", "untrained").do("seed", 5)
    assert visitor.reply["place"] == {"text": "one two", "vectors": "untrained", "d": "8", "seed": "5"}
    reopened = Visitor(link=visitor.reply["place"])
    assert reopened["text"]["value"] == "one two" and reopened.board["tables"] == visitor.board["tables"]
    assert "not learned" in reopened.board["payload"]["source"]["en"]


def test_a_link_does_not_take_the_typed_sentence_away():
    visitor = Visitor().do("text", "my own words").do("link", "example=padded")
    assert visitor.undo().tokens == ["my", "own", "words"]
    visitor.do("link", "example=padded").do("restore")
    assert (visitor.tokens, visitor["text"]["value"]) == (["my", "own", "words"], "my own words")


def test_input_too_long_for_a_link_leaves_only_the_settings():
    visitor = Visitor().do("text", "猫" * 400)
    for _ in ("typed", "edited"):
        assert visitor.reply["place"] == {"example": "own"}
        assert len(visitor.do("link", "example=own").tokens) == 400
        visitor.do("cell.v.0.1", "5")
    stranger = Visitor(link="example=own&scale=0")
    assert "too long for a link" in stranger.reply["notices"][0] and not view_of(stranger).scale


@pytest.mark.parametrize(("text", "limit"), [("w " * 513, "512"), ("a" * 10_001, "10,000")], ids=["w", "a"])
def test_a_limit_loses_nothing(text, limit):
    for visitor in (Visitor().do("text", text), Visitor(link={"text": text})):
        assert f"the limit is {limit}" in visitor.errors
        assert (visitor["text"]["value"], visitor.tokens[1]) == (text, "cat")


def test_exports_hold_the_view_as_it_is_now():
    visitor = Visitor(link="example=kucing")
    assert "torch.tril" not in visitor.file("torch")
    assert "torch.tril" in visitor.do("mask", "causal").file("torch")


def test_a_second_lessons_sentence_replaces_only_what_the_student_entered():
    first, second = (
        urlencode(
            next(x for x in Visitor("learn", link).blocks("Link") if x["page"] == "explore")["parameters"]
        )
        for link in ("lesson=start", "lesson=why-mask")
    )
    visitor = Visitor().do("follow", first).do("follow", second).do("follow", first)
    assert not visitor.named("restore")
    visitor.do("text", "my own words").do("follow", second).do("follow", first)
    assert visitor.do("restore").tokens == ["my", "own", "words"]
    assert (
        visitor.do("follow", first).do("cell.k.0.1", "7").do("follow", second).do("restore").table("k")[0, 0]
        == 7
    )
