"""A seeded simulator of school-to-work careers, for the example study and the benchmarks."""

from typing import Any

import numpy as np

CAREER_STATES = ("employment", "FE", "HE", "joblessness", "school", "training")
_EMPLOYMENT, _FE, _HE, _JOBLESS, _SCHOOL, _TRAINING = range(6)

# Each pathway: its share of those with and without good grades, the spells that it opens with
# (state, mean share of the period), and the state in which it settles.
_PATHWAYS = (
    (0.42, 0.04, ((_SCHOOL, 0.33),), _HE),
    (0.33, 0.27, ((_FE, 0.42),), _EMPLOYMENT),
    (0.10, 0.32, ((_TRAINING, 0.38),), _EMPLOYMENT),
    (0.12, 0.21, ((_SCHOOL, 0.06),), _EMPLOYMENT),
    (0.03, 0.16, ((_TRAINING, 0.17), (_EMPLOYMENT, 0.08)), _JOBLESS),
)
_DETOURS = (_EMPLOYMENT, _EMPLOYMENT, _FE, _JOBLESS, _JOBLESS, _TRAINING)


def simulate_careers(n: int, months: int = 72, seed: int = 1, detours: float = 0.6) -> Any:
    """Return a DataFrame of made-up young people: id, weight, covariates and monthly states.

    Each follows one of five pathways, with random timing and, on average, `detours` spells
    elsewhere. Those without good grades are oversampled, which the weights undo.
    """
    import pandas as pd

    random = np.random.default_rng(seed)
    good_grades, woman = random.random(n) < 0.36, random.random(n) < 0.5
    parent_jobless = random.random(n) < np.where(good_grades, 0.1, 0.22)
    odds = np.array([pathway[:2] for pathway in _PATHWAYS]).T[1 - good_grades]
    odds[:, 2] *= np.where(woman, 0.6, 1.4)
    odds[:, 4] *= np.where(parent_jobless, 2.5, 0.75)
    pathways = (random.exponential(size=odds.shape) / odds).argmin(axis=1)

    month = np.arange(months)
    codes = np.empty((n, months), np.int8)
    for number, (_, _, opening, settled) in enumerate(_PATHWAYS):
        people = np.flatnonzero(pathways == number)
        lengths = [random.gamma(14, share * months / 14, len(people)) for _, share in opening]
        spell = (month >= np.cumsum(lengths, axis=0)[:, :, None]).sum(axis=0)
        codes[people] = np.array([*(state for state, _ in opening), settled])[spell]
    n_detours = random.poisson(detours, n)
    for detour in range(n_detours.max()):
        people = np.flatnonzero(n_detours > detour)
        start = random.integers(-4, months, (len(people), 1))
        inside = (month >= start) & (month <= start + random.gamma(2, months / 18, start.shape))
        codes[people] = np.where(inside, random.choice(_DETOURS, start.shape), codes[people])

    weights = np.where(good_grades, 1.25, 0.86) * random.lognormal(0, 0.25, n)
    return pd.DataFrame(
        {
            "id": np.arange(1, n + 1),
            "weight": (weights / weights.mean()).round(2),
            "sex": np.where(woman, "woman", "man"),
            "good_grades": np.where(good_grades, "yes", "no"),
            "parent_jobless": np.where(parent_jobless, "yes", "no"),
            "region": random.choice(["north", "east", "south", "west"], n),
        }
        | {f"m{m + 1}": pd.Categorical.from_codes(codes[:, m], CAREER_STATES) for m in month}
    )
