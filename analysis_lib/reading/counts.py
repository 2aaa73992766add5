"""From a dataset's file to its table of counts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.margins import column_of_totals, refuse_sums
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.ticks import TICKED, split_ticks, ticks_of
from analysis_lib.data.tables.table import Table
from analysis_lib.errors import InputError
from analysis_lib.factorial.counts import correction_of, cross_table, multiple_choice_table
from analysis_lib.reading.attributes import (
    read_weights,
    with_mean_one,
    without_supplementary_rows,
)
from analysis_lib.reading.codebook import with_variables
from analysis_lib.reading.tables import set_apart
from analysis_lib.sampling.design_effects import RaoScott
from analysis_lib.settings.base import spelt
from analysis_lib.settings.tables import CountsReading


def rows_of_counts(sheet: Sheet, settings: CountsReading) -> Sheet:
    """Return the counts, crossing people's answers if need be. A first column names rows."""
    if settings.rows:
        return _crossed(sheet, settings.rows, settings)
    first = sheet.header[0]
    is_counted = first in sheet.select(spelt(settings.columns), "columns")
    return sheet if is_counted or settings.id else replace(sheet, id_column=first)


def _crossed(people: Sheet, rows: str, settings: CountsReading) -> Sheet:
    if settings.id:
        raise InputError("The answers to `rows` name the rows. Remove this key.", "id")
    groups, weights = people.categories(rows, "rows"), read_weights(people, settings)
    columns, kind = people.select(spelt(settings.columns), "columns"), settings.weight_type
    ticks = ticks_of(people, columns[0]) if len(columns) == 1 else None
    if ticks:
        people = with_variables(people, {columns[0]: ticks})
        choices = pd.DataFrame(split_ticks(people, columns[0], ticks)) == TICKED
        counts = multiple_choice_table(groups, choices.astype(int), weights, weight_type=kind)
    elif len(columns) == 1:
        answers = people.categories(columns[0], "columns")
        counts = cross_table(groups, answers, weights, weight_type=kind)
    else:
        are_ticks = all(people.holds_numbers(name, "columns") for name in columns)
        read = people.numbers if are_ticks else people.categories
        choices = pd.DataFrame({name: read(name, "columns") for name in columns})
        counts = multiple_choice_table(groups, choices, weights, weight_type=kind)
    name = f"{groups.name} " if groups.name in counts else str(groups.name)
    cells = counts.rename_axis(name).reset_index().astype({name: "category"})
    sampling = weights[weights > 0] if weights is not None and kind == "sampling" else [1]
    crossing = {
        "correction": list(correction_of(counts)),
        "is_weighted": bool(np.ptp(sampling)),
    }
    return replace(
        people, stored=cells, id_column=name, unreadable={}, skipped={}, crossing=crossing
    )


def correction_in(dataset: Dataset) -> RaoScott:
    """Return what the weights do to counts that were crossed from people; nothing, for others."""
    return RaoScott(*dataset.prepared.get("correction", ()))


def read_counts(sheet: Sheet, settings: CountsReading, are_new: bool = False) -> Dataset:
    """Read the counts; an empty cell is 0. Each row weighs its total."""
    passive = sheet.select(settings.supplementary, "supplementary")
    columns = sheet.header[1:] if settings.rows else spelt(settings.columns)
    active = [name for name in sheet.select(columns, "columns") if name not in passive]
    if settings.rows:  # its codebook is that of the people's answers, and not of their counts
        counts = sheet.stored[[*active, *passive]]
    else:
        counts = pd.DataFrame(
            {x: sheet.numbers(x, "columns").fillna(0) for x in [*active, *passive]}
        )
    cells = counts.to_numpy()
    if len(faulty := np.argwhere((cells < 0) | np.isinf(cells))):
        row, column = faulty[0]
        fault = "negative" if cells[row, column] < 0 else "infinite"
        raise InputError(
            f'Row {counts.index[row]}, column "{counts.columns[column]}" is {fault}. '
            "Give counts of 0 or more.",
            "columns",
        )
    if not (settings.rows or are_new):
        refuse_sums(counts, sheet.name)
        if len(counts) > 2 and (total := column_of_totals(counts[active])):
            raise InputError(f'"{total}" is the sum of the other columns. Leave it out.', "columns")
    if settings.weights and not settings.rows:
        raise InputError("Each row of counts weighs its total. Remove this key.", "weights")
    totals = counts[active].sum(axis=1).to_numpy()
    if not (used := totals > 0).any():
        raise InputError(f"These columns of {sheet.name} hold no counts. Check them.", "columns")
    by_totals = settings.model_copy(update={"weight_type": "sampling"})
    weights = without_supplementary_rows(with_mean_one(totals[used]), sheet, by_totals, used)
    table = Table.with_types(counts[used], counts.columns, (), weights, "sampling")
    left_out = {} if used.all() else {"no counts": np.flatnonzero(~used)}
    return set_apart(Dataset(table, len(sheet), left_out, prepared=dict(sheet.crossing)), passive)
