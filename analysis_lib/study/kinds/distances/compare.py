"""The distances of a dataset that consists of them."""

from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.study.jobs import Settings


def space(given: Distances, settings: Settings) -> Space:
    return Space.of_distances(given)
