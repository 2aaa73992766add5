"""Variables as the columns of a model, with a sentence for each that the data cannot support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, ratio
from analysis_lib.data.covariates import CodedCovariate
from analysis_lib.errors import listing
from analysis_lib.regression.sample import FEW_CASES, Sample

_NUDGE = 1e-4  # standard deviations: a slope is the difference across twice this
_ALIASED = 1e-9  # the share of a column's squares that other columns must leave unexplained


@dataclass(frozen=True, eq=False)
class Term:
    """A variable's columns, and the scenarios whose predictions give its effects.

    A scenario puts every case in one level or, for a number, nudges every case down or up.
    """

    name: str
    titles: tuple[str, ...]
    """Of the columns."""
    settings: Floats
    """(scenarios, columns): what the columns become or, for a number, what is added to them."""
    levels: tuple[str, ...]
    reference: int
    is_known: Flags
    """Whether the data can give the effect of each scenario."""
    centre: float = 0
    scale: float = 1
    """A number's column is standardised by these two."""

    @property
    def is_number(self) -> bool:
        return not self.levels

    @property
    def compared(self) -> Indices:
        """The scenarios that are set against the reference."""
        return np.delete(np.arange(len(self.settings)), self.reference)

    @property
    def contrasts(self) -> Floats:
        """(effects, scenarios): how predictions combine into effects."""
        each = np.eye(len(self.settings))
        gaps = each[self.compared] - each[self.reference]
        return gaps / (2 * _NUDGE * self.scale) if self.is_number else gaps

    def of_columns(self, kept: Flags) -> Self:
        titles = tuple(self.titles[at] for at in np.flatnonzero(kept))
        return replace(self, titles=titles, settings=self.settings[:, kept])


class CodedTerm(NamedTuple):
    """A term, its (rows, columns) values, and what readers must be told. It may have no column."""

    term: Term
    values: Floats
    notes: list[str]


def level_counts(variable: CodedCovariate, sample: Sample) -> Floats:
    """Count the cases at each level, or at each distinct number."""
    size = len(variable.categories if variable.numbers is None else variable.numbers)
    return np.bincount(variable.codes, sample.copies, size).astype(np.float64)


def coded(variable: CodedCovariate, sample: Sample) -> CodedTerm:
    """Code a variable that has a value in every row. A number with two values is two levels."""
    name, counts = variable.name, level_counts(variable, sample)
    present = np.flatnonzero(counts)
    if len(present) < 2:
        note = f"“{name}” is left out: it is “{variable.level(present[0])}” for every case."
        return CodedTerm(
            Term(name, (), np.empty((0, 0)), (), 0, np.empty(0, bool)),
            np.empty((len(sample), 0)),
            [note],
        )
    if variable.numbers is not None and len(present) > 2:
        values = variable.numbers[variable.codes]
        centre = float(np.average(values, weights=sample.weights))
        scale = float(np.sqrt(np.average((values - centre) ** 2, weights=sample.weights)))
        nudges = np.array([[-_NUDGE], [_NUDGE]])
        term = Term(name, ("",), nudges, (), 0, np.ones(2, bool), centre, scale)
        return CodedTerm(term, (values[:, None] - centre) / scale, [])

    codes, levels = (
        (np.cumsum(counts > 0) - 1)[variable.codes],
        tuple(map(variable.level, present.tolist())),
    )
    is_known = counts[present] >= FEW_CASES
    notes = withheld(name, levels, ~is_known)
    if sample.design:
        alone = np.array([sample.of_rows(codes == at).n_units < 2 for at in range(len(levels))])
        notes += withheld(name, levels, alone & is_known, "all its cases in one sampled unit")
        is_known &= ~alone
    reference = int(is_known.argmax())
    settings = np.delete(np.eye(len(levels)), reference, axis=1)
    titles = levels[:reference] + levels[reference + 1 :]
    return CodedTerm(
        Term(name, titles, settings, levels, reference, is_known), settings[codes], notes
    )


def withheld(
    name: str, levels: Sequence[str], flags: Flags, reason: str = f"fewer than {FEW_CASES} cases"
) -> list[str]:
    """Say why some levels of a variable have no effect, if any are flagged."""
    if not flags.any():
        return []
    which = listing((f"“{levels[at]}”" for at in np.flatnonzero(flags).tolist()), quote=False)
    return [
        f"No effect is given for {which} of “{name}”: {'each' if flags.sum() > 1 else 'it'} has "
        f"{reason}. Those cases stay in the model."
    ]


def model_matrix(given: list[CodedTerm], weights: Floats) -> tuple[list[Term], Floats, list[str]]:
    """Join the terms after a constant, without the columns that follow from earlier ones."""
    x = np.hstack([np.ones((len(weights), 1)), *(each.values for each in given)])
    terms, notes = [each.term for each in given], [note for each in given for note in each.notes]
    owners = np.repeat(np.arange(-1, len(terms)), [1, *(len(term.titles) for term in terms)])
    kept, relations = _independent(x.T @ (x * weights[:, None]))
    for place, term in enumerate(terms):
        own = relations[~kept & (owners == place)]
        partners = [at for at in range(place) if own[:, owners == at].any()]
        if not partners:
            continue
        others = listing((f"“{terms[at].name}”" for at in partners), quote=False)
        if not kept[owners == place].any():
            notes.append(
                f"“{term.name}” is left out: it follows from {others}, so its effect cannot be "
                "told apart, and is counted there."
            )
            continue
        notes.append(
            f"Part of “{term.name}” follows from {others}. No effect is given for the levels "
            "that cannot be told apart: leave one of these variables out to see them."
        )
        for at in (*partners, place):
            moved = terms[at].settings @ own[:, owners == at].T
            is_apart = np.abs(moved - moved[terms[at].reference]).max(axis=1) < 1e-10
            terms[at] = replace(terms[at], is_known=terms[at].is_known & is_apart)
    terms = [term.of_columns(kept[owners == at]) for at, term in enumerate(terms)]
    x = x if kept.all() else np.ascontiguousarray(x[:, kept])
    return [term for term in terms if term.titles], x, notes


def _independent(products: Floats) -> tuple[Flags, Floats]:
    """Flag the columns that add to those before; for each other, give a combination that is 0."""
    lengths = np.sqrt(products.diagonal())
    cosines = ratio(products, np.outer(lengths, lengths), undefined=0)
    kept, relations = np.zeros(len(products), bool), np.eye(len(products))
    for column in range(len(products)):
        share = np.linalg.solve(cosines[kept][:, kept], cosines[kept, column])
        share[np.abs(share) < 1e-7] = 0
        relations[column, kept] = -share * lengths[column] / lengths[kept]
        kept[column] = cosines[column, column] - share @ cosines[kept, column] > _ALIASED
    return kept, relations.round(8)
