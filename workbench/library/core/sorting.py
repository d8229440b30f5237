"""Sorting arrays and rows, and asking whether they are sorted."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.lang import indexing
from workbench.lang.conversion import array_operand
from workbench.lang.subscripts import COLON
from workbench.lang.values import (
    Cell,
    Container,
    Strings,
    Value,
    as_ndarray,
    as_text,
    cell_row,
    normal,
    numel,
    settled,
    shape_of,
)
from workbench.library import arguments
from workbench.library.core.ordering import Keys, elements_of, keys_of, lexical_ranks, row_of_words, stable_order
from workbench.library.registry import builtin
from workbench.library.shortcuts import is_short_vector, shortcut
from workbench.vp import settings, tasks
from workbench.vp.array import NDArray
from workbench.vp.forms import F64

_SORT_TIME_PER_ELEMENT = 20
_GLANCE = 64
_DIRECTIONS = ("ascend", "descend")
_TRENDS = (*_DIRECTIONS, "monotonic", "strictascend", "strictdescend", "strictmonotonic")
_RULES = {"MissingPlacement": ("auto", "first", "last"), "ComparisonMethod": ("auto", "real", "abs")}


class _Rules(NamedTuple):
    placement: str = "auto"
    method: str = "auto"


def _read(given: Sequence[Value], user: str, words: Sequence[str]) -> tuple[Value, Value, _Rules]:
    """The dimension or columns and the direction, either of which may be None, and the name-value pairs."""
    if not given:
        return None, None, _Rules()
    rest, pairs = arguments.split_name_values(given, user, _RULES, words)
    rules = _Rules(*(arguments.choice(pairs.get(name, "auto"), user, known) for name, known in _RULES.items()))
    where = rest.pop(0) if rest and arguments.has_kind(rest[0]) else None
    direction = rest.pop(0) if rest else None
    # Some programs give the direction first.
    if where is None and rest and arguments.has_kind(rest[0]):
        where = rest.pop(0)
    if rest:
        raise arguments.invalid(user, f"the name of an option ({arguments.listed(_RULES)})", rest[0])
    return where, direction, rules


def _axis(value: Value, dimension: Value, user: str) -> int:
    return arguments.first_long_axis(shape_of(value)) if dimension is None else arguments.axis(dimension, user)


def _lines(data: NDArray, axis: int) -> NDArray:
    """A view with that dimension last."""
    return data.T.swapaxes(data.ndim - 1 - axis, -1) if axis < data.ndim else data[..., None]


@builtin("[B, I] = sort(A, DIM, DIRECTION, NAME, VALUE)", takes="sized")
def sort(value: Value, *given: Value, nargout: int) -> Value:
    """Sort numbers or text along a dimension, in 'ascend' or 'descend' order. Equal elements keep their order.

    NaN and missing strings are the largest, unless 'MissingPlacement' is 'first' or 'last'. Complex numbers go by
    magnitude and then angle; 'ComparisonMethod' chooses that ('abs') or the real part ('real').

    >> [b, k] = sort([30 10 20]); disp([b k])
        10    20    30     2     3     1
    """
    if is_short_vector(value, "iu") and (quick := _sorted_vector(value, given)):
        return quick
    dimension, direction, rules = _read(given, "sort", _DIRECTIONS)
    descends = direction is not None and arguments.choice(direction, "sort", _DIRECTIONS) == "descend"
    axis = _axis(value, dimension, "sort")
    work = functools.partial(_sort, axis, descends, rules)
    if not arguments.has_kind(value):
        data = elements_of(value, "sort")
        results = [np.empty(data.shape, dtype, "F") for dtype in (data.dtype, F64)]
        work(data, *results)
        return value.like(results[0]) if isinstance(value, Container) else results[0], results[1]
    item = array_operand(settled(value), "sort")
    outputs = [(item.shape, item.dtype), (item.shape, F64)][: max(nargout, 1)]
    return tuple(tasks.run_in_parts("sort", work, [item], outputs, item.size * _SORT_TIME_PER_ELEMENT, axis))


def _sorted_vector(vector: NDArray, given: Sequence[Value]) -> tuple[NDArray, NDArray] | None:
    """A shortcut for a short one, with at most a direction."""
    if given and (len(given) > 1 or type(given[0]) is not str or given[0] not in _DIRECTIONS):
        return None
    if given and given[0] == "descend":
        order = (vector.size - 1 - vector.ravel()[::-1].argsort(kind="stable")[::-1]).reshape(vector.shape)
    else:
        order = vector.argsort(int(len(vector) == 1), "stable")
    return vector.take(order), order + 1.0


def _sort(
    axis: int, descends: bool, rules: _Rules, source: NDArray, result: NDArray, order: NDArray | None = None
) -> None:
    source, result = _lines(source, axis), _lines(result, axis)
    if order is None and rules == _Rules() and _ties_are_alike(source):
        result[...] = source
        if not _is_in_order(result):
            result.sort()
        if descends:
            result[...] = result[..., ::-1]
        return
    places = stable_order(keys_of(source, rules.method).directed(descends, rules.placement))
    is_vector = source.size == source.shape[-1]
    result[...] = source.take(places) if is_vector else np.take_along_axis(source, places, -1)
    if order is not None:
        np.add(places, 1.0, out=_lines(order, axis))


def _is_in_order(lines: NDArray) -> bool:
    """NumPy's vector sort gains nothing from order that is already there. Most arrays fail on their first elements."""
    return lines.size > _GLANCE and all(
        (part[..., :-1] <= part[..., 1:]).all() for part in (lines[..., :_GLANCE], lines)
    )


