"""Paths that name a part of a file, as in `book.xlsx#Wave 1` or `survey.RData#people`."""

from pathlib import Path

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
R_FILES = (".rds", ".rdata", ".rda")
ARCHIVE = ".zip"


def split_part(path: Path | str) -> tuple[Path, str | None]:
    """Return the file on disk, and the sheet, object or file that the path names in it, if any."""
    path = Path(path)
    pieces = path.name.split("#")
    for count in range(1, len(pieces)):
        if (name := "#".join(pieces[:count])).lower().endswith((*WORKBOOKS, *R_FILES, ARCHIVE)):
            return path.with_name(name), "#".join(pieces[count:]) or None
    return path, None


def catalogue_of(path: Path) -> Path | None:
    """Return the file of value labels that SAS keeps beside a file of data, if there is one."""
    if path.suffix.lower() != ".sas7bdat":
        return None
    catalogues = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    return next(filter(Path.exists, catalogues), None)
