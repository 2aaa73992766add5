"""A study's input, or a file of new cases, with the cluster of each of its rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.arrays import Floats
from analysis_lib.data.codebook import Variable
from analysis_lib.data.dataset import Attributes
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
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import KINDS
from analysis_lib.pipeline.assignment import Assigned
from analysis_lib.reading.attributes import identified
from analysis_lib.reading.codebook import with_variables
from analysis_lib.reading.sources import MainFile, Sources
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequenceReading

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
        sources, settings = Sources(folder), _without_other_files(settings)
        cases = KINDS[settings.kind].sheet(sources, settings)
        attributes = identified(cases, settings.id)
        if len(listed) != attributes.n_listed:
            raise InputError(
                f"{cases.name} now reads as {attributes.n_listed:,} cases, but the results have "
                f"{len(listed):,}. Run the study again."
            )
        main = sources.main
        assert main
        clusters = _by_file_row(listed, main, cases, attributes, getattr(settings, "rows", None))
        file = split_part(sources.locate(settings.path))[0]
        return cls(file, settings.encoding, main.plain, main.labelled, clusters, names)

    @classmethod
    def of_new_cases(cls, path: Path, assigned: Assigned) -> "InputCopy":
        """Columns that have no codebook of their own, as in a CSV file, get the typology's."""
        table, stored, main, cases, attributes = assigned
        listed = table["cluster"].to_numpy(float, na_value=np.nan)
        clusters = _by_file_row(listed, main, cases, attributes, stored.reading.get("rows"))
        known = {
            name: variable
            for column, variable in stored.codebook.items()
            if (name := find_label(column, main.plain.usable))
            and main.plain.codebook[name] == Variable()
            and not variable.quantities
        }
        sheets = main.plain, with_variables(main.plain, known)
        names = [cluster.name for cluster in stored.clusters]
        return cls(split_part(path)[0], stored.reading["encoding"], *sheets, clusters, names)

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


def _without_other_files(settings: DatasetSettings) -> DatasetSettings:
    """Only the dataset's own file is copied, so no other needs to be at hand."""
    if not (isinstance(settings, SequenceReading) and (settings.join or settings.channel_paths())):
        return settings
    channels = {name: own for name, own in (settings.channels or {}).items() if not own.path}
    return settings.model_copy(
        update={"id": settings.id or "id", "join": None, "channels": channels or None}
    )


def _by_file_row(
    listed: Floats, main: MainFile, cases: Sheet, attributes: Attributes, groups: str | None
) -> Floats:
    """Spread the clusters of a file of results over the rows of the data's file."""
    by_row = listed[attributes.places] if attributes.gaps else listed
    if isinstance(cases, CaseSheet):
        by_row = by_row[cases.case_index.of_row]
    elif groups:  # people were counted by their answer
        answers = main.kept.categories(groups, "rows").astype(object)
        by_row = np.append(by_row, np.nan)[pd.Index(attributes.ids).get_indexer(answers)]
    return pd.Series(by_row, main.kept.stored.index).reindex(main.plain.file_rows).to_numpy()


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
