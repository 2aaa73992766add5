"""Tables of counts for correspondence analysis, made from people's answers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import WeightType, are_frequencies, as_counts, checked_weights
from analysis_lib.data.frames import aligned, index_of
from analysis_lib.data.tables.columns import Spelt, read_numbers
from analysis_lib.data.tables.table import as_frame
from analysis_lib.errors import InputError, wrong_kind
from analysis_lib.factorial.coding import NO_ANSWER
from analysis_lib.sampling.design_effects import RaoScott

_CORRECTION = "rao_scott"


def correction_of(counts: Any) -> RaoScott:
    """Return the correction that a table of counts carries, if it was made here."""
    return RaoScott(*getattr(counts, "attrs", {}).get(_CORRECTION, ()))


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
    columns = aligned(columns, index_of(rows), "columns")
    _check_lengths(rows, columns)
    weights = aligned(weights, index_of(columns), "weights")
    frequency = are_frequencies(weight_type)
    people = as_counts(checked_weights(weights, len(rows)), frequency)
    (down, row_names), (across, column_names) = _places(rows), _places(columns)
    counts, squares = np.zeros((2, len(row_names), len(column_names)))
    np.add.at(counts, (down, across), people)
    np.add.at(squares, (down, across), people**2)
    is_plain = frequency or not np.ptp(people[people > 0])
    correction = RaoScott() if is_plain else RaoScott.of(counts, squares)
    return _frame(counts, row_names, column_names, correction)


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
    frequency = are_frequencies(weight_type)
    people = as_counts(checked_weights(weights, len(choices)), frequency)
    if (choices.isin([0, 1]) | choices.isna()).all(axis=None):
        choices = pd.DataFrame(
            {
                name: np.where(read_numbers(ticks) == 1, str(name), "")
                for name, ticks in choices.items()
            }
        )
    down, row_names = _places(groups)
    across, answers = Spelt(
        pd.concat([x for _, x in choices.items()], ignore_index=True)
    ).categories()
    mentions = np.zeros((len(choices), len(answers) + 1))
    np.add.at(mentions, (np.arange(len(across)) % len(choices), across), 1)
    mentions = mentions[:, :-1]  # the last place is that of the empty cells
    counts = np.zeros((len(row_names), len(answers)))
    np.add.at(counts, down, mentions * people[:, None])
    squares = people if frequency else people**2
    correction = (
        RaoScott.of_mentions(counts, down, mentions, squares) if counts.any() else RaoScott()
    )
    return _frame(counts, row_names, list(answers), correction)


def _places(answers: Any) -> tuple[Indices, list[str]]:
    """Number the answers to a question. No answer comes last, if it occurs."""
    import pandas as pd

    codes, names = Spelt(pd.Series(answers)).categories()
    places = np.where(codes < 0, len(names), codes).astype(np.intp)
    return places, [*names, NO_ANSWER][: len(names) + (codes < 0).any()]


def _frame(counts: Floats, rows: list[str], columns: list[str], correction: RaoScott) -> Any:
    import pandas as pd

    frame = pd.DataFrame(counts, rows, columns)
    frame.attrs[_CORRECTION] = list(correction)
    return frame


def _check_lengths(groups: Any, answers: Any) -> None:
    for given in (groups, answers):
        if np.ndim(given) != 1:
            raise wrong_kind("answers", given, "one answer per person")
    if len(groups) != len(answers):
        raise InputError(
            f"One question has {len(groups):,} rows and the other {len(answers):,}. "
            "Give both answers for each person."
        )
