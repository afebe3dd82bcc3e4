"""An answer in cells. It is kept as one text, with tabs and line breaks between them."""

import math
import re
from fractions import Fraction
from textwrap import dedent

import numpy as np

from attention.base.arrays import Shape
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.checking.answers.diagnosis import spelled
from attention.course.exercises.exercise import Exercise, Part
from attention.course.exercises.marking import Verdict, mark
from attention.course.exercises.reading import ANSWER, readings_of, whole_table
from attention.parsing.cells import Grid, Reading, is_number, plain, write_cell
from attention.parsing.matrices import read_matrix

BETWEEN_CELLS = re.compile(r"[\t\r\n]")
MOST_DECIMALS = 17  # that a float can tell apart

Cell = tuple[int, int]


def grid_of(text: str, shape: Shape) -> Grid:
    rows, columns = shape
    lines = (text + "\n" * rows).split("\n", rows)[:rows]
    return [(line + "\t" * columns).split("\t", columns)[:columns] for line in lines]


def entered(text: str, shape: Shape, i: int, j: int, typed: str) -> str:
    """`text` with what was typed or pasted in the cell (i, j). Several numbers spread over the cells."""
    grid, bare = grid_of(text, shape), dedent(typed).strip()
    block = [[bare]]
    if _has_blanks(typed, shape):
        block, i, j = _placed_with_blanks(typed, shape, i, j)
    elif bare and not _number(bare):
        try:
            block, i, j = _placed(bare, shape, i, j)
        except InputError:
            if BETWEEN_CELLS.search(bare):  # anything else can stay in its cell, to be mended there
                raise
    for line, cells in zip(grid[i:], block, strict=False):
        line[j : j + len(cells)] = cells
    return "\n".join(map("\t".join, grid))


def mark_cells(x: Exercise, part: Part, text: str, t: Translator) -> Verdict:
    """Where cells cannot be read, the verdict marks those."""
    shape = part.right.values.shape
    blank, unreadable = unread_cells(text, shape)
    if not blank and not unreadable:
        return mark(x, part, as_table(text, shape), t)
    error = why_unreadable(text, shape, *unreadable[0]) if unreadable else InputError("empty_cells")
    return Verdict("unreadable", (error.message(t),), tuple(unreadable or blank))


def unread_cells(text: str, shape: Shape) -> tuple[list[Cell], list[Cell]]:
    """Those that are blank, and those that hold something other than a number."""
    grid = grid_of(text, shape)
    unread = [(i, j) for i, j in np.ndindex(shape) if not _number(grid[i][j])]
    return [(i, j) for i, j in unread if not grid[i][j]], [(i, j) for i, j in unread if grid[i][j]]


def as_table(text: str, shape: Shape) -> str:
    """The cells as one typed answer, with 0 for any that cannot be read."""
    return str([[_number(cell) or "0" for cell in line] for line in grid_of(text, shape)]).replace("'", "")


def _number(cell: str) -> str:
    """The cell as one number, or nothing. Alone in a cell, a comma can only be a decimal one."""
    number = "/".join(side.strip() for side in plain(cell).split("/"))
    number = number if "." in number else number.replace(",", ".")
    return number if is_number(number) or number.upper() in ("T", "F") else ""


def why_unreadable(text: str, shape: Shape, i: int, j: int) -> InputError:
    """Of the cell (i, j), which is not one number."""
    cell = grid_of(text, shape)[i][j]
    try:
        found = read_matrix(cell, ANSWER).values.shape
    except InputError:
        found = shape
    if found in (shape, (1, 1)):
        return InputError("not_a_number", cell=excerpt(cell))
    return InputError("part_shape", found=spelled(found), wanted=spelled(shape))


def _pasted_cells(typed: str) -> Grid:
    """As a spreadsheet copies them. Blanks at the very end hold no number's place."""
    return [[cell.strip() for cell in line.split("\t")] for line in typed.rstrip().splitlines()]


def _has_blanks(typed: str, shape: Shape) -> bool:
    """Whether blanks hold places in `typed`. They are only spacing where its numbers fill the answer."""
    rows = _pasted_cells(typed)
    if not rows:
        return False
    width = max(map(len, rows))
    has_blank_row = not all(map(any, rows))
    starts_with_blanks = not any(row[0] for row in rows)
    has_blank_cell = any("" in row or len(row) < width for row in rows)
    # Beside labels, a blank cell may be the corner of a header, which the parser understands.
    if not (has_blank_row or starts_with_blanks or (has_blank_cell and _are_bare_numbers(rows, shape))):
        return False
    try:
        return whole_table(dedent(typed).strip(), shape) is None
    except InputError:
        return True


def _are_bare_numbers(rows: Grid, shape: Shape) -> bool:
    """Whether they fit in the answer, and each cell is a number or blank."""
    if len(rows) > shape[0] or max(map(len, rows)) > shape[1]:
        return False
    return all(_number(cell) for row in rows for cell in row if cell)


def _placed_with_blanks(typed: str, shape: Shape, i: int, j: int) -> tuple[Grid, int, int]:
    """The parser skips blank rows, which would move the numbers after them into other cells."""
    rows = _pasted_cells(typed)
    height, width = len(rows), max(map(len, rows))
    top = 0 if (height, width) == shape else i
    left = 0 if width == shape[1] else j
    if not _are_bare_numbers(rows, (shape[0] - top, shape[1] - left)):
        raise InputError("blanks_do_not_fit")
    return [row + [""] * (width - len(row)) for row in rows], top, left


def _placed(typed: str, shape: Shape, i: int, j: int) -> tuple[Grid, int, int]:
    """The cells in `typed`, and where they begin. A whole answer or a whole row may be put in any cell."""
    if table := whole_table(typed, shape):
        return _written(table, shape), 0, 0
    readings = list(readings_of(typed))
    for reading in reversed(readings):  # in a part of the answer, decimal commas are the likelier
        rows, columns = reading.values.shape
        left = 0 if columns == shape[1] else j
        is_meant = columns == shape[1] or BETWEEN_CELLS.search(typed)  # or "0, 5" would spill over
        if is_meant and i + rows <= shape[0] and left + columns <= shape[1]:
            return _written(reading, (rows, columns)), i, left
    raise InputError("part_shape", found=spelled(readings[0].values.shape), wanted=spelled(shape))


def _written(reading: Reading, shape: Shape) -> Grid:
    lines = zip(reading.values.reshape(shape).tolist(), reading.decimals.reshape(shape), strict=True)
    return [list(map(_cell, values, decimals)) for values, decimals in lines]


def _cell(value: float, decimals: float) -> str:
    """With the decimals that it was given, since those help to name a slip."""
    if math.isfinite(value) and 0 <= decimals <= MOST_DECIMALS:
        return f"{value:z.{int(decimals)}f}"
    fraction = Fraction(value).limit_denominator() if abs(value) < 1e5 else None
    return str(fraction) if fraction and float(fraction) == value else write_cell(value)
