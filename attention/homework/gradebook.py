"""The teacher's own roster with one more column. Canvas and Moodle take their own export back."""

import codecs
import csv
import io
import re
from collections.abc import Mapping

from attention.base.spreadsheet import as_text, spreadsheet
from attention.homework.assignment import Student
from attention.homework.columns import label_of, names_people
from attention.homework.roster import students_by_row
from attention.homework.tables import Lines, header_row, read_lines, separator_in
from attention.homework.workbooks import is_workbook
from attention.parsing.matrices import decode

OUT_OF = "points possible"  # Canvas's second row, in every language
DECIMAL = re.compile(r"-?\d{1,9}\.\d{1,6}|-\d{1,9}")
FORMULA = re.compile(r"\s*([=@＝＋－＠]|[-+](?![\d., ]*$))")  # not a number, nor the dash of a missing grade
ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def gradebook(roster: bytes, title: str, totals: Mapping[Student, int], out_of: int) -> bytes:
    """A student with no total gets an empty cell, which both systems take as no grade."""
    lines = read_lines(roster, names_people)
    top = header_row(lines, names_people)
    added = {row: str(totals.get(student, "")) for row, student in students_by_row(roster).items()}
    added |= {row: str(out_of) for row, cells in lines.items() if label_of(cells) == OUT_OF}
    width = max(len(lines[row]) for row in (top, *added))
    if is_workbook(roster):
        return _from_cells(lines, added | {top: title}, width)
    mark = next((mark for mark in ENCODINGS if roster.startswith(mark)), b"")
    text = _from_text(decode(roster), added | {top: as_text(title)}, top, width)
    return mark + text.encode(ENCODINGS.get(mark, "utf-8"))


def _from_text(text: str, added: Mapping[int, str], top: int, width: int) -> str:
    """Each row stays as it was written, unless Excel would calculate one of its cells."""
    separator, lines = separator_in(text, names_people), list(io.StringIO(text, newline=""))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    written, start = [], 0
    for number, cells in enumerate(rows, 1):
        whole, start = "".join(lines[start : rows.line_num]), rows.line_num
        row = whole.rstrip("\r\n")
        ending = whole.removeprefix(row)
        if any(map(FORMULA.match, cells)):
            row = separator.join(_quoted(as_text(x) if FORMULA.match(x) else x) for x in cells)
        if number >= top and any(cells):
            row += separator * (width + 1 - len(cells)) + _quoted(added.get(number, ""))
        written.append(row + ending)
    return "".join(written)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', cell) else cell


def _from_cells(lines: Lines, added: Mapping[int, str], width: int) -> bytes:
    rows = []
    for number, cells in lines.items():
        values = [float(x) if DECIMAL.fullmatch(x) else x for x in cells]  # or they would become text
        rows.append([*values, *[""] * (width - len(cells)), added.get(number, "")])
    return spreadsheet(rows)
