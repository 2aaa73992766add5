"""The distances of a dataset of sequences."""

from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.study.jobs import Settings


def space(sequences: Sequences, settings: Settings) -> Space:
    measure = sequence_measure(sequences, settings["method"], **settings["options"])
    return Space(sequences.cases, measure)
