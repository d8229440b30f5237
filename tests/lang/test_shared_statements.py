"""Large statements in compiled loops, which the cores share, against a sequential run."""

from unittest import mock

import pytest
from loop_support import check_against_sequential, eager_compilation
from net_support import segments
from support import Bench, assert_same_bits

from workbench.lang.loops import repetition, tuning
from workbench.lang.loops.code import Code
from workbench.lang.loops.running import NativeLoop

DATA = "x = sin(1:30011)'; A = reshape(cos(1:30000), 200, 150); T = reshape(A, 10, 60, 50); s = 0;"
BODIES = {
    "elementwise": "x = x .* cos(x) + k; A = A + A(:, 1) * A(2, :) / 9; T = T - 0.5 * T(:, :, end:-1:1);",
    "classes": "b = x > 0; u = uint8(100 * x) + k; z = (1 + 2i) * x + k; f = single(x) .^ 2;",
    "stencil": "A(2:end-1, 2:end-1) = (A(1:end-2, 2:end-1) + A(2:end-1, 3:end)) / 2; x(2:end) = x(1:end-1);",
    "index_vectors": "A(i, j) = A(i + 1, j) - A(i - 1, j + 1); m = 3:k + 20000; x(m) = x(m - 2) + m';",
    "repeated_subscripts": "x(p) = x + k; y = x(p);",
    "brackets": "x = [x(end); x(1:end-1)] + [x(2:end); 0]; B = [A, A; A(1, :), A(2, :)];",
    "long_reductions": "s = s + sum(x .^ 2) + x' * x + max(abs(x)) + norm(x) + mean(x); x = x * 0.9;",
    "very_long_reduction": "s = s + sum(w .* k) + prod(1 + w / 1e6) + min(w);",
    "each_way": "c = sum(A); r = sum(A .* k, 2); [m, at] = max(A, [], 2); t = sum(T, 3); u = min(T, [], 2);",
    "products_with_vectors": "y = A * x(1:150) * k; z = x(1:200)' * A; u = L * x(1:333); v = x(1:301)' * L / k;",
    "bands": "a = sum(A(:, 1:k + 7), 2); b = max(A(:, k:41), [], 2); c = A(1:9, 1:k + 8) * A(1:k + 8, 1:11);",
    "rotations": """A = circshift(A, k - 3, 1) + circshift(A, [-1 k]) / 2; T = circshift(T, [0 1 -k]);
        x = circshift(x, 40000 * k); q = circshift(1:5, k);""",
    "random_numbers": "x = x + randn(30011, 1); A = A + rand(200, 150); s = s + randn;",
    "transforms": "y = ifft(fft(x(1:4000)) .* k); B = fft(A, [], 2); q = fft([1 2 k]); r = ifft(fft(1i * A));",
    "planes": "B = ifft2(fft2(A(1:61, 1:40)) * k); C = fft2([1 2; 3 k] * 1i);",
    "permutations": "a = randperm(50); b = randperm(8, 2); c = randperm(7, 3); d = randperm(32, 8); e = randperm(2);",
    "linear_indices": "y = A(sub2ind(size(A), i, mod(i * k, 150) + 1)); z = sub2ind([2 3 9], 2, [1 3], k);",
    "by_name": "A = bsxfun(@minus, A, mean(A)); n = bitcmp(uint16(k)); x = times(x, 2);",
    "negative_zero": "y = 1 ./ down;",
}
EXTRA = "i = 2:199; j = 1:2:149; p = mod((1:30011)' * 7, 9000) + 1; w = cos(1:200000); down = -(0:20);"
EXTRA += "L = reshape(w(1:301 * 333), 301, 333) + 1;"


@pytest.fixture(autouse=True)
def _compiled_whatever_the_size(monkeypatch):
    monkeypatch.setattr(repetition, "_LONGEST_OPERATION", 1e9)


@pytest.mark.parametrize("name", BODIES)
def test_the_bits_are_those_of_a_sequential_run(name):
    record = check_against_sequential(f"{DATA}{EXTRA} for k = 1:6, {BODIES[name]} s = s + 1; end")
    assert record.exits == [0], record.obstacles


@pytest.mark.parametrize("change", ["x(29000) = -1;", "p(29000) = 40000;", "i = i([2 1 3:end]);"])
def test_a_guard_that_fails_on_any_core_undoes_the_statement(change):
    code = f"""{DATA}{EXTRA} x = abs(x); for pass = 1:2, disp(pass)
        for k = 1:5, y = sqrt(x) + x(p); B = A(i, :); s = s + k; end, {change} end"""
    assert check_against_sequential(code, may_fail=True).exits[0] == 0


def test_shared_statements_are_segments_of_the_trace():
    bench = Bench(trace=True, workers=2)
    with eager_compilation():
        bench.eval(f"{DATA}\nfor k = 1:5000, x = x .* 0.5 + sin(x); end")
    shared = [one for one in segments(bench, "for k") if one.operations[0] == "compiled statement"]
    assert len(shared) > 4990


def test_the_tuner_settles_on_the_fastest_floor_and_tries_again_later():
    tuner, tried = tuning.Tuner(), []
    while tuner.is_trying:
        tried.append(tuner.floor)
        tuner.observe(2_000_000, 900 if tuner.floor == 60_000 else 500)
    assert len(set(tried)) == 3 and (tuner.floor, tuner.pace) == (60_000, 2_000_000 / 900)
    tuner.observe(10**10, 1)
    assert tuner.is_trying


def test_a_loop_that_segments_outpace_goes_back_to_them(monkeypatch):
    outpaced, run = NativeLoop.is_outpaced, NativeLoop.run

    def against_a_fast_rival(loop, *arguments):
        loop.rival_time = 1
        return run(loop, *arguments)

    monkeypatch.setattr(NativeLoop, "run", against_a_fast_rival)
    bench, reference, code = Bench(workers=2), Bench(sequential=True), f"{DATA} for k = 1:3000, x = sin(x) + 1; end"
    with eager_compilation() as record, mock.patch.object(NativeLoop, "is_outpaced", outpaced):
        bench.eval(code)
    reference.eval(code)
    assert len(record.exits) == 1 and record.exits[0] != 0
    assert_same_bits(bench["x"], reference["x"])


@pytest.mark.parametrize(("term", "is_fetched_ahead"), [("tanh(A(:, k))", True), ("2 * A(:, k)", False)])
def test_only_a_heavy_sum_fetches_its_elements_ahead(term, is_fetched_ahead):
    with mock.patch.object(Code, "intrinsic", autospec=True, side_effect=Code.intrinsic) as intrinsic:
        check_against_sequential(f"{DATA} for k = 150:-1:1, s = s + sum({term}); end")
    assert any("prefetch" in call.args[1] for call in intrinsic.call_args_list) == is_fetched_ahead
