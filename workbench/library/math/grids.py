"""Interpolation on a rectangular grid of any rank."""

from __future__ import annotations

import bisect
import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.lang import bulk, ranges
from workbench.lang.conversion import Operand, array_operand, real_operand
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.number_texts import significant_text
from workbench.lang.values import Cell, Value, normal, shape_of, sized
from workbench.library.math import host
from workbench.library.math.host import Numbers
from workbench.library.math.slopes import CUBICS, slopes
from workbench.vp.array import ONE, NDArray, Shape, dense_strides, trimmed
from workbench.vp.forms import F64

STEPS = ("nearest", "next", "previous")
METHODS = ("linear", *STEPS, *CUBICS)
# Points are evaluated in blocks whose temporaries stay in the cache. With shorter ones, lanes would queue for the GIL.
_BLOCK = 65536
_LONG_TABLE, _MANY_POINTS = 256, 2048


def in_order(knots: NDArray, values: NDArray, axis: int, user: str) -> tuple[NDArray, NDArray]:
    """Coordinates in ascending order as doubles, and the values in the same order."""
    knots = knots.astype(F64, copy=False)
    if len(knots) != values.shape[axis]:
        message = f"{user} needs a coordinate for each of {values.shape[axis]} samples, but got {len(knots)}."
        raise MatlabError("MATLAB:griddedInterpolant:CompVecValueMismatchErrId", message)
    if len(knots) < 2:
        message = f"{user} needs at least two samples in each dimension."
        raise MatlabError("MATLAB:griddedInterpolant:DegenerateGridErrId", message)
    if ascends(knots):
        return knots, values
    if not np.isfinite(knots).all():
        raise MatlabError("MATLAB:griddedInterpolant:NonFiniteInputPtsErrId", f"{user} needs finite sample points.")
    order = np.argsort(knots)
    knots = knots[order]
    if not ascends(knots):
        repeated = knots[np.argmin(np.diff(knots))]
        message = f"{user} needs distinct sample points, but {significant_text(repeated)} is there more than once."
        raise MatlabError("MATLAB:griddedInterpolant:NonUniqueCompVecsPtsErrId", message)
    return knots, values.take(order, axis)


def ascends(knots: NDArray) -> bool:
    return (
        np.count_nonzero(knots[1:] > knots[:-1]) == len(knots) - 1
        and math.isfinite(knots[0])
        and math.isfinite(knots[-1])
    )


def line_of(grid: NDArray, axis: int, shape: Shape, user: str, maker: str) -> NDArray:
    """The coordinates along an axis, from a vector of them or from a full grid."""
    if grid.size in grid.shape:
        return grid.ravel()
    if grid.shape != shape[: grid.ndim]:
        message = f"{user} needs coordinates as vectors or of size {size_text(shape)}, but got {size_text(grid.shape)}."
        raise MatlabError("MATLAB:griddedInterpolant:InputMixSizeErrId", message)
    line = grid[tuple(slice(None) if other == axis else slice(1) for other in range(grid.ndim))]
    if np.count_nonzero(grid != line) and not np.array_equal(grid, np.broadcast_to(line, grid.shape), equal_nan=True):
        message = f"{user} needs a grid as {maker} makes it; griddata takes scattered points."
        raise MatlabError("MATLAB:griddedInterpolant:BadGridErrId", message)
    return line.ravel()


def query_operands(queries: Sequence[Value], axes: Sequence[int], user: str, is_grid: bool = False) -> list[Operand]:
    """Coordinates that broadcast to the result's shape. Vectors of different shapes span a grid, along `axes`."""
    if all(type(query) is float for query in queries):
        return [np.array(query, ndmin=2) for query in queries]
    items = [array_operand(real_operand(query, user), user) for query in queries]
    if not is_grid and len({item.shape for item in items if item.size != 1}) < 2:
        return items
    if not all(item.size in item.shape for item in items):
        sizes = ", ".join(size_text(item.shape) for item in items)
        message = f"{user} needs query coordinates of one size, or vectors that span a grid, but got {sizes}."
        raise MatlabError("MATLAB:griddedInterpolant:InputMixSizeErrId", message)
    return [
        host.array_of(item).reshape(trimmed((*(1,) * axis, item.size, 1)))
        for item, axis in zip(items, axes, strict=True)
    ]


def query_subscripts(subscripts: Sequence[Value], rank: int, user: str) -> list[Operand]:
    """The coordinates in F(X1, X2, ...), in F(P) with a row for each point, or in F({X1, X2, ...})."""
    given = [sized(ranges.unspan(one)) for one in subscripts]
    is_grid = len(given) == 1 and type(given[0]) is Cell
    if is_grid:
        given = given[0].items()
    elif len(given) == 1 < rank and shape_of(given[0])[1:] == (rank,):
        given = [host.column(one) for one in host.reals(given[0], user).T]
    if len(given) != rank:
        message = (
            f"This {user} needs {rank} coordinates: as arrays, as the columns of a matrix, or as a cell of vectors."
        )
        raise MatlabError("MATLAB:griddedInterpolant:InvalidCoordsErrId", message)
    return query_operands(given, range(rank), user, is_grid and rank > 1)


