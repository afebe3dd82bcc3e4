"""The static site, as the Pages workflow builds it, from a sub-path and from disk."""

import html
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from attention.base.i18n import LANGUAGES, Translator
from attention.lectures.lecture import SHIPPED, shipped
from attention.lectures.slides import read_slides
from attention.sentence.examples import examples
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from benchmarks.harness import CLASSROOM, free_port, running
from benchmarks.site import lesson_bytes
from benchmarks.static_host import serve_site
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


def test_an_example_needs_no_python_and_at_most_0_7_megabytes(bare, host):
    page = bare(f"{host.url}?example=kucing")
    expect_numbers(page, KUCING, View())
    assert 0.4 < host.megabytes() <= 0.7
    flip(page, "mask")
    flip(page, "scale")
    expect_numbers(page, KUCING, View("causal", scale=False))
    choose(page, "example", "Equal scores")
    choose(page, "language", "中文")
    expect_link(page, example="equal-scores", mask="causal", scale=0, row=1, lang="zh")
    page.go_back()
    expect_numbers(page, KUCING, View("causal", scale=False))
    page.goto(f"{host.url}learn/?lesson=padding&predict=skip")
    expect(cells(page).first).to_be_visible()
    assert host.megabytes("/python/") == 0


def test_a_sentence_typed_before_python_is_there_waits_with_progress_and_is_answered(bare, host, tmp_path):
    page = bare(host.url, 390, 760)
    settle(page)
    host.bytes_per_second = 2e6
    enter(page, "text", TYPED)
    flip(page, "mask")
    expect(page.locator(".ae-status progress")).to_be_visible()
    host.bytes_per_second = None
    expect_numbers(page, Typed(TYPED).sentence(), View("causal", row=2))
    assert 5 < host.megabytes("/python/") <= 7.5 and overflow(page)[0] == 0

    asked = len(host.sent)
    open_tab(page, "file")
    upload(page, "open", "saved.json", (DATA / "saved" / "format-1.json").read_bytes())
    expect_link(page, mask="window", size=3)
    assert len(host.sent) == asked  # nothing that is entered leaves the browser
    share(page, "Files")
    (tmp_path / "page.html").write_bytes(download(page, "Save as a web page"))
    expect(bare((tmp_path / "page.html").as_uri()).locator(".ae-frame svg").first).to_be_visible()


def test_the_words_and_the_switches_work_before_plotly_has_come(bare, host):
    host.cut = "/plotly-"
    page = bare(f"{host.url}?example=kucing")
    flip(page, "mask")
    expect(headline(page)).to_have_text("“tidur” looks most at “kucing” (53%)")
    for part in (".ae-line svg path", ".ae-frame progress"):
        expect(page.locator(part).first).to_be_visible()
    assert host.megabytes() - host.megabytes("/plotly-") <= 0.15
    host.cut = ""
    expect(page.locator(".ae-frame svg").first).to_be_visible()
    expect_numbers(page, KUCING, View("causal"))


def test_all_lessons_with_their_controls_take_1_2_megabytes_and_no_python(browser, host):
    whole, python = lesson_bytes(browser, host)
    assert whole <= 1.2 and python == 0


@pytest.mark.parametrize(
    ("link", "sign"),
    [
        ("", lambda page: field(page, "text").focus()),
        ("", lambda page: press(page, "More")),
        ("learn/", lambda page: page.get_by_role("link", name="Practice").click()),
    ],
)
def test_python_starts_at_a_sign_that_it_will_be_needed(bare, host, link, sign):
    page = bare(host.url + link)
    settle(page)
    assert not page.workers
    with page.expect_worker():
        sign(page)


def test_a_lectures_exercises_show_their_questions_with_no_python(bare, host):
    host.cut = "/python/"
    page = bare(host.url)
    for name in ("one-row", "homework"):
        page.goto(f"{host.url}practice/index.html?exercise={name}&variant=1&lang=en")
        expect(page.get_by_role("button", name="Check")).to_be_visible()
        expect(field(page, "variant")).to_have_value("1")


