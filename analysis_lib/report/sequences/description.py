"""The section that describes sequences in detail, overall and by cluster."""

from functools import partial
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, decreasing_order, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import as_rates, state_weights
from analysis_lib.describe.indicators import sequence_indicators
from analysis_lib.describe.spells import counted_states
from analysis_lib.describe.summaries import completeness, entropy, transition_rates
from analysis_lib.describe.time_axis import TimeAxis, short_number
from analysis_lib.errors import listing
from analysis_lib.plots.colours import INK, group_colours
from analysis_lib.plots.sequences import StateKey, time_curves_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.nearness import map_blocks, picked_cases
from analysis_lib.report.sequences.channels import for_each_channel, state_key
from analysis_lib.report.sequences.typical import ALL, MOST_DRAWN, cluster_titles, typical_blocks
from analysis_lib.report.validation.verdict import clusters_are
from analysis_lib.settings.sequences import SequencesSettings

_MOST_STATES_ACROSS = 12
_MOST_CHANGES = 3
_AVERAGED = ("transitions", "entropy", "complexity", "turbulence")


def sections(findings: Findings, settings: SequencesSettings) -> list[Section]:
    sequences = findings.dataset.data
    key = state_key(sequences, settings)
    weights = _with_total(state_weights(sequences, findings.chosen.labels))
    picks, distances = picked_cases(findings, findings.seed)
    chart = map_blocks(distances, picks.labels, picks.is_sample)
    blocks = [
        *_indicators(findings),
        *for_each_channel(sequences, key, partial(_states, findings)),
        *typical_blocks(findings, weights, picks, distances, key),
    ]
    return [
        Section.in_conclusion(1, _artefacts(findings, key.time)),
        Section("clusters", "The clusters in detail", Order.CLUSTERS + 1, chart),
        Section("description", "The sequences in detail", Order.DESCRIPTION, blocks),
    ]


def _states(findings: Findings, sequences: Sequences, key: StateKey) -> list[Any]:
    weights = _with_total(state_weights(sequences, findings.chosen.labels))
    return [
        *_times(cluster_titles(findings), weights, key),
        *_entropy(findings, weights[:, :, : counted_states(sequences, with_missing=False)], key),
        *_transitions(findings, sequences, key),
    ]


def _with_total(by_cluster: Floats) -> Floats:
    return np.concatenate([by_cluster, by_cluster.sum(axis=0, keepdims=True)])


def _artefacts(findings: Findings, time: TimeAxis) -> list[Text]:
    """Warn of the clusters that say more about how cases were observed than what they did."""
    found, shares = (
        completeness(findings.dataset.data, findings.chosen.labels),
        findings.chosen.shares,
    )
    lengths, warnings = np.nan_to_num(found.mean_lengths), []
    missing = np.nansum(found.missing_shares * lengths * shares) / (lengths @ shares)
    if len(clusters := np.flatnonzero(found.made_by_missing)):
        own = listing([f"{share:.0%}" for share in found.missing_shares[clusters]], quote=False)
        warnings.append(
            f"{clusters_are(clusters)} mostly made by missing data: {own} of the time is missing, "
            f"against {missing:.0%} overall. That shows how the cases were observed rather than "
            "what they did. Try lower costs for the missing state, or leave out the emptiest "
            "sequences."
        )
    if len(clusters := np.flatnonzero(found.made_by_length)):
        own = listing([f"{length:.1f}" for length in lengths[clusters] * time.step], quote=False)
        warnings.append(
            f"{clusters_are(clusters)} mostly made by length: the sequences last {own} "
            f"{time.unit}s on average, against {lengths @ shares * time.step:.1f} overall. Unless "
            "length is what you study, cut all the sequences to a common period, or try a distance "
            "that is normalised by length."
        )
    return [Text(warning, "warning") for warning in warnings]


def _indicators(findings: Findings) -> list[Any]:
    sequences, chosen, attributes = findings.dataset.data, findings.chosen, findings.attributes
    assert attributes is not None
    values, weights = sequence_indicators(sequences), sequences.cases.row_weights
    sums = [np.bincount(chosen.labels, weights * np.nan_to_num(values[x])) for x in _AVERAGED]
    sizes = _with_total(np.bincount(chosen.labels, weights).astype(np.float64))
    means = ratio(_with_total(np.transpose(sums)), sizes[:, None])
    changes = means[:-1, 0].round(9)
    calm, eventful = np.nanargmin(changes), np.nanargmax(changes)
    lead = f"A sequence changes state {means[-1, 0]:.1f} times on average"
    if changes[eventful] - changes[calm] >= 0.1:
        lead += (
            f", from {changes[calm]:.1f} in “{chosen.names[calm]}”, the calmest, to "
            f"{changes[eventful]:.1f} in “{chosen.names[eventful]}”, the most eventful"
        )
    table = Tabulation.of_matrix(
        "mean-indicators",
        "How varied and eventful the sequences are, on average.",
        "group",
        (cluster_titles(findings), _AVERAGED),
        means,
        ".2f",
    )
    table.marked = [chosen.k]
    note = Text(
        "Entropy runs from 0, for a sequence spent in one state, to 1, for equal time in all. "
        "Complexity (0 to 1) and turbulence (from 1) also grow with the changes of state. "
        + "Missing cells are skipped. " * sequences.has_missing
        + "The values of every case are in tables/indicators.csv.",
        "note",
    )
    columns: dict[str, Any] = {"cluster": chosen.labels + 1}
    columns |= {name: values[name] for name in ("length", "missing", *_AVERAGED)}
    columns["transitions"] = np.nan_to_num(values["transitions"]).astype(np.int32)
    by_row = Tabulation.of_arrays(
        "indicators", attributes.id_name, attributes.ids, findings.dataset.used, columns
    )
    return [Text(lead + ".", "lead"), table, note, by_row]


