"""Arrays as sets. Both operands go into one pool, whose groups of equal elements tell what is where."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.lang import bulk, runtime
from workbench.lang.conversion import array_operand, mixed_type, real_type, to_class
from workbench.lang.errors import MatlabError, unsupported
from workbench.lang.strings import to_strings
from workbench.lang.values import (
    CHAR,
    F32,
    Cell,
    Container,
    Strings,
    Value,
    as_ndarray,
    as_text,
    cell_row,
    codes_of,
    describe,
    dtype_of,
    normal,
    numel,
    objects,
    plain,
    settled,
    shape_of,
)
from workbench.library import arguments
from workbench.library.core.ordering import Groups, distinct_values, elements_of, groups_of, row_keys, row_of_words
from workbench.library.registry import builtin, declare, name_in
from workbench.library.shortcuts import is_short_vector, shortcut
from workbench.vp import tasks
from workbench.vp.array import NDArray
from workbench.vp.forms import BOOL, F64

_TIME_PER_ELEMENT = 30
# Up to this many members, or this many pairs, comparing with each beats sorting.
_FEW_MEMBERS, _FEW_PAIRS = 24, 16_384
_FEW_INDICES = 100
# Up to this many members stay in the cache, so searching them beats sorting the elements among them.
_MOST_SEARCHED = 1 << 15
_ORDERS = ("sorted", "stable")


class _Operands(NamedTuple):
    """Each operand as a matrix with a row for each of its members. `container` is the class of a result of text."""

    members: list[NDArray]
    are_rows: list[bool]
    container: type[Container] | None

    def result(self, members: NDArray, is_row: bool) -> Value:
        data = members.reshape(1, -1) if is_row else np.asfortranarray(members)
        return self.container(data) if self.container else data


def _words(given: Sequence[Value], user: str, known: Sequence[str]) -> set[str]:
    words = {arguments.choice(word, user, (*known, "rows", "legacy", "R2012a")) for word in given}
    if "legacy" in words:
        raise unsupported(f"The option 'legacy' of {user}")
    for pair in (_ORDERS, ("first", "last")):
        if words.issuperset(pair):
            raise arguments.conflicting(user, pair)
    return words


def _as_texts(value: Value, other: Value, user: str) -> Value:
    """An operand that stands beside a cell or string array."""
    dtype = dtype_of(value)
    if dtype is None:
        return value
    if dtype == CHAR:
        texts = to_strings(value)
        is_padded = texts.data.size > 1
        return Cell(objects([text.rstrip(" ") for text in texts.items()], (texts.data.size, 1))) if is_padded else texts
    if numel(value):
        message = f"{user} compares text only with text, but got {describe(value)} and {describe(other)}."
        raise MatlabError(f"MATLAB:{user.upper()}:InputClass", message)
    return Cell(objects([], shape_of(value)))


def _operands(values: Sequence[Value], by_rows: bool, user: str) -> _Operands:
    kinds = set(map(type, values))
    container = next((kind for kind in (Strings, Cell) if kind in kinds), None)
    if container:
        values = [_as_texts(value, other, user) for value, other in zip(values, values[::-1], strict=True)]
    arrays = [elements_of(value, user) for value in values]
    if by_rows and container is Cell:
        runtime.current().warn(f"MATLAB:{user.upper()}:RowsFlagIgnored", f"{user} ignores 'rows' for a cell array.")
        by_rows = False
    if not by_rows:
        are_rows = [array.shape == (1, array.size) for array in arrays]
        return _Operands([array.reshape((-1, 1), order="F") for array in arrays], are_rows, container)
    for value in values:
        if len(shape_of(value)) > 2:
            raise arguments.invalid(user, "a matrix with 'rows'", value)
    width = max(array.shape[1] for array in arrays)
    return _Operands([_widened(array, width, user) for array in arrays], [False] * len(arrays), container)


def _widened(matrix: NDArray, width: int, user: str) -> NDArray:
    if matrix.shape[1] == width or matrix.shape == (0, 0):
        return matrix.reshape(len(matrix), width)
    if matrix.dtype == CHAR:
        return np.pad(matrix, ((0, 0), (0, width - matrix.shape[1])), constant_values=" ")
    message = f"With 'rows', {user} needs rows of one length, but they have {matrix.shape[1]} and {width} elements."
    raise MatlabError(f"MATLAB:{user.upper()}:AandBColnumAgree", message)


def _in_one_class(arrays: Sequence[NDArray], user: str) -> list[NDArray]:
    first, second = (array.dtype for array in arrays)
    if first == second:
        return list(arrays)
    if first.kind in "iu" and second.kind in "iu":
        raise MatlabError(f"MATLAB:{user.upper()}:InvalidInputsDataType", f"{user} cannot mix two integer classes.")
    dtype = mixed_type(first, second)
    return [as_ndarray(to_class(array, dtype)).astype(dtype).reshape(array.shape) for array in arrays]


def _comparable(a: NDArray, b: NDArray) -> tuple[NDArray, NDArray]:
    """Two arrays in one type, in which elements are equal just where == says so."""
    a, b = (codes_of(array) if array.dtype == CHAR else array for array in (a, b))
    if a.dtype == b.dtype:
        return a, b
    dtype = np.result_type(a, b)
    if {real_type(a.dtype), real_type(b.dtype)} == {F32, F64}:
        dtype = mixed_type(a.dtype, b.dtype)
    elif dtype == F64 and any(x.dtype.kind in "iu" and (np.abs(x.astype(F64)) >= 2**53).any() for x in (a, b)):
        # Python compares its integers with floats exactly.
        a, b = (np.where(array == array, array.astype(object), np.array(None)) for array in (a, b))
        return a, b
    with np.errstate(over="ignore"):
        return a.astype(dtype), b.astype(dtype)


def _positions(places: NDArray) -> NDArray:
    return (places + 1.0).reshape(-1, 1)


@builtin("[C, IA, IC] = unique(A, ORDER, 'rows')")
def unique(value: Value, *given: Value, nargout: int) -> Value:
    """The distinct elements or 'rows' of A, 'sorted' or in their 'stable' order. Each NaN is distinct.

    C is A(IA) and A is C(IC). IA has the 'first' place of each, or the 'last'.

    >> [c, ia] = unique([5 3 5 1], 'stable'); disp([c ia'])
         5     3     1     1     2     4
    """
    if nargout < 2 and not given and (texts := row_of_words(value)):
        return cell_row(sorted(set(texts)))
    words = _words(given, "unique", (*_ORDERS, "first", "last")) if given else set()
    operands = _operands([value], "rows" in words, "unique")
    (members,), (is_row,) = operands.members, operands.are_rows
    if nargout < 2 and members.shape[1] == 1 and members.dtype.kind in "fiub" and "stable" not in words:
        return operands.result(distinct_values(members[:, 0]).reshape(-1, 1), is_row)
    groups = groups_of(row_keys(members))
    chosen = groups.last() if "last" in words else groups.first()
    labels = np.arange(1.0, chosen.size + 1)
    if "stable" in words:
        order = chosen.argsort()
        chosen, labels[order] = chosen[order], labels.copy()
    found = operands.result(members.take(chosen, 0), is_row), _positions(chosen)
    return found if nargout < 3 else (*found, groups.spread(labels).reshape(-1, 1))


def _pooled(a: NDArray, b: NDArray) -> Groups:
    return groups_of(row_keys(np.concatenate(_comparable(a, b))))


def _locate(a: NDArray, b: NDArray) -> NDArray:
    """For each row of `a`, the number of the first equal row of `b`, or 0."""
    if a.shape[1] == 1 and a.dtype.kind != "O" and (len(b) <= _FEW_MEMBERS or a.size * b.size <= _FEW_PAIRS):
        a, b = _comparable(a, b)
        if a.dtype.kind != "O" and b.size:
            if a.size * b.size <= _FEW_PAIRS:
                matches = a == b.T
                return (matches.argmax(1) + 1.0) * matches.any(1)  # type: ignore[no-any-return]
            found = np.zeros(len(a), np.uint8)
            for number in range(len(b), 0, -1):
                np.putmask(found, a[:, 0] == b[number - 1, 0], number)
            return found.astype(F64)
    if a.shape[1] == 1 and a.dtype.kind == "O":
        numbers = dict(zip(b[::-1, 0].tolist(), range(len(b), 0, -1), strict=True)) | {None: 0}
        return np.array([numbers.get(text, 0) for text in a[:, 0].tolist()], F64)
    if len(a) <= _FEW_MEMBERS and b.size and a.dtype == b.dtype and a.dtype.kind != "O":
        hits = [(row == b).all(1).nonzero()[0] for row in a]
        return np.array([places[0] + 1.0 if places.size else 0.0 for places in hits])
    if a.shape[1] == 1 and a.dtype == b.dtype == F64 and len(b) <= _MOST_SEARCHED:
        return _searched(a[:, 0], b[:, 0])
    groups = _pooled(b, a)
    first = groups.first()
    return groups.spread(np.where(first < len(b), first + 1.0, 0.0))[len(b) :]


def _searched(a: NDArray, b: NDArray) -> NDArray:
    """For vectors. Of equal members the first sorts last, where a search ends."""
    backwards = np.flatnonzero(b == b)[::-1]
    order = backwards.take(b.take(backwards).argsort(kind="stable"))
    members = np.append(np.nan, b.take(order))
    places = bulk.count_not_above(members[1:], a)
    places *= members.take(places) == a
    return np.append(0.0, order + 1.0).take(places)


def _fill_members(a: NDArray, b: NDArray, is_member: NDArray, where: NDArray | None = None) -> None:
    found = _locate(a.reshape((-1, 1), order="F"), b.reshape((-1, 1), order="F")).reshape(a.shape, order="F")
    np.not_equal(found, 0, out=is_member)
    if where is not None:
        where[...] = found


@builtin("[TF, WHERE] = ismember(A, B, 'rows')", takes="sized")
def ismember(a: Value, b: Value, *given: Value, nargout: int) -> Value:
    """Whether each element of A, or each of its 'rows', is in B, and the first place where it is, or 0.

    >> [tf, where] = ismember({'b', 'z'}, {'a', 'b'}); disp([tf where])
         1     0     2     0
    """
    if not given and (known := _scalar_members(a, b)) is not None:
        return (True, known.index(a) + 1.0) if a == a and a in known else (False, 0.0)
    by_rows = bool(given) and "rows" in _words(given, "ismember", ())
    if not by_rows and dtype_of(a) is not None and dtype_of(b) is not None:
        items = [array_operand(settled(value), "ismember") for value in (a, b)]
        outputs = [(items[0].shape, BOOL), (items[0].shape, F64)][: max(nargout, 1)]
        time = (items[0].size + items[1].size) * _TIME_PER_ELEMENT
        return tuple(tasks.run("ismember", _fill_members, items, outputs, time))
    members = _operands([plain(a), plain(b)], by_rows, "ismember").members
    found = _locate(*members)
    is_per_element = dtype_of(a) != CHAR and found.size == numel(a) and members[0].shape[1] == 1 and not by_rows
    found = found.reshape(shape_of(a) if is_per_element else (-1, 1), order="F")
    return found != 0, found


@shortcut("ismember")
def _quick_ismember(given: tuple[Value, ...]) -> Value:
    """For a short vector of doubles: its elements among a few, or it as a row of a small matrix."""
    if len(given) not in (2, 3) or not is_short_vector(given[0]):
        return None
    a, b, *words = given
    if type(b) is not np.ndarray or b.dtype is not F64 or a.size * b.size > _FEW_PAIRS:
        return None
    if not words:
        return (a.reshape(-1, 1) == b.ravel()).any(1).reshape(a.shape)
    if type(words[0]) is str and words[0] == "rows" and a.shape == (1, *b.shape[1:]):
        return bool(np.count_nonzero((a == b).all(1)))
    return None


def _scalar_members(a: Value, b: Value) -> list[Value] | None:
    """B as a list, for the commonest calls: one word in a cell, one letter in a word, or one number in an array."""
    if type(a) is float and type(b) is np.ndarray and b.dtype == F64:
        return b.ravel("F").tolist()
    if type(a) is type(b) is str and len(a) == 1:
        return list(b)
    if type(a) is str and type(b) is Cell:
        texts = [*map(as_text, b.items())]
        return None if None in texts else texts
    return None


_Choice = Callable[[Groups, int], NDArray]
"""Gives the groups to keep, from a pool in which the first operand has that many members."""


def _combine(user: str, choose: _Choice, a: Value, b: Value, given: Sequence[Value]) -> Value:
    words = _words(given, user, _ORDERS)
    operands = _operands([a, b], "rows" in words, user)
    alike = _in_one_class(operands.members, user)
    count = len(alike[0])
    groups = _pooled(*(alike if user in ("union", "setxor") else operands.members))
    kept = choose(groups, count).nonzero()[0]
    first = groups.first()[kept]
    if "stable" in words:
        order = first.argsort()
        kept, first = kept[order], first[order]
    is_row = operands.are_rows[0] if user == "setdiff" else all(operands.are_rows)
    result = operands.result(np.concatenate(alike).take(first, 0), is_row)
    if user == "intersect":
        from_a = np.add.reduceat(groups.order < count, groups.starts, dtype=np.intp)[kept] if kept.size else kept
        return result, _positions(first), _positions(groups.order[groups.starts[kept] + from_a] - count)
    from_each = _positions(first[first < count]), _positions(first[first >= count] - count)
    return result, *from_each[: 1 if user == "setdiff" else 2]


def declare_operation(signature: str, summary: str, output: str, choose: _Choice) -> None:
    user = name_in(signature)
    combine = functools.partial(_combine, user, choose)
    options = "It is 'sorted' or in 'stable' order, and 'rows' compares whole rows."
    text = f"{summary}\n\n{options}\n\n>> disp({user}([3 1 2], [4 3]))\n{output}"
    declare(signature, text, lambda a, b, *given: combine(a, b, given))


def _is_shared(groups: Groups, count: int) -> NDArray:
    return (groups.first() < count) & (groups.last() >= count)


declare_operation(
    "[C, IA, IB] = union(A, B, ORDER, 'rows')",
    "What is in A or B, without repeats. C is made of A(IA) and B(IB).",
    "     1     2     3     4",
    lambda groups, count: np.ones(groups.starts.size, bool),
)
declare_operation(
    "[C, IA, IB] = intersect(A, B, ORDER, 'rows')",
    "What is in both A and B, without repeats. C is A(IA) and B(IB).",
    "     3",
    _is_shared,
)
declare_operation(
    "[C, IA] = setdiff(A, B, ORDER, 'rows')",
    "What is in A but not in B, without repeats. C is A(IA).",
    "     1     2",
    lambda groups, count: groups.last() < count,
)
declare_operation(
    "[C, IA, IB] = setxor(A, B, ORDER, 'rows')",
    "What is in just one of A and B, without repeats. C is made of A(IA) and B(IB).",
    "     1     2     4",
    lambda groups, count: ~_is_shared(groups, count),
)


def _quick_set(operation: Callable[[set[Value], list[Value]], set[Value]], given: tuple[Value, ...]) -> Value:
    """For rows of a few words, or of a few positive doubles, as in sets of indices."""
    if len(given) == 2 and (first := row_of_words(given[0])) and (second := row_of_words(given[1])):
        return cell_row(sorted(operation(set(first), second)))
    if len(given) != 2 or not all(is_short_vector(one) and one.shape <= (1, _FEW_INDICES) for one in given):
        return None
    a, b = (one[0].tolist() for one in given)
    if not (min(a + b) > 0 and sum(a + b) < np.inf):
        return None
    return normal(np.array([sorted(operation(set(a), b))], F64))


for _name, _operation in (("setdiff", set.difference), ("union", set.union), ("intersect", set.intersection)):
    shortcut(_name)(functools.partial(_quick_set, _operation))
