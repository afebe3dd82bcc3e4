"""Switches, numbers, row and address agree, however fast one clicks and whatever the line does."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

from attention.sentence.examples import examples
from attention.sentence.typed import Typed
from benchmarks.harness import our_query, serve
from benchmarks.line import line_to
from tests.browser.screen import (
    cells,
    choose,
    expect_link,
    flip,
    headline,
    labels,
    open_page,
    press,
    segment,
    switch,
    terms,
    tool,
    widget,
    written,
)
from tests.plain import plain_trace
from tests.support import EN

KUCING = examples()["kucing"]
WATCH_FOR_DIALOG = """new MutationObserver(changes => {
    window.sawDialog ||= changes.some(x => [...x.addedNodes].some(node => node.matches?.(".stDialog")));
}).observe(document.body, { childList: true })"""
FILL_IS = "fill => (new URLSearchParams(location.search).get('fill') ?? '-inf') === fill"
STAGES = ("scores", "scale", "mask", "weights", "output")


def expect_agreement(page, sentence, view):
    expect_link(
        page,
        **{
            name: int(x) if isinstance(x, bool) else x
            for name, x in view.items()
            if name in ("mask", "scale", "stage", "row")
        },
    )
    page.wait_for_function(FILL_IS, arg=view.get("fill", "-inf"))
    expect(switch(page, "mask")).to_be_checked(checked=view["mask"] != "none")
    expect(switch(page, "scale")).to_be_checked(checked=view["scale"])
    expect(widget(page, "stage").locator("input:checked")).to_have_value(view["stage"])
    expect(page.locator(".ae-selected")).to_have_attribute("data-row", str(view["row"]))
    expect(headline(page)).to_contain_text(f"“{sentence.tokens[view['row']]}”")
    trace = plain_trace(sentence, view["mask"], scale=view["scale"], fill=view.get("fill", "-inf"))
    table = trace[view["stage"]]
    shown = table[trace["allowed"] | (table > 0)] if view["stage"] == "weights" else table.ravel()
    expect(cells(page)).to_have_text([x.replace("inf", "∞") for x in written(shown)])


def play(page, rng, view, moves):
    """Fast clicks and keys, with no waiting. `view` keeps count of where they should lead."""
    for _ in range(moves):
        move, times = (
            rng.choice(["mask", "scale", "stage", "row", "m", "s", "variant", "fill"]),
            rng.choice([1, 1, 2, 3]),
        )
        if move in ("mask", "scale"):
            widget(page, move).click(click_count=times)
        elif move in ("m", "s"):
            for _ in range(times):
                page.locator(".ae-frame").press(move)
        elif move == "row":
            step = rng.choice([-1, 1])
            for _ in range(times):
                page.locator(".ae-frame").press("ArrowUp" if step < 0 else "ArrowDown")
            view["row"] = min(max(view["row"] + step * times, 0), 5)
        else:
            value = rng.choice(
                {"stage": STAGES, "variant": ("causal", "window", "block"), "fill": ("-inf", "0")}[move]
            )
            widget(page, move).locator(f"input[value='{value}']").click()
            view |= {move: value, "mask": value} if move == "variant" else {move: value}
        if move in ("mask", "m") and times % 2:
            view["mask"] = view["variant"] if view["mask"] == "none" else "none"
        if move in ("scale", "s") and times % 2:
            view["scale"] = not view["scale"]


def opened(visit, url):
    page = visit(f"{url}/?example=kucing&row=2")
    tool(page, "More")
    return page, {"mask": "none", "variant": "causal", "scale": True, "stage": "weights", "row": 2}


@pytest.mark.parametrize("round_trip", [0, pytest.param(0.8, marks=pytest.mark.slow)])
def test_random_fast_clicks_and_keys_are_never_lost(visit, app, round_trip):
    with line_to(app.port, 0) as line:
        (page, view), rng = opened(visit, line.url), random.Random(round_trip)
        line.round_trip = round_trip
        for _ in range(4):
            play(page, rng, view, 15)
            expect_agreement(page, KUCING, view)


@pytest.mark.slow
def test_random_clicks_before_during_and_after_a_restart(visit):
    rng = random.Random(1)
    with serve() as first:
        page, view = opened(visit, first.url)
        play(page, rng, view, 15)
        expect_agreement(page, KUCING, view)
    play(page, rng, view, 15)
    with serve(port=first.port):
        play(page, rng, view, 15)
        expect_agreement(page, KUCING, view)
        segment(page, "variant", "Prefix")  # nothing so far has brought these numbers
        view["mask"] = "prefix"
        expect_agreement(page, KUCING, view)


@pytest.mark.slow
def test_with_the_line_cut_the_switches_work_and_other_settings_wait(visit):
    forgetful = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}  # as after two minutes
    with serve(env=forgetful) as server, line_to(server.port, 0) as line:
        page, view = opened(visit, line.url)
        page.evaluate(WATCH_FOR_DIALOG)
        line.cut()
        page.wait_for_function("window.sawDialog")
        expect(page.locator(".ae-status")).to_have_text(EN("app.offline"))
        flip(page, "mask")
        expect_agreement(page, KUCING, view | {"mask": "causal"})
        segment(page, "variant", "Sliding window")
        expect(headline(page)).to_contain_text("Working this out")
        expect(cells(page)).to_have_count(0)
        line.connected = True
        expect_agreement(page, KUCING, view | {"mask": "window"})
        expect(page.locator(".ae-status")).to_be_hidden()


def test_a_switch_a_stage_and_a_row_send_nothing_and_add_no_history(visit):
    page = visit(f"/?{our_query(128)}")
    entries = page.evaluate("history.length")
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++; }")
    flip(page, "mask")
    flip(page, "scale")
    segment(page, "stage", "Output")
    tool(page, "Present")
    for key in ("ArrowDown", "ArrowDown", "h", "r", "Escape"):
        page.keyboard.press(key)
    expect_link(page, mask="causal", scale=0, stage="output", row=2, hide=1)
    assert page.evaluate("[window.sent, history.length]") == [0, entries]


@pytest.mark.slow
def test_a_long_sentence_loses_no_key_and_can_be_read_in_full(visit):
    page = visit(f"/?{our_query(200)}&stage=scores")
    page.locator(".ae-frame").focus()
    for _ in range(190):
        page.keyboard.press("ArrowDown")
    expect_link(page, row=190)
    expect(page.locator(".ae-selected")).to_be_in_viewport()
    press(page, "193 others")
    sentence = Typed(" ".join(f"t{i}" for i in range(200)), "untrained", 16).sentence()
    scores = plain_trace(sentence)["scores"][190]
    listed = terms(page)[1:]
    assert [line[0] for line in listed] == [f"t{j}{j}" for j in range(200)]  # each with its position
    assert np.allclose([float(line[2][2:].replace("−", "-")) for line in listed], scores, atol=0.00501)

    segment(page, "stage", "Weights")
    flip(page, "mask")  # at this length the other position has to be fetched
    weights = plain_trace(sentence, "causal")["weights"][190]
    expect(headline(page)).to_contain_text(f"“t{weights.argmax()}” ({weights.max():.0%})")


@pytest.mark.slow
def test_each_page_keeps_its_own_view(visit):
    page = visit("/?example=kucing&row=4")
    flip(page, "scale")
    open_page(page, "models")
    expect_link(page, model="tiny", mask="causal", scale=1)
    expect(switch(page, "mask")).to_be_checked()
    expect(page.locator(".ae-board .ae-legend")).to_contain_text("blocked")
    open_page(page, "explore")
    expect_agreement(page, KUCING, {"mask": "none", "scale": False, "stage": "weights", "row": 4})


@pytest.mark.slow
def test_back_and_forward_step_between_sentences(visit):
    page = visit("/?example=kucing&row=4")
    flip(page, "mask")
    choose(page, "example", "the cat chased")
    expect_link(page, example="the-cat", mask="causal")
    flip(page, "scale")
    expect_link(page, scale=0)
    page.go_back()
    expect_agreement(page, KUCING, {"mask": "causal", "scale": True, "stage": "weights", "row": 4})
    page.go_forward()
    expect(labels(page).first).to_have_text("the")
    expect(switch(page, "scale")).not_to_be_checked()


@pytest.mark.slow
def test_one_back_returns_from_a_lessons_link(visit):
    page = visit("/learn?lesson=padding&predict=skip")
    page.get_by_role("link", name="Open in Explore").click()
    page.locator(".ae-board .ae-frame").press("ArrowDown")
    expect_link(page, row=1)
    page.go_back()
    expect(page.get_by_role("link", name="Open in Explore")).to_be_visible()
    expect_link(page, lesson="padding")
