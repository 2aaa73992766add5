"""Clusters against a covariate of any type."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.data.cases import WeightType, are_frequencies, checked_weights
from analysis_lib.data.covariates import groups_of
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.describe.independence import IndependenceTest, crossed


def independence_test(
    labels: ArrayLike,
    covariate: Any,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> IndependenceTest:
    """Cross clusters with a covariate, and test whether the two are independent.

    Counts get Pearson's test. Sampling weights get Rao and Scott's (1984) second-order
    correction, with the variance taken under independence.

    Parameters
    ----------
    labels : (rows,) array
        The cluster of each row, numbered from 0.
    covariate : (rows,) Series, array or list
        Rows without a value are dropped. More than 20 different numbers are cut into 5 classes.
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".

    Returns
    -------
    IndependenceTest
        The table of `weights` and its `residuals`, `chi_square`, `cramers_v` and `p_value`.
    """
    weights = checked_weights(weights, np.size(labels))
    groups, labels = groups_of(covariate, weights), checked_labels(labels, len(weights))
    return crossed(labels, groups.codes, groups.categories, weights, are_frequencies(weight_type))
