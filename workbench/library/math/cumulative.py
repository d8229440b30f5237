"""Running sums, products and extremes, and the differences that undo a running sum."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence

import numpy as np

from workbench.lang import arithmetic, bulk
from workbench.lang.conversion import array_operand, cast, operand, type_of
from workbench.lang.values import Value, normal, numel, settled, shape_of
from workbench.library import arguments
from workbench.library.core.arrays import along, length_along
from workbench.library.math import host
from workbench.library.math.composing import function, minus, reused, where
from workbench.library.math.extremes import includes_nan, ranks
from workbench.library.math.reductions import NAN_OPTIONS
from workbench.library.registry import builtin, declare, name_in
from workbench.library.shortcuts import is_short_vector
from workbench.vp import expressions, net, tasks
from workbench.vp.array import Array, NDArray
from workbench.vp.forms import BOOL, F64
from workbench.vp.layout import WORKERS

_FEW = 64
_TIME_PER_ELEMENT = 1.5


def _running(name: str, value: Value, given: Sequence[Value]) -> Value:
    if not given and name in ("cumsum", "cumprod") and is_short_vector(value):
        combine = operator.add if name == "cumsum" else operator.mul
        if value.size <= _FEW:
            return np.array([*itertools.accumulate(value.ravel().tolist(), combine)]).reshape(value.shape)
    rest, options = arguments.options(given, name, ("forward", "reverse", *NAN_OPTIONS))
    if len(rest) > 1:
        raise arguments.invalid(name, "one dimension, a direction and a rule for NaN", rest[1])
    is_extreme = name in ("cummax", "cummin")
    item = array_operand(value if name == "cumsum" else settled(value), name)
    if not is_extreme and item.dtype == BOOL:
        item = cast(item, F64)
    if not is_extreme and item.dtype.kind in "fc" and not options.isdisjoint(("omitnan", "omitmissing")):
        item = array_operand(where(function("isnan")(reused(item)), float(name == "cumprod"), item), name)
    axis = arguments.axis(rest[0], name) if rest else arguments.first_long_axis(item.shape)
    if axis >= len(item.shape) or not item.size:
        return item
    if isinstance(item, Array) and item.dtype.kind == "f" and not is_extreme and "reverse" not in options:
        # The library's call takes one core, so it counts as that many times as long.
        time = _TIME_PER_ELEMENT * item.size * net.crews[WORKERS].count
        if result := expressions.running_on_device(name.removeprefix("cum"), item, axis, time):
            return result
    work = functools.partial(_accumulate, name, axis, "reverse" in options, includes_nan(options))
    return tasks.run(name, work, [item], [(item.shape, item.dtype)], _TIME_PER_ELEMENT * item.size)[0]


@host.silently
def _accumulate(name: str, axis: int, reverses: bool, keeps_nan: bool, source: NDArray, result: NDArray) -> None:
    if source.dtype == F64 and not reverses and (name in ("cumsum", "cumprod") or not keeps_nan):
        return bulk.accumulate(name, source, axis, result)
    if reverses:
        source, result = np.flip(source, axis), np.flip(result, axis)
    if name in ("cumsum", "cumprod"):
        if source.dtype.kind in "iu":
            result[...] = _saturating(name, source, axis)
        else:
            (np.add if name == "cumsum" else np.multiply).accumulate(source, axis, out=result)
    elif source.dtype.kind == "c":
        keys = ranks(name[3:], source, "auto", keeps_nan)
        counts = host.padded(np.arange(source.shape[axis]).reshape((1,) * axis + (-1,)), source.ndim)
        places = np.maximum.accumulate((keys == np.maximum.accumulate(keys, axis)) * counts, axis)
        result[...] = np.take_along_axis(source, places, axis)
    else:
        skipping, keeping = (np.fmax, np.maximum) if name == "cummax" else (np.fmin, np.minimum)
        (keeping if keeps_nan else skipping).accumulate(source, axis, out=result)


def _saturating(name: str, source: NDArray, axis: int) -> host.Numbers:
    limits = np.iinfo(source.dtype)
    low, high = limits.min, limits.max
    quick = (np.add if name == "cumsum" else np.multiply).accumulate(source, axis, F64)
    if max(low, -(2**52)) <= quick.min() and quick.max() <= min(high, 2**52):
        return quick
    combine = operator.add if name == "cumsum" else operator.mul
    step = np.frompyfunc(lambda a, b: min(max(combine(a, b), low), high), 2, 1)
    return step.accumulate(source.astype(object), axis)


def declare_running(signature: str, text: str) -> None:
    name = name_in(signature)
    declare(signature, text, lambda value, *given: _running(name, value, given), takes="sized")


declare_running(
    "B = cumsum(A, DIM, OPTIONS)",
    "Running sums along a dimension. Options: 'reverse', 'omitnan'.\n\n>> disp(cumsum(1:3))\n     1     3     6",
)
declare_running(
    "B = cumprod(A, DIM, OPTIONS)",
    "Running products along a dimension. Options: 'reverse', 'omitnan'.\n\n>> disp(cumprod(2:4))\n     2     6    24",
)
declare_running(
    "B = cummax(A, DIM, OPTIONS)",
    "The largest element so far. Options: 'reverse', 'includenan'.\n\n>> disp(cummax([1 3 2]))\n     1     3     3",
)
declare_running(
    "B = cummin(A, DIM, OPTIONS)",
    "The smallest element so far. Options: 'reverse', 'includenan'.\n\n>> disp(cummin([2 3 1]))\n     2     2     1",
)


@builtin("D = diff(A, N, DIM)", takes="sized")
def diff(value: Value, order: Value = 1.0, dimension: Value = None) -> Value:
    """The differences between neighbours, taken N times.

    >> disp(diff([1 4 9]))
         3     5
    """
    is_plain = type(value) is np.ndarray and value.dtype is F64 and type(order) is float and dimension is None
    if is_plain and order == 1 and value.size > 2 and host.is_vector(value.shape):
        return minus(value[:, 1:], value[:, :-1]) if len(value) == 1 else minus(value[1:], value[:-1])
    value = normal(arithmetic.numeric(value, "diff"))
    for _ in range(arguments.whole(order, "diff", "a positive order", 1) if numel(order) else 1):
        if dimension is None and shape_of(value) in ((1, 1), (0, 0)):
            return np.empty((0, 0), type_of(operand(value, "diff")))
        axis = host.axis_along(shape_of(value), dimension, "diff")
        length = length_along(value, axis)
        if not length:
            break
        value = minus(along(value, axis, range(2, length + 1)), along(value, axis, range(1, length)))
    return value
