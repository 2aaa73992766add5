"""The user's own words for states and for time, in which rules and questions are written."""

from typing import NamedTuple

from analysis_lib.data.dataset import Dataset
from analysis_lib.describe.names import styled
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings

_UNITS = ("year", "semester", "term", "quarter", "month", "week", "day", "hour", "minute", "wave")


class Vocabulary(NamedTuple):
    labels: dict[str, str]
    unit: str
    """What one position lasts, if that is known."""


def vocabulary_of(dataset: Dataset, settings: DatasetSettings) -> Vocabulary:
    if not isinstance(settings, SequencesSettings):
        return Vocabulary({}, "")
    states = dataset.data.alphabet
    labels = zip(states, styled(states, settings.styles(), "label"), strict=True)
    word = (settings.unit or settings.time_label or "").lower().removesuffix("s")
    return Vocabulary({state: label for state, label in labels if label}, word * (word in _UNITS))
