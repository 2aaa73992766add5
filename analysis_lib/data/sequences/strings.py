"""Sequences written as text: `A-A-B`, or `(A,2)-(B,1)`."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.sequences.periods import (
    MOST_POSITIONS,
    Window,
    check_size,
    numbered_position,
    window_ends,
)
from analysis_lib.data.sequences.states import EMPTY, MISSING_STATE, StateGrid, encode_states
from analysis_lib.data.text import BLANKS, as_label
from analysis_lib.errors import InputError

_SPELL = re.compile(r"\(((?:[^()]|\([^()]*\))+)[,;]\s*([1-9]\d{0,8})\s*\)")


def read_strings(
    column: pd.Series,
    alphabet: Iterable[object] | None,
    missing_codes: Iterable[object] = (),
    recode: Mapping[Any, object] | None = None,
    separator: str = "-",
    positions: Window = None,
) -> StateGrid:
    """Read one sequence from each cell. Each distinct text, and each word, is parsed once."""
    if column.empty:
        raise InputError("There are no sequences to analyse.")
    of_row, texts = column.factorize(use_na_sentinel=False)
    rows = column.index[np.unique(of_row, return_index=True)[1]]
    split = _splitter(separator)
    number_of: dict[str, int] = defaultdict(count().__next__)
    found, bounds, first_texts = array("i"), [0], list[int]()
    for place, text in enumerate(texts.tolist()):
        found.extend(map(number_of.__getitem__, split(text)))
        bounds.append(len(found))
        first_texts += [place] * (len(number_of) - len(first_texts))

    word_rows, words = rows[first_texts], np.asarray(found)
    spells = [
        _spell(word, row, column.name) for word, row in zip(number_of, word_rows, strict=True)
    ]
    labels = pd.DataFrame({column.name: [label for label, _ in spells]}, word_rows)
    durations = np.array([duration for _, duration in spells], np.int32)[words]
    lengths = np.add.reduceat(durations, bounds[:-1], dtype=np.intp)
    lowest, highest = window_ends(positions)
    if (longest := int(lengths.max())) == 1 and highest is None:
        raise InputError(
            f'No cell of column "{column.name}" holds more than one state. Check the column, and '
            'say what stands between states: separator: "/", say, or "" for a letter each.',
            "separator",
        )
    extent = f"The longest sequence is in row {rows[lengths.argmax()]}"
    if longest > MOST_POSITIONS:
        raise InputError(
            f"{extent}, with {longest:,} positions; the limit is {MOST_POSITIONS:,}. Correct it, "
            "or count in longer periods.",
            "columns",
        )
    first = max(numbered_position(lowest or "1"), 1)
    last = longest if highest is None else numbered_position(highest)
    check_size(len(column), 1, max(longest, last), extent if last <= longest else f"to is {last}")
    check_size(len(column), first, last, f"Time runs from {first} to {last}")

    codes, states = encode_states(labels, alphabet, missing_codes, recode)
    grid = np.full((len(texts), max(longest, last)), EMPTY, np.int16)
    grid[np.arange(grid.shape[1]) < lengths[:, None]] = codes[:, 0][words].repeat(durations)
    return StateGrid(
        grid[of_row, first - 1 : last], states, list(map(str, range(first, last + 1))), []
    )


def spells_in(texts: Iterable[str], separator: str) -> list[list[tuple[str, int]]]:
    """Return the states of some texts as they are written, each with its duration."""
    split = _splitter(separator)
    return [[_spell(word, "", "") for word in split(text)] for text in texts]


def _splitter(separator: str) -> Callable[[Any], list[str]]:
    # Within brackets, the name of a state may hold the separator.
    between_spells = re.compile(rf"(?<=\d\))\s*(?:{re.escape(separator)})?\s*(?=\()")

    def split(cell: Any) -> list[str]:
        text = cell.strip() if isinstance(cell, str) else "" if pd.isna(cell) else as_label(cell)
        if text in BLANKS:
            return [MISSING_STATE]
        if text.startswith("("):
            return between_spells.split(text.replace(" )", ")"))
        return text.split(separator.strip() or None) if separator else list(text)

    return split


def _spell(word: str, row: object, column: object) -> tuple[str, int]:
    """Return the state and the duration of `A` or `(A,2)`."""
    if spell := _SPELL.fullmatch(word := word.strip()):
        return spell[1], int(spell[2])
    if word and not word.startswith("(") and word.count("(") == word.count(")"):
        return word, 1
    fault = f'"{word[:60]}"' if word else "a separator with no state beside it"
    raise InputError(
        f'Row {row}, column "{column}" holds {fault}. Write A-A-B or (A,2)-(B,1), with durations '
        f"from 1, and {MISSING_STATE} for a missing state.",
        "columns",
    )
