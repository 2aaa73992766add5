"""Groups compared: their shares of each cluster, and the types that each shows on its own."""

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.clustering.agreement import jaccards, overlaps
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.describe.independence import crossed
from analysis_lib.regression.independence import design_p_value
from analysis_lib.regression.refits import Reclustering, population_of
from analysis_lib.regression.results import LOOKALIKES, Alone, Groups
from analysis_lib.regression.sample import FEW_CASES, Sample
from analysis_lib.sampling.estimates import interval
from analysis_lib.validation.resampling import Drawn, stream
from analysis_lib.validation.verdict import STABLE


@one_blas_thread()
def compare_groups(
    labels: Indices, groups: CodedCovariate, sample: Sample, again: Reclustering | None = None
) -> Groups:
    """Compare two or more groups, as `groups_of` gives them."""
    k, codes = int(labels.max()) + 1, np.where(sample.weights > 0, groups.codes, ABSENT)
    members = [np.flatnonzero(codes == at) for at in range(len(groups.categories))]
    found = [_shares(labels[rows], sample.of_rows(rows), k) for rows in members]
    counts, shares, errors, low, high = map(np.array, zip(*found, strict=True))
    weights = sample.copies if sample.is_simple else sample.weights
    table = crossed(labels, groups.codes, groups.categories, weights, sample.is_simple)
    test, p_value, known = table.test, table.p_value, codes != ABSENT
    if sample.design:
        test, p_value = "Rao-Scott", design_p_value(labels, codes, sample)
    alone = _alone(labels, groups, again) if again else None
    return Groups(
        name=groups.name,
        levels=groups.categories,
        codes=codes,
        counts=counts,
        n_missing=round(sample.copies[~known].sum()),
        shares=shares,
        errors=errors,
        low=low,
        high=high,
        test=test,
        p_value=p_value,
        cramers_v=table.cramers_v,
        is_sparse=table.sparse,
        alone=alone,
    )


def _shares(labels: Indices, sample: Sample, k: int) -> tuple[np.ndarray, ...]:
    """Return one group's counts, shares, errors and intervals."""
    total, counts = sample.weights.sum(), np.bincount(labels, sample.copies, k)
    shares = np.where(counts == counts.sum(), 1, np.bincount(labels, sample.weights, k) / total)
    errors = np.sqrt([sample.variance((labels == n) - shares[n]) for n in range(k)]) / total
    low, high = interval(shares, errors, sample.df, are_shares=True)
    # A share of 0 has no spread in the sample, yet is not known exactly: Clopper and Pearson's
    # bound, for as many cases as the weights and the units are worth.
    worth = min(total**2 / (sample.weights**2 / sample.copies).sum(), sample.n_units)
    reach = 1 - 0.025 ** (1 / worth)
    low[shares == 0], high[shares == 0] = 0, reach
    low[shares == 1], high[shares == 1] = 1 - reach, 1
    if sample.n_units < 2:
        errors = low = high = np.full(k, np.nan)
    return counts, shares, errors, low, high


def _alone(labels: Indices, groups: CodedCovariate, again: Reclustering) -> Alone:
    k, cases = int(labels.max()) + 1, again.data.cases
    everyone = population_of(cases, None, []).sample(
        len(groups.categories) * again.size, stream(again.seed, "everyone")
    )
    pools = [np.flatnonzero(labels[everyone.rows] == cluster) for cluster in range(k)]

    def likeness(drawn: Drawn, held: Flags) -> Floats:
        found = again.labels_of(drawn, int(held.sum()))
        if found is None:
            return np.where(held, 0.0, np.nan)
        best = jaccards(overlaps(labels[drawn.rows], found, drawn.weights, k)).max(axis=1)
        return np.where(held, best, np.nan)

    def of_group(group: int) -> tuple[Floats, Floats]:
        rows, random = np.flatnonzero(groups.codes == group), stream(again.seed, "group", group)
        own = Cases(cases.of_row[rows], cases.row_weights[rows], cases.frequency)
        drawn = population_of(own, None, []).sample(again.size, random)
        drawn = Drawn(rows[drawn.rows], drawn.weights)
        # Asked for a type that the group lacks, an algorithm would split one that it has.
        mix = np.bincount(labels[drawn.rows], minlength=k)
        held, unknown = mix >= FEW_CASES, np.full(k, np.nan)
        if held.sum() < 2:
            return unknown, unknown
        found, least = likeness(drawn, held), np.full(k, np.inf)
        for _ in range(LOOKALIKES):
            if not (found < np.minimum(least, STABLE)).any():
                break  # no further sample could change a reading
            pairs = ((pool, n) for pool, n in zip(pools, mix, strict=True) if len(pool))
            picks = np.concatenate([random.choice(pool, n, n > len(pool)) for pool, n in pairs])
            weights = everyone.weights[picks]
            other = likeness(Drawn(everyone.rows[picks], weights / weights.mean()), held)
            least = np.minimum(least, other)
        return found, least

    found = in_parallel(of_group, range(len(groups.categories)))
    return Alone(*map(np.array, zip(*found, strict=True)))
