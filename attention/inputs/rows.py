"""From lines of text to cells: find what separates them."""

import csv
import re

from attention.errors import InputError
from attention.inputs.cells import Grid, Options, is_number

SEPARATORS = ("\t", "|", ";", ",", " ")  # where two explain the text equally well, the earlier wins
DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def split_rows(lines: list[str], options: Options) -> tuple[Grid, str]:
    """The cells, and the separator: the one under which most cells are numbers."""
    sample = [line[:2000] for line in lines if any(c.isdigit() for c in line[:2000])][-20:] or lines[-20:]

    def share_of_numbers(separator: str) -> float:
        rows = [_split(line, separator, options) for line in sample]
        cells = [cell for row in rows for cell in row if cell]
        return sum(map(is_number, cells)) / len(cells) if cells else 0

    present = [s for s in SEPARATORS if any(len(_split(line, s, options)) > 1 for line in sample)]
    separator = max(present, key=share_of_numbers, default=" ")
    # In a single column, the only separator in sight may belong to a title.
    if share_of_numbers(separator) < share_of_numbers(" "):
        separator = " "
    return [_split(line, separator, options) for line in lines], separator


def _split(line: str, separator: str, options: Options) -> list[str]:
    if separator == " ":
        cells = line.split()
    elif separator == "," and options.decimal_comma:
        cells = re.split(r"(?<!\d),|,(?!\d)", line)
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            raise InputError("not_text") from None
    return [_unquote(cell.strip(), separator) for cell in cells]


def _unquote(cell: str, separator: str) -> str:
    if cell == '"' and separator != " ":  # the quotation mark itself, as a token
        return cell
    return cell.removeprefix('"').removesuffix('"').strip() or cell[1:-1]
