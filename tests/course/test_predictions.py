"""Each prediction's right choice, held to the numbers of its own experiment."""

import re
from collections import Counter

import numpy as np
import pytest

from attention.base.i18n import LANGUAGES
from attention.course.lessons import COURSE, cost, heads, learning, modern, order, start, why_scale
from attention.course.lessons.tiny.training import train_pair
from attention.course.lessons.variants import CONVENTIONS
from tests.support import decoded
from tests.visitor import Visitor

PLACES = {str(place): place for place in COURSE}


def opened(stop, lang="en", **controls):
    return Visitor("learn", PLACES[stop].link | controls, lang)


def drawn(stop, panel, **controls):
    panels = [x for plots in opened(stop, **controls).blocks("Plots") for x in plots["panels"]]
    return decoded(panels[panel]["values"])


def said(stop, **controls):
    """The numbers that the answer prints in bold."""
    html = opened(stop, **controls)["answer"]["blocks"][0]["html"]
    return [float(x) for x in re.findall(r"<strong>(?:&[lg]t;)?([\d.]+)", html)]


def trained():
    pair = train_pair("en")
    return (
        pair.unmasked.loss_in_view < pair.masked.loss_in_view
        and pair.masked.grammatical > pair.unmasked.grammatical
    )


def prices():
    outputs = [
        opened("start.1", query=query).blocks("Plots")[0]["panels"][1]["key"][0][0]
        for query in ("2,2", "-2,2")
    ]
    return max(float(re.search(r"\[([\d.]+)", x)[1]) for x in outputs) <= start.DRINK_VALUES[:, 0].max()


def own_row_only():
    x = start.embedded(["adjective", "noun", "verb"])
    return (start.projected(x).q[0, 2] == start.projected(x * [[0], [5], [1]]).q[0, 2]).all()


def only_the_last_two_go_wrong():
    ways = ("replace", "add", "add_large", "float16", "after")
    return [np.allclose(drawn("why-minus-infinity.2", 0, way=x).sum(axis=1), 1) for x in ways] == [
        1,
        1,
        1,
        0,
        0,
    ]


def toward_the_higher_values():
    step = learning.Step(2, 5)
    return ((step.back.scaled[2] < 0) == (learning.V[:, 0] > step.before.output[2])).all()


def other_masks_become_causal():
    return all((drawn("variants.1", i, prefix=1, block=1, window=6) == np.tri(6)).all() for i in range(4))


def rows_stay():
    return np.allclose(drawn("generation.2", 0, step=2)[:3], drawn("generation.2", 0, step=3)[:3])


def only_attention_reads():
    return not drawn("block.3", 0, attention=0)[-1].any() and drawn("block.3", 0)[-1].any()


def moved_rows():
    return drawn("block.3", 0).any(axis=1).tolist() == [False] * 4 + [True] * 2


