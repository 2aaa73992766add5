"""The whole pipeline in one call, on a frame in memory."""

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis_lib.errors import InputError
from analysis_lib.pipeline.check import Checked, check_study
from analysis_lib.pipeline.results import ResultsView
from analysis_lib.pipeline.steps import analyse, at_once, draw, store, write
from analysis_lib.pipeline.typology import Typology
from analysis_lib.publishing import Files, publish, refuse_foreign_files, withdraw
from analysis_lib.reading.sources import Sources
from analysis_lib.report.blocks import Section
from analysis_lib.report.exports import memberships, quality_table, summary
from analysis_lib.report.findings import Findings
from analysis_lib.reuse.stored import StoredResult, StoredTypology
from analysis_lib.settings.problems import Problems, located

_STUDY_KEYS = ("seed", "figures")


def run(frame: pd.DataFrame | Path | str, **keys: Any) -> "Analysis":
    """Do all that `typologia run` does for one dataset, and give the same results.

    Parameters
    ----------
    frame : DataFrame or path
        Laid out as the file of a study would be. A named index counts as a column.
    **keys
        The keys of a dataset in the config, such as `kind`, `columns` and `k`; also `seed` and
        `figures`. `weights` may be a Series, and `join` or a channel's `path` a second frame.
    """
    sources = Sources()
    if "path" in keys:
        raise InputError("Give the path in place of the frame, as the first argument.", "path")
    keys["path"] = sources.named(frame, "the frame")
    if not isinstance(keys.get("weights"), str | None):
        keys["weights"] = sources.add_weights(keys["path"], keys["weights"])
    if isinstance(join := keys.get("join"), pd.DataFrame):
        keys["join"] = sources.named(join, "the second frame")
    if isinstance(channels := keys.get("channels"), dict):
        keys["channels"] = {
            name: own | {"path": sources.named(own["path"], f"the frame of {name}")}
            if isinstance(own, dict) and isinstance(own.get("path"), pd.DataFrame)
            else own
            for name, own in channels.items()
        }
    content = {key: keys.pop(key) for key in _STUDY_KEYS if key in keys}
    content["datasets"] = {"data": keys}
    problems = Problems("al.run", root=("datasets", "data"))
    study, datasets = check_study(located(content), sources, problems)
    checked = datasets["data"]
    index = sources.index_of(keys["path"], checked.attributes.n_listed, keys)
    return Analysis(checked, analyse(at_once, checked), index, sorted(set(study.figures)))


class Analysis(ResultsView):
    """What `al.run` found. The report is drawn only when a part of it is asked for."""

    def __init__(
        self, checked: Checked, findings: Findings, index: pd.Index | None, formats: list[str]
    ) -> None:
        self._checked, self._findings = checked, findings
        self._index, self._formats = index, formats

    @property
    def summary(self) -> dict[str, Any]:
        """`chosen`, `verdict`, `clusters`, `quality` and more, as in summary.json."""
        return summary(self._findings, self._checked.provenance)

    @property
    def memberships(self) -> pd.DataFrame:
        """Each row's id, `cluster` (from 1), `cluster_name` and `silhouette`, on the frame's index.

        Where a case has several rows, there is one row for each case, in the order of the frame.
        """
        found = pd.DataFrame(memberships(self._findings)).astype({"cluster": "Int64"})
        return found if self._index is None else found.set_axis(self._index)

    @property
    def quality(self) -> pd.DataFrame:
        """Each solution: its `distance`, `algorithm` and `k`, then a column per index."""
        table = quality_table(self._findings)
        return pd.DataFrame(table.rows, columns=list(table.columns))

    def assign(self, new: Any, **options: Any) -> pd.DataFrame:
        """Give each new case to the nearest cluster, with the options of `Typology.assign`."""
        typology = Typology(StoredTypology.model_validate_json(self._stored.typology))
        return typology.assign(new, **options)

    @property
    def typing_tool(self) -> Typology | None:
        """The short typology of typing-tool.json, whose `assign` needs only a few questions."""
        text = self._stored.typing_tool
        return Typology(StoredTypology.model_validate_json(text)) if text else None

    def save(self, folder: Path | str) -> None:
        """Write the report and every other file of a study's folder of results."""
        folder = Path(folder).expanduser()
        refuse_foreign_files(folder, names := list(self._files))
        if aside := withdraw(folder, names, folder / "set-aside"):
            print(f"The results that were in {folder} have been moved to {aside}.")
        publish(folder, "python", self._files)

    @cached_property
    def _stored(self) -> StoredResult:
        return store(at_once, self._checked, self._findings)

    @cached_property
    def _drawn(self) -> list[list[Section]]:
        return draw(at_once, self._checked, self._findings, self._formats)

    @cached_property
    def _files(self) -> Files:
        made = write(at_once, self._checked, self._findings, self._stored, self._drawn)
        return {name: file for files in made.values() for name, file in files.items()}

    def _file_names(self) -> list[str]:
        return list(self._files)

    def _content(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self._files[name](path := Path(folder, "result"))
            return path.read_bytes()

    def _work(self) -> tuple[Any, ...]:
        checked = self._checked
        given = checked.settings, checked.sweep, checked.provenance
        return self._findings, *given, self._stored, self._drawn
