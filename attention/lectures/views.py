"""Which of a lecture's links are views, and what they show. Where the app would fall back, this refuses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, quote, urlsplit

from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES
from attention.course.models.running import linked_head
from attention.course.models.selection import read_selection
from attention.course.models.steps import RANKING, RUN
from attention.lectures.attachments import read_beside
from attention.pretrained import offered, store
from attention.pretrained.featured import opening_head
from attention.pretrained.supply import readable
from attention.sentence.file import read_sentence
from attention.sentence.links import base_view, linked_sentence, view_from
from attention.sentence.sentence import Sentence
from attention.sentence.settings import CHOICES, PROJECTIONS, View, choose, own_view

APP = "http://localhost:8501"
PARAMETERS = {
    "file": {*CHOICES, "lang"},
    "explore": {
        *CHOICES,
        "lang",
        "example",
        "data",
        "text",
        "vectors",
        "d",
        "seed",
        "model",
        "layer",
        "head",
    },
    "models": {*CHOICES, "lang", "example", *RUN, *RANKING},
}
DISTINCTIVE = {"example", "data", "text", "model", "mask", "scale", "stage", "row", "compare"}
PICKED_UP = re.compile(r"utm_\w+|\w+clid|embed\w*")  # what mail, chat and hosts add to an address


@dataclass(frozen=True)
class BoardView:
    sentence: Sentence
    view: View
    lang: str | None  # the link's own


@dataclass(frozen=True)
class Experiment:
    link: Mapping[str, str]  # its place in the course, and any controls that are set
    lang: str | None


def open_experiment(address: str) -> Experiment | None:
    """None for any link but one to a lesson."""
    link, parts = parameters(address), urlsplit(address)
    page = PurePosixPath(parts.path.lower().removesuffix("index.html"))
    if page.name != "learn" or "lesson" not in link or parts.scheme not in ("", "http", "https", "file"):
        return None
    lang = choose("lang", link["lang"], LANGUAGES) if "lang" in link else None
    return Experiment({name: value for name, value in link.items() if name not in ("lang", "present")}, lang)


def open_view(address: str, folder: Path, lang: str) -> BoardView | None:
    """None for a link that is no board: a lesson, an exercise, or any other site."""
    link = parameters(address)
    kind = _kind(address, link)
    if kind is None:
        return None
    _, sign, fragment = address.partition("#")
    if sign and ("=" in fragment or list(link)[-1:] == ["text"]):  # the rest would be lost
        raise InputError("lecture_hash", rest=excerpt(sign + fragment))
    if unknown := [name for name in link if name not in PARAMETERS[kind]]:
        raise InputError("lecture_parameter", name=excerpt(unknown[0]))
    own_lang = choose("lang", link["lang"], LANGUAGES) if "lang" in link else None
    if kind == "explore" and "model" in link:
        if "text" not in link or "data" in link:
            raise InputError("model_needs_text")
        layer, head = map(str, opening_head(link["model"]))
        sentence, view = _model_head({"layer": layer, "head": head, **link}, own_lang or lang)
        return BoardView(readable(sentence), view, own_lang)
    if kind == "models" and ("model" in link or "example" not in link):  # or else it is a recorded head
        return BoardView(*_model_head(link, own_lang or lang), own_lang)

    problems: list[InputError] = []
    if kind == "file":
        sentence = read_sentence(read_beside(folder, address))
        base = own_view(sentence)
    elif _is_beside(link.get("example", ""), folder) and link.keys().isdisjoint(("data", "text")):
        sentence = read_sentence(read_beside(folder, quote(f"{link['example']}.json")))
        base = own_view(sentence)
    else:
        named = link if kind == "explore" else {"example": link["example"]}
        sentence, origin = linked_sentence(named, own_lang or lang, problems)
        base = base_view(sentence, origin)
    view = view_from(link, base, len(sentence.q), problems)
    if view.stage == PROJECTIONS and not sentence.inputs:
        problems.append(InputError("bad_value", name="stage", value=view.stage))
    if problems:
        raise problems[0]
    return BoardView(sentence, view, own_lang)


def _is_beside(example: str, folder: Path) -> bool:
    """Is it the teacher's own example, which `site --from` publishes from the lecture's folder?"""
    return f"{example}.json" in {file.name for file in folder.glob("*.json")}


def parameters(address: str) -> dict[str, str]:
    try:
        pairs = parse_qsl(urlsplit(address).query, keep_blank_values=True)
    except ValueError:
        raise InputError("lecture_address", address=excerpt(address, 60)) from None
    return {name: value for name, value in pairs if not PICKED_UP.fullmatch(name)}


def _kind(address: str, link: Mapping[str, str]) -> str | None:
    parts = urlsplit(address)
    page = PurePosixPath(parts.path.lower().removesuffix("index.html"))
    kind = "models" if page.name == "models" else "explore"
    ours = link.keys() & PARAMETERS[kind]
    if page.suffix == ".json":
        return "file" if ours or not parts.netloc else None
    if page.name in ("learn", "practice") or parts.scheme not in ("", "http", "https", "file"):
        return None
    if address.startswith(("?", "/?")) or (address.startswith(f"{APP}/") and page.name in ("", "models")):
        return kind
    # The app may be on any host and under any path, so only its parameters tell it from another site.
    return kind if ours & DISTINCTIVE and 2 * len(ours) >= len(link) else None


def _model_head(link: Mapping[str, str], lang: str) -> tuple[Sentence, View]:
    problems: list[InputError] = []
    name = offered.offered().get(read_selection(link, lang, problems, list(offered.offered())).model)
    if problems:
        raise problems[0]
    if name and not store.is_ready(name):
        raise InputError("lecture_model", name=name)
    return linked_head(link, lang)
