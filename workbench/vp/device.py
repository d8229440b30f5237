"""What the virtual processor asks of a backend. Times are nanoseconds on the clock of `time.perf_counter_ns`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from workbench.native.loader import Function
from workbench.native.structs import Struct
from workbench.vp.ir import DType, Operation, Program
from workbench.vp.layout import Segment, Variant


class DeviceError(Exception):
    """A device cannot do what was asked of it."""


class Built(NamedTuple):
    started: int
    finished: int
    from_cache: bool


class HostRates(NamedTuple):
    """On one core."""

    per_weight: float
    per_byte: float


class Rates(NamedTuple):
    launch: float
    per_weight: float
    per_byte: float
    transfer_latency: float
    per_uploaded_byte: float
    per_downloaded_byte: float


class ScalarFunction(NamedTuple):
    """An operation on scalars, as a compiled loop calls it.

    The part is `exact`; or `usual`, which has no branch, and is right for the arguments that pass `is_usual`.
    """

    name: str
    inputs: tuple[str, ...]
    part: str

    @property
    def symbol(self) -> str:
        return ".".join((self.part, self.name, *self.inputs))


class Host(Protocol):
    """The CPU. Its kernels run inside the net, so it only supplies their addresses."""

    description: str
    base_kernel: int

    @property
    def rates(self) -> HostRates: ...

    def define(self, name: str, inputs: tuple[DType, ...]) -> Operation:
        """Raises NotImplementedError for an operation or class that the table lacks."""

    def loop(self, operation: Operation) -> int:
        """The address of `loop(count, out, a, a_moves, b, b_moves, c, c_moves)`, for small arrays and scalars."""

    def fold(self, reduction: str, dtype: DType) -> int:
        """The address of a kernel that reduces one chunk of adjacent elements."""

    def compile_loop(self, text: str, functions: Sequence[ScalarFunction], deliver: Callable[[Function], None]) -> None:
        """Deliver the function `loop` of an LLVM text, at once or later from another thread. Keep it to call it."""

    def instructions(self, program: Program, types: list[DType]) -> Struct:
        """The program for the base kernel. `types` has the class of each of its values."""

    def specialise(self, program: Program, variant: Variant, deliver: Callable[[int, Built], None]) -> None:
        """Deliver the address of a kernel for this layout, at once or later from another thread."""


class Variety(NamedTuple):
    """What a device's kernel may be specialised to."""

    program: Program
    signature: int
    rank: int
    constants: tuple[bool, ...]  # which inputs are passed by value
    # Unless empty, this reduction is like a matrix product, and these inputs are the same in every plane of rank 3.
    shared_by_planes: tuple[bool, ...] = ()
    is_running: bool = False  # it stores every step of its reduction, from left to right, as cumsum does
    per_item: int = 1  # how many elements of a row each work item computes, where it reduces nothing


class Driver(NamedTuple):
    """The addresses that a `device_layout.Queue` has."""

    start: int = 0
    end: int = 0


class Device(Protocol):
    """An accelerator with its own memory and one queue that runs in order. Failures raise DeviceError."""

    name: str
    description: str
    is_gpu: bool
    rates: Rates
    driver: Driver

    def supports(self, program: Program) -> bool: ...

    def kernel(self, variety: Variety, wait: bool, on_built: Callable[[Built], None]) -> Any:
        """A kernel for `prepare`. Without `wait` it is None until a build in the background has ended."""

    def allocate(self, size: int) -> Any:
        """Memory that is freed when the last reference to it goes."""

    def handle_of(self, memory: Any) -> int:
        """What the blocks of a command's operands have for their `data`."""

    def prepare(self, kernel: Any, dims: Sequence[int]) -> Any:
        """A launch, which serves any number of commands. The driver is given its `address`."""

    def finish(self, launch: Any, segment: Segment) -> None:
        """Raise the error for a command's `status`; or, if the driver has no `end`, do that function's work."""

    def upload(self, memory: Any, data: np.ndarray[Any, Any]) -> None:
        """Block until done, without holding up the queue of kernels."""

    def download(self, memory: Any, data: np.ndarray[Any, Any]) -> None: ...

    def release_memory(self) -> None:
        """Give back what is pooled."""


_warned: set[str] = set()


def warn_once(message: str, topic: str | None = None) -> None:
    if (topic or message) not in _warned:
        _warned.add(topic or message)
        print(f"workbench: warning: {message}", file=sys.stderr, flush=True)
