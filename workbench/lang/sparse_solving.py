"""Solving linear systems with a sparse matrix, by the cheapest method that its structure allows."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

from workbench.lang import lapack, matrices, runtime, solving, sparse_cholesky
from workbench.lang.solving import Factors
from workbench.lang.sparse import Sparse, elements, matrix_of
from workbench.lang.sparse_arithmetic import combined, fits, packed
from workbench.lang.sparse_storage import Matrix, are_identical, columns_of, with_data
from workbench.lang.values import Value, normal, numel, shape_of, unpacked
from workbench.vp.array import NDArray, check_fits
from workbench.vp.forms import F64

Solver = Callable[[NDArray], NDArray]

# Up to these sizes the methods for full matrices are as quick, and they know the rank and condition better.
_SMALL_ORDER, _SMALL_RECTANGLE = 40, 250_000
# Up to this width LAPACK's band solvers beat SuperLU, however empty the band; Cholesky's needs a quarter of the work.
_NARROW_BAND, _NARROW_DEFINITE_BAND = 48, 128
# Sparse right sides are made full this many elements at a time.
_BLOCK_ELEMENTS = 1 << 22
# SuperLU's default panels are too wide for the small supernodes of most matrices.
_PANELS, _THIN_PANELS = {"panel_size": 4, "relax": 4}, {"panel_size": 1, "relax": 1}
# Elements in a column, on average: fewer hardly fill in, and up to the second their supernodes are very small.
_FILLING_COLUMN, _THIN_COLUMN = 4, 5
# Recent systems, with their factors, may outlive their variables. These are the most that do.
_MOST_RECENT, _MOST_RECENT_ELEMENTS = 3, 1 << 20


def _factors_of(given: Sparse) -> Factors:
    """Time-stepping loops often form the same matrix anew, as in (I - dt * A) \\ u."""
    recent, matrix = runtime.current().keepsakes.setdefault("sparse systems", []), given.matrix
    if matrix.data.size <= _MOST_RECENT_ELEMENTS and not any(one is given for one in recent):
        for position, earlier in enumerate(recent):
            if are_identical(earlier.matrix, matrix):
                given.inherit("factors", recent.pop(position))
                break
        recent.append(given)
        while len(recent) > _MOST_RECENT or sum(one.matrix.data.size for one in recent) > _MOST_RECENT_ELEMENTS:
            del recent[0]
    return given.reused("factors", lambda _: factorise(matrix_of(given)))


def left_divide(a: Value, b: Value) -> Value:
    if numel(a) == 1:
        return combined(matrices.divide, b, a)
    is_sparse = type(a) is Sparse and type(b) is Sparse
    if type(a) is not Sparse or not fits(b) or is_small(a):
        result = matrices.left_divide(unpacked(a), unpacked(b))
        return packed(result) if is_sparse else result
    matrices.check_system(a.shape, shape_of(b))
    factors = _factors_of(a)
    solving.warn_if_singular(factors.rcond, F64)
    if not is_sparse:
        return normal(factors.solve(_floating(b)))
    sides = matrix_of(b)
    if factors.method == "diagonal" and factors.rcond:
        with np.errstate(all="ignore"):
            return Sparse(with_data(sides, sides.data / a.matrix.diagonal()[sides.indices]))
    step = max(_BLOCK_ELEMENTS // max(a.shape), 1)
    blocks = [scipy.sparse.csc_array((a.shape[1], 0))]
    for start in range(0, sides.shape[1], step):
        blocks.append(scipy.sparse.csc_array(factors.solve(sides[:, start : start + step].toarray(order="F"))))
    return Sparse(scipy.sparse.hstack(blocks, format="csc"))


def _floating(value: Value) -> NDArray:
    array = elements(value)
    return array.astype(F64) if array.dtype.kind == "b" else array


def is_small(value: Sparse) -> bool:
    rows, columns = value.shape
    return rows <= _SMALL_ORDER if rows == columns else rows * columns <= _SMALL_RECTANGLE


def right_divide(a: Value, b: Value) -> Value:
    if numel(b) == 1:
        return combined(matrices.divide, a, b)
    if not (fits(a) and fits(b)):
        return matrices.right_divide(unpacked(a), unpacked(b))
    matrices.check_system(shape_of(b), shape_of(a), 1)
    return _transposed(left_divide(_transposed(b), _transposed(a)))


def _transposed(value: Value) -> Value:
    return value.transposed() if type(value) is Sparse else normal(np.asfortranarray(elements(value).T))


def is_hermitian(matrix: Matrix) -> bool:
    # The arrays of the matrix stored by rows are those of its transpose stored by columns.
    other = matrix.tocsr()
    pairs = (matrix.indptr, other.indptr), (matrix.indices, other.indices), (matrix.data, other.data.conj())
    return matrix.shape == matrix.shape[::-1] and all(np.array_equal(x, y) for x, y in pairs)


def bandwidths(matrix: Matrix) -> tuple[int, int]:
    offsets = matrix.indices - columns_of(matrix)
    return int(offsets.max(initial=0)), -int(offsets.min(initial=0))


def factorise(matrix: Matrix) -> Factors:
    """Of a floating-point matrix that is not empty. Its `solve` takes real or complex NumPy arrays."""
    if matrix.shape[0] != matrix.shape[1]:
        return Factors("qr", _for_any_class(_least_squares(matrix), matrix), 1.0)
    if matrix.nnz <= 3 * matrix.shape[0]:
        bands = [matrix.diagonal(offset) for offset in (-1, 0, 1)]
        counts = [np.count_nonzero(band) for band in bands]
        if counts[1] == matrix.nnz:
            return solving.diagonal(bands[1])
        if sum(counts) == matrix.nnz and matrix.shape[0] > 2:
            return _tridiagonal(matrix, *bands)
    below, above = bandwidths(matrix)
    lapack.use_workers()
    is_definite = bool(below == above and (matrix.diagonal().real > 0).all() and is_hermitian(matrix))
    widest = _NARROW_DEFINITE_BAND if is_definite and matrix.nnz > _FILLING_COLUMN * matrix.shape[0] else _NARROW_BAND
    if max(below, above) <= widest or 2 * matrix.nnz > (below + above + 1) * matrix.shape[0]:
        with lapack.one_thread() if max(below, above) <= widest else contextlib.nullcontext():
            method, solver = "banded", _banded(matrix, below, above, is_definite)
    elif is_definite and (solver := _cholesky(matrix)):
        method = "chol"
    elif below and above:
        method, solver = "lu", _general(matrix, is_definite)
    else:
        method, solver = "triangular", _solver_of(superlu(matrix, "NATURAL", 0.0))
    if solver is None:
        return _singular(method)
    return Factors(method, _for_any_class(solver, matrix), _rough_rcond(matrix, solver))


def _singular(method: str) -> Factors:
    return Factors(method, lambda sides: np.full(sides.shape, math.nan, order="F"), 0.0)


def _tridiagonal(matrix: Matrix, lower: NDArray, middle: NDArray, upper: NDArray) -> Factors:
    sizes = np.abs(middle)
    status, method = 1, "pt"
    if matrix.dtype == F64 and middle[0] > 0 and np.array_equal(lower, upper):
        *parts, status = lapack.wrapped("pttrf", F64)(middle, lower)
    if status:
        method, (*parts, status) = "gt", lapack.wrapped("gttrf", matrix.dtype)(lower, middle, upper, True, True, True)
    if status:
        return _singular("banded")
    with np.errstate(all="ignore"):
        # A pivot that is far smaller than the element it replaces has been lost to cancellation.
        pivots = parts[1] if method == "gt" else parts[0]
        rcond = float(np.divide(np.abs(pivots), sizes, out=sizes).min()) / sizes.size**0.5
    substitute = lapack.wrapped(f"{method}trs", matrix.dtype)
    return Factors("banded", _for_any_class(lambda sides: substitute(*parts, sides)[0], matrix), rcond)


def _for_any_class(solver: Solver, matrix: Matrix) -> Solver:
    dtype, width = matrix.dtype, matrix.shape[1]

    def solve(sides: NDArray) -> NDArray:
        if not sides.size:
            return np.zeros((width, 0))
        if sides.dtype.kind == "c" and dtype.kind != "c":
            result = np.array(solver(sides.real), complex, order="F")
            result.imag = solver(sides.imag)
            return result
        return np.asfortranarray(solver(sides.astype(dtype, copy=False)))

    return solve


def _rough_rcond(matrix: Matrix, solver: Solver) -> float:
    """From how much one solution grows, which takes far less time than a proper estimate."""
    sizes = np.maximum.reduceat(np.abs(matrix.data), matrix.indptr[:-1])
    solution = solver(np.linspace(1, 2, matrix.shape[0], dtype=matrix.dtype).reshape(-1, 1))
    with np.errstate(all="ignore"):
        return float(1 / (np.abs(solution[:, 0]) * sizes).max())


def _band_storage(matrix: Matrix, middle: int, height: int) -> NDArray:
    """LAPACK's layout, with the diagonal in the row `middle`. Diagonals that fall above the top are left out."""
    check_fits(height * matrix.shape[1], matrix.dtype)
    bands, columns = np.zeros((height, matrix.shape[1]), matrix.dtype, "F"), columns_of(matrix)
    rows = matrix.indices - columns + middle
    is_kept = rows >= 0
    bands[rows[is_kept], columns[is_kept]] = matrix.data[is_kept]
    return bands


