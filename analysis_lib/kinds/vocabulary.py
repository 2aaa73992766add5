"""The user's own words for columns, states and time, in which rules and questions are written."""

from analysis_lib.data.dataset import Dataset
from analysis_lib.data.features import Vocabulary
from analysis_lib.data.tables.prepare import formula, power_of
from analysis_lib.describe.names import styled
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings


def vocabulary_of(dataset: Dataset, settings: DatasetSettings) -> Vocabulary:
    if not isinstance(settings, SequencesSettings):
        return Vocabulary(_titles(dataset))
    states, time = dataset.data.alphabet, settings.time_axis(dataset.data)
    labels = zip(states, styled(states, settings.styles(), "label"), strict=True)
    return Vocabulary({state: label for state, label in labels if label}, time.at, time.duration)


def _titles(dataset: Dataset) -> dict[str, str]:
    """Name columns as they were clustered, since thresholds and points are on that scale."""
    titles, prepared = dict(dataset.titles), dataset.prepared
    for name in prepared.get("centre", ()):
        titles[name] = f"{titles[name]} less the case’s mean answer"
    for name, transform in prepared.get("transform", {}).items():
        if power_of(transform) is not None:
            titles[name] = formula(titles[name], transform)
    return titles
