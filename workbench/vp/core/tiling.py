"""Turns a kernel's shape into tiles, and runs them."""

from __future__ import annotations

from workbench.native.intrinsics import address_of, call, stack_words
from workbench.native.jit import native
from workbench.vp.core.state import jitter_of, net_address
from workbench.vp.layout import (
    ACROSS,
    ALONG,
    CHUNK,
    DENSE,
    FIXED,
    LANES,
    LOCATE,
    MAP,
    MAX_SHARES,
    STRIDED,
    WORKERS,
    Crew,
    Cursor,
    Net,
    Operand,
    Plan,
    Report,
    Segment,
    Share,
)

# Below this, waking another core costs more than it saves.
SPLIT_TIME = 12_000
_MIN_PIECE_TIME, _MAX_PIECE_TIME = 3_000, 60_000
_PIECES_PER_WORKER = 4
# Rows shorter than this waste most of a vector, so a longer dimension takes their place.
_SHORT_ROW = 12
# The cache lines that a strided row of this length touches are still there for the next row.
_STRIDED_ROW = 256
# The accumulators of a reduction across rows stay in the first-level cache.
_ACROSS_ROW = 2048
_ROW_MULTIPLE = 64


@native
def _copy_dimension(segment: Segment, source: int, target: int) -> None:
    segment.dims[target] = segment.dims[source]
    for position in range(segment.operand_count):
        strides = Operand(segment.operands, position).strides
        strides[target] = strides[source]


@native
def move_dimension(segment: Segment, source: int, target: int) -> None:
    """Move a dimension to an earlier place. The slot after the last is spare."""
    if source > target:
        _copy_dimension(segment, source, segment.rank)
        while source > target:
            _copy_dimension(segment, source - 1, source)
            source -= 1
        _copy_dimension(segment, segment.rank, target)


@native
def _continues(segment: Segment, earlier: int, later: int) -> bool:
    for position in range(segment.operand_count):
        strides = Operand(segment.operands, position).strides
        if strides[later] != strides[earlier] * segment.dims[earlier]:
            return False
    return True


@native
def _collapse(segment: Segment, axis: int) -> int:
    """Drop dimensions of one element and merge those that follow on in memory. Return where `axis` is then."""
    rank, new_axis = 0, -1
    for dimension in range(segment.rank):
        if dimension == axis:
            new_axis = rank
        elif segment.dims[dimension] == 1:
            continue
        elif rank > 0 and new_axis != rank - 1 and _continues(segment, rank - 1, dimension):
            segment.dims[rank - 1] *= segment.dims[dimension]
            continue
        _copy_dimension(segment, dimension, rank)
        rank += 1
    while rank < 2:
        segment.dims[rank] = 1
        for position in range(segment.operand_count):
            Operand(segment.operands, position).strides[rank] = 0
        rank += 1
    segment.rank = rank
    return new_axis


@native
def _row_dimension(segment: Segment, axis: int) -> int:
    best = 1 if axis == 0 else 0
    for dimension in range(best + 1, segment.rank):
        if dimension != axis and segment.dims[best] < _SHORT_ROW and segment.dims[dimension] > segment.dims[best]:
            best = dimension
    return best


@native
def arrange(segment: Segment, axis: int) -> int:
    """Put the row dimension first and the tile's other one second, and return the layout signature."""
    axis = _collapse(segment, axis)
    if axis >= 0 and (Plan(segment.plan).action == LOCATE or (axis == 0 and segment.dims[0] > LANES)):
        segment.mode = ALONG
        move_dimension(segment, axis, 0)
    else:
        segment.mode = ACROSS if axis >= 0 else MAP
        row = _row_dimension(segment, axis)
        move_dimension(segment, row, 0)
        if axis >= 0:
            move_dimension(segment, axis + 1 if axis < row else axis, 1)
    signature = segment.mode
    # A row of a reduction along it gives one result, wherever that goes.
    for position in range(segment.operand_count - (segment.mode == ALONG)):
        operand = Operand(segment.operands, position)
        step = operand.strides[0]
        if step == operand.itemsize or (segment.dims[0] == 1 and position == segment.operand_count - 1):
            walk = DENSE
        else:
            walk = FIXED if step == 0 else STRIDED
        signature |= walk << (2 + 2 * position)
    return signature


@native
def has_strided_row(segment: Segment) -> bool:
    for position in range(segment.operand_count):
        operand = Operand(segment.operands, position)
        if abs(operand.strides[0]) > operand.itemsize:
            return True
    return False


@native
def deal(segment: Segment, pieces: int) -> None:
    Report(segment.report).pieces = segment.pieces_left[0] = pieces
    segment.share_count = min(min(pieces, Crew(Net(net_address()).crews, WORKERS).count), MAX_SHARES)
    for share in range(segment.share_count):
        Share(segment.shares, share).next_piece[0] = pieces * share // segment.share_count
        segment.share_ends[share] = pieces * (share + 1) // segment.share_count


