"""One draft behind the sentence field, the grid, the paste boxes and a file: nothing typed is lost."""

import json
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from attention import parse_matrix
from attention.base import limits
from tests.support import DATA, HOSTILE
from tests.visitor import Visitor, upload

SAVED = (DATA / "saved" / "format-1.json").read_bytes()  # two queries and three keys


@pytest.fixture
def visitor():
    return Visitor(link="example=equal-scores")  # V is 3, 6, 9


def paste(visitor, **texts):
    visitor.send(*([f"paste.{name}", text] for name, text in texts.items()))


def shown(visitor, name):
    return visitor[f"cell.{name}"]["rows"]


def values(visitor, name="v"):
    return visitor.table(name).ravel().tolist()


def test_a_grid_edit_outlasts_later_pastes_and_tokens(visitor):
    paste(visitor, q="[1, 2, 3]", k="[4, 5, 6]", v="[7, 8, 9]")
    visitor.do("cell.q.0.1", "7")
    paste(visitor, v="[0, 0, 1]", tokens="x y z")
    assert (values(visitor, "q"), visitor.tokens) == ([7, 2, 3], ["x", "y", "z"])
    assert parse_matrix(visitor["paste.q"]["value"]).ravel().tolist() == [7, 2, 3]


def test_an_upload_shows_in_its_box_and_overrides_nothing(visitor):
    visitor.upload("paste.v.upload", "matrix.csv", b"a,1\r\nb,2\r\nc,3\r\n")
    assert visitor["paste.v"]["value"] == "a,1\nb,2\nc,3\n"
    visitor.do("cell.v.1.1", "5").do("cell.k.0.0", "first")
    paste(visitor, q="[1, 1, 1]")
    assert (values(visitor), visitor.tokens) == ([1, 5, 3], ["first", "b", "c"])


def test_an_uploaded_matrix_stays_in_view_until_it_is_cleared(visitor):
    visitor.upload("paste.v.upload", "v.csv", "词元;值\r\n注意力;2\r\n喜欢;4,5\r\n猫;1\r\n".encode("utf-16"))
    visitor.do("mode", "grid").do("mode", "paste")
    assert (values(visitor), visitor.tokens) == ([2, 4.5, 1], ["注意力", "喜欢", "猫"])
    assert "From v.csv" in visitor.words() and "喜欢;4,5" in visitor["paste.v"]["value"]
    _, clear = visitor.named("paste.v")
    visitor.do(clear["name"], clear["value"])
    assert visitor["paste.v"]["value"] == "" and "v.csv" not in visitor.words()


def test_a_refused_upload_keeps_the_text_in_the_box(visitor):
    paste(visitor, v="[1, 2, 6]")
    visitor.upload("paste.v.upload", "matrix.csv", b"PK\x03\x04" + bytes(range(256)))
    assert "CSV" in visitor.errors
    assert (visitor["paste.v"]["value"], values(visitor)) == ("[1, 2, 6]", [1, 2, 6])


def test_pasting_echoes_and_offers_decimal_commas(visitor):
    paste(visitor, v="0,5\n1,5\n4,0")
    assert "Read as 3 × 2" in visitor.words() and "could be decimal commas" in visitor.words("ae-warning")
    assert values(visitor.do("paste.v.comma", "1")) == [0.5, 1.5, 4]
    paste(visitor, v="0,1\n2.0,2\n4,4\n6,6")
    assert "header such as 0,1" in visitor.errors and values(visitor) == [0.5, 1.5, 4]


def test_another_head_says_that_it_replaced_edits_and_offers_them_back(visitor):
    visitor.do("text", "a b c").do("vectors", "same")
    assert not visitor.named("restore")
    visitor.do("cell.v.0.1", "99")
    assert visitor["vectors"]["value"] == ""
    visitor.do("vectors", "first")
    assert visitor.named("restore") and values(visitor)[0] != 99
    visitor.do("restore").do("restore")  # a double click
    assert (values(visitor)[0], shown(visitor, "v")[0][1]) == (99, "99")
    assert values(visitor.undo())[0] != 99 and values(visitor.undo())[0] == 99


