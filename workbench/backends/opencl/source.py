"""Renders primitives as OpenCL C."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from workbench.backends.primitives import BOOL, F64, U64, DType, Term, part_type, schedule

_INTEGER_NAMES = {1: "char", 2: "short", 4: "int", 8: "long"}
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
_OPERATORS |= {"shl": "<<", "shr": ">>", "lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_FUNCTIONS = ("fma", "sqrt", "fabs", "floor", "ceil", "trunc", "rint", "copysign", "add_sat", "sub_sat", "mul_hi")
_WRAPPING = ("add", "sub", "mul", "shl")
_ROW_SUM = """double row_sum(__global const long *matrix, long row, __global const double *vector) {
double total = 0;
if (row >= matrix[0]) return total;
for (long k = matrix[row + 1], end = matrix[row + 2]; k < end; k += 2)
    total += as_double(matrix[k + 1]) * vector[matrix[k]];
return total;
}"""

Bindings = dict[Term, str]


def c_type(dtype: DType) -> str:
    """A logical is a uchar that holds 0 or 1."""
    if dtype.kind == "c":
        return c_type(part_type(dtype)) + "2"
    if dtype.kind == "f":
        return "double" if dtype.itemsize == 8 else "float"
    return ("" if dtype.kind == "i" else "u") + _INTEGER_NAMES[dtype.itemsize]


class Source:
    """One program's text: helper functions and tables first, then the kernel."""

    def __init__(self) -> None:
        self._uses_double = False
        self._helpers: list[str] = []
        self._names: dict[object, str] = {}

    def text(self, kernel: str) -> str:
        pragmas = ["#pragma OPENCL FP_CONTRACT OFF"]
        if self._uses_double:
            pragmas.append("#pragma OPENCL EXTENSION cl_khr_fp64 : enable")
        return "\n".join([*pragmas, *self._helpers, kernel])

    def evaluate(self, results: Sequence[Term], bindings: Bindings, lines: list[str]) -> list[str]:
        """Add the statements that compute `results` to `lines`, and return an expression for each."""
        names = dict(bindings)
        for term in schedule(results, with_sides=False):
            self._uses_double |= term.dtype == F64
            if term.primitive == "constant":
                names[term] = _literal(term)
            elif term.primitive == "lazily" and term not in names:
                name, (condition, *sides) = f"t{len(lines)}", term.arguments
                lines.append(f"{c_type(term.dtype)} {name};")
                for opening, side in zip((f"if ({names[condition]}) {{", "else {"), sides, strict=True):
                    lines.append(opening)
                    (value,) = self.evaluate([side], names, lines)
                    lines.append(f"{name} = {value}; }}")
                names[term] = name
            elif term not in names:
                expression = self._render(term, [names[argument] for argument in term.arguments])
                names[term] = f"t{len(lines)}"
                lines.append(f"const {c_type(term.dtype)} {names[term]} = {expression};")
        return [names[term] for term in results]

    def _render(self, term: Term, values: list[str]) -> str:
        primitive, dtype = term.primitive, term.dtype
        if primitive == "rem" and dtype.kind == "f":
            return f"fmod({', '.join(values)})"
        if primitive == "mul" and dtype == U64 and all(map(_fits_32_bits, term.arguments)):
            # NVIDIA's compiler would add in the products of the upper halves.
            return f"upsample(mul_hi((uint){values[0]}, (uint){values[1]}), (uint){values[0]} * (uint){values[1]})"
        if primitive in _WRAPPING and dtype.kind in "iu":
            # Signed overflow is undefined in C, and narrow types are promoted to signed.
            wide = "ulong" if dtype.itemsize == 8 else "uint"
            return f"({c_type(dtype)})(({wide}){values[0]} {_OPERATORS[primitive]} ({wide}){values[1]})"
        if primitive in _OPERATORS:
            return f" {_OPERATORS[primitive]} ".join(values)
        if primitive in _FUNCTIONS:
            return f"{primitive}({', '.join(values)})"
        match primitive:
            case "neg":
                return f"-{values[0]}"
            case "select":
                return f"{values[0]} ? {values[1]} : {values[2]}"
            case "bitcast":
                return f"as_{c_type(dtype)}({values[0]})"
            case "convert":
                return f"({c_type(dtype)}){values[0]}"
            case "lookup":
                return f"{self._table(term.detail)}[{values[0]}]"
            case "fetch":
                address, position, count = values
                return f"((__global const {c_type(dtype)} *){address})[(ulong){position} < {count} ? {position} : 0]"
            case "row_sum":
                if primitive not in self._names:
                    self._names[primitive] = primitive
                    self._helpers.append(_ROW_SUM)
                return f"row_sum((__global const long *){values[0]}, {values[1]}, (__global const double *){values[2]})"
            case "rarely":
                helper = self._outline(term.detail, tuple(argument.dtype for argument in term.arguments[2:]))
                return f"{values[0]} ? {helper}({', '.join(values[2:])}) : {values[1]}"
        raise NotImplementedError(f"OpenCL has no primitive {primitive}")

    def _table(self, words: tuple[int, ...]) -> str:
        if words not in self._names:
            name = self._names[words] = f"table{len(self._names)}"
            self._helpers.append(f"__constant ulong {name}[] = {{{', '.join(f'{word:#x}UL' for word in words)}}};")
        return self._names[words]

    def _outline(self, definition: Callable[..., Term], dtypes: tuple[DType, ...]) -> str:
        if (definition, dtypes) not in self._names:
            name = self._names[definition, dtypes] = f"rare{len(self._names)}"
            parameters = {Term("parameter", dtype): f"p{position}" for position, dtype in enumerate(dtypes)}
            result, lines = definition(*parameters), list[str]()
            (value,) = self.evaluate([result], parameters, lines)
            listed = ", ".join(f"{c_type(term.dtype)} {parameter}" for term, parameter in parameters.items())
            header = f"__attribute__((noinline)) {c_type(result.dtype)} {name}({listed}) {{"
            self._helpers.append("\n".join([header, *lines, f"return {value};", "}"]))
        return self._names[definition, dtypes]


def _fits_32_bits(term: Term) -> bool:
    if term.primitive == "and":
        return any(map(_fits_32_bits, term.arguments))
    return term.primitive == "constant" and int(term.detail) < 2**32


def _literal(term: Term) -> str:
    kind = c_type(term.dtype)
    if term.dtype.kind != "f":
        return f"(({kind}){int(term.detail) % 2**64:#x}UL)" if term.dtype != BOOL else f"((uchar){int(term.detail)})"
    value = float(term.detail)
    if math.isfinite(value):
        return f"({value.hex()}{'f' if kind == 'float' else ''})"
    return f"(({kind}){'NAN' if math.isnan(value) else 'INFINITY' if value > 0 else '-INFINITY'})"
