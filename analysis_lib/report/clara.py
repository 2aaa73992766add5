"""How far CLARA's samples agree with one another."""

from typing import Any

import numpy as np

from analysis_lib.clustering.clara import SampleAgreement
from analysis_lib.report.blocks import Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.settings.dataset import DatasetSettings

_SAME = 0.8


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    runs = [run for run in findings.runs if isinstance(run.details, SampleAgreement)]
    runs = [run for run in runs if run.details.rand.shape[1] > 1]
    if not runs:
        return []
    chosen = findings.chosen
    rows: list[list[Any]] = []
    for run in runs:
        found = run.details
        for k, means, rand in zip(found.ks, found.mean_distances, found.rand, strict=True):
            others = np.delete(rand, means.argmin())
            gap = np.median(means) / means.min() - 1 if means.min() else 0.0
            key = run.solutions[0].key[:2]
            rows.append([*key, k, means.min(), gap, others.mean(), (others >= _SAME).mean()])
    columns = {"distance": "", "algorithm": "", "k": "d", "mean distance to the medoid": ".4g"}
    columns |= {
        "median sample’s excess": ".1%",
        "mean agreement": ".2f",
        "samples that agree": ".0%",
    }
    marked = [place for place, row in enumerate(rows) if tuple(row[:3]) == chosen.key]
    caption = f"Agreement is the adjusted Rand index with the best sample; {_SAME} or more agrees."
    first = runs[0].details
    text = (
        f"CLARA kept the best of {first.rand.shape[1]} runs of PAM, each on {first.size:,} cases."
    )
    if marked:
        share = rows[marked[0]][-1]
        text += (
            f" For the chosen solution, {share:.0%} of the other samples found the same clusters."
        )
        text += " More or larger samples may find better ones." * int(share < 0.5)
    table = Tabulation("clara-samples", caption, columns, rows, marked)
    blocks = [
        Heading("Do the samples agree?"),
        Text(text),
        Group("folded", [table], "By number of clusters"),
    ]
    return [Section("criteria", "How many clusters?", Order.CRITERIA + 1, blocks)]
