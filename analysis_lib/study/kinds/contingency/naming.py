"""The names of the clusters of rows in a table of counts."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.describe.profiles import names_from_counts
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Dataset, solution: Solution, attributes: Attributes | None, settings: Settings
) -> list[str]:
    return names_from_counts(sample.data, solution.labels, settings["supplementary"])
