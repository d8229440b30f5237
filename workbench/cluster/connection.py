"""All that the session says to Dask: joining a scheduler or starting one, and sending ranges to its workers."""

from __future__ import annotations

import collections
import contextlib
import itertools
import json
import logging
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, Generic, TypeVar

import dask.config
from distributed import Client, KilledWorker, LocalCluster, Security

from workbench import numpy_setup
from workbench.cluster import working
from workbench.cluster.messages import Job, Report
from workbench.lang.errors import MatlabError
from workbench.library.parallel.pools import pool_failure
from workbench.version import __version__
from workbench.vp import net

CONNECT_SECONDS, DESERTED_SECONDS = 5, 60
_POLL_SECONDS, _CHECK_SECONDS = 0.05, 1.0
# Dask would go on trying to reach a killed worker for half a minute.
_LOCAL_SETTINGS = {"distributed.comm.timeouts.connect": "3s"}
_KEYS = ("tls_ca_file", "tls_worker_cert", "tls_worker_key")
_VERSION = "__import__('importlib.util').util.find_spec('workbench') and __import__('workbench').__version__"
_LOST = (OSError, CancelledError, RuntimeError)

_Tag = TypeVar("_Tag")


def _reason(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if "ssl_context" in str(error):
        return "Dask's configuration names no TLS certificates"
    return getattr(error, "strerror", None) or str(error).strip().partition("\n")[0].rstrip(".") or "it did not answer"


class Connection:
    def __init__(self) -> None:
        self.address = ""
        self.processes: list[subprocess.Popen[bytes]] = []
        self.client: Any = None
        self._resources = contextlib.ExitStack()
        self._names = map(str, itertools.count(1))
        self._settings: dict[str, Any] = {}

    def join(self, address: str) -> int:
        """The result is the number of workers."""
        self.address = address
        try:
            self._connect()
            versions = self.client.run(eval, _VERSION)
        except (*_LOST, ValueError, TypeError, AssertionError) as error:
            raise pool_failure(f"No Dask scheduler could be reached at {address}: {_reason(error)}.") from None
        for worker, version in versions.items():
            if version != __version__:
                found = f"Workbench {version}" if version else "no Workbench"
                raise pool_failure(f"The worker at {worker} has {found}, and needs Workbench {__version__}.")
        if not versions:
            raise pool_failure(f"The scheduler at {address} has no workers yet.")
        return len(versions)

    def start(self, count: int) -> int:
        """Whoever reaches a scheduler can run code, so even on loopback it takes keys that only this pool has."""
        security = Security.temporary()
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="workbench-pool-"))
        self._resources.enter_context(dask.config.set(_LOCAL_SETTINGS))
        listening = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        head = LocalCluster(n_workers=0, security=security, silence_logs=logging.CRITICAL, **listening)
        self._resources.enter_context(head)
        # Dask has no setting that leaves out its web server, which asks for no keys.
        head.sync(_stop_web_server, head.scheduler)
        self._resources.callback(self._end_workers)
        self.address, keys = head.scheduler_address, {name: getattr(security, name) for name in _KEYS}
        self._settings = {"address": self.address, "keys": keys, "folder": folder, "settings": _LOCAL_SETTINGS}
        self.processes += (self._start_worker() for _ in range(count))
        self._connect(security)
        while len(self.workers()) < count:
            if any(process.poll() is not None for process in self.processes):
                last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise pool_failure(f"A worker's process ended as it started: {last_words or 'is there enough memory?'}")
            net.poll_stop()
            time.sleep(_POLL_SECONDS)
        return count

    def close(self) -> None:
        self._resources.close()

    def workers(self) -> list[str]:
        """Their addresses."""
        return list(self.client.nthreads())

    def replace_ended_workers(self) -> None:
        for position, process in enumerate(self.processes):
            if process.poll() is not None:
                with process:
                    self.processes[position] = self._start_worker()

    def _connect(self, security: Any = None) -> None:
        # What goes wrong becomes the script's error, and needs no traceback beside it.
        log = logging.getLogger("distributed.client")
        self._resources.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        with warnings.catch_warnings(action="ignore"):
            self.client = Client(self.address, timeout=CONNECT_SECONDS, security=security, set_as_default=False)
        self._resources.enter_context(contextlib.closing(self.client))

    @property
    def _log(self) -> Path:
        return Path(self._settings["folder"], "workers.log")

    def _start_worker(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", f"{__package__}.local_worker"]
        environment = os.environ | numpy_setup.variables
        with self._log.open("ab") as log:
            # In a session of its own, so that Ctrl-C stops the loop and not the pool.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, env=environment
            )
        assert process.stdin
        process.stdin.write(json.dumps(self._settings | {"name": next(self._names)}).encode() + b"\n")
        process.stdin.flush()
        return process

    def _end_workers(self) -> None:
        for process in self.processes:
            with process:
                process.kill()


