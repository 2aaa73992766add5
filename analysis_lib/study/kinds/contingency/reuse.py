"""New rows of counts for a typology of a contingency table."""

from dataclasses import replace
from typing import Any

from analysis_lib.arrays import Flags
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.reuse.prototypes import Centres
from analysis_lib.study.jobs import Settings
from analysis_lib.study.kinds.table.reuse import prototypes

__all__ = ["prototypes", "read_new", "stored_reading"]


def stored_reading(sample: Dataset, reading: Settings) -> Settings:
    kept = {key: reading[key] for key in ("id", "decimal", "rows", "columns", "weights")}
    if not reading["rows"]:
        kept["columns"] = [x for x in sample.data.numeric if x not in reading["supplementary"]]
    return kept


def read_new(reading: Settings, centres: Centres) -> tuple[Any, Dataset, dict[str, Flags]]:
    """Read counts, or cross answers, as the study did. An unseen answer is not counted."""
    from analysis_lib.study.kinds.contingency.read import read_rows, read_sample
    from analysis_lib.study.stages.read import open_sheet

    settings = reading | {"weight_type": "sampling", "supplementary": [], "supplementary_rows": []}
    settings["are_new"] = True
    if reading["weights"] and find_label(reading["weights"], open_sheet(settings).cells) is None:
        settings["weights"] = None
    sample = read_sample(sheet := read_rows(settings), settings)
    names = [number["name"] for number in centres.projection["numbers"]]
    counts = sample.data.to_frame()
    counts = counts.rename(columns={find_label(name, counts): name for name in names})
    unseen = (counts.drop(columns=names, errors="ignore") > 0).any(axis=1).to_numpy()
    table = Table.with_types(counts.reindex(columns=names, fill_value=0), names)
    return sheet, replace(sample, data=table), {"unseen column, not counted": unseen}
