"""How the columns of a table become centred coordinates, and what had to be mended on the way."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from analysis_lib.arrays import TIE, Codes, Flags, Floats, first_minimum, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.tables.table import Table, known_names, spelt_names
from analysis_lib.data.text import as_label, find_label
from analysis_lib.errors import InputError, listing, look_up, suggestion
from analysis_lib.factorial.coded import Bundle, Coded

NO_ANSWER = "(missing)"
_CELLS_IN_CACHE = 2**16

MissingAnswers = Literal["category", "average"]
Passive = Iterable[object] | Mapping[str, Iterable[object]]


class Number(NamedTuple):
    """A numeric column, coded as (value - mean) / scale."""

    name: str
    mean: float
    scale: float


class Question(NamedTuple):
    """A categorical column, each category being coded as (indicator - share) / sqrt(share)."""

    name: str
    categories: list[str]
    shares: list[float]
    category_of: dict[str, int]
    """The category of each answer that was seen; pooled answers share one.

    The code after the last category's stands for an unseen answer, and the next for a passive one.
    """

    @property
    def has_passive(self) -> bool:
        return len(self.categories) + 1 in self.category_of.values()

    def spreads(self, variance: float) -> list[tuple[int, float]]:
        """Share its variance among its dimensions, as pairs of a count and a variance in each.

        Passive answers leave one more dimension, which is as narrow as they are rare.
        """
        full, narrow = len(self.shares) - 1, (1 - sum(self.shares)) * self.has_passive
        each = variance / (full + narrow)
        return [(full, each)] * bool(full) + [(1, each * narrow)] * self.has_passive

    def read(self, table: Table) -> Codes:
        """Return each row's category, or the code after the last for an unseen answer."""
        codes, levels = table.answers_to(self.name)
        labels = [find_label(level, self.category_of) or "" for level in (*levels, NO_ANSWER)]
        places = [self.category_of.get(label, len(self.categories)) for label in labels]
        return np.array(places, np.int16).take(codes)

    def span(self) -> Floats:
        """Return orthonormal rows that span the patterns, one for each dimension."""
        if self.has_passive:
            return np.eye(len(self.shares))
        roots = np.sqrt(self.shares)
        mirror = np.eye(1, len(roots))[0] + roots  # reflects the roots onto the first axis
        return (np.eye(len(roots)) - mirror[:, None] * mirror / mirror[0])[1:]

    def patterns(self) -> Floats:
        """Return the coordinates of each category, of an unseen answer and of a passive one."""
        shares = np.array(self.shares)
        return np.vstack(
            [(np.eye(len(shares)) - shares) / np.sqrt(shares), 0 * shares, -np.sqrt(shares)]
        )


@dataclass(frozen=True)
class Coding:
    """The columns that take part in an analysis: numbers first, then categories."""

    numbers: tuple[Number, ...]
    questions: tuple[Question, ...] = ()
    question_weight: float = 1.0
    """1 / Q in MCA."""
    profiles: bool = False
    """Whether the numbers are counts, which CA divides by the total of their row."""

    @property
    def category_names(self) -> list[str]:
        return [f"{each.name}={answer}" for each in self.questions for answer in each.categories]

    @property
    def names(self) -> list[str]:
        """The name of each coordinate."""
        return self._number_names + self.category_names

    @property
    def _number_names(self) -> list[str]:
        return [number.name for number in self.numbers]

    def renamed(self, names: Mapping[str, str]) -> Self:
        numbers = tuple(x._replace(name=names.get(x.name, x.name)) for x in self.numbers)
        questions = tuple(x._replace(name=names.get(x.name, x.name)) for x in self.questions)
        return replace(self, numbers=numbers, questions=questions)

    def apply(self, table: Table) -> Coded:
        """Return the rows as points. What is missing or unseen pulls them in no direction."""
        given = self.counts(table) if self.profiles else table.numbers_of(self._number_names)
        totals = given.sum(axis=1, keepdims=True) if self.profiles else None
        means = np.array([number.mean for number in self.numbers])
        factors = 1 / np.array([number.scale for number in self.numbers])
        numbers = np.empty(given.shape, order="F")
        for strip in column_strips(given):
            values, coded = given[:, strip], numbers[:, strip]
            np.subtract(values if totals is None else ratio(values, totals), means[strip], coded)
            coded *= factors[strip]
            coded[np.isnan(coded)] = 0
        return Coded.of(numbers, (self._bundle(question, table) for question in self.questions))

    def _bundle(self, question: Question, table: Table) -> Bundle:
        codes, patterns = question.read(table), question.patterns()
        return Bundle(codes, patterns[: codes.max() + 1] * self.question_weight**0.5)

    def counts(self, table: Table) -> Floats:
        return checked_counts(table, self._number_names)

    def unseen(self, table: Table) -> Flags:
        """Flag the rows with an answer, or a lack of one, for which the fit has no category."""
        flags = np.zeros(len(table), bool)
        for question in self.questions:
            flags |= question.read(table) == len(question.categories)
        return flags

    def incomplete(self, table: Table) -> Flags:
        """Flag the rows with an empty cell or, in CA, without any count."""
        if self.profiles:
            return self.counts(table).sum(axis=1) == 0
        flags = np.asarray(np.isnan(table.numbers_of(self._number_names)).any(axis=1))
        for question in self.questions:
            flags |= table.answers_to(question.name)[0] < 0
        return flags

    def check(self, table: Table) -> None:
        """Refuse a table that lacks a column, or holds it as another type."""
        numeric = known_names(self._number_names, table.columns, "columns")
        questions = known_names([each.name for each in self.questions], table.columns, "columns")
        if changed := {*numeric} - {*table.numeric} | {*questions} - {*table.categorical}:
            raise InputError(
                f"The type of {listing(sorted(changed))} is not the one that was analysed. "
                "Read the same columns as categories in both tables.",
                "categorical",
            )


