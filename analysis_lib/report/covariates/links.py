"""Each covariate tested both ways: against the clusters, and against the cases themselves."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from analysis_lib.arrays import Flags, Indices, ratio
from analysis_lib.association.crosstab import independence_test
from analysis_lib.association.discrepancy import DiscrepancyTest, discrepancy_test
from analysis_lib.association.factors import link_kept
from analysis_lib.data.cases import Cases
from analysis_lib.data.covariates import ABSENT, MOST_LEVELS, CodedCovariate
from analysis_lib.describe.column_profiles import DISTINCTIVE, category_profile
from analysis_lib.describe.independence import IndependenceTest
from analysis_lib.describe.thinning import Picks
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError
from analysis_lib.report.covariates.design import p_by_design
from analysis_lib.report.findings import Findings
from analysis_lib.report.nearness import distances_of, most_cases
from analysis_lib.validation.resampling import people, sample_for_tests

SURE, LIKELY = 0.01, 0.05
_WORK = 60_000_000  # people times permutations times groups: about a second
_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 200, 1000
_FEWEST_PEOPLE = 1000
FEWEST_IN_A_TRAIT = 5


class Reading(StrEnum):
    KEPT = "linked; mostly kept"
    WEAKENED = "linked; mostly lost"
    MISSED = "linked; missed"
    CLUSTERS_ONLY = "linked to clusters only"
    DOUBTFUL = "in doubt"
    NONE = "no sign of a link"


@dataclass(frozen=True, eq=False)
class Link:
    covariate: CodedCovariate
    """Its values on the rows that were picked."""
    groups: CodedCovariate
    """The same, with many numbers cut into classes."""
    table: IndependenceTest
    """On all the rows. Its p-value allows for the survey's design, if there is one."""
    plain_p: float
    """That p-value without the design, which the test on the cases ignores too."""
    test: DiscrepancyTest
    net: float
    """The R2 less what as many groups would explain by chance: an adjusted R2."""
    kept: float
    """The share of that which the clusters account for; NaN if it may well be none."""
    is_firm: Flags
    """(clusters, levels): whether a cell's excess rests on enough people to be believed."""
    people: Indices
    """The unweighted count of each level."""

    @property
    def name(self) -> str:
        return self.covariate.name

    @property
    def reading(self) -> Reading:
        in_cases, in_clusters = self.test.p_value, self.table.p_value
        if in_cases <= SURE:
            if self.kept >= 0.5:
                return Reading.KEPT
            if self.plain_p <= LIKELY < in_clusters:
                return Reading.DOUBTFUL  # the design undoes one test, and so may undo the other
            return Reading.WEAKENED if in_clusters <= LIKELY else Reading.MISSED
        if in_clusters <= SURE:
            return Reading.CLUSTERS_ONLY
        return Reading.DOUBTFUL if in_cases <= LIKELY or in_clusters <= LIKELY else Reading.NONE


@dataclass(frozen=True, eq=False)
class Links:
    """The covariates that could be tested, strongest net of chance first, and on which cases."""

    tested: list[Link]
    untested: dict[str, str]
    """Why each of the others could not be."""
    picks: Picks
    distances: Distances
    permutations: int
    seed: int
    has_design: bool

    @property
    def surest_first(self) -> list[Link]:
        """Where room is short, a clear link goes before a larger one that is in doubt."""
        return sorted(self.tested, key=lambda link: link.test.p_value > SURE)


