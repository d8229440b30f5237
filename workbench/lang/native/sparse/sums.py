"""The sum of two real matrices stored by columns, with rows in order and 32-bit positions."""

from __future__ import annotations

from workbench.native import records
from workbench.native.intrinsics import load_int32, load_real, store_int32, store_real
from workbench.native.jit import Object, native, python_builtin_without_gil
from workbench.native.objects import NumpyArray, TupleObject

records.declare(NumpyArray, TupleObject)
_NO_ROW = 1 << 31


@native
def _data_of(parts: int, position: int) -> int:
    return NumpyArray(TupleObject(parts).items[position]).data


@python_builtin_without_gil
def add_columns(width: int, first: Object, second: Object, sign: int, total: Object) -> int:
    """Each matrix is a tuple of its starts, rows and values. Gives the number of elements, none of which is zero."""
    first_rows, first_values, i = _data_of(first, 1), _data_of(first, 2), 0
    second_rows, second_values, j = _data_of(second, 1), _data_of(second, 2), 0
    rows, values, count = _data_of(total, 1), _data_of(total, 2), 0
    for column in range(width + 1):
        first_end = load_int32(_data_of(first, 0) + 4 * column)
        second_end = load_int32(_data_of(second, 0) + 4 * column)
        while i < first_end or j < second_end:
            first_row = load_int32(first_rows + 4 * i) if i < first_end else _NO_ROW
            second_row = load_int32(second_rows + 4 * j) if j < second_end else _NO_ROW
            row, value = min(first_row, second_row), 0.0
            if first_row == row:
                value, i = load_real(first_values + 8 * i), i + 1
            if second_row == row:
                value, j = value + sign * load_real(second_values + 8 * j), j + 1
            store_int32(rows + 4 * count, row)
            store_real(values + 8 * count, value)
            count += value != 0
        store_int32(_data_of(total, 0) + 4 * column, count)
    return count
