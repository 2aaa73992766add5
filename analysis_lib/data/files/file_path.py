"""Paths that name a part of a file, as in `book.xlsx#Wave 1` or `survey.RData#people`."""

from pathlib import Path

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
R_FILES = (".rds", ".rdata", ".rda")


def split_part(path: Path | str) -> tuple[Path, str | None]:
    """Return the file on disk, and the sheet or the object that the path names in it, if any."""
    path = Path(path)
    pieces = path.name.split("#")
    for count in range(1, len(pieces)):
        if (name := "#".join(pieces[:count])).lower().endswith(WORKBOOKS + R_FILES):
            return path.with_name(name), "#".join(pieces[count:]) or None
    return path, None
