"""Factorisations and solvers, checked by the identities that define them."""

import numpy as np
import pytest
from support import Bench

from workbench.lang import lapack, solving, sparse_solving
from workbench.lang.sparse import matrix_of

pytestmark = pytest.mark.filterwarnings("error")

SETUP = """
rng(1); n = {order}; make = @(m, k) {make}; A = make(n, n); B = make(n, n); b = make(n, 2); I = eye(n, class(A));
H = A' * A; H = (H + H') / 2 + I; K = B + B'; T = make(n + 3, n); W = T';
"""
MAKERS = {"real": "rand(m, k) - 0.5", "complex": "rand(m, k) - 0.5 + 1i * rand(m, k)"}
MAKERS["single"] = "single(rand(m, k) - 0.5)"
# Each leaves two matrices that must be equal.
IDENTITIES = r"""
x = A * (A \ b); y = b;
x = H * (H \ b); y = b;
U = triu(H); x = [U * (U \ b), U' * (U' \ b)]; y = [b b];
U = triu(tril(H, 2), -1) + n * I; x = U * (U \ b); y = b;
U = diag(diag(H)); x = (b' / U) * U; y = b';
x = T \ (T * b); y = b;
x = W * (W \ b); y = b;
x = [inv(A) * A, inv(H) * H, pinv(T) * T]; y = [I I I];
x = det(A * B); y = det(A) * det(B);
[L, U, P] = lu(W); x = L * U; y = P * W;
[L, U] = lu(T); x = L * U; y = T;
[Q, R, p] = qr(T, 'econ', 'vector'); x = Q * R; y = T(:, p);
[C, R] = qr(T, T * b, 0); x = R \ C; y = b;
R = chol(triu(H)); L = chol(tril(H), 'lower'); x = [R' * R, L * L']; y = [H H];
v = b(:, 1); R = cholupdate(chol(H), v); x = [R, cholupdate(R, v, '-')]; y = [chol(H + v .* v'), chol(H)];
[L, D, P] = ldl(K); [M, E] = ldl(K); x = [P * tril(L) * D * L' * P', M * E * M']; y = [K K];
[U, D, p] = ldl(triu(K), 'upper', 'vector'); x = U' * D * U; y = K(p, p);
[U, S, V] = svd(W); [P, s, Q] = svd(W, 'econ', 'vector'); x = [U * S * V', P * diag(s) * Q']; y = [W W];
Z = null(W); x = [W * Z; Z' * Z]; y = [0 * A(:, 1:3); eye(3)];
Q = orth([T T]); x = Q * Q' * T; y = T;
[V, D, L] = eig(A); x = [A * V, L' * A]; y = [V * D, D * L'];
[V, d] = eig(A, 'nobalance', 'vector'); x = [A * V; vecnorm(V)]; y = [V .* d.'; ones(1, n)];
[V, D] = eig(K, H); x = [K * V, V' * H * V]; y = [H * V * diag(sort(diag(D))), I];
[V, D, L] = eig(A, H); x = [A * V, L' * A]; y = [H * V * D, D * L' * H];
[X, e] = polyeig(A, B, H); x = A * X + B * X .* e.'; y = -H * X .* e.' .^ 2;
[U, S] = schur(A); [V, C] = schur(A, 'complex'); x = [U * S * U', V * triu(C) * V']; y = [A A];
[P, S] = hess(A); [Q, C] = hess(K); x = [P * triu(S, -1) * P', Q * C * Q']; y = [A K];
M = A; M(2, [1 3:n]) = 0; M(:, 1) = 64 * M(:, 1); [S, C] = balance(M); x = S * C; y = M * S;
M = A; M(2, [1 3:n]) = 0; M(:, 1) = 64 * M(:, 1); [s, p, C] = balance(M); x = s .* C; y = M(p, p) .* s';
[S, C, Q, Z, V] = qz(A, H); x = [triu(S), C, A * V]; y = [Q * A * Z, Q * H * Z, H * V * diag(diag(S) ./ diag(C))];
x = [expm(logm(H + A)), sqrtm(A) ^ 2, (H ^ (1 / 3)) ^ 3]; y = [H + A, A, H];
x = funm(A / 4, @sin) ^ 2 + funm(A / 4, @cos) ^ 2; y = I + 0 * A;
M = A / 4; x = funm(M, @(z, k) 2 ^ k * exp(2 * z)); y = expm(2 * M);
X = sylvester(A, H + n * I, B); x = A * X + X * (H + n * I); y = B;
x = linsolve(triu(H), b, struct('SYM', true, 'POSDEF', true)); y = H \ b;
x = lsqminnorm(W, b); y = pinv(W) * b;
D = decomposition(A); x = [D \ b, D' \ b, (b' / D)', (2 * D) \ (1i * b)]; y = [A \ b, A' \ b, A' \ b, A \ b * 0.5i];
x = [decomposition(triu(H), 'chol', 'upper') \ b, decomposition(T) \ (T * b)]; y = [H \ b, b];
Z = pagemtimes(cat(3, A, B), 'ctranspose', cat(4, H, K), 'none'); x = Z(:, :); y = [A' * H, B' * H, A' * K, B' * K];
x = kron(A, b') * reshape(B, [], 1); y = reshape(b' * B * A.', [], 1);
""".strip().splitlines()


