"""The cells of an .xlsx workbook, as text."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from attention.base import limits
from attention.base.errors import InputError, excerpt

UNPACKED_MEGABYTES = 100
LAST_ROW = 2**20  # Excel has no more
EXACT_DIGITS = 15  # of a number in Excel


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def sheets_of(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The title and the rows of each sheet that is not hidden.

    The rows come one at a time. pandas would first fill in the whole rectangle up to the farthest cell, and
    one stray cell can make that billions.
    """
    import openpyxl  # slow to load, and neither a CSV file nor a worker needs it

    _checked(data).close()
    with _reading():
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _rows(sheet)


def parts_of(data: bytes) -> Iterator[bytes]:
    """The files inside a workbook or any other zip file, and inside the workbooks and documents in that."""
    room = UNPACKED_MEGABYTES * 2**20
    for outer in _unpacked(data):
        for part in _unpacked(outer) if is_workbook(outer) else [outer]:
            room -= len(part)
            if room < 0:
                raise InputError("workbook_unpacked", limit=UNPACKED_MEGABYTES)
            yield part


def _unpacked(data: bytes) -> Iterator[bytes]:
    with _checked(data) as packed, _reading():
        yield from map(packed.read, packed.infolist())


def _checked(data: bytes) -> zipfile.ZipFile:
    limits.check_size(data)
    with _reading():
        packed = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in packed.infolist()) > UNPACKED_MEGABYTES * 2**20:
        raise InputError("workbook_unpacked", limit=UNPACKED_MEGABYTES)
    return packed


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some exporters state a smaller sheet than they write
    with _reading():
        for values in sheet.iter_rows(max_row=LAST_ROW, values_only=True):
            cells = list(map(_text, values)) if values.count(None) < len(values) else []
            while cells and not cells[-1]:  # a cell with only a border or a colour is none
                cells.pop()
            yield cells


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.date | datetime.time):
        # Excel makes a date of 1/2. With letters in it, that date cannot pass for numbers.
        return value.strftime("%d %b %Y" if isinstance(value, datetime.date) else "%Hh%M")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.{EXACT_DIGITS}G}"  # a longer ID has lost its end, and shows that by its exponent
    return str(value)


@contextmanager
def _reading() -> Iterator[None]:
    """openpyxl warns of styles that it skips, and has no one exception for a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError("workbook_broken", said=excerpt(error, 80)) from None
