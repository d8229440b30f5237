"""What the issuer does: link a segment to those it must follow, and retire the finished.

A caller takes a record with `open_segment`, fills in its operands, and ends with `issue`.
Nothing here reads a Python object, so compiled code can issue segments the same way.
"""

from __future__ import annotations

from workbench.native.cpython import allocate_zeroed
from workbench.native.intrinsics import atomic_load, compare_and_swap, copy_bytes, fetch_add, now
from workbench.native.jit import native, python_builtin
from workbench.vp.core.pool import discard, free_orphans
from workbench.vp.core.running import NEVER, dispatch, execute, learn_size
from workbench.vp.core.state import is_pending, net_address, operand_of, segment_of
from workbench.vp.layout import (
    CLOSED,
    COMMAND,
    EDGE_COUNT,
    KERNEL,
    LOG_LENGTH,
    MAX_OPERANDS,
    MAX_PRODUCERS,
    NONE,
    RING,
    WORKERS,
    Block,
    Crew,
    Edge,
    Net,
    Operand,
    Plan,
    Report,
    Segment,
    Thread,
    Variant,
)

_PRODUCERS, _VARIANT_SIZE = Report.FIELDS["producers"].offset, Variant.SIZE
# Handing a segment to another core costs about this much.
_INLINE_TIME = 700
# Shorter runs measure their overheads, not their elements.
_MIN_OBSERVED_ELEMENTS = 512
# However long they take, this many may be in flight, so that the next is ready when one ends.
_ALWAYS_IN_FLIGHT = 4


@native
def _observe(segment: Segment) -> None:
    report = Report(segment.report)
    if segment.variant and report.elements >= _MIN_OBSERVED_ELEMENTS:
        variant = Variant(segment.variant)
        # One run that was descheduled or met page faults must not move the estimate far.
        observed = min(report.busy[0] / report.elements, 3 * variant.estimate)
        variant.estimate = max(0.75 * variant.estimate + 0.25 * observed, 0.01)


@native
def pass_oldest() -> None:
    net = Net(net_address())
    if net.tracing:
        report = Report(segment_of(net.retired).report)
        size = _PRODUCERS + 8 * report.producer_count
        copy_bytes(Report(net.reports, net.retired % LOG_LENGTH).address, report.address, size)
    net.retired += 1


@native
def retire() -> None:
    net = Net(net_address())
    first = net.retired
    while net.retired < net.next_id:
        segment = segment_of(net.retired)
        if not atomic_load(segment.finished) or atomic_load(segment.holds):
            break
        _observe(segment)
        pass_oldest()
        free_orphans(segment.orphans)
        discard(segment.payload)
    if net.retired > first:
        net.cooling = free_orphans(net.cooling)


@python_builtin
def queued_time() -> int:
    """The estimated time of the unfinished work on the CPU, as if on one core."""
    net = Net(net_address())
    return atomic_load(net.booked_time) - atomic_load(net.completed_time)


@python_builtin
def label(identity: int, job: int) -> None:
    """Note for the trace which job a segment is, before anything else is issued."""
    report = Report(segment_of(identity).report)
    report.job, report.queued = job, queued_time()


@native
def has_room(harmless_bytes: int) -> bool:
    """The orphans' bytes that are harmless do not count."""
    net = Net(net_address())
    in_flight = net.next_id - net.retired
    if in_flight >= RING or (net.orphan_bytes - harmless_bytes > net.orphan_limit and in_flight > 1):
        return False
    return in_flight < _ALWAYS_IN_FLIGHT or queued_time() < net.time_limit


@native
def open_segment(kind: int, crew: int) -> Segment:
    """The next record, cleared. There must be room. Until `issue`, it can be abandoned."""
    identity = Net(net_address()).next_id
    segment = segment_of(identity)
    report = Report(segment.report)
    report.id, report.pieces, report.worker, report.job = identity, 1, NONE, NONE
    report.started = report.continued = report.specialised = report.elements = report.producer_count = 0
    report.estimate = report.busy[0] = 0
    segment.kind, segment.crew, segment.last_consumer, segment.leader = kind, crew, NONE, NONE
    segment.row_length = segment.next_rider = 0
    segment.queue = segment.payload = segment.variant = segment.extent = segment.orphans = segment.share_count = 0
    segment.on_enqueued[0] = segment.on_finished[0] = segment.finished[0] = segment.holds[0] = 0
    segment.unready[0] = segment.pieces_left[0] = 1
    return segment


@native
def variant_of(plan: Plan, signature: int) -> int:
    address = plan.variants
    while address and Variant(address).signature != signature:
        address = Variant(address).next
    if not address:
        address = allocate_zeroed(1, _VARIANT_SIZE)
        if address:
            variant = Variant(address)
            variant.signature, variant.estimate, variant.next = signature, plan.estimate, plan.variants
            plan.variants = address
    return address


