"""Polygons and rectangles in the plane."""

from __future__ import annotations

import numpy as np

from workbench.lang.conversion import array_operand, real_operand
from workbench.lang.errors import MatlabError, size_text
from workbench.lang.values import Value, shape_of
from workbench.library import arguments
from workbench.library.math import host
from workbench.library.registry import builtin
from workbench.vp.array import NDArray
from workbench.vp.forms import BOOL, F64

# How many pairs of a point and an edge are tested at once.
_BLOCK = 65536
_ON_EDGE = 3 * np.finfo(F64).eps


def _check_same_size(x: Value, y: Value, user: str) -> None:
    if shape_of(x) != shape_of(y):
        sizes = f"{size_text(shape_of(x))} and {size_text(shape_of(y))}"
        raise MatlabError(f"MATLAB:{user}:XYSizeMismatch", f"{user} needs X and Y of one size, but got {sizes}.")


@builtin("A = polyarea(X, Y, DIM)")
def polyarea(xs: Value, ys: Value, dimension: Value = None) -> Value:
    """The area of the polygon with these vertices, or of one for each column.

    >> disp(polyarea([0 4 0], [0 0 3]))
         6
    """
    _check_same_size(xs, ys, "polyarea")
    if shape_of(xs) == (0, 0) and dimension is None:
        return 0.0
    axis = host.axis_along(shape_of(xs), dimension, "polyarea")
    x, y = (host.padded(host.reals(value, "polyarea"), axis + 1) for value in (xs, ys))
    with np.errstate(all="ignore"):
        return host.result(
            np.abs(((np.roll(x, -1, axis) - x) * (np.roll(y, -1, axis) + y)).sum(axis, keepdims=True)) / 2
        )


def _edges(x: NDArray, y: NDArray) -> NDArray:
    """The coordinates of the starts, then of the ends. NaN separates loops, and each is closed."""
    is_vertex = ~(np.isnan(x) | np.isnan(y))
    changes = np.flatnonzero(np.diff(is_vertex, prepend=False, append=False))
    following = np.arange(1, len(x) + 1)
    following[changes[1::2] - 1] = changes[::2]
    return np.array([x[is_vertex], y[is_vertex], x[following[is_vertex]], y[following[is_vertex]]], F64)


@builtin("[IN, ON] = inpolygon(XQ, YQ, XV, YV)", takes="sized")
def inpolygon(xq: Value, yq: Value, xv: Value, yv: Value) -> Value:
    """Which points are inside a polygon or on its edge, and which are on the edge.

    NaN separates loops; a loop that runs the other way is a hole.

    >> disp(inpolygon([1 5], [1 1], [0 4 0], [0 0 3]))
       1   0
    """
    _check_same_size(xq, yq, "inpolygon")
    x, y = (host.vector(host.reals(value, "inpolygon"), "inpolygon", "a vector of vertices") for value in (xv, yv))
    if len(x) != len(y):
        raise MatlabError(
            "MATLAB:inpolygon:PolygonVecDef", f"inpolygon needs as many XV as YV, but got {len(x)} and {len(y)}."
        )
    edges, items = _edges(x, y), [array_operand(real_operand(value, "inpolygon"), "inpolygon") for value in (xq, yq)]

    def compute(*queries: NDArray) -> tuple[NDArray, NDArray]:
        u, v = (query.ravel("F") for query in queries)
        windings, is_on = np.zeros(len(u)), np.zeros(len(u), bool)
        step = max(_BLOCK // max(edges.shape[1], 1), 1)
        for start in range(0, len(u), step):
            part = slice(start, start + step)
            # Only an edge that reaches a point's height can touch it or cross its level.
            height = v[part, None]
            points, sides = np.nonzero(
                (np.minimum(edges[1], edges[3]) <= height) & (height <= np.maximum(edges[1], edges[3]))
            )
            (x0, y0, x1, y1), p, q = edges[:, sides], u[part][points], v[part][points]
            turn = (x0 - p) * (y1 - q) - (x1 - p) * (y0 - q)
            crossings = 1.0 * ((y1 > q) & (turn > 0)) - ((y0 > q) & (turn < 0))
            windings[part] = np.bincount(points, crossings, len(height))
            slack = _ON_EDGE * np.abs([x0, y0, x1, y1]).max(0) * np.hypot(x1 - x0, y1 - y0)
            is_on[start + points[(np.abs(turn) <= slack) & ((x0 - p) * (x1 - p) + (y0 - q) * (y1 - q) <= 0)]] = True
        return (windings != 0) | is_on, is_on

    outputs, time = [(items[0].shape, BOOL)] * 2, 5 * items[0].size * len(x)
    return tuple(host.segment("inpolygon", compute, items, outputs, time, is_elementwise=True))


@builtin("AREA = rectint(A, B)")
def rectint(first: Value, second: Value) -> Value:
    """The area that each rectangle of A shares with each of B. A row is [x y width height].

    >> disp(rectint([0 0 2 2], [1 1 5 5]))
         1
    """
    for value in (first, second):
        if shape_of(value)[1:] != (4,):
            raise arguments.invalid("rectint", "rectangles as rows of four numbers", value)
    a, b = host.reals(first, "rectint")[:, None], host.reals(second, "rectint")[None]
    with np.errstate(all="ignore"):
        sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
        return host.result(np.maximum(sides, 0).prod(2))
