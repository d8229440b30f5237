"""Matrices with a name."""

from __future__ import annotations

import math

import numpy as np

from workbench.lang import concatenation, indexing, runtime, shapes
from workbench.lang.conversion import to_class
from workbench.lang.errors import MatlabError
from workbench.lang.values import CLASS_TYPES, EMPTY, Value, as_ndarray, dtype_of, normal, numel, shape_of, unpacked
from workbench.library import arguments
from workbench.library.core.arrays import is_few
from workbench.library.math.composing import plus
from workbench.library.registry import builtin
from workbench.library.shortcuts import is_short_vector
from workbench.vp import expressions
from workbench.vp.array import NDArray, check_fits
from workbench.vp.forms import F64


def _column(value: Value, user: str) -> Value:
    if dtype_of(value) is None:
        raise arguments.invalid(user, "a vector of numbers", value)
    return shapes.reshape(value, (numel(value), 1))


def order_of(value: Value, user: str) -> int:
    order = max(arguments.whole(value, user, "a whole number as the order"), 0)
    check_fits(order * order, F64)
    return order


def _in_class(array: NDArray, name: Value, user: str) -> Value:
    dtype = CLASS_TYPES[arguments.choice(name, user, ("double", "single"))]
    return to_class(normal(np.asfortranarray(array, F64)), dtype)


def _sliding(line: Value, rows: int, columns: int, step: int) -> Value:
    """Each column is a window on the line, which moves by `step` from one to the next."""
    check_fits(rows * columns, F64)
    starts = expressions.progression((1, columns), 0.0 if step > 0 else columns - 1.0, float(step))
    places = plus(normal(expressions.progression((rows, 1), 1.0, 1.0)), normal(starts))
    return shapes.reshape(indexing.index(line, [places]), (rows, columns))


def _warn_of_conflict(user: str, ours: Value, theirs: Value, what: str) -> None:
    x, y = as_ndarray(ours).item(), as_ndarray(theirs).item()
    if x != y and (x == x or y == y):
        message = f"The column and the row of {user} disagree on the {what.lower()}; the column's element is used."
        runtime.current().warn(f"MATLAB:{user}:{what}Conflict", message)


def _rest(vector: Value) -> range:
    return range(2, numel(vector) + 1)


@builtin("T = toeplitz(C, R)")
def toeplitz(first: Value, second: Value = None) -> Value:
    """The matrix with constant diagonals, first column C and first row R. toeplitz(R) is the Hermitian one.

    >> disp(toeplitz([1 2], [1 5 6]))
         1     5     6
         2     1     5
    """
    if second is None and is_short_vector(first) and is_few(first.size**2):
        places = np.arange(first.size)
        return first.take(abs(places - places[:, None])).T
    down = across = _column(first, "toeplitz")
    across = across if second is None else _column(second, "toeplitz")
    rows, columns = numel(down), numel(across)
    if not rows * columns:
        return np.empty((rows, columns), dtype_of(down))
    corner = indexing.index(down, [1.0])
    if second is not None:
        _warn_of_conflict("toeplitz", corner, indexing.index(across, [1.0]), "Diagonal")
    below = indexing.index(down, [_rest(down), 1.0])
    below = shapes.conjugate(unpacked(below)) if second is None else below
    line = concatenation.vertical(indexing.index(across, [_rest(across)[::-1], 1.0]), corner, below)
    return _sliding(line, rows, columns, -1)


@builtin("H = hankel(C, R)")
def hankel(first: Value, second: Value = None) -> Value:
    """The matrix with constant antidiagonals, first column C and last row R. Without R it ends in zeros.

    >> disp(hankel([1 2], [2 5 6]))
         1     2     5
         2     5     6
    """
    down = _column(first, "hankel")
    across = normal(np.zeros(shape_of(down), bool)) if second is None else _column(second, "hankel")
    rows, columns = numel(down), numel(across)
    if not rows * columns:
        return np.empty((rows, columns), dtype_of(down))
    if second is not None:
        _warn_of_conflict("hankel", indexing.index(down, [float(rows)]), indexing.index(across, [1.0]), "AntiDiagonal")
    return _sliding(concatenation.vertical(down, indexing.index(across, [_rest(across), 1.0])), rows, columns, 1)


def _floating(value: Value, user: str) -> NDArray:
    vector = as_ndarray(_column(value, user))[:, 0]
    if vector.dtype.kind in "iuU":
        raise arguments.invalid(user, "double or single numbers", value)
    check_fits(vector.size**2, F64)
    return vector.astype(F64) if vector.dtype.kind == "b" else vector


@builtin("A = vander(V)")
def vander(value: Value) -> Value:
    """The Vandermonde matrix, whose columns are falling powers of V.

    >> disp(vander([2 3]))
         2     1
         3     1
    """
    vector = _floating(value, "vander")
    with np.errstate(all="ignore"):
        return np.asfortranarray(np.vander(vector), vector.dtype)


@builtin("A = compan(P)")
def compan(value: Value) -> Value:
    """The companion matrix of a polynomial, whose eigenvalues are its roots.

    >> disp(compan([1 -5 6]))
         5    -6
         1     0
    """
    coefficients = _floating(value, "compan")
    if coefficients.size > max(shape_of(value)):
        raise arguments.invalid("compan", "a vector of coefficients", value)
    if coefficients.size < 2:
        return EMPTY
    result = np.eye(coefficients.size - 1, k=-1, dtype=coefficients.dtype, order="F")
    with np.errstate(all="ignore"):
        result[0] = -coefficients[1:] / coefficients[0]
    return result


