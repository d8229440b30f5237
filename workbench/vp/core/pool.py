"""Blocks and the pool of host memory. The issuer alone calls these."""

from __future__ import annotations

import sys
from collections.abc import Callable

from workbench.native.cpython import allocate, allocate_zeroed, decref, free, list_append, list_set_slice
from workbench.native.intrinsics import external, words_at
from workbench.native.jit import native, python_builtin
from workbench.native.structs import CACHE_LINE
from workbench.vp.core.copies import drop_copies
from workbench.vp.core.state import net_address, objects_address, segment_of
from workbench.vp.layout import NONE, SIZE_CLASSES, WORKERS, Block, Crew, Net, Objects

_BLOCK_SIZE = Block.SIZE
_HAS_HUGE_PAGES = sys.platform == "linux"
_MADV_HUGEPAGE = 14
_PAGE, _HUGE_PAGE = 4096, 2 << 20
# The pool may hold this much beyond the most that was ever in use at once.
_POOL_SLACK = 32 << 20
# A kernel that writes this much for each worker keeps them all busy, so it loses nothing by
# queueing behind the last users of a block, and gains memory that is still in the caches.
_COOLING_BYTES_PER_WORKER = 128 << 10

_advise: Callable[[int, int, int], int] = external("workbench_advise", "iiw>w")


@native
def _class_bytes(size_class: int) -> int:
    """Four classes to each doubling, from 64 bytes."""
    return (4 + size_class % 4) << (4 + size_class // 4)


@native
def _class_for(size: int) -> int:
    size_class = 0
    while _class_bytes(size_class + 4) < size:
        size_class += 4
    while _class_bytes(size_class) < size:
        size_class += 1
    return size_class


@python_builtin
def trim_pool(kept_bytes: int) -> None:
    net = Net(net_address())
    size_class = SIZE_CLASSES - 1
    while net.pooled_bytes > kept_bytes and size_class >= 0:
        chunk = net.pool[size_class]
        if chunk:
            net.pool[size_class] = words_at(chunk)[0]
            net.pooled_bytes -= _class_bytes(size_class)
            free(words_at(chunk)[-1])
        else:
            size_class -= 1


@python_builtin
def provide_memory(block: Block) -> bool:
    """Give the block host memory, if it has none; false where the system refuses."""
    if block.data:
        return True
    net = Net(net_address())
    size = _class_bytes(block.size_class)
    chunk = net.pool[block.size_class]
    if chunk:
        net.pool[block.size_class] = words_at(chunk)[0]
        net.pooled_bytes -= size
    else:
        trim_pool(max(net.peak_bytes - net.live_bytes - size, 0) + _POOL_SLACK)
        huge = _HAS_HUGE_PAGES and size >= _HUGE_PAGE
        raw = allocate(size + CACHE_LINE)
        if not raw:
            return False
        if huge:
            first_page = (raw + _PAGE - 1) & -_PAGE
            _advise(first_page, size - (first_page - raw), _MADV_HUGEPAGE)
        chunk = (raw + CACHE_LINE) & -CACHE_LINE
        words_at(chunk)[-1] = raw
    block.data = chunk
    net.live_bytes += size
    net.peak_bytes = max(net.peak_bytes, net.live_bytes)
    return True


@native
def discard(python_object: int) -> None:
    """Give up a reference, but not yet: see `empty_garbage`."""
    if python_object:
        list_append(Objects(objects_address()).garbage, python_object)
        decref(python_object)
        Net(net_address()).has_garbage = 1


@native
def empty_garbage() -> None:
    """Destructors may run Python code and enter the net again, so this comes last in every binding."""
    net = Net(net_address())
    if net.has_garbage:
        net.has_garbage = 0
        list_set_slice(Objects(objects_address()).garbage, 0, 1 << 62, 0)


@native
def free_block(block: Block) -> None:
    net = Net(net_address())
    if block.data and not block.owner:
        size = _class_bytes(block.size_class)
        words_at(block.data)[0] = net.pool[block.size_class]
        net.pool[block.size_class] = block.data
        net.pooled_bytes += size
        net.live_bytes -= size
    discard(block.owner)
    block.next = net.spare_blocks
    net.spare_blocks = block.address


@native
def release_block(block: Block) -> None:
    """Its buffer is gone. It becomes an orphan until the last segment that uses it retires."""
    net = Net(net_address())
    drop_copies(block)
    if block.last_use < net.retired:
        free_block(block)
        return
    if block.data:
        net.orphan_bytes += block.size
    is_large = block.size >= _COOLING_BYTES_PER_WORKER * Crew(net.crews, WORKERS).count
    if is_large and block.last_unsplit_use < net.retired and not block.owner:
        block.next = net.cooling
        net.cooling = block.address
    else:
        segment = segment_of(block.last_use)
        block.next = segment.orphans
        segment.orphans = block.address


@native
def free_orphans(first: int) -> int:
    """Free the blocks of a list that no segment uses any more, and return the list of the others."""
    net = Net(net_address())
    kept = last_kept = 0
    while first:
        block = Block(first)
        first = block.next
        if block.last_use < net.retired:
            if block.data:
                net.orphan_bytes -= block.size
            free_block(block)
        else:
            block.next = 0
            if last_kept:
                Block(last_kept).next = block.address
            else:
                kept = block.address
            last_kept = block.address
    return kept


@native
def _take_cooling(size_class: int) -> int:
    net = Net(net_address())
    previous, current = 0, net.cooling
    while current and Block(current).size_class != size_class:
        previous, current = current, Block(current).next
    if current:
        if previous:
            Block(previous).next = Block(current).next
        else:
            net.cooling = Block(current).next
        net.orphan_bytes -= Block(current).size
    return current


@native
def cooling_bytes_for(size: int) -> int:
    """The bytes of all cooling blocks, if a result of this size is small or will take one of them over; else 0."""
    address, total, size_class = Net(net_address()).cooling, 0, _class_for(size)
    fits = size < _COOLING_BYTES_PER_WORKER
    while address:
        block = Block(address)
        address, total = block.next, total + (block.size if block.data else 0)
        fits |= block.size_class == size_class and not Net(net_address()).failures
    return total if fits else 0


@native
def new_block(size: int, may_queue: bool) -> int:
    """A block for `size` bytes, or 0. With `may_queue` it may be one that earlier kernels still use."""
    net = Net(net_address())
    size_class = _class_for(size)
    if size_class >= SIZE_CLASSES:
        return 0
    address = 0
    if may_queue and not net.pool[size_class] and not net.failures:
        address = _take_cooling(size_class)
    if not address:
        address = net.spare_blocks
        if address:
            net.spare_blocks = Block(address).next
        else:
            address = allocate_zeroed(1, _BLOCK_SIZE)
            if not address:
                return 0
        block = Block(address)
        block.data = block.owner = block.failure = 0
        block.last_read = block.last_write = block.last_use = block.last_unsplit_use = NONE
    block = Block(address)
    block.size, block.size_class, block.reuse = size, size_class, 0
    return address
