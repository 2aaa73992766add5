"""The tables that reference cases start from, and made-up points."""

import numpy as np
import pandas as pd

from reference import read_data


def frame_of(case):
    data = case["data"]
    if "rows" in data:
        return pd.DataFrame(data["rows"])
    return read_data(data["file"])[data["columns"]]


def numbers_of(case):
    values = frame_of(case).to_numpy(float) * case["data"].get("multiply_by", 1)
    if "n-1" in case["params"].get("standardise", ""):
        return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    return values


def blobs(n, k=4, axes=3, spread=3.0, seed=0, shares=None):
    """Return points around k random centres, and the centre of each."""
    generator = np.random.default_rng(seed)
    labels = generator.choice(k, n, p=shares)
    centres = spread * generator.normal(size=(k, axes))
    return centres[labels] + generator.normal(size=(n, axes)), labels
