"""A hand does not wait for a reply. These tests hold replies back, and use the raw mouse and keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    HOLDABLE_LINE,
    SAFARI_ENTER,
    expect_link,
    field,
    grid,
    grid_cell,
    labels,
    mouse_down,
    open_tab,
    paste_cells,
    raw_click,
    replies_held,
    settle,
    type_over,
    widget,
)
from tests.support import EN

TALL = (1366, 1400)
FOUR = "/?text=a+b+c+d&vectors=first"


def with_grid(visit, link=FOUR):
    page = visit(link, *TALL, first_script=HOLDABLE_LINE)
    open_tab(page, "grid")
    return page


def type_in(page, target, text):
    raw_click(page, target)
    type_over(page, text)


def first_values(page):
    return {token: value for token, value, *_ in grid(page, "v")}


def unplaced(page):
    return page.locator("[data-group=unplaced] pre")


def test_a_typed_sentence_and_a_cell_edited_straight_after_it_both_arrive(visit_by_line):
    page = visit_by_line("/", *TALL)
    open_tab(page, "grid")
    type_in(page, field(page, "text"), "one two three")
    raw_click(page, grid_cell(page, "v", 1, 1))
    page.keyboard.type("9.5\n")
    settle(page)
    expect(labels(page)).to_have_text(["one", "two", "three"])
    assert first_values(page)["two"] == "9.5"


def test_nothing_is_disabled_while_a_sentence_is_on_its_way(visit):
    page = with_grid(visit)
    with replies_held(page):
        type_in(page, field(page, "text"), "one two")
        raw_click(page, widget(page, "add.k"))
        type_in(page, grid_cell(page, "v", 2, 1), "9.5\n")
        assert page.locator(".ae-screen :disabled").count() == 0
    settle(page)
    assert list(first_values(page).items())[2:] == [("t2", "9.5")]


def test_a_cell_that_is_being_typed_in_follows_its_token_or_is_refused_whole(visit):
    page = with_grid(visit)
    with replies_held(page):
        widget(page, "remove.k").locator("select").select_option("0")
        type_in(page, grid_cell(page, "v", 2, 1), "9")
    settle(page)
    page.keyboard.type(".5\n")
    settle(page)
    assert first_values(page)["c"] == "9.5"

    with replies_held(page):
        type_in(page, field(page, "text"), "one")
        type_in(page, grid_cell(page, "v", 2, 1), "7")
    settle(page)
    assert list(first_values(page)) == ["one"]
    page.keyboard.type(".25\n")
    expect(unplaced(page)).to_have_text("7.25")
    raw_click(page, widget(page, "unplaced"))
    expect(unplaced(page)).to_have_count(0)


@pytest.mark.slow
def test_a_reply_moves_nothing_during_a_press_however_long(visit):
    page = with_grid(visit)
    type_in(page, field(page, "text"), "one two")
    mouse_down(page, widget(page, "add.k"))  # the reply will move it up by two rows
    page.wait_for_timeout(2000)
    page.mouse.up()
    expect(labels(page)).to_have_text(["one", "two", "t2"])

    type_in(page, field(page, "text"), "a b c d e f")
    cell = mouse_down(page, grid_cell(page, "v", 0, 1))
    page.wait_for_timeout(1000)
    assert len(grid(page, "v")) == 3
    page.mouse.up()
    expect(labels(page)).to_have_count(6)
    assert cell.evaluate("cell => cell === document.activeElement")


@pytest.mark.slow
def test_undo_straight_after_the_first_edit_takes_it_back(visit):
    page = with_grid(visit)
    before = first_values(page)
    type_in(page, grid_cell(page, "v", 0, 1), "9.5")
    raw_click(page, widget(page, "undo"))
    settle(page)
    assert first_values(page) == before


@pytest.mark.slow
def test_a_blank_in_a_pasted_column_is_marked_and_moves_no_number(visit):
    page = with_grid(visit)
    paste_cells(grid_cell(page, "v", 0, 1), [[10], [20], [""], [40]])
    settle(page)
    assert first_values(page) == {"a": "10", "b": "20", "c": "", "d": "40"}
    expect(grid_cell(page, "v", 2, 1)).to_have_attribute("aria-invalid", "true")

    paste_cells(grid_cell(page, "v", 1, 1), [[""], [30]])
    settle(page)
    assert first_values(page) == {"a": "10", "b": "", "c": "30", "d": "40"}


def test_the_enter_that_ends_a_composition_in_safari_submits_nothing(visit):
    page = with_grid(visit)
    for target in (field(page, "text"), grid_cell(page, "k", 0, 0)):
        raw_click(page, target)
        settle(page)
        with replies_held(page):
            page.keyboard.insert_text("猫")
            target.evaluate(SAFARI_ENTER)
            assert page.locator(".ae-screen").get_attribute("aria-busy") == "false"
            expect(target).to_be_focused()


def test_an_answer_typed_straight_after_its_variant_is_there_after_a_visit_to_the_lesson(visit):
    page = visit("/practice?exercise=average", *TALL, first_script=HOLDABLE_LINE)
    cell = page.locator("[data-cell]").first
    with replies_held(page):
        type_in(page, field(page, "variant"), "17")
        type_in(page, cell, "0.25")
    settle(page)
    widget(page, "lesson").click()
    expect(page.locator(".ae-screen[data-page=learn][aria-busy=false]")).to_be_visible()
    page.locator('[data-group=stops] a[href*="exercise=average"]').click()
    expect_link(page, exercise="average", variant=17)
    expect(cell).to_have_value("0.25")


@pytest.mark.slow
def test_the_last_page_of_the_course_leads_back_to_explore_as_it_was_left(visit):
    page = visit("/?text=one+two")
    page.goto(page.url.partition("?")[0] + "learn?lesson=end")
    page.get_by_role("link", name=EN("path.further.explore")).click()
    expect(labels(page)).to_have_text(["one", "two"])
