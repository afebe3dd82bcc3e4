"""From lines of text to cells: find what separates them."""

import csv
import re

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Grid, Options, is_number

SEPARATORS = ("\t", "|", ";", ",", " ")  # where two explain the text equally well, the earlier wins
DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
DIGITS = frozenset("0123456789")
SPACED_NUMBER = re.compile(r"(?<![\w.])\d++[ \u2009\u202f](?:\d{3}(?!\d)|\d++/\d++)")  # 1 200 and 1 1/2


def split_rows(lines: list[str], options: Options) -> tuple[Grid, str]:
    """The cells, and the separator: the one under which most cells are numbers."""
    sample = [line[:2000] for line in lines if not DIGITS.isdisjoint(line[:2000])][-20:]
    sample = sample or [line[:2000] for line in lines[-20:]]
    grids = {separator: [_split(line, separator, options) for line in sample] for separator in SEPARATORS}
    present = [separator for separator, grid in grids.items() if any(len(row) > 1 for row in grid)]
    shares = {separator: _share_of_numbers(grids[separator]) for separator in (*present, " ")}
    # A space is always a candidate, because in a single column the only other separator may belong to a
    # title. It is ruled out if another separator explains the last row as well, or it would win by splitting
    # a title such as "Table 1".
    last_rows = [list(filter(None, grids[separator][-1])) for separator in present if separator != " "]
    by_spaces = _share_of_numbers(grids[" "][-1:])
    if any(len(row) > 1 and _share_of_numbers([row]) >= by_spaces for row in last_rows):
        del shares[" "]
    separator = max(shares, key=shares.__getitem__)
    if separator == " ":
        _check_spaces(lines)
    return [_split(line, separator, options) for line in lines], separator


def _check_spaces(lines: list[str]) -> None:
    """Refuse a space that may lie inside a number: a thin one, or one beside another separator."""
    for line in lines:
        found = SPACED_NUMBER.search(line)
        if found and ("\t" in line.strip() or ", " in line.lstrip(", ") or " " not in found[0]):
            raise InputError("spaced_number", cell=excerpt(found[0]))


def _share_of_numbers(grid: Grid) -> float:
    cells = [cell for row in grid for cell in row if cell]
    return sum(map(is_number, cells)) / len(cells) if cells else 0


def _split(line: str, separator: str, options: Options) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    if separator == "," and options.decimal_comma:
        # The text holds no NUL, so one can stand in for each comma that does not separate.
        return [cell.replace("\0", ",") for cell in _cells(DECIMAL_COMMA.sub("\0", line), separator)]
    return _cells(line, separator)


def _cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)] if line else []
    if len(line) > csv.field_size_limit():
        raise InputError("too_many_characters", count=len(line), limit=csv.field_size_limit())
    try:
        cells = next(csv.reader([line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # not CSV's quoting, so the marks belong to the text, as when " is a token
        cells = line.split(separator)
    return [cell.strip() for cell in cells]
