"""Whole programs give the same bits whatever runs them. The reference is a sequential run."""

import numpy as np
import pytest
from support import Bench, assert_same_bits, await_specialised_kernels

SETUP = """
rng(7); A = rand(130, 70) - 0.5; v = rand(9001, 1) - 0.5; T = rand(5, 40, 33) - 0.5; S = single(A);
Z = A + 1i * A(end:-1:1, :); N = A; N(3, :) = NaN; N(:, 5) = NaN; U = uint8(255 * (A + 0.5)); W = rand(3, 9000);
"""
PROGRAMS = {
    "elementary": "a = sin(40 * A) .* exp(A) + tanh(A) ./ log(2 + A); b = cos(S * 300) + atan2(S, 2) .^ 2;",
    "sums": "a = sum(A, 1); b = sum(A, 2); c = sum(v); d = sum(W, 2); e = sum(W, 1); f = sum(S(:));",
    "pages": "a = sum(T, 1); b = sum(T .^ 2, 2); c = prod(T + 1, 3); d = permute(T, [3 1 2]) + 1;",
    "extremes": "[a, b] = max(N); [c, d] = min(N, [], 2); [e, f] = max(v); g = max(N, 0);",
    "complex": "a = Z .* Z ./ (Z + 2); b = abs(Z); c = sum(Z .* conj(Z)); d = sqrt(A); e = exp(Z);",
    "integers": "a = U + U; b = U * 1.7; c = bitxor(U, uint8(9)); d = int16(A * 1e5); e = sum(U > 9);",
    "bands": "a = sum(A(:, 1:12), 2); b = max(A(:, 1:13) .* v(1:13)', [], 2); c = sum(A(:, 1:21) .* -v(1), 2);"
    "d = sum(A(:, 1:20) .* abs(v(1:20)'), 2); e = sum(Z(:, 1:29), 2); f = prod(S(1:77, :) + 1, 2);",
    "whole sums": "a = sum(double(uint32(4.3e9 * (W + 0.9))), 2); b = sum(double(int32(4.3e9 * v - 2e9)));"
    "c = sum(double(int16(7e4 * A)), 2); d = mean(U); e = sum(A > 0, 2); f = sum(double(int32(-5e9 * A)), 2);"
    "g = sum(double(intmax('uint32') - uint32(v < -0.49)));",
    "masks": "a = v(v > 0); b = sum(v(v > 0.1) .^ 2); c = A; c(c < 0) = 0; d = find(A > 0.4); e = any(N > 0.49);",
    "stencil": "a = A; for k = 1:5, a(2:end-1, 2:end-1) = (a(1:end-2, 2:end-1) + a(3:end, 3:end)) / 2; end",
    "columns": "a = zeros(9001, 4); for k = 1:4, a(:, k) = v * k; a(1:2:end, k) = a(1:2:end, k) - sum(v); end",
    "joins": "a = [A; -A]; b = [v(end:-1:1), v]'; c = repmat(A(:, 1), 2, 30) + (1:30); d = diff(v);",
    "shifts": "a = circshift(A, [3 -200]); b = circshift(v + 1, -1); c = circshift(T, 2, 3); d = circshift(A', 70);",
    "random": "a = randn(5000, 1); b = randn(5000, 1, 'single'); rng(1, 'philox'); c = rand(70); d = randn;",
    "ranges": "a = 0:0.001:7; b = linspace(-1, 1, 5000); c = mean(a .* a); d = std(v); e = norm(v); f = v' * v;",
}


def results(program, **options):
    bench = Bench(**options)
    bench.eval(SETUP + program)
    return {name: np.array(bench[name]) for name in "abcdefg" if bench[name] is not None}


def assert_same_results(actual, expected):
    assert actual.keys() == expected.keys()
    for name in expected:
        assert_same_bits(actual[name], expected[name])


@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 2}, {"workers": 7}, {"device": "opencl"}], ids=str)
@pytest.mark.parametrize("name", PROGRAMS)
def test_every_mode_agrees_with_a_sequential_run(name, options):
    assert_same_results(results(PROGRAMS[name], **options), results(PROGRAMS[name], sequential=True))


@pytest.mark.parametrize("name", PROGRAMS)
def test_specialised_kernels_agree_with_a_sequential_run(name, monkeypatch):
    monkeypatch.setattr("workbench.vp.processor._HOT_TIME", 0)
    results(PROGRAMS[name])
    await_specialised_kernels()
    bench = Bench(trace=True)
    bench.eval(SETUP + PROGRAMS[name])
    assert any(one.stage == "specialised" for one in bench.trace.segments)
    assert_same_results(results(PROGRAMS[name]), results(PROGRAMS[name], sequential=True))


@pytest.mark.parametrize("function", ["sin", "exp", "tanh", "atan", "asinh"])
def test_scalars_small_arrays_and_kernels_share_one_definition(function):
    bench = Bench()
    bench.eval(f"x = 9 * randn(2000, 1); a = {function}(x); b = {function}(x(1:50)); c = arrayfun(@{function}, x);")
    assert_same_bits(bench["b"], bench["a"][:50])
    assert_same_bits(bench["c"], bench["a"])


def test_a_short_vector_is_summed_from_left_to_right():
    bench = Bench()
    bench.eval("x = rand(20, 500) .* 10 .^ randi(9, 20, 500); a = sum(x); b = 0; for k = 1:20, b = b + x(k, :); end")
    assert_same_bits(bench["a"], bench["b"])
