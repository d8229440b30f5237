"""Functions of each element. They lower to the operation table, so they fuse."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from workbench.lang import arithmetic, fast, shapes, small
from workbench.lang.conversion import (
    apply,
    arithmetic_type,
    array_operand,
    cast,
    complex_type,
    operand,
    real_operand,
    type_of,
)
from workbench.lang.errors import unsupported
from workbench.lang.native.small import layout
from workbench.lang.values import CLASS_NAMES, Value, as_ndarray, held, kept_complex, normal, settled, shape_of
from workbench.library.math import host
from workbench.library.math.composing import floating, floating_operand, times
from workbench.library.registry import builtin, declare, declared, name_in
from workbench.library.shortcuts import speed_up
from workbench.vp import expressions
from workbench.vp.array import Array, NDArray
from workbench.vp.forms import F64

_ALL_REALS = (-math.inf, math.inf)
_TESTS = {"isnan": layout.IS_NAN, "isinf": layout.IS_INFINITE, "isfinite": layout.IS_FINITE}
_COMPLEX_TIME = 40  # nanoseconds for an element
_Unary = Callable[[Value], Value]


def accelerate(name: str, bounds: tuple[float, float] = _ALL_REALS) -> None:
    """Put the native path for real doubles within `bounds` in front of a declared function."""
    made = declared(name)
    made.value = fast.accelerate("unary_function", made.value, op=fast.on_doubles(made.name, 1), bounds=bounds)


def declare_elementary(
    signature: str, text: str, of_complex: Callable[[NDArray], NDArray], bounds: tuple[float, float] = _ALL_REALS
) -> None:
    name = name_in(signature)
    declare(signature, text, _elementary(name, of_complex, bounds), takes="any")
    accelerate(name, bounds)


def _elementary(name: str, of_complex: Callable[[NDArray], NDArray], bounds: tuple[float, float]) -> _Unary:
    """A function of floating-point numbers, whose result is complex for any outside `bounds`."""
    on_doubles = fast.on_doubles(name, 1)

    def function(value: Value) -> Value:
        if type(value) is Array and value.dtype is F64 and bounds[0] <= 0 and bounds[1] == math.inf:  # noqa: SIM102
            if value.form.is_never_negative:
                return expressions.apply(on_doubles, value)
        item = floating_operand(value if name == "exp" else _real_if_it_is(value), name)
        dtype = type_of(item)
        if name == "exp" or (
            dtype.kind == "f" and (bounds == _ALL_REALS or not arithmetic.leaves_range(item, *bounds))
        ):
            return apply(name, item)
        item = array_operand(item, name)
        outputs, time = [(item.shape, complex_type(dtype))], _COMPLEX_TIME * item.size
        return host.segment(name, on_complex, [item], outputs, time, is_elementwise=True)[0]

    def on_complex(source: NDArray) -> NDArray:
        numbers = source.astype(complex_type(source.dtype), copy=False)
        # A real NaN stays real, as it would on its own.
        return np.where(np.isnan(numbers.real) & (numbers.imag == 0), numbers, of_complex(numbers))

    return function


def _real_if_it_is(value: Value) -> Value:
    return settled(value) if type(value) is not float and type_of(operand(value, "The function")).kind == "c" else value


def _below_the_cut(function: Callable[[NDArray], NDArray]) -> Callable[[NDArray], NDArray]:
    """For real arguments above 1, MATLAB takes the side of the branch cut that NumPy does not."""
    return lambda z: np.where((z.imag == 0) & (z.real > 1), np.conj(function(z)), function(z))


declare_elementary("Y = sqrt(X)", "Square root.\n\n>> disp(sqrt(16))\n     4", np.sqrt, (0.0, math.inf))
declare_elementary("Y = exp(X)", "e to the power X.\n\n>> disp(exp(1))\n    2.7183", np.exp)
declare_elementary("Y = expm1(X)", "exp(X) - 1, accurate near zero.\n\n>> disp(expm1(1e-20))\n   1.0000e-20", np.expm1)
declare_elementary("Y = log(X)", "Natural logarithm.\n\n>> disp(log(10))\n    2.3026", np.log, (0.0, math.inf))
declare_elementary("Y = log10(X)", "Logarithm to base 10.\n\n>> disp(log10(1000))\n     3", np.log10, (0.0, math.inf))
declare_elementary(
    "Y = log1p(X)",
    "log(1 + X), accurate near zero.\n\n>> disp(log1p(1e-20))\n   1.0000e-20",
    np.log1p,
    (-1.0, math.inf),
)
declare_elementary("Y = sin(X)", "Sine of radians.\n\n>> disp(sin(pi / 2))\n     1", np.sin)
declare_elementary("Y = cos(X)", "Cosine of radians.\n\n>> disp(cos(pi))\n    -1", np.cos)
declare_elementary("Y = tan(X)", "Tangent of radians.\n\n>> disp(tan(1))\n    1.5574", np.tan)
declare_elementary(
    "Y = asin(X)", "Inverse sine.\n\n>> disp(asin(1))\n    1.5708", _below_the_cut(np.arcsin), (-1.0, 1.0)
)
declare_elementary(
    "Y = acos(X)", "Inverse cosine.\n\n>> disp(acos(-1))\n    3.1416", _below_the_cut(np.arccos), (-1.0, 1.0)
)
declare_elementary("Y = atan(X)", "Inverse tangent.\n\n>> disp(atan(1))\n    0.7854", np.arctan)
declare_elementary("Y = sinh(X)", "Hyperbolic sine.\n\n>> disp(sinh(1))\n    1.1752", np.sinh)
declare_elementary("Y = cosh(X)", "Hyperbolic cosine.\n\n>> disp(cosh(1))\n    1.5431", np.cosh)
declare_elementary("Y = tanh(X)", "Hyperbolic tangent.\n\n>> disp(tanh(1))\n    0.7616", np.tanh)
declare_elementary("Y = asinh(X)", "Inverse hyperbolic sine.\n\n>> disp(asinh(1))\n    0.8814", np.arcsinh)
declare_elementary(
    "Y = acosh(X)", "Inverse hyperbolic cosine.\n\n>> disp(acosh(2))\n    1.3170", np.arccosh, (1.0, math.inf)
)
declare_elementary(
    "Y = atanh(X)", "Inverse hyperbolic tangent.\n\n>> disp(atanh(0.5))\n    0.5493", np.arctanh, (-1.0, 1.0)
)


_log2 = _elementary("log2", np.log2, (0.0, math.inf))


@builtin("[F, E] = log2(X)", takes="any")
def log2(value: Value, *, nargout: int) -> Value:
    """Logarithm to base 2. With two outputs, X is F .* 2 .^ E, where abs(F) is at least 0.5 and below 1.

    >> [f, e] = log2(40); disp([log2(1024) f e])
       10.0000    0.6250    6.0000
    """
    if nargout < 2:
        return _log2(value)
    fractions, exponents = np.frexp(as_ndarray(floating_operand(value, "log2")).real)
    return np.asfortranarray(fractions), np.asfortranarray(exponents, fractions.dtype)


@builtin("Y = abs(X)", takes="any")
def abs_(value: Value) -> Value:
    """Magnitude.

    >> disp(abs(3 - 4i))
         5
    """
    return apply("abs", arithmetic.numeric(value, "abs"))


@builtin("Y = sign(X)", takes="any")
def sign(value: Value) -> Value:
    """-1, 0 or 1 by the sign; X ./ abs(X) for complex X.

    >> disp(sign(-7))
        -1
    """
    item = arithmetic.numeric(_real_if_it_is(value), "sign")
    if type_of(item).kind != "c":
        return apply("sign", item)
    size = cast(apply("abs", item), type_of(item))
    return apply("where", item, apply("divide", item, size), apply("eq", size, cast(0.0, type_of(item))))


accelerate("log2", (0.0, math.inf))
accelerate("abs")
accelerate("sign")


def declare_test(signature: str, text: str, for_whole_numbers: bool) -> None:
    name = name_in(signature)

    def function(value: Value) -> Value:
        if type(value) is float:
            return getattr(math, name)(value)
        item = operand(value, name)
        if type_of(item).kind in "fc":
            return apply(name, item)
        return expressions.full(shape_of(value), np.array([[for_whole_numbers]]))

    declare(signature, text, function, takes="any")
    speed_up(name, small.path("unary"), _TESTS[name])


declare_test("TF = isnan(X)", "True where X is NaN.\n\n>> disp(isnan([1 NaN]))\n   0   1", False)
declare_test("TF = isinf(X)", "True where X is infinite.\n\n>> disp(isinf([1 -Inf]))\n   0   1", False)
declare_test(
    "TF = isfinite(X)", "True where X is neither infinite nor NaN.\n\n>> disp(isfinite([1 NaN]))\n   1   0", True
)


def declare_binary(signature: str, text: str, function: arithmetic.Binary) -> None:
    made = declare(signature, text, function, takes="any")
    speed_up(made.name, small.binary, layout.FLOATING, made.name)
    made.value = fast.accelerate("binary_function", made.value, op=fast.on_doubles(made.name, 2))


def _of_two_floats(name: str) -> arithmetic.Binary:
    def function(a: Value, b: Value) -> Value:
        x, y = (
            floating_operand(abs_(value) if name == "hypot" else real_operand(value, name), name) for value in (a, b)
        )
        return arithmetic.combine(name, x, y, arithmetic_type(type_of(x), type_of(y), name))

    return function


declare_binary(
    "R = mod(X, Y)",
    "Remainder with the sign of Y.\n\n>> disp(mod(-7, 3))\n     2",
    arithmetic.elementwise("mod", "mod", takes_complex=False),
)
declare_binary(
    "R = rem(X, Y)",
    "Remainder with the sign of X.\n\n>> disp(rem(-7, 3))\n    -1",
    arithmetic.elementwise("rem", "rem", takes_complex=False),
)
declare_binary("A = atan2(Y, X)", "The angle of a point.\n\n>> disp(atan2(1, -1))\n    2.3562", _of_two_floats("atan2"))
declare_binary("H = hypot(X, Y)", "The length of a vector.\n\n>> disp(hypot(3, 4))\n     5", _of_two_floats("hypot"))


@builtin("X = real(Z)", takes="any")
def real(value: Value) -> Value:
    """Real part.

    >> disp(real(3 + 4i))
         3
    """
    if type(value) is complex:
        return value.real
    item = arithmetic.numeric(value, "real")
    return apply("real", item) if type_of(item).kind == "c" else item


@builtin("Y = imag(Z)", takes="any")
def imag(value: Value) -> Value:
    """Imaginary part.

    >> disp(imag(3 + 4i))
         4
    """
    if type(value) is complex:
        return value.imag
    item = arithmetic.numeric(value, "imag")
    if type_of(item).kind == "c":
        return apply("imag", item)
    return expressions.full(shape_of(value), np.zeros((1, 1), type_of(item)))


@builtin("W = conj(Z)", takes="any")
def conj(value: Value) -> Value:
    """Complex conjugate.

    >> disp(imag(conj(3 + 4i)))
        -4
    """
    if type(value) is complex and value.imag:
        return value.conjugate()
    return shapes.conjugate(normal(arithmetic.numeric(value, "conj")))


@builtin("A = angle(Z)", takes="sized")
def angle(value: Value) -> Value:
    """Phase, in radians.

    >> disp(angle(-1))
        3.1416
    """
    if type(value) is complex:
        return declared("atan2").value(value.imag, value.real)
    expressions.prepare_for_reuse(value)
    return apply("atan2", floating_operand(imag(value), "angle"), floating_operand(real(value), "angle"))


@builtin("Z = complex(X, Y)", takes="sized", narrows=False)
def complex_(first: Value, second: Value = None) -> Value:
    """A complex array from its parts. It stays complex even where Y is zero.

    >> disp(isreal(complex(1, 0)))
       0
    """
    if second is None:
        first, second = real(first), imag(first)
    x, y = real_operand(first, "complex"), real_operand(second, "complex")
    dtype = arithmetic_type(type_of(x), type_of(y), "complex")
    if dtype.kind != "f":
        raise unsupported(f"A complex {CLASS_NAMES[dtype]}")
    result = apply("complex", cast(x, dtype), cast(y, dtype))
    return kept_complex(result) if type(result) is Array else held(result)


@builtin("R = deg2rad(D)", takes="any")
def deg2rad(degrees: Value) -> Value:
    """Degrees to radians.

    >> disp(deg2rad(180))
        3.1416
    """
    return times(math.pi / 180, floating(degrees, "deg2rad"))


@builtin("D = rad2deg(R)", takes="any")
def rad2deg(radians: Value) -> Value:
    """Radians to degrees.

    >> disp(rad2deg(pi))
       180
    """
    return times(180 / math.pi, floating(radians, "rad2deg"))
