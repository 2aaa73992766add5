"""The names of a table's clusters."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.describe.profiles import names_from_columns
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Dataset, solution: Solution, attributes: Attributes | None, settings: Settings
) -> list[str]:
    return names_from_columns(sample.data, solution.labels, settings["supplementary"])
