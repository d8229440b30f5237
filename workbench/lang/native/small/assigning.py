"""Writing and deleting small parts, and assignment through cells and structs."""

from __future__ import annotations

from workbench.lang.native.layout import BRACE, FIELD, PAREN
from workbench.lang.native.small.layout import (
    CHARACTER,
    COMPLEX,
    LOGICAL,
    OBJECT,
    REAL,
    WHOLE,
    ContainerObject,
    Element,
    Known,
    View,
)
from workbench.lang.native.small.parts import list_offsets, pick, place_in
from workbench.lang.native.small.views import (
    kind_of,
    known_address,
    look,
    move,
    new_grid,
    number_at,
    store_number,
    wrapped_like,
)
from workbench.lang.native.values import fall_back, is_idle_and_owned, rank_of, shape_of, size_of
from workbench.native.cpython import (
    decref,
    dict_item,
    integer_of,
    new_reference,
    set_dict_item,
    true,
    tuple_type,
    vectorcall,
)
from workbench.native.intrinsics import STACK_WORDS, address_of, load_real, stack_words, words_at
from workbench.native.jit import NULL, Object, native, python_builtin
from workbench.native.objects import OWNS_DATA, NumpyArray, PythonObject, TupleObject
from workbench.native.structs import WORD, Pointer
from workbench.vp.core.ownership import owns_numpy_memory
from workbench.vp.core.state import objects_address
from workbench.vp.layout import ArrayObject, Objects

_LARGEST_COPY = 1 << 16


@native
def _owns_elements(container: int) -> bool:
    data = ContainerObject(container).data
    return PythonObject(data).references == 1 and owns_numpy_memory(data)


@native
def _has_shape(source: View, dims: Pointer, count: int) -> bool:
    """Apart from dimensions of length 1."""
    own = 0
    for axis in range(count):
        if dims[axis] != 1:
            while own < source.rank and shape_of(source.array)[own] == 1:
                own += 1
            if own == source.rank or shape_of(source.array)[own] != dims[axis]:
                return False
            own += 1
    return True


@native
def _put(value: int, target: int, subscripts: int, count: int) -> bool:
    """Into an array that has one holder, and need neither grow nor change its class."""
    view, source, dims = View(address_of(stack_words())), View(address_of(stack_words())), stack_words()
    if not (look(view, target) and view.array and look(source, value)):
        return False
    if kind_of(view) == OBJECT:
        kind = PythonObject(target).kind
        is_owned = kind == PythonObject(value).kind != Known(known_address()).structs_type and _owns_elements(target)
    else:
        is_owned = owns_numpy_memory(target) if view.array == target else is_idle_and_owned(ArrayObject(target))
    if not is_owned:
        return False
    element, is_same = Element(view.element), view.element == source.element
    if not (is_same or (kind_of(source) <= LOGICAL and (element.kind == REAL or element.kind == WHOLE))):
        return False
    total = list_offsets(view, subscripts, count, dims)
    # Unless an imaginary part is written, the array might be left real.
    if element.kind == COMPLEX and (total == 0 or source.array or load_real(source.data + 8) == 0.0):
        return False
    if total < 0 or not (
        source.size == 1 or (source.size == total and (count == 1 or _has_shape(source, dims, count)))
    ):
        return False
    # Objects are let go last, since that can run Python code.
    formers, replaced = stack_words(), total if element.kind == OBJECT else 0
    if replaced > STACK_WORDS:
        return False
    for k in range(total):
        place, position = view.data + Known(known_address()).first[k] * element.width, k if source.size > 1 else 0
        if replaced:
            formers[k] = words_at(place)[0]
        if is_same:
            move(element, place, source.data + position * element.width)
        else:
            store_number(element, place, number_at(source, position))
    for k in range(replaced):
        decref(formers[k])
    return True


@python_builtin
def put_part(bound: Object, arguments: Pointer, count: int) -> Object:
    """`put_part(is_sole, value, target, *subscripts)`"""
    if arguments[0] == true() and _put(arguments[1], arguments[2], address_of(arguments) + 3 * WORD, count - 3):
        return new_reference(arguments[2])
    return fall_back(bound, arguments, count)


@native
def _spare_place(container: int, subscripts: TupleObject) -> int:
    """For x(end + 1): the place after a vector's last element, if its memory reaches that far; or 0."""
    view, array = View(address_of(stack_words())), ContainerObject(container).data
    if subscripts.length != 1 or not look(view, subscripts.items[0]) or view.array or kind_of(view) != REAL:
        return 0
    vector, size = NumpyArray(array), size_of(array)
    if vector.flags & OWNS_DATA or rank_of(array) != 2 or size < 2 or load_real(view.data) != size + 1:
        return 0
    has_room = NumpyArray(vector.base).data == vector.data and size_of(vector.base) > size
    is_vector = look(view, container) and (view.rows == 1 or view.columns == 1)
    return vector.data + WORD * size if has_room and is_vector else 0


