"""The usual ways to call a student's code: its library, its axes, its sizes and its mask."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.checking.adapting import arguments, names
from attention.checking.adapting.arguments import Filler, MaskReading
from attention.checking.adapting.members import forgetting
from attention.checking.adapting.names import named
from attention.checking.adapting.target import Target, name_of
from attention.checking.judging import cases
from attention.checking.judging.cases import Case, Intent, Sizes
from attention.checking.judging.running import (
    Failure,
    Line,
    Message,
    Observations,
    guarded,
    numbers,
    parts_of,
    say,
)
from attention.layer import join_heads, split_heads

# The axes of the code's inputs. b: batch, h: heads, n: tokens, d: one head's width, w: all the heads side by
# side.
SPLIT, JOINED = ("bhnd", "bnd", "nd"), ("bnw", "nw")
UNUSUAL = ("bnhd", "nbd", "dn", "nbw")  # these axes are accepted only if the numbers fit them


@dataclass(frozen=True, eq=False)
class Call:
    target: Target
    library: str
    axes: str
    sizes: Sizes
    width: int = 0  # the width of X for a layer, and 0 for a function of Q, K and V
    fillers: Mapping[str, Filler] = field(default_factory=dict)
    withheld: bool = False  # whether the code takes a causal mask that this call does not pass
    memory: Floats | None = None  # a decoder's second input, kept fixed while X is changed
    places: list[int] = field(default_factory=list)  # the output's index among the returned values
    ran: set[Line] = field(default_factory=set)  # the student's lines that these calls have run
    decoding: bool = False  # whether the code is given only the new tokens, and may remember the others

    @property
    def masks(self) -> list[MaskReading]:
        return [x for x in self.fillers.values() if isinstance(x, MaskReading)]

    @property
    def has_table(self) -> bool:
        """Does the call pass an (n, m) mask, which can hold the causal one?"""
        return any(not x.is_padding for x in self.masks)

    @property
    def tables(self) -> list[str]:
        """The arguments for which we made up RoPE's tables."""
        return [name for name in self.fillers if named(names.ROTATION, name)]

    @property
    def likely(self) -> bool:
        return self.axes not in UNUSUAL and not any(x.spelling == "switch" for x in self.masks)

    def x(self, case: Case) -> Floats:
        return np.random.default_rng(0).normal(size=(len(case.q), 1, case.q.shape[-2], self.width))

    def run(self, case: Case, observed: Observations, x: Floats | None = None, watcher: Any = None) -> Floats:
        """The output, (batch, heads, n, dv). A layer takes X, and its output counts as one head."""
        parameters, roles = self.target.inputs, self.target.roles
        if self.width:
            x = self.x(case) if x is None else x
            memory = x if self.memory is None else self.memory
            arrays = [x, *(memory if named(names.MEMORY, p.name) else x for p in parameters[1:])]
        else:
            heads, start = sorted(set(self.sizes.groups)), -case.q.shape[-2] if self.decoding else 0
            arrays = [case.q if role == "q" else getattr(case, role)[:, heads, start:] for role in roles]
        inputs = [converted(_laid_out(array, self.axes), self.library, self.target) for array in arrays]
        if observed.learning:
            observed.inputs = {} if self.width else {role: [y] for role, y in zip(roles, inputs, strict=True)}
            inputs = [y.requires_grad_().clone() for y in inputs]  # the code may change a copy in place
        # Inputs go by position wherever they can, which also suits a decorator that hides their names.
        given = dict(zip((p.name for p in parameters), inputs, strict=True))
        positional = [given.pop(p.name) for p in parameters if p.kind is not p.KEYWORD_ONLY]
        for name, fill in self.fillers.items():
            given[name] = converted(fill(case), self.library, self.target)
        try:
            with (
                forgetting([] if self.decoding else self.target.stores),
                guarded(observed),
                self._watch(observed),
                watcher or nullcontext(),
            ):
                result = self.target.code(*positional, **given)
            output = self._output(result, case, observed)
        except Failure as failure:
            shape = _laid_out(arrays[0], self.axes).shape
            failure.given = (say("given", shape=str(shape), axes=axis_names(self.axes)),)
            failure.given += tuple(say("given_mask", mask=described(mask)) for mask in self.masks)
            raise
        self.ran.update(observed.lines)
        return output

    def _watch(self, observed: Observations) -> AbstractContextManager[Any]:
        if not self.library.startswith("torch"):
            return nullcontext()
        from attention.checking.adapting.pytorch import calling

        return calling(observed)

    def _output(self, result: Any, case: Case, observed: Observations) -> Floats:
        parts, (batch, heads, n, _) = parts_of(result), case.q.shape
        tables = {i: x for i, part in enumerate(parts) if (x := numbers(part)) is not None}
        if not tables:
            kind = type(result).__name__
            raise Failure(say("returned_none") if result is None else say("returned_other", kind=kind))
        # In a later case the weights may have the output's shape, so the index found by the first call is
        # tried first.
        order = sorted(tables, key=lambda i: (i not in self.places, tables[i].shape[-2:] == (n, n)))
        for i, axes in product(order, (self.axes, "bnw") if "h" in self.axes else (self.axes,)):
            columns = tables[i].size // (batch * n) if self.width else case.v.shape[-1]
            shape = (batch, 1 if self.width else heads, n, columns)
            wanted = _laid_out(np.empty(shape), axes).shape
            # Code that calls squeeze() also drops a batch of one, which does no harm.
            if tables[i].shape in (wanted, wanted[1:] if axes[0] == "b" and batch == 1 else wanted):
                self.places[:], observed.output = self.places or [i], parts[i]
                observed.beside = [x for j, x in enumerate(parts) if j not in (0, i)] if i else []
                return _gathered(tables[i].reshape(wanted), axes, shape)
        found, weights = tables[order[0]], case.weights
        if found.size == weights.size > 1 and np.allclose(found.ravel(), weights.ravel(), atol=1e-3):
            raise Failure(say("returned_weights"), "output")
        wanted = _laid_out(self.x(case) if self.width else case.expected, self.axes).shape
        raise Failure(say("returned_shape", found=str(found.shape), wanted=str(wanted)), "output")


