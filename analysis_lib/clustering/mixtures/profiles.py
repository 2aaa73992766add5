"""What the members of each class of a mixture are like, in the units of the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.clustering.mixtures.model import MixtureModel
from analysis_lib.data.tables.table import Table


@dataclass(frozen=True, eq=False)
class ClassProfiles:
    """The estimates of a mixture. Arrays have a row for each class."""

    numeric: list[str]
    means: Floats
    deviations: Floats
    categories: list[tuple[str, str]]
    """Each question's name, with each of its answers."""
    probabilities: Floats

    def to_frame(self) -> Any:
        """Return a row for each mean, standard deviation and answer, and a column per class."""
        import pandas as pd

        numbers = [(name, what) for name in self.numeric for what in ("mean", "standard deviation")]
        index = pd.MultiIndex.from_tuples(numbers + self.categories, names=["column", "estimate"])
        moments = np.stack([self.means, self.deviations], axis=2).reshape(len(self.means), -1)
        return pd.DataFrame(np.hstack([moments, self.probabilities]).T, index)


def class_profiles(model: MixtureModel, table: Table, probabilities: Floats) -> ClassProfiles:
    """Return a model's own estimates.

    A model of axes has none for the columns, so the rows are averaged by their probabilities.
    """
    variables, coding = model.variables, model.variables.coding
    means, variances = model.means, model.covariances.diagonal(axis1=1, axis2=2)
    if variables.loadings is not None:
        values, masses = variables.standardised(table), probabilities.T * table.weights
        known, values = masses @ ~np.isnan(values), np.nan_to_num(values)
        means = ratio(masses @ values, known)
        variances = np.maximum(ratio(masses @ values**2, known) - means**2, 0)
    places = {name: place for place, name in enumerate(table.numeric)}
    order = np.argsort([places[number.name] for number in coding.numbers]).astype(np.intp)
    return ClassProfiles(
        [coding.numbers[place].name for place in order],
        (means * variables.scales + [number.mean for number in coding.numbers])[:, order],
        (np.sqrt(variances) * variables.scales)[:, order],
        [(each.name, answer) for each in coding.questions for answer in each.categories],
        model.answers,
    )