def test_one_bad_cell_holds_back_no_other(visitor):
    visitor.do("cell.v.0.1", "").do("cell.v.1.1", "2,25").do("cell.v.2.1", "1/2")
    assert values(visitor) == [3, 2.25, 0.5] and visitor["cell.v"]["marked"] == [[0, 1]]
    assert [row[1] for row in shown(visitor, "v")] == ["", "2,25", "1/2"]
    assert "V, row 0 (t0), column 0 keeps its last number" in visitor.errors


def test_pasted_cells_are_read_as_typed_ones(visitor):
    assert values(visitor.do("cell.v.0.1", "2,25\r\n1.234,5\r\n−3\r\n")) == [2.25, 1234.5, -3]


def test_the_grid_grows_for_pasted_cells():
    visitor, block = Visitor(link="text=a+b+c+d+e+f+g&vectors=first"), np.arange(24).reshape(8, 3)
    old_keys = visitor.table("k")
    visitor.do("cell.q.0.1", "\n".join("\t".join(map(str, row)) for row in block))
    assert_array_equal(visitor.table("q"), block)
    assert_array_equal(visitor.table("k"), np.pad(old_keys, [(0, 1), (0, 1)]))
    assert visitor.tokens == [*"abcdefg", "t7"] and visitor.table("v").shape == (8, 2)


@pytest.mark.parametrize(
    ("block", "said"),
    [("1\n" * 513, "the limit is 512"), ("1\t" * 257 + "1", "the limit is 256"), ("\t" * 10**6, "too large")],
    ids=["long", "wide", "huge"],
)
def test_pasted_cells_past_a_limit_change_nothing(visitor, block, said):
    visitor.do("cell.v.0.1", block)
    assert said in visitor.errors and values(visitor) == [3, 6, 9]


def test_refused_cells_cannot_outgrow_a_request(visitor):
    visitor.send(*([f"cell.v.0.{column}", "x\n" * 100] for column in range(1, 30)))
    assert visitor.do("example", "kucing").do("restore").errors


def test_a_number_that_overflows_stays_in_its_cell_until_it_fits(visitor):
    visitor.do("cell.v.0.1", "1/2").do("cell.q.0.1", "1e300").do("cell.k.0.1", "1e300")
    assert "overflow" in visitor.errors and shown(visitor, "k")[0][1] == "1e300"
    assert (values(visitor, "k")[0], visitor["cell.k"]["marked"], visitor["cell.v"]["marked"]) == (
        0,
        [[0, 1]],
        [],
    )
    assert values(visitor.do("cell.q.0.1", "1"), "k")[0] == 1e300 and not visitor.errors


def test_tokens_are_renamed_added_and_removed_in_all_three_tables(visitor):
    visitor.do("cell.q.0.0", "a").do("cell.k.1.0", "b").do("cell.v.2.0", "c").do("cell.v.2.1", "oops")
    visitor.do("add.k").do("remove.k", 0)
    assert shown(visitor, "v") == [["b", "6"], ["c", "oops"], ["t3", "0"]]
    assert [row[0] for row in shown(visitor, "q")] == ["b", "c", "t3"]


def test_a_large_grid_shows_a_part_whose_cells_keep_their_places():
    visitor = Visitor(link={"text": " ".join(f"w{i}" for i in range(40))})
    visitor.send(["first_row", "8"], ["first_column", "16"], ["cell.k.39.32", "7"])
    assert (visitor["cell.k"]["corner"], visitor["cell.v"]["corner"]) == ([8, 16], [8, 0])
    assert shown(visitor, "k")[-1][::16] == ["w39", "7"] and visitor.table("k")[39, 31] == 7


def test_queries_of_their_own_change_apart_from_the_keys(visitor):
    visitor.upload("open", "saved.json", SAVED).do("cell.q.0.0", "it").do("add.q").do("remove.k", 0)
    paste(visitor, v="[1, 2]")
    assert visitor.board["payload"]["queries"]["labels"] == ["it", "cat", "q2"]
    assert visitor.tokens == ["猫", "=1+1"]


def test_a_new_size_waits_for_all_three_matrices(visitor):
    paste(visitor, q="[1, 2]", k="[3, 4]")
    assert "2 rows" in visitor.errors and values(visitor) == [3, 6, 9]
    visitor.do("example", "kucing")
    paste(visitor, v="[5, 6]")
    assert (values(visitor, "q"), values(visitor), visitor.errors) == ([1, 2], [5, 6], "")


