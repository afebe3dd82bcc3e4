"""Which columns of a layer's projections are each head's Q, K and V.

The projections' results are laid side by side, in the order in which they were made. The weights are
learned, so any consistent choice of columns is right; these are the choices that people make.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations, product

import numpy as np

from attention.base.arrays import Floats, Ids
from attention.base.errors import InputError
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import Call
from attention.checking.adapting.names import KV_HEADS, OUTPUT_LAYER, named, role_of
from attention.checking.judging import cases
from attention.checking.judging.cases import Case, Sizes
from attention.checking.judging.running import Failure, Message, Observations, say
from attention.layer import split_heads

MOST_HEADS = 64  # the most that are tried when the number of heads has to be measured


@dataclass(frozen=True, eq=False)
class Wiring:
    q: Ids  # (heads, d)
    k: Ids  # (kv_heads, d)
    v: Ids  # (kv_heads, dv)
    groups: tuple[int, ...]  # for each head, its K and V head
    joined_in_runs: bool
    usual: bool

    def projected(self, case: Case, width: int) -> Floats:
        """What the projections must give, (batch, n, width), for the heads to receive the case."""
        columns = np.zeros((len(case.q), case.q.shape[-2], width))
        shared = list(self.groups)
        for where, x in ((self.q, case.q), (self.k[shared], case.k), (self.v[shared], case.v)):
            columns[..., where] = x.swapaxes(1, 2)
        return columns

    def by_head(self, joined: Floats) -> Floats:
        wanted = (*joined.shape[:2], len(self.q) * self.v.shape[1])
        if joined.shape != wanted:
            message = say("joined_shape", found=str(joined.shape), wanted=str(wanted))
            raise Failure(message, "heads" if len(self.q) > 1 else "output")
        if self.joined_in_runs:
            return split_heads(joined, len(self.q))
        return np.moveaxis(joined.reshape(*joined.shape[:2], -1, len(self.q)), -1, 1)


@dataclass(frozen=True, eq=False)
class Projections:
    """A layer's projections, and a function that runs the layer with their results replaced."""

    names: list[str]
    widths: list[int]
    mixed: bool  # whether the layer has a W_O
    sizes: Sizes
    through: Callable[[Wiring, Call, Case, Observations], Floats]
    extras: tuple[str, ...] = ()


def adaptations(call: Call, found: Projections, asked: int | None) -> Iterator[Adapted]:
    declared, projections = len(call.sizes.groups), len(found.names)
    if projections > 3 and projections % 3 == 0 and projections // 3 >= declared:
        declared = projections // 3
    elif found.widths == [call.width / declared] * 3 and not asked:
        declared = 1  # the class is one head of many, and was told their number only to find its width
    if asked and projections in (1, 3) and not any(_wirings(found.names, found.widths, asked, call)):
        raise InputError("check_heads_fit", names=", ".join(found.names), heads=asked)
    if declared > 1 or asked:
        yield from _wired(call, found, declared)
        return
    unsure: list[Adapted] = []
    for heads in range(1, MOST_HEADS + 1):
        wired = list(_wired(call, found, heads))
        if any(map(_has_such_heads, wired)):
            yield from wired
            return
        unsure += wired
    yield from (replace(x, usual=False) for x in unsure if x.usual)


def _wired(call: Call, found: Projections, heads: int) -> Iterator[Adapted]:
    is_v: dict[frozenset[int], bool] = {}
    for wiring in sorted(_wirings(found.names, found.widths, heads, call), key=lambda x: not x.usual):
        sizes = replace(found.sizes, groups=wiring.groups, widths=(wiring.q.shape[1], wiring.v.shape[1]))
        through = partial(found.through, wiring)
        adapted = Adapted(call, sizes, through, _about(found), wiring.usual, found.extras)
        if (columns := frozenset(wiring.v.ravel().tolist())) not in is_v:
            is_v[columns] = {role_of(name) for name in found.names} == set("qkv") or _holds_v(adapted)
        if is_v[columns]:
            yield adapted


