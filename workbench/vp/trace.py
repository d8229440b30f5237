"""Records every segment, transfer, build and wait, and hands them to a listener in batches.

The issuer only notes which work each segment is. Times come from the native logs, read a batch at a time.
"""

from __future__ import annotations

import collections
import ctypes
import itertools
import json
import threading
from collections.abc import Collection, Sequence
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from workbench.trace_records import (
    BAR,
    CPU,
    MOST_BIDS,
    Activity,
    Batch,
    Bid,
    Catalog,
    Location,
    Operands,
    Rows,
    Tallies,
    Topic,
    Work,
    operand_text,
)
from workbench.vp import net, settings
from workbench.vp.device import Built, Variety
from workbench.vp.ir import Program
from workbench.vp.jobs import Decision
from workbench.vp.layout import (
    NO_KEY,
    UNREAD_REPORTS,
    WAIT_LOG_LENGTH,
    Operand,
    Report,
    Variant,
)
from workbench.vp.logs import LogReader
from workbench.vp.waits import Waits

if TYPE_CHECKING:
    from workbench.vp.array import Array
    from workbench.vp.launch import Kernel

_MOST_REMEMBERED = 4096
_NO_DEVICE_KERNEL = "it has no kernel for a device"
_work_numbers = itertools.count(1)


class Listener(Protocol):
    names: Catalog[str]
    places: Catalog[Location]

    def locate(self) -> int:
        """The place of the statement that is running."""

    def variable_on(self, blocks: Collection[int]) -> str:
        """The name of a variable whose values are in one of these blocks, if there is one."""

    def receive(self, batch: Batch) -> None:
        """It must copy the rows that it keeps."""


