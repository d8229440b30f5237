"""The text of one LLVM function, with what is known of its values, and the memory that it shares with Python."""

from __future__ import annotations

import contextlib
import itertools
import math
import operator
import re
import struct
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.lang.loops import outlining
from workbench.native import loader
from workbench.native.structs import CACHE_LINE, WORD
from workbench.vp.device import ScalarFunction
from workbench.vp.ir import DType, Operation

Count = int | str
"""A 64-bit integer: a constant, or the name of a value."""

ENTRY = "loop"
UNROLLED = 64
"""An array of fixed shape with at most this many elements is computed as separate scalars."""
# The first words of the state.
FUEL, TANK, COPIED, RESERVE, POLL, CALL, EXIT, STACK, DEPTH, JOB, FLOOR, FIRST_FREE_WORD = range(12)
FIRST_STACK_WORD = 1 << 30
"""Words from this number on are those of a routine's call, which has a stretch of the stack to itself."""
FAILED = "failed"
"""The label in a routine that a failed guard goes to."""
_STRETCH = "STRETCH"

_FOLDS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "urem": operator.mod,
}
_RELATIONS = {"eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sle": operator.le}
_ATTRIBUTES = 'nounwind "prefer-vector-width"="512" "min-legal-vector-width"="512"'
# Or vectors that are spilled to the stack would straddle cache lines. A routine's calls are too frequent to pay for it.
_ALIGNED = f"{_ATTRIBUTES} alignstack({CACHE_LINE})"
_ELEMENT_READ = re.compile(r"(%\w+) = getelementptr (double|float), .*\n%\w+ = load \2, ptr \1$", re.MULTILINE)
_FETCHED_AHEAD = 1024  # bytes

MUST_FAIL = "an operation that must fail"


class Unsupported(Exception):
    """The statement is left to the Python tier. The message names the cause."""


def value_type(dtype: DType) -> str:
    if dtype.kind == "c":
        return "{double, double}" if dtype.itemsize == 16 else "{float, float}"
    if dtype.kind == "f":
        return "double" if dtype.itemsize == 8 else "float"
    return "i1" if dtype.kind == "b" else f"i{8 * dtype.itemsize}"


def memory_type(dtype: DType) -> str:
    return "i8" if dtype.kind == "b" else value_type(dtype)


