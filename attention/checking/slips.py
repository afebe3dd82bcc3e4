"""The mistakes that people really make, each as a change to the right method."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.method import FILLS, Method

STAGES = ("heads", "scores", "scale", "mask", "weights", "output")
SLIPS = {  # Each slip and its stage, in the order of the computation.
    "heads-split": "heads",
    "heads-joined": "heads",
    "qk-swapped": "scores",
    "reshape-for-transpose": "scores",
    "no-scaling": "scale",
    "divided-by-d": "scale",
    "wrong-scale": "scale",
    "no-mask": "mask",
    "zero-fill": "mask",
    "mask-after-softmax": "mask",
    "mask-added": "mask",
    "mask-transposed": "mask",
    "mask-inverted": "mask",
    "diagonal-blocked": "mask",
    "mask-times-infinity": "mask",
    "zeros-blocked": "mask",
    "empty-row-leaks": "mask",
    "no-offset": "mask",
    "softmax-axis": "weights",
    "softmax-whole-table": "weights",
    "no-keepdims": "weights",
    "overflow": "weights",
    "dropout-on": "weights",
    "weights-transposed": "output",
}


@dataclass(frozen=True, eq=False)
class Slip:
    """One way of making a mistake. A mistake that people write in several ways comes several times."""

    id: str
    changes: Mapping[str, Any]  # new values for the fields of a Method


# These are different methods altogether, rather than a slip in one step. Answers worked by hand often come
# from them.
SHORTCUTS = (
    Slip("equal-weights", {"divisor": math.inf}),
    Slip("best-key-only", {"divisor": 1e-6}),
    Slip("no-exp", {"exp": False}),
    Slip("no-softmax", {"exp": False, "sums": "none"}),
    Slip("no-sum", {"shift": "none", "sums": "none"}),
)
UNLIKELY_BY_HAND = ("reshape-for-transpose", "wrong-scale", "zeros-blocked", "no-keepdims")


def wrong_masks(allowed: Mask) -> dict[str, Mask]:
    n, m = allowed.shape
    wrong = {}
    if n < m and np.array_equal(allowed, np.tri(n, m, m - n, dtype=bool)):
        wrong["no-offset"] = np.tri(n, m, dtype=bool)
    if allowed.all():  # with no mask to write, none can be written wrongly
        return wrong
    wrong["diagonal-blocked"] = allowed & ~np.eye(n, m, m - n if wrong else 0, dtype=bool)
    wrong |= {"no-mask": np.ones_like(allowed), "mask-inverted": ~allowed}
    return wrong | {"mask-transposed": allowed.T} if n == m else wrong


def slips(right: Method, d: int, divisors: Sequence[float], more: Iterable[Slip] = ()) -> list[Slip]:
    """The slips that one head can make, and `more`. `divisors` are those to try as `wrong-scale`."""
    n, m = right.allowed.shape
    ways: list[tuple[str, dict[str, Any]]] = [
        ("reshape-for-transpose", {"scores": "reshaped"}),
        ("no-scaling", {"divisor": 1.0}),
        ("divided-by-d", {"divisor": d}),
    ]
    named = (right.divisor, 1, d)
    ways += [("wrong-scale", {"divisor": x}) for x in divisors if not np.isclose(x, named, rtol=1e-3).any()]
    ways += [(name, {"allowed": x}) for name, x in wrong_masks(right.allowed).items()]
    if not right.allowed.all():
        ways += [
            ("zero-fill", {"masking": "zero"}),
            ("mask-after-softmax", {"masking": "after"}),
            ("mask-added", {"masking": "add-allowed"}),
            ("mask-added", {"masking": "add-blocked"}),
            ("mask-times-infinity", {"masking": "times-infinity"}),
        ]
    ways += [
        ("zeros-blocked", {"masking": "zeros"}),
        ("softmax-axis", {"sums": "columns"}),
        ("softmax-whole-table", {"sums": "table"}),
        ("softmax-whole-table", {"sums": "table", "shift": "row"}),
        ("overflow", {"shift": "none"}),
        ("overflow", {"shift": "none-float32"}),
    ]
    if n == m:
        ways += [("qk-swapped", {"scores": "kq"}), ("weights-transposed", {"weights_transposed": True})]
        for shift in ("row", "none", "table", "misaligned"):
            ways.append(("no-keepdims", {"sums": "misaligned", "shift": shift}))
        ways.append(("no-keepdims", {"sums": "rows", "shift": "misaligned"}))
    return [*more, *(Slip(*way) for way in ways)]


def backward_slips(weights: Floats, d_weights: Floats, d_scaled: Floats) -> dict[str, Floats]:
    """What each slip on the way back through the softmax gives in place of `d_scaled`."""
    return {
        "softmax-skipped": d_weights,
        "mean-kept": weights * d_weights,
        "own-score-only": weights * (1 - weights) * d_weights,
        "gradient-sign": -d_scaled,
    }


def pairs(singles: Sequence[Slip]) -> Iterator[tuple[Slip, Slip]]:
    """Every two slips that can be made at once."""
    for first, second in combinations(singles, 2):
        changed = first.changes.keys() | second.changes.keys()
        is_pointless = "no-mask" in (first.id, second.id) and changed >= {"allowed", "masking"}
        if len(changed) == len(first.changes) + len(second.changes) and not is_pointless:
            yield first, second


def made(right: Method, *mistakes: Slip) -> Method:
    return replace(right, **{name: value for slip in mistakes for name, value in slip.changes.items()})


def however_filled(method: Method) -> list[Method]:
    """The method with each way of blocking a score, where the way can matter."""
    empty_line = not (method.allowed.any(axis=-1).all() and method.allowed.any(axis=-2).all())
    matters = empty_line or method.masking == "zeros" or method.sums in ("heads", "batch")
    return [replace(method, fill=fill) for fill in FILLS] if matters else [method]


def first_changed_row(right: Method, slip: Slip, q: Floats, k: Floats) -> int:
    """The first row whose weights the slip changes, when it is made alone."""
    before, after = (method.weights(method.logits(q, k)) for method in (right, made(right, slip)))
    changed = ~np.isclose(before, after, rtol=0, atol=1e-4)
    by_row = changed.swapaxes(0, -2).reshape(len(right.allowed), -1).sum(axis=1) > 0
    return int(by_row.argmax())


def in_order(names: Sequence[str]) -> list[str]:
    return [name for name in SLIPS if name in names] + sorted(set(names) - set(SLIPS))
