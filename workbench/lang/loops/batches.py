"""Runs batches of independent iterations as segments, each on a state of its own.

A side exit or a stop in any batch undoes them all, and the loop then runs in order. So nothing shows out of order.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from workbench.lang.loops.code import EXIT, JOB, POLL, RESERVE, Code
from workbench.lang.loops.independence import Sharing
from workbench.lang.loops.memory import BUFFER_WORDS, CAPACITY, DATA, Buffer
from workbench.lang.loops.repetition import COUNT, GO_ON, STOP, TAKEN
from workbench.lang.loops.state import State, new_memory
from workbench.lang.loops.statements import FINISHED, Progress
from workbench.lang.loops.variables import Slot, Variable
from workbench.vp import net, tasks
from workbench.vp.array import NDArray
from workbench.vp.layout import WORKERS

if TYPE_CHECKING:
    from workbench.lang.debugging import Debugger

WORTH_SPREADING = 200_000
"""Nanoseconds of work."""
_BATCH_COST, _COPY_TIME_PER_BYTE = 4_000, 0.15
# Beyond one batch for each worker, more only even out the load.
_SHORTEST_EXTRA_BATCH, _MOST_PER_WORKER = 150_000, 16
_TAPERED_PER_WORKER = 4
_MOST_FAILURES, _MOST_KEPT_BYTES = 2, 64 << 20
# Batches ask seldom whether to go on, since each must take the GIL to ask.
_TANK = 1_000_000_000
# A signalling NaN that no operation gives.
_UNWRITTEN = 0x7FF4_5EED_BA7C_4ED5


class Batches:
    """Their states are rows of one array, so that they are all set up at once."""

    def __init__(
        self,
        code: Code,
        buffers: Sequence[Buffer],
        sharing: Sharing,
        progress: Progress,
        shared: Sequence[Buffer],
        debugger: Debugger,
    ) -> None:
        """`shared` are those of the loop's buffers that every batch sees."""
        self._code, self._buffers, self._shared = code, buffers, shared
        self._sharing, self._first, self._debugger = sharing, progress.first_word, debugger
        self._private_tags = np.array([variable.tag_word for variable in sharing.private], np.intp)
        self._make_states(0)
        self._is_inherited = np.ones(self._words.shape[1], bool)
        self._is_inherited[[RESERVE, POLL, JOB]] = False
        for buffer in set(buffers).difference(shared):
            self._is_inherited[buffer.first_word : buffer.first_word + BUFFER_WORDS] = False
        self._is_stopping = False
        self.running: list[State] = []
        self.failures = 0

    def _make_states(self, count: int) -> None:
        self._words, self._small = new_memory(self._code, count)
        self._states: list[State] = []  # of the rows that have been used

    def plan(self, main: State, iteration_time: float) -> int:
        """How many batches the iterations that remain should make; 0 to run them in order."""
        remaining, workers = main.words[self._first + COUNT] - main.words[self._first + TAKEN], net.crews[WORKERS].count
        work = remaining * iteration_time
        if work < WORTH_SPREADING or min(workers, remaining) < 2 or self.failures >= _MOST_FAILURES:
            return 0
        sliced, overwritten = (_slots(main, group) for group in (self._sharing.sliced, self._sharing.overwritten))
        if sliced is None or overwritten is None or work < 4 * _copy_time(main, sliced + overwritten):
            return 0
        affordable = int(math.sqrt(work / (_BATCH_COST + 4 * _copy_time(main, overwritten))))
        useful = workers * min(max(int(work / workers / _SHORTEST_EXTRA_BATCH), 1), _MOST_PER_WORKER)
        return count if (count := min(affordable, useful, remaining)) > 1 else 0

    def run(self, main: State, address: int, count: int, iteration_time: float) -> bool:
        """False where nothing has changed."""
        sliced, overwritten = (_slots(main, group) or [] for group in (self._sharing.sliced, self._sharing.overwritten))
        arrays = [_owned(main, slot) for slot in sliced]
        backups = [array.copy() for array in arrays]
        tasks.rouse_workers()
        words = self._prepare(main, count)
        parts = [_blank_parts(main, slot, words) for slot in overwritten]
        first, end = main.words[self._first + TAKEN], main.words[self._first + COUNT]
        bounds = _bounds(first, end, count)
        words[:, self._first + TAKEN], words[:, self._first + COUNT] = bounds[:-1], bounds[1:]
        self._is_stopping, has_ended = False, False
        try:
            arguments = np.array([state.arguments for state in self.running])
            tasks.start_each("iterations", address, arguments, (end - first) * iteration_time / count)
            net.drain("iterations")
            has_ended = not self._has_failed()
        finally:
            if not has_ended:
                self._is_stopping, self.failures = True, self.failures + 1
                net.drain_regardless("iterations")
                for array, backup in zip(arrays, backups, strict=True):
                    array[...] = backup
        for slot, rows in zip(overwritten if has_ended else (), parts, strict=False):
            bits = _owned(main, slot).view(np.int64)
            for part, is_written in zip(rows, rows != _UNWRITTEN, strict=True):
                np.copyto(bits, part, where=is_written)
        return has_ended

    def holders(self) -> dict[Variable, State]:
        """For each private variable, the last batch that assigned it."""
        found = (
            (one, next((state for state in reversed(self.running) if state.words[one.tag_word]), None))
            for one in self._sharing.private
        )
        return {one: state for one, state in found if state}

    def release(self, borrowing: Sequence[Buffer]) -> int:
        """After a run: give the time saved. Private variables keep their buffers, unless those are too large."""
        saved, grown = sum([one.saved for one in self.running]), [one for one in self.running if one.has_new_memory]
        for state in grown:
            state.release(self._shared)
        if grown and sum([flat.nbytes for one in self._states for flat in one.memory.values()]) > _MOST_KEPT_BYTES:
            for state in self._states:
                state.release(borrowing)
        self.running = []
        return saved

    def _prepare(self, main: State, count: int) -> NDArray:
        """Gives the words of the batches."""
        if count > len(self._words):
            self._make_states(2 * count)
        for row in range(len(self._states), count):
            self._states.append(State(self._code, self._buffers, _TANK, self._poll, self._words[row], self._small[row]))
        self.running, words = self._states[:count], self._words[:count]
        np.copyto(words, main.array, where=self._is_inherited)
        self._small[:count], words[:, self._private_tags], words[:, EXIT] = main.small, 0, FINISHED
        for state in self.running:
            state.refuel()
        return words

    def _has_failed(self) -> bool:
        return bool((self._words[: len(self.running), EXIT] != FINISHED).any())

    def _poll(self) -> int:
        return (
            STOP if self._is_stopping or self._has_failed() or net.stop_requests or self._debugger.is_wanted else GO_ON
        )


