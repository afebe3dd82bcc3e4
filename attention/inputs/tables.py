"""A matrix as a table (CSV, a spreadsheet paste, Markdown, a pandas print) with title, header and labels."""

import re
from dataclasses import replace

import numpy as np

from attention.arrays import Floats
from attention.errors import InputError, excerpt
from attention.inputs.cells import Grid, Options, Reading, is_number, to_numbers
from attention.inputs.rows import split_rows

__all__ = ["Reading", "read_table"]

# A column under one of these headings labels the rows, even where the labels are numbers.
LABEL_HEADINGS = {"", "#", "unnamed: 0", "id", "index", "label", "no", "pos", "position", "row"}
LABEL_HEADINGS |= {"query", "key", "token", "tokens", "word", "nomor", "posisi", "baris", "kata"}
LABEL_HEADINGS |= {"位置", "序号", "编号", "行", "词", "词元", "查询", "键"}
RULE = re.compile(r"[\s|:+]*-{2,}[-\s|:+]*|sep=.|```\w*", re.IGNORECASE)  # Markdown's ruler, Excel's hint
BLANK = re.compile(r'[\s,;|"]*')
COMMENT = re.compile(r" *# +[^\W\d_]{2}")  # not the token #, nor a spreadsheet's #DIV/0!
# A cell of words in quotes, which may hold line breaks. Quotes around the whole text make no such cell.
QUOTED_WORDS = re.compile(r'(?<![^\n,;\t])"(?![-+.,;\d\s])(?:[^"\t]|""){1,500}+"(?=[,;\t]|\n\s*\S)')
BROKEN_NUMBER = re.compile(r"[-+.]?\d|#[A-Z/0]+[!?]$|#N/A$")  # 1O, 2x, #REF!
TOTALS = {"total", "totals", "sum", "jumlah", "合计", "总计"}


def read_table(text: str, options: Options) -> Reading:
    text = QUOTED_WORDS.sub(lambda cell: cell[0].replace("\n", " "), text)
    lines = [
        line
        for line in text.split("\n")
        if not (BLANK.fullmatch(line) or RULE.fullmatch(line) or COMMENT.match(line))
    ]
    if not lines:
        raise InputError("empty")
    if options.largest:
        options.check_shape(len(lines) - 20, 0)  # room for titles
    grid, separator = split_rows(lines, options)
    if options.largest:
        options.check_shape(0, max(map(len, grid)) - 20)

    start = 0
    while start < len(grid) - 1 and _is_heading(grid[start], grid[start + 1 :], separator):
        start += 1
    header, body = (grid[start - 1] if start else []), grid[start:]
    if separator == " " and len(header) == len(body[0]) - 1 and _counts_up([row[0] for row in body]):
        if not lines[start - 1][0].isspace() and len(body) > 1 and len(header) > 1:
            raise InputError("index_or_data", line=excerpt(lines[start - 1]))
        header = ["", *header] if lines[start - 1][0].isspace() else []  # pandas prints no corner
    header, body = _without_empty_edges(header, body)

    labels: tuple[str, ...] = ()
    while min(map(len, body)) > 1 and _is_labels([row[0] for row in body], header):
        labels = tuple(row[0].removeprefix("'") or row[0] for row in body)
        header, body = header[1:], [row[1:] for row in body]
    reading = to_numbers(body, options, commas_are_decimal=separator == ";")
    if len(labels) > 2 and labels[-1].lower().rstrip(":") in TOTALS and _ends_with_sums(reading.values):
        raise InputError("total_row", label=labels[-1])
    return replace(reading, labels=labels, skipped=tuple(excerpt(line.strip()) for line in lines[:start]))


def _is_heading(row: list[str], below: Grid, separator: str) -> bool:
    """Is this line a title or a header? When in doubt it is data, so that a typo is refused, not dropped."""
    cells = [cell for cell in row if cell]
    numbers = [cell for cell in cells if is_number(cell)]
    if not numbers:
        return not all(map(BROKEN_NUMBER.match, cells))
    last = [cell for cell in below[-1] if cell]
    first_column = [next(filter(None, line), "") for line in below]
    labelled = _counts_up(first_column) or _mostly_words(first_column)
    has_corner = cells[0].lower() in LABEL_HEADINGS or not row[0]
    if has_corner and len(below) > 1 and first_column in (cells, cells[1:]):
        return True  # the same tokens along both sides
    if _counts_up(numbers) and labelled:  # pandas numbers the columns
        if cells == numbers and len(cells) == len(last) - 1:
            return separator == " " or not row[0]
        if cells[1:] == numbers and cells[0].lower() in LABEL_HEADINGS:
            return True
    # "Table 2" among rows that are split on spaces
    if separator != " " or is_number(cells[0]) or len(cells) == len(last):
        return False
    return len(cells) - len(numbers) > 1 or is_number(last[0])


def _is_labels(column: list[str], header: list[str]) -> bool:
    return (bool(header) and header[0].lower().rstrip(".") in LABEL_HEADINGS) or _mostly_words(column)


def _mostly_words(column: list[str]) -> bool:
    words = [cell for cell in column if cell and not is_number(cell) and not BROKEN_NUMBER.match(cell)]
    return 2 * len(words) > len(column)


def _ends_with_sums(values: Floats) -> bool:
    return bool(np.allclose(values[:-1].sum(axis=0), values[-1], atol=0.011))


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _without_empty_edges(header: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Markdown's outer bars, and a selection wider than the table, leave empty columns at the edges."""
    used = [j for j in range(max(map(len, body))) if any(j < len(row) and row[j] for row in body)]
    if not used:
        raise InputError("empty")
    first, end = used[0], used[-1] + 1
    header = header[first:end]
    is_whole = len(header) == end - first and all(header[1:])
    return header if is_whole else [], [row[first:end] or [""] for row in body]
