"""The search for the best mixture: short runs from many starts, then the best to convergence.

Among many cases the starts are tried on a sample, and only the winner meets them all.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, first_minimum
from analysis_lib.clustering.mixtures.blocks import in_blocks
from analysis_lib.clustering.mixtures.em import Run, classify, iterate
from analysis_lib.clustering.mixtures.model import MixtureModel, laid_out, parameter_count
from analysis_lib.clustering.mixtures.shapes import SHAPES, Shape
from analysis_lib.clustering.mixtures.starts import Starts
from analysis_lib.clustering.mixtures.variables import fit_variables
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.coding import Passive
from analysis_lib.sampling.design_effects import effective_size
from analysis_lib.sampling.weighted import WeightedSampler

FEWEST_CASES, STARTS = 5, 20
_FIRST_SAMPLE, _FIRST_SAMPLE_OF_ANSWERS = 1_500, 4_000  # answers are quicker, and have more optima
_SHORT_CYCLES, _LONG_CYCLES, _LAST_CYCLES = 3, 50, 300
_NEARLY, _CONVERGED = 2e-5, 1e-7  # gains in the log-likelihood, for each case
_MOST_CASE_CYCLES = 10_000_000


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


class Search:
    """A table made ready, once, for mixtures of up to `most` classes."""

    def __init__(
        self,
        table: Table,
        cases: Cases,
        most: int,
        axes: int | None,
        passive: Passive,
        robust: bool,
        starts: int,
        seed: int,
    ) -> None:
        self.size, fitted = effective_size(cases.row_weights, cases.frequency), len(cases.weights)
        weights = np.zeros(len(cases))
        weights[:fitted] = cases.weights
        if not cases.frequency:  # rounded, lest the scale of weights steer a leap by its last digit
            self.size = float(np.float32(self.size))
            weights[:fitted] = (cases.weights * (self.size / cases.weights.sum())).astype("f4")
        distinct = table.take(cases.first_rows, weights)
        self.variables, self.weights = fit_variables(distinct, axes, passive, robust), weights
        observed = self.variables.read(distinct)
        self.floors = self.variables.floors(distinct)
        self.blocks, self.places = in_blocks(observed, weights)
        # The densities are of the columns in their own units, as other programs give them.
        self.jacobian = 0.0
        if self.variables.loadings is None:
            known = weights @ ~np.isnan(observed.numbers)
            self.jacobian = -float(known @ np.log(self.variables.scales))

        random = np.random.default_rng([seed, 1])
        first = _FIRST_SAMPLE if self.variables.count else _FIRST_SAMPLE_OF_ANSWERS
        sizes = np.array([1, 8]) * max(first, fitted // 150)
        samples = [
            WeightedSampler(weights[:fitted], size).draw(random)
            for size in sizes[2 * sizes < fitted].tolist()
        ]
        self.stages = [in_blocks(observed.take(some), masses)[0] for some, masses in samples]
        self.stages += [self.blocks] * (len(samples) < len(sizes))
        self.scaling = 1.0 if len(samples) < len(sizes) else max(self.size / sizes[-1], 1)
        some, masses = samples[0] if samples else (slice(fitted), weights[:fitted])
        self.starts = Starts(observed.take(some), masses, starts, most, seed)
        self.sample_for = cache(partial(laid_out, rows=distinct.take(np.arange(fitted)[some])))

    def best(
        self, k: int, covariances: list[str], starts: int | None, known: MixtureModel | None
    ) -> Fit:
        """Return the mixture of k classes with the lowest BIC, among the proper ones if any is.

        The classes of a `known` model are one more start.
        """
        covariances = covariances if self.variables.count else list(SHAPES)[:1]
        sums = self.starts.sums(k, self.size, starts or STARTS // min(len(covariances), 2))
        if known:
            classes = known.evaluate_blocks(*self.sample_for(known.variables))[0]
            sums.append(self.starts.of_classes(classes, self.size))
        runs = {name: self._climb(sums, SHAPES[name]) for name in covariances}
        # A sample flatters a fit: each parameter gains half a unit, which the weights scale up.
        penalty = np.log(self.size) + self.scaling - 1
        bics = [
            parameter_count(self.variables, name, k) * penalty - 2 * run.log_likelihood
            for name, run in runs.items()
        ]
        ranked = [covariances[place] for place in decreasing_order(-np.array(bics))]
        sound = [name for name in ranked if self._is_proper(runs[name], SHAPES[name])]
        fits = (self._finish(runs[name], name) for name in sound or ranked[:1])
        first = next(fits)
        return first if first.proper else next((fit for fit in fits if fit.proper), first)

    def _climb(self, starts: list[Floats], shape: Shape) -> Run:
        """Run every start briefly, the best quarter further, and the best three on more cases."""
        tolerance = _NEARLY * self.size

        def advanced(stage: int, sums: list[Floats], cycles: int) -> list[Run]:
            blocks = self.stages[stage]
            runs = [iterate(blocks, each, shape, self.floors, cycles, tolerance) for each in sums]
            runs.sort(key=lambda run: (not self._is_proper(run, shape), -run.log_likelihood))
            gaps = np.abs(np.diff([run.log_likelihood for run in runs], prepend=np.inf))
            return list(compress(runs, ~(gaps < tolerance)))  # the others have met these

        runs = advanced(0, starts, _SHORT_CYCLES)
        runs = advanced(0, [run.sums for run in runs[: -(-len(starts) // 4)]], _LONG_CYCLES)
        if len(self.stages) > 1:
            runs = advanced(1, [run.sums for run in runs[:3]], _LONG_CYCLES)
        return runs[0]

    def _finish(self, run: Run, covariance: str) -> Fit:
        shape, tolerance = SHAPES[covariance], _CONVERGED * self.size
        cycles = int(np.clip(_MOST_CASE_CYCLES // len(self.weights), 10, _LAST_CYCLES))
        last = iterate(self.blocks, run.sums, shape, self.floors, cycles, tolerance)
        # On the way to a collapse, the likelihood has no top worth reaching.
        is_spoilt = self._is_proper(run, shape) and not self._is_proper(last, shape)
        return self._fit(run if is_spoilt else last, covariance)

    def _is_proper(self, run: Run, shape: Shape) -> bool:
        needed = max(FEWEST_CASES, shape.own_parameters(self.variables.count))
        return len(run.sums) == 1 or (not run.collapsed and min(run.sums[:, 0].tolist()) >= needed)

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
            np.linalg.inv(forms[:, 1:, 1:]).astype(np.float64),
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
    """Label each case, and number the classes by the decreasing weight of their members.

    In a fit that is not proper, a class may be nobody's likeliest. It gets the case it suits best.
    """
    labels, k = fit.probabilities.argmax(axis=1), len(fit.model.shares)
    fitted = labels[: len(cases.weights)]
    while not (sizes := np.bincount(fitted, minlength=k)).all():
        empty = sizes.argmin()
        claims = fit.probabilities[: len(fitted), empty] * (sizes[fitted] > 1)
        fitted[first_minimum(-claims)] = empty
    order = cases.cluster_order(labels[cases.of_row])
    probabilities = fit.probabilities.take(order, axis=1)
    fit = replace(fit, model=fit.model.reordered(order), probabilities=probabilities)
    return fit, np.argsort(order)[labels]
