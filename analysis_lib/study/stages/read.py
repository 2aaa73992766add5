"""What the readers of all kinds of data share: the file, weights, ids and covariates."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.sample import Attributes, Covariate
from analysis_lib.data.sheet import Sheet, read_sheet
from analysis_lib.data.text import BLANKS, as_label, natural_order
from analysis_lib.errors import InputError, listing
from analysis_lib.study.jobs import Settings

_MOST_NAMED_ROWS = 60
_MOST_CODED_LEVELS = 10


def open_sheet(settings: Settings) -> Sheet:
    """Read a dataset's file, finding its header from the columns that the settings name."""
    columns = settings.get("columns") or []
    named = [*(columns.values() if isinstance(columns, dict) else columns), settings["weights"]]
    return read_sheet(settings["path"], filter(None, named), settings["decimal"])


def read_weights(sheet: Sheet, settings: Settings, used: Flags | None = None) -> Floats | None:
    """Return the weights of the rows that are used; sampling weights get a mean of 1."""
    if settings["weights"] is None:
        return None
    column = sheet.numbers(settings["weights"], "weights")
    column = column if used is None else column[used]
    weights = checked_weights(column, len(column))
    if settings["weight_type"] == "sampling":
        weights /= weights.max()
        return weights / np.sort(weights[weights > 0]).mean()
    if len(rows := column.index[weights % 1 != 0]):
        raise InputError(
            f"The weight in row {rows[0]} is {column[rows[0]]:g}, but a frequency is a whole "
            "number. Correct it, or use weight_type: sampling.",
            "weights",
        )
    return weights


def read_attributes(sheet: Sheet, settings: Settings) -> Attributes:
    """Return the ids and the covariates of all input rows."""
    if (column := settings["id"] or sheet.id_column) is None:
        name, ids = "id", [str(row + 1) for row in range(len(sheet))]
    else:
        name, ids = sheet.find(column, "id") or "id", sheet.ids(column)
    are_shown = settings["show_ids"]
    if are_shown is None:
        are_shown = len(ids) <= _MOST_NAMED_ROWS and all(map(_is_a_name, ids))
    columns = sheet.select(settings["covariates"], "covariates")
    covariates = {column: _covariate(sheet, column) for column in columns}
    return Attributes(name, np.array(ids), are_shown, covariates)


def read_partition(sheet: Sheet, column: str, used: Indices) -> tuple[Indices, list[str]]:
    """Return the cluster that a column gives each used row, and the clusters' names."""
    cells = sheet.text(column, "column").iloc[used]
    codes, levels = _categories(cells)
    if len(empty := cells.index[codes < 0]):
        raise InputError(
            f'Column "{column}" is empty in row {listing(empty, quote=False)}. '
            "A given partition must place every row.",
            "column",
        )
    return codes, levels


def _is_a_name(identifier: str) -> bool:
    return "@" not in identifier and not any(map(str.isdigit, identifier))


def _categories(cells: Any) -> tuple[Indices, list[str]]:
    places, spellings = cells.factorize()
    labels = [as_label(spelling) for spelling in spellings]
    levels = natural_order(set(labels) - BLANKS)
    code_of = {level: code for code, level in enumerate(levels)}
    return np.array([code_of.get(label, -1) for label in labels])[places], levels


def _covariate(sheet: Sheet, column: str) -> Covariate:
    """Read a covariate as numbers if it holds many different ones, and otherwise as categories."""
    codes, levels = _categories(sheet.text(column, "covariates"))
    numeric = sum(level.lstrip("+-−")[:1].isdigit() and level[-1].isdigit() for level in levels)
    if len(levels) > _MOST_CODED_LEVELS and numeric > 0.9 * len(levels):
        return Covariate(sheet.numbers(column, "covariates").to_numpy(), None)
    return Covariate(np.where(codes < 0, np.nan, codes), tuple(levels))
