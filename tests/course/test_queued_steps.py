"""Steps that were made on a screen which the steps before them have put out of date, and ways back."""

import pytest

from attention.base.i18n import LANGUAGES, Translator
from attention.pretrained import store
from tests.support import EN
from tests.visitor import Visitor


@pytest.fixture
def visitor():
    """Four tokens, whose values are 1, 2, 3 and 4."""
    return Visitor(link={"text": "a b c d"}).do("paste.v", "[[1], [2], [3], [4]]")


def values(visitor):
    return dict(zip(visitor.tokens, visitor.table("v")[:, 0], strict=True))


def unplaced(visitor):
    return [line for x in visitor.named("unplaced")[:1] for line in x["blocks"][1]["text"].splitlines()]


def test_a_cell_goes_to_its_place_in_the_sentence_that_was_typed_before_it(visitor):
    visitor.send(["text", "x y z"], ["cell.v.1.1", "9.5"], ["add.k", "1"])
    assert visitor.tokens == ["x", "y", "z", "t3"] and values(visitor)["y"] == 9.5


def test_steps_stay_with_their_tokens_when_one_above_is_removed(visitor):
    visitor.send(["remove.k", "0"], ["cell.v.2.1", "30"], ["remove.k", "1"], ["cell.k.3.0", "last"])
    assert values(visitor) == {"c": 30, "last": 4}


def test_a_step_stays_with_its_token_when_undo_brings_back_one_above(visitor):
    first = visitor.do("remove.k", 0)["cell.v"]["ids"][0]
    visitor.undo().do(f"cell.v.{first}.1", "20")
    assert values(visitor) == {"a": 1, "b": 20, "c": 3, "d": 4}


def test_after_a_removal_the_top_row_on_screen_is_the_top_row_of_the_next_sentence(visitor):
    first = visitor.do("remove.k", 0)["cell.v"]["ids"][0]
    visitor.send(["text", "x y z"], [f"cell.v.{first}.1", "7"])
    assert values(visitor)["x"] == 7


def test_a_token_that_is_removed_twice_takes_no_other_with_it(visitor):
    visitor.send(["remove.k", "1"], ["remove.k", "1"])
    assert (visitor.tokens, visitor.errors) == (["a", "c", "d"], EN("error.token_gone"))


@pytest.mark.parametrize(
    ("earlier", "cell"),
    [
        (["text", "x y"], "cell.v.3.1"),
        (["remove.k", "1"], "cell.v.1.1"),
        (["example", "equal-scores"], "cell.k.0.9"),
        (["weights.table", "[[1, 0], [0, 1]]"], "cell.v.0.1"),
    ],
    ids=["shorter", "removed", "narrower", "weights"],
)
def test_a_cell_that_has_gone_is_refused_with_its_text_and_changes_nothing(visitor, earlier, cell):
    board, undoable = visitor.send(earlier).board, len(visitor.earlier)
    visitor.send([cell, "9.5"], [cell, "<b>1/4"])
    assert unplaced(visitor) == ["9.5", "<b>1/4"]
    assert (visitor.board, len(visitor.earlier)) == (board, undoable)


def test_a_cell_is_not_put_among_constructed_vectors_while_a_model_is_awaited(monkeypatch):
    monkeypatch.setattr(store, "is_ready", lambda name: False)
    visitor = Visitor(link={"text": "a b c d", "model": "distilgpt2"})
    visitor.send(["cell.v.1.1", "9.5"], ["add.k", "1"])
    assert unplaced(visitor) == ["9.5"] and visitor.reply["place"]["model"] == "distilgpt2"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_refusal_outlasts_later_steps_until_it_is_dismissed(lang):
    visitor = Visitor(link={"text": "a b c d"}, lang=lang)
    visitor.send(["text", "x y"], ["cell.v.3.1", "9.5"], ["cell.v.0.1", "1"], ["example", "kucing"])
    assert (unplaced(visitor), visitor.errors) == (["9.5"], Translator(lang)("unplaced.about"))
    assert not unplaced(visitor.do("unplaced"))


def first_cell(visitor):
    return visitor.blocks("Cells")[0]


@pytest.mark.parametrize("exercise", ["shapes", "debug"])
def test_an_answer_to_an_exercise_that_has_gone_is_refused_with_its_text(exercise):
    visitor = Visitor("practice", {"exercise": "average"})
    visitor.send(["exercise", exercise], [first_cell(visitor)["name"] + ".0.1", "0.25"])
    assert unplaced(visitor) == ["0.25"]


def test_an_answer_beyond_the_table_is_refused_with_its_text():
    visitor = Visitor("practice", {"exercise": "average"})
    assert unplaced(visitor.do(first_cell(visitor)["name"] + ".40.1", "0.25")) == ["0.25"]


@pytest.mark.parametrize("way_back", [["follow", "exercise=average"], ["exercise", "average"]])
@pytest.mark.parametrize("variant", ["0", "17"])
def test_each_exercise_comes_back_at_its_own_variant_with_its_cells(variant, way_back):
    visitor = Visitor("practice", {"exercise": "average", "variant": variant})
    visitor.do(first_cell(visitor)["name"] + ".0.1", "0.25")
    visitor.send(["follow", "exercise=shapes"], ["variant", "3"], way_back)
    assert (visitor["variant"]["value"], first_cell(visitor)["rows"][0][1]) == (variant, "0.25")


def test_an_address_without_a_variant_means_variant_0_for_everyone():
    visitor = Visitor("practice", {"exercise": "average", "variant": 17})
    assert visitor.do("link", "exercise=average")["variant"]["value"] == "0"


@pytest.mark.parametrize("between", [[], [["follow", ""]]], ids=["from Practice", "from the course page"])
def test_a_lesson_comes_back_with_its_controls(between):
    visitor = Visitor("learn", "lesson=order&part=2").do("offset", 7)
    assert visitor.send(*between, ["follow", "lesson=order&part=2"]).reply["details"] == {"offset": "7"}
