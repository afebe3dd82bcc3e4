"""A typed sentence through the real model, in the app and on the site, against transformers."""

import re
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from attention.base.i18n import Translator
from attention.pretrained.offered import PARAPHRASE, shared_model
from benchmarks.harness import serve
from tests.browser.screen import cells, choose, enter, error, expect_link, field, press, settle, widget
from tests.support import EN

pytestmark = pytest.mark.slow
SENTENCES = (
    "The dog slept because it was tired",
    "Kucing itu tidur karena ia lelah",
    "小猫睡着了，因为它很累",
)


@cache
def theirs(text):
    import transformers

    inputs = transformers.AutoTokenizer.from_pretrained(PARAPHRASE)(text, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(PARAPHRASE, attn_implementation="eager")
    return np.array([x[0].tolist() for x in model(**inputs, output_attentions=True).attentions])


def expect_head(page, text, layer, head):
    """Within 0.01, and the half digit that printing takes."""
    weights = theirs(text)[layer, head]
    settle(page)
    expect(page.locator("[data-group=real_head]")).to_be_visible()
    expect(cells(page)).to_have_count(weights.size)
    assert_allclose(np.array(cells(page).all_inner_texts(), float), weights.ravel(), rtol=0, atol=0.0101)


def type_each_language(page):
    enter(page, "text", SENTENCES[0])
    press(page, "Run it through a real model")
    for text in SENTENCES:
        enter(page, "text", text)
        expect_head(page, text, 8, 8)
    field(page, "layer").fill("11")
    expect_head(page, SENTENCES[-1], 11, 8)
    expect_link(page, model="paraphrase-multilingual-MiniLM-L12-v2", layer=11, head=8)


def test_in_the_app(bare, site_folder):
    shared_model(PARAPHRASE)
    with serve() as server:
        page = bare(server.url)
        type_each_language(page)
        press(page, "Back to constructed vectors")
        expect_link(page, vectors="nearby")


def test_on_the_site_where_the_files_are_kept_for_the_next_visit(bare, host):
    page = bare(host.url)
    type_each_language(page)
    fetched, link = host.megabytes("/model/"), page.url
    assert 30 < fetched <= 50
    again = page.context.new_page()
    again.goto(link)
    expect_head(again, SENTENCES[-1], 11, 8)
    assert host.megabytes("/model/") == fetched


def test_a_frame_on_the_site_shows_no_numbers_until_its_button_has_loaded_them(bare, host, site_folder):
    weights = theirs(SENTENCES[0])[1, 1]  # first, as the page's requests wait while Python is busy
    link = f"?text={SENTENCES[0]}&model=paraphrase-multilingual-MiniLM-L12-v2&layer=1&head=1&row=1&embed=true"
    (site_folder.parent / "head.html").write_text(
        f'<iframe src="{host.url}{link}" width=700 height=500></iframe>'
    )
    inside = bare(f"{host.url}../head.html").frame_locator("iframe")
    expect(inside.get_by_text("Its numbers appear once")).to_be_visible(timeout=60_000)
    expect(inside.locator(".ae-board")).to_have_count(0)
    press(inside, "Run it through a real model")
    expect(cells(inside)).to_have_count(weights.size)
    assert_allclose(np.array(cells(inside).all_inner_texts(), float), weights.ravel(), rtol=0, atol=0.0101)
    expect(inside.locator(".ae-headline")).to_contain_text("“The” looks")


def test_on_the_site_a_download_waits_for_its_click_and_can_be_cancelled_and_retried(bare, host, site_folder):
    link = f"?text={SENTENCES[0]}&model=paraphrase-multilingual-MiniLM-L12-v2&layer=2&head=1"
    page = bare(host.url + link)
    stated = int(re.findall(r"downloads about (\d+) MB", widget(page, "model").first.inner_text())[0])
    files = [file for start in ("tokenizer-", "layer-[012]-") for file in site_folder.glob(f"model/{start}*")]
    assert 0 < stated - sum(file.stat().st_size for file in files) / 1e6 < 2  # the tokens' rows
    assert host.megabytes("/model/") == 0
    host.bytes_per_second = 1e6
    press(page, "Run it through a real model")
    expect(page.locator(".ae-progress")).to_contain_text("Downloading: 1 of")
    press(page, "Cancel the download")
    expect(page.locator(".ae-progress, .ae-board")).to_have_count(0)
    press(page, "Show constructed vectors")
    expect_link(page, vectors="nearby")

    host.bytes_per_second, host.cut = None, "layer-2"
    page.goto(host.url + link)
    press(page, "Run it through a real model")
    expect(error(page)).to_have_text(EN("error.packed_failed"))
    choose(page, "language", "Indonesia")  # a later reply still says it
    expect(error(page)).to_have_text(Translator("id")("error.packed_failed"))
    choose(page, "language", "English")
    expect(field(page, "text")).to_have_value(SENTENCES[0])
    host.cut = ""
    press(page, "Run it through a real model")
    expect_head(page, SENTENCES[0], 2, 1)
    assert not host.megabytes("layer-3")
    enter(page, "text", "word " * 200)
    expect(error(page)).to_contain_text("128")


def test_the_sites_models_page_ranks_every_head_and_switches_one_off(bare, site):
    page = bare(f"{site}models/?text={SENTENCES[0]}&layer=8&head=8&lang=en")
    press(page, "Download")
    weights = theirs(SENTENCES[0])
    expect(cells(page)).to_have_count(weights[8, 8].size, timeout=120_000)
    assert_allclose(
        np.array(cells(page).all_inner_texts(), float), weights[8, 8].ravel(), rtol=0, atol=0.0101
    )

    page.goto(
        f"{site}models/?text={SENTENCES[0]}&habit=pair&query=5&key=2&lang=en"
    )  # it needs no second download
    layer, head = np.unravel_index(weights[:, :, 5, 2].argmax(), weights.shape[:2])
    expect(page.locator("[data-group=ranked]").first).to_contain_text(
        EN("models.which", layer=layer, head=head)
    )
    page.locator("[data-group=ranked]").first.get_by_role("checkbox").click()
    expect_link(page, off=f"{layer}.{head}")
    enter(page, "text", SENTENCES[2])
    expect(cells(page)).to_have_count(theirs(SENTENCES[2])[0, 0].size)
