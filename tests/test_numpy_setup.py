"""Our own processes import NumPy without AVX-512 where its sort is faster so, and leave no trace of that."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from workbench.child_processes import import_variables

PROGRAM = """import os, sys
from workbench import numpy_setup
numpy_setup.import_numpy(sys.argv[1])
from numpy._core._multiarray_umath import __cpu_features__ as features
print(features.get("AVX512_ICL", False), bool(numpy_setup.variables), os.environ.get("NPY_DISABLE_CPU_FEATURES"))"""


@pytest.mark.skipif(not Path(np.__file__).parent.with_name("numpy.libs").is_dir(), reason="NumPy is no wheel")
@pytest.mark.parametrize(
    ("model", "setting", "is_changed"), [("znver4", None, True), ("znver5", None, False), ("znver4", "", False)]
)
def test_only_zen_4_is_changed_and_the_users_setting_wins(model, setting, is_changed):
    environment = os.environ | import_variables() | ({} if setting is None else {"NPY_DISABLE_CPU_FEATURES": setting})
    done = subprocess.run([sys.executable, "-c", PROGRAM, model], env=environment, capture_output=True, text=True)
    has_avx512 = np._core._multiarray_umath.__cpu_features__.get("AVX512_ICL", False) and not is_changed
    assert (done.stdout, done.stderr) == (f"{has_avx512} {is_changed} {setting}\n", "")
