"""The names of a table's classes."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sample import Attributes, Sample
from analysis_lib.describe.profiles import table_class_names
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Sample, solution: Solution, attributes: Attributes | None, settings: Settings
) -> list[str]:
    return table_class_names(sample.data, solution.labels, settings["supplementary"])
