"""Read a typed table. The shape that is asked for tells what its commas mean."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from attention.base.errors import InputError
from attention.checking.answers.diagnosis import fills
from attention.parsing.cells import Options, Reading, plain
from attention.parsing.matrices import read_matrix

ANSWER = Options(answer=True, largest=(64, 64))
WHOLE_ROWS = re.compile(r"(?:[^=:;\n]*+[=:])?[-+\d, ]++(?:;[-+\d, ]*+)++")  # 1,1;0,0 or Q = 1,1;0,0
LEADING_ZERO = re.compile(r",0\d")  # 3,00 and 1,05 are not two numbers


def readings_of(typed: str) -> Iterator[Reading]:
    """At least one. A comma may part two numbers, or be a decimal mark."""
    text = plain(typed).strip()
    tries = [(typed, ANSWER), (typed, replace(ANSWER, decimal_comma=True))]
    if WHOLE_ROWS.fullmatch(text) and not LEADING_ZERO.search(text):
        # With a space after each comma, the parser takes the semicolons for ends of rows.
        tries.append((text.replace(",", ", "), ANSWER))
    errors = []
    for spelling, options in tries:
        try:
            yield read_matrix(spelling, options)
        except InputError as error:
            errors.append(error)
    if len(errors) == len(tries):
        raise errors[0]


def whole_table(typed: str, shape: tuple[int, ...]) -> Reading | None:
    """The reading with that shape. A decimal comma joins two numbers, so no other reading has as many."""
    is_one_line = len(typed.strip().splitlines()) == 1
    for reading in readings_of(typed):
        fills_row_by_row = is_one_line and fills(reading.values, (math.prod(shape),))
        if fills(reading.values, shape) or fills_row_by_row:
            return Reading(reading.values.reshape(shape), decimals=reading.decimals.reshape(shape))
    return None
