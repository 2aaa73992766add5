"""Mixtures as an algorithm of the sweep. Kernels are imported on use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from analysis_lib.clustering.mixtures.shapes import Covariance
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.distances.space import Space
from analysis_lib.errors import listing

_REFIT_STARTS = 5
_MANY_ROWS = 100_000  # from here, probabilities are kept in single precision


@dataclass(frozen=True, eq=False)
class FittedMixture:
    """What a solution keeps of its mixture."""

    model: Any
    """The `MixtureModel`."""
    log_likelihood: float
    bic: float
    icl: float
    entropy: float
    is_proper: bool
    """Whether no class is tiny or has collapsed."""
    one_class: "FittedMixture | None" = None

    @classmethod
    def of(cls, fit: Any, one_class: "FittedMixture | None" = None) -> Self:
        figures = fit.log_likelihood, fit.bic, fit.icl, fit.entropy, fit.proper
        return cls(fit.model, *figures, one_class)

    @property
    def is_supported(self) -> bool:
        """Whether it is proper, and has a lower ICL than a single class."""
        return self.is_proper and self.one_class is not None and self.icl < self.one_class.icl

    @property
    def precautions(self) -> str:
        """What a robust model did about numbers that no bell curve fits."""
        from analysis_lib.clustering.mixtures.variables import FARTHEST

        variables = self.model.variables
        bound = f" Numbers beyond {FARTHEST:g} standard deviations were set to that bound."
        heaps = (
            " A number that most cases share was read as a question: under, at or over that "
            f"value ({listing(variables.heaps)})."
        )
        is_bounded = variables.is_bounded and variables.count > 0
        return bound * is_bounded + heaps * bool(variables.heaps)

    @property
    def sentence(self) -> str:
        """What a paper's methods should add about the model."""
        variables, parts = self.model.variables, []
        if variables.coding.questions:
            parts.append("answers were taken to be independent")
        if variables.count:
            axes = f"the first {variables.count} principal axes of the numbers"
            numbers = "numbers" if variables.loadings is None else axes
            shape = self.model.covariance.replace("_", " ")
            parts.append(f"{numbers} were taken to be Gaussian, with {shape} covariance matrices")
        return (
            f" Within classes, {' and '.join(parts)}.{self.precautions} The model was fitted by "
            "maximum likelihood from several starts, using all observed values, with any sampling "
            f"weights scaled to their effective size (BIC {self.bic:,.1f}, "
            f"entropy {self.entropy:.2f}, "
            f"ICL {self.icl:,.1f}; Biernacki, Celeux and Govaert 2000). Each case was given its "
            "likeliest class; the dissimilarities served only to evaluate the clusters."
        )


def mixture_sweep(
    space: Space,
    ks: list[int],
    *,
    covariance: Covariance | list[Covariance] | None = None,
    axes: int | None = None,
    robust: bool = False,
    starts: int | None = None,
    seed: int = 1,
) -> Partitions:
    """Latent classes for answers, a Gaussian mixture for numbers, and both for a mixed table."""
    from analysis_lib.clustering.mixtures.fitting import fit_mixtures

    one, *fits = fit_mixtures(
        space.data,
        [1, *ks],
        _passive(space.projection.coding.questions if space.projection else ()),
        covariance=covariance,
        axes=axes,
        robust=robust,
        starts=starts,
        seed=seed,
    )
    precision = np.float64 if len(space.data) < _MANY_ROWS else np.float32
    return Partitions(
        [fit.labels for fit in fits],
        probabilities=[fit.probabilities.astype(precision, copy=False) for fit in fits],
        models=[FittedMixture.of(fit, FittedMixture.of(one)) for fit in fits],
        indices=[{"BIC": fit.bic, "ICL": fit.icl} for fit in fits],
    )


def refitting(
    fitted: Sequence[FittedMixture], seed: int
) -> Callable[[Space, list[int]], Partitions]:
    """Return a quicker sweep for resamples, in which each k keeps the shape that it had.

    The classes that were found compete with a few random starts. Without them, this short search
    would often miss the best fit, and its own luck would pass for unstable classes.
    """
    variables = fitted[0].model.variables
    axes = 0 if variables.loadings is None else variables.count

    def refit(space: Space, ks: list[int]) -> Partitions:
        from analysis_lib.clustering.mixtures.fitting import fit_mixtures

        fits = fit_mixtures(
            space.data,
            ks,
            _passive(variables.coding.questions),
            axes=axes,
            robust=variables.is_bounded,
            starts=_REFIT_STARTS,
            seed=seed,
            known=[each.model for each in fitted],
        )
        return Partitions([fit.labels for fit in fits])

    return refit


def _passive(questions: Sequence[Any]) -> dict[str, list[str]]:
    """Return the answers that take no part in the axes, and so none in a mixture."""
    return {
        each.name: [answer for answer, at in each.category_of.items() if at > len(each.categories)]
        for each in questions
    }