def _banded(matrix: Matrix, below: int, above: int, may_be_definite: bool) -> Solver | None:
    dtype = matrix.dtype  # so that the solver does not hold on to the matrix

    def routine(name: str) -> Any:
        return lapack.wrapped(name, dtype)

    if not below or not above:
        bands = _band_storage(matrix, above, below + above + 1)
        return (lambda sides: routine("tbtrs")(bands, sides, "L" if below else "U")[0]) if bands[above].all() else None
    if may_be_definite:
        factor, status = routine("pbtrf")(_band_storage(matrix, 0, below + 1), lower=True, overwrite_ab=True)
        if not status:
            return lambda sides: routine("pbtrs")(factor, sides, lower=True)[0]
    bands = _band_storage(matrix, below + above, 2 * below + above + 1)
    factors, pivots, status = routine("gbtrf")(bands, below, above, overwrite_ab=True)
    return None if status else lambda sides: routine("gbtrs")(factors, below, above, sides, pivots)[0]


def _cholesky(matrix: Matrix) -> Solver | None:
    if matrix.dtype != F64 or sparse_cholesky.has_dense_column(matrix) or not np.isfinite(matrix.data).all():
        return None
    factor = sparse_cholesky.Cholesky(matrix)
    return factor.solve if factor.is_definite else None


