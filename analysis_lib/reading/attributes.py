"""What the readers of all kinds of data share: weights, ids, covariates and the design."""

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.dataset import Covariate
from analysis_lib.data.design import SampleDesign
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.errors import InputError, listing, suggestion
from analysis_lib.settings.dataset import Design, Reading
from analysis_lib.settings.tables import CountsReading, RowsAndColumns

_MOST_CODED_LEVELS = 10


def read_weights(sheet: Sheet, settings: Reading, used: Flags | None = None) -> Floats | None:
    """Return the weights of the rows that are used; sampling weights get a mean of 1."""
    if settings.weights is None:
        return None
    column = sheet.numbers(settings.weights, "weights")
    column = column if used is None else column[used]
    weights = checked_weights(column, len(column))
    if settings.weight_type == "sampling":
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
    weights: Floats | None, sheet: Sheet, settings: RowsAndColumns, used: Flags
) -> Floats | None:
    """Give the supplementary rows, which are named by id or by number from 1, a weight of 0."""
    if not (wanted := settings.supplementary_rows):
        return weights
    ids = read_ids(sheet, settings)[1]
    if absent := sorted(set(wanted) - set(ids)):
        raise InputError(
            f"No row has the id {listing(absent)}. {suggestion(absent[0], ids[:1000].tolist())}",
            "supplementary_rows",
        )
    kept = ~np.isin(ids[used], wanted) * (1.0 if weights is None else weights)
    kept = checked_weights(kept, len(kept))
    return with_mean_one(kept) if settings.weight_type == "sampling" else kept


def read_ids(sheet: Sheet, settings: Reading) -> tuple[str, np.ndarray]:
    """Return the name of the ids, and that of every input row."""
    if (column := settings.id or sheet.id_column) is None:
        return "id", np.arange(1, len(sheet) + 1).astype(f"U{len(str(len(sheet)))}")
    return sheet.find(column, "id") or "id", np.array(sheet.ids(column))


def read_design(sheet: Sheet, wanted: Design, settings: Reading) -> SampleDesign:
    """Return the strata and units of all input rows, if they agree with the dataset's weights."""
    is_crossed = isinstance(settings, CountsReading) and settings.rows
    if is_crossed or (settings.weights and settings.weight_type == "frequency"):
        raise InputError(
            "A design needs one row for each case that was drawn, and here a row counts several. "
            "Remove this key.",
            "design",
        )
    names = {key: sheet.select(columns, "design") for key, columns in wanted.plain().items()}
    frame = sheet.cells[list(dict.fromkeys(name for each in names.values() for name in each))]
    counts = {name: sheet.numbers(name, "design") for name in names.get("population", ())}
    design = SampleDesign.from_frame(frame.assign(**counts), **names)
    implied = None if settings.weights else design.weights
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


def read_covariate(sheet: Sheet, column: str) -> Covariate:
    """Read a covariate as numbers if it holds many different ones, and otherwise as categories."""
    answers = sheet.categories(column, "covariates").cat
    if len(answers.categories) > _MOST_CODED_LEVELS and sheet.holds_numbers(column, "covariates"):
        return Covariate(sheet.numbers(column, "covariates").to_numpy(), None)
    return Covariate(np.where(answers.codes < 0, np.nan, answers.codes), tuple(answers.categories))
