"""Who is in each cluster, and what follows from being in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.criteria.memberships import is_borderline
from analysis_lib.data.cases import WeightType
from analysis_lib.data.covariates import CodedCovariate, covariates_of
from analysis_lib.data.design import SampleDesign
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.regression.model import Grades, Model
from analysis_lib.regression.refits import Reclustering, population_of, refitted
from analysis_lib.regression.results import CLUSTER, REFITS, Models, Outcome, Regression
from analysis_lib.regression.sample import Sample


def membership_effects(
    labels: ArrayLike,
    predictors: Any,
    weights: ArrayLike | None = None,
    *,
    design: SampleDesign | None = None,
    weight_type: WeightType | None = None,
) -> Regression:
    """Regress membership of given clusters on predictors, by a multinomial logit.

    The clusters are taken as known. For intervals that allow for their being estimated, give
    `predictors` to `run`.

    Parameters
    ----------
    labels : (rows,) array
        The cluster of each row, numbered from 0.
    predictors : DataFrame, or mapping of names to columns
        A category's first level is its reference. Rows that lack a value are left out.
    weights : (rows,) array, optional
    design : SampleDesign, optional
    weight_type : "sampling" or "frequency", optional

    Returns
    -------
    Regression
        `table()` holds the average marginal effects, and `table("coefficients")` the log-odds.
    """
    clusters = as_variable(checked_labels(labels, n := np.size(labels)), first=0)
    sample = Sample.of(n, weights, weight_type, design)
    return Model(clusters, covariates_of(predictors, n), sample).result


def outcome_effects(
    labels: ArrayLike,
    outcome: Any,
    predictors: Any = None,
    weights: ArrayLike | None = None,
    *,
    design: SampleDesign | None = None,
    weight_type: WeightType | None = None,
) -> Regression:
    """Regress an outcome on given clusters and on predictors.

    Parameters
    ----------
    outcome : (rows,) Series, array or list
        Numbers get a linear model, two values a logistic one, and more categories a multinomial.
    labels, predictors, weights, design, weight_type
        As for `membership_effects`.

    Returns
    -------
    Regression
        `table()` holds the average marginal effects, and `table("means")` the adjusted means.
    """
    clusters = as_variable(checked_labels(labels, n := np.size(labels)), first=0)
    response = CodedCovariate.of(outcome, n, str(getattr(outcome, "name", None) or "outcome"))
    others = [] if predictors is None else covariates_of(predictors, n)
    return Model(response, others, Sample.of(n, weights, weight_type, design), clusters).result


def as_variable(labels: Indices, first: int = 1) -> CodedCovariate:
    """Make a variable of the clusters, named by their numbers from `first`."""
    return CodedCovariate(CLUSTER, labels, tuple(str(n + first) for n in range(labels.max() + 1)))


@one_blas_thread()
def typology_models(
    labels: Indices,
    sample: Sample,
    predictors: Sequence[CodedCovariate],
    outcomes: Sequence[CodedCovariate] = (),
    memberships: Floats | None = None,
    again: Reclustering | None = None,
    refits: int = REFITS,
) -> Models:
    """Fit every model of a typology, and fit them again on resamples if it can be redone.

    Outcomes need `memberships`, each row's share in each cluster.
    Clusters are named by their numbers from 1.
    """
    clusters = as_variable(labels)
    models = [Model(each, predictors, sample, clusters) for each in outcomes]
    models += [Model(clusters, predictors, sample)] if predictors else []
    results, resampled = [each.result for each in models], None
    fitted = [at for at, each in enumerate(models) if each.is_fitted]
    if again and refits and fitted:
        population = population_of(again.data.cases, sample, [*predictors, *outcomes])
        some = [models[at] for at in fitted]
        found, resampled = refitted(some, labels, population, again, refits)
        for at, result in zip(fitted, found, strict=True):
            results[at] = result
    del models  # each holds a copy of the predictors

    readings = []
    if outcomes:
        assert memberships is not None
        grades, core = _grades(memberships, labels, sample), ~is_borderline(memberships, labels)
        for each, hard in zip(outcomes, results, strict=False):
            graded = Model(each, predictors, sample, clusters, grades).result
            inner = Model(each, predictors, sample, clusters, chosen=core).result
            readings.append(Outcome(hard, replace(graded, coefficients=[]), inner))
    return Models(results[-1] if predictors else None, readings, resampled)


def _grades(memberships: Floats, labels: Indices, sample: Sample) -> Grades:
    """Let each cluster's clearest member stand for it: no case may be anywhere near a pure one."""
    clearest = []
    for cluster, shares in enumerate(memberships.T):
        own = np.where((labels == cluster) & (sample.weights > 0), shares, 0)
        clearest.append(memberships[own >= own.max() * (1 - TIE)].mean(axis=0))
    return Grades(memberships, np.array(clearest))
