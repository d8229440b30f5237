"""Indexed writes and concatenation: in place where nothing else can see the array, else renamed."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

from workbench.vp import net, residency, settings
from workbench.vp.array import ONE, Array, NDArray, Shape, adopt, block_behind, empty, trimmed
from workbench.vp.expressions import expanded, may_stay_in_net, repeated
from workbench.vp.launch import launch, store
from workbench.vp.layout import NONE
from workbench.vp.values import detach, fetch, keep, release_deferred
from workbench.vp.views import region, reshape

# A right-hand side with more work than this is worth a segment of its own, rather than a wait for earlier writes.
_WORTH_RUNNING_AHEAD = 30_000
# One this light for each element is bound by memory, and would only take twice as long.
_LIGHT = 4
_SHARED = "renamed: the array is shared"


def write(target: Array, is_sole: bool, dims: Shape, ranges: Sequence[range], value: Any) -> Array:
    """`target` with a region replaced, seen as having `dims`. `is_sole` says that one variable alone holds it.

    `value` has the target's class, and one element or as many as the region, in the same order.
    """
    shape = trimmed(tuple(map(len, ranges)))
    value = fitted(value, shape)
    if value.size == target.size and all(indices.step == 1 for indices in ranges):
        return keep(reshape(value, target.shape))
    if target.leaves is not None:
        store(target)
    if target.strides is not None and dims != target.shape:
        detach(target)
    is_most = 2 * math.prod(shape) >= target.size
    if not (is_sole and _claim(target, value, is_most)):
        return _rename(target, dims, ranges, value, is_shared=True)
    window = region(target if dims == target.shape else reshape(target, dims), ranges)
    if write_in_place(target, window, value):
        return target
    return _rename(target, dims, ranges, value, is_shared=False)


def write_in_place(target: Array, window: Array, value: Array) -> bool:
    """Write a value of its shape to a window on a target that owns its buffer, unless renaming costs less."""
    itemsize = target.dtype.itemsize
    if waiting := net.contention(window, itemsize):
        if waiting // 2 > 2 * target.size * itemsize * settings.host.rates.per_byte:
            return False
        if value.leaves is not None and _is_heavy(value):
            store(value)
    launch(value, window, False, "in place")
    target.host = target.facts = None
    return True


def fitted(value: Any, shape: Shape) -> Array:
    """An operand of one element, or of as many as `shape`, as an array of that shape."""
    if type(value) is not Array:
        value = repeated(shape, value) if type(value) is float or value.size == 1 else adopt(value)
    if value.size == 1 and shape != ONE:
        if value.leaves is None and block_behind(value).size > value.dtype.itemsize:
            detach(value)
        return expanded(value, shape)
    return reshape(value, shape)


def _is_heavy(recipe: Array) -> bool:
    elements = math.prod(recipe.domain[0]) if recipe.domain else recipe.size
    is_light = recipe.domain is None and recipe.form.weight <= _LIGHT
    return not is_light and elements * recipe.form.weight > _WORTH_RUNNING_AHEAD


def _claim(target: Array, value: Array, is_most: bool) -> bool:
    """Try to be the only one on the target's buffer, where that costs less than a copy of it."""
    if net.owns_memory(target):
        return True
    if is_most:
        return False
    part_from(target, value)
    release_deferred(target.buffer)
    # A segment that has finished may be all that holds the NumPy array whose memory this is.
    net.tidy()
    return net.owns_memory(target)


def part_from(target: Array, value: Array) -> None:
    """Compute a value that reads the target into a buffer of its own, so that it no longer shares the target's."""
    if any(type(leaf) is Array and leaf.buffer is target.buffer for leaf in value.leaves or (value,)):
        if value.leaves is None:
            detach(value)
        else:
            store(value)


def is_busy(array: Any) -> bool:
    """Whether a small write had better join the net than wait until the main thread may do it."""
    if type(array) is not Array or array.leaves is not None or not may_stay_in_net():
        return False
    block = block_behind(array)
    return bool(block.is_away) or net.unfinished_user(block.address, 0, block.size, True) != NONE


