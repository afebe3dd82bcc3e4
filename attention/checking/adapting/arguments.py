"""What each parameter of a student's code is for, going by its name, and the ways to fill it in."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import Parameter
from itertools import product
from typing import Any

import numpy as np

from attention.base.errors import InputError
from attention.checking.adapting import names
from attention.checking.adapting.names import named
from attention.checking.judging.cases import Case

SPELLINGS: dict[str, Callable[[Any], Any]] = {
    "true_allowed": lambda allowed: allowed,
    "true_blocked": lambda allowed: ~allowed,
    "one_allowed": lambda allowed: allowed * 1.0,
    "one_blocked": lambda allowed: ~allowed * 1.0,
    # After the two above, since code that adds (1 − mask) × −1e9 would obey this one too.
    "additive": lambda allowed: np.where(allowed, 0.0, -np.inf),
    "lengths": lambda allowed: allowed.sum(axis=-1),
    "switch": lambda allowed: True,
}
# The axes that a mask may have. b: batch, h: heads, n: queries, m: keys, 1: an axis of size one.
MASK_AXES = ("nm", "bnm", "b1nm", "bhnm", "nmb", "bm", "m")

Filler = Callable[[Case], Any]
SCALES: list[Filler] = [lambda case: case.q.shape[-1] ** -0.5, lambda case: math.sqrt(case.q.shape[-1])]
POSITIONS: list[Filler] = [  # of the queries, as (n,) and as (1, n)
    lambda case: np.arange(case.k.shape[-2])[-case.q.shape[-2] :],
    lambda case: np.arange(case.k.shape[-2])[None, -case.q.shape[-2] :],
]


@dataclass(frozen=True)
class MaskReading:
    """One way in which a mask argument may be meant."""

    name: str
    spelling: str
    axes: str
    probed: bool = False  # whether the mask also holds `Case.own`, each item's own mask

    @property
    def is_padding(self) -> bool:
        return "n" not in self.axes or "pad" in self.name

    def __call__(self, case: Case) -> Any:
        table = (self.is_padding | case.allowed | case.far) & (case.own if self.probed else True)
        table = np.broadcast_to(table, (*case.q.shape[:-1], case.k.shape[-2]))
        table = table[tuple(slice(None) if axis in self.axes else 0 for axis in "bhnm")]
        kept = "".join(axis for axis in "bhnm" if axis in self.axes)
        table = np.einsum(f"{kept}->{self.axes.replace('1', '')}", table)
        return SPELLINGS[self.spelling](np.ascontiguousarray(table[:, None] if "1" in self.axes else table))


def readings(name: str, batch: bool) -> list[MaskReading]:
    spellings = ["lengths"] if "len" in name else list(SPELLINGS)[:5]
    shapes = [axes for axes in MASK_AXES if batch or "b" not in axes]
    return [MaskReading(name, spelling, axes) for axes, spelling in product(shapes, spellings)]


def parameters_of(code: Any) -> list[Parameter]:
    """The code's parameters, less those that a functools.partial has already filled in."""
    if isinstance(code, partial):
        return [x for x in parameters_of(code.func)[len(code.args) :] if x.name not in code.keywords]
    three = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in "qkv"]
    try:
        every = inspect.signature(body_of(code)).parameters.values()
    except ValueError:  # a built-in, such as PyTorch's scaled_dot_product_attention, has no signature
        return [*three, Parameter("is_causal", Parameter.KEYWORD_ONLY, default=False)]
    plain = [x for x in every if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]
    return three if not plain and every else plain


def body_of(code: Any) -> Any:
    """The function behind a layer or a partial, where the student's parameters and lines are."""
    if isinstance(code, partial):
        return body_of(code.func)
    if inspect.isroutine(code) or inspect.isclass(code):
        return code
    return getattr(code, "call", None) or getattr(code, "forward", None) or code.__call__


def is_option(parameter: Parameter) -> bool:
    patterns = (names.MASK, names.HEADS, names.OFFSET, names.LENGTH, names.POSITIONS, names.ROTATION)
    return is_flag(parameter) or named("|".join([*patterns, names.TRAINING, ".*drop.*"]), parameter.name)


def is_flag(parameter: Parameter) -> bool:
    """Does this parameter switch the causal mask on? One called `causal_mask` may be the mask itself."""
    if named("(causal_)?mask", parameter.name):
        return isinstance(parameter.default, bool) or parameter.annotation in (bool, "bool")
    return named(f"{names.CAUSAL_FLAG}|{names.MASK_FLAG}", parameter.name)


