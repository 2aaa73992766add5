"""What the clusters are in the population, with the error that the sample's design implies."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.design import SampleDesign
from analysis_lib.plots.estimates import shares_plot
from analysis_lib.report.blocks import Figure, Group, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted, quoted
from analysis_lib.sampling.estimates import Estimates, Estimator
from analysis_lib.settings.dataset import DatasetSettings, Design

_MOST_DRAWN = 30
_FEW_DEGREES = 12


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    assert findings.attributes is not None and findings.attributes.design is not None
    dataset, chosen, design = findings.dataset, findings.chosen, findings.attributes.design
    weights = _by_input_row(dataset, dataset.cases.row_weights)
    if (implied := design.weights) is not None:  # design effects need the population's size
        weights *= implied[weights > 0].sum() / weights.sum()
    labels = _by_input_row(dataset, chosen.labels).astype(np.intp)
    whole = Estimator(design, weights)
    by_cluster = [whole.proportions(labels == number) for number in range(chosen.k)]
    shares = Estimates(*map(np.concatenate, zip(*by_cluster, strict=True)))

    blocks: list[Any] = [
        Text(_conclusion(shares), "lead"),
        Text(_method(design, settings.design or Design())),
    ]
    if shares.df[0] < _FEW_DEGREES:
        warning = "So few units were drawn, for the number of strata, that the intervals are rough."
        blocks.append(Text(warning, "warning"))
    figure = shares_plot(chosen.names[:_MOST_DRAWN], shares)
    blocks += [
        Figure.of("estimated-shares", figure, "Each cluster’s share, with its 95% interval"),
        Tabulation(
            "estimated-shares",
            "A design effect of 2 means that a simple random sample of half the size would have "
            "been as precise.",
            {"cluster": "", "name": ""} | _columns("share", ".1%"),
            [[n + 1, name, *_row(shares, n)] for n, name in enumerate(chosen.names)],
        ),
    ]
    if settings.kind == "table" and dataset.described.numeric:
        means = _means_table(dataset, Estimator(design, weights, labels))
        blocks.append(Group("folded", [means], "The clusters’ means, with their intervals"))
    return [Section("estimates", "In the population", Order.COVARIATES - 1, blocks)]


def _by_input_row(dataset: Dataset, values: Any) -> Floats:
    """Rows that were left out are still part of the design: they get zeros."""
    spread = np.zeros(dataset.n_input)
    spread[dataset.used] = values
    return spread


def _conclusion(shares: Estimates) -> str:
    if np.isnan(shares.errors).all():
        return "All the rows that count belong to one unit, so no error can be estimated."
    if not shares.errors.any():
        return "By this design the shares have no sampling error."
    margin = np.maximum(shares.high - shares.values, shares.values - shares.low).max()
    return (
        f"With 95% confidence, cluster 1 holds from {shares.low[0]:.1%} to {shares.high[0]:.1%} "
        f"of the population. Each share is known to within {100 * margin:.1f} points."
    )


def _method(design: SampleDesign, columns: Design) -> str:
    drawn = counted(design.n_units, "unit" if columns.units else "row")
    if columns.units:
        drawn += f" of “{columns.units[0]}”"
    if design.n_strata > 1:
        drawn += f" in {design.n_strata:,} strata of {quoted(columns.strata)}"
    sentences = [f"The intervals allow for the weights and for a draw of {drawn}."]
    if len(design.stages) > 1:
        sentences.append("They include the error of a second draw within each unit.")
    if design.weights is None:
        sentences.append("Without population counts, they err on the wide side.")
    sentences.append("They take the clusters as given: another sample might draw other borders.")
    return " ".join(sentences)


def _means_table(dataset: Dataset, estimator: Estimator) -> Tabulation:
    rows = []
    for name in dataset.described.numeric:
        means = estimator.means(_by_input_row(dataset, dataset.described.values_of(name)))
        rows += [[name, n + 1, *_row(means, n)] for n in range(len(means.values))]
    return Tabulation(
        "estimated-means",
        "Means over the cases that have a value. One that rests on a single unit has no interval.",
        {"variable": "", "cluster": "d"} | _columns("mean", "n"),
        rows,
    )


def _columns(title: str, style: str) -> dict[str, str]:
    titles = title, "standard error", "95% from", "95% to"
    return dict.fromkeys(titles, style) | {"design effect": ".2f"}


def _row(estimates: Estimates, place: int) -> list[float]:
    values, errors, low, high, effects, _ = estimates
    return [float(each[place]) for each in (values, errors, low, high, effects)]