async def _stop_web_server(scheduler: Any) -> None:
    scheduler.http_server.stop()


class Delivery(Generic[_Tag]):
    """One loop's ranges that are out, on at most `most` workers. Dask runs a lost worker's again on another."""

    def __init__(self, connection: Connection, job: Job, most: int) -> None:
        self._connection, self._most, self._identity = connection, most, job.identity
        self._out: dict[Any, tuple[_Tag, str]] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._numbers = itertools.count()
        with self._talking():
            self._last_seen = time.monotonic()
            self._look_at_workers()
            # As a task, which the scheduler can run again if the workers that held the job are lost.
            self._job = connection.client.submit(bytes, pickle.dumps(job), key=f"job-{job.identity}")

    def can_take(self, depth: int) -> bool:
        """Whether a worker has fewer ranges than this. Under a limit none may wait, since Dask would move it."""
        return len(self._out) < (depth * len(self._workers) if self._most >= len(self._workers) else self._most)

    def send(self, order: bytes, tag: _Tag) -> None:
        # Left to itself, Dask would queue it on a busy worker that has the job already.
        loads = collections.Counter(worker for _, worker in self._out.values())
        worker = min(self._workers, key=loads.__getitem__)
        key = f"parfor-{self._identity}-{next(self._numbers)}"
        with self._talking():
            placing = {"key": key, "workers": [worker], "allow_other_workers": True}
            future = self._connection.client.submit(working.run_range, self._job, order, **placing)
            self._out[future] = tag, worker
            future.add_done_callback(self._finished.put)

    def arrivals(self) -> list[tuple[_Tag, Report]]:
        """What has ended. With ranges out and none ended, it waits a moment first."""
        net.poll_stop()
        futures = []
        with contextlib.suppress(queue.Empty):
            futures.append(self._finished.get(bool(self._out or not self._workers), _POLL_SECONDS))
        futures += (self._finished.get() for _ in range(self._finished.qsize()))
        with self._talking():
            if time.monotonic() - self._looked > _CHECK_SECONDS:
                self._look_at_workers()
            return [(self._out.pop(future)[0], future.result()) for future in futures]

    def close(self) -> None:
        """A worker stops a range that is cancelled."""
        if self._out:
            with contextlib.suppress(MatlabError), self._talking():
                self._connection.client.cancel(list(self._out))

    def _look_at_workers(self) -> None:
        self._connection.replace_ended_workers()
        self._workers, self._looked = self._connection.workers(), time.monotonic()
        if self._workers:
            self._last_seen = self._looked
        elif self._looked - self._last_seen > DESERTED_SECONDS:
            raise pool_failure(
                f"The pool at {self._connection.address} has had no workers for {DESERTED_SECONDS} seconds."
            )

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            if self._connection.client.status != "running":
                raise ConnectionError("its scheduler does not answer")
            with warnings.catch_warnings(action="ignore"):
                yield
        except KilledWorker:
            raise pool_failure(
                "Some iterations ended each worker that tried them; do they run out of memory?"
            ) from None
        except _LOST as error:
            message = f"The pool at {self._connection.address} was lost ({_reason(error)}); close it with delete(gcp)."
            raise pool_failure(message) from None
