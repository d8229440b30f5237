"""What the elementary functions need to know of each floating-point format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.backends import coefficients
from workbench.backends.primitives import F32, F64, I32, I64, DType, Term, fma


class Format(NamedTuple):
    integer: DType  # of the same width
    fraction_bits: int
    bias: int
    constants: dict[str, tuple[float, ...]]

    @property
    def shifter(self) -> float:
        """Adding this rounds a small number to an integer, which then stands in the low bits."""
        return 1.5 * 2.0**self.fraction_bits


_FORMATS = {F64: Format(I64, 52, 1023, coefficients.DOUBLE), F32: Format(I32, 23, 127, coefficients.SINGLE)}


def format_of(x: Term) -> Format:
    return _FORMATS[x.dtype]


def polynomial(name: str, x: Term) -> Term:
    return horner(format_of(x).constants[name], x)


def horner(coefficients: Sequence[Term | float], x: Term) -> Term:
    highest, *rest = coefficients
    total = x.like(highest)
    for coefficient in rest:
        total = fma(total, x, coefficient)
    return total


def through_double(function: Callable[..., Term]) -> Callable[..., Term]:
    """For the less common functions, which are written for double alone."""
    return lambda *arguments: function(*(x.to(F64) for x in arguments)).to(arguments[0].dtype)


# Added to this, a whole number below it is a double's low bits. AVX2 cannot convert vectors of 64-bit integers.
_WHOLE = 2**52
_WHOLE_BITS = 0x433 << 52


def as_double(whole: Term) -> Term:
    """Of a 64-bit integer from 0 up to 2**52."""
    return (whole | _WHOLE_BITS).bits_as(F64) - _WHOLE


def as_whole(x: Term) -> Term:
    """Of a whole double from 0 up to 2**52."""
    return (x + _WHOLE).bits_as(I64) - _WHOLE_BITS
