"""A table of people, as a spreadsheet, a form or a course system exports it. Every cell stays text."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.homework.ids import WORD
from attention.homework.workbooks import is_workbook, sheets_of
from attention.parsing.matrices import decode

SEPARATORS = ",;\t|"
MOST_ROWS, MOST_COLUMNS = 10_000, 500
HEADER_WITHIN, LONGEST_HEADER = 20, 6_000  # lines with text, and characters of each that are searched

IsKnown = Callable[[str], object]  # whether a heading is one of those that the table should have
Lines = dict[int, list[str]]  # the rows that hold any text, by their numbers


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts
    cells: Sequence[str]  # at least one for each heading
    spills: bool  # it has more cells than there are headings, so some may stand under the wrong one


def read_table(data: bytes, is_known: IsKnown) -> tuple[list[str], list[Row]]:
    """The header is the row with the most known headings. With none, the header and the rows are empty."""
    lines = read_lines(data, is_known)
    start = header_row(lines, is_known)
    if not start:
        return [], []
    header = lines[start]
    width = _filled_width(header)
    # A printed list repeats its header at the top of each page.
    below = {i: cells for i, cells in lines.items() if i > start and cells != header}
    usual = max([len(header), *(length for length, _ in Counter(map(len, below.values())).most_common(1))])
    rows = []
    for number, cells in below.items():
        spills = any(cells[width:]) or len(cells) > usual
        rows.append(Row(number, cells + [""] * (width - len(cells)), spills))
    return header[:width], rows


def read_lines(data: bytes, is_known: IsKnown) -> Lines:
    if is_workbook(data):
        return _workbook_lines(data, is_known)
    text = decode(data).replace("\0", "")
    separator = separator_in(text, is_known)
    return _lines(_text_rows(text, separator)) if separator else {}


def header_row(lines: Lines, is_known: IsKnown) -> int:
    """Its number, or 0."""
    counts = {number: _known(lines[number], is_known) for number in islice(lines, HEADER_WITHIN)}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else 0


def _known(cells: Sequence[str], is_known: IsKnown) -> int:
    return sum(bool(is_known(cell)) for cell in cells if cell)


def _filled_width(cells: Sequence[str]) -> int:
    return max((i for i, cell in enumerate(cells, 1) if cell), default=0)


def _workbook_lines(data: bytes, is_known: IsKnown) -> Lines:
    """Of the one sheet that has such a table. To take the first of several would drop a class unseen."""
    tables = {}
    for title, rows in sheets_of(data):
        lines = _lines(rows)
        if 0 < header_row(lines, is_known) < max(lines, default=0):
            tables[title] = lines
        if len(tables) > 1:
            first, second = map(excerpt, tables)
            raise InputError("workbook_sheets", first=first, second=second)
    return next(iter(tables.values()), {})


def separator_in(text: str, is_known: IsKnown) -> str:
    """The one that shows the most known headings, or nothing if none shows any."""
    with_text = filter(WORD.search, io.StringIO(text, newline=None))
    opening = [line[:LONGEST_HEADER] for line in islice(with_text, HEADER_WITHIN)]
    candidates = [
        (_known(cells, is_known), len(cells), separator)
        for separator in SEPARATORS
        for cells in csv.reader(opening, delimiter=separator, skipinitialspace=True)
    ]
    most, _, separator = max(candidates, key=lambda x: x[:2], default=(0, 0, ""))
    return separator if most else ""


def _text_rows(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        yield from rows
    except csv.Error as error:
        raise InputError("table_broken", line=rows.line_num, said=excerpt(error, 80)) from None


def _lines(rows: Iterable[Sequence[str]]) -> Lines:
    """Empty rows count toward no limit. The apostrophe that keeps a cell as text is taken off."""
    lines: Lines = {}
    characters = 0
    for number, cells in enumerate(rows, 1):
        text = "".join(cells)
        if not WORD.search(text):
            continue
        if len(lines) == MOST_ROWS:
            raise InputError("table_rows", limit=MOST_ROWS)
        if "".join(cells[MOST_COLUMNS:]).strip():
            raise InputError("table_columns", row=number, limit=MOST_COLUMNS)
        characters += len(text)  # a workbook stores a text once, however many cells repeat it
        if characters > limits.MEGABYTES * 2**20:
            raise InputError("too_large", limit=limits.MEGABYTES)
        lines[number] = [cell.strip().removeprefix("'") for cell in cells[:MOST_COLUMNS]]
    return lines
