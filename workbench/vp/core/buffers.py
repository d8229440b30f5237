"""Buffers as Python sees them: making and viewing them, and asking who still uses them."""

from __future__ import annotations

from workbench.native.cpython import (
    capsule_pointer,
    incref,
    integer_of,
    new_capsule,
    new_lock,
    new_reference,
    none,
)
from workbench.native.intrinsics import (
    address_of,
    atomic_load,
    call,
    stack_words,
)
from workbench.native.jit import Object, c_function, native, python_builtin
from workbench.native.objects import WRITEABLE, NumpyArray, PythonObject, TupleObject
from workbench.vp.core.arrays import cut_window, new_view, open_window
from workbench.vp.core.issuing import has_room, overlapping, retire
from workbench.vp.core.ownership import owns_buffer, owns_numpy_memory
from workbench.vp.core.pool import empty_garbage, new_block, release_block
from workbench.vp.core.state import net_address, objects_address, operand_of, segment_of
from workbench.vp.core.submitting import describe_stored
from workbench.vp.layout import (
    MAX_OPERANDS,
    MAX_RANK,
    NONE,
    ArrayObject,
    Block,
    Net,
    Objects,
    Operand,
    Report,
    Segment,
    Window,
)


@c_function
def release_buffer(capsule: int) -> None:
    release_block(Block(capsule_pointer(capsule, 0)))
    empty_garbage()


@python_builtin
def new_buffer(size: int, may_queue: bool) -> Object:
    """A capsule that owns a new block, or None."""
    block = new_block(size, may_queue)
    if not block:
        return new_reference(none())
    return new_capsule(block, 0, Objects(objects_address()).release_buffer)


@python_builtin
def block_of(buffer: Object) -> int:
    return capsule_pointer(buffer, 0)


@python_builtin
def lend_memory(block: Block, array: Object) -> None:
    """Make a NumPy array's memory the block's."""
    block.data, block.owner = NumpyArray(array).data, new_reference(array)


@python_builtin
def object_at(address: int) -> Object:
    return new_reference(address if address else none())


@python_builtin
def owns_memory(value: Object) -> bool:
    if PythonObject(value).kind == Objects(objects_address()).array_type:
        return owns_buffer(ArrayObject(value))
    return owns_numpy_memory(value)


@python_builtin
def host_view(array: Object, itemsize: int, counted: bool) -> Object:
    """A stored array's host memory as a NumPy array. A `counted` one keeps the buffer, and counts as sharing it."""
    objects, source = Objects(objects_address()), ArrayObject(array)
    shape = TupleObject(source.shape)
    dims, strides = stack_words(), stack_words()
    dense = itemsize
    for dimension in range(shape.length):
        dims[dimension] = integer_of(shape.items[dimension])
        if source.strides == none():
            strides[dimension] = dense
            dense *= dims[dimension]
        else:
            strides[dimension] = integer_of(TupleObject(source.strides).items[dimension]) * itemsize
    data = Block(capsule_pointer(source.buffer, 0)).data + integer_of(source.offset) * itemsize
    incref(source.dtype)
    view = call(
        objects.new_ndarray,
        (objects.ndarray_type, source.dtype, shape.length, address_of(dims), address_of(strides), data, WRITEABLE, 0),
    )
    if view and counted:
        call(objects.set_base, (view, new_reference(source.buffer)))
    return view  # type: ignore[return-value]


@python_builtin
def window(array: Object, subscripts: Object, origin: int) -> Object:
    """A view of a stored array, or None: see `cut_window`."""
    part = Window(address_of(stack_words()))
    open_window(part, ArrayObject(array))
    if cut_window(part, TupleObject(subscripts).items, 0, TupleObject(subscripts).length, origin):
        return new_view(ArrayObject(array), part)
    return new_reference(none())


@python_builtin
def tidy() -> bool:
    """Retire what has finished, and say whether there is room for another segment."""
    retire()
    empty_garbage()
    return has_room(0)


@native
def _unfinished(access: int, low: int, high: int) -> int:
    access = overlapping(access, low, high)
    while access != NONE and atomic_load(segment_of(access // MAX_OPERANDS).finished):
        access = overlapping(operand_of(access).previous, low, high)
    return access


@python_builtin
def unfinished_user(block: Block, low: int, high: int, readers_too: bool) -> int:
    """The id of a segment that has yet to write (or read) these bytes, or NONE."""
    access = _unfinished(block.last_write, low, high)
    if access == NONE and readers_too:
        access = _unfinished(block.last_read, low, high)
    return access // MAX_OPERANDS if access != NONE else NONE


@python_builtin
def is_ready(buffer: Object) -> bool:
    """Whether the host can read all of a buffer now."""
    block = Block(capsule_pointer(buffer, 0))
    if block.is_away or not block.data:
        return False
    return _unfinished(block.last_write, 0, block.size) == NONE and not block.failure


@python_builtin
def contention(view: Object, itemsize: int) -> int:
    """What a write to this view would wait for: twice the estimated time of its readers, plus 1 if it has a writer."""
    draft = Segment(Net(net_address()).draft)
    operand = Operand(draft.operands)
    draft.rank, operand.itemsize = MAX_RANK, itemsize
    describe_stored(draft, operand, ArrayObject(view))
    block, low, high = Block(operand.block), operand.low, operand.high
    reading = 0
    access = _unfinished(block.last_read, low, high)
    while access != NONE:
        reading += Report(segment_of(access // MAX_OPERANDS).report).estimate + 1
        access = _unfinished(operand_of(access).previous, low, high)
    return 2 * reading + (_unfinished(block.last_write, low, high) != NONE)


@python_builtin
def allocate_lock() -> int:
    return new_lock()
