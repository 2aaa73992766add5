"""The chosen solution as a typology: stored, and applied to new cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis_lib.clustering.conditions import RuleSet
from analysis_lib.clustering.fuzzy import FuzzyModel
from analysis_lib.criteria.solutions import Solution
from analysis_lib.kinds.registry import KINDS, stored_reading
from analysis_lib.pipeline.assignment import assign_cases
from analysis_lib.pipeline.typing_tool import short_typology
from analysis_lib.printing import Printable
from analysis_lib.reading.codebook import stored_codebook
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
        channels: Mapping[str, Any] | None = None,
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
        channels : mapping, optional
            For each channel that had a file of its own in the study, a path or a DataFrame.

        Returns
        -------
        DataFrame
            The id; `cluster`, from 1 as in the report; `cluster_name`; `distance` to the cluster's
            medoid or centre; `atypical`; a `note` on missing or unseen values; and the closeness
            to each cluster. It has the index of a frame that has one row for each case.
        """
        reading = join, join_id, encoding, weight_column, channels or {}
        return assign_cases(self.stored, new, *reading).table
