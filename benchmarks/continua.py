"""Seeded datasets of one population that varies by degrees, and so holds no types."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import analysis_lib as al

POSITIONS = 36


def _sequences(codes: np.ndarray) -> Any:
    return al.Sequences.from_wide(codes)


def one_event(random: Generator, n: int) -> Any:
    """Everyone moves once, at a bell-shaped age."""
    ages = random.normal(random.uniform(14, 22), random.uniform(3, 7), (n, 1))
    return _sequences((np.arange(POSITIONS) >= ages).astype(int))


def propensity(random: Generator, n: int) -> Any:
    """Two states; each person has a chance of the second, and these chances are bell-shaped."""
    alpha, beta = random.uniform(2, 6, 2)
    chances = random.beta(alpha, beta, (n, 1))
    return _sequences((random.random((n, POSITIONS)) < chances).astype(int))


def quintiles(random: Generator, n: int) -> Any:
    """A personal level plus noise, cut into five bands at each position."""
    incomes = random.normal(size=(n, 1)) + random.normal(0, random.uniform(0.3, 1), (n, POSITIONS))
    return _sequences(incomes.argsort(axis=0).argsort(axis=0) * 5 // n)


def log_normal_spells(random: Generator, n: int) -> Any:
    """One process: its states follow in a fixed order or at random, with log-normal durations."""
    n_states, shape = random.integers(3, 6), (n, POSITIONS)
    durations = random.lognormal(np.log(random.uniform(6, 12)), random.uniform(0.4, 0.8), shape)
    spells = (np.arange(POSITIONS)[:, None] >= durations.cumsum(axis=1)[:, None]).sum(axis=2)
    if random.random() < 0.5:
        return _sequences(np.minimum(spells, n_states - 1))
    moves = np.c_[random.integers(n_states, size=n), random.integers(1, n_states, shape)]
    return _sequences(np.take_along_axis(moves.cumsum(axis=1) % n_states, spells, axis=1))


def response_styles(random: Generator, n: int) -> Any:
    """Five-point items from one trait, with a varying taste for extreme answers."""
    items = random.integers(8, 21)
    leanings = 0.7 * random.normal(size=(n, 1)) + 0.7 * random.normal(size=(n, items))
    leanings *= random.lognormal(0, random.uniform(0.3, 0.7), (n, 1))
    frame = pd.DataFrame(np.digitize(leanings, [-1.2, -0.4, 0.4, 1.2]) + 1)
    return al.Table.from_frame(frame, categorical=range(items) if random.random() < 0.5 else ())


def curve(random: Generator, n: int) -> Any:
    """Numbers along an arc, a parabola, a wave or a helix, with noise."""
    t = random.uniform(-1, 1, n)
    shapes = (
        (np.cos(2.2 * t), np.sin(2.2 * t)),
        (t, 2 * t**2),
        (t, np.sin(np.pi * t), t**2),
        (np.cos(4 * t), np.sin(4 * t), t),
    )
    points = np.column_stack(shapes[random.integers(len(shapes))])
    return al.Table.from_frame(points + random.normal(0, random.uniform(0.03, 0.15), points.shape))


def cloud_beside_groups(random: Generator, n: int) -> Any:
    """One long cloud and two tight groups: three types, so that a fourth cluster cuts the cloud."""
    points, fifth = random.normal(size=(n, random.integers(2, 6))), n // 5
    points[: 2 * fifth] *= 0.3
    points[:fifth, :2] += (-5, 9)
    points[fifth : 2 * fifth, :2] += (5, 9)
    points[2 * fifth :, 0] *= 2.5
    points[: 2 * fifth, 2:] += 4
    return al.Table.from_frame(points)


def one_absence(random: Generator, n: int) -> Any:
    """Everyone is away once, for a bell-shaped time, from any moment."""
    lengths = random.normal(random.uniform(6, 14), 2, (n, 1))
    since = np.arange(POSITIONS) - random.uniform(0, POSITIONS - lengths)
    return _sequences(((since >= 0) & (since < lengths)).astype(int))


def tastes(random: Generator, n: int) -> Any:
    """Four unordered states, which people revisit according to bell-shaped personal tastes."""
    likings = random.normal(0, random.uniform(0.7, 1.5), (n, 1, 4))
    picks = (likings + random.gumbel(size=(n, POSITIONS, 4))).argmax(axis=2)
    moves = random.random((n, POSITIONS)) < random.uniform(0.15, 0.6)
    last_move = np.maximum.accumulate(moves * np.arange(POSITIONS), axis=1)
    return _sequences(np.take_along_axis(picks, last_move, axis=1))


def purchases(random: Generator, n: int) -> Any:
    """Counts with many zeros, driven by one skewed level of activity."""
    activity = random.gamma(random.uniform(0.8, 3), size=(n, 1))
    rates = random.lognormal(-0.5, 1, random.integers(4, 13))
    return al.Table.from_frame(random.poisson(activity * rates).astype(float))


def ideal_points(random: Generator, n: int) -> Any:
    """People agree with the statements near their own place on one scale, and give their age."""
    places, statements = random.uniform(-2, 2, (n, 1)), np.linspace(-2, 2, random.integers(8, 21))
    chances = 0.9 * np.exp(-(((places - statements) / random.uniform(0.7, 1.5)) ** 2))
    frame = pd.DataFrame(np.where(random.random(chances.shape) < chances, "yes", "no"))
    return al.Table.from_frame(frame.assign(age=45 + 5 * places[:, 0] + random.normal(0, 12, n)))


CONTINUA: dict[str, Callable[[Generator, int], Any]] = {
    "one event at a bell-shaped age": one_event,
    "two states with a personal propensity": propensity,
    "a personal level cut into quintiles": quintiles,
    "spells of log-normal duration": log_normal_spells,
    "one trait with response styles": response_styles,
    "numbers along a curve": curve,
}
HELD_OUT: dict[str, Callable[[Generator, int], Any]] = {
    "one absence at any time": one_absence,
    "personal tastes for four states": tastes,
    "counts driven by one level of activity": purchases,
    "answers near an ideal point": ideal_points,
}
"""These played no part in the design of the verdict."""
