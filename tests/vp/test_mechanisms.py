"""Each mechanism of the virtual processor, as the trace shows it."""

import itertools
import threading
import time

import numpy as np
import pytest
from net_support import INSTANT, PATIENCE, Gate, StandIn, await_finished, bench_with, column, issue, newest, segments
from support import Bench, assert_same_bits, await_specialised_kernels

from workbench.vp import net, tasks
from workbench.vp.layout import RING


def test_independent_iterations_overlap_on_different_workers():
    bench = Bench(trace=True, workers=4)
    bench.eval("A = rand(40000, 100); B = zeros(40000, 100);")
    bench.eval("for pass = 1:5\nfor k = 1:100\nB(:, k) = tanh(sin(A(:, k)));\nend\nend")
    stretches = [(one.id, part) for one in segments(bench, "tanh") for part in one.stretches]
    stretches.sort(key=lambda pair: pair[1].started)
    assert any(
        first != second and earlier.lane != later.lane and later.started < earlier.finished
        for (first, earlier), (second, later) in itertools.pairwise(stretches)
    )


def test_the_main_thread_runs_ahead_of_values_across_loops_and_calls():
    bench = Bench(trace=True, workers=2)
    with bench._running():
        bench["x"] = (gate := Gate(column(2000))).array
        issue(bench, "f = @(v) cos(v);\nfor k = 1:10\nif numel(x) > 1, x = f(x); end\nend")
        opened = time.perf_counter_ns()
        gate.open()
    steps = segments(bench, "x = f(x)")
    assert len(steps) == 10
    assert all(one.issued <= one.sized <= one.placed < opened < one.ready <= one.started for one in steps)


def test_a_chain_stays_on_one_worker():
    bench = Bench(trace=True, workers=4)
    with bench._running():
        bench["x"] = (gate := Gate(column(1100))).array
        issue(bench, "for k = 1:20\nx = x + k;\nend")
        gate.open()
        await_finished(newest())
    chain = segments(bench, "x + k")
    assert len(chain) == 20
    assert all(later.producers == [earlier.id] and later.continued for earlier, later in itertools.pairwise(chain))
    assert len({one.lane for one in chain}) == 1


def test_a_large_segment_splits_among_workers():
    bench = Bench(trace=True, workers=4)
    bench.eval("x = rand(4e6, 1);\nfor k = 1:10\ny = tanh(sin(x + k));\nend")
    assert any(len({part.lane for part in one.stretches}) > 1 for one in segments(bench, "tanh"))


def test_slices_broadcasts_and_a_reduction_fuse_across_statements():
    bench = Bench(trace=True)
    bench.eval("A = rand(300); v = rand(299, 1);")
    bench.eval("d = A(2:end, :) - v; e = exp(d); s = sum(e, 1);")
    fused = segments(bench, "sum(e, 1)")[0]
    assert fused.operations == ["minus", "exp", "sum"]
    assert fused.outputs == [((1, 300), "float64")]
    np.testing.assert_allclose(bench["d"], bench["A"][1:] - bench["v"])


def test_a_costly_operand_that_broadcasting_would_repeat_is_computed_once():
    bench = Bench(trace=True)
    bench.eval("A = rand(2000, 50); v = rand(2000, 1);")
    bench.eval("B = A .* tanh(v);")
    assert [one.operations for one in segments(bench, "tanh")] == [["tanh"], ["times"]]


def test_an_expression_of_constants_is_never_stored():
    bench, sequential = Bench(trace=True), Bench(sequential=True)
    fills = "a = 100 * ones(5000, 2, 'single') + 1; b = 1i * ones(1, 2000); c = int8(300 * ones(40)); d = ones(40) > 0;"
    for _ in range(2):
        bench.eval(fills)
    assert not bench.trace.segments
    for one in (bench, sequential):
        one.eval(fills + " e = b * 1i; f = a; f(3) = 7; g = [isreal(b), isreal(e)];")
    for name in "abcdefg":
        assert_same_bits(bench[name], sequential[name])


@pytest.mark.parametrize(("length", "is_stored"), [(20_000, True), (2_000_000, False)])
def test_a_fill_is_stored_once_its_slices_have_cost_more(length, is_stored):
    bench = Bench(trace=True)
    bench.eval(f"v = 2 * ones({length}, 1); for k = 1:300, text = sprintf('%g', v(k:k + 3)); end")
    assert bench["text"] == "2222"
    shapes = [one.outputs[0][0] for one in bench.trace.segments]
    assert ((length, 1) in shapes, len(shapes) < 30) == (is_stored, is_stored)


@pytest.mark.parametrize("code", ["s.A = ones(1e7, 1) + ones(1, 1e7);", "A = rand(1e7, 1) + rand(1, 1e7); B = A;"])
def test_too_large_a_recipe_fails_once_and_in_its_try(code):
    assert Bench().output(f"try, {code} disp('made'); catch, disp('caught'); end") == "caught\n"


