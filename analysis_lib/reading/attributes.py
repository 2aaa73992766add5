"""What the readers of all kinds of data share: weights, ids, covariates and the design."""

from collections import Counter
from dataclasses import replace

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.codebook import Codebook
from analysis_lib.data.covariates import MOST_CODES
from analysis_lib.data.dataset import Attributes, Covariate, Dataset
from analysis_lib.data.design import SampleDesign
from analysis_lib.data.files.sheet import EMPTY_ROW, Sheet
from analysis_lib.data.files.ticks import NOT_TICKED, TICKED, split_ticks, tick_name, ticks_of
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, listing, suggestion
from analysis_lib.reading.codebook import with_variables
from analysis_lib.settings.dataset import DatasetSettings, Design, Reading
from analysis_lib.settings.tables import CountsReading, RowsAndColumns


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
    ids = identified(sheet, settings.id).ids
    if absent := sorted(set(wanted) - set(ids)):
        raise InputError(
            f"No row has the id {listing(absent)}. {suggestion(absent[0], ids[:1000].tolist())}",
            "supplementary_rows",
        )
    kept = ~np.isin(ids[used], wanted) * (1.0 if weights is None else weights)
    kept = checked_weights(kept, len(kept))
    return with_mean_one(kept) if settings.weight_type == "sampling" else kept


def identified(sheet: Sheet, column: str | None) -> Attributes:
    """Return each input row's id: that in a column, or else its place in the file, from 1."""
    column = column or sheet.id_column
    places = np.searchsorted(sheet.file_rows, sheet.stored.index) if sheet.skipped else None
    if column is not None:
        name = sheet.find(column, "id") or "id"
        return Attributes(name, np.array(sheet.ids(column)), False, {}, None, places)
    numbers = 1 + (np.arange(len(sheet)) if places is None else places)
    gaps = {why: np.searchsorted(sheet.file_rows, rows) for why, rows in sheet.skipped.items()}
    return Attributes(
        "id", numbers.astype(f"U{len(str(numbers[-1]))}"), False, {}, None, places, gaps
    )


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


def _covariate(sheet: Sheet, name: str, settings: Reading, key: str) -> Covariate:
    """Read a column as the type it is known to have; or else as numbers if it holds many.

    An outcome that holds numbers is read as such, even on a scale of few steps.
    """
    missing, most = settings.no_answer(name), 0 if key == "outcomes" else MOST_CODES
    variable, title = sheet.codebook[name], sheet.codebook.titles([name])[name]
    if variable.type != "number":
        answers = sheet.categories(name, key, missing).cat
        if len(answers.categories) <= most or not sheet.holds_numbers(name, key, missing):
            places = np.where(answers.codes < 0, np.nan, answers.codes)
            return Covariate(places, tuple(answers.categories), title, answers.ordered)
    return Covariate(sheet.numbers(name, key, missing).to_numpy(), None, title)


def read_covariates(
    sheet: Sheet, column: str, settings: Reading, key: str = "covariates"
) -> dict[str, Covariate]:
    """Read a covariate by its name; a column of ticks gives one for each option."""
    name = sheet.find(column, key)
    variable = sheet.codebook[name].with_missing(settings.no_answer(name))
    if (ticks := ticks_of(with_variables(sheet, {name: variable}), name)) is None:
        return {name: _covariate(sheet, name, settings, key)}
    title = sheet.codebook.titles([name])[name]
    return {
        tick_name(name, option): Covariate(
            x.cat.codes.where(x.notna()).to_numpy(np.float64),
            (NOT_TICKED, TICKED),
            tick_name(title, option),
        )
        for option, x in split_ticks(sheet, name, ticks).items()
    }


def read_attributes(
    sheet: Sheet,
    settings: DatasetSettings,
    covariates: dict[str, Covariate],
    design: SampleDesign | None,
) -> Attributes:
    """Add the ids to the covariates, and keep the covariates' titles apart."""
    uses = Counter(each.title for each in covariates.values())
    titled = {
        name: x if uses[x.title] == 1 else replace(x, title=f"{x.title} ({name})")
        for name, x in covariates.items()
    }
    return replace(
        identified(sheet, settings.id),
        are_shown=settings.show_ids,
        covariates=titled,
        design=design,
    )


def with_codebook(dataset: Dataset, sheet: Sheet, settings: DatasetSettings) -> Dataset:
    """Add the file's codebook to a dataset, and say what became of its rows and codes."""
    notes = list(sheet.notes)
    for reason, rows in sheet.skipped.items():
        numbers = f" (row {listing(rows, 5, quote=False)} of the file)" * (reason == EMPTY_ROW)
        notes.append(
            f"Skipped: {len(rows):,} {'row' if len(rows) == 1 else 'rows'}, {reason}{numbers}."
        )
    blanked = []
    for column in settings.covariates:
        if (codes := settings.no_answer(column)) and find_label(column, sheet.usable):
            before, after = (sheet.categories(column, "covariates", x).count() for x in ((), codes))
            blanked += [f"{column} ({before - after:,})"] * int(before > after)
    if blanked:
        notes.append(
            "The codes for no answer also empty cells of the covariates "
            f"{listing(blanked, quote=False)}. Where they are real values, "
            "give the column codes of its own under labels."
        )
    notes = list(dict.fromkeys([*notes, *dataset.notes]))
    return replace(dataset, notes=notes, codebook=Codebook(sheet.codebook | dataset.codebook))
