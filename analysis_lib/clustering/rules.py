"""Clustering by properties: a tree of questions, so that each cluster has a definition.

Each step makes the one split, of any cluster by any feature, that most lowers the sum of squares.
It is WeightedCluster's `seqpropclust`, for tables too.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Indices, first_minimum, ratio
from analysis_lib.clustering.conditions import Condition, RuleSet
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.cases import Cases
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.data.features import Feature, feature_table, features_of
from analysis_lib.data.frames import ByRow, aligned, index_of, labelled
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table, as_frame
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, check_counts
from analysis_lib.printing import Printable
from analysis_lib.sampling.weighted import WeightedSampler

MIN_SHARE, SIZE = 0.01, 5000


@dataclass(frozen=True, eq=False, repr=False)
class RulePartition(Printable):
    """Clusters, numbered from 0 by decreasing weight, and the rules that define them."""

    labels: ByRow
    rules: RuleSet
    r2: float
    """The share of the discrepancy that lies between the clusters."""

    @property
    def definitions(self) -> list[str]:
        """The rule of each cluster, in words."""
        return self.rules.definitions()

    def assign(self, new: Any) -> ByRow:
        """Return the cluster, from 0, of new cases: Sequences, a Table or a DataFrame."""
        features, index = self.rules.features, index_of(new)
        if not isinstance(new, Sequences | Table):
            numbers = [each.name for each in features if each.levels is None]
            new = Table.with_types(new, numbers, [x.name for x in features if x.levels])
        return labelled(self.rules.apply(new), index)

    def _overview(self) -> tuple[str, Any]:
        rows = zip(np.bincount(self.labels).tolist(), self.definitions, strict=True)
        lines = [f"{n} ({count:,} rows): {rule}" for n, (count, rule) in enumerate(rows)]
        headline = f"{len(lines)} clusters by rules explain {self.r2:.1%} of the discrepancy"
        return "\n".join([headline, *lines]), None

    def _repr_html_(self) -> str:
        return super()._repr_html_().replace("\n", "<br>")


def rules(
    distances: Distances,
    data: Any,
    k: int,
    *,
    properties: Iterable[str] | None = None,
    min_share: float = MIN_SHARE,
    max_depth: int | None = None,
    squared: bool | None = None,
) -> RulePartition:
    """Find k clusters that each have a definition, such as "over 8 months in higher education".

    It gives the clusters of WeightedCluster's `seqpropclust` and `wcPropertyClustering`.

    Parameters
    ----------
    distances : Distances
        Which cases are alike, with their weights.
    data : Sequences, Table or DataFrame
        What the rules may ask about, with the same rows.
    k : int
    properties : list of str, optional
        For sequences, some of "duration", "state", "spell_length" and "spell_start"; by default
        the first two. For a table, some columns; by default all.
    min_share : float
        Each cluster must hold more than this share of the total weight.
    max_depth : int, optional
        A definition has fewer conditions than this.
    squared : bool, optional
        Whether to square the distances; by default, only Euclidean ones.

    Returns
    -------
    RulePartition
        With `labels`, `definitions` and `r2`. Its `assign` applies the rules to new cases.
    """
    if not isinstance(data, Sequences | Table):
        data = Table.from_frame(as_frame(aligned(data, index_of(distances), "data")))
    if len(data) != len(distances):
        raise InputError(
            f"The data have {len(data):,} rows, and the distances {len(distances):,}. "
            "Give the same rows.",
            "data",
        )
    distances.cases.check_k(k)
    features, rows = features_of(data, properties), np.arange(len(data))
    table = feature_table(data, features, rows, distances.cases.row_weights)
    *_, (found, r2) = _grown(distances, table, features, k, min_share, max_depth, squared)
    if len(found.conditions) < k:
        raise _too_few(len(found.conditions), k)
    return RulePartition(*_numbered(distances.cases, found.classify(table), found), r2)


def rules_sweep(
    space: Space,
    ks: list[int],
    *,
    properties: list[str] | None = None,
    min_share: float = MIN_SHARE,
    max_depth: int | None = None,
    size: int = SIZE,
    squared: bool | None = None,
    seed: int = 1,
) -> Partitions:
    """Clusters defined by `properties` or columns; among over `size` cases, found on a sample."""
    check_counts(max(ks), size=size)
    cases, data, features = space.cases, space.data, features_of(space.data, properties)
    kept, weights = WeightedSampler(cases.weights, size).draw(np.random.default_rng(seed))
    rows = cases.first_rows[kept]
    table, distances = feature_table(data, features, rows, weights), space.of_rows(rows, weights)
    steps = _grown(distances.distances, table, features, max(ks), min_share, max_depth, squared)
    every = [found for found, _ in steps]
    if len(every) < 2:
        raise _too_few(len(every), min(ks))
    wanted = [every[k - 1] for k in sorted({min(k, len(every)) for k in ks})]
    table = feature_table(data, every[-1].features, cases.first_rows, np.ones(len(cases)))
    fits = [_numbered(cases, each.classify(table)[cases.of_row], each) for each in wanted]
    return Partitions([labels for labels, _ in fits], models=[found for _, found in fits])


def _too_few(found: int, k: int) -> InputError:
    return InputError(
        f"Rules can make only {found} of the {k} clusters asked for. Give more properties, a lower "
        "min_share or a higher max_depth.",
        "k",
    )


def _numbered(cases: Cases, labels: Indices, found: RuleSet) -> tuple[Indices, RuleSet]:
    order = cases.cluster_order(labels)
    return order.argsort()[labels], found.in_order(order)


class _Leaf(NamedTuple):
    rows: Indices
    depth: int
    conditions: dict[Feature, Condition]


def _grown(
    distances: Distances,
    table: Table,
    features: list[Feature],
    k: int,
    min_share: float,
    max_depth: int | None,
    squared: bool | None,
) -> Iterator[tuple[RuleSet, float]]:
    """Yield the rules and the R2 of 1 cluster, then of 2, and so on up to k if splits are left."""
    from analysis_lib.clustering.splits import Split, best_split, least_weight_of
    from analysis_lib.distances.subset import Subset

    if max_depth is not None:
        check_counts(2, max_depth=max_depth)
    weights, least = distances.cases.row_weights, least_weight_of(distances, min_share)
    coded = {_coded(table, feature): feature for feature in features}

    def search(leaf: _Leaf) -> Split | None:
        if leaf.depth == max_depth:
            return None
        return best_split(Subset.of(distances, leaf.rows, squared), list(coded), least)

    whole = Subset.of(distances, np.flatnonzero(weights), squared)
    leaves, splits, explained = [_Leaf(whole.rows, 1, {})], list[Split | None](), 0.0
    while True:
        found = RuleSet(tuple(tuple(leaf.conditions.values()) for leaf in leaves))
        yield found, float(ratio(explained, whole.weight * whole.discrepancy, undefined=0))
        if len(leaves) == k:
            return
        splits += map(search, leaves[len(splits) :])
        place = first_minimum(np.array([-each.gain if each else 0 for each in splits]))
        if not (split := splits.pop(place)):
            return
        leaf, feature = leaves.pop(place), coded[split.covariate]
        left = np.isin(split.covariate.codes[leaf.rows], split.left)
        is_heavier = bool(weights[leaf.rows] @ np.where(left, 1, -1) >= -1e-9 * whole.weight)
        for side, new in zip((left, ~left), _conditions(feature, split, is_heavier), strict=True):
            new = leaf.conditions[feature].narrowed(new) if feature in leaf.conditions else new
            leaves.append(_Leaf(leaf.rows[side], leaf.depth + 1, leaf.conditions | {feature: new}))
        explained += split.gain


def _coded(table: Table, feature: Feature) -> CodedCovariate:
    if feature.levels is None:
        return CodedCovariate.of_values(feature.name, table.values_of(feature.name), None)
    codes = table.answers_to(feature.name)[0].astype(np.intp)
    return CodedCovariate(feature.name, codes, feature.levels, ordered=feature.ordered)


def _conditions(feature: Feature, split: Any, left_is_heavier: bool) -> Iterator[Condition]:
    """Yield the two sides of a split, which between them take every value."""
    known = [own[own != ABSENT] for own in (split.left, split.right)]
    goes_left = split.goes_left(np.arange(ABSENT, len(feature.levels or ())), left_is_heavier)
    has_missing, bound = ABSENT in (*split.left[:1], *split.right[:1]), None
    if not all(map(len, known)):
        goes_left[1:] = len(known[0]) > 0
    elif (numbers := split.covariate.numbers) is not None:
        bound = _roundest(numbers[known[0][-1]], numbers[known[1][0]])
    for taken, own, is_left in zip((goes_left, ~goes_left), known, (True, False), strict=True):
        side = Condition(feature, None, None, None, len(own) > 0, bool(taken[0]), has_missing)
        if feature.levels is None:
            yield replace(side, up_to=bound) if is_left else replace(side, over=bound)
        else:
            pairs = zip(feature.levels, taken[1:], strict=True)
            yield replace(side, answers=tuple(level for level, is_taken in pairs if is_taken))


def _roundest(low: float, high: float) -> float:
    """Return the number of fewest digits from `low` to just below `high`; the most central one."""
    widest = math.ceil(math.log10(max(abs(low), abs(high)))) + 1
    for digits in range(-widest, 17 - widest):
        middle = round(float(low + high) / 2, digits)
        for number in (middle, round(middle - 10.0**-digits, digits)):
            if low <= number < high:
                return number + 0.0  # adding 0 drops the sign of -0
    return float(low)
