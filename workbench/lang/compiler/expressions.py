"""Expressions as Python text. `lang/support.py` has the functions that the text calls."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from workbench.lang import syntax
from workbench.lang.callables import keyword
from workbench.lang.compiler.analysis import gram_product, names_in
from workbench.lang.frames import PREFIX
from workbench.lang.operators import BINARY, UNARY
from workbench.lang.unparse import unparse
from workbench.lang.values import Cell, Value, objects, string_scalar, to_units

# Python's parser takes 200 levels of parentheses, so a longer chain of operators goes through a variable.
_LONGEST_NESTED_CHAIN = 24
# An anonymous function's body is written twice, as is a list beside `end`, so each level doubles the text.
MOST_DOUBLINGS = 8
_LISTS = syntax.Brace | syntax.Field | syntax.DynamicField

EndText = Callable[[], str]
"""Gives the text for `end` at the current place."""


class TooDeep(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def variable(name: str) -> str:
    return PREFIX + name


def _no_end() -> str:
    return "stray_end()"


class Expressions:
    def __init__(self, nested: frozenset[str]) -> None:
        self._nested_functions = nested
        self.constants: dict[str, object] = {}
        self._numbers = itertools.count()
        self._end: EndText = _no_end
        self._parameters: list[str] = []
        self._doublings = 0

    def temporary(self) -> str:
        return f"t{next(self._numbers)}"

    def constant(self, value: Value) -> str:
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return name

    def value(self, node: syntax.Expression) -> str:
        """One value."""
        match node:
            case syntax.Number(value=number):
                return repr(number) if type(number) is float and math.isfinite(number) else self.constant(number)
            case syntax.IntegerLiteral():
                return self.constant(np.array(node.value, node.class_name, ndmin=2))
            case syntax.Char():
                return ascii(to_units(node.text))
            case syntax.String():
                return self.constant(string_scalar(to_units(node.text)))
            case syntax.Name(name=name):
                return self._variable_or(name, f"f_{name}()")
            case syntax.Colon():
                return "':'"
            case syntax.End():
                return self._end()
            case syntax.Group():
                return self.value(node.inner)
            case syntax.Unary(operator="-", operand=syntax.Number(value=float() as number)) if math.isfinite(number):
                return f"({-number!r})"
            case syntax.Unary():
                return f"op_{UNARY[node.operator]}({self.value(node.operand)})"
            case syntax.Binary():
                return self._binary(node)
            case syntax.Range():
                return f"colon({self.bounds(node)})"
            case syntax.Matrix() | syntax.CellLiteral():
                return self._brackets(node)
            case syntax.Paren():
                has_spans = any(isinstance(argument, syntax.Range) for argument in node.arguments)
                return self._indexed("paren_with_spans(" if has_spans else "paren(", node, "f_{}")
            case syntax.Field():
                return f"field({self._before_dot(node.base)}, {node.name!r})"
            case syntax.Brace():
                return self._indexed("one_content(", node, "f_{}()")
            case syntax.DynamicField():
                return f"only({self.values(node, '1')})"
            case syntax.Handle():
                return self._handle(node)
            case syntax.Lambda():
                return self._lambda(node)
            case syntax.MetaClass():
                return f"metaclass({node.name!r})"
        assert isinstance(node, syntax.Superclass)
        return f"{_superclass(node)}.value()"

    def values(self, node: syntax.Expression, nargout: str) -> str:
        """A sequence: the outputs of a call, or a comma-separated list."""
        match node:
            case syntax.Name(name=name):
                called = f"function({name!r}).call({nargout}, ())"
                return f"(({variable(name)},) if {variable(name)} is not None else {self._unless_given(name, called)})"
            case syntax.Paren():
                return self._indexed(f"paren_outputs({nargout}, ", node, "function('{}')")
            case syntax.Brace():
                return self._indexed("contents(", node, "f_{}()")
            case syntax.Field():
                return f"fields({self._before_dot(node.base)}, {node.name!r}, {nargout})"
            case syntax.DynamicField():
                return f"fields({self._before_dot(node.base)}, {self._field_name(node)}, {nargout})"
            case syntax.Superclass():
                return f"{_superclass(node)}.call({nargout}, ())"
        return f"({self.value(node)},)"

    def first(self, node: syntax.Expression) -> str:
        """The right side of an assignment, which takes the first of a list."""
        return f"at_least(1, {self.values(node, '1')})[0]" if isinstance(node, _LISTS) else self.value(node)

    def condition(self, node: syntax.Expression) -> str:
        return f"is_true({self._short_circuited(node)})"

    def bounds(self, node: syntax.Range) -> str:
        return f"{self.value(node.start)}, {self.value(node.step) if node.step else '1.0'}, {self.value(node.stop)}"

    def subscripts(self, nodes: Sequence[syntax.Expression], end_for: Callable[[str, str], str]) -> str:
        """`end_for` gives the text for `end`, from that for its position and the number of subscripts."""
        outer, texts = self._end, []
        for position, node in enumerate(nodes):
            self._end = lambda at=position: end_for(self._count(nodes[:at]), self._count(nodes))  # type: ignore[misc]
            texts.append(f"span({self.bounds(node)})" if isinstance(node, syntax.Range) else self._item(node))
        self._end = outer
        return "".join(f"{text}, " for text in texts)

    def _count(self, nodes: Sequence[syntax.Expression]) -> str:
        inner, self._end = self._end, _no_end
        lists = []
        for node in nodes:
            if isinstance(node, _LISTS):
                with self._doubling(node):
                    lists.append(f" + len({self.values(node, '1')})")
        self._end = inner
        return f"{len(nodes) - len(lists)}{''.join(lists)}"

    @contextlib.contextmanager
    def _doubling(self, node: syntax.Expression) -> Iterator[None]:
        if self._doublings == MOST_DOUBLINGS:
            what = "Anonymous functions" if isinstance(node, syntax.Lambda) else "Cell and field subscripts with 'end'"
            message = f"{what} are nested more than {MOST_DOUBLINGS} deep here. Assign an inner one to a variable."
            raise TooDeep(message, node.line)
        self._doublings += 1
        yield
        self._doublings -= 1

    def items(self, nodes: Sequence[syntax.Expression]) -> str:
        return ", ".join(map(self._item, nodes))

    def _item(self, node: syntax.Expression) -> str:
        if isinstance(node, syntax.NameValue):
            return f"{self.constant(keyword(node.name))}, {self.value(node.value)}"
        return f"*{self.values(node, '1')}" if isinstance(node, _LISTS) else self.value(node)

    def _unless_given(self, name: str, otherwise: str) -> str:
        return f"raise_error(missing_input({name!r}))" if name in self._parameters else otherwise

    def _variable_or(self, name: str, otherwise: str) -> str:
        return f"({variable(name)} if {variable(name)} is not None else {self._unless_given(name, otherwise)})"

    def _field_name(self, node: syntax.Field | syntax.DynamicField) -> str:
        return repr(node.name) if isinstance(node, syntax.Field) else f"field_name({self.value(node.name)})"

    def _before_dot(self, node: syntax.Expression) -> str:
        if isinstance(node, syntax.Name):
            return self._variable_or(node.name, f"qualifier({node.name!r})")
        return self._inner(node)

    def _inner(self, node: syntax.Expression) -> str:
        """A step of a chain that goes on. Some classes take the whole chain at once, and some names are no calls."""
        match node:
            case syntax.Field() | syntax.DynamicField():
                return f"inner_field({self._before_dot(node.base)}, {self._field_name(node)})"
            case syntax.Brace():
                return self._indexed("inner_contents(", node, "f_{}()")
            case syntax.Paren():
                has_spans = any(isinstance(argument, syntax.Range) for argument in node.arguments)
                return self._indexed("inner_paren_with_spans(" if has_spans else "inner_paren(", node, "f_{}")
        return self.value(node)

    def _indexed(self, opening: str, node: syntax.Paren | syntax.Brace, callee: str) -> str:
        """`callee` is the base's text where it is a name that turns out not to be a variable."""
        # In a call, `end` belongs to the subscripts around it. Braces never call.
        outer, held = self._end if isinstance(node, syntax.Paren) else _no_end, []

        def end_for(position: str, count: str) -> str:
            if not isinstance(node.base, syntax.Name):
                held.append(subject)
            found = self.temporary()
            own = f"last_index_or_none({subject}, {position}, {count})"
            return f"({found} if ({found} := {own}) is not None else {outer()})"

        if isinstance(node.base, syntax.Name):
            subject, base = variable(node.base.name), self._variable_or(node.base.name, callee.format(node.base.name))
        elif isinstance(node, syntax.Paren) and isinstance(node.base, syntax.Field | syntax.DynamicField):
            subject = self.temporary()
            base = f"member({self._before_dot(node.base.base)}, {self._field_name(node.base)})"
        elif isinstance(node.base, syntax.Superclass):
            subject, base = self.temporary(), _superclass(node.base)
        else:
            subject, base = self.temporary(), self._inner(node.base)
        subscripts = self.subscripts(node.arguments, end_for)
        if not held:
            return f"{opening}{base}, {subscripts})"
        # Let go at once, or the next write to that value would have to copy it.
        return f"({opening}({subject} := {base}), {subscripts}), ({subject} := None))[0]"

    def _binary(self, node: syntax.Binary) -> str:
        chain = [node]
        while isinstance(chain[-1].left, syntax.Binary):
            chain.append(chain[-1].left)
        text, steps, so_far = self.value(chain[-1].left), [], self.temporary()
        for depth, link in enumerate(reversed(chain), 1):
            if depth == 1 and (gram := gram_product(link)):
                first, second, turned = self.value(gram[0]), self.value(gram[0]), gram[1]
                text = f"op_gram({first}, {second}, {UNARY[turned.operator]!r}, {turned is link.left})"
                continue
            right = self.value(link.right)
            if link.operator in ("&&", "||"):
                text = f"(is_true_scalar({text}) {'and' if link.operator == '&&' else 'or'} is_true_scalar({right}))"
            else:
                text = f"op_{BINARY[link.operator]}({text}, {right})"
            if depth % _LONGEST_NESTED_CHAIN == 0:
                steps.append(f"({so_far} := {text}) is None")
                text = so_far
        return f"({', '.join(steps)}, {text}, ({so_far} := None))[-2]" if steps else text

    def _short_circuited(self, node: syntax.Expression, depth: int = 0) -> str:
        """In a condition, | and & skip their right side where a scalar on the left decides."""
        if isinstance(node, syntax.Group):
            return self._short_circuited(node.inner, depth)
        if not (isinstance(node, syntax.Binary) and node.operator in ("|", "&")) or depth > _LONGEST_NESTED_CHAIN:
            return self.value(node)
        left, outcome = self.temporary(), node.operator == "|"
        first, second = (self._short_circuited(side, depth + 1) for side in (node.left, node.right))
        combined = f"op_{BINARY[node.operator]}({left}, {second})"
        return f"({outcome} if settles({left} := {first}, {outcome}) else {combined}, ({left} := None))[0]"

    def _brackets(self, node: syntax.Matrix | syntax.CellLiteral) -> str:
        is_cell = isinstance(node, syntax.CellLiteral)
        if not node.rows:
            return self.constant(Cell(objects([], (0, 0)))) if is_cell else "EMPTY"
        numbers = [[_literal_number(item) for item in row] for row in node.rows]
        is_literal = all(None not in row and len(row) == len(numbers[0]) for row in numbers)
        if is_literal and not is_cell and len(numbers) * len(numbers[0]) > 1:
            return self.constant(np.array(numbers, order="F"))
        rows = []
        for row in node.rows:
            items = self.items(row)
            is_alone = len(row) == 1 and not is_cell and not isinstance(row[0], _LISTS)
            rows.append(items if is_alone else f"{'cell_of_row' if is_cell else 'op_horzcat'}({items})")
        return rows[0] if len(rows) == 1 else f"op_vertcat({', '.join(rows)})"

    def _handle(self, node: syntax.Handle) -> str:
        """Where x is a variable, @x.name stands for @(varargin) x.name(varargin{:})."""
        (root, *fields), place = node.name.split("."), (node.line, node.column)
        if not fields:
            return f"handle({root!r})"
        callee: syntax.Expression = syntax.Name(*place, root)
        for name in fields:
            callee = syntax.Field(*place, callee, name)
        rest = syntax.Brace(*place, syntax.Name(*place, "varargin"), [syntax.Colon(*place)])
        bound = self._lambda(syntax.Lambda(*place, ["varargin"], syntax.Paren(*place, callee, [rest])))
        return f"(handle({node.name!r}) if {variable(root)} is None else {bound})"

    def _lambda(self, node: syntax.Lambda) -> str:
        text, named = unparse(node), [name for name in node.parameters if name != "~"]
        has_rest = node.parameters[-1:] == ["varargin"]
        fixed = node.parameters[:-1] if has_rest else node.parameters
        spelled = [self.temporary() if name == "~" else variable(name) for name in fixed]
        listed = "".join(f"{name}=None, " for name in spelled)
        mentions = list(names_in(node.body))
        shared = [variable(name) for name in fixed if mentions.count(name) > 1]
        # A Python lambda has no statements, so each step is an expression that is false, and `or` leads to the next.
        if has_rest:
            prologue = f"({variable('varargin')} := rest_as_cell(rest)) is None"
        else:
            prologue = f"rest and raise_error(too_many_inputs({text!a}, {len(fixed)}))"
        prologue += "".join(f" or share({name}) is rest" for name in shared)
        counts = _own_counts(node)
        if "nargin" in counts:
            given = "".join(f"{name}, " for name in spelled)
            prologue += f" or ({variable('nargin')} := count_given({given}*rest)) is None"
        saved = self._end, self._parameters
        self._end, self._parameters = _no_end, named
        with self._doubling(node):
            value, values = self.first(node.body), self.values(node.body, "nargout")
        self._end, self._parameters = saved
        if "nargout" in counts:
            value = f"({variable('nargout')} := 1.0) is None or {value}"
            values = f"({variable('nargout')} := float(nargout)) is None or {values}"
        pair = f"(lambda {listed}*rest: {prologue} or {value}, lambda nargout, {listed}*rest: {prologue} or {values})"
        # A variable that does not exist is captured as None, and its name then stands for a function.
        captured = [variable(name) for name in dict.fromkeys(mentions) if name not in (*named, *counts)]
        kept = ", ".join(f"keep({name})" for name in captured)
        made = f"anonymous({text!a}, (lambda {', '.join(captured)}: {pair})({kept}))"
        handles = (one.name for one in syntax.walk(node.body) if isinstance(one, syntax.Handle))
        return made if self._nested_functions.isdisjoint((*mentions, *handles)) else f"enclosed({made})"


def _own_counts(node: syntax.Lambda) -> set[str]:
    """Which of nargin and nargout it asks of its own call, which has no frame to tell."""
    inside = list(syntax.walk(node.body))
    indexed = {one.base for one in inside if isinstance(one, syntax.Paren)}
    names = [one for one in inside if isinstance(one, syntax.Name) and one.name in ("nargin", "nargout")]
    return {one.name for one in names} - {one.name for one in names if one in indexed} - set(node.parameters)


def _superclass(node: syntax.Superclass) -> str:
    return f"superclass({node.name!r}, {node.class_name!r})"


def _literal_number(node: syntax.Expression) -> float | None:
    if isinstance(node, syntax.Unary) and node.operator == "-":
        number = _literal_number(node.operand)
        return None if number is None else -number
    return node.value if isinstance(node, syntax.Number) and isinstance(node.value, float) else None
