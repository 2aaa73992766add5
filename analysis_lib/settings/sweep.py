"""All that is tried on a dataset, once its defaults have been settled against the data."""

from dataclasses import dataclass, field
from typing import Any

from analysis_lib.clustering.algorithms import Need
from analysis_lib.settings.methods import Variant


@dataclass
class Sweep:
    """Distances, algorithms and numbers of clusters, each under the name that results give it."""

    kind: str
    seed: int
    ks: list[int]
    distances: dict[str, Variant] = field(default_factory=dict)
    algorithms: dict[str, Variant] = field(default_factory=dict)
    pairs: dict[str, dict[str, Need]] = field(default_factory=dict)
    """The algorithms that run on each distance, with what each asks of it."""
    fixed_ks: dict[str, int] = field(default_factory=dict)
    """The k of each algorithm that is given its partition or its centres."""
    fitted: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each distance estimated from the data, such as costs."""
    axes: dict[str, int] = field(default_factory=dict)
    """How many factorial axes each distance kept."""
    matrix_bytes: dict[str, int] = field(default_factory=dict)
    """The size of each matrix that has to be held."""

    @property
    def n_solutions(self) -> int:
        return sum(len(self.ks_of(name)) for names in self.pairs.values() for name in names)

    @property
    def series(self) -> list[list[str]]:
        """The distances, grouped by the entry whose `sweep` gave them, and by their algorithms."""
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, distance in self.distances.items():
            groups.setdefault((distance.entry or name, *self.pairs[name]), []).append(name)
        return list(groups.values())

    def ks_of(self, algorithm: str) -> list[int]:
        return [self.fixed_ks[algorithm]] if algorithm in self.fixed_ks else self.ks

    def repeatable(self, distance: str) -> list[Variant]:
        """List the algorithms that can run again, unlike a given partition or fixed centres."""
        return [
            each
            for each in map(self.algorithms.__getitem__, self.pairs[distance])
            if each.method != "given"
            and not (each.options.get("centres") and each.options.get("iterations") == 0)
        ]