def test_a_refused_sentence_stays_in_its_field_while_the_grid_is_used(visitor):
    visitor.do("text", "a " * 513).do("cell.k.0.0", "first")
    assert visitor["text"]["value"] == "a " * 513 and "the limit is 512" in visitor.errors


def test_looking_through_examples_leaves_own_work_one_step_away(visitor):
    visitor.do("cell.v.0.1", "99").send(*[["example", name] for name in ["kucing", "journey"] * 50])
    assert values(visitor.do("restore")) == [99, 6, 9]


def test_a_saved_file_opens_on_its_view_and_a_bad_one_changes_nothing(visitor):
    visitor.upload("open", "old.json", SAVED)
    assert (visitor.state["mask"], visitor.state["row"]) == (
        "window",
        "1",
    ) and "Opened old.json" in visitor.words()
    for data, said in ((SAVED.replace(b'"format": 1', b'"format": 9'), "format 9, newer"), (b"{", "JSON")):
        assert said in visitor.upload("open", "new.json", data).errors
        assert visitor.tokens == ["<pad>", "猫", "=1+1"]
    assert "10 MB" in visitor.upload("open", "large.json", bytes(11 * 2**20)).errors


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_stays_text(visitor, text):
    visitor.upload("paste.k.upload", text, b"1\n2\n3").do("paste.q", f"1\t2\n3\t{text}\n5\t6")
    assert f"From {text[:40]}" in visitor.words()
    assert not any(tag in block["html"] for block in visitor.blocks("Text") for tag in ("<img", "<s>", "<b>"))


@pytest.mark.slow
def test_the_largest_sentence_can_be_edited_and_set_aside(visitor):
    numbers = np.random.default_rng(0).normal(size=(limits.TOKENS, limits.WIDTH)) * 1e-100  # at their longest
    content = {"format": 1, "tokens": ["w"] * limits.TOKENS} | dict.fromkeys("qkv", numbers.tolist())
    visitor.upload("open", "large.json", json.dumps(content).encode()).do("cell.v.511.256", "7")
    visitor.do("example", "kucing").do("restore")
    assert visitor.table("v")[-1, -1] == 7 and not visitor.errors


def any_step(visitor, rng):
    name = rng.choice("qkv")
    rows, columns = visitor.table(name).shape
    cells = [[rng.randint(10, 99) for _ in range(columns)] for _ in range(rows + (rng.random() < 0.1))]
    labelled = "\n".join(f"w{rng.randrange(99)} " + " ".join(map(str, row)) for row in cells)
    ids = visitor[f"cell.{name}"]["ids"]
    cell = f"cell.{name}.{rng.choice(ids)}.{rng.randrange(min(columns, 16) + 1)}"
    return rng.choice(
        [
            *[[cell, rng.choice(["7", "1/4", "", "x", "1e300", "1e300", "1\t2\n3\tx"])]] * 3,
            [f"paste.{name}", rng.choice([str(cells), labelled, "", "oops"])],
            [rng.choice(["paste.tokens", "paste.queries"]), rng.choice(["", "x y z", "p q"])],
            [rng.choice(["add.k", "add.q", "restore", "apply"]), "1"],
            [rng.choice(["remove.k", "remove.q"]), str(rng.choice(ids))],
            ["text", rng.choice(["a b c", "one two", "", "a" * 10_001])],
            ["open", upload("saved.json", rng.choice([SAVED, b"{"]))],
            ["example", "equal-scores"],
        ]
    )


@pytest.mark.parametrize("steps", [80, pytest.param(900, marks=pytest.mark.slow)])
def test_the_views_agree_after_any_steps(visitor, steps):
    rng = random.Random(steps)
    for _ in range(steps):
        if visitor.earlier and rng.random() < 0.1:
            visitor.undo()
        visitor.send(any_step(visitor, rng))
        for name in "qkv":
            matrix, text = visitor.table(name), visitor[f"paste.{name}"]["value"]
            if text and f"waiting.{name}" not in visitor.state:
                assert_array_equal(parse_matrix(text).ravel(), matrix.ravel())
            for i, row in enumerate(shown(visitor, name)):
                for j, cell in enumerate(row[1:], 1):
                    is_marked = [i, j] in visitor[f"cell.{name}"]["marked"]
                    assert is_marked or parse_matrix(cell).item() == matrix[i, j - 1]
