"""The native records of the execution net, and the protocol that they obey.

Two kinds of thread meet here. The *issuer* holds the GIL: it alone creates segments, links them,
retires them, and touches blocks and the pool. *Runners* (workers, lanes, and the main thread
while it waits) hold no GIL, and meet the issuer only through the Atomic fields.

1. Segment `id` lives in slot `id % RING` until it is retired. Retirement goes in issue order,
   and only once the segment is finished and no thread or queue entry `holds` it.
2. `unready` starts at 1, for the issuer, and gains 1 for each edge that the issuer manages to push
   on a producer's list. A producer closes a list by swapping in CLOSED and then counts each
   consumer down. Whoever takes `unready` to zero has made the segment ready, and runs or queues it.
3. A block remembers its accesses as two chains, newest first, through the operands of the segments
   themselves. An access is `id * MAX_OPERANDS + position`; a chain ends at the first retired id.
4. A kernel is cut into pieces, dealt out in shares. A runner drains its own share, then the others.
   The one whose count takes `pieces_left` to zero finishes the segment.
5. A sleeper raises its flag, then looks at the queue again; a pusher fills the queue, then looks
   at the flags. Whoever lowers a flag that is not its own releases that sleeper's lock.
6. A kernel may *ride* in the pass of an earlier one, its *leader*. The issuer lists it after the last
   rider, then adds RIDER to the counter of each of the leader's shares. So a runner that claims a piece
   learns how many riders to run over it too, and the issuer learns which pieces the rider has missed.
   The rider follows the last before it by an edge, and then runs those pieces itself.

Times are nanoseconds on the clock of `time.perf_counter_ns`.
"""

from __future__ import annotations

from workbench.native.structs import Atomic, Integer, Real, Records, Struct, Words

RING = 512
"""Segments in flight: the bound on run-ahead in segments."""
MAX_OPERANDS = 30
"""Of one segment, its output included: a layout signature has two bits for each, and two for the mode."""
MAX_RANK = 8
MAX_THREADS = 256
MAX_SHARES = 32
MAX_PRODUCERS = 8
"""As many as a row of the trace holds."""
MOST_MAKERS = 4
CALL_ARGUMENTS = 16
SIZE_CLASSES = 200
QUEUE_LENGTH = 1 << 18
"""More than RING segments with an entry for each thread, so a queue cannot overflow."""
EDGE_COUNT = 2 * RING * RING
LOG_LENGTH = 8192
UNREAD_REPORTS = LOG_LENGTH // 3
"""The trace reads the logs once this many segments have been issued, well before they wrap round."""
WAIT_LOG_LENGTH = 2048
DEPTH_GUESSES = 1024
SCRATCH_BYTES = 1 << 19
LONGEST_SMALL_STREAK = 24
"""A longer run of tiny segments is a scalar loop, which is better off waiting for its inputs once."""
MOST_RIDERS = 15
RIDER = 1 << 48
CLOSED = -1
NONE = -1

# The order of a reduction depends on its shape alone. It folds runs of CHUNK elements, whose results
# are reduced in turn. A run along the first dimension of more than LANES elements is dealt out to
# LANES accumulators, which are folded pairwise by halves; any other run goes left to right.
CHUNK = 4096
LANES = 32

# What a plan does with the values it computes.
STORE, FOLD, LOCATE = range(3)
# How a kernel walks a tile: no reduction, a reduction of each row, or of the rows into one.
MAP, ALONG, ACROSS = range(3)
# How an operand moves along a row.
DENSE, FIXED, STRIDED = range(3)
# What a segment is. A task is a Python callable. A command is a device's kernel, or a task that its issuer runs.
KERNEL, CALL, TASK, COMMAND = range(4)
# Who runs it.
WORKERS, LIBRARY_LANE, DEVICE_LANE = range(3)
# Facts about an array's values, as bits.
NOT_NEGATIVE, NO_NAN, HAS_IMAGINARY = 1, 2, 4
REACH_SHIFT = 3
"""The bits from here on, unless 0, give a number that every element is a whole number from 1 to."""
# What is known of a value's sign, weakest first. A constant is known not to be NaN.
NO_SIGN, NOT_BELOW_ZERO, ZERO_CONSTANT, POSITIVE_CONSTANT, SIGN_COUNT = range(5)
# What a quick launch gives, unless it gives the key that the trace is to file its job under.
ISSUED, NO_KEY = range(2)
# The manner of a launch, as bits: no Python follows it, the CPU has won its bids, its target holds nothing to keep.
QUICK, PLACED, BLANK = 1, 2, 4
# Why `submit` issued nothing.
NEEDS_ROOM, NEEDS_MEMORY, NEEDS_PLACING = -1, -2, -3


