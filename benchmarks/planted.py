"""Seeded datasets with and without types, and the verdict on one, reached in memory."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import analysis_lib as al
from analysis_lib.criteria.evaluation import evaluate
from analysis_lib.study.stages.validate import draw_nulls, resample, road_of
from analysis_lib.validation.selection import choose_with_evidence
from analysis_lib.validation.verdict import verdict_on

STATES, POSITIONS, QUESTIONS, ANSWERS = 6, 36, 30, 4


def _sequences(codes: np.ndarray) -> Any:
    return al.Sequences.from_wide(codes, alphabet=range(STATES))


def _answers(codes: np.ndarray) -> Any:
    return al.Table.from_frame(pd.DataFrame(codes), categorical=range(codes.shape[1]))


def _correlated(random: Generator, n: int) -> np.ndarray:
    """Draw 4 to 10 standard normal columns that share one to three factors."""
    loadings = random.normal(size=(random.integers(1, 4), random.integers(4, 11)))
    common = random.normal(size=(n, len(loadings))) @ loadings
    return (common + random.normal(size=common.shape)) / np.sqrt(1 + (loadings**2).sum(axis=0))


def one_chain(random: Generator, n: int) -> Any:
    stays = random.uniform(0.85, 0.98, (STATES, 1))
    rates = stays * np.eye(STATES) + (1 - stays) * random.dirichlet(np.ones(STATES), STATES)
    codes = [random.choice(STATES, n, p=random.dirichlet(np.full(STATES, 2)))]
    for _ in range(POSITIONS - 1):
        codes.append(random.multinomial(1, rates[codes[-1]]).argmax(axis=1))
    return _sequences(np.column_stack(codes))


def box(random: Generator, n: int) -> Any:
    sides = random.uniform(1, 5, random.integers(2, 11))
    return al.Table.from_frame(random.random((n, len(sides))) * sides)


def gaussian(random: Generator, n: int) -> Any:
    return al.Table.from_frame(_correlated(random, n))


def skewed(random: Generator, n: int) -> Any:
    return al.Table.from_frame(np.exp(random.uniform(0.5, 1) * _correlated(random, n)))


def independent_answers(random: Generator, n: int) -> Any:
    shares = random.dirichlet(np.full(ANSWERS, 4), QUESTIONS)
    return _answers(random.multinomial(1, shares, (n, QUESTIONS)).argmax(axis=2))


def one_trait(random: Generator, n: int) -> Any:
    """Answers on scales that follow one trait, under codes that hide their order."""
    loadings = random.uniform(0.4, 0.85, QUESTIONS)
    noise = np.sqrt(1 - loadings**2) * random.normal(size=(n, QUESTIONS))
    leanings = random.normal(size=(n, 1)) * loadings + noise
    cuts = np.linspace(-0.8, 0.8, ANSWERS - 1) + random.normal(0, 0.3, (QUESTIONS, 1))
    codes = random.permuted(np.tile(np.arange(ANSWERS), (QUESTIONS, 1)), axis=1)
    return _answers(codes[np.arange(QUESTIONS), (leanings[..., None] > cuts).sum(axis=2)])


def members(random: Generator, n: int, k: int) -> np.ndarray:
    """Give n cases a type each. The smallest type holds 5%."""
    shares = 0.05 + np.r_[0, (1 - 0.05 * k) * random.dirichlet(np.full(k - 1, 3))]
    return np.cumsum(shares).searchsorted((np.arange(n) + 0.5) / n)


def paths(random: Generator, n: int, k: int) -> Any:
    """Different paths of three spells, with jittered timing and 10% of the cells at random."""
    orders: dict[tuple[int, ...], None] = {}
    while len(orders) < k:
        orders[tuple(random.permutation(STATES)[:3])] = None
    types = members(random, n, k)
    turns = POSITIONS * (np.array([1, 2]) / 3 + random.uniform(-0.08, 0.08, (k, 2)))
    turns = turns[types] + random.normal(0, 0.05 * POSITIONS, (n, 2))
    spells = (np.arange(POSITIONS)[:, None] >= turns[:, None]).sum(axis=2)
    codes = np.array(list(orders))[types[:, None], spells]
    noise = random.integers(STATES, size=codes.shape)
    return _sequences(np.where(random.random(codes.shape) < 0.1, noise, codes))


def blobs(random: Generator, n: int, k: int) -> Any:
    """Round normal clusters in 4 to 10 columns; the closest centres are 5 deviations apart."""
    centres = random.normal(size=(k, random.integers(4, 11)))
    centres *= 5 / np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(k, 1)].min()
    points = centres[members(random, n, k)]
    return al.Table.from_frame(points + random.normal(size=points.shape))


def classes(random: Generator, n: int, k: int) -> Any:
    """Each class gives its own answer to a question 60% of the time, and otherwise another."""
    own = random.integers(ANSWERS, size=(k, QUESTIONS))[members(random, n, k)]
    other = (own + random.integers(1, ANSWERS, own.shape)) % ANSWERS
    return _answers(np.where(random.random(own.shape) < 0.6, own, other))


WITHOUT_TYPES: dict[str, Callable[[Generator, int], Any]] = {
    "one Markov chain": one_chain,
    "a uniform box": box,
    "one correlated Gaussian": gaussian,
    "one skewed population": skewed,
    "independent answers": independent_answers,
    "answers driven by one trait": one_trait,
}
WITH_TYPES: dict[str, Callable[[Generator, int, int], Any]] = {
    "sequences": paths,
    "numbers": blobs,
    "answers": classes,
}


def settings_for(data: Any, wide: bool = False, **changes: Any) -> dict[str, Any]:
    """Return the settings of the default study, or of a wider sweep."""

    def entry(method: str, algorithms: list[str], **options: Any) -> dict[str, Any]:
        return {
            "method": method,
            "options": options,
            "algorithms": {x: [x, {}] for x in algorithms},
        }

    if isinstance(data, al.Sequences):
        kind, sweep = "sequences", {"om": entry("om", ["ward", "pam"], substitution=2, indel=1)}
        more = {"hamming": entry("hamming", ["ward", "average", "pam"])}
    else:
        axes = entry("euclidean", ["ward", "ward_kmeans"], factorial={"rare": 0.02})
        kind, sweep = "table", {"euclidean": axes}
        more = {"gower": entry("gower", ["ward", "average", "pam"])}
    return {
        "module": f"analysis_lib.study.kinds.{kind}.compare",
        "kind": kind,
        "sweep": sweep | (more if wide else {}),
        "ks": list(range(2, 11)),
        **{"draws": 99, "resamples": 50, "sample": 500, "nulls": [], "seed": 1, "part": [0, 1]},
        **changes,
    }


class Outcome(NamedTuple):
    is_distinct: bool
    k: int


def outcome(data: Any, settings: dict[str, Any]) -> Outcome:
    """Sweep, test, choose and resample, with the functions that the workflow's jobs call."""
    solutions = []
    for distance in settings["sweep"]:
        road = road_of(data, distance, settings)
        space = road.space(data)
        for name, cluster in road.algorithms.items():
            solutions += evaluate(space, cluster(space, settings["ks"]), distance, name).solutions
    evidence = draw_nulls(data, settings)
    chosen = choose_with_evidence(solutions, evidence).solution
    if not evidence.is_separated(chosen.key):  # no resampling could make it distinct
        return Outcome(False, chosen.k)
    stability = resample(data, chosen, settings)
    verdict = verdict_on(chosen, data.cases.row_weights, evidence, stability)
    return Outcome(verdict.name == "distinct", chosen.k)
