"""Draws from a frame of a million rows, through the command."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Bench, command

ROWS = 1_000_000
DRAWS = {
    "stratified, Neyman": "--size 5000 --strata region --allocation neyman --variable income",
    "two-stage": "--size 500 --strata region --units district --per-unit 10",
}


def run(bench: Bench) -> None:
    random, path = np.random.default_rng(1), bench.scratch / "frame.csv"
    district = random.integers(ROWS // 100, size=ROWS)
    columns = {
        "id": np.arange(ROWS),
        "region": district % 12,
        "district": district,
        "sex": random.choice(["F", "M"], ROWS),
        "age": random.integers(18, 90, ROWS),
        "income": random.lognormal(10, 0.6, ROWS).astype(int),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    typologia = Path(sys.executable).with_name("typologia")
    for number, (name, options) in enumerate(DRAWS.items()):
        output = bench.scratch / f"sample-{number}.csv"
        draw = command(typologia, "sample", "draw", path, *options.split(), "--output", output)
        np.testing.assert_allclose(pd.read_csv(output)["weight"].sum(), ROWS, rtol=0.03)
        bench.within(f"Draw from {ROWS:,} rows, {name}", draw.seconds, 10, "s")
