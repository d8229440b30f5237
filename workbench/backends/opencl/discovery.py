"""Finds and opens OpenCL devices, once for the process."""

from __future__ import annotations

import functools
import threading
from typing import NamedTuple

from workbench.backends.opencl import platforms
from workbench.vp.accelerator import Accelerator
from workbench.vp.device import DeviceError


class Found(NamedTuple):
    """A device, with either its accelerator or the reason why it is not used."""

    name: str
    description: str
    accelerator: Accelerator | None
    problem: str = ""


_opening = threading.RLock()
_gpus: list[list[Accelerator]] = []


def find(gpus_only: bool) -> list[Found]:
    with _opening:
        kinds = map(platforms.is_gpu, platforms.devices())
        return [_open(number) for number, is_gpu in enumerate(kinds) if is_gpu or not gpus_only]


def usable(gpus_only: bool) -> list[Accelerator]:
    return [found.accelerator for found in find(gpus_only) if found.accelerator]


def gpus_when_ready() -> list[Accelerator] | None:
    """Opening a GPU is slow, so the first call starts that and returns None, as do calls meanwhile."""
    _start_looking()
    return _gpus[0] if _gpus else None


@functools.cache
def _start_looking() -> None:
    if platforms.may_have_gpu():
        threading.Thread(target=_look, name="device search").start()
    else:
        _gpus.append([])


def _look() -> None:
    _gpus.append(usable(gpus_only=True))
    if _gpus[0]:
        platforms.note_whether_gpu_is_wanted(True)


@functools.cache
def _open(number: int) -> Found:
    from workbench.backends.opencl.device import OpenCLDevice

    device, kinds = platforms.devices()[number], list(map(platforms.is_gpu, platforms.devices()))
    name = f"{'gpu' if kinds[number] else 'opencl'}{kinds[:number].count(kinds[number])}"
    try:
        opened = OpenCLDevice(name, device)
    except DeviceError as error:
        return Found(name, device.name.strip(), None, str(error))
    return Found(name, opened.description, Accelerator(opened))
