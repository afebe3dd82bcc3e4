"""Tables of numbers, packed for the browser. Each is sent once, however many results share it."""

import base64
import hashlib
from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

EXACT_UP_TO = 32 * 32  # numbers in a table; a larger one travels as float32 where that changes no shown digit
DECIMALS = (2, 3)  # in a cell, and on hover


class Table(TypedDict):
    dtype: str
    shape: tuple[int, ...]
    bdata: str


@dataclass
class Tables:
    """The tables of one reply or page. Each is named by a hash of its content, so names never clash."""

    named: dict[str, Table] = field(default_factory=dict)
    size: int = 0  # bytes of numbers

    def add(self, array: NDArray[Any]) -> str:
        name = digest(str((array.shape, array.dtype)).encode(), array.tobytes())
        if name not in self.named:
            self.named[name] = table(array)
            self.size += len(self.named[name]["bdata"]) * 3 // 4
        return name


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def table(array: NDArray[Any]) -> Table:
    packed = array.astype("u1") if array.dtype in (np.bool_, np.uint8) else _narrowed(array)
    dtype = packed.dtype.str[1:]
    data = packed.astype(f"<{dtype}", copy=False).tobytes()
    return {"dtype": dtype, "shape": array.shape, "bdata": base64.b64encode(data).decode()}


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype == np.float32:
        return array
    exact = array.astype(np.float64, copy=False)
    if exact.size <= EXACT_UP_TO:
        return exact
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        narrow = exact.astype(np.float32)
        # A number that float32 moved across a rounding boundary takes one step back.
        crossed = _prints_otherwise(narrow, exact)
        toward = np.where(exact[crossed] > narrow[crossed], np.inf, -np.inf).astype(np.float32)
        narrow[crossed] = np.nextafter(narrow[crossed], toward)
        vanished = (np.abs(exact) < np.finfo(np.float32).tiny) & (exact != 0)
        return exact if vanished.any() or _prints_otherwise(narrow[crossed], exact[crossed]).any() else narrow


def _prints_otherwise(narrow: NDArray[Any], exact: NDArray[Any]) -> NDArray[np.bool_]:
    wide = narrow.astype(np.float64)
    differs = [_digits(wide, decimals) != _digits(exact, decimals) for decimals in DECIMALS]
    return np.logical_or.reduce(differs) & ~np.isnan(exact)


def _digits(values: NDArray[Any], decimals: int) -> NDArray[Any]:
    """The digits that would be printed.

    Scaling alone gets 0.025 wrong: it lies just above the half, so prints 0.03.
    """
    scaled = values * 10**decimals
    digits: NDArray[Any] = np.rint(scaled)
    halves = np.abs(scaled - digits) == 0.5
    digits[halves] = [round(round(x, decimals) * 10**decimals) for x in values[halves].tolist()]
    return digits
