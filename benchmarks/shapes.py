"""Seeded sequences and tables of many shapes, on which no kernel was tuned."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al


@dataclass(frozen=True)
class Shape:
    rows: int
    positions: int = 60
    states: int = 6
    change: float = 0.08
    """The chance of leaving a state at each position."""
    shortest: float = 1
    """The least length, as a share of the positions."""
    distinct: float = 1
    """The number of sequences that the rows are drawn from, as a share of the rows."""

    @property
    def alphabet(self) -> list[str]:
        return [f"s{state:02}" for state in range(self.states)]

    @cached_property
    def frame(self) -> Any:
        """Return the columns id, weight, group and p1, p2, ... of a chain with uneven rates."""
        random = np.random.default_rng(1)
        drawn = round(self.rows * self.distinct)
        pulls = random.dirichlet(np.full(self.states - 1, 2))
        jumps = 1 + random.choice(self.states - 1, (drawn, self.positions), p=pulls)
        jumps *= random.random(jumps.shape) < self.change
        codes = (random.integers(self.states, size=(drawn, 1)) + jumps.cumsum(1)) % self.states
        shortest = int(self.shortest * self.positions)
        lengths = random.integers(shortest, self.positions + 1, (drawn, 1))
        codes[np.arange(self.positions) >= lengths] = -1
        if drawn < self.rows:
            codes = codes[random.integers(drawn, size=self.rows)]
        columns = {
            "id": np.arange(1, self.rows + 1),
            "weight": random.lognormal(0, 0.3, self.rows).round(2),
            "group": random.choice(list("abcd"), self.rows),
        }
        states = (pd.Categorical.from_codes(column, self.alphabet) for column in codes.T)
        return pd.DataFrame(columns | {f"p{at}": each for at, each in enumerate(states, 1)})

    def sequences(self) -> Any:
        return al.Sequences.from_wide(self.frame.loc[:, "p1":], self.frame.weight, self.alphabet)

    def file(self, folder: Path) -> Path:
        path = folder / f"shape-{hash(self):x}.csv"
        if not path.exists():
            self.frame.to_csv(path, index=False)
        return path


SHAPES = {
    "100 sequences": Shape(100),
    "12 positions": Shape(1000, positions=12, change=0.3),
    "500 positions": Shape(100, positions=500, change=0.02),
    "3 states": Shape(500, states=3),
    "40 states": Shape(500, states=40),
    "constant change": Shape(400, change=0.95),
    "ragged lengths": Shape(500, shortest=0.1),
    "mostly duplicates": Shape(3000, distinct=0.05),
}


def survey(rows: int, numbers: int, questions: int) -> Any:
    """Return a table of five overlapping types; a question has four answers."""
    random, width = np.random.default_rng(1), numbers + questions
    values = random.normal(size=(5, width))[random.integers(5, size=rows)]
    frame = pd.DataFrame(values + random.normal(size=values.shape)).round(3).add_prefix("v")
    for name in frame.columns[numbers:]:
        frame[name] = pd.qcut(frame[name], 4, labels=[f"{name}{x}" for x in "abcd"])
    return frame
