"""Writing elements into arrays: x(...) = value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from sys import getrefcount

import numpy as np

from workbench.lang import conversion, fast, runtime, shapes, small
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.fast import HELD_ONCE
from workbench.lang.keeping import keep
from workbench.lang.number_texts import counted
from workbench.lang.overloading import OBJECT_TYPES
from workbench.lang.subscripts import (
    COLON,
    PAREN,
    Pick,
    as_range,
    folded,
    is_vector,
    numpy_key,
    one_element,
    pick,
)
from workbench.lang.values import (
    CHAR,
    EMPTY,
    Cell,
    Container,
    Opaque,
    Strings,
    StructArray,
    Value,
    as_container,
    as_ndarray,
    class_of,
    contained,
    describe,
    dtype_of,
    normal,
    numel,
    objects,
    shape_of,
    sized,
)
from workbench.native.objects import NumpyArray
from workbench.vp import expressions, net, settings, views, writes
from workbench.vp.array import Array, NDArray, Shape, adopt, check_fits, trimmed
from workbench.vp.forms import BOOL, F64
from workbench.vp.layout import MAX_RANK
from workbench.vp.selection import Selection
from workbench.vp.values import is_ready

_LONG_LIST = 512


class Destination:
    """Where subscripts point in an array of `shape`, and the shape that it must grow to."""

    __slots__ = ("count", "dims", "grown", "picks")

    def __init__(self, shape: Shape, subscripts: Sequence[Value], value_shape: Shape) -> None:
        if not subscripts:
            raise MatlabError("MATLAB:index:assignmentToEmpty", "An indexed assignment needs a subscript.")
        dims = folded(shape, len(subscripts))
        self.picks = picks = list(map(pick, subscripts, dims))
        if len(picks) > 1 and not any(shape):
            self.picks = picks = _colons_from_value(picks, value_shape)
        lengths = [len(one.positions) for one in picks]
        self.count = math.prod(lengths)
        if value_shape != (1, 1):
            _check_counts(lengths, value_shape)
        self.dims = tuple([max(length, one.reach) for length, one in zip(dims, picks, strict=True)])
        self.grown = shape if self.dims == dims else _grown_shape(shape, self.dims)


def _colons_from_value(picks: list[Pick], value_shape: Shape) -> list[Pick]:
    """In an array with no size yet, a colon takes its length from the value."""
    open_picks = [one for one in picks if one.is_colon or len(one.positions) != 1]
    if len(open_picks) == len(picks) or len(open_picks) == len(value_shape):
        lengths = list(value_shape)
    else:
        lengths = [length for length in value_shape if length != 1]
    result = []
    for one in picks:
        length = lengths.pop(0) if lengths and (one.is_colon or len(one.positions) != 1) else 1
        result.append(pick(COLON, length) if one.is_colon else one)
    return result


def _check_counts(lengths: list[int], value_shape: Shape) -> None:
    count, given = math.prod(lengths), math.prod(value_shape)
    if len(lengths) == 1:
        if count != given:
            message = f"The left side has {counted(count, 'element')}, but the right side has {given}."
            raise MatlabError("MATLAB:matrix:assignmentNumelMismatch", message)
    elif (count or given) and [n for n in lengths if n != 1] != [n for n in value_shape if n != 1]:
        message = f"The left side is {size_text(tuple(lengths))}, but the right side is {size_text(value_shape)}."
        raise MatlabError("MATLAB:subsassigndimmismatch", message)


def _grown_shape(shape: Shape, dims: Shape) -> Shape:
    if len(dims) >= len(shape):
        return trimmed(dims)
    if len(dims) == 1:
        if len(shape) == 2 and (shape[0] == 1 or (shape[0] == 0 and shape[1] != 1)):
            return (1, dims[0])
        if is_vector(shape):
            return tuple(dims[0] if length != 1 else 1 for length in shape)
    elif dims[-1] == math.prod(shape[len(dims) - 1 :]):
        return dims[:-1] + shape[len(dims) - 1 :]
    message = f"The index is past the end of a {size_text(shape)} array, and it is unclear which way to grow it."
    raise MatlabError("MATLAB:indexed_matrix_cannot_be_resized", message)


def writable(data: NDArray, is_owned: bool, shape: Shape, padding: Value) -> NDArray:
    """The same elements in a gapless array of `shape` that may be written to."""
    if shape == data.shape:
        return data if is_owned and data.flags.f_contiguous else np.array(data, order="F")
    size, old = math.prod(shape), data.shape + (1,) * (len(shape) - data.ndim)
    only_appends = True
    if data.size:
        changed = next(axis for axis, (before, after) in enumerate(zip(old, shape, strict=False)) if before != after)
        only_appends = math.prod(shape[changed + 1 :]) == 1
    room = data.base if is_owned and only_appends and starts_its_base(data) else None
    if room is None or room.size < size:
        # Half as much again, so that growing by one element at a time takes constant time on average.
        capacity = max(size, data.size * 3 // 2 + 4) if only_appends else size
        check_fits(capacity, data.dtype)
        room = np.empty(capacity, data.dtype)
        if only_appends:
            room[: data.size] = data.ravel("F")
    room[data.size if only_appends else 0 : size].fill(padding)
    grown: NDArray = room[:size].reshape(shape, order="F")
    if not only_appends:
        grown[tuple(map(slice, old))] = data.reshape(old, order="F")
    return grown


def appended(is_sole: bool, axis: int, whole: Value, piece: Value) -> NDArray | None:
    """Real doubles with a few more after them, along an axis; None where that is not simply the end of memory."""
    if type(whole) not in (np.ndarray, Array) or whole.dtype is not F64 or len(whole.shape) != 2:
        return None
    if not (type(piece) is float or (type(piece) is np.ndarray and piece.dtype is F64 and piece.ndim == 2)):
        return None
    (rows, columns), (more_rows, more_columns) = whole.shape, shape_of(piece)
    is_at_end = rows == more_rows if axis else columns == more_columns == 1
    if not (is_at_end and whole.size > 1 and more_rows * more_columns <= whole.size) or not numel(piece):
        return None
    is_owned = is_sole and type(whole) is np.ndarray and net.owns_memory(whole)
    shape = (rows, columns + more_columns) if axis else (rows + more_rows, 1)
    grown = writable(as_ndarray(whole), is_owned, shape, 0)
    if axis:
        grown[:, columns:] = piece
    else:
        grown[rows:] = piece
    return grown


def starts_its_base(data: NDArray) -> bool:
    base = data.base
    if base is None or base.ndim != 1 or base.dtype != data.dtype or not data.flags.f_contiguous:
        return False
    return NumpyArray(id(base)).data == NumpyArray(id(data)).data


def scatter(data: NDArray, where: Destination, source: NDArray) -> None:
    """`data` is gapless and has the grown shape."""
    if where.count:
        lengths = tuple([len(one.positions) for one in where.picks])
        source = source.reshape((1,) * len(lengths) if source.size == 1 else lengths, order="F")
        data, key = data.reshape(where.dims, order="F"), numpy_key(where.picks)
        if len(key) == 2 and type(key[0]) is np.ndarray and type(key[1]) is slice and lengths[0] >= _LONG_LIST:
            # NumPy would go row by row, against the memory.
            for column, values in zip(data.T[key[1]], np.broadcast_to(source, lengths).T, strict=True):
                column[key[0]] = values
        else:
            data[key] = source


def put(is_sole: bool, value: Value, target: Value, *subscripts: Value) -> Value:
    """`target(subscripts) = value`. `is_sole` says that one holder has the target, which is None if undefined."""
    if type(target) is Array and type(value) is Array:
        if is_sole and _put_in_window(value, target, subscripts):
            return target
    elif type(target) is Array and type(value) is float:
        if is_sole and _put_number(value, target, subscripts):
            return target
    elif type(value) is Selection and (merged := _put_selected(target, subscripts, value)):
        return merged
    elif type(target) in OBJECT_TYPES:
        return target.assign(is_sole, ((PAREN, subscripts),), value)
    elif type(value) in OBJECT_TYPES:
        return value.assign_into(target, subscripts)
    elif type(target) is str and (text := _with_characters(value, target, subscripts)):
        return text
    elif type(target) is StructArray and _put_struct(is_sole, value, target, subscripts):
        return target
    else:
        value = sized(value)
        is_sole, target = is_sole and sized(target) is target, sized(target)
    value_type = dtype_of(value)
    if target is None or (type(target) is np.ndarray and target.shape == (0, 0) and target.dtype is F64):
        if isinstance(value, Opaque):
            return shapes.rearranged(value, lambda _: np.empty(Destination((0, 0), subscripts, (1, 1)).grown))
        container = as_container(value)
        if container:
            target = container.like(objects([], (0, 0)))
        else:
            target = np.empty((0, 0), value_type) if target is None else EMPTY
    target_type = dtype_of(target)
    if type(value) is Strings and target_type is not None and target_type.kind in "fciu" and numel(target):
        return put(is_sole, _as_numbers(value), target, *subscripts)
    if target_type is None or value_type is None:
        return _put_objects(is_sole, value, target, subscripts)
    if value_type != target_type:
        # The array keeps its class, though it may turn complex.
        if value_type.kind == "c" and target_type.kind == "f":
            target_type = conversion.complex_type(target_type)
            target, is_sole = conversion.to_class(target, target_type), False
        value = conversion.to_class(value, target_type)
    if type(target) is Array and len(subscripts) == 1 and (chosen := _put_where(target, subscripts[0], value)):
        return chosen
    where = Destination(shape_of(target), subscripts, shape_of(value))
    if Array in (type(target), type(value)) and where.grown == shape_of(target) and where.count:
        changed = _put_large(is_sole, value, target, where)
        if changed is not None:
            return normal(changed)
    source = _elements(value)
    is_owned = is_sole and type(target) is np.ndarray and net.owns_memory(target)
    data = writable(_elements(target), is_owned, where.grown, "\0" if source.dtype == CHAR else 0)
    scatter(data, where, source)
    return normal(data)


quick_put = fast.accelerate("put", small.accelerate("put_part", put))
"""`quick_put(value, target, *subscripts)` tells from the target's references whether one holder has it."""


