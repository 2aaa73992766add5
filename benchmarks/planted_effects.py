"""Seeded surveys of overlapping planted classes, and the intervals of their effects."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import softmax

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.covariates import covariates_of
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.regression.effects import as_variable
from analysis_lib.regression.model import Model
from analysis_lib.regression.refits import Reclustering, matched, population_of, refitted
from analysis_lib.regression.sample import Sample

K, POSITIONS = 3, 24
_LOG_ODDS = np.array([[0, 0, 0], [-0.6, 1.2, 0.5], [-0.3, -0.8, -0.7]])  # constant, east, age
_CENTRES = np.array([[0, 0, 0], [2.2, 0, 0.5], [0.6, 2.2, -0.5]])  # in standard deviations


def _table(random: Generator, classes: np.ndarray, weights: np.ndarray, apart: float = 1) -> Any:
    points = apart * _CENTRES[classes] + random.normal(size=(len(classes), 3))
    return al.Table.from_frame(points, weights)


def _careers(random: Generator, classes: np.ndarray, weights: np.ndarray) -> Any:
    """Spells of 4 positions on average, each in the class's own state six times in ten."""
    n = len(classes)
    drawn = random.integers(K + 1, size=(n, POSITIONS))
    drawn = np.where(random.random(drawn.shape) < 0.47, classes[:, None], drawn)
    starts = np.maximum.accumulate((random.random(drawn.shape) < 0.25) * np.arange(POSITIONS), 1)
    return al.Sequences.from_wide(np.take_along_axis(drawn, starts, 1), weights, range(K + 1))


def om_space(sequences: Any) -> Space:
    return Space(sequences.cases, sequence_measure(sequences, "om"))


class Scenario(NamedTuple):
    make: Callable[[Generator, np.ndarray, np.ndarray], Any]
    space_of: Callable[[Any], Space]
    algorithm: str
    rows: int
    large: tuple[int, int]
    """How many samples of how many rows give the large-sample effects, on average."""
    simulations: int
    size: int = 1500
    """The most cases in a half."""


_AXES, _CLOSE = partial(table_space, factorial={"axes": 3}), partial(_table, apart=0.7)
SCENARIOS = {
    "table, ward_kmeans": Scenario(_table, _AXES, "ward_kmeans", 500, (20, 20_000), 500),
    "sequences, pam": Scenario(_careers, om_space, "pam", 300, (24, 6_000), 500),
    "table, ward": Scenario(_table, _AXES, "ward", 500, (40, 10_000), 150),
    "close classes, ward_kmeans": Scenario(_CLOSE, _AXES, "ward_kmeans", 500, (20, 20_000), 150),
    "large table, ward_kmeans": Scenario(_table, _AXES, "ward_kmeans", 6000, (30, 20_000), 60, 600),
    "large table, ward": Scenario(_table, _AXES, "ward", 6000, (100, 6_000), 60, 600),
}


def intervals(name: str, rows: int, refits: int, number: int) -> np.ndarray:
    """Draw a survey, and return (effects, 5): estimate, low, high, refit_low and refit_high.

    The east is sampled three times as densely as the west, and weights vary within both. The
    effects are those of two predictors on each cluster, and of the clusters on an outcome.
    """
    scenario, random = SCENARIOS[name], np.random.default_rng([2027, rows, number])
    east, age = random.random(rows) < 0.5, random.normal(size=rows)
    weights = np.where(east, 1, 3) * random.uniform(0.5, 1.5, rows)
    shares = softmax(np.column_stack([np.ones(rows), east, age]) @ _LOG_ODDS.T, axis=1)
    classes = random.multinomial(1, shares).argmax(axis=1)
    income = np.array([0, 1.5, -1])[classes] + 0.3 * age + random.normal(size=rows)
    data, cluster = scenario.make(random, classes, weights), ALGORITHMS[scenario.algorithm].run
    # The planted classes only name the clusters, alike in every simulation.
    labels = matched(classes, cluster(scenario.space_of(data), [K]).labels[0], weights, K)

    known = covariates_of(pd.DataFrame({"east": east, "age": age, "income": income}), rows)
    sample, clusters = Sample.of(rows, weights), as_variable(labels)
    models = [Model(clusters, known[:2], sample), Model(known[2], known[:2], sample, clusters)]
    results = [each.result for each in models]
    if refits:
        again = Reclustering(data, scenario.space_of, cluster, scenario.size, number)
        population = population_of(data.cases, sample, known)
        results = refitted(models, labels, population, again, refits)[0]
    effects = [*results[0].effects, *results[1].effects[: K - 1]]
    return np.array([[x.estimate, x.low, x.high, x.refit_low, x.refit_high] for x in effects])


def large_sample_effects(name: str) -> np.ndarray:
    count, rows = SCENARIOS[name].large
    return np.mean([intervals(name, rows, 0, 10**6 + n)[:, 0] for n in range(count)], axis=0)
