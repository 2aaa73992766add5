"""The questions of a table, before any analysis: their answers, common and rare."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, decreasing_order, ratio
from analysis_lib.data.tables.table import Table
from analysis_lib.errors import listing
from analysis_lib.plots.variables import answers_plot
from analysis_lib.report.blocks import Figure, Tabulation, Text
from analysis_lib.report.findings import Findings

_MOST_BARS, _RARE = 20, 0.02


def answer_weights(findings: Findings, name: str) -> Floats:
    """Return the weight of (clusters, answers), no answer coming first."""
    data, chosen = findings.dataset.described, findings.chosen
    codes, levels = data.answers_to(name)
    width = len(levels) + 1
    places = chosen.labels.astype(np.intp) * width + codes + 1
    cells = np.bincount(places, data.weights, chosen.k * width)
    return cells.reshape(-1, width).astype(np.float64)


def category_blocks(data: Table, answers: dict[str, Floats], clusters: list[str]) -> list[Any]:
    """Describe the questions, from the `answer_weights` of each."""
    overview, everything, bars = [], [], {}
    for (name, weights), levels in zip(answers.items(), data.levels, strict=True):
        known = np.vstack([weights.sum(axis=0), weights])[:, 1:]
        shares = ratio(known, known.sum(axis=1, keepdims=True))
        everything += [
            [name, level, *x] for level, x in zip(levels, shares.T.tolist(), strict=True)
        ]
        if not known.any():
            overview.append([name, 1.0, 0, None, None, ""])
            continue
        bars[name] = {level: x for level, x in zip(levels, shares[0], strict=True) if x}
        rare = listing((x for x, share in bars[name].items() if share < _RARE), 4, quote=False)
        mode, missing = decreasing_order(shares[0])[0], weights[:, 0].sum() / weights.sum()
        overview.append([name, missing, len(bars[name]), levels[mode], shares[0, mode], rare])
    columns = {"variable": "", "missing": ".1%", "categories": "d", "commonest": ""}
    columns |= {"its share": ".0%", f"under {_RARE:.0%}": ""}
    titles = {"variable": "", "category": ""} | dict.fromkeys(["all", *clusters], ".1%")
    caption = "Rare categories weigh heavily on the axes; a transform can merge them."
    blocks: list[Any] = [
        Tabulation("variables-categorical", caption, columns, overview),
        Tabulation("variables-frequencies", "", titles, everything, most_shown=0),
        Text(
            "Each category’s share, by cluster too, is in tables/variables-frequencies.csv.", "note"
        ),
    ]
    if bars:
        canvas = answers_plot(dict(list(bars.items())[:_MOST_BARS]))
        part = f"The first {_MOST_BARS} of {len(bars):,} variables." * (len(bars) > _MOST_BARS)
        blocks.insert(0, Figure.of("variables-answers", canvas, "Each category’s share", part))
    return blocks
