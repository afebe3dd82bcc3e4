"""The table on screen as a CSV file."""

import csv
import io
import math
import re

from attention.board.stages import stage_table
from attention.sentence import Sentence
from attention.settings import View

NOT_TEXT = re.compile(r"\s*(?:[-+=@＝＋－＠']|\.?\d|(?:true|false)$)|[\t\r]", re.IGNORECASE)


def stage_csv(sentence: Sentence, view: View, decimal_comma: bool = False) -> bytes:
    values = stage_table(view.run(sentence), view.stage, view.form)
    columns = [f"v{j}" for j in range(values.shape[1])] if view.stage == "output" else sentence.tokens
    rows = [[token, *row] for token, row in zip(sentence.queries, values.tolist(), strict=True)]
    return spreadsheet([["", *columns], *rows], decimal_comma)


def spreadsheet(rows: list[list[str | float]], decimal_comma: bool = False) -> bytes:
    """CSV that Excel opens as it is meant: the byte-order mark keeps Chinese intact."""

    def cell(value: str | float) -> str:
        if isinstance(value, str):  # an apostrophe stops =1+1 from being run, and 1/2 from becoming a date
            return "'" + value if NOT_TEXT.match(value) else value
        if value == -math.inf:
            return "−∞"  # -inf would be taken for a formula
        return repr(value).replace(".", "," if decimal_comma else ".")

    text = io.StringIO()
    csv.writer(text, delimiter=";" if decimal_comma else ",").writerows([map(cell, row) for row in rows])
    return text.getvalue().encode("utf-8-sig")
