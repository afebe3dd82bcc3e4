"""A PyTorch layer as a function of Q, K and V, by `capture`'s observer.

One pass shows the Q and K that the layer really multiplies, after any norm, RoPE or sharing of heads. In a
second pass ours are put in their place, and its weights are read. surroundings.py tests all the rest.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention.base.arrays import Floats, Ids
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import Call
from attention.checking.adapting.layers import disturbed
from attention.checking.adapting.names import role_of
from attention.checking.judging.cases import Case, ordinary
from attention.checking.judging.running import Failure, Observations, say
from attention.tensors.captured import softmax_of
from attention.tensors.kernels import copied
from attention.tensors.sighting import Sighting
from attention.tensors.watching import PRODUCTS, Tag, Watcher, address

# An operand's role, the numbers that it is known by, and its new ones.
Swap = tuple[str, Floats, Floats | None]


class Swapper(Watcher):  # type: ignore[no-untyped-call, unused-ignore]
    """The observer, which can also put other numbers in the place of a product's operand."""

    def __init__(self, call: Call, swaps: Sequence[Swap]) -> None:
        self.seen: list[Sighting] = []
        super().__init__(self.seen.append, lambda: False)
        self.tags = {
            address(x.value): Tag(is_learned=True) for x in call.target.weights if isinstance(x.value, Tensor)
        }
        self.swaps = swaps
        self.operands: dict[str, list[Tensor]] = {}  # those that `swaps` knew, by role
        self.before: list[Floats] = []  # what went into each learned matrix before the attention
        self.after: list[Floats] = []  # and after it
        self.is_blended = False  # whether the heads' outputs met a gate, a residual or a norm before W_O

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func.__name__.partition(".")[0]
        tensors = [x for x in args if isinstance(x, Tensor)]
        flowing = [x for x in tensors[-2:] if not self.tag_of(x).is_learned]
        is_late = any(self.tag_of(x).source >= 0 for x in tensors)
        if name in PRODUCTS and len(flowing) == 1:
            (self.after if is_late else self.before).append(copied(flowing[0]))
        elif is_late and not self.after:
            self.is_blended |= len(tensors) > 1 or "norm" in name
        elif name in PRODUCTS or name.startswith("_scaled_dot_product"):
            args = [self.swapped(x) if isinstance(x, Tensor) and x.ndim > 1 else x for x in args]
        return super().__torch_dispatch__(func, types, args, kwargs)

    def swapped(self, operand: Tensor) -> Tensor:
        tag = self.tag_of(operand)
        for role, old, new in (x for x in self.swaps if x[1].size == operand.numel()):
            for axis in (-1, -2):  # as it lies, and transposed
                turned = copied(operand).swapaxes(-1, axis) / tag.factor
                if np.allclose(turned.reshape(old.shape), old, atol=0):
                    self.operands.setdefault(role, []).append(operand)
                    # Where Q and K are the same numbers, the next such operand takes the other role.
                    self.swaps = sorted(self.swaps, key=lambda swap: swap[1] is old)
                    if new is not None:
                        values = new.reshape(turned.shape).swapaxes(-1, axis) * tag.factor
                        operand = torch.tensor(values).to(operand).contiguous()
                        self.tags[address(operand)] = tag
                    return operand
        return operand


