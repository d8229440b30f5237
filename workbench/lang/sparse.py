"""Sparse matrices of class double or logical. Their functions and operators are in `library/sparse`.

SciPy takes tens of microseconds for any operation, and a whole new matrix for any new element. So a `Sparse` puts off
both: a small one may be held as a full value, and assignments of a few elements wait in a dictionary. `matrix` settles
all that.
"""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import scipy.sparse

from workbench.lang import indexing, runtime, sparse_storage, storing
from workbench.lang.assignment import DELETE
from workbench.lang.callables import Function
from workbench.lang.conversion import to_class
from workbench.lang.errors import MatlabError
from workbench.lang.overloading import Object, overloads
from workbench.lang.sparse_storage import Matrix
from workbench.lang.subscripts import PAREN, Pick, Step, check_reach, folded, is_vector, pick
from workbench.lang.values import (
    C128,
    PACKED_TYPES,
    Value,
    as_ndarray,
    describe,
    dtype_of,
    held,
    normal,
    numel,
    shape_of,
)
from workbench.vp.array import ONE, NDArray, Shape, check_fits
from workbench.vp.forms import BOOL, F64
from workbench.vp.ir import DType

SMALL = 1000
"""Up to this many elements are read, written and combined without SciPy."""
# Waiting elements are merged once there are this many and they outnumber the rest, which bounds their memory.
_MANY_EDITS = 1 << 18

_Derived = TypeVar("_Derived")
_USES_TO_REPAY = 2


