"""Seeded simulators of a survey and of a table of counts, for the example study."""

from typing import Any

import numpy as np

# Each tuple runs over four kinds of shopper: weekly stock-up, thrifty, local and online.
_SHARES = 0.34, 0.28, 0.22, 0.16
_AMOUNTS = {  # medians, and the spread of their logarithm
    "weekly_spend": ((150, 62, 88, 135), 0.24),
    "trips_a_month": ((5, 8, 19, 3), 0.28),
    "minutes_a_trip": ((62, 40, 20, 19), 0.25),
    "km_to_shop": ((8, 3.5, 0.9, 3), 0.38),
}
_PERCENTAGES = {"promotions_pct": (22, 48, 9, 15), "organic_pct": (10, 4, 36, 24)}
_ANSWERS = {
    "main_shop": {
        "hypermarket": (84, 10, 3, 8),
        "discounter": (9, 83, 3, 2),
        "local shops": (3, 6, 91, 6),
        "online": (4, 1, 3, 84),
    },
    "transport": {
        "car": (92, 40, 7, 18),
        "bus": (3, 42, 9, 3),
        "foot or bike": (2, 17, 82, 7),
        "delivery": (3, 1, 2, 72),
    },
    "loyalty_card": {"yes": (85, 40, 18, 60), "no": (15, 60, 82, 40)},
    "reads_labels": {
        "rarely": (40, 62, 8, 20),
        "often": (48, 30, 34, 52),
        "always": (12, 8, 58, 28),
    },
    "household": {
        "single": (10, 42, 44, 24),
        "couple": (28, 28, 42, 36),
        "family": (62, 30, 14, 40),
    },
    "area": {"city": (14, 38, 70, 56), "suburb": (50, 40, 18, 32), "country": (36, 22, 12, 12)},
}
_AGES = 46, 43, 56, 37
_OFTEN_SKIPPED = "weekly_spend", "organic_pct", "reads_labels"

_MEANS_OF_TRAVEL = "car", "van", "bus", "train", "bicycle", "foot", "home"
_WAYS_OF_WORKING = {
    "office": (32, 1, 7, 25, 9, 5, 21),
    "site": (44, 40, 4, 2, 2, 3, 5),
    "counter": (33, 1, 32, 6, 6, 21, 1),
    "shifts": (76, 2, 7, 4, 6, 4, 1),
}
_OCCUPATIONS = {  # the number of workers, and their way of working
    "accountants": (310, "office"),
    "programmers": (280, "office"),
    "lawyers": (150, "office"),
    "designers": (120, "office"),
    "builders": (330, "site"),
    "plumbers": (140, "site"),
    "gardeners": (110, "site"),
    "shop assistants": (460, "counter"),
    "waiters": (240, "counter"),
    "cleaners": (270, "counter"),
    "nurses": (380, "shifts"),
    "factory workers": (420, "shifts"),
    "police officers": (130, "shifts"),
    "teachers": (350, "shifts"),
}


def simulate_shoppers(n: int, seed: int = 1) -> Any:
    """Return a DataFrame of made-up households: id, weight, shopping habits and background.

    Each is one of four kinds of shopper. Cities are oversampled, which the weights undo, and three
    questions are skipped by 1% of the households.
    """
    import pandas as pd

    random = np.random.default_rng(seed)
    kinds = random.choice(len(_SHARES), n, p=_SHARES)
    columns: dict[str, Any] = {}
    for name, (medians, spread) in _AMOUNTS.items():
        amounts = np.take(medians, kinds) * random.lognormal(0, spread, n)
        columns[name] = amounts.round(1 if name == "km_to_shop" else 0)
    for name, means in _PERCENTAGES.items():
        shares = np.take(means, kinds) / 100
        columns[name] = (100 * random.beta(22 * shares, 22 * (1 - shares))).round()
    for name, odds in _ANSWERS.items():
        waits = random.exponential(size=(n, len(odds))) / np.transpose([*odds.values()])[kinds]
        columns[name] = np.take(list(odds), waits.argmin(axis=1))
    columns["age"] = random.normal(np.take(_AGES, kinds), 13).clip(18, 90).round()
    weights = np.where(columns["area"] == "city", 0.8, 1.15) * random.lognormal(0, 0.25, n)
    opening = {"id": np.arange(1, n + 1), "weight": (weights / weights.mean()).round(2)}
    frame = pd.DataFrame(opening | columns)
    for name in _OFTEN_SKIPPED:
        frame[name] = frame[name].mask(random.random(n) < 0.01)
    return frame


def simulate_commuting(seed: int = 1) -> Any:
    """Return a DataFrame of made-up counts of workers, by occupation and means of travel."""
    import pandas as pd

    random = np.random.default_rng(seed)
    rows = [
        [name, *random.multinomial(size, random.dirichlet(1.5 * np.array(_WAYS_OF_WORKING[way])))]
        for name, (size, way) in _OCCUPATIONS.items()
    ]
    return pd.DataFrame(rows, columns=["occupation", *_MEANS_OF_TRAVEL])
