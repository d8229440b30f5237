"""Issuing segments from Python: these functions read Python objects and fill in native records."""

from __future__ import annotations

from workbench.native.cpython import (
    capsule_pointer,
    decref,
    float_type,
    integer_of,
    new_capsule,
    new_reference,
    none,
)
from workbench.native.intrinsics import (
    address_of,
    copy_bytes,
    store_real,
    words_at,
)
from workbench.native.jit import Object, native, python_builtin
from workbench.native.objects import LOW_HALF, FloatObject, NumpyArray, PythonObject, TupleObject
from workbench.vp.core.commands import issue_command, layout_key, may_follow, record_of
from workbench.vp.core.copies import copy_on, drop_copies, make_spare, take_spare
from workbench.vp.core.issuing import has_room, issue, open_segment, retire, variant_of
from workbench.vp.core.passes import issue_in_pass, may_share_pass
from workbench.vp.core.places import filed_under
from workbench.vp.core.pool import cooling_bytes_for, empty_garbage, new_block, provide_memory
from workbench.vp.core.running import NEVER
from workbench.vp.core.state import net_address, objects_address
from workbench.vp.core.tiling import arrange, cut, run_tiles
from workbench.vp.device_layout import Copy, Queue
from workbench.vp.layout import (
    BLANK,
    KERNEL,
    NEEDS_MEMORY,
    NEEDS_PLACING,
    NEEDS_ROOM,
    PLACED,
    QUICK,
    WORKERS,
    ArrayObject,
    Block,
    Crew,
    Net,
    Objects,
    Operand,
    Plan,
    Report,
    Segment,
    Thread,
    Variant,
)

# Python checks that a larger result fits in the host's memory.
_LARGEST_UNCHECKED = 1 << 21


@native
def describe_stored(segment: Segment, operand: Operand, array: ArrayObject) -> None:
    shape = TupleObject(array.shape)
    operand.start = operand.low = operand.high = integer_of(array.offset) * operand.itemsize
    dense = 1
    for dimension in range(min(shape.length, segment.rank)):
        length = integer_of(shape.items[dimension])
        stride = dense if array.strides == none() else integer_of(TupleObject(array.strides).items[dimension])
        dense *= length
        if length > 1:
            operand.strides[dimension] = stride * operand.itemsize
            reach = (length - 1) * stride * operand.itemsize
            operand.low += min(reach, 0)
            operand.high += max(reach, 0)
    operand.high += operand.itemsize
    if array.buffer != none():
        operand.block = capsule_pointer(array.buffer, 0)


@native
def _describe(segment: Segment, position: int, value: int) -> None:
    """Fill in an operand from a float, an Array or a NumPy array. In the net, the last has one element."""
    operand = Operand(segment.operands, position)
    operand.itemsize = max(Plan(segment.plan).itemsizes[position], 1)
    operand.block, operand.written = 0, position == segment.operand_count - 1
    for dimension in range(segment.rank):
        operand.strides[dimension] = 0
    kind = PythonObject(value).kind
    if kind == float_type():
        operand.start = address_of(operand.constant)
        store_real(operand.start, FloatObject(value).value)
    elif kind == Objects(objects_address()).array_type:
        describe_stored(segment, operand, ArrayObject(value))
        if Plan(segment.plan).tables >> position & 1:
            operand.high = NEVER
    else:
        array = NumpyArray(value)
        operand.start = array.data
        is_constant = not operand.written
        for dimension in range(min(array.rank & LOW_HALF, segment.rank)):
            if words_at(array.shape)[dimension] != 1:
                operand.strides[dimension] = words_at(array.strides)[dimension]
                is_constant = False
        if is_constant:
            operand.start = address_of(operand.constant)
            copy_bytes(operand.start, array.data, operand.itemsize)


@native
def _describe_kernel(segment: Segment, plan: Plan, inputs: int, output: int, domain: int, axis: int) -> int:
    segment.plan = plan.address
    segment.rank = TupleObject(domain).length
    for dimension in range(segment.rank):
        segment.dims[dimension] = integer_of(TupleObject(domain).items[dimension])
    count = TupleObject(inputs).length
    segment.operand_count = count + 1
    for position in range(count):
        _describe(segment, position, TupleObject(inputs).items[position])
    _describe(segment, count, output)
    return arrange(segment, axis)


@python_builtin
def describe(plan: Plan, inputs: Object, output: Object, domain: Object, axis: int) -> int:
    """Lay a kernel out in the net's draft record, for the placer to read, and return the key of its layout."""
    draft = Segment(Net(net_address()).draft)
    signature = _describe_kernel(draft, plan, inputs, output, domain, axis)
    draft.variant = variant_of(plan, signature)
    cut(draft, Variant(draft.variant).estimate if draft.variant else plan.estimate)
    return layout_key(draft, integer_of(ArrayObject(output).size))


@python_builtin
def run_now(plan: Plan, inputs: Object, output: Object, domain: Object, axis: int) -> None:
    """Run the base kernel over NumPy arrays on this thread, outside the net."""
    net = Net(net_address())
    draft = Segment(net.draft)
    _describe_kernel(draft, plan, inputs, output, domain, axis)
    cut(draft, plan.estimate)
    run_tiles(draft, plan.base_kernel, 0, draft.tiles, Thread(Crew(net.crews, WORKERS).threads, 0).scratch)


@native
def _wants_placing(segment: Segment) -> bool:
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if operand.block and Block(operand.block).is_away:
            return True
    return Report(segment.report).estimate > Net(net_address()).offload_floor