def assert_identity(bench, code, tolerance):
    bench.eval(code + " x = full(x); y = full(+y);")
    x, y = np.array(bench["x"]), np.array(bench["y"])
    assert (x.shape, x.real.dtype) == (y.shape, y.real.dtype), code
    assert np.abs(x - y).max() <= tolerance * np.abs(y).max(), code
    assert not bench.err.getvalue(), code


@pytest.mark.parametrize(("kind", "order"), [("real", 4), ("real", 33), ("complex", 17), ("single", 5)])
def test_identities(bench, kind, order):
    bench.eval(SETUP.format(order=order, make=MAKERS[kind]))
    for code in IDENTITIES:
        assert_identity(bench, code, 1e-3 if kind == "single" else 1e-10)


@pytest.mark.parametrize("kind", ["real", "complex"])
def test_large_systems_and_a_matrix_that_changes_between_solves(bench, kind):
    bench.eval(SETUP.format(order=170, make=MAKERS[kind]))
    for code in (
        r"x = [A * (A \ B), H * (H \ B), A * inv(A)]; y = [B B I];",
        r"A \ b; A(1) = 7; x = A * (A \ b); A(:, 2) = B(:, 2); x = [x, A * (A \ b)]; y = [b b];",
    ):
        assert_identity(bench, code, 1e-9)


@pytest.mark.parametrize("kind", ["real", "complex", "single"])
def test_many_rows_divided_by_a_small_matrix(bench, kind):
    bench.eval(SETUP.format(order=5, make=MAKERS[kind]) + "T = repmat(B', 9000, 1) + 1;")
    for divisor in ("A([3 1 5 2 4], :)", "triu(A)", "tril(A)", "H"):
        assert_identity(bench, f"x = (T / {divisor}) * {divisor}; y = T;", 1e-3 if kind == "single" else 1e-10)
    bench.eval("warning('off'); lastwarn(''); T / ones(5); [~, id] = lastwarn;")
    assert bench["id"] == "MATLAB:singularMatrix"


@pytest.mark.parametrize("divisor", ["diag([1 2 4])", "[1 2 3; 0 1 2; 0 0 1]", "[1 0 0; 2 1 0; 3 2 1]"])
def test_missing_values_spread_no_further_in_many_rows_than_in_a_few(bench, divisor):
    bench.eval(
        f"B = ones(20000, 3); B(1) = Inf; B(2, 2) = NaN; X = B / {divisor}; X = X(1:3, :); Y = B(1:3, :) / {divisor};"
    )
    np.testing.assert_array_equal(bench["X"], bench["Y"])


def test_clear_and_the_end_of_a_command_let_recent_systems_go(bench, monkeypatch):
    held, factorise = [], sparse_solving.factorise
    monkeypatch.setattr(
        sparse_solving, "factorise", lambda matrix: held.append(len(kept["sparse systems"])) or factorise(matrix)
    )
    kept = bench._interpreter.keepsakes
    bench.eval(r"for k = 1:3, (k * speye(50)) \ ones(50, 1); if k == 2, clear x, end, end")
    assert held == [1, 2, 1]
    assert not kept


@pytest.mark.parametrize(("module", "stored"), [(solving, "full"), (sparse_solving, "sparse")])
def test_a_matrix_that_is_formed_anew_is_factorised_only_until_it_repeats(bench, monkeypatch, module, stored):
    calls, factorise = [], module.factorise
    monkeypatch.setattr(module, "factorise", lambda matrix: calls.append(1) or factorise(matrix))
    bench.eval(rf"""n = 60; e = ones(n, 1); A = {stored}(spdiags([e -2 * e e], -1:1, n, n)); worst = 0;
        for k = 1:30
            M = speye(n) - 0.4 * A; M(7, 9) = k > 20;
            worst = max(worst, norm(M * (M \ (k * e)) - k * e));
        end""")
    assert bench["worst"] < 1e-11
    assert 2 <= len(calls) <= 4


