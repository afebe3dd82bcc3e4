import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    cells,
    choose,
    download,
    enter,
    error,
    expect_cells,
    expect_link,
    flip,
    headline,
    labels,
    press,
    segment,
    upload,
    widget,
)
from tests.support import DATA, HOSTILE


@pytest.fixture
def editing(visit):
    def open_editor(mode, link="/?example=equal-scores&stage=output"):
        page = visit(link, height=1200)
        choose(page, "example", "Your own")
        segment(page, "mode", mode)
        return page

    return open_editor


def test_one_row_per_token_labelled_as_typed(editing):
    page = editing("Type", "/")
    for text in ("the cat saw the cat", "1 + 2 = 3", "<s> <b> a </s>", "我 喜欢 猫"):
        enter(page, "text", text)
        for axis in "xy":
            expect(labels(page, axis)).to_have_text(text.split())
        expect(cells(page)).to_have_count(len(text.split()) ** 2)
    choose(page, "head", "First token")
    expect_link(page, vectors="first")
    page.reload()
    expect(labels(page)).to_have_text(["我", "喜欢", "猫"])
    expect(page.locator(".ae-foot")).to_contain_text("not learned")


def test_a_link_opens_on_its_heatmap_with_the_text_one_click_away(visit):
    page = visit("/?text=one+two+three+four+five+six", 390, 844)
    expect(page.locator(".ae-frame")).to_be_in_viewport(ratio=1)
    choose(page, "example", "Your own")
    expect(widget(page, "text").locator("input")).to_have_value("one two three four five six")


def test_a_lesson_link_does_not_take_the_typed_sentence_away(editing):
    page = editing("Type")
    enter(page, "text", "my own words")
    expect(labels(page)).to_have_text(["my", "own", "words"])
    page.get_by_role("link", name="Learn").click()
    page.get_by_role("link", name="Open in Explore").click()
    press(page, "Bring back")
    expect(labels(page)).to_have_text(["my", "own", "words"])
    expect(widget(page, "text").locator("input")).to_have_value("my own words")


def test_markup_stays_text_everywhere(editing):
    page, tokens = editing("Open"), [token[:24] for token in HOSTILE]
    numbers = [[i] for i in range(len(tokens))]
    content = {"format": 1, "tokens": tokens, "title": HOSTILE[4], "notice": " ".join(HOSTILE)}
    upload(page, "sentence_upload", "a.json", json.dumps(content | dict.fromkeys("qkv", numbers)).encode())
    expect(labels(page)).to_have_text(tokens)
    expect(page.locator(".ae-foot")).to_contain_text(" ".join(HOSTILE))
    page.locator(".ae-picker select").select_option(index=3)
    expect(headline(page)).to_contain_text(tokens[3])
    segment(page, "mode", "Paste")
    for token in HOSTILE[3:5]:
        enter(page, "paste_q", f"1\t2\n3\t{token}")
        expect(error(page)).to_contain_text(token)
    assert page.locator("img[src*=example]").count() == 0


def test_editing_the_grid_moves_the_heatmap(editing):
    page = editing("Edit")
    grid = page.get_by_test_id("stDataFrame").nth(2)
    expect(grid.locator("canvas").first).to_be_visible()
    grid.click(position={"x": grid.bounding_box()["width"] - 40, "y": 50})
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    page.locator("#portal input").fill("1.5")
    page.keyboard.press("Enter")
    expect_cells(page, [1.5, 3.75, 5.5])
    expect(page).to_have_url(re.compile("data="))
    page.reload()
    expect_cells(page, [1.5, 3.75, 5.5])


def test_pasting_echoes_and_offers_decimal_commas(editing):
    page = editing("Paste")
    enter(page, "paste_v", "0,5\n1,5\n4,0")
    expect(page.get_by_text("Read as 3 × 2")).to_be_visible()
    expect(page.locator(".ae-warning")).to_contain_text("could be decimal commas")
    flip(page, "paste_v_comma")
    expect_cells(page, [0.5, 1, 2])

    enter(page, "paste_v", "0,1\n2.0,2\n4,4\n6,6")
    expect(error(page)).to_contain_text("header such as 0,1")
    expect_cells(page, [0.5, 1, 2])

    upload(page, "paste_v_file", "v.csv", "词元;值\r\n注意力;2\r\n喜欢;4,5\r\n猫;1\r\n".encode("gbk"))
    expect_cells(page, [2, 3.25, 2.5])
    expect(labels(page)).to_have_text(["注意力", "喜欢", "猫"])


def test_a_saved_file_opens_and_a_newer_one_is_refused(editing):
    page, saved = editing("Open"), (DATA / "saved" / "format-1.json").read_bytes()
    upload(page, "sentence_upload", "old.json", saved)
    expect(labels(page)).to_have_text(["itu", "cat"])
    expect_link(page, mask="window", row=1)
    upload(page, "sentence_upload", "new.json", saved.replace(b'"format": 1', b'"format": 9'))
    expect(error(page)).to_contain_text("format 9, newer")
    upload(page, "sentence_upload", "large.json", bytes(11 * 2**20))
    expect(error(page)).to_contain_text("10 MB")
    expect(labels(page)).to_have_text(["itu", "cat"])


def test_512_tokens_work_and_a_limit_loses_nothing(editing):
    page, words = editing("Type", "/"), [f"w{i}" for i in range(513)]
    enter(page, "text", " ".join(words[:512]))
    expect(page.locator(".ae-warning")).to_contain_text("a reload would lose it")
    page.locator(".ae-picker select").select_option(index=500)
    flip(page, "mask")
    expect(page.locator(".ae-terms")).to_contain_text("11 blocked")
    assert len(page.url) < 200
    assert json.loads(download(page, "Save the sentence file"))["settings"] == {"mask": "causal", "row": 500}

    for text, limit in ((" ".join(words), "the limit is 512"), ("a" * 10_001, "the limit is 10,000")):
        enter(page, "text", text)
        expect(error(page)).to_contain_text(limit)
        expect(widget(page, "text").locator("input")).to_have_value(text)
        expect(headline(page)).to_contain_text("w500")


def test_typed_input_outlasts_a_language_a_page_and_an_example(editing):
    page = editing("Paste")
    enter(page, "paste_v", "[1, 2, 6]")
    expect_cells(page, [1, 1.5, 3])
    choose(page, "example", "kucing")
    expect(labels(page)).to_have_count(6)
    page.get_by_role("link", name="Practice").click()
    expect(widget(page, "check")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    choose(page, "example", "Your own")
    press(page, "Bring back")
    expect(labels(page)).to_have_count(3)
    choose(page, "language", "Indonesia")
    expect_link(page, lang="id")
    expect(widget(page, "paste_v").locator("textarea")).to_have_value("[1, 2, 6]")
