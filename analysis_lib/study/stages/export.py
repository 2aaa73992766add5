"""The results that other programs read."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.criteria.choice import local_peaks, structure
from analysis_lib.data.dataset import Attributes
from analysis_lib.data.files.csv_output import write_columns, write_csv
from analysis_lib.report.findings import Findings
from analysis_lib.report.settings import versions
from analysis_lib.report.validation.verdict import headline, verdict_sentences
from analysis_lib.study.jobs import Settings

_KEY = ("distance", "algorithm", "k")


def export(findings: Findings, settings: Settings, outputs: Any) -> None:
    """Write the memberships, all the partitions, their quality, and the summary."""
    attributes, solutions = findings.attributes, findings.solutions
    assert attributes is not None
    _write_memberships(findings, attributes, outputs.memberships)
    write_columns(
        outputs.partitions,
        [attributes.id_name, *(f"{d}/{a}/{k}" for d, a, k in (each.key for each in solutions))],
        [attributes.ids, *(findings.dataset.by_input_row(each.labels + 1) for each in solutions)],
    )
    indices = list(dict.fromkeys(name for each in solutions for name in each.indices))
    estimated = [name for name in indices if any(name in each.errors for each in solutions)]
    write_csv(
        outputs.quality,
        [*_KEY, *indices, "smallest_share", *(f"{name}_se" for name in estimated)],
        [
            [*x.key, *map(x.indices.get, indices), x.shares.min(), *map(x.errors.get, estimated)]
            for x in solutions
        ],
    )
    text = json.dumps(_summary(findings, attributes, settings), indent=2, ensure_ascii=False)
    outputs.summary.write_text(text + "\n", encoding="utf-8")


def _write_memberships(findings: Findings, attributes: Attributes, path: Path) -> None:
    sample, chosen = findings.dataset, findings.chosen
    notes = np.full(sample.n_input, "", object)
    notes[sample.used[sample.cases.row_weights == 0]] = "zero weight: assigned after the fit"
    for reason, rows in sample.left_out.items():
        notes[rows] = reason
    columns = {
        "cluster": sample.by_input_row(chosen.labels + 1),
        "cluster_name": sample.by_input_row(np.array(chosen.names, object)[chosen.labels]),
        "silhouette": sample.by_input_row(chosen.silhouettes),
    }
    if findings.verdict:
        columns["consistency"] = sample.by_input_row(findings.consistency)
    columns["note"] = notes
    id_name = "id" if attributes.id_name in columns else attributes.id_name
    write_columns(path, [id_name, *columns], [attributes.ids, *columns.values()])


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _validation(findings: Findings) -> dict[str, Any] | None:
    if (verdict := findings.verdict) is None:
        return None
    key, evidence, stability = findings.chosen.key, findings.evidence, findings.stability
    nulls = {
        name: found[key].silhouette._asdict() | {"p_value": found[key].p_value}
        for name, found in (evidence.comparisons.items() if evidence else ())
        if key in found
    }
    return {
        "reading": verdict_sentences(findings),
        "p_value": verdict.p_value,
        "nulls": nulls,
        "draws": evidence and evidence.draws,
        "sample": evidence and evidence.size,
        "jaccard": verdict.jaccard,
        "cluster_jaccards": stability and stability.mean_jaccards.tolist(),
        "weak_clusters": [cluster + 1 for cluster in verdict.weak],
        "halves_rand": stability and float(stability.halves.mean()),
    }


def _summary(findings: Findings, attributes: Attributes, settings: Settings) -> dict[str, Any]:
    sample, chosen = findings.dataset, findings.chosen
    widths, sizes = chosen.cluster_silhouettes(sample.cases.row_weights), np.bincount(chosen.labels)
    return {
        **{key: settings[key] for key in ("dataset", "title", "kind")},
        "cases": sample.n_input,
        "distinct": len(sample.cases),
        "zero_weight": int((sample.cases.row_weights == 0).sum()),
        "left_out": {reason: len(rows) for reason, rows in sample.left_out.items()},
        "chosen": dict(zip(_KEY, chosen.key, strict=True)),
        "verdict": findings.verdict and findings.verdict.name,
        "validation": _validation(findings),
        "headline": headline(findings),
        "structure": structure(chosen.indices["ASWw"]),
        "quality": {name: _number(value) for name, value in chosen.indices.items()},
        "clusters": [
            {
                "cluster": n + 1,
                "name": chosen.names[n],
                "share": float(chosen.shares[n]),
                "rows": int(sizes[n]),
                "silhouette": _number(widths[n]),
                "medoid_row": int(row) + 1,
                "medoid_id": str(attributes.ids[row]),
            }
            for n, row in enumerate(sample.used[chosen.medoids])
        ],
        "shortlist": [
            dict(zip(_KEY, each.key, strict=True)) for each in local_peaks(findings.solutions)[:10]
        ],
        "data": {"file": settings["file"], "sha256": settings["data"]},
        "versions": versions(),
    }
