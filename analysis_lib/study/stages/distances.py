"""A dataset's distances: a record of how they are made and, if it is needed, their matrix."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from analysis_lib.arrays import Matrix
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.data.dataset import Dataset
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import STRIP, Measure
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.study.store import load, save


def space_of(sample: Dataset, settings: Settings) -> Space:
    """Set a distance up, which is cheap: nothing is measured yet."""
    return module_of(settings).space(sample.data, settings)


def write_block(sample: Dataset, settings: Settings, path: Path) -> None:
    """Compute some columns of a large matrix, down to the diagonal, as (strip, row, column)."""
    measure, (start, stop) = space_of(sample, settings).measure, settings["columns"]
    wanted = strips(stop, STRIP)[start // STRIP :]
    out = _new_file(path, measure, (len(wanted), stop, STRIP))

    def fill(columns: slice) -> None:
        block = measure.between(slice(0, columns.stop), columns)
        out[(columns.start - start) // STRIP, : len(block), : block.shape[1]] = block

    in_parallel(fill, wanted)


def write_distances(
    sample: Dataset, settings: Settings, blocks: Sequence[str], matrix: Path, record: Path
) -> None:
    """Compute a matrix, or put it together from its blocks. It stays empty if no job needs it."""
    measure = space_of(sample, settings).measure
    size = len(sample.cases) if settings["matrix"] else 0
    if blocks:
        measure = replace(measure, between=_block_reader(blocks))
    ticks = measure.fill(_new_file(matrix, measure, (size, size)))
    if size and not any(row.any() for row in ticks):
        raise InputError("Every distance is 0, so there is nothing to cluster. Check the costs.")
    save(record, {"settings": settings, "fitted": measure.fitted})


def load_space(sample: Dataset, matrix: str, record: str) -> Space:
    """Set a distance up again, with its matrix mapped into memory."""
    settings = load(record)["settings"]
    space = space_of(sample, settings)
    if not settings["matrix"]:
        return space
    ticks, measure = np.load(matrix, mmap_mode="r"), space.measure
    return space.with_matrix(Distances(ticks, space.cases, measure.unit, measure.euclidean))


def _new_file(path: Path, measure: Measure, shape: tuple[int, ...]) -> Matrix:
    out = np.lib.format.open_memmap(path, "w+", measure.dtype, shape)
    if hasattr(os, "posix_fallocate"):  # a full disk is then an error now, not a crash later
        with path.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
    return out


def _block_reader(blocks: Sequence[str]) -> Any:
    homes = [(path, n) for path in blocks for n in range(len(np.load(path, mmap_mode="r")))]

    def between(rows: slice, columns: slice) -> Matrix:
        path, number = homes[columns.start // STRIP]
        # Mapped afresh each time, so that the blocks never stay in memory beside the matrix.
        return np.array(np.load(path, mmap_mode="r")[number, rows, : columns.stop - columns.start])

    return between
