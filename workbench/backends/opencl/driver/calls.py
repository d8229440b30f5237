"""The two functions of a `vp.device_layout.Queue`, for OpenCL. `opencl/kernels.py` says what a kernel takes."""

from __future__ import annotations

from workbench.backends.opencl.driver.layout import Driver, Launch
from workbench.native import records
from workbench.native.intrinsics import address_of, atomic_swap, call, now, stack_words, yield_core
from workbench.native.jit import c_function, native
from workbench.native.structs import WORD
from workbench.vp.layout import Block, Operand, Report, Segment

records.declare(Driver, Launch, Block, Operand, Report, Segment)

# OpenCL's numbers for the moments in the life of a command.
_QUEUED, _START, _END = 0x1280, 0x1282, 0x1283


@native
def _status(result: int) -> int:
    """OpenCL's are 32 bits wide."""
    return result << 32 >> 32


@native
def _set_arguments(launch: Launch, segment: Segment) -> int:
    driver, handle = Driver(launch.driver), stack_words()
    words, count, buffers = driver.words, segment.rank, 0
    for dimension in range(segment.rank):
        words[dimension] = segment.dims[dimension]
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if operand.start == address_of(operand.constant):
            words[count], words[count + 1] = operand.constant[0], operand.constant[1]
            count += 2
            continue
        words[count] = operand.start // operand.itemsize
        for dimension in range(segment.rank):
            words[count + 1 + dimension] = operand.strides[dimension] // operand.itemsize
        count += 1 + segment.rank
        if operand.block:
            handle[0] = Block(operand.block).data
            status = _status(call(driver.clSetKernelArg, (launch.kernel, buffers, WORD, address_of(handle))))
            if status:
                return status
            buffers += 1
    return _status(call(driver.clSetKernelArg, (launch.kernel, buffers, count * WORD, address_of(words))))


@c_function
def start_opencl_kernel(launch: Launch, segment: Segment) -> int:
    driver, event = Driver(launch.driver), stack_words()
    while atomic_swap(driver.is_starting, 1):
        yield_core()
    status = _set_arguments(launch, segment)
    if not status:
        items, group = address_of(launch.global_size), address_of(launch.local_size)
        Report(segment.report).started = now()
        arguments = driver.queue, launch.kernel, 1, 0, items, group, 0, 0, address_of(event)
        status = _status(call(driver.clEnqueueNDRangeKernel, arguments))
        segment.event = event[0]
    atomic_swap(driver.is_starting, 0)
    if not status:
        # The kernel may run even if this fails, so it must be waited for, and that reports any fault.
        call(driver.clFlush, (driver.queue,))
    return status


@c_function
def end_opencl_kernel(launch: Launch, segment: Segment) -> int:
    driver, report, words = Driver(launch.driver), Report(segment.report), stack_words()
    words[0] = segment.event
    status = _status(call(driver.clWaitForEvents, (1, address_of(words))))
    for position, moment in enumerate((_QUEUED, _START, _END)):
        place = address_of(words) + position * WORD
        status = status or _status(call(driver.clGetEventProfilingInfo, (segment.event, moment, WORD, place, 0)))
    call(driver.clReleaseEvent, (segment.event,))
    if not status:
        # The device has a clock of its own. The moment of enqueueing is known on both.
        report.finished = min(report.started + words[2] - words[0], now())
        report.started = report.finished - (words[2] - words[1])
    return status
