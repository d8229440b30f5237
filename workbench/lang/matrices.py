"""The matrix operators * / \\ and ^."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.lang import arithmetic, fast, shapes
from workbench.lang.conversion import Operand, apply, arithmetic_type, array_operand, cast, complex_type
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.native.layout import LARGEST_DIRECT_PRODUCT, LARGEST_ORDER, LARGEST_PRODUCT
from workbench.lang.values import C128, Value, as_ndarray, dtype_of, normal, numel, plain, settled, shape_of
from workbench.vp import expressions, net, settings, tasks, views
from workbench.vp.array import Array, NDArray, Shape, adopt
from workbench.vp.forms import F64, operation
from workbench.vp.ir import DType
from workbench.vp.launch import stored
from workbench.vp.selection import Selection

# BLAS multiplies a vector by a smaller matrix in less time than a segment takes.
LARGEST_DIRECT_MATRIX = 1 << 16
# In a nanosecond, one core's BLAS does about as many operations as there are elements in this many bytes.
_BLAS_BYTES = 400

# Elements on the right side of a small system. Below this, LAPACK's threads would only wait for each other.
_MANY_SIDES = 1 << 15
# Up to this order, B / A with so many is solved down the columns of B.
_WIDEST_TALL = 64

times = arithmetic.elementwise("times", "The operator .*")
divide = arithmetic.elementwise("divide", "The operator ./")


def _has_scalar(a: Value, b: Value) -> bool:
    """A selection's length is asked for last, since that waits."""
    return any(numel(value) == 1 for value in sorted((a, b), key=lambda value: type(value) is Selection))


def operands(a: Value, b: Value, user: str) -> tuple[Operand, Operand, DType]:
    x, y = array_operand(a, user), array_operand(b, user)
    if len(x.shape) > 2 or len(y.shape) > 2:
        raise MatlabError("MATLAB:inputsMustBe2D", f"{user} needs matrices, not arrays of more dimensions.")
    if x.dtype.kind in "iu" or y.dtype.kind in "iu":
        message = f"{user} does no matrix algebra on integers. Convert them with double, or use its form with a dot."
        raise MatlabError("MATLAB:integerMatrixMath", message)
    dtype = arithmetic_type(x.dtype, y.dtype, user)
    return cast(x, dtype), cast(y, dtype), dtype


def _reshaped(item: Operand, shape: Shape) -> Operand:
    return views.reshape(item, shape) if type(item) is Array else item.reshape(shape, order="F")


def inner_mismatch(first: Shape, second: Shape) -> MatlabError:
    sizes = f"{size_text(first)} by {size_text(second)}"
    return MatlabError("MATLAB:innerdim", f"Cannot multiply {sizes}: the inner sizes differ. Was .* meant?")


def sum_of(terms: Operand, axis: int) -> Value:
    return normal(expressions.reduce("sum", terms, axis))


def multiply(a: Value, b: Value) -> Value:
    if type(a) is Array and type(b) is Array:
        if a.size == 1 or b.size == 1:
            return times(a, b)
        if a.dtype is b.dtype is F64 and a.size and a.shape == (1, a.size) == b.shape[::-1]:
            return sum_of(apply("times", views.reshape(a, b.shape), b), 0)
    elif type(a) is float or type(b) is float or _has_scalar(a, b):
        return times(a, b)
    if (product := _real_by_complex(a, b)) is not None:
        return product
    x, y, dtype = operands(a, b, "The operator *")
    (rows, inner), (other, columns) = x.shape, y.shape
    if inner != other:
        raise inner_mismatch(x.shape, y.shape)
    if inner == 1:
        return normal(apply("times", x, y))
    if not rows * inner * columns:
        return normal(expressions.full((rows, columns), np.zeros((1, 1), dtype)))
    if rows * columns == 1:
        return sum_of(apply("times", _reshaped(x, (inner, 1)), y), 0)
    if rows * inner * columns <= LARGEST_PRODUCT:
        products = apply("times", x, _reshaped(y, (1, inner, columns) if columns > 1 else (1, inner)))
        return normal(_reshaped(expressions.reduce("sum", products, 1), (rows, columns)))
    matrix = x if columns == 1 else y
    is_recipe = type(matrix) is Array and matrix.leaves is not None
    is_large = matrix.size > LARGEST_DIRECT_MATRIX
    # BLAS is faster with a complex matrix, if that need not be stored first.
    suits_kernel = (is_recipe or is_large) if dtype.kind == "f" else (is_recipe and is_large)
    if 1 in (rows, columns) and suits_kernel:
        return _with_vector(x, y, 1) if columns == 1 else _with_vector(y, x, 0)
    if rows * inner * columns <= LARGEST_DIRECT_PRODUCT:
        return normal(_direct_product(x, y, dtype))
    return normal(_device_product(x, y, dtype) or _library_product(x, y, dtype))