@native
def add_edge(producer: Segment, consumer: Segment, carries_size: bool) -> bool:
    """False where the list has closed, so there is nothing to wait for."""
    net, same_queue = Net(net_address()), consumer.kind == COMMAND and producer.queue == consumer.queue
    consumers = producer.on_enqueued if same_queue and not carries_size else producer.on_finished
    first = atomic_load(consumers)
    if first == CLOSED:
        return False
    edge = Edge(net.edges, net.next_edge % EDGE_COUNT)
    edge.producer, edge.consumer, edge.carries_size, edge.next = producer.address, consumer.address, carries_size, first
    fetch_add(consumer.unready, 1)
    # Only the issuer pushes, so the swap fails only if the list has just closed.
    if compare_and_swap(consumers, first, edge.address):
        net.next_edge += 1
        return True
    fetch_add(consumer.unready, -1)
    return False


@native
def _follow(segment: Segment, access: int) -> None:
    producer = segment_of(access // MAX_OPERANDS)
    identity = Report(segment.report).id
    if producer.last_consumer != identity:
        producer.last_consumer = identity
        add_edge(producer, segment, False)


@native
def _note_producer(segment: Segment, access: int) -> None:
    report = Report(segment.report)
    if access >= 0 and report.producer_count < MAX_PRODUCERS:
        report.producers[report.producer_count] = access // MAX_OPERANDS
        report.producer_count += 1


@native
def overlapping(access: int, low: int, high: int) -> int:
    """The newest pending access of a chain, from `access` on, that touches these bytes; or NONE."""
    while is_pending(access):
        operand = operand_of(access)
        if operand.chain_high <= low or high <= operand.chain_low:
            break
        if low < operand.high and operand.low < high:
            return access
        access = operand.previous
    return NONE


@native
def _link(segment: Segment, operand: Operand) -> None:
    block, low, high = Block(operand.block), operand.low, operand.high
    access = overlapping(block.last_write, low, high)
    if access == NONE and not operand.written:
        _note_producer(segment, block.last_write)
    while access != NONE:
        _follow(segment, access)
        if not operand.written:
            _note_producer(segment, access)
        earlier = operand_of(access)
        # A write that spans ours already follows everything older that we would have to.
        if earlier.low <= low and high <= earlier.high:
            break
        access = overlapping(earlier.previous, low, high)
    if operand.written:
        reader = overlapping(block.last_read, low, high)
        while reader > access:
            _follow(segment, reader)
            reader = overlapping(operand_of(reader).previous, low, high)


@native
def _record_access(segment: Segment, position: int) -> None:
    operand, identity = Operand(segment.operands, position), Report(segment.report).id
    block = Block(operand.block)
    access = identity * MAX_OPERANDS + position
    if operand.written:
        operand.previous, block.last_write = block.last_write, access
    else:
        operand.previous, block.last_read = block.last_read, access
    operand.chain_low, operand.chain_high = operand.low, operand.high
    if is_pending(operand.previous):
        operand.chain_low = min(operand.low, operand_of(operand.previous).chain_low)
        operand.chain_high = max(operand.high, operand_of(operand.previous).chain_high)
    block.last_use = identity
    if (segment.kind != KERNEL and segment.queue <= 0) or segment.extent:
        block.last_unsplit_use = identity


@native
def enter(segment: Segment, size_block: int) -> None:
    """Put an open segment in the net. `size_block`, unless 0, will hold its number of elements and is written once."""
    net, report = Net(net_address()), Report(segment.report)
    report.issued = report.sized = now()
    net.next_id += 1
    if segment.queue == 0 and not (size_block and segment.kind == KERNEL):
        fetch_add(net.booked_time, report.estimate)
    if size_block:
        count = Block(size_block)
        segment.extent, count.last_use, count.last_unsplit_use = count.data, report.id, report.id
        counter = count.last_write
        if not (is_pending(counter) and add_edge(segment_of(counter // MAX_OPERANDS), segment, True)):
            learn_size(segment)
    for position in range(segment.operand_count):
        if Operand(segment.operands, position).block:
            _link(segment, Operand(segment.operands, position))
    for position in range(segment.operand_count):
        if Operand(segment.operands, position).block:
            _record_access(segment, position)


@native
def let_go(segment: Segment) -> bool:
    """Take the issuer's count off `unready`. True for a command that is ready now: the caller holds and starts it."""
    net, report = Net(net_address()), Report(segment.report)
    if fetch_add(segment.unready, -1) != 1:
        return False
    report.ready = now() if segment.extent or segment.row_length else report.issued
    if segment.kind == COMMAND or (segment.kind == KERNEL and report.estimate < _INLINE_TIME):
        fetch_add(segment.holds, 1)
        if segment.kind == COMMAND:
            return True
        execute(segment, Thread(Crew(net.crews, WORKERS).threads, 0), NEVER)
    else:
        dispatch(segment)
    return False


@native
def issue(segment: Segment, size_block: int) -> bool:
    enter(segment, size_block)
    return let_go(segment)
