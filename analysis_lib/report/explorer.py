"""The section in which readers look at any other solution, with nothing to rerun."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
from analysis_lib.criteria.solutions import Solution
from analysis_lib.report.blocks import Explorer, Legend, Order, Section, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import INDEX_TITLES, formatted, index_style

BUDGET = 3_000_000
"""The bytes that the sketches of all the clusters of a sweep may add to the page."""

Sketch = Callable[[Solution], list[dict[str, Any]]]


def bars_per_cluster(findings: Findings) -> int:
    """Return how many bars, of about 100 bytes, each cluster of the sweep can afford."""
    return int(np.clip(BUDGET // (100 * sum(each.k for each in findings.solutions)), 1, 5))


def _standing(solution: Solution, chosen: Solution, overlap: Floats) -> str:
    if solution is chosen:
        return "This is the chosen solution."
    own, kept = (formatted(each.indices.get("ASWw"), ".2f") for each in (solution, chosen))
    return (
        f"It agrees with the chosen solution at {adjusted_rand(overlap):.2f} (adjusted Rand "
        f"index, where 1 is the same clusters). Its silhouette is {own}, against {kept}."
    )


def explorer_section(
    findings: Findings, sketch: Sketch, shared: dict[str, Any], legends: Sequence[Legend] = ()
) -> Section:
    """Describe every solution. `sketch` gives each cluster's `name` and what to draw of it."""
    chosen, weights = findings.chosen, findings.dataset.cases.row_weights
    solutions = []
    for solution in findings.solutions:
        solution = chosen if solution.key == chosen.key else solution
        widths = solution.cluster_silhouettes(weights)
        overlap = overlaps(solution.labels, chosen.labels, weights, solution.k)
        clusters = sketch(solution)
        for n, cluster in enumerate(clusters):
            cluster["name"] = solution.names[n] if solution.names else cluster["name"]
            cluster["facts"] = (
                f"{solution.shares[n]:.1%} · silhouette {formatted(widths[n], '.2f')}"
            )
            if solution is not chosen and (size := overlap[n].sum()):
                source = overlap[n].argmax()
                cluster["facts"] += (
                    f" · {overlap[n, source] / size:.0%} from “{chosen.names[source]}”"
                )
        indices = {
            name: "≈ " * (name in solution.errors) + formatted(x, index_style(name))
            for name, x in solution.indices.items()
            if name != "DeLaVega"  # a count in the billions, which Lerman's criterion scales
        }
        solutions.append(
            {
                "key": solution.key,
                "is_chosen": solution is chosen,
                "standing": _standing(solution, chosen, overlap),
                "indices": list(indices.items()),
                "clusters": clusters,
            }
        )
    text = Text(
        "Pick any solution of the sweep to see its clusters, and from which of the chosen clusters "
        "each draws most of its cases. All the partitions are in tables/partitions.csv."
    )
    explorer = Explorer(
        {"chosen": chosen.key, "solutions": solutions, "titles": INDEX_TITLES, **shared}
    )
    blocks = [text, *legends, explorer]
    return Section("explore", "Other solutions", Order.EXPLORER, blocks)
