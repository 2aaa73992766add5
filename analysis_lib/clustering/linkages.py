"""The linkages, as coefficients of one recurrence."""

from typing import NamedTuple

MEAN, NEAREST, FARTHEST, WARD, SUM = range(5)


class Linkage(NamedTuple):
    """How far the union of clusters I and J is from another cluster (Lance and Williams 1967).

    The rule MEAN gives (1 - beta) (a d(I, K) + b d(J, K)) + beta d(I, J), less a b d(I, J) if
    it is `geometric`. The shares a and b follow the weights if it is `weighted`, or are a half.
    """

    rule: int = MEAN
    weighted: bool = False
    geometric: bool = False
    beta: float = 0.0


LINKAGES: dict[str, Linkage | None] = {
    "single": Linkage(NEAREST),
    "complete": Linkage(FARTHEST),
    "average": Linkage(weighted=True),
    "mcquitty": Linkage(),
    "centroid": Linkage(weighted=True, geometric=True),
    "median": Linkage(geometric=True),
    "ward": Linkage(WARD, weighted=True, geometric=True),
    "flexible": Linkage(beta=-0.25),
    "flexible_upgma": Linkage(weighted=True, beta=-0.1),
    "diana": None,  # splits from the top instead
}