def _rename(old: Array, dims: Shape, ranges: Sequence[range], value: Array, is_shared: bool) -> Array:
    note = _SHARED if is_shared else "renamed: copying costs less than waiting for its readers"
    is_box = all(indices.step == 1 for indices in ranges)
    new = empty(old.shape, old.dtype, may_queue=is_shared)
    source, whole = reshape(old, dims), reshape(new, dims)
    if not (is_box and 2 * value.size >= old.size):
        launch(old, new, note=note)
        launch(value, region(whole, ranges), is_blank=False, note=note)
        return new
    # Only the rim is copied, so a stencil costs one pass.
    launch(value, region(whole, ranges), note=note)
    for slab in _rims(dims, tuple(ranges)):
        launch(region(source, slab), region(whole, slab), is_blank=False, note=note)
    return new


@functools.lru_cache(maxsize=256)
def _rims(dims: Shape, box: tuple[range, ...]) -> list[tuple[range, ...]]:
    """The parts that make up all that lies outside a box."""
    lengths, slabs = dims + (1,) * (len(box) - len(dims)), []
    for axis, indices in enumerate(box):
        rims = [range(indices.start), range(indices.stop, lengths[axis])]
        # Two rims of one element each are one strided part, which saves a launch.
        for rim in [range(0, lengths[axis], indices.stop)] if list(map(len, rims)) == [1, 1] else filter(None, rims):
            slabs.append((*map(range, lengths[:axis]), rim, *box[axis + 1 :]))
    return slabs


def take_for_writing(array: Array, is_sole: bool) -> tuple[Array, NDArray]:
    """An array of the same values that the main thread may write to now, and its memory."""
    if array.leaves is not None and is_sole:
        store(array)
    if is_sole and not net.owns_memory(array):
        release_deferred(array.buffer)
        net.tidy()
    if not (is_sole and array.strides is None and net.owns_memory(array)):
        copy = empty(array.shape, array.dtype)
        launch(array, copy, note=_SHARED)
        array = copy
    block = block_behind(array)
    residency.bring_to_host(block)
    while (user := net.unfinished_user(block.address, 0, block.size, True)) != NONE:
        net.wait_for(user, "write")
    memory = fetch(array)
    net.drop_copies(block.address)
    net.tidy()
    array.facts, block.reuse = None, 0
    return array, memory


def concatenate(pieces: Sequence[Any], shape: Shape, axis: int) -> Array:
    """Pieces of one class, none of them empty, each computed straight into its place."""
    result = empty(shape, pieces[0].dtype, may_queue=True)
    placed, start = [], 0
    for piece in pieces:
        length = piece.shape[axis] if axis < len(piece.shape) else 1
        ranges = [range(start, start + length) if other == axis else range(n) for other, n in enumerate(shape)]
        placed.append((piece, region(result, ranges)))
        start += length
    # The largest goes first, since the others will follow it to its device.
    placed.sort(key=lambda pair: -pair[1].size)
    for number, (piece, window) in enumerate(placed):
        launch(fitted(piece, window.shape), window, is_blank=number == 0)
    return result


def rotated(array: Array, shifts: Sequence[int]) -> Array:
    """The elements moved on by a shift in each dimension, those that leave coming in at the other end."""
    cuts = [(-shift % length, length) for length, shift in zip(array.shape, shifts, strict=True)]
    if not any(cut for cut, _ in cuts):
        return array
    return assembled(array, tuple(tuple(filter(None, (range(cut, length), range(cut)))) for cut, length in cuts))


def assembled(array: Array, runs: tuple[tuple[range, ...], ...]) -> Array:
    """The part at some runs of positions in each dimension, one run after the other."""
    shape, blocks = _blocks(runs)
    result = empty(shape, array.dtype, may_queue=True)
    for number, (sources, targets) in enumerate(blocks):
        launch(region(array, sources), region(result, targets), number == 0)
    return result


@functools.lru_cache(maxsize=256)
def _blocks(runs: tuple[tuple[range, ...], ...]) -> tuple[Shape, list[tuple[tuple[range, ...], ...]]]:
    """The shape of the whole, and where each block comes from and goes to, the largest first."""
    ends = [list(itertools.accumulate(map(len, along))) for along in runs]
    moves = [
        [(run, range(end - len(run), end)) for run, end in zip(*pair, strict=True)]
        for pair in zip(runs, ends, strict=True)
    ]
    blocks = [tuple(zip(*block, strict=True)) for block in itertools.product(*moves)]
    return trimmed(tuple(one[-1] for one in ends)), sorted(blocks, key=lambda block: -math.prod(map(len, block[0])))
