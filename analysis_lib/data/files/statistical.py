"""The files of SPSS, Stata and SAS."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.data.codebook import VariableType, value_labels
from analysis_lib.data.files.dates import clock_of, time_column
from analysis_lib.data.files.decoding import encoding_error
from analysis_lib.data.files.file_path import catalogue_of
from analysis_lib.data.files.grid import Column, Grid
from analysis_lib.data.files.stored_values import KEPT_TYPES, kept, value_text
from analysis_lib.data.text import as_label, natural_order

STATISTICAL_READERS = {
    ".sav": ("spss", "read_sav"),
    ".zsav": ("spss", "read_sav"),
    ".por": ("spss", "read_por"),
    ".dta": ("stata", "read_dta"),
    ".sas7bdat": ("sas", "read_sas7bdat"),
    ".xpt": ("sas", "read_xport"),
}
_MEASURES: dict[str, VariableType] = {"nominal": "unordered", "ordinal": "ordered"}


def read_statistical(path: Path, encoding: str | None) -> Grid:
    """Read codes as they are stored, with their labels and those declared missing."""
    import pyreadstat

    program, reader = STATISTICAL_READERS[path.suffix.lower()]
    options: dict[str, Any] = {} if reader == "read_por" else {"encoding": encoding}
    if reader == "read_sav":
        options["user_missing"] = True
    try:
        frame, about = getattr(pyreadstat, reader)(
            str(path), disable_datetime_conversion=True, **options
        )
        if catalogue := catalogue_of(path):
            formats = pyreadstat.read_sas7bcat(str(catalogue), encoding)[1].value_labels
            used = about.variable_to_label.items()
            about.variable_value_labels |= {name: formats[x] for name, x in used if x in formats}
    except pyreadstat.ReadstatError as error:
        if "encoding" in str(error) or "character set" in str(error):
            raise encoding_error(path.name, encoding or "the encoding it states", error) from None
        raise

    def column(name: str) -> Column:
        values, stored = (
            pa.array(frame[name], from_pandas=True),
            about.readstat_variable_types[name],
        )
        if stored == "float":
            values = values.cast(pa.float32())
        column = described(Column(name, kept(values)), vars(about))
        if stored == "string" or not (
            clock := clock_of(program, about.original_variable_types[name])
        ):
            return column
        counts = column.variable.without_missing(frame[name].to_numpy(np.float64, na_value=np.nan))
        return time_column(name, counts, clock, column.variable.label)

    return Grid(map(column, frame))


def read_with_letters(path: Path, encoding: str | None) -> tuple[dict[str, list[Any]], Any]:
    """Read a file of Stata or SAS as lists, in which the missing value .a is the letter a."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL_READERS[path.suffix.lower()][1])
    options = {"user_missing": True, "disable_datetime_conversion": True, "encoding": encoding}
    # In a frame, pyreadstat 1.3 leaves a stray integer for each plain missing value after a letter.
    return read(str(path), output_format="dict", **options)


def described(column: Column, about: Mapping[str, Any]) -> Column:
    """Add what pyreadstat's metadata say of a column. pandas keeps them as a frame's `attrs`."""

    def entry(key: str) -> Any:
        return (about.get(key) or {}).get(column.name)

    ranges = [(each["lo"], each["hi"]) for each in entry("missing_ranges") or ()]
    column = column.labelled(entry("column_names_to_labels") or "")
    column = with_labels(column, labels := entry("variable_value_labels") or {}, ranges)
    if not (labels and (measure := _MEASURES.get(entry("variable_measure")))):
        return column
    # SPSS guesses the level of measurement, so it counts only beside words for the answers.
    variable, cells = column.variable, map(value_text, pc.unique(column.cells).to_pylist())
    given = [code for code in variable.codes_of(list(cells)) if variable.label_of(code)]
    if variable.quantities or 2 * sum(code in variable.values for code in given) < len(given):
        return column
    return column._replace(variable=replace(variable, type=measure))


def with_labels(
    column: Column, labels: Mapping[Any, str], missing: list[tuple[Any, Any]]
) -> Column:
    """Add value labels, and the ranges of codes that stand for no answer."""
    if not labels and not missing:
        return column
    named = {as_label(value_text(code)): label for code, label in labels.items()}
    codes = [value_text(low) for low, high in missing if low == high]
    if column.cells.type in KEPT_TYPES:
        # Stata's and SAS's special missing values come as letters, and their cells as empty ones.
        named = {f".{x}" if x.isalpha() or x == "_" else x: label for x, label in named.items()}
        codes += [code for code in named if code.startswith(".")]
    variable = replace(
        column.variable,
        values=value_labels({code: named[code] for code in natural_order(named)}),
        missing=tuple(codes),
        missing_ranges=tuple(_finite(low, high) for low, high in missing if low != high),
    )
    return column._replace(variable=variable)


def _finite(low: float, high: float) -> tuple[float, float]:
    """Close a range that runs from the lowest or to the highest value, so that JSON holds it."""
    largest = sys.float_info.max
    return (low if low > -largest else -largest), (high if high < largest else largest)
