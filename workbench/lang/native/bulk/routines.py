"""Subscripts, searches, running sums, convolution and recursive filters. Nothing is contracted or reassociated."""

from __future__ import annotations

from workbench.lang.native.bulk.layout import BLOCK, RUNNING_MAX, RUNNING_SUM, TILE, Convolution
from workbench.native import records
from workbench.native.intrinsics import address_of, copy_bytes, load_real, stack_words, store_real, words_at
from workbench.native.jit import c_function, native, python_builtin_without_gil
from workbench.native.vectors import weighted_sums, whole_numbers

records.declare(Convolution)
_HIGHEST_SUBSCRIPT = 2.0**51
_add_weighted, _as_wholes = weighted_sums(BLOCK), whole_numbers(BLOCK)


@native
def _subscripts(target: int, source: int, count: int, limit: float) -> int:
    """Up to a block of them as integers. Gives the highest, or -1 where one is not whole or does not fit."""
    if count < BLOCK:
        for k in range(BLOCK):
            store_real(target + 8 * k, load_real(source + 8 * min(k, count - 1)))
        source = target
    return _as_wholes(target, source, limit)


@python_builtin_without_gil
def add_at(count: int, rows: int, columns: int, values: int, step: int, totals: int, height: int, width: int) -> int:
    """Add values, `step` bytes apart, to a matrix, or with no `columns` a vector. Gives the highest row, or -1."""
    places, others, reach = stack_words(), stack_words(), 0
    for start in range(0, count, BLOCK):
        size, first = min(count - start, BLOCK), values + step * start
        highest = _subscripts(address_of(places), rows + 8 * start, size, height)
        if highest < 0 or (columns and _subscripts(address_of(others), columns + 8 * start, size, width) < 0):
            return -1
        reach = max(reach, highest)
        for k in range(size if columns else 0):
            places[k] += (others[k] - 1) * height
        for k in range(size):
            total = totals - 8 + 8 * places[k]
            store_real(total, load_real(total) + load_real(first + step * k))
    return reach


@python_builtin_without_gil
def to_positions(count: int, source: int, target: int) -> int:
    """Subscripts as integers counted from 0. Gives the highest subscript, or -1 where one is none."""
    block, reach = stack_words(), 0
    for start in range(0, count, BLOCK):
        size = min(count - start, BLOCK)
        highest = _subscripts(address_of(block), source + 8 * start, size, _HIGHEST_SUBSCRIPT)
        if highest < 0:
            return -1
        reach = max(reach, highest)
        for k in range(size):
            words_at(target)[start + k] = block[k] - 1
    return reach


@python_builtin_without_gil
def count_not_above(length: int, edges: int, count: int, values: int, target: int) -> int:
    """For each value, how many of some rising edges are not above it. Searches go in step, so their loads overlap."""
    found = words_at(target)
    for start in range(0, count, BLOCK):
        end, left = min(start + BLOCK, count), length + 1
        for k in range(start, end):
            found[k] = 0
        while left > 1:
            half = left >> 1
            for k in range(start, end):
                is_below = load_real(values + 8 * k) < load_real(edges + 8 * (found[k] + half - 1))
                found[k] += half & (is_below - 1)
            left -= half
    return 0


@native
def _combined(kind: int, so_far: float, element: float) -> float:
    if kind < RUNNING_MAX:
        return so_far + element if kind == RUNNING_SUM else so_far * element
    wins = element > so_far if kind == RUNNING_MAX else element < so_far
    return element if wins or so_far != so_far else so_far


@python_builtin_without_gil
def accumulate(kind: int, before: int, length: int, after: int, source: int, result: int) -> int:
    """Along the middle one of three dimensions. Extremes skip NaN."""
    step, page = 8 * before, 8 * before * length
    for first in range(0, page * after, page):
        so_far = 0.0
        for offset in range(first, first + step, 8):
            so_far = load_real(source + offset)
            store_real(result + offset, so_far)
        for offset in range(first + step, first + page, 8):
            so_far = so_far if before == 1 else load_real(result + offset - step)
            so_far = _combined(kind, so_far, load_real(source + offset))
            store_real(result + offset, so_far)
    return 0


@native
def _clear(place: int, count: int) -> None:
    for k in range(count):
        store_real(place + 8 * k, 0.0)


@native
def _padded_column(job: Convolution, data: int, column: int, first: int, count: int, target: int) -> None:
    """Copy `count` rows from `first` on, with zeros for those outside the data."""
    before = min(max(-first, 0), count)
    inside = max(min(job.rows - first, count) - before, 0)
    _clear(target, before)
    copy_bytes(target + 8 * before, data + 8 * (column * job.rows + first + before), 8 * inside)
    _clear(target + 8 * (before + inside), count - before - inside)


@c_function
def convolve(plan: int, data: int, turned: int, scratch: int, result: int) -> int:
    """`turned` is the kernel, turned by half a turn. `scratch` holds a block, then a ring of padded columns."""
    job = Convolution(plan)
    taps, width, height = job.kernel_rows, job.kernel_columns, job.bottom - job.top
    ring, pitch = scratch + 8 * BLOCK, min(height, TILE) + taps + BLOCK
    for start in range(0, height, TILE):
        count, copied = min(height - start, TILE), 0
        for column in range(job.left, job.right):
            first, last = max(column - width + 1, 0), min(column + 1, job.columns)
            for source in range(max(first, copied), last):
                slot = ring + 8 * pitch * (source % width)
                _padded_column(job, data, source, job.top + start - taps + 1, count + taps + BLOCK, slot)
            copied, first_slot = last, first % width
            target = result + 8 * ((column - job.left) * height + start)
            for row in range(0, count, BLOCK):
                sums, slot = target + 8 * row if row + BLOCK <= count else scratch, first_slot
                _clear(sums, BLOCK)
                for source in range(first, last):
                    weights = turned + 8 * taps * (source - column + width - 1)
                    _add_weighted(sums, ring + 8 * (pitch * slot + row), weights, taps)
                    slot = slot + 1 if slot + 1 < width else 0
                if sums == scratch:
                    copy_bytes(target + 8 * row, scratch, 8 * (count - row))
    return 0


@python_builtin_without_gil
def filter_columns(length: int, columns: int, delays: int, b: int, a: int, x: int, y: int, state: int) -> int:
    """The transposed direct form, with a(1) = 1 and at least one delay. `state` has a column of them for each."""
    for column in range(columns):
        z = state + 8 * delays * column
        head = load_real(z)
        for offset in range(8 * length * column, 8 * length * (column + 1), 8):
            sample = load_real(x + offset)
            output = head + load_real(b) * sample
            store_real(y + offset, output)
            head = (load_real(z + 8) if delays > 1 else 0.0) + load_real(b + 8) * sample - load_real(a + 8) * output
            for k in range(8, 8 * delays, 8):
                later = load_real(z + k + 8) if k + 8 < 8 * delays else 0.0
                store_real(z + k, later + load_real(b + k + 8) * sample - load_real(a + k + 8) * output)
        store_real(z, head)
    return 0
