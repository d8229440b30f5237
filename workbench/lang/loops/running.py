"""Compiling a loop for a frame, and running the result."""

from __future__ import annotations

import contextlib
import ctypes
import math
import time
from typing import TYPE_CHECKING, Any

from workbench.lang import syntax
from workbench.lang.frames import Frame
from workbench.lang.functions import RECURSION_LIMIT
from workbench.lang.loops import independence
from workbench.lang.loops.batches import WORTH_SPREADING, Batches
from workbench.lang.loops.bindings import Role, Sightings, variables_in
from workbench.lang.loops.calls import DEEPEST_CALL
from workbench.lang.loops.code import CALL, DEPTH, EXIT, JOB, Unsupported
from workbench.lang.loops.grids import TOO_LARGE
from workbench.lang.loops.independence import Sharing
from workbench.lang.loops.marshalling import Marshal, Misfit
from workbench.lang.loops.memory import DATA
from workbench.lang.loops.repetition import COUNT, GO_ON, HAND_BACK, START, STEP, STOP, TAKEN
from workbench.lang.loops.routines import Routines
from workbench.lang.loops.site import ENDED, MOST_LOSS
from workbench.lang.loops.state import State, new_memory
from workbench.lang.loops.statements import AT_OWN_TEST, FINISHED, Progress
from workbench.lang.loops.tuning import Tuner
from workbench.lang.ranges import Steps
from workbench.native.loader import Function
from workbench.vp import net, settings, threads
from workbench.vp.device import warn_once
from workbench.vp.layout import NONE, WORKERS

if TYPE_CHECKING:
    from workbench.lang.units import Unit

_Entry = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
_Caller = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
# The largest tank, in time saved.
_TANK = 50_000_000
_PROBED_SHARE = 64
_CLEAR_LEAD = 1.25
OUR_FAULT = "a fault in Workbench"


def compile_loop(
    unit: Unit,
    loop: syntax.For | syntax.While,
    numbers: dict[syntax.Statement, int],
    frame: Frame,
    steps: Steps | None,
    sightings: Sightings,
) -> tuple[NativeLoop | None, dict[int, str]]:
    """The loop, whose code arrives later; and by line, what it leaves to the Python tier."""
    compiler, workers = Routines(unit, frame, numbers, sightings), net.crews[WORKERS].count
    may_spread = steps is not None and steps.is_whole and independence.may_be_independent(loop)
    fills_cores = may_spread and steps is not None and steps.count >= 2 * workers
    try:
        if not compiler.compile(loop, steps):
            return None, compiler.obstacles
    except Unsupported as cause:
        return None, {loop.line: str(cause)}
    except Exception as error:
        # Nothing has run, so a fault of the compiler's need not end the script.
        warn_once(f"the loop in line {loop.line} did not compile, so it is slower; please report this ({error!r})")
        return None, {loop.line: OUR_FAULT}
    finally:
        compiler.forget_values()
    sharing = _sharing(compiler, unit, loop) if may_spread and isinstance(loop, syntax.For) else None
    if workers > 1 and not (sharing and fills_cores):
        if compiler.suits_the_net or any(site.is_outpaced for site in compiler.inner_sites):
            return None, {loop.line: TOO_LARGE}
        if any(site.is_spread for site in compiler.inner_sites):
            return None, {loop.line: "a loop inside it, which is compiled and spread over the cores"}
    native = NativeLoop(compiler, unit.scope.interpreter, sharing)
    settings.host.compile_loop(compiler.code.text(), sorted(compiler.code.functions), native.deliver)
    return native, compiler.obstacles


