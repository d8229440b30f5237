"""Reading and making MATLAB values."""

from __future__ import annotations

from workbench.lang.native.layout import Binding
from workbench.native import records
from workbench.native.cpython import capsule_pointer, false, float_type, incref, integer_of, none, true, vectorcall
from workbench.native.intrinsics import address_of, call, load_real, stack_words, words_at
from workbench.native.jit import Object, native
from workbench.native.objects import F_CONTIGUOUS, LOW_HALF, FloatObject, NumpyArray, PythonObject
from workbench.native.structs import Pointer
from workbench.vp.core.ownership import owns_buffer
from workbench.vp.core.state import net_address, objects_address
from workbench.vp.layout import ArrayObject, Block, Net, Objects

records.declare(Binding)


@native
def fall_back(bound: int, arguments: Pointer, count: int) -> Object:
    return vectorcall(Binding(integer_of(bound)).fallback, address_of(arguments), count, 0)


@native
def doubles(value: int) -> int:
    """The NumPy array of real doubles without gaps that a value is, or has ready on the host; else 0."""
    objects = Objects(objects_address())
    if PythonObject(value).kind == objects.array_type:
        value = ArrayObject(value).host
    if value == none() or PythonObject(value).kind != objects.ndarray_type:
        return 0
    array = NumpyArray(value)
    return value if array.dtype == objects.double_type and array.flags & F_CONTIGUOUS else 0


@native
def rank_of(array: int) -> int:
    return NumpyArray(array).rank & LOW_HALF


@native
def shape_of(array: int) -> Pointer:
    return words_at(NumpyArray(array).shape)


@native
def size_of(array: int) -> int:
    size = 1
    for axis in range(rank_of(array)):
        size *= shape_of(array)[axis]
    return size


@native
def is_scalar(value: int) -> bool:
    """Whether it counts as one real double in arithmetic."""
    if PythonObject(value).kind == float_type() or value == true() or value == false():
        return True
    array = doubles(value)
    return array != 0 and size_of(array) == 1


@native
def scalar(value: int) -> float:
    if PythonObject(value).kind == float_type():
        return FloatObject(value).value
    if value == true() or value == false():
        return 1.0 if value == true() else 0.0
    return load_real(NumpyArray(doubles(value)).data)


@native
def new_doubles(rank: int, shape: int) -> Object:
    objects = Objects(objects_address())
    incref(objects.double_type)
    return call(objects.new_ndarray, (objects.ndarray_type, objects.double_type, rank, shape, 0, 0, F_CONTIGUOUS, 0))  # type: ignore[return-value]


@native
def new_matrix(rows: int, columns: int) -> Object:
    shape = stack_words()
    shape[0], shape[1] = rows, columns
    return new_doubles(2, address_of(shape))


@native
def is_idle_and_owned(array: ArrayObject) -> bool:
    if array.facts != none() or not owns_buffer(array):
        return False
    block = Block(capsule_pointer(array.buffer, 0))
    return block.last_use < Net(net_address()).retired and not block.copies
