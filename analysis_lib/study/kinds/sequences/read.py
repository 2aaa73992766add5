"""From a dataset's file to its sequences."""

import numpy as np

from analysis_lib.data.sample import Sample
from analysis_lib.data.sequences import Sequences
from analysis_lib.data.sheet import Sheet
from analysis_lib.data.states import EMPTY, declared_states, encode_states, settle_empty_cells
from analysis_lib.errors import InputError
from analysis_lib.study.jobs import Settings
from analysis_lib.study.stages.read import open_sheet, read_weights


def read_rows(settings: Settings) -> Sheet:
    """Return the table that has one row per case."""
    return open_sheet(settings)


def read_sample(sheet: Sheet, settings: Settings) -> Sample:
    """Read one sequence per row, leaving out the rows that hold no state."""
    columns = sheet.select(settings["columns"], "columns")
    codes, states = encode_states(sheet.cells[columns], settings["states"])
    codes = settle_empty_cells(codes, len(states))
    used = (codes != EMPTY).any(axis=1)
    if not used.any():
        raise InputError(f"These columns of {sheet.name} are empty. Check them.", "columns")
    weights = read_weights(sheet, settings, used)
    sequences = Sequences.from_codes(codes[used], states, columns, weights, settings["weight_type"])
    left_out = {} if used.all() else {"no state observed": np.flatnonzero(~used)}
    return Sample(sequences, len(sheet), left_out)


def stand_in(settings: Settings) -> Sample | None:
    """Make up sequences of the declared states, to check costs when the file cannot be read."""
    if not settings["states"]:
        return None
    states = declared_states(settings["states"])
    codes = np.arange(len(states), dtype=np.int16).repeat(2).reshape(-1, 2)
    return Sample(Sequences.from_codes(codes, states, ["1", "2"]), len(states))
