"""The results of a study, opened in Python."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from analysis_lib.errors import InputError, listing
from analysis_lib.pipeline.results import ResultsView
from analysis_lib.publishing import records_in
from analysis_lib.study.store import load


class Results(ResultsView):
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
        return self._frame("memberships.csv", cluster="Int64", cluster_name=str)

    @property
    def quality(self) -> pd.DataFrame:
        """Each solution: its `distance`, `algorithm` and `k`, then a column per index."""
        return self._frame("quality.csv")

    def _file_names(self) -> list[str]:
        return [f"tables/{path.name}" for path in self.folder.glob("tables/[!.]*.csv")]

    def _content(self, name: str) -> bytes:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} lacks {name}. Run the study again.")
        return (self.folder / name).read_bytes()

    def _work(self) -> tuple[Any, ...]:
        advice = f"Run the study again, or use the files in {self.folder / 'figures'} as they are."
        if (theirs := self.summary["versions"]["typologia"]) != version("typologia"):
            raise InputError(f"These results come from Typologia {theirs}. {advice}")
        try:
            recipe = records_in(self.folder)["report"]["job"]
            return load(self.folder.parent, recipe).arguments
        except (FileNotFoundError, KeyError):
            lost = "This is drawn from the study's work, which is gone."
            raise InputError(f"{lost} {advice}") from None
