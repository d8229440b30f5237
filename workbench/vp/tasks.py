"""Library calls as segments: Python functions on lanes, and native functions called by address."""

from __future__ import annotations

import ctypes
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.native.objects import NumpyArray
from workbench.vp import launch, net, residency, settings, threads, views
from workbench.vp.array import Array, NDArray, Shape, adopt, block_behind, check_fits, empty
from workbench.vp.ir import DType
from workbench.vp.layout import CALL, CALL_ARGUMENTS, LIBRARY_LANE, MAX_RANK, TASK, WORKERS
from workbench.vp.values import detach, fetch

# A call cannot be split or left, so a longer one must not land on the main thread, which answers Ctrl-C.
_LONGEST_WORKER_CALL = 2_000_000
# From here on a call uses its library's own threads. Two such calls at once spin against each other, and
# took up to 14 times as long on 16 cores, so each "writes" this buffer and they run in turn.
_THREADED_CALL = 100_000
# Handing a call to a lane and back takes about this long, for each element that makes an array large.
_HANDOVER_TIME = 60
# The parts of a call depend on its size alone, so that its bits do. A shorter one would not repay its handover.
_SHORTEST_PART, _MOST_PARTS = 2_000_000, 32
_all_cores = net.new_buffer(1, False)


def is_worth_a_segment(*operands: Any) -> bool:
    return any(operand.size >= settings.small for operand in operands)


def new_result(shape: Shape, dtype: DType, in_net: bool) -> Any:
    if in_net:
        return empty(shape, dtype)
    check_fits(math.prod(shape), dtype)
    return np.empty(shape, dtype, "F")


def dense(operand: Any, in_net: bool) -> Any:
    """The operand as a stored `Array` or, outside the net, a NumPy array; in column-major order without gaps."""
    if not in_net:
        return np.asfortranarray(fetch(operand) if type(operand) is Array else operand)
    if type(operand) is not Array:
        return adopt(operand)
    if operand.leaves is not None:
        launch.store(operand, why="a library call reads it")
    elif operand.strides is not None:
        detach(operand)
    return operand


def private_copy(operand: Any, in_net: bool) -> Any:
    """A dense copy for a routine that overwrites its argument."""
    if not in_net:
        return np.array(fetch(operand) if type(operand) is Array else operand, order="F")
    copy = empty(operand.shape, operand.dtype)
    launch.launch(operand if type(operand) is Array else adopt(operand), copy)
    return copy


def run(
    name: str,
    function: Callable[..., object],
    inputs: Sequence[Any],
    outputs: Sequence[tuple[Shape, DType]],
    time: float,
    extent: Array | None = None,
) -> list[Any]:
    """Have `function(*inputs, *outputs)` fill new arrays. It gets NumPy arrays, and must not keep them.

    It should release the GIL, and cannot fail on its values. `time` is a rough estimate.
    """
    in_net = is_worth_a_segment(*inputs)
    sources = [dense(operand, in_net) for operand in inputs]
    results = [new_result(shape, dtype, in_net) for shape, dtype in outputs]
    if not in_net:
        function(*sources, *results)
        return results
    is_short = time + max(net.queued_time(), 0) < _HANDOVER_TIME * settings.small and extent is None
    is_short = is_short and not any(block_behind(array).is_away for array in sources)
    accesses = _prepare(sources, results)
    if is_short:
        function(*map(fetch, sources), *map(_memory_of, results))
        return results
    payload = functools.partial(function, *(_memory_of(array) for array in (*sources, *results)))
    _issue(name, TASK, LIBRARY_LANE, payload, 0, accesses, time, sources, results, extent)
    return results


