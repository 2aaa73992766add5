"""The sections that describe the clusters of a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Indices
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.column_profiles import NumberProfile
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.describe.profiles import Profiles, names_from_columns, table_profiles
from analysis_lib.describe.traits import LONGEST, TableTraits, Traits
from analysis_lib.errors import listing
from analysis_lib.report.blocks import Order, Section, Text
from analysis_lib.report.covariates.design import p_by_design
from analysis_lib.report.explorer import bars_per_cluster, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.cards import (
    profile_figure,
    trait_bars,
    trait_cards,
    trait_portraits,
)
from analysis_lib.report.tables.columns import columns_sections, difference_tables
from analysis_lib.report.tables.formation import (
    centre_blocks,
    find_centres,
    likeness,
    tree_sections,
)
from analysis_lib.sampling.weighted import by_weight
from analysis_lib.settings.tables import TableSettings

_SAMPLE = 20_000


def sections(findings: Findings, settings: TableSettings) -> list[Section]:
    dataset, chosen = findings.dataset, findings.chosen
    table, supplementary = dataset.described, dataset.supplementary
    active = [name for name in table.columns if name not in supplementary]
    profiles = table_profiles(table, chosen.labels, [*active, *supplementary])
    for name in {*supplementary} & {*table.categorical}:
        p = p_by_design(findings, table.answers_to(name)[0], profiles[name].p_value)
        profiles[name] = replace(profiles[name], p_value=p)
    traits = TableTraits(table, profiles, supplementary).of(chosen.labels, chosen.k)
    centres = find_centres(findings)
    lead = (
        "Each cluster is shown by what sets it apart most: its mean or its share, against that of "
        f"all cases. Bars measure the gap in standard deviations, up to {LONGEST}."
    )
    differences = [
        Text(_what_separates(profiles, supplementary) + likeness(centres)),
        profile_figure(traits),
        *difference_tables(table, profiles, supplementary),
        *centre_blocks(findings, centres, list(dataset.data.numeric)),
    ]
    cards = trait_cards(findings, traits, centres, lead)
    return [
        *trait_portraits(findings, traits),
        Section.in_conclusion(1, _made_by_gaps(traits, supplementary)),
        *columns_sections(dataset, profiles, findings.space.points is not None),
        *tree_sections(findings, _is_standardised(findings, settings)),
        Section("clusters", "The clusters in detail", Order.CLUSTERS + 1, cards),
        Section("differences", "How they differ", Order.DESCRIPTION, differences),
        _explorer(findings, active),
    ]


def _made_by_gaps(traits: Traits, supplementary: list[str]) -> list[Text]:
    """Warn of a cluster whose rows have little in common but a question that they skipped."""
    strongest = ((n, at, traits.each[at]) for n, at in enumerate(traits.gaps.argmax(axis=1)))
    return [
        Text(
            f"Cluster {n + 1} gathers cases with no answer to {in_prose(trait.column)}, rather "
            "than like ones. Make that column supplementary, or set missing: {rows: drop}.",
            "warning",
        )
        for n, at, trait in strongest
        if trait.is_silence and traits.means[n, at] > 0.8 and trait.column not in supplementary
    ]


def _sample(findings: Findings) -> tuple[Indices, Table]:
    """Take a large table's rows by weight, with a member of every cluster of every solution."""
    table = findings.dataset.described
    if len(table) <= _SAMPLE:
        return np.arange(len(table)), table
    cases = table.cases
    order = np.argsort(cases.of_row, kind="stable")  # so that the order of the file plays no part
    drawn = order[by_weight(table.weights[order], _SAMPLE)]
    medoids = np.concatenate([solution.medoids for solution in findings.solutions])
    rows, times = np.unique(np.r_[drawn, np.unique(medoids)], return_counts=True)
    return rows, table.take(rows, times)


def _is_standardised(findings: Findings, settings: TableSettings) -> bool:
    """Whether the distance is Euclidean between z-scores, or on their principal components."""
    space = findings.space
    if space.analysis is not None:
        return space.analysis.method == "pca" and bool(
            settings.factorial and settings.factorial.standardise
        )
    if space.points is None:
        return False
    places, weights = space.points.coordinates[: len(space.cases.weights)], space.cases.weights
    gaps = places - np.average(places, axis=0, weights=weights)
    return bool(np.isin(np.average(gaps**2, axis=0, weights=weights).round(6), [0, 1]).all())


def _strengths(profiles: Profiles) -> dict[str, float]:
    """Rank the columns by the share of their variation between the clusters: eta² or V²."""
    shares = [x.eta2 if isinstance(x, NumberProfile) else x.cramers_v**2 for x in profiles.values()]
    pairs = zip(profiles, np.nan_to_num(shares).tolist(), strict=True)
    return dict(sorted(pairs, key=lambda pair: -pair[1]))


def _what_separates(profiles: Profiles, supplementary: list[str]) -> str:
    strengths = _strengths(profiles)
    active = [name for name in strengths if name not in supplementary]
    text = f"The clusters differ most in {listing(map(in_prose, active[:3]), quote=False)}."
    if idle := [name for name in active[3:] if strengths[name] < 0.05]:
        text += f" They hardly differ in {listing(map(in_prose, idle), 5, quote=False)}."
    if linked := [
        name for name in strengths if name in supplementary and profiles[name].p_value < 0.05
    ]:
        text += (
            " Among the columns that took no part in building them, they also differ in "
            f"{listing(map(in_prose, linked), 5, quote=False)} (p\u00a0<\u00a00.05)."
        )
    elif supplementary:
        text += " No supplementary column differs between them by more than chance would allow."
    return text


def _explorer(findings: Findings, active: list[str]) -> Section:
    count, (rows, sample) = bars_per_cluster(findings), _sample(findings)
    columns = TableTraits(sample, active)

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        labels, clusters = solution.labels[rows], range(solution.k)
        traits = columns.of(labels, solution.k)
        telling = {traits.each[at].column for n in clusters for at in traits.strongest(n, 4)}
        names = names_from_columns(sample, labels, set(sample.columns) - telling)
        return [{"name": names[n], "bars": trait_bars(traits, n, count).bars} for n in clusters]

    section = explorer_section(findings, sketch, {})
    if len(sample) < len(findings.dataset.described):
        section.blocks.append(Text(f"These bars come from a sample of {_SAMPLE:,} cases.", "note"))
    return section