@native
def _give_buffer(output: ArrayObject, operand: Operand) -> bool:
    block = new_block(integer_of(output.size) * operand.itemsize, True)
    if not block:
        return False
    buffer = new_capsule(block, 0, Objects(objects_address()).release_buffer)
    decref(output.buffer)
    output.buffer, operand.block = buffer, block
    return True


@native
def _habit_for(segment: Segment, output: ArrayObject, is_blank: bool) -> int:
    habit = filed_under(Objects(objects_address()).habits, layout_key(segment, integer_of(output.size)))
    return habit if habit and may_follow(segment, record_of(habit), is_blank) else 0


@native
def _follow_on_device(segment: Segment, habit: int, output: ArrayObject) -> int:
    queue, target = Queue(record_of(habit).queue), Operand(segment.operands, segment.operand_count - 1)
    size = Block(target.block).size if target.block else integer_of(output.size) * target.itemsize
    copy = (copy_on(Block(target.block), queue.address) if target.block else 0) or take_spare(queue, size, True)
    if not copy:
        return NEEDS_PLACING
    if not target.block and not _give_buffer(output, target):
        make_spare(Copy(copy))
        return NEEDS_MEMORY
    record_of(habit).repeats -= 1
    issue_command(segment, habit, Block(target.block), Copy(copy))
    return 2 * Report(segment.report).id


@native
def _has_room_for(plan: Plan, inputs: int, output: ArrayObject) -> bool:
    """A loop that replaces its arrays needs no more memory however far it runs ahead, and its passes get longer."""
    if has_room(0):
        return True
    size = integer_of(output.size) * plan.itemsizes[TupleObject(inputs).length]
    return output.buffer == none() and has_room(cooling_bytes_for(size))


@native
def submit_kernel(
    plan: Plan, inputs: int, output: int, domain: int, axis: int, manner: int, extent: int, extent_level: int
) -> int:
    net = Net(net_address())
    retire()
    if not _has_room_for(plan, inputs, ArrayObject(output)):
        return NEEDS_ROOM
    segment = open_segment(KERNEL, WORKERS)
    report = Report(segment.report)
    segment.variant = variant_of(plan, _describe_kernel(segment, plan, inputs, output, domain, axis))
    if not segment.variant:
        return NEEDS_MEMORY
    variant, habit, is_quick = Variant(segment.variant), 0, manner & QUICK != 0
    cut(segment, variant.estimate)
    if not manner & PLACED and _wants_placing(segment):
        # Only Python can tell the trace of a habit.
        habit = 0 if is_quick and net.tracing else _habit_for(segment, ArrayObject(output), manner & BLANK != 0)
        if not habit:
            return NEEDS_PLACING
        if record_of(habit).queue:
            return _follow_on_device(segment, habit, ArrayObject(output))
    turns_hot = variant.spent + report.estimate > net.hot_time and not variant.reported_hot
    if is_quick and (turns_hot or integer_of(ArrayObject(output).size) > _LARGEST_UNCHECKED):
        return NEEDS_PLACING
    target = Operand(segment.operands, segment.operand_count - 1)
    if not target.block and not _give_buffer(ArrayObject(output), target):
        return NEEDS_MEMORY
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if operand.block:
            if not provide_memory(Block(operand.block)):
                return NEEDS_MEMORY
            operand.start += Block(operand.block).data
    if Block(target.block).copies:
        drop_copies(Block(target.block))
    if habit:
        segment.payload = new_reference(habit)
        record_of(habit).repeats -= 1
    variant.spent += report.estimate
    net.small_streak = net.small_streak + 1 if report.elements < net.small else 0
    if turns_hot:
        variant.reported_hot, net.hot_variant = 1, variant.address
    segment.extent_level = extent_level
    if extent or not may_share_pass(segment):
        issue(segment, extent)
    else:
        issue_in_pass(segment)
    return 2 * report.id + turns_hot


@python_builtin
def submit(
    plan: Plan, inputs: Object, output: Object, domain: Object, axis: int, manner: int, extent: int, level: int
) -> int:
    """Issue a kernel. The result is a NEEDS_ status, or twice the id, plus 1 if a variant turned hot.

    An output with no buffer gets one. `extent` is 0, or the block whose first double gives the size. If it follows a
    habit, that is its payload.
    """
    status = submit_kernel(plan, inputs, output, domain, axis, manner, extent, level)
    empty_garbage()
    return status


@python_builtin
def submit_command(
    plan: Plan, inputs: Object, output: Object, domain: Object, axis: int, habit: Object, copy: Copy
) -> None:
    """Issue a kernel on a device, as `issue_command` does. There must be room."""
    segment = open_segment(KERNEL, WORKERS)
    _describe_kernel(segment, plan, inputs, output, domain, axis)
    cut(segment, plan.estimate)
    issue_command(segment, habit, Block(capsule_pointer(ArrayObject(output).buffer, 0)), copy)


@python_builtin
def submit_other(
    kind: int, crew: int, queue: int, payload: Object, record: int, accesses: Object, time: int, extent: int
) -> int:
    """Issue a call, task or command. `accesses` is a flat tuple of block, low, high, written; there must be room.

    The result is twice the id, plus 1 for a command that the caller is to run now.
    """
    segment = open_segment(kind, crew)
    segment.queue, segment.payload, segment.call = queue, new_reference(payload), record
    items = TupleObject(accesses).items
    segment.operand_count = TupleObject(accesses).length // 4
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        operand.block, operand.low = integer_of(items[4 * position]), integer_of(items[4 * position + 1])
        operand.high, operand.written = integer_of(items[4 * position + 2]), integer_of(items[4 * position + 3])
    Report(segment.report).estimate = time
    Net(net_address()).small_streak = 0
    return 2 * Report(segment.report).id + issue(segment, extent)
