"""The static site, as the Pages workflow builds it, from a sub-path and from disk."""

import html
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from attention.lectures.lecture import SHIPPED, shipped
from attention.lectures.slides import read_slides
from attention.sentence.examples import examples
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from benchmarks.static_host import SAVE_DATA, serve_site
from tests.browser.pages.firefox import ENTER, firefox
from tests.browser.pages.slides import expect_numbers, expected_numbers, walk
from tests.browser.screen import (
    cells,
    choose,
    download,
    enter,
    error,
    expect_link,
    field,
    flip,
    headline,
    open_page,
    open_tab,
    overflow,
    press,
    settle,
    share,
    upload,
    widget,
)
from tests.support import DATA, EN, ROOT, need_network

pytestmark = pytest.mark.slow
KUCING, TYPED = examples()["kucing"], "a café 我 sat"
NO_WASM = "delete window.WebAssembly"


def test_the_first_paint_needs_no_python_and_at_most_1_6_megabytes(bare, host):
    page = bare(f"{host.url}?example=kucing", first_script=SAVE_DATA)
    expect_numbers(page, KUCING, View())
    assert 1 < host.megabytes() <= 1.6
    flip(page, "mask")
    flip(page, "scale")
    expect_numbers(page, KUCING, View("causal", scale=False))
    choose(page, "example", "Equal scores")
    choose(page, "language", "中文")
    expect_link(page, example="equal-scores", mask="causal", scale=0, row=1, lang="zh")
    page.go_back()
    expect_numbers(page, KUCING, View("causal", scale=False))
    page.goto(f"{host.url}learn/?lesson=padding")
    expect(cells(page).first).to_be_visible()
    assert host.megabytes("/python/") == 0


def test_a_sentence_typed_before_python_is_there_waits_with_progress_and_is_answered(bare, host, tmp_path):
    page = bare(host.url, 390, 760, first_script=SAVE_DATA)
    settle(page)
    host.bytes_per_second = 2e6
    enter(page, "text", TYPED)
    flip(page, "mask")
    expect(page.locator(".ae-status progress")).to_be_visible()
    host.bytes_per_second = None
    expect_numbers(page, Typed(TYPED).sentence(), View("causal", row=2))
    assert 5 < host.megabytes("/python/") <= 10 and overflow(page)[0] == 0

    asked = len(host.sent)
    open_tab(page, "file")
    upload(page, "open", "saved.json", (DATA / "saved" / "format-1.json").read_bytes())
    expect_link(page, mask="window", size=3)
    assert len(host.sent) == asked  # nothing that is entered leaves the browser
    share(page, "Files")
    (tmp_path / "page.html").write_bytes(download(page, "Save as a web page"))
    expect(bare((tmp_path / "page.html").as_uri()).locator(".ae-frame svg").first).to_be_visible()


def test_python_loads_in_the_background_and_a_lesson_and_an_exercise_answer(bare, host):
    page = bare(f"{host.url}learn/?lesson=padding")
    with page.expect_worker():
        settle(page)
    before = cells(page).all_inner_texts()
    page.get_by_role("radio", checked=False, name=re.compile("Left|Right")).click()
    expect(cells(page)).not_to_have_text(before)
    page.goto(f"{host.url}practice/?exercise=average&variant=0")
    for cell, number in zip(page.locator(".ae-cells input").all() or [None], (3, 4.5, 6), strict=False):
        cell.fill(str(number))
    press(page, "Check")
    expect(page.locator(".ae-success")).to_be_visible()


