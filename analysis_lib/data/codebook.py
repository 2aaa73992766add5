"""What the columns of a file mean: their questions, their answers and their codes for no answer."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.files.numbers import PLAIN_NUMBER, without_codes
from analysis_lib.data.text import BLANKS, as_label, folded, natural_order

VariableType = Literal["number", "ordered", "unordered", "date", "time"]
DateUnit = Literal["quarter", "month", "week"]

_LONGEST = 48  # letters in a title
_END_OF_STEM = re.compile(r" [-–] | \[|[:?…] (?![-–\[])|\.\.\. ")


@dataclass(frozen=True)
class Variable:
    """One column. Codes are spelt as a clean CSV file would have them: 1.0 is "1".

    This is part of `typology.json`: a change to its fields needs a new format version.
    """

    label: str = ""
    """The text of the question."""
    type: VariableType | None = None
    """None where only the cells can tell."""
    values: dict[str, str] = field(default_factory=dict)
    """The label of each code, in order. A factor's levels are their own codes."""
    missing: tuple[str, ...] = ()
    """The codes, or the labels, that stand for no answer."""
    missing_ranges: tuple[tuple[float, float], ...] = ()
    unit: DateUnit | None = None
    """What each date is the first day of."""
    separator: str | None = None
    """What separates the answers that one cell lists; empty if none does, and None if unknown."""
    range: tuple[float, float] | None = None
    """Of a study's numbers, and of their scale."""
    by_code: bool = False
    """Whether the codes are the numbers, even where their labels are other numbers."""

    @property
    def is_coded(self) -> bool:
        """Whether some cells stand for something else than they say."""
        return bool(self.values or self.missing or self.missing_ranges)

    @cached_property
    def answers(self) -> dict[str, str]:
        """The label of each code that stands for an answer."""
        given = {code: self.label_of(code) for code in self.values}
        return {code: label for code, label in given.items() if label not in BLANKS}

    @property
    def is_categorical(self) -> bool:
        return self.type in ("ordered", "unordered")

    @property
    def has_number_codes(self) -> bool:
        return bool(self.answers) and all(map(PLAIN_NUMBER.fullmatch, self.answers))

    @property
    def scale(self) -> dict[float, str]:
        """The number that each labelled answer is read as."""
        numbers = {self.number_of(code): label for code, label in self.answers.items()}
        return {float(x): label for x, label in numbers.items() if PLAIN_NUMBER.fullmatch(x)}

    def with_missing(self, codes: Iterable[object]) -> Self:
        more = [spelling for code in codes for spelling in (as_label(code), str(code))]
        return replace(self, missing=tuple(dict.fromkeys([*self.missing, *more]))) if more else self

    def label_of(self, code: str) -> str:
        """Return a code's label, or the code if it has none, or "" if it stands for no answer."""
        label = self.values.get(code, code)
        if code in self.missing or label in self.missing:
            return ""
        if self.missing_ranges and PLAIN_NUMBER.fullmatch(code):
            return "" if any(a <= float(code) <= b for a, b in self.missing_ranges) else label
        return label

    def without_missing(self, numbers: Floats) -> Floats:
        """Put NaN in place of the codes that stand for no answer."""
        codes = [code for code in (*self.values, *self.missing) if code not in self.answers]
        numbers = without_codes(numbers, codes)
        for low, high in self.missing_ranges:
            numbers = np.where((low <= numbers) & (numbers <= high), np.nan, numbers)
        return numbers

    def codes_of(self, cells: list[str]) -> list[str]:
        """Return the codes of a column's distinct cells, which may hold codes or labels.

        Where a cell could be either, as "2" can, the reading that fits more of the cells is taken.
        """
        if not self.values:
            return cells
        exact = {label: code for code, label in self.values.items()}
        alike = {folded(label): code for label, code in exact.items()}
        by_label = [exact.get(cell) or alike.get(folded(cell)) for cell in cells]
        are_labels = sum(map(bool, by_label)) > sum(cell in self.values for cell in cells)
        return [
            code if code and (are_labels or cell not in self.values) else cell
            for cell, code in zip(cells, by_label, strict=True)
        ]

    @cached_property
    def quantities(self) -> dict[str, str]:
        """What each code stands for as a number, where that is not the code itself.

        If most labels are numbers, they are the values. A label in words then has a number only
        if the others keep step with their codes, as "None" does before "1" and "2". Words that
        have no codes, but are to be read as numbers, count from 1.
        """
        if self.by_code:
            return {}
        numbers = {code: x for code, x in self.answers.items() if PLAIN_NUMBER.fullmatch(x)}
        if 2 * len(numbers) <= len(self.answers):
            are_ranked = self.type == "number" and not any(
                map(PLAIN_NUMBER.fullmatch, self.answers)
            )
            return {code: str(n) for n, code in enumerate(self.answers, 1) if are_ranked}
        if len(numbers) < len(self.answers) and self.has_number_codes:
            shifts = {float(label) - float(code) for code, label in numbers.items()}
            if len(shifts) == 1:
                return {code: as_label(float(code) + min(shifts)) for code in self.answers}
        return self.answers

    def number_of(self, code: str) -> str:
        """Spell the number that a code stands for, or "" if it stands for no answer."""
        return "" if self.label_of(code) in BLANKS else self.quantities.get(code, code)

    def in_order(self, labels: Collection[str]) -> list[str]:
        """Sort some answers. A code without a label takes its place among the other codes."""
        codes = {label: code for code, label in self.values.items()}
        others = natural_order(label for label in labels if label not in codes)
        ordered = [label for label in codes if label in labels] + others
        places = {x: self.quantities.get(code := codes.get(x, x), code) for x in ordered}
        if codes and others and all(map(PLAIN_NUMBER.fullmatch, places.values())):
            return sorted(ordered, key=lambda label: float(places[label]))
        return ordered


