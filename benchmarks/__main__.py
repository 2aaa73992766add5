"""Run some suites, or all, and print a Markdown table. The status is 1 if a target is missed."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[!_]*.py"))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"among {', '.join(SUITES)}")
parser.add_argument("--peers", type=Path, required=True, help="holds r/bin and py/bin")
parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data and tools")
options = parser.parse_args()

print("| Work | Typologia | Peers | Ratio | Target | |\n|---|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as scratch:
    bench = Bench(options.peers, options.shared.resolve(), Path(scratch))
    for suite in options.suites or SUITES:
        import_module(f"benchmarks.suites.{suite}").run(bench)
sys.exit(bench.missed > 0)