class Grid:
    """Samples at the crossings of some lines. Further dimensions of the values hold separate functions.

    `outside` is the method beyond the lines, or the number to give there.
    """

    def __init__(
        self, lines: Sequence[NDArray], values: NDArray, method: str, outside: str | complex, user: str
    ) -> None:
        values, self.lines = host.padded(values, len(lines)), []
        for axis, line in enumerate(lines):
            line, values = in_order(line, values, axis, user)
            self.lines.append(line)
        if method == "cubic" and not all(map(_is_even, self.lines)):
            message = "The method 'cubic' needs evenly spaced samples, so 'spline' is used."
            host.warn("MATLAB:griddedInterpolant:CubicUniformOnlyWarnId", message)
            method = "spline"
        self.method, self.outside, self.user = method, outside, user
        self.values, self.extra = values, values.shape[len(lines) :]
        self._strides = dense_strides(values.shape[: len(lines)])
        self._tables: dict[tuple[str, tuple[int, ...]], NDArray] = {}

    def evaluate(self, queries: Sequence[Operand], *like: Value) -> Value:
        shape = host.common_shape(queries)
        if math.prod(self.extra) != 1:
            shape = (*((math.prod(shape),) if len(queries) == 1 and host.is_vector(shape) else shape), *self.extra)
        dtype = host.float_type(self.values, self.outside, *queries, *like)
        if shape == ONE and dtype is F64 and all(type(query) is np.ndarray for query in queries):
            found = self.at_point([float(query.item()) for query in queries])
            if found is not None:
                return found
        time = math.prod(shape) * 30 * (4 if self.method in CUBICS else 1) ** (len(queries) - 1)
        # Each part would work the slopes out for itself.
        may_divide = math.prod(self.extra) == 1 and not {self.method, self.outside} & set(CUBICS)
        return normal(host.segment(self.user, self._at, queries, [(shape, dtype)], time, may_divide)[0])

    def at_point(self, point: Sequence[float]) -> float | None:
        """As `evaluate`, to the bit, for one real function of doubles. None leaves the rarer cases to that."""
        corner, places = 0, []
        for x, line, stride in zip(point, self.lines, self._strides, strict=True):
            if self.outside != self.method and (x < line.item(0) or x > line.item(-1)):
                return self.outside if type(self.outside) is float else None
            cell = bisect.bisect(line, x, 1, len(line) - 1) - 1
            left, right = line.item(cell), line.item(cell + 1)
            t = (x - left) / (right - left)
            if math.isnan(t) or (self.method in STEPS and not 0 <= t <= 1):
                return None
            corner += stride * (
                cell + 1 if self.method in STEPS and _takes_right(self.method, x, left, right) else cell
            )
            places.append((t, right - left, stride))
        if self.method == "linear" and len(point) == 1 and type(self.outside) is float:
            return float(np.interp(point[0], self.lines[0], self.values.ravel()))
        found = self._blended_point([] if self.method in STEPS else places, corner, ())
        return None if math.isnan(found) else found

    def _blended_point(
        self, places: Sequence[tuple[float, float, int]], corner: int, derived: tuple[int, ...]
    ) -> float:
        """The arithmetic of `_interpolated`. Each axis has its fraction of the cell, the cell's width, and a stride."""
        if not places:
            return float(self._table(self.method, derived).item(corner))
        *inner, (t, width, stride) = places
        first, last = self._blended_point(inner, corner, derived), self._blended_point(inner, corner + stride, derived)
        if t in (0, 1):
            return last if t else first
        rise = last - first
        if self.method != "linear":
            start = width * self._blended_point(inner, corner, (len(inner), *derived)) - rise
            end = width * self._blended_point(inner, corner + stride, (len(inner), *derived)) - rise
            rise += (1 - t) * ((1 - t) * start - t * end)
        return first + t * rise

    def _at(self, *queries: NDArray) -> Numbers:
        points = [array.ravel("F").astype(F64, copy=False) for array in host.broadcast(*queries)]
        if (
            self.method == "linear"
            and len(points) == 1
            and self.values.size == len(self.values)
            and type(self.outside) is float
        ):
            return _linear(points[0], self.lines[0], self.values.ravel(), self.outside)
        dtype = np.result_type(self.values, F64, 0.0 if isinstance(self.outside, str) else self.outside)
        result = np.empty((len(points[0]), math.prod(self.extra)), dtype, "F")
        for start in range(0, len(result) if result.size else 0, _BLOCK):
            block, part = result[start : start + _BLOCK], [one[start : start + _BLOCK] for one in points]
            block[...] = self._interpolated(self.method, part)
            if self.outside != self.method:
                beyond = ((x < line[0]) | (x > line[-1]) for x, line in zip(part, self.lines, strict=True))
                is_out = functools.reduce(np.logical_or, beyond)
                if isinstance(self.outside, str):
                    block[is_out] = self._interpolated(self.outside, [one[is_out] for one in part])
                else:
                    block[is_out] = self.outside
        return result

    def _table(self, method: str, derived: tuple[int, ...]) -> NDArray:
        """The values, or their mixed derivative along some axes, with a row for each knot."""
        key = (method if derived else "", derived)
        if key not in self._tables:
            table = self.values.astype(np.result_type(self.values, F64), copy=False)
            if derived:
                moved = np.moveaxis(self._table(method, derived[1:]).reshape(table.shape, order="F"), derived[0], 0)
                found = slopes(method, self.lines[derived[0]], moved.reshape(len(moved), -1))
                table = np.moveaxis(found.reshape(moved.shape), 0, derived[0])
            self._tables[key] = table.reshape((-1, math.prod(self.extra)), order="F")
        return self._tables[key]

    def _interpolated(self, method: str, points: Sequence[NDArray]) -> Numbers:
        corner: Numbers = 0
        fractions, widths = [], []
        for x, line, stride in zip(points, self.lines, self._strides, strict=True):
            cell = cells(line, x)
            left, right = line.take(cell), line.take(cell + 1)
            widths.append((right - left)[:, None])
            fractions.append((x - left)[:, None] / widths[-1])
            if method in STEPS:
                cell += _takes_right(method, x, left, right)
            corner = corner + cell * stride
        if method in STEPS:
            lacks = (_lacks_sample(method, t) for t in fractions)
            return np.where(functools.reduce(np.logical_or, lacks), np.nan, self._table(method, ()).take(corner, 0))

        def blended(axis: int, offset: int, derived: tuple[int, ...]) -> Numbers:
            if axis < 0:
                return self._table(method, derived)[offset:].take(corner, 0)
            t, offsets = fractions[axis], (offset, offset + self._strides[axis])
            first, last = (blended(axis - 1, one, derived) for one in offsets)
            rise = last - first
            if method != "linear":
                start, end = (widths[axis] * blended(axis - 1, one, (axis, *derived)) - rise for one in offsets)
                rise += (1 - t) * ((1 - t) * start - t * end)
            result = first + t * rise
            # A knot gives its own sample exactly, even beside a NaN.
            np.copyto(result, first, where=t == 0)
            np.copyto(result, last, where=t == 1)
            return result

        return blended(len(points) - 1, 0, ())


