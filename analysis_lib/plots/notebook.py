"""The report's main figures, from objects in memory. Each is a matplotlib Figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_hex
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.clustering.tree import Tree
from analysis_lib.criteria.indices import silhouettes
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.data.frames import is_pandas
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.data.text import as_label
from analysis_lib.describe.clusters import checked_labels, shown_labels
from analysis_lib.describe.time_units import time_axis
from analysis_lib.distances.matrix import Distances
from analysis_lib.errors import InputError, check_options, look_up, wrong_kind
from analysis_lib.plots.canvas import Canvas
from analysis_lib.plots.criteria import MAIN_INDICES, curves_plot, silhouette_plot, standard_curves
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import Panel, index_plot, panels_of, state_distribution_plot
from analysis_lib.plots.trees import dendrogram_plot

States = Mapping[Any, str | Mapping[Any, Any]]


def plot_states(
    sequences: Sequences,
    labels: ArrayLike | None = None,
    *,
    states: States | None = None,
    time: Mapping[str, Any] | None = None,
    time_label: str | None = None,
) -> Canvas:
    """Draw the share of each state at each position, as TraMineR's `seqdplot` does.

    Parameters
    ----------
    sequences : Sequences
    labels : (rows,) array, optional
        One panel is drawn for each value. Whole numbers that start at 0 are clusters, and are
        shown from 1. Other values name their groups; rows without one are left out.
    states : mapping, optional
        As in the config: for any state, its label, or a mapping with `label` and `colour`. For
        several channels, such a mapping under the name of each.
    time : mapping, optional
        As in the config, such as `{"start": 18, "per_unit": 12, "label": "Age"}`.
    time_label : str, optional
        The title of the time axis, such as "Age".
    """
    codes, panels = _groups(sequences, labels)
    key = _key(sequences, states, time, time_label)
    return state_distribution_plot(state_weights(sequences, codes), panels, key)


def plot_sequences(
    sequences: Sequences,
    labels: ArrayLike | None = None,
    distances: Distances | None = None,
    *,
    states: States | None = None,
    time: Mapping[str, Any] | None = None,
    time_label: str | None = None,
) -> Canvas:
    """Draw each sequence as a line as tall as its weight, as TraMineR's `seqIplot` does.

    With `distances`, each group is sorted by silhouette, the best-fitting at the top; without,
    by its states from the first position on. See `plot_states` for the other parameters.
    """
    codes, panels = _groups(sequences, labels)
    if distances is not None and len(panels) < 2:
        raise InputError("Silhouettes need two groups or more. Give labels, or no distances.")
    widths = None if distances is None else silhouettes(distances, codes)
    return index_plot(sequences, codes, widths, panels, _key(sequences, states, time, time_label))


def plot_tree(tree: Tree, k: int, names: Sequence[Any] | None = None) -> Canvas:
    """Draw the top 60 branches of what `hierarchical` returns, cut into `k` clusters.

    `names`, one per row, label the leaves of a tree that is small enough to be drawn whole.
    """
    texts = [] if names is None else list(map(str, names))
    if texts and len(texts) != (n_rows := tree.cases.n_rows):
        raise InputError(f"There are {len(texts):,} names for {n_rows:,} rows. Give one per row.")
    return dendrogram_plot(tree, tree.cut(k), texts)


def plot_quality(
    quality: Any, indices: str | Sequence[str] = MAIN_INDICES, *, standardised: bool = False
) -> Canvas:
    """Draw indices against the number of clusters.

    Parameters
    ----------
    quality : DataFrame
        What `quality_range` returns, or the rows of `Results.quality` for one distance and one
        algorithm.
    indices : str or list, optional
        The columns to draw; by default ASWw, HG, PBC and HC.
    standardised : bool, optional
        Whether to draw standard scores, turned so that higher is always better.
    """
    if not hasattr(quality, "columns") or not is_pandas(quality):
        raise wrong_kind("quality", quality, "a DataFrame, such as al.quality_range gives")
    by_k = (quality.set_index("k") if "k" in quality else quality).sort_index()
    if by_k.empty or not by_k.index.is_unique:
        raise InputError("Give one row for each k: those of one distance and one algorithm.")
    columns = dict(by_k.select_dtypes("number").items())
    curves = {
        name: (by_k.index.tolist(), look_up(columns, name, "index").to_numpy(float))
        for name in ([indices] if isinstance(indices, str) else indices)
    }
    if standardised:
        return curves_plot(standard_curves(curves), "", measure="Standard score")
    measure = next(iter(curves)) if len(curves) == 1 else "Value of the index"
    return curves_plot(curves, "", measure=measure)


def plot_silhouettes(distances: Distances, labels: ArrayLike) -> Canvas:
    """Draw each row's silhouette, as wide as its weight, by cluster."""
    clusters = shown_labels(labels, distances.cases.n_rows)
    if not np.isfinite(widths := silhouettes(distances, clusters)).any():
        raise InputError("Silhouettes need two clusters or more. Give other labels.")
    return silhouette_plot(clusters, widths, distances.cases.row_weights)


def _groups(sequences: Sequences, labels: ArrayLike | None) -> tuple[Indices, list[Panel]]:
    weights = sequences.cases.row_weights
    if labels is None:
        return np.zeros(len(weights), np.intp), [Panel(0)]
    if (values := np.asarray(labels)).dtype.kind in "iu" and 0 not in values:
        labels = values.astype(str)
    elif values.dtype.kind in "iu":
        codes = checked_labels(labels, len(weights))
        return codes, panels_of(
            codes, sequences.cases, [f"Cluster {n + 1}" for n in range(codes.max() + 1)]
        )
    groups = CodedCovariate.of(labels, len(weights), "labels").as_groups(weights)
    if not groups.categories:
        raise InputError("No row has a label. Give each row its group.")
    codes = np.where(groups.codes == ABSENT, len(groups.categories), groups.codes)
    return codes, panels_of(codes, sequences.cases, groups.categories)


def _key(
    sequences: Sequences, states: States | None, time: Mapping[str, Any] | None, label: str | None
) -> StateKey:
    check_options("time", time_axis, time or {})
    axis = time_axis(sequences.positions, sequences.counting, **{"label": label, **(time or {})})
    given = dict(states or {})
    channels = {
        each.name: {"states": _styles(each.alphabet, dict(own))}
        for each in sequences.channels
        if isinstance(own := given.pop(each.name, {}), Mapping)
    }
    return StateKey.of(sequences, _styles(sequences.alphabet, given) | channels, axis)


def _styles(alphabet: Sequence[str], states: States) -> dict[str, dict[str, Any]]:
    styles = {}
    for state, given in states.items():
        look_up(dict.fromkeys(alphabet), as_label(state), "state")
        style = styles[as_label(state)] = {"label": given} if isinstance(given, str) else {**given}
        for option in style:
            look_up(dict.fromkeys(("label", "code", "colour")), option, "key")
        if colour := style.get("colour"):
            if not is_color_like(colour):
                raise InputError(
                    f'"{colour}" is not a colour. Give a name, or "#1b9e77".', "states"
                )
            style["colour"] = to_hex(colour)
    return styles
