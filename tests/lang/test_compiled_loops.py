"""A compiled loop leaves exactly what the sequential run does."""

from pathlib import Path

import pytest
from conformance.run import load
from loop_support import check_against_sequential, check_runs_natively, eager_compilation
from support import Bench

from workbench.lang.loops.routines import Routines
from workbench.lang.loops.running import NativeLoop

NATIVE_THROUGHOUT = {
    "scalars": "x = 0.3; v = 0; for k = 1:50, v = v + 0.01 * (-sin(x) - v / k) ^ 2; x = x + exp(-v) * sqrt(k); end",
    "branches": """n = 27; c = 0;
        while n ~= 1, if mod(n, 2) == 0 && n > 0, n = n / 2; elseif n < 0 | c > 1e4, break; else, n = 3 * n + 1; end
        c = c + 1; if c < 5, continue; end, last = c; end""",
    "nested": """U = rand(9, 20); for s = 1:9, for j = 2:19, for i = 8:-1:2
        U(i, j) = (U(i-1, j) + U(i+1, j) + U(i, j-1) + U(end, j+1)) / 4; end, end, end""",
    "triangular": """L = tril(rand(20)) + eye(20); b = rand(20, 1); x = zeros(20, 1);
        for i = 1:20, x(i) = (b(i) - L(i, 1:i-1) * x(1:i-1)) / L(i, i); end""",
    "elimination": """A = rand(20) + 9 * eye(20); n = 20; for k = 1:n-1, for i = k+1:n
        A(i, k:n) = A(i, k:n) - A(i, k) / A(k, k) * A(k, k:n); end, end""",
    "empty_inner_loop": "s = 0; for k = 1:20, for j = 1:mod(k, 4), s = s + j; end, end",
    "fractional": "s = 0; for t = 0:0.1:3, for u = t:-0.3:-1, s = s + t * u; end, end",
    "over_values": "s = 0; w = rand(1, 20); for a = w, for b = w(1:3) * 2, s = s + a * b; end, end",
    "runge_kutta": """m = 0.5; f = @(t, y) [y(2); m * (1 - y(1)^2) * y(2) - y(1) + t]; y = [2; 0]; Y = zeros(2, 30);
        for k = 1:30, a = f(k, y); b = f(k, y + 0.05 * a); y = y + 0.1 * (a + 2 * b) / 3; Y(:, k) = y; end""",
    "functions": """p.g = 9.8; p.inner.c = [1 2]; y = [1; 0]; for k = 1:30, [d, e] = slope(y, p); y = y + d / 99; end
        function [dy, e] = slope(y, p, h), if nargin < 3, h = 2; end
        dy(1, 1) = y(2); dy(2, 1) = -p.g * y(1) * p.inner.c(h); e = 0; for k = 1:2, e = e + y(k)^2;
        if e > 3, return; end, end, end""",
    "struct_in_and_out": """s.x = 0; s.v = [1 2]; s.name = 'a'; old = s; for k = 1:30, s = advance(s, k); end
        function s = advance(s, k), s.x = s.x + s.v(1); if k > 9, s.v(2) = k; end, end""",
    "globals": """global g; g = 3; s = 0; for k = 1:30, g = g + 1; s = s + scaled(k); end
        function y = scaled(x), global g; y = g * x; end""",
    "small_matrices": """A = rand(3); P = eye(3); v = [1 2 3];
        for k = 1:30, P = A * P * A' / 9 + v' * v; w = cross(v, P(1, :)) / norm(v); v = v + w / 99 + dot(w, v); end""",
    "medium_matrices": """A = rand(40) / 20; x = rand(40, 1); for k = 1:20, x = A * x + 1;
        r = x(1:30)' * A(1:30, :); end""",
    "slices": """u = rand(200, 1); for k = 1:30
        u(2:end-1) = u(2:end-1) + 0.2 * (u(3:end) - 2 * u(2:end-1) + u(1:end-2)); w = u(end:-2:1)'; d = diff(u); end""",
    "reductions": """A = randn(70, 9); v = randn(1, 5000); for k = 1:9
        a = sum(A(:, k)); b = sum(A, 2); c = mean(A); [d, e] = max(abs(A(:, k))); [f, g] = min(A, [], 2);
        h = sum(v); i = prod(A(k, :)); j = any(A > 2); l = all(A(:) < 9); m = nnz(A > 0);
        n = norm(A(:, k), Inf); end""",
    "masks_and_gathers": """x = randn(1, 40); p = [3 1 2; 9 9 8]; for k = 1:20
        a = x(x > 0); x(x < -1) = k / 9; b = x(p); c = find(x > 0.5); x([1 2]) = x([2 1]); d = find(x, 1); end""",
    "broadcasting": "X = rand(3, 30); for k = 1:30, d = sqrt(sum((X - X(:, k)) .^ 2, 1)); G = d' .* d(1:20); end",
    "growth": """a = []; b = []; c = []; D = []; E = []; for k = 1:300
        a(end+1) = k; b = [b k]; c = [c; k]; D(:, end+1) = [k; 1]; E = [E; k 2]; f(2 * k) = numel(a) + b(end); end""",
    "growth_by_rows": """P = []; W = []; R = zeros(0, 6); H = ones(2, 9); G = ones(2); K = ones(2, 5); T = true(2);
        for k = 1:300, H(k + 2, :) = k * (1:9); G(2 * k + 2, 2) = k;
        P = [P; k 1 2]; W = [W; H(k, :); H(1, :)]; R(end + 1, :) = 1:6; H(1, 2:3) = G(end, :); m = mean(H) + W(k, 2);
        K(k + 2, 1 + mod(k, 5)) = P(k); T(k + 2, :) = [k > 9, true]; end""",
    "powers": """A = rand(3); for k = 1:20, B = A ^ 2 + A ^ -1; z = (k + 1i) ^ 0.5;
        for j = 1:40, A = A * 0.999 + eye(3) * sin(j) / 999; end, end""",
    "strings": """how = "Fast"; p.kind = "b"; s = 0; for k = 1:20, s = s + (how == "Fast") + strcmpi(how, 'FAST');
        switch p.kind, case {"a", "b"}, s = s + picked("up") + isstring(how); end, end
        function y = picked(way), y = 1 + (way ~= 'up') + strcmp(way, "up"); end""",
    "growth_inside": """for k = 1:20, a = []; for j = 1:k, if mod(j, 3) == 0, a(end+1) = j;
        end, end, n(k) = length(a); end""",
    "complex": """N = zeros(1, 30); for k = 1:30, z = 0; c = k / 30 - 0.8 + 0.3i; n = 0;
        while abs(z) < 2 && n < 20, z = z^2 + c; n = n + 1; end, N(k) = n + real(exp(1i * z)); end""",
    "classes": """I = uint8(255 * rand(5, 20)); J = zeros(5, 20); s = single(0); h = uint32(7);
        t = false(1, 20); w = int64(1);
        for k = 1:20, I(2, k) = I(1, k) * 1.5 + I(3, k); J(k) = I(k); s = s + sin(single(k)) / 3; t(k) = k - 2;
        h = bitxor(bitshift(h, 3), uint32(k)); w = w * 7; q = bitand(k, 5); end""",
    "loose_flags": """n = 0; for k = 1:30, found = 0; if mod(k, 3) == 0, found = true; end
        if found, n = n + found; end, end""",
    "sum_starts_as_scalar": "for k = 1:20, F = 0; for j = 1:3, F = F + [j; k]; end, G = F'; end",
    "text": """s = 'the quick brown fox jumps'; how = 'fast'; n = 0; for k = 1:length(s)
        switch s(k), case {'a', 'e', 'o'}, n = n + 1; case ' ', s(k) = s(1); end
        if strcmp(how, 'fast'), n = n + (s(k) - 'a'); end, end""",
    "random": """rng(3); s = 0; for k = 1:40, s = s + rand * randn + randi(6) + sum(rand(1, 3)); v = randn(20, 1); end
        after = [rand randn];""",
    "struct_arrays": """p = struct('x', num2cell(rand(2, 9), 1), 'm', 2); q = p; c = num2cell(1:9);
        for k = 1:numel(p), for j = 1:length(p), p(k).x = p(k).x + p(j).m * p(j).x / 99; end
        p(k).x(2) = c{end}; c{k} = p(k).m * 2; end""",
    "swap": "a = 1; b = 2; x = 1:20; for k = 1:19, [a, b] = deal(b, a + b); [x(k), x(k+1)] = deal(x(k+1), x(k)); end",
    "shared_arrays": """a = zeros(1, 3000); b = a; c = zeros(1, 50); d = c; s.v = rand(1, 2000); t = s;
        for k = 1:50, a(k) = b(k) + k; c(k) = k; e = c; s.v(k) = t.v(k + 1); end""",
    "linear_algebra": """A = rand(4) + 3 * eye(4); b = rand(4, 2); for k = 1:20
        b = A \\ b; c = b' / A; A(k - 4 * floor((k - 1) / 4)) = det(A) / 99; D = inv(A) * trace(A); end""",
    "blas": """A = rand(40, 30); B = rand(30, 20); v = rand(1, 40);
        for k = 1:9, C = A * B; B = A' * C / 300; w = v * A; end""",
    "library": """x = [randn(1, 30) NaN 0 -0 0]; for k = 1:20, [a, b] = sort(x); [c, d] = sort(x', 'descend'); x(k) = 0;
        e = cumsum(x(1:k)); f = repmat([k; 1], 2, 3); g = polyval([1 2 k], x); h = fliplr(x);
        m = isequal(a, x); n = ismember(k, b); end""",
    "deletion": """q = 1:60; A = rand(30, 2); R = zeros(0, 2); for k = 1:20
        q(k) = []; q(q == 50 - k) = []; A(1, :) = []; R(end+1, :) = [k q(k)]; end""",
    "calls_back": """x = 0:20; y = sin(x); s = 0; for k = 1:20, for j = 1:40, s = s + j / k; end
        s = s + erf(k / 9) * interp1(x, y, k / 2, 'linear') + median(y(1:k)); [q, r] = qr([k 1; 2 s]); z = sqrt(k + 1i);
        for j = 1:40, s = s + q(2) * r(1) / j + sin(j) * cos(j) * exp(-j) + sum(q * r * q' * [1; j]); end, end""",
    "pages": """T = rand(3, 20, 6); for k = 1:6, for j = 1:20, T(:, j, k) = T(:, j, end) * T(j + k);
        end, M = T(:, :, k); end""",
}

