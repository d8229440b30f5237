"""Solving linear systems with a full matrix, by the cheapest method that its structure allows."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.lang import lapack, runtime
from workbench.lang.conversion import Operand, real_type
from workbench.vp import expressions, tasks
from workbench.vp.array import Array, NDArray
from workbench.vp.ir import DType
from workbench.vp.values import fetch

_INT32 = np.dtype(np.int32)
_EPSILONS = {letter: float(np.finfo(letter).eps) for letter in "fdFD"}
# Up to this order, looking for more structure than a triangle costs more than it saves.
_SMALL_ORDER = 16
# From this many floating-point operations on, a routine runs as a segment.
_SEGMENT_FLOPS = 4e6
# The last factors are kept for a matrix up to this order, which bounds the memory that they hold on to.
_LARGEST_KEPT_ORDER = 2048
# LAPACK's blocked routines want this much workspace for each column.
_BLOCK_SIZE = 64


class Factors(NamedTuple):
    """A factorised square matrix. `solve` takes right sides of the same class."""

    method: str
    solve: Callable[[Operand], Operand]
    rcond: float


def _on_host(item: Operand) -> NDArray:
    return fetch(item) if type(item) is Array else item


def _are_equal(kept: Array, matrix: Array) -> bool:
    """A loop may form it anew each time, as in (eye(n) - dt * A) \\ u."""
    if (kept.shape, kept.dtype) != (matrix.shape, matrix.dtype):
        return False
    expressions.prepare_for_reuse(matrix)
    old, new = fetch(kept), fetch(matrix)
    return bool((old.diagonal() == new.diagonal()).all() and (old == new).all())


def _kept_factors(matrix: Array) -> Factors:
    """Time-stepping loops solve with one matrix again and again. While it is held here, nothing can change it."""
    keepsakes = runtime.current().keepsakes
    last, factors = keepsakes.pop("full system", (None, None))
    # With a singular matrix, even the sign of a zero shows.
    if factors is None or not (last is matrix or (factors.rcond and _are_equal(last, matrix))):
        del last, factors
        factors = factorise(matrix)
    keepsakes["full system"] = matrix, factors
    return factors  # type: ignore[no-any-return]


def solve(matrix: Operand, sides: Operand) -> Operand:
    """Both have one floating-point class and as many rows, and neither is empty."""
    order = matrix.shape[0]
    if order != matrix.shape[1]:
        return least_squares(_on_host(matrix), _on_host(sides))[0]
    factors = _kept_factors(matrix) if type(matrix) is Array and order <= _LARGEST_KEPT_ORDER else factorise(matrix)
    warn_if_singular(factors.rcond, matrix.dtype)
    if sides.shape[1] == 1:
        return factors.solve(sides)
    size = max(matrix.size, sides.size)
    return lapack.alone_if_small(size, factors.solve, sides)


def solve_rows(matrix: Operand, rows: Operand) -> NDArray | None:
    """rows / matrix, for many rows and a small square matrix; None if that is diagonal or ill-conditioned.

    It works down whole columns, where a solve of the transposes would take one short row at a time.
    """
    factors = np.asfortranarray(_on_host(matrix).T)
    order, (below, above) = list(range(len(factors))), bandwidths(factors)
    if not (below or above):
        return None
    if below and above:
        factors, pivots, rcond = _pivoted(factors)
        for column, pivot in enumerate(pivots.tolist()):
            order[column], order[pivot] = order[pivot], order[column]
        steps = [{"lower": True, "diag": True}, {"lower": False}]
    else:
        rcond, steps = triangular(factors, bool(below)).rcond, [{"lower": bool(below)}]
    if not rcond > _EPSILONS[matrix.dtype.char] ** 0.5:
        return None
    result = _on_host(rows).T[order].T
    lapack.use_workers()
    for step in steps:
        result = lapack.wrapped("trsm", matrix.dtype)(1, factors, result, side=1, trans_a=1, overwrite_b=True, **step)
    return result


def warn_if_singular(rcond: float, dtype: DType) -> None:
    if rcond >= _EPSILONS[dtype.char]:
        return
    if rcond == 0:
        runtime.current().warn("MATLAB:singularMatrix", "The matrix is singular, so the result is not reliable.")
    elif math.isnan(rcond):
        message = "The matrix is singular or has elements that are not finite (RCOND = NaN)."
        runtime.current().warn("MATLAB:illConditionedMatrix", message)
    else:
        message = f"The matrix is nearly singular or badly scaled (RCOND = {rcond:e}), so the result may be inaccurate."
        runtime.current().warn("MATLAB:nearlySingularMatrix", message)


def is_hermitian(array: NDArray) -> bool:
    # Most matrices fail in their first row.
    return bool((array[:1] == array[:, :1].T.conj()).all() and (array == array.T.conj()).all())


def bandwidths(array: NDArray) -> tuple[int, int]:
    """How far the nonzero elements reach below and above the diagonal."""
    if not array.size:
        return 0, 0
    if array[-1, 0] and array[0, -1]:
        return array.shape[0] - 1, array.shape[1] - 1
    is_nonzero = array != 0
    columns = np.flatnonzero(is_nonzero.any(axis=0))
    first, last = is_nonzero.argmax(axis=0)[columns], len(array) - 1 - is_nonzero[::-1].argmax(axis=0)[columns]
    return int((last - columns).max(initial=0)), int((columns - first).max(initial=0))


def factorise(matrix: Operand) -> Factors:
    if type(matrix) is Array:
        expressions.prepare_for_reuse(matrix)
    array = _on_host(matrix)
    order, (below, above) = len(array), bandwidths(array)
    if not below or not above:
        return triangular(array, bool(below)) if below or above else diagonal(array.diagonal())
    if order > _SMALL_ORDER:
        lapack.use_workers()
        if 2 * below + above < order // 4:
            return _banded(array, below, above)
        if (array.diagonal().real > 0).all() and is_hermitian(array) and (factors := cholesky(matrix)):
            return factors
    return lu(matrix)


def _estimated(routine: str, array: NDArray, *factors: Any) -> float:
    norm = lapack.wrapped("lange", array.dtype)("1", array)
    if not norm < math.inf:
        return math.nan if math.isnan(norm) else 0.0
    return float(lapack.wrapped(routine, array.dtype)(*factors, norm)[0])


def diagonal(elements: NDArray) -> Factors:
    column, sizes = elements.reshape(-1, 1).copy(), np.abs(elements)

    def divide(sides: Operand) -> Operand:
        with np.errstate(all="ignore"):
            return np.divide(_on_host(sides), column, order="F")

    smallest = float(sizes.min())
    return Factors("diagonal", divide, smallest / float(sizes.max()) if smallest else 0.0)


def triangular(array: NDArray, is_lower: bool) -> Factors:
    """The other triangle is not read."""

    def substitute(sides: Operand) -> Operand:
        result, status = lapack.wrapped("trtrs", array.dtype)(array, _on_host(sides), is_lower)
        # LAPACK refuses a singular matrix, where BLAS divides by its zeros.
        return lapack.wrapped("trsm", array.dtype)(1, array, _on_host(sides), lower=is_lower) if status else result

    rcond = lapack.wrapped("trcon", array.dtype)(array, uplo="L" if is_lower else "U")[0]
    return Factors("triangular", substitute, float(rcond))


def _banded(array: NDArray, below: int, above: int) -> Factors:
    order = len(array)
    bands = np.zeros((2 * below + above + 1, order), array.dtype, "F")
    for offset in range(-below, above + 1):
        bands[below + above - offset, max(offset, 0) : order + min(offset, 0)] = array.diagonal(offset)
    factors, pivots, status = lapack.wrapped("gbtrf", array.dtype)(bands, below, above, overwrite_ab=True)
    return Factors(
        "banded",
        lambda sides: lapack.wrapped("gbtrs", array.dtype)(factors, below, above, _on_host(sides), pivots)[0],
        0.0 if status else _estimated("gbcon", array, below, above, factors, pivots),
    )


def _is_long(order: int, columns: int) -> bool:
    return order * order * columns >= _SEGMENT_FLOPS


def _substituted(routine: str, flag: str, factors: Operand, pivots: list[Operand], sides: Operand) -> Operand:
    """The solution as a segment, for which the main thread does not wait."""
    order, columns = sides.shape
    result, status = tasks.private_copy(sides, True), tasks.new_result((1, 1), _INT32, True)
    arguments = [flag, order, columns, tasks.dense(factors, True), order, *pivots, result, order, status]
    lapack.call(routine, sides.dtype, arguments, [result, status], 2.0 * order**2 * columns)
    return result


def cholesky(matrix: Operand) -> Factors | None:
    """None unless the matrix is positive definite. Only its lower triangle is factorised."""
    order, dtype = matrix.shape[0], matrix.dtype
    if type(matrix) is Array and _is_long(order, order):
        factor, status = tasks.private_copy(matrix, True), tasks.new_result((1, 1), _INT32, True)
        lapack.call("potrf", dtype, ["L", order, factor, order, status], [factor, status], order**3 / 3)
        status = fetch(status).item()
    else:
        factor, status = lapack.wrapped("potrf", dtype)(_on_host(matrix), lower=True, clean=False)
    if status:
        return None

    def substitute(sides: Operand) -> Operand:
        if type(sides) is Array and _is_long(*sides.shape):
            return _substituted("potrs", "L", factor, [], sides)
        return lapack.wrapped("potrs", dtype)(_on_host(factor), _on_host(sides), lower=True)[0]

    norm = lapack.wrapped("lange", dtype)("1", _on_host(matrix))
    rcond = lapack.wrapped("pocon", dtype)(_on_host(factor), norm, "L")[0] if norm < math.inf else math.nan
    return Factors("chol", substitute, float(rcond))


def _pivoted(matrix: Operand) -> tuple[Operand, NDArray, float]:
    """The LU factors, the pivots counted from 0, and the reciprocal condition number."""
    order, dtype = matrix.shape[0], matrix.dtype
    if type(matrix) is Array and _is_long(order, order):
        factors = tasks.private_copy(matrix, True)
        pivots, status = (tasks.new_result((length, 1), _INT32, True) for length in (order, 1))
        written = [factors, pivots, status]
        lapack.call("getrf", dtype, [order, order, factors, order, pivots, status], written, order**3 * 0.67)
        # A warning belongs to this statement, so the main thread waits for the factors.
        pivots, status = fetch(pivots).ravel() - 1, fetch(status).item()
    else:
        factors, pivots, status = lapack.wrapped("getrf", dtype)(_on_host(matrix))
    return factors, pivots, 0.0 if status else _estimated("gecon", _on_host(matrix), _on_host(factors))


def _substituted_column(factors: NDArray, pivots: NDArray, column: NDArray) -> NDArray:
    """For a complex one, the last bits from OpenBLAS's getrs depend on whether it has threads."""
    substitute = lapack.wrapped("trsv", column.dtype)
    swapped = lapack.wrapped("laswp", column.dtype)(column, pivots)[:, 0]
    result: NDArray = substitute(factors, substitute(factors, swapped, lower=True, diag=True)).reshape(-1, 1)
    return result


