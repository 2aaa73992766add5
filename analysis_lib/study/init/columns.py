"""A file's columns, and the signs by which they show what they are: ids, weights, background."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.clock import DAY
from analysis_lib.data.sequences.states import NO_STATES
from analysis_lib.data.sequences.times import ReadTimes, Times, read_times
from analysis_lib.data.tables.columns import read_column
from analysis_lib.data.text import BLANKS, as_label, natural_order
from analysis_lib.errors import InputError

# Each pattern is matched with the whole of a name or a label, as `words_of` spells it.
ID = re.compile(
    r"(.* )?(id|identifier|identifiant)|id .*|id[a-z]{0,6}\d*|(p|case|resp|pers|hh|user)id|pidp"
    r"|(case|serial|person|subject|patient|participant|respondent|session)( (number|no|nr))?"
    r"|name|nom|code|label|unnamed 0"
)
_WEIGHT = re.compile(
    r"(p|(sampl(e|ing)|survey|design|final|case|person|post stratification) ?)?weights?"
    r"|poids|pondération|gewicht|peso|wgt|pw"
)
_WITH_WEIGHT = re.compile(r".*(weight|wgt|wght|pond).*|(.* )?wt(\d+| .*)?")
_PERHAPS_WEIGHT = re.compile(rf"w\w*\d.*|w|{_WITH_WEIGHT.pattern}")
_BARE_WEIGHT = re.compile(r"(body )?(weight|poids|gewicht|peso|wt)( (in )?(kg|g|lbs?))?")
_HEIGHT = re.compile(r".*(height|taille|größe|altura).*")
_CLERICAL = re.compile(
    r"(.* )?(id|zip|postcode)|fpc\d?|psu|strat(a|um)|(stratum|unit) size|interviewer"
    # What Qualtrics, SurveyMonkey and LimeSurvey record of their own accord.
    r"|response type|progress|finished|duration in seconds|location l\w+tude|ip ?addr(ess)?"
    r"|distribution channel|user language|recipient .*|external reference|lastpage|startlanguage"
)
_MOMENT = re.compile(r".*(timestamp|date).*|time|start|end|stop")
_FILLERS = re.compile(r"\b(what is|your|of( the)? respondent|respondent s|in years)\b")
_USUAL_CODES = {"-9", "-99", "-999", "-9999", "98", "99", "998", "999", "9999"}
_SMALL_CODES = {str(code) for code in range(-8, 0)}
MOST_STATES = 60
LASTING = 0.35
"""The least `agreement` from one time to the next, for states that last."""
_MOST_CODES, _MOST_VALUES = 12, 5000


def words_of(text: str) -> str:
    """Spell "RespondentID", "respondent_id" and "Respondent ID:" alike."""
    spaced = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return " ".join(_FILLERS.sub("", spaced).split())


@dataclass(frozen=True, eq=False)
class Column:
    sheet: Sheet
    name: str

    @property
    def variable(self) -> Variable:
        return self.sheet.codebook[self.name]

    def is_called(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(words_of(x)) for x in (self.name, self.variable.label) if x)

    @cached_property
    def cells(self) -> pd.Series:
        return self.sheet.text(self.name, "path")

    @cached_property
    def _distinct(self) -> Any:
        return self.cells.unique()

    @cached_property
    def values(self) -> set[str]:
        """The different values, or the first few thousand."""
        return set(map(as_label, self._distinct[:_MOST_VALUES])) - BLANKS

    @property
    def is_unique(self) -> bool:
        return len(self._distinct) == len(self.sheet) and not self.cells.isin(BLANKS).any()

    @cached_property
    def states(self) -> list[str]:
        """The values that could be states, in the order of their codes; none if they could not."""
        found = self.values - NO_STATES
        if self.numbers is not None and (self.numbers.dropna() % 1).any():
            return []
        return in_order(found, [self])

    @cached_property
    def numbers(self) -> pd.Series | None:
        """The column as numbers, if it holds nothing else."""
        if not self.sheet.holds_numbers(self.name, "path"):
            return None
        try:
            return self.sheet.numbers(self.name, "path")
        except InputError:
            return None

    @cached_property
    def times(self) -> ReadTimes | None:
        """The column as whole numbers, dates or times of day, if it is any of these."""
        if not self.values or not all(re.search(r"\d", value) for value in self.values):
            return None
        if self.numbers is not None and not self.states and self.is_called(_MOMENT):
            ticks = (self.numbers.fillna(0).clip(-1e12, 1e12).to_numpy() * DAY).astype(np.intp)
            times = Times(ticks, ticks + 1, self.numbers.notna().to_numpy())
            return ReadTimes({"time": times}, "numbers", None)  # as a spreadsheet counts days
        has_clock = any(":" in value for value in self.values)
        for order in ("dmy", "mdy"):
            try:
                return read_times({"time": self.cells}, "second" if has_clock else None, order)
            except InputError:
                continue
        return None

    @property
    def is_dated(self) -> bool:
        if self.variable.type in ("date", "time"):
            return True
        return self.numbers is None and self.times is not None and self.times.scale != "numbers"

    @cached_property
    def no_answers(self) -> dict[str, bool]:
        """The values that are often codes for no answer, and whether they stand apart here."""
        small, usual = self.values & _SMALL_CODES, self.values & _USUAL_CODES
        if self.numbers is None or not (small or usual):
            return {}
        real = self.sheet.numbers(self.name, "path", small | usual)
        low, high = real.min(), real.max()
        # Negative codes are few, and are not the lower end of a scale such as -2 to 2.
        is_scale = "-1" in small and (low == 0 or high <= len(small))
        are_codes = 0 <= low < high and not is_scale and self.cells.isin(small).mean() < 0.25
        if small and not are_codes:
            low = min(low, *map(int, small))
        return dict.fromkeys(small, bool(are_codes)) | {
            code: max(int(code) - high, low - int(code)) > 2 * (high - low) or int(code) < 0 <= low
            for code in usual
        }

    @cached_property
    def obstacle(self) -> str:
        """Why the column can neither build clusters nor describe them, or nothing."""
        if len(self.values) < 2:
            return "the same in every row"
        if self.is_dated:
            return "dates or times"
        if self.is_called(_CLERICAL) or (self.is_called(ID) and len(self.states) > _MOST_CODES):
            return "identifiers, or records of the fieldwork"
        if self.numbers is None and self.sheet.holds_numbers(self.name, "path"):
            return "text among numbers"
        cells = self.sheet.categories(self.name, "path") if self.numbers is None else self.numbers
        try:
            read_column(cells, categorical=False)
        except InputError:
            is_infinite = self.numbers is not None and np.isinf(self.numbers).any()
            return "infinite values" if is_infinite else "different in nearly every row"
        return ""


def names_of(columns: list[Column]) -> list[str]:
    return [column.name for column in columns]


def in_order(values: set[str], columns: list[Column]) -> list[str]:
    """List values as the columns' labels or levels are, and any others after them."""
    listed = dict.fromkeys(
        x for column in columns for x in column.variable.answers.values() if x in values
    )
    return [*listed, *natural_order(values - set(listed))]


