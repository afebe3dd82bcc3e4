"""Reading and working the page, as a visitor does."""

import re
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

# As when a browser is set to block a site's data.
NO_STORAGE = """for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""
# What the server sends waits in `line.held` while that is a list.
HOLDABLE_LINE = """window.line = { held: null };
window.WebSocket = class extends WebSocket {
    constructor(...all) {
        super(...all);
        this.addEventListener("message", (event) => {
            if (!line.held) return;
            event.stopImmediatePropagation();
            line.held.push(() => this.dispatchEvent(new MessageEvent("message", { data: event.data })));
        });
    }
};"""
RELEASE = "() => { const { held } = line; line.held = null; for (const deliver of held) deliver(); }"
SAFARI_ENTER = """input => input.dispatchEvent(
    new KeyboardEvent("keydown", { key: "Enter", keyCode: 229, bubbles: true, cancelable: true }),
)"""


@contextmanager
def replies_held(page):
    """For a page whose first script is HOLDABLE_LINE."""
    page.evaluate("line.held = []")
    yield
    page.evaluate(RELEASE)


def cells(page):
    return page.locator(".ae-numbers span:not(:empty)")


def labels(page, axis="y"):
    return page.locator(".ae-frame").first.locator(f".{axis}tick text")


def headline(page):
    return page.locator(".ae-headline")


def error(page):
    return page.locator(".ae-error:not(:empty)")


def widget(page, key):
    return page.locator(f'[data-control="{key}"]')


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
    page.locator(f'label[data-control="{key}"]').first.click()


def segment(page, key, name):
    widget(page, key).get_by_role("radio", name=name).click()


def choose(page, key, option):
    """The first of a menu's options whose words hold `option`."""
    menu = widget(page, key).locator("select")
    menu.focus()  # as a click does, which sends the field that it leaves
    menu.select_option(menu.locator("option", has_text=option).first.get_attribute("value"))


def field(page, key):
    return widget(page, key).locator("input, textarea")


def enter(page, key, text):
    field(page, key).fill(text)
    field(page, key).blur()


def upload(page, key, name, data):
    """Returns once the page has read the file, which is before any reply."""
    picker = widget(page, key).locator("input[type=file]")
    picker.focus()
    picker.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})
    expect(widget(page, key).locator("[aria-busy=true]")).to_have_count(0)


def settle(page):
    """Wait until all that was entered has been answered."""
    page.wait_for_selector(".ae-screen[aria-busy=false] > *", state="attached")


def open_page(page, name):
    page.locator(f'nav a[href*="/{name.removeprefix("explore")}?"]').click()


def back_and_forward(page):
    """Playwright's Back returns at any new address, even the app's own; Forward would then cancel it."""
    entry = "navigation.currentEntry?.key ?? ''"
    here = page.evaluate(entry)
    page.go_back()
    page.wait_for_function(f"here => ({entry}) !== here", arg=here)
    page.go_forward()
    page.wait_for_function(f"here => ({entry}) === here", arg=here)


def open_tab(page, tab):
    """Of Explore's editor, which this opens too."""
    if widget(page, "editor").get_attribute("aria-expanded") == "false":
        widget(page, "editor").click()
    widget(page, "mode").locator(f"[value={tab}]").click()


def grid_cell(page, name, row, column):
    """Column 0 holds the token."""
    return page.locator(f'[data-cell="cell.{name}.{row}.{column}"]')


def grid(page, name):
    texts = "rows => rows.map(row => [...row.querySelectorAll('input')].map(input => input.value))"
    return widget(page, f"cell.{name}").locator("tbody tr").evaluate_all(texts)


def paste_cells(cell, rows):
    cell.click()
    paste_here(cell.page, rows)


def paste_here(page, rows):
    paste = """(text) => {
        const input = document.activeElement;
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }"""
    page.evaluate(paste, "".join("\t".join(map(str, row)) + "\r\n" for row in rows))


def mouse_down(page, target):
    """Press on `target` at once, as a hand does: Playwright's own click waits for a control to be enabled.

    Gives the element, or None if the page has no such element any more.
    """
    middle = """([element]) => {
        if (!element) return null;
        element.scrollIntoViewIfNeeded();
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    }"""
    hit = """([element], [x, y]) => Boolean(element?.contains(document.elementFromPoint(x, y)))"""
    for _ in range(10):
        point = target.evaluate_all(middle)
        if not point:
            return None
        page.mouse.move(*point)
        page.mouse.down()
        if target.evaluate_all(hit, point):
            return target.element_handle()
        # A reply moved it before the press. Let go where that clicks nothing, and aim again.
        page.mouse.move(0, 0)
        page.mouse.up()
        page.keyboard.press("Escape")
    raise AssertionError(f"Something covers {target}")


def raw_click(page, target):
    target.wait_for()
    assert mouse_down(page, target)
    page.mouse.up()


def type_over(page, text):
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return Path(started.value.path()).read_bytes()


def click_on(page, target):
    """Plotly's text takes no clicks itself; the frame beneath it does.

    A board that changed its size is drawn again a frame later, with new elements: wait for that.
    """
    target.wait_for(state="attached")
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")
    middle = """([element]) => {
        element.scrollIntoViewIfNeeded();
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    }"""
    page.mouse.click(*target.evaluate_all(middle))


def smallest_text(page):
    texts = page.locator(".ae-frame :is(.xtick, .ytick) text, .ae-numbers span")
    return min(texts.evaluate_all("all => all.map(x => parseFloat(getComputedStyle(x).fontSize))"))


def overflow(page):
    """How many pixels the page can scroll, across and down."""
    scroller = 'document.querySelector(".ae-present") ?? document.documentElement'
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
    widget(page, "row").get_by_role("button").nth(row).click()


def tool(page, name):
    """One of the board's tools: More, Compare, Present, Exit, Share or QR code."""
    if not page.get_by_role("button", name=name).count():
        press(page, "More")
    press(page, name)


def share(page, tab):
    tool(page, "Share")
    segment(page, "share_tab", tab)
