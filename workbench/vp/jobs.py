"""A kernel that devices may bid for: its layout, its price on each, and its issue on the winner."""

from __future__ import annotations

from typing import Any, NamedTuple

from workbench.trace_records import Bid
from workbench.vp import device_layout, net, residency
from workbench.vp.accelerator import Accelerator, holder_of
from workbench.vp.array import Array
from workbench.vp.device import Variety
from workbench.vp.device_layout import Copy
from workbench.vp.forms import F64
from workbench.vp.launch import Kernel
from workbench.vp.layout import ACROSS, MAP, NONE, WORKERS, Block, Operand, Plan, Report, Segment, Variant

# Memory, not the cores, limits a kernel that all of them run.
PARALLEL_EFFICIENCY = 0.8
ISSUE_TIME = 60_000
"""Roughly what bids, or a transfer, cost the main thread."""
_LAUNCH_TIME = 20_000
# The small kernels around one that goes to a device follow it there, and the main thread pays for each launch.
_WORTH_A_LAUNCH, _UPLOAD_MARGIN = 130_000, 1.5
_SHORTEST_RUN = 2000.0
MOST_LAYOUTS = 4096
# A download that must wait for its kernel wakes two threads, and the device idles until the result is back.
_ROUND_TRIP = 500_000
_FORGIVING = 0.98
# Tiles pay where reading is the work, and where enough of them are left to fill a GPU.
_HEAVIEST_TILED, FEWEST_TILED, _THINNEST_TILED = 16, 1 << 18, 16
# A work item takes several elements of a long row, to share its start and overlap its loads, if enough items are left.
_PER_ITEM, FEWEST_WIDE, _SHORTEST_WIDE_ROW, _HEAVIEST_WIDE = 4, 1 << 21, 3 << 10, 300
# A kernel that reads less than this part of a buffer says nothing of where the whole belongs.
_SLIVER = 16

_workers, _draft = net.crews[WORKERS], Segment(net.state.draft)
_draft_report = Report(_draft.report)


class Decision(NamedTuple):
    device: str
    reason: str
    bids: dict[str, Bid]


class Habit(NamedTuple):
    """The winner of the last bids for a layout. Native code reads the first item."""

    address: int
    record: device_layout.Habit
    launch: Any  # what its device has prepared
    decision: Decision  # for the kernels that follow it
    variety: Variety
    wins: int  # in a row


class Layout:
    """All that follows from a kernel's plan, and from the shapes and strides of its operands."""

    def __init__(self, kernel: Kernel) -> None:
        """The kernel is the one in the net's draft record."""
        self.variant, self.elements, rank = Variant(_draft.variant), _draft_report.elements, _draft.rank
        self.dims = _draft.dims[:rank]
        constants = tuple([type(leaf) is not Array for leaf in kernel.inputs])
        is_running = kernel.axis >= 0 and kernel.target.shape == kernel.domain and kernel.domain[kernel.axis] > 1
        is_tiled = _draft.mode == ACROSS and rank == 3 and not is_running and kernel.plan.weight <= _HEAVIEST_TILED
        is_tiled = is_tiled and self.dims[0] * self.dims[2] >= FEWEST_TILED and min(self.dims) >= _THINNEST_TILED
        shared = tuple(
            not is_constant and Operand(_draft.operands, position).strides[2] == 0
            for position, is_constant in enumerate(constants if is_tiled else ())
        )
        is_wide = _draft.mode == MAP and self.elements >= FEWEST_WIDE and self.dims[0] >= _SHORTEST_WIDE_ROW
        is_wide = is_wide and kernel.plan.weight <= _HEAVIEST_WIDE
        details = shared if any(shared) else (), is_running, _PER_ITEM if is_wide else 1
        self.variety = Variety(kernel.plan.program, self.variant.signature, rank, constants, *details)


_layouts: dict[int, Layout] = {}