def _takes_right(method: str, x: Numbers, left: Numbers, right: Numbers) -> Numbers:
    """Whether a point gets the sample at the right end of its interval."""
    if method == "nearest":
        return x - left >= right - x
    return x > left if method == "next" else x >= right


def _lacks_sample(method: str, fraction: NDArray) -> Numbers:
    """There is no next sample past the last, and no previous one before the first."""
    if method == "nearest":
        return np.isnan(fraction)
    return ~(fraction <= 1 if method == "next" else fraction >= 0)


def _linear(x: NDArray, line: NDArray, samples: NDArray, outside: float) -> Numbers:
    """NumPy's bits. It searches from the last point's interval, which is slow unless the points are in order."""
    if len(x) < _MANY_POINTS or samples.dtype != F64 or (x[1:] >= x[:-1]).all():
        return np.interp(x, line, samples, outside, outside)
    cell = cells(line, x)
    left, first = line.take(cell), samples.take(cell)
    result = (samples[1:].take(cell) - first) / (line[1:].take(cell) - left) * (x - left) + first
    np.copyto(result, first, where=x == left)
    is_special = ~((x >= left) & (x < line[-1]) & np.isfinite(result))
    result[is_special] = np.interp(x[is_special], line, samples, outside, outside)
    return result


def _is_even(line: NDArray) -> bool:
    steps = np.diff(line)
    return bool(np.ptp(steps) <= 1e-4 * steps[0])


def cells(line: NDArray, x: NDArray) -> Numbers:
    """The interval that each point is in, or nearest to."""
    if min(len(x), len(line)) < _LONG_TABLE:
        return bulk.count_not_above(line[1:-1], x)
    # Most grids are even, so a guess is usually right, and cheaper than a long search.
    last = len(line) - 2
    guess = np.fmin(np.fmax((x - line[0]) * ((last + 1) / (line[-1] - line[0])), 0), last).astype(np.intp)
    missed = np.flatnonzero((x < line.take(guess)) | (x >= line.take(guess + 1)))
    guess[missed] = bulk.count_not_above(line[1:-1], x[missed])
    return guess
