"""Converting between subscripts and linear indices."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from workbench.lang.errors import MatlabError, size_text
from workbench.lang.subscripts import folded
from workbench.lang.values import Value, as_ndarray, dtype_of, plain
from workbench.library import arguments
from workbench.library.math.composing import divide, function, minus, plus, reused, times
from workbench.library.registry import builtin
from workbench.library.shortcuts import shortcut
from workbench.vp import gathering
from workbench.vp.array import ONE, Array, NDArray, Shape
from workbench.vp.forms import F64

# Doubles count exactly up to here.
_LARGEST = 2**53


def _dimensions(size: Value, count: int, user: str) -> Shape:
    """The lengths that this many subscripts range over."""
    lengths = arguments.wholes(plain(size), user, "a size, of whole numbers that are not negative", 0)
    if not lengths:
        raise arguments.invalid(user, "a size", size)
    return tuple(min(length, _LARGEST) for length in folded(tuple(lengths), count))


def _offsets(value: Value, most: int, user: str, what: str) -> NDArray:
    """Positions from 1 to `most`, counted from 0."""
    dtype = dtype_of(value := plain(value))
    if dtype is None or dtype.kind not in "fiub":
        raise arguments.invalid(user, "real numbers as positions", value)
    positions = as_ndarray(value).astype(float, copy=False)
    is_valid = (positions >= 1) & (positions <= most) & (positions == np.floor(positions))
    if not is_valid.all():
        limit = f"from 1 to {most}" if most < _LARGEST else "from 1 up"
        message = f"{what} must be a whole number {limit}, but it is {positions[~is_valid][0]:.15g}."
        raise MatlabError(f"MATLAB:{user}:IndexOutOfRange", message)
    return positions.astype(np.int64) - 1


def _are_large_and_within(values: Sequence[Value], lengths: Shape) -> bool:
    """Whether they are good positions in large arrays of doubles of one shape, so that formulas on them can fuse."""
    if not all(type(value) is Array and value.dtype is F64 and value.shape == values[0].shape for value in values):
        return False
    pairs = zip(values, lengths, strict=True)
    return values[0].size > 0 and all(gathering.reach_of(value) <= length for value, length in pairs)


@builtin("INDEX = sub2ind(SIZE, ROW, COLUMN, ...)", takes="sized")
def sub2ind(size: Value, first: Value, *others: Value) -> Value:
    """The linear indices of these subscripts in an array of that size.

    >> disp(sub2ind([3 4], [1 2], [2 4]))
         4    11
    """
    lengths = _dimensions(size, 1 + len(others), "sub2ind")
    if _are_large_and_within((first, *others), lengths):
        index = first
        for axis, subscript in enumerate(others, 1):
            index = plus(index, times(minus(subscript, 1.0), float(math.prod(lengths[:axis]))))
        return index
    offsets = [
        _offsets(subscript, length, "sub2ind", f"Subscript {number}")
        for number, (subscript, length) in enumerate(zip((first, *others), lengths, strict=True), 1)
    ]
    shapes = [*dict.fromkeys(one.shape for one in offsets if one.shape != ONE)]
    if len(shapes) > 1:
        message = f"The subscripts are {' and '.join(map(size_text, shapes))}; they must have one size or be scalars."
        raise MatlabError("MATLAB:sub2ind:SubscriptVectorSize", message)
    return np.asfortranarray(sum(one * float(math.prod(lengths[:axis])) for axis, one in enumerate(offsets)) + 1.0)


@shortcut("sub2ind")
def _quick_sub2ind(given: tuple[Value, ...]) -> Value:
    if len(given) != 3 or type(given[0]) is not np.ndarray or not type(given[1]) is type(given[2]) is float:
        return None
    size, row, column = given
    if size.shape != (1, 2) or size.dtype is not F64:
        return None
    ((rows, columns),) = size.tolist()
    is_valid = 1 <= row <= rows and 1 <= column <= columns and all(map(float.is_integer, (row, column, rows, columns)))
    return row + (column - 1) * rows if is_valid else None


@builtin("[ROW, COLUMN, ...] = ind2sub(SIZE, INDEX)", takes="sized")
def ind2sub(size: Value, index: Value, *, nargout: int) -> Value:
    """The subscripts of linear indices in an array of that size. The last output takes in all that remains.

    >> [row, column] = ind2sub([3 4], 11); disp([row column])
         2     4
    """
    if nargout == 2 and type(index) is float and index.is_integer() and 1 <= index <= _LARGEST:  # noqa: SIM102
        if rows := _dimensions(size, 2, "ind2sub")[0]:
            return (index - 1) % rows + 1, (index - 1) // rows + 1
    if nargout == 2 and _are_large_and_within([index], (2**52,)) and (rows := _dimensions(size, 2, "ind2sub")[0]):
        before = reused(function("floor")(divide(minus(index, 1.0), float(rows))))
        return minus(index, times(before, float(rows))), plus(before, 1.0)
    remaining, offsets = _offsets(index, _LARGEST, "ind2sub", "An index"), []
    for length in _dimensions(size, max(nargout, 1), "ind2sub")[:-1]:
        if remaining.size and not length:
            raise MatlabError("MATLAB:ind2sub:IndexOutOfRange", "An array of that size is empty, so no index is in it.")
        remaining, offset = np.divmod(remaining, length)
        offsets.append(offset)
    return tuple(np.asfortranarray(one + 1.0) for one in (*offsets, remaining))
