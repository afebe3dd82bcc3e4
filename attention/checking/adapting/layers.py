"""A layer that cannot be watched, such as one in NumPy, Keras or Flax, as a function of Q, K and V.

Each token of X is one-hot, so it picks out one row of each W. For the length of a call, those rows hold our
Q, K and V, and W_O is the identity.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from attention.base.arrays import Floats
from attention.checking.adapting import names
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.calls import Call, converted
from attention.checking.adapting.members import Member, replaced
from attention.checking.adapting.names import named, role_of
from attention.checking.adapting.target import Target
from attention.checking.adapting.wiring import Projections, Wiring, check_applied
from attention.checking.judging import cases
from attention.checking.judging.cases import Case
from attention.checking.judging.running import Failure, Observations, numbers

QUIET = 2.0**-20  # X is kept tiny, in case a residual connection adds it to the output


@dataclass(frozen=True, eq=False)
class WeightRoles:
    makers: dict[Member, int]  # the projections of X, each with the axis that meets X
    mixer: Member | None
    biases: list[Member]


def projections(call: Call) -> Iterator[Projections]:
    """The layer's projections, read as X W and as X Wᵀ wherever the shapes allow it."""
    if not all(x.put or x.is_parameter for x in call.target.weights):
        return
    case = cases.ordinary(call.sizes)
    output = call.run(case, Observations())
    used = []
    for weight in call.target.weights:
        with disturbed([weight], call):
            changed = call.run(case, Observations())
        if not np.array_equal(changed, output):
            used.append(weight)
    makers = [x for x in used if role_of(x.path) or named(names.FUSED, x.path)]
    makers = makers or used[: 3 if len(used) > 2 else 1]
    mixers = [x for x in used if x not in makers]
    paths = [x.path for x in makers]
    check_applied(paths, [x.path for x in call.target.weights if x not in used], bool(mixers))
    if not makers or len(mixers) > 1 or call.width < (call.sizes.tokens if call.sizes.only_length else 3):
        return

    biases = [x for x in call.target.members if x.shape and named(names.BIAS, x.name)]
    biases = [x for x in biases if x.is_parameter or (x.put and math.prod(x.shape) == x.shape[-1])]
    tokens = call.sizes.tokens if call.sizes.only_length else min(call.sizes.tokens, call.width)
    batch = call.sizes.batch if call.width >= 3 * tokens else 1  # each token needs a row of W to itself
    sizes = replace(call.sizes, tokens=tokens, batch=batch, longest=call.width)
    meeting = [[axis for axis, size in enumerate(x.shape) if size == call.width] for x in makers]
    for axes in dict.fromkeys(tuple(x[side] for x in meeting) for side in (0, -1)) if all(meeting) else ():
        survey = WeightRoles(dict(zip(makers, axes, strict=True)), next(iter(mixers), None), biases)
        widths = [math.prod(x.shape) // call.width for x in makers]
        yield Projections(paths, widths, bool(mixers), sizes, partial(_through, survey), call.target.extras)


def is_transparent(adapted: Adapted) -> bool:
    """Do our Q, K and V reach the attention unchanged?

    A norm would change them, and a transposed W lose columns.
    """
    case = cases.first_cases(adapted.sizes)[0]
    try:
        got = adapted.subject.run(case)
        louder = adapted.through(adapted.call, case, Observations(), loudness=2.0**-4)  # type: ignore[call-arg]
        doubled = adapted.subject.run(replace(case, v=2 * case.v))
    except Failure:
        return False
    is_linear = np.allclose(doubled, 2 * got, atol=1e-3, rtol=1e-3, equal_nan=True)
    is_whole = (np.nan_to_num(np.abs(got), nan=1) > 1e-5).any(axis=-2).all()
    return bool(is_linear and is_whole and np.allclose(louder, got, atol=0.07, equal_nan=True))


def _through(
    survey: WeightRoles,
    wiring: Wiring,
    call: Call,
    case: Case,
    observed: Observations,
    loudness: float = QUIET,
) -> Floats:
    batch, heads, n, _ = case.q.shape
    widths = [math.prod(x.shape) // call.width for x in survey.makers]
    picker = np.eye(batch * n, call.width)
    rows = picker.T @ wiring.projected(case, sum(widths)).reshape(batch * n, -1) / loudness
    values = {bias: np.zeros(bias.shape) for bias in survey.biases}
    parts = np.split(rows, np.cumsum(widths)[:-1], axis=1)
    for (maker, axis), part in zip(survey.makers.items(), parts, strict=True):
        values[maker] = np.moveaxis(part.reshape(call.width, *np.delete(maker.shape, axis)), 0, axis)
    if mixer := survey.mixer:
        values[mixer] = np.eye(math.prod(mixer.shape[:-1]), mixer.shape[-1]).reshape(mixer.shape)
    with replaced({member: _like(member, value, call) for member, value in values.items()}):
        joined = call.run(case, observed, loudness * picker.reshape(batch, 1, n, -1))[:, 0]
    return wiring.by_head(joined[..., : heads * case.v.shape[-1]] if mixer else joined)


def disturbed(members: Sequence[Member], call: Call) -> AbstractContextManager[None]:
    """Give these arrays other numbers for a while, to see what depends on them."""
    rng = np.random.default_rng(1)
    return replaced(
        {x: _like(x, np.asarray(numbers(x.value)) + rng.normal(size=x.shape), call) for x in members}
    )


def _like(member: Member, value: Floats, call: Call) -> object:
    kinds: dict[type, str] = {list: "lists", np.ndarray: "numpy"}
    return converted(np.asarray(value), kinds.get(type(member.value), call.library), call.target)


def with_weights(target: Target, heads: int | None) -> Iterator[Target]:
    """Turn a function of X and weights into a layer, by binding weights of ours.

    Other code is left as it is.
    """
    matrices = [x.name for x in target.parameters[1:] if named(names.MATRIX, x.name)]
    if not matrices:
        yield target
        return
    splits = heads or any(named(names.HEAD_COUNT, x.name) for x in target.parameters)
    width = 8 * (heads or cases.HEADS) if splits else target.declared_d() or 24
    columns = {x: 3 * width if named(f"{names.FUSED}|w_?attn", x) else width for x in matrices}
    rng, library = np.random.default_rng(0), target.libraries()[0][0]
    weights = {x: rng.normal(size=(width, count)) / math.sqrt(width) for x, count in columns.items()}
    for order in ("ij", "ji") if 3 * width in columns.values() else ("ij",):  # for X W, and for X Wᵀ
        given = {name: converted(np.einsum(f"ij->{order}", x), library) for name, x in weights.items()}
        yield Target(partial(target.code, **given))
