import re

import pytest
from playwright.sync_api import expect

from attention.i18n import LANGUAGES, Translator
from tests.browser.screen import (
    cells,
    headline,
    labels,
    press,
    segment,
)

PARTS = {"why-mask": 2, "why-minus-infinity": 2, "why-scale": 1, "generation": 2, "padding": 1, "variants": 1}


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("lesson", PARTS)
def test_every_lesson_opens_with_a_plot_an_answer_and_a_link(visit, lesson, lang):
    t = Translator(lang)
    for part in range(1, PARTS[lesson] + 1):
        page = visit(f"/learn?lesson={lesson}&part={part}&lang={lang}")
        expect(page.get_by_role("heading", level=2)).to_have_text(t(f"lesson.{lesson}.question"))
        expect(cells(page).first).to_be_attached()
        page.get_by_text(t("learn.answer"), exact=True).click()
        answer = page.get_by_test_id("stExpanderDetails")
        expect(answer).to_contain_text(re.compile(r"\d"))
        expect(answer).not_to_contain_text(re.compile(r"\*\*|[{}]"))
        page.get_by_role("link", name="→").first.click()
        expect(page.locator(".ae-terms")).to_be_visible()
        expect(page.locator(".ae-warning")).to_have_count(0)


def test_explore_opens_on_the_state_of_the_experiment(visit):
    page = visit("/learn?lesson=why-mask")
    segment(page, "ending", "roof")
    expect(labels(page).last).to_have_text("roof")
    in_lesson = cells(page).all_text_contents()
    page.get_by_role("link", name="Open in Explore").click()
    expect(headline(page)).to_be_visible()
    expect(cells(page)).to_have_text(in_lesson)


def test_the_leak_follows_the_slider(visit):
    page = visit("/learn?lesson=why-minus-infinity")
    for _ in range(7):
        page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("figcaption").first).to_have_text("With −∞, row 0 leaks 0%")


def test_generation_grows_by_a_row_and_a_cache_entry(visit):
    page = visit("/learn?lesson=generation&part=2")
    for count in (2, 3):
        press(page, "Next token")
        expect(labels(page)).to_have_count(count)
        expect(page.get_by_text(f"KV cache entries: {count}")).to_be_visible()
