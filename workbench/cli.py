"""The command line."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import re
import signal
import sys
import threading
import time
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

from workbench import __version__
from workbench.allocator import keep_freed_memory
from workbench.numpy_setup import import_numpy

if TYPE_CHECKING:
    from workbench.session import Session

FAILED, USAGE, NO_DISPLAY, INTERRUPTED, PIPE_CLOSED = 1, 2, 69, 130, 141
# A script stops by itself long before this, unless it is inside one long library call.
_STOP_SECONDS = 0.3
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_COMMANDS = ("run", "eval", "repl", "devices", "plugins", "kernel")
# Habitual beside MATLAB's -batch, and true of every batch run.
_HEADLESS_FLAGS = ("-nodisplay", "-nodesktop", "-nosplash", "-nojvm")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Left as it is, argparse takes -1e-3 for a flag.
        self._negative_number_matcher = re.compile(r"-(\.?\d|[Ii]nf$)")

    def error(self, message: str) -> NoReturn:
        self.exit(USAGE, f"workbench: {message} (see {self.prog} --help)\n")


def _parser() -> _Parser:
    parser = _Parser(
        prog="workbench",
        usage="workbench [FILE ...]\n       workbench COMMAND ...\n       workbench -batch CODE",
        description="Run MATLAB scripts on all cores and the GPU. With no command, open the desktop on the files.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"workbench {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="workbench")
    for name, summary, argument in (
        ("run", "run a script or a function; - reads a script from standard input", "FILE.m"),
        ("eval", "run the code given", "CODE"),
        ("repl", "open a console in the terminal", None),
    ):
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argument:
            command.add_argument("subject", metavar=argument)
        if name == "run":
            command.add_argument(
                "words", nargs="*", metavar="ARG", help="a function's arguments, which it gets as text"
            )
        if argument:
            command.add_argument("--save", metavar="OUT.mat", help="save the variables or the function's outputs")
        command.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="set a variable first")
        command.add_argument("--cluster", metavar="ADDRESS", help="run parfor on the Dask scheduler at this address")
        command.add_argument("--path", action="append", default=[], metavar="DIR", help="add a folder to the path")
        _add_engine_flags(command)
        command.add_argument("--trace", metavar="OUT.json", help="record where each segment ran, for the timeline")
        command.add_argument("--profile", action="store_true", help="print where the time went, to standard error")
        command.add_argument("--figures", metavar="DIR", help="save the figures that are open at the end, as PNG")
    commands.add_parser("devices", help="list the devices and their measured speeds")
    commands.add_parser("plugins", help="list the plugins and what they add")
    kernel = commands.add_parser("kernel", help="install the kernel for Jupyter", allow_abbrev=False)
    kernel.add_argument("action", choices=("install",))
    kernel.add_argument("--prefix", metavar="DIR", help="install under DIR/share/jupyter (default: for this user)")
    return parser


def _add_engine_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("--workers", type=int, metavar="N", help="cores to use (default: all)")
    command.add_argument(
        "--device",
        default="auto",
        help="where array work runs: auto (the default, chosen for each segment), cpu, opencl, gpu or a plugin's",
    )
    command.add_argument("--sequential", action="store_true", help="one operation at a time, for reference")


def _command(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    arguments, rest = parser.parse_known_args(words)
    if rest and arguments.command == "run":
        # argparse stops gathering a function's arguments at the first flag.
        later = _Parser(prog="workbench run", allow_abbrev=False, add_help=False)
        later.add_argument("words", nargs="*")
        arguments.words += later.parse_args(rest).words
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def _arguments(words: list[str]) -> argparse.Namespace:
    if words[:1] in (["-h"], ["--help"], ["--version"]) or (words and words[0] in _COMMANDS):
        return _command(words)
    if "-batch" in words:
        return _command(["eval", *(word for word in words if word not in ("-batch", *_HEADLESS_FLAGS))])
    parser = _Parser(prog="workbench", description="Open the desktop.", allow_abbrev=False)
    parser.add_argument("files", nargs="*", metavar="FILE", help="files to open in the editor")
    _add_engine_flags(parser)
    parser.set_defaults(command="desktop", device=None)
    arguments = parser.parse_intermixed_args(words)
    for file in arguments.files:
        if not os.path.splitext(file)[1] and not os.path.isfile(file):
            parser.error(f"'{file}' is neither a command nor a file")
    return arguments


def main() -> NoReturn:
    arguments = _arguments(sys.argv[1:])
    keep_freed_memory()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as by >&-
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    commands = {"devices": _list_devices, "plugins": _list_plugins, "kernel": _install_kernel, "desktop": _open_desktop}
    try:
        status = commands.get(arguments.command, _run)(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _complain("interrupted", INTERRUPTED)
    except BrokenPipeError:
        status = PIPE_CLOSED
    except OSError as error:
        status = _complain(f"{error.filename or 'the output'}: {error.strerror}", FAILED)
    # Threads may still be opening a device or building for one, and nothing is left to wait for.
    os._exit(status)


def _complain(message: str, status: int) -> int:
    with contextlib.suppress(OSError, RuntimeError):
        sys.stdout.flush()
    print(f"workbench: {message}", file=sys.stderr, flush=True)
    return status


def _open_desktop(arguments: argparse.Namespace) -> int:
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, _DISPLAYS)):
        advice = "use 'workbench run FILE.m' or 'workbench repl'"
        return _complain(f"there is no display for the desktop (DISPLAY is not set); {advice}", NO_DISPLAY)
    try:
        from workbench.ui import app
    except ImportError as error:
        return _complain(f"the desktop cannot start: {error}", NO_DISPLAY)
    flags = {name: getattr(arguments, name) for name in ("workers", "device", "sequential")}
    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    return app.run(arguments.files, given, lambda reason: os._exit(_complain(reason, NO_DISPLAY)))


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command == "run" and arguments.subject != "-":
        open(arguments.subject, "rb").close()
    from workbench.native.target import BuildError, cpu

    import_numpy(cpu()[0])
    if arguments.device == "auto" and not arguments.sequential:
        from workbench.backends.opencl import platforms

        platforms.start_gpus_if_last_wanted()
    try:
        from workbench.session import Session

        options = {name: getattr(arguments, name) for name in ("workers", "device", "sequential")}
        session = Session(**options, trace=arguments.trace is not None or arguments.profile)
        session._recorder.is_for_profile = arguments.profile
    except ValueError as error:
        return _complain(str(error), USAGE)
    except BuildError as error:
        return _complain(str(error), FAILED)
    with contextlib.ExitStack() as afterwards:
        if arguments.trace is not None:
            # Opened first, so that a bad path is found before the run and not after it.
            afterwards.callback(session.write_trace, afterwards.enter_context(_open_trace(arguments.trace)))
        if arguments.profile:
            afterwards.callback(lambda: print(session.profile(), end="", file=sys.stderr, flush=True))
        if arguments.figures is None:
            return _execute(session, arguments)
        # Resolved first, since the script may change the current folder.
        folder = os.path.abspath(arguments.figures)
        os.makedirs(folder, exist_ok=True)
        status = _execute(session, arguments)
        return _save_figures(session, folder) or status


def _save_figures(session: Session, folder: str) -> int:
    from workbench.lang.errors import MatlabError

    try:
        session.save_figures(folder)
    except MatlabError as error:
        return _complain(error.message, FAILED)
    return 0


def _open_trace(path: str) -> TextIO:
    from workbench.profiling import trace_file

    if path.lower().endswith(".m"):
        raise OSError(0, "this looks like a script, which the trace would overwrite", path)
    return trace_file.opened(path)


def _execute(session: Session, arguments: argparse.Namespace) -> int:
    from workbench import batch
    from workbench.backends.cpu.device import the_cpu
    from workbench.lang.errors import MatlabError
    from workbench.lang.interpreter import Exit

    has_ended = threading.Event()
    try:
        batch.prepare(session, arguments.path, arguments.set, arguments.cluster)
        if arguments.command == "repl":
            from workbench import repl

            return repl.run(session)
        has_ended = _stop_on_interrupt(session)
        with session, batch.saving(session, arguments.save):
            if arguments.command == "run":
                batch.run_file(session, arguments.subject, arguments.words, bool(arguments.set), bool(arguments.save))
            else:
                session.eval(arguments.subject)
    except batch.UsageError as error:
        return _complain(str(error), USAGE)
    except MatlabError as error:
        print(error.report(), file=sys.stderr, flush=True)
        return FAILED
    except Exit as request:
        return request.status
    finally:
        has_ended.set()
        the_cpu().specialiser.wait_until_sent()
    return 0


def _stop_on_interrupt(session: Session) -> threading.Event:
    """Python runs a signal handler only between its own steps, so a thread also watches for the signal."""
    import socket

    has_ended, first_to_give_up = threading.Event(), threading.Lock()
    receiver, sender = socket.socketpair()
    sender.setblocking(False)

    def watch(_: object = sender) -> None:
        receiver.recv(1)
        session.interrupt()
        time.sleep(_STOP_SECONDS)
        give_up()

    def give_up(*_: object) -> None:
        if not has_ended.is_set() and first_to_give_up.acquire(blocking=False):
            os._exit(_complain("interrupted", INTERRUPTED))

    def stop(*_: object) -> None:
        session.interrupt()
        # A search for a regular expression runs handlers, but lets no other thread in.
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, give_up)
            signal.setitimer(signal.ITIMER_REAL, _STOP_SECONDS)

    signal.signal(signal.SIGINT, stop)
    signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=watch, name="interrupt watch", daemon=True).start()
    return has_ended


def _list_plugins(_: argparse.Namespace) -> int:
    from workbench.extensions.listing import report
    from workbench.library import registry

    text, is_sound = report(registry.names())
    print(text)
    return 0 if is_sound else FAILED


def _install_kernel(arguments: argparse.Namespace) -> int:
    from workbench.kernel.installing import install

    print(f"Installed the kernel Workbench in {install(arguments.prefix)}")
    return 0


def _list_devices(_: argparse.Namespace) -> int:
    from workbench.devices import report

    print(report())
    return 0
