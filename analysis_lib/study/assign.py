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
from analysis_lib.reuse.stored import StoredTypology


@dataclass(frozen=True)
class Typology:
    """A typology that a study stored, ready to label new cases without the study's data."""

    stored: StoredTypology

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Open and check a `typology.json`."""
        return cls(StoredTypology.load(Path(path)))

    def __repr__(self) -> str:
        return f"<Typology of {self.stored.kind}: {'; '.join(self.names)}>"

    @property
    def names(self) -> list[str]:
        return [cluster.name for cluster in self.stored.clusters]

    def assign(self, new: Any) -> pd.DataFrame:
        """Give each new case to the nearest cluster. No row's result depends on the other rows.

        Parameters
        ----------
        new : path or DataFrame
            Laid out as the study's data were. Ids, weights and covariates may be left out.

        Returns
        -------
        DataFrame
            The id; `cluster`, from 1 as in the report; `cluster_name`; `distance` to the cluster's
            medoid or centre; `atypical`; a `note` on missing or unseen values; and the closeness
            to each cluster.
        """
        if isinstance(new, str | Path):
            return self._assign_file(self.stored.reading | {"path": str(new)})
        with tempfile.TemporaryDirectory() as folder:  # so that one reader serves both
            pd.DataFrame(new).to_csv(path := Path(folder) / "the frame", index=False)
            return self._assign_file(self.stored.reading | {"path": str(path), "decimal": "."})

    def _assign_file(self, reading: dict[str, Any]) -> pd.DataFrame:
        kind = import_module(f"analysis_lib.study.kinds.{self.stored.kind}.reuse")
        try:
            sheet, sample, flags = kind.read_new(reading, self.stored.prototypes)
            measured = self.stored.prototypes.measure(sample.data)
            found = self.stored.assign(measured.distances)
        except (KeyError, IndexError, TypeError, ValueError) as error:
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
