"""A distance and its algorithms, set up so that they can run again on other data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, Self

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.distances.space import Space
from analysis_lib.errors import check_options, look_up, options_of

Clustering = Callable[[Space, list[int]], Partitions]
Options = dict[str, Any]


class Road(NamedTuple):
    """One distance, as a function of data, and the algorithms that run on it, by name."""

    space: Callable[[Any], Space]
    algorithms: Mapping[str, Clustering]

    @classmethod
    def fitted(
        cls,
        data: Any,
        space: Callable[[Any, Options], Space],
        options: Options,
        algorithms: Mapping[str, tuple[str, Options]],
        seed: int,
    ) -> Self:
        """Bind the options of a distance and of its algorithms, each given as (method, options).

        Every refit keeps as many axes as the data did.
        """
        if options.get("factorial"):
            axes = space(data, options).analysis.axes
            options = options | {"factorial": options["factorial"] | {"axes": axes}}
        weight = data.cases.weights.sum()
        runs = {name: _clustering(*entry, weight, seed) for name, entry in algorithms.items()}
        return cls(lambda other: space(other, options), runs)


def _clustering(method: str, options: Options, total_weight: float, seed: int) -> Clustering:
    run = look_up(ALGORITHMS, method, "algorithm").run
    check_options(method, run, options)
    if "seed" in options_of(run):
        options = options | {"seed": seed}
    if (options.get("min_size") or 0) >= 1:  # as a share, it suits a sample of any size
        options = options | {"min_size": options["min_size"] / total_weight}
    return partial(run, **options)
