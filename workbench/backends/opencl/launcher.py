"""Python's side of the native driver, which launches kernels without PyOpenCL and without the GIL."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Sequence
from typing import Any

import pyopencl as cl

from workbench.backends.opencl import kernels, platforms
from workbench.backends.opencl.driver import layout
from workbench.native import loader, modules
from workbench.vp.device import DeviceError, Driver
from workbench.vp.layout import Block, Operand, Report, Segment

_Call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Launcher:
    def __init__(self, queue: Any) -> None:
        modules.load(modules.OPENCL_DRIVER)
        self.driver = Driver(*map(loader.address_of, ("start_opencl_kernel", "end_opencl_kernel")))
        self._record = layout.Driver.new()
        self._record.queue = queue.int_ptr
        for name in layout.Driver.FIELDS:
            if name.startswith("cl"):
                setattr(self._record, name, ctypes.cast(getattr(platforms.library(), name), ctypes.c_void_p).value)

    def prepare(self, function: Any, item_count: int) -> layout.Launch:
        launch = layout.Launch.new()
        launch.driver, launch.kernel = self._record.address, function.int_ptr
        launch.global_size[0], launch.local_size[0] = item_count, kernels.GROUP
        return launch

    def finish(self, launch: layout.Launch, segment: Segment) -> None:
        if status := segment.status or _Call(self.driver.end)(launch.address, segment.address):
            raise DeviceError(f"a launch ended with {cl.status_code.to_string(status, 'the code %d')}")

    def run_on_vectors(
        self, launch: layout.Launch, length: int, memories: Sequence[Any], count: int
    ) -> list[tuple[int, int]]:
        """Run a kernel several times in a row, outside the net. Gives when each started and finished."""
        records, blocks = Segment.new(count), Block.new(len(memories))
        segments = [Segment(records.address, number) for number in range(count)]
        for segment, (position, memory) in itertools.product(segments, enumerate(memories)):
            segment.rank, segment.operand_count, segment.dims[0], segment.dims[1] = 2, len(memories), length, 1
            operand, block = Operand(segment.operands, position), Block(blocks.address, position)
            block.data, operand.block, operand.itemsize, operand.strides[0] = memory.int_ptr, block.address, 1, 1
        start = _Call(self.driver.start)
        for segment in segments:
            segment.status = start(launch.address, segment.address)
        for segment in segments:
            self.finish(launch, segment)
        return [(Report(one.report).started, Report(one.report).finished) for one in segments]
