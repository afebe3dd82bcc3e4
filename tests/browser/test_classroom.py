"""The projector, phones, the keyboard and screen readers."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from attention.sentence.examples import examples
from benchmarks.harness import CLASSROOM
from tests.browser.screen import (
    cells,
    expect_link,
    flip,
    headline,
    open_tab,
    overflow,
    press,
    segment,
    smallest_text,
    tool,
    widget,
)
from tests.plain import plain_trace

SIZES = "all => all.map(x => parseFloat(getComputedStyle(x).fontSize))"


def sizes(page):
    return page.locator(".ae-headline, .ae-terms td, .ae-terms th").evaluate_all(SIZES)


def test_present_is_one_click_away_is_read_from_the_back_and_gives_the_page_back(visit):
    page = visit("/", 1280, 720)
    before = sizes(page), page.locator(".ae-frame").bounding_box()
    press(page, "Present")
    expect(page.locator(".ae-top")).to_be_hidden()
    expect(page.locator(".ae-more")).to_be_hidden()
    for part in (".ae-terms", ".ae-terms .ae-bar", ".ae-line svg", ".ae-frame"):
        expect(page.locator(part).last).to_be_in_viewport(ratio=0.99)
    assert min(sizes(page)) >= 20 and smallest_text(page) >= 22 and overflow(page) == [0, 0]
    page.set_viewport_size({"width": 1920, "height": 1080})
    assert min(sizes(page)) >= 30
    page.set_viewport_size({"width": 1280, "height": 720})
    page.keyboard.press("Escape")
    expect(page.locator(".ae-top")).to_be_visible()
    assert (sizes(page), page.locator(".ae-frame").bounding_box()) == before


@pytest.mark.slow
@pytest.mark.parametrize("link", ["journey", "real-en", "real-zh&compare=mask", "kucing&compare=mask&hide=1"])
def test_a_wide_breakdown_still_fits_the_projector(visit, link):
    page = visit(f"/?present=1&example={link}", 1280, 720)
    expect(page.locator(".ae-terms")).to_be_in_viewport(ratio=0.99)
    assert overflow(page) == [0, 0]


@pytest.mark.slow
def test_keys_work_whatever_was_last_clicked(visit):
    page = visit("/?example=kucing&present=1&stage=scores")
    flip(page, "scale")
    for key, result in (
        ("PageDown", {"stage": "scale", "scale": 0}),
        ("PageDown", {"stage": "mask"}),
        ("m", {"mask": "causal"}),
        ("S", {"scale": 1}),
        ("PageUp", {"stage": "scale"}),
        ("ArrowDown", {"row": 3, "stage": "scale"}),
    ):
        page.keyboard.press(key)
        expect_link(page, **result)
    segment(page, "stage", "Output")
    page.keyboard.press("ArrowUp")
    expect_link(page, row=2, stage="output")
    tool(page, "Exit")
    expect(page.locator(".ae-top")).to_be_visible()


def test_in_present_more_leaves_the_heatmap_and_the_clicker_free_and_escape_leaves(visit):
    page = visit("/?example=kucing&present=1&mask=window", 1280, 720)
    expect(page.locator(".ae-shortcuts")).to_be_in_viewport(ratio=1)
    tool(page, "More")
    size = widget(page, "size").locator("input")
    size.fill("3")
    for key in ("ArrowLeft", "2", "Backspace", "PageDown"):  # all but the last belong to the box
        size.press(key)
    expect_link(page, size=3, row=2, stage="output")
    more, frame = (page.locator(x).bounding_box() for x in (".ae-more", ".ae-frame"))
    assert more["y"] + more["height"] <= frame["y"] and frame["y"] + frame["height"] <= 720
    page.keyboard.press("Escape")
    expect(page.locator(".ae-top")).to_be_visible()


@pytest.mark.slow
def test_the_qr_code_never_offers_localhost(visit, app):
    page = visit("/?example=kucing&present=1")
    tool(page, "QR code")
    expect(page.get_by_text("--server.address")).to_be_visible()
    expect(page.locator(".ae-qr")).to_have_count(0)

    page = visit(f"http://{CLASSROOM}:{app.port}/?example=kucing&present=1&mask=causal")
    tool(page, "QR code")
    for width, height in ((1280, 720), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator(".ae-qr img")).to_be_in_viewport(ratio=1)
        assert page.locator(".ae-qr img").bounding_box()["height"] > height / 2
    link = page.locator(".ae-qr").inner_text().strip()
    assert CLASSROOM in link and "present" not in link
    expect(cells(visit(link, 390, 844))).to_have_count(21)


@pytest.mark.parametrize("lang", ["zh", *(pytest.param(x, marks=pytest.mark.slow) for x in ("en", "id"))])
def test_a_phone_shows_the_whole_heatmap(visit, lang):
    page = visit(f"/?example=kucing&lang={lang}", 390, 844, has_touch=True, is_mobile=True)
    expect(page.locator(".ae-frame")).to_be_in_viewport(ratio=1)
    assert smallest_text(page) >= 11 and overflow(page)[0] == 0
    box = cells(page).last.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect_link(page, row=5)
    finger = page.context.new_cdp_session(page)
    for step in range(12):  # a swipe that starts on the heatmap
        touch = {"touchPoints": [{"x": box["x"], "y": box["y"] - 10 * step}]}
        finger.send("Input.dispatchTouchEvent", touch | {"type": "touchMove" if step else "touchStart"})
    page.wait_for_function("scrollY > 50")
    bar = page.locator(".ae-switches")
    expect(bar).to_have_css("background-color", "rgb(255, 255, 255)")  # the board scrolls under it
    assert bar.bounding_box()["height"] < 844 / 12


@pytest.mark.slow
def test_on_a_phone_a_tapped_cell_keeps_its_arithmetic(visit):
    page = visit("/?example=kucing&row=0", 390, 844, has_touch=True, is_mobile=True)
    box, kucing = cells(page).nth(12).bounding_box(), examples()["kucing"]
    page.touchscreen.tap(box["x"] + 3, box["y"] + 3)
    expect(headline(page)).to_contain_text("“tidur”")
    expect(page.locator(".ae-cell")).to_contain_text(
        f"sum of exp = {plain_trace(kucing)['weights'][2, 0]:.3f}"
    )
    widget(page, "mask").tap()
    masked = plain_trace(kucing, "causal")["weights"]
    expect(page.locator(".ae-cell")).to_contain_text(f"sum of exp = {masked[2, 0]:.3f}")


@pytest.mark.slow
def test_the_keyboard_reaches_the_switch_and_the_heatmap(visit):
    page = visit("/?example=kucing")
    for target, key in (("[data-control=mask] input", "Space"), (".ae-frame", "ArrowDown")):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{target}:focus").count():
                page.keyboard.press(key)
                break
    expect_link(page, mask="causal", row=3)
    expect(page.get_by_role("row", name="0 · kucing 1.00 blocked")).to_be_attached()


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    "link",
    [
        "/?text=a+b+c&mask=causal&fill=0&size=x",
        "/?compare=mask&present=1&hide=1",
        "/learn?lesson=why-mask&part=2&predict=skip",
        "/learn?lesson=variants&predict=skip",
        "/practice?exercise=spot-the-slip",
        "/models",
    ],
)
def test_axe_finds_nothing_serious_in_our_markup(visit, link, scheme):
    page = visit(link, color_scheme=scheme)
    expect(page.locator(".ae-frame svg").first).to_be_visible()
    if "text" in link:
        open_tab(page, "grid")
    results = Axe().run(page, context=".ae-app").response
    serious = [x for x in results["violations"] if x["impact"] in ("serious", "critical")]
    assert [(x["id"], [node["html"] for node in x["nodes"]]) for x in serious] == []


@pytest.mark.slow
def test_in_present_a_field_gives_the_keys_back(visit):
    page = visit("/?example=kucing&present=1&mask=window", 1280, 720)
    tool(page, "More")
    size = widget(page, "size").locator("input")
    box = size.bounding_box()
    size.click(position={"x": box["width"] - 20, "y": box["height"] / 2 - 4})  # its upward arrow
    page.keyboard.press("5")
    expect_link(page, size=3, stage="output")

    size.select_text()
    page.keyboard.type("12\n1")
    expect_link(page, size=12, stage="scores")

    size.fill("4")
    expect(size).not_to_be_focused()
    page.keyboard.press("5")
    expect_link(page, size=4, stage="output")
