"""What a visitor has chosen on the Models page, and its spelling in a link."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from attention.base.errors import InputError, excerpt
from attention.base.i18n import Translator
from attention.pretrained import induction, offered
from attention.pretrained.run import Head
from attention.sentence.settings import SWITCH, choose

EXPERIMENT = "induction"
NUMBER = "[0-9]{1,7}"
LISTS = {  # generated=464.3797 and off=3.10_4.6
    "generated": re.compile(rf"{NUMBER}(\.{NUMBER})*"),
    "off": re.compile(rf"{NUMBER}\.{NUMBER}([_, ]+{NUMBER}\.{NUMBER})*"),
}


@dataclass(frozen=True)
class Selection:
    model: str  # its short name; empty if the one that is asked for is not offered
    text: str
    layer: int = 0
    head: int = 0
    whole: bool = False  # the switches act on every head
    generated: tuple[int, ...] = ()
    off: tuple[Head, ...] = ()
    experiment: bool = False  # the induction experiment is open


def read_selection(
    link: Mapping[str, str], lang: str, problems: list[InputError], models: Sequence[str]
) -> Selection:
    """The selection that a link names, where `models` are offered.

    A bad value is left out, and its error is added to `problems`.
    """

    def one_of(name: str, choices: Sequence[Any], fallback: Any) -> Any:
        try:
            return choose(name, link[name], choices) if name in link else fallback
        except InputError as problem:
            problems.append(problem)
            return fallback

    def numbers(name: str) -> list[int]:
        written = link.get(name, "").strip()
        if written and not LISTS[name].fullmatch(written):
            problems.append(InputError("bad_value", name=name, value=excerpt(written)))
            return []
        return list(map(int, re.findall(NUMBER, written)))

    whole, off = one_of("whole", SWITCH, False), numbers("off")
    experiment = bool(one_of("experiment", [EXPERIMENT], "")) and not whole
    usual = offered.usual_model("en" if experiment else lang, models)  # the experiment's words are English
    return Selection(
        model=offered.offered_name(link.get("model") or usual, models),
        text=link.get("text", induction.WORDS if experiment else Translator(lang)("models.sentence")),
        layer=one_of("layer", range(1000), 0),
        head=one_of("head", range(1000), 0),
        whole=whole,
        generated=tuple(numbers("generated")),
        off=tuple(sorted(set(zip(off[::2], off[1::2], strict=True)))),
        experiment=experiment,
    )


def spell_selection(selection: Selection) -> dict[str, str]:
    always = {
        "model": selection.model,
        "text": selection.text,
        "layer": str(selection.layer),
        "head": str(selection.head),
    }
    if_set = {
        "whole": "1" if selection.whole else "",
        "generated": ".".join(map(str, selection.generated)),
        "off": spell_heads(selection.off),
        "experiment": EXPERIMENT if selection.experiment else "",
    }
    return always | {name: value for name, value in if_set.items() if value}


def spell_heads(heads: Sequence[Head]) -> str:
    return "_".join(f"{layer}.{head}" for layer, head in heads)
