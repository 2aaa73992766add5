"""The chosen solution as `typology.json`, and the closeness of each case to each cluster."""

from importlib.metadata import version
from pathlib import Path

import numpy as np

from analysis_lib.data.files.csv_output import write_columns
from analysis_lib.report.blocks import Section
from analysis_lib.report.findings import Findings
from analysis_lib.report.reuse import reuse_section
from analysis_lib.reuse.stored import Cluster, StoredTypology, nearest_of, reach_of
from analysis_lib.study.jobs import Settings, module_of


def write_typology(findings: Findings, settings: Settings, file: Path, closeness: Path) -> Section:
    """Write both files, and return the report's section on how well the stored rule does."""
    sample, chosen, attributes = findings.dataset, findings.chosen, findings.attributes
    assert attributes is not None
    weights, kind = sample.cases.row_weights, module_of(settings)
    prototypes, distances = kind.prototypes(findings, settings["distances"][chosen.distance])
    precedence = list(range(chosen.k))
    if chosen.centres is None:
        precedence = np.argsort(sample.cases.of_row[chosen.medoids], kind="stable").tolist()
    labels, nearest = nearest_of(distances, precedence)
    recovered = float(weights[labels == chosen.labels].sum() / weights.sum())
    typology = StoredTypology(
        title=settings["title"],
        kind=settings["kind"],
        provenance={
            "typologia": version("typologia"),
            "data_sha256": settings["data"],
            "solution": dict(zip(("distance", "algorithm", "k"), chosen.key, strict=True)),
            "recovered_share": round(recovered, 9),
        },
        reading=kind.stored_reading(sample, settings["reading"]),
        prototypes=prototypes,
        clusters=[
            Cluster(
                name=name, share=share, reach=reach_of(nearest[labels == n], weights[labels == n])
            )
            for n, (name, share) in enumerate(zip(chosen.names, chosen.shares, strict=True))
        ],
        precedence=precedence,
        farthest=np.nanmax(distances[weights > 0]),
    )
    file.write_text(typology.model_dump_json(indent=1) + "\n", encoding="utf-8")
    columns = map(sample.by_input_row, typology.assign(distances).closeness.T)
    header = [attributes.id_name, *(f"closeness_{n + 1}" for n in range(chosen.k))]
    write_columns(closeness, header, [attributes.ids, *columns])
    return reuse_section(recovered, "centre" if prototypes.type == "centres" else "medoid")
