"""Issuing a kernel on a device, and deciding whether it may follow a habit."""

from __future__ import annotations

from workbench.native.cpython import integer_of, new_reference
from workbench.native.intrinsics import address_of, atomic_load, stack_words
from workbench.native.jit import native, python_builtin
from workbench.native.objects import TupleObject
from workbench.vp.core.copies import attach_copy, copy_on, drop_copy
from workbench.vp.core.issuing import issue, queued_time
from workbench.vp.core.lanes import start_command
from workbench.vp.core.places import mixed
from workbench.vp.core.state import net_address
from workbench.vp.device_layout import NEARLY_IDLE, Copy, Habit, Queue, RunRecord
from workbench.vp.layout import (
    COMMAND,
    DEVICE_LANE,
    MOST_MAKERS,
    NONE,
    WORKERS,
    Block,
    Crew,
    Net,
    Operand,
    Plan,
    Report,
    Segment,
)


@python_builtin
def layout_key(segment: Segment, output_size: int) -> int:
    """A digest of all that a device's kernel and its dimensions depend on."""
    key = mixed(mixed(mixed(0, segment.variant), output_size), segment.rank)
    for dimension in range(segment.rank):
        key = mixed(key, segment.dims[dimension])
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        key = mixed(key, 1 + (operand.start == address_of(operand.constant)))
        for dimension in range(segment.rank):
            key = mixed(key, operand.strides[dimension])
    return key


@native
def record_of(habit: int) -> Habit:
    return Habit(integer_of(TupleObject(habit).items[0]))


@native
def may_follow(segment: Segment, habit: Habit, is_blank: bool) -> bool:
    """While the winner waits for work and needs no transfer. A device must also be alone in having some of the data."""
    net, needed, away, lacking = Net(net_address()), 0, 0, 0
    for position in range(segment.operand_count - is_blank):
        address = Operand(segment.operands, position).block
        if address:
            needed, away = needed + 1, away + Block(address).is_away
            lacking += not copy_on(Block(address), habit.queue)
    if not habit.queue:
        return habit.repeats > 0 and not away and queued_time() < NEARLY_IDLE * Crew(net.crews, WORKERS).count
    queue = Queue(habit.queue)
    is_ready = Crew(queue.watchers).count > 0 and not queue.is_lost
    is_idle = queue.booked_time - atomic_load(queue.completed_time) < NEARLY_IDLE
    return habit.repeats > 0 and is_ready and is_idle and not lacking and (away > 0 or not needed)


@native
def _note_makers(segment: Segment, written: Block) -> None:
    """Its own plan, and those of its forebears of the same size that the host has not seen."""
    makers, count = stack_words(), 1
    makers[0] = segment.plan
    for position in range(segment.operand_count):
        address = Operand(segment.operands, position).block
        if address and Block(address).size == written.size and Block(address).is_away:
            for number in range(MOST_MAKERS):
                plan = Block(address).makers[number]
                for known in range(count):
                    plan = 0 if plan == makers[known] else plan
                if plan and count < MOST_MAKERS:
                    makers[count] = plan
                    count += 1
    for number in range(MOST_MAKERS):
        written.makers[number] = makers[number] if number < count else 0


@native
def issue_command(segment: Segment, habit: int, written: Block, copy: Copy) -> None:
    """Of an open segment whose inputs all have copies on the habit's device. `copy` is for its result."""
    record, report = record_of(habit), Report(segment.report)
    queue = Queue(record.queue)
    _note_makers(segment, written)
    if not copy.original:
        attach_copy(written, copy)
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if operand.block:
            operand.block = copy_on(Block(operand.block), queue.address)
    while written.copies != copy.address or Block(copy.address).next:
        drop_copy(Copy(written.copies if written.copies != copy.address else Block(copy.address).next))
    # A loop that reads and writes single elements must end up on the host.
    written.is_away, written.peeks = 1, written.peeks if report.elements == 1 else 0
    Plan(segment.plan).device_runs += 1
    segment.kind, segment.crew, segment.queue, segment.variant = COMMAND, DEVICE_LANE, queue.address, 0
    segment.payload, segment.habit = new_reference(habit), record.address
    report.pieces, report.estimate = 1, int(record.modelled * RunRecord(record.runs).correction)
    queue.issued, queue.booked_time = queue.issued + 1, queue.booked_time + report.estimate
    Net(net_address()).small_streak = 0
    if issue(segment, 0):
        start_command(segment, NONE)
