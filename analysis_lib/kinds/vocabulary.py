"""The user's own words for columns, states and time, in which rules and questions are written."""

from analysis_lib.data.dataset import Dataset
from analysis_lib.data.features import Vocabulary
from analysis_lib.data.tables.prepare import formula
from analysis_lib.describe.names import styled
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings


def vocabulary_of(dataset: Dataset, settings: DatasetSettings) -> Vocabulary:
    if not isinstance(settings, SequencesSettings):
        titles = getattr(dataset, "titles", {})
        functions = {
            x: each for x, each in dataset.prepared.items() if {"method", "power"} & {*each}
        }
        return Vocabulary(titles | {x: formula(titles.get(x, x), functions[x]) for x in functions})
    states, time = dataset.data.alphabet, settings.time_axis(dataset.data)
    labels = zip(states, styled(states, settings.styles(), "label"), strict=True)
    return Vocabulary({state: label for state, label in labels if label}, time.at, time.duration)
