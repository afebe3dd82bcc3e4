"""From cells of text to numbers."""

import re
from dataclasses import dataclass, field

import numpy as np

from attention.arrays import Floats
from attention.errors import InputError, excerpt

Grid = list[list[str]]

PLAIN = r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
GROUPED = r"[0-9]{1,3}(?:(?:,[0-9]{3})+\.|(?:\.[0-9]{3})+,)[0-9]+"  # 1,234.5 and 1.234,5
NAMED = {"inf": np.inf, "infinity": np.inf, "∞": np.inf, "nan": np.nan, "true": 1.0, "false": 0.0}
NUMBER = re.compile(rf"[-+]?(?:{PLAIN}(?:/{PLAIN}|%)?|{GROUPED}|{'|'.join(NAMED)})", re.IGNORECASE)
THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class Options:
    decimal_comma: bool = False  # the writer says that 0,5 is one number
    answer: bool = False  # a student's answer may hold NaN, infinities and True or False
    largest: tuple[int, int] | None = None  # rows and columns

    def check_shape(self, rows: int, columns: int) -> None:
        if self.largest and (rows > self.largest[0] or columns > self.largest[1]):
            raise InputError("too_many_numbers", rows=self.largest[0], columns=self.largest[1])


@dataclass(frozen=True, eq=False)
class Reading:
    """The numbers, and what was set aside to reach them, so that a page can echo both."""

    values: Floats
    labels: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # titles and the header
    # How many decimals each cell was written with: 4 for 8.0000, 0 for 8, infinite for an exact 1/3.
    decimals: Floats = field(default_factory=lambda: np.empty((0, 0)))


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def to_numbers(grid: Grid, options: Options, *, commas_are_decimal: bool = False) -> Reading:
    if not grid or not any(grid):
        raise InputError("empty")
    widths = [len(row) for row in grid]
    options.check_shape(len(grid), max(widths))
    for i, row in enumerate(grid):
        for j, cell in enumerate(row):
            if not is_number(cell):
                raise InputError("word" if cell else "empty_cell", row=i, column=j, cell=excerpt(cell))
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    for i, width in enumerate(widths):
        if width != usual:
            raise InputError("ragged", row=i, found=width, expected=usual)

    cells = [cell for row in grid for cell in row]
    _check_marks(cells, commas_are_decimal or options.decimal_comma)
    values = np.array([_value(cell) for cell in cells]).reshape(len(grid), usual)
    if not options.answer and not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        raise InputError("cell_not_finite", row=i, column=j, cell=excerpt(grid[i][j]))
    return Reading(values, decimals=np.reshape([_decimals(cell) for cell in cells], values.shape))


def _check_marks(cells: list[str], commas_are_decimal: bool) -> None:
    """1,234 is a thousand in one country and about one in another. Refuse it unless other cells tell."""
    commas = [cell for cell in cells if _decimal_mark(cell) == ","]
    if not commas:
        return
    points = [cell for cell in cells if _decimal_mark(cell) == "."]
    if points:
        raise InputError("mixed_marks", comma=excerpt(commas[0]), point=excerpt(points[0]))
    if not commas_are_decimal and all(THOUSANDS_OR_DECIMAL.fullmatch(cell) for cell in commas):
        raise InputError("thousands", cell=commas[0])


def _decimal_mark(cell: str) -> str:
    last = max(cell.rfind(","), cell.rfind("."))
    return cell[last] if last >= 0 else ""


def _decimals(cell: str) -> float:
    if "/" in cell or cell.lower().lstrip("+-") in NAMED:
        return np.inf
    digits, _, exponent = cell.lower().removesuffix("%").partition("e")
    mark = _decimal_mark(digits)
    written = len(digits.rpartition(mark)[2]) if mark else 0
    return written - float(exponent or 0) + 2 * cell.endswith("%")


def _value(cell: str) -> float:
    text = cell.lower()
    if (name := text.lstrip("+-")) in NAMED:
        return -NAMED[name] if text[0] == "-" else NAMED[name]
    if "/" in text:
        top, bottom = map(_value, text.split("/"))
        return top / bottom if bottom else np.nan
    if text[-1] == "%":
        return _value(text[:-1]) / 100
    if _decimal_mark(text) == ",":
        return float(text.replace(".", "").replace(",", "."))
    return float(text.replace(",", ""))
