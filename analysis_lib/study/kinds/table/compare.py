"""The distances of a table."""

from analysis_lib.data.tables.table import Table
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.study.jobs import Settings


def space(table: Table, settings: Settings) -> Space:
    return table_space(table, settings["method"], **settings["options"])
