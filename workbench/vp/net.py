"""The process's one execution net. Importing this loads its native core; `vp/core` describes each call."""

from __future__ import annotations

import ctypes
import mmap
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from workbench.native import loader, modules, objects
from workbench.native.structs import WORD
from workbench.vp import layout
from workbench.vp.layout import RING, Crew, Edge, Net, Objects, Report, Segment, Span, Thread

NEVER = 1 << 62
# How long a waiting main thread stays away from Python, and so from Ctrl-C.
_PATIENCE = 20_000_000
_NUMPY_NEW_FROM_DESCR, _NUMPY_SET_BASE_OBJECT = 94, 282


class Interrupted(KeyboardInterrupt):
    """The run was asked to stop."""


stop_requests: list[None] = []
"""Not empty once a stop is asked for. Loops, calls and waits poll it."""
on_wait: Callable[[int, str, int, int], None] | None = None
"""While waits are logged, it is told the key, reason, segment and start of each that native code turns down."""


def reserve(size: int) -> int:
    """Zeroed memory that is never freed, and costs nothing until it is touched."""
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    loader.keep_forever(memory)
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _numpy_function(number: int) -> int:
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    table = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(np._core.multiarray._ARRAY_API, None)  # type: ignore[attr-defined]
    return ctypes.c_int64.from_address(table + number * WORD).value


objects.check_layouts()
state = Net(reserve(Net.SIZE))
known = Objects(reserve(Objects.SIZE))
loader.supply("workbench_net", state.address)
loader.supply("workbench_objects", known.address)
modules.load(modules.NET)

_garbage: list[object] = []
loader.keep_forever(_garbage)
known.garbage, known.ndarray_type, known.double_type = id(_garbage), id(np.ndarray), id(np.dtype(np.float64))
known.new_ndarray, known.set_base = _numpy_function(_NUMPY_NEW_FROM_DESCR), _numpy_function(_NUMPY_SET_BASE_OBJECT)
known.single_type, known.no_note = id(np.dtype(np.float32)), id("")
known.frame_at = id(sys._getframe)
known.release_buffer = loader.address_of("release_buffer")
state.segments = reserve(RING * Segment.SIZE)
state.edges = reserve(layout.EDGE_COUNT * Edge.SIZE)
state.reports = reserve(layout.LOG_LENGTH * Report.SIZE)
state.awaited[0] = layout.NONE
state.offload_floor = NEVER
crews = [Crew(state.crews, number) for number in range(3)]

