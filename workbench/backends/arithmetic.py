"""Rounding, remainders, conversions, and the arithmetic of saturating integers and of complex numbers."""

from __future__ import annotations

import math

import numpy as np

from workbench.backends import exponential, trigonometric
from workbench.backends.formats import as_double, as_whole
from workbench.backends.primitives import (
    BOOL,
    I64,
    U64,
    Complex,
    DType,
    Term,
    Value,
    copysign,
    fetch,
    floor,
    fma,
    is_nan,
    part_type,
    rarely,
    rint,
    select,
    trunc,
    unsigned,
)


def round_half_away(x: Term) -> Term:
    # Adding 0.5 itself would round 0.49999999999999994 up.
    return trunc(x + copysign(float(np.nextafter(x.dtype.type(0.5), x.dtype.type(0))), x))


def _exact_remainder(x: Term, y: Term) -> Term:
    return x % y


def _remainder_size(x: Term, y: Term) -> Term:
    """|x| modulo |y|, exactly; but 0 where y has a fraction and the quotient is whole to within rounding."""
    x, y = abs(x), abs(y)
    epsilon = float(np.finfo(x.dtype).eps)
    quotient = x / y
    rest = fma(-floor(quotient), y, x)
    # The division may have rounded up to the next whole number.
    rest = select(rest < 0, fma(1 - floor(quotient), y, x), rest)
    rest = rarely(((quotient >= 1 / epsilon) & (y > 0)) | y.equals(math.inf), _exact_remainder, (x, y), rest)
    nearest = rint(quotient)
    return select(floor(y).differs(y) & (abs(quotient - nearest) < epsilon * nearest), 0, rest)


def float_rem(x: Term, y: Term) -> Term:
    return copysign(_remainder_size(x, y), x)


def float_mod(x: Term, y: Term) -> Term:
    size = _remainder_size(x, y)
    wrapped = select((x < 0) ^ (y < 0), abs(y) - size, size)
    return select(y.equals(0), x, select(size.equals(0), 0, copysign(wrapped, y)))


def _limits(x: Term) -> tuple[int, int]:
    return int(np.iinfo(x.dtype).min), int(np.iinfo(x.dtype).max)


def _magnitude(x: Term) -> Term:
    return x if x.dtype.kind == "u" else select(x < 0, -x, x).to(unsigned(x.dtype))


def _with_sign(magnitude: Term, a: Term, b: Term) -> Term:
    """`magnitude` with the sign of a times b, saturated to their class."""
    if a.dtype.kind == "u":
        return magnitude
    low, high = _limits(a)
    is_negative = (a < 0) ^ (b < 0)
    value = magnitude.to(a.dtype)
    return select(magnitude > high, select(is_negative, low, a.like(high)), select(is_negative, -value, value))


def integer_times(a: Term, b: Term) -> Term:
    if a.dtype.itemsize < 8:
        wide = np.dtype(f"{a.dtype.kind}{2 * a.dtype.itemsize}")
        return _saturate(a.to(wide) * b.to(wide), a.dtype)
    x, y = _magnitude(a), _magnitude(b)
    return _with_sign(select(x.high_product(y).equals(0), x * y, _limits(x)[1]), a, b)


def integer_divide(a: Term, b: Term) -> Term:
    """Rounds half away from zero. Dividing by zero saturates, and 0 / 0 is 0."""
    x, y = _magnitude(a), _magnitude(b)
    divisor = select(y.equals(0), 1, y)
    quotient = x / divisor
    rest = x - quotient * divisor
    rounded = quotient + (rest >= divisor - rest).to(x.dtype)
    return _with_sign(select(y.equals(0) & x.differs(0), _limits(x)[1], rounded), a, b)


def integer_rem(a: Term, b: Term) -> Term:
    size = (_magnitude(a) % select(b.equals(0), 1, _magnitude(b))).to(a.dtype)
    return select(a < 0, -size, size)


def integer_mod(a: Term, b: Term) -> Term:
    rest = integer_rem(a, b)
    return select(b.equals(0), a, select(rest.differs(0) & ((rest < 0) ^ (b < 0)), rest + b, rest))


