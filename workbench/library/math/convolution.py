"""Convolution and digital filters, as direct sums: whole numbers give exact results."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.lang import bulk, indexing
from workbench.lang.conversion import Operand, apply, array_operand, cast
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.values import C128, Value, as_text, normal, numel, settled, shape_of
from workbench.library import arguments
from workbench.library.core.arrays import reshaped
from workbench.library.math import host
from workbench.library.math.composing import minus, plus, reused, times
from workbench.library.math.host import Numbers
from workbench.library.registry import builtin
from workbench.library.shortcuts import is_short_vector, shortcut
from workbench.vp import expressions, settings, tasks, writes
from workbench.vp.array import NDArray, Shape, dense_strides
from workbench.vp.forms import F64
from workbench.vp.ir import DType
from workbench.vp.layout import MAX_RANK

_SHAPES = ("full", "same", "valid")
# NumPy unrolls kernels of up to 11 taps. Longer ones cost a BLAS call for each result, which pays from four such.
_UNROLLED, _LONGEST_SPLIT = 11, 44
# Results are summed in blocks that stay in the cache.
_BLOCK = 16384
_MOST_PADDING = 8
_LONG_COMPLEX = 1 << 18  # multiplications
# Past this length, one complex dot product for each result beats four real convolutions.
_LONG_COMPLEX_KERNEL = 128
# From this many results, issuing an operation for each tap costs less than the work.
_LARGE_IMAGE, _MOST_FUSED_TAPS = 65536, 1024
# Up to here a fused sum is worth having on another device. Below this many rows, the native routine wastes its vectors.
_MOST_OFFLOADED_TAPS, _FEWEST_ROWS = 81, 8


def full_convolution(a: NDArray, b: NDArray) -> NDArray:
    """Of two arrays with the same rank and class, neither empty."""
    shape = tuple(m + n - 1 for m, n in zip(a.shape, b.shape, strict=True))
    data, kernel = (a, b) if a.size >= b.size else (b, a)
    if data.size >= _BLOCK and _suits_routine(data.shape, kernel.shape, data.dtype) and np.isfinite(kernel).all():
        return np.asarray(bulk.convolution(data, kernel, range(shape[0]), range(shape[1]), in_net=False))
    flat_axes = tuple(axis for axis, length in enumerate(shape) if length == 1)
    data, kernel = data.squeeze(flat_axes), kernel.squeeze(flat_axes)
    if data.ndim < 2 and (data.size < _BLOCK or not _UNROLLED < kernel.size <= _LONGEST_SPLIT):
        return np.convolve(data, kernel).reshape(shape)
    # Padding would turn an infinite tap into NaN.
    suits_padding = math.prod(shape) <= _MOST_PADDING * data.size and np.isfinite(kernel).all()
    return (_by_columns if suits_padding else _by_taps)(data, kernel).reshape(shape, order="F")


def _suits_routine(shape: Shape, kernel_shape: Shape, dtype: DType) -> bool:
    is_row = shape[0] == kernel_shape[0] == 1
    return dtype == F64 and len(shape) == len(kernel_shape) == 2 and (is_row or shape[0] >= _FEWEST_ROWS)


def _by_columns(data: NDArray, kernel: NDArray) -> NDArray:
    """Padded to the result's shape and flattened, the data needs a 1-D convolution for each column of the kernel."""
    shape = tuple(m + n - 1 for m, n in zip(data.shape, kernel.shape, strict=True))
    size, strides = math.prod(shape), dense_strides(shape)
    lead = sum((length - 1) * stride for length, stride in zip(kernel.shape, strides, strict=True))
    flat = np.zeros(lead + size, data.dtype)
    flat[lead:].reshape(shape, order="F")[tuple(map(slice, data.shape))] = data
    height = _UNROLLED if len(kernel) <= _LONGEST_SPLIT and data.dtype.kind == "f" else len(kernel)
    pieces = []
    for place in np.ndindex(kernel.shape[1:]):
        offset = sum(index * stride for index, stride in zip(place, strides[1:], strict=True))
        for top in range(0, len(kernel), height):
            pieces.append((lead - offset - top, kernel[(slice(top, top + height), *place)].copy()))
    result = np.zeros(size, data.dtype)
    for start in range(0, size, _BLOCK):
        block = result[start : start + _BLOCK]
        for shift, taps in pieces:
            block += np.convolve(flat[shift + start - len(taps) + 1 : shift + start + len(block)], taps, "valid")
    return result


