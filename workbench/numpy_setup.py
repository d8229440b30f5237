"""Importing NumPy to suit us, in processes that are wholly ours."""

from __future__ import annotations

import importlib.util
import os
import sys
import warnings
from pathlib import Path

# SciPy fetches every attribute of NumPy as it loads. These two then take nearly half of its time.
_TOOLS = ("f2py", "testing")
_DISABLED, _ENABLED = "NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"
# As NumPy names them from release 2.4 on, and before that.
_AVX512 = "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"

variables: dict[str, str] = {}
"""What another process needs in its environment for its NumPy to give this one's last bits."""


def import_numpy(cpu_model: str) -> None:
    """NumPy's tools each load when one of their own attributes is first read."""
    if _sorts_faster_without_avx512(cpu_model):
        variables[_DISABLED] = _AVX512
    os.environ.update(variables)
    with warnings.catch_warnings(action="ignore", category=ImportWarning):  # of the names that it lacks
        import numpy
    for name in variables:
        del os.environ[name]
    for tool in _TOOLS:
        name = f"numpy.{tool}"
        if name not in sys.modules and (found := importlib.util.find_spec(name)) and found.loader:
            found.loader = importlib.util.LazyLoader(found.loader)
            module = sys.modules[name] = importlib.util.module_from_spec(found)
            found.loader.exec_module(module)
            setattr(numpy, tool, module)


def _sorts_faster_without_avx512(cpu_model: str) -> bool:
    """On Zen 4, by five times. A NumPy that was built for this very machine would refuse to load, unlike a wheel."""
    if cpu_model != "znver4" or "numpy" in sys.modules or _DISABLED in os.environ or _ENABLED in os.environ:
        return False
    found = importlib.util.find_spec("numpy")
    return bool(found and found.origin and Path(found.origin).parent.with_name("numpy.libs").is_dir())