def _real_by_complex(a: Value, b: Value) -> Value:
    """Two real products, where the real factor is large. It would take longer to make it complex than to use it."""
    if {dtype_of(a), dtype_of(b)} != {F64, C128}:
        return None
    x, y = (array_operand(value, "The operator *") for value in (a, b))
    real, other = (x, y) if x.dtype == F64 else (y, x)
    is_long = 1 in other.shape or x.size * y.shape[1] > LARGEST_DIRECT_PRODUCT
    if real.size <= LARGEST_DIRECT_MATRIX or 1 in real.shape or not is_long:
        return None
    for item in (x, y):
        expressions.prepare_for_reuse(item)
    parts = (normal(apply(name, other)) for name in ("real", "imag"))
    products = [multiply(real, part) if real is x else multiply(part, real) for part in parts]
    return normal(apply("complex", *products))


def _device_product(x: Operand, y: Operand, dtype: DType) -> Array | None:
    (rows, inner), columns = x.shape, y.shape[1]
    library_time = 2.0 * rows * inner * columns * dtype.itemsize / _BLAS_BYTES
    is_thin = 1 in (rows, columns) or rows * columns < settings.DEFAULT_SMALL
    if dtype.kind != "f" or is_thin or library_time <= net.state.offload_floor:
        return None
    left, right = _stored(x), _stored(y)
    terms = expressions.fuse(operation("times", dtype, dtype), left, views.permute(right, (2, 0, 1)))
    sums = expressions.sum_on_device(terms, 1, library_time)
    return views.reshape(sums, (rows, columns)) if isinstance(sums, Array) else None


def _stored(item: Operand) -> Array:
    return stored(item, "a matrix product reads it") if isinstance(item, Array) else adopt(item)


def _with_vector(matrix: Operand, vector: Operand, axis: int) -> Value:
    """As a reduction along the matrix's `axis`, which fuses with whatever makes the matrix, and runs on any device."""
    length, rest = matrix.shape[axis], matrix.shape[1 - axis]
    shape = (rest, 1) if axis else (1, rest)
    if type(matrix) is Array:
        whole = [leaf for leaf in matrix.leaves or (matrix,) if type(leaf) is Array and leaf.size == matrix.size]
        if whole and abs(whole[0].steps()[0]) > abs(whole[0].steps()[1]):
            matrix, axis = views.permute(matrix, (1, 0)), 1 - axis
    products = apply("times", matrix, _reshaped(vector, (1, length) if axis else (length, 1)))
    return _reshaped(expressions.reduce("sum", products, axis), shape)


def _direct_product(x: Operand, y: Operand, dtype: DType) -> Operand:
    from workbench.lang import lapack

    lapack.use_workers()
    left, right = tasks.dense(x, in_net=False), tasks.dense(y, in_net=False)
    # A general product first copies the matrix, which takes longer than all the rest with a vector.
    if right.shape[1] == 1:
        return lapack.wrapped("gemv", dtype)(1.0, left, right[:, 0]).reshape(-1, 1)
    if left.shape[0] == 1:
        return lapack.wrapped("gemv", dtype)(1.0, right, left[0], trans=1).reshape(1, -1)
    return lapack.wrapped("gemm", dtype)(1.0, left, right)


def _as_stored(item: Operand, in_net: bool) -> tuple[Operand, str]:
    """BLAS can read a transposed matrix where it lies."""
    if in_net and type(item) is Array and item.leaves is None and item.strides == (item.shape[1], 1):
        return views.permute(item, (1, 0)), "T"
    return tasks.dense(item, in_net), "N"


def _library_product(x: Operand, y: Operand, dtype: DType) -> Operand:
    from workbench.lang import lapack

    (rows, inner), columns, in_net = x.shape, y.shape[1], tasks.is_worth_a_segment(x, y)
    (left, left_form), (right, right_form) = _as_stored(x, in_net), _as_stored(y, in_net)
    result = tasks.new_result((rows, columns), dtype, in_net)
    if columns == 1:
        arguments = [left_form, *left.shape, 1.0, left, left.shape[0], right, 1, 0.0, result, 1]
        lapack.call("gemv", dtype, arguments, [result], 10.0 * rows * inner)
    else:
        arguments = [left_form, right_form, rows, columns, inner, 1.0, left, left.shape[0], right, right.shape[0]]
        lapack.call("gemm", dtype, [*arguments, 0.0, result, rows], [result], 2.0 * rows * inner * columns)
    return result