WITH_SIDE_EXITS = {
    "printing": "s = 0; for k = 1:30, s = s + k; if mod(k, 7) == 0, fprintf('%d\\n', s); end, s = s * 2; end",
    "inside_nested_loops": """s = 0; for a = 1:9, for b = [2 4 6], for c = 0:0.5:2
        c = c + 1; if a * b == 28, disp(c); end, s = s + c; end, end, end""",
    "random_numbers_are_given_back": """rng(1); for k = 1:40, z(k) = sqrt(rand - 0.1) + randn;
        end, after = [rand randn];""",
    "in_a_test": "k = 0; x = 1:20; try, while x(k + 1) > 0, k = k + 1; end, catch e, disp(e.identifier), end",
    "in_a_nested_test": "n = 0; for j = 1:20, k = 15; while real(sqrt(k - j)) > 0, k = k - 1; n = n + 1; end, end",
    "in_a_callee": """s = 0; for k = 1:30, s = s + checked(k); end
        function y = checked(x), y = x; if x == 20, disp('twenty'); end, y = y * 2; end""",
    "second_target_fails": """a = 0; x = zeros(1, 20); for k = 1:25, try, [a, x(21 - k)] = deal(k, a);
        catch, end, end""",
    "return_from_script": "for k = 1:30, for j = 1:9, if k * j == 81, return; end, end, end, k = 0;",
    "handle_changes": "f = @sin; s = 0; for k = 1:30, s = s + f(k); if k == 20, f = @(x) x; end, end",
    "name_becomes_a_variable": "s = 0; for k = 1:30, s = s + pi; if k == 20, eval('pi = 3;'); end, end",
    "a_call_back_warns_or_fails": """s = 0; for k = 1:20, for j = 1:9, s = s + sum(sum(eye(3) * eye(3) * j)); end
        try, p = polyfit([1 2 k], [1 2 4], 2); f = factorial(15 - k); n = linspace(0, 1, k); catch, end, end""",
    "huge_angles": "x = ones(1, 30); for k = 1:30, y = sin(x * 10 ^ k); z = cos(10 ^ k); end",
}


