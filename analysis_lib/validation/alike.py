"""The distances of a sweep that hardly differ, so that one of them can be resampled for all."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, ratio
from analysis_lib.errors import InputError
from analysis_lib.validation.reruns import Pipeline
from analysis_lib.validation.resampling import Population, stream

_PEOPLE, _LANDMARKS = 500, 100
_IN_ALL, _IN_ANY_CASE = 0.02, 0.1
"""The shares of a distance's variance by which it may differ from a multiple of its stand-in."""


def stand_ins(data: Any, pipelines: Mapping[str, Pipeline], seed: int) -> dict[str, str]:
    """Name, for each distance, the one that stands in for it: itself, or one that is almost it.

    The clusters play no part in this, so no distance is picked for its good results.
    """
    found = {name: name for name in pipelines}
    if len(names := list(pipelines)) < 2:
        return found
    random = stream(seed, "alike")
    sample = Population(data.cases).sample(_PEOPLE, random).of(data)
    cases = np.arange(len(sample.cases))
    landmarks = np.sort(random.permutation(cases)[:_LANDMARKS])
    try:
        ticks = [pipelines[name].space(sample).measure.between(cases, landmarks) for name in names]
    except InputError:  # the sample lacks something that the distance needs
        return found
    serves = _are_alike(np.stack(ticks, axis=1, dtype=np.float64))
    while serves.any():
        served = np.flatnonzero(serves[best := serves.sum(axis=1).argmax()])
        found |= {names[at]: names[best] for at in served}
        serves[served] = serves[:, served] = False
    return found


def _are_alike(ticks: Floats) -> Flags:
    """Say, from (cases, distances, landmarks), whether each distance can stand in for each other.

    A rare kind of case that only one of them sets apart shows in that case's own differences.
    """
    products = ticks @ ticks.mT / ticks.shape[2]
    squares, overall = products.diagonal(axis1=1, axis2=2), products.mean(axis=0)
    scales = ratio(overall, overall.diagonal()[:, None], undefined=0)
    left = squares[:, None] - 2 * scales * products + scales**2 * squares[:, :, None]
    shares = ratio(left, ticks.var(axis=(0, 2)), undefined=np.inf)
    is_alike = (shares.mean(axis=0) <= _IN_ALL) & (shares.max(axis=0) <= _IN_ANY_CASE)
    return np.asarray(is_alike | np.eye(len(overall), dtype=bool))