@builtin("H = hilb(N, CLASS)")
def hilb(order: Value, name: Value = "double") -> Value:
    """The Hilbert matrix, with the elements 1 / (i + j - 1).

    >> disp(hilb(2))
        1.0000    0.5000
        0.5000    0.3333
    """
    counts = np.arange(order_of(order, "hilb"))
    return _in_class(1 / (np.add.outer(counts, counts) + 1), name, "hilb")


@builtin("H = invhilb(N, CLASS)")
def invhilb(order: Value, name: Value = "double") -> Value:
    """The inverse of the Hilbert matrix, from a formula: it is exact while its elements fit.

    >> disp(invhilb(2))
         4    -6
        -6    12
    """
    n = order_of(order, "invhilb")
    # The element (i, j) is f(i) * f(j) / (i + j + 1), which whole numbers keep exact.
    factors = [(-1) ** i * (n + i) * math.comb(n + i - 1, i) * math.comb(n - 1, i) for i in range(n)]
    rows = [[_nearest(a * b // (i + j + 1)) for j, b in enumerate(factors)] for i, a in enumerate(factors)]
    return _in_class(np.array(rows).reshape(n, n), name, "invhilb")


def _nearest(whole: int) -> float:
    try:
        return float(whole)
    except OverflowError:
        return math.inf if whole > 0 else -math.inf


def _magic(n: int) -> Value:
    rows: NDArray = np.arange(n).reshape(n, 1)
    columns: NDArray = rows.T
    if n % 2:
        return n * ((rows + columns + (n + 1) // 2) % n) + (rows + 2 * columns + 1) % n + 1
    if n % 4 == 0:
        counted = n * rows + columns + 1
        return np.where((rows + 1) % 4 // 2 == (columns + 1) % 4 // 2, n * n + 1 - counted, counted)
    # Strachey's method: four odd squares, of which the upper and lower ones exchange some elements.
    half, width = n // 2, n // 4
    quarter = _magic(half)
    result = np.block([[quarter, quarter + 2 * half**2], [quarter + 3 * half**2, quarter + half**2]])
    shift = rows % half == width
    is_exchanged = ((columns >= shift) & (columns < width + shift)) | (columns > n - width)
    return np.where(is_exchanged, np.roll(result, half, 0), result)


@builtin("M = magic(N)")
def magic(order: Value) -> Value:
    """A square of the numbers 1 to N^2 whose rows, columns and diagonals have equal sums, for N other than 2.

    >> disp(magic(3))
         8     1     6
         3     5     7
         4     9     2
    """
    return np.asfortranarray(_magic(order_of(np.floor(arguments.number(order, "magic")).item(), "magic")), F64)


@builtin("P = pascal(N, K, CLASS)")
def pascal(order: Value, *given: Value) -> Value:
    """Pascal's triangle as a symmetric matrix. K = 1 gives its signed Cholesky factor, and 2 a cube root of eye(N).

    >> disp(pascal(3))
         1     1     1
         1     2     3
         1     3     6
    """
    rest, chosen = arguments.options(given, "pascal", ("double", "single"))
    n, kind = order_of(order, "pascal"), arguments.whole(rest[0], "pascal") if rest else 0
    if kind not in (0, 1, 2) or len(rest) > 1:
        raise arguments.invalid("pascal", "the kind 0, 1 or 2", rest[-1])
    result = np.zeros((n, n)) if kind else np.ones((n, n))
    result[:, :1] = 1
    with np.errstate(over="ignore"):
        for row in range(1, n):
            above = result[row - 1]
            result[row, 1:] = above[1:] - above[:-1] if kind else above.cumsum()[1:]
    if kind == 2:
        result = np.rot90(result, -1) * (1 if n % 2 else -1) + 0.0
    return _in_class(result, min(chosen, default="double"), "pascal")


def _paley(prime: int) -> NDArray:
    """A Hadamard matrix of order prime + 1, from the quadratic residues of a prime that is 3 modulo 4."""
    signs = np.full(prime, -1)
    signs[np.arange(1, prime) ** 2 % prime] = 1
    result = np.ones((prime + 1, prime + 1))
    result[1:, 1:] = signs[np.subtract.outer(np.arange(prime), np.arange(prime)) % prime]
    return result


@builtin("H = hadamard(N, CLASS)")
def hadamard(order: Value, name: Value = "double") -> Value:
    """A matrix of 1 and -1 with orthogonal columns. N, N/12 or N/20 must be a power of 2.

    >> disp(hadamard(2))
         1     1
         1    -1
    """
    n = order_of(order, "hadamard")
    base = next((base for base in (1, 12, 20) if n % base == 0 and (n // base).bit_count() == 1), None)
    if base is None:
        raise MatlabError("MATLAB:hadamard:InvalidInput", f"N, N/12 or N/20 must be a power of 2, but N is {n}.")
    result = np.ones((1, 1)) if base == 1 else _paley(base - 1)
    while len(result) < n:
        result = np.block([[result, result], [result, -result]])
    return _in_class(result, name, "hadamard")
