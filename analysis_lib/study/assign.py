"""A stored typology, applied to a file or a frame of new cases."""

import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError
from analysis_lib.printing import Printable
from analysis_lib.reuse.stored import StoredTypology


@dataclass(frozen=True, repr=False)
class Typology(Printable):
    """A typology that a study stored, ready to label new cases without the study's data."""

    stored: StoredTypology

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Open and check a `typology.json`, given its path or that of its folder."""
        return cls(StoredTypology.load(Path(path)))

    def _overview(self) -> tuple[str, Any]:
        stored = self.stored
        rows = {n: [x.name, f"{x.share:.1%}"] for n, x in enumerate(stored.clusters, 1)}
        frame = pd.DataFrame.from_dict(rows, "index", columns=["name", "share"])
        return f"{stored.title}: a typology of {len(rows)} clusters (kind: {stored.kind})", frame

    @property
    def names(self) -> list[str]:
        """The name of each cluster, from the largest."""
        return [cluster.name for cluster in self.stored.clusters]

    def assign(self, new: Any, join: Any = None, join_id: str | None = None) -> pd.DataFrame:
        """Give each new case to the nearest cluster. No row's result depends on the other rows.

        Parameters
        ----------
        new : path or DataFrame
            Laid out as the study's data were. Ids, weights and covariates may be left out.
        join : path or DataFrame, optional
            For sequences: a second table with one row per case, which holds their `origin`.
        join_id : str, optional
            Its column of ids, if that is not named as in `new`.

        Returns
        -------
        DataFrame
            The id; `cluster`, from 1 as in the report; `cluster_name`; `distance` to the cluster's
            medoid or centre; `atypical`; a `note` on missing or unseen values; and the closeness
            to each cluster.
        """
        if join is not None and self.stored.kind != "sequences":
            raise InputError("Only sequences take a second file. Put all the columns in one.")
        with tempfile.TemporaryDirectory() as folder:
            reading = self.stored.reading | {"path": _as_file(new, Path(folder, "the frame"))}
            if not isinstance(new, str | Path):
                reading["decimal"] = "."
            if join is not None:
                path = _as_file(join, Path(folder, "the second frame"))
                reading["join"] = {"path": path, "id": join_id}
            return self._assign_file(reading)

    def _assign_file(self, reading: dict[str, Any]) -> pd.DataFrame:
        kind = import_module(f"analysis_lib.study.kinds.{self.stored.kind}.reuse")
        try:
            sheet, sample, flags = kind.read_new(reading, self.stored.prototypes)
            measured = self.stored.prototypes.measure(sample.data)
            found = self.stored.assign(measured.distances)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            if getattr(error, "key", "") == "origin" and not reading["join"]:
                raise InputError(f"{error} For origins in a second file, use --join.") from None
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"The typology cannot be applied ({error!r}). If its file was edited, restore it."
            ) from error
        notes = np.full(sample.n_input, "", object)
        concerned = {note: sample.used[rows] for note, rows in (flags | measured.notes).items()}
        for note, rows in (sample.left_out | concerned).items():
            notes[rows] = np.where(notes[rows] == "", note, notes[rows] + f"; {note}")
        placed = found.labels >= 0
        columns = {
            "cluster": pd.array(found.labels + 1, "Int64"),
            "cluster_name": np.array(self.names, object)[found.labels],
            "distance": found.distances,
            "atypical": pd.array(found.is_atypical, "boolean"),
            **{f"closeness_{n + 1}": each for n, each in enumerate(found.closeness.T)},
        }
        result = pd.DataFrame(columns, sample.used)[placed].reindex(range(sample.n_input))
        result.insert(4, "note", notes)
        id_column = find_label(reading["id"], sheet.cells) if reading["id"] else sheet.id_column
        ids = result.index + 1 if id_column is None else sheet.ids(id_column)
        result.insert(0, id_column if id_column and id_column not in result else "id", ids)
        return result


def _as_file(table: Any, spare: Path) -> str:
    """Write a frame to a spare path, so that one reader serves frames and files."""
    if isinstance(table, str | Path):
        return str(table)
    pd.DataFrame(table).to_csv(spare, index=False)
    return str(spare)
