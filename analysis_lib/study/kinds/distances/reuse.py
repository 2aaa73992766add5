"""New cases for a typology of a given matrix: they bring their distances to the medoids."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats
from analysis_lib.data.dataset import Dataset
from analysis_lib.errors import InputError
from analysis_lib.report.findings import Findings
from analysis_lib.reuse.prototypes import MedoidIds
from analysis_lib.study.jobs import Settings


def prototypes(findings: Findings, distance: Settings) -> tuple[MedoidIds, Floats]:
    """Return the prototypes, and each of the study's rows' distances to them."""
    given, medoids = findings.dataset.data, findings.chosen.medoids
    labels = findings.dataset.prepared["labels"]
    ticks = given.between(given.cases.of_row, given.cases.of_row[medoids])
    return MedoidIds(ids=[labels[row] for row in medoids]), ticks * given.unit


def stored_reading(sample: Dataset, reading: Settings) -> Settings:
    return {key: reading[key] for key in ("id", "decimal")}


def read_new(reading: Settings, medoids: MedoidIds) -> tuple[Any, Dataset, dict[str, Flags]]:
    """Read one column for each medoid, named by its id."""
    from analysis_lib.data.files.sheet import read_sheet

    sheet = read_sheet(reading["path"], medoids.ids, reading["decimal"])
    columns = [sheet.numbers(name, "columns") for name in sheet.select(medoids.ids, "columns")]
    distances = np.column_stack(columns)
    if len(rows := sheet.cells.index[(distances < 0).any(axis=1)]):
        raise InputError(f"Row {rows[0]} of {sheet.name} has a negative distance. Correct it.")
    if reading["id"] is None and (first := sheet.cells.columns[0]) not in medoids.ids:
        sheet = replace(sheet, id_column=first)
    return (
        sheet,
        Dataset(distances, len(sheet)),
        {"missing distance": np.isnan(distances).any(axis=1)},
    )
