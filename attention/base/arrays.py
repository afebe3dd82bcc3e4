"""The checks that stand in front of `attend`, kept apart so that core.py shows only the formula."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attention.base.errors import InputError, excerpt

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Ids = NDArray[np.int64]
Shape = tuple[int, ...]


def as_array(values: Any) -> NDArray[Any]:
    """np.asarray that also takes tensors with gradients, on any device, and in bfloat16, which NumPy lacks.

    A tensor is recognised by its methods, so PyTorch is never imported. Anything else that is not an array
    raises ValueError.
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
    q: ArrayLike, k: ArrayLike, v: ArrayLike, scale: bool, fill: float, check_finite: bool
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
    check_scale(scale)
    if not (isinstance(fill, Real) and fill <= float(np.finfo(np.result_type(q, k)).max)):
        raise InputError("bad_fill", fill=fill)
    return q, k, v


def check_scale(scale: object) -> None:
    """Accept only a bool. PyTorch's `scale` is the factor itself, so a number from there would be misread."""
    if not isinstance(scale, bool | np.bool_):
        raise InputError("bad_scale", value=excerpt(repr(scale)))


def boolean_array(name: str, values: ArrayLike) -> Mask:
    """Only booleans will do: in other people's code 1 and 0 each mean "allowed" about half the time."""
    try:
        array = as_array(values)
    except ValueError:
        array = np.array(None)
    if array.dtype == np.bool_:
        return array
    if name == "is_pad":
        raise InputError("padding_not_boolean", dtype=array.dtype)
    additive = array.dtype.kind in "fi" and ((array == 0) | (array <= -1000)).all()  # BERT adds −10,000
    raise InputError("mask_additive" if additive else "mask_not_boolean", dtype=array.dtype)


def checked_mask(allowed: ArrayLike | None, scores: Shape, values: Shape) -> Mask:
    """The mask, broadcast to the shape of the scores.

    V's leading axes count as leading axes of the scores.
    """
    mask = boolean_array("allowed", True if allowed is None else allowed)
    check_mask_shape(mask.shape, np.broadcast_shapes(scores[:-2], values[:-2]) + scores[-2:])
    return np.broadcast_to(mask, np.broadcast_shapes(mask.shape, scores))


def check_mask_shape(mask: Shape, scores: Shape) -> None:
    """Stricter than broadcasting, which would lay a (batch, 1, m) padding mask over the heads."""
    if len(mask) == len(scores) - 1 > 2:
        raise InputError("mask_no_head_axis", mask=mask, scores=scores)
    if len(mask) not in (0, 1, 2, len(scores)):
        raise InputError("mask_axes", mask=mask, scores=scores)
    if any(size not in (1, wanted) for size, wanted in zip(mask[::-1], scores[::-1], strict=False)):
        raise InputError("mask_sizes", mask=mask, scores=scores)


def checked_gradient(values: ArrayLike, output: Shape) -> Floats:
    gradient = finite_matrix("grad_output", values)
    if gradient.shape != output:
        raise InputError("gradient_shape", found=gradient.shape, wanted=output)
    return gradient


def summed_to(gradient: Floats, x: Floats) -> Floats:
    """An input that several heads or items share gets the sum of their gradients."""
    shape = (1,) * (gradient.ndim - x.ndim) + x.shape
    shared = tuple(axis for axis, size in enumerate(shape) if size != gradient.shape[axis])
    return gradient.sum(axis=shared).reshape(x.shape) if shared else gradient.reshape(x.shape)


def checked_ids(ids: ArrayLike) -> NDArray[Any]:
    """Labels of any kind, one for each token."""
    try:
        array = as_array(ids)
    except ValueError:
        raise InputError("not_ids") from None
    if not array.ndim or not array.size or array.dtype.kind not in "iubUf":
        raise InputError("not_ids")
    return array


def whole_number(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise InputError("not_whole", name=name, value=value, least=least)
    return value
