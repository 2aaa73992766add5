"""Batteries of questions that share a scale, and how each respondent used it."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from analysis_lib.arrays import ratio
from analysis_lib.data.codebook import Codebook

_FEWEST_QUESTIONS = 4
_SCALE_POINTS = range(3, 12)
_GLANCE = 1000


def centred(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Subtract from some columns each row's mean over those of them that it answered."""
    if not columns:
        return frame
    values = frame[columns].to_numpy(np.float64)
    counts = np.count_nonzero(~np.isnan(values), axis=1)[:, None]
    # Dividing last keeps 1, 2, 4 and 2, 3, 5 identical to the last digit, so that they are pooled.
    gaps = ratio(values * counts - np.nansum(values, axis=1, keepdims=True), counts)
    return frame.assign(**dict(zip(columns, gaps.T, strict=True)))


def batteries(frame: pd.DataFrame, codebook: Codebook, centre: Collection[str]) -> list[list[str]]:
    """Group the columns that have the same few answers. Those to `centre` are one group."""
    groups: dict[object, list[str]] = {}
    for name, column in frame.items():
        if name in centre:
            groups.setdefault("centre", []).append(name)
        elif len(scale := _scale(column, codebook)) in _SCALE_POINTS:
            groups.setdefault((column.dtype.name, scale), []).append(name)
    return [names for names in groups.values() if len(names) >= _FEWEST_QUESTIONS]


def _scale(column: pd.Series, codebook: Codebook) -> tuple[object, ...]:
    if len(answers := codebook[column.name].answers) in _SCALE_POINTS:
        return tuple(answers.values())
    if column.dtype == "category":
        return tuple(column.cat.categories)
    if column.iloc[:_GLANCE].nunique() > _SCALE_POINTS[-1]:
        return ()
    return tuple(np.sort(column.dropna().unique()))


def straight_lines(frame: pd.DataFrame, codebook: Codebook, centre: list[str]) -> Iterator[str]:
    """Count, for each battery, those who gave the same answer to all its questions."""
    for names in batteries(frame, codebook, centre):
        answers = frame[names]
        if answers.dtypes.iloc[0] == "category":
            every = list(dict.fromkeys(x for name in names for x in answers[name].cat.categories))
            answers = answers.apply(lambda x, every=every: x.cat.set_categories(every).cat.codes)
            answers = answers.where(answers >= 0)
        values = answers.to_numpy(np.float64)
        if count := int((values == values[:, :1]).all(axis=1).sum()):
            yield (
                f"{count:,} of the {len(frame):,} rows ({count / len(frame):.1%}) "
                f"{'gives' if count == 1 else 'give'} one answer throughout the {len(names)} "
                f"questions from “{names[0]}” to “{names[-1]}”. "
                + ("Centred, all such rows are alike." if names[0] in centre else "They are kept.")
            )
