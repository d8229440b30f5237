"""What lanes and the devices' watchers do. Each returns to Python with a segment that needs it."""

from __future__ import annotations

from workbench.native.intrinsics import address_of, atomic_load, call, fetch_add, now
from workbench.native.jit import native, python_builtin, python_builtin_without_gil
from workbench.vp.core.queues import FOREVER, backlog, pop, push, sleep
from workbench.vp.core.running import NEVER, count_down, execute, find_work, finish, inherit_failure, log_span
from workbench.vp.device_layout import Habit, Queue, RunRecord
from workbench.vp.layout import CALL, COMMAND, NONE, Crew, Report, Segment, Thread


@native
def start_command(segment: Segment, own_crew: int) -> int:
    """The caller holds it, and this lets go. The result is the next for `own_crew` to go on with, or 0."""
    queue, report = Queue(segment.queue), Report(segment.report)
    report.started = report.finished = now()
    segment.is_started, segment.status = not inherit_failure(segment), 0
    if segment.is_started and queue.start:
        segment.status = call(queue.start, (Habit(segment.habit).launch, segment.address))
    push(Crew(queue.watchers), segment, 1)
    following = count_down(segment.on_enqueued, own_crew)
    fetch_add(segment.holds, -1)
    return following


@python_builtin_without_gil
def next_task(crew: Crew, number: int) -> int:
    """The next segment that needs Python on this lane, or 0 when the lane is to stop."""
    thread = Thread(crew.threads, number)
    while not atomic_load(crew.stopping):
        address = pop(crew)
        if not address:
            sleep(crew, thread, FOREVER, address_of(crew.stopping))
        while address:
            segment = Segment(address)
            if segment.kind == CALL:
                address = execute(segment, thread, NEVER)
            elif segment.kind == COMMAND:
                address = start_command(segment, segment.crew)
            else:
                return address
    return 0


@python_builtin
def finish_task(segment: Segment, thread: Thread, started: int, finished: int) -> None:
    report = Report(segment.report)
    report.started, report.worker = started, thread.number
    log_span(thread, segment, started, finished, 1)
    finish(segment, finished, NONE)
    fetch_add(segment.holds, -1)


@python_builtin
def finish_command(segment: Segment) -> None:
    queue, report, habit = Queue(segment.queue), Report(segment.report), Habit(segment.habit)
    time, runs = report.finished - report.started, RunRecord(habit.runs)
    # A kernel that was started behind one that then failed has read garbage.
    if not inherit_failure(segment) and not queue.is_lost:
        ratio = time / habit.modelled
        runs.correction, runs.is_known = 0.5 * (runs.correction + ratio) if runs.is_known else ratio, 1
    fetch_add(report.busy, time)
    fetch_add(queue.completed_time, report.estimate)
    fetch_add(queue.completed, 1)
    finish(segment, report.finished, NONE)
    fetch_add(segment.holds, -1)


@python_builtin_without_gil
def watch(queue: Queue) -> int:
    """Finish commands until one has failed or must be waited for in Python. 0 once all is done and it is to stop."""
    crew = Crew(queue.watchers)
    while not atomic_load(crew.stopping) or backlog(crew):
        address = pop(crew) or find_work(crew, Thread(crew.threads, 0), crew.stopping, FOREVER)
        if address:
            segment = Segment(address)
            if segment.is_started:
                if queue.end and not segment.status:
                    segment.status = call(queue.end, (Habit(segment.habit).launch, address))
                if segment.status or not queue.end:
                    return address
            finish_command(segment)
    return 0
