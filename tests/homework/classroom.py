"""Students who open a homework's link with no browser. They work their answers by by_hand.py."""

import io
import re
from urllib.parse import urlsplit

import numpy as np
import openpyxl

from tests import by_hand
from tests.visitor import Visitor


def matrices_in(html):
    """By their names, as they are printed or shown."""

    def matrix(table):
        rows = [re.findall(r"<td>(.+?)</td>", row) for row in table.replace("−", "-").split("<tr>")]
        name = re.sub("<.*?>", "", re.search("<caption>(.*)</caption>", table)[1])
        return name, np.array([*filter(None, rows)], float)

    return dict(map(matrix, re.findall(r'(?s)<table class="ae-matrix".*?</table>', html)))


def arrived(link, id="", name=""):
    return Visitor("practice", urlsplit(link).query).send(["student.id", id], ["student.name", name])


def given(visitor):
    return matrices_in("".join(block["html"] for block in visitor.blocks("Text")))


def worked(visitor, slip=""):
    """Of a homework whose one exercise is `homework`."""
    [answer] = by_hand.answers("homework", given(visitor), {}, slip)
    [cells] = visitor.blocks("Cells")
    return visitor.do(f"{cells['name']}.0.1", by_hand.typed(answer))


def code_of(visitor):
    return visitor.do("hand_in")["code"]["text"]


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()
