"""The search for the best mixture: short runs from many starts, then the best to convergence.

Among many cases the starts are tried on a sample, and only the winner meets them all.
"""

from dataclasses import dataclass, replace

import numpy as np

from analysis_lib.arrays import Floats, Indices, first_minimum
from analysis_lib.clustering.mixtures.blocks import in_blocks
from analysis_lib.clustering.mixtures.em import Run, classify, iterate
from analysis_lib.clustering.mixtures.model import MixtureModel
from analysis_lib.clustering.mixtures.shapes import SHAPES, Shape
from analysis_lib.clustering.mixtures.starts import Starts
from analysis_lib.clustering.mixtures.variables import fit_variables
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.table import Table
from analysis_lib.sampling.weighted import WeightedSampler

FEWEST_CASES = 5
_SAMPLES = (2_500, 25_000)
_SHORT_CYCLES, _LONG_CYCLES, _LAST_CYCLES = 4, 50, 300
_NEARLY, _CONVERGED = 2e-5, 1e-8  # gains in the log-likelihood, for each case
_MOST_CASE_CYCLES = 20_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, and how it describes the distinct cases."""

    model: MixtureModel
    probabilities: Floats
    """(distinct cases, classes)."""
    log_likelihood: float
    bic: float
    icl: float
    """The BIC, plus twice the entropy of the memberships (Biernacki, Celeux and Govaert 2000)."""
    entropy: float
    """From 0, where the classes cannot be told apart, to 1, where every case's is certain."""
    proper: bool
    """Whether every class has enough cases, and a spread that has not collapsed."""


def effective_size(cases: Cases) -> float:
    """Return the n of the likelihood: the sum of frequencies, or else Kish's effective size."""
    if cases.frequency:
        return float(cases.weights.sum())
    weights = np.sort(cases.row_weights / cases.row_weights.max())
    return float(weights.sum() ** 2 / (weights**2).sum())


