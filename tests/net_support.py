"""Holding the net still, so that a test can say what happens meanwhile without a stopwatch."""

import threading
import time
from unittest import mock

import numpy as np
from support import Bench

from workbench.backends.opencl import discovery
from workbench.vp import net, tasks
from workbench.vp.accelerator import Accelerator
from workbench.vp.device import Rates
from workbench.vp.layout import Report
from workbench.vp.placement import Placer

# Only a broken engine waits this long.
PATIENCE = 60
INSTANT = Rates(1, 1e-6, 1e-6, 1, 1e-9, 1e-9)


class Gate:
    """A segment that copies an array, but does not finish until the gate is opened."""

    def __init__(self, source, estimate=1000):
        self._opened = threading.Event()
        with mock.patch.object(tasks, "_HANDOVER_TIME", 0):
            (self.array,) = tasks.run("gate", self._copy, [source], [(source.shape, source.dtype)], estimate)

    def _copy(self, source, result):
        assert self._opened.wait(PATIENCE), "the main thread waited for a closed gate"
        result[...] = source

    def open(self):
        self._opened.set()


def issue(bench, code):
    """Run statements without waiting for their work. The session must be running."""
    bench._interpreter.run(code, bench._interpreter.frames[0])


def await_finished(identity):
    """Wait without helping, which the main thread otherwise would."""
    deadline = time.monotonic() + PATIENCE
    while identity >= net.state.retired and not net.segment_record(identity).finished[0]:
        assert time.monotonic() < deadline, "the segment never finished"
        time.sleep(0.001)


def newest():
    return net.state.next_id - 1


def segments(bench, text):
    """The traced segments of the statements that contain this text."""
    return [one for one in bench.trace.segments if one.location and text in one.location.text]


def column(length):
    return np.linspace(0, 1, length).reshape(-1, 1).copy()


class StandIn:
    """The real OpenCL device under another name and other rates. A test replaces the methods that are to misbehave."""

    def __init__(self, name, rates=INSTANT):
        self._real = discovery.usable(gpus_only=False)[0].device
        self.name, self.rates, self.is_gpu = name, rates, True

    def __getattr__(self, name):
        return getattr(self._real, name)

    def before_each_wait(self, action):
        """Python then waits for its kernels, and `action` may stall or refuse."""
        self.driver = self._real.driver._replace(end=0)
        self.finish = lambda *command: (action(), self._real.finish(*command))

    def take_a_microsecond(self):
        def finish(launch, segment):
            self._real.finish(launch, segment)
            Report(segment.report).started = Report(segment.report).finished - 1000

        self.driver, self.finish = self._real.driver._replace(end=0), finish

    def kernel(self, variety, wait, on_built):
        return self._real.kernel(variety, True, on_built)


def bench_with(*devices, is_forced=False):
    bench, accelerators = Bench(trace=True, workers=2), [Accelerator(device) for device in devices]
    bench._processor.placer = Placer(lambda: accelerators, is_forced)
    # As if the CPU had been given enough work to make devices worth a look.
    bench._processor.placer._offered = net.NEVER
    return bench
