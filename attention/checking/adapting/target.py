"""The code to check, and what can be told of it before it is called."""

import copy
import inspect
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from inspect import Parameter
from typing import Any

from attention.base.errors import InputError
from attention.checking.adapting import arguments, names
from attention.checking.adapting.members import Member, is_from, members_of, words_of
from attention.checking.adapting.names import named, role_of

TENSOR_WORDS = {"masked_fill", "masked_fill_", "unsqueeze", "bmm", "new_ones", "numel"}
RANDOM_WORDS = {"rand", "randn", "normal", "standard_normal", "uniform"}
LONGEST_TABLE = 256


@dataclass(frozen=True, eq=False)
class Target:
    code: Any
    widened: tuple[Any, Any] | None = None  # a PyTorch layer that we turned to 32 bits, and its own format
    was_called: bool = False

    @cached_property
    def members(self) -> list[Member]:
        return members_of(self.code)

    @cached_property
    def words(self) -> set[str]:
        return words_of(self.members)

    @cached_property
    def weights(self) -> list[Member]:
        """A method of Q, K and V that names none of its layer's weights has none, as CS224n's `attention`."""
        found = [x for x in self.members if x.is_weight]
        if inspect.ismethod(self.code) and self.takes_qkv:
            own = set(self.code.__code__.co_names)
            helpers = [x.value for x in self.members if x.name == "" and inspect.isfunction(x.value)]
            own |= {name for x in helpers if x.__name__ in own for name in x.__code__.co_names}
            is_whole = self.code.__name__ in ("forward", "call", "__call__")
            return found if is_whole or any(x.path.partition(".")[0] in own for x in found) else []
        return found

    @cached_property
    def stores(self) -> list[Any]:
        """The lists, dicts and counters in which the code could keep something between calls."""
        values = [] if self.unbuilt else [x.value for x in self.members]
        found: list[Any] = [getattr(x, "__dict__", {}) if _is_layer(x) else x for x in values]
        counters = [x for x in found if type(x).__name__ == "Tensor" and x.ndim == 0 and not x.requires_grad]
        return counters + [x for x in found if type(x) in (list, dict, defaultdict)]

    @cached_property
    def unbuilt(self) -> bool:
        """Does the layer have no weights yet? Keras and lazy layers make them at the first call."""
        lazy = any(type(x.value).__name__ == "UninitializedParameter" for x in self.members)
        draws = _is_layer(getattr(self.code, "__self__", self.code)) and bool(self.words & RANDOM_WORDS)
        waits = (draws and not self.was_called) or any(_is_unbuilt(x.value) for x in self.members)
        return lazy or (waits and not any(x.is_weight for x in self.members))

    @cached_property
    def window(self) -> int:
        """The size of the sliding window that the code declares, or 0."""
        # A layer that must be given its mask, and never reads the size, leaves the window to its caller.
        is_given = any(x.default is x.empty for x in arguments.masks_among(self.options)[:1])
        held = [(x.name, x.value) for x in self.members if x.name in self.words or not is_given]
        given = [
            *getattr(self.code, "keywords", {}).items(),
            *((x.name, x.default) for x in self.options),
            *held,
        ]
        return next((x for name, x in given if named(names.WINDOW, name) and type(x) is int and x > 0), 0)

    @cached_property
    def parameters(self) -> list[Parameter]:
        return arguments.parameters_of(self.code)

    @cached_property
    def is_layer(self) -> bool:
        """Does the code take X and project it? One or two stray arrays do not make a function a layer."""
        surely = any(x.is_parameter or named(names.FUSED, x.path) for x in self.weights)
        return self.unbuilt or surely or len(self.weights) > (2 if self.takes_qkv else 0)

    @property
    def takes_qkv(self) -> bool:
        others = [x for x in self.parameters[:3] if arguments.is_option(x) or named(names.WEIGHTS, x.name)]
        return len(self.parameters) >= 3 and not others

    @cached_property
    def inputs(self) -> list[Parameter]:
        """The parameters for Q, K and V. In a layer all of them take X, as they do in self-attention."""
        if not self.is_layer:
            return self.parameters[:3]
        required = [x for x in self.parameters[1:3] if x.default is x.empty and not arguments.is_option(x)]
        count = 1 + sum(bool(role_of(x.name)) or named(names.SECOND_INPUT, x.name) for x in required)
        return self.parameters[:count]

    @cached_property
    def roles(self) -> list[str]:
        roles = [str(role_of(x.name)) for x in self.inputs]
        return roles if set(roles) == set("qkv") else list("qkv")

    @property
    def is_starter(self) -> bool:
        return name_of(self.code) == names.STARTER

    @property
    def options(self) -> list[Parameter]:
        return self.parameters[len(self.inputs) :]

    @cached_property
    def extras(self) -> tuple[str, ...]:
        return tuple(sorted(word for word in self.words if named(names.EXTRAS, word)))

    def uses(self, *libraries: str) -> bool:
        return any(
            name in self.words or any(is_from(name, x.value) for x in self.members) for name in libraries
        )

    def libraries(self) -> list[tuple[str, ...]]:
        """The array libraries to call the code with.

        A group is tried only if none in the one before it runs.
        """
        if self.uses("tensorflow", "keras") and "tensorflow" in sys.modules:
            return [("tensorflow",), ("numpy",)]
        if self.uses("jax", "flax") and "jax" in sys.modules:
            return [("jax",)]
        if (self.uses("torch") or self.words & TENSOR_WORDS) and find_spec("torch"):
            return [("torch",), ("torch64",), ("numpy",)]
        # `scores.softmax(-1)` uses PyTorch with no import, unless the student wrote a softmax of their own.
        has_method = "softmax" in self.words - {x.name for x in self.members}
        torch = ("torch",) if (has_method and find_spec("torch")) or "torch" in sys.modules else ()
        return [("numpy",), ("lists", *torch)] if self.uses("numpy") else [("numpy", "lists", *torch)]

    def declared(self, pattern: str) -> int | None:
        """A count that the layer, or one of its parts, keeps under a usual name."""
        values = (x.value for x in self.members if _is_layer(x.owner) and named(pattern, x.name))
        return next((x for x in values if type(x) is int and x > 0), None)

    def declared_d(self) -> int | None:
        """The one width that a function was written for, as in ScaledDotProductAttention(d_k=64)."""
        for x in (x for x in self.members if type(x.value) in (int, float) and x.value > 0):
            if (named(names.HEAD_WIDTH, x.name) or (x.name == "d" and _is_layer(x.owner))) and x.value >= 1:
                return round(x.value)
            if named("temperature|scale(_factor)?|sqrt_d.*", x.name) and _is_layer(x.owner):
                d = max(x.value, 1 / x.value) ** 2
                if 1.5 < d < 1025 and abs(d - round(d)) < 1e-3:
                    return round(d)
        return None

    def declared_width(self) -> int | None:
        """The width of X, if the layer states it. `d_model` counts only as its class's first argument."""
        layer = next((x.value for x in self.members if _is_layer(x.value)), None)
        first = [x.name for x in arguments.parameters_of(type(layer))[:1] if named(names.MODEL_WIDTH, x.name)]
        own = [x for x in self.members if x.owner is layer and type(x.value) is int]
        return next((x.value for x in own if named("|".join([names.INPUT_WIDTH, *first]), x.name)), None)

    def widths(self) -> list[int]:
        sizes = [size for x in self.weights for size in (x.shape[-1], *x.shape)]
        if self.unbuilt:
            sizes.append(self.declared(f"{names.WIDTH}|out_features") or 24)
        declared = self.declared_width()
        return [declared] if declared else list(dict.fromkeys(sizes))[:4]

    def lengths(self) -> list[int]:
        """The numbers of tokens that the code's stored tables fit, such as a mask that is never sliced."""
        tables = [x for x in self.members if len(x.shape) > 1 and x not in self.weights]
        return sorted({size for x in tables for size in x.shape if 2 < size <= LONGEST_TABLE})[:4]


