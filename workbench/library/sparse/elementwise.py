"""The operators and elementwise functions of sparse matrices."""

from __future__ import annotations

import functools
from collections.abc import Callable

from workbench.lang import operators, sparse_arithmetic
from workbench.lang.sparse import Sparse
from workbench.lang.sparse_arithmetic import added, combined, mapped, summed
from workbench.lang.values import Value, as_text, numel
from workbench.library.registry import overload
from workbench.library.sparse.general import on_full, through_full, value_on_full

_OPERATORS = operators.functions()
_FUNCTIONS = (
    *("abs", "sign", "real", "imag", "conj", "angle", "floor", "ceil", "fix", "round", "double", "logical"),
    *("sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "isnan", "isinf", "isfinite"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("sind", "cosd", "tand", "deg2rad", "rad2deg", "erf", "realsqrt", "nthroot"),
)


def _overload_binary(name: str, rule: Callable[..., Value], *leading: object) -> None:
    overload(Sparse, name, takes="sized")(lambda a, b: rule(*leading, a, b))


def _overload_unary(name: str) -> None:
    overload(Sparse, name, takes="any")(lambda value: mapped(_OPERATORS[name], value))


def _overload_function(name: str) -> None:
    @overload(Sparse, name, narrows=False)
    def function(value: Value, *others: Value, nargout: int) -> Value:
        if nargout > 1 or type(value) is not Sparse or any(numel(one) != 1 and not as_text(one) for one in others):
            return through_full(name, nargout, (value, *others))
        return mapped(lambda elements: value_on_full(name, elements, *others), value)


def _overload_pairwise(name: str, rule: Callable[..., Value]) -> None:
    @overload(Sparse, name, narrows=False)
    def function(*given: Value) -> Value:
        return rule(functools.partial(value_on_full, name), *given) if len(given) == 2 else on_full(name, 1, given)


for _name in ("times", "rdivide", "ldivide", "power", "lt", "le", "gt", "ge", "eq", "ne", "and"):
    _overload_binary(_name, combined, _OPERATORS[_name])
_overload_binary("or", summed, _OPERATORS["or"])
_overload_binary("plus", added, _OPERATORS["plus"], 1)
_overload_binary("minus", added, _OPERATORS["minus"], -1)
_overload_binary("mtimes", sparse_arithmetic.multiply)
for _name in ("uminus", "uplus", "not"):
    _overload_unary(_name)
for _name in _FUNCTIONS:
    _overload_function(_name)
for _name in ("mod", "rem"):
    _overload_pairwise(_name, combined)
for _name in ("xor", "atan2", "hypot"):
    _overload_pairwise(_name, summed)


@overload(Sparse, "complex", narrows=False)
def complex_(real: Value, imaginary: Value = None) -> Value:
    return real if imaginary is None else combined(functools.partial(value_on_full, "complex"), real, imaginary)


@overload(Sparse, "transpose")
def transpose(value: Sparse) -> Value:
    return value.transposed()


@overload(Sparse, "ctranspose")
def ctranspose(value: Sparse) -> Value:
    return (Sparse(value.matrix.conj()) if value.element_type.kind == "c" else value).transposed()