class Trace:
    def __init__(self, listener: Listener) -> None:
        self._listener, self._names = listener, listener.names
        self.locate = listener.locate
        self._loop_time = 0
        self._jobs: dict[object, int] = {}  # the number of each kind of work, by a key of Python's or of the net's
        self._works: dict[int, Work] = {}
        self._older_works: dict[int, Work] = {}  # segments in flight may still be of these
        self._codes: list[object] = []  # the net's keys hold their addresses
        self._bids: dict[int, list[Bid]] = {}  # by segment, where any were asked for
        self._logs, self._reader = LogReader(self._names, self._work), ctypes.CFUNCTYPE(None)(self._catch_up)
        self._waits = Waits(self._names)
        self._loops: collections.deque[tuple[int, int]] = collections.deque()
        self._other_bars: collections.deque[tuple[int, ...]] = collections.deque()  # builds, and a pool's work
        self._collecting = threading.Lock()

    @property
    def timed(self) -> int:
        """The main thread's time so far in waits and in compiled loops."""
        return self._waits.log.time + self._loop_time

    def begin(self) -> None:
        """Have the net label kernels whose jobs are known."""
        net.known.jobs, net.state.wait_log = id(self._jobs), self._waits.log.address
        net.state.reports_read, net.state.read_reports = (
            self._logs.unread,
            ctypes.cast(self._reader, ctypes.c_void_p).value or 0,
        )

    def clock(self) -> int:
        """It leaves out what is timed already, such as the waits within a compiled loop."""
        return perf_counter_ns() - self.timed

    def add_kernel(
        self, identity: int, kernel: Kernel, decision: Decision | None = None, variety: Variety | None = None
    ) -> None:
        """Without a decision, it went to the CPU and no device was asked."""
        if decision is None:
            device, reason, bidders, bids = CPU, settings.placer.why_unopposed(), None, None
        else:
            device, reason, offers = decision
            best = sorted(offers, key=lambda name: (name != device, offers[name].total))[:MOST_BIDS]
            bidders = tuple([name for name in offers if name in best])
            bids = [offers[name] for name in bidders]
        place, shapes = self.locate(), [type(leaf) is float or leaf.shape for leaf in kernel.inputs]
        key = place, kernel.plan, kernel.note, device, reason, bidders, kernel.target.shape, *shapes
        if (job := self._jobs.get(key)) is None:
            program = kernel.plan.program
            described = tuple(program.operations()), _described(kernel.inputs), _described([kernel.target])
            work = Work("kernel", place, *described, device, reason, bidders or (CPU,), kernel.note)
            job = self._job(key, work._replace(program=json.dumps(variety or _variety_of(identity, kernel))))
        if decision is None and kernel.job_key != NO_KEY and self._jobs.get(kernel.job_key) != job:
            self._jobs[kernel.job_key] = job
            self._codes.append(getattr(net.script_frame(), "f_code", None))
        self._add(identity, job, bids)

    def add_library_call(self, identity: int, name: str, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        place = self.locate()
        key = place, name, *[(array.shape, array.form) for array in (*inputs, *outputs)]
        if (job := self._jobs.get(key)) is None:
            described = _described(inputs), _described(outputs)
            job = self._job(key, Work("library", place, (name,), *described, CPU, _NO_DEVICE_KERNEL, (CPU,)))
        self._add(identity, job, None)

    def job_of_shared_statements(self) -> int:
        """Those of the compiled loop that is about to run."""
        work = Work("library", self.locate(), ("compiled statement",), (), (), CPU, "its loop is compiled", (CPU,))
        return self._jobs.get(work) or self._job(work, work)

    def add_transfer(self, identity: int, device: str, size: int, is_upload: bool) -> None:
        name, reason = ("upload", f"{device} needs the data") if is_upload else ("download", "the host needs the data")
        variable = self._listener.variable_on(_blocks_of(identity))
        work = Work("transfer", self.locate(), (name,), (), (), device, reason, bytes_moved=size, variable=variable)
        self._add(identity, self._jobs.get(work) or self._job(work, work), None)

    def add_build(self, device: str, program: Program, built: Built, place: int) -> None:
        """Any thread may call this."""
        texts = f"compiler ({'cache' if built.from_cache else device})", device, " ".join(program.operations())
        lane, target, label = map(self._names.number, texts)
        self._other_bars.append((built.started, built.finished, -1, lane, place, target, label, 0, Activity.COMPILING))

    def add_iterations(self, worker: str, count: int, started: int, finished: int) -> None:
        """Of a loop that ran in another process."""
        lane, label = map(self._names.number, (worker, f"{count} iteration{'s' * (count != 1)}"))
        self._other_bars.append((started, finished, -1, lane, self.locate(), 0, label, 0, Activity.PARFOR))

    def add_wait(self, key: int, reason: str, segment: int, started: int) -> None:
        finished = perf_counter_ns()
        if key not in self._waits.causes:
            value = self._name_of_result(segment) if reason in ("value", "write") else ""
            if len(self._waits.causes) >= _MOST_REMEMBERED:
                self._forget()
            self._waits.learn(key, Topic("wait", self.locate(), reason, value))
            self._codes.append(getattr(net.script_frame(), "f_code", None))
        self._waits.add(key, segment, started, finished)
        if self._waits.log.count - self._waits.log.read >= WAIT_LOG_LENGTH:
            self.collect()

    def add_compiled_loop(self, time: int) -> None:
        self._loops.append((self.locate(), time))
        self._loop_time += time
        if len(self._loops) > UNREAD_REPORTS:
            self.collect()

    def collect(self) -> None:
        """Tell the listener of the segments that have retired, and of all else since the last call. Any thread may."""
        with self._collecting:
            tallies, works = Tallies(), dict[int, Work]()
            others = self._waits.read(tallies)
            if self._other_bars:
                others = np.concatenate([others, np.array(_taken(self._other_bars), BAR)], dtype=BAR)
            segments, bars = self._logs.read(works, tallies, others)
            if self._bids:
                self._add_bids(segments)
            for place, time in _taken(self._loops):
                tallies.add(Topic("compiled", place), 1, time)
            if len(others) or tallies:
                self._listener.receive(Batch({"segments": segments, "bars": bars}, works, tallies))

    def _job(self, key: object, work: Work) -> int:
        if len(self._works) >= _MOST_REMEMBERED:
            self._older_works, self._works = self._works, {}
            self._forget()
        job = self._jobs[key] = next(_work_numbers)
        self._works[job] = work
        return job

    def _forget(self) -> None:
        for keyed in (self._jobs, self._waits.causes, self._codes):
            keyed.clear()

    def _work(self, job: int) -> Work | None:
        return self._works.get(job) or self._older_works.get(job)

    def _add(self, identity: int, job: int, bids: list[Bid] | None) -> None:
        net.label(identity, job)
        if bids:
            self._bids[identity] = bids
        if identity - self._logs.unread > UNREAD_REPORTS:
            self._catch_up()

    def _catch_up(self) -> None:
        self.collect()
        net.state.reports_read = self._logs.unread

    def _name_of_result(self, identity: int) -> str:
        if variable := self._listener.variable_on(_blocks_of(identity, only_written=True)):
            return variable
        report = Report(net.segment_record(identity).report)
        work = self._work(report.job)
        if work and work.kind == "transfer":
            producer = Report(net.segment_record(report.producers[0]).report)
            work = self._work(producer.job) if report.producer_count and producer.id == report.producers[0] else None
        if not work or not work.outputs:
            return "a result"
        line, source = self._listener.places[work.place].line, self._listener.variable_on(_blocks_of(identity))
        origin = f"computed from {source}" if source else f"that {work.operations[-1]} gives"
        return f"the {operand_text(*work.outputs[0])} {origin} in line {line}"

    def _add_bids(self, segments: Rows) -> None:
        identities = [identity for identity in list(self._bids) if identity < self._logs.unread]
        for identity, row in zip(identities, np.searchsorted(segments["id"], identities).tolist(), strict=True):
            offers = self._bids.pop(identity)
            if row < len(segments) and segments["id"][row] == identity:
                segments["bids"][row, : len(offers)] = np.round(offers)


def _taken(queue: collections.deque[Any]) -> list[Any]:
    return [queue.popleft() for _ in range(len(queue))]


def _described(operands: Sequence[Any]) -> Operands:
    return tuple(((1, 1), "float64") if type(item) is float else (item.shape, item.dtype.name) for item in operands)


def _variety_of(identity: int, kernel: Kernel) -> Variety:
    segment = net.segment_record(identity)
    return Variety(kernel.plan.program, Variant(segment.variant).signature, segment.rank, ())


def _blocks_of(identity: int, only_written: bool = False) -> set[int]:
    segment = net.segment_record(identity)
    operands = (Operand(segment.operands, position) for position in range(segment.operand_count))
    return {operand.block for operand in operands if operand.written or not only_written}
