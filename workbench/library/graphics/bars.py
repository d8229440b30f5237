"""Bars, areas, histograms and pies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.graphics.model import Node
from workbench.lang import bulk
from workbench.lang.values import Cell, Strings, Value, as_text, held, numel
from workbench.library import arguments, registry, wrapped
from workbench.library.graphics import binning, calls, conversion, state
from workbench.library.graphics.calls import Call, made
from workbench.library.registry import builtin
from workbench.vp.array import NDArray

_BAR_STYLES = ("grouped", "stacked", "hist", "histc")
_MOST_ROW_TICKS = 12


def _take_color(call: Call) -> dict[str, Any]:
    if len(call.data) < 2 or as_text(call.data[-1]) is None:
        return {}
    shade = conversion.color(call.data[-1]) or call.spec(call.data[-1]).get("Color")
    call.data.pop()
    return {"FaceColor": shade} if shade else {}


def _columns(call: Call) -> list[tuple[NDArray, ...]]:
    """X, if there is one, and each column of Y. One X with a vector Y is a group of its own."""
    y = call.matrix(call.data[-1])
    if len(call.data) == 2 and numel(call.data[0]) == 1:
        return [(call.matrix(call.data[0]).ravel(), one[None]) for one in y.ravel()]
    return call.series([calls.counting(y), y] if len(call.data) == 1 else [call.data[0], y]) if y.size else []


def _grouped(call: Call, series: list[tuple[NDArray, ...]], **style: Any) -> list[Node]:
    group = float(state.graphics().scene.newest + 1) if len(series) > 1 else 0.0
    return [call.add("FaceColor" not in style, XData=x, YData=y, Group=group, **style) for x, y in series]


def _bars(user: str, given: Sequence[Value], nargout: int) -> Value:
    call = Call(user, given, "bar", _BAR_STYLES)
    style = _take_color(call) | {
        "Horizontal": user == "barh",
        "BarLayout": "stacked" if "stacked" in call.words else "grouped",
    }
    if len(call.data) == 3 or (len(call.data) == 2 and numel(call.data[1]) == 1 and numel(call.data[0]) > 1):
        style["BarWidth"] = arguments.number(call.data.pop(), user, "a width for the bars")
    if call.expect(1, 2) == 2 and type(call.data[0]) in (Cell, Strings):
        call.data[0] = registry.call("categorical", call.data[0], call.data[0])
    series = _columns(call)
    if call.words & {"hist", "histc"}:
        style["BarWidth"] = 1.0
    if "histc" in call.words:  # each bar starts at its x
        series = [(x + np.ptp(x) / max(x.size - 1, 1) / 2, y) for x, y in series]
    places = call.data[0] if len(call.data) == 2 else None
    call.begin(*((None, places) if user == "barh" else (places,)), Box=True)
    return made(_grouped(call, series, **style), nargout, as_row=True)


@builtin("H = bar(X, Y, WIDTH, STYLE, COLOR, NAME, VALUE)")
def bar(*given: Value, nargout: int) -> Value:
    """Draw a bar for each value. The rows of a matrix are groups, or stacks with STYLE 'stacked'. X may be names.

    >> h = bar([1 2; 3 4], 'stacked'); disp(mat2str(h(2).YEndPoints))
    [3 7]
    """
    return _bars("bar", given, nargout)


@builtin("H = barh(X, Y, WIDTH, STYLE, COLOR, NAME, VALUE)")
def barh(*given: Value, nargout: int) -> Value:
    """As bar, with bars that lie.

    >> barh([2 5]); disp(mat2str(xlim))
    [0 5]
    """
    return _bars("barh", given, nargout)


@builtin("H = area(X, Y, BASE, NAME, VALUE)")
def area(*given: Value, nargout: int) -> Value:
    """Fill the region under a curve. The columns of a matrix are stacked.

    >> area([1 2; 3 4]); disp(mat2str(ylim))
    [0 7]
    """
    call = Call("area", given, "area")
    has_base = len(call.data) == 3 or (len(call.data) == 2 and numel(call.data[1]) == 1 < numel(call.data[0]))
    base = arguments.number(call.data.pop(), "area", "a base value") if has_base else 0.0
    call.expect(1, 2)
    series = _columns(call)
    call.begin(*call.data[:-1], Box=True)
    return made(_grouped(call, series, BaseValue=base), nargout, as_row=True)


@builtin("H = histogram(X, BINS, NAME, VALUE)")
def histogram(*given: Value, nargout: int) -> Value:
    """Draw how many values fall in each bin. BINS is their number or their edges; the options are histcounts' too.

    'BinEdges' with 'BinCounts' draws counts that are known already. Categories get a bar each.

    >> h = histogram([1 2 2 5], [0 3 6]); disp(mat2str(h.Values))
    [3 1]
    """
    call = Call("histogram", given, "histogram")
    choices = call.take_settings(binning.CHOICES)
    data = call.data[0] if call.expect(0, 1, 2) else None
    if data is None:
        call.expect(*((0,) if "BinEdges" in choices else (1, 2)))
        values = {"BinEdges": choices["BinEdges"]}
    else:
        numbers = call.matrix(data, 32)
        if conversion.quantity(data) == "categorical":
            call.expect(1)
            choices["BinEdges"] = np.arange(numel(registry.call("categories", data)) + 1) + 0.5
            call.settings.insert(0, ("BarWidth", 0.9))
        elif len(call.data) == 2:
            bins = call.matrix(call.data[1]).ravel()
            choices["NumBins" if bins.size == 1 else "BinEdges"] = bins
        values = binning.counted(data if arguments.has_kind(data, "fiu") else held(numbers), choices)
    call.begin(*((None, data) if ("Orientation", "horizontal") in call.settings else (data,)), Box=True)
    node = call.add(True, **values)
    node.kept["binning"] = choices
    return made([node], nargout)


@builtin("[N, CENTERS] = hist(Y, BINS)")
def hist(*given: Value, nargout: int) -> Value:
    """Count the values of each column in 10 bins, in BINS bins, or in bins with these centres. With no output, draw.

    >> [n, centers] = hist([1 2 2 5], 2); disp(mat2str([n; centers]))
    [3 1;2 4]
    """
    call = Call("hist", given, "patch")
    y, centers = call.matrices() if call.expect(1, 2) == 2 else (call.matrix(call.data[0]), np.array([[10.0]]))
    is_vector = calls.is_vector(y) or not y.size
    y, finite = y.reshape(-1, 1) if is_vector else y, y[np.isfinite(y)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    if centers.size == 1:
        count = arguments.whole(float(np.floor(centers.item())), "hist", "a positive number of bins", 1)
        if low == high:
            low, high = (low - count // 2 - 0.5, high + (count + 1) // 2 - 0.5) if finite.size else (0.5, count + 0.5)
        edges = low + (high - low) / count * np.arange(count + 1)
        centers = edges[:-1] + (high - low) / count / 2
    else:
        centers = centers.ravel("F")
        if not centers.size or not (centers[1:] >= centers[:-1]).all():
            raise arguments.invalid("hist", "centres in increasing order", call.data[1])
        with np.errstate(invalid="ignore"):
            inner = np.where(np.isinf(centers[:-1]), centers[:-1], centers[:-1] + np.diff(centers) / 2)
            edges = np.r_[min(2 * centers[0] - inner[0], low), inner, max(2 * centers[-1] - inner[-1], high)]
    # A value on an edge counts for the bin below, also where rounding has put it just above.
    cuts = edges[1:-1] + np.spacing(np.abs(np.nan_to_num(edges[1:-1], posinf=0, neginf=0)))
    bins = (bulk.count_not_above(cuts, one[~np.isnan(one)]) for one in y.T)
    counts = np.array([np.bincount(one, minlength=centers.size) for one in bins], float)
    if nargout:
        return (counts, centers) if is_vector else (counts.T, centers[:, None])
    axes = call.begin(Box=True)
    width = np.diff(edges) * (1 if is_vector else 0.8 / len(counts))
    for k, heights in enumerate(counts):
        left = edges[:-1] + (0 if is_vector else 0.1 * np.diff(edges) + k * width)
        x, top = np.array([left, left, left + width, left + width]), np.outer([0, 1, 1, 0], heights)
        call.add(XData=x, YData=top, CData=np.array([[k + 1.0]]), FaceColor="flat")
    if is_vector and not state.is_held(axes):
        axes["CLim"] = (1.0, 2.0)
    return None


@builtin("H = pie(X, EXPLODE, LABELS)")
def pie(*given: Value, nargout: int) -> Value:
    """Draw a slice for each value, with its share or its label. Values that sum to less than 1 leave a gap.

    >> h = pie([1 3]); disp(h(2).String)
    25%
    """
    target, rest = calls.leading(given, "pie", "axes")
    call = Call("pie", rest, "patch", fixed=3)
    call.expect(1, 2, 3)
    labels = conversion.lines(call.data.pop()) if len(call.data) > 1 and wrapped.is_text(call.data[-1]) else None
    shares, *explode = (one.ravel("F") for one in call.matrices())
    if not (np.isfinite(shares).all() and (shares >= 0).all() and shares.any()):
        raise arguments.invalid("pie", "finite values of 0 or more, not all 0", call.data[0])
    if any(len(one) != len(shares) for one in (*explode, labels or shares)):
        raise arguments.invalid("pie", f"{len(shares)} labels or flags, one for each slice", rest[-1])
    shares = shares / max(shares.sum(), 1)
    call.target = target
    axes = call.begin(Visible=False, XLim=(-1.2, 1.2), YLim=(-1.2, 1.2), DataAspectRatio=(1.0, 1.0, 1.0))
    nodes = []
    for k, (share, end) in enumerate(zip(shares, np.cumsum(shares), strict=True)):
        rim = np.exp(1j * np.pi * (0.5 + 2 * np.linspace(end - share, end, 2 * int(50 * share) + 3)))
        middle = rim[len(rim) // 2]
        shift = 0.1 * middle if explode and explode[0][k] else 0
        outline = np.r_[0, rim][:, None] + shift
        nodes.append(call.add(XData=outline.real, YData=outline.imag, CData=np.array([[k + 1.0]]), FaceColor="flat"))
        words = labels[k] if labels else "< 1%" if share < 0.01 else f"{100 * share:.0f}%"
        place, side = 1.1 * middle + shift, "left" if middle.real > 0.2 else "right" if middle.real < -0.2 else "center"
        nodes.append(
            state.create("text", axes, String=words, Position=(place.real, place.imag, 0.0), HorizontalAlignment=side)
        )
    return made(nodes, nargout, as_row=True)


@builtin("H = bar3(Y, Z, WIDTH, STYLE, COLOR)")
def bar3(*given: Value, nargout: int) -> Value:
    """Draw a block for each value, with a surface for each column. STYLE is 'detached', 'grouped' or 'stacked'.

    >> h = bar3([1 2; 3 4]); disp(mat2str(size(h))), disp(mat2str(zlim))
    [1 2]
    [0 4]
    """
    call = Call("bar3", given, "surface", ("detached", "grouped", "stacked"))
    style = _take_color(call)
    has_width = len(call.data) == 3 or (len(call.data) == 2 and numel(call.data[1]) == 1)
    width = arguments.number(call.data.pop(), "bar3", "a width for the bars") if has_width else 0.8
    call.expect(1, 2)
    series, is_detached = _columns(call), not call.words & {"grouped", "stacked"}
    axes = call.begin(**calls.GRIDDED, YDir="reverse")
    # Each block is a strip of 6 by 4 points, of which NaN leaves out the corners and the gap to the next.
    nan, nodes, base = np.nan, [], np.zeros(1)
    rise = np.array([[nan, 0, 0, nan], [0, 1, 1, 0], [0, 1, 1, 0], [nan, 0, 0, nan], [nan, 0, 0, nan], [nan] * 4])
    along = np.array([-1, -1, 1, 1, -1, nan])[:, None] * np.ones(4)
    for k, (y, heights) in enumerate(series):
        z = np.where(np.isinf(heights), nan, heights)
        depth, shift = width * (np.diff(np.sort(y)).min() if y.size > 1 else 1) / 2, 0.0
        if "grouped" in call.words:
            depth /= len(series)
            shift = (2 * k + 1 - len(series)) * depth
        top = np.concatenate(np.reshape(base + 0 * z, (-1, 1, 1)) + z[:, None, None] * rise)
        across = np.tile((k * is_detached + 1) + np.array([-1, -1, 1, 1]) * width / 2, (len(top), 1))
        rows = np.concatenate(y[:, None, None] + shift + depth * along)
        nodes.append(call.add(XData=across, YData=rows, ZData=top, CData=np.full(top.shape, k + 1.0), **style))
        base = base + z if "stacked" in call.words else base
    if series and not state.is_held(axes):
        columns, rows = len(series) if is_detached else 1, np.unique(series[0][0])
        axes.update(XLim=(0.5, columns + 0.5), XTick=np.arange(1.0, columns + 1), YLim=(rows[0] - 0.6, rows[-1] + 0.6))
        axes.update(PlotBoxAspectRatio=(float(columns), float(len(rows)), 0.6 * max(columns, len(rows))))
        if len(rows) <= _MOST_ROW_TICKS:
            axes["YTick"] = rows
    return made(nodes, nargout, as_row=True)
