"""Read a matrix in whatever form it was pasted or saved.

One slow search would hold up every visitor. So each pattern takes time in proportion to the text's length,
and those that sweep a whole text use `regex`, which unlike `re` lets other threads run meanwhile.
benchmarks/parsing.py tries hostile shapes.
"""

from dataclasses import replace
from itertools import islice

import chardet
import numpy as np
import regex

from attention import limits
from attention.arrays import Floats
from attention.errors import InputError
from attention.inputs.brackets import has_brackets, read_brackets
from attention.inputs.cells import Options, Reading, plain
from attention.inputs.latex import is_latex, read_latex
from attention.inputs.prints import unwrap
from attention.inputs.rows import DECIMAL_COMMA
from attention.inputs.tables import read_table

PIECE = regex.compile(r"[-+]?[\w.]++|--++|\S|[\n\t]")  # a number, a word or a mark
PIECES_IN_A_CELL = 6  # with its separator, as in np.float64(0.5), or "0,5";
TRUTH_LETTER = regex.compile(r"(?<![^\s,;|&\[(])[TF](?![^\s,;|&\])])", regex.IGNORECASE)
OPENS_ROUND = regex.compile(r"\s*+(?:\([\s(]*+|\{[\s{]*+)[-+.\d]")  # tuples, and Mathematica's lists
TUPLE = regex.compile(r"(?:^|[:=→>])[ \t]*+\([\s(]*+[-+.\d][-+.\de/ ]*+,", regex.MULTILINE)
ROUND_TO_SQUARE = str.maketrans("(){}", "[][]")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]  # what our users' spreadsheets save


def parse_matrix(text: str) -> Floats:
    """The matrix in `text`, as 2-D float64. Raises InputError, naming the cause, rather than guess."""
    return read_matrix(text, Options()).values


def read_matrix(text: str, options: Options) -> Reading:
    _check_length(text, options)
    if "\0" in text:
        raise InputError("not_text")
    text = unwrap(plain(text))
    if options.answer:
        text = TRUTH_LETTER.sub(lambda letter: "True" if letter[0] in "Tt" else "False", text)
    if is_latex(text):
        return read_latex(text, options)
    if not has_brackets(text) and (OPENS_ROUND.match(text) or TUPLE.search(text)):
        text = text.translate(ROUND_TO_SQUARE)
    return read_brackets(text, options) if has_brackets(text) else read_table(text, options)


def has_other_reading(text: str, options: Options) -> bool:
    """Could the commas be decimal commas, and would that give another matrix?"""
    if len(text) > 100_000 or not DECIMAL_COMMA.search(text):
        return False
    if has_brackets(text) and not regex.search(r"\d[,;]\s++[-\d]", text):  # [[1,0],[0,1]] is plain JSON
        return False
    as_columns, as_decimals = (_attempt(text, replace(options, decimal_comma=x)) for x in (False, True))
    if as_columns is None or as_decimals is None:
        return as_decimals is not None
    if as_columns.headings:  # a header with a name for each column settles it
        return False
    return not np.array_equal(as_columns.values, as_decimals.values, equal_nan=True)


def decode(data: bytes) -> str:
    limits.check_size(data)
    encoding = chardet.detect(data, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("not_text")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError("undecodable", encoding=encoding, position=error.start) from None


def _check_length(text: str, options: Options) -> None:
    """Count just far enough to refuse, before any slower work."""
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
