"""Sums of real sparse matrices. SciPy's checks take longer than adding ten thousand elements."""

from __future__ import annotations

import numpy as np

from workbench.lang.sparse_storage import LARGEST_INT32, Matrix, with_data
from workbench.native import loader, modules
from workbench.vp.array import NDArray
from workbench.vp.forms import F64

modules.load(modules.SPARSE)
_add_columns = loader.builtin("add_columns")
_INT32 = np.dtype(np.int32)


def _plain_parts(matrix: Matrix) -> tuple[NDArray, NDArray, NDArray] | None:
    starts, rows, values = matrix.indptr, matrix.indices, matrix.data
    if values.dtype == F64 and starts.dtype == rows.dtype == _INT32:
        return np.ascontiguousarray(starts), np.ascontiguousarray(rows), np.ascontiguousarray(values)
    return None


def total(first: Matrix, second: Matrix, sign: int) -> Matrix:
    """first + sign * second, of one size and in canonical form. The sign is 1 or -1."""
    room, left, right = first.data.size + second.data.size, _plain_parts(first), _plain_parts(second)
    if room > LARGEST_INT32 or left is None or right is None:
        return first + second if sign > 0 else first - second
    parts = starts, rows, values = np.empty_like(left[0]), np.empty(room, _INT32), np.empty(room)
    count = _add_columns(len(starts) - 1, left, right, sign, parts)
    for part in (rows, values):
        part.resize(count, refcheck=False)
    result = with_data(first, values)
    result.indptr, result.indices = starts, rows
    return result
