"""What every algorithm returns to a sweep."""

from typing import Any, NamedTuple

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.tree import Tree


class Partitions(NamedTuple):
    """One labelling of the rows for each k, numbered by decreasing weight."""

    labels: list[Indices]
    medoids: list[Indices] | None = None
    """The rows around which the clusters were formed, if they were."""
    centres: list[Floats] | None = None
    """The points around which they were formed, if they were."""
    tree: Tree | None = None
    details: Any = None
    """Anything more for the report, as dataclasses, arrays, lists, dicts and numbers."""
    probabilities: list[Floats] | None = None
    """(rows, k): each row's degree of membership of each cluster."""
    models: list[Any] | None = None
    """What was fitted, to describe the clusters and to assign new cases."""
    indices: list[dict[str, float]] | None = None
    """The algorithm's own criteria, such as BIC."""
    names: list[tuple[str, ...]] | None = None
