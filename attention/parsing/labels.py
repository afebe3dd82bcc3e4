"""Which columns of a table name its rows, rather than hold its numbers."""

import re

from attention.base.errors import InputError
from attention.parsing.cells import ELLIPSES, TRUTHS, Grid, is_number, is_word
from attention.parsing.named import unquoted

# A column under one of these headings labels the rows, even where the labels are numbers.
TOKEN_HEADINGS = {"", "unnamed: 0", "label", "token", "tokens", "word", "kata", "词", "词元"}
# These headings mark labels too, unless the column holds fractions: "no" and "key" can also be tokens above
# weights.
INDEX_HEADINGS = {
    "#",
    "id",
    "index",
    "no",
    "pos",
    "position",
    "row",
    "query",
    "key",
    "nomor",
    "posisi",
    "baris",
}
INDEX_HEADINGS |= {"位置", "序号", "编号", "行", "查询", "键"}
LABEL_HEADINGS = TOKEN_HEADINGS | INDEX_HEADINGS
NOTE_HEADINGS = {"note", "notes", "comment", "comments", "remark", "remarks", "catatan", "keterangan", "备注"}
MISSING = re.compile(r"<?n/?a>?|null|none|[-—?*×/\\]+", re.IGNORECASE)  # stands where a number should
# Our CSV export puts an apostrophe before what a spreadsheet would calculate. In 's it is part of the token.
PROTECTED = re.compile(r"'(?:[\W\d]|(?:true|false)$)", re.IGNORECASE)


def take_labels(header: list[str], body: Grid) -> tuple[tuple[str, ...], list[str], Grid]:
    """The rows' labels, and the header and body without them. Words are preferred to row numbers."""
    labels: list[str] = []
    header, body = _without_notes(header, body)
    for _ in range(4):  # up to four columns, such as a row number, an id, a position and the token
        column = [row[0] for row in body]
        if min(map(len, body)) < 2 or not (_labels_the_rows(column, header, labels) or _truths_label(body)):
            break
        labels = column if mostly_words(column) or not mostly_words(labels) else labels
        header, body = header[1:], [row[1:] for row in body]

    last = [row[-1] for row in body]
    if min(map(len, body)) > 1 and _ends_the_rows(last, header):
        is_headed = bool(header) and header[-1].lower() in TOKEN_HEADINGS
        # Otherwise the last column holds notes.
        labels = last if is_headed or not mostly_words(labels) else labels
        header, body = header[:-1], [row[:-1] for row in body]
    if labels and set(labels) <= ELLIPSES:
        raise InputError("cut_short")
    return tuple(map(_token, labels)), header, body


def mostly_words(column: list[str]) -> bool:
    words = [cell for cell in column if is_word(cell)]
    return 2 * len(words) > len(column) and not all(map(MISSING.fullmatch, words))


def counts_up(cells: list[str], firsts: tuple[int, ...] = (0, 1)) -> bool:
    return any(all(cell == str(first + i) for i, cell in enumerate(cells)) for first in firsts)


def _labels_the_rows(column: list[str], header: list[str], found: list[str]) -> bool:
    heading = header[0].lower().rstrip(".") if header else None
    if mostly_words(column):
        return True
    # The tokens are already found, so only a running number can follow.
    if found and not all(map(str.isdecimal, found)):
        return heading in INDEX_HEADINGS and counts_up(column) and header[: len(found)] != found
    has_fractions = any(is_number(cell) and not cell.isdecimal() for cell in column)
    return heading in TOKEN_HEADINGS or (heading in INDEX_HEADINGS and not has_fractions)


def _truths_label(body: Grid) -> bool:
    """True and False in the first column are tokens, unless the cells beside them make a mask."""
    if any(cell.lower() in TRUTHS for row in body for cell in row[1:]):
        return False
    return mostly_words(["word" if row[0].lower() in TRUTHS else row[0] for row in body])


def _ends_the_rows(column: list[str], header: list[str]) -> bool:
    """Is the last column one of labels?

    This test is stricter than the first column's, since marks for blocked cells gather on the right.
    """
    if header and header[-1].lower() in TOKEN_HEADINGS - {""}:
        return any(map(is_word, column))
    return mostly_words(column) and all(map(is_word, column)) and len(set(column)) > 1


def _without_notes(header: list[str], body: Grid) -> tuple[list[str], Grid]:
    """Drop columns of notes.

    They hold no number, and differ from the tokens by their heading, their gaps or their repeats.
    """
    # Padding short rows to the longest would take time in proportion to rows × columns, so they stay ragged.
    filled: list[list[str]] = [[] for _ in range(max(map(len, body)))]
    for row in body:
        for j, cell in enumerate(row):
            if cell:
                filled[j].append(cell)
    first_number = next((j for j, cell in enumerate(body[0]) if j and is_number(cell)), len(filled))

    notes = set()
    for j, written in enumerate(filled):
        heading = header[j].lower() if j < len(header) else ""
        if any(map(is_number, written)) or heading in TOKEN_HEADINGS - {""}:
            continue
        is_prose = mostly_words(written) and any(
            len(cell) > 1 and (heading or " " in cell) for cell in written
        )
        is_sparse = len(written) < len(body) or len(set(written)) == 1 < len(body)
        if heading in NOTE_HEADINGS or (is_prose and is_sparse and (j > first_number or (heading and j))):
            notes.add(j)
    header, *rows = ([cell for j, cell in enumerate(row) if j not in notes] for row in (header, *body))
    return header, [row or [""] for row in rows]


def _token(label: str) -> str:
    if PROTECTED.match(label):
        return label[1:]
    return unquoted(label) if label.startswith("'") else label
