"""The section on cases between types, for a fuzzy solution."""

from functools import partial
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.clustering.fuzzy import FuzzyModel
from analysis_lib.criteria.memberships import is_borderline, own_shares, second_clusters
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.shared_cases import by_membership
from analysis_lib.describe.summaries import mean_times
from analysis_lib.describe.thinning import thinned
from analysis_lib.describe.traits import TableTraits
from analysis_lib.plots.memberships import membership_plot
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import MOST_PANELS, Panel, index_plot, state_distribution_plot
from analysis_lib.plots.tables import traits_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.channels import for_each_channel, state_key
from analysis_lib.report.wording import formatted
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings
from analysis_lib.settings.tables import TableSettings

_MOST_CASES = 20_000
_LEAST_DRAWN = 0.4  # the membership from which a sequence is shown in a cluster


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    chosen, data = findings.chosen, findings.dataset.data
    if not isinstance(chosen.model, FuzzyModel):
        name = next(x.algorithm for x in findings.solutions if isinstance(x.model, FuzzyModel))
        hint = f"For each case’s share in every cluster, set choose: {{algorithm: {name}}}."
        return [Section.in_conclusion(3, [Text(hint, "hint")])]
    assert chosen.probabilities is not None
    picks = thinned(data.cases, chosen.labels, _MOST_CASES, findings.seed)
    memberships = chosen.probabilities[picks.rows]
    figure = Figure.of(
        "memberships",
        membership_plot(memberships, picks.labels, picks.weights, chosen.titles),
        "Each case’s share in each cluster",
        "Each case is a thin bar, as wide as its weight, parted by its memberships. Where a "
        "cluster’s own colour falls away to the right, its cases are shared with others.",
    )
    blocks = [*_summary(findings, chosen.model, chosen.probabilities), figure]
    if isinstance(settings, SequencesSettings):
        key = state_key(data, settings)
        draw = partial(_sequences, findings, memberships)
        blocks += for_each_channel(picks.sequences_of(data), key, draw)
    elif isinstance(settings, TableSettings):
        blocks += _profiles(
            data.take(picks.rows, picks.weights).renamed(findings.dataset.titles),
            memberships,
            chosen.titles,
        )
    if picks.is_sample:
        note = f"These figures and descriptions rest on a sample of {len(picks.rows):,} cases."
        blocks.append(Text(note, "note"))
    return [Section("between", "Cases between types", Order.DESCRIPTION + 2, blocks)]


def _summary(findings: Findings, model: FuzzyModel, memberships: Floats) -> list[Any]:
    chosen, k, weights = findings.chosen, findings.chosen.k, findings.dataset.cases.row_weights
    labels, weights = chosen.labels.astype(np.intp), weights / weights.sum()
    own, left = own_shares(memberships, labels), 1 - memberships.sum(axis=1)
    is_noise = left > own
    cells = labels * k + second_clusters(memberships, labels)
    between = np.bincount(cells, weights * (is_borderline(memberships, labels) & ~is_noise), k * k)
    between = between.reshape(k, k)
    gist = (
        f"Each case has a share in every cluster, and {formatted(between.sum(), 'share')} of them "
        "lie between two: their largest share is under twice the next."
    )
    said = []
    if between.any() and k > 2:
        pairs = np.triu(between + between.T).round(12)
        first, second = (chosen.names[n] for n in divmod(int(pairs.argmax()), k))
        said.append(
            f"The busiest border is that of “{first}” and “{second}”, with "
            f"{formatted(pairs.max(), 'share')} of the cases."
        )
    if model.noise and not weights @ is_noise:
        said.append(
            f"No case is further than the noise cluster, {model.noise:.3g}, from every centre."
        )
    elif model.noise:
        said.append(
            f"The noise cluster takes most of the {formatted(weights @ is_noise, 'share')} of "
            f"cases that are over {model.noise:.3g} from every centre. The rest of this report "
            "counts them in the nearest cluster."
        )
    how = f"The fuzziness is {model.fuzziness:g}"
    if model.fuzziness < model.asked_fuzziness:
        how += f", since at {model.asked_fuzziness:g} some clusters merged"
    how += (
        ". A higher one would share cases out more evenly, so memberships are degrees, and not "
        f"probabilities. Dunn’s coefficient is {model.dunn:.2f}, on a scale from "
        f"{1 / (k + bool(model.noise)):.2f} (all shares even) to 1 (none shared). In "
        "memberships.csv, the shares are the columns probability_1, probability_2 and so on."
    )
    columns = {
        "cluster": range(1, k + 1),
        "name": chosen.names,
        "share of cases": chosen.shares,
        "share of membership": weights @ memberships,
        "mean membership": ratio(np.bincount(labels, weights * own, k), chosen.shares),
        "between two": ratio(between.sum(axis=1), chosen.shares),
        "mostly with cluster": [
            int(x.round(12).argmax()) + 1 if x.any() else None for x in between
        ],
    }
    styles = dict(zip(columns, ["d", "", ".1%", ".1%", ".0%", ".0%", "d"], strict=True))
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    caption = (
        "Each cluster’s weighted size, how fully its own cases belong to it, how many of them lie "
        "between it and another, and which other that mostly is."
    )
    return [
        Text(gist),
        *map(Text, said),
        Text(how),
        Tabulation("fuzzy-clusters", caption, styles, rows),
    ]


