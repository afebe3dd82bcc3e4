"""What becomes of a student's code in the lab's editor."""

import pytest
from playwright.sync_api import expect

from attention.course.lab.tasks import source
from tests.browser.pages.test_lab import LINK, editor
from tests.browser.screen import SAFARI_ENTER, choose, press, widget
from tests.support import EN

pytestmark = pytest.mark.slow


def test_start_again_can_be_taken_back_after_leaving_the_task_and_after_new_typing(bare, site):
    page = bare(site + LINK + "softmax")
    editor(page).fill("# an hour of work")
    press(page, "Start again")
    expect(editor(page)).to_have_value(source("softmax", EN))
    choose(page, "exercise", EN("exercise.code.causal.title"))
    expect(editor(page)).to_have_value(source("causal", EN))
    expect(widget(page, "lab.restore")).to_be_hidden()

    page.goto(site + LINK + "softmax")
    editor(page).fill("# a second try")
    press(page, "Start again")
    editor(page).fill("# a third try")
    for code in ("# a second try", "# an hour of work", "# a third try"):
        press(page, "Bring my code back")
        expect(editor(page)).to_have_value(code)


def test_the_enter_that_ends_a_composition_in_safari_starts_no_line(bare, site):
    page = bare(site + LINK + "softmax")
    editor(page).fill("# 猫")
    editor(page).evaluate(SAFARI_ENTER)
    assert editor(page).input_value() == "# 猫"
