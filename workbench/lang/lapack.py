"""SciPy's BLAS and LAPACK, called by address so that they need no GIL."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib.machinery
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy
import threadpoolctl

from workbench.vp import net, tasks
from workbench.vp.ir import DType
from workbench.vp.layout import WORKERS

_PREFIXES = {"float32": "s", "float64": "d", "complex64": "c", "complex128": "z"}
# One core does about this many floating-point operations a nanosecond. It only ranks calls by length.
_FLOPS = 20
_LARGEST_UNSHARED = 64 * 64

_Result = TypeVar("_Result")

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _extension(name: str) -> Any:
    """A compiled module of `scipy.linalg`. The package itself would take ten times as long to import."""
    name = f"scipy.linalg.{name}"
    found = importlib.machinery.PathFinder.find_spec(name, [str(Path(scipy.__file__).with_name("linalg"))])
    if name in sys.modules or not (found and found.loader):
        return importlib.import_module(name)
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    # Left there, it would not become an attribute of the package once that is imported.
    if "scipy.linalg" not in sys.modules:
        sys.modules.pop(name, None)
    return module


_blas, _lapack, _wrapped_blas, _wrapped_lapack = map(_extension, ("cython_blas", "cython_lapack", "_fblas", "_flapack"))


def named(routine: str, dtype: DType) -> str:
    return _PREFIXES[dtype.name] + routine


@functools.cache
def address(name: str) -> int:
    capsule = _blas.__pyx_capi__.get(name) or _lapack.__pyx_capi__[name]
    return int(_capsule_pointer(capsule, _capsule_name(capsule)))


@functools.cache
def _libraries() -> Any:
    libraries = threadpoolctl.ThreadpoolController().select(user_api="blas")
    # NumPy's wheels bring a BLAS of their own, whose idle threads would spin on the workers' cores.
    ours = [one["filepath"] for one in libraries.info() if not Path(one["filepath"]).parent.match("numpy.libs")]
    return libraries.select(filepath=ours)


@functools.lru_cache(maxsize=1)
def _use_threads(count: int) -> None:
    for library in _libraries().lib_controllers:
        library.set_num_threads(count)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """For a routine made of many short steps, where threads would mostly wait for each other."""
    net.drain("a library call")
    _use_threads(1)
    try:
        yield
    finally:
        use_workers()


def alone_if_small(size: int, routine: Callable[..., _Result], *arguments: Any, **options: Any) -> _Result:
    """OpenBLAS shares out even a tiny substitution, which takes milliseconds when the other cores are busy."""
    # A segment in flight may be using the library's threads.
    if size > _LARGEST_UNSHARED or net.state.retired < net.state.next_id:
        return routine(*arguments, **options)
    _use_threads(1)
    try:
        return routine(*arguments, **options)
    finally:
        use_workers()


def use_workers() -> None:
    """Let the library have as many threads as the session has workers."""
    _use_threads(net.crews[WORKERS].count)


@functools.cache
def wrapped(routine: str, dtype: DType) -> Any:
    """SciPy's wrapper of the routine for this class. It runs at once on NumPy arrays, with little overhead."""
    name = named(routine, dtype)
    return getattr(_wrapped_lapack, name, None) or getattr(_wrapped_blas, name)


def call(routine: str, dtype: DType, arguments: Sequence[Any], written: Sequence[Any], flops: float) -> None:
    """Call the routine for this class. A `str` is a flag, an `int` a size, and a `float` a scalar of the class."""
    use_workers()
    name = named(routine, dtype)
    tasks.call(name, address(name), [_by_reference(item, dtype) for item in arguments], written, flops / _FLOPS)


def _by_reference(item: Any, dtype: DType) -> Any:
    if type(item) is str:
        return item.encode()
    if type(item) is int:
        if item >= 2**31:
            raise MemoryError("a dimension is too long for the linear algebra library")
        return np.int32(item).tobytes()
    return dtype.type(item).tobytes() if type(item) is float else item
