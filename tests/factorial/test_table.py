"""Reading a table, and pooling and taking its rows."""

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data.tables.table import Table
from analysis_lib.errors import InputError

FRAME = pd.DataFrame(
    {
        "age": [30, None, 30, 41.5],
        "size": ["T10", "T2", " T10 ", ""],
        "typed": ["1", "2.5", "1", None],
        "region": [3, 1, 3, 1],
        "liking": pd.Categorical(["high", "low", "high", None], ["low", "medium", "high"]),
    },
    index=list("abcd"),
)


def test_columns_are_read_by_type():
    table = Table.from_frame(FRAME, categorical=["region"])
    assert table.numeric == ("age", "typed")
    np.testing.assert_equal(table.numbers.T, [[30, np.nan, 30, 41.5], [1, 2.5, 1, np.nan]])
    assert table.levels == (("T2", "T10"), ("1", "3"), ("low", "medium", "high"))
    assert table.codes.T.tolist() == [[1, 0, 1, -1], [1, 0, 1, 0], [2, 0, 2, -1]]
    assert table.row_names.tolist() == list("abcd")
    assert table.row_names.dtype != object


def test_equal_text_is_one_level_whether_or_not_cells_share_an_object():
    shared = pd.Series(["yes", "no"] * 1000, dtype=object)
    apart = pd.Series(["".join(list(cell)) for cell in shared], dtype=object)
    table = Table.from_frame(
        pd.DataFrame({"a": shared, "b": apart, "c": [*shared[:1000], *apart[1000:]]})
    )
    assert table.codes.T.tolist() == [[1, 0] * 1000] * 3


def test_cases_pool_equal_rows_whatever_the_order_of_rows_and_columns():
    table = Table.from_frame(FRAME, [0.5, 1, 2, 0])
    turned = Table.from_frame(FRAME.iloc[::-1, ::-1], [0, 2, 1, 0.5])
    assert table.cases.of_row.tolist() == turned.cases.of_row[::-1].tolist() == [0, 1, 0, 2]
    assert np.isnan(table.numbers[1, 0])
    distinct = table.distinct()
    assert distinct.weights.tolist() == [2.5, 1, 0]
    assert distinct.size == table.size == 3


def test_a_resample_keeps_the_levels():
    table = Table.from_frame(FRAME, weight_type="frequency").take([1, 1, 3], [2, 1, 1])
    assert table.row_names.tolist() == ["b", "b", "d"]
    assert table.answers_to("size")[1] == ("T2", "T10")
    assert table.size == 4


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("customer", [f"C{n}" for n in range(60)], '"customer".*identifier'),
        ("customer_code", np.arange(60) * 7 + 1000, '"customer_code".*identifier'),
        ("line", np.arange(60), '"line".*identifier'),
        ("born", pd.date_range("2020-01-01", periods=60), '"born" holds dates'),
        ("born", ["31/01/2020", "1/2/2020"] * 30, '"born" holds dates'),
        ("income", [*"1234", "n/a", *"5" * 55], 'Row 4, column "income" holds "n/a"'),
        ("income", ["1,5", "2,5"] * 30, 'Row 0, column "income" holds "1,5"'),
        ("income", [1.0, np.inf] * 30, 'Row 1, column "income" is infinite'),
    ],
)
def test_a_column_that_cannot_be_analysed_is_refused_by_name(name, cells, message):
    with pytest.raises(InputError, match=message):
        Table.from_frame(pd.DataFrame({name: cells}))


def test_measurements_that_all_differ_are_no_identifier():
    assert Table.from_frame(pd.DataFrame({"paid": np.arange(60) ** 2})).numeric == ("paid",)


def test_a_mistyped_column_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "region"'):
        Table.from_frame(FRAME, categorical=["regoin"])
