"""Whether clusters and groups are independent, in a sample that was drawn by a design."""

import numpy as np

from analysis_lib.arrays import Indices, distinct_codes, ratio
from analysis_lib.clustering.agreement import overlaps
from analysis_lib.regression.sample import Sample
from analysis_lib.sampling.estimates import Estimator


def design_p_value(labels: Indices, groups: Indices, sample: Sample) -> float:
    """Return the p-value of Rao and Scott's (1984) second-order F test of independence.

    Rows whose group is -1 are left out. So is a group within one sampled unit, which shows no
    variance and would seem to be known exactly.
    """
    from scipy.linalg import helmert
    from scipy.special import fdtrc

    known = (groups >= 0) & (sample.weights > 0)
    for group in np.flatnonzero(np.bincount(groups[known])):
        if sample.of_rows(rows := known & (groups == group)).n_units < 2:
            known &= ~rows
    if not known.any():
        return np.nan
    labels, groups = (distinct_codes(each[known].astype(np.intp))[1] for each in (labels, groups))
    sample = sample.of_rows(known)
    table = overlaps(labels, groups, weights := sample.weights / sample.weights.sum())
    if min(table.shape) < 2:
        return np.nan
    assert sample.design is not None
    expected, shares = np.outer(table.sum(axis=1), table.sum(axis=0)), table.ravel()
    cells = Estimator(sample.design, domains=sample.in_design(labels * table.shape[1] + groups))
    spread = cells.covariances_of(sample.in_design(weights))
    spread = np.pad(spread, (0, table.size - len(spread)))
    centring = np.eye(table.size) - shares[:, None]
    interactions = np.kron(*map(helmert, table.shape))
    logs = interactions * ratio(1, shares, undefined=0)
    design = logs @ centring @ spread @ centring.T @ logs.T
    effects = np.linalg.pinv(logs @ interactions.T, hermitian=True) @ design
    if (trace := np.trace(effects)) <= 0:
        return np.nan
    df = trace**2 / (effects * effects.T).sum()
    return float(fdtrc(df, df * sample.df, ((table - expected) ** 2 / expected).sum() / trace))
