"""Saving the ticks and the lab's code to a file, and bringing them back."""

import json

from playwright.sync_api import expect

from tests.browser.screen import download, upload, widget
from tests.support import DATA, EN

SAVED = (DATA / "saved" / "progress-1.json").read_bytes()


def saved_again(page):
    return json.loads(download(page, "Save progress to a file"))


def test_a_file_comes_back_whole_adds_to_what_is_here_and_a_wrong_one_changes_nothing(visit):
    page, progress = visit("/learn"), json.loads(SAVED)
    upload(page, "backup", "progress.json", SAVED)
    expect(page.locator(".ae-tally progress")).to_have_js_property("value", 3)
    assert saved_again(page) == progress

    page.evaluate("localStorage.setItem('attention-explorer code softmax', '# newer')")
    upload(page, "backup", "progress.json", SAVED)
    expect(widget(page, "backup")).to_contain_text(EN("backup.kept"))
    both = {"latest": "# newer", "earlier": [progress["code"]["softmax"]["latest"], "# first try"]}
    assert saved_again(page)["code"] == {"softmax": both}

    for content, why in (
        (progress | {"done": ["cost.1"], "code": {"heads": {"latest": 7, "earlier": []}}}, "not_progress"),
        (progress | {"done": ["cost.1"], "format": 2}, "newer"),
        (json.loads((DATA / "saved" / "format-1.json").read_bytes()), "not_progress"),
    ):
        upload(page, "backup", "other.json", json.dumps(content).encode())
        expect(widget(page, "backup")).to_contain_text(EN(f"backup.{why}"))
    assert saved_again(page) == progress | {"code": {"softmax": both}}
