"""Diagonals and triangles of matrices. For large ones, a comparison of row and column numbers fuses with the rest."""

from __future__ import annotations

import functools
import itertools
import operator

import numpy as np

from workbench.lang import concatenation, indexing, shapes
from workbench.lang.conversion import Operand, apply, array_operand, cast, mixed_type, to_class
from workbench.lang.values import (
    CHAR,
    EMPTY,
    Value,
    anywhere,
    as_ndarray,
    dtype_of,
    normal,
    numel,
    shape_of,
)
from workbench.library import arguments
from workbench.library.registry import builtin, declare, name_in
from workbench.vp import expressions, settings
from workbench.vp.array import NDArray, Shape, check_fits
from workbench.vp.ir import DType

# Up to this order, filling a matrix takes less time than issuing the recipe for one.
_LONGEST_ON_HOST = 256


def band(relation: str, shape: Shape, offset: int = 0) -> Operand:
    """Where row + offset stands in this relation, such as 'eq', to the column."""
    rows = expressions.progression((shape[0], 1), float(offset), 1.0)
    return apply(relation, rows, expressions.progression((1, shape[1]), 0.0, 1.0))


def _class_of_matrix(value: Value, user: str) -> DType:
    dtype = dtype_of(value)
    if dtype is None or len(shape_of(value)) > 2:
        raise arguments.invalid(user, "a matrix of numbers", value)
    return dtype


def _masked(mask: Operand, value: Value, user: str) -> Value:
    item = array_operand(value, user)
    result = expressions.where(mask, item, np.zeros((1, 1), item.dtype))
    return to_class(normal(result), CHAR) if dtype_of(value) == CHAR else result


@builtin("D = diag(A, K)", takes="sized")
def diag(value: Value, offset: Value = 0.0) -> Value:
    """A matrix with the vector A on its K-th diagonal, or that diagonal of the matrix A.

    >> disp(diag([1 2; 3 4])')
         1     4
    """
    dtype, k = _class_of_matrix(value, "diag"), arguments.whole(offset, "diag", "a whole number for the diagonal")
    rows, columns = shape_of(value)
    if 1 not in (rows, columns):
        count = max(min(rows + min(k, 0), columns - max(k, 0)), 0)
        first = 1 + (k * rows if k > 0 else -k)
        if type(value) is np.ndarray and count > 1:
            return value.diagonal(k).copy().reshape(-1, 1)
        places = range(first, first + count * (rows + 1), rows + 1)
        return shapes.reshape(indexing.index(value, [places]), (count, 1)) if rows or columns else value
    length = rows * columns + abs(k)
    check_fits(length**2, dtype)
    is_on_host = type(value) is np.ndarray and length <= _LONGEST_ON_HOST
    if is_on_host or length**2 < settings.small or not numel(value):
        return np.diag(as_ndarray(value).ravel(), -k).T
    column, gap = shapes.reshape(value, (rows * columns, 1)), np.zeros((abs(k), 1), dtype)
    column = concatenation.concatenate(0, (column, gap) if k > 0 else (gap, column)) if k else column
    return _masked(band("eq", (length, length), k), column, "diag")


def _host_band(relation: str, shape: Shape, offset: int) -> NDArray:
    return np.asfortranarray(getattr(operator, relation)(np.arange(shape[0])[:, None] + offset, np.arange(shape[1])))


_remembered_band = functools.lru_cache(maxsize=64)(_host_band)


def host_triangle(matrix: NDArray, relation: str, offset: int = 0) -> NDArray:
    """A copy that is zero outside the `band`."""
    mask = _remembered_band if matrix.size < settings.DEFAULT_SMALL else _host_band
    return np.asfortranarray(np.where(mask(relation, matrix.shape, offset), matrix, matrix.dtype.type(0)))


def declare_triangle(signature: str, text: str, relation: str) -> None:
    user = name_in(signature)

    def triangle(value: Value, offset: Value = 0.0) -> Value:
        _class_of_matrix(value, user)
        k = arguments.whole(offset, user, "a whole number for the diagonal")
        if type(value) is np.ndarray and value.dtype.kind in "fb" and value.size < settings.small and abs(k) < 2**31:
            return host_triangle(value, relation, k)
        return _masked(band(relation, shape_of(value), k), value, user)

    declare(signature, text, triangle, takes="sized")


declare_triangle(
    "L = tril(A, K)",
    "Zero all above the K-th diagonal.\n\n>> disp(tril([1 2; 3 4]))\n     1     0\n     3     4",
    "ge",
)
declare_triangle(
    "U = triu(A, K)",
    "Zero all below the K-th diagonal.\n\n>> disp(triu([1 2; 3 4]))\n     1     2\n     0     4",
    "le",
)


@builtin("TF = isdiag(A)", takes="sized")
def isdiag(value: Value) -> Value:
    """Whether A is a matrix whose elements off the main diagonal are all zero.

    >> disp(isdiag(eye(2, 3)))
       1
    """
    item = array_operand(value, "isdiag")
    if len(item.shape) > 2:
        return False
    return not anywhere(apply("and", band("ne", item.shape), apply("ne", item, cast(0.0, item.dtype))))


@builtin("B = blkdiag(A1, A2, ...)")
def blkdiag(*blocks: Value) -> Value:
    """The matrices along the diagonal of a larger one, with zeros elsewhere.

    >> disp(blkdiag(1, [2 3]))
         1     0     0
         0     2     3
    """
    if not blocks:
        return EMPTY
    dtype = functools.reduce(mixed_type, [_class_of_matrix(block, "blkdiag") for block in blocks])
    rows, columns = (
        [*itertools.accumulate(lengths, initial=0)] for lengths in zip(*map(shape_of, blocks), strict=True)
    )
    check_fits(rows[-1] * columns[-1], dtype)
    result = np.zeros((rows[-1], columns[-1]), dtype, "F")
    for number, block in enumerate(blocks):
        place = (slice(*edges[number : number + 2]) for edges in (rows, columns))
        result[*place] = as_ndarray(to_class(block, dtype)).reshape(shape_of(block))
    return result
