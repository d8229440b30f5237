"""Where a buffer's values are valid, and the transfers that make them valid elsewhere."""

from __future__ import annotations

import ctypes
from collections.abc import Collection
from typing import Any

import numpy as np

from workbench.vp import net, settings, threads
from workbench.vp.accelerator import Accelerator, holder_of
from workbench.vp.device import Device, DeviceError
from workbench.vp.device_layout import Copy
from workbench.vp.launch import reclaim_memory
from workbench.vp.layout import COMMAND, DEVICE_LANE, NONE, TASK, WORKERS, Block, Plan

QUICK_TRANSFER = 1 << 16
"""Bytes."""


def devices_with(block: Block) -> list[Device]:
    """Those that have a valid copy. `Block.is_away` says whether the host lacks one."""
    devices, address = [], block.copies
    while address:
        devices.append(holder_of(Copy(address)).device)
        address = Block(address).next
    return devices


def new_copy(accelerator: Accelerator, size: int, may_queue: bool, spared: Collection[int]) -> Copy:
    """Raises DeviceError if the device has no memory, even once the copies that are not spared have made way."""
    try:
        return accelerator.new_copy(size, may_queue)
    except DeviceError:
        try:
            return _after_draining(accelerator, size)
        except DeviceError:
            _evict(accelerator, size, spared)
            return _after_draining(accelerator, size)


def _after_draining(accelerator: Accelerator, size: int) -> Copy:
    net.drain("device memory")
    accelerator.free_spares()
    accelerator.device.release_memory()
    return accelerator.new_copy(size, may_queue=False)


def _evict(accelerator: Accelerator, size: int, spared: Collection[int]) -> None:
    """Send home the values that were used longest ago, unless all of them together would not make room."""
    current = [one for one in accelerator.valid_copies() if one.address not in spared]
    if sum(Block(one.address).size for one in current) < size:
        return
    for copy in sorted(current, key=lambda one: Block(one.address).last_use):
        size -= Block(copy.address).size
        # Bringing one home lets dead buffers go, and they may be among these.
        if copy.original:
            bring_to_host(Block(copy.original))
        if copy.original:
            net.drop_copy(copy.address)
        if size <= 0:
            return


def provide_host_memory(block: Block) -> None:
    if not net.provide_memory(block.address):
        reclaim_memory()
        if not net.provide_memory(block.address):
            raise MemoryError


def bring_to_host(block: Block, may_recur: bool = True) -> None:
    """Start a download, unless the host has the values or will have them."""
    if not block.is_away:
        return
    provide_host_memory(block)
    _transfer(block, Copy(block.copies), is_upload=False)
    block.is_away = False
    for plan in filter(None, block.makers[:]):
        Plan(plan).downloads += may_recur


def bring_to_device(block: Block, copy: Copy) -> None:
    """Start an upload into new device memory, by way of the host if need be."""
    bring_to_host(block)
    provide_host_memory(block)
    _transfer(block, copy, is_upload=True)
    net.attach_copy(block.address, copy.address)


def transfer_time(device: Device, size: int, is_upload: bool) -> float:
    rates = device.rates
    return rates.transfer_latency + size * (rates.per_uploaded_byte if is_upload else rates.per_downloaded_byte)


def _transfer(block: Block, copy: Copy, is_upload: bool) -> None:
    accelerator, size = holder_of(copy), block.size
    host: Any = (ctypes.c_uint8 * size).from_address(block.data)
    data = np.frombuffer(host, np.uint8)
    device, memory = accelerator.device, accelerator.memory_of(copy)

    def payload() -> None:
        try:
            (device.upload if is_upload else device.download)(memory, data)
        except DeviceError as error:
            raise accelerator.lose(error) from None

    accesses = (block.address, 0, size, not is_upload, copy.address, 0, size, is_upload)
    threads.start(DEVICE_LANE)
    net.make_room()
    # A lane takes longer to wake than a GPU to copy a little. A command that waits for nothing is left to its issuer.
    is_quick = (
        device.is_gpu
        and size <= QUICK_TRANSFER
        and net.unfinished_user(block.address, 0, size, not is_upload) == NONE
        and net.unfinished_user(copy.address, 0, size, is_upload) == NONE
    )
    time = int(transfer_time(device, size, is_upload))
    status = net.submit_other(COMMAND if is_quick else TASK, DEVICE_LANE, NONE, payload, 0, accesses, time, 0)
    identity, is_ready = divmod(status, 2)
    block.reuse = 0
    if is_quick:
        assert is_ready
        threads.run_task(net.segment_record(identity).address, net.thread_record(WORKERS, 0).address)
    if settings.trace:
        settings.trace.add_transfer(identity, device.name, size, is_upload)
