"""The copies of blocks on devices. The issuer alone calls these."""

from __future__ import annotations

from workbench.native.jit import native, python_builtin
from workbench.vp.core.state import net_address
from workbench.vp.device_layout import Copy, Queue
from workbench.vp.layout import MOST_MAKERS, Block, Net


@python_builtin
def copy_on(block: Block, queue: int) -> int:
    """Or 0."""
    address = block.copies
    while address and Copy(address).queue != queue:
        address = Block(address).next
    return address


@python_builtin
def attach_copy(block: Block, copy: Copy) -> None:
    copy.original, Block(copy.address).next, block.copies = block.address, block.copies, copy.address


@python_builtin
def make_spare(copy: Copy) -> None:
    queue = Queue(copy.queue)
    copy.original, Block(copy.address).next, queue.spares = 0, queue.spares, copy.address


@native
def _unlinked(first: int, unwanted: int) -> int:
    """The first of a list, once one that is in it has been taken out."""
    if first == unwanted:
        return Block(unwanted).next
    before = Block(first)
    while before.next != unwanted:
        before = Block(before.next)
    before.next = Block(unwanted).next
    return first


@python_builtin
def drop_copy(copy: Copy) -> None:
    original = Block(copy.original)
    original.copies = _unlinked(original.copies, copy.address)
    make_spare(copy)


@python_builtin
def drop_copies(block: Block) -> None:
    """Leave the host with the only copy."""
    while block.copies:
        drop_copy(Copy(block.copies))
    block.is_away = block.peeks = 0
    for position in range(MOST_MAKERS):
        block.makers[position] = 0


@python_builtin
def take_spare(queue: Queue, size: int, may_queue: bool) -> int:
    """Or 0. With `may_queue` it may be one that kernels still use, but never one that a transfer does."""
    net, address = Net(net_address()), queue.spares
    while address:
        block = Block(address)
        is_idle = block.last_use < net.retired
        if block.size == size and (
            is_idle or (may_queue and not net.failures and block.last_unsplit_use < net.retired)
        ):
            queue.spares = _unlinked(queue.spares, address)
            if is_idle:
                block.failure = 0
            break
        address = block.next
    return address


@python_builtin
def take_stale_spare(queue: Queue, age: int) -> int:
    """One whose last user retired at least this many segments ago, or 0."""
    address = queue.spares
    while address and Block(address).last_use >= Net(net_address()).retired - age:
        address = Block(address).next
    if address:
        queue.spares = _unlinked(queue.spares, address)
    return address