class Sparse(Object):
    __slots__ = ("_derived", "_edits", "_shape", "_stored", "capacity", "element_type", "small")
    precedence = -1

    def __init__(self, matrix: Any) -> None:
        """From any SciPy sparse matrix or 2-D NumPy array, which it takes over."""
        stored = sparse_storage.canonical(matrix)
        self._start(stored, None, stored.shape, stored.dtype)

    def _start(self, stored: Matrix, small: Value, shape: Shape, dtype: DType) -> Sparse:
        self._stored, self._shape, self.element_type = stored, shape, dtype
        self.small = small  # the full value, or None
        self.capacity = 0  # what spalloc asked for; only nzmax shows it
        self._edits: dict[tuple[int, int], Any] = {}  # by column and row
        self._derived: dict[str, Any] = {}
        return self

    @staticmethod
    def of(value: Value) -> Sparse:
        """Any numeric or logical matrix."""
        if type(value) is float:
            return object.__new__(Sparse)._start(None, value + 0.0, ONE, F64)
        if type(value) is Sparse:
            return value
        array = elements(value)
        if array.size > SMALL:
            return Sparse(array)
        # There is no -0 in a sparse matrix.
        small = normal(array if array.dtype == BOOL else array + 0.0)
        return object.__new__(Sparse)._start(None, small, array.shape, np.result_type(small))

    @property
    def class_name(self) -> str:  # type: ignore[override]
        return "logical" if self.element_type == BOOL else "double"

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def matrix(self) -> Matrix:
        """A SciPy CSC array with sorted rows and no stored zeros. It must not be changed."""
        base = self._base()
        if self._edits or base.shape != self._shape or base.dtype != self.element_type:
            stored = sparse_storage.merged(base, self._edits, self._shape, self.element_type)
            self._stored, self._edits, self._derived = stored, {}, {}
        return self._stored

    @property
    def factor(self) -> Matrix:
        """The matrix for a product, where it may as well be stored by rows."""
        return self._stored if self._stored is not None and self._stored.format == "csr" else self.matrix

    def _base(self) -> Matrix:
        """The matrix before the edits."""
        if self._stored is None or self._stored.format != "csc":
            self._stored = sparse_storage.canonical(as_ndarray(self.small) if self._stored is None else self._stored)
        return self._stored

    def transposed(self) -> Sparse:
        if self.small is not None:
            return Sparse.of(np.asfortranarray(as_ndarray(self.small).T))
        return object.__new__(Sparse)._start(self.factor.T, None, self._shape[::-1], self.element_type)

    def unpacked(self) -> Value:
        if self.small is not None:
            return self.small
        check_fits(math.prod(self._shape), self.element_type)
        return held(self.matrix.toarray(order="F"))

    def reused(self, name: str, make: Callable[[Matrix], _Derived]) -> _Derived:
        """Something costly that is made from the matrix, such as its factors. It is kept once it is wanted twice."""
        matrix = self.matrix
        result: _Derived | None = self._derived.get(name)
        if result is None:
            result = make(matrix)
            self._derived[name] = result if name in self._derived else None
        return result

    def inherit(self, name: str, equal: Sparse) -> None:
        """Go on from where `reused` has got to for an equal matrix. Both have been read as `matrix`."""
        if name in equal._derived and self._derived.get(name) is None:
            self._derived[name] = equal._derived[name]

    def once_repaid(self, name: str, make: Callable[[Matrix], _Derived]) -> _Derived | None:
        """Something that only speeds a use up. It is None for the first few uses, which may be the only ones."""
        # A transpose that is made for one product must not be converted.
        matrix = self.factor
        found = self._derived.get(name, 0)
        if type(found) is int:
            self._derived[name] = make(matrix) if found == _USES_TO_REPAY else found + 1
            return None
        return found  # type: ignore[no-any-return]

    def method(self, name: str) -> Function | None:
        if not overloads[Sparse]:
            # Any module may make a sparse matrix, without importing the part of the library that has its functions.
            runtime.current().path.library.find("sparse")
        return overloads[Sparse].get(name)

    def member(self, name: str) -> Value:
        raise MatlabError("MATLAB:structRefFromNonStruct", f"A dot needs a struct, but this is {describe(self)}.")

    def index(self, subscripts: Sequence[Value]) -> Value:
        if self.small is not None:
            return Sparse.of(indexing.index(self.small, subscripts))
        if place := self._place(subscripts):
            return Sparse.of(self._element(place))
        if not subscripts:
            return self
        dims = folded(self._shape, len(subscripts))
        picks = list(map(pick, map(_listed, subscripts), dims))
        check_reach(picks, dims, self._shape)
        if len(picks) == 1:
            return self._linear_part(picks[0])
        if any(len(one.positions) != 1 for one in picks[2:]):
            raise not_two_dimensional()
        rows, columns = picks[0].positions, picks[1].positions
        if len(rows) * len(columns) <= SMALL:
            found = self._elements(*sparse_storage.grid(rows, columns))
            return Sparse.of(found.reshape((len(rows), len(columns)), order="F"))
        if len(rows) == 1 and len(columns) > 1:
            by_rows = self.reused("rows", lambda matrix: matrix.tocsr())
            return Sparse(sparse_storage.part(by_rows.T, columns, rows)).transposed()
        return Sparse(sparse_storage.part(self.matrix, rows, columns))

    def _place(self, subscripts: Sequence[Value]) -> tuple[int, int] | None:
        """The column and row, if the subscripts are two plain numbers within the matrix."""
        if len(subscripts) == 2:
            (row, column), (height, width) = subscripts, self._shape
            is_inside = type(row) is float and type(column) is float and 1 <= row <= height and 1 <= column <= width
            if is_inside and row.is_integer() and column.is_integer():
                return int(column) - 1, int(row) - 1
        return None

    def _element(self, place: tuple[int, int]) -> Value:
        found = self._edits.get(place)
        if found is None:
            base, (column, row), found = self._base(), place, 0.0
            if column + 1 < len(base.indptr):
                stop = base.indptr.item(column + 1)
                position = bisect_left(base.indices.data, row, base.indptr.item(column), stop)
                if position < stop and base.indices.item(position) == row:
                    found = base.data.item(position)
        return float(found) if self.element_type is F64 else normal(np.array(found, self.element_type, ndmin=2))

    def _elements(self, rows: NDArray, columns: NDArray) -> NDArray:
        base = self.matrix if rows.size > SMALL else self._base()
        # A matrix that is being assembled has all its elements among the edits.
        found = np.zeros(rows.size)
        if base.nnz:
            if "keys" not in self._derived:
                self._derived["keys"] = sparse_storage.keys(base)
            found = sparse_storage.look_up(base, self._derived["keys"], rows, columns)
        if self._edits:
            places = zip(columns.tolist(), rows.tolist(), strict=True)
            found = np.array(list(map(self._edits.get, places, found.tolist())), self.element_type)
        return found.astype(self.element_type, copy=False)

    def _linear_part(self, only: Pick) -> Sparse:
        count, shape = len(only.positions), only.shape
        if only.is_colon:
            return Sparse(sparse_storage.reshaped(self.matrix, shape))
        if is_vector(self._shape) and is_vector(shape):
            shape = (1, count) if self._shape[0] == 1 else (count, 1)
        if len(shape) > 2:
            raise not_two_dimensional()
        columns, rows = np.divmod(sparse_storage.listed(only.positions), max(self._shape[0], 1))
        return Sparse.of(self._elements(rows, columns).reshape(shape, order="F"))

    def assign(self, is_sole: bool, path: Sequence[Step], value: Value) -> Value:
        kind, subscripts = path[0]
        if kind != PAREN or len(path) > 1:
            raise MatlabError("MATLAB:invalidAssignment", "Only parentheses can assign to a sparse matrix.")
        if type(value) is Sparse and value.small is not None:
            value = value.small
        if type(value) is float and self.element_type is F64 and (place := self._place(subscripts)):
            result = self._editable(is_sole)
            result._edits[place] = value
            return result
        subscripts = [_listed(one) for one in subscripts]
        if value is DELETE:
            return Sparse(sparse_storage.without(self.matrix, subscripts))
        dtype = dtype_of(value)
        if dtype is None:
            raise MatlabError("MATLAB:invalidConversion", f"Cannot put {describe(value)} into a sparse matrix.")
        if self.element_type == BOOL and dtype != BOOL:
            value, dtype = to_class(as_ndarray(value), BOOL), BOOL
        where = storing.Destination(self._shape, subscripts, shape_of(value))
        if len(where.grown) > 2:
            raise not_two_dimensional()
        is_real = "c" not in (dtype.kind, self.element_type.kind)
        if where.count > SMALL and is_real and (changed := self._with_line(is_sole, where, value)):
            return changed
        if where.count > SMALL or not is_real:
            source = value.matrix if type(value) is Sparse else elements(value, any_shape=True)
            result = Sparse(sparse_storage.assigned(self.matrix, where, source))
            result.capacity = self.capacity
            return result
        numbers = elements(value, any_shape=True).ravel("F").tolist()
        result = self._editable(is_sole)
        result._shape, result.element_type = where.grown, self.element_type if dtype == BOOL else F64
        places = sparse_storage.places(where)
        result._edits.update(zip(places, numbers if len(numbers) > 1 else itertools.cycle(numbers), strict=False))
        return result

    def _with_line(self, is_sole: bool, where: storing.Destination, value: Value) -> Sparse | None:
        """Boundary conditions replace many whole rows or columns in turn. None for any other assignment."""
        is_line = [one.is_colon for one in where.picks] in ([True, False], [False, True])
        if not is_line or where.grown != self._shape or self.element_type != F64:
            return None
        is_column = where.picks[0].is_colon
        lines = where.picks[1 if is_column else 0].positions
        if len(lines) != 1:
            return None
        line = elements(value, any_shape=True).ravel()
        if np.count_nonzero(line) > (SMALL if line.size > 1 else 0):
            return None
        base, number = self.matrix if len(self._edits) > SMALL else self._base(), int(lines[0])
        old = [place for place in self._edits if place[0 if is_column else 1] == number]
        result, filled = self._editable(is_sole), np.flatnonzero(line)
        result._edits.update(dict.fromkeys(old + sparse_storage.line_places(base, number, is_column), 0.0))
        for position, element in zip(filled.tolist(), line[filled].tolist(), strict=True):
            result._edits[(number, position) if is_column else (position, number)] = element
        return result

    def _editable(self, is_sole: bool) -> Sparse:
        """This matrix, or a copy that shares what it can, ready for `_edits` to be changed."""
        base, waiting = self._base(), len(self._edits)
        # A copy takes time for each waiting element, and merging takes time for each stored one.
        if waiting > SMALL and waiting > (max(_MANY_EDITS, base.data.size) if is_sole else 8 * base.data.size**0.5):
            base = self.matrix
        if is_sole:
            self.small = None
            return self
        copy = object.__new__(Sparse)._start(base, None, self._shape, self.element_type)
        copy._edits, copy._derived, copy.capacity = self._edits.copy(), self._derived.copy(), self.capacity
        return copy

    def assign_into(self, target: Value, subscripts: Sequence[Value]) -> Value:
        if target is None:
            return Sparse(scipy.sparse.csc_array((0, 0), dtype=self.element_type)).assign(
                True, [(PAREN, subscripts)], self
            )
        return storing.put(False, self.unpacked(), target, *subscripts)

    def paragraphs(self, with_heading: bool) -> list[str]:
        from workbench.lang.display import sparse
        from workbench.lang.display.style import Style

        return sparse.paragraphs(self.matrix, runtime.current().state(Style).numeric, with_heading)


