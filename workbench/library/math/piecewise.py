"""Piecewise polynomials, and the cubics that pass through samples."""

from __future__ import annotations

import math

import numpy as np

from workbench.lang.conversion import array_operand, real_operand
from workbench.lang.errors import MatlabError
from workbench.lang.values import Value, as_text, numel, shape_of
from workbench.library import arguments
from workbench.library.math import grids, host, slopes
from workbench.library.math.host import Numbers
from workbench.library.registry import builtin, declare, name_in
from workbench.vp.array import NDArray, Shape
from workbench.vp.forms import F64

_PARTS = ("breaks", "coefs", "pieces", "order", "dim")


def _as_struct(breaks: NDArray, coefficients: NDArray, dimensions: Shape, *like: Value) -> Value:
    return {
        "form": "pp",
        "breaks": host.result(breaks, *like),
        "coefs": host.result(coefficients, *like),
        "pieces": len(breaks) - 1.0,
        "order": float(coefficients.shape[1]),
        "dim": host.result(np.array(dimensions, F64)),
    }


@builtin("PP = mkpp(BREAKS, COEFS, D)")
def mkpp(breaks: Value, coefficients: Value, dimensions: Value = 1.0) -> Value:
    """A piecewise polynomial. Each row of COEFS is a piece, in powers of the distance from its first break.

    D is the size of each value, for a function with several components.

    >> pp = mkpp([0 1 2], [1 0; -1 1]); disp(pp.pieces)
         2
    """
    knots, table = host.reals(breaks, "mkpp").ravel("F"), host.floats(coefficients, "mkpp")
    sizes = tuple(arguments.wholes(dimensions, "mkpp", "positive sizes", 1))
    rows = (len(knots) - 1) * math.prod(sizes)
    if rows < 1 or not table.size or table.size % rows:
        message = f"mkpp cannot share {table.size} coefficients among {max(rows, 0)} polynomials."
        raise MatlabError("MATLAB:mkpp:PPNumberMismatchCoeffs", message)
    return _as_struct(knots, table.reshape((rows, -1), order="F"), sizes)


def _parts(pp: Value, user: str) -> tuple[Value, ...]:
    if type(pp) is not dict or as_text(pp.get("form")) != "pp" or not all(part in pp for part in _PARTS):
        raise arguments.invalid(user, "a piecewise polynomial, as from mkpp or spline", pp)
    return tuple(pp[part] for part in _PARTS)


@builtin("[BREAKS, COEFS, PIECES, ORDER, D] = unmkpp(PP)")
def unmkpp(pp: Value) -> Value:
    """The parts of a piecewise polynomial.

    >> disp(unmkpp(spline(0:3, [0 1 8 27])))
         0     1     2     3
    """
    return _parts(pp, "unmkpp")


@builtin("V = ppval(PP, XQ)", takes="sized")
def ppval(pp: Value, query: Value) -> Value:
    """The values of a piecewise polynomial. Its first and last pieces go on beyond the breaks.

    >> disp(ppval(mkpp([0 2 4], [1 0; -1 2]), 1:3))
         1     2     1
    """
    if type(query) is dict and type(pp) is not dict:
        pp, query = query, pp
    breaks, coefficients, _, _, dimensions = _parts(pp, "ppval")
    knots, table = host.reals(breaks, "ppval").ravel("F"), host.floats(coefficients, "ppval")
    sizes = arguments.wholes(dimensions, "ppval", "positive sizes", 1)
    item = array_operand(real_operand(query, "ppval"), "ppval")
    count = math.prod(sizes)
    if table.ndim > 2 or not table.size or len(table) != count * (len(knots) - 1):
        raise arguments.invalid("ppval", f"coefs with {count * (len(knots) - 1)} rows", coefficients)
    shape = item.shape if count == 1 else (*sizes, *((item.size,) if host.is_vector(item.shape) else item.shape))

    def compute(source: NDArray) -> Numbers:
        x = source.ravel("F")
        pieces = grids.cells(knots, x)
        offsets, by_power = (x - knots.take(pieces))[:, None], table.T.reshape(table.shape[1], -1, count)
        total = by_power[0].take(pieces, 0)
        if len(by_power) == 1:  # no product below would pass NaN on
            total = np.where(np.isnan(offsets), np.nan, total)
        for following in by_power[1:]:
            total = total * offsets + following.take(pieces, 0)
        return total.T

    outputs = [(shape, host.float_type(knots, table, item))]
    return host.segment("ppval", compute, [item], outputs, 40 * item.size, is_elementwise=count == 1)[0]


def without_gaps(x: NDArray, y: NDArray, user: str) -> tuple[NDArray, NDArray]:
    """Leave out the samples that have NaN, which a cubic would spread."""
    if len(x) == len(y) and (has_nan := np.isnan(x) | np.isnan(y).any(tuple(range(1, y.ndim)))).any():
        host.warn("MATLAB:chckxy:IgnoreNaN", f"{user} leaves out the samples that are NaN.")
        return x[~has_nan], y[~has_nan]
    return x, y


@host.silently
def through(method: str, x: NDArray, y: NDArray, user: str, ends: NDArray | None = None) -> Value:
    """The piecewise polynomial through samples that run down the first dimension of `y`."""
    like, sizes = (x, y), y.shape[1:] or (1,)
    x, y = grids.in_order(*without_gaps(x, y, user), 0, user)
    y = y.reshape((len(x), math.prod(sizes)), order="F").astype(np.result_type(y, F64))
    h, delta = slopes.secants(x, y)
    if method == "linear" or (method == "spline" and ends is None and len(x) == 2):
        powers = [delta, y[:-1]]
    else:
        if ends is None:
            d = slopes.slopes(method, x, y)
        else:
            d = slopes.of_spline(h, delta, ends.reshape((2, -1), order="F"))
        powers = [(d[:-1] + d[1:] - 2 * delta) / h**2, (3 * delta - 2 * d[:-1] - d[1:]) / h, d[:-1], y[:-1]]
        if method == "spline" and ends is None and len(x) == 3:
            x, powers = x[::2], [one[:1] for one in powers[1:]]
    return _as_struct(x, np.column_stack([one.ravel() for one in powers]), sizes, *like)


def declare_cubic(signature: str, text: str) -> None:
    name = name_in(signature)

    def function(points: Value, samples: Value, query: Value = None) -> Value:
        x, y, ends = host.vector(host.reals(points, name), name), host.floats(samples, name), None
        y = y.ravel() if host.is_vector(shape_of(samples)) else np.moveaxis(y, -1, 0)
        if name == "spline" and len(y) == numel(points) + 2:
            y, ends = y[1:-1], y[[0, -1]]
        pp = through(name, x, y, name, ends)
        return pp if query is None else ppval(pp, query)

    declare(signature, text, function, takes="sized")


declare_cubic(
    "V = spline(X, Y, XQ)",
    """The cubic spline through samples along the last dimension of Y; without XQ, its piecewise polynomial.

Where Y has two more samples than X, its first and last are the slopes at the ends.

>> disp(spline(0:3, [0 1 8 27], 1.5))
    3.3750""",
)
declare_cubic(
    "V = pchip(X, Y, XQ)",
    "A piecewise cubic that never overshoots, in the forms of spline.\n\n>> disp(pchip(0:3, [0 0 1 1], 0.5))\n     0",
)
declare_cubic(
    "V = makima(X, Y, XQ)",
    "The modified Akima cubic, in the forms of spline.\n\n>> disp(makima(0:3, [0 0 1 1], 1.5))\n    0.5000",
)
