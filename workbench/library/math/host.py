"""For functions that NumPy and SciPy compute: their arguments as arrays, and their work as segments."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.lang import runtime
from workbench.lang.conversion import Operand, array_operand, complex_type, real_type
from workbench.lang.errors import unsupported
from workbench.lang.subscripts import MOST_DIMENSIONS
from workbench.lang.values import C64, C128, F32, Value, as_ndarray, dtype_of, normal
from workbench.library import arguments
from workbench.vp import expressions, tasks
from workbench.vp.array import NDArray, Shape, check_fits, trimmed
from workbench.vp.forms import F64
from workbench.vp.ir import DType
from workbench.vp.layout import MAX_RANK

Numbers = Any
"""An array or a single number, as NumPy's and SciPy's functions take and give them."""

silently = np.errstate(all="ignore")
"""A decorator: overflow and 0/0 give Inf and NaN without a word, as in MATLAB."""


def warn(identifier: str, message: str) -> None:
    runtime.current().warn(identifier, message)


def floats(value: Value, user: str) -> NDArray:
    """Numbers of any class, as double, single or complex. It waits."""
    array = value if type(value) is np.ndarray and value.dtype.kind != "U" else as_ndarray(array_operand(value, user))
    return array if array.dtype.kind in "fc" else array.astype(F64)


def reals(value: Value, user: str) -> NDArray:
    array = floats(value, user)
    if array.dtype.kind == "c":
        raise arguments.invalid(user, "real numbers, not complex ones", value)
    return array


def is_vector(shape: Shape) -> bool:
    return len(shape) == 2 and 1 in shape


def vector(value: Value, user: str, what: str = "a vector") -> NDArray:
    """A vector or an empty array, in one dimension."""
    array = floats(value, user)
    if array.size and array.size not in array.shape:
        raise arguments.invalid(user, what, value)
    return array.ravel("F")


def axis_along(shape: Shape, dimension: Value, user: str) -> int:
    """The dimension that was given or else the first that is not 1, counted from 0."""
    axis = arguments.first_long_axis(shape) if dimension is None else arguments.axis(dimension, user)
    if axis >= MOST_DIMENSIONS:
        raise unsupported(f"{user} along a dimension past {MOST_DIMENSIONS}")
    return axis


def float_type(*values: Value) -> DType:
    """The class of a result: single if any value is, and complex if any is."""
    types = set(map(dtype_of, values))
    is_single = F32 in types or C64 in types
    if C64 in types or C128 in types:
        return C64 if is_single else C128
    return F32 if is_single else F64


@silently
def result(array: Numbers, *like: Value) -> Value:
    """A value in column-major order, single if any of `like` is. One dimension makes a row."""
    array = np.array(array, ndmin=2, order="F", copy=None)
    if like:
        dtype = real_type(float_type(*like))
        array = array.astype(complex_type(dtype) if array.dtype.kind == "c" else dtype, copy=False)
    return normal(array)


def column(array: NDArray) -> NDArray:
    return array.reshape((array.size, 1), order="F")


def padded(array: NDArray, rank: int) -> NDArray:
    """With trailing dimensions of length 1, so that NumPy aligns it as MATLAB does."""
    return array.reshape(array.shape + (1,) * (rank - array.ndim), order="F") if array.ndim < rank else array


def broadcast(*arrays: NDArray) -> tuple[NDArray, ...]:
    shape = common_shape(arrays)
    if all(array.shape == shape for array in arrays):
        return arrays
    return tuple(np.broadcast_to(padded(array, len(shape)), shape) for array in arrays)


def common_shape(items: Sequence[Operand]) -> Shape:
    shape: Shape = items[0].shape
    for item in items[1:]:
        shape = expressions.broadcast(shape, item.shape)
    check_fits(math.prod(shape), F64)
    return shape


def segment(
    name: str,
    compute: Callable[..., Numbers],
    inputs: Sequence[Operand],
    outputs: Sequence[tuple[Shape, DType]],
    time: float,
    is_elementwise: bool = False,
) -> list[Value]:
    """The values that `compute` returns for the inputs as NumPy arrays. Where they are large, nothing waits.

    It returns a tuple for several outputs, and cannot fail on its values. `time` is in nanoseconds.
    """

    def made(*arrays: NDArray) -> tuple[Numbers, ...]:
        with np.errstate(all="ignore"):
            found = compute(*arrays)
            pairs = zip(found if type(found) is tuple else [found], outputs, strict=False)
            return tuple([np.asarray(one, dtype) for one, (_, dtype) in pairs])

    def fill(*arrays: NDArray) -> None:
        for target, one in zip(arrays[len(inputs) :], made(*arrays[: len(inputs)]), strict=True):
            target[...] = one.reshape(target.shape, order="F")

    outputs = [(trimmed(shape), dtype) for shape, dtype in outputs]
    shapes = [item.shape for item in inputs] + [shape for shape, _ in outputs]
    if tasks.is_worth_a_segment(*inputs) and all(0 not in shape and len(shape) <= MAX_RANK for shape in shapes):
        return (tasks.run_in_parts if is_elementwise else tasks.run)(name, fill, inputs, outputs, time)
    for shape, dtype in outputs:
        check_fits(math.prod(shape), dtype)
    pairs = zip(made(*map(array_of, inputs)), outputs, strict=False)
    return [normal(np.asfortranarray(one.reshape(shape, order="F"))) for one, (shape, _) in pairs]


def array_of(item: Operand) -> NDArray:
    """The values of an operand, in its own class even where a complex one has no imaginary part."""
    return item if type(item) is np.ndarray else as_ndarray(item).astype(item.dtype, copy=False)
