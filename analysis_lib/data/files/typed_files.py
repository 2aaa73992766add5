"""Files whose columns have types: Parquet, SPSS, Stata and SAS."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from analysis_lib.data.files.grid import TextGrid, as_title
from analysis_lib.data.files.stored_values import codes_by_label, numbers_or_text

STATISTICAL_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(path: Path) -> TextGrid:
    """Read a column at a time. A pandas index without a name comes first, as in a CSV file."""
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(path)
    names = sorted(file.schema_arrow.names, key=lambda name: name != _PANDAS_INDEX)
    columns = (numbers_or_text(file.read([name])[name]) for name in names)
    return TextGrid(["" if name == _PANDAS_INDEX else name for name in names], columns)


def read_statistical(path: Path) -> TextGrid:
    """Read values as their labels, and those declared missing as empty cells."""
    import pyreadstat

    frame, about = getattr(pyreadstat, STATISTICAL_READERS[path.suffix.lower()])(str(path))
    labels = about.variable_value_labels | _catalogued_labels(path, about)
    codes = {as_title(name): codes_by_label(each) for name, each in labels.items()}

    def cells(name: str) -> Any:
        values = pa.array(frame[name], from_pandas=True)
        if about.readstat_variable_types[name] == "float" and pa.types.is_floating(values.type):
            values = values.cast(pa.float32())  # or else Stata's 0.1 is 0.10000000149
        return numbers_or_text(values, codes.get(as_title(name)))

    return TextGrid(list(frame), map(cells, frame), codes=codes)


def _catalogued_labels(path: Path, about: Any) -> dict[str, Any]:
    """SAS keeps value labels in a catalogue beside the data."""
    import pyreadstat

    catalogues = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    if path.suffix.lower() != ".sas7bdat" or not (found := list(filter(Path.exists, catalogues))):
        return {}
    formats = pyreadstat.read_sas7bcat(str(found[0]))[1].value_labels
    return {name: formats[x] for name, x in about.variable_to_label.items() if x in formats}
