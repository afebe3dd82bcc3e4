"""One explorer's state, and the link that rebuilds it. No Streamlit here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from attention import limits
from attention.board.board import Board, board
from attention.board.heatmap import MOST_NUMBERS
from attention.errors import InputError, excerpt
from attention.i18n import Translator
from attention.inputs.examples import default_example, examples
from attention.inputs.files import unpack
from attention.links import OWN, read_typed, typed_origin, view_from
from attention.sentence import Sentence
from attention.settings import Settings, View, differences, own_view, read_view, spell

ALWAYS_WRITTEN = ("mask", "scale", "stage", "row")

_small_board = lru_cache(maxsize=256)(board)  # a class flips between the same few states of one example


@dataclass
class Desk:
    sentence: Sentence
    origin: Mapping[str, str]  # the link parameters that name the sentence
    view: View
    before: Settings | None = None  # the settings before the last switch
    revealed: frozenset[int] = field(default_factory=frozenset)

    def change(self, **changes: Any) -> None:
        old, self.view = self.view, self.view.change(**changes)
        if self.view.settings != old.settings:
            self.before = old.settings
        if (self.view.settings, self.view.other, self.view.hide) != (old.settings, old.other, old.hide):
            self.revealed = frozenset()  # new answers, to be predicted afresh

    def flip(self, switch: str, on: bool) -> None:
        self.change(**{"mask": self.view.variant if on else "none"} if switch == "mask" else {switch: on})

    def board(self, t: Translator, ahead: bool = False) -> Board:
        """What to draw. With `ahead`, a small board also carries what each switch would turn it into."""
        if max(len(self.sentence.q), len(self.sentence.k)) > MOST_NUMBERS:
            return board(self.sentence, self.view, t, self.before, self.revealed)
        now = _small_board(self.sentence, self.view, t, self.before, self.revealed)
        if not ahead:
            return now
        flips = []
        for switch, on in (("mask", self.view.mask == "none"), ("scale", not self.view.scale)):
            after = replace(self)
            after.flip(switch, on)
            flips.append({"name": switch, "on": on, "board": after.board(t)})
        return now | {"ahead": flips}

    def show(self, sentence: Sentence, origin: Mapping[str, str]) -> None:
        """Another sentence under the same view."""
        self.sentence, self.origin, self.before, self.revealed = sentence, origin, None, frozenset()
        self.view = replace(self.view, row=min(self.view.row, len(sentence.q) - 1))
        if len(sentence.q) == len(sentence.k) and len(sentence.q) <= self.view.offset:
            self.view = replace(self.view, offset=0)

    def open_example(self, name: str) -> None:
        """An example opens as its file says; what the file leaves open stays as the visitor set it."""
        sentence = examples()[name]
        kept = View().change(**differences(self.view, own_view(self.sentence)) | {"row": 0, "offset": 0})
        self.view = read_view(sentence.settings, kept)[0]
        self.show(sentence, {"example": name})

    def pick(self, pick: Mapping[str, Any]) -> None:
        """A row chosen or revealed in the browser."""
        rows = range(len(self.sentence.q))
        if pick.get("row") in rows:
            self.change(row=int(pick["row"]))
        if isinstance(pick.get("revealed"), list):
            self.revealed = frozenset(row for row in rows if row in pick["revealed"])

    @property
    def is_own(self) -> bool:
        return self.origin.get("example", OWN) == OWN

    @property
    def fits_link(self) -> bool:
        return self.origin.get("example") != OWN and len(urlencode(self.origin)) <= limits.LINK_CHARACTERS

    def link(self) -> dict[str, str]:
        is_example = self.fits_link and "example" in self.origin
        written = {name: getattr(self.view, name) for name in ALWAYS_WRITTEN}
        written |= differences(self.view, own_view(self.sentence) if is_example else View())
        origin = self.origin if self.fits_link else {"example": OWN}
        return {**origin, **{name: spell(value) for name, value in written.items()}}


def open_link(
    link: Mapping[str, str], lang: str, problems: list[InputError], current: Desk | None = None
) -> Desk:
    """The link beats the example's own settings, which beat the defaults. What is wrong joins `problems`."""
    try:
        sentence, origin = _sentence(link, lang, problems, current)
    except InputError as problem:
        problems.append(problem)
        sentence, origin = _sentence({}, lang, problems, None)
    base = own_view(sentence) if origin.get("example", OWN) != OWN else View()
    return Desk(sentence, origin, view_from(link, base, len(sentence.q), problems))


def _sentence(
    link: Mapping[str, str], lang: str, problems: list[InputError], current: Desk | None
) -> tuple[Sentence, Mapping[str, str]]:
    if "data" in link:
        return unpack(link["data"]), {"data": link["data"]}
    if "text" in link:
        typed = read_typed(link, problems)
        return typed.sentence(), typed_origin(typed)
    name = link.get("example") or default_example(lang)
    if name == OWN:
        if current and not current.fits_link:
            return current.sentence, current.origin
        raise InputError("link_without_input")
    if name not in examples():
        raise InputError("bad_value", name="example", value=excerpt(name))
    return examples()[name], {"example": name}
