"""The native records for work on devices. They add to the protocol of `vp/layout.py`.

1. A buffer's block lists its valid copies. A copy begins with a block of its own, by which the net orders its users.
   One that is no longer valid becomes a spare of its device, which the next result of that size takes over at once.
2. A command is a kernel on a device. Whoever makes it ready starts it, and then hands it to the device's watcher.
   It is ready once its producers on that device have been *started*, since the device keeps their order.
3. The watcher is a thread that waits for each command in turn, and finishes its segment.
4. The winner of a kernel's bids becomes a habit, which later kernels of the same layout follow without Python.
"""

from __future__ import annotations

from workbench.native.structs import Atomic, Integer, Real, Records, Struct
from workbench.vp.layout import Block, Crew

NEARLY_IDLE = 1_000_000
"""With more work than this queued on the winner, there is time for bids, and another device may win them."""


class Copy(Struct):
    """A buffer's memory on a device. The `data` of its block is the device's handle, and `next` is the next copy."""

    block = Records(Block, 1)
    queue = Integer()
    original = Integer()  # the buffer's block; 0 for a spare


class Queue(Struct):
    """A device. Its driver's C functions take a launch and a segment, and give 0 or the code of a failure."""

    start = Integer()  # returns at once; 0 where there is nothing to start
    end = Integer()  # waits, and puts the times in the report; 0 leaves that to Python
    accelerator = Integer()  # the Python object
    is_lost = Integer()
    spares = Integer()
    issued = Integer()
    booked_time = Integer()
    completed = Atomic(own_cache_line=True)
    completed_time = Atomic()
    watchers = Records(Crew, 1)


class RunRecord(Struct):
    """How a kernel has really run on a device."""

    correction = Real()  # its time over the time that the rates predict
    is_known = Integer()


class Habit(Struct):
    queue = Integer()  # 0 for the CPU
    launch = Integer()  # what the driver needs to know of the kernel and its dimensions
    runs = Integer()  # a `RunRecord`
    modelled = Real()  # the time that the rates predict
    repeats = Integer()  # how many more kernels may follow it
