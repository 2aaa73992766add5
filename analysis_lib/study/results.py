"""The results of a study, opened in Python."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis_lib.errors import InputError, listing, look_up
from analysis_lib.printing import Printable

if TYPE_CHECKING:
    from analysis_lib.plots.canvas import Canvas


class Results(Printable):
    """What `typologia run` found for one dataset: its summary, its tables and its figures.

    Parameters
    ----------
    folder : path
        The dataset's folder, such as `results/careers`. Its files are read at each use, so they
        follow a new run.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if not (self.folder / "summary.json").is_file():
            inner = sorted(path.parent.name for path in self.folder.glob("*/summary.json"))
            advice = "Give the folder of one dataset, results/NAME, once `typologia run` has ended."
            if inner:
                advice = f"Give one of its datasets: {listing(Path(folder) / x for x in inner)}."
            raise InputError(f"{folder} holds no summary.json. {advice}")

    @property
    def summary(self) -> dict[str, Any]:
        """The content of summary.json: `chosen`, `verdict`, `clusters`, `quality` and more."""
        return json.loads((self.folder / "summary.json").read_bytes())

    @property
    def memberships(self) -> pd.DataFrame:
        """Each input row, in order: its id, `cluster` (from 1), `cluster_name` and `silhouette`."""
        return _read(self.folder / "memberships.csv", cluster="Int64", cluster_name=str)

    @property
    def quality(self) -> pd.DataFrame:
        """Each solution: its `distance`, `algorithm` and `k`, then a column per index."""
        return _read(self.folder / "quality.csv")

    @property
    def table_names(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._tables())

    @property
    def figure_names(self) -> list[str]:
        """The names that `figure` takes."""
        return list(self._origins())

    def table(self, name: str) -> pd.DataFrame:
        """Return a table of the report, whole and unrounded, by the name in its caption."""
        return _read(look_up(self._tables(), _bare(name, "tables/", ".csv"), "table"))

    def figure(self, name: str) -> "Canvas":
        """Draw a figure of the report again, by the name in its caption.

        Returns
        -------
        matplotlib Figure
            A new one at each call. It shows in a notebook, can be restyled through its `axes`,
            and its `savefig` writes SVG, PDF or PNG.
        """
        from analysis_lib.report.blocks import figures_in
        from analysis_lib.study.stages.sections import live_sections

        name = _bare(name, "figures/", ".svg")
        origin = look_up(self._origins(), name, "figure")
        advice = f"Run the study again, or use {self.folder / 'figures' / name}.svg as it is."
        if (theirs := self.summary["versions"]["typologia"]) != version("typologia"):
            raise InputError(f"These results come from Typologia {theirs}. {advice}")
        try:
            sections = live_sections(origin, self.folder.parent)
        except FileNotFoundError as error:
            lost = f"Figures are drawn from the study's work, but {error.filename} is gone."
            raise InputError(f"{lost} {advice}") from None
        return next(each.canvas for each in figures_in(sections) if each.name == name)

    def _tables(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("tables/[!.]*.csv"))}

    def _origins(self) -> dict[str, dict[str, Any]]:
        from analysis_lib.study.stages.sections import ORIGINS_FILE

        if not (path := self.folder / ORIGINS_FILE).exists():
            raise InputError(f"{self.folder} has no record of its figures. Run the study again.")
        return {name: each for each in json.loads(path.read_bytes()) for name in each["figures"]}

    def _overview(self) -> tuple[str, pd.DataFrame]:
        summary = self.summary
        headline = (
            f"{summary['dataset']}: {summary['headline']} ({summary['chosen']['algorithm']} on "
            f"{summary['chosen']['distance']}, {summary['cases']:,} rows)"
        )
        clusters = pd.DataFrame(summary["clusters"]).set_index("cluster")
        return headline, clusters[["name", "share", "rows", "silhouette"]]


def _bare(name: str, folder: str, suffix: str) -> str:
    return str(name).removeprefix(folder).removesuffix(suffix)


def _read(path: Path, **types: Any) -> pd.DataFrame:
    """Only an empty cell is missing, and a first column of ids such as 007 stays text."""
    dtypes: dict[Any, Any] = {0: str}
    frame = pd.read_csv(path, dtype=dtypes | types, keep_default_na=False, na_values=[""])
    first = frame.columns[0]
    numbers = pd.to_numeric(frame[first], errors="coerce")
    if numbers.notna().all() and (numbers.astype(str) == frame[first]).all():
        frame[first] = numbers
    return frame
