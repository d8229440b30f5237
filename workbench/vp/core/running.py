"""What runners do: execute a segment, complete its stages, and go on with what that made ready."""

from __future__ import annotations

from workbench.native.intrinsics import (
    address_of,
    atomic_load,
    atomic_swap,
    call,
    fetch_add,
    load_real,
    now,
    pause,
    stack_words,
    words_at,
    yield_core,
)
from workbench.native.jit import native, python_builtin, python_builtin_without_gil
from workbench.native.structs import Pointer
from workbench.vp.core.queues import FOREVER, backlog, pop, push, sleep, wake
from workbench.vp.core.state import jitter_of, net_address, segment_of
from workbench.vp.core.tiling import cut, move_dimension, run_stretch, run_tiles, snapped
from workbench.vp.layout import (
    ACROSS,
    ALONG,
    CHUNK,
    CLOSED,
    KERNEL,
    LANES,
    LOG_LENGTH,
    MOST_RIDERS,
    NONE,
    RIDER,
    WORKERS,
    Block,
    Crew,
    Edge,
    Net,
    Operand,
    Plan,
    Report,
    Ride,
    Segment,
    Share,
    Span,
    Thread,
    Variant,
)

NEVER = 1 << 62
# Long enough to bridge the gap between two statements of a script, as a wake costs tens of microseconds.
_SPIN_TIME = 150_000
_SPINS_PER_LOOK = 32
# A thread that is in this system call misses the start of a short segment.
_YIELD_INTERVAL = 30_000
# With a segment queued for every worker, one this short is better run whole.
_SIDE_BY_SIDE_TIME = 250_000
# So many elements of a dozen arrays fit in the second-level cache.
_PASS_STEP = CHUNK


@native
def learn_size(segment: Segment) -> None:
    """The size stage of a segment that was issued for as many elements as there could be."""
    report = Report(segment.report)
    report.sized = now()
    if segment.kind == KERNEL:
        capacity = report.elements
        count = int(load_real(segment.extent))
        for _ in range(segment.extent_level):
            count = max((count + CHUNK - 1) // CHUNK, 1)
        # The bounds only matter where the count itself could not be computed.
        segment.dims[1 if segment.mode == ACROSS else 0] = min(max(count, 0), capacity)
        if segment.mode == ALONG and count <= LANES:
            move_dimension(segment, 1, 0)
            segment.mode = ACROSS
            segment.variant = 0
        cut(segment, Plan(segment.plan).estimate)
        fetch_add(Net(net_address()).booked_time, report.estimate)


@native
def dispatch(segment: Segment) -> None:
    push(Crew(Net(net_address()).crews, segment.crew), segment, 1)


@native
def count_down(consumers: Pointer, own_crew: int) -> int:
    """Close a list of consumers. Queue those now ready, except one for `own_crew`, which is returned, held."""
    kept = 0
    address = atomic_swap(consumers, CLOSED)
    while address > 0:
        edge = Edge(address)
        consumer = Segment(edge.consumer)
        # The edge may be reused as soon as its consumer can run.
        address = edge.next
        if edge.carries_size:
            learn_size(consumer)
        if fetch_add(consumer.unready, -1) == 1:
            Report(consumer.report).ready = now()
            if consumer.crew != own_crew:
                dispatch(consumer)
                continue
            # The list runs newest first, and the oldest consumer is the one to go on with.
            fetch_add(consumer.holds, 1)
            if kept:
                dispatch(Segment(kept))
                fetch_add(Segment(kept).holds, -1)
            kept = consumer.address
    if kept:
        Report(Segment(kept).report).continued = 1
    return kept


@native
def finish(segment: Segment, finished: int, own_crew: int) -> int:
    net, report = Net(net_address()), Report(segment.report)
    report.finished = finished
    if segment.queue == 0:
        fetch_add(net.completed_time, report.estimate)
    else:
        count_down(segment.on_enqueued, NONE)
    following = count_down(segment.on_finished, own_crew)
    identity = report.id
    atomic_swap(segment.finished, 1)
    if atomic_load(net.awaited) == identity:
        workers = Crew(net.crews, WORKERS)
        wake(workers, Thread(workers.threads, 0))
    return following


@native
def log_span(thread: Thread, segment: Segment, started: int, finished: int, pieces: int) -> None:
    report = Report(segment.report)
    fetch_add(report.busy, finished - started)
    if Net(net_address()).tracing:
        span = Span(thread.spans, thread.span_count[0] % LOG_LENGTH)
        span.id, span.started, span.finished, span.pieces = report.id, started, finished, pieces
        fetch_add(thread.span_count, 1)


@python_builtin
def fail(segment: Segment, failure: int) -> None:
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if operand.written:
            Block(operand.block).failure = failure


@python_builtin
def inherit_failure(segment: Segment) -> bool:
    """Where an input could not be computed, neither can the outputs."""
    if Net(net_address()).failures:
        for position in range(segment.operand_count):
            operand = Operand(segment.operands, position)
            if operand.block and not operand.written and Block(operand.block).failure:
                fail(segment, Block(operand.block).failure)
                return True
    return False


@native
def _call_function(record: int) -> None:
    w = words_at(record)
    call(w[0], (w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15], w[16]))


