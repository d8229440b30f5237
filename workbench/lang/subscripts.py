"""What a subscript picks."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.lang.errors import MatlabError, size_text
from workbench.lang.native import layout
from workbench.lang.values import CHAR, Opaque, Value, as_ndarray, codes_of, describe, dtype_of, sized
from workbench.vp import expressions
from workbench.vp.array import ONE, WHOLE, Array, NDArray, Shape
from workbench.vp.forms import BOOL, F64

COLON = WHOLE
_LARGEST = 2**53
# NumPy allows 64, and some functions work with two for each of the user's.
MOST_DIMENSIONS = 32

PAREN, BRACE, FIELD = layout.PAREN, layout.BRACE, layout.FIELD
Step = tuple[int, Any]
"""One level of a path such as s.a{2}(3): its kind, with the subscripts or the field's name."""
# Up to this length, a list is checked sooner than a NumPy array.
_SHORT = 16
_REMEMBERED, _LONGEST_REMEMBERED = 64, 1024


class Pick(NamedTuple):
    positions: range | NDArray  # counted from 0, in one dimension
    shape: Shape  # of the subscript itself
    reach: int  # the length that the dimension must have
    is_colon: bool = False


def pick(subscript: Value, length: int) -> Pick:
    kind = type(subscript)
    if kind is float:
        if not (1 <= subscript < _LARGEST and subscript.is_integer()):
            raise _not_an_index(subscript)
        return Pick(range(int(subscript) - 1, int(subscript)), ONE, int(subscript))
    if kind is str and subscript == COLON:
        return Pick(range(length), (length, 1), length, True)
    if kind is range:
        return _pick_range(subscript, (1, len(subscript)))
    subscript = sized(subscript)
    if type(subscript) is Array and (line := expressions.as_progression(subscript)):
        first, step = line
        if first.is_integer() and step.is_integer() and step:
            return _pick_range(range(int(first), int(first + step * subscript.size), int(step)), subscript.shape)
    if dtype_of(subscript) is None:
        if isinstance(subscript, Opaque) and (indices := subscript.as_subscript()) is not None:
            return pick(indices, length)
        raise MatlabError("MATLAB:badsubscript", f"A subscript must be numbers or logicals, not {describe(subscript)}.")
    array = as_ndarray(subscript)
    if array.dtype is F64 and 1 < array.size <= _LONGEST_REMEMBERED:
        return _pick_doubles(array.tobytes("F"), array.shape)
    return _pick_array(array)


@functools.lru_cache(_REMEMBERED)
def _pick_doubles(data: bytes, shape: Shape) -> Pick:
    """Loops use the same lists again and again, and checking one takes longer than recognising it."""
    found = _pick_array(np.frombuffer(data).reshape(shape, order="F"))
    assert isinstance(found.positions, np.ndarray)
    found.positions.flags.writeable = False
    return found


def _pick_range(indices: range, shape: Shape) -> Pick:
    if not indices:
        return Pick(range(0), shape, 0)
    first, last = indices[0], indices[-1]
    if first < 1 or last < 1:
        raise _not_an_index(min(first, last))
    return Pick(range(first - 1, last - 1 + indices.step, indices.step), shape, max(first, last))


def _pick_array(array: NDArray) -> Pick:
    if array.dtype == BOOL:
        positions = np.flatnonzero(array.ravel("F"))
        count = positions.size
        if array.size == 1 or array.shape == (0, 0):
            shape: Shape = (count, count)
        else:
            shape = tuple(count if n != 1 else 1 for n in array.shape) if is_vector(array.shape) else (count, 1)
        return Pick(positions, shape, int(positions[-1]) + 1 if count else 0)
    if array.dtype is F64 and 1 < array.size <= _SHORT:
        listed = array.ravel("F").tolist()
        if all(map(float.is_integer, listed)) and min(listed) >= 1 and (highest := max(listed)) < _LARGEST:
            return Pick(np.array([int(number) - 1 for number in listed], np.intp), array.shape, int(highest))
    if array.dtype.kind == "c":
        raise MatlabError("MATLAB:badsubscript", "A subscript must be real.")
    numbers = (codes_of(array) if array.dtype == CHAR else array).ravel("F")
    if not numbers.size:
        return Pick(range(0), array.shape, 0)
    if numbers.dtype is F64 and numbers.size > _LONGEST_REMEMBERED:
        from workbench.lang import bulk

        if checked := bulk.positions_of(numbers):
            return Pick(checked[0], array.shape, checked[1])
    lowest, highest = numbers.min(), numbers.max()
    if not (lowest >= 1 and highest < _LARGEST):
        raise _not_an_index(highest if lowest >= 1 else lowest)
    positions = numbers.astype(np.intp)
    if numbers.dtype.kind == "f" and not (is_whole := positions == numbers).all():
        raise _not_an_index(numbers[is_whole.argmin()])
    if positions.size == 1:
        return Pick(range(int(highest) - 1, int(highest)), array.shape, int(highest))
    positions -= 1
    return Pick(positions, array.shape, int(highest))


