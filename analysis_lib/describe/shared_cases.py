"""Descriptions in which each case counts in every cluster, as far as it belongs to it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import aligned, index_of
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.errors import InputError


def by_membership(data: Sequences | Table, memberships: ArrayLike) -> tuple[Any, Indices]:
    """Repeat each row in every cluster, with its weight times its membership.

    Any description or plot that takes data and labels is then weighted by membership, as in
    `al.plot_states(*al.by_membership(sequences, fit.memberships))`. Tests and standard errors on
    these rows mean nothing.

    Parameters
    ----------
    data : Sequences or Table
    memberships : (rows, clusters) array
        Each from 0 to 1.

    Returns
    -------
    Sequences or Table, and labels
        All the rows for the first cluster, then all for the second, and so on.
    """
    shares = np.asarray(aligned(memberships, index_of(data), "memberships"), np.float64)
    if shares.ndim != 2 or len(shares) != len(data) or not ((shares >= 0) & (shares <= 1)).all():
        raise InputError(
            f"Give memberships from 0 to 1, with a line for each of the {len(data):,} rows and a "
            "column for each cluster.",
            "memberships",
        )
    labels, rows = np.divmod(np.arange(shares.size), len(data))
    if isinstance(data, Table):
        weights = (shares.T * data.weights).ravel()
        return replace(data.take(rows, weights), frequency=False), labels
    weights = (shares.T * data.cases.row_weights).ravel()
    cases = Cases.from_ranks(data.cases.of_row[rows], weights)
    codes = data.codes[data.cases.of_row[rows[cases.first_rows]]]
    return replace(data, codes=codes, cases=cases), labels
