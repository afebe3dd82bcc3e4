"""CSV that Excel reads as it is meant.

The board writes its own in web/board/csv.js, from tokens escaped here.
"""

import csv
import io
import math
import re
from collections.abc import Iterable

import numpy as np

from attention.base.arrays import Floats

NOT_TEXT = re.compile(r"\s*(?:[-+=@＝＋－＠']|\.?\d|(?:true|false)$)|[\t\r]", re.IGNORECASE)
DIGITS = re.compile("[0-9]{1,15}")  # an id, which a gradebook needs bare; Excel would round a longer one


def as_text(text: str) -> str:
    """Text for a cell. A leading apostrophe stops =1+1 from being run, and 1/2 from becoming a date."""
    return "'" + text if NOT_TEXT.match(text) else text


def spreadsheet(rows: Iterable[Iterable[str | float | Floats]], decimal_comma: bool = False) -> bytes:
    """The rows as a CSV file. Its byte-order mark makes Excel read Chinese correctly."""
    separator, point = (";", ",") if decimal_comma else (",", ".")

    def cell(value: str | float | Floats) -> str:
        if isinstance(value, str):
            return value if DIGITS.fullmatch(value) else as_text(value)
        if isinstance(value, np.ndarray):  # a matrix in one cell, as it may be typed back
            if value.size > 1:
                return "[" + f"{separator} ".join(map(cell, value.squeeze().round(4))) + "]"
            value = round(value.item(), 4)
        if value == -math.inf:
            return "−∞"  # -inf would be taken for a formula
        return f"{value:z.15g}".replace(".", point) if isinstance(value, float) else str(value)

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([map(cell, row) for row in rows])
    return text.getvalue().encode("utf-8-sig")
