"""The line of text that a student hands in. docs/homework.md has its layout.

It is in base 32, because a chat takes _ for italics and a form may change the case of letters.
"""

import base64
import codecs
import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from attention.base.errors import InputError
from attention.homework.handout import one_line
from attention.homework.ids import canonical

PREFIX = "AE1-"
MOST_BYTES = 5_000  # of a code's content, packed or not
MOST_LETTERS = 2 * MOST_BYTES
SIZE, FINGERPRINT, CHECKSUM = 2, 4, 4  # bytes
LAST_TIME = 10**14  # in the year 5138
# A code states its own length, so mail may wrap it, and words or another code may follow with no gap.
CODE = re.compile(
    rf"(?={PREFIX}\s{{0,2}}([A-Z2-7]{{8}}[A-Z2-7\s]{{0,{MOST_LETTERS}}}))", re.IGNORECASE | re.ASCII
)
BEFORE = 60  # characters of its line that are kept with a code, to tell whose a damaged one is


@dataclass(frozen=True)
class Submission:
    homework: bytes  # its fingerprint
    id: str
    name: str
    time: int  # milliseconds since 1970, by the clock of the machine that made the code
    answers: Sequence[str]

    @property
    def when(self) -> str:
        moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=self.time)
        return moment.strftime("%Y-%m-%d %H:%M:%S UTC")


@dataclass(frozen=True)
class Found:
    code: str  # only its start, if it is damaged
    before: str
    submission: Submission | None  # None if it was cut or changed


def write_code(x: Submission) -> str:
    content = json.dumps([x.id, x.name, x.time, x.answers], ensure_ascii=False, separators=(",", ":"))
    if len(content.encode()) > MOST_BYTES - 100:  # packing can add a few bytes
        raise InputError("answers_too_long")
    packed = zlib.compress(content.encode(), 9, wbits=-15)
    body = len(packed).to_bytes(SIZE) + x.homework + packed
    return _spelled(body + _checksum(body))


def codes_in(text: str) -> Iterator[Found]:
    for match in CODE.finditer(text):
        letters = "".join(match[1].split()).upper()
        data = base64.b32decode(letters + "A" * (-len(letters) % 8))
        data = data[: SIZE + FINGERPRINT + int.from_bytes(data[:SIZE]) + CHECKSUM]
        submission = _submission(data)
        before = text[max(match.start() - BEFORE, 0) : match.start()].rpartition("\n")[2]
        code = _spelled(data) if submission else PREFIX + match[1].split()[0][:24]
        yield Found(code, before.strip(), submission)


def read_code(text: str) -> Submission | None:
    """Of the first whole code in a text."""
    return next((found.submission for found in codes_in(text) if found.submission), None)


def searchable(data: bytes) -> str:
    """A code is ASCII, so it shows through any encoding that a chat or a form uses, but for UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _spelled(data: bytes) -> str:
    return PREFIX + base64.b32encode(data).decode().rstrip("=")


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:CHECKSUM]


def _submission(data: bytes) -> Submission | None:
    """Anyone can compute a checksum, so nothing inside is trusted."""
    body = data[:-CHECKSUM]
    if _checksum(body) != data[-CHECKSUM:] or len(body) > MOST_BYTES:
        return None
    homework, packed = body[SIZE : SIZE + FINGERPRINT], body[SIZE + FINGERPRINT :]
    try:
        match json.loads(zlib.decompressobj(wbits=-15).decompress(packed, MOST_BYTES)):
            case [str(id), str(name), int(time), list(answers)] if canonical(id) and 0 <= time < LAST_TIME:
                "".join([id, name, *answers]).encode()  # raises unless all are whole texts
                return Submission(homework, one_line(id), one_line(name), time, answers)
    except (zlib.error, ValueError, TypeError, RecursionError, InputError):
        pass
    return None
