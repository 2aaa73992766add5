"""What the readers of all kinds of data share: the file, weights, ids and covariates."""

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.dataset import Attributes, Covariate
from analysis_lib.data.design import SampleDesign
from analysis_lib.data.files.sheet import Sheet, read_sheet
from analysis_lib.errors import InputError, listing, suggestion
from analysis_lib.study.jobs import Settings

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
        return with_mean_one(weights)
    if len(rows := column.index[weights % 1 != 0]):
        raise InputError(
            f"The weight in row {rows[0]} is {column[rows[0]]:g}, but a frequency is a whole "
            "number. Correct it, or use weight_type: sampling.",
            "weights",
        )
    return weights


def with_mean_one(weights: Floats) -> Floats:
    """Rescale sampling weights, so that the positive ones have a mean of 1 in any row order."""
    weights = weights / weights.max()
    return weights / np.sort(weights[weights > 0]).mean()


def without_supplementary_rows(
    weights: Floats | None, sheet: Sheet, settings: Settings, used: Flags
) -> Floats | None:
    """Give the supplementary rows, which are named by id or by number from 1, a weight of 0."""
    if not (wanted := settings["supplementary_rows"]):
        return weights
    ids = read_attributes(sheet, settings | {"show_ids": False, "covariates": []}).ids
    if absent := sorted(set(wanted) - set(ids)):
        raise InputError(
            f"No row has the id {listing(absent)}. {suggestion(absent[0], ids[:1000].tolist())}",
            "supplementary_rows",
        )
    kept = ~np.isin(ids[used], wanted) * (1.0 if weights is None else weights)
    kept = checked_weights(kept, len(kept))
    return with_mean_one(kept) if settings["weight_type"] == "sampling" else kept


def read_attributes(sheet: Sheet, settings: Settings) -> Attributes:
    """Return the ids, the covariates and the design of all input rows."""
    if (column := settings["id"] or sheet.id_column) is None:
        name, ids = "id", [str(row + 1) for row in range(len(sheet))]
    else:
        name, ids = sheet.find(column, "id") or "id", sheet.ids(column)
    columns = sheet.select(settings["covariates"], "covariates")
    covariates = {column: _covariate(sheet, column) for column in columns}
    design = read_design(sheet, settings) if settings.get("design") else None
    return Attributes(name, np.array(ids), settings["show_ids"], covariates, design)


def read_design(sheet: Sheet, settings: Settings) -> SampleDesign:
    """Return the strata and units of all input rows, if they agree with the dataset's weights."""
    if settings.get("rows") or (settings["weights"] and settings["weight_type"] == "frequency"):
        raise InputError(
            "A design needs one row for each case that was drawn, and here a row counts several. "
            "Remove this key.",
            "design",
        )
    names = {key: sheet.select(columns, "design") for key, columns in settings["design"].items()}
    frame = sheet.cells[list(dict.fromkeys(name for each in names.values() for name in each))]
    counts = {name: sheet.numbers(name, "design") for name in names.get("population", ())}
    design = SampleDesign.from_frame(frame.assign(**counts), **names)
    implied = None if settings["weights"] else design.weights
    if implied is not None and implied.max() > 1.1 * implied.min():  # more than rounding explains
        raise InputError(
            f"By these population counts, a row stands for {implied.min():.4g} to "
            f"{implied.max():.4g} members of the population. Name the column of `weights`.",
            "design",
        )
    return design


def read_partition(sheet: Sheet, column: str, used: Indices) -> tuple[Indices, list[str]]:
    """Return the cluster that a column gives each used row, and the clusters' names."""
    cells = sheet.categories(column, "column").iloc[used].cat.remove_unused_categories()
    if len(empty := cells.index[cells.isna()]):
        raise InputError(
            f'Column "{column}" is empty in row {listing(empty, quote=False)}. '
            "A given partition must place every row.",
            "column",
        )
    return cells.cat.codes.to_numpy(np.intp), list(cells.cat.categories)


def _covariate(sheet: Sheet, column: str) -> Covariate:
    """Read a covariate as numbers if it holds many different ones, and otherwise as categories."""
    answers = sheet.categories(column, "covariates").cat
    if len(answers.categories) > _MOST_CODED_LEVELS and sheet.holds_numbers(column, "covariates"):
        return Covariate(sheet.numbers(column, "covariates").to_numpy(), None)
    return Covariate(np.where(answers.codes < 0, np.nan, answers.codes), tuple(answers.categories))
