"""Circular functions and their inverses, without branches but for huge arguments."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.backends.coefficients import TWO_OVER_PI
from workbench.backends.formats import format_of, horner, polynomial, through_double
from workbench.backends.pairs import Pair, exact_product, exact_sum, ordered_sum, select_pair
from workbench.backends.primitives import F32, F64, I64, U64, Term, copysign, fma, is_nan, lookup, rarely, select

# Up to here three words of pi/2 reduce an argument to full precision.
_MODERATE = {F64: 2.0**36, F32: 2.0**16}

_Quadrants = Callable[[Term, Pair], Term]
"""A function of the angle `quadrant * pi/2 + rest`."""


def _reduce_moderate(size: Term) -> tuple[Term, Pair]:
    layout = format_of(size)
    shifted = fma(size, 2 / math.pi, layout.shifter)
    count, (first, second, third) = shifted - layout.shifter, layout.constants["half_pi"]
    middle = exact_product(count, -second)
    rest = ordered_sum(fma(count, -first, size), middle.high)
    return shifted.bits_as(layout.integer), Pair(rest.high, fma(count, -third, rest.low + middle.low))


def _reduce_huge(size: Term) -> tuple[Term, Pair]:
    """Multiply the integer mantissa by just those bits of 2/pi that decide the product modulo 4."""
    layout = format_of(size)
    bits = size.bits_as(layout.integer).to(U64)
    mantissa = (bits & (2**layout.fraction_bits - 1)) | 2**layout.fraction_bits
    position = (bits >> layout.fraction_bits) + 62 - (layout.bias + layout.fraction_bits)
    shift = position & 63
    words = [lookup(TWO_OVER_PI, (position >> 6) + k) for k in range(4)]
    window = [(words[k] << shift) | ((words[k + 1] >> 1) >> (63 - shift)) for k in range(3)]
    middle_product = mantissa * window[1]
    middle = middle_product + mantissa.high_product(window[2])
    top = mantissa * window[0] + mantissa.high_product(window[1]) + (middle < middle_product).to(U64)
    high, low = (top << 2) | (middle >> 62), middle << 2
    # The signed fraction, cut into pieces that each convert exactly.
    if size.dtype == F64:
        pieces = [(high.to(I64) >> 22, 42), ((high & 2**22 - 1) << 21 | low >> 43, 85), (low & 2**43 - 1, 128)]
    else:
        pieces = [(high.to(I64) >> 42, 22), (high >> 21 & 2**21 - 1, 43), (high & 2**21 - 1, 64)]
    first, second, third = (piece.to(I64).to(size.dtype) * 2.0**-scale for piece, scale in pieces)
    rest = (exact_sum(first, second) + Pair(third)) * Pair.of(layout.constants["half_pi"], size)
    return ((top + 2**61) >> 62).to(layout.integer), rest


class _Series(NamedTuple):
    """`lead + (square * factor * polynomial(square) + correction)`, of the square of a reduced angle."""

    lead: Term
    factor: Term
    correction: Term
    coefficients: Sequence[Term]

    def summed(self, square: Term) -> Pair:
        return Pair(self.lead, fma(square * self.factor, horner(self.coefficients, square), self.correction))


def _sine_and_cosine(rest: Pair) -> tuple[Term, _Series, _Series]:
    """After the square."""
    r, low = rest.high, rest.low
    square, less_half = r * r, -0.5 * r
    lead = fma(less_half, r, 1)
    sine, cosine = ([r.like(one) for one in format_of(r).constants[name]] for name in ("sin", "cos"))
    correction = fma(-r, low, fma(less_half, r, 1 - lead))
    return square, _Series(r, r, low * lead, sine), _Series(lead, square, correction, cosine)


def _flip_sign(value: Term, sign_in_top_bit: Term) -> Term:
    top_bit = -(2 ** (8 * value.dtype.itemsize - 1))
    flipped: Term = value.bits_as(sign_in_top_bit.dtype) ^ (sign_in_top_bit & top_bit)
    return flipped.bits_as(value.dtype)


def _sine_in_quadrant(quadrant: Term, rest: Pair) -> Term:
    """Choosing the terms first leaves one polynomial to evaluate, and other units than the multipliers can choose."""
    (square, sine, cosine), is_even = _sine_and_cosine(rest), (quadrant & 1).equals(0)
    lead, factor, correction = (select(is_even, *pair) for pair in zip(sine[:3], cosine[:3], strict=True))
    coefficients = [select(is_even, *pair) for pair in zip(sine.coefficients, cosine.coefficients, strict=True)]
    value = _Series(lead, factor, correction, coefficients).summed(square).rounded()
    return _flip_sign(value, quadrant << (8 * quadrant.dtype.itemsize - 2))


def _cosine_in_quadrant(quadrant: Term, rest: Pair) -> Term:
    return _sine_in_quadrant(quadrant + 1, rest)


def _tangent_in_quadrant(quadrant: Term, rest: Pair) -> Term:
    square, *series = _sine_and_cosine(rest)
    sine, cosine = (ordered_sum(pair.high, pair.low) for pair in (one.summed(square) for one in series))
    is_even = (quadrant & 1).equals(0)
    return (select_pair(is_even, sine, -cosine) / select_pair(is_even, cosine, sine)).rounded()


def _periodic(in_quadrant: _Quadrants, is_odd: bool) -> Callable[[Term], Term]:
    def of_huge(size: Term) -> Term:
        return in_quadrant(*_reduce_huge(size))

    def function(x: Term) -> Term:
        size = abs(x)
        is_huge = (size > _MODERATE[x.dtype]) & (size < math.inf)
        value = rarely(is_huge, of_huge, (size,), in_quadrant(*_reduce_moderate(size)))
        return _flip_sign(value, x.bits_as(format_of(x).integer)) if is_odd else value

    return function


sin = _periodic(_sine_in_quadrant, is_odd=True)
cos = _periodic(_cosine_in_quadrant, is_odd=False)
tan = _periodic(_tangent_in_quadrant, is_odd=True)


def _angle(rise: Pair, run: Pair, is_leftward: Term | None = None) -> Term:
    """The angle of a point with finite coordinates that are not negative, or of its mirror image."""
    half_pi = Pair.of(format_of(rise.high).constants["half_pi"], rise.high)
    is_steep = rise.high > run.high
    lesser, greater = select_pair(is_steep, run, rise), select_pair(is_steep, rise, run)
    # Past pi/8, measure from the diagonal.
    is_diagonal = lesser.high > math.tan(math.pi / 8) * greater.high
    t = select_pair(is_diagonal, lesser - greater, lesser) / select_pair(is_diagonal, lesser + greater, greater)
    square = t.high * t.high
    angle = ordered_sum(t.high, fma(square * t.high, polynomial("atan", square), t.low))
    angle = select_pair(is_diagonal, half_pi.scaled(0.5) + angle, angle)
    angle = select_pair(is_steep, half_pi - angle, angle)
    if is_leftward is not None:
        angle = select_pair(is_leftward, half_pi.scaled(2) - angle, angle)
    return angle.rounded()


@through_double
def atan2(y: Term, x: Term) -> Term:
    rise, run = abs(y), abs(x)
    larger = select(rise > run, rise, run)
    scale = select(larger > 2.0**1020, 0.125, select(larger < 2.0**-800, 2.0**200, x.like(1)))
    rise, run = (select(larger.equals(math.inf), v.equals(math.inf).to(x.dtype), v * scale) for v in (rise, run))
    angle = _angle(Pair(rise), Pair(select(larger.equals(0), 1, run)), copysign(1, x) < 0)
    return select(is_nan(x) | is_nan(y), math.nan, copysign(angle, y))


def atan(x: Term) -> Term:
    return atan2(x, x.like(1))


def _other_leg(x: Term) -> Pair:
    return (exact_sum(-x, 1) * exact_sum(x, 1)).sqrt()


@through_double
def asin(x: Term) -> Term:
    return copysign(_angle(Pair(abs(x)), _other_leg(x)), x)


@through_double
def acos(x: Term) -> Term:
    return _angle(_other_leg(x), Pair(abs(x)), x < 0)
