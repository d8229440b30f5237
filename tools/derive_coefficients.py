"""Derive the constants of the elementary functions: python tools/derive_coefficients.py > FILE.

FILE is workbench/backends/coefficients.py. Each polynomial is the Chebyshev fit of lowest degree
whose error is below the bound given with it, in units of the format's rounding error.
"""

import mpmath as mp

mp.mp.prec = 1500
PRECISION = {"DOUBLE": 53, "SINGLE": 24}
# The reduced arguments overshoot their ideal intervals a little, through rounding.
EXP_RANGE = [-mp.log(2) / 2 * 1.001, mp.log(2) / 2 * 1.002]
TRIG_RANGE = [0, (mp.pi / 4 * 1.01) ** 2]
# The sine multiplies its polynomial's error by the square, so that may grow near 0.
SINE_RANGE = [TRIG_RANGE[1] / 10, TRIG_RANGE[1]]
WIDE_TRIG_RANGE = [0, (mp.pi / 2 * 1.005) ** 2]
LOG_RANGE = [0, (3 - 2 * mp.sqrt(2)) ** 2 * 1.001]
ATAN_RANGE = [0, mp.tan(mp.pi / 8) ** 2 * 1.001]


def of_square(function):
    return lambda z: function(mp.sqrt(z))


POLYNOMIALS = {
    "exp": (lambda r: (mp.expm1(r) - r) / r**2, EXP_RANGE, 0.15),
    "precise_exp": (lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3, EXP_RANGE, 0.1),
    # These two take turns in one evaluation, so their bounds must give them equal degrees.
    "sin": (of_square(lambda r: (mp.sin(r) - r) / r**3), SINE_RANGE, 0.15),
    "cos": (of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4), TRIG_RANGE, 0.02),
    "wide_sin": (of_square(lambda r: (mp.sin(r) - r + r**3 / 6) / r**5), WIDE_TRIG_RANGE, 0.01),
    "log": (of_square(lambda s: (2 * mp.atanh(s) - 2 * s) / s**3), LOG_RANGE, 3),
    "precise_log": (of_square(lambda s: (2 * mp.atanh(s) - 2 * s - 2 * s**3 / 3) / s**5), LOG_RANGE, 0.2),
    "atan": (of_square(lambda t: (mp.atan(t) - t) / t**3), ATAN_RANGE, 0.5),
}


def rounded(value, bits):
    with mp.workprec(bits):
        return +value


def words(value, widths):
    """`value` as a sum of numbers with these many significant bits."""
    parts = []
    for bits in widths:
        parts.append(rounded(value - mp.fsum(parts), bits))
    return parts


def fit(function, interval, bound):
    with mp.workprec(300):
        for count in range(2, 30):
            coefficients, error = mp.chebyfit(function, interval, count, error=True, asc=False)
            if error < bound:
                return coefficients
    raise ArithmeticError("no polynomial is good enough")


def constants(bits):
    for name, (function, interval, bound) in POLYNOMIALS.items():
        yield name, [rounded(c, bits) for c in fit(function, interval, bound * mp.mpf(2) ** -bits)]
    yield "half_pi", words(mp.pi / 2, [bits] * 3)
    # The first word leaves room for an exact product with any exponent.
    yield "ln2", words(mp.log(2), [bits - 12, bits])
    yield "log2_e", words(1 / mp.log(2), [bits] * 2)
    yield "log10_e", words(1 / mp.log(10), [bits] * 2)
    yield "two_thirds", words(mp.mpf(2) / 3, [bits] * 2)


def main():
    print('"""Written by tools/derive_coefficients.py. Polynomials run from the highest power down."""')
    for name, bits in PRECISION.items():
        print(f"\n{name}: dict[str, tuple[float, ...]] = {{")
        for key, values in constants(bits):
            print(f'    "{key}": (', *(f"        {float(value)!r}," for value in values), "    ),", sep="\n")
        print("}")
    print("\n# The bits of 2/pi, behind one word of zeros.\nTWO_OVER_PI = (")
    for word in range(20):
        print(f"    0x{int(mp.floor(2 / mp.pi * 2 ** (64 * word))) % 2**64:016X},")
    print(")")


if __name__ == "__main__":
    main()
