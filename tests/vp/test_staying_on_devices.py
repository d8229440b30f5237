"""Products, convolutions and running sums that a device keeps, and what leaves it when it is full."""

import numpy as np
import pytest
from net_support import INSTANT, StandIn, bench_with, segments
from support import Bench, assert_same_bits

from workbench.backends.opencl.device import OpenCLDevice
from workbench.profiling.kernel_text import kernel_text
from workbench.vp import jobs
from workbench.vp.device import DeviceError


def whole_numbers(rows, columns, dtype=float):
    """Their sums are exact in any order."""
    return np.asfortranarray(np.random.default_rng(rows).integers(-8, 9, (rows, columns)), dtype)


def assert_same_on_device(code):
    bench, sequential = bench_with(StandIn("gpu0"), is_forced=True), Bench(sequential=True)
    for one in (bench, sequential):
        one.eval(f"rng(1); {code}")
    assert_same_bits(bench["R"], sequential["R"])
    assert {one.device for one in segments(bench, "R =") if one.kind != "transfer"} == {"gpu0"}


@pytest.mark.parametrize(
    ("rows", "inner", "columns", "dtype", "is_tiled"),
    [
        (517, 19, 531, float, True),
        (2100, 16, 127, "f4", True),
        (90, 200, 70, float, False),
        (40, 4100, 33, float, False),
    ],
)
@pytest.mark.parametrize("product", ["A * B", "At' * B", "A * Bt'"])
def test_a_device_that_outbids_blas_takes_a_product(product, rows, inner, columns, dtype, is_tiled):
    bench, a, b = bench_with(StandIn("gpu0"), is_forced=True), whole_numbers(rows, inner), whole_numbers(inner, columns)
    for name, value in {"A": a, "B": b, "At": a.T, "Bt": b.T}.items():
        bench[name] = np.asfortranarray(value, dtype)
    bench.eval(f"C = {product};")
    np.testing.assert_array_equal(bench["C"], a @ b)
    kernel = next(one for one in segments(bench, product) if "times" in one.operations)
    assert kernel.device == "gpu0"
    assert ("plane3" in kernel_text(kernel.program, kernel.device, True)) == is_tiled


@pytest.mark.parametrize(("latency", "operation"), [(1, "times"), (1e10, "dgemm")])
def test_the_bids_choose_between_blas_and_a_device(latency, operation):
    bench, a = bench_with(StandIn("gpu0", INSTANT._replace(transfer_latency=latency))), whole_numbers(400, 400)
    bench["A"] = a
    bench.eval("C = A * A;")
    assert [one.operations[0] for one in segments(bench, "A * A") if one.kind != "transfer"] == [operation]
    np.testing.assert_array_equal(bench["C"], a @ a)


@pytest.mark.parametrize(
    "statement",
    ["R = sum((X - permute(Y, [3 1 2])) .^ 2, 2);", "R = abs(conv2(X * Y(:, 1) - Y(2, :), [1 2 3; 4 5 6], 'same'));"],
    ids=["distances in tiles", "a padded convolution"],
)
def test_a_device_keeps_the_order_of_the_sums(statement):
    assert_same_on_device(f"X = rand(521, 17); Y = rand(17, 515) - 0.5;\n{statement}")


@pytest.mark.parametrize(
    "running",
    [
        "cumsum(X, 2)",
        "cumsum(X')",
        "cumsum(X(:, 1:20)')",
        "cumprod(1 + single(X) / 9, 2)",
        "cumsum(reshape(X, 50, 40, 30), 2)",
        "cumsum(repmat(X(1:1024, 1), 1, 4100) .* (1:4100), 2)",
    ],
)
def test_a_device_takes_many_running_sums_in_their_order(running):
    assert_same_on_device(f"X = rand(1500, 40) - 0.5; X(1:3, 1:2) = [-0 -0; NaN 1; Inf -Inf];\nR = {running};")