def lu(matrix: Operand) -> Factors:
    factors, pivots, rcond = _pivoted(matrix)

    def substitute(sides: Operand) -> Operand:
        if type(sides) is Array and _is_long(*sides.shape):
            return _substituted("getrs", "N", factors, [tasks.dense(pivots.reshape(-1, 1) + 1, True)], sides)
        if sides.shape[1] == 1 and sides.dtype.kind == "c":
            return _substituted_column(_on_host(factors), pivots, _on_host(sides))
        return lapack.wrapped("getrs", sides.dtype)(_on_host(factors), pivots, _on_host(sides))[0]

    return Factors("lu", substitute, rcond)


def inverse(array: NDArray, warns: bool = True) -> NDArray:
    """A singular matrix gives Inf throughout, and a Hermitian one an exactly Hermitian result."""
    order, dtype, (below, above) = len(array), array.dtype, bandwidths(array)
    if below and above:
        factors, pivots, rcond = _pivoted(array)
        if _is_long(order, order):
            # Solving for the identity takes more arithmetic than getri, but runs at BLAS's full speed.
            result = lapack.wrapped("getrs", dtype)(factors, pivots, np.eye(order, dtype=dtype, order="F"), 0, True)[0]
        else:
            result = lapack.wrapped("getri", dtype)(factors, pivots, _BLOCK_SIZE * order, True)[0]
        is_singular = not rcond and not factors.diagonal().all()
        if rcond and is_hermitian(array):
            half = result / 2
            result = np.add(half, half.T.conj(), order="F")
    else:
        result, is_singular = lapack.wrapped("trtri", dtype)(array, bool(below))
        rcond = 0.0 if is_singular else triangular(array, bool(below)).rcond
    if warns:
        warn_if_singular(rcond, dtype)
    return np.full(array.shape, np.inf, real_type(dtype), "F") if is_singular else result