def superlu(matrix: Matrix, ordering: str, threshold: float) -> Any:
    """SuperLU's factors, or None for a singular matrix. A diagonal pivot is taken if it reaches the threshold."""
    # SuperLU can print complaints, or crash, where no pivots exist whatever the values.
    if not np.isfinite(matrix.data).all() or not (matrix.diagonal().all() or _has_full_structure(matrix)):
        return None
    try:
        options = {"SymmetricMode": ordering != "COLAMD"}
        panels = _THIN_PANELS if matrix.nnz <= _THIN_COLUMN * matrix.shape[0] else _PANELS
        return scipy.sparse.linalg.splu(matrix, ordering, threshold, options=options, **panels)
    except RuntimeError as error:
        if "singular" not in str(error):
            raise MemoryError("the sparse factors do not fit") from error
        return None


def _has_full_structure(matrix: Matrix) -> bool:
    return bool(scipy.sparse.csgraph.structural_rank(matrix.T) == matrix.shape[0])


def _solver_of(factors: Any) -> Solver | None:
    return None if factors is None else factors.solve


def _general(matrix: Matrix, may_be_definite: bool) -> Solver | None:
    sizes = with_data(matrix, np.abs(matrix.data))
    # Where the pivots can stay on the diagonal, a symmetric ordering fills in much less.
    if may_be_definite or (sizes.diagonal() * 10 >= sizes.sum(axis=0)).all():
        return _solver_of(superlu(matrix, "MMD_AT_PLUS_A", 0.001 if may_be_definite else 0.01))
    return _solver_of(superlu(matrix, "COLAMD", 1.0))


def _least_squares(matrix: Matrix) -> Solver:
    """Through the system [sI A; A' 0], which is far better conditioned than the normal equations."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    tall = matrix if is_tall else matrix.T.conj()
    (long, short), scale = tall.shape, np.abs(matrix.data).max(initial=0) / 1000
    system = scipy.sparse.block_array(
        [[scale * scipy.sparse.eye_array(long), tall], [tall.T.conj(), None]], format="csc"
    )
    solver = _solver_of(superlu(system, "COLAMD", 1.0))
    if solver is None or not _rough_rcond(system, solver) > 1e-12:
        check_fits(4 * long * short, matrix.dtype)
        return lambda sides: solving.least_squares(matrix.toarray(order="F"), sides)[0]

    def solve(sides: NDArray) -> NDArray:
        padded = np.pad(sides, ((0, short) if is_tall else (long, 0), (0, 0)))
        solution = solver(padded)
        solution += solver(padded - system @ solution)
        return solution[long:] if is_tall else solution[:long]

    return solve
