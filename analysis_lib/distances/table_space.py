"""The space in which a table's rows are clustered: its factorial axes, or its own columns."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.points import Points
from analysis_lib.data.table import Table
from analysis_lib.distances.records import Records
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import table_measure
from analysis_lib.errors import InputError
from analysis_lib.factorial.methods import analyse


def table_space(
    table: Table,
    method: str = "euclidean",
    *,
    factorial: dict[str, Any] | None = None,
    supplementary: tuple[str, ...] | list[str] = (),
    **options: Any,
) -> Space:
    """Measure a table's rows; with `factorial` settings, Euclidean distance is on the axes kept."""
    cases = table.cases
    if factorial is not None:
        analysis = analyse(table, factorial, supplementary)
        points = Points(analysis.row_coordinates[cases.first_rows], cases)
        active = [name for name in table.columns if name not in supplementary]

        def project(rows: Floats) -> Floats:
            import pandas as pd

            return analysis.transform(pd.DataFrame(_checked(rows, active), columns=active))

        return Space(cases, table_measure(points, **options), points, None, analysis, project)

    records = _records(table, supplementary)
    measure = table_measure(records, method, **options)
    if not measure.euclidean:
        return Space(cases, measure)
    divisors = [measure.fitted.get("scale", {}).get(name, 1) for name in records.names]

    def rescale(rows: Floats) -> Floats:
        return ratio(_checked(rows, records.names), divisors, undefined=0)

    return Space(cases, measure, Points(rescale(records.numbers), cases), embed=rescale)


def _checked(rows: Any, columns: list[str]) -> Floats:
    if any(len(row) != len(columns) for row in rows[:1000]):
        raise InputError(
            f"Give each centre {len(columns)} numbers: one per active column, in its own units.",
            "centres",
        )
    return np.asarray(rows, np.float64)


def _records(table: Table, supplementary: tuple[str, ...] | list[str]) -> Records:
    rows = table.cases.first_rows
    numeric = [at for at, name in enumerate(table.numeric) if name not in supplementary]
    coded = [at for at, name in enumerate(table.categorical) if name not in supplementary]
    return Records(
        table.numbers[:, numeric][rows],
        table.codes[:, coded][rows],
        [table.numeric[at] for at in numeric],
        [table.categorical[at] for at in coded],
        [table.levels[at] for at in coded],
        table.cases,
    )
