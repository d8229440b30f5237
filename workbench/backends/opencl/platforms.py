"""The system's OpenCL: its library, its devices and their contexts. It loads no engine.

A GPU's driver takes a few tenths of a second to start. PyOpenCL would hold the GIL meanwhile, and the script with it,
so the slow calls are made through ctypes.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import json
import os
import sys
import threading
from typing import Any

from workbench.native import cache

_GPU_FILES = ("nvidia", "nvhost", "nvgpu", "dri", "kfd", "dxg", "accel", "mali", "kgsl", "galcore", "pvr")
_CONTEXT_PLATFORM = 0x1084
_WAS_WANTED = f"gpu-was-wanted-{cache.digest()}.json"
_starting = threading.Lock()
_contexts: dict[int, Any] = {}


def may_have_gpu() -> bool:
    """Loading the drivers would take 0.1 s, only to find nothing."""
    try:
        return sys.platform != "linux" or any(name.startswith(_GPU_FILES) for name in os.listdir("/dev"))
    except OSError:
        return True


def note_whether_gpu_is_wanted(is_wanted: bool) -> None:
    cache.write(_WAS_WANTED, json.dumps(is_wanted).encode())


def start_gpus_if_last_wanted() -> None:
    """People run a script again and again. So if the last run had work for a GPU, it starts while the engine loads."""
    if may_have_gpu() and cache.read(_WAS_WANTED) == b"true":
        note_whether_gpu_is_wanted(False)
        # On this thread, since two that import the same packages can deadlock.
        if library():
            threading.Thread(target=_start_gpus, name="device start", daemon=True).start()


def _start_gpus() -> None:
    import pyopencl as cl

    # The search will meet any fault again, and report it.
    with contextlib.suppress(cl.Error):
        for device in filter(is_gpu, devices()):
            context_of(device)


@functools.cache
def library() -> ctypes.CDLL | None:
    """The OpenCL that PyOpenCL is linked with, which may be one that it brought along."""
    try:
        import pyopencl as cl
    except ImportError:
        return None
    extension = ctypes.CDLL(cl._cl.__file__)
    if hasattr(extension, "clFlush"):
        return extension
    from ctypes.util import find_library

    # Windows looks no further than the library that is named.
    path = find_library("OpenCL")
    return ctypes.CDLL(path) if path else None


def is_gpu(device: Any) -> bool:
    import pyopencl as cl

    return not device.type & cl.device_type.CPU


@functools.cache
def devices() -> list[Any]:
    """Each once, GPUs first."""
    if (opencl := library()) is None:
        return []
    import pyopencl as cl

    found = {}
    with _starting, contextlib.suppress(cl.Error):
        opencl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
        for platform in cl.get_platforms():
            with contextlib.suppress(cl.Error):
                # One driver can be registered twice. Its two identical GPUs, though, differ in position.
                for position, device in enumerate(platform.get_devices()):
                    found[platform.name, platform.version, position, device.name] = device
    return sorted(found.values(), key=lambda device: not is_gpu(device))


def context_of(device: Any) -> Any:
    """Raises PyOpenCL's errors."""
    import pyopencl as cl

    with _starting:
        if device.int_ptr not in _contexts:
            opencl: Any = library()
            opencl.clCreateContext.restype = ctypes.c_void_p
            properties = (ctypes.c_ssize_t * 3)(_CONTEXT_PLATFORM, device.platform.int_ptr, 0)
            listed = ctypes.byref(ctypes.c_void_p(device.int_ptr))
            made = opencl.clCreateContext(properties, 1, listed, None, None, None)
            # Where that fails, PyOpenCL's own attempt says why.
            _contexts[device.int_ptr] = cl.Context.from_int_ptr(made, False) if made else cl.Context([device])
        return _contexts[device.int_ptr]
