"""A study's own distances and algorithms, run again on data without types."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.algorithms import Clustering
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, look_up
from analysis_lib.validation.evidence import DRAWS, FEWEST_DRAWS, SAMPLE_SIZE, Evidence, Key
from analysis_lib.validation.nulls import NULL_MODELS, nulls_of
from analysis_lib.validation.resampling import Population, stream

_SAMPLES = 5
_DRAWS_PER_LOOK = 10


class Pipeline(NamedTuple):
    """One distance and its algorithms, set up so that they can run again on other data."""

    space: Callable[[Any], Space]
    """From data to their distances."""
    algorithms: Mapping[str, Clustering]
    """By name, functions from a space and a list of k to partitions."""

    def run(
        self, data: Any, ks: Mapping[str, Sequence[int]]
    ) -> tuple[Space | None, dict[tuple[str, int], Indices]]:
        """Run some algorithms, each for its ks. What these data do not allow is left out."""
        found = {}
        try:
            space = self.space(data)
            space = space.with_matrix(space.distances)
        except InputError:
            return None, {}
        for name, wanted in ks.items():
            if possible := [k for k in wanted if k <= len(space.cases.weights)]:
                with suppress(InputError):
                    for labels in self.algorithms[name](space, possible).labels:
                        found[name, int(labels.max()) + 1] = labels
        return space, found


@one_blas_thread()
def null_evidence(
    data: Any,
    kind: str,
    pipelines: Mapping[str, Pipeline],
    ks: Sequence[int],
    *,
    nulls: Iterable[str] = (),
    draws: int = DRAWS,
    size: int = SAMPLE_SIZE,
    seed: int = 1,
    part: tuple[int, int] = (0, 1),
    ordered: bool = False,
    contenders: Sequence[Key] | None = None,
    fitted: Mapping[Key, Indices] | None = None,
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
    ordered : bool
        Whether the states of sequences are ranked, in the order of their alphabet.
    contenders : list of (distance, algorithm, k), optional
        Instead of making `draws` draws, stop as soon as the test of these solutions is settled.
    fitted : mapping, optional
        The labels of further solutions, too costly to find again. Each has to beat the best
        algorithm of its distance and k.
    """
    population, models = Population(data.cases), {x: NULL_MODELS[x] for x in nulls_of(kind)}
    picks = [
        population.sample(size, stream(seed, "sample", number))
        for number in range(_SAMPLES if population.size > size else 1)
    ]
    samples, fitted = [each.of(data) for each in picks], fitted or {}
    keys = [(x, each, k) for x in pipelines for each in pipelines[x].algorithms for k in ks]
    keys += fitted
    deciding = [x for x, model in models.items() if model.decides(samples[0])]
    deciding += ["ordered"] * ordered

    def widths(some: Any, given: Mapping[Key, Indices] | None = None) -> list[float]:
        found = _silhouettes(some, pipelines, ks, given or {})
        for distance, algorithm, k in fitted if given is None else ():
            rivals = (width for key, width in found.items() if key[::2] == (distance, k))
            found[distance, algorithm, k] = max(rivals, default=np.nan)
        return [found.get(key, np.nan) for key in keys]

    def observe(number: int) -> list[float]:
        return widths(samples[number], {key: x[picks[number].rows] for key, x in fitted.items()})

    def draw(name: str, fits: list[Any], number: int) -> list[float]:
        return widths(fits[number % len(fits)](stream(seed, name, number)))

    def table(measure: Callable[[int], list[float]], numbers: range) -> Floats:
        return np.reshape(in_parallel(measure, numbers), (len(numbers), len(keys)))

    observed = table(observe, range(part[0], len(samples), part[1]))
    sizes = len(samples[0]), population.size
    evidence = Evidence(keys, observed, {}, deciding, *sizes, contenders is not None)
    for name in dict.fromkeys([*deciding, *nulls]):
        more = partial(draw, name, [look_up(models, name, "nulls").fit(x) for x in samples])
        if contenders is None or name not in deciding:
            evidence.nulls[name] = table(more, range(part[0], draws, part[1]))
            continue
        drawn = evidence.nulls[name] = table(more, range(FEWEST_DRAWS))
        while len(drawn) < DRAWS and evidence.undecided(name, contenders):
            batch = table(more, range(len(drawn), len(drawn) + _DRAWS_PER_LOOK))
            drawn = evidence.nulls[name] = np.vstack([drawn, batch])
        contenders = [*filter(replace(evidence, deciding=[name]).is_separated, contenders)]
    return evidence


def _silhouettes(
    data: Any, pipelines: Mapping[str, Pipeline], ks: Sequence[int], given: Mapping[Key, Indices]
) -> dict[Key, float]:
    """Run the sweep, and measure its solutions and the given ones."""
    widths: dict[Key, float] = {}
    for distance, pipeline in pipelines.items():
        space, found = pipeline.run(data, dict.fromkeys(pipeline.algorithms, ks))
        labels = {(distance, *key): each for key, each in found.items()}
        labels |= {key: each for key, each in given.items() if key[0] == distance}
        if space and labels:
            widths.update(zip(labels, _mean_widths(space.distances, labels.values()), strict=True))
    return widths


def _mean_widths(distances: Distances, partitions: Iterable[Indices]) -> Iterator[float]:
    from analysis_lib.criteria.indices import asww_widths  # planning a study loads no kernel
    from analysis_lib.distances.sums import Cells

    cells = Cells.of(distances.cases, [*partitions])
    masses = cells.weights / cells.weights.sum()
    for at, sums in enumerate(cells.sums(distances)):
        if len(sizes := cells.cluster_weights(at)) < 2 or not sizes.all():
            yield np.nan
        else:
            yield masses @ asww_widths(sums.plain[:, cells.cases], sizes, cells.labels[at])
