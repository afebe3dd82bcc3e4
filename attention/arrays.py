"""The checks that stand in front of `attend`, kept apart so that core.py shows only the formula."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attention.errors import InputError

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Ids = NDArray[np.int64]


def as_array(values: Any) -> NDArray[Any]:
    """np.asarray that also takes tensors with gradients, on any device, and in bfloat16, which NumPy lacks.

    A tensor is known by its methods, so PyTorch is never imported. What is no array raises ValueError.
    """
    try:
        if hasattr(values, "detach"):
            narrow = values.is_floating_point() and values.element_size() < 4
            values = values.detach().cpu().float() if narrow else values.detach().cpu()
        array = np.asarray(values)
    except (AttributeError, TypeError, RuntimeError) as error:
        if not isinstance(values, list | tuple):
            raise ValueError(error) from error
        array = np.asarray([as_array(item) for item in values])  # a list of such tensors
    is_bfloat16 = array.dtype.kind == "V" and array.dtype.name == "bfloat16"  # JAX's or TensorFlow's
    return array.astype(np.float32) if is_bfloat16 else array


def real_array(name: str, values: ArrayLike) -> Floats:
    """Floats stay as wide as they are, but at least float32; whole numbers become float64."""
    try:
        array = as_array(values)
    except ValueError:
        raise InputError("not_numbers", name=name) from None
    if array.dtype.kind not in "fiub":
        raise InputError("not_numbers", name=name)
    wide = np.result_type(array, np.float32) if array.dtype.kind == "f" else np.float64
    return array.astype(wide, copy=False)


def matrix(name: str, values: ArrayLike) -> Floats:
    array = real_array(name, values)
    if array.ndim < 2 or 0 in array.shape:
        raise InputError("not_matrix", name=name, shape=array.shape)
    return array


def finite_matrix(name: str, values: ArrayLike) -> Floats:
    array = matrix(name, values)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError("not_finite", name=name, index=index, value=array[tuple(index)])
    return array


def checked_inputs(
    q: ArrayLike, k: ArrayLike, v: ArrayLike, fill: float, check_finite: bool = True
) -> tuple[Floats, Floats, Floats]:
    checked = finite_matrix if check_finite else matrix
    q, k, v = checked("Q", q), checked("K", k), checked("V", v)
    if q.shape[-1] != k.shape[-1]:
        raise InputError("widths_differ", q=q.shape[-1], k=k.shape[-1])
    if k.shape[-2] != v.shape[-2]:
        raise InputError("rows_differ", k=k.shape[-2], v=v.shape[-2])
    try:
        np.broadcast_shapes(q.shape[:-2], k.shape[:-2], v.shape[:-2])
    except ValueError:
        raise InputError("batches_differ", q=q.shape, k=k.shape, v=v.shape) from None
    if not (isinstance(fill, Real) and fill <= float(np.finfo(np.result_type(q, k)).max)):
        raise InputError("bad_fill", fill=fill)
    return q, k, v


def boolean_array(name: str, values: ArrayLike) -> Mask:
    """Only booleans will do: in other people's code 1 and 0 each mean "allowed" about half the time."""
    try:
        array = as_array(values)
    except ValueError:
        raise InputError("not_boolean", name=name, dtype="object") from None
    if array.dtype != np.bool_:
        raise InputError("not_boolean", name=name, dtype=array.dtype)
    return array


def checked_mask(allowed: ArrayLike | None, scores: tuple[int, ...], values: tuple[int, ...]) -> Mask:
    """The mask, spread over the shape of the scores. It may add batch axes, but no rows or columns."""
    mask = boolean_array("allowed", True if allowed is None else allowed)
    try:
        batches = np.broadcast_shapes(mask.shape[:-2], scores[:-2])
        np.broadcast_shapes(batches, values[:-2])
        return np.broadcast_to(mask, batches + scores[-2:])
    except ValueError:
        raise InputError("mask_shape", mask=mask.shape, scores=scores) from None


def whole_number(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise InputError("not_whole", name=name, value=value, least=least)
    return value