@native
def _kept(value: int) -> int:
    given = stack_words()
    given[0] = value
    return vectorcall(Known(known_address()).keep, address_of(given), 1, 0)


@native
def _assign(holder: int, path: TupleObject, value: int) -> int:
    """1 once done, 0 where a level is shared or has yet to be made, and -1 after an error."""
    known = Known(known_address())
    for level in range(path.length):
        step, is_last, kind = TupleObject(path.items[level]), level == path.length - 1, PythonObject(holder).kind
        how, key = integer_of(step.items[0]), step.items[1]
        if level and PythonObject(holder).references != 1:
            return 0
        if how == FIELD:
            item = dict_item(holder, key) if kind == known.dict_type else 0
            if not item:
                return 0
            if is_last:
                kept = _kept(value)
                status = set_dict_item(holder, key, kept) if kept else -1
                decref(kept)
                return 1 if status == 0 else -1
            holder = item
            continue
        if PythonObject(key).kind != tuple_type():
            return 0
        subscripts, count = address_of(TupleObject(key).items), TupleObject(key).length
        if how == PAREN and is_last:
            return int(_put(value, holder, subscripts, count))
        is_cell = how == BRACE and kind == known.cell_type
        is_struct = how == PAREN and kind == known.structs_type
        if not (is_cell or is_struct) or not _owns_elements(holder):
            return 0
        place = place_in(holder, subscripts, count)
        spare = _spare_place(holder, TupleObject(key)) if is_last and not place else 0
        if not (place or spare):
            return 0
        if is_last:
            kept, slot = _kept(value), words_at(place + spare)
            if not kept:
                return -1
            shape = shape_of(ContainerObject(holder).data)
            shape[1 if shape[0] == 1 else 0] += spare != 0
            former, slot[0] = slot[0], kept
            decref(former)
            return 1
        holder = words_at(place)[0]
    return 0


@python_builtin
def assign(bound: Object, arguments: Pointer, count: int) -> Object:
    """`assign(is_sole, target, path, value)`"""
    is_usable = arguments[0] == true() and PythonObject(arguments[2]).kind == tuple_type()
    status = _assign(arguments[1], TupleObject(arguments[2]), arguments[3]) if is_usable else 0
    if not status:
        return fall_back(bound, arguments, count)
    return new_reference(arguments[1]) if status > 0 else NULL


@python_builtin
def remainder(bound: Object, arguments: Pointer, count: int) -> Object:
    """`remainder(target, subscripts)`: what is left after deleting elements of a vector, or rows or columns."""
    known, view, subscripts = Known(known_address()), View(address_of(stack_words())), TupleObject(arguments[1])
    if PythonObject(arguments[1]).kind != tuple_type() or not look(view, arguments[0]) or view.rank > 2:
        return fall_back(bound, arguments, count)
    colon, axis = Objects(objects_address()).colon, -1
    if subscripts.length == 1 and (view.rows == 1) != (view.columns == 1):
        axis = int(view.rows == 1)
    elif subscripts.length == 2 and (subscripts.items[0] == colon) != (subscripts.items[1] == colon):
        axis = int(subscripts.items[0] == colon)
    length, gone = view.columns if axis else view.rows, known.second
    number = pick(subscripts.items[min(axis, subscripts.length - 1)], length, gone, stack_words()) if axis >= 0 else -1
    for k in range(1, number):
        number = number if gone[k - 1] < gone[k] else -1
    rows, columns = view.rows - number * (1 - axis), view.columns - number * axis
    if number < 0 or rows * columns < 2 or view.size > _LARGEST_COPY or kind_of(view) in (COMPLEX, CHARACTER):
        return fall_back(bound, arguments, count)
    element = Element(view.element)
    result = new_grid(element, rows, columns)
    if not result:
        return NULL
    place, passed = NumpyArray(result).data, 0
    for column in range(view.columns):
        if axis and passed < number and gone[passed] == column:
            passed += 1
            continue
        passed *= axis
        for row in range(view.rows):
            if not axis and passed < number and gone[passed] == row:
                passed += 1
            else:
                move(element, place, view.data + (row + column * view.rows) * element.width)
                place += element.width
    return wrapped_like(arguments[0], result) if element.kind == OBJECT else result
