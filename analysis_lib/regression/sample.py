"""The rows behind an estimate, and how much a sum over them would vary in another sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import Cases, WeightType, are_frequencies, checked_weights
from analysis_lib.data.design import SampleDesign
from analysis_lib.errors import InputError
from analysis_lib.sampling.estimates import Estimator

FEW_CASES = 10
"""With fewer cases in a group, a normal interval for it cannot be trusted."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows of a sample. The others stay in its design, and count as zeros."""

    weights: Floats
    """Frequencies as given; sampling weights with a mean of 1."""
    copies: Floats
    """The number of cases that each row holds."""
    whole: float
    """The number of cases in the whole sample."""
    design: SampleDesign | None
    places: Indices
    """Where each row is in the design."""
    estimator: Estimator | None

    @classmethod
    def of(
        cls,
        n_rows: int,
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
        design: SampleDesign | None = None,
        places: Indices | None = None,
    ) -> Self:
        """Take all the rows. `places` is for a design that covers further rows."""
        if places is None:
            places = np.arange(n_rows)
            if design and (size := len(design.stages[0].unit_of_row)) != n_rows:
                raise InputError(f"The design has {size:,} rows, and not {n_rows:,}.", "design")
        if weights is None and design and design.weights is not None:
            weights, weight_type = design.weights[places], "sampling"
        given = checked_weights(weights, n_rows)
        if are_frequencies(weight_type) and not design:
            return cls(given, given, given.sum(), None, places, None)
        copies, estimator = (given > 0).astype(np.float64), Estimator(design) if design else None
        scaled = given * float(copies.sum() / given.sum())
        return cls(scaled, copies, copies.sum(), design, places, estimator)

    @classmethod
    def of_cases(cls, cases: Cases, design: SampleDesign | None, places: Indices) -> Self:
        """Take the rows of a study's data, in a design that covers every input row."""
        return cls.of(cases.n_rows, cases.row_weights, cases.weight_type, design, places)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def is_simple(self) -> bool:
        """Whether every case was drawn alone, with the same chance."""
        return not self.design and np.allclose(self.weights, self.copies, rtol=1e-12, atol=0)

    @property
    def df(self) -> int:
        """The primary units that these rows reach, less their strata; at least 1."""
        if not self.design:
            return max(round(self.copies.sum()) - 1, 1)
        strata = self.design.stages[0].group_of_row[self.places]
        return max(self.n_units - int(np.count_nonzero(np.bincount(strata))), 1)

    @property
    def n_units(self) -> int:
        if not self.design:
            return round(self.copies.sum())
        return int(np.count_nonzero(np.bincount(self.design.stages[0].unit_of_row[self.places])))

    def of_rows(self, rows: Indices | Flags) -> Self:
        return replace(
            self, weights=self.weights[rows], copies=self.copies[rows], places=self.places[rows]
        )

    def in_design(self, values: np.ndarray) -> np.ndarray:
        """Give the values of these rows their places in the design, and the others 0."""
        assert self.estimator is not None
        spread = np.zeros(len(self.estimator.weights), values.dtype)
        spread[self.places] = values
        return spread

    def variance(self, values: Floats) -> float:
        """Return the variance of the weighted sum of one value per row, which sum to about 0."""
        amounts = self.weights * values
        if self.estimator:
            return float(self.estimator.variances_of(self.in_design(amounts))[0])
        return float(amounts @ (amounts / self.copies) * self.whole / max(self.whole - 1, 1))
