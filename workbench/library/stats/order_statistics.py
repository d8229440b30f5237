"""Statistics that come from putting each sample in order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from workbench.lang.conversion import to_class
from workbench.lang.values import (
    CHAR,
    Cell,
    Value,
    as_text,
    dtype_of,
    normal,
    numel,
    objects,
    shape_of,
)
from workbench.library import arguments
from workbench.library.math.reductions import NAN_OPTIONS
from workbench.library.registry import builtin, call
from workbench.library.shortcuts import shortcut
from workbench.library.stats.samples import Samples, doubles, floating, real_array, result_type
from workbench.vp import settings, tasks
from workbench.vp.array import NDArray
from workbench.vp.forms import F64

_SORT_TIME_PER_ELEMENT = 10


def _in_order(rows: NDArray) -> NDArray:
    if rows.dtype.kind != "c":
        return np.sort(rows)
    return np.take_along_axis(rows, np.lexsort((np.angle(rows), np.abs(rows))), -1)


def _at(rows: NDArray, positions: NDArray) -> NDArray:
    return np.take_along_axis(rows, positions[..., None], -1)[..., 0]


def medians(rows: NDArray, omits_nan: bool) -> NDArray:
    """Along the last dimension, which is not empty."""
    ordered, length = _in_order(rows), rows.shape[-1]
    low, high = ordered[..., (length - 1) // 2], ordered[..., length // 2]
    if rows.dtype.kind in "biu":
        if rows.dtype.kind == "b":
            return high
        # Halves round away from zero, and no sum may overflow.
        floor = (low >> 1) + (high >> 1) + (low & high & 1)
        return np.asarray(floor + ((low ^ high) & 1) * (floor >= 0))
    if omits_nan:
        counts = np.maximum(length - np.isnan(ordered).sum(axis=-1), 1)
        low, high = _at(ordered, (counts - 1) // 2), _at(ordered, counts // 2)
    with np.errstate(all="ignore"):
        is_plain = (np.sign(low) == np.sign(high)) & np.isfinite(low) & np.isfinite(high)
        middle = np.where(low == high, low, np.where(is_plain, low + (high - low) / 2, (low + high) / 2))
    return middle if omits_nan else np.where(np.isnan(ordered[..., -1]), ordered[..., -1], middle)


def _of_nothing(samples: Samples) -> NDArray:
    dtype = samples.item.dtype
    return np.full(samples.result_shape(), np.nan if dtype.kind in "fc" else 0, dtype, "F")


@builtin("M = median(A, DIM, OPTIONS)", takes="sized")
def median(value: Value, *given: Value) -> Value:
    """The middle value along a dimension, several, or of 'all', in the class of A. Option: 'omitnan'.

    >> disp(median([1 9 2 4]))
         3
    """
    samples = Samples(value, given, "median", NAN_OPTIONS)
    item = samples.item
    if not item.size:
        return _of_nothing(samples)
    # The segment must not hold the array that it reads.
    samples.item = None

    def work(source: NDArray, result: NDArray) -> None:
        result[...] = samples.placed(medians(samples.rows(source), samples.omits_nan))

    def by_columns(source: NDArray, result: NDArray) -> None:
        result[...] = medians(source.T, samples.omits_nan).T

    outputs, time = [(samples.result_shape(), item.dtype)], item.size * _SORT_TIME_PER_ELEMENT
    if samples.axes == [0] and len(item.shape) == 2:
        return normal(tasks.run_in_parts("median", by_columns, [item], outputs, time, along=0)[0])
    return normal(tasks.run("median", work, [item], outputs, time)[0])


@builtin("[M, COUNT, ALL] = mode(A, DIM)")
def mode(value: Value, *given: Value, nargout: int) -> Value:
    """The commonest value along a dimension, several, or of 'all'; the smallest of a tie. NaN is skipped.

    COUNT is how often it occurs, and each cell of ALL has every value that occurs so often.

    >> [m, n] = mode([3 1 3 2 2]); disp([m n])
         2     2
    """
    samples = Samples(value, given, "mode")
    ordered = _in_order(samples.rows())
    is_start, positions = np.ones(ordered.shape, bool), np.arange(samples.length)
    is_start[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    so_far = (positions + 1 - np.maximum.accumulate(is_start * positions, axis=1)) * (ordered == ordered)
    counts = so_far.max(axis=1, initial=0)
    best = samples.placed(_at(ordered, so_far.argmax(axis=1))) if samples.length else _of_nothing(samples)

    def in_class(array: NDArray) -> Value:
        return to_class(normal(array), CHAR) if dtype_of(value) == CHAR else normal(array)

    if nargout < 3:
        return in_class(best), samples.placed(counts + 0.0)
    ties = [in_class(row[runs == (most or -1), None]) for row, runs, most in zip(ordered, so_far, counts, strict=True)]
    return in_class(best), samples.placed(counts + 0.0), Cell(objects(ties, best.shape))


def _percentiles(user: str, value: Value, wanted: NDArray, whole: float, given: Sequence[Value]) -> Value:
    """`wanted` is in parts of `whole`."""
    rest, options = arguments.split_name_values(given, user, ("Method",), ("all",))
    methods = ("midpoint", "exact", "approximate", "inclusive", "exclusive")
    method = arguments.choice(options.get("Method", "midpoint"), user, methods)
    if not ((wanted >= 0) & (wanted <= whole)).all() or (wanted.size and wanted.size not in wanted.shape):
        raise arguments.invalid(user, f"a vector of numbers from 0 to {whole:g}", normal(wanted))
    samples = Samples(real_array(value, user), rest, user)
    ordered = np.sort(samples.rows()).astype(F64, copy=False) if samples.length else np.full((samples.count, 1), np.nan)
    counts = np.maximum((ordered == ordered).sum(axis=1, keepdims=True), 1)
    extra, shift = {"inclusive": (-1, 0), "exclusive": (1, -1)}.get(method, (0, -0.5))
    positions = np.clip(wanted.ravel() * (counts + extra) / whole + shift, 0, counts - 1)
    below = positions.astype(int)
    low, high = (np.take_along_axis(ordered, one, 1) for one in (below, np.minimum(below + 1, counts - 1)))
    share = positions - below
    with np.errstate(all="ignore"):
        found = np.where((share == 0) | (low == high), low, (1 - share) * low + share * high)
    result, shape = samples.placed(found), shape_of(value)
    if not rest and (shape == (0, 0) or (len(shape) == 2 and 1 in shape)):
        result = result.reshape(wanted.shape, order="F")
    return to_class(normal(result), samples.item.dtype if samples.item.dtype.kind in "iu" else result_type(value))


@builtin("Y = prctile(A, P, DIM, NAME, VALUE)")
def prctile(value: Value, percents: Value, *given: Value) -> Value:
    """The percentiles P, from 0 to 100, along a dimension, several, or of 'all'. NaN is skipped.

    The k-th of n sorted values is the percentile 100 (k - 0.5) / n, unless 'Method' is 'inclusive' or 'exclusive'.

    >> disp(prctile(1:4, [25 50]))
        1.5000    2.5000
    """
    return _percentiles("prctile", value, doubles(percents, "prctile"), 100, given)


@builtin("Y = quantile(A, P, DIM, NAME, VALUE)")
def quantile(value: Value, shares: Value, *given: Value) -> Value:
    """As prctile, with P from 0 to 1. A whole P above 1 asks for that many evenly spaced quantiles.

    >> disp(quantile(1:4, 3))
        1.5000    2.5000    3.5000
    """
    wanted = doubles(shares, "quantile")
    if wanted.size == 1 and wanted.item() > 1:
        count = arguments.whole(shares, "quantile", "shares from 0 to 1, or a whole number of quantiles")
        return _percentiles("quantile", value, np.arange(1.0, count + 1)[None], count + 1, given)
    return _percentiles("quantile", value, wanted, 1, given)


@builtin("R = iqr(A, DIM)")
def iqr(value: Value, *given: Value) -> Value:
    """The distance between the percentiles 25 and 75, as prctile finds them.

    >> disp(iqr(1:4))
         2
    """
    return call("minus", *(_percentiles("iqr", value, np.array([[share]]), 4, given) for share in (3.0, 1.0)))


@builtin("D = mad(A, FLAG, DIM)", takes="sized")
def mad(value: Value, flag: Value = 0.0, *dimension: Value) -> Value:
    """The mean absolute deviation from the mean or, where FLAG is 1, the median one from the median. NaN is skipped.

    >> disp(mad([1 2 6], 1))
         1
    """
    name, value = "median" if numel(flag) and arguments.flag(flag, "mad") else "mean", floating(value, "mad")
    deviations = call("abs", call("minus", value, call(name, value, *dimension, "omitnan")))
    return call(name, deviations, *dimension, "omitnan")


@builtin("[LOW, HIGH] = bounds(A, DIM, OPTIONS)", takes="sized")
def bounds(value: Value, *given: Value) -> Value:
    """The results of min and max together, along a dimension, several, or of 'all'. Option: 'includenan'.

    >> [a, b] = bounds([4 NaN 1 7]); disp([a b])
         1     7
    """
    inputs = (value, np.empty((0, 0)), *given) if given else (value,)
    return call("min", *inputs), call("max", *inputs)


@builtin("R = range(A, DIM)", takes="sized")
def range_(value: Value, *given: Value) -> Value:
    """The largest value less the smallest, along a dimension, several, or of 'all'. NaN is skipped.

    >> disp(range([4 1 7]))
         6
    """
    low, high = bounds(value, *given)
    return call("minus", high, low)


def _extremes(user: str, value: Value, wanted: Value, given: Sequence[Value]) -> Value:
    rest, options = arguments.split_name_values(given, user, ("ComparisonMethod",))
    method = arguments.choice(options.get("ComparisonMethod", "auto"), user, ("auto", "real", "abs"))
    if rest and (numel(rest[0]) != 1 or as_text(rest[0]) is not None):
        raise arguments.invalid(user, "one dimension", rest[0])
    count = arguments.whole(wanted, user, "a count that is not negative", 0)
    samples = Samples(value, rest or [arguments.first_long_axis(shape_of(value)) + 1.0], user)
    rows, keys = samples.rows(), [samples.rows()]
    if method == "abs" or (method == "auto" and rows.dtype.kind == "c"):
        keys = [np.angle(rows), np.abs(rows if rows.dtype.kind in "fc" else rows + 0.0)]
    elif rows.dtype.kind == "c":
        keys = [rows.imag, rows.real]
    if user == "maxk":
        keys = [-key if key.dtype.kind == "f" else ~key for key in keys]
    if len(rows) == 1 and 0 < count < samples.length // 4:
        # Only those that are no worse than the k-th need to be put in order.
        near = np.flatnonzero(~(keys[-1][0] > np.partition(keys[-1][0], count - 1)[count - 1]))
        order = near[np.lexsort([key[:, near] for key in keys])[:, :count]]
    else:
        order = np.lexsort(keys)[:, :count]
    found = normal(samples.placed(np.take_along_axis(rows, order, 1)))
    return to_class(found, CHAR) if dtype_of(value) == CHAR else found, samples.placed(order + 1.0)


@builtin("[B, I] = maxk(A, K, DIM, NAME, VALUE)")
def maxk(value: Value, count: Value, *given: Value) -> Value:
    """The K largest elements along a dimension, largest first, and their positions. Option: ComparisonMethod.

    >> [b, k] = maxk([4 9 NaN 7], 2); disp([b k])
         9     7     2     4
    """
    return _extremes("maxk", value, count, given)


@builtin("[B, I] = mink(A, K, DIM, NAME, VALUE)")
def mink(value: Value, count: Value, *given: Value) -> Value:
    """The K smallest elements along a dimension, smallest first, and their positions. Option: ComparisonMethod.

    >> disp(mink([4 9 NaN 7], 2))
         4     7
    """
    return _extremes("mink", value, count, given)


def _middle(ordered: list[float]) -> float:
    """As `medians`, for finite numbers."""
    low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    if low == high:
        return low
    return low + (high - low) / 2 if low > 0 or high < 0 else (low + high) / 2


@shortcut("median")
def _quick_median(given: tuple[Value, ...]) -> Value:
    value = given[0] if len(given) == 1 else None
    if type(value) is not np.ndarray or value.dtype is not F64 or value.ndim > 2:
        return None
    if not 1 < value.size < settings.DEFAULT_SMALL or np.count_nonzero(np.isfinite(value)) < value.size:
        return None
    if 1 in value.shape:
        return _middle(np.sort(value, None).tolist())
    return np.array([[*map(_middle, np.sort(value.T).tolist())]])


@builtin("M = trimmean(X, PERCENT, DIM)")
def trimmean(value: Value, percent: Value, *given: Value) -> Value:
    """The mean without the highest and lowest elements, which together make up that percentage, and without NaN.

    >> disp(trimmean([1 2 3 4 100], 40))
         3
    """
    data, share = doubles(value, "trimmean"), arguments.number(percent, "trimmean", "a percentage below 100")
    if not 0 <= share < 100:
        raise arguments.invalid("trimmean", "a percentage below 100", percent)
    samples = Samples(value, given, "trimmean")
    ordered = np.sort(samples.rows(data))
    counts, places = (~np.isnan(ordered)).sum(1, keepdims=True), np.arange(samples.length)
    cut = np.ceil(counts * share / 200 - 0.5)
    is_kept = (places >= cut) & (places < counts - cut)
    with np.errstate(all="ignore"):
        return samples.placed((np.where(is_kept, ordered, 0).sum(1) / is_kept.sum(1)).astype(result_type(value)))