attach_copy: Callable[[int, int], int] = loader.builtin("attach_copy")
block_of: Callable[[object], int] = loader.builtin("block_of")
contention: Callable[[Any, int], int] = loader.builtin("contention")
copy_on: Callable[[int, int], int] = loader.builtin("copy_on")
describe: Callable[..., int] = loader.builtin("describe")
drop_copies: Callable[[int], int] = loader.builtin("drop_copies")
drop_copy: Callable[[int], int] = loader.builtin("drop_copy")
fail: Callable[[int, int], int] = loader.builtin("fail")
finish_command: Callable[[int], int] = loader.builtin("finish_command")
finish_task: Callable[[int, int, int, int], int] = loader.builtin("finish_task")
fuse_quickly: Callable[[dict[Any, Any], tuple[Any, ...]], Any] = loader.builtin("fuse_quickly")
host_view: Callable[[Any, int, bool], np.ndarray[Any, Any]] = loader.builtin("host_view")
inherit_failure: Callable[[int], bool] = loader.builtin("inherit_failure")
inputs_of: Callable[[tuple[Any, ...], tuple[int, ...]], tuple[Any, ...]] = loader.builtin("inputs_of")
is_ready: Callable[[object], bool] = loader.builtin("is_ready")
label: Callable[[int, int], int] = loader.builtin("label")
launch_quickly: Callable[[Any, Any, str, bool], int] = loader.builtin("launch_quickly")
lend_memory: Callable[[int, object], int] = loader.builtin("lend_memory")
make_spare: Callable[[int], int] = loader.builtin("make_spare")
new_buffer: Callable[[int, bool], object] = loader.builtin("new_buffer")
next_task: Callable[[int, int], int] = loader.builtin("next_task")
object_at: Callable[[int], Any] = loader.builtin("object_at")
owns_memory: Callable[[object], bool] = loader.builtin("owns_memory")
pattern_of: Callable[[tuple[Any, ...]], tuple[int, ...]] = loader.builtin("pattern_of")
provide_memory: Callable[[int], bool] = loader.builtin("provide_memory")
queued_time: Callable[[], int] = loader.builtin("queued_time")
reduce_quickly: Callable[[Any, str, int], Any] = loader.builtin("reduce_quickly")
run_now: Callable[..., int] = loader.builtin("run_now")
script_frame: Callable[[], FrameType | None] = loader.builtin("script_frame")
store_quickly: Callable[[Any, str], int] = loader.builtin("store_quickly")
submit: Callable[..., int] = loader.builtin("submit")
submit_command: Callable[..., int] = loader.builtin("submit_command")
submit_other: Callable[..., int] = loader.builtin("submit_other")
take_spare: Callable[[int, int, bool], int] = loader.builtin("take_spare")
take_stale_spare: Callable[[int, int], int] = loader.builtin("take_stale_spare")
tidy: Callable[[], bool] = loader.builtin("tidy")
trim_pool: Callable[[int], int] = loader.builtin("trim_pool")
unfinished_user: Callable[[int, int, int, bool], int] = loader.builtin("unfinished_user")
wake_some: Callable[[int, int], int] = loader.builtin("wake_some")
watch: Callable[[int], int] = loader.builtin("watch")
window: Callable[[Any, tuple[Any, ...], int], Any] = loader.builtin("window")
work: Callable[[int], int] = loader.builtin("work")
_allocate_lock = loader.builtin("allocate_lock")
_log_wait = loader.builtin("log_wait")
_help_once = loader.builtin("help_once")
_help_until = loader.builtin("help_until")
_acquire_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)


def prepare_crew(crew: Crew) -> None:
    crew.entries = reserve(layout.QUEUE_LENGTH * WORD)


def prepare_thread(thread: Thread) -> None:
    """So that it can sleep."""
    thread.lock = _allocate_lock()
    _acquire_lock(thread.lock, 0)


def thread_record(crew: int, number: int) -> Thread:
    """A thread's record, made ready for use on first asking."""
    thread = Thread(crews[crew].threads, number)
    if not thread.lock:
        prepare_thread(thread)
        thread.number, thread.spans = number, reserve(layout.LOG_LENGTH * Span.SIZE)
        thread.scratch = reserve(layout.SCRATCH_BYTES) if crew == layout.WORKERS else 0
    return thread


def segment_record(identity: int) -> Segment:
    return Segment(state.segments, identity % RING)


def poll_stop() -> None:
    if stop_requests:
        stop_requests.clear()
        raise Interrupted


def wait_for(identity: int, reason: str) -> None:
    """Help with the work until a segment that has not retired has finished."""
    started = time.perf_counter_ns() if on_wait else 0
    try:
        while not _help_until(identity, _PATIENCE):
            poll_stop()
    finally:
        if on_wait and (key := _log_wait(reason, identity, started)):
            on_wait(key, reason, identity, started)


def _retire_oldest(reason: str) -> None:
    """Wait for the segment an eighth of the way into those in flight, so that one wait does for many."""
    oldest = state.retired
    for identity in (oldest + (state.next_id - 1 - oldest) // 8, oldest):
        if not segment_record(identity).finished[0]:
            wait_for(identity, reason)
            break
    else:
        _help_once()
    poll_stop()


def make_room() -> None:
    """Hold the main thread back until it may run ahead by another segment."""
    while not tidy():
        _retire_oldest("run-ahead limit")


def drain(reason: str) -> None:
    """Wait for everything issued."""
    tidy()
    while state.retired < state.next_id:
        _retire_oldest(reason)
        tidy()


def drain_regardless(reason: str) -> None:
    """The same, but a request to stop is kept for afterwards."""
    was_asked = False
    while state.retired < state.next_id:
        try:
            drain(reason)
        except KeyboardInterrupt:
            was_asked = True
    stop_requests.extend([None] * was_asked)


for _crew in crews:
    prepare_crew(_crew)
crews[layout.WORKERS].count = 1
thread_record(layout.WORKERS, 0)