def _by_taps(data: NDArray, kernel: NDArray) -> NDArray:
    result = np.zeros([m + n - 1 for m, n in zip(data.shape, kernel.shape, strict=True)], data.dtype, "F")
    for place in np.ndindex(kernel.shape):
        window = tuple(slice(start, start + length) for start, length in zip(place, data.shape, strict=True))
        result[window] += kernel[place] * data
    return result


def _window(part: str, length: int, taps: int) -> range:
    """The places of a part within the full convolution."""
    if part == "full":
        return range(max(length + taps - 1, length, taps))
    return range(taps // 2, taps // 2 + length) if part == "same" else range(max(taps - 1, 0), length)


def _of_shifted_copies(image: Operand, kernel: NDArray, windows: Sequence[range]) -> Value:
    """As a weighted sum of slices, which fuses, and which the cores share."""
    margins = [
        (taps - 1 - window.start, window.stop - length)
        for window, length, taps in zip(windows, image.shape, kernel.shape, strict=True)
    ]
    source = cast(image, kernel.dtype)
    if any(map(any, margins)):
        shape = tuple(length + sum(margin) for length, margin in zip(image.shape, margins, strict=True))
        inside = [range(before, before + length) for (before, _), length in zip(margins, image.shape, strict=True)]
        source = writes.write(expressions.repeated(shape, np.zeros((1, 1), kernel.dtype)), True, shape, inside, source)
    else:
        source = tasks.dense(source, tasks.is_worth_a_segment(source))
    total = 0.0
    for place, weight in np.ndenumerate(np.flip(kernel).T):
        ranges = [range(start + 1, start + len(one) + 1) for start, one in zip(place[::-1], windows, strict=True)]
        total = plus(total, times(float(weight), indexing.index(source, ranges)))
    return total


def _convolved(user: str, a: Value, b: Value, part: Value) -> Value:
    x, y = array_operand(settled(a), user), array_operand(settled(b), user)
    word = arguments.choice(part, user, _SHAPES)
    rank, dtype = max(len(x.shape), len(y.shape)), host.float_type(x, y)
    first, second = (item.shape + (1,) * (rank - len(item.shape)) for item in (x, y))
    windows = [_window(word, length, taps) for length, taps in zip(first, second, strict=True)]
    shape = tuple(map(len, windows))
    if not (x.size and y.size and all(shape)):
        return np.zeros(shape, dtype, "F")

    suits_blas = x.dtype.kind == y.dtype.kind and min(max(first), max(second)) > _LONG_COMPLEX_KERNEL
    if dtype.kind == "c" and x.size * y.size >= _LONG_COMPLEX and not suits_blas:
        return _of_parts(user, x, y, part)
    may_fuse = rank == len(x.shape) <= MAX_RANK and dtype.kind == "f" and min(shape) > 1
    may_fuse = may_fuse and math.prod(shape) >= _LARGE_IMAGE and y.size <= _MOST_FUSED_TAPS
    is_native = _suits_routine(first, second, dtype) and y.size <= x.size and x.size * y.size > _BLOCK
    if (may_fuse or is_native) and np.isfinite(kernel := host.padded(host.array_of(y), rank).astype(dtype)).all():
        # Both add the same terms in the same order.
        if not is_native or (may_fuse and y.size <= _MOST_OFFLOADED_TAPS and settings.placer.may_offload()):
            return _of_shifted_copies(x, kernel, windows)
        return bulk.convolution(cast(x, F64), kernel, windows[0], windows[1], tasks.is_worth_a_segment(x))

    def compute(*arrays: NDArray) -> NDArray:
        full = full_convolution(*(host.padded(array, rank).astype(dtype, copy=False) for array in arrays))
        return full[tuple(slice(window.start, window.stop) for window in windows)]

    return host.segment(user, compute, [x, y], [(shape, dtype)], 0.3 * x.size * y.size + 3 * math.prod(shape))[0]


def _of_parts(user: str, x: Operand, y: Operand, part: Value) -> Value:
    """From the real convolutions of real and imaginary parts, which have the fast routines."""
    xs, ys = (
        [reused(normal(apply(name, item))) for name in ("real", "imag")] if item.dtype.kind == "c" else [item]
        for item in map(reused, (x, y))
    )
    products = [_convolved(user, a, b, part) for a in xs for b in ys]
    if len(products) == 4:
        products = [minus(products[0], products[3]), plus(products[1], products[2])]
    return normal(apply("complex", *(array_operand(one, user) for one in products)))


def _turned(value: Value, is_row: bool, user: str) -> Value:
    shape, count = shape_of(value), numel(value)
    if not host.is_vector(shape) and shape != (0, 0):
        raise MatlabError(f"MATLAB:{user}:AorBNotVector", f"{user} needs vectors, but got a {size_text(shape)} array.")
    turned = (1, count) if is_row else (count, 1)
    return value if shape == turned else reshaped(value, turned)


@builtin("W = conv(U, V, SHAPE)", takes="sized")
def conv(u: Value, v: Value, part: Value = "full") -> Value:
    """The convolution of two vectors, or the product of two polynomials.

    SHAPE is 'full', 'same' for the middle part as long as U, or 'valid' for the part that needs no padding.

    >> disp(conv([1 2], [1 3]))
         1     5     6
    """
    model = v if arguments.choice(part, "conv", _SHAPES) == "full" and numel(v) >= numel(u) else u
    is_row = shape_of(model)[0] == 1
    return _convolved("conv", _turned(u, is_row, "conv"), _turned(v, is_row, "conv"), part)


@shortcut("conv")
def _quick_conv(given: tuple[Value, ...]) -> Value:
    if len(given) not in (2, 3) or not (is_short_vector(given[0]) and is_short_vector(given[1])):
        return None
    u, v, part = given[0], given[1], given[2] if len(given) == 3 else None
    if u.size * v.size > _BLOCK or not (part is None or (type(part) is str and part == "same")):
        return None
    full = np.convolve(u.ravel(), v.ravel())
    if part:
        return full[v.size // 2 :][: u.size].reshape(u.shape)
    return full.reshape((1, -1) if len(v if v.size >= u.size else u) == 1 else (-1, 1))


def _check_matrices(user: str, *values: Value) -> None:
    for value in values:
        if len(shape_of(value)) > 2:
            raise arguments.invalid(user, "a matrix (convn takes more dimensions)", value)


@builtin("C = conv2(A, B, SHAPE)", takes="sized")
def conv2(a: Value, b: Value, third: Value = "full", fourth: Value = None) -> Value:
    """The convolution of two matrices, with the shapes of conv.

    conv2(U, V, A, SHAPE) convolves the columns of A with U, and then the rows with V.

    >> disp(conv2([1 2; 3 4], [1 1], 'valid'))
         3
         7
    """
    _check_matrices("conv2", a, b, third)
    if fourth is None and as_text(third) is not None:
        return _convolved("conv2", a, b, third)
    part = "full" if fourth is None else fourth
    by_columns = _convolved("conv2", third, _turned(a, False, "conv2"), part)
    return _convolved("conv2", by_columns, _turned(b, True, "conv2"), part)


@builtin("C = convn(A, B, SHAPE)", takes="sized")
def convn(a: Value, b: Value, part: Value = "full") -> Value:
    """The convolution of two arrays of any dimensions, with the shapes of conv.

    >> disp(convn(ones(2, 2, 2), ones(2, 2, 2), 'valid'))
         8
    """
    return _convolved("convn", a, b, part)


@builtin("Y = filter2(H, X, SHAPE)", takes="sized")
def filter2(kernel: Value, value: Value, part: Value = "same") -> Value:
    """The correlation of a matrix with H: conv2 with H turned by half a turn. SHAPE is 'same' by default.

    >> disp(filter2([1 0 -1], [1 4 9]))
        -4    -8     4
    """
    _check_matrices("filter2", kernel, value)
    return _convolved("filter2", value, np.asfortranarray(host.floats(kernel, "filter2")[::-1, ::-1]), part)


@builtin("[Y, ZF] = filter(B, A, X, ZI, DIM)", takes="sized")
def filter_(b: Value, a: Value, value: Value, initial: Value = None, dimension: Value = None, *, nargout: int) -> Value:
    """Filter each column, or along DIM, with the transfer function B / A. ZI and ZF are the delays before and after.

    >> disp(filter(1, [1 -2], [1 1 1]))
         1     3     7
    """
    if dimension is None and (quick := _filtered_vector(b, a, value, initial)):
        return quick
    top, bottom, item = host.vector(b, "filter"), host.vector(a, "filter"), array_operand(settled(value), "filter")
    if not (top.size and bottom.size and bottom[0]):
        raise MatlabError(
            "MATLAB:filter:firstElementOfDenominatorFilterZero",
            "filter needs coefficients B and A, and A(1) must not be zero.",
        )
    axis = host.axis_along(item.shape, dimension, "filter")
    shape = item.shape + (1,) * (axis + 1 - len(item.shape))
    state_shape = (max(len(top), len(bottom)) - 1, *shape[:axis], *shape[axis + 1 :])
    has_state = initial is not None and numel(initial) > 0
    dtype = host.float_type(b, a, item, initial if has_state else 0.0)
    state = _initial_state(initial, state_shape) if has_state else None
    work = functools.partial(_filtered, top.copy(), bottom.copy(), state, axis, dtype)
    outputs = [(item.shape, dtype), (state_shape, dtype)][: max(nargout, 1)]
    return tuple(host.segment("filter", work, [item], outputs, item.size * (4 + state_shape[0])))


def _doubles(value: Value) -> list[float] | None:
    """The elements of a scalar or a short vector."""
    if type(value) is float:
        return [value]
    return value.ravel().tolist() if is_short_vector(value) else None


def _filtered_vector(b: Value, a: Value, x: Value, initial: Value) -> tuple[NDArray, NDArray] | None:
    """A shortcut for one short signal of real doubles, or for its next sample."""
    top, bottom = _doubles(b), _doubles(a)
    if not (top and bottom and bottom[0] and (type(x) is float or is_short_vector(x))):
        return None
    delays = max(len(top), len(bottom)) - 1
    before = [0.0] * delays if initial is None else _doubles(initial)
    if not before or len(before) != delays:
        return None
    signal, state = np.array(x, ndmin=2, copy=None), np.array(before)
    taps = [one / bottom[0] for one in top]
    if len(bottom) == 1:
        full = np.convolve(signal.ravel(), taps)
        with np.errstate(all="ignore"):
            full[:delays] += state
        y, state = full[: signal.size], full[signal.size :]
    else:
        taps += [0.0] * (delays + 1 - len(top))
        feedback = [one / bottom[0] for one in bottom] + [0.0] * (delays + 1 - len(bottom))
        y = bulk.filtered(np.array(taps), np.array(feedback), host.column(signal.ravel()), state)
    return y.reshape(signal.shape), host.column(state)


@shortcut("filter")
def _quick_complex_filter(given: tuple[Value, ...]) -> Value:
    if len(given) != 3 or not is_short_vector(given[2], "c") or given[2].dtype != C128:
        return None
    if not all(type(one) is float or is_short_vector(one) for one in given[:2]):
        return None
    b, a, x = np.ravel(given[0]), np.ravel(given[1]), given[2]
    if not a[0]:
        return None
    with np.errstate(all="ignore"):
        return normal(_filtered(b, a, None, 0, x.dtype, x.reshape(-1, 1))[0].reshape(x.shape))


def _initial_state(initial: Value, shape: Shape) -> NDArray:
    """A column of delays for each signal."""
    state, signals = host.floats(initial, "filter"), math.prod(shape[1:])
    if state.size == shape[0] and host.is_vector(state.shape):
        return np.repeat(host.column(state), signals, 1)
    if [n for n in state.shape if n != 1] != [n for n in shape if n != 1]:
        message = f"filter needs {shape[0]} initial delays, or {size_text(shape)}, but got {size_text(state.shape)}."
        raise MatlabError("MATLAB:filter:invalidInitialConditions", message)
    return state.reshape((shape[0], signals), order="F").copy()


def _filtered(b: NDArray, a: NDArray, state: NDArray | None, axis: int, dtype: DType, source: NDArray) -> Numbers:
    moved = host.padded(source, axis + 1)
    moved = moved.swapaxes(0, axis) if axis < 2 else np.moveaxis(moved, axis, 0)
    length, delays = len(moved), max(len(b), len(a)) - 1
    x = moved.reshape((length, math.prod(moved.shape[1:])), order="F").astype(dtype, copy=False)
    before = np.zeros((delays, x.shape[1]), dtype) if state is None else state.astype(dtype)
    if not x.size:
        return source.copy(), before
    if len(a) == 1:
        full = full_convolution(x, (b / a[0]).astype(dtype)[:, None])
        full[:delays] += before
        y, after = full[:length], full[length:]
    elif dtype == F64:
        top, bottom = np.zeros((2, delays + 1))
        top[: len(b)], bottom[: len(a)], after = b / a[0], a / a[0], np.asfortranarray(before)
        y = bulk.filtered(top, bottom, np.asfortranarray(x), after)
    else:
        import scipy.signal

        y, after = (part.T for part in scipy.signal.lfilter(b.astype(dtype), a.astype(dtype), x.T, zi=before.T))
    y = y.reshape(moved.shape, order="F")
    return y.swapaxes(0, axis) if axis < 2 else np.moveaxis(y, 0, axis), after
