"""Kernels over the same long arrays share a pass, and give the bits that they would one after the other."""

import random

import pytest
from net_support import Gate, issue, segments
from support import Bench, assert_same_bits

from workbench.lang.errors import MatlabError
from workbench.vp import net
from workbench.vp.layout import MOST_RIDERS, NONE, Report

ROWS, COLUMNS = 300, 1500


def bench_with_arrays(**options):
    bench = Bench(**options)
    bench.eval(f"rng(1); x = rand({ROWS}, {COLUMNS}); y = rand({ROWS}, {COLUMNS}); z = x - y; s = 1; c = x(1, :);")
    return bench


def passes_of(bench, code):
    """For each long kernel of the code, the number of its pass. They wait for `x`, so none can come too late."""
    with bench._running() as interpreter:
        bench["x"] = (gate := Gate(interpreter.frames[0].get("x"))).array
        first, net.state.time_limit = net.state.next_id, net.NEVER
        for line in code.splitlines():
            issue(bench, line)
        issued = [net.segment_record(identity) for identity in range(first, net.state.next_id)]
        leaders = [one.leader for one in issued if Report(one.report).elements > ROWS * COLUMNS // 2]
        gate.open()
    assert NONE not in leaders
    return [sorted(set(leaders)).index(leader) for leader in leaders]


def assert_same_variables(bench, reference):
    for name in "xyzsc":
        assert_same_bits(bench[name], reference[name])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("y = y - 0.1 * x;\nx = x + 0.1 * y;\ns = sum(x(:) .^ 2);", [0, 0, 0]),
        ("s = min(x(:));\nc = max(x(:));\nz = sum(x(:));", [0, 0, 0]),
        ("[s, c] = max(x);", [0, 0]),
        ("y = x(3:end, :) - x(1:end-2, :);\nz = y .* x(2:end-1, :);\nc = sum(z);", [0, 0, 0]),
        ("y = x + 1;\nc = sum(y);\ns = sum(y(:));", [0, 0, 1]),
        # The element of another column may not be there yet, and a total is not.
        ("y = x - 2;\nz = y(:, end:-1:1) - 1;", [0, 1]),
        ("y = x + 1;\nz = y / sum(y(:));", [0, 0, 1]),
        ("c = sum(x);\nz = x - c;", [0, 1]),
    ],
)
def test_which_statements_share_a_pass(code, expected):
    bench, reference = bench_with_arrays(workers=2), bench_with_arrays(sequential=True)
    assert passes_of(bench, code) == expected
    reference.eval(code)
    assert_same_variables(bench, reference)


def test_a_pass_takes_in_later_iterations_until_it_is_full():
    bench = bench_with_arrays(workers=2)
    assert passes_of(bench, "for k = 1:20, x = x + k; end") == [0] * (MOST_RIDERS + 1) + [1] * (19 - MOST_RIDERS)


def test_the_trace_shows_each_statement_of_a_pass_with_its_own_time():
    bench = bench_with_arrays(workers=2, trace=True)
    passes_of(bench, "y = x + 1;\nz = y .* y;")
    (leader,), (rider,) = segments(bench, "x + 1"), segments(bench, "y .* y")
    assert rider.issued <= rider.ready <= rider.started < leader.finished <= rider.finished
    assert sum(part.pieces for part in rider.stretches) == sum(part.pieces for part in leader.stretches)
    for lane in {part.lane for part in leader.stretches}:
        own, ridden = ([part for part in one.stretches if part.lane == lane] for one in (leader, rider))
        assert [part.finished for part in own] == [part.started for part in ridden]


def test_a_rider_whose_input_is_lost_does_not_lose_its_leader(monkeypatch):
    def fail(*_):
        assert gate._opened.wait()
        raise MemoryError

    bench = bench_with_arrays(workers=2)
    expected = bench["x"] + bench["z"]
    with bench._running() as interpreter:
        bench["x"] = (gate := Gate(interpreter.frames[0].get("x"))).array
        monkeypatch.setattr(Gate, "_copy", fail)
        bench["y"] = Gate(interpreter.frames[0].get("y")).array
        issue(bench, "s = x + z;")
        issue(bench, "z(:, 1:end) = s + y;")
        assert net.segment_record(net.state.next_id - 1).leader == net.state.next_id - 2
        gate.open()
    assert_same_bits(bench["s"], expected)
    with pytest.raises(MatlabError, match="memory"):
        bench.eval("disp(z(1))")


STATEMENTS = [
    "{a} = 0.5 * {b} + 0.25 * {d};",
    "{a} = {a} - 0.1 * cos({b});",
    "{a} = double(single({b}) + 1) / 3;",
    "{a} = {b}(:, end:-1:1) - 0.5 * {d};",
    "{a} = 0.5 * {b}(end:-1:1, :) + c / 1000;",
    "{a} = {b} * 0.5 + s / 1e6;",
    "{a}({b} > 0.5) = 0.25;",
    "{a}(2:end, :) = 0.5 * {b}(1:end-1, :);",
    "{a}(2:end, :) = 0.5 * {b}(2:end, :) + 0.1;",
    "{a}(1:end-1, :) = {b}(1:end-1, :) .* {d}(2:end, :) / 9;",
    "{a}(:, 1:750) = 0.5 * {b}(:, 751:end);",
    "{a}(:, 751:end) = 0.5 * {b}(:, 751:end) - 0.5;",
    "{a}(:, 2:751) = 0.5 * {b}(:, 1:750) + 0.5;",
    "{a} = reshape({b}(order), size({b})) + 0.1;",
    "s = sum({b}(:) .* {d}(:)) / 9;",
    "s = max(abs({b}(:)));",
    "c = sum({b});",
    "[~, c] = max({b});",
    "if s > 1e300, s = 0; end",
]


@pytest.mark.parametrize("workers", [1, 2, 8])
def test_random_statements_give_the_sequential_bits(workers):
    chance = random.Random(workers)
    bench, reference = bench_with_arrays(workers=workers), bench_with_arrays(sequential=True)
    for one in (bench, reference):
        one.eval("order = randperm(numel(x));")
    riders = 0
    for _ in range(12):
        lines = [chance.choice(STATEMENTS).format(**{k: chance.choice("xyz") for k in "abd"}) for _ in range(8)]
        code, first = "for k = 1:3\n" + "\n".join(lines) + "\nend", net.state.next_id
        bench.eval(code)
        riders += sum(net.segment_record(k).leader not in (k, NONE) for k in range(first, net.state.next_id))
        reference.eval(code)
        assert_same_variables(bench, reference)
    assert riders
