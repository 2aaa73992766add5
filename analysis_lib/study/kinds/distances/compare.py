"""The distances of a dataset that consists of them."""

from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import Measure
from analysis_lib.study.jobs import Settings


def measure(given: Distances, settings: Settings) -> Measure:
    return Measure(given.between, given.matrix.dtype, given.unit, given.euclidean)
