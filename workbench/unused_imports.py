"""Putting off imports that our libraries make but do not use, in processes that are wholly ours."""

from __future__ import annotations

import importlib.util
import sys

# SciPy fetches every attribute of NumPy as it loads. These two then take nearly half of its time.
_TOOLS = ("f2py", "testing")


def put_off_numpy_tools() -> None:
    """Each loads when one of its own attributes is first read."""
    import numpy

    for tool in _TOOLS:
        name = f"numpy.{tool}"
        if name not in sys.modules and (found := importlib.util.find_spec(name)) and found.loader:
            found.loader = importlib.util.LazyLoader(found.loader)
            module = sys.modules[name] = importlib.util.module_from_spec(found)
            found.loader.exec_module(module)
            setattr(numpy, tool, module)
