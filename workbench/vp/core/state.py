"""Named ways into the one net of the process."""

from __future__ import annotations

from workbench.native import records
from workbench.native.intrinsics import data_symbol
from workbench.native.jit import native
from workbench.native.structs import Struct
from workbench.vp import device_layout, layout
from workbench.vp.layout import MAX_OPERANDS, RING, Net, Operand, Segment

records.declare(
    *(kind for kind in Struct.__subclasses__() if kind.__module__ in (layout.__name__, device_layout.__name__))
)

net_address = data_symbol("workbench_net")
objects_address = data_symbol("workbench_objects")


@native
def segment_of(identity: int) -> Segment:
    return Segment(Net(net_address()).segments, identity % RING)


@native
def operand_of(access: int) -> Operand:
    return Operand(segment_of(access // MAX_OPERANDS).operands, access % MAX_OPERANDS)


@native
def jitter_of(number: int) -> int:
    """Sixteen bits that look random, and depend on the number and the net's `jitter` alone."""
    mixed = (Net(net_address()).jitter + number) * 0x5851F42D4C957F2D
    return ((mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D >> 40) & 0xFFFF


@native
def is_pending(access: int) -> bool:
    return access >= Net(net_address()).retired * MAX_OPERANDS
