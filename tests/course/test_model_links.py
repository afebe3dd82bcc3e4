"""A link that names a model shows that model's numbers or none, and keeps all of its view."""

import pytest
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES
from attention.course.answer import answer
from attention.lectures.views import open_view
from attention.pretrained import downloads, offered, store
from attention.pretrained.packed.in_browser import InBrowser
from tests.hub import write_tiny_bert
from tests.support import EN, refusal
from tests.visitor import Visitor, within

HEAD = {"text": "abcd", "model": "tiny", "layer": "1", "head": "2"}
VIEW = {"mask": "window", "size": "3", "scale": "0", "stage": "output", "compare": "mask", "present": "1"}
NUMBERS = ("Board", "Cells", "Heads")  # the blocks that hold any
PAGES = ("explore", "models")


@pytest.fixture
def model(tiny_gpt2, tmp_path, monkeypatch):
    usual = str(write_tiny_bert(tmp_path / "bert"))
    monkeypatch.setenv("ATTENTION_MODELS", f"{tiny_gpt2},{usual}")
    monkeypatch.setattr(offered, "PARAPHRASE", usual)
    return offered.shared_model(str(tiny_gpt2))


@pytest.fixture
def not_downloaded(model, monkeypatch):
    """A download ends as soon as it has begun."""
    arrived = []
    monkeypatch.setattr(store, "is_ready", lambda name: name in arrived)
    monkeypatch.setattr(downloads, "start", arrived.append)


def has_numbers(visitor):
    return any(block["kind"] in NUMBERS for block in visitor.blocks())


def address(visitor):
    return visitor.reply["place"] | visitor.reply["details"]


def load(visitor):
    [button] = [block for block in visitor.blocks("Button") if block["style"] == "primary"]
    return visitor.do(button["name"], button["value"])


@pytest.mark.parametrize("row", ["0", "2"])
@pytest.mark.parametrize("page", PAGES)
def test_no_numbers_until_the_model_is_loaded_and_then_the_links_view(model, not_downloaded, page, row):
    link = HEAD | VIEW | {"row": row}
    visitor = Visitor(page, link)
    assert not has_numbers(visitor) and address(visitor).items() >= link.items()
    state = load(visitor).state
    assert {name: state.get(name, "0") for name in link} == link
    assert_allclose(visitor.table("q"), model.run("abcd").q[1, 2])


def test_a_cancelled_download_still_shows_no_numbers(not_downloaded):
    visitor = Visitor("explore", HEAD).do("model", "cancel")
    assert not has_numbers(visitor) and address(visitor) == HEAD


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("page", PAGES)
def test_a_model_that_is_not_offered_is_named_and_another_can_be_chosen(model, page, lang):
    link = HEAD | {"model": "elsewhere", "row": "1"}
    visitor = Visitor(page, link, lang).send()
    assert not has_numbers(visitor) and "“elsewhere”" in visitor.errors and visitor.named("model")
    assert address(visitor).items() >= link.items()
    assert "bert" in visitor.do("model", "bert").board["payload"]["source"][lang]


@pytest.mark.parametrize("page", PAGES)
def test_a_server_with_no_models_shows_none_for_such_a_link(monkeypatch, page):
    monkeypatch.setenv("ATTENTION_MODELS", "")
    visitor = Visitor(page, HEAD)
    assert not has_numbers(visitor) and has_numbers(visitor.do("example", "real-en"))


def test_a_site_with_no_model_says_so_in_the_block_that_a_frame_shows():
    request = {"page": "explore", "lang": "en", "state": {}, "steps": [["link", "text=a+b&model=tiny"]]}
    blocks = answer(request, models=InBrowser(None))["blocks"]
    assert not [block for block in within(blocks) if block["kind"] in NUMBERS]
    assert "built without the model “tiny”" in str(blocks[-1]) and EN("real.constructed") in str(blocks[-1])


def test_constructed_vectors_are_one_click_away_and_leave_the_model_out_of_the_address(not_downloaded):
    visitor = Visitor("explore", HEAD).do("model", "")
    assert has_numbers(visitor) and address(visitor) == {"text": "abcd", "vectors": "nearby"}


@pytest.mark.parametrize(
    "more", [{}, {"example": "kucing"}, {"text": "a " * 600}], ids=["alone", "example", "long"]
)
@pytest.mark.parametrize("page", PAGES)
def test_a_link_with_no_text_to_use_still_shows_its_own_model(model, page, more):
    visitor = Visitor(page, {"model": "tiny"} | more)
    assert_allclose(visitor.table("weights"), model.run(EN("models.sentence")).weights[0, 0], atol=1e-5)
    assert visitor["text"]["value"] == more.get("text", EN("models.sentence"))


def test_a_slide_shows_the_model_that_it_names_or_is_refused(model, tmp_path):
    assert "must give its sentence" in refusal(open_view, "/?model=tiny&example=kucing", tmp_path, "en")
    shown = open_view("/models?model=tiny&example=kucing&habit=pair&query=1&key=0", tmp_path, "en")
    assert "tiny" in shown.sentence.source["en"]


def test_a_link_that_names_no_mask_shows_the_weights_that_the_model_computes(model, not_downloaded, tmp_path):
    computed = model.run("abcd").weights[1, 2]
    reopened = Visitor("explore", address(Visitor("explore", HEAD)))
    assert_allclose(load(reopened).table("weights"), computed, atol=1e-5)
    assert Visitor("explore", HEAD | {"mask": "none"}).table("weights").all()
    assert open_view("/?text=abcd&model=tiny", tmp_path, "en").view.mask == "causal"


@pytest.mark.parametrize(
    "view", [VIEW | {"row": "2"}, {"mask": "none", "row": "0"}], ids=["changed", "defaults"]
)
def test_see_all_its_heads_opens_on_the_same_numbers(model, view):
    explore = Visitor("explore", HEAD | view)
    models = Visitor("models", explore["to_models"]["parameters"])
    assert {name: models.state[name] for name in view} == view
    assert_allclose(models.table("weights"), explore.table("weights"), atol=1e-5)


@pytest.mark.parametrize(
    ("link", "ranking"),
    [
        ({}, {"habit": "first"}),
        ({}, {"habit": "pair", "query": "3", "key": "1"}),
        ({"experiment": "induction"}, {"habit": "previous"}),
    ],
    ids=str,
)
def test_a_link_to_models_keeps_the_ranking(model, link, ranking):
    visitor = Visitor("models", HEAD | link)
    place = visitor.reply["place"]
    visitor.send(*map(list, ranking.items()))
    assert visitor.reply["place"] == place  # so Back does not stop at every ranking
    for shared in (address(visitor), visitor.board["payload"]["link"]):
        assert Visitor("models", shared)["ranking"] == visitor["ranking"]


def test_the_experiment_opens_on_the_head_as_trained(model):
    visitor = Visitor("models", HEAD | VIEW | {"fill": "0", "offset": "1", "hide": "1", "whole": "1"})
    place = visitor.do("experiment", "tiny").reply["place"]
    trained = model.run(place["text"]).weights[int(place["layer"]), int(place["head"])]
    assert_allclose(visitor.table("weights"), trained, atol=1e-5)
    assert visitor.state == Visitor("models", {"model": "tiny", "experiment": "induction"}).state


def test_a_link_to_the_experiment_names_no_head_while_it_waits(not_downloaded):
    assert "layer" not in address(Visitor("models", {"experiment": "induction"}))
