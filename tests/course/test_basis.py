"""The board is told what a constructed head goes by, for exactly as long as its numbers are that head's."""

import pytest

from attention.sentence.examples import ORDER
from tests.visitor import Visitor

TEXT = "the dog slept because it was tired"


def basis(visitor):
    return visitor.board["payload"]["basis"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("nearby", "position"),
        ("previous", "position"),
        ("first", "position"),
        ("same", "spelling"),
        ("untrained&d=5&seed=71", "chance"),
    ],
)
def test_a_typed_sentence_and_its_saved_file(head, expected):
    visitor = Visitor(link=f"text={TEXT}&vectors={head}")
    reopened = Visitor().upload("open", "saved.json", visitor.board["file"].encode())
    assert basis(visitor) == basis(reopened) == expected


@pytest.mark.parametrize(("cell", "expected"), [("v.1.1", "position"), ("q.6.1", ""), ("k.0.1", "")])
def test_only_an_edit_of_q_or_k_ends_it(cell, expected):
    assert basis(Visitor(link=f"text={TEXT}").do(f"cell.{cell}", "9")) == expected


def test_no_example_is_taken_for_such_a_head():
    assert {basis(Visitor(link={"example": name})) for name in ORDER} == {""}