def _sharing(compiler: Routines, unit: Unit, loop: syntax.For) -> Sharing | None:
    variables, library = variables_in(compiler.roots), unit.scope.interpreter.path.library
    # A called function that reads one of the loop's variables as a global does so out of the text's sight.
    seen = [home.name for root, home in compiler.homes.items() if compiler.roots[root].role is Role.ABSENT]
    is_hidden = loop.variable in seen or any(
        path[0] in seen and one.is_written_in_part for path, one in variables.items()
    )
    if compiler.randomness.is_used or compiler.calls_blas or compiler.call_backs or compiler.routines or is_hidden:
        return None
    ours = [
        name for (owner, name), found in compiler.functions.items() if owner is unit and found is library.find(name)
    ]
    return independence.sharing(loop, variables, compiler.carried, ours)


class NativeLoop:
    def __init__(self, compiler: Routines, interpreter: Any, sharing: Sharing | None) -> None:
        self.exits, self._own, self._buffers = compiler.exits, compiler.own_progress, compiler.buffers
        self._randomness, self._interpreter = compiler.randomness, interpreter
        self._state = State(
            compiler.code, self._buffers, _TANK, self._poll, *(rows[0] for rows in new_memory(compiler.code, 1))
        )
        self._call_backs, self._caller = compiler.call_backs, _Caller(self._call)
        self._state.words[CALL] = ctypes.cast(self._caller, ctypes.c_void_p).value or 0
        self._marshal = Marshal(compiler, self._state)
        buffers = {
            variable: [
                one for slot in variable.slots.values() if not slot.kind.is_fixed for one in (slot.buffer, slot.spare)
            ]
            for variable in variables_in(compiler.roots).values()
        }
        self._borrowing = [one for group in buffers.values() for one in group]
        self._batches: Batches | None = None
        if sharing and self._own:
            shared = [one for variable, group in buffers.items() if variable not in sharing.private for one in group]
            self._batches = Batches(compiler.code, self._buffers, sharing, self._own, shared, interpreter.debugger)
        if compiler.code.kernels and net.crews[WORKERS].count > 1:
            self._state.tuner = Tuner()
        self._iteration_work = math.nan if compiler.inner_sites else compiler.own_saving
        self.rival_time = math.inf
        """Of an iteration in the Python tier."""
        self._iteration_time, self._work = 0.0, math.nan
        self._interruption: BaseException | None = None
        self.inlined = {function.unit for function in compiler.inlined}
        self.entry: Any = None

    def deliver(self, code: Function) -> None:
        self._code, self.entry = code, _Entry(code.address)

    @property
    def may_have_waited(self) -> bool:
        return self._marshal.may_have_waited

    @property
    def is_outpaced(self) -> bool:
        """Whether segments that Python issued were clearly faster."""
        tuner = self._state.tuner
        return tuner is not None and tuner.pace * self._iteration_work > _CLEAR_LEAD * self.rival_time

    def is_spread(self, expected_work: float) -> bool:
        work = expected_work if math.isnan(self._work) else self._work
        return self._batches is not None and not self._batches.failures and work > WORTH_SPREADING

    def run(self, frame: Frame, steps: Steps | None) -> tuple[int | None, int] | None:
        """What `Site.visit` is to give, and roughly the nanoseconds saved; None where the frame does not fit."""
        state, began = self._state, time.perf_counter_ns()
        try:
            self._marshal.enter(frame)
            self._set_progress(steps)
            state.refuel()
            # The Python tier is to raise the error for too deep a recursion, with calls written in place counted.
            state.words[DEPTH] = RECURSION_LIMIT - len(self._interpreter.frames) - DEEPEST_CALL - 1
            if state.tuner:
                threads.start(WORKERS)
                state.words[JOB] = settings.trace.job_of_shared_statements() if settings.trace else NONE
                # Its own segments retire in order, behind any others.
                net.drain("a compiled loop")
            with self._random_stream():
                entered = time.perf_counter_ns()
                is_spread = self._execute()
                inside = time.perf_counter_ns() - entered
            if not is_spread:
                state.end_run()
            self._marshal.leave(frame, self._batches.holders() if is_spread and self._batches else {})
            number = state.words[EXIT]
            if number > AT_OWN_TEST:
                frame.loops = {one.number: self._steps(one, steps) for one in self.exits[number].loops}
        except Misfit:
            return None
        finally:
            saved = state.saved + (self._batches.release(self._borrowing) if self._batches else 0)
            state.release(self._borrowing)
            self._marshal.release()
        if self._interruption:
            interruption, self._interruption = self._interruption, None
            raise interruption
        position = ENDED if number == FINISHED else None if number == AT_OWN_TEST else self.exits[number].position
        return position, saved - (time.perf_counter_ns() - began - inside)

    def _execute(self) -> bool:
        """Whether batches ran the loop to its end."""
        state, batches, words = self._state, self._batches, self._state.words
        if batches is None or self._own is None:
            self.entry(*state.arguments)
            return False
        taken, count = (self._own.first_word + word for word in (TAKEN, COUNT))
        end, words[EXIT] = words[count], FINISHED
        if not self._iteration_time:
            words[count] = words[taken] + max((end - words[taken]) // _PROBED_SHARE, 1)
            self._run_in_order(taken)
            words[count] = end
        self._work = self._iteration_time * end
        if words[EXIT] == FINISHED and (batch_count := batches.plan(state, self._iteration_time)):
            began, remaining = time.perf_counter_ns(), end - words[taken]
            try:
                if batches.run(state, self._code.address, batch_count, self._iteration_time):
                    spent = (time.perf_counter_ns() - began) * min(batch_count, net.crews[WORKERS].count)
                    self._iteration_time = min(self._iteration_time, spent / remaining)
                    return True
            except KeyboardInterrupt as interruption:
                self._interruption = interruption
                return False
        if words[EXIT] == FINISHED:
            self._run_in_order(taken)
        return False

    def _run_in_order(self, taken: int) -> None:
        words = self._state.words
        first, began = words[taken], time.perf_counter_ns()
        self.entry(*self._state.arguments)
        if words[taken] > first:
            self._iteration_time = (time.perf_counter_ns() - began) / (words[taken] - first)

    def _set_progress(self, steps: Steps | None) -> None:
        if self._own and steps:
            first, words, reals = self._own.first_word, self._state.words, self._state.reals
            words[first + TAKEN], words[first + COUNT] = steps.taken - 1, steps.count
            reals[first + START], reals[first + STEP] = steps.start, steps.step
            if self._own.values and steps.values is not None:
                words[self._own.values.first_word + DATA] = steps.values.ctypes.data

    def _steps(self, progress: Progress, own: Steps | None) -> Steps:
        taken, count = (self._state.words[progress.first_word + word] for word in (TAKEN, COUNT))
        if progress is self._own and own is not None:
            return own.from_position(taken)
        if progress.values:
            return Steps.of_values(self._state.flat(progress.values)[:count].copy(), taken)
        start, step = (self._state.reals[progress.first_word + word] for word in (START, STEP))
        return Steps.of_range(start, step, count, taken)

    def _random_stream(self) -> contextlib.AbstractContextManager[None]:
        if not self._randomness.is_used:
            return contextlib.nullcontext()
        stream = self._interpreter.path.library.random_stream(self._interpreter)
        if stream.generator != self._randomness.generator:
            raise Misfit
        return self._randomness.lent(stream, self._state.words)

    def _call(self, number: int, record: int) -> bool:
        try:
            net.poll_stop()
            return self._call_backs[number](self._interpreter, record)
        except BaseException as interruption:
            self._interruption = interruption
            return False

    def _poll(self) -> int:
        try:
            net.poll_stop()
            net.tidy()
        except BaseException as interruption:
            self._interruption = interruption
            return STOP
        is_losing = self._state.saved < -MOST_LOSS or self.is_outpaced
        return HAND_BACK if self._interpreter.debugger.is_wanted or is_losing else GO_ON
