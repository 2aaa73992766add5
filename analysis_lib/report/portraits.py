"""What opens the report: each cluster in a few plain words, with one picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.describe.traits import Traits
from analysis_lib.errors import listing
from analysis_lib.report.blocks import (
    SINGLE_CASES,
    Group,
    Heading,
    Order,
    Section,
    Tabulation,
    Text,
    revealing,
)
from analysis_lib.report.findings import Findings
from analysis_lib.report.sizes import sizes_figure

MOST_PERIODS = 120
_MOST_ON_A_CARD, _MOST_LISTED = 12, 300
_CLEAR = 0.25  # standard deviations, for a gap to be put into words


@dataclass
class Portraits:
    """The blocks on each cluster's card, and those that all the cards share."""

    cards: list[list[Any]]
    below: list[Any]


def portrait_sections(
    findings: Findings, cards: list[list[Any]], below: list[Any]
) -> list[Section]:
    """Open the report with a kind's portraits, and add the clusters' sizes and members."""
    chosen, cases = findings.chosen, findings.dataset.cases
    sizes = sizes_figure(
        chosen.titles, chosen.shares, cases.count(chosen.labels), cases.is_weighted
    )
    lists = _members(findings)
    for card, members in zip(cards, lists, strict=False):
        card.append(Text(f"Members: {listing(members, _MOST_ON_A_CARD, quote=False)}.", "note"))
    blocks: list[Any] = [Heading("Their sizes"), sizes]
    if any(len(members) > _MOST_ON_A_CARD for members in lists):
        rows = [[n, listing(x, _MOST_LISTED, quote=False)] for n, x in enumerate(lists, 1)]
        caption = "The members of each cluster, from the one that fits it best."
        table = Tabulation("members", caption, {"cluster": "d", "members": ""}, rows, [], chosen.k)
        blocks.append(Group("folded", revealing(SINGLE_CASES, [table]), "Their members"))
    return [
        Section.in_conclusion(0, [Portraits(cards, below)]),
        Section("clusters", "The clusters in detail", Order.CLUSTERS + 4, blocks),
    ]


def _members(findings: Findings) -> list[list[str]]:
    """List each cluster's ids, if they may be shown."""
    if not (ids := findings.row_names):
        return []
    chosen = findings.chosen
    order = np.argsort(-chosen.silhouettes.round(9), kind="stable")
    return [[ids[row] for row in order[chosen.labels[order] == n]] for n in range(chosen.k)]


@dataclass
class Bands:
    """A small state distribution, which the page draws at any width."""

    outlines: list[tuple[str, str]]
    """From the back to the front: a colour, and the outline of the states up to that one."""
    periods: int
    ends: tuple[str, str]


def period_starts(positions: int, most: int) -> Indices:
    """Cut the positions into periods of like length, as many as a small picture can show."""
    return np.unique(np.linspace(0, positions, most, endpoint=False).astype(np.intp))


def bands(weights: Floats, colours: list[str], ends: tuple[str, str]) -> Bands:
    """Draw (positions, states) weights."""
    starts = period_starts(len(weights), MOST_PERIODS)
    weights = np.add.reduceat(weights, starts)
    tops = np.rint(100 * ratio(weights.cumsum(axis=1), weights.sum(axis=1, keepdims=True), 0))
    outlines = [
        (
            colours[state],
            "M0 100" + "".join(f"V{100 - top:.0f}h1" for top in tops[:, state]) + "V100",
        )
        for state in np.flatnonzero(weights.any(axis=0))[::-1]
    ]
    return Bands(outlines, len(starts), ends)


def traits_in_words(traits: Traits, cluster: int, count: int) -> str:
    """Say what sets a cluster of a table apart."""
    gaps = traits.gaps[cluster]
    clear = [at for at in traits.strongest(cluster, count) if abs(gaps[at]) >= _CLEAR]
    clear.sort(key=lambda at: -round(abs(gaps[at]), 9))
    clauses = []
    for words, is_share, is_above in (
        ("score higher on", False, True),
        ("score lower on", False, False),
        ("more often have", True, True),
        ("less often have", True, False),
    ):
        own = [x for x in clear if (traits.each[x].is_share, gaps[x] > 0) == (is_share, is_above)]
        if own:
            clauses.append(
                f"{words} {listing([in_prose(traits.each[x].name) for x in own], quote=False)}"
            )
    if not clauses:
        return "They are near the average throughout."
    return f"Compared with all, they {'; they '.join(clauses)}."
