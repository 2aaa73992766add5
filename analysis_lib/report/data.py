"""What every report says of its data, and of each cluster."""

from collections.abc import Sequence
from typing import Any

from analysis_lib.plots.colours import group_colours
from analysis_lib.printing import size_in_words
from analysis_lib.report.blocks import Facts, Group, Order, Section, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted
from analysis_lib.sampling.design_effects import effective_size
from analysis_lib.settings.dataset import Reading


def data_section(findings: Findings, settings: Reading) -> Section:
    """Account for every input row."""
    dataset, cases = findings.dataset, findings.dataset.cases
    weightless = int((cases.row_weights == 0).sum())
    facts = {
        "Rows read": f"{dataset.n_input:,}",
        "Left out": f"{dataset.n_input - cases.n_rows:,}",
        "Distinct cases": f"{len(cases):,}",
    }
    sentences = []
    if pooled := cases.n_rows - len(cases):
        sentences.append(
            f"Identical rows were pooled and their weights added, which saves the work on "
            f"{counted(pooled, 'row')} and changes no result."
        )
    if settings.weights is None:
        sentences.append("There are no weights: every row counts once.")
    elif settings.weight_type == "frequency":
        facts["Total frequency"] = f"{cases.row_weights.sum():,.0f}"
        sentences.append(f"Each row counts as many times as its “{settings.weights}” says.")
    else:
        facts["Effective size"] = f"{effective_size(cases.row_weights, cases.frequency):,.0f}"
        sentences.append(
            f"All shares and indices use the weights in “{settings.weights}”, rescaled to a mean "
            "of 1; the effective size is that of an unweighted sample as precise."
        )
    if weightless:
        sentences.append(
            f"With a weight of 0, {counted(weightless, 'row')} took no part in forming the "
            "clusters, and joined the nearest afterwards."
        )
    warnings = [
        f"Left out, with no cluster in memberships.csv: {counted(len(rows), 'row')} ({reason})."
        for reason, rows in dataset.left_out.items()
    ]
    blocks = [
        Facts(facts),
        Text(" ".join(sentences)),
        *(Text(warning, "warning") for warning in [*warnings, *dataset.notes]),
    ]
    return Section("data", "The data", Order.DATA, blocks)


def cluster_cards(findings: Findings, contents: Sequence[list[Any]]) -> list[Group]:
    """Put each cluster's own blocks under its number, name and size."""
    chosen, cases = findings.chosen, findings.dataset.cases
    people = cases.count(chosen.labels)
    return [
        Group(
            "card",
            contents[n],
            chosen.names[n],
            size_in_words(chosen.shares[n], people[n], cases.is_weighted),
            (n + 1, colour),
        )
        for n, colour in enumerate(group_colours(chosen.k))
    ]