def _as_numbers(strings: Strings) -> Value:
    convert = runtime.current().path.library.find("double")
    assert convert is not None
    return convert.value(strings)


def _with_characters(value: Value, text: str, subscripts: tuple[Value, ...]) -> str | None:
    """A shortcut for one character or a run of them, within the text or just after it."""
    if type(value) is not str or len(subscripts) != 1:
        return None
    (place,) = subscripts
    if type(place) is float and place.is_integer():
        place = range(int(place), int(place) + 1)
    if type(place) is range and place.step == 1 and len(place) == len(value) > 0 and 0 < place.start <= len(text) + 1:
        return text[: place.start - 1] + value + text[place.stop - 1 :]
    return None


def _put_struct(is_sole: bool, value: Value, target: StructArray, subscripts: tuple[Value, ...]) -> bool:
    """A shortcut for one element that exists, or that lengthens a row."""
    if type(value) is not dict or tuple(value) != target.fields or not owns_elements(target, is_sole):
        return False
    count = target.data.size
    if count and target.data.shape == (1, count) and one_element((1, count + 1), subscripts) == (0, count):
        target.data = writable(target.data, True, (1, count + 1), None)
    if key := one_element(target.data.shape, subscripts):
        target.data[key] = value
    return key is not None


def _put_in_window(value: Array, target: Array, subscripts: tuple[Value, ...]) -> bool:
    """A shortcut for the commonest write in a loop: a result that is on its way, into part of an array."""
    if value.dtype is not target.dtype or value.host is not None or not net.owns_memory(target):
        return False
    window = net.window(target, subscripts, 1)
    if window is None or window.size == target.size:
        return False
    if window.shape != value.shape:
        if value.size != 1:
            return False
        value = writes.fitted(value, window.shape)
    return writes.write_in_place(target, window, value)