def calls(target: Target, intent: Intent) -> Iterator[Call]:
    """Yield each call that runs and gives a new result, and then raise the failure that got furthest."""
    if not target.is_layer and not target.takes_qkv:
        if target.is_starter:
            raise Failure(say("three_arguments"))
        listed = ", ".join(x.name for x in target.parameters)
        raise InputError("check_not_qkv", name=name_of(target.code), parameters=listed)
    failures: dict[Failure, int] = {}
    results: set[tuple[object, ...]] = set()
    libraries, ran = target.libraries(), False
    for group in (group for kinds in libraries for group in _groups(target, intent, kinds)):
        for call, outcome in (x for bare in group for x in _attempts(bare)):
            if isinstance(outcome, Failure):
                # A failure under another library or unusual axes comes from our guess, so it is not held
                # against the code.
                if call.likely and call.library in libraries[0]:
                    # Prefer the message with fewer axes.
                    failures[outcome] = 0 if call.width else -len(call.axes)
            elif (result := (call.axes, call.withheld, call.has_table, outcome.tobytes())) not in results:
                results.add(result)
                ran |= call.likely
                yield _with_lengths(call)
        if ran:
            break
    if failures:
        raise max(failures, key=lambda failure: (failure.progress, failures[failure]))


def _groups(target: Target, intent: Intent, libraries: Sequence[str]) -> Iterator[list[Call]]:
    """Calls to try, in groups. A group is needed only if no usual call in an earlier one ran."""
    takes_heads = any(named(names.HEAD_COUNT, x.name) for x in target.options)
    words = " ".join([name_of(target.code), *(x.name for x in target.options)])
    cache = not target.is_layer and (not intent.causal or named(".*(cache|offset|start_pos|past).*", words))
    heads = (
        intent.heads or intent.asked_heads or (cases.HEADS if takes_heads else target.declared(names.HEADS))
    )

    def group(layouts: Sequence[str], n: int, ds: Sequence[int | None], width: int = 0) -> list[Call]:
        found = []
        ordered = layouts if intent.batch else sorted(layouts, key=lambda axes: "b" in axes)
        for library, axes, d in product(libraries, ordered, dict.fromkeys(ds)):
            count = (heads or cases.HEADS) if "h" in axes else (heads or 1) if "w" in axes else 1
            batch = cases.BATCH if "b" in axes and intent.batch else 1
            sizes = Sizes(
                intent.causal,
                batch,
                tuple(range(count)),
                (d, d) if d else None,
                n,
                window=intent.window,
                cache=cache,
            )
            found.append(Call(target, library, axes, sizes, width))
        return found

    split, joined = (*SPLIT, *UNUSUAL[:3]), (*JOINED, "nbw")
    if target.is_layer:
        for n, width in product(
            [cases.TOKENS, *target.lengths()], [intent.width] if intent.width else target.widths()
        ):
            d = target.declared(names.HEAD_WIDTH) or max(width // (heads or 1), 1)
            yield group(joined, n, [d], width)
        return
    # Code that takes a number of heads probably splits them itself, so joined axes are tried first.
    layouts = [joined, split] if takes_heads else [(*JOINED, *split) if (heads or 1) > 1 else split]
    ds = [None] if target.is_starter else [None, target.declared_d()]
    yield from (group(x, cases.TOKENS, ds) for x in layouts)
    if not target.is_starter:
        yield group(layouts[0], cases.TOKENS, [8])  # RoPE needs an even d
        yield from (group(layouts[0], n, ds) for n in target.lengths())


def _attempts(bare: Call) -> Iterator[tuple[Call, Floats | Failure]]:
    options, causal, case = bare.target.options, bare.sizes.causal, cases.ordinary(bare.sizes)
    told = any(map(arguments.is_causal_flag, options))
    mask = next(iter(arguments.masks_among(options)), None)
    ways = arguments.readings(mask.name, "b" in bare.axes) if mask else []
    ways += [MaskReading(mask.name, "switch", "nm")] if mask and causal else []

    def attempt(fillers: Mapping[str, Filler], withheld: bool) -> tuple[Call, Floats | Failure]:
        call = replace(bare, fillers=fillers, withheld=withheld, places=[], ran=set())
        try:
            return call, call.run(case, Observations())
        except Failure as failure:
            return call, failure

    for fillers in arguments.fillings(options, causal, len(bare.sizes.groups)):
        without, outcome = attempt(fillers, withheld=bool(mask) and causal and not told)
        # The call without a mask counts if the mask is optional, or if a flag does its work. Otherwise it
        # counts only when every spelling of the mask was refused.
        optional, refused = told or not mask or mask.default is None, True
        if optional:
            yield without, outcome
        for way in ways if without.withheld or not optional or isinstance(outcome, Failure) else ():
            call, result = attempt({**fillers, way.name: way}, withheld=way.spelling == "switch")
            refused &= isinstance(result, Failure) or call.withheld
            yield call, result
        if refused and not optional:
            yield without, outcome


def _with_lengths(call: Call) -> Call:
    if call.sizes.tokens in call.target.lengths() and not call.target.is_starter:
        try:
            call.run(cases.draw("shorter", call.sizes, call.sizes.tokens - 1), Observations())
        except Failure:
            return replace(call, sizes=replace(call.sizes, only_length=True))
    return call


def converted(value: Any, library: str, target: Target | None = None) -> Any:
    if type(value) is tuple:
        return tuple(converted(x, library, target) for x in value)
    if not isinstance(value, np.ndarray):
        return value
    if library in ("numpy", "lists"):
        return value.copy() if library == "numpy" else value.tolist()  # some code edits its inputs
    if library.startswith("torch"):
        from attention.checking.adapting.pytorch import tensor

        return tensor(value, library == "torch64", [x.value for x in target.weights] if target else [])
    make = sys.modules[library].constant if library == "tensorflow" else sys.modules[library].numpy.array
    return make(value.astype({"f": np.float32, "c": np.complex64}.get(value.dtype.kind, value.dtype)))


def axis_names(axes: str) -> tuple[Message, ...]:
    return tuple(say(f"axis.{axis}") for axis in axes)


def described(mask: MaskReading) -> Message:
    axes = mask.axes.removesuffix("m" if mask.spelling == "lengths" else "")
    return say(f"spelling.{mask.spelling}", name=mask.name, axes=axis_names(axes))


def _laid_out(x: Floats, axes: str) -> Floats:
    """From (batch, heads, n, d) to the code's own axes. An axis that is left out has one entry."""
    if "w" in axes:
        return np.ascontiguousarray(np.einsum(f"bnw->{axes}", join_heads(x)))
    return np.ascontiguousarray(np.einsum(f"bhnd->{axes}", x))


def _gathered(x: Floats, axes: str, shape: tuple[int, ...]) -> Floats:
    ordered = np.einsum(f"{axes}->{''.join(axis for axis in 'bhndw' if axis in axes)}", x)
    return (split_heads(ordered, shape[1]) if "w" in axes else ordered).reshape(shape)
