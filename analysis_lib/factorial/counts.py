"""Tables of counts for correspondence analysis, made from people's answers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.data.cases import WeightType, are_frequencies, as_counts, checked_weights
from analysis_lib.data.frames import aligned, index_of
from analysis_lib.data.tables.columns import Spelt, read_numbers
from analysis_lib.data.tables.table import as_frame
from analysis_lib.errors import InputError, wrong_kind
from analysis_lib.factorial.coding import NO_ANSWER


def cross_table(
    rows: Any,
    columns: Any,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> Any:
    """Cross the answers to two questions, in a DataFrame. No answer is a category of its own.

    Parameters
    ----------
    rows, columns : (people,) arrays
    weights : (people,) array, optional
    weight_type : "sampling" or "frequency", optional
        Sampling weights, the default, are given a mean of 1, so that the cells count people.

    Returns
    -------
    DataFrame
        The weight of each pair of answers, ready for `ca`.
    """
    import pandas as pd

    columns = aligned(columns, index_of(rows), "columns")
    _check_lengths(rows, columns)
    weights = aligned(weights, index_of(columns), "weights")
    people = as_counts(checked_weights(weights, len(rows)), are_frequencies(weight_type))
    (down, row_names), (across, column_names) = (
        Spelt(pd.Series(answers)).categories() for answers in (rows, columns)
    )
    counts = np.zeros((len(row_names) + 1, len(column_names) + 1))
    np.add.at(counts, (down, across), people)  # -1 is the last place
    table = pd.DataFrame(counts, [*row_names, NO_ANSWER], [*column_names, NO_ANSWER])
    return table.iloc[: len(row_names) + (down < 0).any(), : len(column_names) + (across < 0).any()]


def multiple_choice_table(
    groups: Any,
    choices: Any,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> Any:
    """Count the mentions of each answer in each group, by stacking the columns of `choices`.

    Parameters
    ----------
    groups : (people,) array
    choices : (people, columns) DataFrame
        One column per mention (first brand cited, second brand...) or, if its cells hold only
        0 and 1, one column per answer. Empty cells count for nothing.
    weights : (people,) array, optional
    weight_type : "sampling" or "frequency", optional
        Sampling weights, the default, are given a mean of 1, so that the cells count people.

    Returns
    -------
    DataFrame
        The weight of the mentions, with a row per group and a column per answer.
    """
    import pandas as pd

    choices = as_frame(choices)
    _check_lengths(groups, choices.index)
    people = as_counts(checked_weights(weights, len(choices)), are_frequencies(weight_type))
    if (choices.isin([0, 1]) | choices.isna()).all(axis=None):
        choices = pd.DataFrame(
            {
                name: np.where(read_numbers(ticks) == 1, str(name), "")
                for name, ticks in choices.items()
            }
        )
    columns = [column for _, column in choices.items()]
    stacked_groups = pd.concat([pd.Series(groups)] * len(columns), ignore_index=True)
    mentions, masses = pd.concat(columns, ignore_index=True), np.tile(people, len(columns))
    table = cross_table(stacked_groups, mentions, masses, weight_type="frequency")
    return table.drop(columns=NO_ANSWER, errors="ignore")


def _check_lengths(groups: Any, answers: Any) -> None:
    for given in (groups, answers):
        if np.ndim(given) != 1:
            raise wrong_kind("answers", given, "one answer per person")
    if len(groups) != len(answers):
        raise InputError(
            f"One question has {len(groups):,} rows and the other {len(answers):,}. "
            "Give both answers for each person."
        )