@pytest.mark.parametrize("name", NATIVE_THROUGHOUT)
def test_a_loop_runs_natively_to_its_end(name):
    check_runs_natively(NATIVE_THROUGHOUT[name])


@pytest.mark.parametrize("name", WITH_SIDE_EXITS)
def test_a_side_exit_hands_back_with_all_state_intact(name):
    assert check_against_sequential(WITH_SIDE_EXITS[name]).exits


INDEPENDENT = {
    "columns": "A = rand(50, 40); for i = 1:40, t = A(:, i) + 1; B(i) = sum(sin(t)); A(:, i) = t / size(A, 1); end",
    "last_write_wins": "for i = 40:-1:1, B(1:i) = sqrt(i); end",
    "private_and_seldom_assigned": "for i = 1:40, if i < 17 && mod(i, 2), v = (1:i) * 2; w = i; end, B(i) = i; end",
    "nested": "A = zeros(30, 41); C = A; for j = 1:40, s = 0; for i = 1:30, s = s + i * j; A(i, j + 1) = s; end, end",
    "fields": "s.a = zeros(1, 40); s.b = 2; t = s; for i = 1:40, s.a(i) = s.b * i; end",
}
DEPENDENT = {
    "sum": "s = 0; for i = 1:40, s = s + sin(i); B(i) = i; end",
    "recurrence": "for i = 2:40, B(i) = B(i - 1) + 1; end",
    "whole_array_is_read": "for i = 1:40, B(i) = sum(B) + 1; end",
    "rows_and_columns": "A = rand(40); for i = 1:40, A(i, :) = A(:, i); end",
    "histogram": "for i = 1:40, k = mod(i, 3) + 1; B(k) = B(k) + 1; end",
    "seldom_assigned": "w = 1; for i = 1:40, if mod(i, 7) == 0, w = i; end, B(i) = w; end",
    "assigned_in_a_loop_that_may_not_run": "w = 1; for i = 1:40, for j = 1:mod(i, 3), w = i; end, B(i) = w; end",
    "break": "for i = 1:40, B(i) = i; if i == 20, break; end, end",
    "random": "for i = 1:40, B(i) = rand; end",
    "through_a_global": """global G; G = ones(1, 40); for i = 2:40, G(i) = before(i); end
        function y = before(i), global G; y = G(i - 1) + 1; end""",
    "through_a_closure": """for i = 2:40, B(i) = apply(@(i) B(i), i - 1) + 1; end
        function y = apply(f, x), y = f(x); end""",
    "a_call_changes_the_counter": """global i; for i = 1:40, z = back(); B(i) = mod(B(i) * 3 + z, 1001); end
        function z = back(), global i; z = i; i = 1; end""",
    "through_a_struct": """s.a = ones(1, 40); for i = 2:40, s.a(i) = before(s, i); end
        function y = before(s, i), y = s.a(i - 1) + 1; end""",
    "struct_array": "p = struct('x', num2cell(1:40)); for i = 2:40, p(i).x = p(i - 1).x * 2; end",
}


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_iterations_run_in_batches(name):
    assert check_against_sequential(f"B = zeros(1, 40); {INDEPENDENT[name]}").spread[-1]


