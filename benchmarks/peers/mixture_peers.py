"""The tasks of the suite `mixtures` for StepMix and scikit-learn."""

import warnings
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture
from stepmix.stepmix import StepMix

warnings.simplefilter("ignore")


def _values(table: dict[str, Any]) -> Any:
    return np.fromfile(table["path"]).reshape(table["rows"], -1)


def classes(table: dict[str, Any], ks: list[int], starts: int) -> tuple[Any, Any]:
    answers = _values(table).astype(int)
    options = {"n_init": starts, "random_state": 1, "verbose": 0, "progress_bar": 0}
    return (
        lambda: [StepMix(k, measurement="categorical", **options).fit(answers) for k in ks],
        lambda fits: [-2 * len(answers) * fit.score(answers) for fit in fits],
    )


def gaussians(table: dict[str, Any], ks: list[int], starts: int) -> tuple[Any, Any]:
    """Give, for each k, the lowest BIC among the shapes."""
    numbers = _values(table)

    def bic(k: int, shape: str) -> float:
        model = GaussianMixture(k, covariance_type=shape, n_init=starts, random_state=1)
        return float(model.fit(numbers).bic(numbers))

    shapes = "spherical", "diag", "tied", "full"
    return lambda: [min(bic(k, shape) for shape in shapes) for k in ks], lambda bics: bics
