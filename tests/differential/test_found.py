"""What the random programs have found, at the real thresholds."""

import pytest
from differential import comparison, library
from differential.programs import Program
from differential.ways import Way

from workbench.vp.settings import DEFAULT_SMALL

# P is complex only until someone looks. W is to stay complex.
INPUTS = """rng(1); A = randn(40); B = A; B(1:3) = [Inf, NaN, -0]; I = int8(9 * A); Z = A + 1i; P = Z .* conj(Z);
Q = complex(B, 1) - 1i; W = complex(A, 0); two = sum(A(:) * 0) + 2;"""
STATEMENTS = [
    *["o = zeros(40, 'like', Z);", "o = ones(40, 'like', P);", "o = NaN(2, 'like', P);", "o = single(W);"],
    *["o = +W;", "o = transpose(W);", "o = cat(2, W);", "o = repmat(W, 2);", "o = cot(W);", "o = Z; o(:, :) = W;"],
    *["o = P .* I;", "o = [P, I];", "o = P * I;", "o = P \\ A;", "o = ifft(fft(P));", "o = cumprod(Q);"],
    *["o = var(A(:), P(:));", "o = conv2(Q, [1 2; 3 4]);", "o = filter(1, [1 2], Q);", "o = besselj(2, W);"],
    *["o = repelem(A(:), round(P(:)) .* Z(:) ./ Z(:) * 0 + 1);", "o = interpn(1:4, two);"],
    "o = sum(P); tic; o = single(o);",
    "o = complex([1; 0; 3]); o(1:0) = sum(Z(:));",
    *["o = cast(A, two);", "o = A.(two);", "o = gamrnd(-0, 1);", "o = sum(reshape(B(B == 0), [], 1));"],
    *["o = clip(A, A + 1, A);", "o = svds(zeros(210) * two, 1);"],
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_an_unfinished_value_acts_as_the_finished_one(statement):
    assert not comparison.differs(Program("", "", f"{INPUTS}\n{statement}"), Way("net", 1, DEFAULT_SMALL, 1))


def test_functions_and_constructs_on_unfinished_arrays():
    for name, program in list(library.programs().items())[::60]:
        assert not comparison.differs(program, library.WAY), name