@dataclass
class Repairs:
    """What the data needed before they could be analysed."""

    missing_numbers: dict[str, int] = field(default_factory=dict)
    """By column, the rows that were given its weighted mean."""
    missing_answers: dict[str, int] = field(default_factory=dict)
    """By question, the rows that were given the answer `(missing)`."""
    averaged_answers: dict[str, int] = field(default_factory=dict)
    """By question, the rows that were given the average answer."""
    constant: list[str] = field(default_factory=list)
    """Columns left out because they do not vary."""
    empty: list[str] = field(default_factory=list)
    """Categories, or the rows and columns of a count table, left out because they weigh nothing."""
    pooled: list[str] = field(default_factory=list)
    """The categories that were made by pooling rare answers."""
    passive: list[str] = field(default_factory=list)
    """The answers that were kept from shaping the axes."""

    def renamed(self, names: Mapping[str, str]) -> Self:
        def renamed(item: str) -> str:
            question, sign, answer = item.partition("=")
            return names.get(item, names.get(question, question) + sign + answer)

        findings: Any = {
            key: {renamed(x): n for x, n in items.items()}
            if isinstance(items, dict)
            else list(map(renamed, items))
            for key, items in vars(self).items()
        }
        return type(self)(**findings)

    def sentences(self) -> list[str]:
        def counted(counts: dict[str, int]) -> list[str]:
            return [f"{name} ({count:,})" for name, count in counts.items()]

        findings = {
            "Missing numbers were given their column's mean": counted(self.missing_numbers),
            "Missing answers count as an answer of their own": counted(self.missing_answers),
            "Missing answers count as the average answer": counted(self.averaged_answers),
            "Columns that do not vary were left out": self.constant,
            "Empty categories were left out": self.empty,
            "Rare answers were pooled": self.pooled,
            "Passive answers take no part in the axes": [
                f"“{answer}”" + f" (in {count} questions)" * (count > 1)
                for answer, count in Counter(x.partition("=")[2] for x in self.passive).items()
            ],
        }
        return [
            f"{finding}: {listing(items, quote=False)}."
            for finding, items in findings.items()
            if items
        ]


def checked_counts(table: Table, names: list[str]) -> Floats:
    """Return some columns of a count table, refusing a missing or negative count."""
    counts = table.numbers_of(names)
    if not counts.min(initial=0) >= 0:
        row, column = np.argwhere(~(counts >= 0))[0]
        found = "empty" if np.isnan(counts[row, column]) else f"{counts[row, column]:g}"
        raise InputError(
            f'Row {table.row_names[row]}, column "{names[column]}" is {found}. '
            "Give each cell a count of 0 or more.",
            "columns",
        )
    return counts


def fit_coding(
    table: Table,
    names: Collection[str],
    standardise: bool = True,
    rare: float = 0.0,
    missing: MissingAnswers = "category",
    passive: Passive = (),
) -> tuple[Coding, Repairs]:
    """Find the weighted means, deviations and shares of some columns."""
    if not isinstance(rare, int | float) or not 0 <= rare < 0.5:
        raise InputError(f"rare is {rare}. Give a share under 0.5, such as 0.02 for 2%.", "rare")
    averages = look_up({"category": False, "average": True}, missing, "missing")
    masses, repairs = table.weights / table.weights.sum(), Repairs()
    names = set(names)
    numeric = [name for name in table.numeric if name in names]
    values = table.numbers_of(numeric)
    numbers = [
        number
        for strip in column_strips(values)
        for number in _fit_numbers(numeric[strip], values[:, strip], masses, standardise, repairs)
    ]
    levels = {
        x: each for x, each in zip(table.categorical, table.levels, strict=True) if x in names
    }
    questions = [
        _fit_question(name, *table.answers_to(name), masses, rare, averages, idle, repairs)
        for name, idle in _passive_answers(passive, levels).items()
    ]
    return Coding(tuple(numbers), tuple(filter(None, questions))), repairs


