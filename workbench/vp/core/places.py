"""Where the script is, for the trace of launches and waits."""

from __future__ import annotations

from workbench.native import records
from workbench.native.cpython import (
    clear_error,
    current_frame,
    decref,
    dict_item,
    frame_back,
    frame_code,
    frame_globals,
    frame_position,
    hash_of,
    integer_of,
    new_integer,
    new_reference,
    none,
    vectorcall,
)
from workbench.native.intrinsics import address_of, now, stack_words
from workbench.native.jit import Object, native, python_builtin
from workbench.native.structs import Pointer
from workbench.vp.core.arrays import replaced
from workbench.vp.core.state import net_address, objects_address
from workbench.vp.layout import DEPTH_GUESSES, WAIT_LOG_LENGTH, Net, Objects, Wait, WaitLog

records.declare(Wait, WaitLog)
_MIXER = 0x2545F4914F6CDD1D


@native
def mixed(key: int, word: int) -> int:
    """Begin with a key of 0. A word in its place could cancel the next."""
    key = (key ^ word) * _MIXER
    return key ^ (key >> 29)


@native
def filed_under(table: int, key: int) -> int:
    """The item of a dict, or 0."""
    boxed = new_integer(key)
    item = dict_item(table, boxed)
    decref(boxed)
    return item


@native
def _innermost(depth: Pointer) -> Object:
    frame, depth[0] = current_frame(), 0
    if frame:
        frame = new_reference(frame)
    while frame:
        names = frame_globals(frame)
        is_script = dict_item(names, Objects(objects_address()).script_mark) != 0
        decref(names)
        if is_script:
            return frame
        frame, depth[0] = replaced(frame, frame_back(frame)), depth[0] + 1  # type: ignore[assignment]
    return new_reference(none())


@python_builtin
def script_frame() -> Object:
    """The innermost Python frame that runs a script's code, or None."""
    return _innermost(stack_words())


@native
def _frame_at(depth: int) -> int:
    given = stack_words()
    given[0] = new_integer(depth)
    frame = vectorcall(Objects(objects_address()).frame_at, address_of(given), 1, 0)
    decref(given[0])
    if not frame:
        clear_error()
    return frame


@native
def _key_at(key: int, frame: int) -> int:
    """It takes over the reference to the frame."""
    if frame != none():
        code = frame_code(frame)
        key = mixed(mixed(key, code), frame_position(frame))
        decref(code)
    decref(frame)
    return key | 2


@native
def key_in_place(subject: int, known: int) -> int:
    """A digest of a number and of where the script is, which holds while that code object lives.

    Walking the stack makes an object of each frame. Loops repeat themselves, so the depth that followed the last key
    before is tried first, and taken if it gives a key of the dict `known`.
    """
    net, depth = Net(net_address()), stack_words()
    guess = (net.last_key >> 8) & (DEPTH_GUESSES - 1)
    depth[0] = net.depths[guess]
    frame = _frame_at(depth[0]) if depth[0] else 0
    net.last_key = _key_at(subject, frame) if frame else 0
    if not (frame and filed_under(known, net.last_key)):
        frame = _innermost(depth)
        net.last_key, net.depths[guess] = _key_at(subject, frame), depth[0]
    return net.last_key


@python_builtin
def log_wait(reason: Object, segment: int, started: int) -> int:
    """Gives 0; or, with nothing logged, the key of a cause that is new or that finds the log nearly full."""
    log = WaitLog(Net(net_address()).wait_log)
    key = key_in_place(hash_of(reason), log.causes)
    cause = filed_under(log.causes, key)
    if not cause or log.count - log.read >= WAIT_LOG_LENGTH - 1:
        return key
    wait = Wait(log.rows, log.count % WAIT_LOG_LENGTH)
    wait.started, wait.finished, wait.segment, wait.cause = started, now(), segment, integer_of(cause)
    log.count, log.time = log.count + 1, log.time + wait.finished - started
    return 0
