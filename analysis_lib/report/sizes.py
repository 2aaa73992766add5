"""How large the clusters are, as a figure."""

from collections.abc import Iterable, Sequence

from analysis_lib.arrays import Floats
from analysis_lib.plots.cards import sizes_plot
from analysis_lib.printing import size_in_words
from analysis_lib.report.blocks import Figure


def sizes_figure(
    titles: Sequence[str], shares: Floats, people: Iterable[float], is_weighted: bool
) -> Figure:
    notes = [size_in_words(*each, is_weighted) for each in zip(shares, people, strict=True)]
    canvas = sizes_plot(titles, shares, notes)
    return Figure.of("cluster-sizes", canvas, "The size of each cluster", "The clusters by size.")