def _passive_answers(
    passive: Passive, levels: Mapping[str, tuple[str, ...]]
) -> dict[str, set[str]]:
    """Return each question's passive answers. An answer without a question is passive in all."""
    if isinstance(passive, Mapping):
        passive = [f"{name}={x}" for name, own in passive.items() for x in spelt_names(own)]
    found: dict[str, set[str]] = {name: set() for name in levels}
    for wanted in spelt_names(passive):
        asked = {x: wanted[len(x) + 1 :] for x in levels if wanted.startswith(f"{x}=")}
        asked = asked or dict.fromkeys(levels, wanted)
        meant = {x: find_label(as_label(y), (*levels[x], NO_ANSWER)) for x, y in asked.items()}
        if not any(meant.values()):
            known = dict.fromkeys(answer for name in asked for answer in levels[name])
            raise InputError(
                f'No active question has the answer "{wanted}". '
                + suggestion(wanted.rpartition("=")[2], known),
                "passive",
            )
        for name, answer in meant.items():
            found[name] |= {answer} if answer else set()
    return found


def column_strips(numbers: Floats) -> list[slice]:
    """Cut the columns into groups that stay in the cache: one each if long, and many if short."""
    return strips(numbers.shape[1], 1 + _CELLS_IN_CACHE // len(numbers))


def _fit_numbers(
    names: list[str], values: Floats, masses: Floats, standardise: bool, repairs: Repairs
) -> Iterator[Number]:
    """Yield the columns that vary. A missing number counts as its column's mean."""
    if (missing := np.isnan(values)).any():
        counts = zip(names, missing.sum(axis=0).tolist(), strict=True)
        repairs.missing_numbers |= {name: count for name, count in counts if count}
        means = ratio(masses @ np.where(missing, 0, values), masses @ ~missing, 0)
        gaps = np.where(missing, 0, values - means)
    else:
        gaps = values - (means := masses @ values)
    deviations = np.sqrt(masses @ np.square(gaps, out=gaps))
    for name, mean, deviation in zip(names, means.tolist(), deviations.tolist(), strict=True):
        if deviation <= TIE * abs(mean):
            repairs.constant.append(name)
        else:
            yield Number(name, mean, deviation if standardise else 1.0)


def _fit_question(
    name: str,
    codes: Codes,
    levels: tuple[str, ...],
    masses: Floats,
    rare: float,
    averages: bool,
    passive: set[str],
    repairs: Repairs,
) -> Question | None:
    answers = np.array([*levels, NO_ANSWER], object)
    shares = np.bincount(codes + 1, masses, len(answers)).astype(np.float64)
    shares = np.concatenate([shares[1:], shares[:1]])
    if NO_ANSWER in levels:
        shares[levels.index(NO_ANSWER)] += shares[-1]
        shares[-1] = 0
    missing = int(np.count_nonzero(codes < 0))
    # Beside a single answer, as in a box to tick, an empty cell is the other answer.
    is_mended = missing and NO_ANSWER not in passive
    if is_mended and averages and np.count_nonzero(shares[:-1]) > 1:
        repairs.averaged_answers[name], shares[-1] = missing, 0
        shares /= shares.sum()
    elif is_mended:
        repairs.missing_answers[name] = missing
    repairs.empty += [f"{name}={answer}" for answer in answers[:-1][shares[:-1] == 0]]
    idle = [answer for answer in answers[shares > 0] if answer in passive]
    repairs.passive += [f"{name}={answer}" for answer in idle]
    is_active = (shares > 0) & np.array([answer not in passive for answer in answers])
    answers, shares = answers[is_active], shares[is_active]

    groups = _pools(shares, rare)
    categories = [" + ".join(answers[group]) for group in groups]
    repairs.pooled += [f"{name}={' + '.join(answers[group])}" for group in groups if len(group) > 1]
    if not groups or (len(groups) == 1 and not idle):
        repairs.constant.append(name)
        return None
    category_of = {answers[each]: place for place, group in enumerate(groups) for each in group}
    category_of |= dict.fromkeys(idle, len(groups) + 1)
    return Question(name, categories, [float(shares[group].sum()) for group in groups], category_of)


def _pools(shares: Floats, rare: float) -> list[list[int]]:
    """Pool the rare answers; if they are still rare together, they join the commonest answer."""
    threshold = rare * (1 - 1e-9)  # a share of exactly 2% is not under 2%, however it was summed
    pool = np.flatnonzero(shares < threshold).tolist()
    groups = [[answer] for answer in np.flatnonzero(shares >= threshold).tolist()]
    if groups and shares[pool].sum() < threshold:
        groups[groups.index([first_minimum(-shares)])] += pool
    elif pool:
        groups.append(pool)
    return groups
