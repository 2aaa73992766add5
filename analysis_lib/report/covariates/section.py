"""The section that sets covariates against the clusters and the cases, for any kind of data."""

from typing import Any

import numpy as np

from analysis_lib.arrays import decreasing_order, ratio
from analysis_lib.data.covariates import MOST_CODES
from analysis_lib.errors import listing
from analysis_lib.plots.covariates import links_plot, mix_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.covariates.links import (
    FEWEST_IN_A_TRAIT,
    LIKELY,
    SURE,
    Link,
    Links,
    Reading,
    find_links,
)
from analysis_lib.report.covariates.models import by_position, cluster_key, together, tree_blocks
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.channels import state_key
from analysis_lib.report.wording import counted, formatted, quoted
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings

_MOST_BARS = 30
_MOST_WARNINGS = 3
_MOST_TRAITS = 4
_STANDS_OUT = 2  # standard errors
_LEAST_GAP = 0.02  # in a large sample, even a trifle is beyond chance


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    if not (findings.attributes and findings.attributes.covariates):
        return []
    links = find_links(findings, findings.seed)
    blocks: list[Any] = [
        Text(f"“{name}” could not be tested: {reason}.", "note")
        for name, reason in links.untested.items()
    ]
    if links.tested:
        data = findings.dataset.data
        key = state_key(data, settings) if isinstance(settings, SequencesSettings) else None
        blocks = [
            *_summary(links),
            *blocks,
            *_composition(findings, links.surest_first),
            *together(links),
            *by_position(findings, links, key),
            *tree_blocks(findings, links, key),
        ]
    found = [Section("covariates", "Links to covariates", Order.COVARIATES, blocks)]
    if missed := _names(links.tested, Reading.MISSED):
        warning = Text(
            f"The clusters miss a real link with {missed}: do not use them to study it. "
            "See “Links to covariates”.",
            "warning",
        )
        found.append(Section.in_conclusion(2, [warning]))
    return found


def _names(links: list[Link], *readings: Reading) -> str:
    return quoted(link.name for link in links if link.reading in readings)


def _summary(links: Links) -> list[Any]:
    tested, shown = links.tested, links.tested[:_MOST_BARS]
    missed = [link for link in tested if link.reading is Reading.MISSED]
    figure = Figure.of(
        "covariate-links",
        links_plot(
            [link.name for link in shown],
            np.array([max(link.net, 0) for link in shown]),
            np.array([link.kept for link in shown]),
        ),
        "How much each covariate explains, and how much of that the clusters keep",
        "The bars are net of what chance alone gives to as many groups. What the clusters lose "
        "of a link lies within them, where no analysis of the clusters can see it.",
    )
    return [
        Text(_lead(tested), "lead"),
        *map(_missed_warning, missed[:_MOST_WARNINGS]),
        figure,
        _both_views(tested),
        *_cautions(links),
        Group("folded", _method(links), "How to read these tests"),
    ]


def _lead(links: list[Link]) -> str:
    sure = Reading.KEPT, Reading.WEAKENED, Reading.MISSED
    sentences = ["No covariate is clearly linked to the differences between the cases."]
    if best := next((link for link in links if link.reading in sure), None):
        sentences = [
            f"The strongest clear link is with “{best.name}”, which explains {best.net:.1%} "
            "of the differences between the cases, net of chance."
        ]
    wordings = {
        Reading.KEPT: "The clusters keep most of the link with {}.",
        Reading.WEAKENED: "They show, but understate, the link with {}.",
        Reading.MISSED: "They miss the link with {}.",
        Reading.CLUSTERS_ONLY: "Only the clusters show a clear link with {}.",
        Reading.DOUBTFUL: "The evidence is weak for {}.",
        Reading.NONE: "There is no sign of a link with {}.",
    }
    if all(link.reading is Reading.NONE for link in links):
        return sentences[0]
    for reading, wording in wordings.items():
        if names := _names(links, reading):
            subject = "The clusters" if len(sentences) == 1 else "They"
            sentences.append(wording.replace("They", subject).format(names))
    return " ".join(sentences)


def _missed_warning(link: Link) -> Text:
    return Text(
        f"The clusters miss a real link. “{link.name}” looks unrelated to them "
        f"(p = {formatted(link.table.p_value, '.2f')}), yet it explains {link.test.r2:.1%} of the "
        f"differences between the cases ({link.net:.1%} net of chance, "
        f"p = {link.test.p_value:.3f}): its groups differ within the clusters. "
        "A cross-table or a regression on the clusters would wrongly find nothing.",
        "warning",
    )


def _both_views(links: list[Link]) -> Tabulation:
    titles = {
        "covariate": "",
        "Cramér’s V": ".2f",
        "p, clusters": "p",
        "pseudo-R²": ".1%",
        "net of chance": ".1%",
        "F": ",.1f",
        "p, cases": "p",
        "Levene": ",.1f",
        "p, spread": "p",
        "kept": ".0%",
        "reading": "",
    }
    rows = []
    for link in links:
        statistics, p_values = link.test.statistics, link.test.p_values
        figures = [link.table.cramers_v, link.table.p_value, link.test.r2, link.net]
        figures += [x[name] for name in ("F", "Levene") for x in (statistics, p_values)]
        figures.append(link.kept)
        rows.append([link.name, *(x if np.isfinite(x) else None for x in figures), link.reading])
    marked = [place for place, link in enumerate(links) if link.reading is Reading.MISSED]
    caption = "Each covariate against the clusters (V), and against the cases themselves."
    return Tabulation("covariates", caption, titles, rows, marked)


