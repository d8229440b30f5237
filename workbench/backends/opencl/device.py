"""One OpenCL device: it builds, allocates, copies and launches."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.tools

from workbench.backends import lowering, primitives
from workbench.backends.opencl import kernels, platforms
from workbench.backends.opencl.building import Builder, Kernel, translated, translated_errors
from workbench.backends.opencl.driver.layout import Launch
from workbench.backends.opencl.launcher import Launcher
from workbench.backends.opencl.transfers import Transfers
from workbench.native import cache
from workbench.vp.device import Built, DeviceError, Rates, Variety
from workbench.vp.ir import Program
from workbench.vp.layout import MAP, Segment

_PROBE_ELEMENTS, _LAUNCHES_IN_A_ROW = 1 << 23, 16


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
        self._supported: dict[Program, bool] = {}
        needed = cl.device_fp_config.DENORM | cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        if device.single_fp_config & needed != needed or not device.endian_little:
            raise DeviceError("its arithmetic is not exact enough to give the CPU's answers")
        with translated_errors():
            self._context = platforms.context_of(device)
            self._queue = cl.CommandQueue(self._context, properties=cl.command_queue_properties.PROFILING_ENABLE)
            self._uploads, self._downloads = (Transfers(self._context, self.is_gpu, way) for way in (True, False))
            # This allocator makes the driver find the memory now, so that running out is known before a launch.
            self._pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(cl.CommandQueue(self._context)))
        self._launcher = Launcher(self._queue)
        self.driver = self._launcher.driver
        self._builder = Builder(name, self._context, device, self._identity)
        self.rates = self._known_rates()
        if self.is_gpu:
            self._builder.load_recent()

    def supports(self, program: Program) -> bool:
        if program not in self._supported:
            lowered = lowering.lower(program)
            results = [*primitives.parts(lowered.element), *(t for v in lowered.inputs for t in primitives.parts(v))]
            dtypes = {term.dtype for term in primitives.schedule(results)} | {lowered.output_type}
            self._supported[program] = self.has_double or primitives.F64 not in dtypes
        return self._supported[program]

    def kernel(self, variety: Variety, wait: bool, on_built: Callable[[Built], None]) -> Kernel | None:
        self._check_process()
        return self._builder.kernel(variety, wait, on_built)

    def allocate(self, size: int) -> Any:
        if size > self._largest_buffer:
            raise DeviceError(f"it cannot hold {size / 2**20:.0f} MiB in one piece")
        try:
            return self._pool.allocate(size)
        except cl.Error as error:
            raise translated(error) from None

    @property
    def memory_in_use(self) -> int:
        return int(self._pool.active_bytes)

    def release_memory(self) -> None:
        self._pool.free_held()

    def handle_of(self, memory: Any) -> int:
        return int(memory.int_ptr)

    def prepare(self, kernel: Kernel, dims: Sequence[int]) -> Launch:
        return self._launcher.prepare(kernel.function, kernels.item_count(kernel.variety, dims))

    def finish(self, launch: Launch, segment: Segment) -> None:
        self._launcher.finish(launch, segment)

    def upload(self, memory: Any, data: np.ndarray[Any, Any]) -> None:
        with translated_errors():
            self._uploads.copy(memory, data)

    def download(self, memory: Any, data: np.ndarray[Any, Any]) -> None:
        self._check_process()
        with translated_errors():
            self._downloads.copy(memory, data)

    def _check_process(self) -> None:
        # The driver would wait for ever for threads that the child lacks.
        if os.getpid() != self._process:
            raise DeviceError("a forked process cannot use its parent's device")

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
