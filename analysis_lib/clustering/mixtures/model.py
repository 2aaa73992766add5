"""A fitted mixture, which gives any row its probability of belonging to each class."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.mixtures.blocks import Blocks, in_blocks
from analysis_lib.clustering.mixtures.em import classify
from analysis_lib.clustering.mixtures.shapes import SHAPES
from analysis_lib.clustering.mixtures.variables import Variables


@dataclass(frozen=True, eq=False)
class MixtureModel:
    """Classes within which numbers are Gaussian, and answers independent of all else."""

    variables: Variables
    covariance: str
    """The shape of the classes."""
    shares: Floats
    means: Floats
    """(classes, numbers), of standardised columns or on their axes."""
    covariances: Floats
    """(classes, numbers, numbers)."""
    answers: Floats
    """(classes, categories): the probability of each answer, question after question."""

    @property
    def parameters(self) -> int:
        """How many parameters are free."""
        return parameter_count(self.variables, self.covariance, len(self.shares))

    def reordered(self, order: Indices) -> Self:
        return replace(
            self,
            shares=self.shares[order],
            means=self.means[order],
            covariances=self.covariances[order],
            answers=self.answers[order],
        )

    def evaluate(self, rows: Any) -> tuple[Floats, Floats]:
        """Return the probabilities of membership, and the logarithm of each row's density."""
        return self.evaluate_blocks(*laid_out(self.variables, rows))

    def evaluate_blocks(self, blocks: Blocks, places: Indices) -> tuple[Floats, Floats]:
        sums = sums_of(self.shares, self.means, self.covariances, self.answers)
        shape, floors = SHAPES[self.covariance], np.zeros(self.variables.count)
        posterior = classify(blocks, sums, shape, floors)[1][places]
        return posterior[:, :-1], posterior[:, -1]


def laid_out(variables: Variables, rows: Any) -> tuple[Blocks, Indices]:
    """Read some rows once, for all the models of these variables."""
    observed = variables.read(rows)
    return in_blocks(observed, np.ones(len(observed.numbers)))


def parameter_count(variables: Variables, covariance: str, k: int) -> int:
    shape = SHAPES[covariance]
    answers = sum(len(question.categories) - 1 for question in variables.coding.questions)
    shared = shape.spread_parameters(variables.count) if shape.shared else 0
    return k - 1 + k * (answers + shape.own_parameters(variables.count)) + shared


def sums_of(shares: Floats, means: Floats, covariances: Floats, answers: Floats) -> Floats:
    """Return the sums from which the EM loop would estimate these parameters."""
    centres = np.column_stack([np.ones(len(means)), means])
    products = centres[:, :, None] * centres[:, None]
    products[:, 1:, 1:] += covariances
    return shares[:, None] * np.column_stack([products.reshape(len(means), -1), answers])