def test_the_method_follows_the_structure(bench):
    bench.eval("""
        n = 200; rng(0); R = rand(n); e = ones(n, 1); band = full(spdiags([e 5 * e 2 * e], -1:1, n, n));
        diagonal = diag(1:n); triangular = tril(R); chol = R + R' + n * eye(n); lu = R + R'; banded = band;
        s_banded = sparse(band); s_triangular = sparse(triangular .* (R > 0.9)) + speye(n); s_lu = s_triangular * band;
    """)
    with bench._running():
        for name in ("diagonal", "triangular", "banded", "chol", "lu"):
            assert solving.factorise(bench[name]).method == name
        for name in ("banded", "triangular", "lu"):
            assert sparse_solving.factorise(matrix_of(bench[f"s_{name}"])).method == name


SPARSE_SYSTEMS = (
    "L", "L - 3 * I", "L + triu(L, 2)", "L(p, p)", "L(p, p) - 3.3 * I", "L(p, :)", "triu(L)",
    "tril(L(p, p))", "diag(diag(L))",
    "triu(tril(L, 1), -1)", "tril(triu(L, -1))", "L(p, p) + 1i * I", "L + 1i * (triu(L, 1) - tril(L, -1)) / 9", "I > 0",
)  # fmt: skip
GRID = """
e = ones(12, 1); T = spdiags([-e 2 * e -e], -1:1, 12, 12); L = kron(T, speye(12)) + kron(speye(12), T); I = speye(144);
rng(2); [~, p] = sort(rand(1, 144)); b = rand(144, 2);
"""


def test_sparse_systems_agree_with_full_ones(bench):
    bench.eval(GRID)
    for system in SPARSE_SYSTEMS:
        bench.eval(f"A = {system}; F = full(A);")
        for code in (
            r"x = [A \ b, A \ (1i * b), (b' / A)', A \ b]; y = [F \ b, F \ (1i * b), (b' / F)', F \ b];",
            r"x = [A \ I(:, 1:3), inv(A)]; assert(issparse(x)); y = [F \ eye(144, 3), inv(F)];",
            "x = det(A); y = det(F);",
            "[S, U, P] = lu(A); x = tril(S) * triu(U); y = P * A;",
            "[S, U, r, c] = lu(A, 'vector'); [M, V] = lu(A); x = [S * U, M * V]; y = [A(r, c), A];",
            r"D = decomposition(A); x = [D \ b, D' \ b]; y = [F \ b, F' \ b];",
        ):
            assert_identity(bench, code, 1e-9)
        assert_identity(bench, "x = condest(A); y = cond(F, 1);", 0.5)


def test_sparse_factors_and_orderings(bench):
    bench.eval(GRID + "A = L(p, p);")
    for code in (
        "x = chol(A); y = chol(full(A));",
        "[R, k, P] = chol(A, 'lower'); assert(k == 0 && nnz(R) < nnz(chol(A)) / 2); x = R * R'; y = P' * A * P;",
        "C = A; C(9, 9) = -1; [R, k] = chol(C); assert(k == 9); x = R(:, 1:8)' * R; y = C(1:8, :);",
        "[Q, R] = qr(A); assert(issparse(R)); x = Q * R; y = A;",
        "x = expm(A); y = expm(full(A));",
        "x = normest(A, 1e-3); y = x; assert(abs(x / norm(full(A)) - 1) < 0.05);",
        "q = symrcm(A); assert(bandwidth(A(q, q)) <= 13); x = sort(q); y = 1:144;",
        "q = colamd(A); assert(nnz(lu(A(:, q))) < nnz(lu(A))); x = sort(q); y = 1:144;",
        r"C = kron([A; I], speye(3)); y = (1:432)'; x = C \ (C * y);",
        r"C = kron([A I], speye(3)); y = (1:432)'; x = C * (C \ y);",
    ):
        assert_identity(bench, code, 1e-10)