@native
def _dawdle(chance: int) -> None:
    """Now and then, let the other threads overtake."""
    if chance % 32 == 0:
        yield_core()
    elif chance % 4 == 0:
        for _ in range(chance >> 9):
            pause()


@native
def _kernel_of(segment: Segment) -> int:
    """Looked up for each piece, so that a long segment gains from a kernel that arrives meanwhile."""
    kernel = atomic_load(Variant(segment.variant).kernel) if segment.variant else 0
    if kernel and not Report(segment.report).specialised:
        Report(segment.report).specialised = 1
    return kernel if kernel else Plan(segment.plan).base_kernel


@native
def _run_pass(leader: Segment, piece: int, riders: int, scratch: int, rides: int) -> None:
    """Take a piece through the leader and its first riders, a step at a time, so that they find it in the cache.

    None is skipped for a failed input. Each inherits that in its own turn, or one before it might inherit it too.
    """
    report = Report(leader.report)
    first = snapped(leader, report.elements * piece // report.pieces)
    end = snapped(leader, report.elements * (piece + 1) // report.pieces)
    while first < end:
        stop, member, since = min(snapped(leader, first + _PASS_STEP), end) if riders else end, leader, 0
        for number in range(riders + 1):
            run_stretch(member, _kernel_of(member), first, stop, scratch)
            since, began = now() if riders else 0, since
            if number:
                Ride(rides, number - 1).time += since - began
                Ride(rides, number - 1).pieces += stop == end
            member = Segment(member.next_rider)
        first = stop


@native
def _log_rides(thread: Thread, leader: Segment, rides: int, finished: int) -> int:
    """The turns of each rider become one span, at the end of the leader's. Return when the first of them starts."""
    members, count = stack_words(), 0
    while count < MOST_RIDERS and Ride(rides, count).pieces:
        members[count] = Segment(members[count - 1]).next_rider if count else leader.next_rider
        count += 1
    for number in range(count - 1, -1, -1):
        ride = Ride(rides, number)
        log_span(thread, Segment(members[number]), finished - ride.time, finished, ride.pieces)
        finished -= ride.time
    return finished


@native
def _run_pieces(segment: Segment, thread: Thread, deadline: int, skip: bool, rides: int) -> int:
    """Run pieces until none is left to claim, and return how many. Past the deadline, leave the rest queued."""
    report = Report(segment.report)
    done = 0
    for turn in range(segment.share_count):
        share = (thread.number + turn) % segment.share_count
        counter, end = Share(segment.shares, share).next_piece, segment.share_ends[share]
        while atomic_load(counter) % RIDER < end:
            claim = fetch_add(counter, 1)
            riders, piece = claim // RIDER, claim % RIDER
            if piece >= end:
                break
            if Net(net_address()).jitter:
                _dawdle(jitter_of(report.id + (piece + 1 << 20)))
            if segment.row_length:
                _run_pass(segment, piece, riders, thread.scratch, rides)
            elif not skip:
                first = piece * segment.tiles_per_piece
                last = min(first + segment.tiles_per_piece, segment.tiles)
                run_tiles(segment, _kernel_of(segment), first, last, thread.scratch)
            done += 1
            if deadline != NEVER and done < report.pieces and now() > deadline:
                dispatch(segment)
                return done
    return done


@native
def execute(segment: Segment, thread: Thread, deadline: int) -> int:
    """Run or help with a segment that the caller holds, let go of it, and return the next to run, or 0."""
    report, rides = Report(segment.report), address_of(stack_words())
    started, has_ridden_all = now(), False
    if report.started == 0:
        report.started, report.worker = started, thread.number
        workers, pieces = Crew(Net(net_address()).crews, WORKERS), segment.pieces_left[0]
        has_ridden_all = pieces == 0
        if segment.kind == KERNEL and min(pieces, segment.share_count) > 1:  # noqa: SIM102
            if report.estimate > _SIDE_BY_SIDE_TIME or backlog(workers) < workers.count:
                push(workers, segment, min(pieces, workers.count) - 1)
    skip = inherit_failure(segment)
    for number in range(MOST_RIDERS if segment.row_length else 1):
        Ride(rides, number).time = Ride(rides, number).pieces = 0
    if segment.kind == KERNEL:
        done = _run_pieces(segment, thread, deadline, skip, rides)
    else:
        done = 1
        if not skip:
            _call_function(segment.call)
    following = finish(segment, started, segment.crew) if has_ridden_all else 0
    if done:
        finished = now()
        log_span(thread, segment, started, _log_rides(thread, segment, rides, finished), done)
        if fetch_add(segment.pieces_left, -done) == done:
            following = finish(segment, finished, segment.crew)
    fetch_add(segment.holds, -1)
    return following


@native
def find_work(crew: Crew, thread: Thread, awaited: Pointer, microseconds: int) -> int:
    """A ready segment, or 0 once the word `awaited` is set or a sleep has ended."""
    spin_until = yield_at = 0
    while not atomic_load(awaited):
        for _ in range(_SPINS_PER_LOOK):
            address = pop(crew)
            if address or atomic_load(awaited):
                return address
            pause()
        time = now()
        if not spin_until:
            spin_until, yield_at = time + _SPIN_TIME, time + _YIELD_INTERVAL
        elif time > spin_until:
            sleep(crew, thread, microseconds, address_of(awaited))
            break
        elif time > yield_at:
            yield_core()
            yield_at = time + _YIELD_INTERVAL
    return 0


@python_builtin_without_gil
def work(number: int) -> None:
    """A worker's whole life."""
    crew = Crew(Net(net_address()).crews, WORKERS)
    thread = Thread(crew.threads, number)
    while not atomic_load(crew.stopping):
        address = find_work(crew, thread, crew.stopping, FOREVER)
        while address:
            address = execute(Segment(address), thread, NEVER)


@native
def hand_on(address: int) -> None:
    """Leave to others a segment that this thread was to go on with."""
    if address:
        Report(Segment(address).report).continued = 0
        dispatch(Segment(address))
        fetch_add(Segment(address).holds, -1)


@python_builtin_without_gil
def help_until(identity: int, patience: int) -> bool:
    """Work as worker 0 until the segment has finished; false if `patience` ran out first."""
    net = Net(net_address())
    crew = Crew(net.crews, WORKERS)
    thread = Thread(crew.threads, 0)
    finished = segment_of(identity).finished
    deadline = now() + patience
    atomic_swap(net.awaited, identity)
    address = 0
    while not atomic_load(finished) and now() < deadline:
        if address:
            address = execute(Segment(address), thread, deadline)
        else:
            address = find_work(crew, thread, finished, patience // 1000)
    atomic_swap(net.awaited, NONE)
    hand_on(address)
    return atomic_load(finished) != 0


@python_builtin_without_gil
def help_once() -> None:
    """Take one entry off the workers' queue: a finished segment cannot retire while entries hold it."""
    crew = Crew(Net(net_address()).crews, WORKERS)
    address = pop(crew)
    if address:
        hand_on(execute(Segment(address), Thread(crew.threads, 0), now() + _SPIN_TIME))
    else:
        yield_core()
