"""Mixture models of a table: one for Python, and one for each k for a sweep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.clustering.mixtures.model import MixtureModel
from analysis_lib.clustering.mixtures.profiles import class_profiles
from analysis_lib.clustering.mixtures.search import STARTS, Search, numbered
from analysis_lib.clustering.mixtures.shapes import SHAPES, Covariance
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import WeightType
from analysis_lib.data.frames import ByRow, index_of, labelled
from analysis_lib.data.tables.table import Table, spelt_names
from analysis_lib.errors import InputError, check_counts, check_options, ks_of, look_up
from analysis_lib.factorial.analysis import prepared
from analysis_lib.factorial.coding import Passive
from analysis_lib.printing import Printable

_MOST_CLASSES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Printable):
    """A mixture model, and the classes that it gives the rows, from 0 by decreasing weight."""

    labels: ByRow
    """The likeliest class of each row."""
    probabilities: ByRow
    """(rows, classes): the probability that each row belongs to each class."""
    log_likelihood: float
    bic: float
    """The Bayesian information criterion; lower is better."""
    icl: float
    """The BIC, plus twice the entropy of the memberships; lower is better."""
    entropy: float
    """From 0, where the classes cannot be told apart, to 1, where every row's is certain."""
    proper: bool
    """False if every start gave a class that is tiny, or that has collapsed on to a few values."""
    model: MixtureModel
    _table: Table
    _tried: list[dict[str, Any]] = field(default_factory=list)

    @property
    def k(self) -> int:
        """The number of classes."""
        return len(self.shares)

    @property
    def shares(self) -> Floats:
        """The share of each class in the population."""
        return self.model.shares

    @property
    def covariance(self) -> str | None:
        """The shape of the classes; None if there are no numbers."""
        return self.model.covariance if self.model.variables.count else None

    @property
    def parameters(self) -> int:
        """The number of free parameters."""
        return self.model.parameters

    @property
    def profiles(self) -> Any:
        """A DataFrame of each class's means, standard deviations and probabilities of answers."""
        return class_profiles(self.model, self._table, np.asarray(self.probabilities)).to_frame()

    @property
    def criteria(self) -> Any:
        """A DataFrame with a row for each number of classes that was tried."""
        import pandas as pd

        return pd.DataFrame(self._tried or [self.figures()]).set_index("k")

    def figures(self) -> dict[str, Any]:
        """Return this model's row of `criteria`."""
        names = "k", "covariance", "parameters", "log_likelihood", "bic", "icl", "entropy", "proper"
        return {name: getattr(self, name) for name in names}

    def probabilities_of(self, new: Any) -> ByRow:
        """Return the probabilities of new rows. A missing value or unseen answer is left out."""
        return labelled(self.model.evaluate(new)[0], index_of(new))

    def _overview(self) -> tuple[str, Any]:
        shares = ", ".join(f"{share:.1%}" for share in self.shares)
        headline = f"{self.k} classes ({shares}), with a BIC of {self.bic:,.1f}"
        return headline + ("" if self.proper else "; one is tiny or has collapsed"), self.profiles


def mixture(
    data: Any,
    ks: Iterable[int],
    weights: ArrayLike | None = None,
    *,
    covariance: Covariance | list[Covariance] | None = None,
    axes: int | None = None,
    robust: bool = False,
    starts: int | None = None,
    seed: int = 1,
    categorical: Iterable[object] = (),
    passive: Passive = (),
    weight_type: WeightType | None = None,
) -> list[Mixture]:
    """Fit latent classes to answers, a Gaussian mixture to numbers, or both to a mixed table.

    A missing value is left out of its row's likelihood. Numbers with two values count as answers.

    Parameters
    ----------
    data : (rows, columns) DataFrame, array or Table
    ks : int or list of int
        The number of classes. A list gives a list of models.
    weights : (rows,) array, optional
    covariance : str or list of str, optional
        "shared_diagonal", "shared", "spherical", "diagonal" or "full". By default all are tried,
        and the lowest BIC decides.
    axes : int, optional
        More numeric columns than this, by default 8, are replaced by that many principal axes.
        With 0 they never are.
    robust : bool
        Whether a number beyond 4 standard deviations counts as 4, and a numeric column in which
        most cases share one value counts as a question: under it, at it, or over it.
    starts : int, optional
        The number of random starts for each k and shape: 20, or 10 if several shapes are tried.
    seed : int
    categorical : list of column names
        Columns to read as answers although they hold numbers.
    passive : list of answers, or mapping of questions to such lists
        Answers such as "Don't know", which are left out as missing ones are.
    weight_type : "sampling" or "frequency", optional
        Sampling weights count for their effective number of cases, and frequencies for their sum.

    Returns
    -------
    Mixture
        With `labels`, `probabilities`, `shares`, `profiles`, `bic`, `icl` and `entropy`.
    """
    table = prepared(data, weights, weight_type, categorical, (), ())[0]
    if not (ks := ks_of(ks)):
        raise InputError("k is empty. Give a number of classes, or several.", "k")
    return fit_mixtures(
        table,
        ks,
        passive,
        covariance=covariance,
        axes=axes,
        robust=robust,
        starts=starts,
        seed=seed,
    )


def best_mixture(
    data: Any,
    ks: Iterable[int] | None = None,
    weights: ArrayLike | None = None,
    *,
    categorical: Iterable[object] = (),
    weight_type: WeightType | None = None,
    **options: Any,
) -> Mixture:
    """Fit a `mixture` for each number of classes, and keep the proper one with the lowest ICL.

    By default 1 to 8 classes are tried. Its `criteria` compare them all. The options are those of
    `mixture`.
    """
    check_options("mixture", mixture, options)
    table = prepared(data, weights, weight_type, categorical, (), ())[0]
    ks = range(1, min(_MOST_CLASSES, len(table.cases.weights)) + 1) if ks is None else ks
    fits = mixture(table, ks, **options)
    best = min(fits, key=lambda fit: (not fit.proper, fit.icl))
    return replace(best, _tried=[fit.figures() for fit in fits])


def fit_mixtures(
    table: Table,
    ks: Sequence[Any],
    passive: Passive = (),
    *,
    covariance: Covariance | list[Covariance] | None = None,
    axes: int | None = None,
    robust: bool = False,
    starts: int | None = None,
    seed: int = 1,
    known: Sequence[MixtureModel] = (),
) -> list[Mixture]:
    """Fit a mixture for each k. A `known` model gives its k its shape, and one more start."""
    cases = table.cases
    for k in ks:
        cases.check_k(k)
    check_counts(starts=1 if starts is None else starts)
    check_counts(0, seed=seed, axes=axes or 0)
    shapes, earlier = spelt_names(covariance or SHAPES), {len(x.shares): x for x in known}
    for name in shapes:
        look_up(SHAPES, name, "covariance")

    def fitted(k: int) -> Mixture:
        tried = [earlier[k].covariance] if k in earlier else shapes
        fit, labels = numbered(search.best(k, tried, starts, earlier.get(k)), cases)
        rows = labels[cases.of_row], fit.probabilities.take(cases.of_row, axis=0)
        figures = fit.log_likelihood, fit.bic, fit.icl, fit.entropy, fit.proper
        return Mixture(rows[0], rows[1], *figures, fit.model, table)

    with one_blas_thread():
        search = Search(table, cases, max(ks), axes, passive, robust, starts or STARTS, seed)
        longest_first = sorted(set(ks), reverse=True)
        fits = dict(zip(longest_first, in_parallel(fitted, longest_first), strict=True))
    return [fits[k] for k in ks]
