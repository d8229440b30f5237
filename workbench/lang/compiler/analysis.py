"""What can be told from the text of a script or function alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from workbench.lang import syntax

# A recipe waits this many statements at most for the one that takes it in.
_FUSION_WINDOW = 8
# A statement of its own that is a call of one of these, or a bare name, may declare or clear a global.
_REBINDING = frozenset(("eval", "evalc", "evalin", "run", "clear", "clearvars", "feval"))


def root_of(target: syntax.Expression) -> syntax.Expression:
    while isinstance(target, syntax.Paren | syntax.Brace | syntax.Field | syntax.DynamicField):
        target = target.base
    return target


def deleted_by(statement: syntax.Statement) -> syntax.Paren | None:
    """The part that x(...) = [] or x(...) = '' deletes."""
    match statement:
        case syntax.Assign(target=syntax.Paren() as target, value=syntax.Matrix(rows=[]) | syntax.Char(text="")):
            return target
    return None


def names_in(node: syntax.Node) -> Iterator[str]:
    """Every name that is or may be a variable, with repeats."""
    for item in syntax.walk(node):
        if isinstance(item, syntax.Name):
            yield item.name
        elif isinstance(item, syntax.For | syntax.Try) and item.variable:
            yield item.variable
        elif isinstance(item, syntax.Global | syntax.Persistent):
            yield from item.names
        elif isinstance(item, syntax.Command) or (isinstance(item, syntax.Handle) and "." in item.name):
            yield item.name.partition(".")[0]


def own_names(function: syntax.Function) -> frozenset[str]:
    """The names that a function has outside its nested functions. Each has an `ans` of its own."""
    mentioned = (name for statement in function.body or () for name in names_in(statement))
    return frozenset((*function.parameters, *function.outputs, *mentioned)) - {"~", "ans"}


def imports_in(block: list[syntax.Statement]) -> Iterator[str]:
    """An import holds for its whole function or script, wherever it stands."""
    for statement in block:
        if isinstance(statement, syntax.Import):
            yield from statement.names
        for inner in blocks_of(statement):
            yield from imports_in(inner)


def blocks_of(statement: syntax.Statement) -> list[list[syntax.Statement]]:
    match statement:
        case syntax.If() | syntax.Switch():
            return [*(branch.body for branch in statement.branches), statement.otherwise]
        case syntax.For() | syntax.While() | syntax.Spmd():
            return [statement.body]
        case syntax.Try():
            return [statement.body, statement.handler]
    return []


def may_rebind(statement: syntax.Statement) -> bool:
    if isinstance(statement, syntax.Command):
        return statement.name in _REBINDING
    if isinstance(statement, syntax.Evaluate):
        callee = root_of(statement.value)
        return callee is statement.value or (isinstance(callee, syntax.Name) and callee.name in _REBINDING)
    return isinstance(statement, syntax.Global | syntax.Persistent)


def appended(target: syntax.Expression, value: syntax.Expression | None) -> tuple[int, list[syntax.Expression]] | None:
    """The axis and the other pieces of x = [x, ...] or x = [x; ...]."""
    if not isinstance(value, syntax.Matrix) or not value.rows:
        return None
    if type(value.rows[0][0]) is not type(target) or repr(value.rows[0][0]) != repr(target):
        return None
    if len(value.rows) == 1:
        return (1, value.rows[0][1:]) if len(value.rows[0]) > 1 else None
    rest = [syntax.Matrix(value.line, value.column, [row]) for row in value.rows[1:]]
    return (0, [*rest]) if len(value.rows[0]) == 1 else None


def _defined(statement: syntax.Statement) -> str | None:
    if isinstance(statement, syntax.Assign) and isinstance(statement.target, syntax.Name):
        return statement.target.name
    return None


class Survey:
    """`deferrable` has each assignment whose value one later statement alone reads, with how often it does.

    Such a variable can stay a recipe and fuse with its reader. A wrong guess costs time, never an
    answer: a recipe is a value like any other to whoever else looks.
    """

    def __init__(self, statements: list[syntax.Statement], outputs: list[str]) -> None:
        self.mentions = Counter(name for statement in statements for name in names_in(statement))
        self.deferrable: dict[syntax.Statement, int] = {}
        # The mentions of each name that are neither a plain assignment nor the reads that follow it closely.
        self._unexplained = self.mentions + Counter(outputs)
        self._candidates: list[tuple[syntax.Statement, str, int]] = []
        blocks = [statements]
        while blocks:
            block = blocks.pop()
            self._survey(block)
            blocks.extend(inner for statement in block for inner in blocks_of(statement))
        for statement, name, uses in self._candidates:
            if self._unexplained[name] <= 0:
                self.deferrable[statement] = uses

    def _survey(self, block: list[syntax.Statement]) -> None:
        reads = [self._reads(statement) for statement in block]
        for position, statement in enumerate(block):
            name = _defined(statement)
            if name is None:
                continue
            readers, is_replaced = [], False
            for later in range(position + 1, min(position + 1 + _FUSION_WINDOW, len(block))):
                counts = reads[later]
                if counts is None:
                    break
                if counts[name]:
                    readers.append(counts[name])
                is_replaced = _defined(block[later]) == name
                if is_replaced:
                    break
            self._unexplained[name] -= 1 + sum(readers)
            if len(readers) == 1 and not statement.shown:  # type: ignore[attr-defined]
                if is_replaced:
                    self.deferrable[statement] = readers[0]
                else:
                    self._candidates.append((statement, name, readers[0]))

    @staticmethod
    def _reads(statement: syntax.Statement) -> Counter[str] | None:
        """None for a statement that fusion does not cross."""
        if isinstance(statement, syntax.Assign | syntax.MultiAssign):
            return Counter(names_in(statement.value))
        return None


def gram_product(node: syntax.Binary) -> tuple[syntax.Name, syntax.Unary] | None:
    """For A'*A or A*A', with either transpose: the name, and the side that is transposed."""
    for turned, other in ((node.left, node.right), (node.right, node.left)) if node.operator == "*" else ():
        match turned, other:
            case syntax.Unary(operator="'" | ".'", operand=syntax.Name() as name) as unary, syntax.Name() as same:
                return (name, unary) if name.name == same.name else None
    return None