class Codebook(dict[str, Variable]):
    """The variables by name. A column of which nothing is known gives an empty one."""

    def __missing__(self, name: str) -> Variable:
        return Variable()

    def title(self, name: str) -> str:
        """Return what readers call a column: its label if it has one, or else its name."""
        return self[name].label or name

    def titles(self, names: Iterable[str]) -> dict[str, str]:
        """Return a title for each of some columns, short enough for a figure and unlike the rest.

        The items of a grid lose the question that they share, if it makes their labels too long.
        """
        labels = {name: _without_name(self[name].label, name) for name in names}
        stems = Counter(stem for label in labels.values() for stem in _stems(label))
        too_long = {x for label in labels.values() if len(label) > _LONGEST for x in _stems(label)}
        titles = {}
        for name, label in labels.items():
            stem = max(
                (x for x in _stems(label) if stems[x] > 1 and x in too_long), key=len, default=""
            )
            item = label.removeprefix(stem).removesuffix("]" if stem.endswith("[") else "")
            # An equals sign would be taken for the one between a question and its answer.
            titles[name] = _shortened(re.sub(r" ?= ?", ": ", item.strip())) or name
        uses = Counter(titles.values())
        return {
            x: title if uses[title] == 1 or title == x else f"{title} ({x})"
            for x, title in titles.items()
        }


def _without_name(label: str, name: str) -> str:
    return re.sub(rf"(?i)^{re.escape(name)}\s*[.:)-]\s+", "", label) if label else ""


def _stems(label: str) -> list[str]:
    return [label[: mark.end()] for mark in _END_OF_STEM.finditer(label)]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def value_labels(labels: Mapping[str, object]) -> dict[str, str]:
    """Tidy the label of each code. Codes that share a label are kept apart."""
    named = {as_label(code): as_label(label) for code, label in labels.items()}
    uses = Counter(named.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({code})"
        for code, label in named.items()
        if label and code
    }
