"""OpenCL kernels for programs, with the same order of reduction as the CPU's.

A kernel takes its buffers, then one struct of 64-bit words: the dimensions, and for each operand
either its offset and strides or, for a constant, its bytes in two words.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from workbench.backends.lowering import Fold, lower
from workbench.backends.opencl.source import Bindings, Source, c_type
from workbench.backends.primitives import parts, type_of
from workbench.vp.device import Variety
from workbench.vp.ir import INDEX, MODE_BITS, TABLE, decode_signature
from workbench.vp.layout import ACROSS, ALONG, CHUNK, DENSE, FIXED, LANES

NAME = "segment"
GROUP = 256
_ROWS_PER_GROUP = GROUP // LANES
_CONSTANT_BYTES = 16
# In a product, an item keeps a square of this many results a side in registers, and a group shares what it reads.
_TILE = 4
_TILE_WIDTH, _TILE_DEPTH = _TILE * LANES, _TILE * _ROWS_PER_GROUP
_EACH_ROW = f"for (long row = i1 * {CHUNK}, end = min(row + {CHUNK}, d1); row < end; row++) {{"


def render(variety: Variety) -> str:
    return _Kernel(variety).rendered()


def item_count(variety: Variety, dims: Sequence[int]) -> int:
    """Of a launch, in whole groups."""
    mode, rest = variety.signature & MODE_BITS, math.prod(dims[2:])
    if variety.is_running:
        return _round_up(dims[mode == ALONG] * rest, GROUP)
    if variety.shared_by_planes:
        return -(-dims[0] // _TILE_WIDTH) * _chunks(dims[1]) * -(-rest // _TILE_DEPTH) * GROUP
    if mode == ALONG:
        return _round_up(_chunks(dims[0]) * dims[1] * rest, _ROWS_PER_GROUP) * LANES
    if variety.per_item > 1:
        return -(-dims[0] // (variety.per_item * GROUP)) * dims[1] * rest * GROUP
    rows = _chunks(dims[1]) if mode == ACROSS else dims[1]
    return _round_up(dims[0] * rows * rest, GROUP)


def _chunks(length: int) -> int:
    return max(-(-length // CHUNK), 1)


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


class _Kernel:
    def __init__(self, variety: Variety) -> None:
        self._variety = variety
        self._lowered = lower(variety.program)
        self._output = len(variety.program.inputs)
        self._mode, self._walks = decode_signature(variety.signature, self._output + 1)
        self._source = Source()
        self._lines: list[str] = []
        self._first_word, self._word_count = [], variety.rank
        for is_constant in (*variety.constants, False):
            self._first_word.append(self._word_count)
            self._word_count += _CONSTANT_BYTES // 8 if is_constant else variety.rank + 1

    def rendered(self) -> str:
        fold = self._lowered.fold
        if self._variety.per_item > 1:
            self._map_several(self._variety.per_item)
        elif fold is None:
            self._find_position("get_global_id(0)", "d0", "d1")
            self._lines.append("if (!is_live) return;")
            self._store("i0", "i1", self._element("i0", "i1"))
        elif self._variety.is_running:
            self._run_through(fold)
        elif self._variety.shared_by_planes:
            self._fold_tiles(fold)
        elif self._mode == ACROSS:
            self._fold_across(fold)
        else:
            self._fold_along(fold)
        inputs = zip(self._variety.program.inputs, self._variety.constants, self._lowered.inputs, strict=True)
        buffers = [
            f"__global const {c_type(type_of(value))} *in{position}"
            for position, (kind, is_constant, value) in enumerate(inputs)
            if kind != INDEX and not is_constant
        ]
        buffers.append(f"__global {c_type(self._lowered.output_type)} *out")
        header = [
            f"typedef struct {{ long w[{self._word_count}]; }} Words;",
            f"__kernel void {NAME}({', '.join(buffers)}, const Words a) {{",
            *(f"const long d{axis} = a.w[{axis}];" for axis in range(self._variety.rank)),
        ]
        return self._source.text("\n".join([*header, *self._lines, "}"]))

    def _find_position(self, number: str, *first_lengths: str) -> None:
        """Split a running number into i0, i1 and so on. Division is slow on a GPU, and slowest in 64 bits."""
        lengths = [*first_lengths, *(f"d{axis}" for axis in range(len(first_lengths), self._variety.rank))]
        self._lines.append(f"ulong rest = {number}, quotient;")
        for axis, length in enumerate(lengths[:-1]):
            divided = f"rest >> 32 ? rest / ({length}) : (uint)rest / (uint)({length})"
            self._lines.append(f"quotient = rest < (ulong)({length}) ? 0 : {divided};")
            self._lines.append(f"const long i{axis} = rest - quotient * ({length}); rest = quotient;")
        self._lines.append(f"const long i{len(lengths) - 1} = rest; const bool is_live = rest < ({lengths[-1]});")

    def _offset(self, position: int, column: str, row: str) -> str:
        first = self._first_word[position]
        walk = None if position == self._output and self._mode == ALONG else self._walks[position]
        along = column if walk == DENSE else "0" if walk == FIXED else f"{column} * a.w[{first + 1}]"
        rank = 2 if any(self._variety.shared_by_planes[position : position + 1]) else self._variety.rank
        indices = [row, *(f"i{axis}" for axis in range(2, rank))]
        return " + ".join([f"a.w[{first}]", along, *(f"{i} * a.w[{first + 2 + k}]" for k, i in enumerate(indices))])

    def _element(self, column: str, row: str) -> list[str]:
        bindings: Bindings = {}
        for position, value in enumerate(self._lowered.inputs):
            dtype, name = type_of(value), f"x{position}"
            if self._variety.constants[position]:
                first = self._first_word[position]
                words = f"(long2)(a.w[{first}], a.w[{first + 1}])"
                count = _CONSTANT_BYTES // dtype.itemsize
                if dtype.kind == "c":
                    loaded = f"as_double2({words})" if count == 1 else f"as_float2(a.w[{first}])"
                else:
                    loaded = f"as_{c_type(dtype)}{count}({words}).s0"
            elif self._variety.program.inputs[position] == INDEX:
                loaded = self._offset(position, column, row)
            elif self._variety.program.inputs[position] == TABLE:
                loaded = f"(long)in{position}"
            else:
                loaded = f"in{position}[{self._offset(position, column, row)}]"
            self._lines.append(f"const {c_type(dtype)} {name} = {loaded};")
            bindings |= zip(parts(value), [f"{name}.x", f"{name}.y"] if dtype.kind == "c" else [name], strict=True)
        return self._source.evaluate(parts(self._lowered.element), bindings, self._lines)

    def _store(self, column: str, row: str, value: Sequence[str]) -> None:
        kind = c_type(self._lowered.output_type)
        self._lines.append(f"out[{self._offset(self._output, column, row)}] = ({kind})({', '.join(value)});")

    def _map_several(self, count: int) -> None:
        """All loads come before the stores, so that they overlap. A row's last group reaches back to be full."""
        width, kind = count * GROUP, c_type(self._lowered.output_type)
        self._find_position("get_group_id(0)", f"(d0 + {width - 1}) / {width}", "d1")
        self._lines.append(f"const int me = get_local_id(0), overlap = max((i0 + 1) * {width} - d0, 0L);")
        self._lines.append(f"const long first = i0 * {width} - overlap + me;")
        for step in range(0, width, GROUP):
            self._lines.append(f"{kind} result{step}; {{")
            self._lines.append(f"result{step} = ({kind})({', '.join(self._element(f'(first + {step})', 'i1'))}); }}")
        for step in range(0, width, GROUP):
            self._lines.append(f"if (me + {step} >= overlap)")
            self._store(f"(first + {step})", "i1", [f"result{step}"])

    def _declare_state(self, fold: Fold, prefix: str = "state") -> list[str]:
        initial = self._source.evaluate(fold.initial, {}, self._lines)
        names = [f"{prefix}{part}" for part in range(len(initial))]
        for term, name, value in zip(fold.initial, names, initial, strict=True):
            self._lines.append(f"{c_type(term.dtype)} {name} = {value};")
        return names

    def _merge_into(self, fold: Fold, state: list[str], later: list[str]) -> None:
        first, second = fold.parameters(), fold.parameters()
        bindings = dict(zip((*first, *second), (*state, *later), strict=True))
        merged = self._source.evaluate(fold.merge(first, second), bindings, self._lines)
        self._lines.extend(f"{name} = {value};" for name, value in zip(state, merged, strict=True))

    def _store_result(self, fold: Fold, state: list[str], column: str = "i0") -> None:
        final = fold.parameters()
        bindings = dict(zip(final, state, strict=True))
        self._store(column, "i1", self._source.evaluate(parts(fold.result(final)), bindings, self._lines))

    def _fold_across(self, fold: Fold) -> None:
        self._find_position("get_global_id(0)", "d0", _chunk_count("d1"))
        self._lines.append("if (!is_live) return;")
        state = self._declare_state(fold)
        self._lines.append(_EACH_ROW)
        self._merge_into(fold, state, self._element("i0", "row"))
        self._lines.append("}")
        self._store_result(fold, state)

    def _run_through(self, fold: Fold) -> None:
        """An item for each run, since any other order would change the bits."""
        is_along = self._mode == ALONG
        self._find_position("get_global_id(0)", *(("1", "d1") if is_along else ("d0", "1")))
        self._lines.append("if (!is_live) return;")
        state, place = self._declare_state(fold), ("k", "i1") if is_along else ("i0", "k")
        self._lines.append(f"for (long k = 0; k < {'d0' if is_along else 'd1'}; k++) {{")
        element = self._element(*place)
        self._merge_into(fold, state, element)
        self._lines.extend(f"if (k == 0) {name} = {value};" for name, value in zip(state, element, strict=True))
        self._store(*place, state)
        self._lines.append("}")

    def _fold_tiles(self, fold: Fold) -> None:
        """The compiler merges the loads that results share. Past an edge, an item repeats the last result."""
        tiles = (f"(d0 + {_TILE_WIDTH - 1}) / {_TILE_WIDTH}", f"(d2 + {_TILE_DEPTH - 1}) / {_TILE_DEPTH}")
        self._find_position("get_group_id(0)", tiles[0], _chunk_count("d1"), tiles[1])
        self._lines.append("const long me = get_local_id(0);")
        for k in range(_TILE):
            column = f"i0 * {_TILE_WIDTH} + me % {LANES} + {k * LANES}"
            plane = f"i2 * {_TILE_DEPTH} + me / {LANES} * {_TILE} + {k}"
            self._lines.append(f"const long column{k} = min({column}, d0 - 1), plane{k} = min({plane}, d2 - 1);")
        results = [
            (f"column{across}", f"{{ const long i2 = plane{down};", self._declare_state(fold, f"state{across}{down}"))
            for down, across in itertools.product(range(_TILE), repeat=2)
        ]
        self._lines.append(_EACH_ROW)
        for column, opening, state in results:
            self._lines.append(opening)
            self._merge_into(fold, state, self._element(column, "row"))
            self._lines.append("}")
        self._lines.append("}")
        for column, opening, state in results:
            self._lines.append(opening)
            self._store_result(fold, state, column)
            self._lines.append("}")

    def _fold_along(self, fold: Fold) -> None:
        shared = [f"shared{part}" for part in range(len(fold.initial))]
        for term, name in zip(fold.initial, shared, strict=True):
            self._lines.append(f"__local {c_type(term.dtype)} {name}[{GROUP}];")
        self._find_position(f"get_global_id(0) / {LANES}", _chunk_count("d0"), "d1")
        self._lines.append(f"const int me = get_local_id(0), lane = me % {LANES};")
        state = self._declare_state(fold)
        self._lines.append(f"const int length = is_live ? (int)min(d0 - i0 * {CHUNK}, {CHUNK}L) : 0;")
        self._lines.append(f"for (int k = lane; k < length; k += {LANES}) {{")
        element = self._element(f"(i0 * {CHUNK} + k)", "i1")
        self._merge_into(fold, state, [*element, "k"] if fold.locates else element)
        self._lines.append("}")
        self._lines.append(f"for (int width = {LANES // 2}; width > 0; width /= 2) {{")
        self._lines.extend(f"{name}[me] = {value};" for name, value in zip(shared, state, strict=True))
        self._lines.append("barrier(CLK_LOCAL_MEM_FENCE);\nif (lane < width) {")
        self._merge_into(fold, state, [f"{name}[me + width]" for name in shared])
        self._lines.append("}\nbarrier(CLK_LOCAL_MEM_FENCE);\n}\nif (is_live && lane == 0) {")
        self._store_result(fold, state)
        self._lines.append("}")


def _chunk_count(length: str) -> str:
    return f"max(({length} + {CHUNK - 1}) / {CHUNK}, 1L)"
