"""A session's way of using the net: how many workers, which devices, and whether to trace."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from workbench.vp import net, settings, threads
from workbench.vp.device import Host
from workbench.vp.layout import CHUNK, MAX_THREADS
from workbench.vp.placement import Placer
from workbench.vp.trace import Trace

MAX_WORKERS = MAX_THREADS
# Run-ahead: the estimated time of the queued work, and the memory that only queued work still needs.
_TIME_AHEAD = 20_000_000
_BYTES_AHEAD = 64 << 20
# A kernel variant that has been given this much work is worth specialising.
_HOT_TIME = 1_000_000
# With fewer elements for each worker, arrays stay in its cache from one kernel to the next anyway.
_SHORTEST_PASS = 8 * CHUNK
_IDLE_POOL_BYTES = 32 << 20
# Lanes need the GIL for a moment at each segment, and would otherwise wait 5 ms for it.
_SWITCH_INTERVAL = 0.0002

_issuer = threading.RLock()
_active: list[Processor] = []


def core_count() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(count, MAX_WORKERS)


def current() -> Processor:
    return _active[-1]


class Processor:
    def __init__(self, host: Host, workers: int, placer: Placer, small: int) -> None:
        self.host = host
        self.workers = workers
        self.placer = placer
        self.small = small
        self.trace: Trace | None = None

    def setup(self) -> str:
        if self.small == net.NEVER:
            return "one core, sequentially"
        return f"{self.workers} worker{'s' * (self.workers != 1)}{', device forced' * self.placer.is_forced}"

    def record_in(self, trace: Trace | None) -> None:
        """While it is active."""
        self.trace = trace
        self._configure()

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Be the net's one issuer. Sessions on other threads wait their turn."""
        if _Fork.was_mid_run:
            raise RuntimeError(
                "this process was forked while another thread ran MATLAB code, so it cannot run any; "
                "fork between runs, or start processes with multiprocessing's 'spawn' method"
            )
        with _issuer:
            interval = sys.getswitchinterval()
            sys.setswitchinterval(_SWITCH_INTERVAL)
            _active.append(self)
            try:
                self._configure()
                yield
            finally:
                _active.pop()
                sys.setswitchinterval(interval)
                net.trim_pool(_IDLE_POOL_BYTES)
                for accelerator in self.placer.accelerators:
                    accelerator.free_spares()
                if _active:
                    _active[-1]._configure()

    def _configure(self) -> None:
        threads.set_worker_count(self.workers)
        settings.host, settings.placer, settings.small, settings.trace = self.host, self.placer, self.small, self.trace
        settings.compiles_loops = self.small != net.NEVER and not self.placer.is_forced
        state, net.known.habits = net.state, id(self.placer.habits)
        state.time_limit, state.orphan_limit, state.hot_time = _TIME_AHEAD * self.workers, _BYTES_AHEAD, _HOT_TIME
        state.offload_floor, state.tracing = self.placer.floor(), self.trace is not None
        state.small, state.is_quick, state.shortest_pass = self.small, False, _SHORTEST_PASS * self.workers
        if self.trace:
            self.trace.begin()
        net.on_wait = self.trace.add_wait if self.trace else None


class _Fork:
    """A child has none of the threads, so it must inherit no segment that one of them has begun."""

    was_mid_run = False
    _settled_by: int | None = None

    @classmethod
    def before(cls) -> None:
        # Another thread's run may never end, and the child may not want the engine at all.
        if _issuer.acquire(blocking=False):
            cls._settled_by = threading.get_ident()
            net.drain_regardless("fork")
            threads.stop()
            net.state.is_quick = False

    @classmethod
    def after(cls, is_child: bool) -> None:
        if cls._settled_by == threading.get_ident():
            cls._settled_by = None
            _issuer.release()
        elif is_child:
            cls.was_mid_run = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_Fork.before, after_in_parent=lambda: _Fork.after(False), after_in_child=lambda: _Fork.after(True)
    )
