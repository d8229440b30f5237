"""Several outputs from one pass: a kernel rides with an earlier one, and finds its elements in the cache.

Nothing waits for that. A rider joins a pass that is queued or under way, and runs what it has missed afterwards.
"""

from __future__ import annotations

from workbench.native.intrinsics import atomic_load, compare_and_swap, fetch_add
from workbench.native.jit import native
from workbench.vp.core.issuing import add_edge, enter, let_go
from workbench.vp.core.state import net_address, segment_of
from workbench.vp.core.tiling import SPLIT_TIME, deal, has_strided_row
from workbench.vp.layout import (
    ACROSS,
    ALONG,
    CHUNK,
    EDGE_COUNT,
    MOST_RIDERS,
    NONE,
    RIDER,
    WORKERS,
    Block,
    Crew,
    Edge,
    Net,
    Operand,
    Report,
    Segment,
    Share,
    Variant,
)

# A rider that comes once the pass has begun misses a piece for each worker.
_PIECES_PER_WORKER = 8
# Pieces are cut for the leader's work. With more than this times as much in all, they would hold up Ctrl-C.
_HEAVIEST_PASS = 32


@native
def may_share_pass(segment: Segment) -> bool:
    is_long = Report(segment.report).elements >= Net(net_address()).shortest_pass
    return is_long and segment.mode != ACROSS and not has_strided_row(segment)


@native
def _own_row_length(segment: Segment) -> int:
    """A single row has the chunks of many that are a chunk long."""
    return segment.dims[0] if segment.dims[0] < Report(segment.report).elements else CHUNK


@native
def _is_gapless(segment: Segment, operand: Operand) -> bool:
    step = operand.itemsize
    for dimension in range(segment.rank):
        if segment.dims[dimension] > 1 and operand.strides[dimension] != step:
            return False
        step *= segment.dims[dimension]
    return True


@native
def _move_alike(first: Segment, one: Operand, second: Segment, other: Operand) -> bool:
    """Whether two operands of two kernels are at the same address for each element."""
    if (one.written and first.mode == ALONG) or (other.written and second.mode == ALONG):
        return False
    if (one.start, one.itemsize, one.high) != (other.start, other.itemsize, other.high):
        return False
    is_same = first.rank == second.rank
    for dimension in range(first.rank):
        is_same &= first.dims[dimension] == second.dims[dimension]
        is_same &= one.strides[dimension] == other.strides[dimension]
    return is_same or (_is_gapless(first, one) and _is_gapless(second, other))


@native
def _may_take_turns(first: Segment, second: Segment) -> bool:
    """Whether, for each element, the second needs only that element of the first to be done."""
    for position in range(first.operand_count):
        one = Operand(first.operands, position)
        for other_position in range(second.operand_count if one.block else 0):
            other = Operand(second.operands, other_position)
            overlaps = one.block == other.block and one.low < other.high and other.low < one.high
            if overlaps and (one.written or other.written) and not _move_alike(first, one, second, other):
                return False
    return True


@native
def _newest_pass(segment: Segment) -> int:
    """The id of the leader of the last pass, of as many elements, that uses any of its blocks; or NONE."""
    retired, found = Net(net_address()).retired, NONE
    for position in range(segment.operand_count):
        block = Operand(segment.operands, position).block
        if block and Block(block).last_use >= retired:
            user = segment_of(Block(block).last_use)
            if user.leader >= retired and Report(user.report).elements == Report(segment.report).elements:
                found = max(found, user.leader)
    return found


@native
def _hold_back(leader: Segment) -> bool:
    """False once it is ready."""
    unready = atomic_load(leader.unready)
    while unready and not compare_and_swap(leader.unready, unready, unready + 1):
        unready = atomic_load(leader.unready)
    return unready > 0


@native
def _fit_rows(leader: Segment, length: int) -> bool:
    """Make its stretches suit a reduction along rows of this length; or, where it is too late, those of the next."""
    if length == leader.row_length:
        return True
    Variant(leader.variant).row_length, member = length, leader.address
    while member and Segment(member).mode != ALONG:
        member = Segment(member).next_rider
    if member or not _hold_back(leader):
        return False
    leader.row_length = length
    let_go(leader)
    return True


@native
def _place_in(leader: Segment, segment: Segment) -> int:
    """The member of a pass that it could follow, or 0."""
    if segment.mode == ALONG and not _fit_rows(leader, _own_row_length(segment)):
        return 0
    unclaimed = 0
    for share in range(leader.share_count):
        unclaimed += max(leader.share_ends[share] - atomic_load(Share(leader.shares, share).next_piece) % RIDER, 0)
    member, last, count, time = leader.address, 0, 0, Report(segment.report).estimate
    while member and _may_take_turns(Segment(member), segment):
        time += Report(Segment(member).report).estimate
        member, last, count = Segment(member).next_rider, member, count + 1
    is_full = count > MOST_RIDERS or time > _HEAVIEST_PASS * Report(leader.report).estimate
    # Of a pass that is half over it would miss too much, and so would those that could ride with it instead.
    return 0 if member or is_full or 2 * unclaimed < Report(leader.report).pieces else last


@native
def _share_producers(leader: Segment, first_edge: int) -> bool:
    """Have the leader wait for all that the edges from this one on wait for, outside its pass. False if it cannot."""
    net, identity = Net(net_address()), Report(leader.report).id
    for number in range(first_edge, net.next_edge):
        producer = Segment(Edge(net.edges, number % EDGE_COUNT).producer)
        if producer.leader != identity and not atomic_load(producer.finished):
            # A newer one may itself be waiting for the leader.
            if Report(producer.report).id > identity or not _hold_back(leader):
                return False
            add_edge(producer, leader, False)
            let_go(leader)
    return True


@native
def _ride(segment: Segment, leader: Segment, last: Segment) -> None:
    segment.leader, segment.row_length, last.next_rider = leader.leader, leader.row_length, segment.address
    deal(segment, Report(leader.report).pieces)
    missed = 0
    for share in range(leader.share_count):
        unclaimed = fetch_add(Share(leader.shares, share).next_piece, RIDER) % RIDER
        segment.share_ends[share] = min(unclaimed, leader.share_ends[share])
        missed += segment.share_ends[share] - Share(segment.shares, share).next_piece[0]
    segment.pieces_left[0] = missed


@native
def _lead(segment: Segment) -> None:
    report, workers = Report(segment.report), Crew(Net(net_address()).crews, WORKERS).count
    deal(segment, max(report.pieces, _PIECES_PER_WORKER * workers))
    segment.leader, segment.row_length = report.id, _own_row_length(segment)
    if segment.mode != ALONG:
        wanted = Variant(segment.variant).row_length
        segment.row_length = wanted if wanted else max(min(segment.row_length, report.elements // report.pieces), 1)


@native
def issue_in_pass(segment: Segment) -> None:
    """As `issue`, for a kernel that `may_share_pass`."""
    identity, first_edge = _newest_pass(segment), Net(net_address()).next_edge
    leader = segment_of(identity)
    last = _place_in(leader, segment) if identity != NONE else 0
    enter(segment, 0)
    if last and _share_producers(leader, first_edge) and add_edge(Segment(last), segment, False):
        _ride(segment, leader, Segment(last))
    elif Report(segment.report).estimate >= SPLIT_TIME:
        _lead(segment)
    let_go(segment)
