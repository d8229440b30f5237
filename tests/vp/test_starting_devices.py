"""A GPU starts ahead of the engine only where the last run had work for one. PoCL stands in for it."""

import threading

import pytest

from workbench.backends.opencl import discovery, platforms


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
