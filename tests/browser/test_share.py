import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

from attention.cli import main
from attention.inputs.examples import examples
from attention.inputs.files import write_sentence
from attention.settings import View
from tests.browser.screen import (
    cells,
    click_on,
    download,
    expect_cells,
    expect_link,
    flip,
    headline,
    labels,
    press,
    segment,
)
from tests.support import HOSTILE, worked


def share(page, tab):
    press(page, "Share")
    page.get_by_role("tab", name=tab).click()


def test_exports_hold_the_view_as_it_is_now(visit):
    page = visit("/?example=equal-scores&mask=none&stage=output")
    flip(page, "mask")
    page.locator(".ae-picker select").select_option(index=2)
    expect_link(page, mask="causal", row=2)
    share(page, "Link")
    expect_cells(visit(page.get_by_test_id("stCode").inner_text().strip()), [3, 4.5, 6])

    page.get_by_role("tab", name="Files").click()
    settings = json.loads(download(page, "Save the sentence file"))["settings"]
    assert settings == {"mask": "causal", "stage": "output", "row": 2}
    assert download(page, "Output").decode("utf-8-sig").split() == [",v0", "t0,3.0", "t1,4.5", "t2,6.0"]
    page.get_by_role("tab", name="Code").click()
    segment(page, "library", "PyTorch")
    expect(page.get_by_test_id("stCode")).to_contain_text("import torch")
    assert b"torch.tril" in download(page, "Save .py")


def test_pictures_are_made_in_the_browser(visit):
    page = visit("/?text=<b>+猫+$&mask=causal&scale=0&row=0")
    share(page, "Picture")
    assert download(page, "Save PNG").startswith(b"\x89PNG")
    texts = list(ElementTree.fromstring(download(page, "Save SVG")).itertext())
    assert {"<b>", "猫", "$", "1.00", "“<b>” looks most at “<b>” (100%)"} <= set(texts)
    assert "Causal · without √d · fill −∞" in texts and "Constructed, not learned" in "".join(texts)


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


def test_the_export_command_keeps_tokens_as_text(visit, tmp_path):
    tokens = ("</script>", "<!--<script>", HOSTILE[3][:24])
    sentence = replace(examples()["equal-scores"], tokens=tokens, title={"en": "</title><b>"})
    (tmp_path / "in.json").write_text(write_sentence(sentence, View()), "utf-8")
    assert main(["export", str(tmp_path / "in.json"), str(tmp_path / "site" / "index.html")]) == 0
    page = visit((tmp_path / "site" / "index.html").as_uri(), offline=True)
    expect(labels(page)).to_have_text(list(tokens))
    expect(page.locator("h1")).to_have_text("</title><b>")
