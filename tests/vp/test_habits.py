"""Kernels that follow the winner of earlier bids, in native code; and the memory and transfers of devices."""

import numpy as np
import pyopencl as cl
import pytest
from net_support import INSTANT, StandIn, bench_with, segments
from support import Bench, assert_same_bits

from workbench.backends.opencl import transfers
from workbench.backends.opencl.device import OpenCLDevice
from workbench.native import loader
from workbench.vp import net
from workbench.vp.layout import Segment
from workbench.vp.placement import Placer

LOOPS = {
    "stencil": "for k = 1:200, U(2:end-1, 2:end-1) = (U(1:end-2, 2:end-1) + U(3:end, 3:end)) / 2 + k; end",
    "writes in place": "for k = 1:200, U(:, mod(k, 7) + 1) = U(:, 9) * k; V = U; U(3, :) = V(4, :) + 1; end",
    "reads by the host": "for k = 1:200, U = U * 0.9 + 1; if mod(k, 31) == 0, U = sort(U); end, t = U(k); end",
    "host writes": "for k = 1:200, U = U + 1; if mod(k, 29) == 0, U([5 3 900]) = [k 2 1]; end, end",
    "kept results": "c = {}; for k = 1:200, U = U + k; c{mod(k, 9) + 1} = U; end, U = c{1} - c{4} + c{8};",
    "reductions": "for k = 1:200, U = U - sum(U, 2) / 99 + max(U(:)) / 50; end",
}


def untraced_with(*devices):
    bench = bench_with(*devices, is_forced=True)
    bench._processor.trace = None
    return bench


@pytest.mark.parametrize("device_count", [1, 2])
@pytest.mark.parametrize("name", LOOPS)
def test_habits_keep_the_bits(name, device_count):
    bench = untraced_with(*(StandIn(f"gpu{number}") for number in range(device_count)))
    sequential = Bench(sequential=True)
    for one in (bench, sequential):
        one.eval(f"rng(3); U = rand(70, 50) + 0; {LOOPS[name]}")
    assert_same_bits(bench["U"], sequential["U"])


def test_a_loop_on_a_device_seldom_asks_for_bids_or_for_memory(monkeypatch):
    bids, place = [], Placer.place
    monkeypatch.setattr(Placer, "place", lambda self, kernel: bids.append(kernel.note) or place(self, kernel))
    # Once any segment has failed, as other tests make them, memory is reused only when it is idle.
    monkeypatch.setattr(net.state, "failures", 0)
    device, sizes = StandIn("gpu0"), []
    device.allocate = lambda size: sizes.append(size) or device._real.allocate(size)
    device.take_a_microsecond()
    bench = untraced_with(device)
    bench.eval("x = 2 * (1:5000); for k = 1:300, x = x + k; end")
    assert bench["x"][0, 0] == 2 + 300 * 301 / 2
    assert len(bids) < 30
    assert len(sizes) <= 3


def test_spare_memory_goes_back_at_the_end_of_a_run():
    device = StandIn("gpu0")
    device._real = OpenCLDevice("own pool", device._real._device)
    bench = untraced_with(device)
    bench.eval("x = 2 * (1:8192); for k = 1:30, y = x + k; x = y * 2; end")
    assert device.memory_in_use > 0
    bench.eval("clear")
    assert device.memory_in_use == 0


def test_the_cpu_keeps_work_that_it_does_faster_without_bids():
    bench = bench_with(StandIn("gpu0", INSTANT._replace(launch=1e9)))
    bench.eval("x = 1:1e6; for k = 1:40\nx = tanh(x) * k; t = x(1);\nend")
    steps = segments(bench, "tanh(x)")
    assert {one.device for one in steps} == {"cpu"}
    assert sum("cpu won the last bids" in one.reason for one in steps) > 25


def test_a_kernel_and_a_size_do_not_cancel_in_the_key_of_a_layout():
    segment, keys = Segment.new(), set()
    for difference in range(0, 4096, 64):
        segment.variant = 0x7000_0000 ^ difference
        keys.add(loader.builtin("layout_key")(segment.address, 5000 ^ difference))
    assert len(keys) == 64


def test_spares_do_not_pile_up_where_sizes_keep_changing():
    device, in_use = StandIn("gpu0"), []
    real = device._real = OpenCLDevice("own pool", device._real._device)
    device.allocate = lambda size: in_use.append(real.memory_in_use) or real.allocate(size)
    untraced_with(device).eval("x = 2 * (1:50000); for k = 1:100, x = x(2:end) + 1; t = sum(x) > 0; if t, end, end")
    assert max(in_use) < 20 * 8 * 50000


@pytest.mark.parametrize("granted", [0, 2, 3])
@pytest.mark.parametrize("is_upload", [True, False])
def test_a_large_copy_goes_in_parts_through_what_pinned_buffers_there_are(is_upload, granted, monkeypatch):
    def new_stage(self, granting=transfers.Transfers._new_stage):
        return granting(self) if len(self._stages) < granted else cl.Buffer(self._context, 0, 1 << 50)

    monkeypatch.setattr(transfers.Transfers, "_new_stage", new_stage)
    monkeypatch.setattr(transfers, "core_count", lambda: 6)
    monkeypatch.setattr(transfers, "PART_BYTES", 4096)
    device = StandIn("gpu0")._real
    staged = transfers.Transfers(device._context, True, is_upload)
    data = np.random.default_rng(1).integers(0, 256, 50 * 4096 + 77, np.uint8)
    memory, back = device.allocate(data.size), np.zeros_like(data)
    (staged.copy if is_upload else device.upload)(memory, data)
    (device.download if is_upload else staged.copy)(memory, back)
    assert len(staged._stages) == granted
    np.testing.assert_array_equal(back, data)