def test_firefox_answers_a_typed_sentence(site, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(f"{site}?lang=en")
        browser.until("(x => x && !x.focus())(document.querySelector('[data-control=text] input'))")
        browser.type(f"birds can fly{ENTER}")
        numbers = browser.until(
            "location.search.includes('text=') && "
            "[...document.querySelectorAll('.ae-numbers span')].map(x => x.textContent).join()"
        )
    assert numbers.split(",") == expected_numbers(Typed("birds can fly").sentence(), View())


def test_a_cut_line_keeps_the_sentence_and_what_is_carried_and_can_be_tried_again(bare, host):
    host.cut = "/python/numpy"
    page = bare(f"{host.url}?example=kucing")
    enter(page, "text", TYPED)
    expect(error(page)).to_contain_text(EN("site.cut"))
    flip(page, "scale")
    expect_numbers(page, KUCING, View(scale=False))
    expect(field(page, "text")).to_have_value(TYPED)
    host.cut = ""
    press(page, "Try again")
    expect_numbers(page, Typed(TYPED).sentence(), View(scale=False))


@pytest.mark.parametrize("why", ["on_disk", "old_browser"])
def test_where_python_cannot_run_what_is_carried_works_and_the_rest_says_why(bare, site, site_folder, why):
    url = (site_folder / "index.html").as_uri() if why == "on_disk" else site
    page = bare(f"{url}?example=kucing", first_script=NO_WASM * (why == "old_browser"))
    enter(page, "text", TYPED)
    expect(error(page)).to_contain_text(EN(f"site.{why}"))
    choose(page, "example", "the cat")
    flip(page, "mask")
    expect_numbers(page, examples()["the-cat"], View("causal"))
    page.get_by_role("link", name="Learn").click()
    page.get_by_role("link", name="Start here").first.click()
    page.get_by_role("link", name="B.").first.click()
    expect_link(page, lesson="start", part=2)


def test_models_says_that_it_needs_a_server(bare, site):
    page = bare(site, first_script=SAVE_DATA)
    open_page(page, "models/")
    expect(error(page)).to_contain_text(EN("site.no_models"))


@pytest.mark.parametrize(("lang", "example"), [("id", "kucing"), ("zh", "wo-ai-ni")])
def test_the_first_releases_pages_open_in_their_language(bare, site, lang, example):
    page = bare(f"{site}{lang}.html", first_script=SAVE_DATA)
    expect_link(page, example=example, lang=lang)
    expect_numbers(page, examples()[example], View())


@pytest.mark.parametrize(("name", "lang"), list(zip(SHIPPED, ("zh", "id", "en"), strict=False)))
def test_a_lecture_fits_and_its_links_stay_on_the_site(bare, site, name, lang):
    slides = list(read_slides(shipped(name, lang), lang))
    page = bare(f"{site}?lang={lang}", 1280, 720, first_script=SAVE_DATA)
    page.get_by_role("link", name=slides[0].title).click()
    walk(page, slides)
    assert all(x.startswith(site) for x in page.locator("a").evaluate_all("all => all.map(a => a.href)"))


def test_a_course_pages_frame_shows_the_switches_the_heatmap_and_the_finding(bare, site, site_folder):
    copy = "navigator.clipboard.writeText = async (text) => { window.copied = text; }"
    page = bare(f"{site}?example=the-cat&mask=causal", first_script=f"{SAVE_DATA};{copy}")
    share(page, "Link")
    press(page, "Copy as an iframe")
    frame = page.evaluate("copied")
    assert html.unescape(frame).startswith(f'<iframe src="{site}?example=the-cat&mask=causal')
    (site_folder.parent / "course.html").write_text(f'<body style="margin: 0">{frame}')
    page.set_viewport_size({"width": 704, "height": 504})
    page.goto(f"{site}../course.html")
    inside = page.frame_locator("iframe")
    expect_numbers(inside, examples()["the-cat"], View("causal"))
    for part in (
        widget(inside, "mask"),
        widget(inside, "scale"),
        inside.locator(".ae-frame"),
        headline(inside),
    ):
        expect(part).to_be_in_viewport(ratio=1)


def test_an_installed_copy_builds_a_teachers_site_with_no_network(bare, site_folder, tmp_path):
    need_network()  # for pip; `site_folder` has filled the cache
    environment, course = tmp_path / "venv", tmp_path / "course"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    variables = {name: x for name, x in os.environ.items() if name != "PYTHONPATH"} | {"PIP_COMPILE": "0"}
    subprocess.run([environment / "bin" / "pip", "install", "--quiet", ROOT], env=variables, check=True)
    course.mkdir()
    (course / "Mine.json").write_bytes((ROOT / "sentences" / "kucing.json").read_bytes())
    (course / "week 1.md").write_text("# Week 1\n\n[view](?example=Mine&mask=causal)")
    offline = variables | {
        "PIP_NO_INDEX": "1",
        "npm_config_offline": "true",
        "npm_config_cache": str(tmp_path / "npm"),
    }
    command = [environment / "bin" / "attention-explorer", "site", "site", "--from", "course", "--whole"]
    subprocess.run(command, cwd=tmp_path, env=offline, check=True)
    with serve_site(tmp_path / "site") as host:
        page = bare(host.url)
        expect_link(page, example="Mine")
        enter(page, "text", "a b")
        expect(page.get_by_text(EN("real.no_meaning"))).to_be_visible()
        expect(widget(page, "model")).to_have_count(0)  # it was built with no model
        choose(page, "example", "kucing itu")  # Python's own list has the teacher's first too
        expect_link(page, example="Mine")
        page.locator(".ae-lectures a").first.click()
        expect_numbers(page, KUCING, View("causal"))
        page.goto(f"{host.url}?text=a+b&model=any")
        expect(error(page)).to_contain_text("built without the model “any”")
        expect(cells(page)).to_have_count(0)
