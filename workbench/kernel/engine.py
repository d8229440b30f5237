"""The session behind the desktop: it runs commands, serves named calls and asks questions. It knows no sockets."""

from __future__ import annotations

import contextlib
import os
import pkgutil
import queue
import threading
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any, Protocol

from workbench.allocator import return_freed_memory
from workbench.kernel import messages, services
from workbench.kernel.output import Output
from workbench.kernel.service import CALLS, IMMEDIATE_CALLS, Service
from workbench.lang import errors, runtime
from workbench.lang.errors import MatlabError
from workbench.lang.frames import Frame
from workbench.lang.functions import Scope
from workbench.lang.interpreter import Exit
from workbench.lang.parser import parse
from workbench.lang.source import ParseError, Source
from workbench.lang.stopping import leave_if_asked, on_interrupt
from workbench.lang.units import Unit
from workbench.library.system.diary import Diary
from workbench.library.system.terminal import Keyboard, Terminal
from workbench.repl import PROMPT, interpreter_of, run_typed
from workbench.session import Session
from workbench.vp import net


class Link(Protocol):
    """The way to the desktop. Any thread may use it."""

    def send(self, kind: str, value: object) -> None: ...
    def print(self, stream: str, text: str) -> None: ...
    def schedule(self, work: Callable[[], None]) -> None:
        """Have the engine's thread do this when it is idle."""