class Block(Struct):
    """The memory behind a buffer, and who is using it. It outlives the buffer while segments do."""

    data = Integer()  # 0 until the host needs it
    size = Integer()
    size_class = Integer()
    owner = Integer()  # the NumPy array whose memory this is, if it is not the pool's
    copies = Integer()  # the first of its valid copies on devices
    is_away = Integer()  # the host neither has its values nor is being sent them
    makers = Words(MOST_MAKERS)  # the plans whose bids are to know of a download: its own, and its forebears'
    peeks = Integer()  # how many small parts have been fetched from a device alone
    last_read = Integer()
    last_write = Integer()
    last_use = Integer()
    last_unsplit_use = Integer()  # by anything but a kernel of known size on the CPU
    reuse = Integer()  # how many segments have read this data or its forebears since it last moved
    failure = Integer()  # nonzero where the values could not be computed
    next = Integer()


class Operand(Struct):
    block = Integer()
    written = Integer()
    start = Integer()  # the address of its first element; for an index operand, its first value
    itemsize = Integer()
    low = Integer()  # the bytes of the block that it may touch
    high = Integer()
    previous = Integer()
    chain_low = Integer()  # the same for this access and the pending ones before it
    chain_high = Integer()
    constant = Words(2)
    strides = Words(MAX_RANK + 2)


class Edge(Struct):
    producer = Integer()
    consumer = Integer()
    carries_size = Integer()
    next = Integer()


class Share(Struct):
    next_piece = Atomic(own_cache_line=True)


class Report(Struct):
    """What the trace learns of a segment when it retires."""

    id = Integer()
    job = Integer()  # the trace's number for its kind of work, or NONE
    queued = Integer()  # the time queued on the CPU just after its issue
    issued = Integer()
    sized = Integer()
    ready = Integer()
    started = Integer()
    finished = Integer()
    worker = Integer()
    continued = Integer()  # run by the thread that completed its last input
    specialised = Integer()
    pieces = Integer()
    elements = Integer()
    estimate = Integer()
    busy = Atomic()
    producer_count = Integer()
    producers = Words(MAX_PRODUCERS)


class Segment(Struct):
    report = Records(Report, 1)
    kind = Integer()
    crew = Integer()
    queue = Integer()  # a command's `Queue`; 0 for work on the CPU, NONE for a transfer
    payload = Integer()  # the Python object that it runs or needs kept
    call = Integer()  # the address of a function's address, followed by its arguments
    habit = Integer()  # a command's
    is_started = Integer()
    event = Integer()  # the driver's own
    status = Integer()  # the driver's code for a failure
    plan = Integer()
    variant = Integer()
    mode = Integer()
    rank = Integer()
    dims = Words(MAX_RANK + 2)
    tile_width = Integer()
    tile_height = Integer()
    tiles_wide = Integer()
    tiles_high = Integer()
    tiles = Integer()
    tiles_per_piece = Integer()
    share_count = Integer()
    share_ends = Words(MAX_SHARES)
    row_length = Integer()  # unless 0, pieces are stretches of elements instead of tiles: see `tiling.snapped`
    leader = Integer()  # the id of the kernel whose pass it is in, which may be its own; or NONE
    next_rider = Integer()
    extent = Integer()  # the address of a double that will say how many elements there are
    extent_level = Integer()  # how many times that count has been cut into chunks
    last_consumer = Integer()
    orphans = Integer()  # blocks to free when it retires
    unready = Atomic()
    on_enqueued = Atomic()
    on_finished = Atomic()
    finished = Atomic()
    holds = Atomic()
    pieces_left = Atomic()
    operand_count = Integer()
    operands = Records(Operand, MAX_OPERANDS)
    shares = Records(Share, MAX_SHARES)


class Plan(Struct):
    """A program as the net sees it. Its kernels are `kernel(plan, cursors, width, height, mode, scratch)`."""

    action = Integer()
    base_kernel = Integer()
    instructions = Integer()  # for the base kernel alone
    estimate = Real()  # for one element on one core
    variants = Integer()
    itemsizes = Words(MAX_OPERANDS)  # 0 for an index or a table
    tables = Integer()  # a bit for each operand that stands for all of its block
    device_runs = Real()
    downloads = Real()  # of the results of those runs


class Variant(Struct):
    """A plan in one memory layout."""

    signature = Integer()
    kernel = Atomic()  # the specialised kernel, once there is one
    estimate = Real()
    spent = Integer()
    reported_hot = Integer()
    row_length = Integer()  # unless 0, the one that a reduction last needed in order to ride with it
    next = Integer()