@pytest.mark.parametrize(
    ("code", "identifier"),
    [
        (r"[1 2; 2 4] \ [1; 2]", "singularMatrix"),
        (r"[1 2; 0 0] \ [1; 2]", "singularMatrix"),
        (r"diag([1 0]) \ [1; 2]", "singularMatrix"),
        (r"hilb(20) \ ones(20, 1)", "nearlySingularMatrix"),
        (r"[1 2; 3 NaN] \ [1; 2]", "illConditionedMatrix"),
        (r"ones(3, 2) \ [1; 2; 3]", "rankDeficientMatrix"),
        ("assert(all(isinf(inv(ones(2))), 'all'))", "singularMatrix"),
        (r"sparse(99, 99) \ ones(99, 1)", "singularMatrix"),
        (r"(L - diag(sum(L))) \ b", "nearlySingularMatrix"),
        (r"(L(p, p) - diag(sum(L(p, p)))) \ b", "nearlySingularMatrix"),
        (r"M = diff(I) .* b(2:end, 1); (M' * M) \ b", "ingularMatrix"),
        (r"L(p, p([1:143 1])) \ b", "ingularMatrix"),
        (r"repmat([L(:, 1:143), L(:, 1)], 13, 1) \ repmat(b, 13, 1)", "rankDeficientMatrix"),
        ("logm([-1 1; 0 2])", "nonPosRealEig"),
        ("toeplitz([1 2], [3 4])", "DiagonalConflict"),
    ],
)
def test_warnings(bench, code, identifier):
    bench.eval(f"{GRID} {code}; [~, id] = lastwarn;")
    assert bench["id"].endswith(identifier)


def test_a_penalty_on_the_diagonal_is_no_cause_for_a_warning(bench):
    assert_identity(bench, GRID + r"L(1, 1) = 1e30; x = L * (L \ b); y = b;", 1e-10)


@pytest.mark.parametrize(
    ("code", "identifier"),
    [
        ("inv(ones(2, 3))", "MATLAB:square"),
        ("chol([1 2; 2 1])", "MATLAB:posdef"),
        ("chol(sparse([1 2; 2 1]))", "MATLAB:posdef"),
        ("eig([1 NaN; 2 3])", "MATLAB:eig:matrixWithNaNInf"),
        ("det(int8(eye(2)))", "MATLAB:UndefinedFunction"),
        (r"speye(99) \ [1; 2]", "MATLAB:dimagree"),
        ("[1 2] / eye(3)", "MATLAB:dimagree"),
        ("svd(1, 'fast')", "MATLAB:svd:invalidInput"),
    ],
)
def test_errors(bench, code, identifier):
    assert bench.error(code).identifier == identifier


@pytest.mark.parametrize("order", [5, 30, 67, 301])
@pytest.mark.parametrize("imaginary", [0, 1])
def test_a_matrix_times_its_own_transpose_is_exactly_hermitian(bench, order, imaginary):
    bench.eval(f"""
        A = rand({order} + 10, {order}) + {imaginary}i * rand({order} + 10, {order}); B = A';
        holds = ishermitian(A' * A) && ishermitian(A * A') && isreal(eig(A' * A)) && issorted(eig(A' * A));
        holds = holds && issymmetric(A.' * A) && issymmetric(corr(real(A)));
        gap = norm(A' * A - B * A, 1) + norm(A * A' - A * B, 1);""")
    assert bench["holds"]
    assert bench["gap"] < 1e-9


def test_only_small_routines_are_kept_on_one_thread():
    def threads():
        return {library.get_num_threads() for library in lapack._libraries().lib_controllers}

    bench = Bench(workers=2)
    bench.eval("x = rand(30) \\ rand(30); tic;")
    assert [lapack.alone_if_small(size, threads) for size in (16, 10**6)] == [{1}, {2}]


def test_pages_that_do_not_match_are_named_by_their_own_sizes(bench):
    assert "2x2x2 double and a 2x1x3 double" in bench.error("pagemldivide(ones(2, 2, 2), ones(2, 1, 3));").message


@pytest.mark.parametrize("call", ["pageinv(A)", "pagemldivide(A, eye(2))"])
def test_singular_pages_show_in_the_second_output_and_give_no_warning(bench, call):
    bench.eval(f"A = cat(3, [4 0; 0 1], [1 1; 1 1 + eps], ones(2)); [X, RC] = {call};")
    assert bench["RC"].shape == (1, 1, 3)
    np.testing.assert_allclose(bench["RC"].ravel(), [0.25, 2.0**-54, 0])
    assert bench["X"][:, :, 0].tolist() == [[0.25, 0], [0, 1]]
    assert not bench.err.getvalue()
