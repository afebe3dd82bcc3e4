import re
import sys

from playwright.sync_api import expect

from attention import pretrained
from benchmarks.harness import serve
from tests.browser.screen import (
    cells,
    choose,
    enter,
    error,
    expect_link,
    flip,
    headline,
    labels,
    press,
    widget,
)
from tests.hub import hub
from tests.support import need_network

WITHOUT_EXTRA = "import sys; sys.modules['tokenizers'] = None; from attention.cli import main; main()"


def board(page):
    return widget(page, "board")


def test_pick_a_head_switch_the_whole_model_and_generate(visit):
    page = visit("/models?text=a我", height=1300)
    expect(labels(board(page))).to_have_text(["a", "我(1/3)", "我(2/3)", "我(3/3)"])
    heads = widget(page, "heads").locator(".ae-frame")
    heads.click(
        position={axis: heads.bounding_box()[size] - 15 for axis, size in (("x", "width"), ("y", "height"))}
    )
    expect(page.locator(".ae-foot").last).to_contain_text("tiny, layer 1, head 3")

    flip(page, "whole")
    expect_link(page, whole=1)
    flip(page, "mask")
    expect(page.get_by_role("columnheader", name="Switched")).to_be_visible()
    press(page, "Add the likeliest")
    expect(cells(board(page))).to_have_count(25)
    expect(page).to_have_url(re.compile("generated="))
    before = cells(board(page)).all_text_contents()
    page.reload()
    expect(cells(board(page))).to_have_text(before)
    press(page, "Undo")
    expect(cells(board(page))).to_have_count(16)

    enter(page, "text", "a" * 129)
    expect(error(page)).to_contain_text("129 tokens; the limit is 128")
    expect(cells(board(page))).to_have_count(16)


def test_a_visitor_cannot_name_a_model_or_a_path(visit, tiny_gpt2):
    page = visit(f"/models?model={tiny_gpt2}&text=ab")
    expect(page.locator(".ae-warning")).to_contain_text("not a valid value for model")
    expect_link(page, model="tiny")


def test_a_download_waits_to_be_asked_and_can_be_retried(visit, tiny_gpt2, tmp_path):
    settings = {"ATTENTION_MODELS": "distilbert/distilgpt2", "HF_HUB_CACHE": str(tmp_path / "cache")}
    settings |= {"NO_PROXY": "127.0.0.1", "HF_HUB_OFFLINE": "0"}
    with hub(tiny_gpt2) as mirror, serve(env=settings | {"HF_ENDPOINT": mirror.url}) as server:
        page = visit(f"{server.url}/models?text=abc")
        expect(headline(page)).to_contain_text("“it” looks most at “animal” (91%)")
        assert mirror.asked == []
        mirror.broken = True
        press(page, "Download distilgpt2 (354 MB)")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(error(page)).to_contain_text("try again")
        mirror.broken = False
        press(page, "Download distilgpt2 (354 MB)")
        expect(labels(board(page))).to_have_text(list("abc"))
    with serve(env=settings | {"HF_ENDPOINT": mirror.url}) as server:  # the mirror is gone by now
        expect(labels(board(visit(f"{server.url}/models?text=xy")))).to_have_text(list("xy"))


def test_without_the_extra_there_is_still_a_real_head(visit):
    with serve((sys.executable, "-c", WITHOUT_EXTRA)) as server:
        page = visit(f"{server.url}/models?lang=zh")
        expect(page.get_by_text('pip install ".[models]"')).to_be_visible()
        expect(headline(page)).to_contain_text(re.compile("它.*猫.*63%"))


def test_a_real_model_ranks_the_head_that_links_the_pronoun(visit):
    need_network()
    pretrained.load("distilbert/distilgpt2")
    with serve() as server:
        page = visit(f"{server.url}/models?model=distilgpt2&row=8", height=1300)
        choose(page, "habit", "A pair")
        choose(page, "pair_query", "8 · it")
        choose(page, "pair_key", "1 · animal")
        press(page, "Layer 2, head 3 · 0.91")
        expect(headline(page)).to_have_text("“it” looks most at “animal” (91%)")
