"""The net's reports and spans as rows of `trace_records.SEGMENT` and `BAR`. In NumPy that cost 2 µs a segment."""

from __future__ import annotations

from typing import Any

from workbench.native import records
from workbench.native.intrinsics import store_byte, store_int32, store_single, words_at
from workbench.native.jit import native, python_builtin
from workbench.trace_records import BAR, MOST_PRODUCERS, SEGMENT, Activity, Bid
from workbench.vp.digest.layout import Digest, Kind, Stretch
from workbench.vp.layout import LOG_LENGTH, MAX_PRODUCERS, NONE, Report, Span, Thread


def _offsets(row: Any, *names: str) -> list[int]:
    return [row.fields[name][1] for name in names]


records.declare(Kind, Stretch, Report, Span)
_SEGMENT_SIZE, _BAR_SIZE = SEGMENT.itemsize, BAR.itemsize
_LANE, _ACTIVITY, _CONTINUED, _PRODUCERS, _BIDS = _offsets(
    SEGMENT, "lane", "activity", "continued", "producers", "bids"
)
_BAR_LANE, _BAR_ACTIVITY = _offsets(BAR, "lane", "activity")
_QUEUED, _RUN = (4 * Bid._fields.index(name) for name in ("queued", "run"))
_BASE, _SPECIALISED = int(Activity.BASE), int(Activity.SPECIALISED)
assert SEGMENT.names and SEGMENT.names[:8] == (
    "id",
    "work",
    "issued",
    "sized",
    "ready",
    "started",
    "finished",
    "estimate",
)
assert MAX_PRODUCERS <= MOST_PRODUCERS
assert BAR.names == ("started", "finished", "segment", "lane", "place", "device", "label", "pieces", "activity")


@python_builtin
def list_kinds(digest: Digest) -> int:
    """Fill in the job of a `Kind` for each that occurs, and give their number."""
    count = kind = 0
    for identity in range(digest.first, digest.end):
        report = Report(digest.reports, identity % LOG_LENGTH)
        job = report.job if report.id == identity else NONE
        # Loops go through their jobs in turn, so the search starts at the last one.
        tried = 0
        while tried < count and Kind(digest.kinds, kind).job != job:
            tried, kind = tried + 1, kind + 1 if kind + 1 < count else 0
        if tried == count:
            kind, count = count, count + 1
            Kind(digest.kinds, kind).job = job
        digest.kind_of[identity - digest.first] = kind
    return count


@python_builtin
def add_stretches(digest: Digest, thread: Thread, first: int, end: int, lane: int) -> None:
    for position in range(first, end):
        span, stretch = Span(thread.spans, position % LOG_LENGTH), Stretch(digest.stretches, digest.stretch_count)
        stretch.id, stretch.started, stretch.finished = span.id, span.started, span.finished
        stretch.pieces, stretch.lane = span.pieces, lane
        digest.stretch_count += 1


@native
def _activity(kind: Kind, report: Report) -> int:
    return _SPECIALISED if kind.activity == _BASE and (kind.is_away or report.specialised) else kind.activity


@native
def _add_bar(digest: Digest, identity: int, started: int, finished: int, pieces: int, lane: int) -> None:
    position, bar = identity - digest.first, digest.bars + _BAR_SIZE * digest.bar_count
    kind, words = Kind(digest.kinds, digest.kind_of[position]), words_at(bar)
    words[0], words[1], words[2] = started, finished, identity
    store_int32(bar + _BAR_LANE, lane)
    store_int32(bar + _BAR_LANE + 4, kind.place)
    store_int32(bar + _BAR_LANE + 8, kind.device)
    store_int32(bar + _BAR_LANE + 12, kind.label)
    store_int32(bar + _BAR_LANE + 16, pieces)
    store_byte(bar + _BAR_ACTIVITY, _activity(kind, Report(digest.reports, identity % LOG_LENGTH)))
    digest.bar_count += 1
    kind.time += finished - started
    if not digest.earliest[position] or started < digest.earliest[position]:
        digest.earliest[position] = started
        store_int32(digest.row_of[position] + _LANE, lane)
        # A rider starts in its leader's pass, before it is ready to run alone.
        times = words_at(digest.row_of[position])
        times[4], times[5] = min(times[4], started), min(times[5], started)


@native
def _write_segment(digest: Digest, row: int, report: Report, kind: Kind) -> None:
    words = words_at(row)
    words[0], words[1], words[2], words[3] = report.id, report.job, report.issued, report.sized
    words[4], words[5], words[6], words[7] = report.ready, report.started, report.finished, report.estimate
    store_byte(row + _ACTIVITY, _activity(kind, report))
    store_byte(row + _CONTINUED, report.continued)
    for number in range(report.producer_count):
        store_int32(row + _PRODUCERS + 4 * number, report.id - report.producers[number])
    # The CPU's bid as `Job.cpu_bid` would have made it, for a segment that no device was asked about.
    cores = max(min(report.pieces, digest.workers) * digest.efficiency, 1.0)
    store_single(row + _BIDS + _QUEUED, max(report.queued - report.estimate, 0) // digest.workers)
    store_single(row + _BIDS + _RUN, int(report.estimate / cores + 0.5))


@python_builtin
def write_rows(digest: Digest) -> None:
    """The segments' rows must be zeroed. The stretches of segments that have yet to retire are kept."""
    for identity in range(digest.first, digest.end):
        position, report = identity - digest.first, Report(digest.reports, identity % LOG_LENGTH)
        kind, row = Kind(digest.kinds, digest.kind_of[position]), digest.segments + _SEGMENT_SIZE * digest.segment_count
        digest.row_of[position], digest.earliest[position] = row if kind.is_ours else 0, 0
        if kind.is_ours:
            _write_segment(digest, row, report, kind)
            digest.segment_count += 1
            kind.count += 1
            if kind.is_away:
                _add_bar(digest, identity, report.started, report.finished, 1, kind.device)
    kept = 0
    for number in range(digest.stretch_count):
        one, early = Stretch(digest.stretches, number), Stretch(digest.stretches, kept)
        if one.id >= digest.end:
            early.id, early.started, early.finished = one.id, one.started, one.finished
            early.pieces, early.lane, kept = one.pieces, one.lane, kept + 1
        elif one.id >= digest.first and digest.row_of[one.id - digest.first]:
            _add_bar(digest, one.id, one.started, one.finished, one.pieces, one.lane)
    digest.stretch_count = kept
