"""The two kinds of generated CPU code: the base kernel's one-operation loops, and specialised kernels."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.backends.cpu.llvm import Bindings, Module
from workbench.backends.cpu.rows import RowFunction
from workbench.backends.cpu.whole_sums import WholeSum, whole_sum
from workbench.backends.lowering import Fold, Lowered, lower
from workbench.backends.primitives import (
    BOOL,
    I32,
    I64,
    Term,
    Value,
    part_type,
    parts,
    schedule,
    select,
    type_of,
    weight,
)
from workbench.native import target
from workbench.vp.ir import INDEX, TABLE, Program, decode_signature
from workbench.vp.layout import ACROSS, DENSE, FIXED, LANES, Cursor

# From this weight on, a chain's latency shows. From the next, longer vectors are not worth their longer build.
_HEAVY, _SLOW_TO_BUILD = 40, 500
# A light reduction across rows takes this many at a time. Each is a stream that the prefetcher must follow.
_BAND, _LAST_BAND = 8, 12


def _fewest_lanes() -> int:
    """Two registers of doubles, so that one's latency hides the other's."""
    return target.vector_bits() // 32


def _lanes(lowered: Lowered) -> int:
    """As many as fill four registers with the widest result, or two of AVX-512's for a light program."""
    work = weight(parts(lowered.element))
    if work >= _SLOW_TO_BUILD:
        return _fewest_lanes()
    widest = max(part_type(dtype).itemsize for dtype in (*lowered.step_types, lowered.output_type))
    vector_bytes = target.vector_bits() // 2 if work >= _HEAVY else 128
    return min(vector_bytes // widest, LANES)


def add_loop(module: Module, name: str, program: Program) -> None:
    """`loop(count, out, a, a_moves, b, b_moves, c, c_moves)` over adjacent elements.

    An operand that does not move (0, not 1) is one vector filled with the same element.
    """
    lowered, function = lower(program), RowFunction(module, _fewest_lanes())
    with function.vectors("%count") as column:
        places = []
        for position, value in enumerate(lowered.inputs):
            step = function.let(f"mul i64 %moves{position}, {type_of(value).itemsize}")
            places.append((type_of(value), function.advance(f"%in{position}", column, step), None))
        result = function.evaluate(parts(lowered.element), _bind(lowered.inputs, function.load(places)))
        dtype = lowered.output_type
        function.store(dtype, function.advance("%out", column, dtype.itemsize), None, result)
    function.do("ret void")
    inputs = ", ".join(f"ptr %in{position}, i64 %moves{position}" for position in range(3))
    function.define(name, f"void @{name}(i64 %count, ptr %out, {inputs})")


def add_kernel(module: Module, name: str, program: Program, signature: int) -> None:
    """A whole program as one kernel of `vp.layout.Plan`, for one layout."""
    kernel = _Kernel(module, program, signature)
    kernel.write_body()
    kernel.define(name, f"void @{name}(i64 %plan, ptr %cursors, i64 %width, i64 %height, i64 %mode, i64 %scratch)")


def _bind(values: Sequence[Value], vectors: Sequence[Sequence[str]]) -> Bindings:
    return {
        term: name
        for value, names in zip(values, vectors, strict=True)
        for term, name in zip(parts(value), names, strict=True)
    }


class _Cursor(NamedTuple):
    start: str
    step: str
    row_step: str


class _State:
    """Variables for a vector of a fold's states."""

    def __init__(self, code: RowFunction, fold: Fold) -> None:
        self._code = code
        self._slots = [(kind := code.type(term.dtype), code.slot(kind)) for term in fold.initial]

    def get(self) -> list[str]:
        return [self._code.let(f"load {kind}, ptr {slot}") for kind, slot in self._slots]

    def put(self, values: Sequence[str]) -> None:
        for (kind, slot), value in zip(self._slots, values, strict=True):
            self._code.do(f"store {kind} {value}, ptr {slot}")


class _Kernel(RowFunction):
    def __init__(self, module: Module, program: Program, signature: int) -> None:
        self._program = program
        self._lowered = lower(program)
        super().__init__(module, _lanes(self._lowered))
        self._mode, self._walks = decode_signature(signature, len(program.inputs) + 1)
        self._cursors = [self._read_cursor(position) for position in range(len(self._walks))]
        self._whole_sum = whole_sum(program.reduction, self._lowered)
        self._starts: list[str] = []
        self._repeated: Bindings = {}
        self._fixed: list[int] = []  # the inputs that are the same all along a row
        for position, (kind, value) in enumerate(zip(program.inputs, self._lowered.inputs, strict=True)):
            if kind == TABLE or (self._walks[position] == FIXED and kind != INDEX):
                self._fixed.append(position)
                self.uniform.update(parts(value))

    def write_body(self) -> None:
        fold = self._lowered.fold
        if fold is not None and self._mode == ACROSS:
            self._fold_across(fold)
        else:
            for _ in self._rows():
                if fold is None:
                    with self.vectors("%width") as column:
                        self._write(column, self._element(column))
                else:
                    self._fold_row(self._whole_sum or fold)
        self.do("ret void")

    def _rows(self) -> Iterator[None]:
        with self.loop("%height") as row:
            self._go_to_row(row)
            self._load_fixed()
            yield

    def _read_cursor(self, position: int) -> _Cursor:
        offsets = (position * Cursor.SIZE + Cursor.FIELDS[name].offset for name in _Cursor._fields)
        places = [self.let(f"getelementptr i8, ptr %cursors, i64 {offset}") for offset in offsets]
        return _Cursor(*(self.let(f"load i64, ptr {place}") for place in places))

    def _pointer(self, address: str) -> str:
        return self.let(f"inttoptr i64 {address} to ptr")

    def _go_to_row(self, row: str) -> None:
        self._starts = [self.advance(self._pointer(cursor.start), row, cursor.row_step) for cursor in self._cursors]
        if self._mode == ACROSS:
            self._starts[-1] = self._pointer(self._cursors[-1].start)

    def _load_fixed(self) -> None:
        for position in self._fixed:
            value = self._lowered.inputs[position]
            if self._program.inputs[position] == TABLE:
                self._repeated |= _bind([value], [[self.splat(I64, self._cursors[position].start)]])
            else:
                self._repeated |= _bind([value], [self.load_repeated(type_of(value), self._starts[position])])

    def _place(self, position: int, column: str, itemsize: int) -> tuple[str, str | None]:
        step = None if self._walks[position] == DENSE else self._cursors[position].step
        return self.advance(self._starts[position], column, step or itemsize), step

    def _indices(self, position: int, column: str) -> str:
        pointer, step = self._place(position, column, 1)
        first = self.let(f"ptrtoint ptr {pointer} to i64")
        offsets = self.let(f"mul {self.type(I64)} {self.lane_numbers(I64)}, {self.splat(I64, step or '1')}")
        indices = self.let(f"add {self.type(I64)} {self.splat(I64, first)}, {offsets}")
        if step is None:
            self.runs[indices] = first
        return indices

    def _element(self, column: str, fold: Fold | None = None) -> list[str]:
        bindings, loaded, places = dict(self._repeated), [], []
        for position, value in enumerate(self._lowered.inputs):
            if self._program.inputs[position] == INDEX:
                bindings |= _bind([value], [[self._indices(position, column)]])
            elif self._walks[position] != FIXED:
                loaded.append(value)
                places.append((type_of(value), *self._place(position, column, type_of(value).itemsize)))
        element = fold.summand if isinstance(fold, WholeSum) else parts(self._lowered.element)
        return self.evaluate(element, bindings | _bind(loaded, self.load(places)))

    def _write(self, column: str, value: Sequence[str]) -> None:
        dtype = self._lowered.output_type
        self.store(dtype, *self._place(-1, column, dtype.itemsize), value)

    def _merge(self, fold: Fold, earlier: Sequence[str], later: Sequence[str], mask: str | None = None) -> list[str]:
        first, second, is_filled = fold.parameters(), fold.parameters(), Term("parameter", BOOL)
        merged = fold.merge(first, second)
        bindings = dict(zip((*first, *second), (*earlier, *later), strict=True))
        if mask is not None:
            merged = tuple(select(is_filled, new, old) for new, old in zip(merged, first, strict=True))
            bindings[is_filled] = mask
        return self.evaluate(merged, bindings)

    def _fold_across(self, fold: Fold) -> None:
        if weight(parts(self._lowered.element)) >= _HEAVY:
            self._fold_row_by_row(fold)
        elif not self._computes_on_fixed_inputs():
            self._fold_in_bands(fold, are_fixed_constant=False)
        else:
            # A band would repeat that work for each vector, unless all rows share it.
            steps = functools.reduce(
                lambda so_far, position: self.let(f"or i64 {so_far}, {self._cursors[position].row_step}"),
                self._fixed,
                "0",
            )
            for do_rows_differ in self.both_ways(self.let(f"icmp ne i64 {steps}, 0"), is_even=True):
                if do_rows_differ:
                    self._fold_row_by_row(fold)
                else:
                    self._fold_in_bands(fold, are_fixed_constant=True)

    def _computes_on_fixed_inputs(self) -> bool:
        terms = schedule(parts(self._lowered.element))
        known = self.uniform.union(term for term in terms if term.primitive == "constant")
        return any(term.arguments and known.issuperset(term.arguments) for term in terms)

    def _so_far(self, column: str) -> list[str]:
        dtype = self._lowered.output_type
        return self.load([(dtype, *self._place(-1, column, dtype.itemsize))])[0]

    def _fold_row_by_row(self, fold: Fold) -> None:
        self._go_to_row("0")
        with self.vectors("%width") as column:
            self._write(column, self.evaluate(fold.initial, {}))
        for _ in self._rows():
            with self.vectors("%width") as column:
                element = self._element(column)
                self._write(column, self._merge(fold, self._so_far(column), element))

    def _fold_in_bands(self, fold: Fold, are_fixed_constant: bool) -> None:
        """The results stay in registers while the rows of a band are folded into them."""
        inner = self._whole_sum or fold
        so_far, state = _State(self, fold), _State(self, inner)
        if are_fixed_constant:
            self._go_to_row("0")
            self._load_fixed()
        # The last band takes the few rows that would be left over. With no rows at all, it writes the identity.
        last = self.let(f"sub i64 %height, {_LAST_BAND - _BAND}")
        last = self.let(f"select i1 {self.let(f'icmp sgt i64 {last}, 0')}, i64 {last}, i64 1")
        with self.loop(last, _BAND) as first:
            left = self.let(f"sub i64 %height, {first}")
            count = self.let(f"select i1 {self.let(f'icmp sgt i64 {left}, {_LAST_BAND}')}, i64 {_BAND}, i64 {left}")
            with self.vectors("%width") as column:
                self._go_to_row(first)
                output = self._starts
                for is_later in self.both_ways(self.let(f"icmp ne i64 {first}, 0"), is_even=True):
                    so_far.put(self._so_far(column) if is_later else self.evaluate(fold.initial, {}))
                state.put(self.evaluate(inner.initial, {}) if self._whole_sum else so_far.get())
                with self.loop(count) as row:
                    self._go_to_row(self.let(f"add i64 {first}, {row}"))
                    if not are_fixed_constant:
                        self._load_fixed()
                    element = self._element(column, inner)
                    self._prefetch(column, count)
                    state.put(self._merge(inner, state.get(), element))
                self._starts, result = output, self._result(inner, state.get())
                self._write(column, self._merge(fold, so_far.get(), result) if self._whole_sum else result)

    def _prefetch(self, column: str, rows_ahead: str) -> None:
        """Short rows end before the processor has learned to fetch them ahead."""
        for position, value in enumerate(self._lowered.inputs):
            if self._walks[position] == DENSE and self._program.inputs[position] not in (INDEX, TABLE):
                size = type_of(value).itemsize
                here, _ = self._place(position, column, size)
                self.prefetch(self.advance(here, rows_ahead, self._cursors[position].row_step), size * self.lanes)

    def _result(self, fold: Fold, state: Sequence[str]) -> list[str]:
        final = fold.parameters()
        return self.evaluate(parts(fold.result(final)), dict(zip(final, state, strict=True)))

    def _fold_row(self, fold: Fold) -> None:
        """LANES accumulators take several vectors. They take turns by changing places, so all stay in registers."""
        groups = [_State(self, fold) for _ in range(LANES // self.lanes)]

        def rotate() -> None:
            states = [group.get() for group in groups]
            for group, state in zip(groups, states[1:] + states[:1], strict=True):
                group.put(state)

        for group in groups:
            group.put(self.evaluate(fold.initial, {}))
        with self.vectors("%width") as column:
            state = self._element(column, fold)
            if fold.locates:
                first = self.splat(I32, self.let(f"trunc i64 {column} to i32"))
                state.append(self.let(f"add {self.type(I32)} {first}, {self.lane_numbers(I32)}"))
            for is_partial in self.both_ways(self.is_partial):
                groups[0].put(self._merge(fold, groups[0].get(), state, self.mask() if is_partial else None))
            rotate()
        turns = self.let(f"udiv i64 {self.let(f'add i64 %width, {self.lanes - 1}')}, {self.lanes}")
        with self.loop(self.let(f"and i64 {self.let(f'sub i64 0, {turns}')}, {len(groups) - 1}")):
            rotate()
        self._finish_row(fold, [group.get() for group in groups])

    def _finish_row(self, fold: Fold, states: list[list[str]]) -> None:
        while len(states) > 1:
            half = len(states) // 2
            states = [self._merge(fold, states[k], states[k + half]) for k in range(half)]
        # The vectors narrow as they fold. LLVM 22 miscompiles a fold at full width whose upper lanes go unused.
        state, full_width = states[0], self.lanes
        while self.lanes > 1:
            lower, upper = (
                [self.half_of(term.dtype, value, is_upper) for term, value in zip(fold.initial, state, strict=True)]
                for is_upper in (False, True)
            )
            self.lanes //= 2
            state = self._merge(fold, lower, upper)
        self.store_scalar(self._lowered.output_type, self._starts[-1], self._result(fold, state))
        self.lanes = full_width