class Code:
    """`%state` has words for tags, scalars and the records of heap arrays; `%small` has arrays of fixed shape.

    They are apart so that LLVM can tell that a write through a subscript changes no scalar.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.functions: set[ScalarFunction] = set()
        self.state_words, self.small_words = FIRST_FREE_WORD, 0
        self.stack_words = 0  # for each call
        self.is_in_routine = False
        self.addresses: dict[int, int] = {}  # the word of the state that holds each address
        self.failure = ""  # the label that a failed guard goes to
        self.saving = 0  # roughly the nanoseconds that the Python tier would take for what was written
        # Facts about values, by name. Hints and invariants only steer guesses, which guards then check.
        self.constants: dict[str, float] = {}
        self.wholes: dict[str, tuple[Count, int]] = {}  # the same number as an integer, and its most bits
        self.hints: dict[str, float] = {}
        self.invariants: set[str] = set()
        self._prologue: list[str] = []
        self._pointers: list[str] = []  # into the state, which every function has
        self._routines: dict[str, list[str]] = {}
        self._declarations: dict[str, None] = {}
        self._numbers = itertools.count()
        self._trouble: str | None = None
        self.kernels: list[str] = []
        self._is_in_kernel = False

    def text(self) -> str:
        header = f"define void @{ENTRY}(ptr noalias %state, ptr noalias %small) {_ALIGNED} {{"
        lines = [*self._declarations, header, *self._pointers, *self._prologue, *self.lines, "}"]
        for symbol, body in self._routines.items():
            parameters = "ptr noalias %state, ptr noalias %small, ptr %stack, i64 %depth, ptr noalias %record"
            lines += [f"define internal i1 @{symbol}({parameters}) {_ATTRIBUTES} {{", *self._pointers, *body, "}"]
        return "\n".join(lines + self.kernels).replace(_STRETCH, str(self.stack_words))

    @contextlib.contextmanager
    def routine(self, symbol: str) -> Iterator[str]:
        """Write another function, given its record. If that raises, it is dropped with those that it made."""
        outer = self.lines, self._prologue, self.failure, self.saving, self.is_in_routine
        routines = dict(self._routines)
        self.lines, self._prologue, self.failure, self.saving, self.is_in_routine = [], [], FAILED, 0, True
        try:
            yield "%record"
            self._routines[symbol] = [*self._prologue, *self.lines, f"ret i1 true\n{FAILED}:\nret i1 false"]
        except BaseException:
            self._routines = routines
            raise
        finally:
            self.lines, self._prologue, self.failure, self.saving, self.is_in_routine = outer

    def call_routine(self, symbol: str, record: str, nesting: int) -> None:
        """`nesting` counts the calls that this one is inside, since the routine or loop began."""
        if self.is_in_routine:
            stack, depth = self.let(f"getelementptr i64, ptr %stack, i64 {_STRETCH}"), "%depth"
        else:
            stack, depth = self.let(f"load ptr, ptr {self.word(STACK)}"), self.let(f"load i64, ptr {self.word(DEPTH)}")
        left = self.subtract(depth, nesting)
        self.require(self.compare("slt", 0, left))
        self.require(self.let(f"call i1 @{symbol}(ptr %state, ptr %small, ptr {stack}, i64 {left}, ptr {record})"))

    @property
    def may_share(self) -> bool:
        return not (self._trouble or self._is_in_kernel)

    @contextlib.contextmanager
    def shared_out(self, length: Count, time: Count) -> Iterator[tuple[str, str]]:
        """Write a kernel for a part of the positions from 0 to `length`, and have the cores run it on them all."""
        outer = self.lines, self._prologue, self.failure
        self.lines, self._prologue, self.failure, self._is_in_kernel = [], [], FAILED, True
        try:
            yield outlining.FIRST, outlining.END
            failing = f"ret void\n{FAILED}:\nstore atomic i64 1, ptr %context monotonic, align 8\nret void"
            body = [*self._prologue, *self.lines, failing]
        finally:
            (self.lines, self._prologue, self.failure), self._is_in_kernel = outer, False
        symbol, values = self.label(), outlining.captured(body)
        self.kernels += outlining.definition(symbol, values, body, _ALIGNED)
        context = self.on_entry(f"alloca [{(1 + len(values)) * outlining.VALUE_WORDS} x i64]")
        for number, (name, kind) in enumerate([("0", "i64"), *values.items()]):
            place = self.let(f"getelementptr i64, ptr {context}, i64 {number * outlining.VALUE_WORDS}")
            self.do(f"store {kind} {name}, ptr {place}")
        job, floor = (self.let(f"load volatile i64, ptr {self.word(word)}") for word in (JOB, FLOOR))
        job = self.choose(self.compare("slt", time, floor), 0, job)
        arguments = f"ptr @{symbol}, ptr {context}, i64 {length}, i64 {time}, i64 {job}"
        self.do(f"call i64 {self.address(loader.address_of('share_out'))}({arguments})")
        self.require(self.compare("eq", self.let(f"load i64, ptr {context}"), 0))

    @contextlib.contextmanager
    def in_state(self, is_wanted: bool = True) -> Iterator[None]:
        """New words are then the state's, even in a routine."""
        before = self.is_in_routine
        self.is_in_routine &= not is_wanted
        try:
            yield
        finally:
            self.is_in_routine = before

    def do(self, instruction: str) -> None:
        self.lines.append(instruction)

    def let(self, instruction: str) -> str:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def on_entry(self, instruction: str) -> str:
        name = f"%e{next(self._numbers)}"
        self._prologue.append(f"{name} = {instruction}")
        return name

    def new_words(self, count: int) -> int:
        if self.is_in_routine:
            self.stack_words += count
            return FIRST_STACK_WORD + self.stack_words - count
        self.state_words += count
        return self.state_words - count

    def word(self, number: int) -> str:
        if number >= FIRST_STACK_WORD:
            return self.on_entry(f"getelementptr inbounds i64, ptr %stack, i64 {number - FIRST_STACK_WORD}")
        return self._pointer(f"i64, ptr %state, i64 {number}")

    def _pointer(self, place: str) -> str:
        name = f"%e{next(self._numbers)}"
        self._pointers.append(f"{name} = getelementptr inbounds {place}")
        return name

    def new_small(self, size: int) -> tuple[int, str]:
        """The offset in bytes, and the pointer."""
        offset = self.small_words * WORD
        self.small_words += -(-size // WORD)
        return offset, self._pointer(f"i8, ptr %small, i64 {offset}")

    def address(self, address: int) -> str:
        """Addresses differ from run to run, and the text must not, or the cache would never serve."""
        if address not in self.addresses:
            with self.in_state():
                self.addresses[address] = self.new_words(1)
        return self.let(f"load ptr, ptr {self.word(self.addresses[address])}")

    def label(self) -> str:
        return f"b{next(self._numbers)}"

    def start(self, label: str) -> None:
        self.do(f"{label}:")

    def jump(self, label: str) -> None:
        self.do(f"br label %{label}")

    def branch(self, condition: str, if_true: str, if_false: str) -> None:
        self.do(f"br i1 {condition}, label %{if_true}, label %{if_false}")

    def expect(self, condition: str, outcome: bool) -> str:
        return self.intrinsic("expect.i1", "i1", ("i1", condition), ("i1", str(outcome).lower()))

    @contextlib.contextmanager
    def when(self, condition: str, is_rare: bool = False) -> Iterator[None]:
        inside, after = self.label(), self.label()
        self.branch(self.expect(condition, False) if is_rare else condition, inside, after)
        self.start(inside)
        yield
        self.jump(after)
        self.start(after)

    def require(self, condition: str) -> None:
        """A guard. In a loop over elements it only takes note, so that the loop can be vectorised."""
        if condition == "false":
            raise Unsupported(MUST_FAIL)
        if condition != "true" and self._trouble:
            before = self.let(f"load i1, ptr {self._trouble}")
            self.do(f"store i1 {self.either(before, self.negation(condition))}, ptr {self._trouble}")
        elif condition != "true":
            passed = self.label()
            self.branch(self.expect(condition, True), passed, self.failure)
            self.start(passed)

    @contextlib.contextmanager
    def counting(self, end: Count, width: int = 0) -> Iterator[str]:
        """Count from 0 while below `end`. A `width` asks for vectors of that many, the last of them masked."""
        counter, test, body, done = self.on_entry("alloca i64"), self.label(), self.label(), self.label()
        self.do(f"store i64 0, ptr {counter}")
        self.jump(test)
        self.start(test)
        index = self.let(f"load i64, ptr {counter}")
        self.branch(self.compare("slt", index, end), body, done)
        self.start(body)
        yield index
        self.do(f"store i64 {self.let(f'add nsw i64 {index}, 1')}, ptr {counter}")
        self.do(f"br label %{test}, !llvm.loop {self._vector_request(width)}" if width else f"br label %{test}")
        self.start(done)

    def _vector_request(self, width: int) -> str:
        name = f"!{next(self._numbers)}"
        wishes = {"vectorize.width": f"i32 {width}", "interleave.count": "i32 1", "vectorize.predicate.enable": "i1 1"}
        listed = ", ".join(f'!{{!"llvm.loop.{wish}", {value}}}' for wish, value in wishes.items())
        self._declarations[f"{name} = distinct !{{{name}, {listed}}}"] = None
        return name

    @contextlib.contextmanager
    def deferring_guards(self) -> Iterator[None]:
        if self._trouble:
            yield
            return
        self._trouble = trouble = self.on_entry("alloca i1")
        self.do(f"store i1 false, ptr {trouble}")
        try:
            yield
        finally:
            self._trouble = None
        self.require(self.negation(self.let(f"load i1, ptr {trouble}")))

    @contextlib.contextmanager
    def prefetching(self, count: int) -> Iterator[None]:
        """The code written here only has `count` elements fetched, some way beyond each one that it reads."""
        first, trouble, self._trouble = len(self.lines), self._trouble, self.on_entry("alloca i1")
        try:
            yield
        finally:
            self._trouble = trouble
        for pointer, kind in _ELEMENT_READ.findall("\n".join(self.lines[first:])):
            for offset in range(_FETCHED_AHEAD, _FETCHED_AHEAD + count * (8 if kind == "double" else 4), CACHE_LINE):
                line = self.let(f"getelementptr i8, ptr {pointer}, i64 {offset}")
                self.intrinsic("prefetch.p0", "void", ("ptr", line), ("i32", 0), ("i32", 3), ("i32", 1))

    @contextlib.contextmanager
    def over(self, dims: Sequence[Count]) -> Iterator[list[Count]]:
        """Loops over every position of an array, in column-major order."""
        with self.deferring_guards(), contextlib.ExitStack() as stack:
            yield [0 if length == 1 else stack.enter_context(self.counting(length)) for length in dims[::-1]][::-1]

    def integer(self, instruction: str, a: Count, b: Count) -> Count:
        if isinstance(a, int) and isinstance(b, int):
            return int(_FOLDS[instruction](a, b))
        if b == (instruction not in ("add", "sub")) and instruction != "urem":
            return a
        if instruction in ("add", "mul") and a == (instruction == "mul"):
            return b
        if instruction == "mul" and 0 in (a, b):
            return 0
        result = self.let(f"{instruction} i64 {a}, {b}")
        first, second = self.hint(a), self.hint(b)
        if first is not None and second:
            self.hints[result] = _FOLDS[instruction](first, second)
        return result

    def add(self, a: Count, b: Count) -> Count:
        return self.integer("add", a, b)

    def subtract(self, a: Count, b: Count) -> Count:
        return self.integer("sub", a, b)

    def multiply(self, a: Count, b: Count) -> Count:
        return self.integer("mul", a, b)

    def product(self, counts: Sequence[Count]) -> Count:
        result: Count = 1
        for count in counts:
            result = self.multiply(result, count)
        return result

    def larger(self, a: Count, b: Count) -> Count:
        result: Count = self.choose(self.compare("slt", a, b), b, a)
        if isinstance(result, str) and None not in (hints := [self.hint(a), self.hint(b)]):
            self.hints[result] = max(hint or 0 for hint in hints)
        return result

    def compare(self, relation: str, a: Count, b: Count) -> str:
        if isinstance(a, int) and isinstance(b, int):
            return str(0 <= a < b if relation == "ult" else _RELATIONS[relation](a, b)).lower()
        return "true" if a == b and relation == "eq" else self.let(f"icmp {relation} i64 {a}, {b}")

    def choose(self, condition: str, chosen: Any, otherwise: Any, kind: str = "i64") -> Any:
        if condition in ("true", "false") or chosen == otherwise:
            return chosen if condition == "true" else otherwise
        return self.let(f"select i1 {condition}, {kind} {chosen}, {kind} {otherwise}")

    def both(self, a: str, b: str) -> str:
        return self.choose(a, b, "false", "i1") if b != "true" else a

    def either(self, a: str, b: str) -> str:
        if {a, b} & {"true", "false"}:
            return "true" if "true" in (a, b) else b if a == "false" else a
        return self.let(f"or i1 {a}, {b}")

    def negation(self, condition: str) -> str:
        return {"true": "false", "false": "true"}.get(condition) or self.let(f"xor i1 {condition}, true")

    def hint(self, value: Count) -> float | None:
        return value if isinstance(value, int) else self.hints.get(value)

    def number(self, value: float) -> str:
        text = "0x" + struct.pack(">d", value).hex()
        self.constants[text] = self.hints[text] = value
        self.invariants.add(text)
        if abs(value) < 2**52 and value == int(value):
            self.wholes[text] = int(value), int(value).bit_length()
        return text

    def as_number(self, count: Count, bits: int = 40) -> str:
        if isinstance(count, int):
            return self.number(float(count))
        result = self.let(f"sitofp i64 {count} to double")
        self.wholes[result] = count, bits
        if count in self.hints:
            self.hints[result] = self.hints[count]
        return result

    def as_count(self, number: str) -> Count:
        """A double that must be whole. Nothing bounds it."""
        if number in self.wholes:
            return self.wholes[number][0]
        count = self.let(f"freeze i64 {self.let(f'fptosi double {number} to i64')}")
        self.require(self.let(f"fcmp oeq double {self.let(f'sitofp i64 {count} to double')}, {number}"))
        if math.isfinite(self.hints.get(number, math.nan)):
            self.hints[count] = self.hints[number]
        return count

    def as_modest_count(self, number: str) -> Count:
        """The same, but small enough that a few sums and products of such cannot overflow."""
        count = self.as_count(number)
        self.require(self.compare("ult", self.add(count, 2**31), 2**32))
        return count

    def element(self, dtype: DType, data: str, offset: Count) -> str:
        return self.let(f"getelementptr {memory_type(dtype)}, ptr {data}, i64 {offset}") if offset else data

    def load(self, dtype: DType, data: str, offset: Count = 0) -> str:
        value = self.let(f"load {memory_type(dtype)}, ptr {self.element(dtype, data, offset)}")
        return self.let(f"icmp ne i8 {value}, 0") if dtype.kind == "b" else value

    def store(self, dtype: DType, value: Count, data: str, offset: Count = 0) -> None:
        stored = self.let(f"zext i1 {value} to i8") if dtype.kind == "b" else value
        self.do(f"store {memory_type(dtype)} {stored}, ptr {self.element(dtype, data, offset)}")

    def intrinsic(self, name: str, result: str, *arguments: tuple[str, Count]) -> str:
        return self._call(f"llvm.{name}", result, arguments)

    def operate(self, op: Operation, *values: str) -> str:
        """An operation of the table. In a loop over elements, an argument that needs its slow path fails a guard."""
        arguments = [(value_type(dtype), value) for dtype, value in zip(op.inputs, values, strict=True)]
        function = ScalarFunction(op.name, tuple(dtype.name for dtype in op.inputs), "exact")
        if self._trouble:
            self.functions.add(function := function._replace(part="is_usual"))
            self.require(self._call(function.symbol, "i1", arguments))
            function = function._replace(part="usual")
        self.functions.add(function)
        return self._call(function.symbol, value_type(op.result), arguments)

    def _call(self, symbol: str, result: str, arguments: Sequence[tuple[str, Count]]) -> str:
        self._declarations[f"declare {result} @{symbol}({', '.join(kind for kind, _ in arguments)})"] = None
        call = f"call {result} @{symbol}({', '.join(f'{kind} {value}' for kind, value in arguments)})"
        if result != "void":
            return self.let(call)
        self.do(call)
        return ""
