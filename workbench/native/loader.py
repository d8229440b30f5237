"""Loads object code into this process."""

from __future__ import annotations

import ctypes
import functools
import os
import threading
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from workbench.native import symbols, target

_METH_FASTCALL = 0x80
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


def keep_forever(value: object) -> None:
    """Native threads may use `value` while the interpreter shuts down, so it must never be freed."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _new_engine() -> Any:
    with _lock:
        return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.new_machine())


@functools.cache
def _engine() -> Any:
    for name, address in symbols.addresses().items():
        llvm.add_symbol(name, address)
    keep_forever(engine := _new_engine())
    return engine


def supply(name: str, address: int) -> None:
    """Give the address of one of `symbols.OWN`, before loading code that uses it."""
    llvm.add_symbol(name, address)


def _link(engine: Any, code: bytes) -> None:
    """LLVM reads the object where it lies, so the caller must keep it."""
    with _lock:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()


def load(code: bytes) -> None:
    """For good."""
    keep_forever(code)
    _link(_engine(), code)


class Function:
    """The function of some object code. A passing one is unloaded with this record; any other stays for good."""

    def __init__(self, name: str, code: bytes, is_passing: bool) -> None:
        lasting = _engine()  # it also supplies the symbols
        # LLVM frees code only with its engine, which takes a millisecond and 30 KB of its own.
        self._engine, self._code = _new_engine() if is_passing else lasting, code
        _link(self._engine, code)
        with _lock:
            self.address = int(self._engine.get_function_address(name))
        if not is_passing:
            keep_forever(self)


def address_of(name: str) -> int:
    """The address of a loaded function, or 0."""
    engine = _engine()
    with _lock:
        return int(engine.get_function_address(name))


def builtin(name: str, bound: object = None) -> Callable[..., Any]:
    """A loaded `@python_builtin` function as a C built-in, which costs a tenth of a ctypes call."""
    address = address_of(name)
    if not address:
        raise target.BuildError(f"no native function is called {name}")
    definition = _MethodDefinition(name.encode(), address, _METH_FASTCALL, None)
    keep_forever(definition)
    function: Callable[..., Any] = _new_builtin(ctypes.addressof(definition), bound, None)
    return function
