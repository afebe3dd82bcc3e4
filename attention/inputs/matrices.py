"""Read a matrix in whatever form it was pasted or saved."""

import re
from dataclasses import replace
from itertools import islice

import chardet
import numpy as np

from attention import limits
from attention.arrays import Floats
from attention.errors import InputError
from attention.inputs.brackets import has_brackets, read_brackets
from attention.inputs.cells import Options
from attention.inputs.rows import DECIMAL_COMMA
from attention.inputs.tables import Reading, read_table

# Not NFKC normalisation, which would quietly turn 10² into 102.
PLAIN_FORMS = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
PLAIN_FORMS |= {"−": "-", "–": "-", "\u3000": " ", "\xa0": " ", "、": ",", "【": "[", "】": "]", "…": "..."}
PLAIN_FORMS |= {"\ufeff": "", "\u200b": "", "\r\n": "\n", "\r": "\n"}
TO_PLAIN = re.compile("|".join(map(re.escape, PLAIN_FORMS)))
CUT_SHORT = re.compile(r"(?<![\w.])\.\.\.(?![\w.])")
TRUTH_LETTER = re.compile(r"(?<![^\s,;|\[(])[TF](?![^\s,;|\])])", re.IGNORECASE)
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]  # what our users' spreadsheets save


def parse_matrix(text: str) -> Floats:
    """The matrix in `text`, as 2-D float64. Raises InputError, naming the cause, rather than guess."""
    return read_matrix(text, Options()).values


def read_matrix(text: str, options: Options) -> Reading:
    limits.check_size(text)
    if options.largest:  # count just far enough to refuse, before any slower work
        most = 3 * (options.largest[0] + 1) * (options.largest[1] + 1)
        if next(islice(re.finditer(r"[\w.]+|[^\w\s,.+-]|\n", text), most, None), None):
            options.check_shape(most, most)
    text = TO_PLAIN.sub(lambda found: PLAIN_FORMS[found[0]], text)
    if "\0" in text:
        raise InputError("not_text")
    if "..." in text and CUT_SHORT.search(text):
        raise InputError("cut_short")
    if options.answer:
        text = TRUTH_LETTER.sub(lambda letter: "True" if letter[0] in "Tt" else "False", text)
    if "[" not in text and re.match(r"\s*\([\s(]*[-+.\d]", text):  # tuples
        text = text.replace("(", "[").replace(")", "]")
    return read_brackets(text, options) if has_brackets(text) else read_table(text, options)


def has_other_reading(text: str, options: Options) -> bool:
    """Could the commas be decimal commas, and would that give another matrix?"""
    if len(text) > 100_000 or not DECIMAL_COMMA.search(text):
        return False
    if has_brackets(text) and not re.search(r"\d[,;]\s+[-\d]", text):  # [[1,0],[0,1]] is plain JSON
        return False
    as_columns, as_decimals = (_attempt(text, replace(options, decimal_comma=x)) for x in (False, True))
    return as_decimals is not None and (
        as_columns is None or not np.array_equal(as_columns, as_decimals, True)
    )


def decode(data: bytes) -> str:
    limits.check_size(data)
    encoding = chardet.detect(data, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("not_text")
    return data.decode(encoding, errors="replace")


def _attempt(text: str, options: Options) -> Floats | None:
    try:
        return read_matrix(text, options).values
    except InputError:
        return None
