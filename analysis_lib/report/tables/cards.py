"""What tables of cases and of counts show alike of their clusters: cards and profiles."""

from dataclasses import dataclass
from typing import Any

from analysis_lib.describe.traits import Traits
from analysis_lib.plots.tables import MOST_CLUSTERS_ACROSS, MOST_TRAITS, traits_plot
from analysis_lib.report.blocks import Figure, Group
from analysis_lib.report.data import cluster_cards
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.formation import CentreDistances, members_text

_MOST_OPEN_CARDS = 12


@dataclass
class Bars:
    """A cluster's traits: each has a name, a length from -1 to 1, and its value against all."""

    bars: list[tuple[str, float, str, str]]


def trait_bars(traits: Traits, cluster: int, count: int) -> Bars:
    """Draw a cluster's strongest traits, on a scale that all the clusters share."""
    return Bars(
        [
            (
                traits.each[at].name,
                round(float(traits.lengths[cluster, at]), 3),
                traits.written(at, traits.means[cluster, at]),
                traits.written(at, traits.overall[at]),
            )
            for at in traits.strongest(cluster, count)
        ]
    )


def trait_cards(findings: Findings, traits: Traits, centres: CentreDistances) -> list[Any]:
    """Show each cluster's traits and members. Of many clusters, the smaller are folded away."""
    k = findings.chosen.k
    count = 8 if k <= 6 else 6
    contents = [
        [trait_bars(traits, n, count), members_text(findings, centres, n)] for n in range(k)
    ]
    cards = cluster_cards(findings, contents)
    if k <= _MOST_OPEN_CARDS:
        return cards
    shown = _MOST_OPEN_CARDS // 2
    return [*cards[:shown], Group("folded", cards[shown:], f"Clusters {shown + 1} to {k}")]


def profile_figure(traits: Traits, note: str = "") -> Figure:
    caption = "Means and shares by cluster: red above that of all cases, and blue below."
    if len(traits.most_varied(MOST_TRAITS + 1)) > MOST_TRAITS:
        caption += f" These are the {MOST_TRAITS} that differ most."
    if len(traits.means) > MOST_CLUSTERS_ACROSS:
        caption += f" Only the {MOST_CLUSTERS_ACROSS} largest clusters are shown."
    return Figure.of(
        "profiles", traits_plot(traits), "The profiles of the clusters", caption + note
    )
