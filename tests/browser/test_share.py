import json
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from attention.base.text import label
from attention.cli import main
from attention.parsing.cells import Options
from attention.parsing.matrices import decode, read_matrix
from attention.sentence.examples import examples
from attention.sentence.file import write_sentence
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from benchmarks.harness import CLASSROOM
from tests.browser.screen import (
    cells,
    choose_row,
    click_on,
    download,
    expect_cells,
    expect_link,
    flip,
    headline,
    labels,
    press,
    segment,
    share,
    terms,
    tool,
    widget,
)
from tests.support import HOSTILE, worked


@pytest.mark.slow
def test_exports_hold_the_view_as_it_is_now(visit):
    page = visit("/?example=equal-scores&mask=none&stage=output")
    flip(page, "mask")
    choose_row(page, 2)
    expect_link(page, mask="causal", row=2)
    share(page, "Link")
    expect_cells(visit(page.locator(".ae-link").inner_text().strip()), [3, 4.5, 6])

    segment(page, "share_tab", "Files")
    settings = json.loads(download(page, "Save the sentence file"))["settings"]
    assert settings == {"mask": "causal", "stage": "output", "row": 2}
    assert download(page, "Output").decode("utf-8-sig").split() == [",v0", "t0,3.0", "t1,4.5", "t2,6.0"]
    segment(page, "share_tab", "Code")
    segment(page, "library", "PyTorch")
    expect(page.locator(".ae-text")).to_contain_text("import torch")
    assert b"torch.tril" in download(page, "Save .py")


@pytest.mark.parametrize("button", ["Copy", pytest.param("Copy as a slide", marks=pytest.mark.slow)])
def test_copy_works_on_plain_http(visit, app, button):
    page = visit(f"http://{CLASSROOM}:{app.port}/?example=kucing&mask=causal")
    assert not page.evaluate("isSecureContext")
    share(page, "Link")
    link = page.locator(".ae-link").inner_text()
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert pasted(page) == (link if button == "Copy" else f"---\n\n# Title\n\n[view]({link})\n")


@pytest.mark.slow
def test_a_listings_copy_button_works_on_plain_http(visit, app):
    page = visit(f"http://{CLASSROOM}:{app.port}/practice?exercise=code")
    listing = page.locator(".ae-copyable").first
    listing.get_by_role("button").click()
    assert pasted(page) == listing.locator("pre").text_content()


def pasted(page):
    box = page.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
    box.focus()
    page.keyboard.press("Control+V")
    return box.input_value()


def test_every_csv_reads_back_with_tokens_as_text(saved):
    sentence, view = (
        replace(examples()["kucing"], tokens=("=1+1", "猫", 'a,"b', "1", ";", "<s>")),
        View("causal"),
    )
    page = saved(sentence, view)
    share(page, "Files")
    trace = view.run(sentence)
    for comma in (False, True):
        widget(page, "comma").locator("input").set_checked(comma)
        for stage, values in (("Mask", trace.masked), ("Output", trace.output)):
            data = download(page, stage)
            assert data.startswith(b"\xef\xbb\xbf") and b"\n'=1+1" in data
            reading = read_matrix(decode(data), Options(answer=True))
            assert reading.values.tolist() == values.tolist() and reading.labels == sentence.tokens


@pytest.mark.slow
def test_pictures_are_made_in_the_browser(visit):
    page = visit("/?text=<b>+猫+$&mask=causal&scale=0&row=0")
    share(page, "Picture")
    assert download(page, "Save PNG").startswith(b"\x89PNG")
    texts = list(ElementTree.fromstring(download(page, "Save SVG")).itertext())
    assert {"<b>", "猫", "$", "1.00"} <= set(texts)
    assert "“<b>” looks most at “<b>” (100%), from position alone" in " ".join(texts)
    assert "Causal · without √d · fill −∞" in texts and "Constructed, not learned" in "".join(texts)


