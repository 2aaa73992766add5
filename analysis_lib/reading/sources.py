"""The files and frames that settings name."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from analysis_lib.data.files.decoding import check_readable
from analysis_lib.data.files.file_path import split_part
from analysis_lib.data.files.frames import sheet_of_frame
from analysis_lib.data.files.sheet import Sheet, read_sheet
from analysis_lib.data.frames import aligned
from analysis_lib.digests import file_digest
from analysis_lib.errors import InputError
from analysis_lib.settings.base import ColumnSpan
from analysis_lib.settings.dataset import Reading


@dataclass
class Sources:
    """Opens each source once, and notes the digest of the very bytes that were read."""

    folder: Path = Path()
    """Where relative paths start."""
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    digests: dict[Path, str] = field(default_factory=dict)
    _last: tuple[tuple[Path, Reading], Sheet] | None = None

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
        is_regrouped = reading.get("rows") or reading.get("layout", "wide") not in (
            "wide",
            "strings",
        )
        return None if frame is None or is_regrouped or len(frame) != rows else frame.index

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
        if file not in self.digests:
            self.digests[file] = file_digest(file)
        yield self.locate(path)
        if file_digest(file) != self.digests[file]:
            raise InputError(f"{file.name} changed while it was being read. Try again.", key)

    def sheet(
        self, path: str, columns: ColumnSpan | list[str] | None, reading: Reading, key: str = "path"
    ) -> Sheet:
        """Read a table, whose header is found from some of the columns that it should have."""
        if path in self.frames:
            return sheet_of_frame(self.frames[path], path)
        named = [columns.first, columns.last] if isinstance(columns, ColumnSpan) else columns or []
        expected = [*named, *filter(None, [reading.weights])]
        source = self.locate(path), Reading(decimal=reading.decimal)
        # Datasets that share a file are mostly neighbours, and a sheet may be large.
        if not (self._last and self._last[0] == source and {*expected} <= {*self._last[1].header}):
            with self.opened(path, key) as file:
                self._last = source, read_sheet(file, expected, reading.decimal, key)
        return self._last[1]
