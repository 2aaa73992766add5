"""Rules for the number of axes to keep."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats

_ROUNDING = 1e-9
_SPARE_AXES = 2


class AxisRules(NamedTuple):
    """The number of axes that each rule keeps."""

    kaiser: int
    """Eigenvalues above their mean: 1 for correlations, 1 / Q in MCA."""
    elbow: int
    """Axes before the point of the scree plot that lies farthest below its chord."""
    seventy_percent: int
    parallel: int
    """Leading eigenvalues above those of unrelated variables (Horn 1965)."""

    @property
    def for_clustering(self) -> int:
        """Two axes more than the rules keep, since too few hide clusters.

        On many columns the 70% rule and Kaiser's keep noise. So the first is ignored, and the
        second is followed to two axes beyond parallel analysis at most.
        """
        kaiser = min(self.kaiser, self.parallel + _SPARE_AXES)
        return max(kaiser, self.elbow, self.parallel) + _SPARE_AXES


def axis_rules(eigenvalues: Floats, chance: Floats) -> AxisRules:
    """Apply each rule, given the eigenvalues that chance would reach in each dimension."""
    shares = eigenvalues / eigenvalues.sum()
    sag = np.linspace(shares[0], shares[-1], len(shares)) - shares
    return AxisRules(
        kaiser=int((shares * len(chance) > 1 + _ROUNDING).sum()),
        elbow=max(1, int(np.argmax(sag >= sag.max() - _ROUNDING))),
        seventy_percent=int((shares.cumsum() < 0.7 - _ROUNDING).sum()) + 1,
        parallel=int(np.cumprod(eigenvalues > chance[: len(shares)] * (1 + _ROUNDING)).sum()),
    )


def unrelated_variables(variables: Sequence[tuple[int, float]], size: float, seed: int) -> Floats:
    """Return the 95th percentile of each eigenvalue when variables are independent.

    A variable is given as its dimensions (1 for a number, one less than its categories for a
    question) and its variance in each. Covariances of normal data are drawn, never the rows.
    """
    widths, variances = np.array(sorted(variables)).T
    widths = widths.astype(np.intp)
    deviations = np.sqrt(np.repeat(variances, widths))[:, None]
    kinds, counts = np.unique(widths, return_counts=True)
    dimensions, freedom = len(deviations), max(round(size) - 1, int(widths.max()))
    random, draws = np.random.default_rng(seed), np.zeros((_draws(dimensions), dimensions))
    for draw in draws:
        root = _wishart_root(dimensions, freedom, random)
        for width, rows in zip(kinds, np.split(root, np.cumsum(kinds * counts)[:-1]), strict=True):
            own = rows.reshape(-1, width, root.shape[1])  # each variable's are made orthonormal
            own[:] = np.linalg.inv(np.linalg.cholesky(own @ own.mT)) @ own
        root *= deviations
        draw[: root.shape[1]] = np.linalg.eigvalsh(root.T @ root)[::-1]
    return np.quantile(draws, 0.95, axis=0)


def unrelated_margins(shape: tuple[int, ...], total: float, seed: int) -> Floats:
    """Return the 95th percentile of each eigenvalue of a count table under independence."""
    random, dimensions = np.random.default_rng(seed), min(shape) - 1
    roots = (_wishart_root(dimensions, max(shape) - 1, random) for _ in range(_draws(dimensions)))
    draws = [np.linalg.eigvalsh(root @ root.T)[::-1] for root in roots]
    return np.quantile(draws, 0.95, axis=0) / total


def _draws(dimensions: int) -> int:
    """The eigenvalues of a large matrix vary little, and cost much."""
    return int(np.clip(2000 // dimensions, 3, 100))


def _wishart_root(dimensions: int, freedom: int, random: np.random.Generator) -> Floats:
    """Draw A such that AA' is a sum of products of normal data (Bartlett's decomposition)."""
    rank = min(dimensions, freedom)
    root = np.tril(random.standard_normal((dimensions, rank)))
    root[np.diag_indices(rank)] = np.sqrt(random.chisquare(freedom - np.arange(rank)))
    return root
