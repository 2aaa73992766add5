"""From a dataset's file to its matrix."""

from dataclasses import replace

import pandas as pd

from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.matrix_file import square_values
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import find_label
from analysis_lib.distances.matrix import Distances
from analysis_lib.reading.attributes import read_weights
from analysis_lib.settings.base import spelt
from analysis_lib.settings.tables import DistancesSettings


def with_row_names(sheet: Sheet, settings: DistancesSettings) -> Sheet:
    """Return the table that has one row per case. A spare first column holds their ids."""
    if settings.id is None and len(_value_columns(sheet, settings)) == len(sheet) + 1:
        return replace(sheet, id_column=sheet.cells.columns[0])
    return sheet


def read_distances(sheet: Sheet, settings: DistancesSettings) -> Dataset:
    """Read the matrix. Columns that are labelled by the rows' ids may come in any order."""
    id_column = settings.id or sheet.id_column
    ids = None if id_column is None else sheet.ids(id_column)
    columns = _value_columns(sheet, settings)
    values = square_values(sheet, columns, ids, "columns")
    distances = Distances.from_matrix(
        pd.DataFrame(values, ids or [f"row {row}" for row in sheet.cells.index], copy=False),
        read_weights(sheet, settings),
        ids=ids,
        euclidean=settings.euclidean,
        weight_type=settings.weight_type,
    )
    return Dataset(distances, len(sheet), prepared={"labels": ids or columns})


def _value_columns(sheet: Sheet, settings: DistancesSettings) -> list[str]:
    if settings.columns:
        return sheet.select(spelt(settings.columns), "columns")
    header = list(sheet.cells.columns)
    partitions = [each.options.get("column") for each in settings.algorithm_variants()]
    design = settings.design.columns() if settings.design else []
    related = [name for names in settings.related().values() for name in names]
    named = filter(
        None, [settings.id, settings.weights, *settings.covariates, *related, *design, *partitions]
    )
    others = {sheet.id_column, *(find_label(name, header) for name in named)}
    return [column for column in header if column not in others]
