"""The reader of each format, chosen by the file's extension and imported only if need be."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from analysis_lib.data.files.arrow_files import read_feather, read_parquet
from analysis_lib.data.files.decoding import check_readable, encoding_error
from analysis_lib.data.files.delimited import delimited_rows, read_delimited
from analysis_lib.data.files.file_path import ARCHIVE, R_FILES, WORKBOOKS, split_part
from analysis_lib.data.files.grid import Grid, Row, choose_part
from analysis_lib.data.files.statistical import STATISTICAL_READERS, read_statistical
from analysis_lib.data.files.stored_values import column_text
from analysis_lib.errors import InputError

_ARROW_READERS = {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".feather": read_feather,
    ".arrow": read_feather,
}
_NOT_TEXT = (*WORKBOOKS, *R_FILES, *_ARROW_READERS, *STATISTICAL_READERS, ARCHIVE)


@contextmanager
def reading(path: Path, key: str, encoding: str | None) -> Iterator[Path]:
    """Yield the path to read, unpacked if need be, and blame `key` for whatever goes wrong."""
    file, part = split_part(path)
    check_readable(file, key)
    try:
        if file.suffix.lower() != ARCHIVE:
            yield path
            return
        with tempfile.TemporaryDirectory() as folder:
            unpacked = _unpacked(file, part, Path(folder))
            file = split_part(unpacked)[0]
            yield unpacked
    except InputError as error:
        raise InputError(str(error), error.key or key) from None
    except UnicodeError as error:
        raise encoding_error(file.name, encoding, error) from None
    except Exception as error:  # each library has errors of its own for a damaged file
        if file.suffix.lower() not in _NOT_TEXT or isinstance(error, MemoryError):
            raise
        raise InputError(
            f"{file.name} cannot be read as a {file.suffix} file ({str(error).strip()[:200]}). "
            "Save it again, without a password, or give it the extension of its real format.",
            key,
        ) from None


def _unpacked(archive: Path, part: str | None, folder: Path) -> Path:
    """Unpack the file that is named, or the only table, with any catalogue of SAS's labels."""
    wanted, inner = split_part(part) if part else (None, None)
    with zipfile.ZipFile(archive) as packed:
        members: dict[str, list[str]] = {}
        for each in packed.namelist():
            name = PurePosixPath(each.replace("\\", "/")).name
            if not (each.endswith("/") or name.startswith(".") or ":" in name):
                members.setdefault(name, []).append(each)
        tables = [x for x in members if x.lower().endswith((*_NOT_TEXT, ".csv", ".tsv"))]
        choices = dict.fromkeys(members if part else tables or members, ())
        chosen = choose_part(choices, wanted.name if wanted else None, [], archive.name)
        if len(members[chosen]) > 1:
            raise InputError(
                f'{archive.name} holds several files "{chosen}". Unpack the right one.'
            )
        for name in [chosen, *(x for x in members if x.endswith(".sas7bcat"))]:
            with packed.open(members[name][0]) as source, (folder / name).open("wb") as copy:
                shutil.copyfileobj(source, copy)
    return folder / (f"{chosen}#{inner}" if inner else chosen)


def read_grid(
    path: Path, expected: list[str], encoding: str | None, timezone: str | None = None
) -> Grid:
    """Read a table in any format."""
    file, part = split_part(path)
    suffix = file.suffix.lower()
    if suffix in WORKBOOKS:
        from analysis_lib.data.files.workbook import read_workbook

        return read_workbook(file, part, expected)
    if suffix in R_FILES:
        from analysis_lib.data.files.r_files import read_r

        return read_r(file, part, expected, encoding, timezone)
    if suffix in STATISTICAL_READERS:
        return read_statistical(file, encoding)
    if suffix in _ARROW_READERS:
        return _ARROW_READERS[suffix](file)
    return read_delimited(file, expected, encoding)


def read_all_rows(path: Path, expected: list[str], encoding: str | None) -> tuple[list[Row], str]:
    """Return every row of a small file, without telling a header apart, and the delimiter."""
    file, part = split_part(path)
    if file.suffix.lower() in WORKBOOKS:
        from analysis_lib.data.files.workbook import workbook_rows

        return workbook_rows(file, part, expected), ""
    if file.suffix.lower() not in _NOT_TEXT:
        return delimited_rows(file, encoding)
    columns = [
        [name, *(variable.label_of(code) for code in column_text(cells).to_pylist())]
        for name, cells, variable, *_ in read_grid(path, expected, encoding).columns
    ]
    return list(map(list, zip(*columns, strict=True))), ""
