"""How often the 95% intervals of effects hold the same procedure's effect in a very large sample.

Nothing is timed. `TYPOLOGIA_DATASETS` lowers the number of simulations of each kind.
"""

import os

import numpy as np

from analysis_lib.regression.results import REFITS
from benchmarks.harness import Bench
from benchmarks.planted_effects import SCENARIOS, intervals, large_sample_effects
from benchmarks.results import Figure

LEAST, MOST = 0.93, 0.97


def run(bench: Bench) -> None:
    for name in filter(bench.wants, SCENARIOS):
        scenario, truth = SCENARIOS[name], large_sample_effects(name)
        count = min(scenario.simulations, int(os.environ.get("TYPOLOGIA_DATASETS", 500)))
        found = np.array([intervals(name, scenario.rows, REFITS, n) for n in range(count)])
        usual, refitted = (
            (found[..., at] <= truth) & (truth <= found[..., at + 1]) for at in (1, 3)
        )
        each = refitted.mean(axis=0)
        figure = (
            f"{refitted.mean():.1%} (by effect, {each.min():.1%} to {each.max():.1%}); "
            f"usual intervals {usual.mean():.1%}"
        )
        work = f"Coverage: {name}, {scenario.rows:,} rows, {count} simulations"
        bench.record(
            Figure(work, figure, f"{LEAST:.0%} to {MOST:.0%}", LEAST <= each.mean() <= MOST)
        )
