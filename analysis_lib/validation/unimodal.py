"""The nearest density with one mode, by Grenander's estimate."""

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.kernels import njit

_MODES = 21  # places that are tried for the mode


def unimodal_fit(quantiles: Floats) -> Floats:
    """Move evenly spaced quantiles so that their gaps shrink up to a mode, and then widen."""
    modes = np.linspace(1, len(quantiles) - 2, _MODES).astype(np.intp)
    steps = np.full((_MODES, len(quantiles)), quantiles[0])
    _pool_violators(np.diff(quantiles), modes, steps, np.empty(len(quantiles), np.intp))
    fits = steps.cumsum(axis=1)
    return fits[np.abs(fits - quantiles).sum(axis=1).argmin()].copy()


@njit(cache=True, nogil=True)
def _pool_violators(gaps: Floats, modes: Indices, steps: Floats, starts: Indices) -> None:
    """Write each mode's isotonic regressions of the gaps to its row of `steps`, from column 1."""
    for row in range(len(modes)):
        means, blocks, first = steps[row, 1:], 0, 0
        for at in range(len(gaps)):
            if at == modes[row]:
                first = blocks  # no block spans the mode
            start, mean = at, gaps[at]
            while blocks > first:
                before = starts[blocks - 1]
                if (means[before] > mean) == (at < modes[row]):
                    break
                total = means[before] * (start - before) + mean * (at + 1 - start)
                start, mean, blocks = before, total / (at + 1 - before), blocks - 1
            starts[blocks], means[start] = start, mean
            blocks += 1
        starts[blocks] = len(gaps)
        for block in range(blocks):
            for at in range(starts[block] + 1, starts[block + 1]):
                means[at] = means[starts[block]]