GPT2 = cost.MODELS["gpt2"]
# How the right choice begins, and what makes it right.
FACTS = {
    "start.1": ("No, never", prices),
    "start.2": ("No: it takes in", lambda: not np.allclose(drawn("start.2", 1)[-1], drawn("start.2", 2)[-1])),
    "start.3": ("Its own row of X", own_row_only),
    "start.4": ("Itself", lambda: drawn("start.4", 1, how="same")[2].argmax() == 2),
    "why-scale.1": (
        "They sharpen",
        lambda: why_scale.sharpness(512, False).top > 2 * why_scale.sharpness(1, False).top,
    ),
    "why-mask.1": ("Every token", lambda: said("why-mask.1")[0] == len(drawn("why-mask.1", 0))),
    "why-mask.2": ("Unmasked: lower loss", trained),
    "learning.1": (
        "At “dog”",
        lambda: drawn("learning.1", 0)[5, 4] < 0.2 and drawn("learning.1", 0, steps=300)[5, 4] > 0.9,
    ),
    "learning.2": ("Those of keys with a value above", toward_the_higher_values),
    "why-minus-infinity.1": (
        "All the way",
        lambda: (
            [drawn("why-minus-infinity.1", 0, fill=x)[0, 1:].any() for x in ("0", "-1", "-5", "-inf")]
            == [1, 1, 1, 0]
        ),
    ),
    "why-minus-infinity.2": ("−1e9 in float16", only_the_last_two_go_wrong),
    "generation.1": (
        "All but the last",
        lambda: said("generation.1")[0] == len(drawn("generation.1", 0)) - 1,
    ),
    "generation.2": ("No", rows_stay),
    "heads.1": ("The same number", lambda: {x.shape for x in (heads.W_Q, heads.W_K, heads.W_V)} == {(4, 4)}),
    "heads.2": (
        "All four",
        lambda: (~np.isclose(drawn("heads.2", 2), drawn("heads.2", 2, off=0))).any(axis=0).all(),
    ),
    "heads.3": (
        "Yes, with no sign",
        lambda: (
            np.triu(drawn("heads.3", 0, code="split"), 1).any()
            and not np.triu(drawn("heads.3", 1, code="split"), 1).any()
        ),
    ),
    "heads.4": (
        "A quarter, and they can",
        lambda: (
            4 * heads.cache_size(heads.sharing(1)) == heads.cache_size(heads.sharing(4))
            and len(set(heads.sharing(1).heads.weights[:, -1].argmax(axis=1))) == 4
        ),
    ),
    "order.1": (
        "No word does",
        lambda: not any(order.moves_when_shuffled("none", x).any() for x in order.SHUFFLES),
    ),
    "order.2": (
        "No, each changes",
        lambda: len(np.unique(drawn("order.2", 2, offset=5) - drawn("order.2", 1))) == 9,
    ),
    "order.3": ("Both stay", lambda: np.allclose(drawn("order.3", 1), drawn("order.3", 2, offset=9))),
    "padding.1": ("Nothing", lambda: not drawn("padding.1", 2, side="left")[0].any()),
    "variants.1": ("Prefix and block at 1", other_masks_become_causal),
    "variants.2": (
        "nn.MultiheadAttention and masked_fill",
        lambda: (
            [code.split()[1][:9] for code, true, *_ in CONVENTIONS if true == "blocks"]
            == ["nn.Multih", "scores.ma"]
        ),
    ),
    "cross.1": ("No, and one would do harm", lambda: said("cross.1")[0] > 50 and said("cross.1")[1] == 0),
    "cross.2": (
        "Only the decoder",
        lambda: (
            [np.triu(drawn("cross.2", 0, place=x), 1).any() for x in ("encoder", "decoder", "cross")]
            == [1, 0, 1]
        ),
    ),
    "block.1": ("Attention", only_attention_reads),
    "block.2": ("None of the three", lambda: said("block.2")[0] > 3 * max(said("block.2")[1:])),
    "block.3": ("That word's row, and the later", moved_rows),
    "block.4": ("It makes them flatter", lambda: said("block.4")[0] > said("block.4")[1]),
    "cost.1": (
        "The work grows about fourfold",
        lambda: round(said("cost.1")[0]) == 4 and GPT2.cache(2048) == 2 * GPT2.cache(1024),
    ),
    "cost.2": ("Rescale", lambda: said("cost.2")[0] < 1),
    "modern.1": ("On the first token", lambda: all(x["sinks"] > 72 / 2 for x in modern.recorded().values())),
    "modern.2": (
        "The second can read",
        lambda: drawn("modern.2", 0)[3:, :3].all() and not drawn("modern.2", 0)[:3, 3:].any(),
    ),
    "modern.3": ("Each makes its own", lambda: not np.allclose(drawn("modern.3", 1), drawn("modern.3", 2))),
    "modern.4": (
        "Flatter",
        lambda: (drawn("modern.4", 1).max(axis=1) < drawn("modern.4", 0).max(axis=1))[1:].all(),
    ),
}


def choices_of(stop, lang="en"):
    [question] = opened(stop, lang).blocks("Prediction")
    return [re.sub("<.*?>", "", choice) for choice, _ in question["choices"]], question["right"]


@pytest.mark.parametrize("stop", PLACES)
def test_the_right_choice_is_what_the_experiment_shows(stop):
    (choices, right), (words, holds) = choices_of(stop), FACTS[stop]
    assert choices[right].startswith(words) and holds()


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_right_choice_is_neither_in_one_place_nor_mostly_the_longest(lang):
    asked = [choices_of(stop, lang) for stop in PLACES]
    assert [len(x) for x, _ in asked] == [len(choices_of(stop)[0]) for stop in PLACES]
    assert all(2 <= len(x) <= 4 for x, _ in asked)
    assert max(Counter(right for _, right in asked).values()) < len(asked) / 2
    assert sum(x[right] == max(x, key=len) for x, right in asked) < len(asked) / 2


@pytest.mark.parametrize("stop", PLACES)
def test_only_an_opening_paragraph_stands_before_the_question(stop):
    kinds = [x["kind"] for x in opened(stop)[f"experiment {stop}"]["blocks"]]
    assert kinds[0] == "Prediction" or kinds[:2] == ["Text", "Prediction"]
