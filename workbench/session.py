"""`Session`: a workspace that runs MATLAB code on the virtual processor."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, Self, TextIO

from workbench.backends.cpu.device import the_cpu
from workbench.extensions.catalogue import Catalogue
from workbench.lang import errors, runtime, syntax
from workbench.lang.callables import Function
from workbench.lang.debugging import Quit
from workbench.lang.errors import MatlabError
from workbench.lang.frames import Frame
from workbench.lang.functions import Scope
from workbench.lang.interpreter import Interpreter, Pool
from workbench.lang.keeping import keep
from workbench.lang.parser import parse_expression
from workbench.lang.source import Source
from workbench.lang.stopping import CtrlC
from workbench.lang.units import Unit
from workbench.lang.values import Value, cell_row
from workbench.library import registry
from workbench.library.python.values import Host, Reference, from_python, is_variable_name, to_python
from workbench.profiling.history import ALL, History
from workbench.profiling.recorder import Recorder
from workbench.vp import net, settings, values
from workbench.vp.device import DeviceError
from workbench.vp.placement import Placer
from workbench.vp.processor import MAX_WORKERS, Processor, core_count

DEVICES = ("auto", "cpu", "opencl", "gpu")
# Python frames: enough for MATLAB's 500 nested calls, with the parser's deepest nesting on top.
_PYTHON_RECURSION_LIMIT = 6000
_CALL = Source("feval(callee, inputs{:})")


class Session:
    """One workspace. Sessions share the process's workers and devices, and take turns on them.

    `workers` counts the cores to use, and defaults to all. `device` is auto, cpu, opencl, gpu or a plugin's.
    `sequential` runs one operation at a time on the calling thread. An unusable choice raises ValueError.
    """

    def __init__(
        self,
        *,
        workers: int | None = None,
        device: str = "auto",
        sequential: bool = False,
        trace: bool = False,
        stdout: TextIO | None = None,
        stderr: TextIO | None = None,
    ) -> None:
        self._processor = processor_for(workers, device, sequential)
        self._interpreter = Interpreter(registry, Catalogue(), stdout or sys.stdout, stderr or sys.stderr)
        self._recorder = self._interpreter.state(Recorder)
        self._recorder.want(ALL, trace)
        host = self._interpreter.state(Host)
        host.call, host.open_pool = self.call, _open_pool

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def workspace(self) -> MutableMapping[str, Any]:
        """The variables, as Python's values. An array that is read is a read-only view, which never changes."""
        return _Workspace(self)

    def eval(self, code: str) -> None:
        """Run statements in the workspace, and wait for all their work. An error in them raises `MatlabError`."""
        with self._running() as interpreter:
            interpreter.run(code, interpreter.frames[0])

    def run(self, path: str | os.PathLike[str], *arguments: Any) -> None:
        """Run a script, or a function with its arguments. Its folder goes on the search path."""
        inputs = [*map(self._from_python, arguments)]
        with open(os.path.abspath(path), "rb"), self._running():
            self._load(path).call(0, [*map(keep, inputs)])

    def call(self, function: str | Reference, /, *arguments: Any, nargout: int = 1) -> Any:
        """Call a function by its name or handle. The result is None, its output, or a tuple of `nargout` outputs."""
        if not isinstance(nargout, int) or nargout < 0:
            raise ValueError(f"nargout must be a whole number from 0 up, not {nargout!r}")
        callee, *inputs = map(self._from_python, (function, *arguments))
        try:
            with self._running() as interpreter:
                # As a statement, since some functions ask which code has called them.
                frame, statement = Frame(None, None, 0, 0), syntax.Yield(1, 1, parse_expression(_CALL), nargout)
                frame.set("callee", callee)
                frame.set("inputs", cell_row([*map(keep, inputs)]))
                scope = Scope(interpreter, _CALL, syntax.File(1, 1, [], None, []))
                outputs = tuple(map(to_python, Unit(scope, errors.COMMAND, [statement]).run(frame)[:nargout]))
        except MatlabError as error:
            error.stack = [place for place in error.stack or [] if place.source is not _CALL]
            raise
        return outputs[0] if nargout == 1 else outputs or None

    def close(self) -> None:
        """Run the `onCleanup` tasks and `delete` methods that still wait, and close any pool."""
        with self._running() as interpreter:
            try:
                interpreter.release_all()
            finally:
                interpreter.close_pool()

    def interrupt(self) -> None:
        """Make the running code stop between statements, with KeyboardInterrupt. Any thread may call this."""
        if self._interpreter in runtime.running:
            net.stop_requests.append(None)

    def write_trace(self, file: TextIO) -> None:
        """Write all that has run so far, in the Chrome Trace Event format."""
        from workbench.profiling import trace_file

        with self._recorded() as history:
            trace_file.write(history, file)

    def save_figures(self, folder: str | os.PathLike[str]) -> None:
        """Save each figure that is open in a folder, as figure1.png and so on."""
        from workbench.library.graphics import exporting

        with self._running():
            exporting.save_all(os.fspath(folder))

    def profile(self) -> str:
        """Where the time of all that has run so far went, as text."""
        from workbench.profiling.report import report

        with self._recorded() as history:
            return report(history, history.totals[ALL])

    def _load(self, path: str | os.PathLike[str]) -> Function:
        file, search_path = os.path.abspath(path), self._interpreter.path
        if os.path.dirname(file) not in search_path.folders:
            search_path.folders.insert(0, os.path.dirname(file))
        return search_path.load(file)

    def _from_python(self, item: Any) -> Value:
        with self._processor.active():
            return from_python(item, self._interpreter.state(Host))

    @contextlib.contextmanager
    def _recorded(self) -> Iterator[History]:
        if ALL not in self._recorder.users:
            raise ValueError("this session keeps no trace; create it with trace=True")
        with self._processor.active(), self._recorder.settled() as history:
            yield history

    @contextlib.contextmanager
    def _running(self) -> Iterator[Interpreter]:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_RECURSION_LIMIT))
        with self._processor.active(), self._recorder.running():
            runtime.running.append(self._interpreter)
            self._interpreter.path.refresh()
            problem: MatlabError | None = None
            try:
                with CtrlC():
                    try:
                        with self._interpreter.debugger.watching():
                            yield self._interpreter
                    except BrokenPipeError:
                        raise
                    except KeyboardInterrupt as stop:
                        errors.release_frames(stop)
                        net.stop_requests.clear()
                        self._interpreter.finalizers.run()
                        if not isinstance(stop, Quit):
                            raise
                    except Exception as error:
                        problem = self._interpreter.last_error = errors.caught(error)
                    self._interpreter.finalizers.run()
                    values.finish("end of the run")
            except MemoryError as error:
                problem = problem or errors.caught(error)
            finally:
                runtime.running.pop()
                self._interpreter.keepsakes.clear()
                net.stop_requests.clear()
            self._interpreter.output.flush()
            if problem:
                raise problem from None


