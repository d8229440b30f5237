"""One OpenCL device: it builds, allocates, copies and launches."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.tools

from workbench.backends import lowering, primitives
from workbench.backends.opencl import kernels, platforms
from workbench.backends.opencl.driver.layout import Launch
from workbench.backends.opencl.launcher import Launcher
from workbench.backends.opencl.transfers import Transfers
from workbench.native import cache, loader
from workbench.vp import threads
from workbench.vp.device import Built, DeviceError, Rates, Variety
from workbench.vp.ir import Program
from workbench.vp.layout import MAP, Segment

_BUILD_OPTIONS = ["-cl-fp32-correctly-rounded-divide-sqrt"]
_PROBE_ELEMENTS, _LAUNCHES_IN_A_ROW = 1 << 23, 16


class _Kernel(NamedTuple):
    function: Any
    variety: Variety


def _translated(error: Exception) -> DeviceError:
    return DeviceError(str(error).strip().partition("\n")[0])


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        raise _translated(error) from None


class OpenCLDevice:
    def __init__(self, name: str, device: Any) -> None:
        """Raises DeviceError for one that cannot give the CPU's answers, or cannot build a kernel."""
        self.name = name
        self.description = f"{device.name.strip()} ({device.platform.name.strip()})"
        self.is_gpu = platforms.is_gpu(device)
        self.has_double = bool(device.double_fp_config)
        self._device, self._largest_buffer = device, device.max_mem_alloc_size
        self._process = os.getpid()
        self._identity = cache.digest(self.description, device.driver_version, device.version)
        self._kernels: dict[Variety, _Kernel | DeviceError | None] = {}
        self._supported: dict[Program, bool] = {}
        self._wanted: queue.SimpleQueue[tuple[Variety, Callable[[Built], None]]] | None = None
        needed = cl.device_fp_config.DENORM | cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        if device.single_fp_config & needed != needed or not device.endian_little:
            raise DeviceError("its arithmetic is not exact enough to give the CPU's answers")
        with _translated_errors():
            self._context = platforms.context_of(device)
            self._queue = cl.CommandQueue(self._context, properties=cl.command_queue_properties.PROFILING_ENABLE)
            self._uploads, self._downloads = (Transfers(self._context, self.is_gpu, way) for way in (True, False))
            # This allocator makes the driver find the memory now, so that running out is known before a launch.
            self._pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(cl.CommandQueue(self._context)))
        self._launcher = Launcher(self._queue)
        self.driver = self._launcher.driver
        self.rates = self._known_rates()

    def supports(self, program: Program) -> bool:
        if program not in self._supported:
            lowered = lowering.lower(program)
            results = [*primitives.parts(lowered.element), *(t for v in lowered.inputs for t in primitives.parts(v))]
            dtypes = {term.dtype for term in primitives.schedule(results)} | {lowered.output_type}
            self._supported[program] = self.has_double or primitives.F64 not in dtypes
        return self._supported[program]

    def kernel(self, variety: Variety, wait: bool, on_built: Callable[[Built], None]) -> _Kernel | None:
        self._check_process()
        if self._kernels.get(variety) is None and wait:
            self._build(variety, on_built)
        elif variety not in self._kernels:
            self._kernels[variety] = None
            if self._wanted is None:
                self._wanted = queue.SimpleQueue()
                threading.Thread(target=self._build_wanted, name=f"{self.name} builds", daemon=True).start()
            self._wanted.put((variety, on_built))
        found = self._kernels[variety]
        if isinstance(found, DeviceError):
            raise DeviceError(*found.args)
        return found

    def allocate(self, size: int) -> Any:
        if size > self._largest_buffer:
            raise DeviceError(f"it cannot hold {size / 2**20:.0f} MiB in one piece")
        try:
            return self._pool.allocate(size)
        except cl.Error as error:
            raise _translated(error) from None

    @property
    def memory_in_use(self) -> int:
        return int(self._pool.active_bytes)

    def release_memory(self) -> None:
        self._pool.free_held()

    def handle_of(self, memory: Any) -> int:
        return int(memory.int_ptr)

    def prepare(self, kernel: _Kernel, dims: Sequence[int]) -> Launch:
        return self._launcher.prepare(kernel.function, kernels.item_count(kernel.variety, dims))

    def finish(self, launch: Launch, segment: Segment) -> None:
        self._launcher.finish(launch, segment)

    def upload(self, memory: Any, data: np.ndarray[Any, Any]) -> None:
        with _translated_errors():
            self._uploads.copy(memory, data)

    def download(self, memory: Any, data: np.ndarray[Any, Any]) -> None:
        self._check_process()
        with _translated_errors():
            self._downloads.copy(memory, data)

    def _check_process(self) -> None:
        # The driver would wait for ever for threads that the child lacks.
        if os.getpid() != self._process:
            raise DeviceError("a forked process cannot use its parent's device")

    def _build_wanted(self) -> None:
        assert self._wanted is not None
        building = threads.exit_guard()
        while wanted := self._wanted.get():
            with building:
                if threads.is_exiting.is_set():
                    return
                self._build(*wanted)

    def _build(self, variety: Variety, on_built: Callable[[Built], None]) -> None:
        started = time.perf_counter_ns()
        try:
            function, from_cache = self._compile(kernels.render(variety))
        except DeviceError as error:
            self._kernels[variety] = DeviceError(f"a kernel did not build: {error}")
            return
        self._kernels[variety] = _Kernel(function, variety)
        # Launches have only its address, and a build in the background may yet replace it.
        loader.keep_forever(function)
        on_built(Built(started, time.perf_counter_ns(), from_cache))

    def _compile(self, text: str) -> tuple[Any, bool]:
        entry = f"opencl-{cache.digest(self._identity, text, *_BUILD_OPTIONS)}.bin"
        if binary := cache.read(entry):
            with contextlib.suppress(cl.Error):
                return self._function_of(cl.Program(self._context, [self._device], [binary])), True
        with _translated_errors():
            program = cl.Program(self._context, text)
            function = self._function_of(program)
            cache.write(entry, bytes(program.binaries[0]))
            return function, False

    def _function_of(self, program: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return cl.Kernel(program.build(_BUILD_OPTIONS, cache_dir=False), kernels.NAME)

    def _known_rates(self) -> Rates:
        entry = f"opencl-timings-{self._identity}.json"
        if stored := cache.read(entry):
            return Rates(*json.loads(stored))
        rates = self._measure()
        cache.write(entry, json.dumps(rates).encode())
        return rates

    def _measure(self) -> Rates:
        """This is also the real build that shows whether the device works at all."""
        dtype = primitives.F64 if self.has_double else primitives.F32
        count = _PROBE_ELEMENTS if self.is_gpu else _PROBE_ELEMENTS // 16
        data = np.ones(count, dtype)
        source, result = self.allocate(data.nbytes), self.allocate(data.nbytes)

        def best(action: Callable[[], float]) -> float:
            return min(action() for _ in range(3))

        def wall_time(action: Callable[..., object], *given: Any) -> float:
            started = time.perf_counter_ns()
            action(*given)
            return time.perf_counter_ns() - started

        def kernel_time(kernel: Any, length: int, repeats: int = 1) -> float:
            times = self._launcher.run_on_vectors(self.prepare(kernel, (length, 1)), length, (source, result), repeats)
            return max(times[-1][1] - times[0][0], 1) / repeats

        copying = Program((dtype.name,), (), None)
        computing = Program((dtype.name,), tuple(("sin", (k,)) for k in range(4)), None)
        copy, compute = (self.kernel(Variety(p, MAP, 2, (False,)), True, lambda _: None) for p in (copying, computing))
        weight = primitives.weight(primitives.parts(lowering.lower(computing).element)) * dtype.itemsize / 8
        upload = best(lambda: wall_time(self.upload, source, data))
        return Rates(
            launch=best(lambda: kernel_time(copy, 1, _LAUNCHES_IN_A_ROW)),
            per_weight=best(lambda: kernel_time(compute, count)) / (count * weight),
            per_byte=best(lambda: kernel_time(copy, count)) / (2 * data.nbytes),
            transfer_latency=best(lambda: wall_time(self.download, result, data[:1])),
            per_uploaded_byte=upload / data.nbytes,
            per_downloaded_byte=best(lambda: wall_time(self.download, result, data)) / data.nbytes,
        )
