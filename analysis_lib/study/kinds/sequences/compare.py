"""The distances of a dataset of sequences."""

from analysis_lib.data.sequences import Sequences
from analysis_lib.distances.measure import Measure
from analysis_lib.distances.sequences import sequence_measure
from analysis_lib.study.jobs import Settings


def measure(sequences: Sequences, settings: Settings) -> Measure:
    return sequence_measure(sequences, settings["method"], **settings["options"])
