"""A device as the net uses it: its queue, its watcher, its memory, and what its kernels have cost."""

from __future__ import annotations

from collections import deque
from typing import Any

from workbench.native import loader
from workbench.vp import net, threads
from workbench.vp.device import Device, DeviceError, Variety, warn_once
from workbench.vp.device_layout import NEARLY_IDLE, Copy, Queue, RunRecord
from workbench.vp.layout import DEVICE_LANE, NONE, RING, Block, Crew, Segment, Thread

# Run ahead only as far as keeps the device busy, so that later bids know how the earlier kernels ran.
_COMMANDS_AHEAD = 8
# Where sizes keep changing, spares would pile up. One goes once so many large requests have found none that fits.
_MISSES_OUTLIVED, _LARGE_REQUEST = 8, 1 << 17


class Accelerator:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.unbuildable: set[Variety] = set()
        self.queue = queue = Queue(net.reserve(Queue.SIZE))
        queue.start, queue.end, queue.accelerator = *device.driver, id(self)
        loader.keep_forever(self)
        self._watchers = Crew(queue.watchers)
        net.prepare_crew(self._watchers)
        net.prepare_thread(Thread(self._watchers.threads))
        self._records: dict[Variety, RunRecord] = {}
        self._held: dict[int, tuple[Copy, Any]] = {}  # each copy and spare by address, with its memory
        self._misses = deque([NONE], _MISSES_OUTLIVED)  # the id of the next segment at each

    def queued_time(self) -> float:
        return max(self.queue.booked_time - self.queue.completed_time[0], 0)

    @property
    def commands_in_flight(self) -> int:
        return self.queue.issued - self.queue.completed[0]

    def record_of(self, variety: Variety) -> RunRecord:
        if variety not in self._records:
            self._records[variety] = RunRecord.new()
            self._records[variety].correction = 1.0
        return self._records[variety]

    def make_room(self) -> None:
        for identity in range(net.state.retired, net.state.next_id):
            if self.commands_in_flight < _COMMANDS_AHEAD or self.queued_time() <= NEARLY_IDLE:
                break
            segment = net.segment_record(identity)
            if segment.queue == self.queue.address and not segment.finished[0]:
                net.wait_for(identity, "run-ahead limit")
        net.tidy()

    def start_threads(self) -> None:
        threads.start(DEVICE_LANE)
        if not self._watchers.count:
            threads.start_watcher(self._watchers, f"{self.device.name} events", self._watch)

    def lose(self, error: DeviceError) -> DeviceError:
        """Give up on the device. The result is the error for whoever reads what it was to deliver."""
        name, self.queue.is_lost = self.device.name, True
        warn_once(f"{name} has failed, so its work moves to the CPU: {error}", name)
        return DeviceError(f"{name} failed: {error}")

    def _watch(self) -> None:
        while address := net.watch(self.queue.address):
            segment = Segment(address)
            try:
                self.device.finish(net.object_at(segment.payload).launch, segment)
            except DeviceError as error:
                threads.record_failure(address, self.lose(error))
            except Exception as error:
                threads.record_failure(address, error)
            net.finish_command(address)

    def new_copy(self, size: int, may_queue: bool) -> Copy:
        """It belongs to no block yet. Raises DeviceError if the device is full."""
        if spare := net.take_spare(self.queue.address, size, may_queue):
            return Copy(spare)
        if size >= _LARGE_REQUEST:
            self._misses.append(net.state.next_id)
        self.free_spares(age=min(max(net.state.retired - self._misses[0], 0), RING))
        memory, copy = self.device.allocate(size), Copy.new()
        self._held[copy.address], copy.queue, block = (copy, memory), self.queue.address, Block(copy.address)
        block.data, block.size = self.device.handle_of(memory), size
        block.last_read = block.last_write = block.last_use = block.last_unsplit_use = NONE
        return copy

    def free_spares(self, age: int = 0) -> None:
        while spare := net.take_stale_spare(self.queue.address, age):
            del self._held[spare]

    def memory_of(self, copy: Copy) -> Any:
        return self._held[copy.address][1]

    def valid_copies(self) -> list[Copy]:
        return [copy for copy, _ in self._held.values() if copy.original]


def holder_of(copy: Copy) -> Accelerator:
    accelerator: Accelerator = net.object_at(Queue(copy.queue).accelerator)
    return accelerator
