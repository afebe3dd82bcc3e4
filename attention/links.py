"""How a sentence and a view are spelled in a link."""

from collections.abc import Mapping
from dataclasses import replace

from attention.errors import InputError
from attention.inputs import heads
from attention.inputs.files import pack
from attention.inputs.heads import Typed
from attention.sentence import Sentence
from attention.settings import View, choose, read_view

OWN = "own"  # the picker's entry for the visitor's own input; in a link, it marks input that did not fit


def typed_origin(typed: Typed) -> dict[str, str]:
    untrained = {"d": str(typed.d), "seed": str(typed.seed)} if typed.vectors == "untrained" else {}
    return {"text": typed.text, "vectors": typed.vectors, **untrained}


def data_origin(sentence: Sentence) -> dict[str, str]:
    packed = pack(sentence)
    return {"data": packed} if packed else {"example": OWN}


def read_typed(link: Mapping[str, str], problems: list[InputError]) -> Typed:
    typed = Typed(link.get("text", ""))
    for name, choices in (("vectors", heads.HEADS), ("d", heads.WIDTHS), ("seed", heads.SEEDS)):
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
