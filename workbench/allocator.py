"""The C library's allocator, in processes that are wholly ours."""

from __future__ import annotations

import ctypes
import sys
import time

# glibc's options, with the largest values that it would reach by itself.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = (-1, 64 << 20), (-3, 32 << 20)
_SECONDS_BETWEEN_RETURNS = 2.0
_last_return = 0.0


def keep_freed_memory() -> None:
    """Temporary arrays of a few megabytes would otherwise go back to the system, and fault in again at each use."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(*_TRIM_THRESHOLD)
        set_option(*_MMAP_THRESHOLD)


def return_freed_memory() -> None:
    """Between commands. By itself the heap shrinks only from its end, so one late object pins all that lies below."""
    global _last_return
    if sys.platform == "linux" and time.monotonic() - _last_return > _SECONDS_BETWEEN_RETURNS:
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(ctypes.c_size_t(0))
        _last_return = time.monotonic()
