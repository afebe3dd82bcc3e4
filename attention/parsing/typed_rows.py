"""Numbers as people type them: `output = 3, 4.5 and 6.`, `1 0; 1 1`, or lines such as `rain: 2, 1`."""

import re
from dataclasses import replace

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Options, Reading, is_number, to_numbers
from attention.parsing.named import checked
from attention.parsing.rows import split_rows
from attention.parsing.titles import check_title

NAMED_LINE = re.compile(r" *+(?:[-*•] ++)?(.{1,80}?) *+(?:→|->|=>|[:=≈])\s*+([-+.√\d].*+)")
LEAD_IN = re.compile(r"((?!\s*+[-+.\d]).{0,80}(?:[:=≈]|\b(?:is|are|adalah|yaitu)|[是为]))\s*+(.++)")
AND = re.compile(r"[,;]? (?:and|dan) | ?和 ?")
BETWEEN_NUMBERS = re.compile(r"[,;]?\s++|;")
SURELY_DECIMAL = re.compile(r"(?<!\d)0,(?:5|\d\d)|,0\d")  # 0,25 and 1,05 can only be decimals


def read_typed_rows(lines: list[str], options: Options) -> Reading | None:
    """Read the lines if they are typed in one of these ways. None means that they are a table."""
    if len(lines) == 1:
        return _one_line(lines[0].strip(), options)
    named = [NAMED_LINE.fullmatch(line) for line in lines]
    start = next((i for i, found in enumerate(named) if found and _is_list(found[2])), len(lines))
    titles, body = lines[:start], [found for found in named[start:] if found]
    if any(character.isdigit() for title in titles for character in title[:200]):
        return None
    if len(body) == len(lines) - start > 1 and all(_is_list(found[2]) for found in body):
        reading = _numbers([found[2] for found in body], titles, options)
        return replace(reading, labels=checked([found[1].strip() for found in body]))
    # A name on the first line only: `Q = 1 0` above `0 1`. One number after a name is a title, as in `d = 2`.
    if len(body) == 1 and "=" in lines[start] and not is_number(body[0][2].strip()):
        rows = [body[0][2], *lines[start + 1 :]]
        if all(map(_is_list, rows)):
            return _numbers(_split_at_semicolons(rows, options), [*titles, body[0][1]], options)
    return None


def _rows_by_semicolons(line: str, options: Options) -> list[str] | None:
    """`1 0; 1 1` is two rows, while `0,5; 1` is one."""
    parts = [part.strip() for part in line.split(";") if part.strip()]
    if len(parts) < 2 or not all(map(_is_list, parts)):
        return None
    if not all(map(is_number, parts)):
        return parts
    two_readings = all(re.fullmatch(r"[-+]?\d++,\d++", part) for part in parts)
    if two_readings and not options.decimal_comma and not SURELY_DECIMAL.search(line):
        raise InputError("commas_or_rows", text=excerpt(line))
    return None


def _one_line(line: str, options: Options) -> Reading | None:
    lead_in = LEAD_IN.fullmatch(line)
    titles, numbers = ([lead_in[1]], lead_in[2]) if lead_in else ([], line)
    if re.search(r"\d%?[.。]$", numbers[-3:]):  # a full stop
        numbers = numbers[:-1]
    numbers = AND.sub("; " if ";" in numbers else ", ", numbers)
    if not _is_list(numbers):
        return None
    return _numbers(_split_at_semicolons([numbers], options), titles, options)


def _split_at_semicolons(lines: list[str], options: Options) -> list[str]:
    return [row for line in lines for row in _rows_by_semicolons(line, options) or [line]]


def _is_list(text: str) -> bool:
    parts = BETWEEN_NUMBERS.split(text.strip(" \t,;"))
    return all(is_number(part) or all(map(is_number, part.split(","))) for part in parts)


def _numbers(rows: list[str], titles: list[str], options: Options) -> Reading:
    options.check_shape(len(rows), 0)
    for title in titles:
        check_title(title, options)
    grid, separator = split_rows([row.strip(" \t,;") for row in rows], options)
    reading = to_numbers(grid, options, commas_are_decimal=separator == ";")
    return replace(reading, skipped=tuple(excerpt(title.strip()) for title in titles))