def test_a_long_library_call_is_divided_among_the_lanes(monkeypatch):
    monkeypatch.setattr(tasks, "_SHORTEST_PART", 20_000)
    bench, sequential = Bench(trace=True, workers=2), Bench(sequential=True)
    statements = [
        "a = erf(X);",
        "b = betainc(X, X(1, :), X(:, 1) * 9);",
        "c = log(X(:) - 0.5);",
        "[d, e] = sort(reshape(round(9 * X), 30, 10, []), 2, 'descend');",
        "f = median(X);",
        "g = interp2(X, 30 * X(:)', 90 * X(:)');",
        "h = interp1(cumsum(X(:, 1)), X(:, 2), 200 * X);",
    ]
    for one in (bench, sequential):
        one.eval("rng(1); X = rand(300, 41);\n" + "\n".join(statements) + "\nwhole = sort(X, 2);")
    for name in (*"abcdefgh", "whole"):
        assert_same_bits(bench[name], sequential[name])
    counts = [sum(one.kind == "library" for one in segments(bench, text)) for text in (*statements, "whole")]
    assert [count > 2 for count in counts] == [True] * len(statements) + [False]


def test_a_write_renames_instead_of_waiting_for_a_reader():
    bench = Bench(trace=True, workers=2)
    bench.eval("x = rand(5000, 1);")
    before = bench["x"].copy()
    with bench._running() as interpreter:
        bench["old"] = (gate := Gate(interpreter.frames[0].get("x"), estimate=5e6)).array
        issue(bench, "x(1:2000) = 7;")
        await_finished(newest())
        gate.open()
    (reader,) = [one for one in bench.trace.segments if one.operations == ["gate"]]
    writes = segments(bench, "= 7")
    assert writes
    assert all(one.note.startswith("renamed") and one.finished < reader.finished for one in writes)
    assert_same_bits(bench["old"], before)
    assert (bench["x"][:2000] == 7).all()


def test_a_write_with_no_reader_is_in_place():
    bench = Bench(trace=True)
    bench.eval("x = rand(5000, 1) + 1;")
    bench.eval("x(1:2000) = 7;")
    assert [one.note for one in segments(bench, "= 7")] == ["in place"]


def test_a_site_moves_from_the_base_to_a_specialised_kernel():
    bench, loop = Bench(trace=True), "for k = 1:40\ny = atan(x - k) .* (x + 2) - cosh(x) ./ (x + k);\nend"
    bench.eval("x = rand(5000, 1);")
    bench.eval(loop)
    base = bench["y"].copy()
    for _ in range(20):
        bench.eval(loop)
    await_specialised_kernels()
    bench.eval(loop)
    runs = segments(bench, "atan")
    assert (runs[0].stage, runs[-1].stage) == ("base", "specialised")
    assert any("atan" in build.label for build in bench.trace.builds)
    assert_same_bits(bench["y"], base)


def test_run_ahead_is_bounded():
    bench = Bench(trace=True, workers=2)
    with bench._running():
        bench["x"] = (gate := Gate(column(1100))).array

        def open_once_the_main_thread_waits():
            deadline = time.monotonic() + PATIENCE
            while net.state.awaited[0] < 0 and time.monotonic() < deadline:
                time.sleep(0.001)
            in_flight.append(net.state.next_id - net.state.retired)
            gate.open()

        in_flight = []
        threading.Thread(target=open_once_the_main_thread_waits).start()
        issue(bench, "for k = 1:3000\nx = x + 1;\nend")
    assert 4 <= in_flight[0] <= RING
    assert bench.trace.waits[0].label == "run-ahead limit"
    np.testing.assert_allclose(bench["x"], column(1100) + 3000)


def test_a_size_that_depends_on_values_goes_through_the_net():
    bench = Bench(trace=True, workers=2)
    with bench._running():
        bench["x"] = (gate := Gate(column(5000))).array
        issue(bench, "s = sum(2 * x(x > 0.5));")
        opened = time.perf_counter_ns()
        gate.open()
    total = segments(bench, "x > 0.5")[-1]
    assert total.issued < opened < total.sized
    np.testing.assert_allclose(bench["s"], 2 * column(5000)[2500:].sum())


def test_partial_sums_of_such_a_size_never_leave_the_net(monkeypatch):
    # As when they are ready by the time of the last step, or many small segments have gone before.
    monkeypatch.setattr("workbench.vp.expressions.may_stay_in_net", lambda: False)
    bench = Bench(workers=2)
    with bench._running():
        bench["x"] = (gate := Gate(column(9000))).array
        threading.Timer(0.1, gate.open).start()
        issue(bench, "s = sum(x(x > 0.5));")
    np.testing.assert_allclose(bench["s"], column(9000)[4500:].sum())


def test_library_calls_run_side_by_side():
    bench = Bench(trace=True, workers=2)
    with bench._running():
        gate = Gate(column(5000))
        issue(bench, "y = fft(rand(4096, 1));")
        await_finished(newest())
        gate.open()
    held, transform = (next(one for one in bench.trace.segments if one.operations == [n]) for n in ("gate", "fft"))
    assert transform.kind == "library"
    assert transform.finished < held.finished


