"""Sums of real sparse matrices. SciPy's checks take longer than adding ten thousand elements."""

from __future__ import annotations

import numpy as np

from workbench.lang.native.sparse.layout import Columns
from workbench.lang.sparse_storage import LARGEST_INT32, Matrix, with_data
from workbench.native import loader, modules
from workbench.vp.forms import F64
from workbench.vp.tasks import address_of

modules.load(modules.SPARSE)
_add_columns = loader.builtin("add_columns")


def _record_of(matrix: Matrix) -> Columns:
    record = Columns.new()
    record.starts, record.rows, record.values = map(address_of, (matrix.indptr, matrix.indices, matrix.data))
    return record


def _is_plain(matrix: Matrix) -> bool:
    parts = matrix.indptr, matrix.indices, matrix.data
    return [part.dtype for part in parts] == [np.int32, np.int32, F64] and all(one.flags.contiguous for one in parts)


def total(first: Matrix, second: Matrix, sign: int) -> Matrix:
    """first + sign * second, of one size and in canonical form. The sign is 1 or -1."""
    room = first.data.size + second.data.size
    if room > LARGEST_INT32 or not (_is_plain(first) and _is_plain(second)):
        return first + second if sign > 0 else first - second
    result = with_data(first, np.empty(room))
    result.indptr, result.indices = np.empty_like(first.indptr), np.empty(room, np.int32)
    left, right, out = map(_record_of, (first, second, result))
    count = _add_columns(first.shape[1], left.address, right.address, sign, out.address)
    for part in (result.indices, result.data):
        part.resize(count, refcheck=False)
    return result
