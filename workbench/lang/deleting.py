"""Deleting elements from arrays: x(...) = []."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from workbench.lang import shapes, small
from workbench.lang.errors import MatlabError
from workbench.lang.subscripts import (
    check_reach,
    folded,
    is_vector,
    numpy_key,
    one_element,
    pick,
)
from workbench.lang.values import (
    EMPTY,
    Value,
    normal,
    shape_of,
)
from workbench.vp.array import NDArray, Shape


def _delete(target: Value, subscripts: Sequence[Value]) -> Value:
    """`target(subscripts) = []`."""
    if not subscripts:
        raise MatlabError("MATLAB:index:assignmentToEmpty", "Deleting elements needs a subscript.")
    target = EMPTY if target is None else target
    shape = shape_of(target)
    if len(subscripts) == 1 and 1 in shape and (key := one_element(shape, subscripts)):
        return _remainder(target, lambda data: _without_one(data, sum(key)))
    dims = folded(shape, len(subscripts))
    picks = list(map(pick, subscripts, dims))
    check_reach(picks, dims, shape)
    kept = [np.ones(length, bool) for length in dims]
    for flags, one in zip(kept, picks, strict=True):
        flags[numpy_key([one])] = False
    if len(picks) == 1:
        count = int(kept[0].sum())
        if picks[0].is_colon:
            result: Shape = (0, 0)
        elif count == dims[0]:
            return target
        else:
            result = tuple(count if n != 1 else 1 for n in shape) if is_vector(shape) else (1, count)
        return _remainder(target, lambda data: data.ravel("F").compress(kept[0]).reshape(result))
    partial = [axis for axis, flags in enumerate(kept) if flags.any()]
    if len(partial) > 1:
        if any(not len(one.positions) for one in picks):
            return target
        raise not_whole_slices()
    axis = partial[0] if partial else next((axis for axis, one in enumerate(picks) if not one.is_colon), 0)
    dims = dims if axis == len(dims) - 1 or len(dims) > len(shape) else shape
    return _remainder(target, lambda data: data.reshape(dims, order="F").T.compress(kept[axis], -1 - axis).T)


delete = small.accelerate("remainder", _delete)


def _without_one(vector: NDArray, position: int) -> NDArray:
    """A shortcut for queues and stacks."""
    if len(vector) == 1:
        return np.concatenate((vector[:, :position], vector[:, position + 1 :]), 1)
    return np.concatenate((vector[:position], vector[position + 1 :]))


def not_whole_slices() -> MatlabError:
    return MatlabError("MATLAB:null_assignment_multiple_indices", "To delete, all subscripts but one must be colons.")


def _remainder(target: Value, select: Callable[[NDArray], NDArray]) -> Value:
    """It is real where no imaginary part is left."""
    rest = shapes.rearranged(target, select)
    return rest.real if type(rest) is complex and not rest.imag else normal(rest)
