"""A lecture's page, with the network off."""

import re
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from attention.base.i18n import LANGUAGES
from attention.cli import main
from attention.lectures.lecture import SHIPPED, shipped
from attention.lectures.slides import read_slides
from attention.lectures.views import parameters
from attention.sentence.examples import examples
from attention.sentence.file import write_sentence
from attention.sentence.settings import View
from attention.sentence.typed import Typed
from tests.browser.pages.slides import SPILLS, expect_numbers, walk
from tests.browser.screen import flip, overflow, press, segment, share

KUCING = examples()["kucing"]
THREE = """# One
[view](?example=kucing&row=2&hide=1&present=1)
---
# Two
![a picture](tall.png)
---
# Three
[view](?example=kucing&mask=causal)
"""


@pytest.fixture
def give(bare, tmp_path):
    """Export a lecture, from a file or from text, and open it."""

    def open_page(lecture, width=1280, height=720, at="", **options):
        if isinstance(lecture, str):
            Image.new("RGB", (900, 3000), "teal").save(tmp_path / "tall.png")
            (tmp_path / "lecture.md").write_text(lecture, "utf-8")
            lecture = tmp_path / "lecture.md"
        assert main(["export", str(lecture), str(tmp_path / "page.html")]) == 0
        page = bare((tmp_path / "page.html").as_uri() + at, width, height, offline=True, **options)
        page.wait_for_selector(".ae-current")
        return page

    return open_page


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_lecture_by_keys_at_720p(give, name, lang):
    file = shipped(name, lang)
    walk(give(file), list(read_slides(file, lang)), every_stage=lang == "en")


def test_a_slide_keeps_its_switches_but_hides_its_answers_again_and_the_address_names_it(give):
    page = give(THREE)
    current = page.locator(".ae-current")
    for key in ("m", "r", "End"):
        page.keyboard.press(key)
    expect_numbers(current, KUCING, View("causal"))  # the keys were the first slide's alone
    flip(current, "scale")  # the clicker must work with a control in focus
    for key in ("PageUp", "PageUp", "PageUp"):
        page.keyboard.press(key)
        assert page.evaluate(SPILLS) == []
    expect(current.locator(".ae-headline")).to_contain_text("What will")
    page.keyboard.press("Tab")
    expect(current.locator(":focus")).to_have_count(1)
    page.keyboard.press("r")
    expect(current.locator(".ae-headline")).to_have_text("“tidur” looks most at “kucing” (53%)")
    assert page.url.endswith("#1")
    page.evaluate("location.hash = 3")
    expect_numbers(current, KUCING, View("causal", scale=False))


@pytest.mark.slow
@pytest.mark.parametrize(("at", "title"), [("#3", "Three"), ("#99", "Three"), ("#nonsense", "One")])
def test_an_address_opens_its_slide(give, at, title):
    expect(give(THREE, at=at).locator("h1:visible")).to_have_text(title)


@pytest.mark.slow
def test_much_text_and_every_comparison_fit_the_screen(give):
    words = "\n".join(f"- Point {i}, which goes on for a while." for i in range(8))
    page = give(f"# Long\n{words}\n\n[view](?example=kucing&mask=causal)")
    press(page, "Compare")
    for label, compare in (("Mask on", "mask"), ("√d on", "scale"), ("Fill", "fill"), ("Two masks", "masks")):
        segment(page, "compare", label)
        expect_numbers(page, KUCING, View("causal", compare=compare))
        assert page.evaluate(SPILLS) == []


