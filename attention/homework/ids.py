"""When two typings of an ID or a name are the same."""

import re
import unicodedata

WORD = re.compile(r"[^\W_]+")


def folded(text: str) -> str:
    """Without what differs between two typings of the same words."""
    visible = re.sub("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def words_of(heading: str) -> str:
    return " ".join(WORD.findall(folded(heading)))


def number_in(id: str) -> str:
    """A spreadsheet makes 7 or 7.0 of 007, and may show 2301001 as 2,301,001."""
    plain = folded(id)[:100]
    if re.fullmatch(r"[1-9]\d{0,2}([., ])\d{3}(\1\d{3})+", plain):
        plain = re.sub(r"\D", "", plain)
    match = re.fullmatch(r"0*(\d{1,30}?)(?:[.,]00?)?", plain)
    return match[1] if match else ""


def canonical(id: str) -> str:
    """A student's numbers are drawn from this, so changing it would change every homework that was set."""
    return number_in(id) or folded(id)
