"""What the native driver knows of a device and of a launch."""

from __future__ import annotations

from workbench.native.structs import Atomic, Integer, Struct, Words
from workbench.vp.layout import MAX_OPERANDS, MAX_RANK


class Driver(Struct):
    # The addresses of OpenCL's functions of these names.
    clSetKernelArg = Integer()
    clEnqueueNDRangeKernel = Integer()
    clFlush = Integer()
    clWaitForEvents = Integer()
    clGetEventProfilingInfo = Integer()
    clReleaseEvent = Integer()
    queue = Integer()
    is_starting = Atomic()  # a kernel object holds its arguments, so one thread at a time may start one
    words = Words((MAX_OPERANDS + 1) * (MAX_RANK + 3))


class Launch(Struct):
    driver = Integer()
    kernel = Integer()
    global_size = Words(1)
    local_size = Words(1)
