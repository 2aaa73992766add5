"""The chosen solution as a typology: stored, and applied to new cases."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis_lib.clustering.conditions import RuleSet
from analysis_lib.clustering.fuzzy import FuzzyModel
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import KINDS, stored_reading
from analysis_lib.pipeline.typing_tool import for_answers, short_typology
from analysis_lib.printing import Printable
from analysis_lib.reading.attributes import identified
from analysis_lib.reading.codebook import stored_codebook
from analysis_lib.reading.sources import Sources
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.reuse.stored import (
    Cluster,
    Grading,
    StoredResult,
    StoredTypology,
    placed,
    reach_of,
)
from analysis_lib.settings.dataset import DatasetSettings


def store_typology(
    findings: Findings, settings: DatasetSettings, provenance: Provenance
) -> StoredResult:
    """Gather all that is needed to assign new cases, and try it on the study's own."""
    dataset, chosen, kind = findings.dataset, findings.chosen, KINDS[settings.kind]
    weights, distance = (
        dataset.cases.row_weights,
        findings.dissimilarities[chosen.distance].distance,
    )
    prototypes, distances = kind.prototypes(dataset, findings.space, chosen, distance)
    precedence = list(range(chosen.k))
    if chosen.centres is None:
        precedence = np.argsort(dataset.cases.of_row[chosen.medoids], kind="stable").tolist()
    rules = chosen.model if isinstance(chosen.model, RuleSet) else None
    labels, nearest = placed(distances, precedence, rules, dataset.data)
    recovered = float(weights[labels == chosen.labels].sum() / weights.sum())
    reaches = [reach_of(nearest[labels == n], weights[labels == n]) for n in range(chosen.k)]
    reading = stored_reading(dataset, settings)
    typology = StoredTypology(
        title=provenance.title,
        kind=provenance.kind,
        provenance={
            "typologia": version("typologia"),
            "data_sha256": provenance.sha256,
            "solution": dict(zip(("distance", "algorithm", "k"), chosen.key, strict=True)),
            "recovered_share": round(recovered, 9),
        },
        reading=reading,
        codebook=stored_codebook(dataset.codebook, reading),
        prototypes=prototypes,
        clusters=[
            Cluster(name=name, share=share, reach=reach)
            for name, share, reach in zip(chosen.names, chosen.shares, reaches, strict=True)
        ],
        precedence=precedence,
        farthest=np.nanmax(distances[weights > 0]),
        rules=rules,
        grading=_grading(chosen),
    )
    closeness, short = typology.assign(distances, dataset.data).closeness, None
    if tool := findings.typing_tool:
        short = _text(short_typology(typology, findings, settings, tool))
    prototype = {"centres": "centre", "mixture": "class"}.get(prototypes.type, "medoid")
    return StoredResult(
        _text(typology), closeness, recovered, "definition" if rules else prototype, short
    )


def _grading(solution: Solution) -> Grading | None:
    """Keep what gives fuzzy memberships, if the prototypes are the centres that gave them."""
    model, is_exact = solution.model, solution.is_around_medoids or solution.centres is not None
    if not (isinstance(model, FuzzyModel) and is_exact):
        return None
    return Grading(fuzziness=model.fuzziness, squared=model.squared, noise=model.noise)


def _text(typology: StoredTypology) -> str:
    return typology.model_dump_json(indent=1) + "\n"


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

    def assign(
        self,
        new: Any,
        join: Any = None,
        join_id: str | None = None,
        encoding: str | None = None,
        weight_column: str | None = None,
    ) -> pd.DataFrame:
        """Give each new case to the nearest cluster. No row's result depends on the other rows.

        Parameters
        ----------
        new : path or DataFrame
            Laid out as the study's data were. Ids, weights and covariates may be left out.
        join : path or DataFrame, optional
            For sequences: a second table with one row per case, which holds their `origin`.
        join_id : str, optional
            Its column of ids, if that is not named as in `new`.
        encoding : str, optional
            That of the file's text, if it is not that of the study's file.
        weight_column : str, optional
            A column of the new cases, to copy as `weight` for those that are assigned.

        Returns
        -------
        DataFrame
            The id; `cluster`, from 1 as in the report; `cluster_name`; `distance` to the cluster's
            medoid or centre; `atypical`; a `note` on missing or unseen values; and the closeness
            to each cluster. It has the index of a frame that has one row for each case.
        """
        if join is not None and self.stored.kind != "sequences":
            raise InputError("Only sequences take a second file. Put all the columns in one.")
        sources, stored = Sources(codebook=self.stored.codebook), self.stored
        if encoding:
            stored = stored.model_copy(update={"reading": stored.reading | {"encoding": encoding}})
        path = sources.named(new, "the frame")
        stored = for_answers(stored, sources, path)
        if join is not None and stored.kind == "sequences":
            second = {"path": sources.named(join, "the second frame"), "id": join_id}
            stored = stored.model_copy(update={"reading": stored.reading | {"join": second}})
        result = self._assigned(sources, path, stored, weight_column)
        index = sources.index_of(path, len(result), stored.reading)
        return result if index is None else result.set_axis(index)

    def _assigned(
        self, sources: Sources, path: str, stored: StoredTypology, weight_column: str | None
    ) -> pd.DataFrame:
        reading = stored.reading
        try:
            sheet, dataset, flags = KINDS[stored.kind].read_new(sources, path, stored)
            measured = self.stored.prototypes.measure(dataset.data)
            found = self.stored.assign(measured.distances, dataset.data)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            if getattr(error, "key", "") == "origin" and not reading["join"]:
                raise InputError(f"{error} For origins in a second file, use --join.") from None
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"The typology cannot be applied ({error!r}). If its file was edited, restore it."
            ) from error
        notes = np.full(dataset.n_input, "", object)
        concerned = {note: dataset.used[rows] for note, rows in (flags | measured.notes).items()}
        for note, rows in (dataset.left_out | concerned).items():
            notes[rows] = np.where(notes[rows] == "", note, notes[rows] + f"; {note}")
        placed = found.labels >= 0
        columns = {
            "cluster": pd.array(found.labels + 1, "Int64"),
            "cluster_name": np.array(self.names, object)[found.labels],
            "distance": found.distances,
            "atypical": pd.array(found.is_atypical, "boolean"),
            **{f"closeness_{n + 1}": each for n, each in enumerate(found.closeness.T)},
        }
        grading = stored.grading
        shares = grading.memberships(measured.distances) if grading else measured.probabilities
        if shares is not None:
            by_cluster = enumerate(shares.T, 1)
            columns |= {f"probability_{n}": each.round(9) for n, each in by_cluster}
        result = pd.DataFrame(columns, dataset.used)[placed].reindex(range(dataset.n_input))
        result.insert(4, "note", notes)
        if weight_column:
            weights = sheet.numbers(weight_column, "weights").iloc[rows := dataset.used[placed]]
            result.loc[rows, "weight"] = checked_weights(weights, len(weights))
        id_column = (reading["id"] and find_label(reading["id"], sheet.header)) or sheet.id_column
        known = identified(sheet, id_column)
        if known.gaps:
            result = result.set_axis(known.places).reindex(range(known.n_listed))
            for reason, rows in known.gaps.items():
                result.loc[rows, "note"] = reason
        ids = result.index + 1 if id_column is None else known.ids.tolist()
        result.insert(0, "id" if known.id_name in result else known.id_name, ids)
        return result
