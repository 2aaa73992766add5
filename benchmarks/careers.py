"""The sequences that benchmarks run on, and the costs of the WeightedCluster manual."""

from pathlib import Path
from typing import Any

import yaml

import analysis_lib as al
from analysis_lib.data.simulated.careers import CAREER_STATES, simulate_careers

_EXAMPLE = Path(__file__).parents[1] / "config/examples/mvad.yaml"
MVAD: dict[str, Any] = yaml.safe_load(_EXAMPLE.read_text(encoding="utf-8"))["datasets"]["mvad"]
MANUAL_COSTS = {key: MVAD["distances"]["custom"][key] for key in ("substitution", "indel")}


def careers(n: int, folder: Path) -> tuple[Any, Path, Any]:
    """Return n distinct careers of 70 months and about 4 spells: frame, file and sequences."""
    draws = n * (4 if n <= 100_000 else 6)  # the more are drawn, the more repeat
    frame = simulate_careers(draws, months=70, detours=0.8)
    frame = frame.drop_duplicates(frame.loc[:, "m1":].columns).head(n)
    assert len(frame) == n, f"only {len(frame):,} distinct careers were drawn"
    frame.to_csv(path := folder / f"careers-{n}.csv", index=False)
    return frame, path, al.Sequences.from_wide(frame.loc[:, "m1":], frame.weight, CAREER_STATES)


def careers_dataset(path: Path) -> dict[str, Any]:
    """Return the manual's study, for a file of careers."""
    shared = {key: MVAD[key] for key in ("kind", "id", "weights", "distances", "k", "validation")}
    columns = {"from": "m1", "to": "m70"}
    return shared | {"path": str(path), "columns": columns, "states": list(CAREER_STATES)}