class _Workspace(MutableMapping[str, Any]):
    def __init__(self, session: Session) -> None:
        self._session, self._frame = session, session._interpreter.frames[0]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._frame.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        with self._session._running():
            return to_python(self._frame.get(name))

    def __setitem__(self, name: str, item: Any) -> None:
        if not is_variable_name(name):
            raise ValueError(f"{name!r} cannot be the name of a variable")
        value = self._session._from_python(item)
        with self._session._running():
            self._frame.set(name, keep(value))

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        with self._session._running():
            self._frame.clear(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._frame.names())

    def __len__(self) -> int:
        return len(self._frame.names())


def _open_pool(address: str | None, count: int) -> Pool:
    from workbench.cluster.spreading import Cluster

    return Cluster(_worker_session, address, count)


def _worker_session(workers: int, device: str) -> Callable[[], contextlib.AbstractContextManager[Interpreter]]:
    return Session(workers=min(workers, MAX_WORKERS), device=device)._running


def processor_for(workers: int | None = None, device: str = "auto", sequential: bool = False) -> Processor:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise ValueError(f"the number of workers must be from 1 to {MAX_WORKERS}, not {workers}")
    if sequential and (device not in ("auto", "cpu") or workers not in (None, 1)):
        raise ValueError("a sequential run uses one core of the CPU, so it takes no other device or workers")
    return Processor(
        the_cpu(),
        1 if sequential else workers or core_count(),
        _placer("cpu" if sequential else device),
        net.NEVER if sequential else settings.DEFAULT_SMALL,
    )


def _placer(device: str) -> Placer:
    if device == "cpu":
        return Placer()
    if device not in DEVICES:
        return _plugin_placer(device)
    from workbench.backends.opencl import discovery

    if device == "auto":
        return Placer(discovery.gpus_when_ready)
    found = discovery.find(gpus_only=device == "gpu")
    usable = [one.accelerator for one in found if one.accelerator]
    if not usable:
        problems = "".join(f"; {one.description} cannot be used: {one.problem}" for one in found)
        raise ValueError(f"no {'GPU' if device == 'gpu' else 'OpenCL device'} was found{problems}")
    # Where there is a GPU, an OpenCL device that is the CPU itself would only get in its way.
    chosen = [one for one in usable if one.device.is_gpu] or usable
    return Placer(lambda: chosen, is_forced=True)


def _plugin_placer(device: str) -> Placer:
    from workbench.extensions.devices import accelerator

    known = list(DEVICES)
    for source in Catalogue().sources():
        if device in source.plugin._devices:
            try:
                chosen = [accelerator(source, device, the_cpu().rates)]
            except DeviceError as error:
                raise ValueError(f"the device {device}, of the plugin '{source.name}', did not open: {error}") from None
            return Placer(chosen.copy, is_forced=True)
        known += source.plugin._devices
    raise ValueError(f"the device must be one of {', '.join(known)}, not '{device}'")