def check_applied(used: Sequence[str], idle: Sequence[str], mixed: bool) -> None:
    """Refuse a layer that omits a projection or applies one twice. Swapping results would hide that."""
    roles = {role_of(name) for name in used}
    for name in idle:
        role = role_of(name)
        if role and {role, *roles} == set("qkv") != roles:
            raise Failure(
                say("not_applied", name=name, role=role.upper()), "output" if role == "v" else "scores"
            )
        if named(OUTPUT_LAYER, name) and used and not mixed:
            raise Failure(say("not_mixed", name=name), "output")
    if roles in ({"q", "v"}, {"k", "v"}):
        raise Failure(say("applied_twice", name=next(x for x in used if role_of(x) != "v")), "scores")


def _holds_v(adapted: Adapted) -> bool:
    """Are these V's columns? Only those make the output zero when they are zero. NaN is counted as zero."""
    case = cases.ordinary(adapted.sizes)
    with suppress(Failure):
        return bool(np.abs(np.nan_to_num(adapted.subject.run(replace(case, v=0 * case.v)))).max() < 1e-5)
    return False


def _has_such_heads(adapted: Adapted) -> bool:
    """Does the layer have these heads?

    A head's columns share its weights, so equal columns of V stay equal.
    """
    case = cases.ordinary(adapted.sizes)
    with suppress(Failure):
        got = adapted.subject.run(replace(case, v=np.broadcast_to(case.v[..., :1], case.v.shape)))
        return np.allclose(got, got[..., :1], atol=1e-4, equal_nan=True)
    return False


def _about(found: Projections) -> tuple[Message, ...]:
    kind = {1: "fused", 2: "partly_fused", 3: "separate"}.get(len(found.names), "per_head")
    return say(kind), say("with_wo" if found.mixed else "without_wo")


def _wirings(names: Sequence[str], widths: Sequence[int], heads: int, call: Call) -> Iterator[Wiring]:
    for q, k, v in _parts(names, widths, heads, call.target.declared(KV_HEADS)):
        d = len(q) // heads
        if not d or len(q) % heads or len(k) % d or heads % (len(k) // d) or len(v) % (len(k) // d):
            continue
        shared = len(k) // d
        neighbours = tuple(head // (heads // shared) for head in range(heads))
        groupings = dict.fromkeys([neighbours, tuple(head % shared for head in range(heads))])
        orders = (True, False) if heads > 1 else (True,)
        for split_in_runs, joined_in_runs, groups in product(orders, orders, groupings):
            split = [
                x.reshape(count, -1) if split_in_runs else x.reshape(-1, count).T
                for x, count in ((q, heads), (k, shared), (v, shared))
            ]
            usual = split_in_runs and joined_in_runs and groups == neighbours
            yield Wiring(split[0], split[1], split[2], groups, joined_in_runs, usual)


def _parts(
    names: Sequence[str], widths: Sequence[int], heads: int, kv_heads: int | None
) -> Iterator[Sequence[Ids]]:
    """The columns of Q, of K and of V."""
    columns = np.arange(sum(widths))
    by_site = np.split(columns, np.cumsum(widths)[:-1])
    roles = [role_of(name) for name in names]
    if set(roles) >= set("qkv"):
        yield [
            np.concatenate([x for x, r in zip(by_site, roles, strict=True) if r == role]) for role in "qkv"
        ]
        return
    thirds: list[Sequence[Ids]] = []
    if len(by_site) % 3 == 0:
        thirds.append([np.concatenate(by_site[i::3]) for i in range(3)])
    if kv_heads and kv_heads < heads and len(columns) % (heads + 2 * kv_heads) == 0:
        d = len(columns) // (heads + 2 * kv_heads)
        thirds.append(np.split(columns, [heads * d, (heads + kv_heads) * d]))
    if len(by_site) != 3 and len(columns) % (3 * heads) == 0:
        d = len(columns) // (3 * heads)
        for run in dict.fromkeys([heads * d, d, 1, heads]):  # QQKKVV, or QKVQKV by head or by column
            thirds.append([columns.reshape(-1, 3, run)[:, i].ravel() for i in range(3)])
    for three in thirds:
        yield from permutations(three)
