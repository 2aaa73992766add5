"""New sequences for a typology of sequences."""

import re
from copy import deepcopy
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.sequences.states import UndeclaredStates
from analysis_lib.data.text import as_label
from analysis_lib.report.findings import Findings
from analysis_lib.reuse.prototypes import MedoidSequences
from analysis_lib.study.jobs import Settings


def prototypes(findings: Findings, distance: Settings) -> tuple[MedoidSequences, Floats]:
    """Return the prototypes, and each of the study's rows' distances to them."""
    sequences, space, chosen = findings.dataset.data, findings.space, findings.chosen
    cases = sequences.cases
    ticks = space.measure.to_references(len(cases), cases.of_row[chosen.medoids])
    found = MedoidSequences.of(sequences, space, chosen, distance)
    return found, ticks[cases.of_row] * float(space.measure.unit)


def stored_reading(sample: Dataset, reading: Settings) -> Settings:
    """Fix the states and the positions, which new rows alone could not tell."""
    kept = {key: value for key, value in reading.items() if key != "path"}
    return kept | sample.prepared | {"weights": None, "join": None}


def read_new(reading: Settings, medoids: MedoidSequences) -> tuple[Any, Dataset, dict[str, Flags]]:
    """Read sequences as the study did. A state that it never saw counts as an empty cell."""
    from analysis_lib.study.kinds.sequences.read import channels_of, read_rows, read_sample

    reading = deepcopy(reading)
    sheet = read_rows(reading)
    unseen, channels = np.zeros(len(sheet), bool), channels_of(reading)
    while True:
        try:
            sample = read_sample(sheet, reading)
            return sheet, sample, {"unseen state, counted as missing": unseen[sample.used]}
        except UndeclaredStates as error:
            alike = [own for own in channels if own["states"] == error.states]
            if not (open_ := [own for own in alike if error.values - own["recode"].keys()]):
                raise
            open_[0]["recode"] |= dict.fromkeys(error.values)
            unseen |= _cases_holding(sheet, reading, open_[0], error.values)


def _cases_holding(sheet: Any, reading: Settings, channel: Settings, values: set[str]) -> Flags:
    source = getattr(sheet, "source", sheet)
    dividers = (
        f"[(),;]|{re.escape(reading['separator'])}" if reading["layout"] == "strings" else None
    )

    def holds(text: str) -> bool:
        return not values.isdisjoint(
            map(as_label, re.split(dividers, text) if dividers else [text])
        )

    rows = np.zeros(len(source), bool)
    for name in source.select(channel["columns"] or [channel["state"]], "columns"):
        cells = source.cells[name]
        rows |= cells.isin(list(filter(holds, cells.unique()))).to_numpy()
    return rows if source is sheet else np.bincount(sheet.case_index.of_row, rows) > 0
