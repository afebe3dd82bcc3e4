"""Read a matrix in whatever form it was pasted or saved.

One slow search would hold up every visitor, so each pattern takes time in proportion to the text's length.
benchmarks/parsing.py tries hostile shapes.
"""

import codecs
import re
from dataclasses import replace
from itertools import islice

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.parsing.brackets import has_brackets, read_brackets
from attention.parsing.cells import Options, Reading, plain
from attention.parsing.latex import is_latex, read_latex
from attention.parsing.named import split_remarks, with_remarks
from attention.parsing.prints import A_NUMBER, LISTED_SHAPE, unwrap
from attention.parsing.rows import DECIMAL_COMMA
from attention.parsing.tables import read_table
from attention.parsing.titles import is_transposed

PIECE = re.compile(r"[-+]?[\w.]++|--++|\S|[\n\t]")  # a number, a word or a mark
PIECES_IN_A_CELL = 6  # with its separator, as in np.float64(0.5), or "0,5";
TRUTH_LETTER = re.compile(r"(?<![^\s,;|&\[(])[TF](?![^\s,;|&\])])", re.IGNORECASE)
# Tuples and Mathematica's lists: at the very start, or after a name.
TUPLE = re.compile(
    r"\A\s*+[({][\s({]*+[-+.\d]|(?:^|[:=→>])[ \t]*+\([\s(]{0,80}+[-+.\d][-+.\de/ ]*+,", re.MULTILINE
)
ROUND_TO_SQUARE = str.maketrans("(){}", "[][]")


def parse_matrix(text: str) -> Floats:
    """The matrix in `text`, as 2-D float64. Raises InputError, naming the cause, rather than guess."""
    return read_matrix(text, Options()).values


def read_matrix(text: str, options: Options) -> Reading:
    _check_length(text, options)
    if "\0" in text:
        raise InputError("not_text")
    text = unwrap(plain(text))
    listed = LISTED_SHAPE.search(text)
    return _read_beside_shape(text, listed, options) if listed else _read_unwrapped(text, options)


def _read_beside_shape(text: str, listed: re.Match[str], options: Options) -> Reading:
    """Set `Shape: [3, 2]` aside if it describes the other numbers and cannot be one more row."""
    line, rest = excerpt(listed[0].strip(" ,")), text[: listed.start()] + text[listed.end() :]
    if is_transposed(listed[0]) or not A_NUMBER.search(rest):
        return _read_unwrapped(text, options)
    stated = [int(size) for size in re.findall(r"\d+", listed["sizes"])]
    try:
        as_row = _read_unwrapped(text, options)
    except InputError:
        as_row = None
    if as_row and as_row.labels:
        if stated == [len(as_row.values) - 1, as_row.values.shape[1]]:
            raise InputError("shape_or_row", text=line)
        return as_row
    reading = _read_unwrapped(rest, options)
    rows, columns = reading.values.shape
    if [size for size in stated if size != 1] != [size for size in (rows, columns) if size != 1]:
        raise InputError("shape_differs", text=line, rows=rows, columns=columns)
    return replace(reading, skipped=(*reading.skipped, line))


def _read_unwrapped(text: str, options: Options) -> Reading:
    text, remarks = split_remarks(text)
    return with_remarks(_read_rows(text, options), remarks, options)


def _read_rows(text: str, options: Options) -> Reading:
    if options.answer:
        text = TRUTH_LETTER.sub(lambda letter: "True" if letter[0] in "Tt" else "False", text)
    if is_latex(text):
        return read_latex(text, options)
    if not has_brackets(text) and TUPLE.search(text):
        text = text.translate(ROUND_TO_SQUARE)
    return read_brackets(text, options) if has_brackets(text) else read_table(text, options)


def has_other_reading(text: str, options: Options) -> bool:
    """Could the commas be decimal commas, and would that give another matrix?"""
    if len(text) > 100_000 or not DECIMAL_COMMA.search(text):
        return False
    if has_brackets(text) and not re.search(r"\d[,;]\s++[-\d]", text):  # [[1,0],[0,1]] is plain JSON
        return False
    as_columns, as_decimals = (_attempt(text, replace(options, decimal_comma=x)) for x in (False, True))
    if as_columns is None or as_decimals is None:
        return as_decimals is not None
    if as_columns.headings:  # a header with a name for each column settles it
        return False
    return not np.array_equal(as_columns.values, as_decimals.values, equal_nan=True)


def decode(data: bytes) -> str:
    """Decode UTF-8, or UTF-16 with its byte order mark.

    A few labels are too little text to detect any other encoding.
    """
    limits.check_size(data)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("not_text" if b"\0" in data and not is_wide else "undecodable") from None


def _check_length(text: str, options: Options) -> None:
    """Refuse oversized input by a quick count, before any slower work."""
    limits.check_size(text)
    if options.largest:
        rows, columns = options.largest
        options.check_shape(text.count("\n") // (columns + 4), 0)  # indented JSON gives each number a line
        most = PIECES_IN_A_CELL * (rows + 1) * (columns + 1)
        if len(text) > most and next(islice(PIECE.finditer(text), most, None), None):
            options.check_shape(most, most)


def _attempt(text: str, options: Options) -> Reading | None:
    try:
        return read_matrix(text, options)
    except InputError:
        return None
