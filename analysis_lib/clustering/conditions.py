"""Clusters that are defined by conditions on features, and those conditions in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.features import Feature, feature_table
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import MISSING_STATE
from analysis_lib.data.tables.table import Table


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

    def in_words(self, labels: Mapping[str, str], unit: str) -> str:
        """Spell it, with `labels` for states or columns, and time in a `unit` such as "month"."""
        feature = self.feature
        said = {MISSING_STATE: "a gap"} | dict(labels) if feature.kind != "column" else {}
        state = said.get(feature.state, feature.state)
        if feature.channel and feature.state:
            state += f" ({feature.channel})"
        spell = f"{('first', 'second', 'third', 'fourth', 'fifth')[feature.place % 5]} spell in"
        match feature.kind:
            case "duration" if self.up_to == 0:
                return f"never in {state}"
            case "duration" if (self.over, self.up_to) == (0, None):
                return f"some time in {state}"
            case "duration":
                return f"{self._range(unit)} in {state}"
            case "spell_length" if self.up_to == 0:
                return f"no {spell} {state}"
            case "spell_length":
                return f"{self._range(unit)} in a {spell} {state}"
            case "spell_start":
                span = self._range(unit)
                known = f"a {spell} {state}" + f" after {span}" * bool(span)
                return self._or_missing(known, f"no {spell} {state}", ", or none")
            case "state":
                when = feature.name.split(" at ", 1)[-1]
                is_denied, states = self._choice(said)
                known = f"{'not ' * is_denied}in {states} at {when}" if states else ""
                ended = f"ended before {when}"
                return self._or_missing(known or f"still observed at {when}", ended, ", or ended")
        name = labels.get(feature.name, feature.name)
        if feature.levels is None:
            values = self._range("")
        else:
            is_denied, values = self._choice({})
            values = "not " * bool(is_denied and values) + values
        return self._or_missing(
            f"{name} is {values or 'known'}", f"{name} is missing", " or missing"
        )

    def _or_missing(self, known: str, missing: str, either: str) -> str:
        if not self.takes_known:
            return missing
        return known + either * (self.takes_missing and self.has_missing)

    def _range(self, unit: str) -> str:
        bounds = {"over": self.over, "at most": self.up_to}
        given = {word: bound for word, bound in bounds.items() if bound is not None}
        if unit and self.over is not None and self.up_to is not None:  # time is in whole steps
            words = " to ".join(f"{x:g}" for x in dict.fromkeys([self.over + 1, self.up_to]))
        else:
            words = ", ".join(f"{word} {bound:,.12g}" for word, bound in given.items())
        return words + f" {unit}{'s' * ([*given.values()][-1:] != [1])}" * bool(unit and words)

    def _choice(self, labels: Mapping[str, str]) -> tuple[bool, str]:
        """Return whether it is shorter to name the answers that are not taken, and the answers."""
        levels, taken = self.feature.levels or (), self.answers or ()
        others = [level for level in levels if level not in taken]
        if self.feature.ordered and others and len(taken) > 2:
            return False, f"{taken[0]} to {taken[-1]}"
        is_denied = not others or (len(others) < len(taken) - 1 and not self.feature.ordered)
        words = [labels.get(level, level) for level in (others if is_denied else taken)]
        return is_denied, " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class RuleSet:
    """The conditions of each cluster. Any case meets all those of exactly one."""

    conditions: tuple[tuple[Condition, ...], ...]

    @property
    def features(self) -> list[Feature]:
        return list(dict.fromkeys(each.feature for rule in self.conditions for each in rule))

    def definitions(self, labels: Mapping[str, str] | None = None, unit: str = "") -> list[str]:
        """Define each cluster in words, with `labels` for states or columns."""
        return [
            "; ".join(each.in_words(labels or {}, unit or "position") for each in rule) or "all"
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
