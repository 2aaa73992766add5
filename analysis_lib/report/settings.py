"""What was run, on which data, with which versions."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from analysis_lib.data.text import file_name
from analysis_lib.errors import listing
from analysis_lib.report.blocks import Group, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings, Provenance
from analysis_lib.report.wording import span
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sweep import Sweep

_LIBRARIES = ("typologia", "snakemake", "numpy", "numba", "pandas", "matplotlib")


def versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}


def settings_section(
    findings: Findings, settings: DatasetSettings, sweep: Sweep, provenance: Provenance
) -> Section:
    """State every setting, defaults included."""
    ks = span(sweep.ks)
    if sweep.ks != settings.ks():
        ks += f" (capped at the number of distinct cases; asked for: {span(settings.ks())})"
    rows, costs = [["data file", provenance.file]], []
    if provenance.sha256:
        rows.append(["data digest (SHA-256)", provenance.sha256])
    for name, each in sweep.distances.items():
        options = sweep.fitted[name] | each.options
        rows.append([f"distance “{name}”", _described(each.method, options)])
        costs += _cost_table(findings, name, sweep.fitted[name])
    algorithms = (_described(each.method, each.options) for each in sweep.algorithms.values())
    rows.append(["algorithms", "; ".join(algorithms)])
    rows += [["numbers of clusters", ks], ["seed", str(sweep.seed)]]
    rows.append(["validation", _validation(findings)])
    rows.append(["versions", ", ".join(f"{name} {number}" for name, number in versions().items())])
    blocks = [
        Tabulation("settings", "", {"setting": "", "value": ""}, rows, most_shown=len(rows)),
        *[Group("folded", costs, "The costs")] * bool(costs),
        Text(
            "Beside this report are memberships.csv (each row’s cluster), quality.csv (every "
            "index of every solution) and summary.json; the tables are in tables.xlsx, after the "
            "clusters’ profile, and in tables/ as CSV; each figure is in figures/ as SVG, and as "
            "PDF or PNG if the top of the config asks: figures: [svg, pdf, png].",
            "note",
        ),
    ]
    return Section("settings", "Settings and provenance", Order.SETTINGS, blocks)


def _validation(findings: Findings) -> str:
    done = []
    if evidence := findings.evidence:
        models = ", ".join(f"{len(draws):,} from {name}" for name, draws in evidence.nulls.items())
        done.append(f"draws of {evidence.size:,} cases: {models}")
    if stability := findings.stability:
        done.append(f"{len(stability.jaccards):,} resamples of at most {stability.size:,} cases")
    return "; ".join(done) or "none"


def _described(method: str, options: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, list) and value.count(value[0]) == len(value):
            value = value[0]
        if isinstance(value, dict):
            return f"({', '.join(listed(value))})"
        if isinstance(value, list):
            is_matrix = isinstance(value[0], list)
            return "as a matrix" if is_matrix else listing(map(spelt, value), 12, quote=False)
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value:.6g}" if isinstance(value, float) else str(value)

    def listed(mapping: dict[str, Any]) -> list[str]:
        given = {k: x for k, x in mapping.items() if k != "estimates" and x not in (None, [], {})}
        return [f"{key} {spelt(value)}" for key, value in list(given.items())[:30]]

    return ", ".join([method, *listed(options)])


def _cost_table(findings: Findings, distance: str, fitted: dict[str, Any]) -> list[Tabulation]:
    states = getattr(findings.dataset.data, "alphabet", ())
    if np.shape(fitted.get("substitution", 0)) != (len(states), len(states)):
        return []
    costs, titles = np.array(fitted["substitution"]), [*states]
    if np.shape(fitted.get("indel", 0)) == (len(states),):
        costs, titles = np.column_stack([costs, fitted["indel"]]), [*titles, "indel"]
    is_shown = distance == findings.chosen.distance and len(states) <= 30
    name, caption = f"costs-{file_name(distance)}", f"The costs of “{distance}”."
    return [
        Tabulation.of_matrix(name, caption, "state", (states, titles), costs, ".4g", 30 * is_shown)
    ]
