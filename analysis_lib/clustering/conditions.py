"""Clusters that are defined by conditions on features, and those conditions in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.features import Feature, Vocabulary, feature_table
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table

_RANKS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Condition:
    """The values of one feature that a cluster takes."""

    feature: Feature
    over: float | None = None
    up_to: float | None = None
    answers: tuple[str, ...] | None = None
    takes_known: bool = True
    takes_missing: bool = False
    """An answer that the study never saw counts as missing."""
    has_missing: bool = False
    """Whether the study had such cases here, so that the definition must speak of them."""

    def narrowed(self, other: Self) -> Self:
        """Return what both this and a later condition on the same feature take."""
        answers = self.answers and tuple(x for x in self.answers if x in (other.answers or ()))
        return replace(
            self,
            over=max((x for x in (self.over, other.over) if x is not None), default=None),
            up_to=min((x for x in (self.up_to, other.up_to) if x is not None), default=None),
            answers=answers,
            takes_known=self.takes_known and other.takes_known,
            takes_missing=self.takes_missing and other.takes_missing,
        )

    def holds(self, table: Table) -> Flags:
        """Flag the rows that meet it, in a table of features."""
        if self.feature.levels is not None:
            taken = [level in (self.answers or ()) for level in self.feature.levels]
            return np.array([*taken, self.takes_missing])[table.answers_to(self.feature.name)[0]]
        values = table.values_of(self.feature.name)
        inside = values > (-np.inf if self.over is None else self.over)
        inside &= values <= (np.inf if self.up_to is None else self.up_to)
        return np.where(np.isnan(values), self.takes_missing, inside & self.takes_known)

    def in_words(self, words: Vocabulary) -> str:
        feature = self.feature
        if feature.kind == "column":
            name, values = words.title(feature), self._range("{:,.12g}".format)
            if feature.levels is not None:
                is_denied, values = self._choice(str)
                values = "not " * bool(is_denied and values) + values
            known = f"{name} is {values or 'known'}"
            return self._or_missing(known, f"{name} is missing", " or missing")
        if feature.kind == "state":
            when, (is_denied, states) = words.when(feature), self._choice(words.state)
            known = f"{'not ' * is_denied}in {states}" if states else "still observed"
            known += f" ({feature.channel})" * bool(feature.channel and states)
            return self._or_missing(f"{known} {when}", f"no longer observed {when}", ", or ended")
        state, span = words.state(feature.state, feature.channel), self._span(words.duration)
        spell = f"{_RANKS[feature.place]} spell in {state}"
        if feature.kind == "spell_start":
            known = f"a {spell}" + f" after {span}" * bool(span)
            return self._or_missing(known, f"no {spell}", ", or none")
        if self.up_to == 0:
            return f"never in {state}" if feature.kind == "duration" else f"no {spell}"
        return f"{span} in {state}" if feature.kind == "duration" else f"{span} in a {spell}"

    def _or_missing(self, known: str, missing: str, either: str) -> str:
        if not self.takes_known:
            return missing
        return known + either * (self.takes_missing and self.has_missing)

    def _range(self, spell: Callable[[float], str]) -> str:
        bounds = {"over": self.over, "at most": self.up_to}.items()
        return " and ".join(f"{word} {spell(x)}" for word, x in bounds if x is not None)

    def _span(self, duration: Callable[[float], str]) -> str:
        """Spell a range of time, which passes in whole steps."""
        if self.over is None or self.up_to is None:
            return "some time" if (self.over, self.up_to) == (0, None) else self._range(duration)
        low, high = duration(self.over + 1), duration(self.up_to)
        number, _, unit = low.partition(" ")
        is_same_unit = high.partition(" ")[2].rstrip("s") == unit.rstrip("s") and " " not in unit
        return high if low == high else f"{number if is_same_unit else low} to {high}"

    def _choice(self, spell: Callable[[str], str]) -> tuple[bool, str]:
        """Return whether it is shorter to name the answers that are not taken, and the answers."""
        levels, taken = self.feature.levels or (), self.answers or ()
        others = [level for level in levels if level not in taken]
        if self.feature.ordered and others and len(taken) > 2:
            return False, f"{taken[0]} to {taken[-1]}"
        is_denied = not others or (len(others) < len(taken) - 1 and not self.feature.ordered)
        words = [*map(spell, others if is_denied else taken)]
        return is_denied, " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class RuleSet:
    """The conditions of each cluster. Any case meets all those of exactly one."""

    conditions: tuple[tuple[Condition, ...], ...]

    @property
    def features(self) -> list[Feature]:
        return list(dict.fromkeys(each.feature for rule in self.conditions for each in rule))

    def definitions(self, words: Vocabulary | None = None) -> list[str]:
        """Define each cluster in words."""
        return [
            "; ".join(each.in_words(words or Vocabulary()) for each in rule) or "all"
            for rule in self.conditions
        ]

    def apply(self, data: Table | Sequences, rows: Indices | None = None) -> Indices:
        """Return the cluster of some rows, by default of all."""
        rows = np.arange(len(data)) if rows is None else rows
        return self.classify(feature_table(data, self.features, rows, np.ones(len(rows))))

    def classify(self, table: Table) -> Indices:
        """Do the same for a table that holds the features."""
        labels = np.zeros(len(table), np.intp)
        for cluster, rule in enumerate(self.conditions):
            labels[np.all([each.holds(table) for each in rule], axis=0)] = cluster
        return labels

    def in_order(self, order: Sequence[int] | Indices) -> Self:
        return replace(self, conditions=tuple(self.conditions[cluster] for cluster in order))
