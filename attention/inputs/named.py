"""Vectors that each carry a word: `rain → [2, 1]`, `{"rain": [2, 1], …}`, `[2, 1] rain`."""

import re

from attention.errors import InputError
from attention.inputs.cells import is_word

LINK = r"(?:→|←|-+>|<-+|=>|[:=|,])"
BULLET = r"(?:(?:[-*•]|\d++[.)])[ ]++)"
NAME_BEFORE = re.compile(
    rf"""[{{ ]*+ {BULLET}?
    (?: (?P<linked>"[^"]++"|'[^']++'|.[^=:]*?) \ *+{LINK}\ *+[("]* | (?P<bare>\S++)\ ++\(* )""",
    re.VERBOSE,
)
NAME_AFTER = re.compile(rf"""[)", ]*+ (?: {LINK}\ *+(?P<linked>\S++) | (?P<bare>\S++) )\ *+""", re.VERBOSE)
COMMENT = re.compile(r"\][ ,)\]]*+# *+([^\s(]++)(?: ++\([^()\n]*+\))? *+$", re.MULTILINE)  # ], # Your (x^1)
LONGEST_NAME = 200  # characters, with its arrow
FILLER = ' \t\n,;)}"'


def names_between(gaps: list[str]) -> tuple[tuple[str, ...], str, str] | None:
    """From the text around n rows: their names, and the text left before and after. None unless all fit."""
    first, *between, last = (gap.replace("\t", " ") for gap in gaps)
    before, _, first_name = first.rpartition("\n")
    names = [_name(NAME_BEFORE, gap) for gap in (first_name, *map(_past_the_row, between))]
    if all(names):
        return checked(names), before + "\n", last.lstrip('"')

    last_name, _, after = last.partition("\n")
    names = [_name(NAME_AFTER, gap.rstrip(" \n,(")) for gap in (*between, last_name)]
    return (checked(names), first, after) if all(names) else None


def names_in_comments(text: str, rows: int) -> tuple[str, ...]:
    names = tuple(COMMENT.findall(text))
    return names if len(names) == rows > 1 and all(map(is_word, names)) else ()


def checked(names: list[str]) -> tuple[str, ...]:
    """Q, K and V one under another are three matrices, not three tokens."""
    if len(set(names)) > 1 and {name.upper() for name in names} <= set("QKV"):
        raise InputError("another_matrix", text=names[1])
    return tuple(unquoted(name) for name in names)


def unquoted(name: str) -> str:
    for quotes in ('""', "''", "“”", "``"):
        if len(name) > 2 and name[0] + name[-1] == quotes:
            return name[1:-1]
    return name


def _past_the_row(gap: str) -> str:
    """A comma that ends a row's line is filler. One that starts the next line is its token."""
    end_of_row, newline, next_line = gap.rpartition("\n")
    if not newline:
        return gap.lstrip(" ,;)")
    return gap if end_of_row.strip(FILLER) else next_line


def _name(pattern: re.Pattern[str], gap: str) -> str:
    found = pattern.fullmatch(gap) if len(gap) < LONGEST_NAME else None
    if not found:
        return ""
    # With no arrow or colon to tie it to the row, `2`, `-` or `.T` is arithmetic.
    bare = found["bare"] or ""
    is_name = is_word(bare) and bare != "T" and re.fullmatch(r"""[<\["'#]*[^\W_ᵀ][\w'’#-]*[>\]"']*""", bare)
    return found["linked"] or (bare if is_name else "")
