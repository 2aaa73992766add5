"""The reader of each format, chosen by the file's extension and imported only if need be."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis_lib.data.files.decoding import check_readable
from analysis_lib.data.files.delimited import delimited_rows, read_delimited
from analysis_lib.data.files.file_path import R_FILES, WORKBOOKS, split_part
from analysis_lib.data.files.grid import Row, TextGrid
from analysis_lib.data.files.stored_values import column_text
from analysis_lib.data.files.typed_files import STATISTICAL_READERS, read_parquet, read_statistical
from analysis_lib.errors import InputError

_PARQUET = (".parquet", ".pq")
_NOT_TEXT = (*WORKBOOKS, *R_FILES, *_PARQUET, *STATISTICAL_READERS)


@contextmanager
def reading(path: Path, key: str) -> Iterator[None]:
    """Blame the setting `key` for whatever goes wrong while a file is read."""
    file = split_part(path)[0]
    check_readable(file, key)
    try:
        yield
    except InputError as error:
        raise InputError(str(error), key) from None
    except Exception as error:  # each library has errors of its own for a damaged file
        if file.suffix.lower() not in _NOT_TEXT or isinstance(error, MemoryError):
            raise
        raise InputError(
            f"{file.name} cannot be read as a {file.suffix} file ({str(error).strip()[:200]}). "
            "Save it again, without a password, or give it the extension of its real format.",
            key,
        ) from None


def read_grid(path: Path, expected: list[str]) -> TextGrid:
    """Read a table in any format."""
    file, part = split_part(path)
    suffix = file.suffix.lower()
    if suffix in WORKBOOKS:
        from analysis_lib.data.files.workbook import read_workbook

        return read_workbook(file, part, expected)
    if suffix in R_FILES:
        from analysis_lib.data.files.r_files import read_r

        return read_r(file, part, expected)
    if suffix in STATISTICAL_READERS:
        return read_statistical(file)
    return read_parquet(file) if suffix in _PARQUET else read_delimited(file, expected)


def read_all_rows(path: Path, expected: list[str]) -> tuple[list[Row], str]:
    """Return every row of a small file, without telling a header apart, and the delimiter."""
    file, part = split_part(path)
    if file.suffix.lower() in WORKBOOKS:
        from analysis_lib.data.files.workbook import workbook_rows

        return workbook_rows(file, part, expected), ""
    if file.suffix.lower() not in _NOT_TEXT:
        return delimited_rows(file)
    grid = read_grid(path, expected)
    rows = zip(*(column_text(column).to_pylist() for column in grid.columns), strict=True)
    return [grid.header, *map(list, rows)], ""
