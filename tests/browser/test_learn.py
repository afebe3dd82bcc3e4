import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from attention.base.i18n import Translator
from attention.course.lessons import COURSE
from tests.browser.screen import cells, expect_link, headline, overflow, press, segment, widget

PHONE, PROJECTOR = (390, 844), (1280, 720)
CONTROLS = "[data-group=controls]"
NO_STORAGE = 'Object.defineProperty(window, "localStorage", { get() { throw new Error("blocked") } })'


def heading(page):
    return page.get_by_role("heading", level=2)


def expect_drawn(page, place, t):
    expect(heading(page)).to_have_text(place.question(t))
    expect(
        page.locator(f'[data-group="experiment {place}"] :is(.ae-frame svg, .ae-table)').first
    ).to_be_visible()


def test_the_output_travels_with_the_query_by_key_and_by_drag(visit):
    page = visit("/learn?lesson=start&predict=skip")
    handle, key = page.get_by_role("slider"), page.locator(".ae-legend")
    for arrow in ["ArrowLeft"] * 4 + ["ArrowDown"]:
        handle.press(arrow)
    expect(key).to_have_text(["→ query [0, 0]", "◆ output [4.75, 4]"])

    tea = page.locator(".ae-drawing g", has_text="tea").first.locator("circle").bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(tea["x"] + 8, tea["y"] + 3, steps=5)
    expect(key.first).to_have_text("→ query [2, −2]")
    page.mouse.move(0, 0)  # beyond the grid, it stays at the edge
    page.mouse.up()
    expect_link(page, query="-2%2C2")
    expect(handle).to_be_focused()


@pytest.mark.slow
@pytest.mark.parametrize("blocked", [False, True])
def test_ticks_are_kept_and_cleared(visit, blocked):
    page = visit("/learn", first_script=NO_STORAGE if blocked else "")
    page.get_by_role("link", name="Start the first lesson").click()
    press(page, "Skip")
    page.get_by_text("Show the answer").click()
    page.get_by_role("link", name="C. Q, K, V").click()
    page.get_by_role("link", name="Next: D").click()
    expect_link(page, part=4)
    page.get_by_role("link", name="All lessons").click()
    pages = [page]
    if not blocked:
        pages.append(page.context.new_page())
        pages[1].goto(page.url.split("?")[0])
    for tab in pages:
        expect(tab.locator(".ae-done")).to_have_text(["A. Lookup", "C. Q, K, V"])
    expect(page.get_by_role("link", name="Continue")).to_have_attribute("href", re.compile("start&part=2"))
    for button, ticks in (("Clear my progress", 0), ("Bring my progress back", 2)):
        press(page, button)
        for tab in pages:
            expect(tab.locator(".ae-done")).to_have_count(ticks)


@pytest.mark.slow
def test_the_whole_course_on_a_phone_with_each_control_beside_its_plots(visit):
    page, t = visit("/learn?lang=id", *PHONE), Translator("id")  # its words are the longest
    for place in COURSE:
        page.locator(f'a[href*="?{urlencode(place.link)}&lang"]').last.click()
        press(page, t("predict.skip"))
        expect_drawn(page, place, t)
        expect(heading(page)).to_be_in_viewport()
        page.get_by_text(t("learn.answer"), exact=True).click()
        expect(widget(page, "answer")).to_contain_text(re.compile(r"\d"))
        assert overflow(page)[0] == 0, place
        for plot in page.locator(".ae-frame").all() if page.locator(CONTROLS).count() else ():
            plot.evaluate("x => x.scrollIntoView({block: 'end'})")
            expect(page.locator(CONTROLS)).to_be_in_viewport(ratio=0.99)
            control = page.locator(CONTROLS).bounding_box()
            assert control["y"] + control["height"] <= plot.bounding_box()["y"], place
        page.get_by_role("link", name=t("path.course"), exact=True).click()
        expect(widget(page, "resume")).to_be_visible()


@pytest.mark.slow
def test_a_clicker_goes_on_from_a_slider_shuts_the_answers_behind_it_and_escape_leaves(visit):
    page, t = visit("/learn?lesson=start&present=1&lang=en", *PROJECTOR), Translator("en")
    for key, place in zip(("PageDown", "PageUp", "PageDown"), (COURSE[0], COURSE[1], COURSE[0]), strict=True):
        expect(heading(page)).to_have_text(place.question(t))
        expect(widget(page, "predict")).to_be_visible()
        page.keyboard.press("r")
        expect_drawn(page, place, t)
        expect(widget(page, "answer").locator("p").last).to_be_hidden()
        if place == COURSE[0]:
            page.get_by_role("slider").focus()
        page.keyboard.press("r")
        expect(widget(page, "answer").locator("p").last).to_be_in_viewport(ratio=1)
        page.keyboard.press(key)
    page.keyboard.press("Escape")
    expect(widget(page, "present")).to_be_visible()
    expect(page).not_to_have_url(re.compile("present"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link", "control", "panel", "label"),
    [
        ("why-mask", ("ending", "roof"), None, "Open in Explore"),
        ("heads&part=3", ("code", "No swap in the split"), 2, "Open in Explore: Head 1"),
        ("order", ("signal", "RoPE"), 1, "Open in Explore: cats chase dogs"),
        ("cross", ("mask", "Try a causal mask"), 0, "Open in Explore"),
    ],
)
def test_explore_opens_on_the_state_of_the_experiment(visit, link, control, panel, label):
    page = visit(f"/learn?lesson={link}&predict=skip")
    numbers = cells(page if panel is None else page.locator(".ae-panel").nth(panel))
    expect(numbers.first).to_be_attached()
    before = numbers.all_text_contents()
    segment(page, *control)
    expect(numbers).not_to_have_text(before)
    in_lesson = numbers.all_text_contents()
    page.get_by_role("link", name=label).click()
    expect(headline(page)).to_be_visible()
    expect(cells(page)).to_have_text(in_lesson)


@pytest.mark.slow
def test_back_returns_to_the_experiment_before(visit):
    page = visit("/learn?lesson=cross&part=2")
    widget(page, "next").click()
    expect_link(page, lesson="block")
    page.go_back()
    expect(heading(page)).to_have_text("Where does each kind of attention sit?")


@pytest.mark.slow
def test_quick_presses_of_next_token_all_count(visit):
    page = visit("/learn?lesson=generation&part=2&predict=skip")
    page.get_by_role("button", name="Next token").click(click_count=3)
    expect_link(page, step=3)
    press(page, "Another sentence")
    expect(page.get_by_text("KV cache entries: 1")).to_be_visible()