def find_links(findings: Findings, seed: int) -> Links:
    cases, labels = findings.dataset.cases, findings.chosen.labels.astype(np.intp)
    usable, untested = _usable_covariates(findings)
    # With many covariates, permutations give way first, and only then the size of the sample.
    effort = sum(len(groups.categories) + 2 for _, groups in usable) or 1
    most = min(most_cases(findings), max(_WORK // (effort * _FEWEST_PERMUTATIONS), _FEWEST_PEOPLE))
    affordable = round(_WORK // (effort * min(most, int(people(cases).sum()))), -2)
    permutations = min(max(affordable, _FEWEST_PERMUTATIONS), _MOST_PERMUTATIONS)
    picks = sample_for_tests(cases, labels, [each.codes for each, _ in usable], most, seed)
    distances, links = distances_of(findings, picks), []
    everyone = Subset.of(distances, np.arange(len(picks.rows)), None)
    left = _left_by_clusters(everyone, picks.labels)
    for covariate, groups in usable:
        some = groups.of_rows(picks.rows).as_groups(picks.weights)
        if len(some.categories) < 2:
            untested[covariate.name] = "it has only one value in the sample that was drawn"
            continue
        test = discrepancy_test(distances, some, permutations, seed)
        if np.isnan(test.r2):
            untested[covariate.name] = "the cases for which it is known are all alike"
            continue
        kept, chance = np.nan, _by_chance(everyone, some.codes)
        if test.p_value <= LIKELY:
            lost = link_kept(distances, [picks.labels], some).remaining[1] - chance * left
            kept = 1 - float(ratio(lost, max(test.r2 - chance, 0), undefined=0).clip(0, 1))
        net = net_of(test.r2, chance)
        table = independence_test(
            labels,
            groups,
            cases.row_weights,
            weight_type=cases.weight_type,
        )
        is_firm, plain_p = _firm_cells(cases, labels, groups), table.p_value
        table = replace(table, p_value=p_by_design(findings, groups.codes, plain_p))
        picked, counts = covariate.of_rows(picks.rows), cases.count(groups.codes + 1)[1:]
        links.append(Link(picked, some, table, plain_p, test, net, kept, is_firm, counts))
    links.sort(key=lambda link: -round(link.net, 9))
    has_design = bool(findings.attributes and findings.attributes.design)
    return Links(links, untested, picks, distances, permutations, seed, has_design)


def net_of(r2: float, chance: float) -> float:
    """Adjust an R2 for the one that chance alone would give."""
    return float(ratio(r2 - chance, max(1 - chance, 0), undefined=0))


def _by_chance(everyone: Subset, codes: Indices) -> float:
    """Return the R2 that these groups would have, on average, if they had no link with the cases.

    For k groups of n cases that weigh the same, it is (k - 1) / (n - 1).
    """
    known = (groups := codes[everyone.rows]) != ABSENT
    groups, weights = groups[known], everyone.row_weights[known]
    own = np.ones(len(weights)) if everyone.distances.cases.frequency else weights
    spreads = weights * everyone.to_centre[everyone.places[known]]
    sizes, total = np.bincount(groups, weights), weights.sum()
    # Each group explains about one of its people's worth; more, if heavy people are remote ones.
    units = (np.bincount(groups, weights * own) / sizes) @ (1 - sizes / total)
    remoteness = ratio(spreads @ own * total, spreads.sum() * (weights @ own), undefined=1)
    return float(ratio(units * remoteness, total - weights @ own / total, undefined=1))


def _left_by_clusters(everyone: Subset, labels: Indices) -> float:
    """Return the share of the discrepancy that lies within the clusters."""
    masses = everyone.masses(labels[everyone.rows], labels.max() + 1)
    between = ratio(everyone.products(masses[None])[0].diagonal(), masses.sum(axis=1), 0).sum()
    return 1 - float(ratio(between, everyone.weight * everyone.discrepancy, undefined=0))


def _firm_cells(cases: Cases, labels: Indices, groups: CodedCovariate) -> Flags:
    """Flag the cells that hold several people, and too many for the exact test of their count."""
    width = len(groups.categories)
    heads = category_profile(groups.codes, width, labels, people(cases), "frequency")
    weighted = category_profile(groups.codes, width, labels, cases.row_weights, cases.weight_type)
    return (heads.counts >= FEWEST_IN_A_TRAIT) & (weighted.test_values >= DISTINCTIVE)


def _usable_covariates(
    findings: Findings,
) -> tuple[list[tuple[CodedCovariate, CodedCovariate]], dict[str, str]]:
    """Return the covariates that make groups, with those groups, and what the others lack."""
    assert findings.attributes is not None
    used, weights = findings.dataset.used, findings.dataset.cases.row_weights
    usable, untested = [], {}
    for own_name, column in findings.attributes.covariates.items():
        name = column.title or own_name
        try:
            covariate = column.coded(name, used)
        except InputError:
            untested[name] = (
                f"it has {len(column.levels):,} categories; pool them into {MOST_LEVELS} or fewer"
                if column.levels
                else "it holds an infinite number"
            )
            continue
        groups = covariate.as_groups(weights)
        if len(groups.categories) < 2:
            untested[name] = "it has only one value" if groups.categories else "it is empty"
        elif len(groups.categories) == people(findings.dataset.cases).sum():
            untested[name] = "no two cases share a value"
        else:
            usable.append((covariate, groups))
    return usable, untested