class Search:
    """A table made ready, once, for mixtures of up to `most` classes."""

    def __init__(
        self, table: Table, cases: Cases, most: int, axes: int | None, starts: int, seed: int
    ) -> None:
        self.size, fitted = effective_size(cases), len(cases.weights)
        weights = np.zeros(len(cases))
        weights[:fitted] = cases.weights
        if not cases.frequency:  # rounded, lest the scale of weights steer a leap by its last digit
            self.size = float(np.float32(self.size))
            weights[:fitted] = (cases.weights * (self.size / cases.weights.sum())).astype("f4")
        distinct = table.take(cases.first_rows, weights)
        self.variables, self.weights = fit_variables(distinct, axes), weights
        observed = self.variables.read(distinct)
        self.floors = self.variables.floors(distinct)
        self.blocks, self.places = in_blocks(observed, weights)
        # The densities are of the columns in their own units, as other programs give them.
        self.jacobian = 0.0
        if self.variables.loadings is None:
            known = weights @ ~np.isnan(observed.numbers)
            self.jacobian = -float(known @ np.log(self.variables.scales))

        random = np.random.default_rng([seed, 1])
        samples = [
            WeightedSampler(weights[:fitted], size).draw(random)
            for size in _SAMPLES
            if 2 * size < fitted
        ]
        self.stages = [in_blocks(observed.take(some), masses)[0] for some, masses in samples]
        self.stages += [self.blocks] * (len(samples) < len(_SAMPLES))
        some, masses = samples[0] if samples else (slice(fitted), weights[:fitted])
        self.starts = Starts(observed.take(some), masses, starts, most, seed)

    def best(self, k: int, covariances: list[str]) -> Fit:
        """Return the mixture of k classes whose shape has the lowest BIC."""
        starts = self.starts.sums(k, self.size)
        runs = [self._climb(starts, SHAPES[name]) for name in covariances]
        if len(runs) > 1:
            scores = [self._rank(*each) for each in zip(runs, covariances, strict=True)]
            improper, values = np.array(scores).T
            place = first_minimum(np.where(improper == improper.min(), values, np.inf))
            runs, covariances = [runs[place]], [covariances[place]]
        cycles = int(np.clip(_MOST_CASE_CYCLES // len(self.weights), 10, _LAST_CYCLES))
        shape, tolerance = SHAPES[covariances[0]], _CONVERGED * self.size
        last = iterate(self.blocks, runs[0].sums, shape, self.floors, cycles, tolerance)
        # Near a collapse the likelihood has no top worth reaching.
        is_spoilt = self._is_proper(runs[0], shape) and not self._is_proper(last, shape)
        return self._fit(runs[0] if is_spoilt else last, covariances[0])

    def _rank(self, run: Run, covariance: str) -> tuple[bool, float]:
        fit = self._fit(run, covariance)
        return not fit.proper, fit.bic

    def _climb(self, starts: list[Floats], shape: Shape) -> Run:
        """Run every start briefly, the best quarter further, and the best on more cases."""
        tolerance = _NEARLY * self.size

        def advanced(stage: int, sums: list[Floats], cycles: int) -> list[Run]:
            blocks = self.stages[stage]
            runs = [iterate(blocks, each, shape, self.floors, cycles, tolerance) for each in sums]
            return sorted(runs, key=lambda x: (not self._is_proper(x, shape), -x.log_likelihood))

        runs = advanced(0, starts, _SHORT_CYCLES)
        runs = advanced(0, [run.sums for run in runs[: -(-len(runs) // 4)]], _LONG_CYCLES)
        if len(self.stages) > 1:
            runs = advanced(1, [run.sums for run in runs[:2]], _LONG_CYCLES)
        return runs[0]

    def _is_proper(self, run: Run, shape: Shape) -> bool:
        needed = max(FEWEST_CASES, shape.own_parameters(self.variables.count))
        return len(run.sums) == 1 or (not run.collapsed and run.sums[:, 0].min() >= needed)

    def _fit(self, run: Run, covariance: str) -> Fit:
        shape, side, k = SHAPES[covariance], self.variables.count + 1, len(run.sums)
        forms, posterior = classify(self.blocks, run.sums, shape, self.floors)
        weights, counts = run.sums[:, 0], run.sums[:, side * side :]
        firsts, ends = self.blocks.questions[:-1], self.blocks.questions[1:]
        answered = np.add.reduceat(counts, firsts, axis=1).repeat(ends - firsts, axis=1)
        model = MixtureModel(
            self.variables,
            covariance,
            weights / weights.sum(),
            run.sums[:, side : side * side : side] / weights[:, None],
            np.linalg.inv(forms[:, 1:, 1:]),
            counts / answered,
        )
        posterior = posterior.take(self.places, axis=0)
        probabilities, likelihood = posterior[:, :k], self.weights @ posterior[:, k] + self.jacobian
        bic = -2 * likelihood + model.parameters * np.log(self.size)
        doubt = -self.weights @ np.einsum("ij,ij->i", probabilities, np.log(probabilities))
        members = np.bincount(probabilities.argmax(axis=1), self.weights, k)
        return Fit(
            model,
            probabilities,
            float(likelihood),
            float(bic),
            float(bic + 2 * doubt),
            float(1 - doubt / (self.size * np.log(k))) if k > 1 else np.nan,
            self._is_proper(run, shape) and bool(members.all()),
        )


def numbered(fit: Fit, cases: Cases) -> tuple[Fit, Indices]:
    """Number the classes by the decreasing weight of their members, and label each case."""
    labels, order = fit.probabilities.argmax(axis=1), np.arange(len(fit.model.shares))
    order[: labels.max() + 1] = cases.cluster_order(labels[cases.of_row])
    fit = replace(fit, model=fit.model.reordered(order), probabilities=fit.probabilities[:, order])
    return fit, np.argsort(order)[labels]
