"""Totals, means and shares, with the linearised errors of a stratified multi-stage sample."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Flags, Floats, Indices, distinct_codes, ratio
from analysis_lib.data.cases import checked_numbers, checked_weights
from analysis_lib.data.design import SampleDesign, Stage
from analysis_lib.data.frames import aligned
from analysis_lib.errors import InputError, wrong_kind

_UPPER = 0.975  # of a 95% interval


class Estimates(NamedTuple):
    """One value per domain. An error is NaN for a mean that rests on a single primary unit."""

    values: Floats
    errors: Floats
    low: Floats
    high: Floats
    """The ends of the 95% confidence interval, by Student's t."""
    design_effects: Floats
    """The variance, over that of a simple random sample of as many rows."""
    df: Indices
    """The primary units that the domain reaches, less its strata; at least 1."""

    def __repr__(self) -> str:
        import pandas as pd

        return repr(pd.DataFrame(self._asdict()).rename_axis("domain"))


class Estimator:
    """Estimates for the whole population or for domains, such as clusters.

    Rows that lie outside a domain, lack a value or weigh nothing stay in the design and count as
    zeros: how many fell into the domain is part of the error.

    Parameters
    ----------
    design : SampleDesign
    weights : (rows,) array, optional
        By default, those that the design's population counts imply, or else equal ones.
    domains : (rows,) array of labels from 0, optional
    """

    def __init__(
        self,
        design: SampleDesign,
        weights: ArrayLike | None = None,
        domains: ArrayLike | None = None,
    ) -> None:
        if not isinstance(design, SampleDesign):
            raise wrong_kind("design", design, "a SampleDesign, made by al.SampleDesign.from_frame")
        n_rows, self._index = len(design.stages[0].unit_of_row), design.row_index
        weights, domains = (
            aligned(weights, self._index, "weights"),
            aligned(domains, self._index, "domains"),
        )
        self.weights = checked_weights(design.weights if weights is None else weights, n_rows)
        self.domains = np.zeros(n_rows, np.intp) if domains is None else np.asarray(domains)
        is_whole = self.domains.dtype.kind in "iu"
        if self.domains.shape != (n_rows,) or not is_whole or self.domains.min() < 0:
            raise InputError(f"Give each of the {n_rows:,} rows a domain, from 0.", "domains")
        self.n_domains = int(self.domains.max()) + 1
        reached = [np.ones(design.n_strata)]
        for stage in design.stages[:-1]:
            reached.append((reached[-1] * stage.fractions)[stage.group_of_unit])
        self.stages = [
            _StageVariance(stage, self.domains, chances)
            for stage, chances in zip(design.stages, reached, strict=True)
        ]
        # Weights that add up to no more than the rows say nothing of the population's size.
        sampled = np.count_nonzero(self.weights) / self.weights.sum()
        self.unsampled = 1 - sampled if sampled < 1 - 1e-9 else 1.0

    def __repr__(self) -> str:
        return f"<Estimator: {len(self.weights):,} rows in {self.n_domains:,} domains>"

    def means(self, values: ArrayLike) -> Estimates:
        """Estimate the mean of a variable, which is NaN where it is missing."""
        numbers, weights = self._known(values)
        totals = self._by_domain(weights)
        means = ratio(self._by_domain(weights * numbers), totals)
        centres = np.where(totals > 0, means, 0)
        gaps = numbers - (centres if self.n_domains == 1 else centres[self.domains])
        amounts, counted = weights * gaps, weights > 0
        variances = ratio(self.variances_of(amounts), totals**2)
        units, strata = self.stages[0].reach(counted)
        variances[units < 2] = np.nan
        spreads = ratio(self._by_domain(amounts * gaps), totals)
        simple = ratio(spreads * self.unsampled, self._by_domain(counted) - 1)
        return _estimates(means, variances, simple, units - strata)

    def totals(self, values: ArrayLike) -> Estimates:
        """Estimate the total of a variable. The weights must add up to the population."""
        numbers, weights = self._known(values)
        means = self.means(values)
        simple = ratio((means.errors * self._by_domain(weights)) ** 2, means.design_effects)
        amounts = weights * numbers
        return _estimates(self._by_domain(amounts), self.variances_of(amounts), simple, means.df)

    def proportions(self, flags: ArrayLike) -> Estimates:
        """Estimate the share of rows that are true, with an interval on the logit scale."""
        found = self.means(flags)
        low, high = interval(found.values.clip(0, 1), found.errors, found.df, are_shares=True)
        return found._replace(low=low, high=high)

    def variances_of(self, amounts: Floats) -> Floats:
        """Return the variance of each domain's sum of amounts, which are already weighted."""
        return np.sum([stage.of_totals(amounts) for stage in self.stages], axis=0)

    def covariances_of(self, amounts: Floats) -> Floats:
        """Return the (domains, domains) covariances of those sums."""
        return np.sum([stage.between_totals(amounts) for stage in self.stages], axis=0)

    def _known(self, values: ArrayLike) -> tuple[Floats, Floats]:
        numbers = checked_numbers(aligned(values, self._index, "values"), "values")
        if numbers.shape != self.weights.shape or np.isinf(numbers).any():
            raise InputError(f"Give each of the {len(self.weights):,} rows a finite value, or NaN.")
        if (missing := np.isnan(numbers)).any():
            return np.where(missing, 0, numbers), np.where(missing, 0, self.weights)
        return numbers, self.weights

    def _by_domain(self, amounts: Floats | Flags) -> Floats:
        if self.n_domains == 1:
            return amounts.sum(dtype=np.float64, keepdims=True)
        return np.bincount(self.domains, amounts).astype(np.float64)


