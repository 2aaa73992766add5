"""Several covariates at once, and how much of a link a typology keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.association.permutations import (
    ROUNDING,
    PermutedModel,
    permutation_p_values,
)
from analysis_lib.data.cases import content_ranks
from analysis_lib.data.covariates import ABSENT, CodedCovariate, covariates_of, groups_of
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError, check_counts, listing
from analysis_lib.printing import Printable

_COLLINEAR = 1e-10


class Term(NamedTuple):
    """What a covariate adds to the others. One that adds no column has no F and no p-value."""

    df: int
    r2: float
    f: float
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class MultifactorTest(Printable):
    """What each covariate explains beyond the others, and what all explain together."""

    terms: dict[str, Term]
    total: Term
    dropped: int
    """The number of rows of positive weight that lack some covariate."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame([*self.terms.values(), self.total], [*self.terms, "(all)"])
        return f"Together the covariates explain {self.total.r2:.1%} of the discrepancy", frame


@dataclass(frozen=True, eq=False, repr=False)
class LinkKept(Printable):
    """Arrays have one value per partition, after a first one for no clustering."""

    k: Indices
    remaining: Floats
    """The R2 that the covariate adds to the clusters."""
    kept: Floats
    """The share of the covariate's R2 that the clusters account for."""
    bic: Floats
    """That of predicting the covariate from the clusters; lower is better."""
    dropped: int

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        columns = {"remaining": self.remaining, "kept": self.kept, "bic": self.bic}
        headline = f"The covariate explains {self.remaining[0]:.1%} of the discrepancy"
        return headline, pd.DataFrame(columns, pd.Index(self.k, name="k"))


def multifactor_test(
    distances: Distances,
    covariates: Any,
    permutations: int = 1000,
    seed: int = 1,
    *,
    squared: bool | None = None,
) -> MultifactorTest:
    """Measure what each covariate explains beyond all the others (McArdle and Anderson 2001).

    Parameters
    ----------
    covariates : DataFrame, or mapping of names to columns
        Numbers enter as linear terms. Rows that lack a value are dropped.
    distances, permutations, seed, squared
        As for `discrepancy_test`.

    Returns
    -------
    MultifactorTest
        `terms` by name, and the `total`, each with its `df`, `r2`, `f` and `p_value`.
    """
    check_counts(0, permutations=permutations)
    factors = covariates_of(covariates, len(distances))
    subset, dropped = _complete_rows(distances, factors, squared)
    profiles = content_ranks(np.column_stack([each.codes[subset.rows] for each in factors]))
    examples = subset.rows[np.unique(profiles, return_index=True)[1]]
    blocks = [np.ones((len(examples), 1)), *(each.columns(examples) for each in factors)]
    design = np.hstack(blocks)
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    # The models to compare with the full one: without each covariate, then without any.
    models = [owners != term for term in range(1, len(blocks))] + [owners == 0]
    products, moments = _fit(subset, design[profiles])
    ranks = np.array([_rank(moments[np.ix_(model, model)]) for model in models])
    df, residual_df = (
        _rank(moments) - ranks,
        subset.weight / distances.cases.unit_weight - _rank(moments),
    )
    r2 = ratio(_added(products, moments, models), subset.weight * subset.discrepancy) * (df > 0)
    f = ratio(r2 * (residual_df if residual_df > 0 else np.nan), df * max(1 - r2[-1], 0))

    def condense(by_profile: Floats) -> Floats:
        """Cross the columns under the weights, the distances to the centre, and these twice."""
        return design.T * by_profile.mT[:, [0, 1, 3], None] @ design

    def statistics(products: Floats, figures: Floats) -> Floats:
        products = np.pad(products, [(0, 0), (1, 0), (1, 0)])
        moments, *noise = figures.swapaxes(0, 1)
        added, once, twice = _added(np.stack([products, *noise]), moments, models).swapaxes(0, 1)
        residual = np.maximum(1 - added[-1] / moments[:, 0, 0], ROUNDING)
        # As for one covariate, each labelling is set against its own design effect.
        return (added / residual / ratio(twice, once, undefined=1).clip(TIE))[tested]

    p_values, tested = np.full(len(models), np.nan), df > 0
    if permutations > 1 and df[-1] and subset.discrepancy > 0:
        permuted = PermutedModel(design[:, 1:], condense, statistics)
        p_values[tested] = permutation_p_values(subset, profiles, permuted, permutations, seed)
    *terms, total = map(Term, df.tolist(), r2.tolist(), f.tolist(), p_values.tolist())
    names = [each.name for each in factors]
    return MultifactorTest(dict(zip(names, terms, strict=True)), total, dropped)


