"""Multiple correspondence analysis, and its extension to mixed data."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.table import Table, as_frame, spelt_names
from analysis_lib.errors import InputError, listing
from analysis_lib.factorial.analysis import Factorial, prepared
from analysis_lib.factorial.coding import MissingAnswers, Passive, fit_coding

_MOST_ANSWER_CODES = 30


class MCA(Factorial):
    """A multiple correspondence analysis; its eigenvalues are those of the indicator table."""

    method = "mca"
    _categories_as_columns = True

    @property
    def adjusted_eigenvalues(self) -> Floats:
        """Benzecri's eigenvalues, for the axes above 1 / Q."""
        threshold = self.coding.question_weight
        above = self.eigenvalues[self.eigenvalues > threshold * (1 + 1e-9)]
        return ((above - threshold) / (1 - threshold)) ** 2

    @property
    def benzecri_shares(self) -> Floats:
        """The adjusted eigenvalues over their own sum."""
        return self.adjusted_eigenvalues / self.adjusted_eigenvalues.sum()

    @property
    def greenacre_shares(self) -> Floats:
        """The adjusted eigenvalues over the mean inertia of the cross-tables of two questions."""
        threshold = self.coding.question_weight
        within = sum(width * variance**2 for width, variance in self._question_spreads)
        between = np.sum(self.eigenvalues**2) - within
        return self.adjusted_eigenvalues * (1 - threshold) / between


class FAMD(Factorial):
    """A factor analysis of mixed data."""

    method = "famd"


def mca(
    data: Any,
    axes: int | None = None,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    rare: float = 0.0,
    missing: MissingAnswers = "category",
    passive: Passive = (),
    categorical: Iterable[object] = (),
    supplementary: Iterable[object] = (),
    supplementary_rows: Iterable[object] = (),
    seed: int = 0,
) -> MCA:
    """Find the principal axes of answers to questions, from their Burt table.

    Parameters
    ----------
    data : (rows, questions) DataFrame, array or Table
        In a frame, a column of a few recurring numbers (30 at most) holds codes of answers.
    rare : float
        Pool a question's answers that hold less than this share of the weight, such as 0.02.
        If they are still rare together, they join its commonest answer.
    missing : "category" or "average"
        A missing answer is a category of its own, as in FactoMineR; or it takes the shares of
        the others' answers, so that people who skip the same questions do not make an axis.
    passive : list or mapping
        Answers that take no part in the axes, as in specific MCA: each as "question=answer", or
        as an answer to any question, such as "Don't know" or "(missing)".

    The other parameters are those of `pca`.

    Returns
    -------
    MCA
        With `eigenvalues`, `row_coordinates`, `categories`, `eta2` and `transform()`.
    """
    declared, supplementary = spelt_names(categorical), spelt_names(supplementary)
    if not isinstance(data, Table):
        declared += [
            str(name)
            for name, column in as_frame(data).items()
            if str(name) not in supplementary and _holds_answers(column)
        ]
    table, active, others = prepared(
        data, weights, weight_type, declared, supplementary, supplementary_rows
    )
    if measured := [name for name in table.numeric if name not in others]:
        raise InputError(
            f"MCA needs categories, but there are numbers in {listing(measured)}. "
            "Use famd, or list such columns under `categorical` or `supplementary`.",
            "method",
        )
    coding, repairs = fit_coding(table, active, rare=rare, missing=missing, passive=passive)
    coding = replace(coding, question_weight=1 / max(1, len(coding.questions)))
    return MCA.fit(table, coding, repairs, others, axes, seed)


def _holds_answers(column: Any) -> bool:
    """Tell answers, as text or as a few recurring codes, from measurements and dates."""
    if column.dtype.kind in "fiu":
        return column.nunique() <= np.clip(len(column) // 2, 9, _MOST_ANSWER_CODES)
    return column.dtype.kind not in "Mm"


def famd(
    data: Any,
    axes: int | None = None,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    rare: float = 0.0,
    missing: MissingAnswers = "category",
    passive: Passive = (),
    categorical: Iterable[object] = (),
    supplementary: Iterable[object] = (),
    supplementary_rows: Iterable[object] = (),
    seed: int = 0,
) -> FAMD:
    """Find the principal axes of numbers and categories together (Pages 2004).

    Numbers are standardised as in `pca` and answers coded as in `mca`, so that no column can
    bring more than 1 to an axis. The parameters are those of these two functions.

    Returns
    -------
    FAMD
        With `eigenvalues`, `row_coordinates`, `variables`, `categories` and `transform()`.
    """
    table, active, others = prepared(
        data, weights, weight_type, categorical, supplementary, supplementary_rows
    )
    coding, repairs = fit_coding(table, active, rare=rare, missing=missing, passive=passive)
    return FAMD.fit(table, coding, repairs, others, axes, seed)
