"""States and answers that are probably one, spelt in two ways."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import near_twins
from analysis_lib.errors import listing

_MOST_NOTES = 10


def twin_notes(dataset: Dataset, attributes: Attributes) -> list[str]:
    """Point out the labels that are nearly alike. They are kept apart, since they may differ."""
    notes = [
        f"The {what} {listing([f'“{x}”' for x in twins], quote=False)}{where} are spelt almost "
        f"alike, but count as different. If they are one, {remedy}."
        for what, where, remedy, labels in _labels(dataset.described, attributes)
        for twins in near_twins(labels)
    ]
    if (more := len(notes) - _MOST_NOTES) > 1:
        notes[_MOST_NOTES:] = [f"There are {more:,} more such near twins."]
    return notes


def _labels(data: object, attributes: Attributes) -> Iterator[tuple[str, str, str, Sequence[str]]]:
    """Yield each set of labels, after what they are, where, and how to pool some."""
    if isinstance(data, Sequences):
        channels = {f" of “{each.name}”": each.alphabet for each in data.channels}
        for where, alphabet in (channels or {"": data.alphabet}).items():
            yield "states", where, "correct the file, or pool them with recode", alphabet
    if isinstance(data, Table):
        for name, levels in zip(data.categorical, data.levels, strict=True):
            yield (
                "answers",
                f" to “{name}”",
                "correct the file, or merge them with transform",
                levels,
            )
    ids = set(attributes.ids.tolist())  # too many for more than the width of letters and digits
    for odd in sorted(x for x in ids if not x.isascii()):
        if (plain := normalize("NFKC", odd)) != odd and plain in ids:
            yield "ids", "", "correct the file", (plain, odd)
    for name, covariate in attributes.covariates.items():
        yield "values", f" of “{name}”", "correct the file", covariate.levels or ()
