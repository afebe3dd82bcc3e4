"""What every page is given, and what it gives back."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, TypeVar

from attention.base.errors import InputError
from attention.base.i18n import Translator
from attention.course.lab.supply import RuntimeSupply
from attention.course.state import State, forget
from attention.pretrained.supply import OnServer, Supply
from attention.render.blocks import Board, Shown
from attention.render.page import saved_page
from attention.render.payload import board_payload
from attention.render.program import LIBRARIES, program
from attention.render.tables import Tables
from attention.sentence.examples import ORDER
from attention.sentence.file import write_sentence
from attention.sentence.links import OWN, data_origin, fits_link
from attention.sentence.sentence import Sentence
from attention.sentence.settings import View, choose

T = TypeVar("T")
OnProgress = Callable[[str, float], None]  # what is being done, and the share of it that is done
Files = Mapping[str, Callable[[], Any]]


@dataclass(frozen=True)
class Visit:
    """One request to one page. A step changes `state`; a screen only reads it, and drops what is bad."""

    t: Translator
    state: State = field(default_factory=dict)
    # Problems with a link, each of which is shown once.
    problems: list[InputError] = field(default_factory=list)
    report: OnProgress = lambda label, share: None
    models: Supply = field(default_factory=OnServer)
    runtime: RuntimeSupply | None = None  # how the lab gets its Python, on a host that is not built with it
    # Whether the link was followed within the app. It then opens its place as the visitor left it, while an
    # address means the same for everyone.
    returning: bool = False

    def read(self, name: str, choices: Sequence[Any], default: T) -> T:
        try:
            return choose(name, self.state[name], choices) if self.state.get(name) else default
        except InputError as problem:
            self.problems.append(problem)
            del self.state[name]
            return default

    def arrive(self, link: Mapping[str, str], place: Sequence[str]) -> None:
        """Apply a link. The names in `place` that it leaves out return to their defaults."""
        forget(self.state, *place)
        self.state.update(link)


@dataclass(frozen=True)
class Screen:
    blocks: Sequence[Shown]
    place: Mapping[str, str]  # link parameters whose change deserves an entry in the browser's history
    details: Mapping[str, str] = field(default_factory=dict)  # the address's other parameters
    # functions, so that a file is written only when it is asked for.
    files: Files = field(default_factory=dict)


def download(name: str, content: bytes) -> dict[str, str]:
    """What a Download button's file is sent as."""
    return {"name": name, "base64": base64.b64encode(content).decode()}


def board(
    sentence: Sentence,
    view: View,
    base: View,
    link: Mapping[str, str],
    *,
    fixed_vectors: bool = True,
    with_file: bool = True,
) -> Board:
    """A sentence's board.

    `link` names the sentence, and `base` supplies the parameters that the link leaves out.
    """
    tables = Tables()
    sent = board_payload(sentence, view, tables, fixed_vectors) | {"link": link, "base": asdict(base)}
    if link.get("example", OWN) not in (OWN, *ORDER):  # a teacher's own example, which only this host has
        origin = data_origin(sentence)
        sent["portable"] = origin if fits_link(origin) else {"example": OWN}
    return Board(sent, tables.named, write_sentence(sentence, View()) if with_file else "")


def board_files(sentence: Sentence, view: View, t: Translator) -> Files:
    programs = {library: partial(program, library, sentence, view, t) for library in LIBRARIES}
    return {"page": partial(saved_page, sentence, view, t), **programs}
