"""Elementwise operations and reductions. Small ready operands are computed here and now; large ones fuse.

An operand is a float, a NumPy array or an `Array`, and has the class that the operation takes.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from workbench.vp import net, settings
from workbench.vp.array import FREE, ONE, Array, NDArray, Shape, adopt, check_fits, dense_strides, trimmed
from workbench.vp.forms import BOOL, DOUBLE_LEAF, F64, I64, INDEX_LEAF, LEAF, Form, conversion_to, operation
from workbench.vp.ir import MAX_STEPS, DType, Operation
from workbench.vp.launch import store, store_on_device, stored
from workbench.vp.layout import CHUNK, LANES, LONGEST_SMALL_STREAK, MAX_OPERANDS, MAX_RANK
from workbench.vp.values import fetch, is_ready

Operand = float | NDArray | Array

# A recipe this light is cheaper to compute again than to store and read back.
_LIGHT = 4
# A kernel works a scalar out once for each row, or on a GPU while it waits for memory.
_LIGHT_SCALAR = 64
# A recipe is not stored either if its whole work is less than that of a launch.
_TRIFLE = 20_000
# Rows of this many elements fill vectors.
_WIDE_ENOUGH = 16


class ShapeMismatch(Exception):
    def __init__(self, first: Shape, second: Shape) -> None:
        self.shapes = first, second


def broadcast(first: Shape, second: Shape) -> Shape:
    """Shapes align on their leading dimensions."""
    if second == ONE:
        return first
    shorter, longer = (first, second) if len(first) < len(second) else (second, first)
    result = list(longer)
    for axis, length in enumerate(shorter):
        if result[axis] == 1:
            result[axis] = length
        elif length != 1 and length != result[axis]:
            raise ShapeMismatch(first, second)
    return tuple(result)


def apply(op: Operation, *operands: Any) -> NDArray | Array:
    if recipe := net.fuse_quickly(op.forms, operands):
        return recipe  # type: ignore[no-any-return]
    shape, size, has_array = ONE, 1, False
    for operand in operands:
        if type(operand) is not float:
            if type(operand) is Array:
                has_array = True
            if size == 1:
                shape, size = operand.shape, operand.size
            elif operand.shape != shape:
                shape = broadcast(shape, operand.shape)
                size = math.prod(shape)
    if size < settings.small or len(shape) > MAX_RANK:
        if not has_array:
            return _compute(op, operands, shape, size)
        if not _stays_pending(operands, shape, size):
            return _compute(op, tuple([_on_host(operand) for operand in operands]), shape, size)
    return _fuse(op, operands, shape, size)


def fuse(op: Operation, *operands: Any) -> Array:
    """As `apply`, but a recipe however small it is."""
    shape = functools.reduce(broadcast, [operand.shape for operand in operands if type(operand) is not float])
    return _fuse(op, operands, shape, math.prod(shape))


def may_stay_in_net() -> bool:
    return net.state.small_streak < LONGEST_SMALL_STREAK


def _stays_pending(operands: tuple[Any, ...], shape: Shape, size: int) -> bool:
    if size and len(shape) <= MAX_RANK and may_stay_in_net():
        for operand in operands:
            if type(operand) is Array and not is_ready(operand):
                return True
    return False


def _on_host(operand: Any) -> Any:
    if type(operand) is not Array or operand.form is INDEX_LEAF:
        return operand
    return fetch(operand)


def _compute(op: Operation, operands: tuple[Any, ...], shape: Shape, size: int) -> NDArray:
    if op.host_plan is None:
        op.host_plan = Form(op.result, op, tuple(LEAF[dtype] for dtype in op.inputs)).make_plan()
    if size >= settings.DEFAULT_SMALL:
        check_fits(size, op.result)
    if len(shape) > MAX_RANK:
        flat = tuple(_flattened(operand, shape) for operand in operands)
        return _compute(op, flat, (size, 1), size).reshape(shape, order="F")
    result = np.empty(shape, op.result, "F")
    net.run_now(op.host_plan.address, operands, result, shape, -1)
    return result


def _flattened(operand: Any, shape: Shape) -> Any:
    if type(operand) is float:
        return operand
    padded = operand.reshape(operand.shape + (1,) * (len(shape) - operand.ndim))
    return np.broadcast_to(padded, shape).reshape((-1, 1), order="F")


def _fuse(op: Operation, operands: tuple[Any, ...], shape: Shape, size: int) -> Array:
    leaves: tuple[Any, ...] = ()
    forms: tuple[Form, ...] = ()
    for operand in operands:
        if type(operand) is Array:
            if operand.leaves is not None:
                if operand.uses > 0 or operand.size < size or operand.domain is not None:
                    _store_unless_light(operand, size)
                if operand.leaves is not None:
                    operand.uses += 1
                    leaves += operand.leaves
                    forms += (operand.form,)
                    continue
            elif operand.size == 1 and operand.host is not None:
                operand = operand.host
        if type(operand) is float:
            forms += (DOUBLE_LEAF,)
        elif type(operand) is Array:
            forms += (operand.form,)
        else:
            forms += (LEAF[operand.dtype],)
            if operand.size != 1:
                operand = adopt(operand)
        leaves += (operand,)
    form = op.forms.get(forms)
    if form is None:
        if len(leaves) >= MAX_OPERANDS or sum(form.step_count for form in forms) >= MAX_STEPS:
            recipes = (operand for operand in operands if type(operand) is Array and operand.leaves is not None)
            store(max(recipes, key=lambda recipe: recipe.form.step_count), why="it is too long for one kernel")
            return _fuse(op, operands, shape, size)
        form = op.forms[forms] = Form(op.result, op, forms)
    return Array(form, shape, size, leaves)


def _store_unless_light(recipe: Array, size: int) -> None:
    """It is about to be computed a second time, or once for each element that it is broadcast to."""
    weight = recipe.form.weight
    lightest = _LIGHT_SCALAR if recipe.size == 1 < size else _LIGHT
    is_light = weight <= lightest and (recipe.uses < 2 or recipe.size < size)
    if recipe.domain is not None or not (is_light or weight * size < _TRIFLE):
        reused = "it is used more than once" if recipe.size >= size else "broadcasting would repeat its work"
        store(recipe, why="a reduction ends a kernel" if recipe.domain else reused)


def prepare_for_reuse(operand: Any) -> None:
    """Store a recipe that is about to be used twice, unless it is light."""
    if type(operand) is Array and operand.leaves is not None:
        _store_unless_light(operand, operand.size)


def convert(operand: Any, dtype: DType) -> Any:
    source = F64 if type(operand) is float else operand.dtype
    return operand if source == dtype else apply(operation(conversion_to(dtype), source), operand)


def where(condition: Operand, chosen: Any, otherwise: Operand) -> NDArray | Array:
    dtype = F64 if type(chosen) is float else chosen.dtype
    return apply(operation("where", dtype, dtype, BOOL), chosen, otherwise, condition)


def reduce(
    reduction: str, operand: Any, axis: int, extent: Array | None = None, stays: bool = False
) -> NDArray | Array:
    """Reduce along an axis that the operand has. With `extent`, only that many elements of a vector count.

    Only a segment can learn an extent. So with one, or with `stays`, even the smallest step stays in the net.
    """
    if type(operand) is Array and extent is None and (recipe := net.reduce_quickly(operand, reduction, axis)):
        return recipe  # type: ignore[no-any-return]
    shape = operand.shape
    if len(shape) > MAX_RANK:
        folded = (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))
        result = reduce(reduction, _on_host(operand).reshape(folded, order="F"), 1)
        return np.reshape(_on_host(result), trimmed((*shape[:axis], 1, *shape[axis + 1 :])), order="F")
    level = 0
    while True:
        chunks = (shape[axis] - 1) // CHUNK + 1 if shape[axis] else 1
        operand = _reduce_chunks(reduction, operand, axis, chunks, stays or extent is not None)
        if extent is not None:
            store(operand, extent, level)
        if chunks == 1:
            return operand  # type: ignore[no-any-return]
        shape, level = (*shape[:axis], chunks, *shape[axis + 1 :]), level + 1


def sum_on_device(recipe: Array, axis: int, library_time: float) -> NDArray | Array | None:
    """None unless a device outbids a library call for the same sums, which takes this long on one core."""
    chunks = (recipe.shape[axis] - 1) // CHUNK + 1
    sums = _reduce_chunks("sum", recipe, axis, chunks, stays=True)
    assert isinstance(sums, Array)
    if not store_on_device(sums, library_time):
        return None
    return sums if chunks == 1 else reduce("sum", sums, axis)


def running_on_device(reduction: str, array: Array, axis: int, library_time: float) -> Array | None:
    """Running sums or products, on the same terms. A device needs many runs, since it takes each in order."""
    if library_time <= net.state.offload_floor or len(array.shape) > MAX_RANK:
        return None
    if array.shape[axis] < 2 or array.size // array.shape[axis] < settings.small:
        return None
    if array.leaves is not None and (array.uses > 0 or array.domain is not None):
        store(array, why="it is used more than once")
    result = Array(array.form.reduce(reduction), array.shape, array.size, array.leaves or (array,))
    result.domain = array.shape, axis
    if not store_on_device(result, library_time):
        return None
    array.uses += array.leaves is not None
    return result


def _reduce_chunks(reduction: str, operand: Any, axis: int, chunks: int, stays: bool) -> NDArray | Array:
    domain = operand.shape
    shape = (*domain[:axis], chunks, *domain[axis + 1 :])
    if len(shape) > 2:
        shape = trimmed(shape)
    if operand.size < settings.small and not (stays or _stays_pending((operand,), domain, operand.size)):
        operand = _on_host(operand)
        form = LEAF[operand.dtype].reduce(reduction)
        result = np.empty(shape, form.dtype, "F")
        net.run_now(form.make_plan().address, (operand,), result, domain, axis)
        return result
    if type(operand) is not Array:
        operand = adopt(operand)
    elif operand.leaves is not None:
        if operand.uses > 0 or operand.domain is not None:
            _store_unless_light(operand, operand.size)
        operand.uses += 1
    recipe = Array(operand.form.reduce(reduction), shape, math.prod(shape), operand.leaves or (operand,))
    recipe.domain = domain, axis
    return recipe


def extreme_and_position(reduction: str, operand: Any, axis: int) -> tuple[NDArray | Array, NDArray | Array]:
    """For `max` or `min`."""
    prepare_for_reuse(operand)
    extreme = reduce(reduction, operand, axis)
    # Chunks cannot hand on positions, and a kernel that locates must walk along its run, even against the memory.
    # It also takes as long to end a run as to walk a few vectors.
    is_wide = math.prod(operand.shape[:axis]) >= _WIDE_ENOUGH or operand.shape[axis] <= LANES
    is_across = operand.size >= settings.small and is_wide
    if operand.shape[axis] > CHUNK or is_across:
        prepare_for_reuse(extreme)
        return extreme, _first_equal(operand, axis, extreme)
    return extreme, reduce(f"locate_{reduction}", operand, axis)


def _first_equal(operand: Any, axis: int, extreme: Operand) -> NDArray | Array:
    shape = trimmed(tuple(length if other == axis else 1 for other, length in enumerate(operand.shape)))
    is_extreme = apply(operation("eq", operand.dtype, operand.dtype), operand, extreme)
    first = reduce("min", where(is_extreme, progression(shape, 1.0, 1.0), math.nan), axis)
    # Where all are NaN, none is equal, and the position is 1.
    return apply(operation("max", F64, F64), first, 1.0)


def generate(op: Operation, shape: Shape, *parameters: Any) -> NDArray | Array:
    """An array whose elements are `op` of their own offset, in column-major order, and of constants."""
    size = math.prod(shape)
    check_fits(size, op.result)
    if size >= settings.small and len(shape) <= MAX_RANK:
        return _fuse(op, (Array(INDEX_LEAF, shape, size, None), *parameters), shape, size)
    offsets = np.arange(size, dtype=I64).reshape((size, 1))
    return _compute(op, (offsets, *parameters), (size, 1), size).reshape(shape, order="F")


def progression(shape: Shape, first: float, step: float) -> NDArray | Array:
    result = generate(operation("progression", I64, F64, F64), shape, first, step)
    if type(result) is Array:
        result.uses = FREE
    return result


def as_progression(array: Array) -> tuple[float, float] | None:
    """The first element and the step of an array that `progression` made, or of whole numbers shifted from one."""
    form, leaves = array.form, array.leaves
    if leaves is None or form.operation is None or array.domain:
        return None
    name, shift = form.operation.name, 0.0
    if name in ("plus", "minus") and form.step_count == 2 and type(leaves[-1]) is float and len(leaves) == 4:
        form, shift = form.operands[0], leaves[-1] if name == "plus" else -leaves[-1]
    if form.operation is None or form.operation.name != "progression" or form.step_count != 1:
        return None
    index, first, step = leaves[:3]
    if index.shape != array.shape or index.steps() != dense_strides(array.shape) or index.offset:
        return None
    if shift and not all(number.is_integer() and abs(number) < 2**31 for number in (first, step, shift)):
        return None
    return first + shift, step


def full(shape: Shape, element: float | NDArray) -> NDArray | Array:
    """An array of one repeated element."""
    size, dtype = math.prod(shape), F64 if isinstance(element, float) else element.dtype
    check_fits(size, dtype)
    if size < settings.small or len(shape) > MAX_RANK:
        return np.full(shape, element if isinstance(element, float) else element.flat[0], dtype, "F")
    return repeated(shape, element)


def expanded(operand: NDArray | Array, shape: Shape) -> Array:
    """A recipe that repeats an array along its dimensions of length 1."""
    check_fits(math.prod(shape), operand.dtype)
    if not isinstance(operand, Array):
        if operand.size == 1:
            return repeated(shape, operand)
        operand = adopt(operand)
    operand = stored(operand, "broadcasting would repeat its work")
    return Array(operand.form, shape, math.prod(shape), (operand,))


def repeated(shape: Shape, element: float | NDArray) -> Array:
    recipe = Array(
        DOUBLE_LEAF if isinstance(element, float) else LEAF[element.dtype], shape, math.prod(shape), (element,)
    )
    recipe.uses = FREE
    return recipe
