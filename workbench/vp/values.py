"""When arrays are stored, and how the main thread comes by their values."""

from __future__ import annotations

import contextlib
import weakref

import numpy as np

from workbench.vp import launch, net, residency, threads
from workbench.vp.array import FREE, ONE, Array, NDArray, block_behind, check_fits, empty
from workbench.vp.forms import F64
from workbench.vp.launch import store
from workbench.vp.layout import NONE

# A part this much smaller than its buffer is fetched from a device alone, the first few times.
_SMALL_PART, _PEEKS = 16, 8


class LostValues(Exception):
    """The segment that was to compute these values failed."""


def fetch(array: Array) -> NDArray:
    """The values, once they are ready. The result shares the array's memory: do not write to it."""
    if array.host is not None:
        return array.host
    if array.leaves is not None:
        store(array)
    if not net.is_ready(array.buffer):
        _await(array)
    array.host = net.host_view(array, array.dtype.itemsize, True)
    return array.host


def _await(array: Array) -> None:
    block = block_behind(array)
    if block.is_away:
        is_small_part = array.size * array.dtype.itemsize * _SMALL_PART < block.size
        if is_small_part and block.peeks < _PEEKS:
            block.peeks += 1
            detach(array)
            block = block_behind(array)
        if block.is_away and block.size <= residency.QUICK_TRANSFER:
            _await_writers(block.copies, 0, block.size)
        residency.bring_to_host(block)
    _await_writers(block.address, *array.byte_range())
    net.tidy()
    if block.failure:
        cause = threads.failures[block.failure - 1]
        raise MemoryError if isinstance(cause, MemoryError) else LostValues(str(cause))
    residency.provide_host_memory(block)


def _await_writers(block: int, low: int, high: int) -> None:
    while (writer := net.unfinished_user(block, low, high, False)) != NONE:
        net.wait_for(writer, "value")


def is_ready(array: Array) -> bool:
    """Whether `fetch` would return without a wait or a transfer."""
    return array.host is not None or (array.leaves is None and net.is_ready(array.buffer))


def detach(view: Array) -> None:
    """Give a view a gapless buffer of its own."""
    copy = empty(view.shape, view.dtype, may_queue=True)
    launch.launch(view, copy)
    view.become(copy)


def keep(array: Array) -> Array:
    """Make an array fit to be held for long: computed once, and not pinning a buffer much larger than itself."""
    if array.leaves is not None:
        if array.uses < 0:
            return array
        if array.domain is None and Array not in map(type, array.leaves):
            _become_fill(array)
        else:
            store(array)
    elif array.strides is not None or 2 * array.size * array.dtype.itemsize < block_behind(array).size:
        detach(array)
    return array


def _become_fill(recipe: Array) -> None:
    """Of one that has only constants, such as `100 * ones(n, 1)`. It then needs no memory, on any device."""
    check_fits(recipe.size, recipe.dtype)
    element = np.empty(ONE, recipe.dtype)
    net.run_now(recipe.form.make_plan().address, recipe.leaves, element, ONE, -1)
    recipe.form, recipe.leaves = recipe.form.leaf, (element.item() if recipe.dtype == F64 else element,)
    recipe.uses = FREE


def defer(array: Array, statement: object, uses: int) -> Array:
    """Let a variable hold a recipe or view that a coming statement will take in `uses` times."""
    if array.domain is not None:
        return store(array)
    if array.uses > FREE // 2:
        array.uses = min(array.uses, 1 - uses)
        launch.deferred[statement] = weakref.ref(array)
    return array


def release_deferred(buffer: object) -> None:
    """Make the variables that were deferred let go of a buffer, so that it can be written in place."""
    for statement, reference in list(launch.deferred.items()):
        array = reference()
        if array is None:
            del launch.deferred[statement]
        elif any(type(leaf) is Array and leaf.buffer is buffer for leaf in array.leaves or (array,)):
            array.uses = 0
            keep(array)


def finish(reason: str) -> None:
    """Wait for all the work that the script has asked for so far."""
    for reference in list(launch.deferred.values()):
        array = reference()
        if array is not None and array.leaves is not None and array.uses <= 0:
            # Its reader may have failed for the same reason, and been caught. It is a value still.
            with contextlib.suppress(MemoryError):
                store(array)
    net.drain(reason)
