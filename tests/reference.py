"""Access to the reference answers and real data, which live beside the repository."""

import json
import os
import re
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al

SHARED = Path(os.environ.get("TYPOLOGIA_SHARED", Path(__file__).parents[2] / "shared"))

# The reference cases that no test reproduces, as (file, pattern of the id, reason).
LEFT_OUT = [
    ("sequences/association", ".*-random-sampling", "its null ignores the weights' variance"),
    ("sequences/points", r"ward\.D2?/weighted", "R's call is not weighted Ward"),
    ("sequences/points", "silhouettes/zero-weight-cluster", "marked as no target"),
    ("sequences/*_hierarchical", r"zero-weights/.*|ward-and-aggregation", "marked as no target"),
]

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("TYPOLOGIA_REQUIRE_ALL"),
    reason=f"the reference answers and real data are not in {SHARED}",
)


@cache
def cases_by_id(file):
    path = SHARED / "reference" / f"{file}.json"
    return {case["id"]: case for case in json.loads(path.read_text(encoding="utf-8"))["cases"]}


def each_case(file, pattern=".*"):
    """Run a test on each case of a file whose id matches, or skip it if there are no files."""
    if not SHARED.is_dir():
        return lambda test: needs_shared(pytest.mark.parametrize("case", [None])(test))
    left_out = "|".join(ids for files, ids, _ in LEFT_OUT if fnmatch(file, files))
    chosen = {
        name: case
        for name, case in cases_by_id(file).items()
        if re.fullmatch(pattern, name) and not re.fullmatch(left_out, name)
    }
    assert chosen, f"no case of {file} matches {pattern}"
    return pytest.mark.parametrize("case", chosen.values(), ids=chosen.keys())


@cache
def read_data(name):
    return pd.read_csv(SHARED / "data" / Path(name).name)


def sequences_of(data, weighted=True, weight_type="frequency"):
    """Build the sequences that a case's `data` describes. R reads all weights as frequencies."""
    frame = read_data(data["file"])
    if data["rows"] != "all":
        frame = frame.iloc[data["rows"]]
    span = data["columns"]
    states = frame.loc[:, span["first"] : span["last"] : span["step"]]
    weights = frame[data["weights"]] if weighted and data["weights"] else None
    if "channels" in data:
        channels = {name: np.array(parts)[states] for name, parts in data["channels"].items()}
        return al.Sequences.from_channels(channels, weights, weight_type=weight_type)
    return al.Sequences.from_wide(
        states, weights, data["alphabet"], weight_type=weight_type, missing=data.get("missing")
    )


def distances_of(case, weighted=True, weight_type="frequency"):
    """Build the distances that a clustering case starts from."""
    data, params = case["data"], case["params"]
    if "points" in data:
        weights = data["weights"] if weighted else None
        return al.Distances.from_matrix(
            squareform(pdist(data["points"])), weights, weight_type="frequency"
        )
    substitution = params["distance"]["sm"]
    sequences = sequences_of(data)
    costs = al.sequence_costs(
        sequences,
        substitution.lower() if isinstance(substitution, str) else substitution,
        params["distance"].get("indel"),
    )
    cases, rows = sequences.cases, np.arange(len(sequences))
    weights = cases.row_weights
    if "unit_rows" in params:
        rows = np.array(params["unit_rows"])
        pooled = len(set(cases.of_row[rows])) == len(rows)
        weights = cases.weights[cases.of_row[rows]] if pooled else weights[rows]
    kept = al.Sequences.from_wide(
        sequences.codes[cases.of_row[rows]],
        weights if weighted else None,
        range(len(sequences.alphabet)),
        weight_type=weight_type,
    )
    return al.sequence_distances(kept, "om", substitution=costs.substitution, indel=costs.indel)


def by_first_appearance(labels):
    return pd.factorize(np.asarray(labels))[0].tolist()


def assert_close(got, expected, rel=1e-6, absolute=1e-12):
    np.testing.assert_allclose(got, np.array(expected, float), rtol=rel, atol=absolute)
