"""The state of one MATLAB workspace and its calls."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from types import CellType
from typing import Any, Protocol, TextIO, TypeVar

from workbench.lang import syntax
from workbench.lang.debugging import Debugger
from workbench.lang.errors import COMMAND, MatlabError, places
from workbench.lang.finalizers import Finalizers
from workbench.lang.frames import Frame
from workbench.lang.functions import Scope
from workbench.lang.parser import parse, parse_expression
from workbench.lang.path import Library, Plugins, SearchPath
from workbench.lang.ranges import Steps
from workbench.lang.source import ParseError, Source
from workbench.lang.units import Unit
from workbench.lang.values import EMPTY, Value, as_ndarray, dtype_of, from_units, numel

_State = TypeVar("_State")
_EVAL_CACHE_SIZE = 256


class Exit(SystemExit):
    """The script called `exit`."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Pool(Protocol):
    """Other processes, on which `parfor` runs."""

    size: int

    def run(self, unit: Unit, loop: syntax.For, frame: Frame, steps: Steps, most: int | None) -> None: ...
    def close(self) -> None: ...


class Interpreter:
    def __init__(self, library: Library, plugins: Plugins, output: TextIO, errors: TextIO) -> None:
        self.output = output
        self.errors = errors
        self.frames = [Frame(None, None, 0, 0)]
        self.globals: dict[str, CellType] = {}
        self.imports: list[str] = []  # those typed as commands
        self.finalizers = Finalizers(self)
        self.debugger = Debugger(self)
        self.last_error: MatlabError | None = None
        self.path = SearchPath(self, library, plugins)
        self.warning_states: dict[str, bool] = {"all": True}
        self.warning_modes = {"backtrace": True, "verbose": False}
        self.fatal_warnings: set[str] = set()
        self.last_warning = ("", "")
        self.pool: Pool | None = None
        self.keepsakes: dict[str, Any] = {}  # they only save time, and go at `clear` and at the end of a command
        self._states: dict[Any, Any] = {}
        self._compiled = functools.lru_cache(_EVAL_CACHE_SIZE)(self._compile)

    def state(self, kind: Callable[[], _State]) -> _State:
        """This interpreter's one instance of a class in which a library module keeps its state."""
        if kind not in self._states:
            self._states[kind] = kind()
        found: _State = self._states[kind]
        return found

    def write(self, units: str) -> None:
        self.output.write(from_units(units))

    def warn(self, identifier: str, message: str) -> None:
        if identifier in self.fatal_warnings:
            raise MatlabError(identifier, message)
        self.last_warning = message, identifier
        if self.warning_states.get(identifier, self.warning_states["all"]):
            place = next(places(), None) if self.warning_modes["backtrace"] else None
            where = f"\n  in {place.name} (line {place.line})" if place and place.source.path else ""
            self.output.flush()
            print(f"Warning: {message}{where}", file=self.errors, flush=True)
            self.debugger.warned(identifier)

    def run(self, text: str, frame: Frame, scope: Scope | None = None) -> None:
        """Run statements on a frame's variables. `scope` has the local functions that they can see."""
        unit = self._compiled(text, frozenset(frame.names()), scope, None)
        self._on_top(frame, unit)
        if scope is None:
            self.imports += [name for name in unit.scope.imports if name not in self.imports]

    def evaluate(self, text: str, nargout: int, frame: Frame, scope: Scope | None = None) -> Sequence[Value]:
        return self._on_top(frame, self._compiled(text, frozenset(), scope, nargout))

    def release_all(self) -> None:
        """Drop every variable, so that what waits for that is run."""
        if not self.finalizers.alive:
            return
        for name in self.frames[0].names():
            self.frames[0].clear(name)
        self.finalizers.run()
        self.globals.clear()
        self.path.forget_files()
        self.finalizers.collect()
        self.finalizers.due += self.finalizers.alive
        self.finalizers.run()

    def run_on_pool(self, unit: Unit, loop: syntax.For, frame: Frame, steps: Steps, most: Value = math.inf) -> bool:
        """False where the loop asks for no workers."""
        assert self.pool
        limit = as_ndarray(most).item() if dtype_of(most) is not None and numel(most) == 1 else None
        if not isinstance(limit, int | float) or not (limit == math.inf or (limit >= 0 and limit % 1 == 0)):
            raise MatlabError("MATLAB:parfor:InvalidWorkers", "The number of workers must be a whole number from 0 up.")
        if limit:
            self.pool.run(unit, loop, frame, steps, None if limit == math.inf else int(limit))
        return bool(limit)

    def close_pool(self) -> None:
        pool, self.pool = self.pool, None
        if pool:
            pool.close()

    def declare_global(self, frame: Frame, name: str) -> None:
        if name not in self.globals:
            local = frame.get(name)
            self.globals[name] = CellType(EMPTY if local is None else local)
        frame.link(name, self.globals[name])

    def declare_persistent(self, frame: Frame, name: str) -> None:
        if frame.function is None:
            raise MatlabError("MATLAB:persistentInScript", "Only a function can have persistent variables.")
        frame.link(name, frame.function.persistent.setdefault(name, CellType(EMPTY)))

    def _on_top(self, frame: Frame, unit: Unit) -> Sequence[Value]:
        """While code runs in a caller's frame, the calls in between are out of sight."""
        depth = self.frames.index(frame) + 1
        hidden = self.frames[depth:]
        del self.frames[depth:]
        try:
            return unit.run(frame)
        finally:
            self.frames[depth:] = hidden

    def _compile(self, text: str, variables: frozenset[str], outer: Scope | None, nargout: int | None) -> Unit:
        source = Source(text)
        if nargout is None:
            file = parse(source, variables)
            if node := file.definition:
                raise ParseError("A class must be defined in a file of its own.", source, node.line, node.column)
        else:
            file = syntax.File(1, 1, [syntax.Yield(1, 1, parse_expression(source), nargout)], None, [])
        return Unit(Scope(self, source, file, outer), COMMAND, file.statements)