def _ties_are_alike(source: NDArray) -> bool:
    """Whether a sort that is not stable will do. For real numbers, it only shows in the order of -0 and 0."""
    return source.dtype.kind != "c" and (
        source.dtype.kind != "f" or not np.count_nonzero(np.signbit(source[source == 0]))
    )


def _column_plan(value: Value, columns: Value, direction: Value, user: str, words: Sequence[str]) -> dict[int, str]:
    """The direction of each column, counted from 0, in the order in which they decide."""
    shape = shape_of(value)
    if len(shape) > 2:
        raise arguments.invalid(user, "a matrix", value)
    numbers = [*range(1, shape[1] + 1)] if columns is None else arguments.wholes(columns, user, "column numbers")
    for number in numbers:
        if not 1 <= abs(number) <= shape[1]:
            raise arguments.invalid(user, f"column numbers from 1 to {shape[1]}", float(number))
    if direction is None:
        chosen = ["descend" if number < 0 else "ascend" for number in numbers]
    else:
        each = direction.items() if type(direction) in (Cell, Strings) else [direction]
        chosen = [arguments.choice("" if word is None else word, user, words) for word in each]
        if len(chosen) == 1:
            chosen *= len(numbers)
    if len(chosen) != len(numbers):
        raise arguments.invalid(user, f"one direction, or one for each of the {len(numbers)} columns", direction)
    plan: dict[int, str] = {}
    for number, word in zip(numbers, chosen, strict=True):
        plan.setdefault(abs(number) - 1, word)
    return plan


def _cell_column(column: NDArray, user: str) -> NDArray:
    """A column of a cell array holds either text or scalar numbers."""
    items = column.tolist()
    if not items or as_text(items[0]) is not None:
        return elements_of(Cell(column), user)
    for item in items:
        if not arguments.has_kind(item) or numel(item) != 1:
            raise arguments.invalid(user, "only text or only scalar numbers in a column of cells", item)
    return np.array([item if type(item) is float else as_ndarray(item).item() for item in items])


def _column_keys(value: Value, columns: Sequence[int], user: str, method: str) -> Iterator[Keys]:
    data = value.data if type(value) is Cell else elements_of(value, user)
    parts = [_cell_column(data[:, column], user) if type(value) is Cell else data[:, column] for column in columns]
    return (keys_of(part, method) for part in parts)


def _is_small_without_nan(value: Value) -> bool:
    """Whether it is a few doubles, which NumPy compares as MATLAB does."""
    if type(value) is not np.ndarray or value.dtype is not F64 or not 1 < value.size < settings.DEFAULT_SMALL:
        return False
    return not np.count_nonzero(np.isnan(value))


@shortcut("sort")
def _quick_sort(given: tuple[Value, ...]) -> Value:
    if len(given) == 1 and (words := row_of_words(given[0])):
        return cell_row(sorted(words))
    if len(given) != 1 or not _is_small_without_nan(given[0]):
        return None
    result = given[0].copy("F")
    result.sort(arguments.first_long_axis(result.shape), "stable")
    return result


