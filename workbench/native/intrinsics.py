"""The unsafe operations that native functions are written in. Atomics are sequentially consistent."""

from __future__ import annotations

import ctypes
import platform
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from workbench.native import symbols
from workbench.native.structs import Pointer

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_TYPES = {
    "i": types.int64,
    "w": types.int32,
    "f": types.float64,
    "p": types.CPointer(types.int64),
    "b": types.boolean,
    "v": types.none,
}


def _signature(text: str) -> Any:
    """`ii>f` takes two integers and gives a float; see _TYPES."""
    parameters, result = text.split(">")
    return _TYPES[result](*(_TYPES[letter] for letter in parameters))


def emitted(text: str, emit: Callable[..., Any]) -> Any:
    """An operation whose code `emit(builder, *arguments)` writes."""
    signature = _signature(text)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type is types.none else result

    typers: list[Callable[..., Any]] = [
        lambda _: (signature, generate),
        lambda _, a: (signature, generate),
        lambda _, a, b: (signature, generate),
        lambda _, a, b, c: (signature, generate),
        lambda _, a, b, c, d: (signature, generate),
    ]
    return intrinsic(typers[len(signature.args)])


def external(name: str, text: str) -> Any:
    """A C function, to be called from native functions."""
    assert name in symbols.KNOWN, name
    return types.ExternalFunction(name, _signature(text))


def data_symbol(name: str) -> Callable[[], int]:
    """A function that gives the address of a C variable."""

    def emit(builder: Any) -> Any:
        variable = builder.module.globals.get(name) or ir.GlobalVariable(builder.module, _I8, name)
        return builder.ptrtoint(variable, _I64)

    function: Callable[[], int] = emitted(">i", emit)
    return function


def _call_through(builder: Any, address: Any, arguments: list[Any]) -> Any:
    signature = ir.FunctionType(_I64, [_I64] * len(arguments))
    return builder.call(builder.inttoptr(address, signature.as_pointer()), arguments)


def _type_call(_: Any, address: Any, arguments: Any) -> Any:
    words = types.UniTuple(types.int64, len(arguments))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_through(builder, values[0], cgutils.unpack_tuple(builder, values[1]))

    return types.int64(types.int64, words), generate


def _pause(builder: Any) -> None:
    if platform.machine().lower() in ("x86_64", "amd64"):
        signature = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.sse2.pause"), [])


def _clock(builder: Any) -> Any:
    if sys.version_info < (3, 13):
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_I64, []), "workbench_clock")
        return builder.call(function, [])
    result = cgutils.alloca_once(builder, _I64)
    signature = ir.FunctionType(_I32, [result.type])
    builder.call(cgutils.get_or_insert_function(builder.module, signature, "workbench_clock"), [result])
    return builder.load(result)


def _compare_and_swap(builder: Any, place: Any, expected: Any, value: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(place, expected, value, "seq_cst", "seq_cst"), 1)


def _load_as(kind: Any) -> Callable[[Any, Any], Any]:
    return lambda builder, address: builder.load(builder.inttoptr(address, kind.as_pointer()))


def _store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()))


def _copy(builder: Any, target: Any, source: Any, count: Any) -> None:
    target, source = (builder.inttoptr(address, _I8.as_pointer()) for address in (target, source))
    cgutils.raw_memcpy(builder, target, source, count, 1)


def _on_stack(builder: Any) -> Any:
    return cgutils.alloca_once(builder, _I64, size=STACK_WORDS)


STACK_WORDS = 128
assert ctypes.sizeof(ctypes.c_void_p) == 8, "addresses are kept in 64-bit words"

atomic_load: Callable[[Pointer], int] = emitted("p>i", lambda b, place: b.load_atomic(place, "seq_cst", 8))
atomic_swap: Callable[[Pointer, int], int] = emitted("pi>i", lambda b, p, v: b.atomic_rmw("xchg", p, v, "seq_cst"))
fetch_add: Callable[[Pointer, int], int] = emitted("pi>i", lambda b, p, v: b.atomic_rmw("add", p, v, "seq_cst"))
compare_and_swap: Callable[[Pointer, int, int], bool] = emitted("pii>b", _compare_and_swap)

words_at: Callable[[int], Pointer] = emitted("i>p", lambda b, address: b.inttoptr(address, _I64.as_pointer()))
address_of: Callable[[Pointer], int] = emitted("p>i", lambda b, place: b.ptrtoint(place, _I64))
stack_words: Callable[[], Pointer] = emitted(">p", _on_stack)
load_real: Callable[[int], float] = emitted("i>f", _load_as(ir.DoubleType()))
load_single: Callable[[int], float] = emitted(
    "i>f", lambda b, address: b.fpext(_load_as(ir.FloatType())(b, address), ir.DoubleType())
)
store_real: Callable[[int, float], None] = emitted("if>v", _store)
load_int32: Callable[[int], int] = emitted("i>i", lambda b, address: b.sext(_load_as(_I32)(b, address), _I64))
load_byte: Callable[[int], int] = emitted("i>i", lambda b, address: b.zext(_load_as(_I8)(b, address), _I64))
store_byte: Callable[[int, int], None] = emitted("ii>v", lambda b, address, v: _store(b, address, b.trunc(v, _I8)))
store_int32: Callable[[int, int], None] = emitted("ii>v", lambda b, at, v: _store(b, at, b.trunc(v, _I32)))
store_single: Callable[[int, float], None] = emitted(
    "if>v", lambda b, address, value: _store(b, address, b.fptrunc(value, ir.FloatType()))
)
copy_bytes: Callable[[int, int, int], None] = emitted("iii>v", _copy)

call: Callable[[int, tuple[int, ...]], int] = intrinsic(_type_call)
pause: Callable[[], None] = emitted(">v", _pause)
now: Callable[[], int] = emitted(">i", _clock)
yield_core: Callable[[], int] = external("workbench_yield", ">w")
