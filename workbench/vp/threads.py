"""The net's threads: workers, which stay in native code; lanes, for segments that need Python; devices' watchers."""

from __future__ import annotations

import atexit
import os
import signal
import threading
import time
from collections.abc import Callable

from workbench.vp import net
from workbench.vp.layout import DEVICE_LANE, LIBRARY_LANE, WORKERS, Crew, Segment

# One can upload while the other enqueues or downloads.
_DEVICE_LANES = 2

failures: list[BaseException] = []
"""Why values could not be computed. A block's `failure` is a position here, counted from 1."""

_running: dict[int, list[threading.Thread]] = {WORKERS: [], LIBRARY_LANE: [], DEVICE_LANE: []}
_watchers: list[tuple[Crew, threading.Thread]] = []
is_exiting = threading.Event()
_exit_guards: list[threading.Lock] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_exit_guards.clear)


def set_worker_count(count: int) -> None:
    """`count` includes the main thread, which works whenever it would wait."""
    if count != net.crews[WORKERS].count:
        net.drain("change of workers")
        stop()
        for number in range(count):
            net.thread_record(WORKERS, number)
        net.crews[WORKERS].count = count


def start(crew: int) -> None:
    """Make sure that a crew's threads run. They start on first need, so a scalar script has none."""
    if _running[crew] or (is_exiting.is_set() and threading.current_thread().daemon):
        return
    workers = net.crews[WORKERS].count
    if crew == WORKERS:
        for number in range(1, workers):
            _running[crew].append(_spawn(f"worker {number}", net.work, number))
        return
    count = workers if crew == LIBRARY_LANE else _DEVICE_LANES
    for number in range(count):
        net.thread_record(crew, number)
    net.crews[crew].count = count
    for number in range(count):
        _running[crew].append(_spawn(f"lane {crew}.{number}", _serve, crew, number))


def start_watcher(crew: Crew, name: str, function: Callable[[], None]) -> None:
    if not (is_exiting.is_set() and threading.current_thread().daemon):
        crew.count = 1
        _watchers.append((crew, _spawn(name, function)))


def stop() -> None:
    """Each thread first ends what it has begun. Watchers go last, and wait for all that their devices were given."""
    for crew, running in _running.items():
        _stop(net.crews[crew], running)
        running.clear()
    while _watchers:
        watchers, thread = _watchers[-1]
        _stop(watchers, [thread])
        watchers.count = 0
        _watchers.pop()


def _stop(crew: Crew, running: list[threading.Thread]) -> None:
    crew.stopping[0] = 1
    for thread in running:
        while thread.is_alive():
            net.wake_some(crew.address, crew.count)
            thread.join(0.005)
    crew.stopping[0] = 0


def exit_guard() -> threading.Lock:
    """For a daemon thread to hold while it is in a driver, having first looked at `is_exiting`.

    Python ends such a thread by unwinding its stack, and C++ on that stack then aborts the process.
    """
    _exit_guards.append(guard := threading.Lock())
    return guard


def record_failure(segment: int, error: BaseException) -> None:
    failures.append(error.with_traceback(None))
    net.state.failures = len(failures)
    net.fail(segment, len(failures))


def _spawn(name: str, function: Callable[..., object], *arguments: int) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, name=name, daemon=True)
    thread.start()
    return thread


def _serve(crew: int, number: int) -> None:
    crew_address, thread = net.crews[crew].address, net.thread_record(crew, number).address
    while segment := net.next_task(crew_address, number):
        run_task(segment, thread)


def run_task(segment: int, thread: int) -> None:
    """Call the payload of a segment that this thread holds, and finish it."""
    started = time.perf_counter_ns()
    try:
        if not net.inherit_failure(segment):
            net.object_at(Segment(segment).payload)()
    except Exception as error:
        record_failure(segment, error)
    finally:
        net.finish_task(segment, thread, started, time.perf_counter_ns())


@atexit.register
def _stop_for_exit() -> None:
    """OpenBLAS hangs as it is unloaded if a call is still running, so that must end first, however long it takes."""
    is_exiting.set()
    try:
        stop()
        for guard in _exit_guards:
            with guard:
                pass
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