def _put_number(value: float, target: Array, subscripts: tuple[Value, ...]) -> bool:
    """A shortcut for a boundary condition."""
    if target.dtype is not F64 or not net.owns_memory(target):
        return False
    window = net.window(target, subscripts, 1)
    if window is None or window.size == target.size:
        return False
    if window.size >= settings.small or writes.is_busy(target):
        return writes.write_in_place(target, window, expressions.repeated(window.shape, value))
    part = window.shape, window.steps(), window.offset - target.offset
    del window
    owner, memory = writes.take_for_writing(target, is_sole=True)
    if owner is target:
        np.ndarray(part[0], F64, memory.T, 8 * part[2], [8 * step for step in part[1]]).fill(value)
    return owner is target


def _elements(value: Value) -> NDArray:
    """Unlike `as_ndarray`, this keeps a complex class whatever the values."""
    return as_ndarray(value).astype(dtype_of(value), copy=False)


def _as_operand(value: Value) -> Value:
    return value if type(value) in (float, Array) else as_ndarray(value)


def _put_where(target: Array, mask: Value, value: Value) -> Value:
    """One value under a mask is a choice for each element, which fuses."""
    if type(mask) is Array and mask.dtype == BOOL and mask.size == target.size and numel(value) == 1:
        chosen = expressions.where(views.reshape(mask, target.shape), _as_operand(value), target)
        return keep(chosen) if type(chosen) is Array else None
    return None