@pytest.mark.slow
def test_the_saved_page_works_with_the_network_off(visit, tmp_path):
    online = visit("/?example=kucing&row=2")
    share(online, "Files")
    (tmp_path / "kept.html").write_bytes(download(online, "Save as a web page"))
    page = visit((tmp_path / "kept.html").as_uri(), offline=True)
    expect_cells(page, np.ravel(worked("kucing")["weights"]))
    flip_by_name = page.get_by_role("switch").all()
    flip_by_name[0].click()
    expect(headline(page)).to_have_text("“tidur” looks most at “kucing” (53%)")
    flip_by_name[1].click()
    click_on(page, labels(page).nth(4))

    live = visit("/?example=kucing&row=4&mask=causal&scale=0")
    expect(cells(page)).to_have_text(cells(live).all_text_contents())
    expect(page.locator(".ae-terms")).to_have_text(live.locator(".ae-terms").text_content())
    assert (tmp_path / "kept.html").stat().st_size <= 2_300_000


def test_the_saved_page_compares(saved):
    page = saved(examples()["equal-scores"], View("causal", stage="output"))
    tool(page, "Compare")
    expect_cells(page, [3, 4.5, 6, 6, 6, 6])
    segment(page, "compare", "Two masks")
    expect_cells(page, [3, 4.5, 6, 3, 4.5, 7.5])


@pytest.mark.slow
def test_the_saved_page_of_the_longest_sentence_keeps_every_stage(saved):
    sentence = Typed(" ".join(f"w{i}" for i in range(512)), "untrained").sentence()
    page = saved(sentence, View(row=300))
    segment(page, "stage", "Scores")
    scores = sentence.k @ sentence.q[300]
    assert [f"w{scores.argmax()}{scores.argmax()}", f"= {scores.max():.2f}"] in [x[::2] for x in terms(page)]
    expect(widget(page, "stage").get_by_role("radio")).to_have_count(5)


@pytest.mark.slow
def test_tokens_stay_text_at_every_stage(saved):
    sentence = Typed("a b c d e f g h i j").sentence()
    page = saved(replace(sentence, tokens=HOSTILE, notice={"en": HOSTILE[3]}), View())
    expect(labels(page)).to_have_text([label(token) for token in HOSTILE])
    page.locator(".ae-rest").click()
    for stage in "12345":
        page.keyboard.press(stage)
        names = [line[0] for line in terms(page)]
        assert {f"{label(token)}{j}" for j, token in enumerate(HOSTILE)} <= set(names)
    expect(page.locator(".ae-foot")).to_contain_text(HOSTILE[3])


@pytest.mark.slow
def test_the_export_command_keeps_tokens_as_text(visit, tmp_path):
    tokens = ("</script>", "<!--<script>", HOSTILE[3][:24])
    sentence = replace(examples()["equal-scores"], tokens=tokens, title={"en": "</title><b>"})
    (tmp_path / "in.json").write_text(write_sentence(sentence, View()), "utf-8")
    assert main(["export", str(tmp_path / "in.json"), str(tmp_path / "site" / "index.html")]) == 0
    page = visit((tmp_path / "site" / "index.html").as_uri(), offline=True)
    expect(labels(page)).to_have_text(list(tokens))
    expect(page.locator("h1")).to_have_text("</title><b>")


@pytest.mark.slow
def test_two_inputs_too_long_for_a_link_get_two_file_names(visit):
    names = []
    for word in ("cat", "dog"):
        page = visit(f"/?text=the+{word}+{'x' * 2000}")
        with page.expect_download() as started:
            press(page, "Save the sentence file")
        names.append(started.value.suggested_filename)
    assert names[0] != names[1]


@pytest.mark.parametrize("name", ["kucing", pytest.param("equal-scores", marks=pytest.mark.slow)])
def test_a_comparisons_picture_keeps_its_texts_apart_and_true(saved, name):
    page = saved(examples()[name], View("causal", compare="fill", row=1))
    share(page, "Picture")
    picture = page.context.new_page()
    picture.set_content(download(page, "Save SVG").decode())
    notes = picture.locator(".annotation-text")
    boxes = notes.evaluate_all("all => all.map(x => x.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert (
            a["right"] < b["left"]
            or b["right"] < a["left"]
            or a["bottom"] < b["top"]
            or b["bottom"] < a["top"]
        )
    whole = picture.locator("svg").first.evaluate("x => x.getBoundingClientRect().toJSON()")
    assert all(x["right"] < whole["right"] and x["bottom"] < whole["bottom"] for x in boxes)
    *_, left, _, right = notes.all_text_contents()
    assert "are blocked" in left and "should be blocked" in right and "are blocked" not in right
