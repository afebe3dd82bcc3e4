import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    cells,
    choose,
    click_on,
    enter,
    expect_cells,
    expect_link,
    flip,
    headline,
    labels,
    overflow,
    press,
    segment,
    widget,
)
from tests.support import worked

KUCING = "/?example=kucing&row=2"


def test_from_a_link_through_the_switches_to_a_reload(visit):
    page = visit(KUCING)
    expect_cells(page, np.ravel(worked("kucing")["weights"]))
    expect(headline(page)).to_have_text("“tidur” looks most at “kucing” (35%)")

    page.get_by_text("Causal mask", exact=True).click()
    expect(cells(page)).to_have_count(21)
    expect(page.locator(".ae-change")).to_contain_text("35% → 53%")  # .35 ÷ (.35 + .14 + .17)
    page.get_by_text("Divide by √d", exact=True).click()
    expect(page.locator(".ae-formula")).to_have_text("softmax(QKᵀ + M)")
    expect_link(page, mask="causal", scale=0)
    click_on(page, cells(page).nth(10))
    expect(headline(page)).to_contain_text("“atas” looks")
    before = cells(page).all_text_contents()

    choose(page, "language", "中文")
    expect_link(page, lang="zh", row=4)
    for _ in range(2):
        expect(widget(page, "mask")).to_contain_text("因果掩码")
        expect(cells(page)).to_have_text(before)
        expect(headline(page)).to_contain_text("atas")
        expect(widget(page, "mask").locator("input")).to_be_checked()
        expect(widget(page, "scale").locator("input")).not_to_be_checked()
        page.reload()


@pytest.mark.parametrize(("locale", "token"), [("en-US", "the"), ("id-ID", "kucing"), ("zh-CN", "<sos>")])
def test_the_browser_picks_the_example_and_the_first_screen_fits(visit, locale, token):
    page = visit("/", locale=locale)
    expect(labels(page).first).to_have_text(token)
    expect(page.locator("html")).to_have_attribute("lang", locale[:2])
    assert overflow(page) == [0, 0]


def test_a_row_by_label_keys_or_list_survives_other_changes(visit):
    page = visit(KUCING)
    click_on(page, labels(page).nth(0))
    expect_link(page, row=0)
    page.keyboard.press("ArrowDown")
    expect(headline(page)).to_contain_text("“itu” looks")
    page.locator(".ae-picker select").select_option(index=5)
    expect_link(page, row=5)
    for stage, code in {"Scores": "Q @ K.T", "Scale": "sqrt", "Mask": "masked =", "Output": "@ V"}.items():
        segment(page, "stage", stage)
        expect(page.locator(".ae-code")).to_contain_text(code)
        expect(page.locator(".ae-selected")).to_have_attribute("data-row", "5")


def test_more_holds_the_variant_which_the_switch_keeps(visit):
    page = visit(KUCING)
    press(page, "More")
    segment(page, "variant", "Sliding window")
    expect(cells(page)).to_have_count(11)
    enter(page, "size", "3")
    expect(cells(page)).to_have_count(15)
    page.keyboard.press("Escape")
    for mask, count in (("none", 36), ("window", 15)):
        flip(page, "mask")
        expect_link(page, mask=mask)
        expect(cells(page)).to_have_count(count)


def test_quick_flips_end_where_the_switch_does(visit):
    page = visit(KUCING)
    for _ in range(5):
        flip(page, "mask")
    flip(page, "scale")
    expect_link(page, mask="causal", scale=0)
    expect(widget(page, "mask").locator("input")).to_be_checked()
    expect(page.locator(".ae-formula")).to_have_text("softmax(QKᵀ + M)")


def test_hover_gives_the_arithmetic(visit):
    case = worked("journey")
    page = visit("/?example=journey&scale=1")
    cells(page).nth(1).hover(force=True)
    score = np.dot(case["q"][0], case["k"][1])
    expect(page.locator(".ae-tip")).to_contain_text(f"{score:.3f} ÷ √3 = {score / 3**0.5:.3f}")


def test_the_mask_in_other_forms_and_the_vectors(visit):
    page = visit("/?example=equal-scores&stage=mask")
    segment(page, "form", "1 / 0")
    expect(cells(page)).to_have_text(list("100110111"))
    segment(page, "form", "0 / −∞")
    expect(cells(page)).to_have_text(["0", "−∞", "−∞", "0", "0", "−∞", "0", "0", "0"])
    page.get_by_text("See Q, K and V").click()
    expect(cells(widget(page, "vectors"))).to_have_text(list("000000369"))


def test_compare(visit):
    page = visit("/?example=equal-scores&stage=output")
    press(page, "Compare")
    expect_cells(page, [3, 4.5, 6, 6, 6, 6])
    segment(page, "compare", "Two masks")
    expect_cells(page, [3, 4.5, 6, 3, 4.5, 7.5])
    expect(page.locator(".ae-side")).to_contain_text("differ: 1 of 3")


def test_a_bad_link_falls_back_with_a_notice(visit):
    page = visit("/?example=kucing&mask=![x](//example.test/a.png)&row=99")
    expect(page.locator(".ae-warning")).to_contain_text(["![x](//example.test/a.png)", "“99”"])
    expect(cells(page)).to_have_count(36)


def test_back_returns_to_the_view(visit):
    page = visit("/?example=kucing&mask=causal&row=4")
    expect_link(page, scale=1)
    flip(page, "mask")
    expect_link(page, mask="none")
    page.go_back()
    expect(cells(page)).to_have_count(21)
    page.get_by_role("link", name="Learn").click()
    expect(page.get_by_role("link", name="Open in Explore")).to_be_visible()
    while "/learn" in page.url:  # Streamlit adds one entry for the page, and one for its parameters
        expect_link(page, lesson="why-mask")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.go_back()
    expect(headline(page)).to_contain_text("“atas” looks")
    expect(cells(page)).to_have_count(21)


def test_visitors_see_nothing_of_each_other(visit):
    first = visit("/?text=my+secret&lang=id")
    flip(first, "mask")
    expect_link(first, mask="causal")
    second = visit("/")
    expect(cells(second)).to_have_count(36)
    assert "secret" not in second.content() and "Causal mask" in second.content()