def _put_selected(target: Value, subscripts: Sequence[Value], value: Selection) -> Value:
    """y(mask) = f(x(mask)) is a choice for each element too."""
    mask = subscripts[0] if len(subscripts) == 1 else None
    if not (type(target) is type(mask) is Array and mask.size == target.size and value.is_under(mask)):
        return None
    kinds = target.dtype, value.element_type
    if conversion.real_type(kinds[0]) != conversion.real_type(kinds[1]):
        return None
    dtype = max(kinds, key=lambda kind: kind.itemsize)
    chosen, mask = (views.reshape(part, target.shape) for part in (value.values, mask))
    return keep(expressions.where(mask, conversion.cast(chosen, dtype), conversion.cast(target, dtype)))


def _put_large(is_sole: bool, value: Value, target: Value, where: Destination) -> Array | None:
    """None where the target is on the host and may as well stay there."""
    ranges = [as_range(one.positions) for one in where.picks]
    fits_net = None not in ranges and len(ranges) <= MAX_RANK and len(shape_of(target)) <= MAX_RANK
    is_pending = type(value) is Array and not is_ready(value)
    if fits_net and (where.count >= settings.small or is_pending or writes.is_busy(target)):
        if type(target) is not Array:
            target, is_sole = adopt(np.array(_elements(target), order="F")), True
        dims = where.dims if len(ranges) > 1 else (*where.dims, 1)
        return writes.write(target, is_sole, dims, [*filter(None, ranges), range(1)][: len(dims)], _as_operand(value))
    if type(target) is not Array:
        return None
    if type(value) is Array:
        writes.part_from(target, value)
    source = _elements(value)
    target, memory = writes.take_for_writing(target, is_sole)
    scatter(memory, where, source)
    return target  # type: ignore[no-any-return]


def owns_elements(container: Container, is_sole: bool) -> bool:
    return is_sole and getrefcount(container.data) == HELD_ONCE and net.owns_memory(container.data)


def _put_objects(is_sole: bool, value: Value, target: Value, subscripts: Sequence[Value]) -> Value:
    if type(target) is Strings or (type(value) is Strings and dtype_of(target) is None and type(target) is not Cell):
        from workbench.lang.strings import to_strings

        value = to_strings(value)
    container, source = as_container(target), as_container(value)
    if type(container) is Cell and type(source) is not Cell:
        raise MatlabError(
            "MATLAB:invalidConversion", f"Parentheses put cells in a cell array; use braces for {describe(value)}."
        )
    if container is None and source is not None and numel(target) == 0:
        container = source.like(objects([], shape_of(target)))
    if container is None or source is None or type(container) is not type(source):
        if isinstance(target, Opaque) and class_of(target) == class_of(value):
            return shapes.rearranged(value, lambda _: np.empty(Destination((1, 1), subscripts, (1, 1)).grown))
        raise MatlabError("MATLAB:invalidConversion", f"Cannot put {describe(value)} into {describe(target)}.")
    if isinstance(container, StructArray) and isinstance(source, StructArray):
        if not container.fields and not container.data.size:
            container = source.like(container.data)
        source = with_fields(source, container.fields)
    where = Destination(container.data.shape, subscripts, source.data.shape)
    is_owned = owns_elements(container, is_sole and container is target)
    data = writable(container.data, is_owned, where.grown, container.padding())
    scatter(data, where, source.data)
    return contained(container.like(data))


def with_fields(structs: StructArray, names: tuple[str, ...]) -> StructArray:
    """The same structs with their fields in this order."""
    if structs.fields == names:
        return structs
    if set(structs.fields) != set(names):
        message = f"The structs have different fields: ({', '.join(names)}) and ({', '.join(structs.fields)})."
        raise MatlabError("MATLAB:heterogeneousStrucAssignment", message)
    items = [{name: item[name] for name in names} for item in structs.items()]
    return StructArray(objects(items, structs.data.shape), names)