def _bounds(first: int, end: int, count: int) -> list[int]:
    """Where each worker has several batches they shorten steadily, so that all finish at nearly the same time."""
    power, spare = 2 if count >= _TAPERED_PER_WORKER * net.crews[WORKERS].count else 1, end - first - count
    return [end - left - spare * left**power // count**power for left in range(count, -1, -1)]


def _blank_parts(main: State, slot: Slot, words: NDArray) -> NDArray:
    """Give each batch a row of its own to write a variable's elements in. The caller must keep the rows."""
    rows, first = np.full((len(words), math.prod(main.shape_in(slot))), _UNWRITTEN), slot.buffer.first_word
    words[:, first + DATA] = tasks.address_of(rows) + rows.strides[0] * np.arange(len(words))
    words[:, first + CAPACITY] = rows.shape[1]
    return rows


def _slots(state: State, variables: Sequence[Variable]) -> list[Slot] | None:
    slots = [slot for variable in variables if (slot := state.slot_of(variable)) and not slot.kind.is_fixed]
    return slots if len(slots) == len(variables) else None


def _copy_time(state: State, slots: Sequence[Slot]) -> float:
    return sum(math.prod(state.shape_in(slot)) * slot.kind.dtype.itemsize for slot in slots) * _COPY_TIME_PER_BYTE


def _owned(state: State, slot: Slot) -> NDArray:
    """Its elements, in memory that may be written."""
    size = math.prod(state.shape_in(slot))
    if state.words[slot.buffer.first_word + CAPACITY] < size:
        state.point(slot.buffer, state.flat(slot.buffer)[:size].copy(), True)
    return state.flat(slot.buffer)[:size]
