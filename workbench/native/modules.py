"""Native modules: built once per machine by helper processes, then loaded from the cache."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.child_processes import import_variables
from workbench.native import cache, loader, target

if TYPE_CHECKING:
    import subprocess

_PACKAGE = Path(__file__).resolve().parent.parent
# Kept here too, in case the cache cannot be written.
_built: dict[NativeModule, bytes] = {}


class NativeModule(NamedTuple):
    """`name` is a Python module whose `build()` gives the object code; `sources` are globs of what it reads."""

    name: str
    sources: tuple[str, ...]


NET = NativeModule("workbench.vp.core", ("vp/*layout.py", "vp/core/*.py"))
INTERPRETER = NativeModule(
    "workbench.backends.cpu.interpreter",
    ("vp/layout.py", "vp/ir.py", "backends/cpu/layout.py", "backends/cpu/interpreter.py"),
)
LOOPS = NativeModule("workbench.backends.cpu.loops", ("vp/layout.py", "vp/ir.py", "backends/*.py", "backends/cpu/*.py"))
INTEGER_LOOPS = NativeModule("workbench.backends.cpu.integer_loops", LOOPS.sources)
FAST_PATHS = NativeModule("workbench.lang.native", ("vp/*layout.py", "vp/core/*.py", "lang/native/*.py"))
SMALL_PATHS = NativeModule(
    "workbench.lang.native.small",
    (
        "vp/layout.py",
        "vp/core/ownership.py",
        "lang/native/layout.py",
        "lang/native/values.py",
        "lang/native/small/*.py",
    ),
)
BULK = NativeModule("workbench.lang.native.bulk", ("lang/native/bulk/*.py",))
SPARSE = NativeModule("workbench.lang.native.sparse", ("lang/native/sparse/*.py",))
DIGEST = NativeModule("workbench.vp.digest", ("trace_records.py", "vp/layout.py", "vp/digest/*.py"))
OPENCL_DRIVER = NativeModule("workbench.backends.opencl.driver", ("vp/layout.py", "backends/opencl/driver/*.py"))
ALL = (NET, LOOPS, FAST_PATHS, SMALL_PATHS, INTERPRETER, BULK, SPARSE, DIGEST, INTEGER_LOOPS, OPENCL_DRIVER)


@functools.cache
def source_digest(module: NativeModule) -> str:
    files = (digest_of_files(pattern) for pattern in ("native/*.py", *module.sources))
    return cache.digest(target.fingerprint(), _numba_release(), *files)


@functools.cache
def load(module: NativeModule) -> None:
    """Load a module. Where the cache lacks it, first build all that it lacks, side by side."""
    code = _built.pop(module, None) or cache.read(_entry(module))
    if code is None:
        print("workbench: building kernels for this machine; this happens once.", file=sys.stderr, flush=True)
        with cache.building():
            _built.update(_build([other for other in ALL if cache.read(_entry(other)) is None]))
            code = _built.pop(module, None) or cache.read(_entry(module)) or _build([module])[module]
    loader.load(code)


def start_helper(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run one of our modules in a new process that finds the same packages as this one."""
    import subprocess

    environment = {**os.environ, **import_variables(), "OPENBLAS_NUM_THREADS": "1"}
    # -P: a numpy.py among the user's files must not be imported.
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, **options)


def _build(modules: Sequence[NativeModule]) -> dict[NativeModule, bytes]:
    import subprocess

    helpers = {
        module: start_helper("workbench.native.build", module.name, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        for module in modules
    }
    built, is_stored = {}, True
    try:
        for module, helper in helpers.items():
            code, complaint = helper.communicate()
            if helper.returncode:
                reason = (
                    complaint.decode(errors="replace").strip() or "its process was killed, perhaps for want of memory"
                )
                raise target.BuildError(f"building {module.name} failed: {reason}")
            is_stored &= cache.write(_entry(module), code)
            built[module] = code
    finally:
        for helper in helpers.values():
            helper.kill()
            helper.wait()
    if not is_stored:
        advice = "so every start builds them again; name another folder in WORKBENCH_CACHE"
        print(f"workbench: warning: the kernels cannot be kept in {cache.folder()}, {advice}", file=sys.stderr)
    return built


def _entry(module: NativeModule) -> str:
    return f"{module.name.removeprefix('workbench.')}-{source_digest(module)}.o"


@functools.cache
def digest_of_files(pattern: str) -> str:
    return cache.digest(*(file.read_bytes() for file in sorted(_PACKAGE.glob(pattern))))


@functools.cache
def _numba_release() -> bytes:
    # Importing Numba, or even its metadata, would take longer than the rest of start-up.
    specification = importlib.util.find_spec("numba")
    if specification is None or specification.origin is None:
        raise target.BuildError("Numba is not installed")
    return Path(specification.origin).with_name("_version.py").read_bytes()