@native
def cut(segment: Segment, element_time: float) -> None:
    """Choose tiles and pieces, and estimate the time. Only reductions' chunks affect the result."""
    report = Report(segment.report)
    if Net(net_address()).jitter:
        # The estimate decides what runs inline, is split, is renamed and is waited for.
        element_time *= 1 << (jitter_of(report.id) % 14)
    width, height = segment.dims[0], segment.dims[1]
    planes = 1
    for dimension in range(2, segment.rank):
        planes *= segment.dims[dimension]
    report.elements = width * height * planes
    report.estimate = int(report.elements * element_time)
    workers = Crew(Net(net_address()).crews, WORKERS).count
    piece_time = min(max(report.estimate // (workers * _PIECES_PER_WORKER), _MIN_PIECE_TIME), _MAX_PIECE_TIME)
    if report.estimate < SPLIT_TIME:
        piece_time = SPLIT_TIME
    target = int(piece_time / element_time) + 1
    if segment.mode == ALONG:
        tile_width = CHUNK
    else:
        rows = max(min(height, CHUNK), 1) if segment.mode == ACROSS else 1
        tile_width = (target // rows // _ROW_MULTIPLE + 1) * _ROW_MULTIPLE
        if height > 1 and has_strided_row(segment):
            tile_width = min(tile_width, _STRIDED_ROW)
        elif segment.mode == ACROSS:
            tile_width = min(tile_width, _ACROSS_ROW)
    tile_width = max(min(tile_width, width), 1)
    tile_height = CHUNK if segment.mode == ACROSS else target // tile_width
    tile_height = max(min(tile_height, height), 1)
    segment.tile_width, segment.tile_height = tile_width, tile_height
    # An empty reduction still has a tile, which writes the identity.
    segment.tiles_wide = max((width + tile_width - 1) // tile_width, segment.mode == ALONG)
    segment.tiles_high = max((height + tile_height - 1) // tile_height, segment.mode == ACROSS)
    segment.tiles = segment.tiles_wide * segment.tiles_high * planes
    segment.tiles_per_piece = max(target // (tile_width * tile_height), 1)
    if report.estimate < SPLIT_TIME:
        segment.tiles_per_piece = max(segment.tiles, 1)
    deal(segment, max((segment.tiles + segment.tiles_per_piece - 1) // segment.tiles_per_piece, 1))


@native
def _run_tile(
    segment: Segment, kernel: int, column: int, row: int, plane: int, width: int, height: int, scratch: int
) -> None:
    cursors = address_of(stack_words())
    output = segment.operand_count - 1
    for position in range(segment.operand_count):
        operand, cursor = Operand(segment.operands, position), Cursor(cursors, position)
        cursor.step, cursor.row_step = operand.strides[0], operand.strides[1]
        # Along the reduced dimension, the output has an element for each chunk.
        along = column // CHUNK if position == output and segment.mode == ALONG else column
        over = row // CHUNK if position == output and segment.mode == ACROSS else row
        cursor.start = operand.start + along * cursor.step + over * cursor.row_step
    for dimension in range(2, segment.rank):
        plane, index = plane // segment.dims[dimension], plane % segment.dims[dimension]
        for position in range(segment.operand_count):
            Cursor(cursors, position).start += index * Operand(segment.operands, position).strides[dimension]
    call(kernel, (segment.plan, cursors, width, height, segment.mode, scratch))


@native
def run_tiles(segment: Segment, kernel: int, first: int, end: int, scratch: int) -> None:
    for tile in range(first, end):
        rest, across = tile // segment.tiles_wide, tile % segment.tiles_wide
        plane, down = rest // segment.tiles_high, rest % segment.tiles_high
        column, row = across * segment.tile_width, down * segment.tile_height
        width = min(segment.tile_width, segment.dims[0] - column)
        height = min(segment.tile_height, segment.dims[1] - row)
        _run_tile(segment, kernel, column, row, plane, width, height, scratch)


@native
def snapped(segment: Segment, element: int) -> int:
    """The last element up to this one where a stretch may begin: at a chunk of a row of `row_length`."""
    if element >= Report(segment.report).elements:
        return Report(segment.report).elements
    return element - element % segment.row_length % CHUNK


@native
def run_stretch(segment: Segment, kernel: int, first: int, end: int, scratch: int) -> None:
    """Elements are counted row by row. It must not be a reduction across rows."""
    row_length, plane_height = segment.dims[0], segment.dims[1]
    while first < end:
        rest, column = first // row_length, first % row_length
        plane, row = rest // plane_height, rest % plane_height
        width = min(min(row_length - column, end - first), CHUNK if segment.mode == ALONG else row_length)
        height = min((end - first) // width, plane_height - row) if width == row_length else 1
        _run_tile(segment, kernel, column, row, plane, width, height, scratch)
        first += width * height
