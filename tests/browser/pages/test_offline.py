"""The site with its server stopped, and a new publication of it."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from attention.course.lab.tasks import source
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from attention.site.offline import released
from benchmarks.harness import CLASSROOM
from benchmarks.static_host import serve_site
from tests.browser.pages.slides import expect_numbers
from tests.browser.screen import cells, enter, field, press, settle, widget
from tests.support import EN

pytestmark = pytest.mark.slow
CACHES = "caches.keys().then(names => names.length)"
UPDATED = """async () => {
    const registration = await navigator.serviceWorker.getRegistration();
    await registration.update();
    const worker = registration.installing;
    const isDone = () => !worker || ["activated", "redundant"].includes(worker.state);
    while (!isDone()) await new Promise(resolve => setTimeout(resolve, 50));
}"""


@pytest.fixture
def folder(site_folder, tmp_path):
    return shutil.copytree(site_folder, tmp_path / "site", ignore=shutil.ignore_patterns("model", ".*"))


def publish_anew(folder):
    """As a new build does: each precomputed script gets another name, and the old ones go."""
    files = {}
    for file in sorted(x for x in folder.rglob("*") if x.is_file()):
        name, data = file.relative_to(folder).as_posix(), file.read_bytes()
        if name.endswith(".html"):
            data = re.sub(rb'\n<meta name="release".*', b"", data)
            data = re.sub(rb'("(?:en|id|zh)":")([0-9a-f]{12}")', rb"\1new\2", data)
        if name not in ("offline.js", "release.txt"):
            files[name.replace("precomputed/", "precomputed/new")] = data.replace(b"Predict:", b"Guess:")
        file.unlink()
    for name, data in released(files).items():
        (folder / name).write_bytes(data)


def save(page):
    expect(page.locator(".ae-offline")).to_contain_text(re.compile(r"take \d\d MB"))
    press(page, "Save for offline")
    expect(page.locator(".ae-offline")).to_contain_text("Saved:", timeout=120_000)


def test_the_whole_course_with_no_server_and_then_a_new_publication(bare, folder):
    with serve_site(folder) as host:
        page = bare(f"{host.url}learn/?lang=en")
        save(page)

    page.goto(f"{host.url}learn?lesson=padding&predict=skip&lang=en")
    expect(cells(page).first).to_be_visible()
    before = cells(page).all_inner_texts()
    page.get_by_role("radio", checked=False, name=re.compile("Left|Right")).click()
    expect(cells(page)).not_to_have_text(before)
    page.goto(f"{host.url}practice/?exercise=average&lang=en")
    settle(page)
    for cell, number in zip(page.locator(".ae-cells input").all(), (3, 4.5, 6), strict=True):
        cell.fill(str(number))
    press(page, "Check")
    expect(page.locator(".ae-success")).to_be_visible()
    page.goto(f"{host.url}practice/?exercise=code&task=softmax&lang=en")
    page.get_by_role("textbox", name="Your code").fill(source("softmax", EN, solved=True))
    widget(page, "lab.run").click()
    expect(page.locator(".ae-lab-result h3")).to_have_text("Correct", timeout=60_000)
    page.goto(f"{host.url}lectures/zh/causal-mask.html#2")
    expect(page.locator(".ae-current .ae-frame svg").first).to_be_visible()
    page.goto(f"{host.url}?lang=en")
    enter(page, "text", "birds can fly")
    expect_numbers(page, Typed("birds can fly").sentence(), View())

    field(page, "text").fill("half typed")
    publish_anew(folder)
    with serve_site(folder, urlsplit(host.url).port) as again:
        page.evaluate(UPDATED)
        expect(page.locator(".ae-release")).to_be_visible()
        assert again.megabytes("/python/") == 0  # what has not changed is not fetched again
    page.get_by_role(
        "link", name="Learn", exact=True
    ).click()  # the open tab still has all of its own release
    expect(page.get_by_text("Predict:")).to_be_visible()
    press(page, "Reload")
    expect(page.get_by_text("Guess:")).to_be_visible()
    page.get_by_role("link", name="Explore", exact=True).click()
    expect_numbers(page, Typed("half typed").sentence(), View())

    page.goto("about:blank")
    page.goto(f"{host.url}learn/?lang=en")
    page.wait_for_function(f"async () => await {CACHES} === 1")
    press(page, "Remove the saved copy")
    expect(widget(page, "offline")).to_have_text("Save for offline")
    assert page.evaluate(CACHES) == 0


def test_a_publication_that_is_half_there_is_not_saved_and_the_next_try_goes_on(bare, folder):
    page_file = folder / "practice" / "index.html"
    whole = page_file.read_text("utf-8")
    page_file.write_text(whole.replace((folder / "release.txt").read_text(), "earlier"), "utf-8")
    with serve_site(folder) as host:
        page = bare(f"{host.url}learn/?lang=en")
        press(page, "Save for offline")
        expect(page.locator(".ae-offline")).to_contain_text(EN("site.offline.failed"))
        page_file.write_text(whole, "utf-8")
        press(page, "Save for offline")
        expect(page.locator(".ae-offline")).to_contain_text("Saved:", timeout=120_000)


def test_a_tab_that_saved_nothing_takes_up_a_new_publication_when_its_files_have_gone(bare, folder):
    with serve_site(folder) as host:
        page = bare(f"{host.url}learn/?lang=en")
        settle(page)
        publish_anew(folder)
        widget(page, "resume").click()
        expect(page.locator(".ae-release")).to_be_visible()
        press(page, "Try again")
        expect(page.get_by_text("Guess:")).to_be_visible()


def test_with_no_service_worker_there_is_no_button(bare, site, site_folder):
    for url in (
        site.replace("127.0.0.1", CLASSROOM) + "learn/",
        (site_folder / "learn" / "index.html").as_uri(),
    ):
        page = bare(url)
        expect(widget(page, "backup")).to_be_visible()
        expect(widget(page, "offline")).to_be_hidden()
