"""Seeded datasets with and without types, and the verdict on one, reached in memory."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import analysis_lib as al
from analysis_lib.pipeline.check import check_study
from analysis_lib.pipeline.repeats import pipeline_of
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.problems import Problems, located
from analysis_lib.validation.valleys import find_valleys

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


class Outcome(NamedTuple):
    is_distinct: bool
    k: int


def study_of(data: Any, wide: bool = False) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the frame and the keys of the default study of some data, or of a wider sweep."""
    keys: dict[str, Any]
    if isinstance(data, al.Sequences):
        frame = pd.DataFrame(data.codes[data.cases.of_row])
        keys, distances = {"kind": "sequences"}, {"om": "om", "hamming": "hamming"}
    else:
        frame = data.to_frame()
        keys = {"kind": "table", "categorical": list(data.categorical) or None}
        distances = {"euclidean": "euclidean", "gower": "gower"}
    if wide:
        keys |= {"distances": distances, "algorithms": ["ward", "average", "pam"]}
    return frame, keys | {"columns": frame.columns}


def outcome(data: Any, wide: bool = False, **changes: Any) -> Outcome:
    frame, keys = study_of(data, wide)
    summary = al.run(frame, **keys | changes).summary
    return Outcome(summary["verdict"] == "distinct", summary["chosen"]["k"])


def has_valleys(data: Any, seed: int, **changes: Any) -> bool:
    """Whether any solution of the default study has a valley at every border.

    Without one no verdict can be distinct, so most datasets without types need no more work.
    """
    (frame, keys), sources = study_of(data), Sources()
    keys |= changes | {"path": sources.named(frame, "the frame")}
    content = located({"seed": seed, "datasets": {"data": keys}})
    checked = check_study(content, sources, Problems("benchmark"))[1]["data"]
    sweep, data = checked.sweep, checked.dataset.data
    (name,) = sweep.distances
    space_of, algorithms = pipeline_of(sweep, data, name)
    space = space_of(data)
    partitions = [x for cluster in algorithms.values() for x in cluster(space, sweep.ks).labels]
    return any(each.part_all for each in find_valleys(data, space, partitions, seed=seed))
