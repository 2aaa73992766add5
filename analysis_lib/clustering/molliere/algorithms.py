"""Molliere's three algorithms for large data, over a range of k.

Each reduces the cases to groups, builds a tree on the groups and improves its cuts on all rows,
in time and memory that grow linearly. `details` names the algorithm under "strategy".
"""

import numpy as np

from analysis_lib.clustering.centre_sweeps import around_centres
from analysis_lib.clustering.molliere.affinities import POOL_CASES, Affinities, Aggregation
from analysis_lib.clustering.molliere.dynamic_clouds import cohesive_forms, on_all_cases, settle
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, check_counts

GROUPS, CLASSES, RUNS = 100, 8, 5
CLOUD_RUNS, KERNEL = 15, 5


def mclas1(space: Space, ks: list[int], *, groups: int = GROUPS, seed: int = 1) -> Partitions:
    """K-means into many `groups`, Ward's tree on them, and each cut consolidated."""
    from analysis_lib.clustering.molliere.group_trees import GroupTrees

    _check(space, ks, groups=groups)
    trees = GroupTrees(_points_of(space), seed)
    tree = trees.tree(next(trees.runs(max(groups, *ks), 1)), max(ks))
    details = {"strategy": "mclas1", "options": {"groups": groups}}
    return around_centres(space, trees.consolidated(tree, ks))._replace(tree=tree, details=details)


def mclas(
    space: Space, ks: list[int], *, classes: int = CLASSES, runs: int = RUNS, seed: int = 1
) -> Partitions:
    """Ward's tree on the strong forms of k-means `runs` into `classes`; each cut consolidated."""
    from analysis_lib.clustering.molliere.group_trees import GroupTrees

    _check(space, ks, classes=classes, runs=runs)
    trees = GroupTrees(_points_of(space), seed)
    tree = trees.tree(trees.forms(classes, runs, max(ks)), max(ks))
    details = {"strategy": "mclas", "options": {"classes": classes, "runs": runs}}
    return around_centres(space, trees.consolidated(tree, ks))._replace(tree=tree, details=details)


def dynamic_clouds(
    space: Space,
    ks: list[int],
    *,
    classes: int = CLASSES,
    runs: int = CLOUD_RUNS,
    kernel: int = KERNEL,
    aggregation: Aggregation = "ward",
    sample: int = POOL_CASES,
    seed: int = 1,
) -> Partitions:
    """Clusters around kernels of a few cases, from the order of the distances alone.

    The strong forms of several `runs` into `classes` are joined by `aggregation`, on a `sample`
    of that many distinct cases if there are more. Each cut is then improved on all the rows.
    The most central case of a cluster's kernel stands as its medoid.
    """
    counts = {"classes": classes, "runs": runs, "kernel": kernel, "sample": sample}
    _check(space, ks, **counts)
    affinities, cases = Affinities(space, max(sample, *ks), seed), space.cases
    forms = cohesive_forms(affinities, classes, runs, kernel, seed, max(ks))
    tree, labellings, medoids = forms.tree(aggregation), [], []
    for k in ks:
        start = np.r_[tree.cut(k), -1][forms.of_pool]
        labels, kernels = on_all_cases(affinities, settle(affinities, start, kernel))
        order = cases.cluster_order(labels[cases.of_row])
        labellings.append(np.argsort(order)[labels[cases.of_row]])
        medoids.append(cases.first_rows[[kernels[cluster][0] for cluster in order]])
    details = {"strategy": "dynamic_clouds", "options": counts | {"aggregation": aggregation}}
    return Partitions(labellings, medoids, details=details)


def _check(space: Space, ks: list[int], **counts: int) -> None:
    check_counts(**counts)
    for k in ks:
        space.cases.check_k(k)


def _points_of(space: Space) -> Points:
    if space.points is None:
        raise InputError(
            "mclas and mclas1 need coordinates, which this distance lacks. Use dynamic_clouds.",
            "method",
        )
    return space.points
