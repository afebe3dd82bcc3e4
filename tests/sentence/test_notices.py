"""What the shipped examples say to notice, against independent numbers at every setting that shows it.

tests/browser/test_claims.py holds that other masks, fills and offsets show no notice.
"""

import re
from itertools import product

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES, catalogue
from attention.sentence.examples import ORDER, RECORDED, examples
from attention.sentence.settings import own_view
from tests.plain import plain_trace

MASKS, BOTH = ("none", "causal"), (True, False)


def weights(name, mask, scale, pad=True):
    return plain_trace(examples()[name], mask, scale=scale, pad=pad)["weights"]


def quoted(name, lang):
    return re.findall("“(.*?)”", examples()[name].notice[lang])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", ORDER)
def test_a_notice_quotes_no_figure_that_a_switch_changes(name, lang):
    """Those of equal-scores are given for each mask, and the others count a model's heads."""
    figures = re.findall(r"[0-9]+(?:\.[0-9]+)?%?", examples()[name].notice[lang])
    heads = {"real-en": ["72"]}.get(name, ["144"]) if name in RECORDED else []
    assert figures == (["3", "4.5", "6", "6"] if name == "equal-scores" else heads)


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", ["kucing", *RECORDED])
def test_the_word_looks_most_at_the_word_that_is_named(name, lang):
    sentence = examples()[name]
    row = own_view(sentence).row
    for mask, scale in product(MASKS, BOTH):
        top = weights(name, mask, scale)[row].argmax()
        assert quoted(name, lang)[:2] == [sentence.tokens[row].strip(), sentence.tokens[top].strip()]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_twin_says_what_the_other_shows(lang):
    tired, wide = quoted("too-tired", lang), quoted("too-wide", lang)
    assert (tired[2:], wide[2:]) == (["wide", wide[1]], ["tired", tired[1]])


@pytest.mark.parametrize("scale", BOTH)
def test_what_holds_under_one_mask_only(scale):
    def output(name, mask, pad=True):
        return plain_trace(examples()[name], mask, scale=scale, pad=pad)["output"]

    assert output("equal-scores", "causal").ravel() == pytest.approx([3, 4.5, 6])
    assert output("equal-scores", "none").ravel() == pytest.approx([6, 6, 6])
    assert np.array_equal(*weights("the-cat", "none", scale)[[0, 3]])
    assert weights("wo-ai-ni", "none", scale)[2, 3] > 0 == weights("wo-ai-ni", "causal", scale)[2, 3]
    assert not weights("kucing", "causal", scale)[2, 3:].any()
    for mask in MASKS:
        rows_agree = np.allclose(*weights("journey", mask, scale)[1:3], atol=0.01)
        output_moves = not np.allclose(output("padded", mask)[2], output("padded", mask, pad=False)[2])
        assert rows_agree == output_moves == (mask == "none")


@pytest.mark.parametrize(
    ("name", "conditions"),
    [
        ("journey", ("without the mask their rows", "tanpa mask barisnya", "不加掩码时两行")),
        ("padded", ("With the causal mask off", "Saat causal mask mati", "不加因果掩码时")),
        ("the-cat", ("With the mask off", "Tanpa mask", "不加掩码时")),
        ("wo-ai-ni", ("Without the mask", "Tanpa mask", "不加掩码时")),
        ("kucing", ("With the mask on", "Jika mask menyala", "加上掩码时")),
    ],
)
def test_such_a_notice_names_its_mask(name, conditions):
    for lang, condition in zip(LANGUAGES, conditions, strict=True):
        assert condition in examples()[name].notice[lang]


@pytest.mark.parametrize("mask", MASKS)
def test_the_row_of_chased_is_sharper_undivided(mask):
    assert weights("the-cat", mask, False)[2].max() > weights("the-cat", mask, True)[2].max()


@pytest.mark.parametrize(
    ("lang", "condition"), [("en", "nothing to tell"), ("id", "tanpa penanda"), ("zh", "不提供")]
)
def test_the_answer_that_no_output_moves_names_its_setting(lang, condition):
    """It stands under a table in which outputs do move, once something tells the order."""
    assert condition in catalogue(lang)["lesson.order.answer"].partition("{none}")[0]
