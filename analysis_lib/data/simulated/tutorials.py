"""Seeded simulators of the tutorials' data: a panel with dropouts, and a labelled survey.

python -m analysis_lib.data.simulated.tutorials config/data
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from analysis_lib.data.simulated.careers import simulate_careers

_MONTHS = 72
_WORK = {"FE": "college", "HE": "university", "employment": "job", "joblessness": "jobless"}

_SEGMENT_SHARES = 0.34, 0.28, 0.22, 0.16
_STATEMENTS = {  # the mean answer of the hurried, the thrifty, cooks and the careful
    "I have no time to cook": (4.3, 2.6, 1.7, 2.8),
    "I often buy ready meals": (4.1, 2.7, 1.6, 1.9),
    "I shop as fast as I can": (4.2, 2.5, 2.4, 2.5),
    "I compare prices": (2.4, 4.4, 2.8, 2.8),
    "I wait for special offers": (2.5, 4.2, 2.5, 2.0),
    "I keep to a food budget": (2.3, 4.1, 2.6, 2.9),
    "I love cooking": (1.9, 2.8, 4.5, 3.1),
    "I try new recipes": (2.1, 2.4, 4.3, 3.2),
    "I cook for friends": (2.3, 2.5, 4.1, 2.6),
    "I read the ingredients": (2.1, 2.6, 3.2, 4.5),
    "I pay more for organic food": (2.4, 1.7, 3.1, 4.3),
    "I avoid sugar": (2.3, 2.6, 2.5, 4.2),
}
_ITEMS = {f"q{number}": text for number, text in enumerate(_STATEMENTS, 1)}
_DONT_KNOW = 9
_SCALE = "Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"
_AGREEMENT = dict(enumerate(_SCALE, 1)) | {_DONT_KNOW: "Don't know"}
_LABELS: Any = _ITEMS | {"sex": "Sex", "age": "Age", "weight": "Weight"}
_ANSWERS: Any = dict.fromkeys(_ITEMS, _AGREEMENT) | {
    "sex": {1: "Man", 2: "Woman"},
    "age": {1: "18 to 34", 2: "35 to 54", 3: "55 and over"},
}


def simulate_panel(n: int, seed: int = 1) -> pd.DataFrame:
    """Return made-up young people, with their work and their home month by month, and a wage.

    Those who study leave home sooner, and those in the East form couples sooner. One in seven
    drops out, at random.
    """
    careers, random = simulate_careers(n, _MONTHS, seed), np.random.default_rng([seed, 1])
    work = careers.loc[:, "m1":].astype(str).replace(_WORK).to_numpy()
    studies, jobless = ((work == state).mean(axis=1) for state in ("university", "jobless"))
    is_east, month = random.random(n) < 0.35, np.arange(_MONTHS)
    leaves = random.gamma(12, np.where(studies > 0.3, 27, np.where(is_east, 52, 72)) / 12)
    pairs = leaves + random.exponential(np.where(studies > 0.3, 70, np.where(is_east, 4, 20)))
    steps = (month >= leaves[:, None]).astype(int) + (month >= pairs[:, None])
    home = np.take(["parents", "alone", "couple"], steps)
    is_seen = month < np.where(random.random(n) < 1 / 7, random.integers(24, 66, n), 99)[:, None]
    wage = 1900 * np.exp(0.5 * studies - 0.45 * jobless - 0.1 * is_east + random.normal(0, 0.2, n))
    people = careers[["id", "weight", "sex", "good_grades"]].assign(
        region=np.where(is_east, "East", "West"), wage=wage.round(-1).astype(int)
    )
    channels = [
        pd.DataFrame(np.where(is_seen, states, ""), columns=[f"{name}{m + 1}" for m in month])
        for name, states in (("work", work), ("home", home))
    ]
    return pd.concat([people, *channels], axis=1)


def simulate_survey(n: int, seed: int = 1) -> pd.DataFrame:
    """Return the codes of made-up respondents, from four segments, who rate twelve statements.

    Some agree more readily than others, and 2% of answers are "Don't know". The old are
    oversampled, which the weights undo.
    """
    random = np.random.default_rng(seed)
    segments = random.choice(len(_SEGMENT_SHARES), n, p=_SEGMENT_SHARES)
    means = np.transpose([*_STATEMENTS.values()])[segments] + random.normal(0, 0.3, (n, 1))
    answers = random.normal(means, 0.8).round().clip(1, len(_SCALE)).astype(int)
    answers[random.random(answers.shape) < 0.02] = _DONT_KNOW
    age = 1 + np.digitize(random.normal(np.take([40, 50, 48, 57], segments), 15), [35, 55])
    weights = np.take([1.3, 1, 0.8], age - 1) * random.lognormal(0, 0.2, n)
    sex = 1 + (random.random(n) < np.take([0.4, 0.52, 0.55, 0.66], segments))
    opening = {"id": np.arange(1, n + 1), "weight": (weights / weights.mean()).round(2)}
    return pd.DataFrame(opening | dict(zip(_ITEMS, answers.T, strict=True))).assign(
        sex=sex, age=age
    )


def write_tutorial_data(folder: Path) -> None:
    simulate_panel(600).to_csv(folder / "simulated_panel.csv", index=False)
    survey = simulate_survey(1000)
    pyreadstat.write_sav(
        survey,
        str(folder / "simulated_survey.sav"),
        file_label="Simulated data: made-up attitudes to food",
        column_labels=_LABELS,
        variable_value_labels=_ANSWERS,
        variable_measure=dict.fromkeys([*_ITEMS, "age"], "ordinal"),
        variable_format=dict.fromkeys(survey, "F4.0") | {"weight": "F4.2"},
        row_compress=True,
    )
    simulate_survey(500, seed=2).to_csv(folder / "simulated_next_wave.csv", index=False)


if __name__ == "__main__":
    write_tutorial_data(Path(sys.argv[1]))
