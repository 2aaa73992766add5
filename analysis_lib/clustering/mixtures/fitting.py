"""Mixture models of a table, for one number of classes or for several."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.mixtures.model import MixtureModel
from analysis_lib.clustering.mixtures.search import Search, numbered
from analysis_lib.clustering.mixtures.shapes import SHAPES, Covariance
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.table import Table, spelt_names
from analysis_lib.errors import check_counts, look_up


@dataclass(frozen=True, eq=False)
class Mixture:
    """A mixture model, and the classes that it gives the rows."""

    model: MixtureModel
    labels: Indices
    probabilities: Floats
    log_likelihood: float
    bic: float
    icl: float
    entropy: float
    proper: bool


def fit_mixtures(
    table: Table,
    ks: Sequence[int],
    cases: Cases | None = None,
    *,
    covariance: Covariance | list[Covariance] | None = None,
    axes: int | None = None,
    starts: int = 20,
    seed: int = 1,
) -> list[Mixture]:
    """Fit a mixture for each k. `cases` may pool and weigh the rows otherwise than the table."""
    cases = table.cases if cases is None else cases
    for k in ks:
        cases.check_k(k)
    check_counts(starts=starts)
    check_counts(0, seed=seed, axes=axes or 0)
    covariances = spelt_names(covariance or SHAPES)
    for name in covariances:
        look_up(SHAPES, name, "covariance")
    search = Search(table, cases, max(ks), axes, starts, seed)
    if not search.variables.count:
        covariances = ["shared_diagonal"]

    def fitted(k: int) -> Mixture:
        fit, labels = numbered(search.best(k, covariances), cases)
        figures = fit.log_likelihood, fit.bic, fit.icl, fit.entropy, fit.proper
        return Mixture(fit.model, labels[cases.of_row], fit.probabilities[cases.of_row], *figures)

    longest_first = sorted(set(ks), reverse=True)
    fits = dict(zip(longest_first, in_parallel(fitted, longest_first), strict=True))
    return [fits[k] for k in ks]
