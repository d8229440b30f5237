"""Gamma, beta, error and elliptic functions, and their relatives. SciPy computes them, in double."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.special

from workbench.lang import arithmetic
from workbench.lang.conversion import array_operand, complex_type
from workbench.lang.errors import MatlabError, unsupported
from workbench.lang.values import C128, Value, settled
from workbench.library import arguments
from workbench.library.math import host
from workbench.library.math.composing import floating, real_floating
from workbench.library.math.host import Numbers
from workbench.library.registry import builtin, declare, name_in
from workbench.vp.array import NDArray, check_fits
from workbench.vp.forms import F64

_TIME_PER_ELEMENT = 30


def mapped(
    name: str, compute: Callable[..., Numbers], *values: Value, is_complex: bool = False, outputs: int = 1
) -> Value:
    """A function of each element of floating-point values, which are broadcast together."""
    if not is_complex and all(type(value) is float for value in values):
        made = compute(*values)
        return tuple(map(float, made[:outputs])) if type(made) is tuple else float(made)
    items = [array_operand(value, name) for value in values]
    shape, dtype = host.common_shape(items), host.float_type(*items)

    def widened(*arrays: NDArray) -> Any:
        return compute(*(host.padded(one, len(shape)).astype(np.result_type(one, F64), copy=False) for one in arrays))

    described = [(shape, complex_type(dtype) if is_complex else dtype)] * outputs
    time = _TIME_PER_ELEMENT * math.prod(shape)
    return tuple(host.segment(name, widened, items, described, time, is_elementwise=True))


def _within(value: Value, user: str, what: str, highest: float = math.inf) -> Value:
    """Real numbers from 0 to `highest`."""
    value = real_floating(value, user)
    if arithmetic.leaves_range(value, 0.0, highest):
        bounds = "not to be negative" if highest == math.inf else f"to be between 0 and {highest:g}"
        raise MatlabError(f"MATLAB:{user}:outOfRange", f"{user} needs {what} {bounds}.")
    return value


def declare_real(signature: str, text: str, compute: Callable[[Numbers], Numbers]) -> None:
    name = name_in(signature)

    def function(value: Value) -> Value:
        return float(compute(value)) if type(value) is float else mapped(name, compute, real_floating(value, name))

    declare(signature, text, function, takes="sized")


def _gamma(x: Numbers) -> Numbers:
    y = scipy.special.gamma(x)
    if type(x) is float:
        return math.inf if x < 0 and y != y else y
    return np.where((x < 0) & np.isnan(y), math.inf, y)


declare_real("Y = gamma(X)", "The gamma function; gamma(N + 1) is N factorial.\n\n>> disp(gamma(5))\n    24", _gamma)
declare_real("Y = erf(X)", "The error function.\n\n>> disp(erf(1))\n    0.8427", scipy.special.erf)
declare_real("Y = erfc(X)", "1 - erf(X), accurate for large X.\n\n>> disp(erfc(10))\n   2.0885e-45", scipy.special.erfc)
declare_real("Y = erfcx(X)", "exp(X^2) * erfc(X).\n\n>> disp(erfcx(10))\n    0.0561", scipy.special.erfcx)
declare_real("X = erfinv(Y)", "The inverse of erf.\n\n>> disp(erfinv(0.5))\n    0.4769", scipy.special.erfinv)
declare_real("X = erfcinv(Y)", "The inverse of erfc.\n\n>> disp(erfcinv(0.1))\n    1.1631", scipy.special.erfcinv)


@builtin("Y = gammaln(X)", takes="sized")
def gammaln(value: Value) -> Value:
    """log(gamma(X)), without overflow.

    >> disp(gammaln(100))
      359.1342
    """
    return mapped("gammaln", scipy.special.gammaln, _within(value, "gammaln", "X"))


@builtin("Y = psi(K, X)", takes="sized")
def psi(first: Value, second: Value = None) -> Value:
    """The digamma function psi(X), or its K-th derivative.

    >> disp(psi(1))
       -0.5772
    """
    if second is None:
        return mapped("psi", scipy.special.psi, _within(first, "psi", "X"))
    arguments.wholes(first, "psi", "orders that are whole and not negative", 0)
    compute = host.silently(lambda k, x: scipy.special.polygamma(k, x))
    return mapped("psi", compute, host.result(host.floats(first, "psi")), _within(second, "psi", "X"))


_GAMMA_TAILS: dict[str, Callable[[Numbers, Numbers], Numbers]] = {
    "lower": lambda x, a: np.where((a == 0) & (x >= 0), 1.0, np.minimum(scipy.special.gammainc(a, x), 1.0)),
    "upper": lambda x, a: np.where((a == 0) & (x >= 0), 0.0, scipy.special.gammaincc(a, x)),
    "scaledlower": lambda x, a: scipy.special.hyp1f1(1.0, a + 1, x),
    "scaledupper": lambda x, a: np.where(a == 0, 0.0, np.maximum(a, 1e-300) * scipy.special.hyperu(1.0, a + 1, x)),
}


@builtin("P = gammainc(X, A, TAIL)", takes="sized")
def gammainc(x: Value, a: Value, tail: Value = "lower") -> Value:
    """The regularised incomplete gamma function. TAIL is 'lower', 'upper', 'scaledlower' or 'scaledupper'.

    >> disp(gammainc(1, 2))
        0.2642
    """
    compute, x = _GAMMA_TAILS[arguments.choice(tail, "gammainc", _GAMMA_TAILS)], real_floating(x, "gammainc")
    if arithmetic.leaves_range(x, 0.0):
        raise unsupported("gammainc of a negative X")
    return mapped("gammainc", compute, x, _within(a, "gammainc", "A"))


def _is_upper(tail: Value, user: str) -> bool:
    return arguments.choice(tail, user, ("lower", "upper")) == "upper"


@builtin("X = gammaincinv(P, A, TAIL)", takes="sized")
def gammaincinv(p: Value, a: Value, tail: Value = "lower") -> Value:
    """The inverse of gammainc, for its 'lower' or 'upper' tail.

    >> disp(gammaincinv(0.5, 1))
        0.6931
    """
    user = "gammaincinv"
    inverse = scipy.special.gammainccinv if _is_upper(tail, user) else scipy.special.gammaincinv
    return mapped(
        user, lambda a, p: np.where(a == 0, 0.0 * p, inverse(a, p)), _within(a, user, "A"), _within(p, user, "P", 1.0)
    )


@builtin("B = beta(Z, W)", takes="sized")
def beta(z: Value, w: Value) -> Value:
    """gamma(Z) * gamma(W) / gamma(Z + W).

    >> disp(beta(2, 3))
        0.0833
    """
    return mapped("beta", scipy.special.beta, _within(z, "beta", "Z"), _within(w, "beta", "W"))


@builtin("L = betaln(Z, W)", takes="sized")
def betaln(z: Value, w: Value) -> Value:
    """log(beta(Z, W)), without underflow.

    >> disp(betaln(2, 3))
       -2.4849
    """
    return mapped("betaln", scipy.special.betaln, _within(z, "betaln", "Z"), _within(w, "betaln", "W"))


@builtin("P = betainc(X, Z, W, TAIL)", takes="sized")
def betainc(x: Value, z: Value, w: Value, tail: Value = "lower") -> Value:
    """The regularised incomplete beta function, for its 'lower' or 'upper' tail.

    >> disp(betainc(0.5, 2, 3))
        0.6875
    """
    user = "betainc"
    compute = scipy.special.betaincc if _is_upper(tail, user) else scipy.special.betainc
    return mapped(user, compute, _within(z, user, "Z"), _within(w, user, "W"), _within(x, user, "X", 1.0))


@builtin("X = betaincinv(P, Z, W, TAIL)", takes="sized")
def betaincinv(p: Value, z: Value, w: Value, tail: Value = "lower") -> Value:
    """The inverse of betainc.

    >> disp(betaincinv(0.6875, 2, 3))
        0.5000
    """
    user = "betaincinv"
    compute = scipy.special.betainccinv if _is_upper(tail, user) else scipy.special.betaincinv
    return mapped(user, compute, _within(z, user, "Z"), _within(w, user, "W"), _within(p, user, "P", 1.0))


def needs_complex(value: Value) -> bool:
    """Whether a settled floating-point value leaves the real half line from 0 up."""
    return (type(value) is not float and host.float_type(value).kind == "c") or arithmetic.leaves_range(value, 0.0)


def continued(compute: Callable[..., Numbers]) -> Callable[..., Numbers]:
    """A function whose last argument may be anywhere in the complex plane. It stays exactly real from 0 up."""

    def everywhere(*arrays: NDArray) -> Numbers:
        *others, z = arrays
        return np.where((z.imag == 0) & ~(z.real < 0), compute(*others, z.real), compute(*others, z.astype(C128)))

    return everywhere


@builtin("Y = expint(X)", takes="sized")
def expint(value: Value) -> Value:
    """The exponential integral E1, which is complex for negative X.

    >> disp(expint(1))
        0.2194
    """
    x = floating(settled(value), "expint")
    if needs_complex(x):
        return mapped("expint", continued(scipy.special.exp1), x, is_complex=True)
    return mapped("expint", scipy.special.exp1, x)


def _check_tolerance(tolerance: Value, user: str) -> None:
    """The results have full precision, which meets any tolerance."""
    if not 0 <= arguments.number(tolerance, user, "a tolerance") < math.inf:
        raise arguments.invalid(user, "a finite tolerance that is not negative", tolerance)


@builtin("[K, E] = ellipke(M, TOLERANCE)", takes="sized")
def ellipke(parameter: Value, tolerance: Value = 0.0) -> Value:
    """The complete elliptic integrals of the first and second kind, for M from 0 to 1.

    >> [K, E] = ellipke(0.5); disp([K E])
        1.8541    1.3506
    """
    _check_tolerance(tolerance, "ellipke")
    m = _within(parameter, "ellipke", "M", 1.0)
    return mapped("ellipke", lambda m: (scipy.special.ellipk(m), scipy.special.ellipe(m)), m, outputs=2)


@builtin("[SN, CN, DN] = ellipj(U, M, TOLERANCE)", takes="sized")
def ellipj(u: Value, parameter: Value, tolerance: Value = 0.0) -> Value:
    """Jacobi's elliptic functions, for M from 0 to 1.

    >> [sn, cn, dn] = ellipj(0.5, 0.25); disp([sn cn dn])
        0.4751    0.8799    0.9714
    """
    _check_tolerance(tolerance, "ellipj")
    m = _within(parameter, "ellipj", "M", 1.0)
    return mapped("ellipj", scipy.special.ellipj, real_floating(u, "ellipj"), m, outputs=3)


@builtin("P = legendre(N, X, NORMALIZATION)")
def legendre(degree: Value, value: Value, normalization: Value = "unnorm") -> Value:
    """The associated Legendre functions of degree N, with a row for each order from 0 to N.

    NORMALIZATION is 'unnorm', 'sch' (Schmidt's) or 'norm'.

    >> disp(legendre(2, 0)')
       -0.5000         0    3.0000
    """
    n, x = arguments.whole(degree, "legendre", "a whole degree that is not negative", 0), host.reals(value, "legendre")
    kind = arguments.choice(normalization, "legendre", ("unnorm", "sch", "norm"))
    if (np.abs(x) > 1).any():
        raise MatlabError("MATLAB:legendre:InvalidX", "legendre needs X to be between -1 and 1.")
    check_fits((n + 1) * x.size, F64)
    points, orders = x.ravel("F").astype(F64), np.arange(n + 1.0)[:, None]
    if kind == "unnorm":
        table = scipy.special.lpmv(orders, n, points) + 0.0
    else:
        table = _seminormalised(n, points) * np.sqrt(n + 0.5 if kind == "norm" else 1.0 + (orders > 0))
    return host.result(table if host.is_vector(x.shape) else table.reshape((n + 1, *x.shape), order="F"), value)


def _seminormalised(n: int, x: NDArray) -> NDArray:
    """sqrt((n - m)! / (n + m)!) times the function of each order m, by a recurrence in which nothing overflows."""
    before, current = np.zeros((2, n + 1, x.size))
    current[0], sine = 1.0, np.sqrt((1 - x) * (1 + x))
    for k in range(1, n + 1):
        squares = np.arange(k)[:, None] ** 2
        scaled = (2 * k - 1) * x * current[:k] - np.sqrt((k - 1) ** 2 - squares) * before[:k]
        before[:k] = scaled / np.sqrt(k * k - squares)
        before[k] = math.sqrt(1 - 0.5 / k) * sine * current[k - 1]
        before, current = current, before
    return np.asarray(current)
