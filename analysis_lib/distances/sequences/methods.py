"""The distances between sequences, by name."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import ByRow
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import DistanceMethod, Measure
from analysis_lib.distances.sequences.distributions import chi2, euclid
from analysis_lib.distances.sequences.edits import (
    lcs,
    om,
    om_loc,
    om_slen,
    om_spell,
    om_stran,
    twed,
)
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.positions import dhd, hamming, lcp, rlcp
from analysis_lib.distances.sequences.subsequences import nms, nms_mst, svr_spell
from analysis_lib.errors import InputError, check_options, look_up, options_of

# A method takes the sequences and a `Fit`. Its keyword-only parameters are its options, in Python
# and in the config alike.
_cited, _REVIEW = DistanceMethod.cited, "Studer and Ritschard 2016"
SEQUENCE_METHODS: dict[str, DistanceMethod] = {
    "om": _cited(om, "optimal matching", "Abbott and Forrest 1986"),
    "lcs": _cited(lcs, "the longest common subsequence", _REVIEW),
    "lcp": DistanceMethod(lcp, "the longest common prefix"),
    "rlcp": DistanceMethod(rlcp, "the longest common suffix"),
    "hamming": _cited(hamming, "the Hamming distance", _REVIEW),
    "dhd": _cited(dhd, "the dynamic Hamming distance", "Lesnard 2010"),
    "om_spell": _cited(om_spell, "optimal matching of spells", _REVIEW),
    "om_loc": _cited(om_loc, "localised optimal matching", "Hollister 2009"),
    "om_slen": _cited(om_slen, "optimal matching sensitive to spell length", _REVIEW),
    "om_stran": _cited(om_stran, "optimal matching of transitions", _REVIEW),
    "twed": _cited(twed, "the time warp edit distance", "Marteau 2009"),
    "chi2": _cited(chi2, "the chi-squared distance between state distributions", _REVIEW),
    "euclid": _cited(euclid, "the Euclidean distance between state distributions", _REVIEW),
    "nms": _cited(nms, "the number of matching subsequences", _REVIEW),
    "nms_mst": _cited(nms_mst, "matching subsequences weighted by their shared time", _REVIEW),
    "svr_spell": _cited(
        svr_spell, "the subsequence vector representation of spells", "Elzinga and Studer 2015"
    ),
}


def sequence_measure(sequences: Sequences, method: str = "om", **options: Any) -> Measure:
    """Check a distance's options and fit its costs, without computing any distance.

    Given `options | measure.fitted`, it measures other sequences as it did these.
    """
    function = look_up(SEQUENCE_METHODS, method, "method").run
    fit = Fit(dict(options.pop("estimates", {})))
    if options:
        check_options(method, function, options)
    measure = function(fit.in_same_alphabet(sequences), fit, **options)
    known = options_of(function) if fit.options else {}
    fitted = {key: value for key, value in fit.options.items() if key in known}
    return replace(measure, fitted=fitted | {"estimates": fit.estimates})


def sequence_distances(sequences: Sequences, method: str = "om", **options: Any) -> Distances:
    """Compute the distances between all sequences.

    Parameters
    ----------
    method : str
        "om", "lcs", "lcp", "rlcp", "hamming", "dhd", "om_spell", "om_loc", "om_slen", "om_stran",
        "twed", "chi2", "euclid", "nms", "nms_mst" or "svr_spell" (Studer and Ritschard 2016).
    **options
        The method's options, named as in the config; see `sequence_costs` for costs.

    Returns
    -------
    Distances
        With the weights of the sequences. `to_numpy()` gives the square matrix.
    """
    return Distances.from_measure(sequence_measure(sequences, method, **options), sequences.cases)


def reference_distances(
    sequences: Sequences, references: Sequences | ArrayLike, method: str = "om", **options: Any
) -> ByRow:
    """Compute the distances from every sequence to a few others, such as ideal types.

    Parameters
    ----------
    references : Sequences or (references,) array
        Sequences of the same states, which play no part in estimating costs; or row numbers.
    method, **options
        As for `sequence_distances`.

    Returns
    -------
    (rows, references) array
    """
    measure = sequence_measure(sequences, method, **options)
    if isinstance(references, Sequences):
        columns = len(sequences.cases) + references.cases.of_row
        both = _stacked(sequences, references)
        measure = sequence_measure(both, method, **(options | measure.fitted))
    else:
        rows = np.atleast_1d(references)
        if (
            rows.ndim > 1
            or rows.dtype.kind not in "iu"
            or not ((rows >= 0) & (rows < len(sequences))).all()
        ):
            raise InputError(
                f"Give the references as Sequences, or as rows from 0 to {len(sequences) - 1}.",
                "references",
            )
        columns = sequences.cases.of_row[rows]
    ticks = measure.to_references(len(sequences.cases), columns)
    return ticks[sequences.cases.of_row] * float(measure.unit)


def _stacked(first: Sequences, second: Sequences) -> Sequences:
    """List the distinct cases of one set and then those of another, pooling none."""
    second = second.in_alphabet(first.alphabet, first.channels)
    positions = max(first.positions, second.positions, key=len)
    codes = np.full((len(first.codes) + len(second.codes), len(positions)), EMPTY, np.int16)
    codes[: len(first.codes), : len(first.positions)] = first.codes
    codes[len(first.codes) :, : len(second.positions)] = second.codes
    cases = Cases(np.arange(len(codes)), np.ones(len(codes)), frequency=True)
    return replace(second, codes=codes, positions=positions, cases=cases)