def _sequences(
    findings: Findings, memberships: Floats, sequences: Sequences, key: StateKey
) -> list[Any]:
    shared, labels = by_membership(sequences, memberships)
    sizes = sequences.cases.row_weights @ memberships / sequences.cases.row_weights.sum()
    panels = [
        Panel(n, title, f"{sizes[n]:.1%} of all membership")
        for n, title in enumerate(findings.chosen.titles[:MOST_PANELS])
    ]
    part = f" The {MOST_PANELS} largest clusters are shown." * (len(sizes) > MOST_PANELS)
    distributions = Figure.of(
        "fuzzy-distributions",
        state_distribution_plot(state_weights(shared, labels), panels, key),
        "The state distribution of each cluster, weighted by membership",
        f"Every case counts in every cluster, as far as it belongs to it.{part}",
    )
    least = np.minimum(_LEAST_DRAWN, memberships.max(axis=0))
    drawn, _ = by_membership(sequences, memberships * (memberships >= least))
    members = Figure.of(
        "fuzzy-sequences",
        index_plot(drawn, labels, memberships.T.ravel(), panels, key, "membership"),
        "The sequences of each cluster, by membership",
        f"The sequences that belong to a cluster by {_LEAST_DRAWN:.0%} or more, the most typical "
        "at the top. Each is as tall as its weight times its membership.",
    )
    times = np.asarray(mean_times(shared, labels, with_missing=True).means) * key.time.step
    names = findings.chosen.titles[: len(times)], key.labels
    caption = f"The mean time in each state, in {key.time.unit}s, weighted by membership."
    table = Tabulation.of_matrix("fuzzy-mean-times", caption, "cluster", names, times, ".1f")
    folded = Group("folded", [table], "Mean times")
    return [Heading("The clusters, weighted by membership"), distributions, members, folded]


def _profiles(table: Table, memberships: Floats, titles: list[str]) -> list[Any]:
    k = memberships.shape[1]
    shared, labels = by_membership(table, memberships)
    traits = TableTraits(shared, table.columns).of(labels, k)
    figure = Figure.of(
        "fuzzy-profiles",
        traits_plot(traits),
        "The profiles of the clusters, weighted by membership",
        "Means and shares in which every case counts in every cluster, as far as it belongs to it. "
        "The more cases are shared, the milder these are than the profiles of the main clusters.",
    )
    names = [each.name for each in traits.each], titles[:k]
    filed = Tabulation.of_matrix("fuzzy-profiles", "", "trait", names, traits.means.T, most_shown=0)
    return [Heading("The clusters, weighted by membership"), figure, filed]
