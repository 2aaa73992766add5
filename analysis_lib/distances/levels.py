"""The levels of a column, read as an order or as a yes and a no.

A column comes as numbers, or as codes with their `labels`; NaN stands for a missing value.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError, listing

_YES = {"1", "true", "yes", "y", "oui", "ja", "sí", "sì", "selected", "checked"}
_NO = {"0", "false", "no", "n", "non", "nein", "nee", "not selected", "unchecked"}


def level_ranks(
    column: Floats, name: str, labels: Sequence[str] | None, order: Any, is_ordered: bool
) -> tuple[Floats, list[Any]]:
    """Return the rank of each case's level, and the levels in order."""
    codes, levels = _coded(column, labels)
    if order is None:
        if not is_ordered and not all(PLAIN_NUMBER.fullmatch(_spelt(x)) for x in labels or ()):
            raise InputError(
                f'The levels of "{name}" have no order. List them, as in {{{name}: [low, high]}}.',
                "ordinal",
            )
        order = levels
    rank_of = {_spelt(level): rank for rank, level in enumerate(order)}
    ranks = np.array([*(rank_of.get(_spelt(level), np.nan) for level in levels), np.nan])[codes]
    if absent := [levels[at] for at in np.unique(codes[np.isnan(ranks) & (codes >= 0)])]:
        raise InputError(f'The order of "{name}" lacks {listing(absent)}. Add them.', "ordinal")
    return ranks, list(order)


def place_of_no(levels: Sequence[str]) -> int | None:
    """Return the place of the no, if these are the two answers to a yes/no question."""
    if len(levels) != 2:
        return None
    words = [_spelt(level).lower() for level in levels]
    for place, (own, other) in enumerate([words, words[::-1]]):
        if (own in _NO and other in _YES) or re.fullmatch(rf"no[nt]?\W+{re.escape(other)}", own):
            return place
    return None


def presence(
    column: Floats, name: str, labels: Sequence[str] | None, yes: Any, key: str
) -> tuple[Floats, Any]:
    """Return a yes/no column as 1, 0 or NaN, and the level that means yes."""
    codes, levels = _coded(column, labels)
    noes, guessed = [level for level in levels if _spelt(level).lower() in _NO], yes is None
    if guessed:
        yes = next((level for level in levels if _spelt(level).lower() in _YES), None)
    others = [level for level in levels if yes is None or _spelt(level) != _spelt(yes)]
    if len(others) > 1 or (guessed and others != noes):
        raise InputError(
            f'Column "{name}" holds {listing(levels)}, but must hold a yes and a no. '
            f"Code them 1 and 0, or name the yes, as in {key}: {{{name}: {levels[-1]}}}.",
            key,
        )
    return np.array([*(level not in others for level in levels), np.nan], np.float64)[codes], yes


def _coded(column: Floats, labels: Sequence[str] | None) -> tuple[Indices, list[Any]]:
    """Return each case's place among the levels, or -1; the levels of numbers are their values."""
    missing = np.isnan(column)
    if labels is not None:
        return np.where(missing, -1, column).astype(np.intp), list(labels)
    levels = np.unique(column[~missing])
    return np.where(missing, -1, np.searchsorted(levels, column)), levels.tolist()


def _spelt(level: Any) -> str:
    """Spell a level so that 1, 1.0, "1" and True are one."""
    label = as_label(level)
    return {"True": "1", "False": "0"}.get(label, label)
