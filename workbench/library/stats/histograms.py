"""Counting values in bins."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.lang import bulk, indexing
from workbench.lang.errors import MatlabError
from workbench.lang.values import (
    CHAR,
    Strings,
    Value,
    as_ndarray,
    as_text,
    cell_row,
    codes_of,
    dtype_of,
    normal,
    numel,
)
from workbench.library import arguments
from workbench.library.callers import function_of
from workbench.library.core.arrays import reshaped
from workbench.library.registry import builtin, call
from workbench.library.stats.bin_edges import chosen_edges, count_or_edges
from workbench.library.stats.samples import Samples, real_array, result_type
from workbench.library.wrapped import Wrapped
from workbench.vp.array import NDArray

_BINNING = ("NumBins", "BinWidth", "BinMethod", "BinEdges")
_NORMALIZATIONS = ("count", "probability", "percentage", "countdensity", "pdf", "cumcount", "cdf")


def _bins(x: NDArray, edges: NDArray, includes_left: bool = True) -> NDArray:
    """Counted from 1, with 0 for what is outside. The outer edges are both inside."""
    found = bulk.count_not_above(edges, x) if includes_left else edges.searchsorted(x.T).T
    found[found == edges.size] = 0
    found[x == edges[-1 if includes_left else 0]] = edges.size - 1 if includes_left else 1
    return np.asarray(found)


def _normalised(counts: NDArray, total: int, edges: Sequence[NDArray], options: dict[str, Value], user: str) -> NDArray:
    kind = arguments.choice(options.get("Normalization", "count"), user, _NORMALIZATIONS)
    result = counts + 0.0
    with np.errstate(all="ignore"):
        if kind in ("cumcount", "cdf"):
            result = result.cumsum(axis=0).cumsum(axis=-1) if result.ndim > 1 else result.cumsum()
        if kind in ("probability", "percentage", "pdf", "cdf"):
            result = (100 if kind == "percentage" else 1) * result / total
        if kind in ("countdensity", "pdf"):
            result = result / functools.reduce(np.multiply.outer, [np.diff(one + 0.0) for one in edges])
    return np.asfortranarray(result)


def _last_binning(options: dict[str, Value]) -> dict[str, Value]:
    """Of the options that exclude each other, the last counts."""
    overruled = [name for name in options if name in _BINNING][:-1]
    return {name: value for name, value in options.items() if name not in overruled}


def _covering(x: NDArray, options: dict[str, Value], user: str, dimensions: int = 1) -> NDArray:
    """Single data are binned by edges in single, since those are what the caller gets."""
    edges = chosen_edges(x, options, user, dimensions)
    return edges if "BinEdges" in options else edges.astype(result_type(x))


@builtin("[N, EDGES, BIN] = histcounts(X, BINS, NAME, VALUE, ...)")
def histcounts(value: Value, *given: Value, nargout: int) -> Value:
    """How many elements fall in each bin. BINS is a count or the edges; a bin has its left edge, and the last both.

    Options: NumBins, BinEdges, BinWidth, BinLimits, BinMethod and Normalization.

    >> [n, e] = histcounts([1 2 2 4]); disp([n; e(1:4)])
        1.0000    2.0000         0    1.0000
        0.5000    1.5000    2.5000    3.5000
    """
    has_bins = bool(given) and as_text(given[0]) is None
    options = arguments.name_values(given[has_bins:], "histcounts", (*_BINNING, "BinLimits", "Normalization"))
    options = _last_binning((count_or_edges(given[0]) if has_bins else {}) | options)
    x = real_array(value, "histcounts")
    edges = _covering(x, options, "histcounts")
    bins = _bins(x, edges)
    counts = np.bincount(bins.ravel("K"), minlength=edges.size)[1:]
    found = _normalised(counts, x.size, [edges], options, "histcounts"), edges[None].copy()
    return found if nargout < 3 else (*found, bins + 0.0)


def _for_axis(options: dict[str, Value], axis: int) -> dict[str, Value]:
    result: dict[str, Value] = {}
    for name, value in options.items():
        if name[0] in "XY":
            result |= {name[1:]: value} if name[0] == "XY"[axis] else {}
        elif name in ("NumBins", "BinWidth"):
            if numel(value) not in (1, 2):
                raise arguments.invalid("histcounts2", f"one or two numbers for {name}", value)
            result[name] = float(np.resize(real_array(value, "histcounts2"), 2)[axis])
        else:
            result[name] = value
    return _last_binning(result)


@builtin("[N, XEDGES, YEDGES, XBIN, YBIN] = histcounts2(X, Y, XEDGES, YEDGES, NAME, VALUE, ...)")
def histcounts2(first: Value, second: Value, *given: Value) -> Value:
    """As histcounts for pairs, with a row for each bin of X. One or two counts of bins may stand for the edges.

    Options: NumBins, BinWidth, BinMethod, XBinLimits, YBinLimits and Normalization.

    >> disp(histcounts2([1 1 2], [5 6 6], 1:3, 5:7))
         1     1
         0     1
    """
    names = (*_BINNING[:3], "XBinEdges", "YBinEdges", "XBinLimits", "YBinLimits", "Normalization")
    rest, options = arguments.split_name_values(given, "histcounts2", names)
    if len(rest) > 2:
        raise arguments.invalid("histcounts2", "the name of an option", rest[2])
    options = dict(zip(("XBinEdges", "YBinEdges") if len(rest) == 2 else ("NumBins",), rest, strict=False)) | options
    data = [real_array(one, "histcounts2") for one in (first, second)]
    if data[0].shape != data[1].shape:
        raise MatlabError("MATLAB:histcounts2:incorrectSize", "histcounts2 expected X and Y to have one size.")
    edges = [_covering(x, _for_axis(options, axis), "histcounts2", 2) for axis, x in enumerate(data)]
    rows, columns = map(_bins, data, edges)
    rows, columns = rows * (columns > 0), columns * (rows > 0)
    counts = np.bincount((rows * edges[1].size + columns).ravel("K"), minlength=edges[0].size * edges[1].size)
    result = _normalised(counts.reshape(edges[0].size, -1)[1:, 1:], rows.size, edges, options, "histcounts2")
    return result, *(one[None].copy() for one in edges), *(np.asfortranarray(one + 0.0) for one in (rows, columns))


@builtin("[N, BIN] = histc(X, EDGES, DIM)")
def histc(value: Value, given_edges: Value, *dimension: Value) -> Value:
    """How many elements of each column are from one edge up to the next. The last count is of those on the last edge.

    >> disp(histc([1 2 2.5 3], 1:3))
         1     2     1
    """
    x, edges = (
        codes_of(as_ndarray(one)) if dtype_of(one) == CHAR else real_array(one, "histc") for one in (value, given_edges)
    )
    edges = edges.ravel("F")
    if not (edges[1:] >= edges[:-1]).all():
        raise MatlabError("MATLAB:histc:InvalidInput3", "histc expected edges that never fall, and no NaN.")
    if not dimension:
        dimension = (2.0 if x.shape == (1, 1) else arguments.first_long_axis(x.shape) + 1.0,)
    samples = Samples(x, dimension, "histc")
    bins = bulk.count_not_above(edges, x) * (x <= edges[-1]) if edges.size else np.zeros(x.shape, int, "F")
    places = samples.rows(bins) + (edges.size + 1) * np.arange(samples.count)[:, None]
    counts = np.bincount(places.ravel("K"), minlength=(edges.size + 1) * samples.count)
    return samples.placed(counts.reshape(samples.count, edges.size + 1)[:, 1:] + 0.0), np.asfortranarray(bins + 0.0)


def _interval_names(edges: NDArray, includes_left: bool) -> list[str]:
    texts, last = [call("num2str", float(edge)) for edge in edges], edges.size - 2
    lefts, rights = ("[" * (last + 1), ")" * last + "]") if includes_left else ("[" + "(" * last, "]" * (last + 1))
    return [f"{lefts[k]}{texts[k]}, {texts[k + 1]}{rights[k]}" for k in range(last + 1)]


@builtin("[Y, EDGES] = discretize(X, BINS, VALUES, NAME, VALUE)")
def discretize(value: Value, bins: Value, *given: Value) -> Value:
    """The bin of each element, or its entry in VALUES; NaN outside. BINS is the edges or a count.

    'categorical', with optional names, may stand for VALUES. Option: IncludedEdge, 'left' or 'right'.

    >> disp(discretize([1 5 10 11], [0 5 10]))
         1     2     2   NaN
    """
    rest, options = arguments.split_name_values(given, "discretize", ("IncludedEdge",), ("categorical",))
    includes_left = arguments.choice(options.get("IncludedEdge", "left"), "discretize", ("left", "right")) == "left"
    x = real_array(value, "discretize")
    edges = _covering(x, count_or_edges(bins), "discretize")
    found, count = _bins(x, edges, includes_left), edges.size - 1
    numbers, edge_row = normal(np.asfortranarray(np.where(found, found, np.nan))), edges[None].copy()
    is_categorical = bool(rest) and (as_text(rest[0]) or "").lower() == "categorical"
    labels = rest[is_categorical:]
    if len(labels) > 1 or (labels and numel(labels[0]) != count):
        raise arguments.invalid("discretize", f"a value for each of {count} bins", labels[-1])
    if is_categorical:
        names = labels[0] if labels else cell_row(_interval_names(edges, includes_left))
        categorical = function_of("categorical", "discretize")
        return categorical.value(numbers, normal(np.arange(1.0, count + 1)[None]), names, "Ordinal", True), edge_row
    if not labels:
        return numbers, edge_row
    table, dtype = reshaped(labels[0], (count, 1)), dtype_of(labels[0])
    if not found.all():
        if not isinstance(table, Strings | Wrapped) and (dtype is None or dtype.kind not in "fciu"):
            message = "discretize has no value of this class for the elements that are outside the bins."
            raise MatlabError("MATLAB:discretize:UndefinedBin", message)
        table = call("vertcat", table, call("missing") if dtype is None else math.nan)
    positions = np.where(found, found, count + 1.0).reshape(-1, 1, order="F")
    return reshaped(indexing.index(table, [normal(positions)]), x.shape), edge_row
