"""The results that other programs read."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.criteria.choice import cluster_sizes, local_peaks, structure
from analysis_lib.criteria.memberships import graded_membership, second_clusters
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.files.csv_output import write_columns, write_csv
from analysis_lib.publishing import Files
from analysis_lib.report.blocks import ArrayRows, Tabulation
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.report.settings import versions
from analysis_lib.report.validation.verdict import families_of, headline, verdict_sentences
from analysis_lib.report.validation.warnings import warnings_of
from analysis_lib.reuse.stored import StoredResult

PARTS_FILE = ".figures.json"
"""Beside a report: the part that draws each figure."""
_KEY = ("distance", "algorithm", "k")


def export_files(findings: Findings, stored: StoredResult, provenance: Provenance) -> Files:
    """Return the memberships, all the partitions, their quality, the summary and the typology."""
    spread = findings.dataset.by_input_row
    partitions = {"/".join(map(str, x.key)): spread(x.labels + 1) for x in findings.solutions}
    closeness = {f"closeness_{n}": spread(x) for n, x in enumerate(stored.closeness.T, 1)}
    text = json.dumps(summary(findings, provenance), indent=2, ensure_ascii=False)
    return {
        "memberships.csv": _columns_file(memberships(findings)),
        "quality.csv": table_file(quality_table(findings)),
        "summary.json": content_file(text + "\n"),
        "typology.json": content_file(stored.typology),
        **({"typing-tool.json": content_file(stored.typing_tool)} if stored.typing_tool else {}),
        "tables/partitions.csv": _columns_file(_with_ids(findings, partitions)),
        "tables/closeness.csv": _columns_file(_with_ids(findings, closeness)),
    }


def content_file(content: str | bytes) -> Callable[[Path], object]:
    return lambda path: path.write_bytes(content.encode() if isinstance(content, str) else content)


def table_file(table: Tabulation) -> Callable[[Path], object]:
    rows: Any = table.rows
    if isinstance(rows, ArrayRows):
        return lambda path: write_columns(path, table.columns, rows.by_column())
    return lambda path: write_csv(path, table.columns, rows)


def _columns_file(columns: dict[str, Any]) -> Callable[[Path], object]:
    return lambda path: write_columns(path, columns, columns.values())


def _with_ids(findings: Findings, columns: dict[str, Any]) -> dict[str, Any]:
    attributes = findings.attributes
    assert attributes is not None
    return attributes.listed(columns)


def memberships(findings: Findings) -> dict[str, Any]:
    """Return the columns that say, of every input row, where it belongs."""
    dataset, chosen = findings.dataset, findings.chosen
    graded = graded_membership(findings.space, chosen)
    columns = {
        "cluster": chosen.labels + 1,
        "cluster_name": np.array(chosen.names, object)[chosen.labels],
        "silhouette": chosen.silhouettes,
        "second_cluster": second_clusters(graded, chosen.labels) + 1,
    }
    if findings.verdict:
        columns["consistency"] = findings.consistency
    if dataset.imputed is not None:
        columns["share_observed"] = dataset.imputed.observed
    if chosen.probabilities is not None:
        columns |= {f"probability_{n}": x for n, x in enumerate(chosen.probabilities.T, 1)}
        if getattr(chosen.model, "noise", None):
            columns["probability_noise"] = (1 - chosen.probabilities.sum(axis=1)).clip(0).round(12)
    notes = np.full(dataset.n_input, "", object)
    notes[dataset.used[dataset.cases.row_weights == 0]] = "zero weight: assigned after the fit"
    for reason, rows in dataset.left_out.items():
        notes[rows] = reason
    spread = {name: dataset.by_input_row(values) for name, values in columns.items()}
    return _with_ids(findings, spread | {"note": notes})


def quality_table(findings: Findings) -> Tabulation:
    solutions, cases = findings.solutions, findings.dataset.cases
    indices = list(dict.fromkeys(name for each in solutions for name in each.indices))
    estimated = [name for name in indices if any(name in each.errors for each in solutions)]
    titles = [*_KEY, *indices, "smallest_share", "smallest", "jaccard", "families"]
    titles += [f"{name}_se" for name in estimated]

    def judged(solution: Solution) -> list[Any]:
        found, sizes = findings.appraised.get(solution.key), cluster_sizes(solution, cases)
        families = found and found.valleys.n_families
        return [solution.shares.min(), sizes.min(), findings.jaccard(solution), families]

    rows = [
        [*x.key, *map(x.indices.get, indices), *judged(x), *map(x.errors.get, estimated)]
        for x in solutions
    ]
    return Tabulation("quality", "", dict.fromkeys(titles, ""), rows)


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


def summary(findings: Findings, provenance: Provenance) -> dict[str, Any]:
    ids = findings.row_names
    dataset, chosen, attributes = findings.dataset, findings.chosen, findings.attributes
    assert attributes is not None
    widths, sizes = (
        chosen.cluster_silhouettes(dataset.cases.row_weights),
        np.bincount(chosen.labels),
    )
    return {
        "dataset": provenance.name,
        "title": provenance.title,
        "kind": provenance.kind,
        "cases": attributes.n_listed,
        "distinct": len(dataset.cases),
        "zero_weight": int((dataset.cases.row_weights == 0).sum()),
        "left_out": {
            reason: len(rows) for reason, rows in (dataset.left_out | attributes.gaps).items()
        },
        "chosen": dict(zip(_KEY, chosen.key, strict=True)),
        "verdict": findings.verdict and findings.verdict.name,
        "families": findings.verdict and families_of(findings),
        "warnings": warnings_of(findings),
        "beside": findings.beside and dict(zip(_KEY, findings.beside.key, strict=True)),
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
                "medoid_row": int(findings.row_numbers[row]),
                **({"medoid_id": ids[row]} if ids else {}),
            }
            for n, row in enumerate(chosen.medoids)
        ],
        "shortlist": [
            dict(zip(_KEY, each.key, strict=True))
            for each in local_peaks(findings.solutions, dataset.cases)[:10]
        ],
        "data": {"file": provenance.file, "sha256": provenance.sha256},
        "versions": versions(),
    }
