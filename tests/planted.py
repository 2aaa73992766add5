"""Data with known classes, and their spaces."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import analysis_lib as al
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import table_measure, typed_table


def planted_points(n, classes, apart=6.0, seed=1):
    """Gaussians of deviation 1, each on an axis of its own."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=n)
    return apart * np.eye(classes)[truth] + random.normal(size=(n, classes)), truth


def planted_answers(n, classes, loyalty=0.6, questions=20, seed=1):
    """Rows that give their class's answer out of four, or else any."""
    random = np.random.default_rng(seed)
    truth, models = random.integers(classes, size=n), random.integers(4, size=(classes, questions))
    noise = random.integers(4, size=(n, questions))
    codes = np.where(random.random(noise.shape) < loyalty, models[truth], noise)
    return pd.DataFrame(np.array(list("abcd"))[codes]).add_prefix("q"), truth


def point_space(rows, weights=None, weight_type=None):
    points = al.Points.from_array(rows, weights, weight_type)
    return Space(points.cases, table_measure(points), points)


def answer_space(frame, weights=None):
    records = typed_table(frame, weights)
    return Space(records.cases, table_measure(records, "matching"))


def agreement(labels, truth):
    """The share of rows that are classed alike, under the best pairing of classes."""
    table = pd.crosstab(labels, truth).to_numpy()
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)