def _is_layer(value: Any) -> bool:
    is_object = not (inspect.isroutine(value) or inspect.isclass(value) or isinstance(value, partial))
    return is_object and (callable(value) or hasattr(type(value), "forward"))


def _is_unbuilt(value: Any) -> bool:
    return is_from("keras", value) and "build" in vars(type(value)) and not value.built


def name_of(code: Any) -> str:
    return name_of(code.func) if isinstance(code, partial) else getattr(code, "__name__", type(code).__name__)


def target_of(code: Any) -> Target:
    """A copy of the code, so that the student's own keeps its weights and its cache."""
    code = getattr(code, "_orig_mod", code)  # the module inside torch.compile's wrapper
    code = code if callable(code) else getattr(code, "forward", code)
    if not callable(code):
        raise InputError("check_not_code", kind=type(code).__name__)
    if is_from("flax.linen", code) and _is_layer(code) and code.scope is None:
        raise InputError("check_bind")
    twin = _copy_of(code)
    formats = [x.dtype for x in twin.parameters()] if is_from("torch", twin) and _is_layer(twin) else []
    narrow = next((x for x in formats if x.itemsize < 4), None)
    return Target(twin.float(), (twin, narrow)) if narrow else Target(twin)


def _copy_of(code: Any) -> Any:
    members = members_of(code)
    # deepcopy refuses a tensor that is part of a graph, such as weights kept from the last forward pass.
    tensors = [x.value for x in members if type(x.value).__name__ == "Tensor"]
    copies = {id(x): x.detach().clone() for x in tensors if getattr(x, "grad_fn", None)}
    # Keras copies a layer by saving it, which few students' layers allow, so a built layer is not copied.
    copies |= {id(x.value): x.value for x in members if is_from("keras", x.value)}
    try:
        if is_from("keras", code) and Target(code).unbuilt:
            settings = code.get_config()
            wanted = [x.name for x in arguments.parameters_of(type(code))]
            return type(code)(**{name: settings[name] for name in wanted if name in settings})
        return copy.deepcopy(code, copies)
    except Exception as error:
        raise InputError("check_copy", error=error) from None
