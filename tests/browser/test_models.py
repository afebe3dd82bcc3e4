import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import serve
from tests.browser.screen import (
    cells,
    enter,
    error,
    expect_link,
    field,
    flip,
    labels,
    press,
)
from tests.hub import hub, set_options


def board(page):
    return page.locator(".ae-board")


def tile(page, head):
    return page.locator(f'.ae-tile[data-head="{head}"]')


def next_tokens(page):
    return page.locator('[data-group="predicted"] table')


@pytest.fixture
def mirrored(tiny_gpt2, tmp_path):
    """A stand-in hub, and the settings of a server that has yet to download distilgpt2 from it."""
    settings = {"ATTENTION_MODELS": "distilbert/distilgpt2", "HF_HUB_CACHE": str(tmp_path / "cache")}
    with hub(tiny_gpt2) as mirror:
        yield mirror, settings | {"NO_PROXY": "127.0.0.1", "HF_HUB_OFFLINE": "0", "HF_ENDPOINT": mirror.url}


def test_pick_a_head_switch_the_whole_model_and_generate(visit):
    page = visit("/models?text=a我", height=1300)
    expect(labels(board(page))).to_have_text(["a", "我(1/3)", "我(2/3)", "我(3/3)"])
    tile(page, "1.3").click()
    expect(board(page)).to_contain_text("tiny, layer 1, head 3")

    page.get_by_text("Switch this head off").click()
    expect(next_tokens(page).get_by_role("columnheader")).to_have_text(["Token", "As trained", "1 off"])
    expect(page.locator(".ae-off")).to_have_attribute("data-head", "1.3")

    flip(page, "whole")
    expect_link(page, whole=1)
    flip(page, "mask")
    expect(page.get_by_role("columnheader", name="Switched")).to_be_visible()
    press(page, "Add the likeliest")
    expect(cells(board(page))).to_have_count(25)
    expect(page).to_have_url(re.compile("generated=.*&off=1.3&mask=none"))
    before = cells(board(page)).all_text_contents()
    page.reload()
    expect(cells(board(page))).to_have_text(before)
    press(page, "Undo")
    expect(cells(board(page))).to_have_count(16)


@pytest.mark.slow
def test_a_download_waits_to_be_asked_and_can_be_retried(visit, mirrored):
    mirror, settings = mirrored
    with serve(env=settings) as server:
        page = visit(f"{server.url}/models?text=abc")
        expect(board(page)).to_have_count(0)
        assert mirror.asked == []
        mirror.broken = True
        press(page, "Download distilgpt2 (354 MB)")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(error(page)).to_contain_text("try again")
        mirror.broken = False
        press(page, "Download distilgpt2 (354 MB)")
        expect(labels(board(page))).to_have_text(list("abc"))
    mirror.asked.clear()
    with serve(env=settings) as server:
        expect(labels(board(visit(f"{server.url}/models?text=xy")))).to_have_text(list("xy"))
    assert mirror.asked == []


@pytest.mark.slow
def test_a_link_waits_for_its_model_through_a_reload(visit, mirrored):
    with serve(env=mirrored[1]) as server:
        page = visit(f"{server.url}/models?model=distilgpt2&text=abc&layer=1&head=2&off=0.1&row=1&scale=0")
        enter(page, "text", "xyz")
        expect_link(page, text="xyz", layer=1, head=2, off="0.1", row=1, scale=0)
        page.reload()
        press(page, "Download distilgpt2")
        expect(labels(board(page))).to_have_text(list("xyz"))
        expect_link(page, layer=1, head=2, off="0.1", row=1, scale=0, mask="causal")


@pytest.mark.slow
def test_the_page_refuses_a_model_before_its_weights_download(visit, mirrored, tiny_gpt2):
    mirror, settings = mirrored
    set_options(tiny_gpt2, {"activation_function": "relu"})
    with serve(env=settings) as server:
        page = visit(f"{server.url}/models")
        press(page, "Download distilgpt2")
        expect(error(page)).to_contain_text("distilgpt2 sets activation_function to relu")
    assert "model.safetensors" not in mirror.asked


@pytest.mark.slow
def test_a_hung_download_can_be_cancelled_and_a_refused_one_says_why(visit, mirrored):
    mirror, settings = mirrored
    mirror.flowing.clear()
    with serve(env=settings) as server:
        page = visit(f"{server.url}/models")
        press(page, "Download distilgpt2")
        press(page, "Cancel the download")
        expect(page.get_by_role("progressbar")).to_have_count(0)
        mirror.status = 403
        press(page, "Download distilgpt2")
        expect(error(page)).to_contain_text("Access to distilgpt2 was refused (HTTP 403)")


@pytest.mark.slow
def test_quick_clicks_on_a_slow_line_all_count(visit_by_line):
    page = visit_by_line("/models?text=abc", height=1300)
    field(page, "text").fill("wxyz")
    for head in ("0.2", "1.1"):
        tile(page, head).click()
    press(page, "Add the likeliest")
    press(page, "Add the likeliest")
    flip(page, "scale")
    expect(labels(board(page))).to_have_count(6)
    expect_link(page, text="wxyz", layer=1, head=1, scale=0)
