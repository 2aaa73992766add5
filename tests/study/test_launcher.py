"""Scripts forked from the process that has made their imports."""

import subprocess
import sys

import pytest

MANY_AT_ONCE = """
from concurrent.futures import ThreadPoolExecutor
from subprocess import CalledProcessError
from types import SimpleNamespace
from snakemake.script import PythonScript
from analysis_lib.study.command.launcher import launching_scripts

def status(wanted):
    try:
        PythonScript.execute_script(SimpleNamespace(threads=1), f"exit{wanted}.py")
    except CalledProcessError as failure:
        return failure.returncode
    return 0

with launching_scripts(is_local=True), ThreadPoolExecutor(8) as pool:
    print(*pool.map(status, [0, 3] * 100))
"""


@pytest.mark.workflow
@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux only")
def test_each_of_many_jobs_at_once_reports_its_own_status(tmp_path):
    for status in (0, 3):
        (tmp_path / f"exit{status}.py").write_text(f"raise SystemExit({status})")
    said = subprocess.check_output([sys.executable, "-c", MANY_AT_ONCE], cwd=tmp_path, text=True)
    assert said.split() == ["0", "3"] * 100