def span_of(columns: list[Column]) -> Any:
    """Name columns by their ends, if they are neighbours in the file."""
    names, header = names_of(columns), columns[0].sheet.header
    first = header.index(names[0])
    is_span = len(names) > 3 and header[first : first + len(names)] == names
    return {"from": names[0], "to": names[-1]} if is_span else names


def id_among(columns: list[Column]) -> Column | None:
    """Find the column that names rows: by its name, or as a first column of text."""
    sheet = columns[0].sheet
    for column in columns:
        is_first = column.name == sheet.header[0]
        is_likely = not column.name or column.is_called(ID)
        is_of_names = is_first and not (sheet.holds_numbers(column.name, "path") or column.is_dated)
        if (is_likely or is_of_names) and column.is_unique:
            return column
    return None


def weights_among(columns: list[Column]) -> tuple[Column | None, list[Column]]:
    """Return the column of weights, or else those that may be: the likeliest first.

    These are fractions with a mean of 1, or named much like weights; both together are enough.
    """
    has_height = any(column.is_called(_HEIGHT) for column in columns)
    gaps = {}
    for at, column in enumerate(columns):
        numbers = column.numbers
        if numbers is None or not (np.isfinite(numbers) & (numbers >= 0)).all():
            if numbers is not None and column.is_called(_WEIGHT) and not has_height:
                gaps[column] = np.inf  # with gaps to fill first
            continue
        is_bare = column.is_called(_BARE_WEIGHT)
        is_in_kg = "kg" in words_of(column.variable.label).split()
        if is_bare and numbers.mean() > 2 and (has_height or is_in_kg or _is_measure(columns, at)):
            continue
        if column.is_called(_WEIGHT) and numbers.any():
            return column, []
        gap = abs(numbers.mean() - 1)
        is_named = column.is_called(_PERHAPS_WEIGHT)
        if (numbers % 1).any() and (gap < 0.001 or is_named):
            gaps[column] = gap
    likely = sorted(gaps, key=gaps.__getitem__)
    named = [column for column in likely if column.is_called(_WITH_WEIGHT)]
    if len(named) == 1 and gaps[named[0]] < 0.5:
        return named[0], []
    return None, likely


def _is_measure(columns: list[Column], at: int) -> bool:
    """Whether a "weight" is that of a car or a shot: fairly even, and between two measures."""
    numbers, neighbours = columns[at].numbers, columns[max(at - 1, 0) : at + 2]
    assert numbers is not None
    are_measures = len(neighbours) == 3 and all(
        x.numbers is not None and len(x.values) > _MOST_CODES and not x.obstacle for x in neighbours
    )
    return bool(are_measures and numbers.mean() > 2 * numbers.std())


def agreement(before: Any, after: Any) -> float:
    """Tell how much more often than by chance two arrays of cells agree, as Cohen's kappa does."""
    both = ~np.isin(before, list(NO_STATES)) & ~np.isin(after, list(NO_STATES))
    before, after = before[both], after[both]
    chance = ((np.unique(after, return_counts=True)[1] / max(len(after), 1)) ** 2).sum()
    return float(((before == after).mean() - chance) / (1 - chance)) if 0 < chance < 1 else 0
