"""A dataset's distances: a record of how they are made and, if it is needed, their matrix."""

import os
from pathlib import Path

import numpy as np

from analysis_lib.data.sample import Sample
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.study.store import load, save


def write_distances(sample: Sample, settings: Settings, matrix: Path, record: Path) -> None:
    """Compute one distance straight into its file, which stays empty if no job needs a matrix."""
    measure = module_of(settings).space(sample.data, settings).measure
    size = len(sample.cases) if settings["matrix"] else 0
    out = np.lib.format.open_memmap(matrix, "w+", measure.dtype, (size, size))
    if hasattr(os, "posix_fallocate"):  # a full disk is then an error now, not a crash later
        with matrix.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, matrix.stat().st_size)
    measure.fill(out)
    save(record, {"settings": settings, "fitted": measure.fitted})


def load_space(sample: Sample, matrix: str, record: str) -> Space:
    """Set a distance up again, which is cheap, with its matrix mapped into memory."""
    settings = load(record)["settings"]
    space: Space = module_of(settings).space(sample.data, settings)
    if not settings["matrix"]:
        return space
    ticks, measure = np.load(matrix, mmap_mode="r"), space.measure
    return space.with_matrix(Distances(ticks, space.cases, measure.unit, measure.euclidean))