def _times(names: list[str], weights: Floats, key: StateKey) -> list[Any]:
    sizes = weights[:, 0].sum(axis=1, keepdims=True)  # every sequence has a first position
    means = key.time.step * ratio(weights.sum(axis=1), sizes)
    whole = short_number(len(key.time) * key.time.step)
    caption = f"The mean number of {key.time.unit}s spent in each state, out of {whole}."
    if len(key.labels) > max(_MOST_STATES_ACROSS, len(names)):
        table = Tabulation.of_matrix(
            "mean-times", caption, "state", (key.labels, names), means.T, ".1f"
        )
    else:
        table = Tabulation.of_matrix(
            "mean-times", caption, "group", (names, key.labels), means, ".1f"
        )
        table.marked = [len(names) - 1]
    return [Heading("Time in each state"), table]


def _entropy(findings: Findings, weights: Floats, key: StateKey) -> list[Any]:
    values = entropy(ratio(weights, weights.sum(axis=2, keepdims=True)))
    names, peak = cluster_titles(findings), int(np.nanargmax(values[-1].round(9)))
    colours = group_colours(min(findings.chosen.k, MOST_DRAWN))
    curves = {names[n]: (values[n], colour) for n, colour in enumerate(colours)}
    figure = Figure.of(
        "entropy",
        time_curves_plot(curves | {ALL: (values[-1], INK)}, key, "Entropy"),
        f"The entropy of the states at each {key.time.noun}, by cluster",
        "Entropy is 0 when all the cases are in one state, and 1 when they are spread evenly over "
        "all states. Where a cluster’s curve is low, its members have most in common.",
    )
    text = Text(f"Overall, the cases are in the most varied states {key.time.at(peak)}.")
    labels = key.positions, names
    table = Tabulation.of_matrix("entropy", "", "position", labels, values.T, most_shown=0)
    return [Heading("Diversity over time"), text, figure, table]


def _transitions(findings: Findings, sequences: Sequences, key: StateKey) -> list[Any]:
    chosen = findings.chosen
    if len(key.positions) < 2:
        return []
    weights = _with_total(transition_rates(sequences, chosen.labels, with_missing=True).weights)
    rates, names = as_rates(weights), cluster_titles(findings)

    def commonest(moves: Floats) -> str:
        origins, ends = np.nonzero(moves * (1 - np.eye(len(moves))))
        if not len(origins):
            return "none"
        shares = moves[origins, ends] / moves[origins, ends].sum()
        return "; ".join(
            f"{key.labels[origins[at]]} → {key.labels[ends[at]]} ({shares[at]:.0%})"
            for at in decreasing_order(shares)[:_MOST_CHANGES]
        )

    changes = Tabulation(
        "commonest-changes",
        "The commonest changes of state, as shares of all the changes in the group.",
        {"group": "", "changes": ""},
        [[name, commonest(moves)] for name, moves in zip(names, weights, strict=True)],
    )
    every_rate = Tabulation(
        "transition-rates",
        "",
        {"group": "", "from": "", "to": "", "weight": "f", "rate": "f"},
        [
            [names[n], key.labels[a], key.labels[b], weights[n, a, b], rates[n, a, b]]
            for n, a, b in np.argwhere(weights).tolist()
        ],
        most_shown=0,
    )
    folded: list[Any] = [
        Text(
            "A rate is the share of the cases in one state that are in another, or the same, "
            f"{key.time.duration(1)} later. All those above 0 are in tables/transition-rates.csv."
        )
    ]
    if len(key.labels) <= _MOST_STATES_ACROSS:
        for n in [chosen.k, *range(min(chosen.k, MOST_DRAWN))]:
            name = f"transition-rates-{n + 1 if n < chosen.k else 'all'}"
            known = np.where(weights[n].any(axis=1, keepdims=True), rates[n], np.nan)
            labels = key.labels, [f"to {code}" for code in key.codes]
            folded.append(Tabulation.of_matrix(name, f"{names[n]}.", "from", labels, known, ".1%"))
    rate_tables = Group("folded", folded, "Transition rates")
    return [Heading("Changes of state"), changes, rate_tables, every_rate]
