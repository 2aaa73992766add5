"""Run some suites, or all, and print their tables. The status is 1 if an aim is missed.

Each measurement goes to the standard error as it is taken.
"""

import argparse
import os
import sys
import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench
from benchmarks.meters import HANDICAPS
from benchmarks.results import tables
from benchmarks.workers import Workers

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[!_]*.py"))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"among {', '.join(SUITES)}")
parser.add_argument("--peers", type=Path, required=True, help="holds r/bin and py/bin")
parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data and tools")
parser.add_argument("--only", default="", help="a pattern that 'work, shape' must contain")
options = parser.parse_args()

if any(name in os.environ for name in HANDICAPS):  # BLAS has read them by now, so start again
    kept = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    os.execve(sys.executable, sys.orig_argv, kept)

missed = False
for suite in options.suites or SUITES:
    with tempfile.TemporaryDirectory() as scratch, closing(Workers(options.peers)) as workers:
        bench = Bench(workers, options.shared.resolve(), Path(scratch), options.only)
        import_module(f"benchmarks.suites.{suite}").run(bench)
    print(f"### `{suite}`\n\n{tables(bench.results)}\n", flush=True)
    missed |= not all(result.met for result in bench.results)
sys.exit(missed)
