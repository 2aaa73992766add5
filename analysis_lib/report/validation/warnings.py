"""All that qualifies a result. The report, the summary, the index and the terminal each say it."""

import numpy as np

from analysis_lib.criteria.choice import structure, tiny_clusters
from analysis_lib.describe.observation import unobserved_warnings
from analysis_lib.errors import listing
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.verdict import clusters_are, unstable_clusters
from analysis_lib.validation.verdict import STABLE

_LOOSE = 0.25


def warnings_of(findings: Findings) -> list[str]:
    unobserved = unobserved_warnings(findings.dataset, findings.chosen.labels)
    return [
        *unobserved,
        *_instability(findings),
        *_small_or_loose(findings),
        *_range_of_k(findings),
    ]


def _instability(findings: Findings) -> list[str]:
    if findings.verdict is None or findings.stability is None:
        return []
    found, orders = [], findings.stability.orders
    if fragile := unstable_clusters(findings):
        found.append(f"{clusters_are(fragile)} unstable, and should not be interpreted.")
    if shifting := [cluster for cluster in findings.verdict.weak if cluster not in fragile]:
        found.append(f"{clusters_are(shifting)} only fairly stable, with uncertain borders.")
    if len(orders) and orders.mean() < STABLE:
        found.append(
            "The clusters depend on how ties are broken: another program could find others, which "
            f"agree with these by an adjusted Rand index of only {orders.mean():.2f}."
        )
    return found


def _small_or_loose(findings: Findings) -> list[str]:
    chosen, cases, found = findings.chosen, findings.dataset.cases, []
    if len(tiny := tiny_clusters(chosen, cases)):
        sizes = listing([f"{size:,}" for size in cases.count(chosen.labels)[tiny]], quote=False)
        shares = listing([f"{share:.1%}" for share in chosen.shares[tiny]], quote=False)
        found.append(f"{clusters_are(tiny)} tiny ({shares} of the cases; n = {sizes}).")
    loose = np.flatnonzero(chosen.cluster_silhouettes(cases.row_weights) <= _LOOSE)
    if len(loose) and structure(chosen.indices["ASWw"]) != "no":
        found.append(
            f"{clusters_are(loose)} loose, with a silhouette of {_LOOSE} or less: "
            "many members are nearly as close to another cluster."
        )
    return found


def _range_of_k(findings: Findings) -> list[str]:
    ks = {solution.k for solution in findings.solutions}
    if findings.has_few_cases(findings.chosen):
        return ["With so few distinct cases per cluster, the silhouette flatters the result."]
    if findings.choice.candidates > 1 and len(ks) > 2 and findings.chosen.k == max(ks):
        return ["No larger number of clusters was tried, and one might do better."]
    return []
