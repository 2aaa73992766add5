"""The names of the classes of rows in a table of counts."""

from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sample import Attributes, Sample
from analysis_lib.describe.profiles import count_class_names
from analysis_lib.study.jobs import Settings


def cluster_names(
    sample: Sample, solution: Solution, attributes: Attributes | None, settings: Settings
) -> list[str]:
    return count_class_names(sample.data, solution.labels, settings["supplementary"])
