"""Reading and rewriting parts of SciPy's CSC arrays. Positions count from 0, and a key is a column-major position."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from workbench.lang import deleting, storing
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.subscripts import as_slice, check_reach, folded, pick
from workbench.lang.values import C128, Value
from workbench.vp.array import NDArray, Shape, check_fits
from workbench.vp.forms import BOOL, F64
from workbench.vp.ir import DType

Matrix = Any
"""A `scipy.sparse.csc_array`."""
Positions = range | NDArray

LARGEST_INT32 = 2**31 - 1


def check_shape(shape: Shape) -> None:
    check_fits(shape[1], F64)
    if math.prod(shape) >= 2**63:
        raise MatlabError("MATLAB:pmaxsize", f"A {size_text(shape)} matrix has too many elements to count.")


def canonical(given: Any) -> Matrix:
    """In CSC form, sorted, with no stored zeros or repeats, and of class logical, double or truly complex double."""
    matrix = given if type(given) is csc_array else csc_array(given)
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    data = matrix.data
    if data.dtype.kind == "c" and not data.imag.any():
        matrix = with_data(matrix, data.real.astype(F64))
    elif data.dtype not in (BOOL, F64, C128):
        matrix = with_data(matrix, data.astype(C128 if data.dtype.kind == "c" else F64))
    if matrix.indices.dtype != np.int32 and max(*matrix.shape, data.size) <= LARGEST_INT32:
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def with_data(matrix: Matrix, data: NDArray) -> Matrix:
    """The same pattern with other elements."""
    # The constructor's checks take longer than most operations on a small matrix.
    result = object.__new__(type(matrix))
    vars(result).update(vars(matrix), data=data)
    return result


def are_identical(first: Matrix, second: Matrix) -> bool:
    """Of two in canonical form."""
    parts = (first.data, second.data), (first.indices, second.indices), (first.indptr, second.indptr)
    return first.shape == second.shape and all(np.array_equal(x, y) for x, y in parts)


def from_entries(rows: NDArray, columns: NDArray, data: NDArray, shape: Shape) -> Matrix:
    """Repeated entries are summed."""
    check_shape(shape)
    return csc_array((data, (rows, columns)), shape=shape)


def from_keys(positions: NDArray, data: NDArray, shape: Shape) -> Matrix:
    columns, rows = np.divmod(positions, max(shape[0], 1))
    return from_entries(rows, columns, data, shape)


def columns_of(matrix: Matrix) -> NDArray:
    """The column of each stored element."""
    return np.repeat(np.arange(matrix.shape[1]), np.diff(matrix.indptr))


def keys(matrix: Matrix) -> NDArray:
    result: NDArray = columns_of(matrix) * matrix.shape[0] + matrix.indices
    return result


def reshaped(matrix: Matrix, shape: Shape) -> Matrix:
    return matrix if matrix.shape == shape else from_keys(keys(matrix), matrix.data, shape)


def filtered(matrix: Matrix, is_kept: NDArray) -> Matrix:
    starts = np.concatenate([[0], np.cumsum(is_kept)]).astype(matrix.indptr.dtype)[matrix.indptr]
    return csc_array((matrix.data[is_kept], matrix.indices[is_kept], starts), shape=matrix.shape)


def listed(positions: Positions) -> NDArray:
    if not isinstance(positions, range):
        return positions
    check_fits(len(positions), F64)
    return np.arange(positions.start, positions.stop, positions.step)


def grid(rows: Positions, columns: Positions) -> tuple[NDArray, NDArray]:
    """The row and column of each element of a block, in column-major order."""
    check_fits(len(rows) * len(columns), C128)
    return listed(rows)[None].repeat(len(columns), 0).ravel(), listed(columns).repeat(len(rows))


def look_up(matrix: Matrix, own_keys: NDArray, rows: NDArray, columns: NDArray) -> NDArray:
    """The elements at these places, which are zero outside the matrix."""
    if not own_keys.size:
        return np.zeros(rows.size, matrix.dtype)
    height = matrix.shape[0]
    wanted = columns * height + rows
    nearest = own_keys.searchsorted(wanted)
    is_stored = (own_keys.take(nearest, mode="clip") == wanted) & (rows < height)
    found: NDArray = np.where(is_stored, matrix.data.take(nearest, mode="clip"), matrix.dtype.type(0))
    return found


def part(matrix: Matrix, rows: Positions, columns: Positions) -> Matrix:
    def key(positions: Positions) -> slice | NDArray:
        return as_slice(positions) if isinstance(positions, range) else positions

    if not (isinstance(columns, range) and columns == range(matrix.shape[1])):
        matrix = matrix[:, key(columns)]
    return matrix if isinstance(rows, range) and rows == range(matrix.shape[0]) else matrix[key(rows), :]


def _grown(matrix: Matrix, shape: Shape) -> Matrix:
    if matrix.shape == shape:
        return matrix
    if not matrix.nnz:
        return from_keys(np.empty(0, int), matrix.data, shape)
    check_shape(shape)
    starts = np.pad(matrix.indptr, (0, shape[1] - matrix.shape[1]), "edge")
    return csc_array((matrix.data, matrix.indices, starts), shape=shape)


def _overwritten(matrix: Matrix, rows: NDArray, columns: NDArray, data: NDArray) -> Matrix:
    """No place is given twice."""
    if matrix.nnz and rows.size:
        own, wanted = keys(matrix), columns * matrix.shape[0] + rows
        nearest, is_kept = own.searchsorted(wanted), np.ones(own.size, bool)
        is_kept[nearest[own.take(nearest, mode="clip") == wanted]] = False
        matrix = filtered(matrix, is_kept)
    return matrix + from_entries(rows, columns, data, matrix.shape)


def merged(matrix: Matrix, edits: Mapping[tuple[int, int], Any], shape: Shape, dtype: DType) -> Matrix:
    """The matrix at its new size, with the elements that `edits` gives by column and row."""
    pairs = np.fromiter(itertools.chain.from_iterable(edits), np.int64, 2 * len(edits))
    data = np.fromiter(edits.values(), dtype, len(edits))
    return canonical(_overwritten(_grown(matrix, shape), pairs[1::2], pairs[::2], data))


def places(where: storing.Destination) -> Iterable[tuple[int, int]]:
    """The column and row of each element that is assigned."""
    if not where.count:
        return ()
    lists = [one.positions if isinstance(one.positions, range) else one.positions.tolist() for one in where.picks]
    if len(lists) == 1:
        return (divmod(position, where.grown[0]) for position in lists[0])
    return itertools.product(lists[1], lists[0])


def line_places(matrix: Matrix, number: int, is_column: bool) -> list[tuple[int, int]]:
    """The column and row of each element that is stored in one column or one row, which may lie outside."""
    if not is_column:
        stored = np.flatnonzero(matrix.indices == number).astype(matrix.indptr.dtype)
        return [(column - 1, number) for column in matrix.indptr.searchsorted(stored, "right").tolist()]
    if number >= matrix.shape[1]:
        return []
    return [(number, row) for row in matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]].tolist()]


def _last_of_each(positions: Positions) -> NDArray:
    """Which of the positions are not repeated later."""
    if isinstance(positions, range):
        return np.ones(len(positions), bool)
    is_last = np.zeros(positions.size, bool)
    is_last[positions.size - 1 - np.unique(positions[::-1], return_index=True)[1]] = True
    return is_last


def _among(positions: Positions, candidates: NDArray) -> NDArray:
    if isinstance(positions, range) and positions.step == 1:
        return (candidates >= positions.start) & (candidates < positions.stop)
    return np.isin(candidates, listed(positions))


def assigned(matrix: Matrix, where: storing.Destination, source: Matrix | NDArray) -> Matrix:
    """The matrix after its part is replaced by a full or sparse source, whose size has been checked."""
    matrix = _grown(matrix, where.grown)
    if source.shape == (1, 1):
        number = source[0, 0]
        check_fits(where.count if number else 0, C128)
        order = np.arange(where.count if number else 0)
        data = np.full(order.size, number)
    elif issparse(source):
        order, data = keys(source), source.data  # type: ignore[assignment]
    else:
        order = np.flatnonzero(flat := source.ravel("F"))
        data = flat[order]
    if len(where.picks) == 1:
        positions = where.picks[0].positions
        is_replaced = _among(positions, keys(matrix))
        if isinstance(positions, range):
            new = from_keys(positions.start + positions.step * order, data, matrix.shape)
        else:
            is_last = _last_of_each(positions)[order]
            new = from_keys(positions[order[is_last]], data[is_last], matrix.shape)
    else:
        rows, columns = (one.positions for one in where.picks[:2])
        is_chosen = _among(columns, np.arange(matrix.shape[1]))
        is_replaced = _among(rows, matrix.indices) & is_chosen.repeat(np.diff(matrix.indptr))
        across, down = np.divmod(order, max(len(rows), 1))
        is_last = _last_of_each(rows)[down] & _last_of_each(columns)[across]
        new = from_entries(listed(rows)[down[is_last]], listed(columns)[across[is_last]], data[is_last], matrix.shape)
    return filtered(matrix, ~is_replaced) + new


def without(matrix: Matrix, subscripts: Sequence[Value]) -> Matrix:
    """The matrix after matrix(subscripts) = []."""
    dims = folded(matrix.shape, len(subscripts))
    picks = list(map(pick, subscripts, dims))
    check_reach(picks, dims, matrix.shape)
    if len(picks) == 1 and picks[0].is_colon:
        return csc_array((0, 0), dtype=matrix.dtype)
    kept = [np.setdiff1d(listed(range(n)), listed(one.positions)) for one, n in zip(picks, dims, strict=True)]
    if len(picks) == 1:
        if kept[0].size == dims[0]:
            return matrix
        column = part(reshaped(matrix, (dims[0], 1)), kept[0], range(1))
        return column if matrix.shape[1] == 1 and matrix.shape[0] != 1 else column.T
    partial = [axis for axis, positions in enumerate(kept) if positions.size]
    if len(partial) > 1 and any(not len(one.positions) for one in picks):
        return matrix
    axis = partial[0] if partial else next((axis for axis, one in enumerate(picks) if not one.is_colon), 0)
    if len(partial) > 1 or axis > 1:
        raise deleting.not_whole_slices()
    return part(matrix, kept[0], range(dims[1])) if axis == 0 else part(matrix, range(dims[0]), kept[1])
