"""Moves values between a frame and the state of a compiled loop."""

from __future__ import annotations

import math
from sys import getrefcount
from types import CellType
from typing import Any

import numpy as np

from workbench.lang import assignment, storing
from workbench.lang.fast import HELD_ONCE
from workbench.lang.frames import Frame
from workbench.lang.keeping import keep
from workbench.lang.loops import columns
from workbench.lang.loops.bindings import Binding, Role, elements_of, identity_of, role_of, step_of
from workbench.lang.loops.columns import EXTENT_WORDS, full_dtype
from workbench.lang.loops.memory import DATA
from workbench.lang.loops.routines import Routines
from workbench.lang.loops.state import State
from workbench.lang.loops.variables import COMPLEX, NUMBER, TRUTH, Slot, Variable, fits
from workbench.lang.subscripts import FIELD, Step
from workbench.lang.values import C128, Opaque, Value, as_ndarray, contained, dtype_of, normal, objects, shape_of, sized
from workbench.vp import net, writes
from workbench.vp.array import Array, NDArray
from workbench.vp.selection import Selection

# A collection that outgrows its room is a side exit, after which it has twice as much.
_SPARE_ELEMENTS = 4096


class Misfit(Exception):
    """The frame is not as the code assumes."""


class Marshal:
    def __init__(self, compiler: Routines, state: State) -> None:
        self._roots, self._functions, self._inlined = compiler.roots, compiler.functions, compiler.inlined
        self._homes, self._state = compiler.homes, state
        self._lent: dict[Variable, tuple[Slot, int, tuple[int, ...]]] = {}
        self._collections: dict[Binding, Any] = {}  # those that the loop may change
        self._holders: dict[Variable, State] = {}
        self.may_have_waited = False  # on the last entry, for an array that was still being computed

    def leave(self, frame: Frame, holders: dict[Variable, State]) -> None:
        """Write back what has changed. `holders` has the variables whose last values are in another state."""
        self._holders = holders
        for name, binding in self._roots.items():
            if binding.role is not Role.ABSENT:
                home = self._homes.get(name)
                self._write_back(home.table[home.name] if home else frame.cell(name), binding, ())

    def release(self) -> None:
        self._lent.clear()
        self._collections.clear()

    def enter(self, frame: Frame) -> None:
        """Raises Misfit."""
        self.may_have_waited = False
        for (unit, name), function in self._functions.items():
            if unit.function(name) != function:
                raise Misfit
        # A handle stays the same when its function's file is edited.
        if not all(function.is_only_its_body for function in self._inlined):
            raise Misfit
        for name, binding in self._roots.items():
            if home := self._homes.get(name):
                cell = home.table.get(home.name)
                if cell is None or (frame.cells.get(home.name) is cell) != (binding.role is Role.ABSENT):
                    raise Misfit
                if binding.role is Role.ABSENT:
                    continue
            else:
                cell = frame.cell(name)
            self._bind(binding, getrefcount(cell.cell_contents) == HELD_ONCE, cell.cell_contents)

    def _bind(self, binding: Binding, is_sole: bool, value: Value) -> None:
        role = binding.role
        if role is Role.NUMBERS:
            self._put(binding.variable, is_sole, value)
        elif role is Role.ABSENT:
            if value is not None:
                raise Misfit
        elif role_of(value) is not role or identity_of(value) != binding.identity:
            raise Misfit
        elif role is Role.COLLECTION:
            self._gather(binding, value)
        elif binding.layouts and tuple(value) != binding.layouts[()]:
            raise Misfit
        elif role is not Role.TEXT:
            parts = value if role is Role.RECORD else getattr(value.function, "captured", {})
            for name, child in binding.children.items():
                if name not in parts:
                    raise Misfit
                self._bind(child, is_sole and getrefcount(parts[name]) == HELD_ONCE, parts[name])

    def _put(self, variable: Variable, is_sole: bool, value: Value) -> None:
        """Into the first slot that it fits. With none, any read of it is a side exit."""
        words, slots = self._state.words, variable.slots
        if type(value) is float and (slot := slots.get(NUMBER)):
            words[variable.tag_word], self._state.reals[slot.offset] = slot.tag, value
            return
        words[variable.tag_word] = 0
        if variable.step and step_of(value) != variable.step:
            raise Misfit
        if variable.is_assigned and isinstance(value, Opaque):
            raise Misfit  # replacing an object may run its destructor
        if value is None or (dtype := full_dtype(value)) is None or (dtype == C128 and _is_held_complex(value)):
            return
        if type(value) is float and COMPLEX in slots:
            dtype = C128
        self.may_have_waited |= type(value) in (Array, Selection)
        if variable.is_turned:
            if len(shape_of(value)) > 2:
                return
            value, is_sole = np.array(as_ndarray(value).T, order="F"), False
        shape = shape_of(value)
        fitting = [slot for kind, slot in slots.items() if kind.dtype == dtype and fits(kind.pattern, shape)]
        if fitting:
            slot = min(fitting, key=lambda one: one.kind.pattern.count(None))
            words[variable.tag_word] = slot.tag
            if slot.kind.is_fixed:
                self._state.fixed(slot)[...] = as_ndarray(value)
            else:
                self._lend(variable, slot, is_sole and variable.is_written_in_part, value)

    def _lend(self, variable: Variable, slot: Slot, may_write: bool, value: Value) -> None:
        if may_write and type(value) is Array:
            owner, data = writes.take_for_writing(value, is_sole=True)
            may_write = owner is value
            del owner
        else:
            may_write = may_write and type(value) is np.ndarray and net.owns_memory(value) and value.flags.f_contiguous
            data = np.asfortranarray(as_ndarray(sized(value)), slot.kind.dtype)
        room = data.base if may_write and type(value) is np.ndarray and storing.starts_its_base(data) else data
        assert room is not None
        address, shape = self._state.point(slot.buffer, room.reshape(-1, order="F"), may_write), data.shape
        self._state.set_shape(slot, shape)
        self._lent[variable] = slot, address, shape

    def _gather(self, binding: Binding, collection: Any) -> None:
        for slot in binding.variable.slots.values():
            if collection.data.ndim != len(slot.kind.pattern):
                raise Misfit
            self._state.words[binding.variable.tag_word] = slot.tag
            self._state.set_shape(slot, collection.data.shape)
        if any(column.pool.is_written_in_part for column in binding.columns.values()):
            self._collections[binding] = collection
        room = 2 * collection.data.size + _SPARE_ELEMENTS if binding.may_grow else collection.data.size
        for path, fields in binding.layouts.items():
            if not all(type(one) is dict and tuple(one) == fields for one in elements_of(collection, path)):
                raise Misfit
        for path, column in binding.columns.items():
            # A new element is [], or has [] in each field.
            is_new_empty = len(path) == (binding.identity == "struct")
            arrays = columns.packed(column, elements_of(collection, path), room, is_new_empty)
            if arrays is None:
                raise Misfit
            for slot, array in zip(column.slots, arrays, strict=True):
                self._state.point(slot.buffer, array.reshape(-1), True)
                self._state.set_shape(slot, (array.size, 1))

    def _write_back(self, cell: CellType, binding: Binding, steps: tuple[Step, ...]) -> None:
        if binding.role is Role.NUMBERS:
            if (value := self._changed_value(binding.variable)) is not None:
                _assign(cell, steps, value)
        elif binding.role is Role.RECORD:
            for field, child in binding.children.items():
                self._write_back(cell, child, (*steps, (FIELD, field)))
        elif binding in self._collections and (value := self._changed_collection(binding)) is not None:
            _assign(cell, steps, value)

    def _changed_collection(self, binding: Binding) -> Value:
        collection, items = self._collections[binding], None
        (shape,) = map(self._state.shape_in, binding.variable.slots.values())
        for path, column in binding.columns.items():
            pool, extents = (self._state.flat(slot.buffer) for slot in column.slots)
            for position, value in columns.changed(pool, extents.reshape(-1, EXTENT_WORDS)):
                if items is None:
                    items = collection.items() + [collection.padding()] * (math.prod(shape) - collection.data.size)
                items[position] = columns.with_part(items[position], path, value)
        return items and contained(collection.like(objects(items, shape)))

    def _changed_value(self, variable: Variable) -> Value:
        state = self._holders.get(variable, self._state)
        slot = state.slot_of(variable) if variable.is_assigned or variable.is_written_in_part else None
        if slot is None:
            return None
        if slot.kind == NUMBER:
            return state.reals[slot.offset]
        if slot.kind.is_fixed:
            return (
                bool(state.fixed(slot))
                if slot.kind == TRUTH
                else normal(_upright(variable, state.fixed(slot)).copy("F"))
            )
        shape, lent = state.shape_in(slot), self._lent.get(variable)
        is_as_lent = lent and lent[:2] == (slot, state.words[slot.buffer.first_word + DATA]) and fits(shape, lent[2])
        if is_as_lent and slot.kind.dtype != C128:
            return None
        if not math.prod(shape):
            return normal(_upright(variable, np.empty(shape, slot.kind.dtype)))
        held = state.flat(slot.buffer)[: math.prod(shape)].reshape(shape, order="F")
        # A batch keeps its memory, since it would have to wait for the GIL to get more.
        is_copied = variable.is_turned or state is not self._state
        value = normal(_upright(variable, held).copy("F") if is_copied else held)
        # An array that may grow again keeps its spare room, which it would lose in the virtual processor.
        return value if variable.growing_axis is not None else keep(value)


def _upright(variable: Variable, held: NDArray) -> NDArray:
    return held.T if variable.is_turned else held


def _is_held_complex(value: Value) -> bool:
    """Whether only `complex` made it so. Compiled code would give it back as real."""
    if type(value) is complex:
        return not value.imag
    data = as_ndarray(value)
    return data.dtype == C128 and dtype_of(normal(data)) != C128


def _assign(cell: CellType, path: tuple[Step, ...], value: Value) -> None:
    if path:
        value = assignment.assign(getrefcount(cell.cell_contents) == HELD_ONCE, cell.cell_contents, path, value)
    cell.cell_contents = value
