"""The section on dropouts and gaps: what was filled in, in which clusters and when."""

from typing import Any

import numpy as np

from analysis_lib.association.crosstab import independence_test
from analysis_lib.describe.observation import filled_by_position, observation, unobserved_warnings
from analysis_lib.plots.observation import filled_plot
from analysis_lib.plots.sequences import StateKey
from analysis_lib.report.blocks import Figure, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings

_SIGNIFICANT, _WEAK = 0.01, 0.1


def unobserved_sections(findings: Findings, key: StateKey) -> list[Section]:
    dataset, chosen = findings.dataset, findings.chosen
    if (imputed := dataset.imputed) is None:
        return []
    seen = observation(dataset, chosen.labels)
    weighted = " Shares are weighted." * dataset.cases.is_weighted
    gist = (
        f"{seen.dropped_out[-1]:.0%} of the cases dropped out before the end, and "
        f"{seen.time_filled[-1]:.1%} of all the time was not observed and was filled in."
    )
    text = (
        "A short gap was given the states beside it, and the rest the states of a similar case "
        "that was observed. The other figures and tables show these completed sequences. A case "
        "that was seen only briefly is in one of several clusters that it could be in; "
        f"memberships.csv gives each case’s share_observed.{weighted}"
    )
    shares = np.column_stack([seen.incomplete, seen.dropped_out, seen.time_filled])
    labels = [*chosen.titles, "All"], ["incomplete", "dropped out", "time filled in"]
    caption = "The first two are shares of each cluster’s cases; the last, of its time."
    plot = filled_plot(filled_by_position(dataset, chosen.labels), chosen.titles, key)
    blocks: list[Any] = [
        Text(gist),
        Text(text),
        *(Text(each, "warning") for each in unobserved_warnings(dataset, chosen.labels)),
        Tabulation.of_matrix("unobserved", caption, "cluster", labels, shares, ".1%"),
        *_link(findings, imputed.dropped_out),
        Figure.of("unobserved", plot, "The share of each cluster that was not observed, over time"),
    ]
    return [Section("unobserved", "Dropouts and gaps", Order.DESCRIPTION + 1, blocks)]


def _link(findings: Findings, dropped_out: np.ndarray) -> list[Text]:
    cases = findings.dataset.cases
    if not np.ptp(dropped_out[cases.row_weights > 0] * 1):
        return []
    test = independence_test(
        findings.chosen.labels, dropped_out, cases.row_weights, weight_type=cases.weight_type
    )
    figure = f"(Cramér’s V {test.cramers_v:.2f})"
    if not (test.p_value < _SIGNIFICANT and test.cramers_v > _WEAK):
        return [Text(f"Dropping out has little or nothing to do with the clusters {figure}.")]
    text = (
        f"Some clusters lose more cases than others {figure}. That does no harm if it follows from "
        "what was seen of them. It does if cases left because of what happened to them next."
    )
    return [Text(text, "note")]
