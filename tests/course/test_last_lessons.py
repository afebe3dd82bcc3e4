"""What the lessons block and cost say, against PyTorch, published sizes and hand arithmetic."""

import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from attention.base.i18n import LANGUAGES, Translator
from attention.course.lessons import cost
from attention.course.lessons.tiny.grammar import grammar
from attention.course.lessons.tiny.model import cross_entropy
from attention.course.lessons.tiny.predictor import predict, trained
from tests.plain import RULES, plain_softmax
from tests.support import decoded
from tests.visitor import Visitor


def said(link, lang="en"):
    reply = Visitor("learn", link, lang)
    for text in reply.blocks("Text"):
        text["html"] = text["html"].replace("\N{NARROW NO-BREAK SPACE}", "")  # between thousands
    return reply.words()


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_shipped_model_has_learned_its_language(lang):
    language = grammar(lang)
    scores = predict(trained(lang), language.sentences[:, :-1]).scores
    chances = plain_softmax(scores.reshape(-1, len(language.words))).reshape(scores.shape)
    assert cross_entropy(chances, language.sentences[:, 1:]) < 1.02 * language.entropy


@pytest.mark.parametrize("lang", LANGUAGES)
def test_it_leans_on_each_of_its_parts(lang):
    answer = Visitor("learn", "lesson=block&part=2", lang)["answer"]["blocks"][0]["html"]
    whole, *without = map(int, re.findall(r"(\d+)%", answer))
    assert whole >= 98 and len(without) == 3 and max(without) < 30


def test_with_no_path_through_the_block_every_word_is_as_likely():
    words = said("lesson=block&part=2&residual=0&mlp=0")
    assert "equally likely" in words and words.count(f"{1 / len(grammar('en').words):.0%}") == 5


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("animal", [1, 2, 3])
def test_with_attention_off_nothing_after_a_changed_word_moves(lang, animal):
    for attention in (0, 1):
        visitor = Visitor("learn", f"lesson=block&part=3&animal={animal}&attention={attention}", lang)
        [panel] = visitor.blocks("Plots")[0]["panels"]
        at = panel["rows"].index(list(grammar(lang).foods)[animal])
        moved = np.flatnonzero(decoded(panel["values"]).any(axis=1)).tolist()
        assert moved == (list(range(at, 6)) if attention else [at])
        still = Translator(lang)("lesson.block.still", animal=panel["rows"][at], later="0.00")
        assert (still.partition("**")[0].strip() in visitor.words()) != attention


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_board_and_the_temperature_of_root_d_show_the_models_own_row(lang):
    visitor = Visitor("learn", "lesson=block&box=attention", lang)
    weights = decoded(visitor.blocks("Plots")[0]["panels"][0]["values"])
    [link] = [x for x in visitor.blocks("Link") if x["page"] == "explore"]
    assert_allclose(Visitor("explore", link["parameters"], lang).table("weights"), weights, atol=1e-3)
    chart = Visitor("learn", "lesson=block&part=4&temperature=root", lang).blocks("Text")
    lengths = re.findall(r"scaleX\(([\d.e-]+)\)", "".join(x["html"] for x in chart))
    assert_allclose(np.array(lengths[-6:], float), weights[-1], atol=1e-4)


def test_a_tokens_cache_has_its_published_size():
    assert [model.cache(1) for model in cost.MODELS.values()] == [36_864, 524_288, 131_072]
    assert re.search(
        r"\(Llama 3 8B\) 33558528 1.8 × 10¹³ 1 GiB", said("lesson=cost&model=llama3&tokens=8192")
    )


@pytest.mark.parametrize(("n", "window"), [(8, 3), (8, 8), (8, 20), (30, 1)])
def test_the_cells_are_those_that_the_mask_allows(n, window):
    allowed = sum(RULES["window"](i, j, window) for i in range(n) for j in range(n))
    assert cost.ModelSizes("", 1, 1, 1, 1, 1, window).cells(n) == allowed


@pytest.mark.parametrize("n", cost.LENGTHS)
def test_doubling_the_length_about_quadruples_the_work(n):
    words = said(f"lesson=cost&tokens={n}")
    assert f"takes {2 * (2 * n + 1) / (n + 1):.2f} times" in words and f"= {n * n} cells" in words
    assert ("saves nothing" in words, "was trained on at most" in words) == (n <= 4096, n > 1024)


def test_the_maximum_rises_at_one_tile_and_the_last_lands_on_the_plain_softmax():
    steps = [said(f"lesson=cost&part=2&step={step}") for step in range(4)]
    assert ["rises from 1 to 3" in words for words in steps] == [False, False, True, False]
    assert f"exp(1 − 3) = {math.exp(-2):.3f}" in steps[2]
    weights = plain_softmax(cost.SCORES[None])[0]
    [plots] = Visitor("learn", "lesson=cost&part=2&step=3").blocks("Plots")
    assert_allclose(decoded(plots["panels"][0]["values"])[-2:], [weights, weights])
    assert plots["side"].count(f">{weights @ cost.VALUES:.2f}<") == 2