class _StageVariance:
    """One stage's part of a variance. A cell is a unit in a domain; a block, a group in one."""

    def __init__(self, stage: Stage, domains: Indices, reached: Floats) -> None:
        count = int(domains.max()) + 1
        self.cell_of_row: Indices | None = None  # needless where each row is a unit
        if len(stage.group_of_unit) == len(domains):
            groups, units, domain_of_cell = stage.group_of_row, stage.unit_of_row, domains
        else:
            cells, self.cell_of_row = distinct_codes(stage.unit_of_row * count + domains)
            units, domain_of_cell = np.divmod(cells, count)
            groups = stage.group_of_unit[units]
        if count == 1:
            blocks, self.block_of_cell = np.arange(len(stage.drawn)), groups
            self.cells = stage.drawn
        else:
            blocks, self.block_of_cell = distinct_codes(groups * count + domain_of_cell)
            self.cells = np.bincount(self.block_of_cell)
        groups, self.domain_of_block = np.divmod(blocks, count)
        self.cell_places, self.block_places = (
            (units, domain_of_cell),
            (groups, self.domain_of_block),
        )
        self.drawn = stage.drawn[groups]
        unsampled = (reached * (1 - stage.fractions))[groups]
        self.factors = ratio(unsampled * self.drawn, self.drawn - 1, undefined=0)

    def of_totals(self, amounts: Floats) -> Floats:
        """Return the variance of each domain's total, from the spread of the units' totals."""
        totals = self._by_cell(amounts)
        means = np.bincount(self.block_of_cell, totals) / self.drawn
        squares = np.bincount(self.block_of_cell, (totals - means[self.block_of_cell]) ** 2)
        by_block = self.factors * (squares + (self.drawn - self.cells) * means**2)
        return np.bincount(self.domain_of_block, by_block).astype(np.float64)

    def between_totals(self, amounts: Floats) -> Floats:
        """Return the covariances of the domains' totals, whose diagonal is `of_totals`."""
        from scipy.sparse import csr_array

        totals = self._by_cell(amounts) * np.sqrt(self.factors)[self.block_of_cell]
        sums = np.bincount(self.block_of_cell, totals) / np.sqrt(self.drawn)
        units, groups = csr_array((totals, self.cell_places)), csr_array((sums, self.block_places))
        return (units.T @ units - groups.T @ groups).toarray()

    def reach(self, rows: Flags) -> tuple[Indices, Indices]:
        """Count, by domain, the units and the groups that hold some of these rows."""
        missed = self.block_of_cell[self._by_cell(rows) == 0]
        units = self.cells - np.bincount(missed, minlength=len(self.cells))
        return (
            np.bincount(self.domain_of_block, units).astype(np.intp),
            np.bincount(self.domain_of_block, units > 0).astype(np.intp),
        )

    def _by_cell(self, amounts: Floats | Flags) -> np.ndarray:
        return amounts if self.cell_of_row is None else np.bincount(self.cell_of_row, amounts)


def interval(
    values: Any, errors: Any, df: Any, are_shares: Flags | bool = False
) -> tuple[Floats, Floats]:
    """Return the ends of 95% intervals by Student's t; those of shares, on the logit scale."""
    from scipy.special import expit, logit, stdtrit

    margins = stdtrit(df, _UPPER) * errors
    centres, reach = logit(values), ratio(margins, values * (1 - values), undefined=0)
    return (
        np.where(are_shares, expit(centres - reach), values - margins),
        np.where(are_shares, expit(centres + reach), values + margins),
    )


def _estimates(values: Floats, variances: Floats, simple: Floats, df: Indices) -> Estimates:
    errors, df = np.sqrt(variances), np.maximum(df, 1)
    return Estimates(values, errors, *interval(values, errors, df), ratio(variances, simple), df)