def link_kept(
    distances: Distances,
    partitions: Sequence[ArrayLike],
    covariate: Any,
    *,
    squared: bool | None = None,
    as_groups: bool = False,
) -> LinkKept:
    """Measure how much of a covariate's link with the cases each partition keeps.

    It is the analysis of WeightedCluster's `clustassoc`.

    Parameters
    ----------
    partitions : list of (rows,) arrays
        Each gives the cluster of each row, numbered from 0.
    covariate : (rows,) Series, array or list
    as_groups : bool
        Treat numbers as `discrepancy_test` does, and not as a linear term.
    distances, squared
        As for `discrepancy_test`.

    Returns
    -------
    LinkKept
        For no clustering and then for each partition: the R2 `remaining`, the share `kept`, and
        the `bic` of a multinomial model, or of a normal one for a linear term.
    """
    groups = groups_of(covariate, distances.cases.row_weights)
    factor = groups if as_groups else CodedCovariate.of(covariate, len(distances))
    subset, dropped = _complete_rows(distances, [factor], squared)
    own = factor.columns(subset.rows)
    labellings = [
        np.unique(checked_labels(labels, len(distances))[subset.rows], return_inverse=True)[1]
        for labels in [None, *partitions]
    ]
    remaining = []
    for labels in labellings:
        design = np.c_[np.ones(len(labels)), labels[:, None] == np.arange(labels.max()), own]
        without = np.arange(design.shape[1]) <= labels.max()
        remaining.append(_added(*_fit(subset, design), [without])[0])
    r2 = ratio(np.array(remaining), subset.weight * subset.discrepancy)
    return LinkKept(
        k=np.array([labels.max() + 1 for labels in labellings]),
        remaining=r2,
        kept=1 - ratio(r2, r2[0]),
        bic=np.array([_bic(subset, labels, factor) for labels in labellings]),
        dropped=dropped,
    )


def _complete_rows(
    distances: Distances, factors: list[CodedCovariate], squared: bool | None
) -> tuple[Subset, int]:
    complete = np.all([each.codes != ABSENT for each in factors], axis=0)
    subset = Subset.of(distances, np.flatnonzero(complete), squared)
    if not len(subset):
        raise InputError(
            f"No row of positive weight has a value for {listing(x.name for x in factors)}. "
            "Leave out the covariates that are mostly empty.",
            "covariates",
        )
    return subset, int(np.count_nonzero(distances.cases.row_weights)) - len(subset.rows)


def _fit(subset: Subset, design: Floats) -> tuple[Floats, Floats]:
    """Return the products of a design's columns through the distances, and with one another."""
    weighted = design.T * subset.row_weights
    masses = np.array([np.bincount(subset.places, column) for column in weighted])
    return subset.products(masses[None])[0], weighted @ design


def _rank(moments: Floats) -> int:
    return int(np.linalg.matrix_rank(moments, rtol=_COLLINEAR, hermitian=True))


def _added(products: Floats, moments: Floats, models: list[Any]) -> Floats:
    """Return the sum of squares that all the columns explain beyond those of each model."""

    def explained(model: Any) -> Floats:
        block: Any = (..., *np.ix_(model, model))
        inverse = np.linalg.pinv(moments[block], rtol=_COLLINEAR, hermitian=True)
        return (inverse * products[block]).sum(axis=(-2, -1))

    return explained(np.arange(moments.shape[-1])) - np.array([explained(x) for x in models])


def _bic(subset: Subset, labels: Indices, factor: CodedCovariate) -> float:
    weights = subset.row_weights / subset.distances.cases.unit_weight
    codes, k = factor.codes[subset.rows], labels.max() + 1
    sizes, size = np.bincount(labels, weights), weights.sum()
    if factor.numbers is None:
        cells = labels * len(factor.categories) + codes
        deviance = -2 * weights @ np.log(np.bincount(cells, weights)[cells] / sizes[labels])
        return float(deviance + k * (len(np.unique(codes)) - 1) * np.log(size))
    values = factor.numbers[codes]
    residuals = values - (np.bincount(labels, weights * values) / sizes)[labels]
    with np.errstate(divide="ignore"):
        deviance = size * (np.log(2 * np.pi * (weights @ residuals**2) / size) + 1)
    return float(deviance + (k + 1) * np.log(size))
