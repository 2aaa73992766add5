"""A study's own distances and algorithms, run again on data without types."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.clustering.algorithms import Clustering
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, look_up
from analysis_lib.validation.evidence import SAMPLE_SIZE, Evidence, Key
from analysis_lib.validation.nulls import NULL_MODELS, nulls_of
from analysis_lib.validation.resampling import Population, stream
from analysis_lib.validation.separation import separation
from analysis_lib.validation.table_nulls import is_continuous

_SAMPLES = 5


class Pipeline(NamedTuple):
    """One distance and its algorithms, set up so that they can run again on other data."""

    space: Callable[[Any], Space]
    """From data to their distances."""
    algorithms: Mapping[str, Clustering]
    """By name, functions from a space and a list of k to partitions."""


@one_blas_thread()
def null_evidence(
    data: Any,
    kind: str,
    pipelines: Mapping[str, Pipeline],
    ks: Sequence[int],
    *,
    nulls: Iterable[str] = (),
    draws: int = 99,
    size: int = SAMPLE_SIZE,
    seed: int = 1,
    part: tuple[int, int] = (0, 1),
) -> Evidence:
    """Measure the separation of every solution of a sweep, on the data and under null models.

    This is one step of `validate`, for a sweep of several distances or for your own functions.

    Parameters
    ----------
    data : Sequences or Table
        A table holds its active columns only.
    kind : "sequences", "table" or "contingency"
    pipelines : mapping
        By the name of each distance, a `Pipeline`.
    nulls : list of names
        Null models to run besides those that decide the verdict.
    size : int
        With more people than this, five samples of this size stand for the data, and take turns
        as the pattern of the null data.
    part : (i, n)
        Make only every n-th draw, from the i-th; `Evidence.joined` puts the parts together.
    """
    population, models = Population(data.cases), {x: NULL_MODELS[x] for x in nulls_of(kind)}
    samples = [
        population.sample(size, stream(seed, "sample", number)).of(data)
        for number in range(_SAMPLES if population.size > size else 1)
    ]
    keys = [
        (name, each, k)
        for name, pipeline in pipelines.items()
        for each in pipeline.algorithms
        for k in ks
    ]
    deciding = [name for name, model in models.items() if model.decides(samples[0])]

    def scores(datasets: Iterable[Any]) -> Floats:
        found = (_separations(each, pipelines, ks) for each in datasets)
        rows = [[each.get(key, [np.nan] * 3) for key in keys] for each in found]
        return np.array(rows, np.float64).reshape(len(rows), len(keys), 3)

    drawn = {}
    for name in dict.fromkeys([*deciding, *nulls]):
        fits = [look_up(models, name, "nulls").fit(sample) for sample in samples]
        numbers = range(part[0], draws, part[1])
        drawn[name] = scores(fits[n % len(fits)](stream(seed, name, n)) for n in numbers)
    observed = scores(samples[part[0] :: part[1]])
    has_answers = kind == "table" and not is_continuous(samples[0])
    return Evidence(keys, observed, drawn, deciding, len(samples[0]), population.size, has_answers)


def _separations(
    data: Any, pipelines: Mapping[str, Pipeline], ks: Sequence[int]
) -> dict[Key, Floats]:
    """Run the sweep. What cannot be done on these data, such as a k too large, is left out."""
    scores: dict[Key, Floats] = {}
    for distance, pipeline in pipelines.items():
        found = {}
        with suppress(InputError):
            space = pipeline.space(data)
            space = space.with_matrix(space.distances)
            possible = [k for k in ks if k <= len(space.cases.weights)]
            for name, cluster in pipeline.algorithms.items() if possible else ():
                with suppress(InputError):
                    for labels in cluster(space, possible).labels:
                        found[distance, name, int(labels.max()) + 1] = labels
        if found:
            scores.update(zip(found, separation(space.distances, [*found.values()]), strict=True))
    return scores