class Job:
    def __init__(self, kernel: Kernel) -> None:
        self.key = net.describe(kernel.plan.address, kernel.inputs, kernel.target, kernel.domain, kernel.axis)
        if not _draft.variant:
            raise MemoryError
        if (layout := _layouts.get(self.key)) is None:
            if len(_layouts) >= MOST_LAYOUTS:
                _layouts.clear()
            layout = _layouts[self.key] = Layout(kernel)
        self._kernel, self._layout, self._pieces = kernel, layout, _draft_report.pieces
        self._plan, self.variety = Plan(kernel.plan.address), layout.variety
        self.cpu_time = int(kernel.library_time or layout.variant.estimate * layout.elements)
        # By buffer, since shifted slices of one are read from the cache.
        stored = {leaf.buffer: leaf for leaf in kernel.inputs if type(leaf) is Array and leaf.buffer is not None}
        self._bytes = sum([leaf.size * leaf.dtype.itemsize for leaf in (*stored.values(), kernel.target)])
        if not kernel.is_blank:
            stored[kernel.target.buffer] = kernel.target
        self._needed = [Block(net.block_of(buffer)) for buffer in stored]
        self._reuse = 0

    def _absent_from(self, accelerator: Accelerator) -> list[Block]:
        return [block for block in self._needed if not net.copy_on(block.address, accelerator.queue.address)]

    def cpu_bid(self) -> Bid:
        transfer = 0.0
        for block in self._needed:
            if block.is_away:
                device = holder_of(Copy(block.copies)).device
                is_pending = net.unfinished_user(block.copies, 0, block.size, False) != NONE
                overhead = _ROUND_TRIP if is_pending else ISSUE_TIME
                transfer += _spread(residency.transfer_time(device, block.size, False) + overhead, block)
        cores = max(min(self._pieces, _workers.count) * PARALLEL_EFFICIENCY, 1)
        return Bid(max(net.queued_time(), 0) / _workers.count, transfer, 0.0, self.cpu_time / cores)

    def device_bid(self, accelerator: Accelerator) -> Bid:
        device, plan, target = accelerator.device, self._plan, self._kernel.target
        queued, transfer = accelerator.queued_time(), 0.0
        for block in self._absent_from(accelerator):
            one_way = residency.transfer_time(device, block.size, True) + ISSUE_TIME
            transfer += _spread(one_way, block) * (1 + block.is_away)
            if net.unfinished_user(block.address, 0, block.size, False) != NONE:
                queued = max(queued, net.queued_time() / _workers.count)
        if plan.downloads:
            returned = plan.downloads / (plan.device_runs + 1)
            transfer += returned * residency.transfer_time(device, target.size * target.dtype.itemsize, False)
        run = self._modelled(accelerator) * accelerator.record_of(self.variety).correction
        return Bid(queued, transfer, device.rates.launch + _LAUNCH_TIME, run)

    def repays_its_issue(self, accelerator: Accelerator, cpu: Bid) -> bool:
        """A launch takes the main thread's time, and so may each upload. A queue on the CPU cannot make up for that."""
        if any(block.is_away for block in self._needed):
            return True
        # Small arrays are mostly made anew for each launch.
        uploads = sum(block.size <= residency.QUICK_TRANSFER for block in self._absent_from(accelerator))
        return cpu.run > _WORTH_A_LAUNCH + _UPLOAD_MARGIN * uploads * ISSUE_TIME

    def _modelled(self, accelerator: Accelerator) -> float:
        rates, work = accelerator.device.rates, self._layout.elements * self._kernel.plan.weight
        return max(work * rates.per_weight, self._bytes * rates.per_byte, _SHORTEST_RUN)

    def note_reuse(self, has_fastest_won: bool) -> None:
        """Count the segments in a row that these data, and what was computed from them, kept from a faster device."""
        if not has_fastest_won:
            # Or a device whose first results were sent home would never get another try.
            self._plan.downloads *= _FORGIVING
            self._plan.device_runs *= _FORGIVING
        for block in self._needed:
            if not has_fastest_won:
                block.reuse += 1
                self._reuse = max(self._reuse, block.reuse)
            elif self._layout.elements * _SLIVER >= block.size // F64.itemsize:
                block.reuse = 0

    def habit(self, decision: Decision, wins: int, accelerator: Accelerator | None, built: object) -> Habit:
        """Without an accelerator, it is the CPU's."""
        record, launch = device_layout.Habit.new(), None
        if accelerator:
            launch = accelerator.device.prepare(built, self._layout.dims)
            record.queue, record.launch = accelerator.queue.address, launch.address
            record.runs, record.modelled = accelerator.record_of(self.variety).address, self._modelled(accelerator)
        return Habit(record.address, record, launch, decision, self.variety, wins)

    def issue_on_cpu(self, has_won: bool) -> None:
        """Where it only stands in for a device whose kernel is not built yet, its downloads say nothing of later."""
        for block in self._needed:
            residency.bring_to_host(block, may_recur=has_won)
        self._kernel.submit(is_placed=True)
        written = Block(net.block_of(self._kernel.target.buffer))
        written.reuse = max(written.reuse, self._reuse)

    def issue_on(self, accelerator: Accelerator, habit: Habit) -> None:
        kernel, queue = self._kernel, accelerator.queue.address
        written, absent = Block(net.block_of(kernel.target.buffer)), self._absent_from(accelerator)
        overwritten = net.copy_on(written.address, queue)
        spared = [overwritten, *(net.copy_on(block.address, queue) for block in self._needed)]
        uploaded, new = {block.address for block in absent}, dict[int, Copy]()
        has_home = overwritten or written.address in uploaded
        try:
            # All memory first: if the device has too little, nothing has been issued.
            for block in absent if has_home else (*absent, written):
                new[block.address] = residency.new_copy(accelerator, block.size, block.address not in uploaded, spared)
            accelerator.start_threads()
            for block in sorted(absent, key=lambda block: block.last_write):
                residency.bring_to_device(block, new[block.address])
            net.make_room()
            copy = overwritten or new[written.address].address
            net.submit_command(
                kernel.plan.address, kernel.inputs, kernel.target, kernel.domain, kernel.axis, habit, copy
            )
        finally:
            for unused in (copy for copy in new.values() if not copy.original):
                net.make_spare(unused.address)
        written.reuse = self._reuse


def _spread(transfer_time: float, block: Block) -> float:
    """A transfer costs more than one pass, so it is charged in shares, as many as the data have shown reuse."""
    return transfer_time / (1 + block.reuse)
