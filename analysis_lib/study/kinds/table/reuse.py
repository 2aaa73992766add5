"""New rows for a typology of a table."""

from typing import Any

from analysis_lib.arrays import Flags, Floats
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, listing
from analysis_lib.report.findings import Findings
from analysis_lib.reuse.prototypes import Centres, MedoidRows
from analysis_lib.study.jobs import Settings


def prototypes(findings: Findings, distance: Settings) -> tuple[Centres | MedoidRows, Floats]:
    """Return the prototypes, and each of the study's rows' distances to them."""
    table, space = findings.dataset.data, findings.space
    model = MedoidRows if space.points is None else Centres
    found = model.of(table, space, findings.chosen, distance)
    return found, found.measure(table).distances


def stored_reading(sample: Dataset, reading: Settings) -> Settings:
    """Fix each active column's type and transform, which new rows alone could not tell."""
    table = sample.data
    active = [name for name in table.columns if name not in reading["supplementary"]]
    transforms = {name: each for name, each in sample.prepared.items() if name in active}
    numbers = [x for x in active if x in table.numeric or "breaks" in transforms.get(x, {})]
    return {key: reading[key] for key in ("id", "decimal", "missing")} | {
        "numbers": numbers,
        "categories": [name for name in active if name not in numbers],
        "transform": transforms,
    }


def read_new(reading: Settings, prototypes: Any) -> tuple[Any, Dataset, dict[str, Flags]]:
    """Read the active columns as the study did."""
    import pandas as pd

    from analysis_lib.data.files.sheet import read_sheet
    from analysis_lib.data.tables.prepare import apply_transforms
    from analysis_lib.study.kinds.table.read import unusable_rows

    numbers, categories, codes = (
        reading["numbers"],
        reading["categories"],
        reading["missing"]["codes"],
    )
    sheet = read_sheet(reading["path"], [*numbers, *categories], reading["decimal"])
    if len(lacking := [x for x in (*numbers, *categories) if not find_label(x, sheet.cells)]) > 1:
        raise InputError(
            f"{sheet.name} lacks columns that the typology needs: {listing(lacking)}. "
            "Add them, with empty cells where the values are unknown."
        )
    columns = {name: sheet.numbers(name, "columns", codes) for name in numbers}
    columns |= {name: sheet.categories(name, "columns", codes) for name in categories}
    frame = pd.DataFrame(columns)
    used, left_out = unusable_rows(frame, reading, sheet.name)
    frame = apply_transforms(frame[used], reading["transform"])
    coded = [name for name in frame if frame[name].dtype == "category"]
    table = Table.with_types(frame, frame.columns.difference(coded, sort=False), coded)
    return sheet, Dataset(table, len(sheet), left_out), {}
