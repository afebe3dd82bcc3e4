"""How a sentence and a view are spelled in a link."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.sentence.examples import default_example, examples
from attention.sentence.file import pack, unpack
from attention.sentence.sentence import Sentence
from attention.sentence.settings import View, choose, own_view, read_view
from attention.sentence.typed import HEADS, SEEDS, WIDTHS, Typed

OWN = "own"  # the picker's entry for the visitor's own input; in a link, it marks input that did not fit


def typed_origin(typed: Typed) -> dict[str, str]:
    untrained = {"d": str(typed.d), "seed": str(typed.seed)} if typed.vectors == "untrained" else {}
    return {"text": typed.text, "vectors": typed.vectors, **untrained}


def data_origin(sentence: Sentence) -> dict[str, str]:
    packed = pack(sentence)
    return {"data": packed} if packed else {"example": OWN}


def read_typed(link: Mapping[str, str], problems: list[InputError]) -> Typed:
    typed = Typed(link.get("text", ""))
    for name, choices in (("vectors", HEADS), ("d", WIDTHS), ("seed", SEEDS)):
        try:
            typed = replace(typed, **{name: choose(name, link[name], choices)}) if name in link else typed
        except InputError as problem:
            problems.append(problem)
    return typed


def view_from(link: Mapping[str, str], base: View, rows: int, problems: list[InputError]) -> View:
    view, bad = read_view(link, base)
    problems += bad
    if view.row >= rows:
        problems.append(InputError("bad_value", name="row", value=view.row))
        return replace(view, row=min(base.row, rows - 1))
    return view


def linked_sentence(
    link: Mapping[str, str], lang: str, problems: list[InputError]
) -> tuple[Sentence, Mapping[str, str]]:
    """The sentence that a link names, and the parameters that name it."""
    if "data" in link:
        return unpack(link["data"]), {"data": link["data"]}
    if "text" in link:
        typed = read_typed(link, problems)
        return typed.sentence(), typed_origin(typed)
    name = link.get("example") or default_example(lang)
    if name == OWN:
        raise InputError("link_without_input")
    if name not in examples():
        raise InputError("bad_value", name="example", value=excerpt(name))
    return examples()[name], {"example": name}


def base_view(sentence: Sentence, origin: Mapping[str, str]) -> View:
    """The view that supplies the parameters that a link leaves out."""
    return View() if origin.get("example", OWN) == OWN else own_view(sentence)


def fits_link(origin: Mapping[str, str]) -> bool:
    return origin.get("example") != OWN and len(urlencode(origin)) <= limits.LINK_CHARACTERS
