"""When a loop is compiled, and whether its native code is worth entering."""

from __future__ import annotations

import functools
import time
from typing import TYPE_CHECKING

from workbench.lang import syntax
from workbench.lang.frames import Frame
from workbench.lang.ranges import Steps
from workbench.vp import net, settings
from workbench.vp.layout import WORKERS

if TYPE_CHECKING:
    from workbench.lang.loops.bindings import Sightings
    from workbench.lang.loops.running import NativeLoop
    from workbench.lang.units import Unit

ENDED = -1
"""What `visit` gives once the loop has run to its end."""

HOT_TIME = 4_000_000
"""A loop that has taken this many nanoseconds is worth the few milliseconds that writing its code takes."""
FIRST_VISIT = 4
_LONGEST_INTERVAL = 64
_NEVER = 1 << 29
_MOST_ATTEMPTS = 5
# Native code that has lost this much time by coming and going is given up. Gains make up for losses only so far.
MOST_LOSS, _MOST_CREDIT = 2_000_000, 5_000_000
_RESUMING_TIME = 10_000
# Before another attempt, the loop must run for this multiple of the time that the last one has wasted.
_REPAYMENT = 2
# By then its visits are many iterations apart, so longer gaps count.
_RETRY_HASTE = 16
_TYPICAL_GAIN = 10
# A loop that keeps the cores busy with segments this long will hardly gain, so its time counts for less.
# With few cores it takes more work than that, since the main thread's time to issue them is lost to the work.
_LONG_SEGMENT, _LEAST_LONG_WORK, _BUSY_DISCOUNT = 20_000, 100_000, 16


class Site:
    """One loop of the source. Each iteration counts `heat` down, and below zero it calls `visit`."""

    __slots__ = ("__dict__", "heat")

    def __init__(self, unit: Unit, loop: syntax.For | syntax.While, numbers: dict[syntax.Statement, int]) -> None:
        self.heat = FIRST_VISIT
        self.obstacles: dict[int, str] = {}  # by line, what the native code leaves to the Python tier
        self._unit, self.loop, self._numbers = unit, loop, numbers
        self._native: NativeLoop | None = None
        self._sightings: Sightings | None = None
        self._form: object = None
        self._has_just_lost = self.is_outpaced = False
        self._mark, self._iterations = 0.0, 0  # since the variables were first looked at
        self._segments = self._booked = 0  # the net's counts at the last visit
        self._python_time = 0.0  # roughly, of the whole loop
        self._interval, self._spent, self._last_visit, self._attempts, self._credit = 1, 0, 0, 0, 0

    @functools.cached_property
    def lines(self) -> range:
        return range(self.loop.line, max(node.line for node in syntax.walk(self.loop)) + 1)

    def visit(self, frame: Frame, steps: Steps | None) -> int | None:
        """At the start of an iteration. None to go on with it; else ENDED, or the position to resume at."""
        if self._native is not None and self._native.entry is not None:
            return self._run(self._native, frame, steps)
        self._iterations += self._interval // 2 + 1 if self._interval < _LONGEST_INTERVAL else self._interval
        self.heat, self._interval = self._interval, min(2 * self._interval, _LONGEST_INTERVAL)
        if not settings.compiles_loops or self._attempts == _MOST_ATTEMPTS or _form_of(steps) == "other":
            self.heat = _NEVER if settings.compiles_loops else 1 << 12
        elif self._native is None:
            self._warm(frame, steps)
        return None

    def _warm(self, frame: Frame, steps: Steps | None) -> None:
        now = time.perf_counter_ns()
        # A long gap is more likely time spent outside the loop.
        gap = now - self._last_visit if self._last_visit else 0
        counted = min(gap, HOT_TIME // 4 * (_RETRY_HASTE if self._attempts else 1))
        self._spent += counted // (_BUSY_DISCOUNT if self._has_kept_cores_busy(gap) else 1)
        if steps and self._last_visit:
            self._python_time = min(now - self._last_visit, HOT_TIME) / (self._interval / 2 + 1) * steps.count
        self._last_visit = now
        if self._sightings is None and self._spent >= HOT_TIME // 2:
            from workbench.lang.loops.bindings import sightings_in

            self._sightings = sightings_in(frame)
            self._last_visit = time.perf_counter_ns()
            self._mark, self._iterations = _time_with_queue(), 0
        elif self._spent >= HOT_TIME << 2 * self._attempts:
            self._attempts += 1
            rival_time = (_time_with_queue() - self._mark) / self._iterations
            self._compile(frame, steps)
            if self._native:
                self._native.rival_time = rival_time
            self._spent -= _REPAYMENT * (time.perf_counter_ns() - now)

    def _has_kept_cores_busy(self, gap: int) -> bool:
        segments, booked = net.state.next_id, net.state.booked_time[0]
        count, work, workers = segments - self._segments, booked - self._booked, net.crews[WORKERS].count
        self._segments, self._booked = segments, booked
        return count > 0 and work > max(count * max(_LONG_SEGMENT * workers, _LEAST_LONG_WORK), gap * workers / 4)

    def _compile(self, frame: Frame, steps: Steps | None) -> None:
        from workbench.lang.loops.running import compile_loop

        assert self._sightings is not None
        earlier = self.obstacles
        native, self.obstacles = compile_loop(self._unit, self.loop, self._numbers, frame, steps, self._sightings)
        if not native and self.obstacles == earlier:
            self._attempts = _MOST_ATTEMPTS
        if native:
            self._native, self._form, self._credit, self.heat = native, _form_of(steps), 0, 0

    @property
    def is_spread(self) -> bool:
        """Whether its iterations run side by side, or will. A loop around it had then better not take it in."""
        native = self._native
        return native is not None and native.is_spread(self._python_time / _TYPICAL_GAIN)

    def _run(self, native: NativeLoop, frame: Frame, steps: Steps | None) -> int | None:
        if not self._unit.scope.interpreter.debugger.allows_native(self._unit, frame, self.loop, native.inlined):
            self.heat = _LONGEST_INTERVAL
            return None
        self.heat, began = 0, settings.trace.clock() if settings.trace else 0
        try:
            outcome = native.run(frame, steps) if _form_of(steps) == self._form and settings.compiles_loops else None
        finally:
            if settings.trace:
                settings.trace.add_compiled_loop(settings.trace.clock() - began)
        position, saved = outcome or (None, -MOST_LOSS // 8)
        gain = saved - _RESUMING_TIME * (position != ENDED)
        # A long loss may only be a wait for an array; or, if it comes alone, for the system.
        counted = gain if self._has_just_lost and not native.may_have_waited else max(gain, -MOST_LOSS // 8)
        self._credit, self._has_just_lost = min(self._credit + counted, _MOST_CREDIT), gain < 0
        if native.is_outpaced:
            self._native, self._attempts, self.is_outpaced = None, _MOST_ATTEMPTS, True
        elif self._credit < -MOST_LOSS:
            self._native, self._last_visit, self._has_just_lost = None, 0, False
            self._spent += _REPAYMENT * self._credit
        return position


def _time_with_queue() -> float:
    """When the work issued so far should be done."""
    return time.perf_counter_ns() + max(net.queued_time(), 0) / net.crews[WORKERS].count


def _form_of(steps: Steps | None) -> str:
    if steps is None or steps.values is not None:
        return "while" if steps is None else "values"
    return "whole" if steps.is_whole else "fractional" if steps.step else "other"
