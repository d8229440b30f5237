"""The CPU as the virtual processor sees it."""

from __future__ import annotations

import ctypes
import functools
import json
import time
from collections.abc import Callable, Sequence

import numpy as np

from workbench.backends import lowering, operations, primitives
from workbench.backends.cpu import loops
from workbench.backends.cpu.layout import Instructions, Step
from workbench.backends.cpu.specialiser import Specialiser
from workbench.backends.primitives import DType
from workbench.native import cache, loader, modules, target
from workbench.vp.device import Built, HostRates, ScalarFunction
from workbench.vp.ir import COMBINING_OPERATION, Operation, Program
from workbench.vp.layout import MAX_OPERANDS, Variant


class Cpu:
    def __init__(self) -> None:
        modules.load(modules.INTERPRETER)
        modules.load(modules.LOOPS)
        self.description = f"{target.cpu()[0]}, {target.vector_bits()}-bit vectors"
        self.base_kernel = loader.address_of("base_kernel")
        self.specialiser = Specialiser()

    @functools.cached_property
    def rates(self) -> HostRates:
        entry = f"cpu-rates-{modules.source_digest(modules.LOOPS)}.json"
        if stored := cache.read(entry):
            return HostRates(*json.loads(stored))
        rates = self._measure()
        cache.write(entry, json.dumps(rates).encode())
        return rates

    def define(self, name: str, inputs: tuple[DType, ...]) -> Operation:
        result = operations.evaluate(name, *map(primitives.parameter, inputs))
        weight = primitives.weight(primitives.parts(result))
        return Operation(name, inputs, primitives.type_of(result), weight, operations.row_for(name, inputs[0]).sign)

    def loop(self, operation: Operation) -> int:
        return loops.address_of(loops.single_step(operation.name, (dtype.name for dtype in operation.inputs)))

    def instructions(self, program: Program, types: list[DType]) -> Instructions:
        record = Instructions.new()
        record.input_count, record.step_count = len(program.inputs), len(program.steps)
        record.element_size = types[-1].itemsize
        for number, ((name, sources), register) in enumerate(zip(program.steps, _registers(program), strict=True)):
            step = Step(record.steps, number)
            step.loop = loops.address_of(loops.single_step(name, (types[source].name for source in sources)))
            step.register = register
            for position in range(3):
                step.sources[position] = sources[min(position, len(sources) - 1)]
        if program.reduction:
            kind = types[-1].name
            record.fold_kernel = loops.address_of(loops.fold_of(program.reduction, kind))
            record.combine_loop = loops.address_of(
                loops.single_step(COMBINING_OPERATION[program.reduction], [kind] * 2)
            )
            identity = np.array(lowering.identity(program.reduction, types[-1]), types[-1]).tobytes()
            ctypes.memmove(record.address + Instructions.FIELDS["identity"].offset, identity, len(identity))
        return record

    def specialise(self, program: Program, variant: Variant, deliver: Callable[[int, Built], None]) -> None:
        order = "kernel", tuple(program), variant.signature
        self.specialiser.request(order, lambda kernel, built: deliver(kernel.address, built), lambda: variant.spent)

    def fold(self, reduction: str, dtype: DType) -> int:
        return loops.address_of(loops.fold_of(reduction, dtype.name))

    def compile_loop(
        self, text: str, functions: Sequence[ScalarFunction], deliver: Callable[[loader.Function], None]
    ) -> None:
        self.specialiser.request(("loop", text, [*map(tuple, functions)]), lambda loop, _: deliver(loop))

    def _measure(self) -> HostRates:
        def best_time(operation: Operation, count: int) -> float:
            loop = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 8)(self.loop(operation))
            source, result = np.ones(count), np.ones(count)
            times = []
            for _ in range(7):
                started = time.perf_counter_ns()
                loop(count, result.ctypes.data, source.ctypes.data, 1, 0, 0, 0, 0)
                times.append(time.perf_counter_ns() - started)
            return min(times) / count

        sine, negate = (self.define(name, (primitives.F64,)) for name in ("sin", "negate"))
        return HostRates(best_time(sine, 1 << 14) / sine.weight, best_time(negate, 1 << 19) / 16)


def _registers(program: Program) -> list[int]:
    """A register for each step, reusing those whose values are dead."""
    last_use = {source: number for number, (_, sources) in enumerate(program.steps) for source in sources}
    assigned: list[int] = []
    spare: list[int] = []
    for number, (_, sources) in enumerate(program.steps):
        assigned.append(spare.pop() if spare else max(assigned, default=MAX_OPERANDS - 1) + 1)
        for source in set(sources):
            if source >= len(program.inputs) and last_use[source] == number:
                spare.append(assigned[source - len(program.inputs)])
    return assigned


@functools.cache
def the_cpu() -> Cpu:
    return Cpu()
