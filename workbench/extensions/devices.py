"""A plugin's device as the virtual processor's."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench import plugin
from workbench.extensions import finding
from workbench.vp import ir, net
from workbench.vp.accelerator import Accelerator
from workbench.vp.device import Built, DeviceError, Driver, HostRates, Rates, Variety
from workbench.vp.layout import Block, Operand, Report, Segment

_TESTS = frozenset(["lt", "le", "gt", "ge", "eq", "ne", "and", "or", "not", "isnan", "isinf", "isfinite"])
_OPERATIONS = _TESTS | {"plus", "minus", "times", "divide", "mod", "power", "negate", "abs", "constant"}
_OPERATIONS |= {name for name in vars(plugin.elements) if name.islower() and name[0] != "_"}
"""Those of `plugin.elements`. The rest of the operation table is internal, so no plugin is shown it."""
# First guesses. The accelerator corrects them by how kernels really run.
_LAUNCH_TIME = _TRANSFER_LATENCY = 50_000.0


@functools.cache
def accelerator(source: finding.Source, name: str, host: HostRates) -> Accelerator:
    """Raises DeviceError where it cannot be opened."""
    with _translated_errors():
        device = source.plugin._devices[name]()
        if not isinstance(device, plugin.Device):
            raise TypeError(f"expected a workbench.plugin.Device, but got {type(device).__name__}")
    return Accelerator(_Adapter(name, f"{name}, of the plugin {source.name}", device, host))


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        raise DeviceError(finding.explain(error)) from None


def _kernel_of(program: ir.Program) -> plugin.Kernel | None:
    """The program in public terms, where it has such a form."""
    if program.reduction or not program.steps or set(program.inputs) not in ({"float64"}, {"float32"}):
        return None
    count = len(program.inputs)
    steps: list[plugin.Step] = []
    numbers = list(range(count))
    for name, sources in program.steps:
        local = [numbers[source] for source in sources]
        for operation, operands, constant in _expanded(name, len(sources)):
            if operation not in _OPERATIONS:
                return None
            steps.append(plugin.Step(operation, tuple(local[one] for one in operands), constant))
            local.append(count + len(steps) - 1)
        numbers.append(local[-1])
    dtype = np.dtype(program.inputs[0])
    return plugin.Kernel(count, tuple(steps), dtype, np.dtype(bool) if steps[-1].operation in _TESTS else dtype)


def _expanded(name: str, count: int) -> Sequence[ir.FormulaStep]:
    if name == "square":
        return [("times", (0, 0), 0.0)]
    if name == "cube":
        return [("times", (0, 0), 0.0), ("times", (1, 0), 0.0)]
    return ir.formula_steps(name) or [(name, tuple(range(count)), 0.0)]


class _Launch(NamedTuple):
    launcher: plugin.Launcher
    variety: Variety
    address: int = 0


def _operand_of(operand: Operand, dims: tuple[int, ...], constant_type: str | None) -> plugin.View | float:
    if constant_type:
        return float(np.array(operand.constant[:]).view(constant_type)[0])
    start, *strides = (size // operand.itemsize for size in (operand.start, *operand.strides[: len(dims)]))
    return plugin.View(net.object_at(Block(operand.block).data), start, dims, tuple(strides))


class _Adapter:
    """It has no native driver, so the launchers run on the device's watcher."""

    is_gpu, driver = False, Driver()

    def __init__(self, name: str, description: str, device: plugin.Device, host: HostRates) -> None:
        self.name = name
        self.description = description
        self.rates = Rates(_LAUNCH_TIME, *host, _TRANSFER_LATENCY, host.per_byte, host.per_byte)
        self._device = device
        self._launchers: dict[ir.Program, plugin.Launcher | DeviceError | None] = {}

    def supports(self, program: ir.Program) -> bool:
        if program not in self._launchers:
            try:
                with _translated_errors():
                    kernel = _kernel_of(program)
                    self._launchers[program] = self._device.compile(kernel) if kernel else None
            except DeviceError as error:
                self._launchers[program] = DeviceError(f"a kernel did not build: {error}")
        return self._launchers[program] is not None

    def kernel(self, variety: Variety, wait: bool, on_built: Callable[[Built], None]) -> Any:
        launcher = self._launchers[variety.program]
        if isinstance(launcher, DeviceError):
            raise DeviceError(*launcher.args)
        return launcher and _Launch(launcher, variety)

    def prepare(self, kernel: _Launch, dims: Sequence[int]) -> _Launch:
        return kernel

    def finish(self, launch: _Launch, segment: Segment) -> None:
        report, dims, dtype = (
            Report(segment.report),
            tuple(segment.dims[: segment.rank]),
            launch.variety.program.inputs[0],
        )
        *inputs, output = (
            _operand_of(Operand(segment.operands, position), dims, dtype if is_constant else None)
            for position, is_constant in enumerate((*launch.variety.constants, False))
        )
        assert isinstance(output, plugin.View)
        report.started = report.finished = time.perf_counter_ns()
        with _translated_errors():
            launch.launcher(inputs, output)
        report.finished = time.perf_counter_ns()

    def handle_of(self, memory: Any) -> int:
        return id(memory)

    def allocate(self, size: int) -> Any:
        with _translated_errors():
            return self._device.allocate(size)

    def upload(self, memory: Any, data: plugin.Array) -> None:
        with _translated_errors():
            self._device.upload(memory, data)

    def download(self, memory: Any, data: plugin.Array) -> None:
        with _translated_errors():
            self._device.download(memory, data)

    def release_memory(self) -> None:
        """Nothing is pooled on this side."""