PACKED_TYPES.add(Sparse)


def elements(value: Value, any_shape: bool = False) -> NDArray:
    """A full value as an array of one of the classes that a sparse matrix holds."""
    array = as_ndarray(value)
    if array.ndim > 2 and not any_shape:
        raise not_two_dimensional()
    kind = array.dtype.kind
    if kind == "b":
        return array
    return (array.view(np.uint32) if kind == "U" else array).astype(C128 if kind == "c" else F64, copy=False)


def matrix_of(value: Value) -> Matrix:
    """Any numeric or logical matrix as a SciPy CSC array of floating-point numbers, which must not be changed."""
    matrix = Sparse.of(value).matrix
    return matrix.astype(F64) if matrix.dtype == BOOL else matrix


def not_two_dimensional() -> MatlabError:
    return MatlabError("MATLAB:sparse:NDArray", "A sparse matrix cannot have more than two dimensions.")


def _listed(subscript: Value) -> Value:
    """A large sparse mask as the positions that it marks, since it may not fit in memory as a full one."""
    if type(subscript) is not Sparse or subscript.element_type != BOOL or numel(subscript) <= SMALL:
        return subscript
    positions = sparse_storage.keys(subscript.matrix) + 1.0
    return positions.reshape((1, -1) if subscript.shape[0] == 1 else (-1, 1))
