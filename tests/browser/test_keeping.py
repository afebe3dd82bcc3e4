"""Nothing typed is lost: to a quick second click, a reload, Back, a restart or blocked storage."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from attention.base import limits
from attention.sentence.sentence import Sentence
from benchmarks.harness import serve
from benchmarks.line import line_to
from tests.browser.screen import (
    HOLDABLE_LINE,
    NO_STORAGE,
    RELEASE,
    back_and_forward,
    choose,
    download,
    expect_cells,
    expect_link,
    field,
    flip,
    grid,
    grid_cell,
    headline,
    labels,
    open_tab,
    paste_cells,
    press,
    settle,
    switch,
    upload,
    widget,
)
from tests.plain import plain_trace
from tests.support import saved_by

slow = pytest.mark.slow
TALL = (1366, 1400)
FULL_STORAGE = """for (let size = 2 ** 22; size >= 1; size /= 2) {
    try { sessionStorage.setItem(`other ${size} ${sessionStorage.length}`, "x".repeat(size)); } catch {}
}"""
RENAME_KUCING = """for (const [key, json] of Object.entries(sessionStorage)) {
    sessionStorage.setItem(key, json.replaceAll("kucing", "gone"));
}"""
# Holds replies back until a reload begins, and says when the page has drawn them.
ANSWER_ONCE_LEAVING = f"""() => {{
    line.held = [];
    addEventListener("beforeunload", () => setTimeout({RELEASE}));
    const screen = document.querySelector(".ae-screen");
    const tell = () => !line.held && screen.ariaBusy === "false" && console.log("answered");
    new MutationObserver(tell).observe(screen, {{ attributeFilter: ["aria-busy"] }});
}}"""
STORED = """() => new Promise((resolve) => {
    indexedDB.open("attention-explorer").onsuccess = ({ target }) => {
        const counting = target.result.transaction("texts").objectStore("texts").count();
        counting.onsuccess = () => resolve(counting.result);
    };
})"""


def random_sentence(tokens, width):
    q, k, v = np.random.default_rng(0).normal(size=(3, tokens, width))
    return Sentence(tuple(f"w{i}" for i in range(tokens)), q, k, v)


def upload_arrays(page, sentence):
    open_tab(page, "weights")
    arrays = {name: getattr(sentence, name) for name in ("q", "k", "v", "tokens")}
    upload(page, "weights.arrays", "head.npz", saved_by(np.savez, **arrays))


def expect_weights(page, sentence):
    expect_cells(page, plain_trace(sentence)["weights"].ravel())


def test_typing_and_at_once_clicking_something_else(visit_by_line):
    page = visit_by_line("/?example=kucing&stage=output", *TALL)
    field(page, "text").fill("one two three")
    press(page, "Own numbers")
    expect(labels(page)).to_have_text(["one", "two", "three"])

    field(page, "text").fill("uno dos")
    choose(page, "language", "Indonesia")
    expect(labels(page)).to_have_text(["uno", "dos"])
    expect_link(page, text=r"uno\+dos", lang="id")

    open_tab(page, "paste")
    boxes = {"paste.q": "[0, 0, 0]", "paste.k": "[1, 2, 3]", "paste.v": "[3, 6, 9]"}
    for name, text in boxes.items():
        field(page, name).fill(text)
    open_tab(page, "grid")
    expect_cells(page, [6, 6, 6])

    grid_cell(page, "v", 1, 1).fill("9.5")
    widget(page, "add.k").click()
    expect_cells(page, [(3 + 9.5 + 9 + 0) / 4] * 4)
    assert [row[1] for row in grid(page, "v")] == ["3", "9.5", "9", "0"]
    open_tab(page, "paste")
    assert json.loads(field(page, "paste.v").input_value()) == [[3], [9.5], [9], [0]]


@slow
def test_the_grid_grows_for_pasted_cells_and_its_headings_sort_nothing(visit_by_line):
    page, block = visit_by_line("/?text=g+f+e+d+c+b+a&vectors=first", *TALL), np.arange(24).reshape(8, 3)
    open_tab(page, "grid")
    paste_cells(grid_cell(page, "v", 0, 1), block)
    settle(page)
    for heading in widget(page, "cell.v").get_by_role("columnheader").all():
        heading.click()
    assert grid(page, "v") == [[x, *map(str, row)] for x, row in zip([*"gfedcba", "t7"], block, strict=True)]


@slow
def test_beside_weights_the_editor_shows_no_older_numbers_and_undo_takes_one_step(visit_by_line):
    page = visit_by_line("/?example=equal-scores&stage=output", *TALL)
    open_tab(page, "grid")
    grid_cell(page, "v", 0, 1).fill("0")
    open_tab(page, "weights")
    upload(page, "weights.arrays", "weights.npy", saved_by(np.save, np.eye(2)))
    open_tab(page, "grid")
    expect_cells(page, [1, 0, 0, 1])
    expect(page.locator("[data-cell]")).to_have_count(0)
    widget(page, "undo").click()
    expect_cells(page, [0, 3, 5])


@slow
@pytest.mark.parametrize("script", ["", NO_STORAGE, FULL_STORAGE], ids=["stored", "blocked", "full"])
def test_a_reload_straight_after_quick_clicks_or_in_the_middle_of_a_word(visit_by_line, script):
    page = visit_by_line("/?example=kucing", first_script=script)
    flip(page, "mask")
    flip(page, "scale")
    page.reload()
    expect(switch(page, "mask")).to_be_checked()
    expect(switch(page, "scale")).not_to_be_checked()
    field(page, "text").fill("half a wo")
    page.reload()
    expect(labels(page)).to_have_text(["half", "a", "wo"])
    expect_link(page, text=r"half\+a\+wo", mask="causal", scale=0)


def test_a_reply_that_comes_while_the_page_reloads_is_not_lost(visit):
    page = visit("/?example=kucing", first_script=HOLDABLE_LINE)
    page.evaluate(ANSWER_ONCE_LEAVING)

    def once_answered(route):
        """The reload has begun, and gets its page only when the old one has drawn the reply."""
        while "answered" not in said:
            page.wait_for_timeout(20)
        route.continue_()

    said = []
    page.on("console", lambda message: said.append(message.text))
    page.route("**/?example=*", once_answered)
    widget(page, "example").locator("select").select_option("the-cat")
    page.reload(wait_until="commit")
    assert "answered" in said
    expect(labels(page).nth(1)).to_have_text("cat")


@slow
def test_a_reload_that_overtakes_a_new_entry_of_the_history_loses_nothing(visit):
    slow_push = """const push = History.prototype.pushState;
    History.prototype.pushState = function (...all) {
        console.log("pushing");
        for (const end = Date.now() + 500; Date.now() < end; );
        push.apply(this, all);
    }"""
    page = visit("/?example=kucing", first_script=slow_push)
    with page.expect_console_message(lambda message: message.text == "pushing"):
        widget(page, "example").locator("select").select_option("the-cat")
    page.reload()
    expect(labels(page).nth(1)).to_have_text("cat")
    back_and_forward(page)
    expect(labels(page).nth(1)).to_have_text("cat")


@slow
@pytest.mark.parametrize("script", ["", NO_STORAGE], ids=["stored", "blocked"])
def test_input_that_no_link_holds_outlasts_back_forward_and_reloads(visit_by_line, script):
    page, sentence = visit_by_line("/?example=kucing", *TALL, first_script=script), random_sentence(12, 64)
    upload_arrays(page, sentence)
    expect_weights(page, sentence)
    page.reload()
    expect_weights(page, sentence)
    page.go_back()
    expect(labels(page).first).to_have_text("kucing")
    page.go_forward()
    expect_weights(page, sentence)


@slow
@pytest.mark.parametrize("round_trip", [0, 0.8])
def test_with_the_server_down_the_file_is_saved_and_edits_wait_for_the_next(visit, round_trip):
    sentence = random_sentence(12, 64)
    with serve() as first, line_to(first.port, 0) as line:
        page, line.round_trip = visit(f"{line.url}/?example=kucing", *TALL), round_trip
        upload_arrays(page, sentence)
        expect_weights(page, sentence)
        first.process.kill()
        expect(page.locator(".ae-status")).to_be_visible()
        flip(page, "scale")
        saved = json.loads(download(page, "Save the sentence file"))
        assert (saved["k"], saved["settings"]["scale"]) == (sentence.k.tolist(), False)
        flip(page, "scale")
        open_tab(page, "grid")
        grid_cell(page, "q", 0, 1).fill("5")
        grid_cell(page, "k", 3, 2).fill("-5")
        page.keyboard.press("Enter")
        sentence.q[0, 0], sentence.k[3, 1] = 5, -5
        with serve(port=first.port):
            expect_weights(page, sentence)


@slow
def test_the_largest_input_outlasts_a_reload_back_and_a_restart(visit):
    sentence = random_sentence(limits.TOKENS, limits.WIDTH)
    table = "\n".join(",".join(map(repr, row)) for row in (sentence.v * 2).tolist())
    oversized = "x" * (limits.MEGABYTES * 2**20 - 100)
    said = f"“w2” looks most at “w{(sentence.k @ sentence.q[2]).argmax()}”"
    with serve() as first:
        page = visit(f"{first.url}/?example=kucing&row=2", *TALL)
        page.set_default_timeout(90_000)
        upload_arrays(page, sentence)
        open_tab(page, "paste")
        upload(page, "paste.v.upload", "v.csv", table.encode())
        open_tab(page, "weights")
        upload(page, "weights.arrays", "bad.npz", oversized.encode())
        settle(page)
        page.reload()
        settle(page)
        page.go_back()
        expect(labels(page).first).to_have_text("kucing")
        page.go_forward()
        settle(page)
        expect(headline(page)).to_contain_text(said)
    with serve(port=first.port):
        open_tab(page, "grid")
        grid_cell(page, "v", 0, 1).fill("7")
        page.keyboard.press("Enter")
        page.wait_for_selector(".ae-screen[aria-busy=true]")
        settle(page)
        expected = sentence.v * 2
        expected[0, 0] = 7
        assert json.loads(download(page, "Save the sentence file"))["v"] == expected.tolist()


@slow
def test_the_browser_keeps_no_long_text_that_nothing_needs(visit):
    page = visit("/?example=kucing", *TALL)
    upload_arrays(page, random_sentence(12, 64))
    open_tab(page, "grid")
    for row in range(5):
        grid_cell(page, "v", row, 1).fill("1")
        page.keyboard.press("Enter")
        settle(page)
    assert page.evaluate(STORED) == 2  # the file, and the numbers as they are now


@slow
def test_a_kept_example_that_has_been_removed_does_not_lock_its_visitor_out(visit):
    page = visit("/?example=kucing")
    page.add_init_script(RENAME_KUCING)
    page.reload()
    expect(labels(page).first).to_have_text("kucing")
