"""The switches, and their spelling in links and sentence files."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attention import masks
from attention.base import limits
from attention.base.arrays import Mask
from attention.base.errors import InputError, excerpt
from attention.core import Trace, attend
from attention.sentence.sentence import Sentence

SIZED = {"prefix": masks.prefix, "block": masks.block, "window": masks.window}
VARIANTS = ("causal", *SIZED)
MASKS = ("none", *VARIANTS)
FILLS = {"-inf": -np.inf, "-1e9": -1e9, "0": 0.0}
STAGES = ("scores", "scale", "mask", "weights", "output")
PROJECTIONS = "projections"  # the stage before those, in a sentence that has X and the W's
MASK_FORMS = ("masked", "ones", "additive")
COMPARISONS = ("off", "mask", "scale", "fill", "masks")


@dataclass(frozen=True)
class Settings:
    """All that decides the numbers, apart from the sentence."""

    mask: str = "none"
    size: int = 2
    fill: str = "-inf"
    pad: bool = True  # block <pad> keys
    scale: bool = True
    offset: int = 0  # the position of query 0 among the keys

    def allowed(self, n: int, is_pad: Sequence[bool]) -> Mask:
        m = len(is_pad)
        if self.mask == "none":
            rule = np.ones((n, m), dtype=bool)
        elif self.mask == "causal":
            rule = masks.causal(n, n_keys=m, offset=self.offset)
        else:
            rule = SIZED[self.mask](n, self.size, n_keys=m, offset=self.offset)
        return rule & masks.padding(is_pad) if self.pad else rule

    @property
    def formula(self) -> str:
        """The mask's rule about i and j, read from masks.py so that it is written once."""
        source = inspect.getsource(getattr(masks, self.mask))
        return source.rpartition("return ")[2].strip().replace("size", str(self.size))

    def run(self, sentence: Sentence) -> Trace:
        allowed = self.allowed(len(sentence.q), sentence.is_pad)
        return attend(sentence.q, sentence.k, sentence.v, allowed, scale=self.scale, fill=FILLS[self.fill])


@dataclass(frozen=True)
class View(Settings):
    """The settings, and which part of the result is on screen."""

    variant: str = "causal"  # the mask that the switch turns on
    stage: str = "weights"
    form: str = "masked"  # how the Mask stage is written
    row: int = 0
    compare: str = "off"
    mask2: str = "window"  # the right-hand side of a comparison of two masks
    size2: int = 2
    present: bool = False
    hide: bool = False

    @property
    def settings(self) -> Settings:
        return Settings(self.mask, self.size, self.fill, self.pad, self.scale, self.offset)

    @property
    def other(self) -> Settings | None:
        """The right-hand side of a comparison: these settings with one thing changed."""
        changes: dict[str, dict[str, Any]] = {
            "mask": {"mask": self.variant if self.mask == "none" else "none"},
            "scale": {"scale": not self.scale},
            "fill": {"fill": "-inf" if self.fill == "0" else "0"},
            "masks": {"mask": self.mask2, "size": self.size2},
        }
        return replace(self.settings, **changes[self.compare]) if self.compare in changes else None

    def change(self, **changes: Any) -> "View":
        """A copy with these changes. The variant follows the mask, and no mask is compared with itself."""
        view = replace(self, **changes)
        same = view.mask == view.mask2 and (view.size == view.size2 or view.mask not in SIZED)
        if view.compare == "masks" and same:
            view = replace(view, mask2="window" if view.mask == "causal" else "causal")
        return view if view.mask == "none" else replace(view, variant=view.mask)


SWITCH = (False, True)
CHOICES: dict[str, Sequence[Any]] = {
    "mask": MASKS,
    "size": range(1, limits.TOKENS + 1),
    "fill": tuple(FILLS),
    "pad": SWITCH,
    "scale": SWITCH,
    "offset": range(limits.TOKENS),
    "variant": VARIANTS,
    "stage": (PROJECTIONS, *STAGES),
    "form": MASK_FORMS,
    "row": range(limits.TOKENS),
    "compare": COMPARISONS,
    "mask2": MASKS,
    "size2": range(1, limits.TOKENS + 1),
    "present": SWITCH,
    "hide": SWITCH,
}
SYNONYMS = {"true": "1", "false": "0", "-1000000000": "-1e9"}


def spell(value: object) -> str:
    return str(int(value)) if isinstance(value, bool) else str(value)


def choose(name: str, written: object, choices: Sequence[Any]) -> Any:
    """The choice that a link or a file spells as `written`."""
    text = str(written).strip().lower().removesuffix(".0")
    text = SYNONYMS.get(text, text)
    if isinstance(choices, range):
        if text.isdecimal() and len(text) < 12 and int(text) in choices:
            return int(text)
    else:
        for choice in choices:
            if spell(choice).lower() == text:
                return choice
    raise InputError("bad_value", name=name, value=excerpt(written))


def read_view(written: Mapping[str, object], base: View) -> tuple[View, list[InputError]]:
    """`base` with the written settings applied. Each bad value is left out and reported."""
    changes, problems = {}, []
    for name, choices in CHOICES.items():
        if written.get(name) is not None:
            try:
                changes[name] = choose(name, written[name], choices)
            except InputError as problem:
                problems.append(problem)
    return base.change(**changes), problems


def own_view(sentence: Sentence) -> View:
    """The view that a sentence opens on."""
    return read_view(sentence.settings, View())[0]


def differences(view: View, base: View) -> dict[str, Any]:
    """The settings that a link must hold to turn `base` into `view`."""
    base = base if view.mask == "none" else replace(base, variant=view.mask)  # a mask implies its variant
    return {name: getattr(view, name) for name in CHOICES if getattr(view, name) != getattr(base, name)}
