"""Matrix products, small linear systems and sorting, by the same routines as in the Python tier."""

from __future__ import annotations

import math

import numpy as np

from workbench.lang import transforms
from workbench.lang.loops.code import MUST_FAIL, Count, Unsupported
from workbench.lang.loops.grids import Grid, Index, is_unrolled, scalar, trimmed
from workbench.lang.loops.reductions import Reductions
from workbench.lang.matrices import LARGEST_DIRECT_MATRIX
from workbench.lang.native.layout import LARGEST_DIRECT_PRODUCT, LARGEST_ORDER, LARGEST_PRODUCT, SMALL
from workbench.lang.values import C128
from workbench.native import loader
from workbench.vp.forms import F64, I64, operation
from workbench.vp.ir import DType
from workbench.vp.layout import CHUNK, LANES

_UNROLLED_PRODUCT = 256
_TRANSFORM_WEIGHT = 15
# Issuing a library call costs as much as this many elementwise operations.
_OPERATIONS_IN_A_CALL = 8
_I8, _I32 = np.dtype(np.int8), np.dtype(np.int32)


class Algebra(Reductions):
    calls_blas = False

    def product(self, a: Grid, b: Grid) -> Grid:
        if a.is_scalar or b.is_scalar:
            return self.arithmetic("times", a, b)
        code, dtype = self.code, self.result_type(a, b)
        if len(a.dims) > 2 or len(b.dims) > 2 or dtype.kind in "iu":
            raise Unsupported(MUST_FAIL)
        a, b = (self.cast(self.settled(grid), dtype) for grid in (a, b))
        (rows, inner), (other, columns) = a.dims, b.dims
        code.require(code.compare("eq", inner, other))
        inner = other if isinstance(other, int) else inner
        if inner == 1:
            return self.apply("times", a, b._replace(dims=(1, columns)))
        if rows == columns == 1:
            return self.reduced("sum", self.apply("times", self.transposed(a, False), b), 0, keeps_lone=True)
        for length in (rows, inner, columns):
            code.require(code.compare("sle", length, LARGEST_DIRECT_PRODUCT))
        work = code.product((rows, inner, columns))
        is_with_vector = rows == 1 or (columns == 1 and (code.hint(inner) or 0) <= CHUNK)
        if is_with_vector and dtype.kind == "f" and (code.hint(work) or 0) > LARGEST_DIRECT_MATRIX:
            code.require(code.both(code.compare("slt", LARGEST_DIRECT_MATRIX, work), code.compare("slt", 1, inner)))
            matrix, vector, axis = (a, b, 1) if columns == 1 else (b, a, 0)
            code.require(code.compare("slt", 1, matrix.dims[1 - axis]))
            return self.reduced("sum", self.apply("times", matrix, self.transposed(vector, False)), axis)
        if (code.hint(work) or 0) > LARGEST_PRODUCT:
            return self._library_product(a, b, work)
        code.require(code.compare("sle", work, LARGEST_PRODUCT))
        return self._small_product(a, b._replace(dims=(inner, columns)), work)

    def gram(self, a: Grid, b: Grid, conjugates: bool) -> Grid:
        """The product of a matrix and its transpose. Where BLAS makes it, it is evened out as in `operators.gram`."""
        result, code = self.product(a, b), self.code
        if result.is_scalar or (code.hint(code.multiply(self.size(a), result.dims[0])) or 0) <= LARGEST_PRODUCT:
            return result
        result = self.settled(result)
        halves = (
            self.arithmetic("times", one, self.number(0.5)) for one in (result, self.transposed(result, conjugates))
        )
        return self.arithmetic("plus", *halves)

    def _small_product(self, a: Grid, b: Grid, work: Count) -> Grid:
        code, dtype, rows, (inner, columns) = self.code, a.dtype, a.dims[0], b.dims
        first = self._identity("sum", dtype, code.compare("eq", inner, 1))
        plus, times = operation("plus", dtype, dtype), operation("times", dtype, dtype)
        if rows == 1 and not (isinstance(inner, int) and inner <= LANES):
            code.require(code.compare("ne", inner, 1))
            return self.reduced("sum", self.apply("times", self.transposed(a, False), b), 0)
        code.require(code.either(code.compare("sle", inner, LANES), code.compare("slt", 1, rows)))
        if isinstance(work, int) and work <= _UNROLLED_PRODUCT and is_unrolled((rows, columns)):

            def at(index: Index) -> str:
                def step(total: str, k: Count) -> str:
                    return code.operate(plus, total, code.operate(times, a.at((index[0], k)), b.at((k, index[1]))))

                return self._fold(dtype, inner, first, step)

            return self.make(dtype, (rows, columns), at)
        a, b = self.dense(a), self.dense(b)
        terms = Grid(dtype, (rows, inner, columns), lambda at: code.operate(times, a.at(at[:2]), b.at(at[1:])))
        code.saving += 3000
        return self.in_memory(dtype, trimmed((rows, columns)), str(self.reduced_across(plus, terms, 1, first).data))

    def _library_product(self, a: Grid, b: Grid, work: Count) -> Grid:
        """As `matrices._direct_product`."""
        from workbench.lang import lapack

        code, dtype, (rows, inner), columns = self.code, a.dtype, a.dims, b.dims[1]
        largest = LARGEST_DIRECT_MATRIX if 1 in (rows, columns) else LARGEST_DIRECT_PRODUCT
        if (code.hint(work) or 0) > largest:
            raise Unsupported("a large matrix product, which runs as a segment")
        code.require(code.both(code.compare("slt", LARGEST_PRODUCT, work), code.compare("sle", work, largest)))
        is_column, is_row = code.compare("eq", columns, 1), code.compare("eq", rows, 1)
        is_with_vector = code.either(is_column, is_row)
        code.require(code.both(code.compare("slt", 1, inner), code.negation(code.both(is_column, is_row))))
        code.require(code.either(code.negation(is_with_vector), code.compare("sle", work, LARGEST_DIRECT_MATRIX)))
        left, right, result = self.dense(a).data, self.dense(b).data, self.scratch(dtype, (rows, columns))
        m, n, k, step = (
            self._reference(_I32, code.let(f"trunc i64 {length} to i32")) for length in (rows, columns, inner, 1)
        )
        plain, turned = (self._reference(_I8, str(ord(letter))) for letter in "NT")
        one, zero = (self.dense(self.cast(self.number(factor), dtype)).data for factor in (1.0, 0.0))
        lapack.use_workers()
        self.calls_blas = True
        for condition, name, arguments in (
            (is_column, "gemv", [plain, m, k, one, left, m, right, step, zero, result, step]),
            (is_row, "gemv", [turned, k, n, one, right, k, left, step, zero, result, step]),
            (code.negation(is_with_vector), "gemm", [plain, plain, m, n, k, one, left, m, right, k, zero, result, m]),
        ):
            with code.when(condition):
                pointers = ", ".join(f"ptr {one}" for one in arguments)
                code.do(f"call void {code.address(lapack.address(lapack.named(name, dtype)))}({pointers})")
        code.saving += 10_000
        return self.in_memory(dtype, (rows, columns), result)

    def _reference(self, dtype: DType, value: str) -> str:
        place = self.scratch(dtype, (1, 1))
        self.code.store(dtype, value, place)
        return place

    def _call_routine(self, name: str, *arguments: Count | Grid) -> None:
        """One of `lang/native/routines.py`. A grid goes by the address of its elements."""
        code = self.code
        words = [code.let(f"ptrtoint ptr {one.data} to i64") if isinstance(one, Grid) else one for one in arguments]
        status = code.let(f"call i64 {code.address(loader.address_of(name))}({', '.join(f'i64 {w}' for w in words)})")
        code.require(code.compare("ne", status, 0))
        code.saving += 2000

    def transformed(self, name: str, x: Grid, axis: int | None) -> Grid:
        """As `transforms.transformed`."""
        code, loops, length = self.code, transforms.loops(), x.dims[axis or 0]
        if x.dtype not in (F64, C128) or not loops:
            raise Unsupported("this function in this class")
        code.require(code.compare("slt", 0, self.size(x)))
        for side in x.dims if axis is None else [length]:
            code.require(code.compare("sle", side, transforms.LONGEST))
        is_even = code.compare("eq", code.integer("urem", length, 2), 0)
        own, even, odd = ([code.address(one) for one in loops[key]] for key in (name, "rfft_n_even", "rfft_n_odd"))
        pointers = [*own, *(code.choose(is_even, *pair, "ptr") for pair in zip(even, odd, strict=True))]
        words: list[Count] = [code.let(f"ptrtoint ptr {one} to i64") for one in pointers]
        words += code.product(x.dims[: axis or 0]), length, code.product(x.dims[(axis or 0) + 1 :])
        words += x.dtype.itemsize, int(name == "ifft")
        plan = self.in_memory(I64, (len(words), 1), self.scratch(I64, (len(words), 1)))
        for position, word in enumerate(words):
            code.store(I64, word, str(plan.data), position)
        weight = int(math.log2(2 * (code.hint(self.size(x) if axis is None else length) or 1)) * _TRANSFORM_WEIGHT)
        result = self.in_memory(C128, x.dims, self.scratch(C128, x.dims, weight))
        self._call_routine("transform_plane" if axis is None else "transform", plan, self.dense(x), result)
        self.array_time += self.expected_time(x.dims, weight)
        self.array_operations += _OPERATIONS_IN_A_CALL
        return result

    def order_of(self, matrix: Grid) -> Count:
        if matrix.dtype != F64 or len(matrix.dims) > 2 or (self.code.hint(matrix.dims[0]) or 0) > LARGEST_ORDER:
            raise Unsupported("a matrix that is not small, or not of real doubles")
        self.code.require(self.code.compare("eq", *matrix.dims))
        return matrix.dims[0]

    def solution(self, matrix: Grid, sides: Grid) -> Grid:
        order = self.order_of(matrix)
        if sides.dtype != F64 or len(sides.dims) > 2:
            raise Unsupported("a system that is not of real doubles")
        self.code.require(self.code.compare("eq", order, sides.dims[0]))
        self.code.require(self.code.compare("slt", self.size(sides), SMALL))
        result = self.copied(sides)
        self._call_routine("solve_in_place", order, sides.dims[1], self.dense(matrix), result)
        return result

    def determinant(self, matrix: Grid) -> Grid:
        result = self.copied(self.number(0.0))
        self._call_routine("determinant_into", self.order_of(matrix), self.dense(matrix), result)
        return scalar(F64, result.value)

    def sorted(self, vector: Grid, descends: bool) -> list[Grid]:
        """The values, and where each came from."""
        values, places = self.copied(vector), self.in_memory(F64, vector.dims, self.scratch(F64, vector.dims, 200))
        self._call_routine("sort_in_place", self.size(vector), values, places, int(descends))
        return [values, places]