def _cautions(links: Links) -> list[Text]:
    notes = []
    if links.picks.is_sample:
        notes.append(
            "The cross-tables use every case. All else in this section rests on a random sample "
            f"of {links.picks.weights.sum():,.0f} cases, and can overlook a faint link."
        )
    gaps = [f"“{x.name}” ({x.table.dropped:,})" for x in links.tested if x.table.dropped]
    if gaps:
        notes.append(f"Cases without a value are left out for {listing(gaps, quote=False)}.")
    if sparse := [f"“{link.name}”" for link in links.tested if link.table.sparse]:
        notes.append(
            f"With few cases per cell, “p, clusters” is rough for {listing(sparse, quote=False)}."
        )
    return [Text(" ".join(notes), "note")] if notes else []


def _method(links: Links) -> list[Text]:
    test = "Pearson’s chi-square"
    if links.has_design:
        test += " with Rao and Scott’s correction for the survey’s design"
    elif any(link.table.test != "Pearson" for link in links.tested):
        test += " with Rao and Scott’s correction for sampling weights"
    paragraphs = [
        "Against the clusters: Cramér’s V runs from 0, when all clusters have the same make-up, "
        f"to 1. Its test is {test}.",
        "Against the cases: the pseudo-R² is the share of all the distances between cases that "
        "lies between the covariate’s groups; a few per cent is usual. The more groups, the more "
        "they explain by chance alone, so links are ranked net of that. F tests it, and Levene "
        "tests whether some groups are more varied than others. Their p-values come from "
        f"{counted(links.permutations, 'permutation')}, so none is below "
        f"{1 / links.permutations:.3f}. Over {MOST_CODES} different numbers are cut into 5 ranges.",
        "“Kept” is how much of the net pseudo-R² is gone once the clusters are known. "
        f"A covariate is linked if “p, cases” is at most {SURE}, and missed if the clusters keep "
        f"under half of the link and “p, clusters” is above {LIKELY}. No p-value allows for the "
        "number of covariates, nor “p, cases” for strata or clustered sampling.",
    ]
    return [Text(paragraph) for paragraph in paragraphs]


def _composition(findings: Findings, links: list[Link]) -> list[Any]:
    names = [f"{link.name}: {level}" for link in links for level in link.table.levels]
    weights = [link.table.weights for link in links]
    shares = np.hstack([ratio(each, each.sum(axis=1, keepdims=True)) for each in weights])
    overall = np.hstack([each.sum(axis=0) / each.sum() for each in weights])
    residuals = np.nan_to_num(
        np.hstack([x.table.residuals * x.is_firm * (x.table.p_value <= LIKELY) for x in links])
    )

    residuals[~(shares - overall >= _LEAST_GAP)] = 0

    def traits(cluster: int) -> str:
        found = [
            f"{names[at]} ({shares[cluster, at]:.0%} against {overall[at]:.0%})"
            for at in decreasing_order(residuals[cluster])[:_MOST_TRAITS]
            if residuals[cluster, at] > _STANDS_OUT
        ]
        return "; ".join(found) or "nothing stands out"

    standing_out = Tabulation(
        "covariate-traits",
        "The groups that are more common in a cluster than among all cases, beyond chance, "
        f"and that have at least {FEWEST_IN_A_TRAIT} people in it.",
        {"cluster": "", "name": "", "more common here": ""},
        [[n + 1, name, traits(n)] for n, name in enumerate(findings.chosen.names)],
    )
    make_up = Tabulation.of_matrix(
        "covariate-composition",
        "The share of each cluster that belongs to each group.",
        "group",
        (names, [*findings.chosen.titles, "all"]),
        np.vstack([shares, overall]).T,
        ".1%",
    )
    folded = Group("folded", [make_up], "Every group’s share in every cluster")
    blocks: list[Any] = [Heading("The make-up of each cluster"), standing_out]
    if residuals.max() <= _STANDS_OUT:
        standing_out.most_shown = 0
        blocks.append(Text("No group is clearly more common in any cluster than among all cases."))
    return [*blocks, *_mix(links, findings.chosen.titles), folded]


def _mix(links: list[Link], titles: list[str]) -> list[Figure]:
    panels, people, room = {}, list[float](), _MOST_BARS
    for link in links:
        if len(link.table.levels) <= room:
            room -= len(link.table.levels)
            pairs = zip(link.table.levels, link.table.weights.T, strict=True)
            panels[link.name] = dict(pairs)
            people += link.people.tolist()
    if not panels:
        return []
    caption = (
        "Where each group goes, as weighted shares, beside its number of cases. Bars that look "
        "alike mean no link with the clusters; "
        "those of very small groups differ by chance."
    )
    if len(panels) < len(links):
        caption += f" {len(panels)} of the {len(links)} covariates are shown, clearest first."
    plot = mix_plot(panels, people, cluster_key(titles))
    return [Figure.of("covariate-mix", plot, "The clusters of each group of cases", caption)]