@pytest.mark.slow
def test_on_a_phone_it_is_a_handout(give):
    page = give(THREE, 390, 844, at="#3")
    expect(page.locator("h1:visible")).to_have_text(["One", "Two", "Three"])
    expect(page.get_by_role("heading", name="Three")).to_be_in_viewport()
    last = page.locator(".ae-slide").last
    flip(last, "mask")
    expect_numbers(last, KUCING, View())
    page.evaluate("scrollTo(0, 0)")
    expect(page).to_have_url(re.compile("#1$"))
    expect_numbers(page.locator(".ae-slide").first, KUCING, View(hide=True))
    assert overflow(page)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_it_prints_one_slide_a_page_with_boards_not_yet_seen(give, size):
    page = give(THREE, *size, color_scheme="dark")
    for options in ({"prefer_css_page_size": True}, {"format": "A4"}):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(**options))) == 3
    expect(page.locator(".ae-board")).to_have_count(2)
    expect(page.locator("html")).not_to_have_attribute("data-layout", "paper")


@pytest.mark.slow
def test_a_long_comparison_fits_its_printed_page_in_its_own_colours(give):
    text = "+".join(f"word{i}" for i in range(25))
    page = give(f"# Long\n- a\n- b\n- c\n\n[view](?text={text}&mask=causal&compare=mask)")
    edges, colours = page.evaluate("""() => {
        dispatchEvent(new Event("beforeprint"));
        const all = [...document.querySelectorAll(".ae-slide, .ae-frame, .ae-legend, .ae-side, .ae-foot")];
        return [all.map(x => x.getBoundingClientRect().bottom), getComputedStyle(all[1]).printColorAdjust];
    }""")
    assert (max(edges), colours) == (edges[0], "exact")


@pytest.mark.slow
def test_the_projector_shows_the_whole_credit(give, tmp_path):
    source = {"en": "Learned from a great deal of text. " * 10 + "Two heads are off."}
    (tmp_path / "a.json").write_text(write_sentence(replace(KUCING, source=source), View()), "utf-8")
    page = give("# One\n[view](a.json)")
    cut = (
        "all => all.filter(x => x.scrollWidth > x.clientWidth || x.scrollHeight > x.clientHeight + 1).length"
    )
    expect(page.locator(".ae-credit")).to_contain_text("Two heads are off.")
    assert (page.locator(".ae-credit, .ae-credit span").evaluate_all(cut), page.evaluate(SPILLS)) == (0, [])


@pytest.mark.slow
def test_boxes_strokes_and_rules_in_maths_are_drawn(give):
    marked = [rf"\{name}{{x}}" for name in ("boxed", "cancel", "bcancel", "xcancel", "sout")]
    marked += [rf"\begin{{array}}{rest}\end{{array}}" for rest in (r"{c|c}a&b", r"{c}a\\\hline b")]
    page = give(" ".join(f"${x}$" for x in ["x", *marked]))
    inked = """all => all.map(math => [...math.querySelectorAll("*")].map(x => getComputedStyle(x))
        .some(x => x.backgroundImage !== "none" || x.borderWidth !== "0px"))"""
    assert page.locator("math").evaluate_all(inked) == [False] + [True] * len(marked)


@pytest.mark.slow
@pytest.mark.parametrize("text", ["the+cat+sat", "the+cat+" + "x" * 2000], ids=["link", "file"])
def test_a_slide_copied_from_share_opens_on_the_same_numbers(visit, give, tmp_path, text):
    link = f"/?text={text}&mask=causal&scale=0&row=1&compare=fill"
    page = visit(link, permissions=["clipboard-read", "clipboard-write"])
    share(page, "Files")
    with page.expect_download() as started:
        press(page, "Save the sentence file")
    started.value.save_as(tmp_path / started.value.suggested_filename)
    press(page, "Stop comparing")  # the saved file still compares, and the slide must not
    share(page, "Link")
    press(page, "Copy as a slide")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    slide = page.evaluate("navigator.clipboard.readText()")
    assert (f"({started.value.suggested_filename}?" in slide) == (len(text) > 2000)
    sentence = Typed(parameters(link)["text"]).sentence()
    expect_numbers(give(f"# Before\n{slide}", at="#2"), sentence, View("causal", scale=False))
