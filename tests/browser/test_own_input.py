"""The editor's controls. Under `equal-scores`, each output is a running mean of V."""

import json
from itertools import accumulate

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    cells,
    choose,
    choose_row,
    download,
    enter,
    error,
    expect_cells,
    expect_link,
    field,
    flip,
    grid,
    grid_cell,
    headline,
    labels,
    open_page,
    open_tab,
    overflow,
    press,
    segment,
    settle,
    share,
    upload,
    widget,
)
from tests.support import EN, HOSTILE, saved_by

slow = pytest.mark.slow


@pytest.fixture
def editing(visit):
    def open_editor(tab, link="/?example=equal-scores&stage=output"):
        page = visit(link, height=1400)
        open_tab(page, tab)
        return page

    return open_editor


def edit_cell(page, name, row, column, text):
    grid_cell(page, name, row, column).click()  # which selects its text
    page.keyboard.type(f"{text}\n")


def expect_running_mean(page, values):
    expect_cells(page, [total / (i + 1) for i, total in enumerate(accumulate(values))])


def test_a_sentence_is_typed_on_the_first_screen(visit):
    page = visit("/")
    assert overflow(page) == [0, 0]
    for text in ("the cat saw the cat", "1 + 2 = 3", "<s> <b> a </s>", "我 喜欢 猫"):
        field(page, "text").fill(text)
        page.keyboard.press("Enter")
        for axis in "xy":
            expect(labels(page, axis)).to_have_text(text.split())
        expect(cells(page)).to_have_count(len(text.split()) ** 2)
    expect(headline(page)).to_be_in_viewport(ratio=1)


@slow
def test_a_typed_sentence_and_its_head_outlast_a_reload(visit):
    page = visit("/?text=one+two+three+four+five+six", 390, 844)
    expect(page.locator(".ae-frame")).to_be_in_viewport(ratio=1)
    choose(page, "vectors", "First token")
    expect_link(page, vectors="first")
    page.reload()
    expect(field(page, "text")).to_have_value("one two three four five six")
    expect(page.locator(".ae-foot")).to_contain_text("not learned")


@slow
def test_a_lesson_link_does_not_take_the_typed_sentence_away(visit):
    page = visit("/")
    field(page, "text").fill("my own words")
    open_page(page, "learn")
    page.get_by_role("link", name="Start the first lesson").click()
    press(page, EN("predict.skip"))
    page.get_by_role("link", name="Open in Explore").first.click()
    press(page, "Bring back")
    expect(labels(page)).to_have_text(["my", "own", "words"])
    expect(field(page, "text")).to_have_value("my own words")


@slow
def test_markup_stays_text_everywhere(editing):
    page, tokens = editing("file"), [token[:24] for token in HOSTILE]
    numbers = [[i] for i in range(len(tokens))]
    content = {"format": 1, "tokens": tokens, "title": HOSTILE[4], "notice": " ".join(HOSTILE)}
    upload(page, "open", "![x](b.png).json", json.dumps(content | dict.fromkeys("qkv", numbers)).encode())
    expect(labels(page)).to_have_text(tokens)
    expect(page.get_by_text("Opened ![x](b.png).json")).to_be_visible()
    expect(page.locator(".ae-foot")).to_contain_text(" ".join(HOSTILE))
    choose_row(page, 3)
    expect(headline(page)).to_contain_text(tokens[3])
    open_tab(page, "grid")
    assert [row[0] for row in grid(page, "k")] == tokens
    open_tab(page, "paste")
    for token in HOSTILE[3:5]:
        enter(page, "paste.q", f"1\t2\n3\t{token}")
        expect(error(page)).to_contain_text(token)
    assert page.locator("img[src*=example]").count() == 0


@slow
def test_the_grid_takes_the_clipboard_and_the_keyboard(editing):
    page = editing("grid")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('2,25\\n1.234,5\\n−3')")
    grid_cell(page, "v", 0, 1).click()
    page.keyboard.press("ControlOrMeta+V")
    expect_running_mean(page, [2.25, 1234.5, -3])
    page.keyboard.press("ArrowDown")
    page.keyboard.type("1/2\n4\n")
    expect_running_mean(page, [2.25, 0.5, 4])
    expect_link(page, data=r"[\w-]+", stage="output")