def test_a_transfer_starts_before_its_consumer_is_ready():
    bench = Bench(trace=True, device="opencl", workers=2)
    bench["a"] = column(5000)
    with bench._running():
        bench["b"] = (gate := Gate(column(5000))).array
        first_upload = newest() + 1
        issue(bench, "c = a + b;")
        await_finished(first_upload)
        gate.open()
    early, late, consumer = segments(bench, "a + b")
    assert (early.operations, late.operations, consumer.device) == (["upload"], ["upload"], early.device)
    assert early.finished < late.started <= consumer.ready
    assert_same_bits(bench["c"], 2 * column(5000))


def test_data_stays_on_the_device_and_a_write_invalidates_other_copies():
    bench = Bench(trace=True, device="opencl")
    bench.eval("x = (1:5000)' / 8; for k = 1:5, x = x * 2; end")
    assert not [one for one in bench.trace.segments if one.kind == "transfer"]
    assert bench["x"][0] == 4
    bench.eval("x(1:2000) = 0; s = sum(x);")
    assert bench["s"] == 4 * sum(range(2001, 5001))
    assert bench["x"][0] == 0


def test_a_busy_device_loses_a_segment_to_an_idle_one():
    rates = INSTANT._replace(per_byte=0.015)
    first, second, released = StandIn("gpu0", rates), StandIn("gpu1", rates), threading.Event()
    first.before_each_wait(lambda: released.wait(PATIENCE))
    bench = bench_with(first, second)
    with bench._running():
        issue(bench, "a = tanh(sin(1:2e6));\nb = tanh(sin(2:2e6 + 1));")
        released.set()
    (earlier,), (later,) = segments(bench, "a = "), segments(bench, "b = ")
    assert (earlier.device, later.device) == ("gpu0", "gpu1")
    assert later.bids["gpu0"].queued > later.bids["gpu1"].queued == 0
    assert later.reason.endswith("gpu0 is busy")


def test_a_busy_cpu_loses_a_segment_to_a_slower_device():
    bench = bench_with(StandIn("gpu0", INSTANT._replace(launch=4e8)))
    bench.eval("a = tanh(cos(1:1e6));")
    with bench._running():
        gate = Gate(column(2000), estimate=1e10)
        issue(bench, "b = tanh(cos(1:1e6));")
        gate.open()
    (idle,), (busy,) = segments(bench, "a = "), segments(bench, "b = ")
    assert (idle.device, busy.device) == ("cpu", "gpu0")
    assert busy.reason.endswith("cpu is busy")
    assert_same_bits(bench["b"], bench["a"])


def test_data_that_is_reused_moves_to_the_faster_device_and_stays():
    bench = bench_with(StandIn("gpu0", INSTANT._replace(transfer_latency=1e8)))
    bench["x"] = column(1_000_000)
    bench.eval("x = x;\nfor k = 1:150\nx = tanh(sin(x) + 1);\nend")
    steps = segments(bench, "tanh")
    assert steps[0].device == "cpu"
    assert "the data would have to move" in steps[0].reason
    assert any(one.operations == ["upload"] for one in steps)


def test_clocks_wait_for_the_work_issued_before_them():
    bench = Bench(trace=True, workers=2)
    bench.eval("x = rand(2e6, 1);\nt = tic;\ny = tanh(sin(x));\nseconds = toc(t);")
    (work,) = segments(bench, "tanh")
    assert bench["seconds"] * 1e9 >= work.finished - work.issued


def test_scalars_and_small_arrays_skip_the_net():
    bench = Bench(trace=True)
    bench.eval("x = ones(10); for k = 1:50, x = sin(x) * x / k; x(3) = sum(x(:)); end")
    assert not bench.trace.segments


def test_small_work_on_data_that_the_host_also_has_asks_no_device():
    bench = bench_with(StandIn("gpu0"))
    bench.eval("A = tanh(sin((1:2000)' * (1:1000)));")
    assert bench["A"].shape == (2000, 1000)
    bench.eval("for k = 1:5\nb = A(:, k) + 1;\nend")
    assert segments(bench, "tanh")[0].device == "gpu0"
    assert [list(one.bids) for one in segments(bench, "A(:, k)")] == [["cpu"]] * 5
    bench.eval("A(:, 2) = A(:, 3) * 0; total = sum(tanh(sin(A)));")
    assert bench["total"][0, 1] == 0


def test_threaded_linear_algebra_calls_take_turns():
    bench = Bench(trace=True, workers=2)
    bench.eval("A = rand(400); B = rand(400);")
    bench.eval("C = A * A; D = B * B; E = A * B;")
    assert all(first.finished <= then.started for first, then in itertools.pairwise(segments(bench, "A * A")))
    assert len(segments(bench, "A * A")) == 3


def test_a_library_call_that_is_shorter_than_a_handover_runs_at_once():
    bench = Bench(trace=True, workers=2)
    bench["short"], bench["long"] = column(2000), column(2_000_000)
    bench.eval("a = cumsum(short);\nb = cumsum(long);")
    assert [len(segments(bench, f"cumsum({name})")) for name in ("short", "long")] == [0, 1]
    np.testing.assert_array_equal(bench["a"], np.cumsum(column(2000), 0))
