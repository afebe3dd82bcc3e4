"""A matrix as a table (CSV, a spreadsheet paste, Markdown, a pandas print) with title, header and labels."""

import re
from dataclasses import replace

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.parsing.cells import ELLIPSES, Grid, Options, Reading, is_word, to_numbers
from attention.parsing.headings import (
    MOST_HEADINGS,
    count_headings,
    marked_header,
    numbers_the_columns,
    with_corner,
)
from attention.parsing.labels import counts_up, take_labels
from attention.parsing.rows import split_rows
from attention.parsing.titles import check_title, is_factor
from attention.parsing.typed_rows import read_typed_rows

FILLER = ' \t,;|"'
RULE = re.compile(r"(?=.*?(?:--|==))[-=\s|:+]++|sep=.", re.IGNORECASE)  # Markdown's ruler, Excel's hint
# The token # and a spreadsheet's #DIV/0! start no note.
NOTE = re.compile(
    r' *+# ++[^\W\d_]{2}|"?(?:notes?|source|catatan|sumber|注|备注|来源) ?: *+[^\W\d]', re.IGNORECASE
)
SERIES_FOOTER = re.compile(r"(?:Name: .{1,80}, )?(?:Length: \d++, )?dtype: \w++ *+")
QUOTED_CELL = re.compile(r'(?<![^\n,;\t])"(?![,;\s])(?:[^"\t]|""){1,500}+"(?![^\n,;\t])')
HOLDS_A_ROW = re.compile(r"[,;] ?[-+.]?\d|\d[,;]")
ENDS_IN_TIMES = re.compile(r"(?:[^\s;|]++ ){0,3}[^\s;|]*[*×·]")
STARTS_WITH_OPERATOR = re.compile(r" *+[*×/÷] ?[\d√][^\s,;|]*+ *+")
TOTALS = {"total", "totals", "sum", "jumlah", "合计", "总计"}


