"""What must hold of any attention, so that testing it needs no reference: under RoPE, ALiBi or any norm.

Each test gives a Fault, or True, or False if it does not apply.
"""

import dis
import inspect
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.arguments import body_of
from attention.checking.adapting.calls import Call
from attention.checking.adapting.names import named
from attention.checking.judging.cases import TOKENS, Case, ordinary
from attention.checking.judging.example import Example, of_weights, square, table
from attention.checking.judging.report import Fault
from attention.checking.judging.running import Failure, Observations, numbers, say


def _changes(call: Call, case: Case) -> Iterator[tuple[int, int, Floats, Floats, Mask]]:
    """Change one token of X at a time.

    Yields the item and the token, X before and after, the output before and after, and the cells that moved.
    """
    x = call.x(case) * 2 / math.sqrt(call.width)  # small inputs leave every key some weight
    call, n = replace(call, memory=x), x.shape[2]
    before = call.run(case, Observations(), x)
    for item, token in product(range(len(x)), sorted({*range(min(n, TOKENS)), n - 1})):
        other = x.copy()
        other[item, 0, token] = x[item, 0, token - 1, ::-1] - x[item, 0, token]
        after = call.run(case, Observations(), other)
        moved = np.abs(after - before) > 2e-5 * np.abs(before).max()
        yield item, token, np.stack([x, other])[:, :, 0], np.stack([before, after])[:, :, 0], moved[:, 0]


def reach(call: Call) -> Mask:
    """Which other tokens each row of a layer's output depends on."""
    case = ordinary(replace(call.sizes, batch=1))
    found = np.zeros_like(case.allowed)
    for _, token, _, _, moved in _changes(call, case):
        found[:, token] = moved[0].any(axis=-1)
    return found & ~np.eye(len(found), dtype=bool)


def leak(call: Call, case: Case, rows: Mask | bool = True) -> Fault | None:
    """Test the layer with its own weights: no row may depend on a blocked token, or on another item."""
    batch, _, n, _ = case.q.shape
    allowed = np.broadcast_to(case.right.allowed, (batch, 1, n, n))[:, 0] | np.eye(n, dtype=bool)
    fault, size = None, 0
    for item, token, x, output, moved in _changes(call, case):
        wrong = moved & np.broadcast_to(rows, (batch, n))[..., None]
        wrong[item] &= ~allowed[item, :, token, None]
        size += wrong.any(axis=-1).sum()
        if wrong.any() and not fault:
            hit, row, _ = map(int, np.argwhere(wrong)[0])
            inputs = [table("x", x[0, item]), table("changed_x", x[1, item])]
            outputs = [table("output", output[0, hit]), table("changed_output", output[1, hit], wrong[hit])]
            inputs.append(square("allowed", allowed[item]))
            groups = [
                ([say("item", item=i)] if batch > 1 else [], y) for i, y in ((item, inputs), (hit, outputs))
            ]
            message = say("leaks", token=token, row=row) if hit == item else say("batch_mixed")
            example = Example(say("example_change"), groups)
            fault = Fault("mask" if hit == item else "output", (message,), example)
    return fault and replace(fault, size=size)


def steady(adapted: Adapted) -> Fault | bool:
    call, case, observed = adapted.call, ordinary(adapted.sizes), Observations(seek_nan=True)
    first, second = (
        call.run(case, x, call.x(case) / math.sqrt(call.width)) for x in (observed, Observations())
    )
    if not np.isfinite(first).all():
        where = [say("first_nan", place=observed.nan_place)] if observed.nan_place else []
        return Fault(None, (say("not_finite"), *where))
    return np.allclose(first, second, atol=1e-6) or Fault(None, (say("random"),))


def no_leak(adapted: Adapted) -> Fault | bool:
    call = adapted.call
    if not call.width or not (call.sizes.causal or call.sizes.batch > 1):
        return False
    fault = leak(call, ordinary(call.sizes))
    if fault and not adapted.is_opaque:  # the attention was measured as right, so the leak lies outside it
        stage = "heads" if adapted.subject.splits else "output"
        return replace(fault, stage=stage, findings=(*fault.findings, say("mixed_outside")))
    if fault and fault.stage == "mask":
        return replace(fault, findings=(*fault.findings, say("meant_unmasked")))
    return fault or True


def returned_weights(adapted: Adapted) -> Fault | bool:
    """Are the returned weights those that were used?

    Any returned table that changes with Q counts as weights.
    """
    case, observed, opposite = ordinary(adapted.sizes), Observations(), Observations()
    adapted.subject.run(case, observed)
    adapted.subject.run(replace(case, q=-case.q), opposite)
    shape = case.allowed.shape
    pairs = zip(map(numbers, observed.beside), map(numbers, opposite.beside), strict=False)
    tables = [
        x.reshape(-1, 1, *shape)
        for x, y in pairs
        if x is not None and y is not None and x.shape[-2:] == shape and not np.array_equal(x, y)
    ]
    weights = adapted.subject.weights(case)
    mean = weights.mean(axis=1, keepdims=True)  # nn.MultiheadAttention returns the heads' mean
    used = np.concatenate([weights, mean], axis=1).reshape(-1, *shape)
    misses = [~np.isclose(x, used, rtol=0, atol=0.011) for x in tables]
    if any((~x.any(axis=(2, 3))).any(axis=1).all() for x in misses):
        return True
    if not tables or shape[-1] == case.q.shape[-1] or _says_scores(adapted.call.target.code):
        return False
    shown = [square("used", used[0]), square("returned", tables[0][0, 0], misses[0][0, 0])]
    return Fault("weights", (say("other_weights"),), of_weights(case, 0, 0, shown), adapted.subject, case)


def _says_scores(code: object) -> bool:
    """Does the code return its scores on purpose, as in `return output, logits`?"""
    block = getattr(inspect.unwrap(body_of(code)), "__code__", None)
    steps = list(dis.get_instructions(block)) if block else []
    ends = [i for i, step in enumerate(steps) if step.opname == "RETURN_VALUE"]
    return any(named(r".*(score|logit|energy|qk)\w*", x.argrepr) for i in ends for x in steps[i - 2 : i])


def gradients(adapted: Adapted) -> Fault | bool:
    if not adapted.call.library.startswith("torch"):
        return False
    from attention.checking.adapting import pytorch

    try:
        adapted.subject.run(ordinary(adapted.sizes), observed := Observations(learning=True))
        reached = pytorch.reached(observed)
    except Failure as failure:
        if not adapted.call.width or failure.progress:  # a function may be meant for inference alone
            return False
        return Fault("weights", (say("no_backward", error=failure.message.details["error"]),))
    if missed := tuple(say(f"table.{role}") for role in "qkv" if reached.get(role) is False):
        return Fault("weights" if reached.get("v") else "output", (say("no_gradient", roles=missed),))
    return bool(reached)


def own_format(adapted: Adapted) -> Fault | bool:
    """A layer in 16 bits is tested in 32, where its numbers are clear. It must also run as it came."""
    call = adapted.call
    layer, dtype = call.target.widened or (None, None)
    if layer is None:
        return False
    in_format = say("in_format", dtype=dtype)
    layer.to(dtype)
    try:
        output = call.run(ordinary(call.sizes), Observations())
        return bool(np.isfinite(output).all()) or Fault(None, (say("not_finite"), in_format))
    except Failure as failure:
        return Fault.of(replace(failure, given=(in_format,)))
    finally:
        layer.float()
