"""The structure of a fused expression. Equal structures are one object, which caches its plan."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workbench.native import loader
from workbench.vp import layout, settings
from workbench.vp.ir import INDEX, LOCATING, TABLE, DType, Operation, Program, Sign

F64, I64, BOOL = np.dtype(np.float64), np.dtype(np.int64), np.dtype(bool)


@functools.cache
def operation(name: str, *inputs: DType) -> Operation:
    return settings.host.define(name, inputs)


@functools.cache
def conversion_to(dtype: DType) -> str:
    return f"to_{dtype.name}"


class Plan:
    """A program with what the net needs to run it."""

    def __init__(self, program: Program, types: list[DType], result: DType, weight: int) -> None:
        self.program = program
        self.types = types
        self.result = result
        # Narrow classes fill a vector with more elements.
        self.weight = (weight + bool(program.reduction)) * min(max(dtype.itemsize for dtype in types), 8) / 8
        self._instructions = settings.host.instructions(program, types)
        self._record = record = layout.Plan.new()
        record.action = layout.LOCATE if program.reduction in LOCATING else layout.FOLD if program.reduction else 0
        record.base_kernel, record.instructions = settings.host.base_kernel, self._instructions.address
        sizes = [0 if kind in (INDEX, TABLE) else np.dtype(kind).itemsize for kind in program.inputs]
        record.tables = sum(1 << position for position, kind in enumerate(program.inputs) if kind == TABLE)
        for position, size in enumerate([*sizes, result.itemsize]):
            record.itemsizes[position] = size
        # A first guess, for two operands that stream through memory. Each run corrects it.
        rates = settings.host.rates
        record.estimate = self.weight * rates.per_weight + (max(sizes) + result.itemsize) * rates.per_byte
        self.address = record.address
        loader.keep_forever(self)


class Launching(NamedTuple):
    """How a form is launched, for one pattern of leaves. Native code reads it by position."""

    plan: Plan
    plan_address: int
    is_not_negative: bool


class Form:
    """A leaf, an operation on forms, or a closing reduction of one. Its leaves count left to right."""

    # Native code reads these: see layout.FormObject.
    __slots__ = (
        "dtype",
        "is_never_negative",
        "kind",
        "launches",
        "leaf",
        "leaf_count",
        "operands",
        "operation",
        "plans",
        "reduced",
        "reduction",
        "step_count",
        "weight",
    )

    def __init__(
        self,
        dtype: DType,
        operation: Operation | None = None,
        operands: tuple[Form, ...] = (),
        reduction: str | None = None,
        kind: str | None = None,
    ) -> None:
        self.dtype = dtype
        self.operation = operation
        self.operands = operands
        self.reduction = reduction
        self.kind = kind
        self.leaf_count: int = sum(form.leaf_count for form in operands) or 1
        self.step_count: int = sum(form.step_count for form in operands) + bool(operation)
        self.weight: int = sum(form.weight for form in operands) + (operation.weight if operation else 0)
        as_operands = reduction or (operation and operation.sign is Sign.AS_OPERANDS)
        self.is_never_negative: bool = (
            dtype.kind in "bu"
            or kind == INDEX
            or reduction in LOCATING
            or (operation is not None and operation.sign is Sign.NOT_NEGATIVE)
            or (bool(as_operands) and all(form.is_never_negative for form in operands))
        )
        self.leaf: Form = LEAF[dtype] if operands else self  # the form of its result, once stored
        self.launches: dict[tuple[int, ...], Launching] = {}  # by `net.pattern_of` its leaves
        self.plans: dict[tuple[int, ...], Plan] = {}
        self.reduced: dict[str, Form] = {}

    def reduce(self, reduction: str) -> Form:
        if reduction not in self.reduced:
            self.reduced[reduction] = Form(F64 if reduction in LOCATING else self.dtype, None, (self,), reduction)
        return self.reduced[reduction]

    def make_plan(self, inputs: tuple[int, ...] | None = None) -> Plan:
        """`inputs` gives the input that each leaf reads, where some leaves are the same value."""
        inputs = inputs or tuple(range(self.leaf_count))
        if inputs not in self.plans:
            self.plans[inputs] = _Flattening(self, inputs).plan
        return self.plans[inputs]


class _Flattening:
    def __init__(self, form: Form, inputs: tuple[int, ...]) -> None:
        leaves = dict(zip(inputs, _leaves_of(form), strict=True))
        self._inputs = iter(inputs)
        self._types = [leaves[position].dtype for position in range(len(leaves))]
        self._steps: dict[tuple[str, tuple[int, ...]], int] = {}
        self._weight = 0
        self._value_of(form.operands[0] if form.reduction else form)
        kinds = tuple(str(leaves[position].kind) for position in range(len(leaves)))
        self.plan = Plan(Program(kinds, tuple(self._steps), form.reduction), self._types, form.dtype, self._weight)

    def _value_of(self, form: Form) -> int:
        if form.operation is None:
            return next(self._inputs)
        step = form.operation.name, tuple(map(self._value_of, form.operands))
        if step not in self._steps:
            self._steps[step] = len(self._types)
            self._types.append(form.dtype)
            self._weight += form.operation.weight
        return self._steps[step]


def _leaves_of(form: Form) -> Iterator[Form]:
    if not form.operands:
        yield form
    for operand in form.operands:
        yield from _leaves_of(operand)


class _Leaves(dict[Any, Form]):
    def __missing__(self, dtype: DType) -> Form:
        form = self[dtype] = Form(dtype, kind=dtype.name)
        return form


LEAF = _Leaves()
DOUBLE_LEAF = LEAF[F64]
INDEX_LEAF = Form(I64, kind=INDEX)
TABLE_LEAF = Form(I64, kind=TABLE)