@pytest.mark.parametrize("name", DEPENDENT)
def test_other_iterations_run_in_order(name):
    record = check_against_sequential(f"B = zeros(1, 40); {DEPENDENT[name]}")
    assert record.exits
    assert not record.spread


@pytest.mark.parametrize("product", ["B * B(:, 1:n)", "B(1:n, :) * B"])
def test_a_product_stays_compiled_while_a_factor_is_now_a_vector_and_now_a_matrix(product):
    check_runs_natively(f"B = magic(100) / 7; u = 0; for k = 1:40, n = 1 + mod(k, 3); y = {product}; u = u + y(2); end")


@pytest.mark.parametrize("kind", ["A", "single(A)", "A + 1i * A(end:-1:1, :)"])
def test_products_for_the_library_are_compiled_and_grams_are_hermitian(kind):
    check_runs_natively(f"""rng(1); A = rand(23, 19); X = {kind}; u = 0;
        for k = 1:30
            Y = X * k; C = Y' * Y; D = Y * Y.'; v = Y * C(:, 3); w = v.' * Y; E = A' * Y;
            u = u + any(any(C ~= C')) + any(any(D ~= D.'));
        end
        assert(u == 0)""")


def test_two_calls_of_a_function_make_no_gram_matrix():
    check_runs_natively("rng(1); for k = 1:30, G = noise' * noise; end\nfunction y = noise, y = rand(20); end")


