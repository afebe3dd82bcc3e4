"""Where a table's titles and header end, and its rows begin."""

import re

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Grid, is_number, is_word
from attention.parsing.labels import LABEL_HEADINGS, MISSING, counts_up, mostly_words
from attention.parsing.titles import SHAPE

MOST_HEADINGS = 20  # lines
LONGEST_ALIGNED = 20_000  # characters in a line of pandas' print


def count_headings(lines: list[str], grid: Grid, separator: str) -> int:
    first_cells = [next(filter(None, row), "") for row in grid]
    for i in range(min(len(grid) - 1, MOST_HEADINGS)):
        aligned = separator == " " and _aligned(lines[i], lines[-1])
        if not _is_heading(grid[i], first_cells[i + 1 :], grid[-1], separator, aligned):
            return i
    return min(len(grid) - 1, MOST_HEADINGS)


def with_corner(header: list[str], headings: list[str], lines: list[str], body: Grid) -> list[str]:
    """The header with a name for each column, or [] if the line is no header.

    pandas and R write no name above the row labels.
    """
    if len(headings) > 1 and len(header) == 1 and _aligned(headings[-2], lines[-1]):  # the index has a name
        return ["", *headings[-2].split()]
    if len(header) == len(body[0]):
        return header
    if len(header) != len(body[0]) - 1 or headings[-1].rstrip().endswith(("=", ":")):
        return []
    index = [row[0] for row in body]
    if _aligned(headings[-1], lines[-1]) or (headings[-1][0].isspace() and counts_up(index)):
        return ["", *header]
    if len(header) == 1 or not all(map(str.isdecimal, index)) or len(set(index)) < len(index):
        return []
    # Nothing lines up, so "d0 d1" may head two columns or be a title above three.
    numbered = counts_up([re.sub(r"^\D*+", "", name) for name in header])
    rest_are_fractions = all("." in cell for row in body for cell in row[1:])
    in_columns = "  " in headings[-1].strip()
    if (
        numbered
        or in_columns
        or (len(body) > 1 and (rest_are_fractions or counts_up(index, (int(index[0][:9]),))))
    ):
        raise InputError("index_or_data", line=excerpt(headings[-1].strip()))
    return []


def marked_header(lines: list[str], rulers: list[str]) -> str:
    """Markdown's header: the line above its one ruler."""
    barred = [line for line in lines if "|" in line]
    return barred[0] if len(barred) > 2 and [line for line in rulers if "|" in line] == [barred[1]] else ""


def numbers_the_columns(line: str, body: Grid, marked: str, is_saved: bool) -> bool:
    """Is this line pandas' header 0,1,2? A matrix may start with the same row, so doubt raises an error."""
    in_doubt = InputError("header_or_row", line=excerpt(line.strip()))
    if line == marked and len(body) > 1:
        if not counts_up(list(filter(None, body[0]))):  # Markdown needs a header, so a row may stand in
            raise in_doubt
        return True
    numbers = list(map(str, range(len(body[0]))))
    if len(body) < 2 or line.replace('"', "").strip() not in (mark.join(numbers) for mark in ",;\t"):
        return False
    cells = [cell for row in body[1:] for cell in row]
    are_floats = not any(cell.lstrip("+-").isdecimal() for cell in cells)
    # Whatever writes 2 as 2.0 would have written a row as 0.0,1.0.
    if are_floats and (len(numbers) > 2 or (len(numbers) == 2 and any(x.endswith(".0") for x in cells))):
        return True
    if are_floats or (is_saved and len(numbers) > 1):
        raise in_doubt
    return False


def _aligned(header: str, row: str) -> bool:
    """Does each name end exactly where a number ends, with the first column left bare, as pandas prints?"""
    if max(len(header), len(row)) > LONGEST_ALIGNED:
        return False
    names, cells = ([word.end() for word in re.finditer(r"\S+", line)] for line in (header, row))
    is_padded = len(names) > 1 or re.match(r" *+\S++(?:  | -)", row) is not None
    return bool(names) and names == cells[1:] and is_padded


def _is_heading(row: list[str], below: list[str], last_row: list[str], separator: str, aligned: bool) -> bool:
    """Is this line a title or a header? When in doubt it is data, so that a typo is refused, not dropped."""
    cells, last = [cell for cell in row if cell], [cell for cell in last_row if cell]
    numbers = [cell for cell in cells if is_number(cell)]
    if not numbers:
        words = list(filter(is_word, cells[1:] or cells))  # the first may be the row's label
        if words and all(map(MISSING.fullmatch, words)) and len(cells) == len(last):
            return cells[0].lower() in LABEL_HEADINGS or (not row[0] and bool(last_row[0]))
        return any(map(is_word, cells)) or SHAPE.fullmatch(" ".join(cells)) is not None
    has_corner = cells[0].lower() in LABEL_HEADINGS or not row[0]
    if has_corner and len(below) > 1 and below in (cells, cells[1:]):
        return True  # the same tokens along both sides
    if aligned and all(map(str.isdecimal, cells)):
        return True
    if counts_up(numbers):  # pandas numbers the columns
        labelled = counts_up(below) or mostly_words(below)
        if cells == numbers and len(cells) == len(last) - 1:
            return (labelled and separator == " ") or _has_empty_corner(row, last_row)
        if cells[1:] == numbers and cells[0].lower() in LABEL_HEADINGS and len(cells) == len(last):
            # Among words, "no" is a word and not "number".
            return cells[0].lower() != "no" or not mostly_words(below)
        if cells[:-1] == numbers and cells[-1].lower() in LABEL_HEADINGS and is_word(last[-1]):
            return len(numbers) > 1
    # "Table 2" above rows that are split on spaces is a title, but "New York 1 2" ends in numbers, so it is a
    # row.
    if separator != " " or is_number(cells[0]):
        return False
    width = sum(map(is_number, last))
    if width > 1 and len(cells) > width and all(map(is_number, cells[-width:])):
        return False
    if len(cells) == len(last):
        return len(cells) - len(numbers) > 1 and width == len(last)
    return len(cells) - len(numbers) > 1 or is_number(last[0])


def _has_empty_corner(row: list[str], last_row: list[str]) -> bool:
    """Is the header's cell above the first column empty?"""
    first = next(j for j, cell in enumerate(last_row) if cell)
    return first < len(row) and not row[first] and len(row) > first + 1
