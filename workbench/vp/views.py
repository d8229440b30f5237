"""Slices, reshapes and permutations. They copy nothing, and pass through recipes so that fusion goes on."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from workbench.vp import net
from workbench.vp.array import FREE, Array, Shape, dense_strides, strided_view, trimmed
from workbench.vp.launch import store
from workbench.vp.values import detach

# Each view of a fill may have to be stored, where those of a stored array cost nothing. So a fill is stored once its
# views have cost this many times as much as that will. A segment costs as much as so many elements.
_FILL_PATIENCE, _SEGMENT_ELEMENTS = 4, 4096


def region(array: Array, ranges: Sequence[range]) -> Array:
    """The part in a range of each dimension, or of more. Ranges count from 0, and none is empty."""
    if array.leaves is not None:
        if array.uses < FREE // 2 and _may_pass_through(array):
            return _through(array, trimmed(tuple(map(len, ranges))), lambda leaf: _broadcast_region(leaf, ranges))
        store(array, why="only a part of it is read")
    view: Array = net.window(array, tuple(ranges), 0)
    return view


def _broadcast_region(leaf: Array, ranges: Sequence[range]) -> Array:
    lengths = leaf.shape + (1,) * (len(ranges) - len(leaf.shape))
    return region(leaf, [indices if length > 1 else range(1) for indices, length in zip(ranges, lengths, strict=True)])


def reshape(array: Array, shape: Shape) -> Array:
    if shape == array.shape:
        return array
    if array.leaves is not None:
        parts = [leaf for leaf in array.leaves if type(leaf) is Array and leaf.size > 1]
        fits = all(leaf.size == array.size and _reshaped_strides(leaf, shape) for leaf in parts)
        if fits and _may_pass_through(array):
            return _through(array, shape, lambda leaf: reshape(leaf, shape))
        store(array, why="it is reshaped")
    if array.strides is None:
        return array.view(shape, None, array.offset)
    if strides := _reshaped_strides(array, shape):
        return strided_view(array, shape, strides, array.offset)
    detach(array)
    return array.view(shape, None, 0)


def _reshaped_strides(array: Array, shape: Shape) -> Shape | None:
    """Where the elements are evenly spaced in memory, any shape can be laid over them."""
    moving = [(length, step) for length, step in zip(array.shape, array.steps(), strict=True) if length != 1]
    spacing = expected = moving[0][1] if moving else 1
    for length, step in moving:
        if step != expected:
            return None
        expected *= length
    return tuple(spacing * step for step in dense_strides(shape))


def permute(array: Array, order: Sequence[int]) -> Array:
    """`order` names each of the array's dimensions, and may name more."""
    padding = len(order) - len(array.shape)
    shape = tuple((array.shape + (1,) * padding)[axis] for axis in order)
    if array.leaves is not None:
        if _may_pass_through(array):
            return _through(array, trimmed(shape), lambda leaf: permute(leaf, order))
        store(array, why="it is transposed or permuted")
    steps = array.steps() + (0,) * padding
    return strided_view(array, shape, tuple(steps[axis] for axis in order), array.offset)


def unsettled(array: Array) -> Array:
    """The same values, of which it is not known whether any is complex."""
    if array.domain is not None:
        store(array)
    if array.leaves is not None:
        return _through(array, array.shape, lambda leaf: leaf)
    return array.view(array.shape, array.strides, array.offset)


def _may_pass_through(recipe: Array) -> bool:
    is_worn_fill = not recipe.form.operands and FREE + _FILL_PATIENCE * _cost(recipe) < recipe.uses < FREE // 2
    return recipe.domain is None and recipe.uses <= 0 and not is_worn_fill


def _cost(recipe: Array) -> int:
    """Of storing it, in segments."""
    return 1 + recipe.size // _SEGMENT_ELEMENTS


def _through(recipe: Array, shape: Shape, change: Callable[[Array], Array]) -> Array:
    assert recipe.leaves is not None
    # A leaf that stands twice stays one object, so that it is still read once.
    changed = {id(leaf): change(leaf) for leaf in recipe.leaves if type(leaf) is Array and leaf.size > 1}
    result = Array(recipe.form, shape, math.prod(shape), tuple(changed.get(id(leaf), leaf) for leaf in recipe.leaves))
    if recipe.uses < FREE // 2:
        result.uses = FREE
        recipe.uses += 0 if recipe.form.operands else _cost(result)
    else:
        recipe.uses += 1
    return result