def is_causal_flag(parameter: Parameter) -> bool:
    """Does this flag mask by itself? A flag such as `use_mask` needs a mask to be passed too."""
    return is_flag(parameter) and named(names.CAUSAL_FLAG, parameter.name)


def masks_among(options: Sequence[Parameter]) -> list[Parameter]:
    """The parameters that take a mask. The likeliest one for the causal mask comes first."""
    masks = [x for x in options if named(names.MASK, x.name) and not is_flag(x)]
    masks = [x for x in masks if x.default is None or x.default is x.empty]
    return sorted(masks, key=lambda x: ("pad" in x.name, x.default is None, "mask" not in x.name))


def constant(value: object) -> Filler:
    return lambda case: value


def fillings(options: Sequence[Parameter], causal: bool, heads: int) -> Iterator[dict[str, Filler]]:
    """Each way to fill in the optional arguments, with no causal mask passed."""
    choices = {x.name: _choices(x, options, causal, heads) for x in options}
    choices = {name: ways for name, ways in choices.items() if ways}
    turning = [x.name for x in options if named(names.ROTATION, x.name) and _is_needed(x)]
    for chosen, shape in product(product(*choices.values()), range(4 if turning else 1)):
        yield dict(zip(choices, chosen, strict=True)) | {x: partial(_rotation, x, shape) for x in turning}


def _is_needed(parameter: Parameter) -> bool:
    return parameter.default is parameter.empty or parameter.name == "position_embeddings"


def _rotation(name: str, shape: int, case: Case) -> Any:
    """RoPE's cos and sin. All columns turn alike, so it does not matter how the code pairs them."""
    n, d = case.q.shape[-2:]
    angle = 0 if case.name == "decoding" else 0.7  # we cannot know which rows a decoding step expects
    size = [(n, d // 2), (n, d), (1, n, d), (1, n, 1, d // 2)][shape]
    turn = np.exp(angle * 1j * np.arange(n)).repeat(size[-1]).reshape(size)
    tables = {"cos": turn.real.copy(), "sin": turn.imag.copy(), "cis": turn}
    return (tables["cos"], tables["sin"]) if name in ("cos_sin", "position_embeddings") else tables[name[-3:]]


def _choices(parameter: Parameter, options: Sequence[Parameter], causal: bool, heads: int) -> list[Filler]:
    """The values to try for one parameter. An empty list leaves it at its default."""
    name, default = parameter.name, parameter.default
    required = default is parameter.empty
    number = required or type(default) in (int, float)
    if is_flag(parameter):
        return [lambda case: causal]
    if named(names.TRAINING, name):
        return [lambda case: False]
    if named(".*drop.*", name) and number:
        if any(named(names.TRAINING, x.name) for x in options):
            return [lambda case: 0.1]  # right code ignores the rate when it is told that it is not training
        return [lambda case: 0.0, lambda case: None, lambda case: lambda x: x][: 3 if required else 1]
    if named(f"{names.HEAD_COUNT}|{names.KV_HEADS}", name) and number:
        return [lambda case: heads]
    if named(f"{names.HEAD_WIDTH}|d|dim", name) and (required or (number and default > 1)):
        return [lambda case: case.q.shape[-1]]
    if named(names.OFFSET, name) and number:
        return [lambda case: case.k.shape[-2] - case.q.shape[-2]]
    if named("scaled?|(enable|use)_gqa", name) and isinstance(default, bool):
        return [lambda case: True]
    if number and (named(names.SCALE, name) or (required and named("temperature", name))):
        return [*SCALES, lambda case: 1.0 if required else default]
    if not required or named(names.ROTATION, name):
        return []
    if named(names.POSITIONS, name):
        return POSITIONS
    if named(names.WIDTH, name):
        return [lambda case: case.q.shape[1] * case.q.shape[-1]]
    if named(names.LENGTH, name):
        return [lambda case: case.q.shape[-2]]
    if parameter in masks_among(options)[1:]:
        return [lambda case: None, *(x for x in readings(name, True) if x.axes == "bm")]
    if named(f"{names.MASK}|.*mask.*|{names.CACHE}", name):
        return [lambda case: None]
    raise InputError("check_argument", name=name)