def pivoted_qr(array: NDArray, warns: bool = True) -> tuple[Callable[[NDArray], NDArray], int]:
    """A function that gives the basic least-squares solution, and the rank."""
    dtype, width = array.dtype, array.shape[1]
    if not np.isfinite(array).all():
        return lambda sides: np.full((width, sides.shape[1]), math.nan, dtype, "F"), 0
    lapack.use_workers()
    factors, order, scales, *_ = lapack.wrapped("geqp3", dtype)(array, _BLOCK_SIZE * (width + 1))
    sizes = np.abs(factors.diagonal())
    tolerance = max(array.shape) * np.spacing(sizes[0])
    rank = int((sizes > tolerance).sum())
    if warns and rank < min(array.shape):
        message = f"The matrix has rank {rank}, which is less than full (tolerance {tolerance:e})."
        runtime.current().warn("MATLAB:rankDeficientMatrix", message)

    def substitute(sides: NDArray) -> NDArray:
        result = np.zeros((width, sides.shape[1]), dtype, "F")
        if rank:
            routine, form = ("unmqr", "C") if dtype.kind == "c" else ("ormqr", "T")
            reflect = lapack.wrapped(routine, dtype)
            projected = reflect("L", form, factors[:, : scales.size], scales, sides, _BLOCK_SIZE * sides.shape[1])[0]
            result[order[:rank] - 1] = lapack.wrapped("trtrs", dtype)(factors[:rank, :rank], projected[:rank])[0]
        return result

    return substitute, rank


def least_squares(array: NDArray, sides: NDArray, warns: bool = True) -> tuple[NDArray, int]:
    """The basic solution and the rank."""
    substitute, rank = pivoted_qr(array, warns)
    return lapack.alone_if_small(max(array.size, sides.size), substitute, sides), rank
