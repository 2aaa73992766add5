"""The names of clusters of which nothing is known but distances."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Dataset, solution: Solution, attributes: Attributes, settings: Settings
) -> list[str]:
    """Name clusters after their medoids, unless ids must stay out of the report."""
    if attributes.are_shown:
        return attributes.ids[sample.used[solution.medoids]].tolist()
    return [f"Cluster {number + 1}" for number in range(solution.k)]
