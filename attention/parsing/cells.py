"""From cells of text to numbers. Pastes, files and the grid all read a number here."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt

Grid = list[list[str]]

# Not NFKC normalisation, which would quietly turn 10² into 102.
PLAIN_FORMS = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
PLAIN_FORMS |= {"−": "-", "–": "-", "\u3000": " ", "\xa0": " ", "、": ",", "【": "[", "】": "]", "…": "..."}
PLAIN_FORMS |= {"\ufeff": "", "\u200b": "", "\r\n": "\n", "\r": "\n"}
CHINESE_MARK_AS_LABEL = re.compile(r"^([，、；：？！（）])(?=[,;\t])", re.MULTILINE)

PLAIN = r"(?:[0-9]++(?:[.,][0-9]*+)?|[.,][0-9]++)(?:e[-+]?[0-9]++)?"
ROOT = r"√[0-9]++(?:\.[0-9]++)?"
GROUPED = r"[0-9]{1,3}(?:(?:,[0-9]{3})++\.|(?:\.[0-9]{3})++,)[0-9]++"  # 1,234.5 and 1.234,5
TRUTHS = {"true": 1.0, "false": 0.0}
NAMED = {"inf": np.inf, "infinity": np.inf, "∞": np.inf, "nan": np.nan} | TRUTHS
# 1/2√3 is left out: people mean two different things by it.
NUMBER = re.compile(
    rf"[-+]?(?:{PLAIN}%?|(?:[0-9]*+{ROOT}|{PLAIN})(?:/(?:{ROOT}|{PLAIN}))?|{GROUPED}|{'|'.join(NAMED)})",
    re.IGNORECASE | re.ASCII,
)
LONGEST_NUMBER = 400  # characters; the largest float has 309 digits when it is written out
SPELLED_ROOT = re.compile(r"(?:\b(?:(?:np|math)\.)?sqrt|√)\(([0-9.]{1,20})\)")
# Text that is meant as a number even if it is not one: 1O, ≈0.5, π, log(2), #REF!. It is never taken for a
# word.
NUMBER_LIKE = re.compile(
    r"[-+(~≈<>$€£±×]{0,3}(?:\.?\d|[√∛π¼-¾⅐-⅞]|(?:sqrt|exp|log|ln|sin|cos)[(\d]|e\^|\\[a-z]?frac|\\sqrt)(?!x\w\w>)"
    r"|#[A-Z/0]{1,9}[!?]$|#N/A$"
)
ELLIPSES = {"...", "⋯", "⋮", "⋱"}
THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class Options:
    decimal_comma: bool = False  # the writer says that 0,5 is one number
    answer: bool = False  # a student's answer may hold NaN, infinities, and T and F
    largest: tuple[int, int] | None = None  # rows and columns

    def check_shape(self, rows: int, columns: int) -> None:
        if self.largest and (rows > self.largest[0] or columns > self.largest[1]):
            raise InputError("too_many_numbers", rows=self.largest[0], columns=self.largest[1])


@dataclass(frozen=True, eq=False)
class Reading:
    """The numbers, and what was set aside to reach them, so that a page can echo both."""

    values: Floats
    labels: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # titles, the header and notes
    # How many decimals each cell was written with: 4 for 8.0000, 0 for 8, infinite for an exact 1/3.
    decimals: Floats = field(default_factory=lambda: np.empty((0, 0)))
    headings: tuple[str, ...] = ()  # the columns' names, if a header names each one


def plain(text: str) -> str:
    """One spelling for each sign, digit and line end."""
    pieces = CHINESE_MARK_AS_LABEL.split(text)
    for form, replacement in PLAIN_FORMS.items():
        if form in text:
            pieces[::2] = [piece.replace(form, replacement) for piece in pieces[::2]]
    return SPELLED_ROOT.sub(r"√\1", "".join(pieces))


def is_number(cell: str) -> bool:
    return len(cell) <= LONGEST_NUMBER and NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not NUMBER_LIKE.match(cell)


def read_cell(text: str) -> float:
    """One number, typed by itself."""
    cell = plain(text[: LONGEST_NUMBER + 1]).strip()
    if len(text) > LONGEST_NUMBER or not is_number(cell) or not math.isfinite(_value(cell)):
        raise InputError("not_a_number", cell=excerpt(text)) if cell else InputError("no_number")
    _check_marks([cell], commas_are_decimal=False)
    return _value(cell)


def write_cell(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(value + 0.0).removesuffix(".0")


def to_numbers(grid: Grid, options: Options, *, commas_are_decimal: bool = False) -> Reading:
    if not any(grid):
        raise InputError("empty")
    options.check_shape(len(grid), max(map(len, grid)))
    cells = [cell for row in grid for cell in row]
    if not ELLIPSES.isdisjoint(cells):
        raise InputError("cut_short")
    # True and False belong in a mask. Among other numbers they are words.
    is_mask = all(cell.lower() in TRUTHS or cell in ("0", "1") for cell in cells)
    for i, row in enumerate(grid):
        for j, cell in enumerate(row):
            if not is_number(cell) or (not is_mask and cell.lower() in TRUTHS):
                raise InputError("word" if cell else "empty_cell", row=i, column=j, cell=excerpt(cell))
    _check_widths(grid)
    _check_marks(cells, commas_are_decimal or options.decimal_comma)

    values = np.reshape([_value(cell) for cell in cells], (len(grid), -1))
    if not options.answer and not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        raise InputError("cell_not_finite", row=i, column=j, cell=excerpt(grid[i][j]))
    return Reading(values, decimals=np.reshape([_decimals(cell) for cell in cells], values.shape))


def _check_widths(grid: Grid) -> None:
    counts = Counter(map(len, grid))
    usual = max(counts, key=lambda width: (counts[width], width))
    for i, row in enumerate(grid):
        if len(row) != usual:
            raise InputError("ragged", row=i, found=len(row), expected=usual)


def _check_marks(cells: list[str], commas_are_decimal: bool) -> None:
    """1,234 is a thousand in one country and about one in another. Refuse it unless other cells tell."""
    commas = [cell for cell in cells if "," in cell and _decimal_mark(cell) == ","]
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
    if "/" in cell or "√" in cell or cell.lower().lstrip("+-") in NAMED:
        return np.inf
    digits, _, exponent = cell.lower().removesuffix("%").partition("e")
    mark = _decimal_mark(digits)
    written = len(digits.rpartition(mark)[2]) if mark else 0
    return written - float(exponent or 0) + 2 * cell.endswith("%")


def _value(cell: str) -> float:
    text = cell.lower()
    if text[0] in "+-":
        return -_value(text[1:]) if text[0] == "-" else _value(text[1:])
    if text in NAMED:
        return NAMED[text]
    if "/" in text:
        top, bottom = map(_value, text.split("/"))
        return top / bottom if bottom else np.nan
    if "√" in text:
        factor, radicand = text.split("√")
        return float(factor or 1) * math.sqrt(float(radicand))
    if text[-1] == "%":
        return _value(text[:-1]) / 100
    if _decimal_mark(text) == ",":
        return float(text.replace(".", "").replace(",", "."))
    return float(text.replace(",", ""))
