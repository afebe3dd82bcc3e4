"""Vectors that each carry a word: `rain → [2, 1]`, `{"rain": [2, 1], …}`, `[2, 1] rain`, `2 1 ← rain`."""

import re
from dataclasses import replace

from attention.base.errors import InputError, excerpt
from attention.parsing.cells import Options, Reading, is_word
from attention.parsing.titles import check_title

LINK = r"(?:→|←|-+>|<-+|=>|[:=|,])"
BULLET = r"(?:(?:[-*•]|\d++[.)])[ ]++)"
NAME_BEFORE = re.compile(
    rf"""[{{ ]*+ {BULLET}?
    (?: (?P<linked>"[^"]++"|'[^']++'|.[^=:]*?) \ *+{LINK}\ *+[("]* | (?P<bare>\S++)\ ++\(* )""",
    re.VERBOSE,
)
NAME_AFTER = re.compile(rf"""[)", ]*+ (?: {LINK}\ *+(?P<linked>\S++) | (?P<bare>\S++) )\ *+""", re.VERBOSE)
# The end of a row, an arrow or a comment mark, and words. After a digit, #tag is a token and % a percentage.
REMARK = re.compile(
    r"""(?P<end> \][ \t,;)]*+ (?=[#%]) | [\d.\])][ \t,;\\]*+ (?=←|<-|(?<=\s)(?:\#|//)\ |(?<=[;\\]\ )%) )
    (?:←|<-++|//|[#%]) \ *+ (?![\[(]?[-+.]?\d) (?P<words>.++)""",
    re.VERBOSE,
)
LONGEST_NAME = 200  # characters, with its arrow
FILLER = ' \t\n,;)}"'


def names_between(gaps: list[str]) -> tuple[tuple[str, ...], str, str] | None:
    """Given the text around n rows, return their names and the text before and after them.

    None unless every row has a name.
    """
    first, *between, last = (gap.replace("\t", " ") for gap in gaps)
    before, _, first_name = first.rpartition("\n")
    names = [_name(NAME_BEFORE, gap) for gap in (first_name, *map(_past_the_row, between))]
    if all(names):
        return checked(names), before + "\n", last.lstrip('"')

    last_name, _, after = last.partition("\n")
    names = [_name(NAME_AFTER, gap.rstrip(" \n,(")) for gap in (*between, last_name)]
    return (checked(names), first, after) if all(names) else None


def split_remarks(text: str) -> tuple[str, list[str]]:
    """The text without the comments that follow its rows, and those comments."""
    remarks = []

    def cut(found: re.Match[str]) -> str:
        words = found["words"].strip()
        if ("[" in words and any(map(str.isdigit, words))) or REMARK.search(words):
            return found[0]  # more rows follow on this line
        remarks.append(words)
        return found["end"]

    return REMARK.sub(cut, text), remarks


def with_remarks(reading: Reading, remarks: list[str], options: Options) -> Reading:
    """One word after each row is its token, as in `# rain` or `← rain (x1)`. Other remarks are set aside."""
    names = [remark.partition(" (")[0] for remark in remarks]
    are_tokens = len(names) == len(reading.values) > 1 and all(is_word(x) and " " not in x for x in names)
    if are_tokens and all(map(str.isdecimal, reading.labels)):
        return replace(reading, labels=checked(names))
    for remark in remarks:
        check_title(remark, options)
    return replace(reading, skipped=reading.skipped + tuple(map(excerpt, remarks)))


def checked(names: list[str]) -> tuple[str, ...]:
    """The names without their quotes.

    Q, K and V one under another are refused: they are three matrices, not three tokens.
    """
    if len(set(names)) > 1 and {name.upper() for name in names} <= set("QKV"):
        raise InputError("another_matrix", text=names[1])
    return tuple(unquoted(name) for name in names)


def unquoted(name: str) -> str:
    for quotes in ('""', "''", "“”", "``"):
        if len(name) > 2 and name[0] + name[-1] == quotes:
            return name[1:-1]
    return name


def _past_the_row(gap: str) -> str:
    """The text that names the next row.

    A comma at the end of a line is dropped, but one that starts a line is a token.
    """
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
