"""A device's kernels: built or loaded in the background, and cached on disk."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import queue
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyopencl as cl

from workbench.backends.opencl import kernels
from workbench.native import cache, loader, modules
from workbench.vp import threads
from workbench.vp.device import Built, DeviceError, Variety

_OPTIONS = ["-cl-fp32-correctly-rounded-divide-sqrt"]
_SOURCES = "vp/layout.py", "vp/ir.py", "backends/*.py", "backends/opencl/*.py"
# Loading one takes a few milliseconds, in which its segments would go to the CPU and take their data with them.
MOST_LOADED_AHEAD = 32
_NEEDED, _EXPECTED = range(2)


class Kernel(NamedTuple):
    function: Any
    variety: Variety


def translated(error: Exception) -> DeviceError:
    return DeviceError(str(error).strip().partition("\n")[0])


@contextlib.contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        raise translated(error) from None


class Builder:
    def __init__(self, name: str, context: Any, device: Any, identity: str) -> None:
        self._name, self._context, self._device = name, context, device
        self._identity = cache.digest(identity, *map(modules.digest_of_files, _SOURCES), *_OPTIONS)
        self._kernels: dict[Variety, Kernel | DeviceError | None] = {}
        self._loaded: dict[str, Any] = {}  # functions, by the cache's entry
        self._used: list[str] = []  # the first entries that this process has asked for
        self._list_of_used = f"opencl-used-{self._identity}.json"
        self._jobs: queue.PriorityQueue[tuple[int, int, Callable[[], object]]] | None = None
        self._numbers = itertools.count()

    def load_recent(self) -> None:
        """People run a script again and again, so begin on the kernels that the last run used."""
        for entry in json.loads(cache.read(self._list_of_used) or "[]"):
            self._in_background(_EXPECTED, functools.partial(self._load, entry))

    def kernel(self, variety: Variety, wait: bool, on_built: Callable[[Built], None]) -> Kernel | None:
        """As that of `vp.device.Device`."""
        is_new = variety not in self._kernels
        if is_new or (wait and self._kernels[variety] is None):
            entry = f"opencl-{cache.digest(self._identity, repr(variety))}.bin"
            build, self._kernels[variety] = functools.partial(self._build, variety, entry, on_built), None
            if wait or entry in self._loaded:
                build()
            else:
                self._in_background(_NEEDED, build)
            if is_new and not wait and len(self._used) < MOST_LOADED_AHEAD:
                self._used.append(entry)
                self._in_background(_EXPECTED, lambda: cache.write(self._list_of_used, json.dumps(self._used).encode()))
        found = self._kernels[variety]
        if isinstance(found, DeviceError):
            raise DeviceError(*found.args)
        return found

    def _in_background(self, urgency: int, job: Callable[[], object]) -> None:
        if self._jobs is None:
            self._jobs = queue.PriorityQueue()
            threading.Thread(target=self._serve, name=f"{self._name} builds", daemon=True).start()
        self._jobs.put((urgency, next(self._numbers), job))

    def _serve(self) -> None:
        assert self._jobs is not None
        building = threads.exit_guard()
        while True:
            *_, job = self._jobs.get()
            with building:
                if threads.is_exiting.is_set():
                    return
                job()

    def _build(self, variety: Variety, entry: str, on_built: Callable[[Built], None]) -> None:
        started = time.perf_counter_ns()
        try:
            function = (cached := self._load(entry)) or self._compile(kernels.render(variety), entry)
        except DeviceError as error:
            self._kernels[variety] = DeviceError(f"a kernel did not build: {error}")
            return
        self._kernels[variety] = Kernel(function, variety)
        # Launches have only its address, and a build in the background may yet replace it.
        loader.keep_forever(function)
        on_built(Built(started, time.perf_counter_ns(), cached is not None))

    def _load(self, entry: str) -> Any:
        """None where the cache has no binary that serves."""
        if entry not in self._loaded and (binary := cache.read(entry)):
            with contextlib.suppress(cl.Error):
                self._loaded[entry] = _function_of(cl.Program(self._context, [self._device], [binary]))
        return self._loaded.get(entry)

    def _compile(self, text: str, entry: str) -> Any:
        with translated_errors():
            program = cl.Program(self._context, text)
            function = _function_of(program)
            cache.write(entry, bytes(program.binaries[0]))
            return function


def _function_of(program: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return cl.Kernel(program.build(_OPTIONS, cache_dir=False), kernels.NAME)