def one_element(shape: Shape, subscripts: Sequence[Value]) -> tuple[int, int] | None:
    """A shortcut: the NumPy index of the element of a matrix that whole doubles name, if it exists."""
    if len(shape) == 2 and subscripts and type(first := subscripts[0]) is float and first.is_integer():
        rows, columns = shape
        if len(subscripts) == 1:
            return divmod(int(first) - 1, rows)[::-1] if 1 <= first <= rows * columns else None
        if len(subscripts) == 2 and type(second := subscripts[1]) is float and second.is_integer():
            return (int(first) - 1, int(second) - 1) if 1 <= first <= rows and 1 <= second <= columns else None
    return None


def as_range(positions: range | NDArray) -> range | None:
    """Evenly spaced positions need no gather."""
    if isinstance(positions, range):
        return positions
    if positions.size < 2:
        return range(int(positions[0]), int(positions[0]) + 1) if positions.size else range(0)
    first, step = int(positions[0]), int(positions[1] - positions[0])
    if step and positions[-1] == first + step * (positions.size - 1) and (np.diff(positions) == step).all():
        return range(first, first + step * positions.size, step)
    return None


def as_runs(positions: range | NDArray, most: int) -> tuple[range, ...] | None:
    """As a few runs of adjacent positions, like the neighbours [2:n 1] on a ring. None if it takes more."""
    if isinstance(positions, range):
        return (positions,)
    (breaks,) = (positions[1:] - positions[:-1] != 1).nonzero()
    if breaks.size >= most:
        return None
    starts = [0, *[place + 1 for place in breaks.tolist()], positions.size]
    return tuple(range(positions.item(start), positions.item(end - 1) + 1) for start, end in itertools.pairwise(starts))


def as_slice(positions: range) -> slice:
    return slice(positions.start, positions.stop if positions.stop >= 0 else None, positions.step)


def numpy_key(picks: Sequence[Pick]) -> tuple[slice | NDArray, ...]:
    """A NumPy index for the block that the picks span."""
    if sum(not isinstance(one.positions, range) for one in picks) > 1:
        return np.ix_(*(np.asarray(one.positions, np.intp) for one in picks))
    return tuple([as_slice(one.positions) if isinstance(one.positions, range) else one.positions for one in picks])


def is_vector(shape: Shape) -> bool:
    """Exactly one dimension is not 1."""
    return len(shape) - shape.count(1) == 1


def check_rank(rank: int, user: str) -> None:
    if rank > MOST_DIMENSIONS:
        message = f"Arrays have at most {MOST_DIMENSIONS} dimensions, but {user} would need {rank}."
        raise MatlabError("Workbench:tooManyDimensions", message)


def folded(shape: Shape, count: int) -> Shape:
    """The dimensions as `count` subscripts see them: the last takes in all that remain."""
    if count == len(shape):
        return shape
    if count > len(shape):
        check_rank(count, "these subscripts")
        return shape + (1,) * (count - len(shape))
    return (*shape[: count - 1], math.prod(shape[count - 1 :]))


def check_reach(picks: Sequence[Pick], dims: Shape, shape: Shape) -> None:
    for position, (one, length) in enumerate(zip(picks, dims, strict=True)):
        if one.reach > length:
            where = f" in position {position + 1}" if len(picks) > 1 else ""
            message = f"The index {one.reach}{where} is past the end: the array is {size_text(shape)}."
            raise MatlabError("MATLAB:badsubscript", message)


def _not_an_index(number: float) -> MatlabError:
    text = f"{float(number):.15g}".replace("nan", "NaN").replace("inf", "Inf")
    return MatlabError("MATLAB:badsubscript", f"An index must be a positive whole number or a logical, but got {text}.")
