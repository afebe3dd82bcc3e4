"""Which columns of a table hold a student's ID, their name and their answers."""

import re
from collections.abc import Sequence
from functools import cache

from attention.base.i18n import LANGUAGES, catalogue
from attention.homework.ids import folded, words_of

LONGEST_HEADING = 300  # characters that are searched
HAN = "[\u3400-\u9fff]"
QUESTION_NUMBER = r"(?:q ?)?\d{1,12} ?"  # as in “88120: Answer 1” and “2、答案1”


@cache
def phrases(kind: str) -> list[str]:
    """One list of `homework.columns`, in all languages. The best for telling students apart come first."""
    ranked = [pair for lang in LANGUAGES for pair in enumerate(catalogue(lang)[f"homework.columns.{kind}"])]
    return [words_of(phrase) for _, phrase in sorted(ranked)]


def names_people(heading: str) -> bool:
    """Whether this can be a roster's heading. A title above the header may mention names, and is none."""
    return any(_is_called(heading, kind) for kind in ("id", "account", "name", "person", "given", "family"))


def id_columns(header: Sequence[str]) -> list[int]:
    """The best first: a student number before a login, and a plain heading before a question."""
    columns = [i for kind in ("id", "account") for i in _called(header, kind) + _asking(header, kind)]
    return [i for i in dict.fromkeys(columns) if not (i == 0 and counts_responses(header))]


def counts_responses(header: Sequence[str]) -> bool:
    """Microsoft Forms begins with “ID” and a time, and that ID is the number of the response."""
    is_timed = any(words_of(heading) in phrases("time") for heading in header[1:3])
    return is_timed and words_of(header[0]) in phrases("counter")


def name_columns(header: Sequence[str]) -> list[list[int]]:
    """Each place for a name, the best first. A place is one column, or a given and a family name."""
    given, family = (_called(header, kind) + _asking(header, kind) for kind in ("given", "family"))
    plain = _called(header, "name") + _called(header, "person")
    asking = [i for i in _asking(header, "name") if i not in plain + given + family]
    halves = given[:1] + family[:1]
    places = [*([i] for i in plain), halves, *([i] for i in asking)]
    return [place for place in places if place]


def names_in(cells: Sequence[str], places: Sequence[Sequence[int]]) -> list[str]:
    names = []
    for place in places:
        parts = [cells[i] for i in place]
        is_chinese = all(re.fullmatch(f"{HAN}+", part) for part in parts)
        name = "".join(reversed(parts)) if is_chinese else " ".join(parts)
        names.append(" ".join(name.split()))
    return [name for name in names if name]


def label_of(cells: Sequence[str]) -> str:
    """A row's first text, by which a row of totals is known."""
    return words_of(next(cell for cell in cells if cell))


def answer_number(heading: str) -> int:
    """Of the answer that a heading begins with, or 0."""
    pattern = rf"(?:{QUESTION_NUMBER})?(?:{'|'.join(phrases('answer'))}) ?(\d{{1,4}})(?!\d)"
    match = re.match(pattern, words_of(heading[:LONGEST_HEADING]))
    return int(match[1]) if match and not _is_remark(heading) else 0


def _is_remark(heading: str) -> bool:
    """A quiz in Google Forms follows each question with “… [Score]” and “… [Feedback]”."""
    match = re.search(r"\[([^][]*)\]$", heading[-LONGEST_HEADING:])
    return bool(match and words_of(match[1]) in phrases("remark"))


def _called(header: Sequence[str], kind: str) -> list[int]:
    readings = [_readings(heading) for heading in header]
    return [i for phrase in phrases(kind) for i, own in enumerate(readings) if phrase in own]


def _is_called(heading: str, kind: str) -> bool:
    return not _readings(heading).isdisjoint(phrases(kind))


def _readings(heading: str) -> set[str]:
    """“学号/工号” offers two, and “1. Name (in full)” is “Name”."""
    plain = folded(heading[:LONGEST_HEADING])
    bare = re.sub(rf"^{QUESTION_NUMBER}|\(.*\)$", "", plain)
    return set() if _is_about_something_else(heading) else {words_of(x) for x in bare.split("/")}


def _asking(header: Sequence[str], kind: str) -> list[int]:
    """A form's heading may be a whole question."""
    return [i for i, x in enumerate(header) if _mentions(x, kind) and not _is_about_something_else(x)]


def _is_about_something_else(heading: str) -> bool:
    return _mentions(heading, "other") or _is_remark(heading) or bool(answer_number(heading))


def _mentions(heading: str, kind: str) -> bool:
    """One Chinese character alone, such as 名, is part of too many other words."""
    known = "|".join(phrase for phrase in phrases(kind) if len(phrase) > 1)
    return bool(re.search(rf"(?<![a-z])(?:{known})(?![a-z])", words_of(heading[:LONGEST_HEADING])))
