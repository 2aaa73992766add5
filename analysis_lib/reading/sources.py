"""The files and frames that settings name."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.decoding import check_readable
from analysis_lib.data.files.file_path import catalogue_of, split_part
from analysis_lib.data.files.frames import sheet_of_frame
from analysis_lib.data.files.selection import rows_where
from analysis_lib.data.files.sheet import Sheet, read_sheet
from analysis_lib.data.frames import aligned
from analysis_lib.digests import file_digest
from analysis_lib.errors import InputError
from analysis_lib.reading.codebook import amended, conformed
from analysis_lib.settings.base import ColumnSpan
from analysis_lib.settings.dataset import Reading


class MainFile(NamedTuple):
    """A dataset's own file, before its rows are gathered by case."""

    plain: Sheet
    labelled: Sheet
    """With the study's own `labels` too."""
    kept: Sheet
    """The rows that `where` keeps of that."""


@dataclass
class Sources:
    """Opens each source once, and notes the digest of the very bytes that were read."""

    folder: Path = Path()
    """Where relative paths start."""
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    digests: dict[Path, str] = field(default_factory=dict)
    codebook: Mapping[str, Variable] = field(default_factory=dict)
    """That of a typology, by which its new cases are read."""
    main: MainFile | None = None
    """That of the dataset that was read last."""
    _last: tuple[tuple[Path, dict[str, Any]], Sheet] | None = None

    def named(self, table: object, name: str) -> str:
        """Return the path of a file, or else the name under which a frame is now known."""
        if isinstance(table, str | Path):
            return str(table)
        try:
            frame = pd.DataFrame(table)
        except (ValueError, TypeError):
            frame = pd.DataFrame()
        if frame.empty or (frame.shape[1] == 1 and not hasattr(table, "shape")):
            raise InputError(f"Give a DataFrame with rows, or a file's path, as {name}.")
        self.frames[name] = frame
        return name

    def add_weights(self, name: str, weights: Any) -> str:
        """Put weights that were given apart into a frame, and return their column."""
        if name not in self.frames:
            raise InputError("With a file, name its column of weights.", "weights")
        frame = self.frames[name]
        column = getattr(weights, "name", None)
        if not isinstance(column, str) or column not in frame:
            column = "(weights)"
        self.frames[name] = frame.assign(**{column: aligned(weights, frame.index, "weights")})
        return column

    def index_of(self, name: str, rows: int, reading: Mapping[str, Any]) -> pd.Index | None:
        """Return a frame's index, if each of its rows is one of the `rows` of the results."""
        frame = self.frames.get(name)
        has_row_each = reading.get("layout", "wide") in ("wide", "strings")
        if frame is None or self.main is None or reading.get("rows") or not has_row_each:
            return None
        kept = frame.index[self.main.kept.stored.index - 1]
        return next((index for index in (frame.index, kept) if len(index) == rows), None)

    def locate(self, path: str) -> Path:
        """Return the full path of a file, which may be written with either kind of slash."""
        # Links are not resolved, so that pointing one elsewhere is seen as new data.
        return (self.folder / Path(path.replace("\\", "/")).expanduser()).absolute()

    def digest_of(self, path: str) -> str | None:
        return self.digests.get(split_part(self.locate(path))[0])

    @contextmanager
    def opened(self, path: str, key: str) -> Iterator[Path]:
        """Give a file to read, and refuse it if it is saved meanwhile."""
        check_readable(file := split_part(self.locate(path))[0], key)
        files = [file, *filter(None, [catalogue_of(file)])]
        self.digests |= {each: file_digest(each) for each in files if each not in self.digests}
        yield self.locate(path)
        for each in files:
            if file_digest(each) != self.digests[each]:
                raise InputError(f"{each.name} changed while it was being read. Try again.", key)

    def sheet(
        self, path: str, columns: ColumnSpan | list[str] | None, reading: Reading, key: str = "path"
    ) -> Sheet:
        """Read a table, whose header is found from some of the columns that it should have.

        `where` applies to the main file, and not to one that another `key` names.
        """
        if (frame := self.frames.get(path)) is None:
            plain = self._file(path, columns, reading, key)
        else:
            plain = sheet_of_frame(frame, path)
        labelled = amended(conformed(plain, self.codebook), reading)
        if key != "path":
            return labelled
        kept = rows_where(labelled, reading.plain("where")["where"], reading.no_answer)
        self.main = MainFile(plain, labelled, kept)
        return kept

    def _file(
        self, path: str, columns: ColumnSpan | list[str] | None, reading: Reading, key: str
    ) -> Sheet:
        named = [columns.first, columns.last] if isinstance(columns, ColumnSpan) else columns or []
        expected = [*named, *filter(None, [reading.weights])]
        options = reading.plain("decimal", "encoding", "timezone")
        source = self.locate(path), options
        # Datasets that share a file are mostly neighbours, and a sheet may be large.
        if not (self._last and self._last[0] == source and {*expected} <= {*self._last[1].header}):
            with self.opened(path, key) as file:
                self._last = source, read_sheet(file, expected, key=key, **options)
        return self._last[1]