class Cursor(Struct):
    """Where an operand's tile starts, and its steps along a row and between rows."""

    start = Integer()
    step = Integer()
    row_step = Integer()


class Span(Struct):
    """One thread's stretch of work on a segment."""

    id = Integer()
    started = Integer()
    finished = Integer()
    pieces = Integer()


class Ride(Struct):
    """What one thread has done for a rider so far."""

    time = Integer()
    pieces = Integer()


class Wait(Struct):
    started = Integer()
    finished = Integer()
    segment = Integer()
    cause = Integer()


class WaitLog(Struct):
    rows = Integer()
    causes = Integer()  # a dict of their numbers, by key
    count = Integer()
    read = Integer()
    time = Integer()


class Thread(Struct):
    asleep = Atomic(own_cache_line=True)
    number = Integer()
    lock = Integer()
    scratch = Integer()
    spans = Integer()
    span_count = Atomic()


class Crew(Struct):
    """Threads that take ready segments from one queue."""

    head = Atomic(own_cache_line=True)
    tail = Atomic(own_cache_line=True)
    sleepers = Atomic(own_cache_line=True)
    stopping = Atomic()
    entries = Integer()
    count = Integer()
    threads = Records(Thread, MAX_THREADS)


class Net(Struct):
    segments = Integer()
    edges = Integer()
    reports = Integer()
    tracing = Integer()
    failures = Integer()
    jitter = Integer()  # for tests: unless 0, the seed of wrong estimates and of runners' delays
    awaited = Atomic(own_cache_line=True)
    completed_time = Atomic(own_cache_line=True)
    # From here on, the issuer's own.
    next_id = Integer()
    retired = Integer()
    next_edge = Integer()
    is_quick = Integer()  # workers run, so a launch needs no Python
    reports_read = Integer()  # the first segment that the trace has yet to look at
    read_reports = Integer()  # a C function that has the trace do so
    wait_log = Integer()
    last_key = Integer()  # see `places.key_in_place`
    depths = Words(DEPTH_GUESSES)
    small_streak = Integer()  # launches in a row that were too small to be worth a segment
    small = Integer()  # see `settings.small`
    shortest_pass = Integer()  # kernels of fewer elements neither ride nor lead
    booked_time = Atomic()
    time_limit = Integer()
    offload_floor = Integer()  # a kernel estimated above this is offered to the devices
    hot_time = Integer()
    hot_variant = Integer()
    orphan_bytes = Integer()
    orphan_limit = Integer()
    cooling = Integer()  # large orphans, which a later kernel may queue up for
    live_bytes = Integer()
    peak_bytes = Integer()
    pooled_bytes = Integer()
    spare_blocks = Integer()
    has_garbage = Integer()
    pool = Words(SIZE_CLASSES)
    crews = Records(Crew, 3)
    shared_plan = Records(Plan, 1)  # of the statements that compiled loops share out
    draft = Records(Segment, 1)  # for kernels that skip the net


class Objects(Struct):
    """Python objects and functions that the native code needs."""

    array_type = Integer()
    ndarray_type = Integer()
    double_type = Integer()
    single_type = Integer()
    double_leaf = Integer()
    leaves = Integer()  # `forms.LEAF`
    script_mark = Integer()  # a name that only the globals of a script's code have
    jobs = Integer()  # the trace's numbers for jobs, by key
    habits = Integer()  # the placer's, by the key of their layout
    colon = Integer()  # the subscript for a whole dimension
    frame_at = Integer()  # `sys._getframe`
    no_note = Integer()  # the empty string
    new_ndarray = Integer()  # PyArray_NewFromDescr
    set_base = Integer()  # PyArray_SetBaseObject
    release_buffer = Integer()
    garbage = Integer()  # a list, so that no destructor runs in the middle of an issue


class Window(Struct):
    """A strided part of an array, in elements."""

    rank = Integer()
    size = Integer()
    offset = Integer()
    dims = Words(MAX_RANK)
    strides = Words(MAX_RANK)


class FormObject(Struct):
    """The slots of `vp.Form`."""

    header = Words(2)
    dtype = Integer()
    is_never_negative = Integer()
    kind = Integer()
    launches = Integer()
    leaf = Integer()
    leaf_count = Integer()
    operands = Integer()
    operation = Integer()
    plans = Integer()
    reduced = Integer()


class ArrayObject(Struct):
    """The slots of `vp.Array`, which CPython lays out in alphabetical order."""

    header = Words(2)
    buffer = Integer()
    domain = Integer()
    dtype = Integer()
    facts = Integer()
    form = Integer()
    host = Integer()
    leaves = Integer()
    offset = Integer()
    shape = Integer()
    size = Integer()
    strides = Integer()
    uses = Integer()
