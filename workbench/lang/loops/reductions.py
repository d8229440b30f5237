"""Reductions, in the order that `vp/layout.py` fixes."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from workbench.lang.loops.code import Code, Count, Unsupported, value_type
from workbench.lang.loops.grids import Grid, Index, is_unrolled, padded, trimmed
from workbench.lang.loops.ranges import Ranges
from workbench.lang.values import C128
from workbench.native import target
from workbench.vp import settings
from workbench.vp.forms import BOOL, F64, I64, operation
from workbench.vp.ir import COMBINING_OPERATION, DType, Operation
from workbench.vp.layout import ALONG, CHUNK, LANES

_IDENTITIES = {"sum": 0.0, "prod": 1.0, "max": math.nan, "min": math.nan}
_HEAVY = 40
_FOLD_WEIGHT = 4
_BAND = 4

_Run = str | Callable[[Count], str]
"""Elements in memory, or the code for each."""


def _from(code: Code, dtype: DType, run: _Run, start: Count) -> _Run:
    return code.element(dtype, run, start) if isinstance(run, str) else lambda k: run(code.add(start, k))


class Reductions(Ranges):
    def default_axis(self, grid: Grid) -> tuple[Grid, int]:
        grid = self.settled(grid)
        axis = self.long_axis(grid)
        return grid, next(k for k, length in enumerate(grid.dims) if length != 1) if axis is None else axis

    def reduced(self, reduction: str, grid: Grid, axis: int, keeps_lone: bool = False) -> Grid:
        """With `keeps_lone`, a sum of one element is that element, even if it is -0."""
        code, dtype, dims = self.code, grid.dtype, padded(grid.dims, axis + 1)
        if axis >= len(grid.dims) or (keeps_lone and grid.is_scalar):
            return grid
        length = dims[axis]
        first = self._identity(reduction, dtype, code.compare("eq", self.size(grid), 1) if keeps_lone else "false")
        op = operation(COMBINING_OPERATION[reduction], dtype, dtype)
        shape = (*dims[:axis], 1, *dims[axis + 1 :])
        is_short = isinstance(length, int) and length <= LANES
        is_along = not is_short and all(one == 1 for one in dims[:axis])
        if is_along and grid.data is None:
            self.checked_size(dims, grid.weight)
            grid = self.usable(grid)
        elif not is_along and not is_unrolled(dims):
            self.checked_size(dims, grid.weight)
            code.require(code.compare("sle", length, CHUNK))
            code.require(
                code.either(code.compare("sle", length, LANES), code.compare("ne", code.product(dims[:axis]), 1))
            )
            if not is_short and not is_unrolled(shape):
                return self.reduced_across(op, grid, axis, first)
        hinted = code.hint(length) or LANES
        if is_unrolled(shape) and not (is_along and hinted > CHUNK):
            self.array_time += self.expected_time(dims, grid.weight)

        def at(index: Index) -> str:
            def element(k: Count) -> str:
                return grid.at([*index[:axis], k, *index[axis + 1 :]])

            if not is_along:
                return self._fold(dtype, length, first, lambda total, k: code.operate(op, total, element(k)))
            run = grid.data and code.element(dtype, grid.data, self.offset(dims, index))
            if code.may_share and hinted > CHUNK:
                return self._fold_chunks(reduction, dtype, run or element, length, first, grid.weight)
            return self._fold_run(reduction, dtype, run or element, length, first, weight=grid.weight)

        return self.computed(self.make(dtype, shape, at, int(hinted * (grid.weight + _FOLD_WEIGHT))))

    def reduced_across(self, op: Operation, grid: Grid, axis: int, first: str) -> Grid:
        """A few slices at a time, so that the innermost loop runs along memory and seldom stores."""
        code, dtype, shape = self.code, grid.dtype, (*grid.dims[:axis], 1, *grid.dims[axis + 1 :])
        grid, totals = self.usable(grid), self.copied(Grid(dtype, trimmed(shape), lambda _: first))
        length = grid.dims[axis]
        band = _BAND if grid.weight < _HEAVY // _BAND and (code.hint(length) or 0) >= 2 * _BAND else 1
        dims = (*shape[:axis], code.integer("udiv", code.add(length, band - 1), band), *shape[axis + 1 :])
        for index in self.shared_positions(dims, band * (grid.weight + _FOLD_WEIGHT), self._widest_beside(grid, axis)):
            place, start = self.offset(shape, [*index[:axis], 0, *index[axis + 1 :]]), code.multiply(index[axis], band)
            total = code.load(dtype, str(totals.data), place)
            for extra in range(band):
                exists = code.compare("slt", code.add(start, extra), length) if extra else "true"
                element = grid.at(
                    [*index[:axis], code.choose(exists, code.add(start, extra), start), *index[axis + 1 :]]
                )
                total = str(code.choose(exists, code.operate(op, total, element), total, value_type(dtype)))
            code.store(dtype, total, str(totals.data), place)
        return totals

    def _fold_chunks(self, reduction: str, dtype: DType, run: _Run, length: Count, first: str, weight: int) -> str:
        """As `_fold_run`, for a run long enough that the cores should share its chunks."""
        code = self.code
        count, is_long = code.integer("udiv", code.add(length, CHUNK - 1), CHUNK), code.compare("slt", LANES, length)
        results = self.scratch(dtype, (count, 1))
        for number, _ in self.shared_positions((count, 1), CHUNK * (weight + _FOLD_WEIGHT)):
            start = code.multiply(number, CHUNK)
            width = code.choose(code.compare("slt", rest := code.subtract(length, start), CHUNK), rest, CHUNK)
            chunk = _from(code, dtype, run, start)
            code.store(dtype, self._fold_run(reduction, dtype, chunk, width, first, is_long, weight), results, number)
        return self._fold_run(reduction, dtype, results, count, first)

    def _identity(self, reduction: str, dtype: DType, is_lone: str) -> str:
        code = self.code
        if dtype == BOOL:
            return str(reduction == "min").lower()
        if dtype.kind in "iu" and reduction in ("max", "min"):
            return str(np.iinfo(dtype).min if reduction == "max" else np.iinfo(dtype).max)
        if dtype.kind not in "fc":
            raise Unsupported("a sum in this class")
        first = code.number(_IDENTITIES[reduction])
        if reduction == "sum":
            first = code.choose(is_lone, code.number(-0.0), first, "double")
        return first if dtype == F64 else code.operate(operation(f"to_{dtype.name}", F64), first)

    def _fold(self, dtype: DType, length: Count, first: str, step: Callable[[str, Count], str]) -> str:
        """From left to right."""
        code = self.code
        if isinstance(length, int) and length <= LANES:
            for k in range(length):
                first = step(first, k)
            return first
        total = self.scratch(dtype, (1, 1))
        code.store(dtype, first, total)
        with code.counting(length) as index:
            code.store(dtype, step(code.load(dtype, total), index), total)
        return code.load(dtype, total)

    def _fold_run(
        self, reduction: str, dtype: DType, run: _Run, length: Count, first: str, is_long: str = "", weight: int = 0
    ) -> str:
        """The base kernel's own fold ends each long chunk."""
        code, op = self.code, operation(COMBINING_OPERATION[reduction], dtype, dtype)
        is_long = is_long or code.compare("slt", LANES, length)
        lanes, total = self.scratch(dtype, (LANES, 1)), self.scratch(dtype, (1, 1))
        code.require(code.compare("sle", length, CHUNK * LANES))
        code.store(dtype, first, total)

        def add(value: str) -> None:
            code.store(dtype, code.operate(op, code.load(dtype, total), value), total)

        with code.deferring_guards(), code.counting(code.integer("udiv", code.add(length, CHUNK - 1), CHUNK)) as number:
            start = code.multiply(number, CHUNK)
            rest = code.subtract(length, start)
            width = code.choose(code.compare("slt", rest, CHUNK), rest, CHUNK)
            if isinstance(run, str):
                data = code.element(dtype, run, start)
            else:
                self._deal_out(op, lambda k: run(code.add(start, k)), width, lanes, first, weight)
                data, width = lanes, code.choose(is_long, LANES, width)
            with code.when(is_long):
                add(self._fold_chunk(reduction, dtype, data, width))
            with code.counting(code.choose(is_long, 0, width)) as k:
                add(code.load(dtype, data, k))
        return code.load(dtype, total)

    def _deal_out(
        self, op: Operation, element: Callable[[Count], str], width: Count, lanes: str, first: str, weight: int
    ) -> None:
        """Fold the elements into LANES accumulators as they are computed."""
        code, dtype = self.code, op.result

        # Apart from `lanes`, whose address is given away, so that they can stay in registers.
        sums = self.scratch(dtype, (LANES, 1))
        # A long formula in eight registers a value would spill them all.
        vector = min(target.vector_bits() // 16, LANES) if weight >= _HEAVY else LANES

        def fold_row(start: Count, count: Count) -> None:
            with code.counting(count, width=vector) as lane:
                total = code.operate(op, code.load(dtype, sums, lane), element(code.add(start, lane)))
                code.store(dtype, total, sums, lane)

        with code.counting(LANES, width=LANES) as lane:
            code.store(dtype, first, sums, lane)
        rows = code.integer("udiv", width, LANES)
        with code.counting(rows) as row:
            if weight >= _HEAVY:
                # So long a formula hides the next loads from the processor.
                with code.prefetching(LANES):
                    element(code.multiply(row, LANES))
            fold_row(code.multiply(row, LANES), LANES)
        fold_row(code.multiply(rows, LANES), code.integer("urem", width, LANES))
        with code.counting(LANES, width=LANES) as lane:
            code.store(dtype, code.load(dtype, sums, lane), lanes, lane)

    def _fold_chunk(self, reduction: str, dtype: DType, data: str, width: Count) -> str:
        code, cursors, result = self.code, self.scratch(I64, (6, 1)), self.scratch(C128, (1, 1))
        for cursor, pointer in enumerate((data, result)):
            words: tuple[Count, ...] = code.let(f"ptrtoint ptr {pointer} to i64"), dtype.itemsize, 0
            for position, word in enumerate(words):
                code.store(I64, word, cursors, 3 * cursor + position)
        kernel = code.address(settings.host.fold(reduction, dtype))
        code.do(f"call void {kernel}(i64 0, ptr {cursors}, i64 {width}, i64 1, i64 {ALONG}, i64 0)")
        return code.load(dtype, result)

    def first_equal(self, grid: Grid, extreme: Grid, axis: int) -> Grid:
        """Where along an axis each extreme first stands, counted from 1; or 1, where all are NaN."""
        code, length, equals = self.code, grid.dims[axis], operation("eq", grid.dtype, grid.dtype)

        if axis > 0 and not is_unrolled(extreme.dims):
            return self._first_equal_across(grid, self.dense(extreme), axis)

        def at(index: Index) -> str:
            wanted = extreme.at(index)

            def step(found: str, k: Count) -> str:
                place = code.subtract(length, k)
                element = grid.at([*index[:axis], code.subtract(place, 1), *index[axis + 1 :]])
                return str(code.choose(code.operate(equals, element, wanted), place, found))

            return code.as_number(self._fold(I64, length, "1", step))

        return self.computed(
            self.make(F64, padded(extreme.dims, len(grid.dims)), at, int((code.hint(length) or 1) * _FOLD_WEIGHT))
        )

    def _first_equal_across(self, grid: Grid, extreme: Grid, axis: int) -> Grid:
        code, equals, length = self.code, operation("eq", grid.dtype, grid.dtype), grid.dims[axis]
        grid, found = self.usable(grid), self.copied(Grid(F64, extreme.dims, lambda _: code.number(1.0)))
        # Backwards, so that the first is the last to be written.
        for index in self.shared_positions(grid.dims, grid.weight + _FOLD_WEIGHT, self._widest_beside(grid, axis)):
            place = self.offset(padded(extreme.dims, len(index)), [*index[:axis], 0, *index[axis + 1 :]])
            position = code.subtract(length, index[axis])
            element = grid.at([*index[:axis], code.subtract(position, 1), *index[axis + 1 :]])
            is_equal = code.operate(equals, element, code.load(grid.dtype, str(extreme.data), place))
            chosen = code.choose(is_equal, code.as_number(position), code.load(F64, str(found.data), place), "double")
            code.store(F64, chosen, str(found.data), place)
        return found

    def _widest_beside(self, grid: Grid, axis: int) -> int:
        others = (other for other in range(len(grid.dims)) if other != axis)
        return max(others, key=lambda other: self.code.hint(grid.dims[other]) or 2)

    def places(self, mask: Grid) -> Grid:
        """The offsets of the true elements, as a column of integers."""
        code, mask = self.code, self.dense(mask)
        size = self.size(mask)
        # One more, since each offset is written before it is known to count.
        data = self.scratch(I64, (code.add(size, 1), 1))

        def step(count: str, k: Count) -> str:
            assert mask.data is not None
            code.store(I64, k, data, count)
            return str(code.add(count, code.let(f"zext i1 {code.load(BOOL, mask.data, k)} to i64")))

        count = code.let(f"freeze i64 {self._fold(I64, size, '0', step)}")
        code.hints[count] = max((code.hint(size) or 0) / 2, 2)
        return self.in_memory(I64, (count, 1), data)
