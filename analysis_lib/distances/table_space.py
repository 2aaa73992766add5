"""The space in which a table's rows are clustered: its factorial axes, or its own columns."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.tables.points import Points
from analysis_lib.data.tables.table import Table
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import table_measure
from analysis_lib.errors import InputError, listing
from analysis_lib.factorial.coding import Coding, Number
from analysis_lib.factorial.methods import analyse
from analysis_lib.factorial.projection import Projection


def table_space(
    table: Table,
    method: str = "euclidean",
    *,
    factorial: dict[str, Any] | None = None,
    supplementary: tuple[str, ...] | list[str] = (),
    **options: Any,
) -> Space:
    """Measure a table's rows; with `factorial` settings, Euclidean distance is on the axes kept."""
    active = table.without(supplementary)
    cases = active.cases
    if factorial is not None:
        analysis = analyse(table, factorial, supplementary)
        points = Points(analysis.row_coordinates[cases.first_rows], cases)
        measure = table_measure(points, **options)
        return Space(
            cases, measure, points, analysis=analysis, projection=analysis.projection, data=table
        )

    measure = table_measure(active, method, **options)
    if not measure.euclidean:
        return Space(cases, measure, data=table)
    means = np.average(active.numbers[cases.first_rows[: len(cases.weights)]], 0, cases.weights)
    divisors = np.array([measure.fitted.get("scale", {}).get(name, 1) for name in active.numeric])
    numbers = zip(
        active.numeric, means.tolist(), np.where(divisors, divisors, 1.0).tolist(), strict=True
    )
    projection = Projection(
        Coding(tuple(Number(*each) for each in numbers)), np.diag(divisors != 0) * 1.0
    )
    points = Points(projection.transform(table)[cases.first_rows], cases)
    return Space(cases, measure, points, projection=projection, data=table)


def embedded(space: Space, rows: list[list[float]]) -> Floats:
    """Return the coordinates of rows that are given in the units of a table's active columns."""
    import pandas as pd

    coding = space.projection.coding
    names = [number.name for number in coding.numbers]
    if coding.questions or any(len(row) != len(names) for row in rows):
        raise InputError(
            "Centres can be given for a table of numbers only: for each, one number per column, "
            f"in the order {listing(names, most=30)}.",
            "centres",
        )
    return space.projection.transform(pd.DataFrame(rows, columns=names)).to_numpy()
