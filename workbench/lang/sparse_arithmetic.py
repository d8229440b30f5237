"""Elementwise operations, products and concatenation where an operand is sparse.

The elements are computed by the operations on full arrays; what is decided here is which of them need computing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
import scipy.sparse

from workbench.lang import concatenation, matrices, sparse_storage, sparse_sums
from workbench.lang.sparse import SMALL, Sparse, elements, matrix_of, not_two_dimensional
from workbench.lang.sparse_storage import Matrix, columns_of, with_data
from workbench.lang.values import C128, Value, as_ndarray, dtype_of, normal, numel, shape_of, unpacked
from workbench.vp import expressions, settings, sparse_rows
from workbench.vp.array import Array, NDArray, check_fits
from workbench.vp.forms import BOOL, F64
from workbench.vp.values import is_ready

Unary = Callable[[Value], Value]
Binary = Callable[[Value, Value], Value]
# SciPy multiplies by fewer elements than this in less time than a segment takes.
_FEWEST_IN_THE_NET = 20_000


def fits(value: Value) -> bool:
    """Whether a sparse matrix can hold the value in its own class."""
    dtype = dtype_of(value)
    return dtype is not None and dtype.char in "dD?" and len(shape_of(value)) == 2


def packed(value: Value) -> Value:
    return Sparse.of(value) if type(value) is float or fits(value) else value


def column(data: NDArray) -> Value:
    return normal(data.reshape(-1, 1))


def _flat(value: Value) -> NDArray:
    return as_ndarray(value).flatten()


def _is_small(value: Value) -> bool:
    return value.small is not None if type(value) is Sparse else type(value) is float or numel(value) <= SMALL


def on_nonzeros(function: Unary, value: Sparse) -> Sparse:
    matrix = value.matrix
    return Sparse(with_data(matrix, _flat(function(column(matrix.data)))))


def mapped(function: Unary, value: Sparse) -> Value:
    """An elementwise function of one sparse matrix."""
    if value.small is None:
        of_zero = function(False if value.element_type == BOOL else 0.0)
        if fits(of_zero) and not as_ndarray(of_zero).any():
            return on_nonzeros(function, value)
    return packed(function(value.unpacked()))


def combined(operate: Binary, a: Value, b: Value) -> Value:
    """An elementwise operation whose result is sparse."""
    if not (_is_small(a) and _is_small(b)) and fits(a) and fits(b):
        shape = expressions.broadcast(shape_of(a), shape_of(b))
        is_first, is_second = (type(one) is Sparse and one.shape == shape for one in (a, b))
        result = None
        if is_first and is_second:
            result = _on_both_patterns(operate, a.matrix, b.matrix)
        elif is_first:
            result = _on_one_pattern(operate, a.matrix, unpacked(b))
        elif is_second:
            result = _on_one_pattern(lambda x, y: operate(y, x), b.matrix, unpacked(a))
        if result is not None:
            return Sparse(result)
    return packed(operate(unpacked(a), unpacked(b)))


def _zero(matrix: Matrix) -> Value:
    return False if matrix.dtype == BOOL else 0.0


def _on_one_pattern(operate: Binary, matrix: Matrix, other: Value) -> Matrix | None:
    """None where the zeros do not stay zero."""
    if as_ndarray(operate(_zero(matrix), other)).any():
        return None
    if numel(other) != 1:
        other = column(np.broadcast_to(as_ndarray(other), matrix.shape)[matrix.indices, columns_of(matrix)])
    return with_data(matrix, _flat(operate(column(matrix.data), other)))


def _on_both_patterns(operate: Binary, first: Matrix, second: Matrix) -> Matrix | None:
    if as_ndarray(operate(_zero(first), _zero(second))).any():
        return None
    union = with_data(first, np.ones(first.nnz, np.int8)) + with_data(second, np.full(second.nnz, 2, np.int8))
    x, y = np.zeros(union.nnz, first.dtype), np.zeros(union.nnz, second.dtype)
    x[union.data != 2], y[union.data != 1] = first.data, second.data
    return with_data(union, _flat(operate(column(x), column(y))))


def summed(operate: Binary, a: Value, b: Value) -> Value:
    """An elementwise operation whose result is sparse only if both operands are."""
    if type(a) is Sparse and type(b) is Sparse:
        return combined(operate, a, b)
    return operate(unpacked(a), unpacked(b))


def added(operate: Binary, sign: int, a: Value, b: Value) -> Value:
    """A sum, or with a negative sign a difference."""
    if type(a) is Sparse and type(b) is Sparse and a.shape == b.shape and (a.small is None or b.small is None):
        return Sparse(sparse_sums.total(matrix_of(a), matrix_of(b), sign))
    return summed(operate, a, b)


def _scaled(value: Value, factor: Value) -> Sparse | None:
    """The commonest product, where the elements are too few to be worth a segment."""
    if type(value) is Sparse and value.small is None and type(factor) is float and math.isfinite(factor):
        matrix = value.matrix
        if matrix.dtype == F64 and matrix.data.size < _FEWEST_IN_THE_NET:
            with np.errstate(all="ignore"):
                return Sparse(with_data(matrix, matrix.data * factor))
    return None


def multiply(a: Value, b: Value) -> Value:
    if (product := _scaled(a, b) or _scaled(b, a)) is not None:
        return product
    first, second = shape_of(a), shape_of(b)
    if first == (1, 1) or second == (1, 1):
        return combined(matrices.times, a, b)
    is_sparse = type(a) is Sparse and type(b) is Sparse
    if not (fits(a) and fits(b)):
        return matrices.multiply(unpacked(a), unpacked(b))
    if first[1] != second[0]:
        raise matrices.inner_mismatch(first, second)
    if _is_small(a) and _is_small(b):
        product = matrices.multiply(unpacked(a), unpacked(b))
        # A zero that is not stored does not turn Inf into NaN.
        if np.isfinite(as_ndarray(product)).all():
            return Sparse.of(product) if is_sparse else product
    if is_sparse:
        return Sparse(matrix_of(a) @ matrix_of(b))
    if type(a) is Sparse and _suits_the_net(a, b) and (rows := a.once_repaid("packed rows", _packed_rows)):
        return sparse_rows.product(rows, first[0], b)
    check_fits(first[0] * second[1], F64)
    return normal(_times_full(_factor(a), elements(b)) if type(a) is Sparse else _full_times(elements(a), _factor(b)))


def _suits_the_net(matrix: Sparse, other: Value) -> bool:
    is_column = type(other) in (Array, np.ndarray) and other.dtype == F64 and other.shape[1] == 1
    return (
        is_column
        and matrix.element_type != C128
        and matrix.shape[0] >= settings.small
        and (matrix.factor.nnz >= _FEWEST_IN_THE_NET or (type(other) is Array and not is_ready(other)))
    )


def _packed_rows(matrix: Matrix) -> Array:
    rows = matrix.tocsr()
    return sparse_rows.packed(rows.indptr, rows.indices, rows.data.astype(F64, copy=False))


def _factor(value: Sparse) -> Matrix:
    return value.factor.astype(F64) if value.element_type == BOOL else value.factor


def _times_full(matrix: Matrix, full: NDArray) -> NDArray:
    return np.asfortranarray(matrix @ full)


def _full_times(full: NDArray, matrix: Matrix) -> NDArray:
    return np.asfortranarray((matrix.T @ full.T).T)


def concatenate(axis: int, items: Sequence[Value]) -> Value:
    if not all(map(fits, items)):
        return concatenation.concatenate(axis, [unpacked(item) for item in items])
    if all(map(_is_small, items)):
        return Sparse.of(concatenation.concatenate(axis, [unpacked(item) for item in items]))
    shape, chosen = concatenation.joined_shape(axis, [shape_of(item) for item in items])
    if len(shape) > 2:
        raise not_two_dimensional()
    pieces = [Sparse.of(items[number]).matrix for number in chosen if numel(items[number])]
    is_logical = all(dtype_of(item) == BOOL for item in items)
    pieces = [piece.astype(F64) if piece.dtype == BOOL and not is_logical else piece for piece in pieces]
    if not pieces:
        return Sparse(scipy.sparse.csc_array(shape, dtype=BOOL if is_logical else F64))
    sparse_storage.check_shape(shape)
    return Sparse((scipy.sparse.vstack if axis == 0 else scipy.sparse.hstack)(pieces, format="csc"))


def are_equal(a: Value, b: Value) -> bool:
    first, second = Sparse.of(a).matrix, Sparse.of(b).matrix
    return sparse_storage.are_identical(first, second)
