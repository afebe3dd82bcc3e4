"""A PyTorch layer as a function of Q, K and V.

The results of its projections are swapped for our own Q, K and V, and the heads' outputs are read on
their way into W_O. What lies between is the attention, whatever the layer's weights are.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from attention.base.arrays import Floats
from attention.checking.adapting.calls import Call
from attention.checking.adapting.names import role_of
from attention.checking.adapting.tracing import Product, Site, Tap, address
from attention.checking.adapting.wiring import Projections, Wiring, check_applied
from attention.checking.judging.cases import Case, ordinary
from attention.checking.judging.running import Failure, Observations, say

Front = tuple[int, ...]  # the axes that hold a tensor's batch and its tokens


@dataclass(frozen=True, eq=False)
class ProductRoles:
    names: dict[int, str]
    makers: dict[Site, Front]  # the projections of X
    widths: list[int]
    mixers: dict[Site, Front]  # W_O, whose input is the joined heads


def projections(call: Call) -> Projections | None:
    """Find the projections by running the layer and changing one thing at a time.

    None if they are unusual.
    """
    learned = [
        x for x in call.target.members if isinstance(x.value, Tensor) and (x.is_parameter or x.is_weight)
    ]
    names = {address(x.value): x.path.removesuffix(".weight") for x in learned}
    case, batch, n = ordinary(call.sizes), call.sizes.batch, call.sizes.tokens

    def tapped(changed: Callable[[Site], bool]) -> tuple[Tap, Floats]:
        tap = Tap(names, lambda site, result: result * 0.5 + 1 if changed(site) else result)
        return tap, call.run(case, Observations(), tap=tap)

    def unmoved(tap: Tap) -> list[Product]:
        pairs = zip(plain.products, tap.products, strict=False)
        return [a for a, b in pairs if torch.equal(a.input.nan_to_num(), b.input.nan_to_num())]

    # A projection of X gets the same input whatever the other products give. W_O's input depends on those
    # projections alone.
    plain, output = tapped(lambda site: False)
    first = [x for x in unmoved(tapped(lambda site: True)[0]) if x.input.isfinite().all()]
    counts = Counter(x.site for x in first)
    later, later_output = tapped(lambda site: site not in counts)
    second = [x for x in unmoved(later) if x.site not in counts]
    second = [x for x in second if x.input.isfinite().all()] or second[:1]  # NaN hides every dependence
    makers = {x.site: _front(x.output.shape, batch, n, call.axes) for x in first}
    mixers = {x.site: _front(x.input.shape, batch, n, call.axes) for x in second}
    # A projection made of two matrices, as in LoRA.
    in_two_steps = plain.past_softmax and any(x.early for x in second)
    if not first or in_two_steps or not all([*makers.values(), *mixers.values()]):
        return None

    used = [site.name for site in makers]
    roles = Counter(map(role_of, used))
    mixed = bool(second) and not (np.isfinite(output).any() and np.array_equal(output, later_output))
    idle = [name for x in learned if x.is_weight and (name := names[address(x.value)]) not in used]
    check_applied(used, idle, mixed)
    # One head's weights serve every head.
    if min(counts.values()) > 1 and (name := next(filter(role_of, idle), "")):
        raise Failure(say("not_applied", name=name, role=str(role_of(name)).upper()), "heads")
    if set(roles) != set("qkv") and (len(set(counts.values())) > 1 or list(counts.values()) == [3]):
        raise Failure(say("applied_twice", name=counts.most_common(1)[0][0].name), "scores")

    end = plain.products.index(second[0]) if second else len(plain.products)
    extras = [name for name, before in plain.others if 0 < before <= end]
    if set(roles) >= set("qkv") and (None in roles or len(set(roles.values())) > 1):
        extras += used  # the further projections may be a gate, or a second attention
    widths = list({x.site: x.output.numel() // (batch * n) for x in first}.values())
    through = partial(_through, ProductRoles(names, makers, widths, mixers))
    return Projections(used, widths, bool(mixers), call.sizes, through, tuple(extras))


def _through(survey: ProductRoles, wiring: Wiring, call: Call, case: Case, observed: Observations) -> Floats:
    batch, _, n, _ = case.q.shape
    width = sum(survey.widths)
    projected = torch.tensor(wiring.projected(case, width))
    if observed.gains is not None:
        roles = np.isin(range(width), wiring.k) + 2 * np.isin(range(width), wiring.v)
        projected = projected * observed.gains[roles]
    given = dict(zip(survey.makers, torch.split(projected, survey.widths, -1), strict=True))

    def swap(site: Site, result: Tensor) -> Tensor:
        if site not in given:
            return result
        front = survey.makers[site]
        first = tuple(range(len(front)))
        shaped = given[site].reshape(result.movedim(front, first).shape).movedim(first, front)
        return shaped.to(result, copy=True).contiguous()

    # X is kept tiny, in case a residual connection adds it to the output.
    tap = Tap(survey.names, swap)
    joined = call.run(case, observed, call.x(case) * 1e-7, tap)[:, 0]
    if mixing := [(x.input, survey.mixers[x.site]) for x in tap.products if x.site in survey.mixers]:
        observed.output = [x for x, _ in mixing]
        parts = [x.detach().movedim(front, (0, 1)[: len(front)]).reshape(batch, n, -1) for x, front in mixing]
        joined = torch.cat(parts, -1).cpu().double().numpy()
    return wiring.by_head(joined)


def _front(shape: Sequence[int], batch: int, n: int, axes: str) -> Front:
    tokens = [i for i, size in enumerate(shape) if size == n]
    if "b" not in axes:
        return tuple(tokens[:1])
    pairs = [(i, j) for j in tokens for i, size in enumerate(shape) if size == batch and i != j]
    if pairs:
        return max(pairs, key=lambda pair: (pair[0] < pair[1]) == (axes == "bnw"))
    return (0,) if shape[0] == batch * n else ()