class Engine:
    service_names: tuple[str, ...] = services.SERVICES

    def __init__(self, link: Link, options: dict[str, Any]) -> None:
        self._link = link
        self._output = Output(link.print)
        self.options = options
        self.early_warnings: list[str] = []  # kept until the desktop listens
        self.session = self._open_session()
        self.interpreter = interpreter_of(self.session)
        self.interpreter.state(Terminal).keyboard = _DesktopKeyboard(self)
        self.command: tuple[str, dict[str, Any]] = "", {}
        self.has_failed = False
        """The last command with its origin, and how it ended."""
        self._requests: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._answers: list[str] = []
        self._running: str | None = None
        self._stopped: str | None = None
        self._stopping = threading.Lock()
        kinds = (pkgutil.resolve_name(f"{services.__name__}.{name}") for name in self.service_names)
        self.services: dict[str, Service] = {kind.name: kind(self) for kind in kinds}

    def _open_session(self) -> Session:
        output, problems = self._output.stream("stdout"), self._output.stream("stderr")
        try:
            return Session(**self.options, stdout=output, stderr=problems)
        except ValueError as error:
            self.early_warnings.append(f"Warning: The default workers and device are used, since {error}.")
            self.options = {}
            return Session(stdout=output, stderr=problems)

    @property
    def frame(self) -> Frame:
        """While code is stopped, that of the call which the user has chosen."""
        return self.interpreter.frames[-1]

    def publish(self, name: str, /, **details: object) -> None:
        """Tell the desktop of an event, after all that has been printed. Any thread may call this."""
        self._send(messages.EVENT, {"name": name, "details": details})

    def _send(self, kind: str, value: object) -> None:
        self._output.send_now()
        self._link.send(kind, value)

    def complain(self, text: str) -> None:
        print(text, file=self.interpreter.errors)

    def run(self, identity: str, code: str, origin: dict[str, Any]) -> bool:
        """Run a command, and say whether it ended well. `messages` describes its `origin`."""
        self.serve()
        self.interpreter.state(Diary).record(f"{PROMPT}{code}\n")
        problem: str | None = "Stopped."
        try:
            with on_interrupt(self._leave_library), self._stoppable(identity):
                self._tell_services("before_run")
                problem = self._run(code, **origin)
        except KeyboardInterrupt:
            pass
        except Exit as request:
            problem = None
            self.publish("exit", status=request.status)
        if problem:
            self.complain(problem)
        self.command, self.has_failed = (code, origin), bool(problem)
        self._tell_services("at_rest")
        self._output.send_now()
        return_freed_memory()
        return not problem

    def _run(
        self, code: str, file: str | None = None, part: str | None = None, line: int = 1, text: str = ""
    ) -> str | None:
        try:
            if part is not None:
                self._run_part(Source("\n" * (line - 1) + part, file), Source(text, file))
            elif file is not None:
                self.session.run(file)
            else:
                return run_typed(self.session, code)
        except MatlabError as error:
            return error.report()
        except OSError as error:
            return f"Error: Cannot run '{file}': {error.strerror}."
        return None

    def _run_part(self, part: Source, whole: Source) -> None:
        with self.session._running() as interpreter:
            try:
                outer = Scope(interpreter, whole, parse(whole))
            except ParseError:
                outer = None  # a slip elsewhere in the file does not keep this part from running
            frame = interpreter.frames[0]
            parsed = parse(part, frame.names())
            name = os.path.basename(part.path).removesuffix(".m") if part.path else errors.COMMAND
            Unit(Scope(interpreter, part, parsed, outer), name, parsed.statements).run(frame)

    @contextlib.contextmanager
    def _stoppable(self, identity: str) -> Iterator[None]:
        with self._stopping:
            if identity == self._stopped:
                raise KeyboardInterrupt
            self._running = identity
        try:
            yield
        finally:
            with self._stopping:
                self._running = None
                net.stop_requests.clear()

    def stop(self, identity: str) -> None:
        """Stop a command, which may not have arrived yet. Any thread may call this."""
        with self._stopping:
            self._stopped = identity
            if identity == self._running:
                net.stop_requests.append(None)
        self._requests.put(None)

    def _leave_library(self, _: int, frame: FrameType | None) -> None:
        leave_if_asked(frame)

    def ask(self, prompt: str, kind: str) -> str:
        """Wait for a "line", for "code" or for a "key". Meanwhile the desktop's calls are served."""
        self._tell_services("at_rest")
        self._answers.clear()
        self.publish("question", prompt=prompt, kind=kind)
        while not self._answers:
            net.poll_stop()
            if request := self._requests.get():
                self._serve(request)
        return self._answers.pop()

    def answer(self, text: str) -> None:
        """End the wait in `ask`. Any thread may call this."""
        self._answers.append(text)
        self._requests.put(None)

    def receive(self, request: dict[str, Any]) -> None:
        """Take a named call, on the thread that listens for them."""
        if self._method(request["name"]) in IMMEDIATE_CALLS:
            self._reply(request)
        else:
            self._requests.put(request)
            self._link.schedule(self.serve)

    def serve(self) -> None:
        while not self._requests.empty():
            if request := self._requests.get():
                self._serve(request)

    def _serve(self, request: dict[str, Any]) -> None:
        with self._current():
            self._reply(request)

    def _method(self, name: str) -> Callable[..., Any] | None:
        service, _, method = name.partition(".")
        found = getattr(type(self.services.get(service)), method, None)
        return found if found in CALLS else None

    def _reply(self, request: dict[str, Any]) -> None:
        name, identity = request["name"], request["id"]
        try:
            if not (method := self._method(name)):
                raise MatlabError("Workbench:internal", f"The kernel has no call '{name}'.")
            result = method(self.services[name.partition(".")[0]], **request["arguments"])
            self._send(messages.REPLY, {"id": identity, "result": result})
        except Exception as error:
            self._send(messages.REPLY, {"id": identity, "error": errors.caught(error).message})
        except (KeyboardInterrupt, Exit):
            self._send(messages.REPLY, {"id": identity, "error": "Stopped."})
            if self._running:
                raise

    def _tell_services(self, moment: str) -> None:
        with self._current():
            for service in self.services.values():
                try:
                    getattr(service, moment)()
                except Exception as error:
                    self.complain(errors.caught(error).report())

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        """Let the library find this session. Unlike a run, this does not end by waiting for the work in flight."""
        with self.session._processor.active():
            runtime.running.append(self.interpreter)
            try:
                yield
            finally:
                runtime.running.pop()


class _DesktopKeyboard(Keyboard):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read_line(self, prompt: str) -> str:
        return self._ask(prompt, "line")

    def read_code(self, prompt: str, variables: Collection[str]) -> str:
        return self._ask(prompt, "code")

    def _ask(self, prompt: str, kind: str) -> str:
        answer = self._engine.ask(prompt, kind)
        self._engine.interpreter.state(Diary).record(f"{prompt}{answer}\n")
        return answer

    def wait_for_key(self) -> None:
        self._engine.ask("", "key")

    def clear_screen(self, keeps_scrollback: bool) -> None:
        self._engine.publish("clear", keeps_scrollback=keeps_scrollback)

    def show(self, kind: str, subject: str) -> bool:
        self._engine.publish(f"show {kind}", subject=subject)
        return True
