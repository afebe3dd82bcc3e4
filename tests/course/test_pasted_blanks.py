"""A blank in a pasted answer keeps its place, so that no number moves into another cell."""

import pytest

from attention.base.errors import InputError
from attention.course.practice.cells import entered
from tests.support import EN


@pytest.mark.parametrize(
    ("shape", "cell", "pasted", "expected"),
    [
        ((4, 1), (0, 0), "10\n20\n\n40\n", "10\n20\n\n40"),
        ((4, 1), (2, 0), "10\r\n20\r\n\r\n40\r\n", "10\n20\n\n40"),
        ((4, 1), (0, 0), "\n20\n30\n40", "\n20\n30\n40"),
        ((4, 1), (0, 0), "\n20", "\n20\n\n"),
        ((4, 1), (1, 0), "0,5\n \n1/3", "\n0,5\n\n1/3"),
        ((4, 2), (0, 1), "10\n20\n\n40", "\t10\n\t20\n\t\n\t40"),
        ((3, 2), (0, 0), "1\t2\n\t\n5\t6", "1\t2\n\t\n5\t6"),
        ((2, 2), (0, 0), "1\t\n3\t4", "1\t\n3\t4"),
        ((2, 2), (0, 0), "1\t2\n3\t\n", "1\t2\n3\t"),
        ((1, 4), (0, 0), "\t20\t30", "\t20\t30\t"),
        ((1, 4), (0, 0), "10\t20\t\t40", "10\t20\t\t40"),
    ],
)
def test_blanks_keep_their_places(shape, cell, pasted, expected):
    assert entered("", shape, *cell, pasted) == expected


def test_a_blank_empties_its_cell_but_line_breaks_at_the_end_do_not():
    assert entered("1\n2\n3\n4", (4, 1), 0, 0, "10\n\n30\n\n") == "10\n\n30\n4"


@pytest.mark.parametrize(
    "pasted", ["10\n20\n\n40", "\n10\n20\n40", "\t10\n\t20\n\t40", "Output\n\n10\n20\n40"]
)
def test_blanks_are_spacing_where_the_numbers_fill_the_answer(pasted):
    assert entered("", (3, 1), 0, 0, pasted) == "10\n20\n40"


@pytest.mark.parametrize(
    ("shape", "row", "pasted"),
    [((4, 1), 2, "10\n\n30"), ((4, 1), 0, "Output\n10\n\n30"), ((3, 2), 0, "1 2\n\n5 6")],
)
def test_a_gap_that_cannot_be_kept_is_refused_and_never_closed(shape, row, pasted):
    with pytest.raises(InputError) as refusal:
        entered("", shape, row, 0, pasted)
    assert "has blanks" in refusal.value.message(EN)
