"""A regression tree on dissimilarities (Studer, Ritschard, Gabadinho and Müller 2011)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Indices, ratio
from analysis_lib.association.discrepancy import group_p_values
from analysis_lib.clustering.splits import Split, best_split, least_weight_of
from analysis_lib.data.covariates import ABSENT, covariates_of
from analysis_lib.data.frames import ByRow, index_of, labelled
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError, check_counts
from analysis_lib.printing import Printable


@dataclass(frozen=True)
class Subgroup:
    """A set of rows. The last three fields describe its split, and are None for a leaf."""

    path: str
    """The way from the root, in L and R; the root's is empty."""
    rule: str
    """What sets these rows apart from the rest of their parent's, such as "age ≤ 30"."""
    n_rows: int
    weight: float
    discrepancy: float
    medoid: int
    covariate: str | None = None
    r2: float | None = None
    """The share of this node's discrepancy that its split explains."""
    p_value: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTree(Printable):
    """Subgroups defined by covariates, and the share `r2` of the discrepancy that they explain."""

    nodes: list[Subgroup]
    """Each node comes before its left branch, then its right one."""
    leaves: ByRow
    """The leaf of each row, as a place among the nodes."""
    r2: float

    def rows_of(self, node: Subgroup) -> ByRow:
        """Flag the rows that pass through a node."""
        below = np.array([each.path.startswith(node.path) for each in self.nodes])
        return labelled(below[self.leaves], index_of(self.leaves))

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame(self.nodes, ["· " * len(x.path) + x.rule for x in self.nodes])
        headline = f"{frame.covariate.isna().sum()} leaves explain {self.r2:.1%} of the discrepancy"
        return headline, frame[["n_rows", "weight", "discrepancy", "r2", "p_value"]]


def regression_tree(
    distances: Distances,
    covariates: Any,
    permutations: int = 1000,
    seed: int = 1,
    *,
    alpha: float = 0.01,
    min_share: float = 0.05,
    max_depth: int = 5,
    squared: bool | None = None,
) -> RegressionTree:
    """Split the rows again and again by the covariate that explains most of their discrepancy.

    The method is that of Studer, Ritschard, Gabadinho and Müller (2011).

    Parameters
    ----------
    distances, seed, squared
        As for `discrepancy_test`.
    covariates : DataFrame, or mapping of names to columns
        Numbers and ordered categories are cut at a threshold. A missing value is one more level.
    permutations, alpha
        A split is kept if its p-value is at most `alpha`; with 0 permutations, none is tested.
    min_share : float
        Each side must hold more than this share of the total weight.
    max_depth : int
        The root has depth 1.

    Returns
    -------
    RegressionTree
        Its `nodes`, the leaf of each row in `leaves`, and `r2`.
    """
    check_counts(0, permutations=permutations)
    least_weight = least_weight_of(distances, min_share)
    if permutations > 1 and alpha * permutations < 1:
        raise InputError(
            f"No p-value from {permutations} permutations can be as low as {alpha}. "
            "Raise the permutations or alpha.",
            "permutations",
        )
    factors = covariates_of(covariates, len(distances))
    nodes: list[Subgroup] = []
    leaves = np.zeros(len(distances), np.intp)

    def grow(rows: Indices, path: str, rule: str) -> None:
        subset = Subset.of(distances, rows, squared)
        node = Subgroup(path, rule, len(rows), subset.weight, subset.discrepancy, subset.medoid)
        leaves[rows] = len(nodes)
        nodes.append(node)
        if len(path) + 1 >= max_depth or not (split := best_split(subset, factors, least_weight)):
            return
        codes, p = split.covariate.codes, None
        sides = np.isin(codes[subset.rows], split.left).astype(np.intp)
        if permutations > 1:
            p = group_p_values(subset, sides, permutations, seed, ("R2",))["R2"]
            if p > alpha:
                return
        r2 = split.gain / (subset.weight * subset.discrepancy)
        nodes[-1] = replace(node, covariate=split.covariate.name, r2=r2, p_value=p)
        left = split.goes_left(codes[rows], float(subset.row_weights @ sides) >= subset.weight / 2)
        grow(rows[left], path + "L", _rule(split, left=True))
        grow(rows[~left], path + "R", _rule(split, left=False))

    grow(np.arange(len(distances)), "", "all")
    within = sum(node.weight * node.discrepancy for node in nodes if node.covariate is None)
    r2 = 1 - ratio(within, nodes[0].weight * nodes[0].discrepancy, undefined=1)
    return RegressionTree(nodes, leaves, float(r2))


def _rule(split: Split, left: bool) -> str:
    covariate, own = split.covariate, split.left if left else split.right
    known, name = own[own != ABSENT], covariate.name
    if not len(known):
        return f"{name} is missing"
    if not covariate.ordered:
        text = f"{name} = {', '.join(map(covariate.level, known))}"
    elif ABSENT in (split.left[-1], split.right[-1]):
        text = f"{name} is known"
    else:
        text = f"{name} {'≤' if left else '>'} {covariate.level(split.left[-1])}"
    return text + " or missing" * (len(known) < len(own))
