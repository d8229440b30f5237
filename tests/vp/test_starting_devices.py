"""A GPU starts ahead of the engine only where the last run had work for one. PoCL stands in for it."""

import threading

import pytest
from net_support import PATIENCE

from workbench.backends.opencl import building, discovery, platforms
from workbench.backends.opencl.device import OpenCLDevice
from workbench.vp.device import Variety
from workbench.vp.ir import Program
from workbench.vp.layout import MAP


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Gives the devices that the start of a run opens."""
    opened, context_of = [], platforms.context_of
    discovery.usable(gpus_only=False)
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(discovery, "_gpus", [])
    monkeypatch.setattr(platforms, "may_have_gpu", lambda: True)
    monkeypatch.setattr(platforms, "is_gpu", lambda _: True)
    monkeypatch.setattr(platforms, "context_of", lambda device: opened.append(device) or context_of(device))

    def start():
        opened.clear()
        platforms.start_gpus_if_last_wanted()
        for thread in threading.enumerate():
            if thread.name == "device start":
                thread.join()
        return opened

    return start


def test_only_the_run_after_one_that_looked_for_a_gpu_starts_it_early(start):
    assert not start()
    discovery._look()
    assert start() == platforms.devices()
    assert not start()


def test_a_search_that_finds_no_gpu_starts_nothing_later(start, monkeypatch):
    monkeypatch.setattr(discovery, "usable", lambda gpus_only: [])
    discovery._look()
    assert not start()


def test_a_gpu_loads_the_kernels_of_its_last_run_before_they_are_asked_for(monkeypatch, tmp_path):
    real = discovery.usable(gpus_only=False)[0].device
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(platforms, "is_gpu", lambda _: True)
    monkeypatch.setattr(OpenCLDevice, "_known_rates", lambda _: real.rates)
    used, other = (
        Variety(Program(("float32",), ((name, (0,)),), None), MAP, 2, (False,)) for name in ("abs", "negate")
    )

    def settled(device):
        idle = threading.Event()
        device._builder._in_background(building._EXPECTED, idle.set)
        assert idle.wait(PATIENCE)
        return device

    first, builds = OpenCLDevice("first run", real._device), []
    assert first.kernel(used, False, builds.append) is None
    settled(first)
    again = settled(OpenCLDevice("second run", real._device))
    assert again.kernel(used, False, builds.append) is not None
    assert again.kernel(other, False, builds.append) is None
    settled(again)
    assert [build.from_cache for build in builds] == [False, True, False]