def test_a_browser_that_is_too_old_is_told_so_in_each_language(bare, site):
    expect(bare(site).locator("#too-old")).to_be_hidden()
    page = bare(site, first_script="CSS.supports = (what) => !what.includes('&')")
    for lang in LANGUAGES:
        expect(page.get_by_text(Translator(lang)("app.too_old"))).to_be_visible()


def test_where_js_is_text_plain_the_preview_works_and_another_server_is_named_as_the_cause(bare, site_folder):
    windows = (
        "import mimetypes, runpy; mimetypes.add_type('text/plain', '.js');"
        "runpy.run_module({!r}, None, '__main__')"
    )
    for module, arguments, works in (
        ("attention.cli", ["preview", site_folder, "--port"], True),
        ("http.server", ["--bind", "127.0.0.1", "--directory", site_folder], False),
    ):
        port = free_port()
        with running(
            [sys.executable, "-c", windows.format(module), *arguments, str(port)], port, "/"
        ) as server:
            page = bare(server.url)
            enter(page, "text", TYPED)
            if works:
                expect(cells(page)).to_have_count(16)
            else:
                expect(error(page)).to_contain_text(EN("site.script_type"))


def test_a_lesson_and_an_exercise_answer(bare, host):
    page = bare(f"{host.url}learn/?lesson=padding&predict=skip")
    expect(cells(page).first).to_be_visible()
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
    page.get_by_role("link", name="Learn", exact=True).click()
    page.get_by_role("link", name="Start here").first.click()
    page.get_by_role("link", name="B.").first.click()
    expect_link(page, lesson="start", part=2)


def test_a_slide_hands_its_address_to_the_room(bare, site):
    page = bare(f"{site.replace('127.0.0.1', CLASSROOM)}lectures/en/causal-mask.html#3", 1280, 720)
    press(page, "QR code")
    expect(page.locator(".ae-qr img")).to_be_in_viewport(ratio=1, timeout=60_000)
    expect(page.locator(".ae-qr")).to_contain_text("causal-mask.html#3")


@pytest.mark.parametrize(("lang", "example"), [("id", "kucing"), ("zh", "wo-ai-ni")])
def test_the_first_releases_pages_open_in_their_language(bare, site, lang, example):
    page = bare(f"{site}{lang}.html")
    expect_link(page, example=example, lang=lang)
    expect_numbers(page, examples()[example], View())


@pytest.mark.parametrize(("name", "lang"), list(zip(SHIPPED, ("zh", "id", "en"), strict=False)))
def test_a_lecture_fits_and_its_links_stay_on_the_site(bare, site, name, lang):
    slides = list(read_slides(shipped(name, lang), lang))
    page = bare(f"{site}?lang={lang}", 1280, 720)
    page.get_by_role("link", name=slides[0].title).click()
    walk(page, slides)
    assert all(x.startswith(site) for x in page.locator("a").evaluate_all("all => all.map(a => a.href)"))


def test_a_course_pages_frame_shows_the_switches_the_heatmap_and_the_finding(bare, site, site_folder):
    copy = "navigator.clipboard.writeText = async (text) => { window.copied = text; }"
    page = bare(f"{site}?example=the-cat&mask=causal", first_script=copy)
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
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", environment], check=True
    )  # as uv makes one
    variables = {name: x for name, x in os.environ.items() if name != "PYTHONPATH"} | {"PIP_COMPILE": "0"}
    python = environment / "bin" / "python"
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", ROOT], env=variables, check=True
    )
    subprocess.run([python, "-m", "pip", "--version"], check=True)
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
        page.goto(f"{host.url}learn/?lesson=end")
        expect(page.get_by_role("link", name=EN("path.further.explore"))).to_be_visible()
        expect(page.locator("a[href*=models]")).to_have_count(0)
        page.goto(f"{host.url}models/?text=a+b&model=any")
        expect(error(page)).to_contain_text("built without the model “any”")
        expect(cells(page)).to_have_count(0)
