"""Copies between the host and an OpenCL device, beside its queue of kernels.

A GPU reads only pinned memory at full speed, and its driver would fill that from one thread. So a large copy is cut
into parts, which several threads take through pinned buffers of their own.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyopencl as cl

from workbench.vp.array import NDArray
from workbench.vp.processor import core_count

PART_BYTES, FEWEST_PARTS = 1 << 21, 4
_MOST_THREADS = 8


class Transfers:
    """In one direction."""

    def __init__(self, context: Any, is_gpu: bool, is_upload: bool) -> None:
        self._context, self._is_upload = context, is_upload
        self._queue = cl.CommandQueue(context)
        self._thread_count = min(core_count() // 2, _MOST_THREADS) if is_gpu else 0
        self._stages: list[tuple[Any, NDArray]] = []  # a queue and a pinned buffer for each thread
        self._staging = threading.Lock()

    def copy(self, memory: Any, data: NDArray) -> None:
        """Block until done."""
        if self._thread_count > 1 and data.nbytes >= FEWEST_PARTS * PART_BYTES:
            with self._staging:
                # A full device may refuse pinned memory, just when values must leave it.
                with contextlib.suppress(cl.Error):
                    while len(self._stages) < self._thread_count:
                        self._stages.append(self._new_stage())
                if self._stages:
                    return self._in_parts(memory, data.view(np.uint8))
        return self._move(self._queue, memory, data, 0)

    def _move(self, queue: Any, memory: Any, data: NDArray, offset: int) -> None:
        if self._is_upload:
            # A blocking write may return once the data have left the host, before another queue can see them.
            cl.enqueue_copy(queue, memory, data, dst_offset=offset, is_blocking=True).wait()
        else:
            cl.enqueue_copy(queue, data, memory, src_offset=offset, is_blocking=True)

    def _in_parts(self, memory: Any, data: NDArray) -> None:
        offsets, failures = iter(range(0, data.size, PART_BYTES)), list[Exception]()

        def take_parts(queue: Any, pinned: NDArray) -> None:
            try:
                self._take_parts(queue, pinned, memory, data, offsets)
            except Exception as error:
                failures.append(error)

        helpers = []
        for stage in self._stages[1 : data.size // PART_BYTES]:
            helper = threading.Thread(target=take_parts, args=stage, name="transfer")
            try:
                helper.start()
            except RuntimeError:  # the system has no thread to spare, or Python is ending
                break
            helpers.append(helper)
        take_parts(*self._stages[0])
        for helper in helpers:
            helper.join()
        if failures:
            raise failures[0]

    def _take_parts(self, queue: Any, pinned: NDArray, memory: Any, data: NDArray, offsets: Iterator[int]) -> None:
        for offset in offsets:
            part = data[offset : offset + PART_BYTES]
            staged = pinned[: part.size]
            if self._is_upload:
                np.copyto(staged, part)
            self._move(queue, memory, staged, offset)
            if not self._is_upload:
                np.copyto(part, staged)

    def _new_stage(self) -> tuple[Any, NDArray]:
        queue, access = cl.CommandQueue(self._context), cl.map_flags.READ | cl.map_flags.WRITE
        buffer = cl.Buffer(self._context, cl.mem_flags.ALLOC_HOST_PTR, PART_BYTES)
        return queue, cl.enqueue_map_buffer(queue, buffer, access, 0, (PART_BYTES,), np.uint8)[0]
