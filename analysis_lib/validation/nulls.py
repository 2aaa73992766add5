"""The null models by kind of data and by name. Each is fitted to data, and then draws others."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from numpy.random import Generator

from analysis_lib.validation.propensities import fits_better_than_a_chain, propensity, tastes
from analysis_lib.validation.sequence_nulls import (
    combined,
    duration,
    independent,
    markov,
    sequencing,
)
from analysis_lib.validation.table_nulls import independence, uniform, unimodal


class NullModel(NamedTuple):
    kind: str
    fit: Callable[[Any], Callable[[Generator], Any]]
    description: str
    decides: Callable[[Any], bool] = lambda _: False
    """Whether a typology of these data must beat it to be called distinct."""


NULL_MODELS = {
    "markov": NullModel(
        "sequences", markov, "one Markov chain with the observed transition rates", lambda _: True
    ),
    "propensity": NullModel(
        "sequences",
        propensity,
        "one population with bell-shaped personal propensities",
        partial(fits_better_than_a_chain, propensity),
    ),
    "tastes": NullModel(
        "sequences",
        tastes,
        "one population with a bell-shaped personal taste for each state",
        partial(fits_better_than_a_chain, tastes),
    ),
    "ordered": NullModel(
        "sequences",
        partial(propensity, ordered=True),
        "bell-shaped personal levels cut into the ordered states",
    ),
    "sequencing": NullModel("sequences", sequencing, "the observed spells in a random order"),
    "duration": NullModel("sequences", duration, "the observed orders with random durations"),
    "combined": NullModel("sequences", combined, "spells of random order and duration"),
    "independent": NullModel("sequences", independent, "unrelated states at each position"),
    "unimodal": NullModel(
        "table", unimodal, "one population with the observed correlations", lambda _: True
    ),
    "uniform": NullModel("table", uniform, "an evenly filled box"),
    "independence": NullModel(
        "contingency", independence, "independent rows and columns", lambda _: True
    ),
}


def nulls_of(kind: str) -> list[str]:
    """Name the null models of a kind of data. A given matrix has none."""
    return [name for name, model in NULL_MODELS.items() if model.kind == kind]
