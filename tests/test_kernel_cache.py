"""Compiled kernels are kept where there is room, and never outlive the code behind them."""

import os
import shutil
import subprocess
import sys

import pytest

from studies import ROOT

LIBRARY = ROOT / "analysis_lib"
NJIT = "from analysis_lib.compute.kernels import njit"
INNER = f"""{NJIT}
from analysis_lib.compute.simd import lowest, maximum, splat
from analysis_lib.constants import STEP

@njit(cache=True, nogil=True)
def inner(values):
    return lowest(maximum(splat(values, values[0]), splat(values, values[1]))) + STEP
"""
OUTER = f"""{NJIT}
from analysis_lib.inner import inner

@njit(cache=True, nogil=True)
def outer(values):
    return 10 * inner(values)
"""
CALL = """
import numpy, analysis_lib.outer as module
print(module.outer(numpy.array([1.0, 2.0])), len(module.outer.stats.cache_hits))
"""


@pytest.fixture
def library(tmp_path):
    """A small library of two kernels, on a copy of `compute`."""
    folder = tmp_path / "analysis_lib"
    shutil.copytree(LIBRARY / "compute", folder / "compute", ignore=lambda *_: ["__pycache__"])
    shutil.copy(LIBRARY / "locations.py", folder)
    files = {"__init__": "", "constants": "STEP = 1", "inner": INNER, "outer": OUTER}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    (tmp_path / "temporary").mkdir()
    return folder


def call(library):
    """Return the outer kernel's answer in a new process, and whether it came from the cache."""
    root = library.parent
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "TMPDIR": str(root / "temporary")}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(root / "home"))
    command = [sys.executable, "-B", "-c", CALL]
    answer, hits = subprocess.check_output(command, cwd=root, env=environment).split()
    return float(answer), bool(int(hits))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_anything_that_a_kernel_uses_compiles_it_again(library):
    assert call(library) == (30, False)  # 10 * (max(1, 2) + 1)
    edit(library / "constants.py", "STEP = 1", "STEP = 1\nUNUSED = 2")
    assert call(library) == (30, True)
    edit(library / "compute/simd.py", 'maximum = _extreme(">")', 'maximum = _extreme("<")')
    assert call(library) == (20, False)
    edit(library / "constants.py", "STEP = 1", "STEP = 5")
    assert call(library) == (60, False)


@pytest.mark.skipif(os.name == "nt", reason="the home and the temporary folder are found otherwise")
def test_kernels_run_where_neither_the_library_nor_the_home_can_be_written(library):
    for folder in (library / "__pycache__", library.parent / "home"):
        folder.touch()  # a file in its place stops even root from writing in it
    assert call(library) == (30, False)
    assert call(library) == (30, True)
    (private,) = (library.parent / "temporary").iterdir()
    assert private.stat().st_mode & 0o777 == 0o700
    private.chmod(0o777)  # what others could have written is not run
    assert call(library) == (30, False)


def test_every_kernel_is_cached_in_this_way():
    sources = {path.name: path.read_text(encoding="utf-8") for path in LIBRARY.rglob("*.py")}
    assert not [name for name, text in sources.items() if "from numba import njit" in text], (
        f"Write: {NJIT}"
    )
