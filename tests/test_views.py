"""Figures and words show the numbers that `attend` gave, and keep users' text as text."""

import html
import re
from dataclasses import replace
from itertools import product

import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from attention.board.board import board
from attention.board.charts import line_chart
from attention.board.poster import poster
from attention.exports import qr
from attention.i18n import LANGUAGES, Translator
from attention.inputs.examples import examples
from attention.inputs.heads import Typed
from attention.settings import COMPARISONS, FILLS, STAGES, Settings, View
from tests.support import EN, HOSTILE, decoded, worked

KUCING, EQUAL = examples()["kucing"], examples()["equal-scores"]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def z(panel):
    return decoded(panel["figure"]["data"][0]["z"])


@pytest.mark.parametrize(("stage", "compare"), list(zip(STAGES, COMPARISONS, strict=True)))
def test_figures_are_valid_plotly(stage, compare):
    for lang, fill in zip(LANGUAGES, FILLS, strict=True):
        view, t = View(mask="causal", fill=fill, stage=stage, compare=compare), Translator(lang)
        figures = [panel["figure"] for panel in board(examples()["padded"], view, t)["panels"]]
        assert len(figures) == 1 + (compare != "off")
        for figure in (*figures, poster(KUCING, view, t)):
            assert go.Figure(figure).data[0].type == "heatmap"


def test_a_line_chart_is_valid_plotly():
    chart = line_chart("y", "x", [1, 2], {"a": [3, 4]}, marker=1, floor=("b", 2), log_x=True)
    assert go.Figure(chart["figure"]).data[0].y == (3, 4)


def test_the_first_screen_of_kucing():
    shown = board(KUCING, View(row=2), EN)
    assert_allclose(z(shown["panels"][0]), worked("kucing")["weights"], atol=0.005)
    assert "“tidur” looks most at “kucing” (35%)" in words(shown["side"])


def test_a_blocked_cell_has_no_colour_unless_it_leaks():
    clean, leaky = (board(EQUAL, View(mask="causal", fill=fill), EN) for fill in ("-inf", "0"))
    assert_array_equal(np.isnan(z(clean["panels"][0])), ~np.tri(3, dtype=bool))
    assert_allclose(z(leaky["panels"][0]), 1 / 3)
    assert "should be blocked" in leaky["panels"][0]["legend"]
    assert "67% of this row's weight leaks" in words(leaky["side"])


def test_minus_a_billion_does_not_flatten_the_colours():
    colours = board(KUCING, View(mask="causal", fill="-1e9", stage="mask"), EN)["panels"][0]["figure"][
        "data"
    ][0]
    assert colours["zmax"] < 10 and np.nanmin(decoded(colours["z"])) > -10


def test_a_comparison_has_one_colour_scale():
    shown = board(EQUAL, View(stage="output", compare="mask"), EN)
    assert len({panel["figure"]["data"][0]["zmax"] for panel in shown["panels"]}) == 1
    assert [z(panel).ravel().tolist() for panel in shown["panels"]] == [[6, 6, 6], [3, 4.5, 6]]
    assert "differ: 2 of 3" in shown["side"]


def test_a_long_row_keeps_a_remainder_that_adds_up():
    sentence = Typed(" ".join(f"w{i}" for i in range(100)), "untrained").sentence()
    side = board(sentence, View(row=50), EN)["side"]
    lines = [re.findall(r"−?\d+\.\d\d", words(line)) for line in side.split("<tr")[2:]]
    *terms, total = (
        [float(x.replace("−", "-")) for x in (xs[0], *xs[1:][-2:])] for xs in lines[:-1] + lines[-1:]
    )
    assert len(terms) == 8 and "93 others" in side
    assert_allclose(np.sum(terms, axis=0), total, atol=9 * 0.005)
    powers = np.exp(sentence.k @ sentence.q[50] / np.sqrt(8))
    assert_allclose(total, [1, *(powers @ sentence.v / powers.sum())], atol=0.005)


@pytest.mark.parametrize(
    ("name", "view", "said"),
    [
        ("kucing", View(row=2, scale=False), "35% → 44%"),
        ("kucing", View(mask="causal", scale=False), "only one key"),
        ("equal-scores", View(scale=False), "d = 1"),
    ],
)
def test_the_breakdown_says_what_the_last_switch_did(name, view, said):
    assert said in words(board(examples()[name], view, EN, before=Settings(view.mask))["side"])


def test_an_empty_row_is_explained():
    shown = board(Typed("<pad> a").sentence(), View(mask="causal"), EN)
    assert "no key that it may look at" in shown["side"] and "NaN" in shown["head"]


def test_the_formula_follows_the_switches():
    heads = [
        board(KUCING, View(mask, scale=on), EN)["head"] for mask, on in product(("none", "causal"), (0, 1))
    ]
    expected = ["softmax(QKᵀ)", "softmax(QKᵀ/√d)", "softmax(QKᵀ + M)", "softmax(QKᵀ/√d + M)"]
    assert all(formula in head for formula, head in zip(expected, heads, strict=True))


def test_hidden_answers_are_not_sent():
    shown = board(EQUAL, View(mask="causal", row=1, stage="output", hide=True), EN, revealed={0})
    assert_array_equal(z(shown["panels"][0]).ravel(), [3, np.nan, np.nan])
    assert "4.5" not in shown["side"] + shown["panels"][0]["table"]


@pytest.mark.parametrize("token", HOSTILE)
def test_a_token_stays_text(token):
    sentence = replace(EQUAL, tokens=(token, "a", "b"), notice={"en": token})
    for view in (View(), View(compare="mask"), View(hide=True)):
        shown = board(sentence, view, EN)
        panel = shown["panels"][0]
        for markup in (shown["side"], shown["foot"], panel["table"]):
            assert token[:24] in words(markup)
        tick = panel["figure"]["layout"]["xaxis"]["ticktext"][0]
        assert html.unescape(tick).startswith(token[:24]) and not set(tick) & set("<>$")


def test_local_addresses_are_recognised():
    local = ("localhost", "app.localhost", "127.0.0.1", "127.1.2.3", "0.0.0.0", "[::1]")
    assert all(qr.is_local(f"http://{host}:8501/") for host in local)
    assert not any(qr.is_local(f"http://{host}/") for host in ("192.168.1.5", "example.test"))