@slow
def test_undo_takes_back_an_edit_and_a_removed_token_even_after_another_page(editing):
    page = editing("grid")
    edit_cell(page, "v", 0, 1, "1")
    choose(page, "remove.k", "1 ·")
    expect_running_mean(page, [1, 9])
    for name in ("models", "explore"):
        open_page(page, name)
    for key, values in (("undo", [1, 6, 9]), ("undo", [3, 6, 9]), ("redo", [1, 6, 9])):
        widget(page, key).click()
        expect_running_mean(page, values)
        expect(grid_cell(page, "v", 0, 1)).to_have_value(str(values[0]))


@slow
def test_the_grid_stays_still_under_an_edit_and_another_head_offers_the_edit_back(editing):
    page = editing("grid", "/?text=a+b&vectors=first&mask=causal&stage=output")
    place = grid_cell(page, "v", 0, 2).bounding_box()
    edit_cell(page, "v", 0, 2, "77")
    expect(cells(page).nth(1)).to_have_text("77.00")
    assert grid_cell(page, "v", 0, 2).bounding_box() == place
    choose(page, "vectors", "First token")
    expect(cells(page).nth(1)).not_to_have_text("77.00")
    widget(page, "restore").dblclick()
    expect(cells(page).nth(1)).to_have_text("77.00")
    expect(grid_cell(page, "v", 0, 2)).to_have_value("77")


@slow
def test_a_box_takes_a_file_and_decimal_commas_and_refuses_a_large_file(editing):
    page = editing("paste")
    upload(page, "paste.v.upload", "v.csv", b"0,5\n1,5\n4,0")
    flip(page, "paste.v.comma")
    expect_running_mean(page, [0.5, 1.5, 4])
    upload(page, "paste.v.upload", "large.csv", bytes(11 * 2**20))
    expect(error(page)).to_contain_text("10 MB")
    expect(field(page, "paste.v")).to_have_value("0,5\n1,5\n4,0")
    press(page, "Clear")
    expect(field(page, "paste.v")).to_have_value("")


@slow
def test_weights_have_no_switches_and_q_k_v_get_the_view_back(editing):
    page = editing("weights", "/?example=kucing&mask=causal&stage=scores&compare=mask")
    enter(page, "weights.table", "cat 0.5 0.9\nsat 0.5 0.1")
    expect_cells(page, [0.5, 0.9, 0.5, 0.1])
    expect(page.locator(".ae-board .ae-notices")).to_contain_text("wrong axis")
    expect(page.locator(".ae-board").get_by_role("switch")).to_have_count(0)
    share(page, "Files")
    assert b'"labels":["cat","sat"]' in download(page, "Save as a web page")

    heads = np.array([np.eye(2), np.full((2, 2), 0.5)])
    upload(page, "weights.arrays", "heads.npy", saved_by(np.save, heads))
    enter(page, "weights.head", "1")
    expect_cells(page, [0.5] * 4)

    zeros = np.zeros((3, 1))
    upload(page, "weights.arrays", "qkv.npz", saved_by(np.savez, q=zeros, k=zeros, v=[[3], [6], [9]]))
    segment(page, "stage", "Output")
    expect_cells(page, [3, 4.5, 6, 6, 6, 6])


@slow
def test_512_tokens_work_and_a_limit_loses_nothing(visit):
    page, words = visit("/", height=1200), [f"w{i}" for i in range(513)]
    enter(page, "text", " ".join(words[:512]))
    expect(page.locator(".ae-warning")).to_contain_text("too long for a link")
    choose_row(page, 500)
    flip(page, "mask")
    expect(page.locator(".ae-terms")).to_contain_text("11 blocked")
    assert len(page.url) < 200
    assert json.loads(download(page, "Save the sentence file"))["settings"] == {"mask": "causal", "row": 500}

    enter(page, "text", " ".join(words))
    settle(page)
    expect(error(page)).to_contain_text("the limit is 512")
    expect(field(page, "text")).to_have_value(" ".join(words))
    expect(headline(page)).to_contain_text("w500")
