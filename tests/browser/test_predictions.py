"""The question that covers each experiment, on a page and on a slide."""

import pytest
from playwright.sync_api import expect

from tests.browser.screen import open_page, press, widget

SCALE = "/learn?lesson=why-scale&lang=en"


def pictures(page):
    return page.locator(".ae-frame")


def choose(page, words):
    widget(page, "predict").get_by_role("radio", name=words).click()


def expect_covered(page):
    expect(widget(page, "predict").get_by_role("radio")).to_have_count(3)
    expect(page.locator("[data-outcome=waiting]")).to_be_visible()
    expect(page.locator(".ae-frame, [data-control=answer], [data-group=controls]")).to_have_count(0)


def test_a_choice_uncovers_the_picture_and_a_missed_one_is_asked_again_at_the_end(visit, app):
    page = visit(SCALE)
    expect_covered(page)
    choose(page, "They flatten")
    expect(page.locator(".ae-reply")).to_contain_text("Not so. A score is a sum")
    expect(pictures(page).first).to_be_visible()
    choose(page, "They sharpen")  # only the first choice counts

    page.goto(f"{app.url}/learn?lesson=end&lang=en")
    expect(widget(page, "missed").get_by_role("link")).to_have_text(["Why divide by √d?"])
    widget(page, "missed").get_by_role("link").click()
    expect_covered(page)
    choose(page, "They sharpen")
    expect(page.locator(".ae-reply")).to_contain_text("Right.")
    page.go_back()
    expect(page.get_by_text("What you have learned")).to_be_visible()
    expect(widget(page, "missed")).to_be_hidden()


@pytest.mark.slow
@pytest.mark.parametrize("more", ["&d=64", "&d=16", "&d=64&present=1"])
def test_a_link_that_sets_a_control_opens_uncovered(visit, more):
    expect(pictures(visit(SCALE + more)).first).to_be_visible()


@pytest.mark.slow
def test_the_questions_can_be_turned_off_and_on(visit, app):
    page = visit(SCALE + "&utm_source=mail")
    press(page, "Stop asking me")
    page.goto(f"{app.url}/learn?lesson=order&lang=en")
    expect(pictures(page).first).to_be_visible()
    page.get_by_role("link", name="All lessons").click()
    page.get_by_label("Ask me to predict").check()
    page.get_by_role("link", name="Pad a batch").click()
    expect_covered(page)
    press(page, "Skip")
    expect(pictures(page).first).to_be_visible()
    open_page(page, "practice")
    open_page(page, "learn")
    expect(pictures(page).first).to_be_visible()


@pytest.mark.slow
def test_a_slide_is_lettered_and_knows_nothing_of_progress_or_a_rehearsal(visit):
    page = visit(SCALE, 1280, 720)
    choose(page, "They sharpen")
    widget(page, "d").get_by_role("slider").press("End")
    for _ in range(2):  # the rehearsal, and the class
        widget(page, "present").click()
        expect_covered(page)
        expect(widget(page, "predict").locator("label > b")).to_have_text(["A", "B", "C"])
        page.keyboard.press("r")
        expect(page.locator(".ae-reply")).to_contain_text("C. They sharpen")
        expect(pictures(page).first).to_be_visible()
        page.keyboard.press("Escape")
