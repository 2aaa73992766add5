"""Strong forms: the groups of cases that several partitions all keep together."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.data.cases import content_ranks
from analysis_lib.data.frames import ByRow, aligned, index_of, labelled
from analysis_lib.errors import InputError


def strong_forms(partitions: Iterable[ArrayLike]) -> ByRow:
    """Return the strong form of each row: rows share one if every partition keeps them together."""
    partitions = list(partitions)
    index = next((each for each in map(index_of, partitions) if each is not None), None)
    columns = [np.asarray(aligned(each, index, "partitions")) for each in partitions]
    if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1:
        raise InputError("Give one partition or more, each with one label for each of the rows.")
    return labelled(content_ranks(np.column_stack(columns)), index)


def growing_forms(partitions: Iterable[Indices]) -> Iterator[Indices]:
    """Yield the forms of the first partition, then of the first two, and so on."""
    return accumulate(partitions, lambda forms, more: strong_forms([forms, more]))


def at_least(groups: Indices, count: int) -> Indices:
    """Number groups without gaps. If there are too few, some cases form groups of their own."""
    groups = content_ranks(groups[:, None])
    if (lacking := count - groups.max() - 1) > 0:
        spare = np.delete(np.arange(len(groups)), np.unique(groups, return_index=True)[1])
        groups[spare[:lacking]] = np.arange(count - lacking, count)
    return groups
