"""The distances between sequences, by name."""

from collections.abc import Callable
from typing import Any

from analysis_lib.data.sequences import Sequences
from analysis_lib.distances.edits import hamming, lcs, om
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import Measure
from analysis_lib.errors import check_options, look_up

# A method's keyword-only parameters are its options, in Python and in the config alike.
SEQUENCE_METHODS: dict[str, Callable[..., Measure]] = {
    "om": om,
    "lcs": lcs,
    "hamming": hamming,
}


def sequence_measure(sequences: Sequences, method: str = "om", **options: Any) -> Measure:
    """Check a distance's options and fit its costs, without computing any distance."""
    function = look_up(SEQUENCE_METHODS, method, "method")
    check_options(method, function, options)
    return function(sequences, **options)


def sequence_distances(sequences: Sequences, method: str = "om", **options: Any) -> Distances:
    """Compute the distances between all sequences.

    Parameters
    ----------
    method : str
        A name from `SEQUENCE_METHODS`.
    **options
        The method's options, named as in the config; see `sequence_costs` for costs.
    """
    return Distances.from_measure(sequence_measure(sequences, method, **options), sequences.cases)
