"""A value in a few words. Nothing here waits for work, starts any, or moves data."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from workbench.lang import runtime
from workbench.lang.callables import FunctionHandle
from workbench.lang.display import numbers
from workbench.lang.display.style import TIMES, Style, size_label
from workbench.lang.overloading import Object
from workbench.lang.values import (
    CHAR,
    PACKED_TYPES,
    Cell,
    Strings,
    StructArray,
    Value,
    class_of,
    from_units,
    shape_of,
    text_of_codes,
)
from workbench.vp import residency
from workbench.vp.array import Array, NDArray, block_behind
from workbench.vp.selection import Selection
from workbench.vp.values import fetch, is_ready

_ROOM, _MOST_ITEMS = 60, 12
_MOST_VISITED = 200
_MORE = "\N{HORIZONTAL ELLIPSIS}"
_CONTROL_PICTURES = 0x2400  # where Unicode's symbols for the control characters begin
_VISIBLE = {code: chr(_CONTROL_PICTURES + code) for code in range(ord(" "))}
_VISIBLE |= {ord("\n"): "\N{DOWNWARDS ARROW WITH CORNER LEFTWARDS}"}


def size(value: Value) -> str:
    if type(value) is not Selection:
        return size_label(shape_of(value))
    length = str(int(fetch(value.count)[0, 0])) if value.count and is_ready(value.count) else "?"
    return f"1{TIMES}{length}" if value.is_row else f"{length}{TIMES}1"


def kind(value: Value) -> str:
    return f"sparse {class_of(value)}" if type(value) in PACKED_TYPES else class_of(value)


def places(value: Value) -> list[str]:
    """Where a value's arrays are: on the "host", on devices, "pending", or made "on demand" from a formula."""
    return sorted({place for part in itertools.islice(_parts(value), _MOST_VISITED) for place in _places(part)})


def _parts(value: Value) -> Iterator[Value]:
    waiting = [value]
    for one in waiting:
        room = max(_MOST_VISITED - len(waiting), 1)
        if type(one) is dict and one:
            waiting += itertools.islice(one.values(), room)
        elif type(one) in (Cell, StructArray) and one.data.size:
            waiting += itertools.islice(one.data.flat, room)
        else:
            yield one
        if len(waiting) > 2 * _MOST_VISITED:
            return


def _places(value: Value) -> list[str]:
    array = value.values if type(value) is Selection else value
    if type(array) is not Array:
        return ["host"]
    if array.leaves is not None:
        return ["on demand"]
    block = block_behind(array)
    devices = [device.name for device in residency.devices_with(block)]
    if block.is_away:
        return devices
    return ["host", *devices] if is_ready(array) else ["pending"]


def number(element: np.generic) -> str:
    return numbers.alone(element, runtime.current().state(Style).numeric)


def text(units: str, room: int = _ROOM) -> str:
    shown = from_units(units[:room]).translate(_VISIBLE)
    return shown + _MORE if len(units) > room else shown


def _listed(texts: Iterable[str], separator: str = " ") -> str:
    shown = ""
    for count, one in enumerate(texts):
        if count == _MOST_ITEMS or len(shown) > _ROOM:
            return f"{shown}{separator}{_MORE}"
        shown += separator + one if count else one
    return shown


def _first_page(data: NDArray) -> NDArray:
    return data if data.ndim == 2 else _first_page(data[..., 0])


def _rows(data: NDArray, show: Callable[[Any], str]) -> str:
    return _listed((_listed(map(show, row)) for row in _first_page(data)), "; ")


def _array(data: NDArray) -> str:
    if not data.size:
        return "''" if data.dtype == CHAR else "[]"
    if data.dtype == CHAR:
        rows = _first_page(data)[:, : _ROOM + 1]
        return _listed((f"'{text(text_of_codes(np.ascontiguousarray(row).view(np.uint32)))}'" for row in rows), "; ")
    return number(data.flat[0]) if data.size == 1 else f"[{_rows(data, number)}]"


def preview(value: Value, is_inside: bool = False) -> str:
    """Empty where nothing more can be said than the size and the class."""
    found = type(value)
    if found is str:
        return f"'{text(value)}'"
    if found in (float, bool, complex, np.ndarray):
        return _array(np.array(value, ndmin=2, copy=None))
    if found is Array:
        return _array(fetch(value)) if is_ready(value) else ""
    if found is FunctionHandle:
        return text(value.text)
    if found is Strings and value.data.size:
        shown = _rows(value.data, lambda one: "<missing>" if one is None else f'"{text(one)}"')
        return shown if value.data.size == 1 else f"[{shown}]"
    if isinstance(value, Object) and (line := value.in_one_line()) is not None:
        return text(line)
    if is_inside:
        return ""
    if found is Cell:
        return "{" + (_rows(value.data, summary) if value.data.size else "") + "}"
    return _listed(map(text, _member_names(value)), ", ")


def _member_names(value: Value) -> Iterable[str]:
    if type(value) is StructArray:
        return value.fields
    return value if type(value) is dict else columns_of(value) or ()


def summary(value: Value) -> str:
    """For a value inside another."""
    return preview(value, is_inside=True) or f"{size(value)} {kind(value)}"


def columns_of(value: Value) -> dict[str, Value] | None:
    """The variables of a table, whose module is not imported for the asking."""
    found = getattr(value, "columns", None) if isinstance(value, Object) else None
    return found if type(found) is dict else None
