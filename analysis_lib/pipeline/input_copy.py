"""A study's input, with the cluster of each of its rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.arrays import Floats
from analysis_lib.data.files.csv_output import write_columns
from analysis_lib.data.files.file_path import split_part
from analysis_lib.data.files.grid import is_typed
from analysis_lib.data.files.output_columns import (
    OutputColumn,
    cluster_column,
    columns_of_sheet,
    free_name,
    with_lettered_codes,
)
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.table_output import (
    SPSS_FILES,
    STATA_FILES,
    write_parquet,
    write_table,
)
from analysis_lib.data.sequences.case_sheet import CaseSheet
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import KINDS
from analysis_lib.reading.attributes import identified
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.dataset import DatasetSettings

_LABELLED = (*SPSS_FILES, *STATA_FILES, ".parquet")


@dataclass
class InputCopy:
    """Every row of the file, whether or not the study kept it."""

    file: Path
    encoding: str | None
    plain: Sheet
    labelled: Sheet
    """With the study's own `labels` too."""
    clusters: Floats
    """That of each of the sheet's `file_rows`, from 1; NaN where there is none."""
    names: list[str]

    @classmethod
    def read(
        cls, folder: Path, settings: DatasetSettings, listed: Floats, names: list[str]
    ) -> "InputCopy":
        """Read the file as its study did. `listed` is the column of clusters in memberships.csv."""
        sources = _MainFile(folder, settings)
        cases = KINDS[settings.kind].sheet(sources, settings.model_copy(update={"join": None}))
        attributes = identified(cases, settings.id)
        if len(listed) != attributes.n_listed:
            raise InputError(
                f"{cases.name} now reads as {attributes.n_listed:,} cases, but the results have "
                f"{len(listed):,}. Run the study again."
            )
        by_row = listed[attributes.places] if attributes.gaps else listed
        if isinstance(cases, CaseSheet):
            by_row = by_row[cases.case_index.of_row]
        elif groups := getattr(settings, "rows", None):  # people were counted by their answer
            answers = sources.kept.categories(groups, "rows").astype(object)
            by_row = np.append(by_row, np.nan)[pd.Index(attributes.ids).get_indexer(answers)]
        clusters = pd.Series(by_row, sources.kept.stored.index).reindex(sources.plain.file_rows)
        file = split_part(sources.locate(settings.path))[0]
        sheets = sources.plain, sources.labelled
        return cls(file, settings.encoding, *sheets, clusters.to_numpy(), names)

    def write(self, path: Path) -> tuple[str, list[str]]:
        """Return the name that the column of clusters took, and what the format made change."""
        ours, theirs = path.suffix.lower(), self.file.suffix.lower()
        name = free_name("cluster", self.plain.header)
        added = cluster_columns(name, self.clusters, self.names, self.plain.header, ours)
        if any(ours in family and theirs in family for family in (SPSS_FILES, STATA_FILES)):
            from analysis_lib.data.files.statistical_output import StatisticalFile

            copy = StatisticalFile.copy_of(self.file, self.encoding)
            copy.add(added[0])
            copy.write(path, compress=ours == ".zsav")
            return name, copy.notes
        if ours == theirs == ".parquet":
            from pyarrow.parquet import read_table

            write_parquet(path, read_table(self.file), added)
            return name, []
        sheet = self.labelled if ours in _LABELLED else self.plain
        is_text = ours not in (*_LABELLED, ".xlsx")
        columns = [_in_every_row(x, sheet) for x in columns_of_sheet(sheet, keeps_text=is_text)]
        if ours in _LABELLED and theirs in (*STATA_FILES, ".sas7bdat"):
            columns = with_lettered_codes(columns, self.file, self.encoding)
        delimiter = _delimiter_of(path, sheet.delimiter.strip() or ",")
        notes = [f'The column "{x}" cannot be read, and is left out.' for x in sheet.unreadable]
        return name, notes + write_table(path, [*columns, *added], delimiter)


def cluster_columns(
    name: str, clusters: Any, names: list[str], others: list[str], suffix: str
) -> list[OutputColumn]:
    """Return the labelled clusters; or, for a format that shows no labels, numbers and names."""
    column = cluster_column(name, clusters, names)
    if suffix in (*SPSS_FILES, *STATA_FILES):
        return [column]
    texts = pd.Series(np.array(["", *names], object)[column.values.fillna(0).astype(int)])
    numbers = column if suffix in _LABELLED else OutputColumn(name, column.values)
    return [numbers, OutputColumn(free_name(f"{name}_name", others), texts)]


def write_assigned(path: Path, assigned: pd.DataFrame, names: list[str]) -> list[str]:
    """Write what `Typology.assign` returned, and say what the format made change."""
    if path.suffix.lower() not in (*_LABELLED, ".xlsx"):
        write_columns(path, assigned, (x for _, x in assigned.items()), _delimiter_of(path))
        return []
    columns = []
    for name, values in assigned.reset_index(drop=True).items():
        if name == "cluster" and path.suffix.lower() in _LABELLED:
            columns.append(cluster_column(name, values, names))
        elif values.dtype.kind in "bif":
            columns.append(OutputColumn(name, values.astype(float)))
        else:
            columns.append(OutputColumn(name, values.fillna("")))
    return write_table(path, columns)


def _delimiter_of(path: Path, usual: str = ",") -> str:
    return "\t" if path.suffix.lower() == ".tsv" else usual


def _in_every_row(column: OutputColumn, sheet: Sheet) -> OutputColumn:
    """Put back the file's empty rows."""
    values = column.values
    if sheet.skipped and is_typed(values):
        is_long = values.dtype.kind == "i" and values.abs().max() > 2**53
        values = values.astype(str) if is_long else values.reindex(sheet.file_rows)
    if sheet.skipped and not is_typed(values):
        values = values.astype(str).reindex(sheet.file_rows, fill_value="")
    return column._replace(values=values.reset_index(drop=True))


class _MainFile(Sources):
    """Keeps a dataset's own file as it is before the rows are selected or gathered by case."""

    def __init__(self, folder: Path, settings: DatasetSettings) -> None:
        super().__init__(folder)
        self.settings = settings

    def sheet(self, path: str, columns: Any, reading: Any, key: str = "path") -> Sheet:
        whole = self.settings.model_copy(update={"where": {}})
        unlabelled = whole.model_copy(update={"labels": {}, "numeric": None, "categorical": None})
        self.plain, self.labelled, self.kept = (
            Sources.sheet(self, path, columns, each) for each in (unlabelled, whole, self.settings)
        )
        return self.kept