def bit_shift(a: Term, count: Term) -> Term:
    """Left for a positive count, else right. Bits that leave are lost."""
    width = 8 * a.dtype.itemsize
    distance = _magnitude(count)
    bounded = select(distance < width, distance, width - 1).to(a.dtype)
    # Only the count is chosen on, and it is mostly the same for all. A signed shift right by too much leaves the sign.
    is_kept = (distance < width) | (count < 0) if a.dtype.kind == "i" else distance < width
    shifted = (a << select(count < 0, 0, bounded)) >> select(count < 0, bounded, 0)
    return shifted & select(is_kept, ~a.like(0), 0)


def _saturate(x: Term, dtype: DType) -> Term:
    (low, high), target = _limits(x), np.iinfo(dtype)
    if high > target.max:
        x = select(x > target.max, target.max, x)
    if low < target.min:
        x = select(x < target.min, target.min, x)
    return x.to(dtype)


def convert(dtype: DType, x: Value) -> Value:
    """To an integer class it rounds and saturates, and NaN becomes 0."""
    if dtype.kind == "c":
        real, imag = x if isinstance(x, Complex) else (x, x.like(0))
        return Complex(real.to(part_type(dtype)), imag.to(part_type(dtype)))
    assert isinstance(x, Term)
    if dtype == BOOL:
        return x.differs(0)
    if dtype.kind == "f" or x.dtype == BOOL:
        return x.to(dtype)
    if x.dtype.kind != "f":
        return _saturate(x, dtype)
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    whole = round_half_away(x)
    too_high = whole >= float(high + 1)
    safe = select(too_high | is_nan(x), 0, select(whole < float(low), float(low), whole))
    return select(too_high, high, safe.to(dtype))


def progression(index: Term, first: Term, step: Term) -> Term:
    assert index.dtype in (I64, U64)
    return first + as_double(index) * step


def gather(dtype: DType, address: Term, position: Term, count: Term) -> Value:
    place, end = (number if number.dtype.kind == "i" else as_whole(number) for number in (position, count))
    if dtype.kind == "c":
        return Complex(*(fetch(part_type(dtype), address, place + place + part, end + end) for part in (0, 1)))
    return fetch(np.dtype("u1"), address, place, end).differs(0) if dtype == BOOL else fetch(dtype, address, place, end)


def as_subscript(x: Term) -> Term:
    """Inf for anything but a whole number from 1 on that a double can count to."""
    return select(floor(x).equals(x) & (x >= 1) & (x < 2.0**53), x, math.inf)


# A complex array whose imaginary parts are all zero stands for a real one, and may be used as either.
# So an element with no imaginary part behaves as a real number here, and that part is never -0.


def make_complex(real: Term, imag: Term) -> Complex:
    return Complex(real, imag + 0.0)


def complex_times(a: Complex, b: Complex) -> Complex:
    a_is_real, b_is_real = a.imag.equals(0), b.imag.equals(0)
    real = a.real * b.real - select(a_is_real | b_is_real, 0, a.imag * b.imag)
    return make_complex(real, select(b_is_real, 0, a.real * b.imag) + select(a_is_real, 0, a.imag * b.real))


def complex_divide(a: Complex, b: Complex) -> Complex:
    """Smith's method: dividing by the larger part of b first avoids needless overflow."""
    is_flat, b_is_real = abs(b.real) >= abs(b.imag), b.imag.equals(0)
    larger, smaller = select(is_flat, b.real, b.imag), select(is_flat, b.imag, b.real)
    ratio = smaller / larger
    real = select(is_flat, a.real + a.imag * ratio, a.real * ratio + a.imag)
    imag = select(is_flat, a.imag - a.real * ratio, a.imag * ratio - a.real)
    divisor = select(b_is_real, b.real, larger + smaller * ratio)
    imag = select(b_is_real & a.imag.equals(0), 0, select(b_is_real, a.imag, imag) / divisor)
    return make_complex(select(b_is_real, a.real, real) / divisor, imag)


def complex_exp(z: Complex) -> Complex:
    size = exponential.exp(z.real)
    imag = select(z.imag.equals(0), 0, size * trigonometric.sin(z.imag))
    return make_complex(size * trigonometric.cos(z.imag), imag)
