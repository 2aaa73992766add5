"""What results offer in Python, whether they are in memory or in a folder."""

import json
from abc import ABC, abstractmethod
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis_lib.errors import InputError, look_up
from analysis_lib.printing import Printable
from analysis_lib.publishing import replacing

if TYPE_CHECKING:
    from analysis_lib.plots.canvas import Canvas


class ResultsView(Printable, ABC):
    """The tables and the figures of one dataset's report."""

    @property
    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @abstractmethod
    def _file_names(self) -> list[str]: ...

    @abstractmethod
    def _content(self, name: str) -> bytes: ...

    @abstractmethod
    def _work(self) -> tuple[Any, ...]:
        """Return what the report was written from: the arguments of `write_report`."""

    @property
    def table_names(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._tables())

    @property
    def figure_names(self) -> list[str]:
        """The names that `figure` takes."""
        return list(self._parts())

    def table(self, name: str) -> pd.DataFrame:
        """Return a table of the report, whole and unrounded, by the name in its caption."""
        return self._frame(look_up(self._tables(), _bare(name, "tables/", ".csv"), "table"))

    def figure(self, name: str) -> "Canvas":
        """Draw a figure of the report again, by the name in its caption.

        Returns
        -------
        matplotlib Figure
            A new one at each call. It shows in a notebook, can be restyled through its `axes`,
            and its `savefig` writes SVG, PDF or PNG.
        """
        from analysis_lib.report.blocks import figures_in
        from analysis_lib.report.parts import sections_of

        name = _bare(name, "figures/", ".svg")
        sections = sections_of(look_up(self._parts(), name, "figure"), *self._work()[:2])
        return next(each.canvas for each in figures_in(sections) if each.name == name)

    def save_safe(self, folder: Path | str, min_cell: int = 10) -> None:
        """Write a report, figures and tables of aggregates only, with a manifest, to a new folder.

        No cell rests on fewer than `min_cell` people. This supports an output check, and does not
        replace one.
        """
        from analysis_lib.report.safe.export import safe_files

        folder = Path(folder).expanduser()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                f"{folder} is not empty. Name a new folder, so that it holds only what was checked."
            )
        for name, write in safe_files(*self._work(), least=min_cell).items():
            with replacing(folder / name) as draft:
                write(draft)

    def _tables(self) -> dict[str, str]:
        names = sorted(name for name in self._file_names() if name.startswith("tables/"))
        return {_bare(name, "tables/", ".csv"): name for name in names}

    def _parts(self) -> dict[str, str]:
        from analysis_lib.report.exports import PARTS_FILE

        return json.loads(self._content(PARTS_FILE))

    def _frame(self, name: str, **types: Any) -> pd.DataFrame:
        """Only an empty cell is missing, and a first column of ids such as 007 stays text."""
        dtypes: dict[Any, Any] = {0: str}
        content = BytesIO(self._content(name))
        frame = pd.read_csv(content, dtype=dtypes | types, keep_default_na=False, na_values=[""])
        first = frame.columns[0]
        numbers = pd.to_numeric(frame[first], errors="coerce")
        if numbers.notna().all() and (numbers.astype(str) == frame[first]).all():
            frame[first] = numbers
        return frame

    def _overview(self) -> tuple[str, pd.DataFrame]:
        summary = self.summary
        headline = (
            f"{summary['dataset']}: {summary['headline']} ({summary['chosen']['algorithm']} on "
            f"{summary['chosen']['distance']}, {summary['cases']:,} rows)"
        )
        headline = "\n".join([headline, *summary["warnings"]])
        clusters = pd.DataFrame(summary["clusters"]).set_index("cluster")
        return headline, clusters[["name", "share", "rows", "silhouette"]]


def _bare(name: str, folder: str, suffix: str) -> str:
    return str(name).removeprefix(folder).removesuffix(suffix)
