"""The memory that one run of a compiled loop works on, and its calls back to Python."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Callable, Sequence

import numpy as np

from workbench.lang.functions import RECURSION_LIMIT
from workbench.lang.loops.code import COPIED, FIRST_STACK_WORD, FLOOR, FUEL, POLL, RESERVE, STACK, TANK, Code
from workbench.lang.loops.grids import TIME_PER_ELEMENT
from workbench.lang.loops.memory import CAPACITY, DATA, Buffer
from workbench.lang.loops.tuning import TRIAL_TIME, Tuner
from workbench.lang.loops.variables import Slot, Variable
from workbench.native.objects import NumpyArray
from workbench.native.structs import CACHE_LINE, WORD
from workbench.vp.array import NDArray, Shape, check_fits
from workbench.vp.ir import DType

_Reserve = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
_Poll = ctypes.CFUNCTYPE(ctypes.c_int64)
# Fuel takes no account of an array's size. So the tank starts small, and grows while it lasts less than this.
_SMALLEST_TANK, _FASTEST_GROWTH, _POLLING_INTERVAL = 500_000, 16, 20_000_000


def new_memory(code: Code, count: int) -> tuple[NDArray, NDArray]:
    """The words and the small arrays of some states, a row for each. Rows share no cache line."""
    padding = 2 * CACHE_LINE // WORD
    words, small = (np.zeros((count, length + padding), np.int64) for length in (code.state_words, code.small_words))
    return words, small.view(np.uint8)


class State:
    """Fuel counts the time saved. Each time that the tank is empty, `poll` says whether to go on."""

    def __init__(
        self,
        code: Code,
        buffers: Sequence[Buffer],
        largest_tank: int,
        poll: Callable[[], int],
        array: NDArray,
        small: NDArray,
    ) -> None:
        self.array, self.small = array, small
        self.words, self.reals = self.array.data.cast("B").cast("q"), self.array.data.cast("B").cast("d")
        self.arguments = self.array.ctypes.data, self.small.ctypes.data
        self.memory: dict[tuple[int, DType], NDArray] = {}  # each flat array that it may point to, by address
        self._buffers, self._largest_tank, self._answer = buffers, largest_tank, poll
        self._tank, self._granted, self._filled_at = _SMALLEST_TANK, 0, 0
        self.has_new_memory = False  # since the last `release`
        self.tuner: Tuner | None = None
        self._callbacks = _Reserve(self._reserve), _Poll(self._poll)
        for word, callback in zip((RESERVE, POLL), self._callbacks, strict=True):
            self.words[word] = ctypes.cast(callback, ctypes.c_void_p).value or 0
        self._stack = np.zeros(code.stack_words * (RECURSION_LIMIT + 1), np.int64)
        self.words[STACK] = self._stack.ctypes.data
        self._lasting = [buffer for buffer in buffers if buffer.first_word < FIRST_STACK_WORD]
        for address, word in code.addresses.items():
            self.words[word] = address

    def _tune(self, now: int, work: int) -> None:
        if self.tuner:
            self.tuner.observe(now - self._filled_at, work)
            self.words[FLOOR] = self.tuner.floor

    def end_run(self) -> None:
        self._tune(time.perf_counter_ns(), self._tank - self.words[FUEL])

    def refuel(self) -> None:
        self.words[COPIED] = 0
        if self.tuner and self.tuner.is_trying:
            self._tank = _SMALLEST_TANK
        self.words[FUEL], self._granted, self._filled_at = self._tank, self._tank, time.perf_counter_ns()

    @property
    def saved(self) -> int:
        return self._granted - self.words[FUEL] - int(max(self.words[COPIED], 0) * TIME_PER_ELEMENT)

    def slot_of(self, variable: Variable) -> Slot | None:
        tag = self.words[variable.tag_word]
        return list(variable.slots.values())[tag - 1] if tag else None

    def fixed(self, slot: Slot) -> NDArray:
        dtype, shape = slot.kind
        memory, offset = (self.array, 8 * slot.offset) if shape == (1, 1) else (self.small, slot.offset)
        return np.ndarray(shape, dtype, memory.data, offset, order="F")  # type: ignore[arg-type]

    def shape_in(self, slot: Slot) -> Shape:
        return tuple(self.words[slot.first_dim + axis] if n is None else n for axis, n in enumerate(slot.kind.pattern))

    def set_shape(self, slot: Slot, shape: Shape) -> None:
        for axis in range(len(slot.kind.pattern)):
            self.words[slot.first_dim + axis] = shape[axis] if axis < len(shape) else 1

    def flat(self, buffer: Buffer) -> NDArray:
        return self.memory[self.words[buffer.first_word + DATA], buffer.dtype]

    def point(self, buffer: Buffer, flat: NDArray, may_write: bool) -> int:
        address = self.words[buffer.first_word + DATA] = self._hold(flat)
        self.words[buffer.first_word + CAPACITY] = flat.size * may_write
        return address

    def _hold(self, flat: NDArray) -> int:
        """An array and a view of its start have the same address."""
        address, self.has_new_memory = NumpyArray(id(flat)).data, True
        if self.memory.setdefault((address, flat.dtype), flat).size < flat.size:
            self.memory[address, flat.dtype] = flat
        return address

    def release(self, borrowing: Sequence[Buffer]) -> None:
        """Let go of the variables' memory. Scratch space stays for the next run."""
        words, self.has_new_memory = self.words, False
        for buffer in borrowing:
            words[buffer.first_word + DATA] = words[buffer.first_word + CAPACITY] = 0
        if self.memory:
            self._stack.fill(0)
            kept = (one for one in self._lasting if words[one.first_word + CAPACITY])
            self.memory = {(words[one.first_word + DATA], one.dtype): self.flat(one) for one in kept}

    def _reserve(self, number: int, capacity: int) -> int:
        try:
            check_fits(capacity, self._buffers[number].dtype)
            return self._hold(np.empty(capacity, self._buffers[number].dtype))
        except MemoryError:
            return 0

    def _poll(self) -> int:
        now = time.perf_counter_ns()
        self._tune(now, self._tank)
        interval = TRIAL_TIME if self.tuner and self.tuner.is_trying else _POLLING_INTERVAL
        wanted = self._tank * min(interval / max(now - self._filled_at, 1), _FASTEST_GROWTH)
        self.words[TANK] = self._tank = max(min(int(wanted), self._largest_tank), _SMALLEST_TANK)
        answer = self._answer()
        self._granted, self._filled_at = self._granted + self._tank, now
        return answer
