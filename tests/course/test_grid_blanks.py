"""A blank among cells that are pasted into the grid never moves a number to another token."""

import pytest

from tests.visitor import Visitor


@pytest.fixture
def visitor():
    """Four tokens, whose values are 1, 2, 3 and 4."""
    return Visitor(link={"text": "a b c d"}).do("paste.v", "[[1], [2], [3], [4]]")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("lines", "values", "blank_rows"),
    [
        (["10", "20", "", "40"], [10, 20, 3, 40], [2]),
        (["10", "20", "", "40", ""], [10, 20, 3, 40], [2]),
        (["", "20", "30"], [1, 20, 30, 4], [0]),
        (["", "", "30", ""], [1, 2, 30, 4], [0, 1]),
        (["10", "20", "", " ", "", ""], [10, 20, 3, 4], []),
    ],
    ids=["between", "with a last line end", "leading", "above one number", "trailing"],
)
def test_a_blank_in_a_column_keeps_its_place_and_its_number(visitor, lines, values, blank_rows, line_end):
    visitor.do("cell.v.0.1", line_end.join(lines))
    assert visitor.table("v")[:, 0].tolist() == values
    assert visitor["cell.v"]["marked"] == [[row, 1] for row in blank_rows]
    assert bool(visitor.errors) == bool(blank_rows)


def test_the_blank_cell_is_named_and_can_be_filled_in(visitor):
    visitor.do("cell.v.0.1", "10\n20\n\n40\n")
    assert visitor["cell.v"]["rows"][2] == ["c", ""] and "V, row 2" in visitor.errors
    visitor.do("cell.v.2.1", "30")
    assert (visitor.table("v")[:, 0].tolist(), visitor.errors) == ([10, 20, 30, 40], "")


def test_a_blank_among_tokens_keeps_its_token(visitor):
    assert visitor.do("cell.v.0.0", "w\n\ny\nz\n").tokens == ["w", "b", "y", "z"]


def test_empty_lines_between_rows_of_several_cells_are_only_spacing(visitor):
    visitor.do("cell.v.0.1", "\n10\t11\n\n20\t21\n\n")
    assert (visitor.table("v").tolist(), visitor.errors) == ([[10, 11], [20, 21], [3, 0], [4, 0]], "")


def test_a_row_of_blank_cells_keeps_its_place(visitor):
    visitor.do("cell.v.0.1", "10\t11\n\t\n30\t31\n")
    assert visitor.table("v").tolist() == [[10, 11], [2, 0], [30, 31], [4, 0]]
    assert visitor["cell.v"]["marked"] == [[1, 1], [1, 2]]
