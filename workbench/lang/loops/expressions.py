"""Expressions: names, indexing, operators and brackets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from workbench.lang import syntax
from workbench.lang.callables import Function
from workbench.lang.compiler.analysis import gram_product, names_in
from workbench.lang.loops.bindings import Binding, Role
from workbench.lang.loops.callbacks import CallBacks
from workbench.lang.loops.code import Count, Unsupported, value_type
from workbench.lang.loops.grids import LARGEST, Grid, is_unrolled, scalar
from workbench.lang.loops.meanings import Closure, Element, Extras, Meaning, Text
from workbench.lang.loops.subscripts import Subscript
from workbench.lang.loops.variables import Variable, merged
from workbench.lang.operators import BINARY
from workbench.lang.values import CHAR, to_units
from workbench.vp.forms import BOOL, F64

_ARITHMETIC = {"plus": "plus", "minus": "minus", "times": "times", "rdivide": "divide"}
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
BROADCASTING = (*_ARITHMETIC, *_COMPARISONS, "power", "max", "min", "mod", "atan2", "bitand", "bitor", "bitxor")
_LONGEST_FIXED_RANGE = 16


class Expressions(CallBacks):
    end: Callable[[], Count] | None = None

    def call(self, callee: Meaning, nodes: Sequence[syntax.Expression], nargout: int) -> Sequence[Meaning]:
        raise NotImplementedError

    def grid(self, node: syntax.Expression, as_number: bool = False) -> Grid:
        return self.as_grid(self.outputs(node, 1)[0], as_number)

    def possibly_empty(self, meaning: Meaning) -> Grid:
        """As `as_grid`, for a reader that may well be asking about an element that has yet to be filled."""
        if isinstance(meaning, Element):
            return self.element(self.column_of(meaning.collection, meaning.path), meaning.number, may_be_empty=True)
        return self.as_grid(meaning)

    def outputs(self, node: syntax.Expression, nargout: int) -> Sequence[Meaning]:
        match node:
            case syntax.Group():
                return self.outputs(node.inner, 1)
            case syntax.Name():
                meaning = self.meaning(self.scope, node.name)
                is_call = isinstance(meaning, Function) and node.name not in self.scope.names
                return self.call(meaning, [], nargout) if is_call else [meaning]
            case syntax.Paren():
                base = self.place(node.base)
                if isinstance(base, Function | Closure) or (isinstance(base, Binding) and base.role is Role.HANDLE):
                    return self.call(base, node.arguments, nargout)
                if isinstance(base, Binding) and base.role is Role.COLLECTION:
                    return [self.element_of(base, node)]
                grid = self.as_grid(base)
                return [self.indexed(grid, self.subscripts(node.arguments, lambda: grid))]
            case syntax.Brace():
                base = self.place(node.base)
                return [self._extra(base, node) if isinstance(base, Extras) else self.element_of(base, node)]
            case syntax.Field():
                return [self.field_of(self.outputs(node.base, 1)[0], node.name)]
            case syntax.String() if node.text:
                return [Text(to_units(node.text))]
            case syntax.Lambda():
                return [self._closure(node)]
            case syntax.Handle() if "." not in node.name:
                return [self.functions.setdefault((self.scope.unit, node.name), self.scope.unit.function(node.name))]
        return [self._computed_by(node)]

    def place(self, node: syntax.Expression) -> Meaning:
        """What a node stands for, without calling it if it is a function."""
        return self.meaning(self.scope, node.name) if isinstance(node, syntax.Name) else self.outputs(node, 1)[0]

    def element_of(self, collection: Meaning, node: syntax.Paren | syntax.Brace, may_grow: bool = False) -> Element:
        """For s(k) or c{k}."""
        wanted = "cell" if isinstance(node, syntax.Brace) else "struct"
        if not isinstance(collection, Binding) or collection.identity != wanted or not node.arguments:
            raise Unsupported("this indexing")
        whole = self.read(collection.variable)
        subscripts = self.subscripts(node.arguments, lambda: whole)
        if may_grow and collection.may_grow and len(subscripts) == 1 and (only := subscripts[0]):  # noqa: SIM102
            if only.is_scalar and only.dtype == F64:
                return self._element_of_growing(collection, whole, only)
        dims = self.folded(whole.dims, len(subscripts))
        picks = list(map(self.pick, subscripts, dims))
        if any(pick.length != 1 for pick in picks):
            raise Unsupported("a comma-separated list")
        self.code.saving += 500
        return Element(collection, self.offset(dims, [pick.at(0) for pick in picks]))

    def _element_of_growing(self, collection: Binding, whole: Grid, subscript: Grid) -> Element:
        """That it lies within the room of a column is checked where that is written."""
        code, (rows, columns) = self.code, whole.dims
        number = self.offset_of(subscript.value, LARGEST)
        is_inside, is_tall = code.compare("slt", number, self.size(whole)), code.compare("slt", 1, rows)
        is_void = code.both(code.compare("eq", rows, 0), code.compare("eq", columns, 0))
        is_vector = code.either(code.compare("eq", rows, 1), code.both(is_tall, code.compare("eq", columns, 1)))
        code.require(code.either(is_inside, code.either(is_vector, is_void)))
        length, (slot,) = code.add(number, 1), collection.variable.slots.values()

        def growth() -> None:
            with code.when(code.negation(is_inside)):
                slot.set_dims((code.choose(is_tall, length, 1), code.choose(is_tall, 1, length)))

        code.saving += 2000
        return Element(collection, number, (), growth)

    def characters(self, meaning: Meaning) -> Grid:
        """As `as_grid`, where a string will do for its characters."""
        if isinstance(meaning, Text) and is_unrolled([len(meaning.units)]):
            return self._row_of(meaning.units)
        return self.as_grid(meaning)

    def _row_of(self, units: str) -> Grid:
        return self.of_items(CHAR, (1, len(units)), [str(ord(unit)) for unit in units])

    def _binary(self, node: syntax.Binary) -> Grid:
        name, left = BINARY[node.operator], self.outputs(node.left, 1)[0]
        a = self.characters(left) if isinstance(left, Text) else self.as_grid(left, as_number=True)
        right = self.outputs(node.right, 1)[0]
        b = self.characters(right) if isinstance(right, Text) else self.as_grid(right, as_number=True)
        if isinstance(left, Text) or isinstance(right, Text):
            if name not in ("eq", "ne"):
                raise Unsupported("this operation on a string")
            return self.same_text(a, b) if name == "eq" else self.negated(self.same_text(a, b))
        # A function may give another matrix at each call.
        if (gram := gram_product(node)) and not isinstance(self.place(gram[0]), Function):
            return self.gram(a, b, conjugates=gram[1].operator == "'")
        length = len(self.code.lines)
        try:
            return self.binary(name, a, b)
        except Unsupported:
            if name not in ("power", "mpower"):
                raise
        del self.code.lines[length:]
        return self.call_back(name, node, [a, b], 1)[0]

    def _extra(self, extras: Extras, node: syntax.Brace) -> Meaning:
        subscripts = self.subscripts(node.arguments, lambda: self.shape_holder(extras))
        if len(subscripts) != 1 or subscripts[0] is None:
            raise Unsupported("a comma-separated list")
        return extras.items[self.constant(subscripts[0], range(1, len(extras.items) + 1)) - 1]

    def shape_holder(self, meaning: Meaning) -> Grid:
        """A grid of the same size, which may have no elements to read."""
        if isinstance(meaning, Extras) or self.is_struct(meaning):
            if not isinstance(meaning, Extras):
                self.present_fields(meaning)
            count = len(meaning.items) if isinstance(meaning, Extras) else 1
            return Grid(F64, (min(count, 1), count), lambda _: self.code.number(0.0))
        is_collection = isinstance(meaning, Binding) and meaning.role is Role.COLLECTION
        return self.possibly_empty(meaning.variable if is_collection else meaning)  # type: ignore[union-attr]

    def _closure(self, node: syntax.Lambda) -> Closure:
        captured: dict[str, Meaning] = {}
        for name in dict.fromkeys(names_in(node.body)):
            if name not in node.parameters:
                meaning = self.meaning(self.scope, name)
                if not isinstance(meaning, Function) or name in self.scope.names:
                    captured[name] = meaning if self.is_steady(meaning) else self._captured(name, meaning)
        self.code.saving += 3000
        return Closure(node, self.scope.unit, captured)

    def _captured(self, name: str, meaning: Meaning) -> Meaning:
        """The loop's own variables cannot change while the closure lives, which is for one statement."""
        if self.scope is not self.outermost and name in self.scope.assigned.names:
            return self.detached(meaning)
        return self.passed(meaning)

    def passed(self, meaning: Meaning) -> Meaning:
        """As an argument. A struct goes by reference, and so does an array that is in memory."""
        if not isinstance(meaning, Variable | Grid | Element) or self.is_struct(meaning):
            return self.existing(meaning)
        grid = self.as_grid(meaning)
        return grid if grid.data or grid.is_view else self.computed(grid)

    def _bracketed(self, node: syntax.Expression) -> Grid:
        """One item between brackets. There, s.name lists that field of a struct array."""
        if not isinstance(node, syntax.Field):
            return self.possibly_empty(self.outputs(node, 1)[0])
        holder = self.outputs(node.base, 1)[0]
        if not isinstance(holder, Binding) or holder.identity != "struct":
            return self.possibly_empty(self.field_of(holder, node.name))
        column, count = self.column_of(holder, (node.name,)), self.size(self.read(holder.variable))
        if column.expected.pattern != (1, 1):
            raise Unsupported("a comma-separated list")
        self.code.require(self.code.compare("slt", 0, count))
        return self.computed(self.make(column.expected.dtype, (1, count), lambda at: self.element(column, at[1]).value))

    def subscripts(self, nodes: Sequence[syntax.Expression], subject: Callable[[], Grid]) -> list[Subscript]:
        outer, result = self.end, list[Subscript]()
        try:
            for position, node in enumerate(nodes):
                self.end = lambda at=position: self.folded(subject().dims, len(nodes))[at]
                result.append(None if isinstance(node, syntax.Colon) else self.grid(node))
        finally:
            self.end = outer
        return result

    def _computed_by(self, node: syntax.Expression) -> Grid:
        match node:
            case syntax.Number(value=complex() as value):
                return self.imaginary(value.imag)
            case syntax.Number(value=float() as value):
                return self.number(value)
            case syntax.IntegerLiteral():
                return scalar(np.dtype(node.class_name), str(node.value))
            case syntax.Char() if node.text and is_unrolled([len(units := to_units(node.text))]):
                return self._row_of(units)
            case syntax.End() if self.end:
                return self.counted(self.end())
            case syntax.Unary(operator="'" | ".'"):
                return self.transposed(self.grid(node.operand), conjugates=node.operator == "'")
            case syntax.Unary(operator="~"):
                return self.negated(self.grid(node.operand, as_number=True))
            case syntax.Unary():
                operand = self.numeric(self.grid(node.operand, as_number=True))
                return self.apply("negate", operand) if node.operator == "-" else operand
            case syntax.Binary(operator="&&" | "||"):
                return scalar(BOOL, self.condition(node, needs_scalar=True))
            case syntax.Binary():
                return self._binary(node)
            case syntax.Range():
                return self._range(node)
            case syntax.Matrix(rows=[]):
                return self.of_items(F64, (0, 0), [])
            case syntax.Matrix():
                return self.concatenated(
                    0, [self.concatenated(1, list(map(self._bracketed, row))) for row in node.rows]
                )
        raise Unsupported("a string, cell, handle or dynamic field")

    def binary(self, name: str, a: Grid, b: Grid) -> Grid:
        if name == "mldivide" and not a.is_scalar:
            return self.solution(a, b)
        if name == "mrdivide" and not b.is_scalar:
            return self.transposed(self.solution(self.transposed(b, False), self.transposed(a, False)), False)
        if name in ("ldivide", "mldivide"):
            name, a, b = name.replace("l", "r", 1), b, a
        if name in _COMPARISONS:
            return self.comparison(name, a, b)
        if name in ("and", "or"):
            return self.apply(name, self.logical(a), self.logical(b))
        if name == "mtimes":
            return self.product(a, b)
        if name == "power" or (name == "mpower" and a.is_scalar and b.is_scalar):
            return self.power(a, b)
        if name in _ARITHMETIC or name == "mrdivide":
            return self.arithmetic(_ARITHMETIC.get(name, "divide"), a, b)
        raise Unsupported("a matrix power")

    def _range(self, node: syntax.Range) -> Grid:
        start, step, stop = self.bounds(node)
        by = self.small_step(start, step)
        if by is None:
            return self.any_range(start, step, stop)
        difference = _linear_terms(node.stop)
        difference.subtract(_linear_terms(node.start))
        offset = difference.pop("", 0)
        is_fixed = not any(difference.values()) and 0 <= offset / by < _LONGEST_FIXED_RANGE
        return self.whole_range(start, by, stop, int(offset / by) + 1 if is_fixed else None)

    def bounds(self, node: syntax.Range) -> list[str]:
        grids = [
            self.grid(part, as_number=True) if part else self.number(1.0) for part in (node.start, node.step, node.stop)
        ]
        if any(grid.dtype not in (F64, BOOL) for grid in grids):
            raise Unsupported("a range that is not of doubles")
        return [self.cast(self._lone(grid), F64).value for grid in grids]

    def _lone(self, grid: Grid) -> Grid:
        """An array whose size is not fixed, but should be 1."""
        if grid.is_scalar:
            return grid
        self.code.require(self.code.compare("eq", self.size(grid), 1))
        return scalar(grid.dtype, grid.at([0] * len(grid.dims)))

    def condition(self, node: syntax.Expression, needs_scalar: bool = False) -> str:
        """An i1. Where a scalar is not needed, this is the test of an `if` or `while`."""
        code = self.code
        while isinstance(node, syntax.Group):
            node = node.inner
        if isinstance(node, syntax.Binary) and node.operator in ("&&", "||", *(() if needs_scalar else "&|")):
            return self._short_circuit(node)
        grid = self.logical(self.grid(node, as_number=True))
        if grid.is_scalar:
            return grid.value
        size = self.size(grid)
        code.require(code.compare("eq", size, 1) if needs_scalar else "true")
        return code.both(self.reduced("min", self.reshaped(grid, (size, 1)), 0).value, code.compare("slt", 0, size))

    def _short_circuit(self, node: syntax.Binary) -> str:
        code, decides = self.code, str(node.operator[0] == "|").lower()

        def side(part: syntax.Expression) -> str:
            while isinstance(part, syntax.Group):
                part = part.inner
            # In a condition, a | or & skips its right side only after a scalar; arrays are left to the Python tier.
            is_nested = len(node.operator) == 1 and isinstance(part, syntax.Binary) and part.operator in "&|"
            return self._short_circuit(part) if is_nested else self.condition(part, needs_scalar=True)  # type: ignore[arg-type]

        left = side(node.left)
        if left in ("true", "false"):
            return left if left == decides else side(node.right)
        result, before = code.on_entry(f"alloca {value_type(BOOL)}"), dict(self.expectations)
        code.do(f"store i1 {decides}, ptr {result}")
        with code.when(left if decides == "false" else code.negation(left)):
            code.do(f"store i1 {side(node.right)}, ptr {result}")
        self.expectations = merged([before, self.expectations]) or {}
        return code.let(f"load i1, ptr {result}")


def _linear_terms(node: syntax.Expression) -> Counter[str]:
    """An expression as a sum of multiples of terms, with its constant under the empty name. It is only a guess."""
    match node:
        case syntax.Group():
            return _linear_terms(node.inner)
        case syntax.Number(value=float() as value) if value.is_integer():
            return Counter({"": int(value)})
        case syntax.Binary(operator="+" | "-"):
            terms = _linear_terms(node.left)
            (terms.update if node.operator == "+" else terms.subtract)(_linear_terms(node.right))
            return terms
        case syntax.Binary(operator="*"):
            left, right = _linear_terms(node.left), _linear_terms(node.right)
            for factor, terms in ((left, right), (right, left)):
                if factor.keys() == {""}:
                    return Counter({term: count * factor[""] for term, count in terms.items()})
    return Counter({repr(node): 1})