def read_table(text: str, options: Options) -> Reading:
    lines = [line for line in QUOTED_CELL.sub(_on_one_line, text).split("\n") if line.strip(FILLER).strip()]
    options.check_shape(len(lines) // 2 - MOST_HEADINGS, 0)  # room for a ruler under each row
    notes = [line for line in lines if NOTE.match(line)]
    limits.check("characters", sum(map(len, notes)), limits.CHARACTERS)
    for note in notes:
        check_title(note.lstrip("# "), options)
    marked = marked_header(lines, list(filter(RULE.fullmatch, lines)))
    lines = [line for line in lines if not (RULE.fullmatch(line) or NOTE.match(line))]
    if not lines:
        raise InputError("empty")
    _check_for_factors(lines)

    is_saved = text.endswith("\n")  # programs end a table with a new line, and people seldom do
    reading = read_typed_rows(lines, options) or _read_lines(lines, marked, is_saved, options)
    return replace(reading, skipped=reading.skipped + tuple(excerpt(note.strip(FILLER)) for note in notes))


def read_grid(grid: Grid, options: Options) -> Reading:
    """A table whose cells are already split."""
    grid = [row for row in grid if any(row)]
    if not grid:
        raise InputError("empty")
    lines = [" ".join(row) for row in grid]
    start = count_headings(lines, grid, "&")
    return _read_body(lines, grid[start - 1] if start else [], grid[start:], "&", options)


def _read_lines(lines: list[str], marked: str, is_saved: bool, options: Options) -> Reading:
    is_series = len(lines) > 1 and SERIES_FOOTER.fullmatch(lines[-1]) is not None
    if is_series:
        lines = lines[:-1]
    if all(line.count(";") == line.rstrip().endswith(";") for line in lines):  # a semicolon ends each row
        lines = [line.rstrip().removesuffix(";") for line in lines] if " " in lines[0].strip() else lines
    grid, separator = split_rows(lines, options)
    options.check_shape(0, max(map(len, grid)) - MOST_HEADINGS)
    if not any(map(any, grid)) or not any(grid[-1]):
        raise InputError("empty")

    start = count_headings(lines, grid, separator)
    # No header of names was found.
    if not (start and len(grid[start - 1]) == len(grid[start]) and all(grid[start - 1])):
        start += numbers_the_columns(lines[start], grid[start:], marked, is_saved)
    header, body = (grid[start - 1] if start else []), grid[start:]
    if is_series:
        header = ["", "values"]
    elif all(map(_is_named_in_quotes, lines[start:], body)) and len(header) != len(body[0]):
        width = len(body[0])
        header = ["", *header] if len(header) == width - 1 else ["label", *map(str, range(1, width))]
    elif start and (separator == " " or len(header) == len(body[0]) - 1):
        header = with_corner(header, lines[:start], lines, body)
    return _read_body(lines, header, body, separator, options)


def _is_named_in_quotes(line: str, row: list[str]) -> bool:
    """R's write.table quotes the names of its rows, "1" and "2", and leaves the numbers bare."""
    return row[0].isdecimal() and line.startswith(f'"{row[0]}"') and line.count('"') == 2 and len(row) > 1


def _read_body(lines: list[str], header: list[str], body: Grid, separator: str, options: Options) -> Reading:
    titles = lines[: len(lines) - len(body)]
    header, body = _without_empty_edges(header, body)
    _check_titles(titles, header, options)
    _check_rows(lines[len(titles) :], body)
    _check_numbering(body)
    labels, header, body = take_labels(header, body)
    reading = to_numbers(body, options, commas_are_decimal=separator == ";")
    if len(labels) > 2 and labels[-1].lower().rstrip(":") in TOTALS and _ends_with_sums(reading.values):
        raise InputError("total_row", label=labels[-1])
    skipped = tuple(excerpt(line.strip()) for line in titles)
    return replace(reading, labels=labels, skipped=skipped, headings=tuple(header))


def _check_titles(titles: list[str], header: list[str], options: Options) -> None:
    """Check each title for a factor.

    A header is exempt if it numbers the columns, or lists tokens such as * after an empty corner.
    """
    is_free = header[:1] == [""] or (bool(header) and counts_up(header))
    for title in titles[:-1] if is_free else titles:
        if not counts_up(title.split()):  # pandas' column numbers, above the name of its index
            check_title(title, options)


def _check_rows(lines: list[str], body: Grid) -> None:
    """Refuse a line that holds only words, quoting the whole line rather than one cell."""
    for line, row in zip(lines[1:], body[1:], strict=True):
        cells = [cell for cell in row if cell]
        if cells and all(map(is_word, cells)) and ELLIPSES.isdisjoint(cells) and len(body[0]) > 1:
            raise InputError("line_without_numbers", line=excerpt(line.strip(FILLER)))


def _check_numbering(body: Grid) -> None:
    """Refuse rows that start `1.`, `2.`: that is a numbered list, but also how NumPy prints one and two."""
    is_numbered = all(row[0] == f"{i}." for i, row in enumerate(body, 1))
    rest = [cell for row in body for cell in row[1:]]
    if is_numbered and len(body) > 1 and rest and not any(cell.endswith(".") for cell in rest):
        raise InputError("numbered_rows")


def _check_for_factors(lines: list[str]) -> None:
    """Refuse `1.0e+03 *` above the rows, or `/ 2` at either end.

    Each has a number, and could pass for a row.
    """
    above = [line.strip(FILLER) for line in lines[:-1][:MOST_HEADINGS]]
    factors = [line for line in above if ENDS_IN_TIMES.fullmatch(line) and is_factor(line)]
    factors += [line for line in (lines[0], lines[-1]) if STARTS_WITH_OPERATOR.fullmatch(line)]
    if factors:
        raise InputError("factor", text=excerpt(factors[0].strip()))


def _on_one_line(cell: re.Match[str]) -> str:
    """Join a label that a spreadsheet wrapped and quoted.

    Quoted text with numbers stays, as two lone quotation marks may span rows.
    """
    return cell[0] if HOLDS_A_ROW.search(cell[0]) else cell[0].replace("\n", " ")


def _ends_with_sums(values: Floats) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.allclose(values[:-1].sum(axis=0), values[-1], atol=0.011))


def _without_empty_edges(header: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Markdown's outer bars, and a selection wider than the table, leave empty columns at the edges."""
    used = {j for row in body for j, cell in enumerate(row) if cell}
    first, end = min(used), max(used) + 1
    header = header[first:end]
    is_whole = len(header) == end - first and all(header[1:])
    return header if is_whole else [], [row[first:end] or [""] for row in body]
