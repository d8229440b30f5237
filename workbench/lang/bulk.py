"""The routines of `lang/native/bulk`, on NumPy arrays of doubles in column-major order without gaps."""

from __future__ import annotations

import ctypes
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.lang.native.bulk.layout import BLOCK, RUNNING_MAX, RUNNING_MIN, RUNNING_PRODUCT, RUNNING_SUM, TILE
from workbench.native import loader, modules
from workbench.vp import net, residency, settings, tasks, views
from workbench.vp.array import Array, NDArray, Shape, block_behind
from workbench.vp.forms import F64
from workbench.vp.layout import MAX_RANK, NO_NAN, NOT_NEGATIVE, WORKERS

modules.load(modules.BULK)
_add_at, _filter_columns = map(loader.builtin, ("add_at", "filter_columns"))
_to_positions, _count_not_above, _accumulate = map(loader.builtin, ("to_positions", "count_not_above", "accumulate"))
_RUNNING = {"cumsum": RUNNING_SUM, "cumprod": RUNNING_PRODUCT, "cummax": RUNNING_MAX, "cummin": RUNNING_MIN}
_CONVOLVE, TRANSFORM, DRAW_UNIFORM = map(loader.address_of, ("convolve", "transform", "draw_uniform"))
TRANSFORM_PLANE = loader.address_of("transform_plane")
_draw_uniform = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4)(DRAW_UNIFORM)

# In nanoseconds.
_TAP_TIME, _RESULT_TIME, _SHORTEST_PIECE, _LONGEST_PIECE = 0.07, 0.6, 50_000, 1_000_000
_MOST_PIECES, _FEWEST_SEARCHES = 256, 128
_EXACT_AS_DOUBLES = "df?bBhHiI"


def add_at(totals: NDArray, subscripts: Sequence[NDArray], values: NDArray) -> int | None:
    """Add one value, or one for each, at one or two vectors of subscripts; give the highest row.

    None where a subscript is not whole or does not fit, and then the totals are spoilt.
    """
    source, target, rows = map(tasks.address_of, (values, totals, subscripts[0]))
    columns = tasks.address_of(subscripts[1]) if len(subscripts) > 1 else 0
    step = F64.itemsize if values.size > 1 else 0
    shape = totals.shape if columns else (totals.size, 1)
    reach: int = _add_at(subscripts[0].size, rows, columns, source, step, target, *shape)
    return None if reach < 0 else reach


def positions_of(subscripts: NDArray) -> tuple[NDArray, int] | None:
    """A vector of them counted from 0, and the highest. None unless all are whole, from 1 up, and not huge."""
    positions = np.empty(subscripts.size, np.intp)
    reach = _to_positions(subscripts.size, *map(tasks.address_of, (subscripts, positions)))
    return None if reach < 0 else (positions, reach)


def count_not_above(edges: NDArray, values: NDArray) -> NDArray:
    """As `edges.searchsorted(values, "right")` in column-major order, for any arrays. The edges have no NaN."""
    if values.size < _FEWEST_SEARCHES or not all(one.dtype.char in _EXACT_AS_DOUBLES for one in (edges, values)):
        return edges.searchsorted(values.T, "right").T
    edges, values = (np.asfortranarray(one, F64) for one in (edges, values))
    found = np.empty(values.shape, np.intp, "F")
    _count_not_above(edges.size, tasks.address_of(edges), values.size, *map(tasks.address_of, (values, found)))
    return found


def accumulate(name: str, source: NDArray, axis: int, result: NDArray) -> None:
    """`cumsum`, `cumprod`, `cummax` or `cummin` of an array that is not empty."""
    sizes = math.prod(source.shape[:axis]), source.shape[axis], math.prod(source.shape[axis + 1 :])
    _accumulate(_RUNNING[name], *sizes, *map(tasks.address_of, (source, result)))


def convolution(data: Any, kernel: NDArray, rows: range, columns: range, in_net: bool) -> Any:
    """Those rows and columns of the full convolution with a finite kernel. In the net, the cores share the columns."""
    data, shape = tasks.dense(data, in_net), (len(rows), len(columns))
    result, sizes = tasks.new_result(shape, F64, in_net), (*data.shape, *kernel.shape)
    turned = np.array(kernel[::-1, ::-1], F64, order="F")
    if sizes[0] == sizes[2] == 1:
        # A row lies in memory as a column does, and the routine works down columns.
        sizes, rows, columns = (sizes[1], 1, sizes[3], 1), columns, rows
    time = result.size * (_RESULT_TIME + _TAP_TIME * kernel.size)
    count = max(min(time / _SHORTEST_PIECE, net.crews[WORKERS].count + 1), time / _LONGEST_PIECE, 1) if in_net else 1
    is_vector = len(columns) == 1
    length = len(rows) if is_vector else len(columns)
    step = -(-length // int(min(count, _MOST_PIECES)))
    for start in range(0, length, step):
        part = range(length)[start : start + step]
        down, across = (rows[start : start + step], columns) if is_vector else (rows, columns[start : start + step])
        target = result
        if step < length:
            target = views.region(result, [part, range(1)] if shape[1] == 1 else [range(shape[0]), part])
        plan = struct.pack("8q", *sizes, down.start, down.stop, across.start, across.stop)
        scratch = np.empty(BLOCK + sizes[3] * (min(len(down), TILE) + sizes[2] + BLOCK))
        given = [plan, data, turned, scratch, target]
        tasks.call("conv2", _CONVOLVE, given, [target], time * len(part) / length, may_use_threads=False)
    return result


def uniform(twister: Any, shape: Shape) -> Array | NDArray:
    """The next doubles of a `numpy.random.MT19937`."""
    interface, count = twister.ctypes, math.prod(shape)
    result = tasks.new_result(shape, F64, count >= settings.small and len(shape) <= MAX_RANK)
    if type(result) is Array:
        residency.provide_host_memory(block_behind(result))
        result.facts = NOT_NEGATIVE | NO_NAN
    next_double = ctypes.cast(interface.next_double, ctypes.c_void_p).value
    _draw_uniform(interface.state_address, next_double, tasks.address_of(result), count)
    return result  # type: ignore[no-any-return]


def filtered(b: NDArray, a: NDArray, x: NDArray, state: NDArray) -> NDArray:
    """Filter each column. `b` and `a` have one length and a(1) is 1. The delays in `state` are brought up to date."""
    y = np.empty(x.shape, order="F")
    _filter_columns(*x.shape, len(state), *map(tasks.address_of, (b, a, x, y, state)))
    return y