@builtin("[B, I] = sortrows(A, COLUMNS, DIRECTION, NAME, VALUE)")
def sortrows(value: Value, *given: Value) -> Value:
    """Sort the rows of a matrix or cell array by all its columns in turn, or by those given.

    A negative column number sorts downwards, as does 'descend', which may be given for each column in a cell.
    The name-value pairs are those of sort.

    >> disp(sortrows([2 1; 1 5; 2 7], [1 -2]))
         1     5
         2     7
         2     1
    """
    columns, direction, rules = _read(given, "sortrows", _DIRECTIONS)
    plan = _column_plan(value, columns, direction, "sortrows", _DIRECTIONS)
    if plan and rules == _Rules() and _is_small_without_nan(value):
        order = np.lexsort([-value[:, k] if word == "descend" else value[:, k] for k, word in reversed(plan.items())])
        return np.asfortranarray(value.take(order, 0)), (order + 1.0).reshape(-1, 1)
    pairs = zip(_column_keys(value, [*plan], "sortrows", rules.method), plan.values(), strict=True)
    ranks = (keys.directed(word == "descend", rules.placement) for keys, word in pairs)
    order = stable_order(next(ranks) if len(plan) == 1 else lexical_ranks(ranks, shape_of(value)[0]))
    positions = (order + 1.0).reshape(-1, 1)
    return indexing.index(value, [normal(positions), COLON]), positions


def _senses(trend: str) -> tuple[bool, ...]:
    """The values of `descends` that would satisfy it."""
    return (False, True) if trend.endswith("monotonic") else (trend.endswith("descend"),)


@builtin("TF = issorted(A, DIM, DIRECTION, NAME, VALUE)")
def issorted(value: Value, *given: Value) -> Value:
    """Whether A is in 'ascend', 'descend' or 'monotonic' order along a dimension.

    A direction that begins with 'strict' allows no equal or missing elements. issorted(A, 'rows') is issortedrows(A).
    The name-value pairs are those of sort.

    >> disp([issorted([1 2 2]), issorted([1 2 2], 'strictascend')])
       1   0
    """
    if not given and is_short_vector(value) and _is_small_without_nan(value):
        return not np.count_nonzero(value.ravel()[1:] < value.ravel()[:-1])
    if len(given) == 1 and arguments.matching(as_text(given[0]) or "", ("rows",)):
        return issortedrows(value)
    dimension, direction, rules = _read(given, "issorted", _TRENDS)
    trend = "ascend" if direction is None else arguments.choice(direction, "issorted", _TRENDS)
    keys = keys_of(_lines(elements_of(value, "issorted"), _axis(value, dimension, "issorted")), rules.method)
    is_strict = trend.startswith("strict")
    if is_strict and keys.missing is not None:
        return False
    follows = np.greater if is_strict else np.greater_equal
    directed = (keys.directed(descends, rules.placement) for descends in _senses(trend))
    return bool(np.any([follows(ranks[..., 1:], ranks[..., :-1]).all(-1) for ranks in directed], 0).all())


@builtin("TF = issortedrows(A, COLUMNS, DIRECTION, NAME, VALUE)")
def issortedrows(value: Value, *given: Value) -> Value:
    """Whether the rows are in the order of sortrows. The directions are those of issorted.

    >> disp(issortedrows([1 9; 2 0; 2 1]))
       1
    """
    columns, direction, rules = _read(given, "issortedrows", _TRENDS)
    plan = _column_plan(value, columns, direction, "issortedrows", _TRENDS)
    is_tied = np.ones(max(shape_of(value)[0] - 1, 0), bool)
    for keys, trend in zip(_column_keys(value, [*plan], "issortedrows", rules.method), plan.values(), strict=True):
        directed = (keys.directed(descends, rules.placement) for descends in _senses(trend))
        if all((is_tied & (ranks[1:] < ranks[:-1])).any() for ranks in directed):
            return False
        is_tied &= keys.ranks[1:] == keys.ranks[:-1]
        if trend.startswith("strict") and (is_tied.any() or keys.missing is not None):
            return False
        if not is_tied.any():
            break
    return True