@dataclass(frozen=True, eq=False)
class Pass:
    """One run of the layer. Its heads may come one at a time, or folded into the batch in any order."""

    watcher: Swapper
    output: Floats  # (batch, 1, n, width)
    order: Ids | slice  # sorts the heads by their item of the batch

    @cached_property
    def first(self) -> list[Sighting]:
        """The attentions that no other one feeds."""
        return [x for x in self.watcher.seen if x.query_source == x.key_source == -1]

    @property
    def is_self_attention(self) -> bool:
        batch, _, n, _ = self.output.shape
        shapes = {(*x.q.shape[2:], x.k.shape[2], x.v.shape[3]) for x in self.first}
        is_square = all(rows == keys == n for rows, _, keys, _ in shapes)
        return len(shapes) == 1 and is_square and sum(x.q[..., 0, 0].size for x in self.first) % batch == 0

    def __getitem__(self, name: str) -> Floats:
        """The table "q", "k", "v" or "weights", as (batch, heads, n, columns)."""
        tables = []
        for seen in self.first:
            k, v = (x.repeat(seen.q.shape[1] // x.shape[1], axis=1) for x in (seen.k, seen.v))
            table = softmax_of(seen, k)[1] if name == "weights" else {"q": seen.q, "k": k, "v": v}[name]
            tables.append(table.reshape(-1, *table.shape[2:]))
        return np.concatenate(tables)[self.order].reshape(len(self.output), -1, *tables[0].shape[1:])

    def swaps(self, roles: Mapping[str, str], new: Mapping[str, Floats]) -> Iterator[Swap]:
        """`roles` gives the observer's name for each of Q, K and V."""
        ends = np.cumsum([x.q[..., 0, 0].size for x in self.first])
        for role, name in roles.items():
            unsorted = np.zeros_like(new.get(role, self[name]).reshape(ends[-1], -1))
            unsorted[self.order] = new.get(role, self[name]).reshape(ends[-1], -1)
            for seen, part in zip(self.first, np.split(unsorted, ends[:-1]), strict=True):
                old = getattr(seen, name)
                first_of_group = part.reshape(*old.shape[:2], -1, *old.shape[2:])[:, :, 0]
                yield role, old, first_of_group if role in new else None


@dataclass(frozen=True, eq=False)
class WatchedLayer:
    roles: Mapping[str, str]  # the observer cannot tell Q from K, and may have them the other way round
    plain: dict[object, Pass] = field(default_factory=dict)  # an undisturbed pass for each `_kind_of` call

    def run(
        self,
        call: Call,
        case: Case,
        x: Floats | None = None,
        swaps: Sequence[Swap] = (),
        observed: Observations | None = None,
    ) -> Pass:
        watcher, known = Swapper(call, swaps), self.plain.get(_kind_of(call, case))
        output = call.run(case, observed or Observations(), x, watcher)
        return Pass(watcher, output, known.order if known else slice(None))

    def undisturbed(self, call: Call, case: Case) -> Pass:
        """The pass on the usual X. Changing one item at a time shows which item each head belongs to."""
        if (kind := _kind_of(call, case)) not in self.plain:
            call, x = replace(call, ran=set()), call.x(case)
            found = self.run(call, case)
            if found.is_self_attention and len(x) > 1:
                others = (
                    self.run(call, case, np.where(item[:, None, None, None], -x, x))
                    for item in np.eye(len(x))
                )
                moved = [np.abs(other["v"] - found["v"]).sum(axis=(2, 3)).ravel() for other in others]
                found = replace(found, order=np.argsort(np.argmax(moved, axis=0), kind="stable"))
            self.plain[kind] = found
        return self.plain[kind]

    def __call__(self, call: Call, case: Case, observed: Observations) -> Floats:
        plain = self.undisturbed(call, case)
        if not plain.is_self_attention:
            if case.allowed.size == 1:  # with one token, PyTorch may multiply no matrices
                return case.v if np.isfinite(plain.output).all() else np.nan * case.v
            raise Failure(say("unseen", tokens=len(case.allowed)))
        new = {} if observed.learning else {"q": case.q, "k": case.k}
        found = self.run(call, case, None, list(plain.swaps(self.roles, new)), observed)
        observed.inputs = found.watcher.operands
        if not observed.inputs.keys() >= new.keys():
            raise Failure(say("random"))
        # A softmax that is written out with exp is recognised by its sums, so not once it has overflowed.
        return found["weights"] @ case.v if found.is_self_attention else np.nan * case.v


def _kind_of(call: Call, case: Case) -> object:
    """The sizes and the arguments, on which the layer's operations may depend."""
    return case.q.shape[::2], *call.fillers.items()


def adaptations(call: Call) -> list[Adapted] | None:
    """None if no attention over the tokens was seen, as where the softmax is missing."""
    case, layer = ordinary(call.sizes), WatchedLayer({})
    plain = layer.undisturbed(call, case)
    if not plain.is_self_attention:
        has_more_keys = any(x.q.shape[2] < x.k.shape[2] for x in plain.first)
        return [] if has_more_keys else None  # learned keys, or a memory, are more than we can replace
    with disturbed([x for x in call.target.weights if role_of(x.path) == "k"], call):
        other = layer.run(replace(call, ran=set()), case)
    # No two heads share a Q, and the weights that are named for K do not make it.
    pairs = [
        (q, k)
        for q, k in ("qk", "kq")
        if is_unshared(plain[q]) and (not other.is_self_attention or np.array_equal(plain[q], other[q]))
    ]
    found = []
    for q, k in pairs or [("q", "k")]:
        groups, d = shared_heads(plain[k]), plain[q].shape[-1]
        sizes = replace(call.sizes, groups=groups, widths=(d, d))
        found.append(
            Adapted(call, sizes, replace(layer, roles={"q": q, "k": k, "v": "v"}), (say("watched"),))
        )
    return found


def shared_heads(table: Floats) -> tuple[int, ...]:
    """For each head, the first one that has the same numbers."""
    same = np.isclose(table[:, :, None], table[:, None], equal_nan=True).all(axis=(0, 3, 4))
    return tuple(same.argmax(axis=1).tolist())


def is_unshared(table: Floats) -> bool:
    return len(set(shared_heads(table))) == table.shape[1]
