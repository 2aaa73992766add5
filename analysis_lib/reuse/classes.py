"""The classes of a mixture model, as `typology.json` keeps them."""

from typing import Any, Literal, Self

import numpy as np

from analysis_lib.clustering.mixtures.shapes import Covariance
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.projection import Projection
from analysis_lib.reuse.prototypes import Measured, Record


class MixtureClasses(Record):
    """A whole model. A row's distance to a class says how unlikely it is there."""

    type: Literal["mixture"] = "mixture"
    columns: dict[str, Any]
    """How columns are coded, with the loadings of any axes as `vectors`."""
    two_valued: list[str]
    noise: float | None
    """The variance beyond the axes; None if the numbers are the columns themselves."""
    covariance: Covariance
    shares: list[float]
    means: list[list[float]]
    covariances: list[list[list[float]]]
    answers: list[list[float]]

    @classmethod
    def of(cls, model: Any) -> Self:
        variables = model.variables
        has_axes = variables.loadings is not None
        loadings = variables.loadings if has_axes else np.empty(0)
        return cls(
            columns=Projection(variables.coding, loadings).to_dict(),
            two_valued=variables.two_valued,
            noise=variables.noise if has_axes else None,
            covariance=model.covariance,
            **{name: getattr(model, name).tolist() for name in _ESTIMATES},
        )

    def __len__(self) -> int:
        return len(self.shares)

    def measure(self, data: Table) -> Measured:
        """Give -log(share times density), counted from the most that it could be for any row."""
        model = self._model()
        table = model.variables.table_of(data)
        probabilities, densities = model.evaluate(table)
        precisions = 1 / (2 * np.pi * np.linalg.eigvalsh(model.covariances))
        peak = np.log(np.maximum(precisions, 1)).sum(axis=1).max() / 2
        coding = model.variables.coding
        notes = coding.unseen_answers(table, "left out") | {
            "missing value": coding.incomplete(table)
        }
        distances = peak - densities[:, None] - np.log(probabilities)
        return Measured(distances, notes, probabilities)

    def _model(self) -> Any:
        from analysis_lib.clustering.mixtures.model import MixtureModel
        from analysis_lib.clustering.mixtures.variables import Variables

        stored = Projection.from_dict(self.columns)
        loadings = None if self.noise is None else stored.vectors
        variables = Variables(stored.coding, self.two_valued, loadings, self.noise or 0.0)
        shares, means, covariances, answers = (np.array(getattr(self, x)) for x in _ESTIMATES)
        covariances = covariances.reshape(len(self), variables.count, variables.count)
        return MixtureModel(variables, self.covariance, shares, means, covariances, answers)


_ESTIMATES = "shares", "means", "covariances", "answers"
