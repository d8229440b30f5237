"""The sum of two real matrices stored by columns, with rows in order and 32-bit positions."""

from __future__ import annotations

from workbench.lang.native.sparse.layout import Columns
from workbench.native import records
from workbench.native.intrinsics import load_int32, load_real, store_int32, store_real
from workbench.native.jit import native, python_builtin_without_gil

records.declare(Columns)
_NO_ROW = 1 << 31


@native
def _row_at(matrix: Columns, position: int, end: int) -> int:
    return load_int32(matrix.rows + 4 * position) if position < end else _NO_ROW


@python_builtin_without_gil
def add_columns(width: int, first: Columns, second: Columns, sign: int, total: Columns) -> int:
    """Gives the number of elements, none of which is zero. `total` has room for those of both."""
    i, j, count = 0, 0, 0
    store_int32(total.starts, 0)
    for column in range(1, width + 1):
        first_end, second_end = load_int32(first.starts + 4 * column), load_int32(second.starts + 4 * column)
        while i < first_end or j < second_end:
            first_row, second_row = _row_at(first, i, first_end), _row_at(second, j, second_end)
            row, value = min(first_row, second_row), 0.0
            if first_row == row:
                value, i = load_real(first.values + 8 * i), i + 1
            if second_row == row:
                value, j = value + sign * load_real(second.values + 8 * j), j + 1
            store_int32(total.rows + 4 * count, row)
            store_real(total.values + 8 * count, value)
            count += value != 0
        store_int32(total.starts + 4 * column, count)
    return count
