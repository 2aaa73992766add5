"""The shapes that the classes of a Gaussian mixture can take."""

from typing import Literal, NamedTuple

Covariance = Literal["full", "shared", "diagonal", "shared_diagonal", "spherical"]


class Shape(NamedTuple):
    """What the covariance matrices of the classes are free to do."""

    correlated: bool
    shared: bool
    spherical: bool = False

    def spread_parameters(self, numbers: int) -> int:
        """Count the free terms of one covariance matrix."""
        if self.spherical:
            return min(numbers, 1)
        return numbers * (numbers + 1) // 2 if self.correlated else numbers

    def own_parameters(self, numbers: int) -> int:
        """Count the means and covariances that a class estimates from its own cases alone."""
        return numbers + (0 if self.shared else self.spread_parameters(numbers))


SHAPES: dict[str, Shape] = {
    "shared_diagonal": Shape(correlated=False, shared=True),
    "shared": Shape(correlated=True, shared=True),
    "spherical": Shape(correlated=False, shared=False, spherical=True),
    "diagonal": Shape(correlated=False, shared=False),
    "full": Shape(correlated=True, shared=False),
}
