"""Runs a program in one way, and says what it left behind and which paths of the engine it took."""

import contextlib
import functools
import io
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from differential.inputs import PLACES
from loop_support import eager_compilation
from support import Bench, await_specialised_kernels, fingerprint

from workbench import MatlabError
from workbench.backends.cpu.layout import Instructions
from workbench.lang import keeping
from workbench.lang.loops import grids, site
from workbench.lang.loops.code import Code
from workbench.lang.loops.running import NativeLoop
from workbench.session import processor_for
from workbench.vp import launch, layout, memory, net, processor, tasks, writes
from workbench.vp.layout import Plan, Report, Variant

FUNCTIONS = Path(__file__).parent / "functions"
_MAIN_ARRAYS = {name for group in PLACES.values() for name in group}


class Way(NamedTuple):
    """`name` is sequential, net, specialised, loops, interrupted (loops, by the debugger), opencl or bidding (both
    OpenCL and the CPU). Arrays of `small` elements go into the net.
    """

    name: str
    workers: int = 1
    small: int = 2
    jitter: int = 0


SEQUENTIAL = Way("sequential")


class Outcome(NamedTuple):
    error: object
    output: str
    warnings: str
    variables: dict


def new_bench():
    bench = Bench()
    bench._interpreter.path.folders.insert(0, str(FUNCTIONS))
    # No file changes, and looking every function up again for each script would take a fifth of the time.
    bench._interpreter.path.refresh()
    bench._interpreter.path.refresh = lambda: None
    return bench


# Compiling a program takes longer than running it, so the ways share a session, which keeps the compiled text.
_shared_bench = functools.cache(new_bench)


def run(program, way):
    """The outcome, and the names of the paths taken."""
    paths = set()
    with contextlib.ExitStack() as stack:
        for module, name, value in _settings(way, paths):
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        if way.name in ("loops", "interrupted"):
            return _with_compiled_loops(program, way, paths), paths
        if way.name == "specialised":
            stack.enter_context(_specialised_kernels(program, way))
        return _execute(_shared_bench(), program, way, paths), paths


def _refuse(size):
    raise MemoryError("a careless statement has asked for a huge array")


def _settings(way, paths):
    def noted_rename(*arguments, rename=writes._rename, **options):
        paths.add("renamed")
        return rename(*arguments, **options)

    return [
        (memory, "check_room", _refuse),
        (memory, "make_room", _refuse),
        (site, "FIRST_VISIT", 1 << 29),
        (processor, "_HOT_TIME", -1 if way.name == "specialised" else net.NEVER),
        (processor, "_SHORTEST_PASS", 1 if way.jitter % 3 else processor._SHORTEST_PASS),
        (tasks, "_SHORTEST_PART", 100 if way.jitter % 2 else tasks._SHORTEST_PART),
        (writes, "_rename", noted_rename),
        (net.state, "jitter", 0),
    ]


@contextlib.contextmanager
def _specialised_kernels(program, way):
    """Rehearse the program to have its kernels built, and afterwards give their work back to the base kernel."""
    variants = []

    def noted(plan, specialise=launch._specialise):
        variants.append(Variant(net.state.hot_variant))
        specialise(plan)

    with mock.patch.object(launch, "_specialise", noted):
        try:
            _execute(_shared_bench(), program, way, set())
            await_specialised_kernels()
            yield
        finally:
            await_specialised_kernels()
            for variant in variants:
                variant.kernel[0] = variant.reported_hot = 0


def _with_compiled_loops(program, way, paths):
    def interrupt(loop, poll=NativeLoop._poll):
        loop._interpreter.debugger.post(lambda: None)
        loop._interpreter.debugger.retrace()
        return poll(loop)

    def always_shared(code, length, _, shared_out=Code.shared_out):
        return shared_out(code, length, 1_000_000)

    with contextlib.ExitStack() as stack:
        record = stack.enter_context(eager_compilation())
        if way.jitter % 2:
            stack.enter_context(mock.patch.multiple(grids, KERNEL_TIME=0, _PIECE=3))
            stack.enter_context(mock.patch.object(Code, "shared_out", always_shared))
        if way.name == "interrupted":
            stack.enter_context(mock.patch.object(NativeLoop, "_poll", interrupt))
            stack.enter_context(mock.patch("workbench.lang.loops.running._TANK", 400))
        outcome = _execute(new_bench(), program, way, paths)
    taken = {"compiled loop": record.exits, "side exit": any(record.exits), "batches": any(record.spread)}
    paths.update(name for name, is_taken in taken.items() if is_taken)
    return outcome


def _processor(way):
    if way == SEQUENTIAL:
        return processor_for(sequential=True)
    chosen = processor_for(way.workers, "opencl" if way.name in ("opencl", "bidding") else "cpu")
    chosen.small = way.small
    if way.name == "bidding":
        # As if the CPU had been given enough work to make devices worth a look.
        chosen.placer.is_forced, chosen.placer._offered = False, net.NEVER
    return chosen


def _execute(bench, program, way, paths):
    interpreter, error = bench._interpreter, None
    frame = interpreter.frames[0]
    for name in frame.names():
        frame.clear(name)
    interpreter.output, interpreter.errors = io.StringIO(), io.StringIO()
    bench._processor = _processor(way)
    bench.eval(program.sizes)
    with bench._running():
        interpreter.run(program.inputs, frame)
        # The native paths for small arrays know nothing of a lowered threshold.
        for name in sorted(_MAIN_ARRAYS.intersection(frame.names())) if way.jitter % 4 else ():
            frame.set(name, keeping._keep(frame.get(name)))
    first = net.state.next_id
    # The jitter is a function of a segment's number plus this.
    net.state.jitter = way.jitter and (way.jitter << 32) - first
    try:
        bench.eval(program.body)
    except MatlabError as problem:
        error = problem.identifier, problem.message, [place.line for place in problem.stack or ()]
    paths.update(_paths_since(first, way))
    with bench._running():
        variables = {name: fingerprint(frame.get(name)) for name in frame.names()}
    return Outcome(error, interpreter.output.getvalue(), interpreter.errors.getvalue(), variables)


def _paths_since(first, way):
    """From the net's own records, which cost less to read than a trace."""
    for identity in range(max(first, net.state.next_id - layout.RING), net.state.next_id):
        segment = net.segment_record(identity)
        report = Report(segment.report)
        yield "net"
        if segment.kind == layout.KERNEL and segment.plan == net.state.shared_plan:
            yield "shared statement"
        elif segment.kind == layout.KERNEL:
            yield "specialised kernel" if report.specialised else "base kernel"
            if report.pieces > 1 and way.workers > 1:
                yield "split"
            if segment.leader not in (layout.NONE, identity):
                yield "shared pass"
            if Instructions(Plan(segment.plan).instructions).step_count > 1:
                yield "fused"
        elif segment.kind == layout.COMMAND and segment.queue > 0:
            yield "OpenCL" if way.name == "opencl" else "OpenCL by bid"
