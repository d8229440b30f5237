"""`python -m workbench.kernel FOLDER OPTIONS`. The folder is private, and has the connection file."""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import signal
import sys
import threading

from workbench.kernel import messages
from workbench.native.target import cpu
from workbench.numpy_setup import import_numpy


def _end_with_the_desktop(folder: str) -> None:
    """The desktop holds the other end of standard input, so its end is seen even if it was killed."""
    lifeline = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        while os.read(lifeline, 1):
            pass
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.startswith(messages.FILE_STEM):
                    os.unlink(os.path.join(folder, name))
            os.rmdir(folder)
        if os.name == "posix" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


def main() -> None:
    folder, options = sys.argv[1:]
    faulthandler.enable(all_threads=False)
    _end_with_the_desktop(folder)
    import_numpy(cpu()[0])
    from workbench.kernel.server import serve

    serve(folder, json.loads(options))


main()
