"""A dataset's distances, as a memory-mapped matrix and a record of how it was made."""

import os
from pathlib import Path

import numpy as np

from analysis_lib.data.sample import Sample
from analysis_lib.distances.matrix import Distances
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.study.store import load, save


def write_distances(sample: Sample, settings: Settings, matrix: Path, record: Path) -> None:
    """Compute one distance straight into its file."""
    measure = module_of(settings).measure(sample.data, settings)
    size = len(sample.cases)
    out = np.lib.format.open_memmap(matrix, "w+", measure.dtype, (size, size))
    if hasattr(os, "posix_fallocate"):  # a full disk is then an error now, not a crash later
        with matrix.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, matrix.stat().st_size)
    measure.fill(out)
    save(record, {"unit": measure.unit, "euclidean": measure.euclidean, "fitted": measure.fitted})


def load_distances(sample: Sample, matrix: str, record: str) -> Distances:
    made = load(record)
    return Distances(np.load(matrix, mmap_mode="r"), sample.cases, made["unit"], made["euclidean"])