def run_in_parts(
    name: str,
    function: Callable[..., object],
    inputs: Sequence[Any],
    outputs: Sequence[tuple[Shape, DType]],
    time: float,
    along: int = -1,
) -> list[Any]:
    """As `run`, where an element of the outputs needs only the inputs' in its own place, or its line `along` an axis.

    Lanes take stretches of the last long dimension side by side. An input that has only one place there is broadcast.
    """
    shape = outputs[0][0]
    axis = len(shape) - 1 if shape[-1] > 1 else 0
    count = int(min(time / _SHORTEST_PART, shape[axis], _MOST_PARTS))
    if count < 2 or axis == along or len(shape) > MAX_RANK or not (is_worth_a_segment(*inputs) and all(shape)):
        return run(name, function, inputs, outputs, time)
    sources, results = [dense(operand, True) for operand in inputs], [empty(*output) for output in outputs]
    for number in range(count):
        stretch = range(shape[axis] * number // count, shape[axis] * (number + 1) // count)
        read, written = ([_part(array, axis, stretch) for array in group] for group in (sources, results))
        accesses = _prepare(read, written)
        payload = functools.partial(function, *map(_memory_of, (*read, *written)))
        _issue(name, TASK, LIBRARY_LANE, payload, 0, accesses, time / count, read, written, None)
    return results


def _part(array: Array, axis: int, stretch: range) -> Array:
    if axis >= len(array.shape) or array.shape[axis] == 1:
        return array
    return views.region(array, [stretch if other == axis else range(n) for other, n in enumerate(array.shape)])


def call(
    name: str, address: int, arguments: Sequence[Any], written: Sequence[Any], time: float, may_use_threads: bool = True
) -> None:
    """Call a function whose parameters are all pointers: to `dense` arrays, or to the bytes given.

    `written` lists the arrays among them that it fills or overwrites, which nothing else may hold.
    """
    arrays = [argument for argument in arguments if type(argument) is Array]
    sources = [array for array in arrays if id(array) not in map(id, written)]
    accesses = _prepare(sources, written) if arrays else ()
    # A routine may write to a size that it is given, so bytes are copied.
    memories = [np.frombuffer(bytearray(item), np.uint8) if type(item) is bytes else item for item in arguments]
    pointers = list(map(address_of, memories))
    if not arrays:
        _c_function(address, len(pointers))(*pointers)
        return
    record = np.array([address, *pointers, *[0] * (CALL_ARGUMENTS - len(pointers))], np.int64)
    payload = record, [item for item in memories if type(item) is not Array]
    if may_use_threads and time >= _THREADED_CALL:
        accesses += (net.block_of(_all_cores), 0, 1, True)
    crew = WORKERS if time < _LONGEST_WORKER_CALL else LIBRARY_LANE
    _issue(name, CALL, crew, payload, address_of(record), accesses, time, sources, written, None)


def start_each(name: str, address: int, words: NDArray, time: float) -> None:
    """Have workers call a function with each row of words. Its memory is the caller's affair, until `net.drain`."""
    threads.start(WORKERS)
    records = np.zeros((len(words), 1 + CALL_ARGUMENTS), np.int64)
    records[:, 0], records[:, 1 : 1 + words.shape[1]] = address, words
    # Booked in full, a few long calls would keep the main thread from issuing the rest.
    first, booked = address_of(records), int(min(time, _THREADED_CALL))
    for record in range(first, first + records.nbytes, records.strides[0]):
        net.make_room()
        identity = net.submit_other(CALL, WORKERS, 0, records, record, (), booked, 0) // 2
        if settings.trace:
            settings.trace.add_library_call(identity, name, (), ())


def rouse_workers() -> None:
    """Ahead of work for all of them, since a core that has gone to sleep is slow to come back."""
    threads.start(WORKERS)
    net.wake_some(net.crews[WORKERS].address, net.crews[WORKERS].count)


def address_of(array: Any) -> int:
    """Of the first element of a NumPy array, or of a stored `Array` that has memory on the host."""
    if type(array) is Array:
        return block_behind(array).data + array.offset * array.dtype.itemsize
    return NumpyArray(id(array)).data


@functools.cache
def _c_function(address: int, count: int) -> Callable[..., None]:
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)(address)


def _memory_of(array: Array) -> NDArray:
    # The net keeps the memory for as long as the segment needs it, so this view need not count as sharing.
    return net.host_view(array, array.dtype.itemsize, False)


def _prepare(sources: Sequence[Array], results: Sequence[Array]) -> tuple[int, ...]:
    accesses: tuple[int, ...] = ()
    for position, array in enumerate((*sources, *results)):
        block = block_behind(array)
        residency.bring_to_host(block)
        residency.provide_host_memory(block)
        accesses += (block.address, *array.byte_range(), position >= len(sources))
    return accesses


def _issue(
    name: str,
    kind: int,
    crew: int,
    payload: object,
    record: int,
    accesses: tuple[int, ...],
    time: float,
    sources: Sequence[Array],
    results: Sequence[Array],
    extent: Array | None,
) -> None:
    threads.start(crew)
    net.make_room()
    size_block = 0 if extent is None else net.block_of(extent.buffer)
    identity = net.submit_other(kind, crew, 0, payload, record, accesses, int(time), size_block) // 2
    for array in results:
        net.drop_copies(net.block_of(array.buffer))
        array.host = array.facts = None
    if settings.trace:
        settings.trace.add_library_call(identity, name, sources, results)
