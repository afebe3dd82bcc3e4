"""Everything that a student's code holds or refers to: its layers, weights, tables, settings and helpers."""

import dis
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from operator import is_
from types import CodeType
from typing import Any

import numpy as np

from attention.checking.adapting import names
from attention.checking.adapting.names import named
from attention.checking.judging.running import is_theirs, numbers

MOST_MEMBERS, MOST_IN_A_LIST = 3000, 64
# PyTorch keeps a module's attributes in these dictionaries.
INTERNAL = ("_modules", "_parameters", "_buffers")
SPECIAL = ("__init__", "__repr__", "__eq__")  # these methods play no part in a call

Put = Callable[[Any], None]


@dataclass(frozen=True, eq=False)
class Member:
    path: str  # such as heads.0.key.weight
    value: Any
    owner: Any = None
    put: Put | None = None  # replaces the value, where that can be done

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def shape(self) -> tuple[int, ...]:
        """The value's shape if it is an array of numbers, and otherwise ()."""
        # A ragged list and a lazy layer's weights have no shape.
        with suppress(ValueError, TypeError, RuntimeError):
            return tuple(np.shape(self.value)) if _is_table(self.value) else ()
        return ()

    @property
    def is_parameter(self) -> bool:
        return any(x.__name__ in ("Parameter", "Variable") for x in type(self.value).__mro__)

    @property
    def is_weight(self) -> bool:
        """Is it a learned matrix, rather than a bias, a mask or RoPE's angles?"""
        if len(self.shape) < 2 or named(names.BIAS, self.name):
            return False
        if self.is_parameter:
            return True
        if is_from("torch", self.owner) or named(names.TABLE, self.path):
            return False
        if inspect.isfunction(self.owner) and not self.name.lower().startswith("w"):
            return False  # a global such as a notebook's own Q or X is no weight
        return len(np.unique(np.asarray(numbers(self.value)).flat[:64])) > 2


def members_of(code: Any) -> list[Member]:
    """Everything that can be reached from the code, the nearest first."""
    found, seen = [Member("", code)], {id(code)}
    for member in found:
        for name, value, put in _inside(member.value) if len(found) < MOST_MEMBERS else ():
            if isinstance(value, int | float) or id(value) not in seen:
                seen.add(id(value))
                found.append(Member(f"{member.path}.{name}".strip("."), value, member.value, put))
    return found


def _inside(value: Any) -> Iterator[tuple[object, Any, Put | None]]:
    if inspect.isfunction(value):
        yield from _referred_to(value)
    elif inspect.ismethod(value):
        yield "", value.__self__, None
    elif isinstance(value, partial):
        yield from (("", part, None) for part in (value.func, value.args, value.keywords))
    elif _is_table(value) or inspect.ismodule(value):
        return
    elif isinstance(value, dict | list | tuple):
        items = list(value.items() if isinstance(value, dict) else enumerate(value))
        setter = getattr(value, "__setitem__", None)
        yield from ((key, x, setter and partial(setter, key)) for key, x in items[:MOST_IN_A_LIST])
    elif not inspect.isclass(value):
        attributes = getattr(value, "__dict__", None)
        attributes = attributes if isinstance(attributes, dict) else {}
        for table in (attributes, *(attributes[name] for name in INTERNAL if name in attributes)):
            for name, x in table.items():
                yield "" if name in INTERNAL else name, x, partial(table.__setitem__, name)
        methods = (x for kind in type(value).__mro__ for x in vars(kind).items() if x[0] not in SPECIAL)
        yield from (("", x, None) for _, x in methods if _is_their_function(x))


def _referred_to(function: Any) -> Iterator[tuple[str, Any, Put | None]]:
    if hasattr(function, "__wrapped__"):
        yield "", function.__wrapped__, None
    if not is_theirs(function.__code__.co_filename):
        return
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a closure's variable may not be assigned yet
            yield name, cell.cell_contents, partial(setattr, cell, "cell_contents")
    used = {name for block in blocks(function.__code__) for name in block.co_names}
    modules = [x for name, x in function.__globals__.items() if name in used and inspect.ismodule(x)]
    theirs = [vars(x) for x in modules if is_theirs(getattr(x, "__file__", None) or "<frozen")]
    for outside in (function.__globals__, *theirs):
        for name in (x for x in outside if x in used):
            yield name, outside[name], partial(outside.__setitem__, name)


def _is_their_function(value: Any) -> bool:
    return inspect.isfunction(value) and is_theirs(inspect.unwrap(value).__code__.co_filename)


def _is_table(value: Any) -> bool:
    if isinstance(value, list) and value:
        return isinstance(value[0], float) or (type(value[0]) is list and _is_table(value[0]))
    return hasattr(type(value), "shape") or hasattr(type(value), "__jax_array__")


def is_from(library: str, value: Any) -> bool:
    """Is it that library, one of its functions, or an object built on it?"""
    if inspect.ismodule(value):
        return value.__name__.startswith(library)
    sources = [value] if inspect.isroutine(value) or inspect.isclass(value) else type(value).__mro__
    return any(str(getattr(x, "__module__", "")).startswith(library) for x in sources)


def blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    yield from (block for x in code.co_consts if isinstance(x, CodeType) for block in blocks(x))


def words_of(members: list[Member]) -> set[str]:
    """The names that the student's functions use, and `//`. Being bytecode's, they hold no comment."""
    functions = (inspect.unwrap(x.value).__code__ for x in members if _is_their_function(x.value))
    codes = [block for code in functions for block in blocks(code)]
    divides = {step.argrepr for x in codes for step in dis.get_instructions(x)} & {"//"}
    return {word for x in codes for word in x.co_names + x.co_varnames} | divides


@contextmanager
def forgetting(stores: list[Any]) -> Iterator[None]:
    """Undo what a call does to these lists, dicts and counters. A layer with a KV cache changes them."""
    before: list[Any] = [store.copy() if isinstance(store, list | dict) else store.item() for store in stores]
    try:
        yield
    finally:
        for store, old in zip(stores, before, strict=True):
            if isinstance(store, list):
                store[:] = old
            elif not isinstance(store, dict):
                store[...] = old
            elif len(store) != len(old) or not all(map(is_, store.values(), old.values())):
                store.clear()
                store.update(old)


@contextmanager
def replaced(values: dict[Member, Any]) -> Iterator[None]:
    """Give these members other values for a while. A Keras variable is changed through its `assign`."""
    undoing = []
    try:
        for member, value in values.items():
            assign = getattr(member.value, "assign", None)
            put: Any = assign or member.put
            undoing.append(partial(put, np.array(member.value) if assign else member.value))
            put(value)
        yield
    finally:
        for undo in undoing:
            undo()
