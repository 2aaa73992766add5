"""The names of a dataset's clusters of sequences."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.describe.names import medoid_names
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Dataset, solution: Solution, attributes: Attributes | None, settings: Settings
) -> list[str]:
    return medoid_names(sample.data, solution.medoids, settings["styles"])
