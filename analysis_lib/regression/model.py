"""One regression: its average marginal effects, on all the rows and again on a resample."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.errors import listing
from analysis_lib.regression.fits import least_squares, linear_fit, logit_fit, variances
from analysis_lib.regression.logit import fit_logit, mean_chances
from analysis_lib.regression.results import CLUSTER, Estimate, Regression
from analysis_lib.regression.sample import FEW_CASES, Sample
from analysis_lib.regression.terms import (
    CodedTerm,
    Term,
    coded,
    level_counts,
    model_matrix,
    withheld,
)
from analysis_lib.sampling.estimates import interval

_CLOSE_ENOUGH = 0.05  # squared errors, before a last step that removes nearly all of them
_MOST_NAMED = 4
_LEAST_SPARE = 2  # cases for each column


class Grades(NamedTuple):
    """How far each row belongs to each cluster."""

    values: Floats
    """(rows, clusters)."""
    typical: Floats
    """(clusters, clusters): the values of the case that stands for each cluster."""


def _fewest(response: CodedCovariate, terms: list[CodedCovariate], sample: Sample) -> int:
    """Count the rarest level. A model with a single term gives away its whole table."""
    codes = [
        each.codes for each in (response, *terms) if each.numbers is None or len(each.numbers) <= 2
    ]
    if len(terms) == 1 and len(codes) == 2:
        codes = [codes[0] * (codes[1].max(initial=0) + 1) + codes[1]]
    counts = np.concatenate(
        [[sample.copies.sum()], *(np.bincount(x, sample.copies) for x in codes)]
    )
    return round(min(counts[counts > 0], default=0))


class Model:
    """A response regressed on predictors and, for an outcome, on the clusters.

    Rows that lack a value, weigh nothing or are not `chosen` take no part. With `grades`, these
    stand in for the clusters.
    """

    def __init__(
        self,
        response: CodedCovariate,
        predictors: Sequence[CodedCovariate],
        sample: Sample,
        clusters: CodedCovariate | None = None,
        grades: Grades | None = None,
        chosen: Flags | bool = True,
    ) -> None:
        wanted = (sample.weights > 0) & chosen
        rows = wanted & np.all([each.codes != ABSENT for each in (response, *predictors)], axis=0)
        self.place_of_row = np.where(rows, np.cumsum(rows) - 1, ABSENT)
        self.sample, self.is_outcome = sample.of_rows(rows), clusters is not None
        used = np.flatnonzero(rows)
        counts = level_counts(response.of_rows(used), self.sample)
        present, n = np.flatnonzero(counts), round(counts.sum())
        self.is_linear = response.numbers is not None and len(present) > 2
        family: Any = "logistic" if len(present) == 2 else "multinomial"
        n_missing = round(sample.copies[wanted].sum()) - n
        terms = [each.of_rows(used) for each in (*predictors, *filter(None, [clusters]))]
        fewest = _fewest(response.of_rows(used), terms, self.sample)
        self.result = Regression(
            response.name, "linear" if self.is_linear else family, n, n_missing, [], fewest=fewest
        )
        if len(present) < 2:
            found = f"it is “{response.level(present[0])}” for every case" if n else "no case is"
            self._give_up(f"{found} left once those that lack a value are set aside")
            return
        if self.sample.n_units < 2:
            self._give_up("all the cases are in one sampled unit")
            return

        named = [
            replace(x, name=f"{x.name} (column)") if x.name == CLUSTER else x for x in predictors
        ]
        given = [coded(each.of_rows(used), self.sample) for each in named]
        if clusters:
            own = coded(clusters.of_rows(used), self.sample)
            if not own.term.titles:
                self._give_up("all the cases that have a value are in one cluster")
                return
            seen = level_counts(clusters.of_rows(used), self.sample) > 0
            self.class_of_cluster = _places(seen)
            given.insert(0, _graded(own, grades, used, seen) if grades else own)
        else:
            self.class_of_cluster = _places(counts > 0)
        self.terms, self.x, notes = model_matrix(given, self.sample.weights)
        self.result.notes.extend(notes)
        if not self.terms:
            self._give_up("no predictor is left")
        elif n < _LEAST_SPARE * self.x.shape[1]:
            self._give_up(f"{n:,} cases are too few for {self.x.shape[1]} coefficients")
        else:
            self._fit(response, response.codes[used], counts)

    @property
    def is_fitted(self) -> bool:
        return bool(self.result.effects)

    def _give_up(self, reason: str) -> None:
        what = f"“{self.result.name}”" if self.is_outcome else "membership"
        self.result.notes.append(f"There is no model of {what}: {reason}.")

    def _fit(self, response: CodedCovariate, codes: Indices, counts: Floats) -> None:
        self._lay_out()
        if self.is_linear:
            assert response.numbers is not None
            self.response: np.ndarray = response.numbers[codes]
            classes = [""]
            self.fit = linear_fit(self.x, self.response, self.sample.weights)
        else:
            self.response = _places(counts > 0)[codes]
            classes = [response.level(at) for at in np.flatnonzero(counts).tolist()]
            self.fit = logit_fit(self.x, self.response, self.sample.weights)
        is_rare = np.zeros(1, bool) if self.is_linear else counts[counts > 0] < FEW_CASES
        notes = withheld(response.name, classes, is_rare) + self._separation(classes, is_rare)
        is_given = ~is_rare & (np.count_nonzero(~is_rare) > 1 or self.is_linear)
        # Of a yes/no outcome, the effects on "no" only mirror those on "yes".
        self.shown = slice(int(self.is_outcome and len(classes) == 2), None)
        weights, coefficients = self.sample.weights, self.fit.coefficients
        values, gradients = self._quantities(self.x, weights, coefficients, with_gradients=True)
        unscaling = np.kron(np.eye(len(self.fit.coefficients)), self._unscaling())
        by_model = self.sample.is_simple and not self.is_linear
        every = np.vstack([gradients, unscaling])
        errors = np.sqrt(variances(self.fit, self.x, self.sample, every, by_model))
        values = np.r_[values, unscaling @ self.fit.coefficients.ravel()]

        keys = [(each, *key) for key in self.keys for each in classes[self.shown]]
        titles = [("(constant)", "")] + [(t.name, title) for t in self.terms for title in t.titles]
        keys += [(each, *title) for each in classes[not self.is_linear :] for title in titles]
        width, count = len(classes[self.shown]), len(gradients)
        known = np.r_[
            np.outer(self.is_known, is_given[self.shown]).ravel(),
            np.outer(is_given[not self.is_linear :], self._known_columns()).ravel(),
        ]
        values[~known] = errors[~known] = np.nan
        n_effects = count - self.n_means * width
        self.are_shares = (np.arange(count) >= n_effects) & (not self.is_linear)
        are_shares = np.pad(self.are_shares, (0, len(values) - count))
        ends = interval(values, errors, df := self.sample.df, are_shares)
        numbers = np.column_stack([values, errors, *ends]).tolist()
        found = [Estimate(*key, *row) for key, row in zip(keys, numbers, strict=True)]
        self.result = replace(
            self.result,
            notes=self.result.notes + notes,
            effects=found[:n_effects],
            means=found[n_effects:count],
            coefficients=found[count:],
            baseline=classes[0],
            references={t.name: t.levels[t.reference] for t in self.terms if t.levels},
            deviations={t.name: t.scale for t in self.terms if t.is_number},
            errors="information" if by_model else "linearised",
            df=df,
            log_likelihood=self.fit.log_likelihood if by_model else np.nan,
        )

    def _lay_out(self) -> None:
        """List the scenarios, and how their predictions give the effects and then the means."""
        from scipy.linalg import block_diag

        ends = np.cumsum([1, *(len(term.titles) for term in self.terms)])
        self.spans = [slice(*pair) for pair in pairwise(ends)]
        self.scenarios, self.keys, known = [], [], []
        for term, span in zip(self.terms, self.spans, strict=True):
            kept, added = np.ones(ends[-1]), np.zeros((len(term.settings), ends[-1]))
            kept[span], added[:, span] = term.is_number, term.settings
            self.scenarios.append((kept, added))
            self.keys += [(term.name, (term.levels or ("", ""))[at]) for at in term.compared]
            known.append(term.is_known[term.compared] & term.is_known[term.reference])
        self.contrasts = block_diag(*(term.contrasts for term in self.terms))
        self.n_means = len(self.terms[0].levels) * self.is_outcome
        self.keys += [(CLUSTER, level) for level in self.terms[0].levels[: self.n_means]]
        self.contrasts = np.vstack([self.contrasts, np.eye(self.n_means, self.contrasts.shape[1])])
        self.is_known = np.concatenate([*known, self.terms[0].is_known[: self.n_means]])

    def _quantities(
        self, x: Floats, weights: Floats, coefficients: Floats, with_gradients: bool = False
    ) -> tuple[Floats, Floats]:
        """Return the effects and the means, class by class, with their gradients if asked."""
        if self.is_linear:
            mean = weights @ x / weights.sum()
            rows = self.contrasts @ np.vstack([mean * kept + add for kept, add in self.scenarios])
            return rows @ coefficients[0], rows
        found = [
            mean_chances(x, weights, coefficients, *each, with_gradients) for each in self.scenarios
        ]
        means, slopes = (np.concatenate(each)[:, self.shown] for each in zip(*found, strict=True))
        if with_gradients:
            slopes = np.tensordot(self.contrasts, slopes, 1).reshape(-1, coefficients.size)
        return (self.contrasts @ means).ravel(), slopes

    def _unscaling(self) -> Floats:
        """Return what turns one equation's coefficients into those of the numbers as given."""
        change = np.eye(self.x.shape[1])
        for term, span in zip(self.terms, self.spans, strict=True):
            change[0, span] = -term.centre / term.scale
            change[span] /= term.scale
        return change

    def _known_columns(self) -> Flags:
        unknown = [(term.settings[~term.is_known] == 1).any(axis=0) for term in self.terms]
        return ~np.concatenate([[False], *unknown])

    def _separation(self, classes: list[str], is_rare: Flags) -> list[str]:
        if self.fit.empty is None:
            return []
        cells, empty = [], self.fit.empty & ~is_rare
        unexplained = empty.copy()
        for term, span in zip(self.terms, self.spans, strict=True):
            for level, setting, is_known in zip(
                term.levels, term.settings, term.is_known, strict=False
            ):
                rows = (self.x[:, span] == setting).all(axis=1)
                absent = np.flatnonzero(empty[rows].all(axis=0) & rows.any())
                unexplained[np.ix_(rows, absent)] = False
                if len(absent) and is_known:
                    cells.append(self._empty_cell(term, level, [classes[at] for at in absent]))
        if unexplained.any():
            what = f"values of “{self.result.name}”" if self.is_outcome else "clusters"
            cells.append(f"the predictors rule out some {what} with certainty")
        if not cells:
            return []
        return [
            f"There is separation: {listing(cells, _MOST_NAMED, quote=False)}. Half a case was "
            "added to each empty cell, so that estimates are finite and intervals not too narrow."
        ]

    def _empty_cell(self, term: Term, level: str, absent: list[str]) -> str:
        who = f"with “{term.name}: {level}”"
        if not self.is_outcome:
            return f"no case {who} is in cluster {' or '.join(absent[:_MOST_NAMED])}"
        who = f"in cluster {level}" if term is self.terms[0] else who
        return f"no case {who} has “{self.result.name}” at “{'” or “'.join(absent[:_MOST_NAMED])}”"

    def refit(self, rows: Indices, weights: Floats, clusters: Indices) -> Floats:
        """Return the effects and the means for some rows, with other weights and clusters."""
        places, own = self.place_of_row[rows], self.class_of_cluster[clusters]
        if not (kept := (places != ABSENT) & (own != ABSENT)).all():
            places, own, weights = places[kept], own[kept], weights[kept]
        if not len(places):
            return np.full(len(self.are_shares), np.nan)
        x, start = self.x[places], self.fit.coefficients
        response: np.ndarray = self.response[places] if self.is_outcome else own
        if self.is_outcome:
            x[:, self.spans[0]] = self.terms[0].settings[own]
        if self.is_linear:
            found = least_squares(x, response, weights, start)
        else:
            found = fit_logit(x, response, weights, start, _CLOSE_ENOUGH).coefficients
        return self._quantities(x, weights, found)[0]

    def with_refit_errors(self, errors: Floats) -> Regression:
        """Return the result with the intervals that these errors of effects and means give."""
        given, count = [*self.result.effects, *self.result.means], len(self.result.effects)
        values = np.array([each.estimate for each in given])
        ends = np.column_stack(interval(values, errors, self.result.df, self.are_shares)).tolist()
        found = [
            replace(each, refit_low=low, refit_high=high)
            for each, (low, high) in zip(given, ends, strict=True)
        ]
        return replace(self.result, effects=found[:count], means=found[count:])


def _places(is_present: Flags) -> Indices:
    return np.where(is_present, np.cumsum(is_present) - 1, ABSENT)


def _graded(hard: CodedTerm, grades: Grades, rows: Indices, seen: Flags) -> CodedTerm:
    """Put grades in the place of the clusters' flags; the same clusters are compared."""
    titles = tuple(f"grade {at + 1}" for at in range(len(seen)))
    values = grades.values[rows]
    centre, scale = values.mean(axis=0), values.std() or 1
    term = replace(hard.term, titles=titles, settings=(grades.typical[seen] - centre) / scale)
    return CodedTerm(term, (values - centre) / scale, hard.notes)
