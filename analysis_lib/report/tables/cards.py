"""What tables of cases and of counts show alike of their clusters: cards and profiles."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from analysis_lib.describe.traits import Traits
from analysis_lib.plots.cards import CARDS_ON_A_SLIDE, cards_plot
from analysis_lib.plots.colours import group_colours
from analysis_lib.plots.tables import MOST_CLUSTERS_ACROSS, MOST_TRAITS, traits_plot
from analysis_lib.report.blocks import Figure, Group, Section, Text
from analysis_lib.report.data import cluster_cards
from analysis_lib.report.findings import Findings
from analysis_lib.report.portraits import portrait_sections, traits_in_words
from analysis_lib.report.tables.formation import CentreDistances, members_text
from analysis_lib.report.wording import in_pages

_MOST_OPEN_CARDS = 12
_TRAITS_IN_A_PORTRAIT, _TRAITS_ON_A_SLIDE = 4, 5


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


def _star_note(traits: Traits, clusters: Iterable[int], count: int) -> str:
    return traits.star_note(at for n in clusters for at in traits.strongest(n, count))


def trait_portraits(findings: Findings, traits: Traits) -> list[Section]:
    count = _TRAITS_IN_A_PORTRAIT
    cards = [
        [Text(traits_in_words(traits, n, count)), trait_bars(traits, n, count)]
        for n in range(findings.chosen.k)
    ]
    key = "Bars set a cluster’s mean or share against that of all the cases."
    key += _star_note(traits, range(findings.chosen.k), count)
    return portrait_sections(findings, cards, [Text(key, "note")])


def _slides(cards: list[Group], traits: Traits) -> Group:
    figures, count = [], _TRAITS_ON_A_SLIDE
    colours = group_colours(len(cards))
    for suffix, shown in in_pages(range(min(len(cards), _MOST_OPEN_CARDS)), CARDS_ON_A_SLIDE):
        some = [
            (
                f"{n + 1}. {cards[n].title}",
                cards[n].subtitle,
                colours[n],
                trait_bars(traits, n, count).bars,
            )
            for n in shown
        ]
        name = f"cluster-cards{suffix}"
        caption = f"Each value against that of all.{_star_note(traits, shown, count)}"
        figures.append(Figure.of(name, cards_plot(some), "A card for each cluster", caption))
    return Group("folded", figures, "These cards, for a slide")


def trait_cards(
    findings: Findings, traits: Traits, centres: CentreDistances, lead: str
) -> list[Any]:
    """Show each cluster's traits and members. Of many clusters, the smaller are folded away."""
    k = findings.chosen.k
    count = 8 if k <= 6 else 6
    contents = [
        [trait_bars(traits, n, count), members_text(findings, centres, n)] for n in range(k)
    ]
    cards = cluster_cards(findings, contents)
    text = Text(lead + _star_note(traits, range(k), count))
    if k <= _MOST_OPEN_CARDS:
        return [text, *cards, _slides(cards, traits)]
    shown = _MOST_OPEN_CARDS // 2
    return [
        text,
        *cards[:shown],
        Group("folded", cards[shown:], f"Clusters {shown + 1} to {k}"),
        _slides(cards, traits),
    ]


def profile_figure(traits: Traits) -> Figure:
    caption = "Means and shares by cluster: red above that of all cases, and blue below."
    if len(traits.most_varied(MOST_TRAITS + 1)) > MOST_TRAITS:
        caption += f" These are the {MOST_TRAITS} that differ most."
    if len(traits.means) > MOST_CLUSTERS_ACROSS:
        caption += f" Only the {MOST_CLUSTERS_ACROSS} largest clusters are shown."
    caption += traits.star_note(traits.most_varied(MOST_TRAITS))
    return Figure.of("profiles", traits_plot(traits), "The profiles of the clusters", caption)
