"""Gets specialised kernels and compiled loops from the disk cache or the helper process. Nothing waits for a build."""

from __future__ import annotations

import contextlib
import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from workbench.backends.cpu.postponing import Postponed
from workbench.native import cache, loader, modules
from workbench.vp.device import Built, warn_once

if TYPE_CHECKING:
    import subprocess

Delivery = Callable[[loader.Function, Built], None]
# Kernels are never unloaded, and each kernel or loop takes two of the 65,530 mappings that Linux allows a process.
MOST_LOADED = 10_000
# Helpers in a row that end before their first answer.
_MOST_FAILURES = 3


class Specialiser:
    def __init__(self) -> None:
        self._loaded = weakref.WeakValueDictionary[str, loader.Function]()
        self._forget_helper()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_helper)

    def _forget_helper(self) -> None:
        self._waiting: dict[str, tuple[bytes, list[Delivery]]] = {}  # by name, the request and who made it
        self._unsent: list[bytes] = []
        self._changed = threading.Condition()
        self._postponed = Postponed(self._changed)
        self._is_started, self._failures = False, 0
        self.helper: subprocess.Popen[bytes] | None = None

    def request(self, order: tuple[Any, ...], deliver: Delivery, spent: Callable[[], int] | None = None) -> None:
        """Call `deliver` with the function, now or from another thread; or never, if no helper can build it.

        An order is the arguments of `helper.build`, as literals. With `spent`, its build may be postponed.
        """
        started = time.perf_counter_ns()
        name = f"{order[0]}_" + cache.digest(modules.source_digest(modules.LOOPS), repr(order))
        with self._changed:
            if not (function := self._loaded.get(name)):
                if len(self._loaded) >= MOST_LOADED:
                    warn_once(
                        f"{MOST_LOADED} kernels and loops are loaded, so new ones run more slowly until a restart"
                    )
                    return
                if code := cache.read(f"{name}.o"):
                    function = self._load(name, code)
            if function:
                deliver(function, Built(started, time.perf_counter_ns(), from_cache=True))
            elif spent:
                self._postponed.add(spent, lambda: self.request(order, deliver))
            elif self._failures < _MOST_FAILURES:
                if name not in self._waiting:
                    self._unsent.append(f"{(name, *order)!r}\n".encode())
                    self._waiting[name] = self._unsent[-1], []
                self._waiting[name][1].append(deliver)
                self._changed.notify_all()
                if not self._is_started:
                    self._start()

    def wait_until_sent(self) -> None:
        """Hand over the last requests before the process ends, so that the next run finds their kernels."""
        with self._changed:
            self._postponed.start_all()
            self._changed.wait_for(lambda: not self._unsent, timeout=0.1)

    def wait_until_idle(self, seconds: float) -> bool:
        with self._changed:
            self._postponed.start_all()
            return self._changed.wait_for(lambda: not self._waiting, seconds)

    def _load(self, name: str, code: bytes) -> loader.Function:
        # A loop goes when its text is edited or cleared. Any later statement may have a kernel's program.
        function = self._loaded[name] = loader.Function(name, code, is_passing=name.startswith("loop"))
        return function

    def _start(self) -> None:
        self._is_started = True
        try:
            threading.Thread(target=self._attend, name="compiler results", daemon=True).start()
        except RuntimeError:  # the system has no thread to spare
            self._note_end()

    def _attend(self) -> None:
        """One helper's whole life."""
        import subprocess

        # In a session of its own, Ctrl-C does not reach it; and it must not hold our stderr open.
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
        with (
            contextlib.suppress(OSError, RuntimeError, MemoryError),
            modules.start_helper("workbench.backends.cpu.helper", **options) as helper,
        ):
            self.helper = helper
            threading.Thread(target=self._send, args=(helper,), name="compiler requests", daemon=True).start()
            self._receive(helper)
        self._note_end()

    def _send(self, helper: subprocess.Popen[bytes]) -> None:
        assert helper.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # it has ended
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._unsent or self.helper is not helper)
                    if self.helper is not helper:
                        return
                    unsent, count = self._unsent, len(self._unsent)
                helper.stdin.write(b"".join(unsent[:count]))
                helper.stdin.flush()
                with self._changed:
                    del unsent[:count]
                    self._changed.notify_all()

    def _receive(self, helper: subprocess.Popen[bytes]) -> None:
        assert helper.stdout is not None
        while (header := helper.stdout.readline()).endswith(b"\n"):
            name, started, finished, size = header.decode().split()
            code = helper.stdout.read(int(size))
            if len(code) < int(size):
                break
            self._deliver(name, code, Built(int(started), int(finished), from_cache=False))

    def _deliver(self, name: str, code: bytes, built: Built) -> None:
        with self._changed:
            self._failures, (_, deliveries) = 0, self._waiting.pop(name)
            if code:
                function = self._loaded.get(name) or self._load(name, code)
                for deliver in deliveries:
                    deliver(function, built)
            else:
                warn_once("a kernel or loop did not compile, so it runs more slowly; please report this")
            self._changed.notify_all()

    def _note_end(self) -> None:
        """Another helper takes over what this one was asked for."""
        with self._changed:
            self.helper, self._is_started = None, False
            self._failures += bool(self._waiting)
            if self._failures >= _MOST_FAILURES:
                warn_once("the kernel compiler keeps stopping; new expressions and loops will run more slowly")
                self._waiting.clear()
            self._unsent = [request for request, _ in self._waiting.values()]
            self._changed.notify_all()
            if self._unsent:
                self._start()