def test_a_private_array_that_was_kept_is_not_changed_by_the_next_batches():
    program = """A = magic(60); B = zeros(1, 40); kept = {};
        for pass = 1:4
            for i = 1:40, v = A(:, 1:i) * pass; B(i) = sum(v(:)); end
            kept{pass} = v; disp(pass)
        end"""
    assert sum(check_against_sequential(program).spread) > 1


def test_an_error_in_one_batch_undoes_the_later_ones():
    program = "B = zeros(1, 40); C = B; x = [1:19 -1 1:20]; for i = 1:40, B(i) = 1; C(1:i) = i; y = x(x(i)); end"
    assert check_against_sequential(program, may_fail=True).spread == [False]


def test_an_error_belongs_to_its_statement():
    record = check_against_sequential("x = 1:20;\nfor k = 1:30\nn = k;\ny = x(k);\nn = 0;\nend", may_fail=True)
    assert record.exits == [4]


@pytest.mark.parametrize("case", load(Path(__file__).parents[1] / "conformance/hotloops.cases"), ids=lambda c: c.name)
def test_late_changes_in_compiled_loops(case, bench):
    with eager_compilation() as record:
        assert bench.output(case.files["main.m"]).strip() == case.expected.strip()
    assert record.exits or record.obstacles


@pytest.mark.parametrize(
    "forever",
    [
        "while true, n = n + 1; end",
        "for k = 1:9, n = n + spin(k); end\nfunction y = spin(k), y = 1; while k > 5, end, end",
    ],
)
def test_a_compiled_loop_can_be_stopped(forever, monkeypatch):
    bench, poll = Bench(), NativeLoop._poll
    monkeypatch.setattr(NativeLoop, "_poll", lambda self: bench.interrupt() or poll(self))
    with eager_compilation(), pytest.raises(KeyboardInterrupt):
        bench.eval(f"n = 0; {forever}")
    assert bench["n"] >= 5


def test_a_fault_in_the_compiler_leaves_the_loop_to_the_interpreter(bench, monkeypatch, capsys):
    monkeypatch.setattr(Routines, "assign", lambda *_: {}["planted"])
    with pytest.raises(AssertionError, match="the compiler raised"), eager_compilation():
        bench.eval("s = 0; for k = 1:30, s = s + k; end")
    assert bench["s"] == 465
    assert "did not compile" in capsys.readouterr().err
