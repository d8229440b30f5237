"""Operators, elementary functions and brackets."""

from __future__ import annotations

import numpy as np

from workbench.lang.native.layout import (
    DIVIDE,
    EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    LARGEST_PRODUCT,
    LESS,
    LESS_OR_EQUAL,
    LONGEST_INNER,
    MATRIX_DIVIDE,
    MATRIX_TIMES,
    MINUS,
    PLUS,
    SMALL,
    Binding,
)
from workbench.lang.native.values import (
    doubles,
    fall_back,
    is_scalar,
    new_doubles,
    new_matrix,
    rank_of,
    scalar,
    shape_of,
    size_of,
)
from workbench.native.cpython import (
    decref,
    false,
    float_type,
    integer_of,
    new_float,
    new_reference,
    none,
    true,
    vectorcall,
)
from workbench.native.intrinsics import address_of, call, load_real, stack_words, store_real
from workbench.native.jit import Object, native, python_builtin
from workbench.native.objects import FloatObject, NumpyArray, PythonObject, TupleObject
from workbench.native.structs import Pointer
from workbench.vp.core.arrays import fuse
from workbench.vp.core.state import objects_address
from workbench.vp.layout import ISSUED, ArrayObject, Objects


@native
def _combine(code: int, a: float, b: float) -> float:
    if code == PLUS:
        return a + b
    if code == MINUS:
        return a - b
    return a / b if code == DIVIDE or code == MATRIX_DIVIDE else a * b  # noqa: SIM109


@native
def _small(value: int) -> int:
    array = doubles(value)
    return array if array and 1 < size_of(array) < SMALL else 0


@native
def _same_shape(a: int, b: int) -> bool:
    if rank_of(a) != rank_of(b):
        return False
    for axis in range(rank_of(a)):  # noqa: SIM110
        if shape_of(a)[axis] != shape_of(b)[axis]:
            return False
    return True


@native
def _matrix_product(a: int, b: int) -> Object:
    rows, inner, columns = shape_of(a)[0], shape_of(a)[1], shape_of(b)[1]
    left, right = NumpyArray(a).data, NumpyArray(b).data
    result = new_matrix(rows, columns) if rows * columns > 1 else new_float(0.0)
    if result:
        for column in range(columns):
            for row in range(rows):
                total = 0.0
                for k in range(inner):
                    total += load_real(left + 8 * (row + k * rows)) * load_real(right + 8 * (k + column * inner))
                if rows * columns > 1:
                    store_real(NumpyArray(result).data + 8 * (row + column * rows), total)
                else:
                    FloatObject(result).value = total
    return result


@native
def _fuse_or_fall_back(bound: int, arguments: Pointer, count: int) -> Object:
    recipe = fuse(Binding(integer_of(bound)).forms, arguments, count)
    return recipe if recipe else fall_back(bound, arguments, count)


@python_builtin
def arithmetic(bound: Object, arguments: Pointer, count: int) -> Object:
    if count != 2:
        return fall_back(bound, arguments, count)
    code, a, b = Binding(integer_of(bound)).code, arguments[0], arguments[1]
    a_is_scalar, b_is_scalar = is_scalar(a), is_scalar(b)
    if a_is_scalar and b_is_scalar:
        return new_float(_combine(code, scalar(a), scalar(b)))
    left, right = _small(a), _small(b)
    if left and right and code == MATRIX_TIMES and rank_of(left) == 2 and rank_of(right) == 2:
        inner = shape_of(left)[1]
        work = size_of(left) * shape_of(right)[1]
        if inner == shape_of(right)[0] and 1 < inner <= LONGEST_INNER and work <= LARGEST_PRODUCT:
            return _matrix_product(left, right)
    if left and right:
        fits = code < MATRIX_TIMES and _same_shape(left, right)
    else:
        fits = (left != 0 and b_is_scalar) or (right != 0 and a_is_scalar and code != MATRIX_DIVIDE)
    if not fits:
        is_elementwise = code < MATRIX_TIMES or b_is_scalar or (code == MATRIX_TIMES and a_is_scalar)
        return _fuse_or_fall_back(bound, arguments, count) if is_elementwise else fall_back(bound, arguments, count)
    model = left if left else right
    result = new_doubles(rank_of(model), NumpyArray(model).shape)
    if result:
        x, y = scalar(a) if a_is_scalar else 0.0, scalar(b) if b_is_scalar else 0.0
        for offset in range(0, 8 * size_of(model), 8):
            if left:
                x = load_real(NumpyArray(left).data + offset)
            if right:
                y = load_real(NumpyArray(right).data + offset)
            store_real(NumpyArray(result).data + offset, _combine(code, x, y))
    return result


@python_builtin
def comparison(bound: Object, arguments: Pointer, count: int) -> Object:
    if count != 2 or not (is_scalar(arguments[0]) and is_scalar(arguments[1])):
        return fall_back(bound, arguments, count)
    code, a, b = Binding(integer_of(bound)).code, scalar(arguments[0]), scalar(arguments[1])
    if code == LESS or code == GREATER:  # noqa: SIM109
        holds = a < b if code == LESS else a > b
    elif code == LESS_OR_EQUAL or code == GREATER_OR_EQUAL:  # noqa: SIM109
        holds = a <= b if code == LESS_OR_EQUAL else a >= b
    else:
        holds = (a == b) == (code == EQUAL)
    return new_reference(true() if holds else false())


