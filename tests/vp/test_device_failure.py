"""A device that fails costs time, or gives an error; never a wrong answer."""

import ctypes
import threading

import numpy as np
import pytest
from net_support import PATIENCE, StandIn, bench_with, segments

from workbench.backends.opencl import discovery
from workbench.backends.opencl.device import OpenCLDevice
from workbench.vp.device import DeviceError

EXPECTED = 2.0 * np.arange(1, 5001).reshape(1, -1)
OUT_OF_RESOURCES = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(lambda *_: -5)


def refuse(*_):
    raise DeviceError("it refuses")


@pytest.mark.parametrize("method", ["kernel", "allocate"])
def test_work_moves_to_the_cpu_with_one_warning(method, capsys):
    device = StandIn(f"no {method}")
    setattr(device, method, refuse)
    bench = bench_with(device, is_forced=True)
    bench.eval("for k = 1:3\nx = 2 * (1:5000);\nend")
    np.testing.assert_array_equal(bench["x"], EXPECTED)
    assert [one.device for one in segments(bench, "x = ")] == ["cpu"] * 3
    assert capsys.readouterr().err.count("warning") == 1


@pytest.mark.parametrize("method", ["start", "end", "finish", "download"])
def test_values_that_were_only_on_a_lost_device_are_an_error_where_they_are_read(method):
    device = StandIn(f"lost in {method}")
    if method in device.driver._fields:
        device.driver = device.driver._replace(**{method: ctypes.cast(OUT_OF_RESOURCES, ctypes.c_void_p).value})
    elif method == "finish":
        device.before_each_wait(refuse)
    else:
        device.download = refuse
    bench = bench_with(device, is_forced=True)
    bench.eval("x = 2 * (1:5000); y = x + 1;")
    error = bench.error("disp(y(1))")
    assert error.identifier == "Workbench:lostValues"
    assert ("OUT_OF_RESOURCES" if method in device.driver._fields else "it refuses") in error.message
    bench.eval("z = 2 * (1:5000);")
    np.testing.assert_array_equal(bench["z"], EXPECTED)


def test_a_device_without_double_precision_gets_only_single_work():
    device = OpenCLDevice("single only", discovery.usable(gpus_only=False)[0].device._device)
    device.has_double = False
    bench = bench_with(device, is_forced=True)
    bench["a"], bench["b"] = np.ones((5000, 1)), np.ones((5000, 1), np.float32)
    bench.eval("c = a + a;\nd = b + b;")
    assert segments(bench, "a + a")[-1].device == "cpu"
    assert segments(bench, "b + b")[-1].device == "single only"
    assert bench["c"].sum() == bench["d"].sum() == 10000


def test_a_wait_for_a_stalled_kernel_can_be_stopped():
    device, released = StandIn("stalled"), threading.Event()

    def stall():
        if not released.is_set():
            bench.interrupt()
        released.wait(PATIENCE)

    device.before_each_wait(stall)
    bench = bench_with(device, is_forced=True)
    with pytest.raises(KeyboardInterrupt):
        bench.eval("x = 2 * (1:5000); y = x + 1; disp(y(1))")
    released.set()
    np.testing.assert_array_equal(bench["y"], EXPECTED + 1)