def check_system(first: Shape, second: Shape, axis: int = 0) -> None:
    if first[axis] != second[axis]:
        sizes, lines = f"{size_text(first)} matrix for {size_text(second)}", ("rows", "columns")[axis]
        raise MatlabError("MATLAB:dimagree", f"Cannot solve with a {sizes}: they need the same number of {lines}.")


def _is_plain_matrix(value: Value) -> bool:
    return type(value) is np.ndarray and value.dtype is F64 and value.ndim == 2


def left_divide(a: Value, b: Value) -> Value:
    if _is_plain_matrix(a) and _is_plain_matrix(b):
        x, y, dtype = a, b, F64
    elif numel(a) == 1:
        return divide(b, a)
    else:
        x, y, dtype = operands(settled(a), settled(b), "The operator \\")
    check_system(x.shape, y.shape)
    if not x.size or not y.size:
        return normal(np.zeros((x.shape[1], y.shape[1]), dtype))
    is_small = max(x.shape) <= LARGEST_ORDER and y.size < _MANY_SIDES
    result = fast.small_solution(tasks.dense(x, in_net=False), tasks.dense(y, in_net=False)) if is_small else None
    return normal(_solving().solve(x, y) if result is None else result)


@functools.cache
def _solving() -> Any:
    """Imported on first use, since SciPy takes a while."""
    from workbench.lang import solving

    return solving


def right_divide(a: Value, b: Value) -> Value:
    if numel(b) == 1:
        return divide(a, b)
    x, y, _ = operands(a, b, "The operator /")
    check_system(y.shape, x.shape, 1)
    is_tall = x.size >= _MANY_SIDES and y.shape[0] == y.shape[1] <= _WIDEST_TALL
    if is_tall and (result := _solving().solve_rows(y, x)) is not None:
        return normal(result)
    return shapes.transpose(left_divide(shapes.transpose(y), shapes.transpose(x)))


def power(a: Value, b: Value) -> Value:
    first, second = shape_of(a), shape_of(b)
    if first == second == (1, 1):
        return arithmetic.power(a, b)
    square = second if first == (1, 1) else first
    if (1, 1) not in (first, second) or len(square) > 2 or square[0] != square[1]:
        message = f"The operator ^ needs a square matrix and a scalar, not {size_text(first)} and {size_text(second)}."
        raise MatlabError("MATLAB:mpower:notScalarAndSquareMatrix", message + " Was .^ meant?")
    base, exponent, dtype = operands(plain(a), plain(b), "The operator ^")
    base, exponent = as_ndarray(base), as_ndarray(exponent)
    if not base.size or not exponent.size:
        return np.empty((0, 0), dtype)
    if second == (1, 1) and exponent.dtype.kind == "f" and exponent.item().is_integer():
        count = int(exponent.item())
        if count == 0:
            return normal(np.eye(square[0], dtype=dtype, order="F"))
        return whole_power(multiply, normal(_solving().inverse(base) if count < 0 else base), abs(count))
    with np.errstate(all="ignore"):
        result = _general_power(base, exponent)
        return normal(np.asfortranarray(result, complex_type(dtype) if result.dtype.kind == "c" else dtype))


def _general_power(base: NDArray, exponent: NDArray) -> Any:
    import scipy.linalg

    if not (np.isfinite(base).all() and np.isfinite(exponent).all()):
        return base * exponent * np.nan
    if exponent.size > 1 and base.item():
        return scipy.linalg.expm(np.emath.log(base.item()) * exponent)
    matrix = exponent if exponent.size > 1 else base
    is_hermitian = _solving().is_hermitian(matrix)
    if exponent.size == 1 and exponent.dtype.kind == "f" and not is_hermitian:
        # Unlike the eigenvectors below, this also serves a defective matrix.
        with warnings.catch_warnings(action="ignore"):
            return scipy.linalg.fractional_matrix_power(base, exponent.item())
    eigenvalues, vectors = scipy.linalg.eigh(matrix) if is_hermitian else scipy.linalg.eig(matrix)
    powers = base.item() ** eigenvalues if exponent.size > 1 else np.emath.power(eigenvalues, exponent.item())
    return (vectors * powers) @ (vectors.conj().T if is_hermitian else _solving().inverse(vectors))


def whole_power(product: Callable[[Value, Value], Value], base: Value, exponent: int) -> Value:
    """By squaring. The exponent is positive."""
    result = base
    for bit in bin(exponent)[3:]:
        result = product(result, result)
        result = product(result, base) if bit == "1" else result
    return result
