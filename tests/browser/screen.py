"""Reading and working the page, as a visitor does."""

import re
from pathlib import Path

from playwright.sync_api import expect


def cells(page):
    return page.locator(".ae-numbers span:not(:empty)")


def labels(page, axis="y"):
    return page.locator(".ae-frame").first.locator(f".{axis}tick text")


def headline(page):
    return page.locator(".ae-headline")


def error(page):
    return page.locator(".ae-error")


def widget(page, key):
    return page.locator(f".st-key-{key}, [data-control={key}]")


def expect_cells(page, numbers):
    expect(cells(page)).to_have_text(written(numbers))


def written(numbers):
    return [f"{x:z.2f}".replace("-", "−") for x in numbers]


def expect_link(page, **parameters):
    for name, value in parameters.items():
        expect(page).to_have_url(re.compile(rf"[?&]{name}={value}(&|$)"))


def press(page, name):
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def flip(page, key):
    page.locator(f".st-key-{key} label, label[data-control={key}]").first.click()


def segment(page, key, name):
    widget(page, key).get_by_role("radio", name=name).click()


def choose(page, key, option):
    widget(page, key).get_by_role("combobox").click()
    page.get_by_role("option", name=option).click()


def enter(page, key, text):
    box = widget(page, key).locator("input, textarea")
    box.fill(text)
    box.blur()


def upload(page, key, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    widget(page, key).locator("input[type=file]").set_input_files(file)


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return Path(started.value.path()).read_bytes()


def click_on(page, target):
    """Plotly's text takes no clicks itself; the frame beneath it does."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def smallest_text(page):
    texts = page.locator(".ae-frame :is(.xtick, .ytick) text, .ae-numbers span")
    return min(texts.evaluate_all("all => all.map(x => parseFloat(getComputedStyle(x).fontSize))"))


def overflow(page):
    """How many pixels the page can scroll, across and down."""
    scroller = """document.querySelector(".ae-present") ?? document.querySelector("[data-testid=stMain]")
        ?? document.documentElement"""
    return page.evaluate(
        f"(x => [x.scrollWidth - x.clientWidth, x.scrollHeight - x.clientHeight])({scroller})"
    )


def switch(page, name):
    return widget(page, name).locator("input")


def terms(page):
    """The breakdown's lines, each as the texts of its cells."""
    texts = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(".ae-terms :is(tbody, tfoot) tr").evaluate_all(texts)


def choose_row(page, row):
    widget(page, "row").locator("select").select_option(index=row)


def share(page, tab):
    press(page, "Share")
    segment(page, "share_tab", tab)