def test_a_loop_over_single_elements_brings_its_array_home():
    bench = bench_with(StandIn("gpu0"), is_forced=True)
    bench.eval("x = 2 * (1:5000); x = x + 0;\nfor k = 2:500\nx(k) = x(k - 1) + 1;\nend")
    assert len(segments(bench, "x(k)")) < 50
    assert bench["x"][0, 499] == 501


def test_a_full_device_sends_home_what_it_used_longest_ago(capsys):
    device = StandIn("small")
    # A pool of its own, since what other tests left in the shared one may be freed at any time.
    device._real, room = OpenCLDevice("small", device._real._device), 5 * 2**16

    def allocate(size):
        if device.memory_in_use + size > room:
            raise DeviceError("it is full")
        return device._real.allocate(size)

    device.allocate = allocate
    bench = bench_with(device, is_forced=True)
    bench.eval("x = 2 * (1:8192); c = {};\nfor k = 1:12\nc{k} = x + k;\nend\nlast = c{12} - c{1};")
    steps = segments(bench, "c{k} =")
    assert [one.device for one in steps if one.kind == "kernel"] == ["small"] * 12
    # Every step reads x, so it never leaves and has to come back.
    assert {one.operations[0] for one in steps if one.kind == "transfer"} == {"download"}
    np.testing.assert_array_equal(bench["last"], np.full((1, 8192), 11.0))
    assert capsys.readouterr().err == ""


def test_a_device_that_keeps_winning_gets_most_of_its_work_without_bids():
    device = StandIn("gpu0", INSTANT._replace(per_downloaded_byte=1))
    device.take_a_microsecond()
    bench = bench_with(device)
    bench.eval("x = sin(1:2e6); y = x;\nfor k = 1:40\nx = sin(x) + k; s = x(1); if k == 30, x = y; end\nend")
    reasons = [one.reason for one in segments(bench, "sin(x)") if one.operations[0] == "sin"]
    assert reasons[0].startswith("lowest bid")
    assert 20 < sum("won the last bids" in reason for reason in reasons) < 38
    expected = Bench(sequential=True)
    expected.eval("x = sin(1:2e6); for k = 31:40, x = sin(x) + k; end")
    assert_same_bits(bench["x"], expected["x"])


def test_the_main_thread_makes_small_transfers_itself():
    bench = bench_with(StandIn("gpu0"), is_forced=True)
    bench["a"] = np.ones((2000, 1))
    bench["b"] = np.ones((200000, 1))
    bench.eval("c = a + 1;\nd = b + 1;")
    lanes = [one.lane for one in bench.trace.segments if one.operations == ["upload"]]
    assert lanes in (["worker 0", "transfer 0"], ["worker 0", "transfer 1"])


def test_a_device_whose_first_result_went_home_is_tried_again():
    device = StandIn("gpu0", INSTANT._replace(per_downloaded_byte=10))
    device.take_a_microsecond()
    bench = bench_with(device)
    bench.eval("x = 1:1e6; for k = 1:300\nx = tanh(x) * k;\nif k < 3, x = sort(x); end\nend")
    devices = [one.device for one in segments(bench, "tanh(x)") if one.kind == "kernel"]
    assert (devices[0], devices[-1]) == ("gpu0", "gpu0")
    assert "cpu" in devices


@pytest.mark.parametrize(
    "statement",
    [
        "R = sin(X) + 1i * X(1, :);",
        "R = X(end:-1:1, :) > 0.5;",
        "R = X + 0; R(2:end, :) = X(2:end, :) * 2; R(1:3100, 2:end) = 7;",
        "R = single(X(:)) + randn(numel(X), 1, 'single');",
        "R = X(:) + randn(numel(X), 1);",
        "R = X(2:end, 1:2) .* reshape(1:3, 1, 1, 3);",
    ],
)
def test_work_items_that_take_several_elements_cover_each_row_once(statement, monkeypatch):
    monkeypatch.setattr(jobs, "FEWEST_WIDE", 1)
    monkeypatch.setattr(jobs, "_layouts", {})
    assert_same_on_device(f"X = rand(3301, 3);\n{statement}")
    assert any(layout.variety.per_item > 1 for layout in jobs._layouts.values())