@python_builtin
def truth(bound: Object, arguments: Pointer, count: int) -> Object:
    if count == 1 and (arguments[0] == true() or arguments[0] == false()):
        return new_reference(arguments[0])
    return fall_back(bound, arguments, count)


@native
def _through_loop(loop: int, a: float, b: float) -> Object:
    place = address_of(stack_words())
    store_real(place, a)
    store_real(place + 256, b)
    call(loop, (1, place + 512, place, 1, place + 256, 1, 0, 0))
    return new_float(load_real(place + 512))


@python_builtin
def unary_function(bound: Object, arguments: Pointer, count: int) -> Object:
    binding = Binding(integer_of(bound))
    if count == 1 and is_scalar(arguments[0]):
        x = scalar(arguments[0])
        if not (x < binding.lowest or x > binding.highest):
            return _through_loop(binding.loop, x, 0.0)
    elif count == 1 and _small(arguments[0]):
        array = _small(arguments[0])
        data, size = NumpyArray(array).data, size_of(array)
        for offset in range(0, 8 * size if binding.lowest > -np.inf else 0, 8):
            if load_real(data + offset) < binding.lowest or load_real(data + offset) > binding.highest:
                return fall_back(bound, arguments, count)
        result = new_doubles(rank_of(array), NumpyArray(array).shape)
        if result:
            call(binding.loop, (size, NumpyArray(result).data, data, 1, 0, 0, 0, 0))
        return result
    elif count == 1 and binding.lowest == -np.inf:
        return _fuse_or_fall_back(bound, arguments, count)
    return fall_back(bound, arguments, count)


@python_builtin
def binary_function(bound: Object, arguments: Pointer, count: int) -> Object:
    if count == 2 and PythonObject(arguments[0]).kind == PythonObject(arguments[1]).kind == float_type():
        return _through_loop(Binding(integer_of(bound)).loop, scalar(arguments[0]), scalar(arguments[1]))
    return _fuse_or_fall_back(bound, arguments, count) if count == 2 else fall_back(bound, arguments, count)


@python_builtin
def power(bound: Object, arguments: Pointer, count: int) -> Object:
    """The code is 0, or the forms of squaring."""
    squares = Binding(integer_of(bound)).code
    if count == 2 and is_scalar(arguments[0]) and is_scalar(arguments[1]):
        x, y = scalar(arguments[0]), scalar(arguments[1])
        if y == 2.0 or y == 3.0:
            return new_float(x * x if y == 2.0 else x * x * x)
        if x >= 0.0 or np.floor(y) == y:
            return _through_loop(Binding(integer_of(bound)).loop, x, y)
    elif count == 2 and squares and is_scalar(arguments[1]) and scalar(arguments[1]) == 2.0:
        recipe = fuse(squares, arguments, 1)
        if recipe:
            return recipe
    return fall_back(bound, arguments, count)


@python_builtin
def join(bound: Object, arguments: Pointer, count: int) -> Object:
    """Doubles in brackets. The code is the axis."""
    for position in range(count):
        if PythonObject(arguments[position]).kind != float_type():
            return fall_back(bound, arguments, count)
    if count < 2:
        return fall_back(bound, arguments, count)
    result = new_matrix(1, count) if Binding(integer_of(bound)).code else new_matrix(count, 1)
    if result:
        for position in range(count):
            store_real(NumpyArray(result).data + 8 * position, FloatObject(arguments[position]).value)
    return result


@native
def _store(store: int, array: ArrayObject) -> bool:
    if array.leaves == none() or integer_of(array.uses) < 0:
        return False
    leaves, arrays = TupleObject(array.leaves), 0
    for position in range(leaves.length):
        arrays += PythonObject(leaves.items[position]).kind == Objects(objects_address()).array_type
    if not arrays:
        return False
    given = stack_words()
    given[0], given[1] = array.address, Objects(objects_address()).no_note
    key = vectorcall(store, address_of(given), 2, 0)
    is_issued = integer_of(key) == ISSUED
    decref(key)
    return is_issued


@python_builtin
def keep(bound: Object, arguments: Pointer, count: int) -> Object:
    """A value that the virtual processor has no say in passes through. The code is one other type that it has.

    The other loop, unless 0, is a Python function that stores a recipe, and gives ISSUED if it could.
    """
    objects, value, store = Objects(objects_address()), arguments[0], Binding(integer_of(bound)).other_loop
    kind = PythonObject(value).kind
    if store and kind == objects.array_type and _store(store, ArrayObject(value)):
        return new_reference(value)
    is_large = kind == objects.ndarray_type and size_of(value) >= SMALL
    if is_large or kind == objects.array_type or kind == Binding(integer_of(bound)).code:
        return fall_back(bound, arguments, count)
    return new_reference(value)
