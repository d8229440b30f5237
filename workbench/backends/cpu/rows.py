"""LLVM code that walks rows of memory a vector at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.backends.cpu.llvm import Function, Module, scalar_type
from workbench.backends.primitives import BOOL, I64, DType, part_type
from workbench.native.structs import CACHE_LINE

_BYTE = np.dtype("u1")


def stored_as(dtype: DType) -> tuple[str, int]:
    """The scalar type in memory, and how many of those make an element."""
    return scalar_type(_BYTE if dtype == BOOL else part_type(dtype)), 2 if dtype.kind == "c" else 1


class RowFunction(Function):
    """A value is a list of vectors: one, or a complex number's two. A row's last vector may be part full."""

    def __init__(self, module: Module, lane_count: int) -> None:
        super().__init__(module, lane_count)
        self._remaining = self.is_partial = ""

    @contextlib.contextmanager
    def vectors(self, width: str) -> Iterator[str]:
        with self.loop(width, self.lanes) as column:
            self._remaining = self.let(f"sub i64 {width}, {column}")
            self.is_partial = self.let(f"icmp slt i64 {self._remaining}, {self.lanes}")
            yield column

    def mask(self) -> str:
        return self.let(f"icmp slt {self.type(I64)} {self.lane_numbers(I64)}, {self.splat(I64, self._remaining)}")

    def advance(self, pointer: str, count: str, step: str | int) -> str:
        return self.let(f"getelementptr i8, ptr {pointer}, i64 {self.let(f'mul i64 {count}, {step}')}")

    def load_repeated(self, dtype: DType, pointer: str) -> list[str]:
        scalar, count = stored_as(dtype)
        kind = f"<{count} x {scalar}>"
        element = self.let(f"load {kind}, ptr {pointer}, align 1")
        return self._unpack(dtype, self.shuffle(kind, element, "poison", list(range(count)) * self.lanes))

    def load(self, places: Sequence[tuple[DType, str, str | None]]) -> list[list[str]]:
        """A vector from each (class, pointer, step). The step is None where elements are adjacent."""
        slots = [self.slot(self._vector_type(dtype)) for dtype, _, _ in places]
        for is_partial in self.both_ways(self.is_partial):
            for (dtype, pointer, step), slot in zip(places, slots, strict=True):
                kind = self._vector_type(dtype)
                if step is not None:
                    value = self._gather(dtype, pointer, step, is_partial)
                elif is_partial:
                    filler = (kind, "zeroinitializer")
                    value = self.intrinsic(
                        "masked.load", kind, ("ptr", pointer), ("i32", "1"), self._mask(dtype), filler
                    )
                else:
                    value = self.let(f"load {kind}, ptr {pointer}, align 1")
                self.do(f"store {kind} {value}, ptr {slot}")
        return [
            self._unpack(dtype, self.let(f"load {self._vector_type(dtype)}, ptr {slot}"))
            for (dtype, _, _), slot in zip(places, slots, strict=True)
        ]

    def store(self, dtype: DType, pointer: str, step: str | None, value: Sequence[str]) -> None:
        kind, packed = self._vector_type(dtype), self._pack(dtype, value)
        if step is not None:
            staged = self.slot(kind)
            self.do(f"store {kind} {packed}, ptr {staged}")
            count = self.let(f"select i1 {self.is_partial}, i64 {self._remaining}, i64 {self.lanes}")
            self._copy(dtype, count, (staged, dtype.itemsize), (pointer, step))
            return
        for is_partial in self.both_ways(self.is_partial):
            if is_partial:
                self.intrinsic(
                    "masked.store", "void", (kind, packed), ("ptr", pointer), ("i32", "1"), self._mask(dtype)
                )
            else:
                self.do(f"store {kind} {packed}, ptr {pointer}, align 1")

    def prefetch(self, pointer: str, size: int) -> None:
        """Into the second-level cache. The address need not be valid."""
        self.module.add("prefetch", "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)")
        for offset in range(0, size, CACHE_LINE):
            self.do(f"call void @llvm.prefetch.p0(ptr {self.advance(pointer, '1', offset)}, i32 0, i32 2, i32 1)")

    def half_of(self, dtype: DType, vector: str, is_upper: bool) -> str:
        half = self.lanes // 2
        if half == 1:
            return self.let(f"extractelement {self.type(dtype)} {vector}, i32 {int(is_upper)}")
        return self.shuffle(self.type(dtype), vector, "poison", range(half * is_upper, half * (is_upper + 1)))

    def store_scalar(self, dtype: DType, pointer: str, value: Sequence[str]) -> None:
        scalar = stored_as(dtype)[0]
        for position, part in enumerate(value):
            stored = self.let(f"zext i1 {part} to i8") if dtype == BOOL else part
            place = self.let(f"getelementptr {scalar}, ptr {pointer}, i64 {position}")
            self.do(f"store {scalar} {stored}, ptr {place}, align 1")

    def _vector_type(self, dtype: DType) -> str:
        scalar, count = stored_as(dtype)
        return f"<{self.lanes * count} x {scalar}>"

    def _mask(self, dtype: DType) -> tuple[str, str]:
        order = [lane for lane in range(self.lanes) for _ in range(stored_as(dtype)[1])]
        return f"<{len(order)} x i1>", self.shuffle(self.type(BOOL), self.mask(), "poison", order)

    def _gather(self, dtype: DType, pointer: str, step: str, is_partial: bool) -> str:
        kind, (scalar, count) = self._vector_type(dtype), stored_as(dtype)
        if is_partial:
            staged = self.slot(kind)
            self.do(f"store {kind} zeroinitializer, ptr {staged}")
            self._copy(dtype, self._remaining, (pointer, step), (staged, dtype.itemsize))
            return self.let(f"load {kind}, ptr {staged}")
        # Scalar loads: the gather instruction is slower than these on many CPUs.
        vector = "poison"
        for lane in range(self.lanes):
            element = self.advance(pointer, str(lane), step)
            for part in range(count):
                place = self.let(f"getelementptr {scalar}, ptr {element}, i64 {part}")
                loaded = self.let(f"load {scalar}, ptr {place}, align 1")
                vector = self.let(f"insertelement {kind} {vector}, {scalar} {loaded}, i32 {lane * count + part}")
        return vector

    def _copy(self, dtype: DType, count: str, source: tuple[str, str | int], target: tuple[str, str | int]) -> None:
        kind = f"i{8 * dtype.itemsize}"
        with self.loop(count) as lane:
            element = self.let(f"load {kind}, ptr {self.advance(source[0], lane, source[1])}, align 1")
            self.do(f"store {kind} {element}, ptr {self.advance(target[0], lane, target[1])}, align 1")

    def _unpack(self, dtype: DType, stored: str) -> list[str]:
        kind = self._vector_type(dtype)
        if dtype.kind == "c":
            return [self.shuffle(kind, stored, "poison", range(part, 2 * self.lanes, 2)) for part in (0, 1)]
        return [self.let(f"icmp ne {kind} {stored}, zeroinitializer") if dtype == BOOL else stored]

    def _pack(self, dtype: DType, value: Sequence[str]) -> str:
        if dtype.kind == "c":
            order = [lane + part * self.lanes for lane in range(self.lanes) for part in (0, 1)]
            return self.shuffle(self.type(part_type(dtype)), value[0], value[1], order)
        if dtype == BOOL:
            return self.let(f"zext {self.type(BOOL)} {value[0]} to {self.type(_BYTE)}")
        return value[0]
